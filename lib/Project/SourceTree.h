//===- The files of a project, each listed and read at most once ----------===//
#pragma once

#include "Project/SourceScan.h"
#include "Project/TrackedFiles.h"
#include "Support/Files.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include <optional>

namespace warplint {

class IgnoreRules;

/// No source file of a real project is larger.
inline constexpr uint64_t MaxSourceBytes = 256 << 20;
/// A search for headers gives up after this many files and folders.
inline constexpr size_t MaxIndexedEntries = 500000;

class Source {
public:
  explicit Source(std::string Path);

  const std::string &path() const { return Path; }
  /// Why it cannot be linted, or "".
  const std::string &problem() const { return Problem; }
  llvm::StringRef text() const { return Text; }
  const SourceFacts &facts();
  /// Whether the text holds \p Name as a whole word.
  bool mentions(llvm::StringRef Name);

private:
  std::string Path;
  std::string Text;
  std::string Problem;
  std::optional<SourceFacts> Facts;
  llvm::StringMap<bool> Mentions;
};

enum class SourceKind { None, Cuda, CudaHeader, Header, Host };
SourceKind sourceKindOf(llvm::StringRef Path);

class SourceTree {
public:
  llvm::ArrayRef<FolderEntry> entries(llvm::StringRef Folder);
  bool holds(llvm::StringRef Folder, llvm::StringRef Name);

  /// The file at an absolute path, in any spelling; null if there is none.
  Source *find(llvm::StringRef Path);
  /// Like find() for a canonical path, but a missing file is one with a
  /// problem.
  Source &open(llvm::StringRef Path);

  /// Makes each folder among \p Inputs a part of one project, whatever it
  /// holds. Call it first.
  void declareProjects(llvm::ArrayRef<std::string> Inputs);
  /// Whether \p Folder holds the files of many projects, and is none itself.
  bool isShared(llvm::StringRef Folder) const;
  /// The top of the project that \p Folder belongs to.
  llvm::StringRef rootOf(llvm::StringRef Folder);

  /// \p Folder itself, then those in it where a build may have put a database.
  std::vector<std::string> buildFoldersOf(llvm::StringRef Folder);

  struct Listing {
    /// Canonical paths.
    std::vector<std::string> Files;
    /// Folders that could not be read, each with the reason.
    std::vector<std::pair<std::string, std::string>> Failures;
  };
  /// Leaves out hidden folders, build trees, environments, and what git ignores
  /// and does not track.
  Listing sourcesIn(llvm::StringRef Folder);
  using NameFilter = llvm::function_ref<bool(llvm::StringRef Name)>;
  /// Likewise, with the files whose names are \p Wanted.
  Listing filesIn(llvm::StringRef Folder, NameFilter Wanted);
  /// Whether sourcesIn(Folder) would list \p File, were it named like a source.
  /// Both are canonical.
  bool reaches(llvm::StringRef Folder, llvm::StringRef File);
  const TrackedFiles &tracked() const { return Tracked; }

  /// The files below \p Root with this name, sorted. Git may ignore some.
  llvm::ArrayRef<std::string> filesNamed(llvm::StringRef Root,
                                         llvm::StringRef Name);

private:
  struct Contents {
    std::vector<FolderEntry> Entries;
    std::error_code Failure;
  };
  using Index = llvm::StringMap<std::vector<std::string>>;

  const Contents &contents(llvm::StringRef Folder);
  bool isProjectTop(llvm::StringRef Folder);
  bool isForeign(llvm::StringRef Folder);
  bool isBuildTree(llvm::StringRef Folder);
  void addIgnoreFiles(IgnoreRules &Rules, llvm::StringRef Folder);
  IgnoreRules rulesAbove(llvm::StringRef Folder);
  bool isTracked(llvm::StringRef Path);
  /// How a walk takes a file or a folder.
  enum class Admission { None, OnlyTracked, All };
  Admission admit(llvm::StringRef Path, bool IsFolder, Admission OfParent,
                  const IgnoreRules &Rules);
  void walk(llvm::StringRef Folder, Admission How, IgnoreRules &Rules,
            NameFilter Wanted, Listing &Found);

  std::string Current = currentDirectory();
  llvm::StringSet<> Declared;
  llvm::StringMap<Contents> Folders;
  llvm::StringMap<Source> Sources;
  llvm::StringMap<Source *> Spellings;
  llvm::StringMap<std::string> Roots;
  llvm::StringMap<Index> Indexes;
  TrackedFiles Tracked;
};

} // namespace warplint
