#include "Frontend/JobRunner.h"
#include "Frontend/Compiler.h"
#include "Frontend/PrefixPlan.h"
#include "Support/Json.h"
#include "llvm/Support/Threading.h"

using namespace llvm;

namespace warplint {

/// Covers all that a job depends on, but for the files that it reads.
static std::string keyOf(const Job &Work) {
  const Unit &Input = *Work.Input;
  ParseSettings Settings = Work.settings();
  std::vector<std::string> Parts = {
      utostr(Work.Wanted), Input.file(), languageKey(Settings),
      Cache::keyOf(Settings.Preprocessor), Cache::keyOf(Settings.PreIncludes),
      // These decide the build's traits.
      Cache::keyOf(Input.Call.NvccOptions),
      Cache::keyOf(Input.Command->Arguments), utostr(Work.Target),
      utostr(unsigned(Work.Reads)), utostr(Work.ListsMisses)};
  for (Architecture Target : Input.Targets)
    Parts.push_back(Target.name());
  append_range(Parts, Input.Config->Checks);
  Parts.push_back(utostr(Input.Config->ProposeRewrites));
  for (const auto &[Name, Value] : Input.Config->CheckOptions)
    Parts.insert(Parts.end(), {Name, Value});
  for (const CustomCheck &Check : Input.Config->CustomChecks)
    Parts.insert(Parts.end(), {Check.Info.Page, nameOf(Check.Info.Kind).str()});
  return Cache::keyOf(Parts);
}

static JobResult resultFrom(const Job &Work, const WorkerOutcome &Outcome) {
  const std::string &File = Work.Input->file();
  if (Outcome.How == WorkerOutcome::Finished) {
    Expected<JobResult> Read = fromJsonText<JobResult>(Outcome.Text, "worker");
    return Read ? std::move(*Read)
                : JobResult::failure(File, toString(Read.takeError()));
  }
  const char *Advice = "";
  if (Outcome.How == WorkerOutcome::Crashed)
    Advice = "if nvcc accepts this file, please report the crash";
  else if (Outcome.How == WorkerOutcome::OutOfTime)
    Advice = "raise the limit with --file-timeout";
  return JobResult::failure(File, "reading it " + Outcome.Text, Advice);
}

JobRunner::JobRunner(const LintOptions &Options, std::unique_ptr<Cache> Store)
    : Options(Options), Store(std::move(Store)), Validator(Options.Overlay),
      Walker(Options.Overlay) {
  Limits.Jobs = hardware_concurrency(Options.Jobs).compute_thread_count();
  Limits.Seconds = Options.SecondsPerFile;
  Limits.Cancelled = Options.Cancelled;
}

JobRunner::~JobRunner() {
  if (CacheGrew)
    Store->trim();
}

std::optional<JobResult> JobRunner::recall(const Job &Work) {
  std::optional<CacheEntry> Entry = Store->load(keyOf(Work));
  CacheGrew |= !Entry && Options.Overlay.empty();
  if (!Entry || Entry->Sections.size() != 2 ||
      !Validator.agreesWith(Entry->Sections[1]))
    return std::nullopt;
  return expectedToOptional(
      fromJsonText<JobResult>(Entry->Sections[0], "cache"));
}

std::string JobRunner::performAndStore(const Job &Work, bool UsePrefix) {
  JobResult Read = perform(Work, UsePrefix ? Store.get() : nullptr, Validator);
  if (!UsePrefix)
    Read.Found.Files.front().Notes.emplace_back(
        "reading it crashed, and then worked without precompiled headers; "
        "please report the crash");
  std::string Json = toJsonText(Read, "", /*Indent=*/0);
  // Unsaved contents are seldom seen twice.
  if (Store->isLasting() && Options.Overlay.empty() &&
      !Read.Dependencies.empty())
    Store->store(keyOf(Work), {Json, Read.Dependencies});
  return Json;
}

void JobRunner::runRound(ArrayRef<Job> Jobs, Receiver Receive) {
  Total += Jobs.size();
  auto Deliver = [&](const Job &Work, JobResult Read) {
    Receive(Work, std::move(Read));
    ++Done;
    if (Options.Progress)
      Options.Progress(Done, Total, Work.Input->file());
  };
  std::vector<Job> Pending;
  for (const Job &Work : Jobs)
    if (std::optional<JobResult> Known = recall(Work))
      Deliver(Work, std::move(*Known));
    else
      Pending.push_back(Work);
  auto Others = std::stable_partition(
      Pending.begin(), Pending.end(), [](const Job &Work) {
        return Work.Wanted == Job::Lint && Work.Reads == Pass::Device;
      });
  MutableArrayRef<Job> Parses(Pending.data(), Others - Pending.begin());
  for (Job &Work : Parses)
    Work.Libraries = librariesOf(*Work.Input, Walker);
  Common.agreeOn(Parses);
  if (!Parses.empty())
    CacheGrew |= preparePrefixes(Parses, *Store, Validator, Walker, Limits);

  // Clang may trip over its own precompiled header, and yet read the text.
  std::vector<Job> Crashed;
  runInWorkers(
      Pending.size(), Limits,
      [&](size_t Task) { return performAndStore(Pending[Task], true); },
      [&](size_t Task, const WorkerOutcome &Outcome) {
        if (Outcome.How == WorkerOutcome::Crashed)
          Crashed.push_back(Pending[Task]);
        else
          Deliver(Pending[Task], resultFrom(Pending[Task], Outcome));
      });
  runInWorkers(
      Crashed.size(), Limits,
      [&](size_t Task) { return performAndStore(Crashed[Task], false); },
      [&](size_t Task, const WorkerOutcome &Outcome) {
        Deliver(Crashed[Task], resultFrom(Crashed[Task], Outcome));
      });
}

void JobRunner::run(ArrayRef<Job> Jobs, Receiver Receive) {
  std::vector<Job> Further;
  runRound(Jobs, [&](const Job &Work, JobResult Read) {
    for (unsigned Target : Read.FurtherTargets)
      Further.push_back(
          {Work.Wanted, Work.Input, Target, Pass::Device, Work.ListsMisses});
    if (Read.NeedsHostPass)
      Further.emplace_back(Job{Job::Lint, Work.Input, 0, Pass::Host})
          .Libraries = Work.Libraries;
    Receive(Work, std::move(Read));
  });
  runRound(Further, Receive);
}

} // namespace warplint
