#pragma once

#include "Bench/GpuInfo.h"
#include "Core/KernelSummary.h"
#include "Core/TimingPlan.h"
#include "llvm/Support/Error.h"
#include <functional>
#include <memory>

namespace warplint {

namespace bench {
struct LaunchProfile;
} // namespace bench

/// The GPU that timings would use. The error says what is missing.
llvm::Expected<GpuInfo> findGpu();

/// How a run keeps the user informed. Each member may be left empty.
struct PlanObserver {
  /// \p Activity is what starts now, such as "profiling ./app".
  std::function<void(size_t Done, size_t Total, llvm::StringRef Activity)>
      Progress;
  std::function<void(llvm::StringRef Message)> Warning;
};

/// One run of a program, with nothing replayed.
struct ProgramProfile {
  /// Every kernel that ran, also in graphs. The one that took longest is first.
  std::vector<KernelSummary> Kernels;
  /// The time of all kernels, and from the program's start to its end.
  double KernelSeconds = 0;
  double WallSeconds = 0;
  bool Succeeded = false;
  /// "exited with status 3". Two runs ended alike if these are equal.
  std::string Ending;
  /// How often its output says "fail" or "mismatch". Many a program that checks
  /// itself exits with 0 either way.
  size_t Complaints = 0;
  /// If not, a process ended abruptly or records were lost, and kernels may be
  /// missing.
  bool IsComplete = false;
  /// The user or the deadline stopped the run, and the rest says nothing.
  bool Stopped = false;
  /// What runPlan needs to choose launches.
  std::shared_ptr<const bench::LaunchProfile> Launches;
};

/// Runs Settings.Program once. Of the rest, only ProgramLog and DeadlineSeconds
/// count; without a log, the program's output is dropped. It is an error if the
/// program fails before it launches a kernel.
llvm::Expected<ProgramProfile>
profileProgram(const TimingPlan &Settings, const PlanObserver &Observer = {});

/// Times the plan's trials in child processes, and returns one result for each,
/// in the plan's order. It is an error only if nothing could be tried at all.
///
/// Ctrl-C gives up the trial under way. If there is none, or on a second Ctrl-C
/// soon after, or on SIGTERM, it returns with the rest marked as Interrupted.
///
/// With a \p Profile of the plan's program, that is not profiled again.
llvm::Expected<std::vector<TrialResult>>
runPlan(const TimingPlan &Plan, const PlanObserver &Observer = {},
        const ProgramProfile *Profile = nullptr);

} // namespace warplint
