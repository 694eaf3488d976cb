//===- Gets each job's outcome from the cache or from a worker ------------===//
#pragma once

#include "Frontend/Lint.h"
#include "Frontend/ReadUnit.h"
#include "Frontend/SharedHeaders.h"
#include "Frontend/Workers.h"

namespace warplint {

class JobRunner {
public:
  using Receiver = llvm::function_ref<void(const Job &, JobResult)>;

  JobRunner(const LintOptions &Options, std::unique_ptr<Cache> Store);
  ~JobRunner();

  /// Does \p Jobs, which are for first targets, and then those for the further
  /// targets and host passes that they find. \p Receive is called in no
  /// particular order.
  void run(llvm::ArrayRef<Job> Jobs, Receiver Receive);

  bool wasCancelled() const { return Limits.isCancelled(); }

private:
  void runRound(llvm::ArrayRef<Job> Jobs, Receiver Receive);
  std::optional<JobResult> recall(const Job &Work);
  std::string performAndStore(const Job &Work, bool UsePrefix);

  const LintOptions &Options;
  std::unique_ptr<Cache> Store;
  Disk Validator;
  IncludeWalker Walker;
  SharedHeaders Common;
  WorkerLimits Limits;
  size_t Done = 0;
  size_t Total = 0;
  bool CacheGrew = false;
};

} // namespace warplint
