#pragma once

#include "Core/Results.h"
#include <map>

namespace warplint {

/// Applies one file's edits. Equal edits count once. Overlapping edits and
/// edits past the end are errors.
llvm::Expected<std::string> applyEdits(llvm::StringRef Contents,
                                       std::vector<Edit> Edits);

/// A set of fixes that can be applied together.
class Patch {
public:
  /// Adds all of a fix's edits, or none if one overlaps an earlier fix's.
  bool add(const Candidate &Remedy);

  const std::map<std::string, std::vector<Edit>> &editsByFile() const {
    return Edits;
  }

private:
  std::map<std::string, std::vector<Edit>> Edits;
};

struct PatchedFile {
  std::string File;
  std::string Before;
  std::string After;
};

/// Reads a file, unless it no longer matches its entry in \p Sources.
llvm::Expected<std::string>
readLintedFile(llvm::StringRef File, llvm::ArrayRef<SourceVersion> Sources);

/// Reads and patches each file in memory. A file that no longer matches its
/// entry in \p Sources is an error.
llvm::Expected<std::vector<PatchedFile>>
patchFiles(const Patch &Fixes, llvm::ArrayRef<SourceVersion> Sources);

/// Writes the files, after checking that each is writable and unchanged.
llvm::Error writePatchedFiles(llvm::ArrayRef<PatchedFile> Files);

llvm::StringSet<> unitsChangedBy(llvm::ArrayRef<Finding> Findings);

/// Fails if a file has changed that the fixes of \p Findings rest on. Only the
/// project's own count, since generated ones differ from checkout to checkout.
llvm::Error
checkUnitsUnchanged(llvm::ArrayRef<Finding> Findings, const Results &Run,
                    llvm::function_ref<bool(llvm::StringRef)> IsOwn);

} // namespace warplint
