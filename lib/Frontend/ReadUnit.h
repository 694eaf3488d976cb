//===- What a worker does with one unit -----------------------------------===//
#pragma once

#include "Core/Results.h"
#include "Frontend/Cache.h"
#include "Frontend/Hoisting.h"

namespace warplint {

struct Job {
  enum Goal {
    Lint,
    /// Only find the files that are included, and what is compiled of them.
    List,
  };
  Goal Wanted = Lint;
  const Unit *Input = nullptr;
  /// An index into Input->Targets.
  unsigned Target = 0;
  Pass Reads = Pass::Device;
  bool ListsMisses = false;
  /// It is read for its veto, so its file is not the one being edited.
  bool OnlyVotes = false;
  /// What a prefix may hoist. The runner fills it in.
  std::vector<LibraryInclude> Libraries;

  ParseSettings settings() const { return Input->settings(Target, Reads); }
};

/// The outcome of a job.
struct JobResult {
  /// Its Files are as describeCoverage gives them. It has one of Builds, unless
  /// the job failed.
  Results Found;
  /// The findings in functions that the unit merely includes.
  std::vector<Finding> Idle;
  /// The headers that hold such a function, even one without a finding.
  std::vector<std::string> IdleHeaders;
  /// The user's headers that declare themselves system headers.
  std::vector<std::string> SystemHeaders;
  /// The errors of the parse, those in host code among them.
  unsigned Errors = 0;
  /// If the job asks for them: where headers were looked for in vain.
  std::vector<std::string> Misses;
  /// From a job for the first target: the others that select other code.
  std::vector<unsigned> FurtherTargets;
  /// Whether the host pass reads other code, and has a say in a fix.
  bool NeedsHostPass = false;
  /// For Disk::agreesWith. It is not part of the JSON.
  std::string Dependencies;

  static JobResult failure(llvm::StringRef File, std::string Why,
                           std::string Advice = "");
};

void mapJson(JsonFields &Fields, JobResult &Read);

/// Starts from a prefix in \p Store, unless that is null. It leaks the syntax
/// tree, since a worker ends sooner than it could free it.
JobResult perform(const Job &Work, const Cache *Store, Disk &Validator);

} // namespace warplint
