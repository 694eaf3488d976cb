#include "Search/Tuning.h"
#include "Core/Symbols.h"
#include "Search/KernelNotes.h"
#include "Search/Referee.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace warplint {

/// Of the time that is left, compiling a round may take this part.
static constexpr double CompilingShare = 0.7;
static constexpr unsigned MaxRounds = 8;
static constexpr size_t MaxProposalsInRound = 64;
/// So many of a kernel's best contenders are confirmed in one run.
static constexpr unsigned Finalists = 2;
/// A contender that changes bits must be this much faster than one that does
/// not.
static constexpr double PriceOfInexactness = 1.02;

namespace {

class Tuner {
public:
  Tuner(const TuningOptions &Options, TuningHost &Host, Results FirstRun)
      : Options(Options), Host(Host), First(std::move(FirstRun)), Latest(First),
        Profile(Options.Profile), Code(First), Judge(Options, Host) {}

  Expected<Tuned> run();

private:
  Expected<bool> runRound();
  std::vector<KernelSummary> hotKernels() const;
  std::string keyOf(const TuningProposal &Idea) const;
  std::vector<TuningProposal> newProposals();
  std::vector<Contender> compile(ArrayRef<TuningProposal> Ideas);
  Error confirm(std::vector<Contender *> Gainers,
                std::vector<Contender *> &Winners);
  Error keep(std::vector<Contender *> &Winners);
  Expected<std::string> adopt(const TunedCode &Next);
  void noteAttempt(const TuningProposal &Idea, Attempt Newest);
  bool isInterrupted() const;
  Tuned finish();

  const TuningOptions &Options;
  TuningHost &Host;
  /// The runs on the files on disk, and on the files as Code leaves them.
  Results First, Latest;
  std::vector<KernelSummary> Profile;
  TunedCode Code;
  Referee Judge;
  std::unique_ptr<ProjectComparer> Compiler;
  StringSet<> Tried;
  unsigned Round = 0;
};

} // namespace

bool Tuner::isInterrupted() const {
  return Judge.wasInterrupted() ||
         (Options.Compile.Cancel && *Options.Compile.Cancel);
}

/// By their share of the time that is left after the winners.
std::vector<KernelSummary> Tuner::hotKernels() const {
  std::vector<KernelSummary> Kernels = Options.Profile;
  StringMap<double> SecondsByTemplate;
  double Total = 0;
  for (KernelSummary &Each : Kernels) {
    if (const KernelVersion *Now = Code.versionOf(Each.Symbol))
      Each.Seconds /= Now->Measured->Speedup;
    SecondsByTemplate[templateName(Each.Name)] += Each.Seconds;
    Total += Each.Seconds;
  }
  erase_if(Kernels, [&](const KernelSummary &Each) {
    return SecondsByTemplate[templateName(Each.Name)] < HotShare * Total;
  });
  stable_sort(Kernels, [](auto &A, auto &B) { return A.Seconds > B.Seconds; });
  return Kernels;
}

/// A later attempt replaces one of the same name, unless that one won.
void Tuner::noteAttempt(const TuningProposal &Idea, Attempt Newest) {
  for (KernelSummary &Kernel : Profile)
    if (is_contained(Idea.Kernels, Kernel.Symbol)) {
      erase_if(Kernel.Attempts, [&](const Attempt &Old) {
        return !Old.Won && Old.Name == Newest.Name;
      });
      Kernel.Attempts.push_back(Newest);
    }
}

/// What lost is tried again only once one of its kernels has changed.
std::string Tuner::keyOf(const TuningProposal &Idea) const {
  std::string Key = Idea.Source.Fingerprint + Idea.Source.fix().Key +
                    utostr(Idea.Source.fix().Edits.size());
  for (const std::string &Symbol : Idea.Kernels)
    if (const KernelVersion *Now = Code.versionOf(Symbol))
      Key += Now->Pair.Key;
  return Key;
}

std::vector<TuningProposal> Tuner::newProposals() {
  std::vector<TuningProposal> Ideas;
  for (TuningProposal &Idea :
       proposalsFor(hotKernels(), Latest, Code.edited())) {
    if (!Idea.Refusal.empty() && Round == 1)
      noteAttempt(Idea, {Idea.Name, Idea.Refusal});
    if (Idea.Refusal.empty() && Ideas.size() < MaxProposalsInRound &&
        Tried.insert(keyOf(Idea)).second)
      Ideas.push_back(std::move(Idea));
  }
  return Ideas;
}

