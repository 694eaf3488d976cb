#include "Search/Winners.h"
#include "Core/Patch.h"

using namespace llvm;

namespace warplint {

std::set<KernelKey> changedKernels(const Verdict &Outcome) {
  std::set<KernelKey> Kernels;
  for (const SassChange &Change : Outcome.Sass)
    if (Change.changesAnything())
      Kernels.emplace(Change.Unit, Change.Kernel);
  return Kernels;
}

/// Whether the combination's verdict speaks for all that \p Member does. It may
/// not, when shards that saw different units are merged.
static bool covers(const Verdict &Combined, const Finding &Member) {
  if (!Member.verdict() ||
      Member.verdict()->Result == VerdictKind::WrongOutput ||
      Member.verdict()->Caveat != Combined.Caveat)
    return false;
  return all_of(changedKernels(*Member.verdict()), [&](const KernelKey &Key) {
    return any_of(Combined.Sass, [&](const SassChange &Change) {
      return Change.Unit == Key.first && Change.Kernel == Key.second;
    });
  });
}

std::string whyHeldBack(const Winner &Each) {
  const Verdict &Outcome = *Each.Outcome;
  auto Any = [&](auto Holds) {
    return any_of(Each.Findings,
                  [&](const Finding *F) { return Holds(F->fix()); });
  };
  if (!Any([](const Candidate &Fix) {
        return Fix.Safety != Applicability::Safe || Fix.Launch;
      }))
    return "";
  for (const KernelKey &Key : changedKernels(Outcome))
    if (none_of(Outcome.Timings,
                [&](auto &T) { return T.Kernel == Key.second; }))
      return "it also changes '" + Key.second +
             "', whose output was not compared";
  if (!Outcome.Reason.empty() || !Outcome.Caveat.empty())
    return Outcome.Reason.empty() ? Outcome.Caveat : Outcome.Reason;
  auto IsAboutOverlap = [](const Condition &C) {
    return C.Kind == ConditionKind::NoOverlap ||
           (C.Kind == ConditionKind::Unstated &&
            StringRef(C.Sentence).contains("overlap"));
  };
  if (!Any([&](const Candidate &Fix) {
        return any_of(Fix.Conditions, IsAboutOverlap);
      }))
    return "";
  if (any_of(Outcome.Timings, [](auto &T) { return T.MadeUpInputs; }))
    return "a made-up launch has separate buffers, so it cannot show that none "
           "overlap; verify with --run";
  // Version 1 of a findings file may give only sentences, and tested none.
  bool IsStated = Any([](const Candidate &Fix) {
    return any_of(Fix.Conditions, [](const Condition &C) {
      return C.Kind == ConditionKind::NoOverlap;
    });
  });
  for (const Timing &T : Outcome.Timings)
    if (IsStated && T.Conditions == ConditionCheck::Untested)
      return "the launches of '" + T.Kernel +
             "' could not be tested for pointers that overlap";
  return "";
}

static std::vector<Winner> fasterCandidates(const Results &Run) {
  std::vector<Winner> Candidates;
  std::map<CandidateId, const Finding *> Fixable;
  for (const Finding &F : Run.Findings) {
    if (F.fix().Safety == Applicability::Manual)
      continue;
    Fixable[{F.Fingerprint, F.fix().Key}] = &F;
    if (F.verdict() && F.verdict()->Result == VerdictKind::Faster)
      Candidates.push_back({{&F}, &*F.verdict()});
  }
  for (const Combination &Combined : Run.Combinations) {
    Winner Each{{}, &Combined.Outcome};
    for (const CandidateId &Member : Combined.Members)
      Each.Findings.push_back(Fixable[Member]);
    sort(Each.Findings);
    if (Combined.Outcome.Result == VerdictKind::Faster &&
        all_of(Each.Findings, [&](const Finding *F) {
          return F && covers(Combined.Outcome, *F);
        }))
      Candidates.push_back(std::move(Each));
  }
  return Candidates;
}

/// More edits must buy a gain that can be told from noise.
static bool isNeedless(const Winner &Whole, ArrayRef<Winner> Candidates) {
  return any_of(Candidates, [&](const Winner &Part) {
    return Part.Findings.size() < Whole.Findings.size() &&
           includes(Whole.Findings, Part.Findings) &&
           timeSaved(*Part.Outcome, &Timing::SpeedupHigh) >=
               timeSaved(*Whole.Outcome, &Timing::SpeedupLow);
  });
}

std::vector<Winner> pickWinners(const Results &Run) {
  std::vector<Winner> Candidates = fasterCandidates(Run);
  erase_if(Candidates,
           [](const Winner &Each) { return !whyHeldBack(Each).empty(); });
  stable_sort(Candidates, [](const Winner &A, const Winner &B) {
    return timeSaved(*A.Outcome) > timeSaved(*B.Outcome);
  });
  std::vector<Winner> Winners;
  std::set<KernelKey> Taken;
  Patch Fixes;
  for (const Winner &Each : Candidates) {
    std::set<KernelKey> Kernels = changedKernels(*Each.Outcome);
    Candidate Whole;
    for (const Finding *F : Each.Findings)
      append_range(Whole.Edits, F->fix().Edits);
    if (any_of(Kernels, [&](auto &Key) { return Taken.count(Key); }) ||
        isNeedless(Each, Candidates) || !Fixes.add(Whole))
      continue;
    Taken.merge(Kernels);
    Winners.push_back(Each);
  }
  return Winners;
}

std::vector<Finding> winningFindings(const Results &Run) {
  std::vector<const Candidate *> Chosen;
  for (const Winner &Each : pickWinners(Run))
    for (const Finding *F : Each.Findings)
      Chosen.push_back(&F->fix());
  // One fix may settle several findings.
  std::vector<Finding> Findings;
  copy_if(Run.Findings, std::back_inserter(Findings), [&](const Finding &F) {
    return any_of(Chosen,
                  [&](auto *Won) { return Won->Edits == F.fix().Edits; });
  });
  return Findings;
}

bool isVerified(const Results &Run) {
  return any_of(Run.Findings, [](auto &F) { return F.verdict().has_value(); });
}

std::optional<double> projectedSpeedup(ArrayRef<Winner> Winners) {
  double Shares = 0;
  double Saved = 0;
  for (const Winner &Each : Winners)
    for (const Timing &T : Each.Outcome->Timings)
      if (T.Speedup > 0) {
        Shares += T.GpuTimeShare;
        Saved += T.GpuTimeShare * (1 - 1 / T.Speedup);
      }
  // Shares add up to more than the whole if runs of two programs were merged.
  if (Shares <= 0 || Shares > 1.001 || Saved >= 1)
    return std::nullopt;
  return 1 / (1 - Saved);
}

} // namespace warplint
