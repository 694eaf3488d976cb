#include "Bench/Device/Experiment.h"
#include "Bench/Device/Arguments.h"
#include "Bench/Device/Overlap.h"
#include "Core/Symbols.h"
#include "Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace warplint::bench {

Error unusableGpu(Error Why) {
  return makeError("the GPU cannot be used for timing: " +
                   toString(std::move(Why)));
}

Error heapIsUsed() {
  return makeError("its file allocates on the device heap, which cannot be "
                   "restored");
}

Experiment::Experiment(Gpu &Device, ModuleCache &Modules, const Journal &Log,
                       const TimingPlan &Plan, ArrayRef<Trial> Trials,
                       Subject What, Timing Template, ChosenLaunch Role)
    : Device(Device), Modules(Modules), Log(Log), Plan(Plan), Trials(Trials),
      What(std::move(What)), Template(std::move(Template)), Saved(Device),
      Replay(Device, this->What, Saved), Timer(Device, Plan.Cache),
      AtStake(Trials),
      LaunchLimit(std::max(Plan.TimeLimitSeconds, 10 * Role.Seconds)),
      Weight(Role.Weight) {
  this->Template.Gpu = gpuInfo(Device.device()).Name;
  this->Template.Kernel = sourceName(Trials.front().SymbolBefore);
}

/// Tells the parent what runs next, and how long to wait for it.
void Experiment::announce(EventKind Kind, double Launches,
                          double ExtraSeconds) {
  Log.append({Kind, Template.Kernel, idsOf(AtStake),
              Launches * LaunchLimit + ExtraSeconds});
}

/// Returns the failure of the work queued so far, if the context survived it.
Error Experiment::settle() {
  Error Problem = Device.finish();
  if (Error Fatal = Saved.restore()) {
    consumeError(std::move(Problem));
    Log.appendLast(EventKind::Faulted, std::move(Fatal));
  }
  return Problem;
}

Expected<Version> Experiment::load(const std::string &Cubin,
                                   const std::string &Symbol,
                                   const Launch &How) {
  Expected<const Module &> Loaded = Modules.get(Cubin);
  if (!Loaded)
    return Loaded.takeError();
  if (Loaded->symbols().CallsMalloc)
    return heapIsUsed();
  return Replay.bind(*Loaded, Symbol, How);
}

const Region *Experiment::guardIn(const Version &V) const {
  for (unsigned Index : V.Written.set_bits())
    if (const Region *Owner = Saved.chunks()[Index].Owner; Owner->IsGuard)
      return Owner;
  return nullptr;
}

void Experiment::rerunOriginal(unsigned Times) {
  constexpr double SlowSeconds = 0.05;
  if (Original.Seconds > SlowSeconds)
    Times /= 4;
  for (unsigned I = 0; I < Times && !OriginalVaries; ++I) {
    Fingerprint Previous = Original.Output;
    Replay.run(Original);
    OriginalVaries = Device.ok() && Original.Output != Previous;
  }
}

Error Experiment::start() {
  announce(EventKind::RunsOriginal, 0, HousekeepingSeconds);
  if (Error Problem = load(Trials.front().CubinBefore,
                           Trials.front().SymbolBefore, What.How)
                          .moveInto(Original))
    return Problem;
  if (Error Problem = Saved.take(What.Memory))
    return Problem;

  announce(EventKind::RunsOriginal, 1);
  Replay.run(Original);
  LaunchLimit = std::max(LaunchLimit, 10 * Original.Seconds);
  announce(EventKind::RunsOriginal, 2);
  rerunOriginal(2);
  if (Error Problem = settle())
    return makeError("the original kernel could not be launched: " +
                     toString(std::move(Problem)));
  return Error::success();
}

void Experiment::learnNoise() {
  announce(EventKind::RunsOriginal, 20, HousekeepingSeconds);
  // A race may be rare, so look again before the fix gets the blame.
  rerunOriginal(4);
  Noise.emplace();
  for (unsigned I = 0; I < 3 && OriginalVaries; ++I)
    for (auto &[Owner, Found] :
         Replay.compare(Original, Original, Original.Written))
      (*Noise)[Owner].widen(Found);
}

