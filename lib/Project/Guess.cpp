#include "Project/Guess.h"
#include "Support/Files.h"
#include "Support/Text.h"
#include "Toolkit/Words.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace path = llvm::sys::path;
using Strings = std::vector<std::string>;

namespace warplint {

Guesser::Guesser(SourceTree &Tree, Toolkit TheCuda)
    : Tree(Tree), Cuda(std::move(TheCuda)), Search(Tree, Cuda) {}

std::shared_ptr<const CMakeScope> Guesser::cmakeScope(StringRef Folder,
                                                      StringRef Root) {
  if (auto Known = Scopes.find(Folder); Known != Scopes.end())
    return Known->second;
  std::shared_ptr<const CMakeScope> Scope =
      Folder == Root ? std::make_shared<CMakeScope>()
                     : cmakeScope(path::parent_path(Folder), Root);
  if (Tree.holds(Folder, "CMakeLists.txt"))
    if (std::optional<std::string> Text = expectedToOptional(
            readText(joinPath(Folder, "CMakeLists.txt"), MaxScriptBytes))) {
      auto Inner = std::make_shared<CMakeScope>(*Scope);
      Inner->read(*Text, Folder);
      Scripts.insert(joinPath(Folder, "CMakeLists.txt"));
      Scope = std::move(Inner);
    }
  return Scopes[Folder] = Scope;
}

/// Reads what is known of a scripted command. A word that is partly unknown
/// becomes one that means nothing, so that an option still finds its value.
static std::optional<Invocation> readScripted(StringRef File, StringRef Folder,
                                              ArrayRef<std::string> Options) {
  CompileCommand Command = {File.str(), Folder.str(), {"nvcc"}};
  for (StringRef Word : Options) {
    if (!Word.contains(UnknownText) && !Word.contains('`'))
      Command.Arguments.push_back(Word.str());
    else if (is_contained(
                 {"-gencode", "--generate-code", "-arch", "-code", "-D"},
                 StringRef(Command.Arguments.back())))
      Command.Arguments.pop_back();
    else
      Command.Arguments.emplace_back("unknown");
  }
  Command.Arguments.emplace_back("unknown");
  return expectedToOptional(parseCommand(Command));
}

/// How PyTorch would compile the file, if it is part of an extension.
std::optional<Invocation> Guesser::extensionCall(StringRef File,
                                                 bool WantsTorch) {
  StringRef Folder = path::parent_path(File);
  for (StringRef Root = Tree.rootOf(Folder); isWithin(Folder, Root);
       Folder = path::parent_path(Folder)) {
    if (!Tree.holds(Folder, "setup.py"))
      continue;
    Source &Script = Tree.open(joinPath(Folder, "setup.py"));
    Scripts.insert(Script.path());
    if (!Script.mentions("CUDAExtension") ||
        !(WantsTorch || Script.mentions(path::filename(File))))
      continue;
    auto [Known, IsNew] = Extensions.try_emplace(Script.path());
    if (IsNew)
      Known->second = extensionOptions(
          expectedToOptional(readText(Script.path(), MaxScriptBytes))
              .value_or(""));
    return readScripted(File, Folder, Known->second);
  }
  // One that is built at run time has no setup.py.
  return WantsTorch ? readScripted(File, "/", extensionOptions(""))
                    : std::nullopt;
}

/// How the nearest Makefile, and then CMake, would compile the file.
std::vector<Invocation> Guesser::scriptedCalls(StringRef File) {
  StringRef Folder = path::parent_path(File);
  StringRef Root = Tree.rootOf(Folder);
  std::vector<Invocation> Calls;
  for (StringRef Above = Folder; Calls.empty() && isWithin(Above, Root);
       Above = path::parent_path(Above))
    for (StringRef Name : {"GNUmakefile", "makefile", "Makefile"}) {
      if (!Tree.holds(Above, Name))
        continue;
      std::string Path = joinPath(Above, Name);
      Scripts.insert(Path);
      if (std::optional<Strings> Options =
              Makefiles.try_emplace(Path, Path).first->second.optionsFor(File))
        if (std::optional<Invocation> Call =
                readScripted(File, Above, *Options))
          Calls.push_back(std::move(*Call));
      break;
    }
  if (std::optional<Invocation> Call = readScripted(
          File, Folder, cmakeScope(Folder, Root)->optionsFor(File)))
    Calls.push_back(std::move(*Call));
  return Calls;
}

/// The oldest architecture with all that the code uses without asking first.
static Architecture neededArchitecture(const IncludeClosure &Includes) {
  unsigned Needed = 0;
  for (Source *File : Includes.Files) {
    const SourceFacts &Facts = File->facts();
    Needed =
        std::max(Needed, Facts.TestsArchitecture ? Facts.AlwaysNeedsArchitecture
                                                 : Facts.NeedsArchitecture);
  }
  return {Needed};
}

static std::string codeOption(Architecture Target) {
  std::string Name = Target.name();
  return "-gencode=arch=compute_" + Name.substr(3) + ",code=" + Name;
}

void Guesser::settleArchitecture(CompileCommand &Command,
                                 const IncludeClosure &Includes) {
  std::optional<Invocation> Call = expectedToOptional(parseCommand(Command));
  if (!Call || !Call->Architectures.empty() ||
      Call->Set != Invocation::ArchitectureSet::Listed)
    return;
  Architecture Needed = neededArchitecture(Includes);
  if (Cuda.assumedArchitecture() < Needed)
    appendOptions(Command, {"--offload-arch=" + Needed.name()});
  else if (!Call->IsNative &&
           Cuda.defaultArchitecture() < Cuda.assumedArchitecture())
    appendOptions(Command, {"--offload-arch=native"});
}

/// The oldest that the project builds for, since advice must hold there; and
/// where the code tells architectures apart, the newest too.
std::vector<Architecture>
Guesser::chooseArchitectures(ArrayRef<Invocation> Calls,
                             const IncludeClosure &Includes) {
  std::vector<Architecture> Buildable = Cuda.architectures();
  std::vector<Architecture> Named;
  bool NamesRetired = false;
  for (const Invocation &Call : Calls)
    for (Architecture Each : Call.Architectures) {
      if (is_contained(Buildable, Architecture{Each.Number}))
        Named.push_back(Each);
      NamesRetired |= Each < Cuda.defaultArchitecture();
    }
  bool Tests = any_of(Includes.Files, [](Source *File) {
    return File->facts().TestsArchitecture;
  });

  Architecture Oldest = NamesRetired    ? Cuda.defaultArchitecture()
                        : Named.empty() ? Cuda.assumedArchitecture()
                                        : *min_element(Named);
  Architecture Newest = Named.empty() ? Architecture{90} : *max_element(Named);
  if (Named.empty() && !is_contained(Buildable, Newest))
    Newest = Buildable.back();
  Oldest = std::max(Oldest, neededArchitecture(Includes));
  if (Tests && Oldest < Newest)
    return {Oldest, Newest};
  return {Oldest};
}

/// Only the macros that the code names, or PyTorch's and the toolkit's headers:
/// others would just split the cache.
static void addMacros(Strings &Settings, ArrayRef<Invocation> Calls,
                      const IncludeClosure &Includes) {
  StringSet<> Seen;
  for (const Invocation &Call : Calls)
    for (const MacroOption &Macro : reverse(Call.Macros)) {
      StringRef Name = StringRef(Macro.Text).take_until([](char C) {
        return C == '=' || C == '(';
      });
      auto Mentions = [&](Source *File) { return File->mentions(Name); };
      if (Name.empty() || Name.starts_with("__CUDACC") ||
          !Seen.insert(Name).second || Macro.Undefine ||
          (none_of(Includes.Files, Mentions) &&
           !Name.starts_with("__CUDA_NO_") && !Name.starts_with("TORCH_")))
        continue;
      Settings.push_back(Name == "_OPENMP" ? "-Xcompiler=-fopenmp"
                                           : "-D" + asListItem(Macro.Text));
    }
}

static void addLanguage(Strings &Settings, ArrayRef<Invocation> Calls,
                        const IncludeClosure &Includes) {
  // Older standards are not taken over: today's toolkit headers refuse them.
  if ((Includes.WantsTorch && Includes.Python->TorchNeedsCxx20) ||
      any_of(Includes.Files,
             [](Source *File) { return File->facts().NeedsCxx20; }) ||
      any_of(Calls, [](const Invocation &Call) {
        return StringRef(Call.Standard).contains("++2");
      }))
    Settings.emplace_back("-std=c++20");
  if (any_of(Calls,
             [](const Invocation &Call) { return Call.Traits.FastMath; }))
    Settings.emplace_back("--use_fast_math");
  if (any_of(
          Calls,
          [](const Invocation &Call) { return Call.RelocatableDeviceCode; }) ||
      any_of(Includes.Files,
             [](Source *File) { return File->facts().LaunchesOnDevice; }))
    Settings.emplace_back("-rdc=true");
}

GuessedCommand Guesser::guess(Source &File) {
  std::vector<Invocation> Calls = scriptedCalls(File.path());
  std::vector<IncludeOption> Likely;
  for (const Invocation &Call : Calls)
    append_range(Likely, Call.Includes);

  GuessedCommand Result;
  Result.Includes = Search.follow(File, {}, Likely);
  if (std::optional<Invocation> Extension =
          extensionCall(File.path(), Result.Includes.WantsTorch))
    Calls.insert(Calls.begin(), std::move(*Extension));
  addLanguage(Result.Settings, Calls, Result.Includes);
  addMacros(Result.Settings, Calls, Result.Includes);

  // These two only allow more, so they cost a project that lacks them nothing.
  Strings Arguments = {"nvcc", "--extended-lambda", "--expt-relaxed-constexpr"};
  append_range(Arguments, Result.Settings);
  append_range(Arguments, Result.Includes.Options);
  Result.Architectures = chooseArchitectures(Calls, Result.Includes);
  append_range(Arguments, map_range(Result.Architectures, codeOption));
  Arguments.insert(Arguments.end(), {"-x", "cu", "-c", File.path()});
  Result.Command = {File.path(), path::parent_path(File.path()).str(),
                    std::move(Arguments)};
  return Result;
}

Expected<GuessedCommand> Guesser::adapt(const CompileCommand &Model,
                                        Source &File) {
  Expected<Invocation> Call = parseCommand(Model);
  if (!Call)
    return Call.takeError();
  GuessedCommand Result;
  Result.Includes = Search.follow(File, Call->Includes, {}, Call->PreIncludes);
  Result.Command = Model;
  Result.Command.File = File.path();
  erase_if(Result.Command.Arguments, [&](StringRef Word) {
    return Word.ends_with(path::filename(Model.File)) && !Model.File.empty() &&
           canonicalPath(Word, Model.Directory) == Model.File;
  });

  bool IsClang = Call->Compiler == Invocation::Driver::Clang;
  Strings Options = Result.Includes.Options;
  Options.insert(Options.end(), {"-x", IsClang ? "cuda" : "cu", File.path()});
  appendOptions(Result.Command, Options);
  if (Model.File.empty() || Call->IsNative)
    settleArchitecture(Result.Command, Result.Includes);
  return Result;
}

} // namespace warplint
