#pragma once

#include "Core/Builds.h"
#include "Core/CompileCommand.h"
#include "Core/Finding.h"
#include "Core/Kernel.h"
#include "Core/KernelSummary.h"
#include "Core/Outline.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"

namespace warplint {

/// How much of a file's device code was read, from best to worst.
enum class FileStatus { Complete, Partial, Failed };
EnumNames namesOf(FileStatus);

struct FileReport {
  std::string File;
  FileStatus Status = FileStatus::Complete;
  /// Why it is not complete, the first cause first.
  std::vector<std::string> Errors;
  /// What would mend it: "add -I for the folder that holds 'x.h'".
  std::string Advice;
  unsigned Kernels = 0;
  unsigned KernelsRead = 0;
  /// What the reader should know although it leaves the status as it is.
  std::vector<std::string> Notes;
};

/// The contents that edits refer to, so that they are never applied to others.
struct SourceVersion {
  std::string File;
  /// contentHash of the file's bytes as they were read.
  std::string Hash;
};

/// The user's files that a unit read. Its fixes and verdicts rest on them all.
struct UnitSources {
  std::string Unit;
  std::vector<SourceVersion> Sources;
};

/// A finding that a NOLINT comment silenced.
struct SuppressedFinding {
  std::string Check;
  std::string File;
  unsigned Line = 0;
};

/// The definition of a kernel that was parsed in full, as a kernel.
struct KernelRead {
  /// Without scopes and template arguments.
  std::string Name;
  std::string File;
  unsigned Line = 0;
  unsigned EndLine = 0;
};

/// A kernel's fixes, applied together and timed.
struct Combination {
  std::vector<CandidateId> Members;
  Verdict Outcome;
};

/// Part Index of Count, counted from 1.
struct Shard {
  unsigned Index = 1;
  unsigned Count = 1;
  /// A hash of the list of files that was divided. Empty if it is not known.
  std::string Inputs;
};

/// Everything that a run found: the contents of a findings file.
struct Results {
  /// The folder that paths are shown and stored relative to.
  std::string Root;
  std::optional<Shard> Part;
  std::vector<FileReport> Files;
  std::vector<Finding> Findings;
  std::vector<Combination> Combinations;
  /// What was assumed where there was no compile command, a sentence each.
  std::vector<std::string> Guesses;
  /// The commands of the findings' units.
  std::vector<CompileCommand> Commands;
  /// One for each file that holds a finding or an edit.
  std::vector<SourceVersion> Sources;
  /// For the units that have an edit.
  std::vector<UnitSources> SourcesOfUnits;
  /// The kernels that reach a finding.
  std::vector<KernelLaunch> Kernels;
  std::vector<SuppressedFinding> Suppressed;
  /// For the files of the units that have an edit.
  std::vector<FileOutline> Outlines;
  /// The kernels that a program ran, the one with the largest share first.
  std::vector<KernelSummary> Profile;
  /// To be held against the kernels that nvcc compiles.
  std::vector<KernelRead> KernelsRead;
  /// The project's own checks among those of the findings.
  std::vector<CheckInfo> CustomChecks;
  /// From the checks: the fixes that one unit asks for without showing a
  /// finding, as in host code or under a NOLINT. They are not stored.
  std::vector<Candidate> Consents;
  /// Only a shard keeps these, since they have a say in other shards' findings.
  std::vector<BuildRecord> Builds;
  /// A baseline or --changed-since has taken findings out.
  bool IsNarrowed = false;
};

/// Moves everything in \p Part to the end of \p Whole.
void append(Results &Whole, Results Part);

/// Sorts and joins what was appended, gives each build its veto, and assigns
/// fingerprints. The outcome does not depend on the order of appending.
void normalize(Results &Run);
/// Keeps one entry of `SourcesOfUnits` for each unit that a fix changes.
void normalizeUnitSources(Results &Run);

/// The files that were not read in full.
llvm::StringSet<> incompleteFiles(const Results &Run);

/// Whether a line lies in one of the kernels that were read.
bool isInKernelRead(const Results &Run, llvm::StringRef File, unsigned Line);

void mapJson(JsonFields &Fields, KernelRead &Kernel);
void mapJson(JsonFields &Fields, CheckInfo &Check);
void mapJson(JsonFields &Fields, FileReport &Report);
void mapJson(JsonFields &Fields, SourceVersion &Source);
void mapJson(JsonFields &Fields, UnitSources &Read);
void mapJson(JsonFields &Fields, SuppressedFinding &Suppressed);
void mapJson(JsonFields &Fields, Combination &Combined);
void mapJson(JsonFields &Fields, Shard &Part);
void mapJson(JsonFields &Fields, Results &Run);

/// Reads a findings file. Its paths are taken relative to \p Root if given,
/// else to the root that it was written in, else (if that folder does not exist
/// here) to the current folder.
llvm::Expected<Results> readResults(llvm::StringRef Path,
                                    llvm::StringRef Root = "");

} // namespace warplint