std::vector<Contender> Tuner::compile(ArrayRef<TuningProposal> Ideas) {
  Host.progress(
      formatv("round {0}: compiling {1} candidates", Round, Ideas.size()));
  Compiler->setDeadline(
      Deadline(Options.Compile.End.secondsLeft() * CompilingShare));
  std::vector<Contender> Entries;
  std::vector<CodeVariant> Variants;
  for (const TuningProposal &Idea : Ideas)
    Variants.push_back(Entries.emplace_back(Code.enter(Idea)).Whole);
  for (auto [Entry, Outcome] : zip(Entries, Compiler->compare(Variants))) {
    Code.addKernels(Entry, Outcome);
    if (Entry.Loss.empty())
      Entry.Loss = Outcome.Problem.empty() ? Outcome.Caveat : Outcome.Problem;
    if (Entry.Loss.empty() && Entry.Kernels.empty())
      Entry.Loss = "same SASS";
  }
  return Entries;
}

/// If all of a kernel's finalists gained too little, so would those behind
/// them.
static void dropSlowerRivals(ArrayRef<Contender *> Gainers,
                             ArrayRef<Contender *> Final) {
  StringSet<> Open;
  for (const Contender *Entry : Final)
    if (!Entry->GainsTooLittle)
      Open.insert(Entry->Idea->Kernels.front());
  for (Contender *Entry : Gainers)
    if (Entry->Loss.empty() && !Open.contains(Entry->Idea->Kernels.front()))
      Entry->Loss = "slower than others that gained too little";
}

/// Times the best of each kernel afresh and in full. The first by the order of
/// the screening wins, so that picking among many does not inflate its figure.
Error Tuner::confirm(std::vector<Contender *> Gainers,
                     std::vector<Contender *> &Winners) {
  StringSet<> Taken;
  auto IsTaken = [&](const Contender *Entry) {
    return any_of(Entry->Kernels,
                  [&](auto &K) { return Taken.contains(K.symbol()); });
  };
  while (!Gainers.empty() && !isInterrupted()) {
    StringMap<unsigned> Entered;
    std::vector<Contender *> Final;
    for (Contender *Entry : Gainers)
      if (++Entered[Entry->Idea->Kernels.front()] <= Finalists)
        Final.push_back(Entry);
    Host.progress(
        formatv("round {0}: checking the {1} best on every kind of launch",
                Round, Final.size()));
    if (Error Trouble = Judge.judge(Final, Code, First.Kernels, Effort::Full))
      return Trouble;
    for (Contender *Entry : Final)
      if (Entry->Loss.empty() && !IsTaken(Entry)) {
        Winners.push_back(Entry);
        for (const KernelVersion &Each : Entry->Kernels)
          Taken.insert(Each.symbol());
      }
    dropSlowerRivals(Gainers, Final);
    erase_if(Gainers, [&](const Contender *Entry) {
      return !Entry->Loss.empty() || IsTaken(Entry) ||
             Options.Compile.End.hasPassed();
    });
  }
  return Error::success();
}

/// Makes \p Next the code so far, or else says what is wrong with it.
Expected<std::string> Tuner::adopt(const TunedCode &Next) {
  // What has won is not lost to the time limit.
  Compiler->setDeadline({});
  UnitOutcome Whole = Compiler->compare(Next.whole()).front();
  if (!Whole.Problem.empty())
    return Whole.Problem;
  if (!all_of(Whole.Kernels, [&](auto &Pair) { return Next.isCurrent(Pair); }))
    return "the whole patch compiles to other code than was timed";
  Expected<Results> Run = Host.propose(Next.edited());
  if (!Run)
    return Run.takeError();
  for (const FileReport &File : Run->Files)
    if (any_of(First.Files, [&](const FileReport &Old) {
          return Old.File == File.File &&
                 (Old.Status < File.Status ||
                  Old.Notes.size() < File.Notes.size());
        }))
      return "'" + displayPath(File.File, First.Root) +
             "' would have an error" +
             (File.Errors.empty() ? "" : ": " + File.Errors.front());
  admitForTuning(*Run, Next.edited(), Options.Exact);
  Latest = std::move(*Run);
  Code = Next;
  // A later round may edit a file, or reach a kernel, that the first did not.
  for (const SourceVersion &Source : Latest.Sources)
    if (!Code.edited().count(Source.File))
      First.Sources.push_back(Source);
  for (const KernelLaunch &Draft : Latest.Kernels)
    if (none_of(First.Kernels,
                [&](auto &K) { return K.Symbol == Draft.Symbol; }))
      First.Kernels.push_back(Draft);
  return "";
}

