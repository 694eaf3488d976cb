#include "Verify/Verifier.h"
#include "Core/Patch.h"
#include "Support/Error.h"

using namespace llvm;

namespace warplint {

Expected<Verifier> Verifier::create(const Results &Run, VerifyOptions Options,
                                    bool ForTiming) {
  Verifier Made;
  Made.ForTiming = ForTiming;
  for (const auto &[File, Contents] : Options.Unsaved)
    Made.Sources.emplace(File, Contents);
  if (Error Missing =
          ProjectComparer::create(Run, std::move(Options), ForTiming)
              .moveInto(Made.Comparer))
    return Missing;
  return Made;
}

Expected<const LineIndex &> Verifier::sourceOf(const std::string &File,
                                               const Results &Run) {
  if (!Sources.count(File)) {
    Expected<std::string> Contents = readLintedFile(File, Run.Sources);
    if (!Contents)
      return Contents.takeError();
    Sources.emplace(File, std::move(*Contents));
  }
  return Sources.at(File);
}

Error Verifier::addFix(Choice Fix, const Results &Run, CodeVariant &To) {
  auto [F, Chosen] = Fix;
  if (Chosen->Safety == Applicability::Manual || Chosen->Edits.empty())
    return makeError("the fix is manual, so there is no edit to compile");
  for (const Edit &E : Chosen->Edits) {
    Expected<const LineIndex &> Source = sourceOf(E.File, Run);
    if (!Source)
      return Source.takeError();
    size_t End = size_t(E.Offset) + E.Length;
    if (End > Source->contents().size())
      return makeError("an edit reaches past the end of '" + E.File + "'");
    To.Lines.push_back({E.File, Source->positionOf(E.Offset).Line,
                        Source->positionOf(End).Line});
    if (!is_contained(To.Edits, E))
      To.Edits.push_back(E);
  }
  To.Lines.push_back({F->File, F->Line, std::max(F->Line, F->EndLine)});
  for (const RelatedPlace &Place : F->Related)
    To.Lines.push_back({Place.File, Place.Line, Place.Line});
  To.Exact &= Chosen->isExact();
  if (Chosen->Launch)
    To.Launches.push_back(*Chosen->Launch);
  append_range(To.Conditions, Chosen->Conditions);
  for (const std::string &Unit : F->changedUnits())
    To.Units.insert(Unit);
  if (F->Units.empty())
    To.Units.insert(F->File);
  return Error::success();
}

static Verdict verdictOf(const UnitOutcome &Done) {
  Verdict Outcome;
  Outcome.Reason = Done.Problem;
  if (!Done.Problem.empty())
    return Outcome;
  for (const KernelPair &Pair : Done.Kernels)
    Outcome.Sass.push_back(Pair.Change);
  if (Outcome.Sass.empty())
    Outcome.Reason = "the code is in no compiled kernel";
  else if (none_of(Outcome.Sass, std::mem_fn(&SassChange::changesAnything)))
    Outcome.Result = VerdictKind::SameSass;
  else
    Outcome = {VerdictKind::NotTimed, "only the SASS was compared",
               Outcome.Sass};
  Outcome.Caveat = Done.Caveat;
  return Outcome;
}

static void addTrials(const UnitOutcome &Done,
                      const std::vector<CandidateId> &Members,
                      std::vector<PendingTrial> &Trials) {
  StringSet<> Seen;
  for (const KernelPair &Pair : Done.Kernels)
    if (Pair.Change.changesAnything() && Seen.insert(Pair.Key).second)
      Trials.push_back({Members,
                        Pair.File.empty() ? Pair.Change.Unit : Pair.File,
                        Pair.Cubins});
}

std::vector<Verdict> Verifier::judge(Bundle &Work,
                                     ArrayRef<std::vector<Choice>> Sets) {
  std::vector<Verdict> Verdicts(Sets.size());
  std::vector<CodeVariant> Variants;
  std::vector<size_t> Compiled;
  for (auto [Index, Fixes] : enumerate(Sets)) {
    CodeVariant Together;
    for (Choice Fix : Fixes)
      if (Error Bad = addFix(Fix, Work.Run, Together))
        Verdicts[Index].Reason = toString(std::move(Bad));
    if (Verdicts[Index].Reason.empty()) {
      Variants.push_back(std::move(Together));
      Compiled.push_back(Index);
    }
  }
  for (auto [Index, Variant, Done] :
       zip(Compiled, Variants, Comparer->compare(Variants))) {
    Verdicts[Index] = verdictOf(Done);
    if (Done.Problem.empty())
      append_range(Verdicts[Index].Units, Variant.Units);
    std::vector<CandidateId> Members;
    for (auto [F, Chosen] : Sets[Index])
      Members.push_back({F->Fingerprint, Chosen->Key});
    if (ForTiming && Done.Problem.empty())
      addTrials(Done, Members, Work.Trials);
  }
  return Verdicts;
}

void Verifier::compileFixes(Bundle &Work) {
  compileFixes(Work, to_vector(make_pointer_range(Work.Run.Findings)));
}

void Verifier::compileFixes(Bundle &Work, ArrayRef<Finding *> Findings) {
  std::vector<std::vector<Choice>> Singles;
  std::vector<Candidate *> Judged;
  for (Finding *F : Findings)
    for (Candidate &Each : F->Candidates) {
      Singles.emplace_back().emplace_back(F, &Each);
      Judged.push_back(&Each);
    }
  Work.Run.Combinations.clear();
  for (auto [Each, Outcome] : zip(Judged, judge(Work, Singles)))
    Each->Outcome = std::move(Outcome);
}

std::vector<CandidateId> membersOf(const FixSet &Fixes, const Results &Run) {
  std::vector<CandidateId> Members;
  for (size_t Index : Fixes) {
    const Finding &F = Run.Findings[Index];
    Members.push_back({F.Fingerprint, F.fix().Key});
  }
  return Members;
}

void Verifier::compileCombinations(Bundle &Work, ArrayRef<FixSet> Sets) {
  std::vector<std::vector<Choice>> Chosen(Sets.size());
  for (auto [Fixes, Each] : zip(Sets, Chosen))
    for (size_t Index : Fixes)
      Each.emplace_back(&Work.Run.Findings[Index],
                        &Work.Run.Findings[Index].fix());
  for (auto [Fixes, Outcome] : zip(Sets, judge(Work, Chosen)))
    Work.Run.Combinations.push_back(
        {membersOf(Fixes, Work.Run), std::move(Outcome)});
}

Error addSassVerdicts(Results &Run, const VerifyOptions &Options) {
  if (Run.Findings.empty())
    return Error::success();
  Expected<Verifier> Compiler =
      Verifier::create(Run, Options, /*ForTiming=*/false);
  if (!Compiler)
    return Compiler.takeError();
  Bundle Work{std::move(Run)};
  Compiler->compileFixes(Work);
  Run = std::move(Work.Run);
  return Error::success();
}

} // namespace warplint