void Experiment::judgeOutput(Version &Other, const Leeway &Allowed,
                             Timing &Result) {
  constexpr size_t ChunksToScreen = 16;
  Result.Output = OutputMatch::Identical;
  if (Other.Output == Original.Output && !OriginalVaries)
    return;
  if (!Noise)
    learnNoise();

  BitVector Chunks = differingChunks(Original.Output, Other.Output);
  // Values that change places can be judged only all together.
  if (OriginalVaries)
    Chunks |= Original.Written;
  else if (isScreening())
    Chunks = Saved.sample(Chunks, ChunksToScreen);
  announce(EventKind::RunsVariant, 2, HousekeepingSeconds);
  Deviation Accepted, Refused;
  bool Acceptable = true;
  for (auto &[Owner, Found] : Replay.compare(Original, Other, Chunks)) {
    bool Passes =
        Found.isAcceptable(Allowed.toleranceFor(Owner->Type), (*Noise)[Owner]);
    (Passes ? Accepted : Refused).widen(Found);
    Acceptable &= Passes;
  }

  const Deviation &Shown = Acceptable ? Accepted : Refused;
  Result.LargestError = Shown.LargestError;
  Result.Difference = Shown.Worst;
  if (Shown.Worst.empty() && !OriginalVaries) {
    Acceptable = false;
    Result.Difference = "the output differs in some runs and not in others";
  }
  Result.Output = !Acceptable      ? OutputMatch::Differs
                  : OriginalVaries ? OutputMatch::VariesByItself
                  : Allowed.Exact  ? OutputMatch::Differs
                                   : OutputMatch::WithinTolerance;
  if (Shown.TypeWasGuessed)
    Result.Caveats.emplace_back(
        "an output's type is unknown, and was guessed from its values");
}

bool Experiment::matchesWithoutContraction(const Trial &T,
                                           const Launch &Changed) {
  if (T.UnfusedBefore.empty() || T.UnfusedAfter.empty())
    return false;
  std::optional<Version> Before =
      expectedToOptional(load(T.UnfusedBefore, T.SymbolBefore, What.How));
  std::optional<Version> After =
      expectedToOptional(load(T.UnfusedAfter, T.SymbolAfter, Changed));
  if (!Before || !After)
    return false;
  announce(EventKind::RunsVariant, 2);
  Replay.run(*Before);
  Replay.run(*After);
  return Device.ok() && Before->Output == After->Output;
}

void Experiment::measure(Version &Other, double BudgetSeconds, Timing &Result) {
  announce(EventKind::RunsVariant, 1,
           2 * BudgetSeconds +
               4 * FewestPairs * (Original.Seconds + Other.Seconds));
  Contender Before = Replay.contender(Original, Other);
  Contender After = Replay.contender(Other, Original);
  if (BudgetSeconds > 0)
    Timer.measure(Before, After, BudgetSeconds, Result);
  else
    Timer.estimate(Before, After, Result);
}

Error Experiment::checkRunningKernel(bool SameCode) {
  // Neither the user's tolerance nor a fix is in question here.
  constexpr double Tolerance = 1e-4, LargestRatio = 1.15, BudgetSeconds = 0.1;
  Version Running{What.Kernel, What.How};
  Timing Found;
  announce(EventKind::RunsOriginal, 1);
  Replay.run(Running);
  judgeOutput(Running, {/*Exact=*/false, Tolerance}, Found);
  if (!SameCode && Found.Output != OutputMatch::Differs)
    measure(Running, Original.Seconds < BudgetSeconds ? BudgetSeconds : 0,
            Found);
  if (Error Problem = settle())
    return Problem;

  if (Found.Output == OutputMatch::Differs)
    return makeError("it computes other values (" + Found.Difference + ")");
  if (Found.Result != Speed::Same &&
      (Found.SpeedupLow > LargestRatio || 1 / Found.SpeedupHigh > LargestRatio))
    return makeError(
        formatv("it takes {0:F2} times as long", 1 / Found.Speedup));
  if (!SameCode)
    Template.Caveats.emplace_back(
        "the program's own kernel has other machine code than the one that "
        "was compiled here, though its output and speed match");
  return Error::success();
}

