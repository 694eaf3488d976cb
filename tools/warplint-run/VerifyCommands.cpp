#include "Cli/Command.h"
#include "Cli/Output.h"
#include "Cli/OutputFiles.h"
#include "Cli/OwnFiles.h"
#include "Cli/SessionFlags.h"
#include "Core/Patch.h"
#include "Report/PatchText.h"
#include "Search/Winners.h"
#include "Support/Files.h"
#include "Support/Json.h"
#include "Support/Paths.h"
#include "Support/Process.h"

using namespace llvm;

namespace warplint {

template <class T>
using InputOption = Option<T, Command::Compile, Command::Time, Command::Verify>;

static InputOption<std::string> Input(cl::Positional, cl::desc("INPUT"));
static InputOption<std::string>
    Root("root", cl::value_desc("DIR"),
         cl::desc("Where the linted folder is on this machine"));
static Option<std::string, Command::Compile>
    BundleFolder("o", cl::value_desc("BUNDLE"),
                 cl::desc("The folder to write"));
static Option<std::string, Command::Time, Command::Verify> PatchFile(
    "patch", cl::value_desc("FILE"),
    cl::desc("Write the winning fixes as a patch (needs the sources)"));

static Expected<SessionOptions> runnerOptions() {
  if (Input.empty())
    return makeError(
        isRunning(Command::Time)
            ? "name the bundle's folder"
            : "name the findings file, as 'warplint --format=json' writes it");
  if (Error Bad = checkOutputOptions())
    return Bad;
  if (!PatchFile.empty())
    if (Error Bad = declareOutput("--patch", PatchFile))
      return Bad;
  SessionOptions Options;
  if (Error Bad = sessionOptions(
                      wordsAfterDashes().value_or(std::vector<std::string>()))
                      .moveInto(Options))
    return Bad;
  Options.Time = !isRunning(Command::Compile);
  Options.BundleFolder = BundleFolder;
  std::vector<std::string> Inputs = {Input};
  for (const FolderEntry &Entry : listFolder(Input))
    if (is_contained(
            {"bundle.json", "findings.json", "trials.json", "launches.json"},
            Entry.Name))
      Inputs.push_back(joinPath(Input, Entry.Name));
  if (Error Clash = protectInputs(Inputs))
    return Clash;
  if (Error Bad = checkSessionOptions(Options))
    return Bad;
  return Options;
}

static std::string sourceRoot() {
  return Root.empty() ? "" : canonicalPath(Root);
}

static Error writePatch(Results Run) {
  OwnFiles Own(Run, {});
  auto IsOwn = [&](StringRef File) { return Own.contains(File); };
  std::set<std::string> Withheld = withholdFixes(Run, IsOwn);
  if (!Withheld.empty())
    printNote(describeWithheld(Withheld, Run.Root));
  std::vector<Finding> Winners = winningFindings(Run);
  if (Error Stale = checkUnitsUnchanged(Winners, Run, IsOwn))
    return Stale;
  Patch Fixes;
  for (const Finding &F : Winners)
    Fixes.add(F.fix());
  Expected<std::vector<PatchedFile>> Files = patchFiles(Fixes, Run.Sources);
  if (!Files)
    return Files.takeError();
  PatchText Whole = patchOf(*Files, Run.Root);
  if (Whole.Folder != Run.Root)
    printNote("apply the patch in " + Whole.Folder);
  return writeFileAtomically(PatchFile, Whole.Text);
}

static Expected<ExitStatus> finish(const Results &Run, SessionEnd End,
                                   std::string FixCommand) {
  ReportOptions Options;
  Options.FixCommand = std::move(FixCommand);
  if (Error Trouble = printReport(Run, Options))
    return Trouble;
  if (!PatchFile.empty())
    if (Error Trouble = writePatch(Run))
      return Trouble;
  return End == SessionEnd::Finished ? ExitClean : ExitTrouble;
}

static Expected<ExitStatus> runVerify() {
  Expected<SessionOptions> Options = runnerOptions();
  if (!Options)
    return Options.takeError();
  Expected<Results> Run = readResults(Input, sourceRoot());
  if (!Run)
    return Run.takeError();
  if (Error Clash = protectSources(*Run))
    return Clash;
  Expected<SessionEnd> End = verifyFixes(*Run, std::move(*Options));
  if (!End)
    return End.takeError();
  return finish(*Run, *End, commandLineWith("--patch=winners.patch"));
}

static Expected<ExitStatus> runCompile() {
  if (BundleFolder.empty())
    return makeError("name the bundle's folder with -o");
  if (wordsAfterDashes() && !wordsAfterDashes()->empty())
    return makeError("'compile' takes nothing after '--': the flags come from "
                     "the findings file");
  return runVerify();
}

static Expected<ExitStatus> runTime() {
  Expected<SessionOptions> Options = runnerOptions();
  if (!Options)
    return Options.takeError();
  Expected<Bundle> Work = readBundle(Input, sourceRoot());
  if (!Work)
    return Work.takeError();
  if (Error Clash = protectSources(Work->Run))
    return Clash;
  std::string Launches = joinPath(Input, BundleLaunchFile);
  if (Options->LaunchFile.empty() && isFile(Launches))
    Options->LaunchFile = Launches;
  Expected<SessionEnd> End = timeBundle(*Work, *Options);
  if (!End)
    return End.takeError();

  // GPU time is dear, so the results are kept whatever format was asked for.
  std::string Kept = joinPath(Input, BundleResultsFile);
  std::string FixCommand =
      joinShellWords({"warplint", "report", Kept, "--fix"});
  if (Error Trouble =
          writeFileAtomically(Kept, toJsonText(Work->Run, Work->Run.Root)))
    printNote(toString(std::move(Trouble)));
  else
    printNote("'" + FixCommand + "' applies the fixes that won");
  return finish(Work->Run, *End, FixCommand);
}

static CommandHandler Compile(Command::Compile,
                              "[options] FINDINGS.json -o BUNDLE",
                              "compile the fixes into a bundle (needs nvcc)",
                              runCompile);
static CommandHandler Time(Command::Time, "[options] BUNDLE [-- PROGRAM ARGS]",
                           "time a bundle's fixes (needs a GPU)", runTime);
static CommandHandler
    Verify(Command::Verify, "[options] FINDINGS.json [-- PROGRAM ARGS]",
           "compile and time, and then time the final combinations", runVerify);

} // namespace warplint
