#include "Search/Rebuild.h"
#include "Support/Error.h"
#include "Support/Process.h"
#include "Support/Progress.h"
#include "llvm/Support/FormatVariadic.h"
#include <utime.h>

using namespace llvm;

namespace warplint {

static constexpr size_t MaxQuotedBytes = 2000;
/// Two runs of one program differ by about this much.
static constexpr double Noise = 1.02;
/// The replays and a whole run seldom disagree by more on an idle GPU.
static constexpr double LargeGap = 1.15;
static constexpr unsigned MaxRuns = 3;

Error runBuild(const std::vector<std::string> &Command) {
  Progress Building("building");
  Expected<ProcessResult> Ran = runProcess({Command});
  if (!Ran)
    return Ran.takeError();
  if (Ran->succeeded())
    return Error::success();
  StringRef Said =
      StringRef(Ran->Errors.empty() ? Ran->Output : Ran->Errors).rtrim();
  return makeError("the build '" + joinShellWords(Command) + "' " +
                   Ran->describeEnd() + (Said.empty() ? "" : ":\n") +
                   Said.take_back(MaxQuotedBytes));
}

void markAsChanged(const std::string &File) { ::utime(File.c_str(), nullptr); }

static bool isSlower(const ProgramProfile &Before,
                     const ProgramProfile &After) {
  return After.KernelSeconds > Before.KernelSeconds * Noise;
}

Expected<ProgramProfile>
measureRebuilt(const ProgramProfile &Before,
               function_ref<Expected<ProgramProfile>()> Run) {
  for (unsigned Runs = 1;; ++Runs) {
    Expected<ProgramProfile> After = Run();
    if (Runs == MaxRuns || !After || After->Stopped ||
        After->Ending != Before.Ending || !isSlower(Before, *After))
      return After;
  }
}

std::string objectionToRebuilt(const ProgramProfile &Before,
                               const ProgramProfile &After) {
  if (After.Stopped)
    return "its run was interrupted";
  if (After.Ending != Before.Ending)
    return "the program " + After.Ending + ", where before it " + Before.Ending;
  if (After.Complaints > Before.Complaints)
    return "the program now reports a failure, which --program-log shows; if "
           "its own check allows no change in rounding, use --exact";
  if (isSlower(Before, After))
    return formatv("the kernels took {0:F2} times as long",
                   After.KernelSeconds / Before.KernelSeconds);
  return "";
}

std::string doubtAboutRebuilt(ArrayRef<KernelSummary> Tuned, double Speedup) {
  double Before = 0, After = 0;
  for (const KernelSummary &Kernel : Tuned) {
    Before += Kernel.Seconds;
    After += Kernel.SecondsAfter.value_or(Kernel.Seconds);
  }
  double Replayed = Before / After;
  if (std::max(Speedup / Replayed, Replayed / Speedup) <= LargeGap)
    return "";
  return formatv("the replays gave {0:F2}x; they leave out other processes on "
                 "the GPU and the cache that kernels share, and a single run "
                 "does not",
                 Replayed);
}

} // namespace warplint
