#pragma once

#include "Frontend/SettleFixes.h"

namespace warplint {

/// The files of a git commit, to tell which lines have changed since.
class GitBase {
public:
  /// The commit where \p Ref and HEAD part, in the repository around \p Folder.
  static llvm::Expected<GitBase> open(llvm::StringRef Ref,
                                      llvm::StringRef Folder);

  /// The commit \p Revision itself, with those of its submodules.
  static llvm::Expected<GitBase> openExact(llvm::StringRef Revision,
                                           llvm::StringRef Folder);

  /// The top of the work tree.
  const std::string &top() const { return Top; }
  /// The commit's files, by the canonical paths that they would have today.
  std::vector<std::string> files() const;
  /// What the canonical path \p File held. None if the commit lacks it.
  llvm::Expected<std::optional<std::string>>
  contentsOf(llvm::StringRef File) const;
  /// The old path of each file whose move git's index has, by its new one.
  llvm::Expected<llvm::StringMap<std::string>> renames() const;
  /// Fails if \p File lies in a submodule whose commit could not be read.
  llvm::Error checkSubmoduleOf(llvm::StringRef File) const;
  /// Whether \p File may hold a line that is new. Starts no process.
  bool mayDiffer(llvm::StringRef File) const;

  /// Finds the added and changed lines in the files of \p Findings.
  llvm::Error compareFilesOf(llvm::ArrayRef<Finding> Findings,
                             const FileContents &Edited);
  /// Whether one of those findings touches such a line.
  bool touchesChange(const Finding &F) const;

private:
  llvm::Error findTop(llvm::StringRef Folder);
  bool isVersionedHere(llvm::StringRef File) const;
  /// Indexed by line number.
  llvm::Expected<std::vector<bool>>
  changedLines(const std::string &File, const FileContents &Edited) const;

  struct Object {
    std::string Repository;
    std::string Id;
  };

  llvm::Expected<std::string>
  gitIn(llvm::StringRef Repository,
        llvm::ArrayRef<llvm::StringRef> Words) const;
  llvm::Error readTree(const Object &Tree, llvm::StringRef Folder);
  void readSubmodules();

  std::string Top;
  std::string Commit;
  /// The object that each of today's files was then, by its canonical path.
  llvm::StringMap<Object> Blobs;
  /// The commits of the submodules whose files are not among those.
  std::vector<Object> Submodules;
  llvm::StringMap<std::vector<bool>> ChangedByFile;
};

} // namespace warplint
