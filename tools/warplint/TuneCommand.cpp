#include "Cli/Command.h"
#include "Cli/SessionFlags.h"
#include "Fixing.h"
#include "Gate.h"
#include "Inputs.h"
#include "Report/PatchText.h"
#include "Report/Text.h"
#include "Report/TuningTable.h"
#include "Search/BuildCommands.h"
#include "Search/Proposals.h"
#include "Search/Rebuild.h"
#include "Search/Tuning.h"
#include "Search/Winners.h"
#include "Support/Files.h"
#include "Support/Interrupts.h"
#include "Support/Process.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace warplint {

/// Reordered sums of floats over long rows need more room than a check's fix.
static constexpr double DefaultTolerance = 1e-3;
static constexpr double DefaultHangSeconds = 2;
static constexpr double DefaultBudgetSeconds = 0.3;

template <class T> using TuneOption = Option<T, Command::Tune>;

static TuneOption<std::string>
    Program("run", cl::value_desc("'PROGRAM ARGS'"),
            cl::desc("The program whose kernels are to be faster"));
static TuneOption<std::string>
    BuildCommand("build", cl::value_desc("'COMMAND'"),
                 cl::desc("Build the program first, and again after --fix"));
static TuneOption<bool>
    Exact("exact", cl::desc("Allow only changes that keep every bit"));
static TuneOption<double>
    Seconds("time", cl::value_desc("SECONDS"), cl::init(300),
            cl::desc("Try nothing new after this long (default: 300)"));
static TuneOption<std::string>
    BundleFolder("bundle", cl::value_desc("DIR"),
                 cl::desc("Leave one round here, for 'warplint-run time'"));

namespace {

class Tuning : public TuningHost {
public:
  Expected<ExitStatus> run();

private:
  Error readOptions();
  Error buildAndFindInputs();
  Expected<ExitStatus> tuneOneRound();
  Expected<ExitStatus> tuneProgram(const GpuInfo &Gpu);
  Expected<ExitStatus> deliver(const Tuned &Outcome);
  Error rebuild(const Results &Run);
  std::string checkRebuilt(const Results &Run);
  Error takeBack(const Results &Run, std::vector<PatchedFile> Files,
                 const std::string &Why);

  Expected<Results> propose(const FileContents &Edited) override;
  Expected<std::vector<TrialResult>> time(const TimingPlan &Plan) override {
    return runPlan(Plan, {nullptr, printNote},
                   Plan.Program.empty() ? nullptr : &Profile);
  }
  void progress(const Twine &Activity) override {
    printNote(Activity +
              formatv(" ({0:F0} s left)", Session.Compile.End.secondsLeft()));
  }
  void note(const Twine &Message) override { printNote(Message); }

  SessionOptions Session;
  std::vector<std::string> Build;
  LintedProject Linted;
  ProgramProfile Profile;
  FileRemover BuildsDatabase;
};

} // namespace

Error Tuning::readOptions() {
  if (Error Bad = checkResultOptions())
    return Bad;
  if (Error Bad = sessionOptionsForRun(Program).moveInto(Session))
    return Bad;
  if (Error Bad = splitShellWords(BuildCommand).moveInto(Build))
    return makeError("in --build, " + toString(std::move(Bad)));
  if (BuildCommand.getNumOccurrences() && (Build.empty() || Program.empty()))
    return makeError(
        "--build needs a command, and --run the program that it builds");
  if (any_of(Build, [](StringRef Word) {
        return is_contained({"&&", "||", ";", "|"}, Word);
      }))
    return makeError("--build runs no shell; write --build \"sh -c '...'\"");
  if (!(Seconds > 0))
    return makeError("--time takes a number above 0");
  TimingPlan &Settings = Session.Settings;
  if (!wasGiven("tolerance"))
    Settings.Tolerance = DefaultTolerance;
  if (!wasGiven("time-limit"))
    Settings.TimeLimitSeconds = DefaultHangSeconds;
  if (!wasGiven("budget"))
    Settings.BudgetSeconds = DefaultBudgetSeconds;
  // The program runs many times, and its output would bury the progress.
  if (Settings.ProgramLog.empty())
    Settings.ProgramLog = "/dev/null";
  Session.BundleFolder = BundleFolder;
  return checkSessionOptions(Session);
}

