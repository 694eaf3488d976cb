#include "Project/IncludeSearch.h"
#include "Support/Files.h"
#include "Toolkit/Words.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"
#include <map>

using namespace llvm;
namespace path = llvm::sys::path;

namespace warplint {

struct IncludeSearch::Walk {
  StringRef Main;
  StringRef Root;
  ArrayRef<IncludeOption> Given;
  ArrayRef<IncludeOption> Likely;
  IncludeClosure Result;
  /// Each name that was found in an added folder, with that folder.
  std::map<std::string, std::string> Names;
};

bool isPartOfSystem(StringRef Folder, StringRef Root) {
  return !isWithin(Folder, Root) &&
         (isWithin(Folder, "/usr") || isWithin(Folder, "/opt"));
}

IncludeSearch::IncludeSearch(SourceTree &Tree, const Toolkit &Cuda)
    : Tree(Tree), ToolkitFolders(Cuda.IncludeDirectories),
      SystemFolders({"/usr/include", "/usr/local/include"}) {
  append_range(SystemFolders, pathsStartingWith("/usr/include/c++", ""));
  for (const std::string &Target : pathsStartingWith("/usr/lib/gcc", "")) {
    SystemFolders.push_back(joinPath("/usr/include", path::filename(Target)));
    for (const std::string &Release : pathsStartingWith(Target, ""))
      SystemFolders.push_back(joinPath(Release, "include"));
  }
}

IncludeSearch::Owner IncludeSearch::ownerOf(StringRef Name) {
  auto [Known, IsNew] = Owners.try_emplace(Name, Owner::Nobody);
  auto Has = [&](const std::string &Folder) {
    return Tree.holds(Folder, Name.split('/').first) &&
           isFile(joinPath(Folder, Name));
  };
  if (IsNew && any_of(ToolkitFolders, Has))
    Known->second = Owner::Toolkit;
  else if (IsNew && any_of(SystemFolders, Has))
    Known->second = Owner::System;
  return Known->second;
}

IncludeSearch::Owner IncludeSearch::ownerShadowedBy(StringRef Folder) {
  auto [Known, IsNew] = Shadowed.try_emplace(Folder, Owner::Nobody);
  if (!IsNew)
    return Known->second;
  Owner &Worst = Known->second;
  for (std::vector<std::string> Below = {""}; !Below.empty();) {
    std::string Prefix = std::move(Below.back());
    Below.pop_back();
    for (const FolderEntry &Entry : Tree.entries(joinPath(Folder, Prefix))) {
      std::string Name = Prefix + Entry.Name;
      auto Has = [&](const std::string &Other) {
        return Tree.holds(joinPath(Other, Prefix), Entry.Name);
      };
      if (!Entry.IsFolder)
        Worst = std::max(Worst, ownerOf(Name));
      else if (any_of(ToolkitFolders, Has) || any_of(SystemFolders, Has))
        Below.push_back(Name + "/");
    }
  }
  return Worst;
}

/// A folder that the build names, or else an include/ above the file.
std::string IncludeSearch::likelyFolder(const Walk &State, StringRef Name) {
  for (const IncludeOption &Option : State.Likely)
    if (Tree.find(joinPath(Option.Directory, Name)))
      return Option.Directory;
  for (StringRef Above = path::parent_path(State.Main);
       isWithin(Above, State.Root); Above = path::parent_path(Above))
    if (Tree.holds(Above, "include") &&
        Tree.find(joinPath(Above, "include/" + Name.str())))
      return joinPath(Above, "include");
  return "";
}

std::string IncludeSearch::nearestFolder(const Walk &State, Source &Includer,
                                         StringRef Name) {
  // "../a.h" can be reached only from a folder that exists, so try the likely.
  if (Name.starts_with("../") || Name.starts_with("./")) {
    for (StringRef Above = path::parent_path(State.Main);
         isWithin(Above, State.Root); Above = path::parent_path(Above))
      if (Tree.find(joinPath(Above, Name)))
        return Above.str();
    return "";
  }
  auto Distance = [&](StringRef Path) {
    return std::pair(pathDistance(Includer.path(), Path),
                     pathDistance(State.Main, Path));
  };
  ArrayRef<std::string> All = Tree.filesNamed(State.Root, path::filename(Name));
  StringRef Best;
  for (StringRef Above = path::parent_path(Includer.path());
       Best.empty() && !All.empty() && !Above.empty();
       Above = path::parent_path(Above))
    for (const auto *It = lower_bound(All, joinPath(Above, ""));
         It != All.end() && isWithin(*It, Above); ++It)
      if (StringRef Path = *It;
          Path.ends_with(Name) && Path.drop_back(Name.size()).ends_with("/") &&
          Path != Includer.path() &&
          (Best.empty() || Distance(Path) < Distance(Best)))
        Best = Path;
  return Best.empty() ? "" : Best.drop_back(Name.size() + 1).str();
}

void IncludeSearch::notePythonHeader(Walk &State, StringRef Name) {
  auto [Known, IsNew] = Pythons.try_emplace(State.Root);
  if (IsNew)
    Known->second = findPythonHeaders(State.Root);
  State.Result.Python = &Known->second;
  State.Result.WantsTorch |=
      Name != "Python.h" && !Name.starts_with("pybind11");
}

Source *IncludeSearch::resolve(Walk &State, Source &Includer,
                               const IncludeLine &Line) {
  StringRef Name = Line.Name;
  if (Name.starts_with("/"))
    return isWithin(Name, State.Root) ? Tree.find(Name) : nullptr;
  auto In = [&](StringRef Folder) { return Tree.find(joinPath(Folder, Name)); };
  if (!Line.IsAngled && !Line.IsNext)
    if (Source *Beside = In(path::parent_path(Includer.path())))
      return Beside;
  ArrayRef<IncludeOption> Given = State.Given;
  if (Line.IsNext)
    if (const auto *Own = find_if(Given,
                                  [&](const IncludeOption &Option) {
                                    return In(Option.Directory) == &Includer;
                                  });
        Own != Given.end())
      Given = {Own + 1, Given.end()};
  for (const auto &[Kind, Folder, IsInstalled] : Given) {
    if (Line.IsAngled && Kind == IncludeOption::Quoted)
      continue;
    // Libraries are not followed: they are large, and need nothing of ours.
    bool IsLibrary =
        Kind == IncludeOption::System || !isWithin(Folder, State.Root);
    if (IsInstalled || (IsLibrary && (!EntersLibraries ||
                                      isPartOfSystem(Folder, State.Root)))) {
      if (Tree.holds(Folder, Name.split('/').first) &&
          isFile(joinPath(Folder, Name)))
        return nullptr;
    } else if (Source *Found = In(Folder)) {
      return Found;
    }
  }

  // Only a quoted name may mean the project's "error.h" and not the system's.
  Owner Other = ownerOf(Name);
  if (Other == Owner::Toolkit || (Other == Owner::System && Line.IsAngled))
    return nullptr;
  // No folder is guessed for a wrapper, whose target is mostly a library's.
  if (Line.IsNext)
    return nullptr;
  std::vector<std::string> &Folders = State.Result.Folders;
  auto Known = find_if(Folders, In);
  std::string Folder =
      Known != Folders.end() ? *Known : likelyFolder(State, Name);
  if (Folder.empty() && Other == Owner::Nobody)
    Folder = nearestFolder(State, Includer, Name);
  if (Folder.empty()) {
    if (Other == Owner::Nobody && isPythonHeader(Name))
      notePythonHeader(State, Name);
    if (Other == Owner::Nobody)
      for (StringRef Suffix : {".in", ".cmake"})
        append_range(
            State.Result.Templates,
            Tree.filesNamed(State.Root, (path::filename(Name) + Suffix).str()));
    return nullptr;
  }
  if (Known == Folders.end())
    Folders.push_back(Folder);
  State.Names.try_emplace(Line.Name, Folder);
  return In(Folder);
}

void IncludeSearch::addOptions(Walk &State) {
  std::vector<std::string> &Folders = State.Result.Folders;
  std::vector<std::string> &Options = State.Result.Options;
  // Files with equal options share a precompiled header, so where the order
  // does not matter it is fixed.
  auto IsAmbiguous = [&](const std::string &Name) {
    return count_if(Folders, [&](StringRef Folder) {
             return Tree.find(joinPath(Folder, Name));
           }) > 1;
  };
  if (none_of(make_first_range(State.Names), IsAmbiguous))
    sort(Folders);

  for (StringRef Folder : Folders) {
    Owner Other = ownerShadowedBy(Folder);
    bool IsScripted = any_of(State.Likely, [&](const IncludeOption &Option) {
      return Option.Directory == Folder;
    });
    if (Other == Owner::Nobody || (Other == Owner::System && IsScripted)) {
      Options.push_back("-I" + asPathListItem(Folder));
      continue;
    }
    // The system's headers include each other with <>, the toolkit's with "".
    if (Other == Owner::System)
      Options.push_back("-iquote" + Folder.str());
    Options.push_back("-idirafter" + Folder.str());
    // Clang would take these for a library's, and hide their findings.
    for (const auto &[Name, Where] : State.Names)
      if (Where == Folder)
        Options.push_back("--no-system-header-prefix=" + Name);
  }
  if (State.Result.Python)
    for (StringRef Folder : State.Result.Python->Folders)
      Options.insert(Options.end(), {"-isystem", asPathListItem(Folder)});
}

IncludeClosure IncludeSearch::follow(Source &Main,
                                     ArrayRef<IncludeOption> Given,
                                     ArrayRef<IncludeOption> Likely,
                                     ArrayRef<std::string> PreIncludes) {
  Walk State = {Main.path(), Tree.rootOf(path::parent_path(Main.path())), Given,
                Likely};
  SetVector<Source *> &Files = State.Result.Files;
  Files.insert(&Main);
  for (const std::string &Name : PreIncludes)
    if (Source *Included = resolve(State, Main, {Name}))
      Files.insert(Included);
  for (size_t I = 0; I < Files.size(); ++I)
    for (const IncludeLine &Line : Files[I]->facts().Includes)
      if (Source *Included = resolve(State, *Files[I], Line))
        Files.insert(Included);
  addOptions(State);
  return std::move(State.Result);
}

} // namespace warplint
