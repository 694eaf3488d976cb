#include "Cli/Command.h"
#include "Cli/OutputFiles.h"
#include "Fixing.h"
#include "Gate.h"
#include "Inputs.h"
#include "Report/PatchText.h"
#include "Report/Shards.h"
#include "Search/Winners.h"
#include "Selection.h"
#include "Support/Files.h"
#include "Support/Paths.h"

using namespace llvm;

namespace warplint {

static cl::list<std::string> Paths(cl::Positional,
                                   cl::sub(subCommand(Command::Report)));

/// The place of the run's root in the current checkout, if that is another one
/// with the same files, or else "".
static std::string rootInThisCheckout(const Results &Run) {
  std::string Here = checkoutAround(currentDirectory()),
              There = checkoutAround(Run.Root);
  if (Here.empty() || There.empty() || Here == There)
    return "";
  auto Moved = [&](StringRef Path) {
    return Here + Path.substr(There.size()).str();
  };
  auto IsOfCheckout = [&](const FileReport &Each) {
    return isWithin(Each.File, There);
  };
  size_t Shared = count_if(Run.Files, [&](const FileReport &Each) {
    return IsOfCheckout(Each) && isFile(Moved(Each.File));
  });
  // Generated files may be missing here.
  return 2 * Shared > size_t(count_if(Run.Files, IsOfCheckout))
             ? Moved(Run.Root)
             : "";
}

static Expected<Results> readFindings() {
  Expected<Results> Run = mergeResultFiles(ArrayRef<std::string>(Paths));
  std::string Root = Run ? rootInThisCheckout(*Run) : "";
  if (Root.empty())
    return Run;
  printNote("the findings were made in '" + Run->Root +
            "', and are taken for those of this checkout");
  return mergeResultFiles(ArrayRef<std::string>(Paths), Root);
}

static Expected<ExitStatus> runReport() {
  if (Error Bad = checkResultOptions())
    return Bad;
  if (Paths.empty())
    return makeError("name the findings files, as --format=json writes them");
  if (Error Clash = protectInputs(ArrayRef<std::string>(Paths)))
    return Clash;
  Expected<Results> Run = readFindings();
  if (!Run)
    return Run.takeError();
  if (Error Bad = joinErrors(dropExcluded(*Run), applyNamedConfiguration(*Run)))
    return Bad;
  keepOwnFixes(*Run);
  if (Error Trouble = selectFindings(*Run))
    return Trouble;
  std::vector<Finding> Chosen =
      isVerified(*Run) ? winningFindings(*Run) : fixableFindings(*Run);
  if (gatesOnSass())
    if (Error Stale = checkStillHold(Run->Findings, *Run))
      return Stale;
  if (Error Trouble = prepareSassGate(*Run))
    return Trouble;
  return wantsFixes() ? fixAndPrint(Chosen, *Run) : printResults(*Run);
}

static CommandHandler
    Handler(Command::Report, "[options] FINDINGS.json...",
            "merge findings files; print them, or apply their fixes",
            runReport);

} // namespace warplint