Error Tuning::buildAndFindInputs() {
  if (Error Failed = runBuild(Build))
    return Failed;
  // The build may also write the files that say how it compiles.
  if (Error Bad = findInputs().moveInto(Linted))
    return Bad;
  const ProjectRequest &Asked = Linted.Inputs.Request;
  if (Asked.Flags || !Asked.Database.empty() || Linted.Inputs.Guesses.empty())
    return Error::success();
  std::vector<CompileCommand> Commands = nvccCommandsOf(Build);
  if (Commands.empty())
    return Error::success();
  SmallString<128> Path;
  if (auto Failure = sys::fs::createTemporaryFile("warplint", "json", Path))
    return makeError("cannot make a temporary file: " + Failure.message());
  BuildsDatabase.setFile(Path);
  if (Error Trouble = writeFileAtomically(Path, databaseText(Commands)))
    return Trouble;
  return findInputs(Path).moveInto(Linted);
}

Expected<Results> Tuning::propose(const FileContents &Edited) {
  Linted.Options.Overlay = Edited;
  if (Error Trouble = lintProject(Linted))
    return Trouble;
  if (Error Trouble = dropExcluded(Linted.Run))
    return Trouble;
  addLinkPartners(Linted.Run, Linted.Inputs.Commands);
  return std::move(Linted.Run);
}

/// With no program to replay here, each candidate is compiled and judged alone.
Expected<ExitStatus> Tuning::tuneOneRound() {
  Expected<Results> Run = propose({});
  if (!Run)
    return Run.takeError();
  admitForTuning(*Run, {}, Exact);
  erase_if(Run->Findings,
           [](const Finding &F) { return F.fix().Edits.empty(); });
  Expected<SessionEnd> End = verifyFixes(*Run, Session);
  if (!End)
    return End.takeError();
  erase_if(Run->Findings, [](const Finding &F) {
    return isRewrite(F) && F.verdict() && !F.verdict()->Timings.empty() &&
           F.verdict()->Result != VerdictKind::Faster;
  });
  std::vector<Finding> Winners = winningFindings(*Run);
  Expected<ExitStatus> Status = wantsFixes() && *End == SessionEnd::Finished
                                    ? fixAndPrint(Winners, *Run)
                                    : printResults(*Run);
  if (!Status)
    return Status;
  Run->Findings.clear();
  return *End == SessionEnd::Finished ? exitStatusOf(*Run) : ExitTrouble;
}

Error Tuning::rebuild(const Results &Run) {
  // Many a Makefile does not know which headers a file includes.
  for (const Finding &F : Run.Findings)
    for (const std::string &Unit : F.Units)
      markAsChanged(Unit);
  return runBuild(Build);
}

/// Why the patch that was just written must be taken back, or "".
std::string Tuning::checkRebuilt(const Results &Run) {
  printNote("building and running the patched program");
  if (Error Failed = rebuild(Run))
    return toString(std::move(Failed));
  Expected<ProgramProfile> After = measureRebuilt(Profile, [&] {
    return profileProgram(Session.Settings, {nullptr, printNote});
  });
  if (!After)
    return toString(After.takeError());
  if (std::string Why = objectionToRebuilt(Profile, *After); !Why.empty())
    return Why;
  double Speedup = Profile.KernelSeconds / After->KernelSeconds;
  printNote(
      formatv("rebuilt: its kernels took {0} before and take {1} now ({2:F2}x)",
              durationText(Profile.KernelSeconds),
              durationText(After->KernelSeconds), Speedup));
  if (std::string Doubt = doubtAboutRebuilt(Run.Profile, Speedup);
      !Doubt.empty())
    printNote(Doubt);
  return "";
}