/// Leaves in \p Winners those that were kept: all that go together, or else the
/// best alone.
Error Tuner::keep(std::vector<Contender *> &Winners) {
  while (!Winners.empty()) {
    TunedCode Next = Code;
    erase_if(Winners, [&](Contender *Entry) { return !Next.accept(*Entry); });
    Expected<std::string> Problem = adopt(Next);
    if (!Problem)
      return Problem.takeError();
    if (Problem->empty())
      break;
    if (Winners.size() == 1)
      Winners.front()->Loss = *Problem;
    Winners.resize(Winners.size() > 1 ? 1 : 0);
  }
  return Error::success();
}

/// Returns whether there was anything to try.
Expected<bool> Tuner::runRound() {
  std::vector<TuningProposal> Ideas = newProposals();
  if (Ideas.empty())
    return false;
  std::vector<Contender> Entries = compile(Ideas);
  std::vector<Contender *> Gainers, Winners;
  append_range(Gainers, make_pointer_range(Entries));
  auto HasLost = [](const Contender *Entry) { return !Entry->Loss.empty(); };
  erase_if(Gainers, HasLost);
  if (isInterrupted())
    return false;
  Host.progress(
      formatv("round {0}: timing {1} candidates", Round, Gainers.size()));
  if (Error Trouble = Judge.judge(Gainers, Code, First.Kernels, Effort::Screen))
    return Trouble;
  erase_if(Gainers, HasLost);
  auto Saving = [&](const Contender *Entry) {
    Referee::Gain Total = Judge.gainOf(*Entry, Code);
    return Total.Before - Total.After * Entry->priceOfLines() *
                              (Entry->Whole.Exact ? 1 : PriceOfInexactness);
  };
  stable_sort(Gainers, [&](auto *A, auto *B) { return Saving(A) > Saving(B); });
  if (Error Trouble = confirm(std::move(Gainers), Winners))
    return Trouble;

  TunedCode Before = Code;
  if (Error Trouble = keep(Winners))
    return Trouble;
  for (Contender &Entry : Entries) {
    // It gained, but gave way to a winner that may not have been kept.
    if (Entry.Loss.empty() && !is_contained(Winners, &Entry))
      Tried.erase(keyOf(*Entry.Idea));
    double Speedup = Judge.gainOf(Entry, Before).speedup();
    std::string Gain = formatv("{0:F2}x", Speedup);
    if (size_t Count = Entry.Idea->Kernels.size(); Count > 1)
      Gain += formatv(" over {0} kernels", Count);
    noteAttempt(*Entry.Idea,
                {Entry.Idea->Name, Entry.Loss.empty() ? Gain : Entry.Loss,
                 StringRef(Entry.Loss).starts_with("wrong") ? 0 : Speedup,
                 is_contained(Winners, &Entry)});
  }
  return true;
}

Tuned Tuner::finish() {
  std::vector<CompiledKernel> Kernels = Compiler->kernels();
  addResources(Profile, Kernels);
  reportUnreadKernels(First, Kernels);
  for (const std::string &Note : heavyKernelNotes(Profile, Kernels))
    Host.note(Note);
  for (KernelSummary &Kernel : Profile)
    if (const KernelVersion *Now = Code.versionOf(Kernel.Symbol))
      Kernel.SecondsAfter = Kernel.Seconds / Now->Measured->Speedup;
  Tuned Result{First, isInterrupted()};
  Result.Run.Findings = Code.findings();
  Result.Run.Profile = std::move(Profile);
  normalize(Result.Run);
  return Result;
}

Expected<Tuned> Tuner::run() {
  if (Error Missing =
          ProjectComparer::create(First, Options.Compile, /*ForTiming=*/true)
              .moveInto(Compiler))
    return Missing;
  for (bool More = true; More && !isInterrupted() && ++Round <= MaxRounds;) {
    if (Round > 1 &&
        Options.Compile.End.secondsLeft() < 3 * Options.RunSeconds + 1) {
      Host.note("the time is up; a longer --time may find more");
      break;
    }
    if (Error Trouble = runRound().moveInto(More)) {
      if (Code.edited().empty() && !isInterrupted())
        return Trouble;
      Host.note("the search ended early: " + toString(std::move(Trouble)));
      break;
    }
  }
  return finish();
}

Expected<Tuned> tune(const TuningOptions &Options, TuningHost &Host) {
  Expected<Results> First = Host.propose({});
  if (!First)
    return First.takeError();
  admitForTuning(*First, {}, Options.Exact);
  return Tuner(Options, Host, std::move(*First)).run();
}

} // namespace warplint
