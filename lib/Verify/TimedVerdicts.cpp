#include "Verify/TimedVerdicts.h"
#include "Core/Symbols.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <map>

using namespace llvm;

namespace warplint {

/// How many folders, counted from the file's name, two paths have in common. A
/// launch file may have been moved, so whole paths need not match.
static size_t commonTail(StringRef A, StringRef B) {
  size_t Count = 0;
  for (auto I = sys::path::rbegin(A), J = sys::path::rbegin(B);
       I != sys::path::rend(A) && J != sys::path::rend(B) && *I == *J; ++I, ++J)
    ++Count;
  return Count;
}

namespace {

/// Finds launches by name, since Clang and nvcc do not always mangle alike.
class LaunchIndex {
public:
  explicit LaunchIndex(ArrayRef<KernelLaunch> Launches) {
    for (const KernelLaunch &Each : Launches)
      ByName[sourceName(Each.Symbol)].push_back(&Each);
  }

  const KernelLaunch *find(const PendingTrial &Pending) const {
    StringRef Symbol = Pending.Cubins.SymbolBefore;
    auto Namesakes = ByName.find(sourceName(Symbol));
    if (Namesakes == ByName.end())
      return nullptr;
    auto Likeness = [&](const KernelLaunch *Launch) {
      return std::tuple(stableName(Launch->Symbol) == stableName(Symbol),
                        overloadName(Launch->Symbol) == overloadName(Symbol),
                        commonTail(Launch->File, Pending.KernelFile));
    };
    const KernelLaunch *Best =
        *max_element(Namesakes->second, [&](auto *A, auto *B) {
          return Likeness(A) < Likeness(B);
        });
    // Only a template's parameters can be spelled in two ways.
    bool IsTemplate = Namesakes->first.back() == '>';
    return IsTemplate || std::get<0>(Likeness(Best)) ? Best : nullptr;
  }

private:
  std::map<std::string, std::vector<const KernelLaunch *>> ByName;
};

} // namespace

/// A GPU also runs the code of an earlier one with the same major version. Only
/// the latest of those is timed.
static unsigned bestCodeFor(Architecture Gpu, ArrayRef<PendingTrial> Trials) {
  unsigned Best = 0;
  for (const PendingTrial &Pending : Trials)
    if (std::optional<Architecture> Code =
            Architecture::parse(Pending.Cubins.Arch);
        Code && Code->Number / 10 == Gpu.Number / 10 &&
        (Code->Suffix == 'a' ? Code->Number == Gpu.Number
                             : Code->Number <= Gpu.Number))
      Best = std::max(Best, Code->Number);
  return Best;
}

std::vector<TimingPlan> plansFor(ArrayRef<PendingTrial> Trials,
                                 ArrayRef<KernelLaunch> Launches,
                                 Architecture Gpu, const TimingPlan &Settings) {
  LaunchIndex Index(Launches);
  unsigned Code = bestCodeFor(Gpu, Trials);
  std::vector<TimingPlan> Plans;
  std::map<std::string, std::vector<const KernelLaunch *>> LaunchInPlan;
  for (auto [Number, Pending] : enumerate(Trials)) {
    Trial Planned = Pending.Cubins;
    std::optional<Architecture> Target = Architecture::parse(Planned.Arch);
    if (!Target || Target->Number != Code)
      continue;
    Planned.Id = utostr(Number);
    Planned.Arch = Gpu.name();

    const KernelLaunch *Launch = Index.find(Pending);
    auto &Known = LaunchInPlan[Planned.SymbolBefore];
    size_t Plan =
        Settings.Program.empty() ? find(Known, Launch) - Known.begin() : 0;
    if (Plan == Plans.size())
      Plans.push_back(Settings);
    if (Plan == Known.size()) {
      Known.push_back(Launch);
      if (Launch)
        Plans[Plan].Kernels.emplace_back(*Launch).Symbol = Planned.SymbolBefore;
    }
    Plans[Plan].Trials.push_back(std::move(Planned));
  }
  return Plans;
}

/// What a fix's timings add up to. If it speeds one kernel up and slows another
/// down, only their shares of the program's time can make it a gain.
static Speed overallSpeed(ArrayRef<Timing> Timings) {
  std::map<Speed, unsigned> Seen;
  double LeastSaving = 0;
  for (const Timing &T : Timings) {
    ++Seen[T.Result];
    if (T.SpeedupLow > 0)
      LeastSaving += T.GpuTimeShare * (1 - 1 / T.SpeedupLow);
  }
  if (Seen[Speed::Faster] && (!Seen[Speed::Slower] || LeastSaving > 0))
    return Speed::Faster;
  if (Seen[Speed::Slower])
    return Speed::Slower;
  return Seen[Speed::Inconclusive] ? Speed::Inconclusive : Speed::Same;
}

static VerdictKind kindOf(Speed Result) {
  switch (Result) {
  case Speed::Faster:
    return VerdictKind::Faster;
  case Speed::Slower:
    return VerdictKind::Slower;
  case Speed::Same:
    return VerdictKind::SameSpeed;
  case Speed::Inconclusive:
    return VerdictKind::Inconclusive;
  }
  llvm_unreachable("every case returns");
}

bool isUnchecked(const Timing &T, bool Exact, double Tolerance) {
  return !Exact && T.Output == OutputMatch::VariesByItself &&
         !(T.LargestError <= Tolerance);
}

static void decideFromTimings(Verdict &Outcome, bool Exact, double Tolerance) {
  std::vector<Timing> &Timings = Outcome.Timings;
  Speed Overall = overallSpeed(Timings);
  auto Rank = [&](const Timing &T) {
    return std::tuple(T.Output == OutputMatch::Differs, T.Result == Overall,
                      T.GpuTimeShare);
  };
  stable_sort(Timings, [&](auto &A, auto &B) { return Rank(A) > Rank(B); });
  Outcome.Result = Timings.front().Output == OutputMatch::Differs
                       ? VerdictKind::WrongOutput
                       : kindOf(Overall);
  for (const Timing &T : Timings)
    if (Outcome.Result == VerdictKind::Faster &&
        isUnchecked(T, Exact, Tolerance)) {
      Outcome.Result = VerdictKind::Inconclusive;
      Outcome.Reason = "the output of '" + T.Kernel +
                       "' varies by more than the tolerance, so an unsafe fix "
                       "cannot be checked";
    }
}

void decide(Verdict &Outcome, ArrayRef<TrialResult> Outcomes, bool Exact,
            double Tolerance) {
  std::vector<const TrialResult *> Untimed;
  Outcome.Timings.clear();
  for (const TrialResult &Each : Outcomes)
    if (Each.Measured)
      Outcome.Timings.push_back(*Each.Measured);
    else
      Untimed.push_back(&Each);

  Outcome.Result = VerdictKind::NotTimed;
  Outcome.Reason = Untimed.empty() ? "" : Untimed.front()->Reason;
  if (!Outcome.Timings.empty()) {
    if (!Untimed.empty())
      Outcome.Reason =
          formatv("{0} of the {1} changed kernels went untimed: {2}",
                  Untimed.size(), Outcomes.size(), Outcome.Reason);
    decideFromTimings(Outcome, Exact, Tolerance);
  }
  for (const TrialResult &Each : Outcomes) {
    // What was cut short might have been the kernel that loses.
    bool IsCutShort = (Each.Interrupted || Each.OutOfTime) &&
                      Outcome.Result == VerdictKind::Faster;
    if (Each.VariantFailed || IsCutShort) {
      Outcome.Result = Each.VariantFailed ? VerdictKind::WrongOutput
                                          : VerdictKind::Inconclusive;
      Outcome.Reason = Each.Reason;
    }
  }
}

using VerdictIndex = std::map<std::vector<CandidateId>, Verdict *>;

static VerdictIndex verdictsOf(Results &Run) {
  VerdictIndex Verdicts;
  for (Finding &F : Run.Findings)
    for (Candidate &Each : F.Candidates)
      if (Each.Outcome)
        Verdicts[{CandidateId{F.Fingerprint, Each.Key}}] = &*Each.Outcome;
  for (Combination &Combined : Run.Combinations)
    Verdicts[Combined.Members] = &Combined.Outcome;
  return Verdicts;
}

/// A measured gain comes first, and what does harm comes last.
static void preferBest(std::vector<Candidate> &Candidates) {
  auto Merit = [](const Candidate &Each) {
    VerdictKind Result =
        Each.Outcome ? Each.Outcome->Result : VerdictKind::Unverified;
    if (Result == VerdictKind::Faster)
      return timeSaved(*Each.Outcome);
    return Result == VerdictKind::Slower || Result == VerdictKind::WrongOutput
               ? -1.0
               : 0.0;
  };
  stable_sort(Candidates,
              [&](auto &A, auto &B) { return Merit(A) > Merit(B); });
}

void addTimings(Results &Run, ArrayRef<PendingTrial> Trials,
                ArrayRef<TrialResult> Outcomes, double Tolerance) {
  struct Evidence {
    std::vector<TrialResult> Outcomes;
    bool Exact = true;
  };
  VerdictIndex Verdicts = verdictsOf(Run);
  std::map<Verdict *, Evidence> ByVerdict;
  for (TrialResult Each : Outcomes) {
    size_t Number = 0;
    if (!to_integer(Each.Id, Number, 10) || Number >= Trials.size())
      continue;
    const PendingTrial &Pending = Trials[Number];
    if (Each.Measured)
      Each.Measured->Kernel = sourceName(Pending.Cubins.SymbolBefore);
    if (Verdict *Owner = Verdicts[Pending.Members]) {
      ByVerdict[Owner].Outcomes.push_back(std::move(Each));
      ByVerdict[Owner].Exact = Pending.Cubins.Exact;
    }
  }
  for (auto &[Owner, Found] : ByVerdict)
    decide(*Owner, Found.Outcomes, Found.Exact, Tolerance);
  for (Finding &F : Run.Findings)
    preferBest(F.Candidates);
}

void explainNotTimed(Results &Run, ArrayRef<PendingTrial> Trials,
                     StringRef Reason) {
  VerdictIndex Verdicts = verdictsOf(Run);
  for (const PendingTrial &Pending : Trials)
    if (Verdict *Owner = Verdicts[Pending.Members];
        Owner && Owner->Result == VerdictKind::NotTimed)
      Owner->Reason = Reason;
}

} // namespace warplint