Error Tuning::takeBack(const Results &Run, std::vector<PatchedFile> Files,
                       const std::string &Why) {
  for (PatchedFile &File : Files)
    std::swap(File.Before, File.After);
  if (Error Trouble = writePatchedFiles(Files))
    return makeError(
        "the patch is bad (" + Why +
        "), but could not be taken back: " + toString(std::move(Trouble)));
  if (Error Failed = rebuild(Run))
    printNote(toString(std::move(Failed)));
  return makeError("the patch was taken back: " + Why);
}

Expected<ExitStatus> Tuning::deliver(const Tuned &Outcome) {
  const Results &Run = Outcome.Run;
  Patch Winners;
  for (const Finding &F : Run.Findings)
    Winners.add(F.fix());
  Expected<std::vector<PatchedFile>> Files = patchFiles(Winners, Run.Sources);
  if (!Files)
    return Files.takeError();
  auto WriteText = [&](const Results &, raw_ostream &Out) {
    Out << patchOf(*Files, Run.Root).Text << (Files->empty() ? "" : "\n");
    writeTuningTable(Run, Out);
    writeGaps(Run, Out);
  };
  if (wantsDiff())
    writeTuningTable(Run, errs());
  else if (Error Trouble = printResults(Run, WriteText).takeError())
    return Trouble;
  if (wantsFixes()) {
    if (Error Trouble = deliverFixes(*Files, Run.Findings.size(), Run))
      return Trouble;
  } else if (!Files->empty()) {
    printNote("no file was changed; --fix applies the patch");
  }
  if (Outcome.Interrupted) {
    printNote("interrupted; what had won by then is kept");
    return ExitTrouble;
  }
  if (wantsFixes() && !wantsDiff() && !Build.empty() && !Files->empty())
    if (std::string Objection = checkRebuilt(Run); !Objection.empty())
      return takeBack(Run, *Files, Objection);
  Results WithoutWinners = Run;
  WithoutWinners.Findings.clear();
  return exitStatusOf(WithoutWinners);
}

Expected<ExitStatus> Tuning::tuneProgram(const GpuInfo &Gpu) {
  // After a first Ctrl-C there is still a patch to deliver, or to take back.
  Interrupts Signals;
  progress("profiling " + Session.Settings.Program.front());
  if (Error Trouble = profileProgram(Session.Settings, {nullptr, printNote})
                          .moveInto(Profile))
    return Trouble;
  if (Profile.Stopped)
    return makeError("interrupted before anything was tried");
  if (Profile.Kernels.empty())
    return makeError("'" + Program + "' launches no kernel");
  TuningOptions Options{Session.Compile, Session.Settings, Profile.Kernels,
                        Profile.WallSeconds, Exact};
  Options.Compile.Cancel = &Signals.flag();
  Options.Compile.Gpu = Architecture::parse(Gpu.Arch);
  Options.Compile.OnlyForGpu = true;
  Expected<Tuned> Outcome = tune(Options, *this);
  if (!Outcome)
    return Outcome.takeError();
  return deliver(*Outcome);
}

Expected<ExitStatus> Tuning::run() {
  if (Error Bad = readOptions())
    return Bad;
  if (Error Bad = findInputs().moveInto(Linted))
    return Bad;
  std::optional<GpuInfo> Gpu = expectedToOptional(findGpu());
  bool TunesProgram = Gpu && !Program.empty() && BundleFolder.empty();
  if (TunesProgram && !Build.empty())
    if (Error Failed = buildAndFindInputs())
      return Failed;
  Linted.Options.ProposeRewrites = true;
  Linted.Options.MaxOtherBuilds = ~0U;
  Session.Compile.End = Deadline(Seconds);
  Session.Time = BundleFolder.empty();
  return TunesProgram ? tuneProgram(*Gpu) : tuneOneRound();
}

static CommandHandler
    Handler(Command::Tune,
            "[options] [FILE|DIR...] --run PROGRAM [-- NVCC FLAGS]",
            "rewrite the kernels that take the time, and keep what is faster",
            [] { return Tuning().run(); });

} // namespace warplint
