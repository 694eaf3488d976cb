//===- Linting one open file, away from the thread that answers -----------===//
#pragma once

#include "Frontend/Lint.h"
#include "Server/EditorText.h"
#include "Server/FileStamps.h"
#include <memory>
#include <set>

namespace warplint {

/// By canonical path.
using EditorTexts = std::map<std::string, std::shared_ptr<const EditorText>>;

/// How an open file is compiled.
struct BuildPlan {
  Project Inputs;
  /// What the plan was made from.
  FileStamps Sources;
  bool LookedLikeCuda = false;
  /// The file has a command of its own, and another file includes it as well.
  bool IsIncluded = false;
  /// The open files that were known to include it.
  std::set<std::string> OpenIncluders;

  /// Whether the file is not CUDA, or cannot be read.
  bool isEmpty() const {
    return Inputs.Commands.empty() && Inputs.Fallbacks.empty();
  }
};

/// One lint of an open file, with the texts that its findings refer to.
struct Reading {
  std::string File;
  /// Null if no plan could be made.
  std::shared_ptr<const BuildPlan> Plan;
  Results Run;
  /// The file and the project's files that were read with it.
  std::set<std::string> FilesRead;
  /// Where a header was looked for in vain. One that appears there is read.
  std::set<std::string> FilesMissed;
  /// What the builds read that had a say in its fixes.
  std::set<std::string> FilesOfOtherBuilds;
  /// Those of FilesRead that are open, and all that a finding refers to.
  EditorTexts Texts;
  FileStamps OnDisk;

  const EditorText &text() const { return *Texts.at(File); }
  const EditorText *textOf(const std::string &Path) const;
  bool isComplete() const;
  /// The open buffers that were read, as a lint run takes them.
  std::map<std::string, std::string> overlay() const;
};

/// The command line's choices, which hold for every file.
struct ServerOptions {
  /// Its inputs are ignored.
  ProjectRequest Request;
  LintOptions Lint;
};

struct ReadingJob {
  std::string File;
  EditorTexts Buffers;
  PositionEncoding Encoding = PositionEncoding::Utf16;
  /// The editor says that the file is CUDA, whatever its name.
  bool IsCuda = false;
  /// The earlier plan, if it still holds.
  std::shared_ptr<const BuildPlan> Plan;
  /// The commands of the open files that are known to include File.
  std::vector<CompileCommand> Includers;
};

/// Any trouble becomes a file report that is not complete.
Reading readDocument(const ReadingJob &Job, const ServerOptions &Options,
                     const std::atomic<bool> &Cancelled);

/// The safe fixes that touch nothing but the file.
std::vector<Finding> safeFixesIn(const Results &Run, llvm::StringRef File);

/// The edits that apply those fixes, and the ones that they uncover.
llvm::Expected<std::vector<Edit>> fixAll(const Reading &Read,
                                         LintOptions Options,
                                         const std::atomic<bool> &Cancelled);

} // namespace warplint
