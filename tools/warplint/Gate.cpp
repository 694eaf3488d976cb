#include "Gate.h"
#include "Cli/Command.h"
#include "Fixing.h"
#include "Selection.h"

using namespace llvm;

namespace warplint {

template <class T>
using GateOption = Option<T, Command::Lint, Command::Verify, Command::Tune,
                          Command::Compare, Command::Report>;

static GateOption<std::string> FailOn(
    "fail-on", cl::value_desc("SEVERITY"), cl::init("warning"),
    cl::desc("Exit 1 from note, warning (default) or error up; or never"));
static GateOption<bool>
    AllowPartial("allow-partial",
                 cl::desc("Do not exit 2 for device code that was not read"));
static Option<bool, Command::Lint, Command::Verify, Command::Report> SassGate(
    "sass-gate",
    cl::desc("Exit 1 only for bugs, errors and fixes that change the SASS"));

Error checkResultOptions() {
  if (FailOn != "never" && !enumNamed<Severity>(FailOn))
    return makeError("--fail-on takes note, warning, error or never, not '" +
                     FailOn + "'");
  if (Error Bad = joinErrors(checkOutputOptions(), checkFixOptions()))
    return Bad;
  return checkSelectionOptions();
}

bool allowsPartial() { return AllowPartial; }
bool gatesOnSass() { return SassGate; }

/// A fix that could not be compiled, or not for all of its kernels, is not
/// known to be idle, so it fails too.
static bool passesSassGate(const Finding &F) {
  if (F.Kind == CheckKind::Correctness || F.Level == Severity::Error)
    return false;
  return all_of(F.Candidates, [](const Candidate &Remedy) {
    return Remedy.Edits.empty() ||
           (Remedy.Outcome && Remedy.Outcome->Result == VerdictKind::SameSass &&
            Remedy.Outcome->Caveat.empty());
  });
}

ExitStatus exitStatusOf(const Results &Run) {
  if (!AllowPartial && any_of(Run.Files, [](const FileReport &File) {
        return File.Status != FileStatus::Complete;
      }))
    return ExitTrouble;
  std::optional<Severity> Threshold = enumNamed<Severity>(FailOn);
  auto Fails = [&](const Finding &F) {
    return Threshold && F.ownLevel() >= *Threshold &&
           !(SassGate && passesSassGate(F));
  };
  return any_of(Run.Findings, Fails) ? ExitFindings : ExitClean;
}

Expected<ExitStatus> printResults(const Results &Run, TextWriter WriteText) {
  ReportOptions Options;
  Options.AllowPartial = AllowPartial;
  Options.Failing = enumNamed<Severity>(FailOn);
  if (Error Trouble = printReport(Run, Options, WriteText))
    return Trouble;
  return exitStatusOf(Run);
}

} // namespace warplint
