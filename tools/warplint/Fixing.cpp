#include "Fixing.h"
#include "Cli/Command.h"
#include "Cli/OwnFiles.h"
#include "Gate.h"
#include "Inputs.h"
#include "Report/PatchText.h"
#include "Report/SourceText.h"
#include "Report/Text.h"
#include "Support/Files.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace warplint {

static Option<std::string, Command::Lint, Command::Verify, Command::Tune,
              Command::Report>
    FixLevel("fix", cl::ValueOptional, cl::value_desc("all"),
             cl::desc("Apply safe fixes ('all': of notes too); once verified, "
                      "those that won"));
static Option<bool, Command::Lint, Command::Verify, Command::Tune,
              Command::Report>
    UnsafeFixes("unsafe-fixes",
                cl::desc("Also apply fixes that hold under a condition"));
static Option<bool, Command::Lint, Command::Verify, Command::Tune,
              Command::Report>
    Diff("diff", cl::desc("Print the fixes as a patch, and change no file"));

Error checkFixOptions() {
  if (!FixLevel.empty() && FixLevel != "all")
    return makeError("--fix takes no value or 'all', not '" + FixLevel + "'");
  return Error::success();
}

Error checkCanFix(const Results &Run) {
  if (wantsFixes() && Run.Part)
    return makeError("a shard cannot fix a header that others share; merge "
                     "with 'warplint report --fix'");
  return Error::success();
}

bool wantsFixes() { return FixLevel.getNumOccurrences() || Diff; }
bool wantsDiff() { return Diff; }

static bool isOwn(StringRef File, const Results &Run) {
  static OwnFiles Own(Run, namedInputs());
  return Own.contains(File);
}

static bool mayEdit(StringRef File, const Results &Run) {
  return isOwn(File, Run) && !isExcluded(File);
}

Error checkStillHold(ArrayRef<Finding> Findings, const Results &Run) {
  return checkUnitsUnchanged(Findings, Run,
                             [&](StringRef File) { return isOwn(File, Run); });
}

void keepOwnFixes(Results &Run) {
  static bool WereNamed = false;
  // What tune prints is a patch in any case.
  if (!wantsFixes() && !isRunning(Command::Tune))
    return;
  std::set<std::string> Withheld =
      withholdFixes(Run, [&](StringRef File) { return mayEdit(File, Run); });
  if (!Withheld.empty() && !std::exchange(WereNamed, true))
    printNote(describeWithheld(Withheld, Run.Root));
}

std::vector<Finding> fixableFindings(const Results &Run) {
  // The code that was not read may use a template or macro in other ways.
  StringSet<> Unread = allowsPartial() ? StringSet<>() : incompleteFiles(Run);
  auto IsUnread = [&](StringRef Unit) { return Unread.contains(Unit); };

  Applicability Weakest =
      UnsafeFixes ? Applicability::Unsafe : Applicability::Safe;
  std::vector<Finding> Chosen;
  for (const Finding &F : Run.Findings)
    if (F.fix().Safety <= Weakest && none_of(F.Units, IsUnread) &&
        (F.ownLevel() != Severity::Note || FixLevel == "all"))
      Chosen.push_back(F);
  return Chosen;
}

Error deliverFixes(ArrayRef<PatchedFile> Files, size_t Count,
                   const Results &Run) {
  for (const PatchedFile &File : Files)
    if (!mayEdit(File.File, Run))
      return makeError(
          "a fix would edit '" + File.File +
          "', which the project does not own; no file was changed");
  std::string Extent =
      counted(Count, "finding") + " in " + counted(Files.size(), "file");
  if (!Diff) {
    if (Error Trouble = writePatchedFiles(Files))
      return Trouble;
    for (const PatchedFile &File : Files)
      printNote("changed " + displayPath(File.File, Run.Root));
    printNote("fixed " + Extent);
    return Error::success();
  }
  PatchText Whole = patchOf(Files, Run.Root);
  if (Error Trouble = writeOutput(Whole.Text, Run))
    return Trouble;
  writeGaps(Run, errs());
  writeSummary(Run, errs());
  printNote("the patch fixes " + Extent +
            (Whole.Folder == currentDirectory()
                 ? ""
                 : "; apply it in " + Whole.Folder));
  return Error::success();
}

Expected<ExitStatus> fixAndPrint(ArrayRef<Finding> Chosen, const Results &Run) {
  // The report quotes the sources, so it goes out before they change.
  if (!Diff)
    if (Error Trouble = printResults(Run).takeError())
      return Trouble;

  if (Error Stale = checkStillHold(Chosen, Run))
    return Stale;
  Patch Fixes;
  StringSet<> Fixed;
  for (const Finding &F : Chosen)
    if (Fixes.add(F.fix()))
      Fixed.insert(F.Fingerprint);
  Expected<std::vector<PatchedFile>> Files = patchFiles(Fixes, Run.Sources);
  if (!Files)
    return Files.takeError();
  if (Error Trouble = deliverFixes(*Files, Fixed.size(), Run))
    return Trouble;
  if (Fixed.size() < Chosen.size())
    printNote("left out " + counted(Chosen.size() - Fixed.size(), "finding") +
              " whose fix overlaps another; lint again to reach the rest");

  Results Remaining = Run;
  if (!Diff)
    erase_if(Remaining.Findings,
             [&](const Finding &F) { return Fixed.contains(F.Fingerprint); });
  return exitStatusOf(Remaining);
}

} // namespace warplint
