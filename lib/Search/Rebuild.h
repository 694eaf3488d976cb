//===- The last word on a patch belongs to the real build -----------------===//
#pragma once

#include "Bench/RunPlan.h"

namespace warplint {

/// Runs the user's build. The error holds the end of what it printed.
llvm::Error runBuild(const std::vector<std::string> &Command);

/// Sets the file's time to now, so that a build compiles it again.
void markAsChanged(const std::string &File);

/// Calls \p Run a few times if the program only seems slower than \p Before,
/// since one run may be disturbed.
llvm::Expected<ProgramProfile>
measureRebuilt(const ProgramProfile &Before,
               llvm::function_ref<llvm::Expected<ProgramProfile>()> Run);

/// Why a patch must be taken back, going by the program's runs before and after
/// it. Empty if it may stay.
std::string objectionToRebuilt(const ProgramProfile &Before,
                               const ProgramProfile &After);

/// What to say if the rebuilt program's \p Speedup is far from that which the
/// replays of the kernels \p Tuned gave, or "".
std::string doubtAboutRebuilt(llvm::ArrayRef<KernelSummary> Tuned,
                              double Speedup);

} // namespace warplint
