#pragma once

#include "Project/Project.h"
#include <atomic>
#include <functional>
#include <map>

namespace warplint {

struct LintOptions {
  /// Globs that follow those of the .clang-tidy files.
  std::string Checks;
  /// Stands in for the .clang-tidy files, if not empty.
  std::string ConfigFile;
  /// Whether to add a finding for each rewrite of each kernel, for `tune`.
  bool ProposeRewrites = false;
  /// Only the units that read a file for which this holds are linted. It is
  /// asked about canonical paths.
  std::function<bool(llvm::StringRef File)> IsChanged;
  /// How many builds beyond the inputs are read because they share the text of
  /// a fix. While any is left unread, that fix is not safe.
  unsigned MaxOtherBuilds = 8;
  /// With an Overlay, the project is searched for includers of a main file only
  /// if this is set.
  bool MainFileIsIncluded = false;
  /// Whether to read the text of the whole project, to tell which warnings
  /// matter little in it. See weighByProject.
  bool SearchProject = true;
  /// 0 means all cores.
  unsigned Jobs = 0;
  bool UseCache = true;
  /// Empty means the user's cache folder.
  std::string CacheDirectory;
  /// A file that takes longer is reported as failed.
  unsigned SecondsPerFile = 300;
  /// Lint only this share of the project's files.
  std::optional<Shard> Part;
  /// Contents that stand in for files on disk, by canonical path. The files
  /// need not exist.
  std::map<std::string, std::string> Overlay;
  /// Another thread may set this to end the run at once, with an error.
  const std::atomic<bool> *Cancelled = nullptr;
  /// Called on the calling thread as each file is finished.
  std::function<void(size_t Done, size_t Total, llvm::StringRef File)> Progress;
  /// Called likewise, with the files that were read for it but for system
  /// headers. The file itself comes first.
  std::function<void(llvm::ArrayRef<std::string>)> OnFilesRead;
  /// Called likewise, with the paths where a header was looked for in vain.
  std::function<void(llvm::ArrayRef<std::string>)> OnFilesMissed;
  /// Called likewise, with each file of a build that is read for its veto.
  std::function<void(llvm::StringRef File)> OnOtherBuildRead;
  /// Called likewise. Errors in host code count too.
  std::function<void(llvm::StringRef Unit, unsigned Count)> OnErrorsCounted;
};

/// Returns normalized results whose root is the current folder. Trouble with
/// one file goes into its FileReport; only trouble with all is an error.
///
/// Clang runs in forked processes, so no other thread may be using it.
llvm::Expected<Results> lint(const Project &Inputs, const LintOptions &Options);

/// The built-in checks and those that the configuration of \p File defines,
/// sorted by name, each with its page.
llvm::Expected<std::vector<CheckInfo>>
availableChecks(llvm::StringRef File, const LintOptions &Options);

/// The names of the checks that run on \p File, sorted.
llvm::Expected<std::vector<std::string>>
enabledChecks(llvm::StringRef File, const LintOptions &Options);

} // namespace warplint
