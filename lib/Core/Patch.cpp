#include "Core/Patch.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "Support/Writing.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace warplint {

static uint64_t endOf(const Edit &E) { return uint64_t(E.Offset) + E.Length; }

static bool startsBefore(const Edit &A, const Edit &B) {
  return std::tie(A.Offset, A.Length) < std::tie(B.Offset, B.Length);
}

Expected<std::string> applyEdits(StringRef Contents, std::vector<Edit> Edits) {
  stable_sort(Edits, startsBefore);
  Edits.erase(llvm::unique(Edits), Edits.end());
  std::string Result;
  size_t Copied = 0;
  for (const Edit &E : Edits) {
    if (endOf(E) > Contents.size())
      return makeError("an edit reaches past the end of '" + E.File + "'");
    if (E.Offset < Copied)
      return makeError("two edits overlap in '" + E.File + "'");
    Result += Contents.slice(Copied, E.Offset);
    Result += E.Replacement;
    Copied = endOf(E);
  }
  Result += Contents.drop_front(Copied);
  return Result;
}

/// Edits of two fixes may not even touch: their order would be a guess, and
/// their tokens could run together.
static bool collide(const Edit &A, const Edit &B) {
  return !(A == B) && A.Offset <= endOf(B) && B.Offset <= endOf(A);
}

/// A file's edits are in order and do not overlap, so their ends are in order
/// too.
static bool collides(ArrayRef<Edit> Known, const Edit &New) {
  const Edit *Next = partition_point(
      Known, [&](const Edit &Old) { return endOf(Old) < New.Offset; });
  for (; Next != Known.end() && Next->Offset <= endOf(New); ++Next)
    if (collide(*Next, New))
      return true;
  return false;
}

bool Patch::add(const Candidate &Remedy) {
  for (const Edit &New : Remedy.Edits) {
    auto Known = Edits.find(New.File);
    if (Known != Edits.end() && collides(Known->second, New))
      return false;
  }
  for (const Edit &New : Remedy.Edits) {
    std::vector<Edit> &Known = Edits[New.File];
    auto [First, Last] =
        std::equal_range(Known.begin(), Known.end(), New, startsBefore);
    if (std::find(First, Last, New) == Last)
      Known.insert(Last, New);
  }
  return true;
}

static Error changedSinceRead(StringRef File) {
  return makeError("'" + File + "' changed since it was linted; lint it again");
}

Expected<std::string> readLintedFile(StringRef File,
                                     ArrayRef<SourceVersion> Sources) {
  Expected<std::string> Contents = readFile(File);
  if (!Contents)
    return Contents;
  std::string Hash = contentHash(*Contents);
  for (const SourceVersion &Source : Sources)
    if (Source.File == File && Source.Hash != Hash)
      return changedSinceRead(File);
  return Contents;
}

StringSet<> unitsChangedBy(ArrayRef<Finding> Findings) {
  StringSet<> Units;
  for (const Finding &F : Findings)
    if (any_of(F.Candidates, [](auto &Fix) { return !Fix.Edits.empty(); }))
      for (const std::string &Unit : F.changedUnits())
        Units.insert(Unit);
  return Units;
}

Error checkUnitsUnchanged(ArrayRef<Finding> Findings, const Results &Run,
                          function_ref<bool(StringRef)> IsOwn) {
  StringSet<> Units = unitsChangedBy(Findings);
  std::set<std::pair<StringRef, StringRef>> Versions;
  for (const UnitSources &Read : Run.SourcesOfUnits)
    if (Units.contains(Read.Unit))
      for (const SourceVersion &Source : Read.Sources)
        Versions.emplace(Source.File, Source.Hash);
  for (auto [File, Hash] : Versions)
    if (auto Contents = expectedToOptional(readFile(File));
        Contents && contentHash(*Contents) != Hash && IsOwn(File))
      return changedSinceRead(File);
  return Error::success();
}

Expected<std::vector<PatchedFile>> patchFiles(const Patch &Fixes,
                                              ArrayRef<SourceVersion> Sources) {
  std::vector<PatchedFile> Files;
  for (const auto &[File, Edits] : Fixes.editsByFile()) {
    Expected<std::string> Before = readLintedFile(File, Sources);
    if (!Before)
      return Before.takeError();
    Expected<std::string> After = applyEdits(*Before, Edits);
    if (!After)
      return After.takeError();
    Files.push_back({File, std::move(*Before), std::move(*After)});
  }
  return Files;
}

static Error checkWritable(const PatchedFile &File) {
  // The mode is consulted too, because root passes every access check.
  ErrorOr<fs::perms> Mode = fs::getPermissions(File.File);
  if (Mode && (!(*Mode & fs::all_write) || !fs::can_write(File.File)))
    return makeError("cannot fix '" + File.File + "': it is read-only");
  if (!fs::can_write(sys::path::parent_path(File.File)))
    return makeError("cannot fix '" + File.File + "': its folder is read-only");
  Expected<std::string> Now = readFile(File.File);
  if (!Now)
    return Now.takeError();
  return *Now == File.Before ? Error::success() : changedSinceRead(File.File);
}

Error writePatchedFiles(ArrayRef<PatchedFile> Files) {
  std::vector<NewContents> Written;
  for (const PatchedFile &File : Files) {
    if (Error Trouble = checkWritable(File))
      return Trouble;
    Written.push_back({File.File, File.After});
  }
  return writeFilesTogether(Written);
}

} // namespace warplint
