#include "Search/Proposals.h"
#include "Core/Patch.h"
#include "Core/Symbols.h"
#include "Search/Compose.h"
#include "Search/OtherLaunches.h"
#include "Verify/KernelReach.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace warplint {

/// Up to this many fixes of one check for the same kernels are also tried
/// alone.
static constexpr size_t FewFixes = 3;

bool isRewrite(const Finding &F) {
  return StringRef(F.Check).starts_with("rewrite-");
}

static std::string objectionTo(const Candidate &Fix, bool Exact) {
  for (const Condition &Needed : Fix.Conditions) {
    bool IsTested =
        Needed.Kind == ConditionKind::NoOverlap && !Needed.Parameters.empty();
    if (Needed.allowsDeviation() && Exact)
      return "--exact rules it out, as it is right only if " + Needed.Sentence;
    if (!Needed.allowsDeviation() && !IsTested &&
        Needed.Kind != ConditionKind::OtherBuilds)
      return "no run can test that " + Needed.Sentence;
  }
  return "";
}

void admitForTuning(Results &Run, const FileContents &Edited, bool Exact) {
  erase_if(Run.Findings, [](const Finding &F) {
    return F.Kind != CheckKind::Speed ||
           (!isRewrite(F) && F.fix().Safety == Applicability::Manual);
  });
  StringSet<> Unread = incompleteFiles(Run);
  OtherLaunches Others(Run, Edited);
  for (Finding &F : Run.Findings) {
    bool IsUnread =
        any_of(F.Units, [&](StringRef Unit) { return Unread.contains(Unit); });
    std::string Objection;
    erase_if(F.Candidates, [&](const Candidate &Fix) {
      if (Fix.Safety == Applicability::Manual)
        return false;
      std::string Own =
          IsUnread ? "its file was not read in full" : objectionTo(Fix, Exact);
      if (Own.empty() && Fix.Launch)
        Own = Others.objectionTo(F);
      if (Objection.empty())
        Objection = Own;
      return !Own.empty();
    });
    if (F.Candidates.empty())
      F.Candidates = {{Applicability::Manual, Objection}};
    appendMissing(F.Units, std::exchange(F.OtherUnits, {}));
  }
}

static TuningProposal proposalOf(const Finding &F, const Candidate &Fix,
                                 std::vector<std::string> Kernels) {
  TuningProposal One{F.Check, F, std::move(Kernels)};
  One.Source.Candidates = {Fix};
  if (!Fix.Key.empty())
    One.Name += " " + Fix.Key;
  else if (!isRewrite(F))
    One.Name += " at line " + utostr(F.Line);
  if (Fix.Safety == Applicability::Manual)
    One.Refusal = Fix.Summary;
  return One;
}

/// Fixes interact: one double that remains keeps an expression in FP64.
static TuningProposal combined(ArrayRef<TuningProposal> Parts,
                               const std::string &Name) {
  TuningProposal Whole = Parts.front();
  Candidate &Fix = Whole.Source.fix();
  Patch Together;
  Together.add(Fix);
  unsigned Count = 1;
  for (const TuningProposal &Part : Parts.drop_front()) {
    const Candidate &Other = Part.Source.fix();
    if (!Together.add(Other))
      continue;
    ++Count;
    Fix.Safety = std::max(Fix.Safety, Other.Safety);
    appendMissing(Fix.Conditions, Other.Conditions);
    appendMissing(Fix.Edits, Other.Edits);
    appendMissing(Whole.Source.Units, Part.Source.Units);
  }
  Whole.Name = Name + " in " + utostr(Count) + " places";
  Fix.Summary = "the fixes of " + Whole.Name;
  return Whole;
}

static void addCheckFixes(ArrayRef<TuningProposal> Fixes,
                          std::vector<TuningProposal> &To) {
  std::map<std::string, std::vector<TuningProposal>> ByCheck;
  for (const TuningProposal &Each : Fixes)
    ByCheck[Each.Source.Check].push_back(Each);
  if (ByCheck.size() > 1)
    To.push_back(combined(Fixes, "cuda-*"));
  for (const auto &[Check, Same] : ByCheck) {
    if (Same.size() > 1)
      To.push_back(combined(Same, Check));
    if (Same.size() <= FewFixes)
      append_range(To, Same);
  }
}

std::vector<TuningProposal> proposalsFor(ArrayRef<KernelSummary> Kernels,
                                         const Results &Run,
                                         const FileContents &Edited) {
  KernelReach Reach(Run, Edited);
  std::vector<std::vector<TuningProposal>> ByRank(1);
  std::map<std::vector<std::string>, std::vector<TuningProposal>> CheckFixes;
  for (const Finding &F : Run.Findings) {
    std::vector<std::string> Meant;
    if (isRewrite(F)) {
      for (const KernelSummary &Each : Kernels)
        if (templateName(Each.Name) == F.Function)
          Meant.push_back(Each.Symbol);
    } else if (!F.fix().Edits.empty() && !F.fix().Launch) {
      // A check that changes a launch offers what a rewrite proposes anyway.
      for (const KernelSummary *Each : Reach.reachedBy(F.fix().Edits, Kernels))
        Meant.push_back(Each->Symbol);
    }
    if (Meant.empty())
      continue;
    if (!isRewrite(F)) {
      CheckFixes[Meant].push_back(proposalOf(F, F.fix(), Meant));
      continue;
    }
    ByRank.resize(std::max(ByRank.size(), F.Candidates.size()));
    for (auto [Fix, Peers] : zip(F.Candidates, ByRank))
      Peers.push_back(proposalOf(F, Fix, Meant));
  }
  for (const auto &Fixes : make_second_range(CheckFixes))
    addCheckFixes(Fixes, ByRank.front());

  std::vector<TuningProposal> All;
  for (std::vector<TuningProposal> &Peers : ByRank)
    std::move(Peers.begin(), Peers.end(), std::back_inserter(All));
  StringMap<size_t> Position;
  for (auto [Index, Each] : enumerate(Kernels))
    Position[Each.Symbol] = Index;
  stable_sort(All, [&](const TuningProposal &A, const TuningProposal &B) {
    return Position[A.Kernels.front()] < Position[B.Kernels.front()];
  });
  return All;
}

} // namespace warplint
