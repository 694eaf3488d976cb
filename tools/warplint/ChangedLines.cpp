#include "ChangedLines.h"
#include "Report/LineDiff.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "Support/Paths.h"
#include "Support/Process.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SHA1.h"
#include "llvm/Support/SHA256.h"

using namespace llvm;

namespace warplint {

/// No command here compares the work tree, since git would run the filters that
/// its configuration names.
static Expected<std::string> git(StringRef Folder,
                                 ArrayRef<StringRef> Arguments,
                                 std::vector<std::string> Unset = {}) {
  ProcessRequest Request{
      {"git", "-c", "core.fsmonitor=false"}, Folder.str(), std::move(Unset)};
  for (StringRef Argument : Arguments)
    Request.Arguments.push_back(Argument.str());
  Expected<ProcessResult> Result = runProcess(Request);
  if (!Result)
    return Result.takeError();
  if (Result->succeeded())
    return std::move(Result->Output);
  StringRef Cause = StringRef(Result->Errors).split('\n').first;
  return makeError(Cause.empty() ? "git " + Arguments.front().str() + " " +
                                       Result->describeEnd()
                                 : Cause.str());
}

/// A hook's variables are about the outer repository.
Expected<std::string> GitBase::gitIn(StringRef Repository,
                                     ArrayRef<StringRef> Words) const {
  if (Repository == Top)
    return git(Top, Words);
  return git(Repository, Words, {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"});
}

Error GitBase::findTop(StringRef Folder) {
  Expected<std::string> Found = git(Folder, {"rev-parse", "--show-toplevel"});
  if (!Found)
    return Found.takeError();
  Top = canonicalPath(StringRef(*Found).rtrim('\n'));
  return Error::success();
}

Expected<GitBase> GitBase::openExact(StringRef Revision, StringRef Folder) {
  GitBase Base;
  if (Error Trouble = Base.findTop(Folder))
    return makeError("revisions need a git checkout: " +
                     toString(std::move(Trouble)));
  Expected<std::string> Commit =
      git(Base.Top, {"rev-parse", "--verify", "--end-of-options",
                     Revision.str() + "^{commit}"});
  if (!Commit)
    return makeError("cannot find the revision '" + Revision + "' (" +
                     toString(Commit.takeError()) +
                     "); a shallow clone must fetch it");
  Base.Commit = StringRef(*Commit).trim();
  if (Error Trouble = Base.readTree({Base.Top, Base.Commit}, Base.Top))
    return Trouble;
  Base.readSubmodules();
  return Base;
}

Expected<GitBase> GitBase::open(StringRef Ref, StringRef Folder) {
  GitBase Base;
  if (Error Trouble = Base.findTop(Folder))
    return makeError("--changed-since needs a git checkout: " +
                     toString(std::move(Trouble)));

  Expected<std::string> Output =
      git(Base.Top, {"merge-base", "--end-of-options", Ref, "HEAD"});
  if (!Output)
    return makeError("cannot find where HEAD parts from '" + Ref + "' (" +
                     toString(Output.takeError()) +
                     "); a shallow clone must fetch more history");
  Base.Commit = StringRef(*Output).trim();
  if (Error Trouble = Base.readTree({Base.Top, Base.Commit}, Base.Top))
    return Trouble;
  Base.readSubmodules();
  Expected<StringMap<std::string>> OldPaths = Base.renames();
  if (!OldPaths)
    return OldPaths.takeError();
  for (const auto &[New, Old] : *OldPaths)
    Base.Blobs[New] = Base.Blobs.lookup(Old);
  return Base;
}

Error GitBase::readTree(const Object &Tree, StringRef Folder) {
  Expected<std::string> Listing =
      gitIn(Tree.Repository, {"ls-tree", "-r", "-z", Tree.Id});
  if (!Listing)
    return Listing.takeError();
  for (StringRef Record : split(*Listing, '\0')) {
    auto [Header, Path] = Record.split('\t');
    auto [Type, Name] = Header.split(' ').second.split(' ');
    if (Type == "blob")
      Blobs[joinPath(Folder, Path)] = {Tree.Repository, Name.str()};
    else if (Type == "commit")
      Submodules.push_back({joinPath(Folder, Path), Name.str()});
  }
  return Error::success();
}

void GitBase::readSubmodules() {
  std::vector<Object> Unread;
  while (!Submodules.empty()) {
    Object Next = std::move(Submodules.back());
    Submodules.pop_back();
    // One that has moved keeps its objects under its first path.
    std::string Home =
        sys::fs::exists(Next.Repository + "/.git")
            ? Next.Repository
            : Top + "/.git/modules/" + displayPath(Next.Repository, Top);
    if (!isFolder(Home) ||
        errorToBool(readTree({Home, Next.Id}, Next.Repository)))
      Unread.push_back(std::move(Next));
  }
  Submodules = std::move(Unread);
}

Error GitBase::checkSubmoduleOf(StringRef File) const {
  for (const Object &Sub : Submodules)
    if (isWithin(File, Sub.Repository) &&
        sys::fs::exists(Sub.Repository + "/.git"))
      return makeError("cannot read the commit " + Sub.Id +
                       " of the submodule '" +
                       displayPath(Sub.Repository, Top) +
                       "'; a shallow clone must fetch it");
  return Error::success();
}

Expected<StringMap<std::string>> GitBase::renames() const {
  Expected<std::string> Listing =
      git(Top, {"diff-index", "--cached", "-M", "--diff-filter=R",
                "--name-status", "-z", Commit});
  if (!Listing)
    return Listing.takeError();
  SmallVector<StringRef> Fields;
  StringRef(*Listing).split(Fields, '\0');
  StringMap<std::string> OldPaths;
  for (size_t I = 0; I + 2 < Fields.size(); I += 3)
    OldPaths[joinPath(Top, Fields[I + 2])] = joinPath(Top, Fields[I + 1]);
  return OldPaths;
}

bool GitBase::isVersionedHere(StringRef File) const {
  return isWithin(File, Top) && none_of(Submodules, [&](const Object &Sub) {
           return isWithin(File, Sub.Repository);
         });
}

std::vector<std::string> GitBase::files() const {
  std::vector<std::string> Files(Blobs.keys().begin(), Blobs.keys().end());
  sort(Files);
  return Files;
}

Expected<std::optional<std::string>> GitBase::contentsOf(StringRef File) const {
  auto Blob = Blobs.find(File);
  if (Blob == Blobs.end())
    return std::nullopt;
  return gitIn(Blob->second.Repository, {"cat-file", "blob", Blob->second.Id});
}

/// The name that git gives a file's contents, of the same kind as \p Like.
static std::string objectName(StringRef Contents, StringRef Like) {
  constexpr size_t Sha1Digits = 40;
  std::string Object =
      "blob " + utostr(Contents.size()) + '\0' + Contents.str();
  ArrayRef<uint8_t> Bytes = arrayRefFromStringRef(Object);
  return Like.size() == Sha1Digits
             ? toHex(SHA1::hash(Bytes), /*LowerCase=*/true)
             : toHex(SHA256::hash(Bytes), /*LowerCase=*/true);
}

bool GitBase::mayDiffer(StringRef File) const {
  if (!isVersionedHere(File))
    return false;
  std::string Then = Blobs.lookup(File).Id;
  std::optional<std::string> Now = expectedToOptional(readFile(File));
  if (!Now || Then.empty())
    return Now || !Then.empty();
  if (objectName(*Now, Then) == Then)
    return false;
  // git may have converted the line ends on checkout.
  erase(*Now, '\r');
  return objectName(*Now, Then) != Then;
}

/// git may convert line ends on checkout, so they do not count.
static std::vector<StringRef> bareLines(StringRef Text) {
  std::vector<StringRef> Lines = splitLines(Text);
  for (StringRef &Line : Lines)
    Line = Line.rtrim("\r\n");
  return Lines;
}

Expected<std::vector<bool>>
GitBase::changedLines(const std::string &File,
                      const FileContents &Edited) const {
  std::vector<bool> Changed;
  if (!isVersionedHere(File))
    return Changed;

  std::optional<std::string> Old;
  if (Error Bad = contentsOf(File).moveInto(Old))
    return Bad;
  std::string New;
  if (auto Entry = Edited.find(File); Entry != Edited.end())
    New = Entry->second;
  else if (Error Bad = readFile(File).moveInto(New))
    return Bad;

  for (const LineChange &Change :
       diffLines(bareLines(Old.value_or("")), bareLines(New))) {
    Changed.resize(Change.NewBegin + 1, false);
    Changed.resize(Change.NewEnd + 1, true);
  }
  return Changed;
}

Error GitBase::compareFilesOf(ArrayRef<Finding> Findings,
                              const FileContents &Edited) {
  ChangedByFile.clear();
  for (const Finding &F : Findings)
    if (auto [Entry, IsNew] = ChangedByFile.try_emplace(F.File);
        IsNew && (Edited.count(F.File) || mayDiffer(F.File)))
      if (Error Bad = changedLines(F.File, Edited).moveInto(Entry->second))
        return Bad;
  return Error::success();
}

bool GitBase::touchesChange(const Finding &F) const {
  const std::vector<bool> &Changed = ChangedByFile.at(F.File);
  for (size_t Line = F.Line; Line <= F.EndLine && Line < Changed.size(); ++Line)
    if (Changed[Line])
      return true;
  return false;
}

} // namespace warplint
