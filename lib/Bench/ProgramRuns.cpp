#include "Bench/ProgramRuns.h"
#include "Bench/FindCupti.h"
#include "Core/Symbols.h"
#include "Support/EmbeddedFile.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

namespace warplint {
ArrayRef<EmbeddedFile> injectedLibraryFiles();
} // namespace warplint

namespace warplint::bench {

namespace {
class ProgramRuns {
public:
  ProgramRuns(const TimingPlan &Plan, Supervisor &Boss, const Journal &Log)
      : Plan(Plan), Boss(Boss), Log(Log), Name(Plan.Program.front()),
        Library(Log.path(injectedLibraryFiles().front().Name)),
        Output(Log.path("output")), Work{Plan,
                                         /*OnlyProfile=*/true,
                                         {},
                                         cuptiCandidates(Name),
                                         Boss.deadline()} {}

  Expected<ProgramProfile> profile();
  void replay(const ProgramProfile &Profile);
  void showOutput() const;

private:
  Expected<ChildOutcome> runOnce();
  [[noreturn]] void becomeProgram() const;
  void chooseLaunches(const ProgramProfile &Profile);
  std::string lastLines() const;

  const TimingPlan &Plan;
  Supervisor &Boss;
  const Journal &Log;
  std::string Name, Library, Output;
  Job Work;
  /// Every run must see the same input, so only a file is passed on.
  off_t InputStart = sys::fs::is_regular_file("/dev/stdin")
                         ? lseek(STDIN_FILENO, 0, SEEK_CUR)
                         : -1;
};
} // namespace

void ProgramRuns::becomeProgram() const {
  if (InputStart < 0)
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  int File = open(Output.c_str(),
                  O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
  dup2(File, STDOUT_FILENO);
  dup2(File, STDERR_FILENO);
  setenv("CUDA_INJECTION64_PATH", Library.c_str(), 1);
  setenv(JobFolderVariable, Log.folder().c_str(), 1);
  unsetenv("CUDA_LAUNCH_BLOCKING");
  std::vector<char *> Arguments;
  Arguments.reserve(Plan.Program.size() + 1);
  for (const std::string &Argument : Plan.Program)
    Arguments.push_back(const_cast<char *>(Argument.c_str()));
  Arguments.push_back(nullptr);
  execvp(Name.c_str(), Arguments.data());
  std::string Why = sys::StrError();
  if (!StringRef(Name).contains('/') && sys::fs::can_execute(Name))
    Why += "; write './" + Name + "'";
  Log.appendLast(EventKind::GaveUp,
                 makeError("cannot run '" + Name + "': " + Why));
}

Expected<ChildOutcome> ProgramRuns::runOnce() {
  if (!sys::fs::exists(Library))
    if (Error Problem = writeFileAtomically(
            Library, injectedLibraryFiles().front().Contents))
      return Problem;
  Work.Plan.Trials = Boss.pending();
  if (Error Problem = Log.writeJob(Work))
    return Problem;
  Boss.progress((Work.OnlyProfile ? "profiling " : "running ") + Name);
  Expected<ChildOutcome> Outcome = Boss.run([&] { becomeProgram(); });
  if (InputStart >= 0)
    lseek(STDIN_FILENO, InputStart, SEEK_SET);
  return Outcome;
}

/// The end of what the program printed, to append to a message.
std::string ProgramRuns::lastLines() const {
  auto File = MemoryBuffer::getFile(Output);
  StringRef Tail = File ? (*File)->getBuffer().rtrim().take_back(500) : "";
  return Tail.empty() ? "" : "; its output ends with:\n" + Tail.str();
}

void ProgramRuns::showOutput() const {
  if (!sys::fs::exists(Output))
    return;
  std::error_code Failure = Plan.ProgramLog.empty()
                                ? sys::fs::copy_file(Output, STDERR_FILENO)
                                : sys::fs::copy_file(Output, Plan.ProgramLog);
  if (Failure && !Plan.ProgramLog.empty())
    Boss.warn("cannot write " + Plan.ProgramLog + ": " + Failure.message());
}

/// Joins the profiles of a program's processes, with the hottest kernel first.
/// Launches are chosen in the process where a kernel takes longest.
static std::vector<KernelProfile> mergeProfiles(ArrayRef<Event> Reports) {
  std::vector<KernelProfile> All, Merged;
  for (const Event &Report : Reports)
    append_range(All, Report.Profiles);
  auto IsHotter = [](const KernelProfile &A, const KernelProfile &B) {
    return std::tie(B.Seconds, A.Symbol) < std::tie(A.Seconds, B.Symbol);
  };
  sort(All, IsHotter);
  StringMap<size_t> Indices;
  double Total = 0;
  for (const KernelProfile &Profile : All) {
    Total += Profile.Seconds;
    auto [Entry, IsNew] = Indices.try_emplace(Profile.Symbol, Merged.size());
    if (IsNew) {
      Merged.push_back(Profile);
      continue;
    }
    KernelProfile &Kept = Merged[Entry->second];
    double Unseen =
        Kept.UnseenPart * Kept.Seconds + Profile.UnseenPart * Profile.Seconds;
    Kept.Seconds += Profile.Seconds;
    Kept.Launches += Profile.Launches;
    Kept.UnseenPart = Unseen / Kept.Seconds;
  }
  for (KernelProfile &Profile : Merged)
    Profile.Share = Profile.Seconds / Total;
  sort(Merged, IsHotter);
  return Merged;
}

/// Why kernels may be missing from the reports, or an empty string.
static std::string gapIn(ArrayRef<Event> Reports) {
  int Unreported = 0;
  for (const Event &Report : Reports) {
    if (!Report.Text.empty())
      return Report.Text;
    Unreported += Report.Kind == EventKind::Attached ? 1 : -1;
  }
  return Unreported ? "a process ended abruptly" : "";
}

static size_t complaintsIn(StringRef Path) {
  auto File = MemoryBuffer::getFile(Path);
  StringRef Text = File ? (*File)->getBuffer() : "";
  size_t Count = 0;
  for (StringRef Word : {"fail", "mismatch"})
    for (size_t At = 0;
         (At = Text.find_insensitive(Word, At)) != StringRef::npos;
         At += Word.size())
      ++Count;
  return Count;
}

Expected<ProgramProfile> ProgramRuns::profile() {
  Stopwatch Watch;
  Expected<ChildOutcome> Run = runOnce();
  if (!Run)
    return Run.takeError();
  ProgramProfile Profile;
  Profile.WallSeconds = Watch.seconds();
  Profile.Succeeded = Run->Succeeded;
  Profile.Ending = Run->Ending;
  Profile.Complaints = complaintsIn(Output);
  Profile.Stopped = Boss.stopped();
  Profile.Launches = std::make_shared<LaunchProfile>(
      LaunchProfile{mergeProfiles(Run->Reports)});
  if (Profile.Stopped)
    return Profile;
  for (const KernelProfile &K : Profile.Launches->Kernels) {
    Profile.Kernels.push_back({K.Symbol, K.Name, K.Launches, K.Seconds, K.Share,
                               std::nullopt, K.Resources});
    Profile.KernelSeconds += K.Seconds;
  }

  std::string Ended = "'" + Name + "' " + Run->Ending;
  if (Run->Reports.empty())
    return makeError(Ended + " without using CUDA" + lastLines());
  std::string Gap = gapIn(Run->Reports);
  Profile.IsComplete = Gap.empty();
  if (!Run->Succeeded && Profile.IsComplete && Profile.Kernels.empty())
    return makeError(Ended + " before it launched a kernel to time" +
                     lastLines());
  if (!Run->Succeeded)
    Boss.warn(Ended + lastLines());
  if (!Profile.IsComplete)
    Boss.warn("'" + Name + "' could not be profiled in full, since " + Gap +
              "; launches may be ill chosen");
  return Profile;
}

void ProgramRuns::chooseLaunches(const ProgramProfile &Profile) {
  for (const Trial &T : Boss.pending()) {
    if (findProfile(Work.Profiles, T.SymbolBefore))
      continue;
    const KernelProfile *Found =
        findProfile(Profile.Launches->Kernels, T.SymbolBefore);
    std::string Kernel = sourceName(T.SymbolBefore);
    if (Found && !Found->Chosen.empty()) {
      Work.Profiles.push_back(*Found);
      if (Plan.Care == Effort::Screen)
        Work.Profiles.back().Chosen = forScreening(Found->Chosen);
    } else if (Found) {
      Boss.skip(T, "the launches of '" + Kernel +
                       "' cannot be replayed: " + UnseenLaunches);
    } else if (Profile.IsComplete) {
      Boss.skip(T, "'" + Name + "' never launches '" + Kernel + "'");
    } else {
      Work.Profiles.push_back({stableName(T.SymbolBefore), Kernel});
      Work.Profiles.back().Chosen = {ChosenLaunch()};
    }
  }
  Boss.expect(Work.Profiles);
}

void ProgramRuns::replay(const ProgramProfile &Profile) {
  Work.OnlyProfile = false;
  chooseLaunches(Profile);
  bool SawWholeRun = false;
  // Even with no trial left, a run that was cut short is made again, so that
  // the files that the program writes are whole.
  for (bool Again = !Boss.pending().empty(); Again && !Boss.stopped();) {
    Expected<ChildOutcome> Outcome = runOnce();
    if (!Outcome)
      return Boss.skipPending(toString(Outcome.takeError()));
    Again =
        Outcome->CutShort && (Plan.FinishProgram || !Boss.pending().empty());
    SawWholeRun = !Outcome->CutShort && Outcome->Ending == Profile.Ending;
    if (!Outcome->CutShort && !SawWholeRun)
      Boss.warn("'" + Name + "' " + Outcome->Ending + " with replays, but " +
                Profile.Ending + " without");
  }
  if (Boss.stopped())
    return;
  Boss.closeTallies(SawWholeRun && Profile.IsComplete);
  Boss.skipPending("'" + Name + "' did not launch the kernel");
}

Expected<ProgramProfile> profileAlone(const TimingPlan &Plan, Supervisor &Boss,
                                      const Journal &Log) {
  ProgramRuns Runs(Plan, Boss, Log);
  Expected<ProgramProfile> Profile = Runs.profile();
  // On standard error, a later run's output would repeat it.
  if (Profile && !Plan.ProgramLog.empty())
    Runs.showOutput();
  return Profile;
}

Error timeInProgram(const TimingPlan &Plan, const ProgramProfile *Profile,
                    Supervisor &Boss, const Journal &Log) {
  ProgramRuns Runs(Plan, Boss, Log);
  Expected<ProgramProfile> Used = Profile ? *Profile : Runs.profile();
  if (!Used || Used->Stopped)
    return Used.takeError();
  Runs.replay(*Used);
  Runs.showOutput();
  return Error::success();
}

} // namespace warplint::bench