/// Pointers into one allocation overlap if the launch's result depends on it.
bool Experiment::refutes(const Condition &C) {
  if (C.Kind != ConditionKind::NoOverlap || !isTestable(C) || OriginalVaries)
    return false;
  auto Home = What.Allocations.find(C.Parameters.front());
  if (Home == What.Allocations.end() ||
      none_of(drop_begin(C.Parameters), [&](unsigned Other) {
        return Home->second.contains(
            pointerArgument(What.How, Other).value_or(0));
      }))
    return false;
  auto [Known, IsNew] = Overlaps.try_emplace(Home->first);
  if (IsNew) {
    announce(EventKind::RunsOriginal, 2, HousekeepingSeconds);
    Known->second = needsOverlap(Device, Replay, Saved, Original, Home->first,
                                 Home->second);
  }
  return Known->second;
}

static std::string cannotLaunch(Error Why) {
  return "the changed kernel cannot be launched: " + toString(std::move(Why));
}

static Leeway leewayOf(const Trial &T, const TimingPlan &Plan) {
  auto Deviations = make_filter_range(
      T.Conditions, [](const Condition &C) { return C.allowsDeviation(); });
  return {T.Exact, Plan.Tolerance,
          !Deviations.empty() && all_of(Deviations, [](const Condition &C) {
            return C.Kind == ConditionKind::SumOrder;
          })};
}

TrialResult Experiment::compareAndTime(const Trial &T, Version &Changed) {
  constexpr double LightWeight = 0.05;
  Timing Result = Template;
  judgeOutput(Changed, leewayOf(T, Plan), Result);
  if (Result.Output == OutputMatch::Differs &&
      matchesWithoutContraction(T, Changed.How))
    Result.Output = OutputMatch::ContractionOnly;
  if (Result.Output == OutputMatch::Differs && Result.MadeUpInputs)
    Result.Caveats.emplace_back(
        "the output also differs if the original races or reads unwritten "
        "memory on this launch; '--run' tries the program's own");
  if (!isScreening() && Weight >= LightWeight)
    measure(Changed, Plan.BudgetSeconds * Weight, Result);
  else if (!isScreening() || Result.Output != OutputMatch::Differs)
    measure(Changed, 0, Result);
  if (Error Problem = settle())
    return failedVariant(T, cannotLaunch(std::move(Problem)));

  double Peak = gpuInfo(Device.device()).Megahertz;
  if (Result.Megahertz > 0 && Result.Megahertz < 0.75 * Peak)
    Result.Caveats.push_back(formatv("the GPU ran at {0:F0} of its {1:F0} MHz",
                                     Result.Megahertz, Peak));
  Result.GpuSeconds = std::exchange(SinceLastResult, {}).seconds();
  return {T.Id, std::move(Result)};
}

TrialResult Experiment::run(const Trial &T) {
  AtStake = T;
  Limits.reset();
  Expected<Launch> How = changedLaunch(T, What.How);
  if (!How)
    return failedVariant(T, toString(How.takeError()));
  for (const Condition &C : T.Conditions)
    if (refutes(C))
      return failedVariant(
          T, refutation(C, Template.Launch + " relies on an overlap"));
  announce(EventKind::RunsOriginal, 0, HousekeepingSeconds);
  Expected<Version> Changed = load(T.CubinAfter, T.SymbolAfter, *How);
  if (!Changed)
    return {T.Id, std::nullopt, cannotLaunch(Changed.takeError())};
  Limits = Changed->Limits;
  if (Error Problem = checkLimits(What.How, *How, *Limits))
    return failedVariant(T, cannotLaunch(std::move(Problem)));

  announce(EventKind::RunsVariant, 1);
  // A race that the fix has brought in gets a few chances to show.
  for (unsigned Run = 0; Run < (isScreening() ? 1 : 3); ++Run) {
    Replay.run(*Changed);
    if (Changed->Output != Original.Output || Changed->Seconds > 0.01)
      break;
  }
  if (!Device.ok())
    return failedVariant(T, cannotLaunch(settle()));
  if (const Region *Guard = guardIn(*Changed))
    return failedVariant(T, "the changed kernel writes outside '" +
                                Guard->Name + "'");
  return compareAndTime(T, *Changed);
}

} // namespace warplint::bench
