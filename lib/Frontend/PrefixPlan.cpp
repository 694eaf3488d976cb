#include "Frontend/PrefixPlan.h"
#include "Frontend/OpeningSize.h"
#include "Frontend/Prefix.h"
#include "Support/Files.h"

using namespace llvm;

namespace warplint {
namespace {

constexpr size_t MaxEditedFiles = 2;

class Planner {
public:
  Planner(ArrayRef<Job> Jobs, const Cache &Store, Disk &Validator,
          IncludeWalker &Walker, const WorkerLimits &Limits);

  bool buildPreludes();
  bool buildOpenings();

private:
  struct Keys {
    std::string Prelude;
    std::set<std::string> Openings;
  };
  /// The first job that wants a prefix, and how many do.
  struct Demand {
    size_t Job = 0;
    unsigned Count = 0;
  };
  using Demands = std::map<std::string, Demand>;

  void withChoices(size_t Job, function_ref<void(PrefixChoices &)> Use);
  size_t stableLength(const PrefixChoices &Choices) const;
  std::optional<std::string> wantedOpening(size_t Job, const Demands &Sharers);
  bool build(const Demands &Wanted, unsigned MinCount);

  ArrayRef<Job> Jobs;
  const Cache &Store;
  Disk &Validator;
  IncludeWalker &Walker;
  const WorkerLimits &Limits;
  std::map<std::string, size_t> Sizes;
  std::vector<Keys> KeysOf;
  bool ExpectsEdits = false;
};

Planner::Planner(ArrayRef<Job> Jobs, const Cache &Store, Disk &Validator,
                 IncludeWalker &Walker, const WorkerLimits &Limits)
    : Jobs(Jobs), Store(Store), Validator(Validator), Walker(Walker),
      Limits(Limits), KeysOf(Jobs.size()) {
  StringSet<> Files;
  for (size_t Job = 0; Job < Jobs.size(); ++Job) {
    Files.insert(Jobs[Job].Input->file());
    withChoices(Job, [&](PrefixChoices &Choices) {
      KeysOf[Job].Prelude = Choices.preludeKey();
      for (const Opening &Start : Choices.openings())
        KeysOf[Job].Openings.insert(Choices.keyOf(Start));
    });
  }
  ExpectsEdits = Store.isLasting() && Files.size() <= MaxEditedFiles &&
                 none_of(Jobs, std::mem_fn(&warplint::Job::OnlyVotes));
}

void Planner::withChoices(size_t Job, function_ref<void(PrefixChoices &)> Use) {
  auto Files = makeIntrusiveRefCnt<SourceFiles>(Validator.overlay());
  ErrorOr<SourceFile &> Main = Files->load(Jobs[Job].Input->file());
  if (!Main)
    return;
  ParseSettings Settings = Jobs[Job].Input->settings(Jobs[Job].Target);
  PrefixChoices Choices(Settings, *Main, Jobs[Job].Libraries, *Files, Store,
                        Validator);
  Use(Choices);
}

/// How much of the longest opening precedes any header or code with unsaved
/// changes, which would spoil a prefix again with each keystroke.
size_t Planner::stableLength(const PrefixChoices &Choices) const {
  size_t Length = std::string::npos;
  if (Validator.overlay().empty())
    return Length;
  std::optional<std::string> Saved;
  for (const Opening::Span &Span : Choices.openings().front().Spans) {
    if (!Span.IsCode)
      continue;
    if (!Saved)
      Saved = expectedToOptional(readFile(Span.File->Path)).value_or("");
    StringRef Code =
        Span.File->Text.original().substr(Span.Offset, Span.Length);
    if (!StringRef(*Saved).contains(Code))
      Length = std::min<size_t>(Length, Span.Start);
  }
  if (auto Longest = Choices.load(Choices.keyOf(Choices.openings().front())))
    for (const PrefixHeader &Header : Longest->Headers)
      if (const auto *Unsaved = Validator.overlaid(Header.Name))
        if (expectedToOptional(readFile(Unsaved->first)) != Unsaved->second)
          Length = std::min<size_t>(Length, Header.Origin);
  return Length;
}

std::optional<std::string> Planner::wantedOpening(size_t Job,
                                                  const Demands &Sharers) {
  std::optional<std::string> Wanted;
  withChoices(Job, [&](PrefixChoices &Choices) {
    size_t Stable = stableLength(Choices);
    StringRef Longest = Choices.openings().front().textInPlace();
    unsigned Served = 0;
    bool IsHeavy = false;
    ParseSettings Settings = Jobs[Job].settings();
    size_t WantedSize = 0;
    for (const Opening &Start : Choices.openings()) {
      if (Wanted && ExpectsEdits)
        return;
      std::string Key = Choices.keyOf(Start);
      auto Size = [&] {
        auto [Known, IsNew] = Sizes.try_emplace(Key);
        return IsNew ? Known->second = sizeOf(Start, Settings, Walker)
                     : Known->second;
      };
      // A longer prefix must spare its files more than it takes to make it.
      if (Wanted && !Start.HasHeavyHeader &&
          (IsHeavy || Served * Size() <= (Served - 1) * WantedSize))
        continue;
      if (std::optional<Prefix> Known = Choices.loadFresh(Key)) {
        if (Choices.canUse(*Known, Start))
          return Wanted.reset();
        continue;
      }
      auto Shared = Sharers.find(Key);
      unsigned Count = Shared == Sharers.end() ? 0 : Shared->second.Count;
      // A shorter prefix takes the place of a longer one if it serves far more.
      bool Repays =
          ExpectsEdits || (Count >= MinSharers && 2 * Count >= 3 * Served);
      bool IsUnstable = Start.textInPlace().size() > Stable &&
                        Longest.starts_with(Start.textInPlace());
      if (Repays && !IsUnstable && Choices.addsToPrelude(Start)) {
        Wanted = Key;
        Served = Count;
        IsHeavy = Start.HasHeavyHeader;
        WantedSize = ExpectsEdits || IsHeavy ? 0 : Size();
      }
    }
  });
  return Wanted;
}

bool Planner::build(const Demands &Wanted, unsigned MinCount) {
  std::vector<std::pair<StringRef, size_t>> Tasks;
  for (const auto &[Key, Asked] : Wanted)
    if (Asked.Count >= MinCount)
      Tasks.emplace_back(Key, Asked.Job);
  auto Work = [&](size_t Task) {
    withChoices(Tasks[Task].second, [&](PrefixChoices &Choices) {
      if (Choices.preludeKey() == Tasks[Task].first)
        Choices.buildPrelude();
      for (const Opening &Start : Choices.openings())
        if (Choices.keyOf(Start) == Tasks[Task].first)
          return Choices.build(Start);
    });
    return std::string();
  };
  // Whatever made one of these fail will recur in the parse, which reports it.
  runInWorkers(Tasks.size(), Limits, Work,
               [](size_t, const WorkerOutcome &) {});
  return !Tasks.empty();
}

bool Planner::buildPreludes() {
  Demands Wanted;
  for (auto [Job, Own] : enumerate(KeysOf))
    if (!Own.Prelude.empty())
      ++Wanted.try_emplace(Own.Prelude, Demand{Job}).first->second.Count;
  for (auto &Entry : Wanted)
    withChoices(Entry.second.Job, [&](PrefixChoices &Choices) {
      if (Choices.loadFresh(Entry.first))
        Entry.second.Count = 0;
    });
  return build(Wanted, ExpectsEdits ? 1 : 2);
}

bool Planner::buildOpenings() {
  Demands Sharers;
  for (const Keys &Own : KeysOf)
    for (const std::string &Key : Own.Openings)
      ++Sharers[Key].Count;
  Demands Wanted;
  for (size_t Job = 0; Job < Jobs.size(); ++Job)
    if (std::optional<std::string> Key = wantedOpening(Job, Sharers))
      ++Wanted.try_emplace(*Key, Demand{Job}).first->second.Count;
  return build(Wanted, ExpectsEdits ? 1 : 2);
}

} // namespace

bool preparePrefixes(ArrayRef<Job> Jobs, const Cache &Store, Disk &Validator,
                     IncludeWalker &Walker, const WorkerLimits &Limits) {
  Planner Plan(Jobs, Store, Validator, Walker, Limits);
  bool MadePrelude = Plan.buildPreludes();
  return Plan.buildOpenings() || MadePrelude;
}

} // namespace warplint
