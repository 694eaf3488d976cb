#include "Cli/Command.h"
#include "Cli/SessionFlags.h"
#include "Core/LaunchFile.h"
#include "Fixing.h"
#include "Gate.h"
#include "Inputs.h"
#include "Search/Winners.h"
#include "Selection.h"
#include "Support/Files.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace warplint {

/// Up to this many units are all compiled, so that their heavy kernels are
/// named.
static constexpr size_t FewUnits = 4;

template <class T> using VerifyOption = Option<T, Command::Verify>;

static VerifyOption<std::string>
    Program("run", cl::value_desc("'PROGRAM ARGS'"),
            cl::desc("Time the launches of this program, not made-up ones"));
static VerifyOption<bool> NoRun("no-run", cl::desc("Stop after the SASS"));
static VerifyOption<double>
    Seconds("time", cl::value_desc("SECONDS"),
            cl::desc("Stop after this long, and print the verdicts so far"));
static VerifyOption<bool> AllKernels(
    "all-kernels",
    cl::desc("Compile also for kernels that the program never launches"));
static VerifyOption<std::string>
    BundleFolder("bundle", cl::value_desc("DIR"),
                 cl::desc("Leave here what 'warplint-run time' needs"));
static VerifyOption<std::string>
    DraftFile("draft-launches", cl::value_desc("FILE"),
              cl::desc("Write the made-up launches here to be edited, and "
                       "stop"));

static Expected<SessionOptions> verifyOptions() {
  SessionOptions Options;
  if (Error Bad = sessionOptionsForRun(Program).moveInto(Options))
    return Bad;
  if (NoRun && Program.getNumOccurrences())
    return makeError("--run and --no-run exclude each other");
  if (NoRun && wantsFixes())
    return makeError("only timed fixes are applied, so --no-run leaves none");
  if (!DraftFile.empty() && sys::fs::exists(DraftFile))
    return makeError("'" + DraftFile +
                     "' exists; --draft-launches does not "
                     "overwrite what may have been edited");
  if (Seconds.getNumOccurrences() && !(Seconds > 0))
    return makeError("--time takes a number above 0");
  if (Seconds.getNumOccurrences())
    Options.Compile.End = Deadline(Seconds);
  Options.Time = !NoRun;
  Options.AllKernels = AllKernels;
  Options.BundleFolder = BundleFolder;
  if (Error Bad = checkSessionOptions(Options))
    return Bad;
  return Options;
}

static Expected<ExitStatus> draftLaunches(const Results &Run) {
  if (Error Trouble =
          writeFileAtomically(DraftFile, launchFileText(Run.Kernels, Run.Root)))
    return Trouble;
  size_t Unfinished =
      count_if(Run.Kernels, [](auto &Each) { return !Each.Todo.empty(); });
  printNote("launches drafted: " + Twine(Run.Kernels.size()) + ", of which " +
            Twine(Unfinished) +
            " need editing; use them with --launches=" + DraftFile);
  return ExitClean;
}

static Expected<ExitStatus> runVerify() {
  if (Error Bad = checkResultOptions())
    return Bad;
  Expected<SessionOptions> Options = verifyOptions();
  if (!Options)
    return Options.takeError();
  Expected<LintedProject> Linted = findInputs();
  if (!Linted)
    return Linted.takeError();
  // A verdict speaks for every kernel that a fix changes.
  Linted->Options.MaxOtherBuilds = ~0U;
  if (Error Trouble = lintProject(*Linted))
    return Trouble;
  Results &Run = Linted->Run;
  if (Error Bad = checkCanFix(Run))
    return Bad;
  if (Error Trouble = selectFindings(Run))
    return Trouble;
  if (!DraftFile.empty())
    return draftLaunches(Run);

  addLinkPartners(Run, Linted->Inputs.Commands);
  Options->AllUnits = Linted->Inputs.Commands.size() <= FewUnits && !Run.Part;
  if (Options->AllUnits)
    for (const CompileCommand &Command : Linted->Inputs.Commands)
      if (none_of(Run.Commands,
                  [&](auto &Known) { return Known.File == Command.File; }))
        Run.Commands.push_back(Command);
  Expected<SessionEnd> End = verifyFixes(Run, std::move(*Options));
  if (!End)
    return End.takeError();
  if (*End == SessionEnd::Finished)
    return wantsFixes() ? fixAndPrint(winningFindings(Run), Run)
                        : printResults(Run);
  if (Error Trouble = printResults(Run).takeError())
    return Trouble;
  return ExitTrouble;
}

static CommandHandler
    Handler(Command::Verify, "[options] [FILE|DIR...] [-- NVCC FLAGS]",
            "compile each fix, compare its SASS and time it on a GPU",
            runVerify);

} // namespace warplint
