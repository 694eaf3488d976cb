#include "Server/Workspace.h"

using namespace llvm;

namespace warplint {

/// Enough to gather a burst of edits. Slower typing cancels the lint instead.
static constexpr std::chrono::milliseconds Debounce(10);
static constexpr std::chrono::seconds DiskInterval(1);

static bool isServed(const Reading &Read) {
  return Read.isComplete() && !Read.Plan->isEmpty();
}

static bool hasNewIncluder(const ReadingJob &Job, const BuildPlan &Plan) {
  return any_of(Job.Includers, [&](const CompileCommand &Command) {
    return !Plan.OpenIncluders.count(Command.File);
  });
}

Workspace::Workspace(const ServerOptions &Options, PositionEncoding Encoding,
                     TaskQueue &Main, TaskQueue &Linter,
                     std::function<void(const Reading &)> OnRead)
    : Options(Options), Encoding(Encoding), Main(Main), Linter(Linter),
      OnRead(std::move(OnRead)) {
  watchDisk();
}

void Workspace::open(const std::string &File, EditorText Text, bool IsCuda) {
  Documents[File].IsCuda = IsCuda;
  change(File, std::move(Text));
}

void Workspace::change(const std::string &File, EditorText Text) {
  Document &Doc = Documents.at(File);
  Doc.Text = std::make_shared<EditorText>(std::move(Text));
  release(Doc, nullptr);
  invalidateReadersOf(File);
  invalidate(File);
}

void Workspace::retryIncomplete() {
  for (auto &[File, Doc] : Documents)
    if (Doc.Latest &&
        (!isServed(*Doc.Latest) || !Doc.Latest->Plan->Inputs.Guesses.empty())) {
      Doc.NeedsPlan = true;
      invalidate(File);
    }
}

void Workspace::close(const std::string &File) {
  release(Documents.at(File), nullptr);
  if (Running && Running->File == File)
    Running->Cancelled = true;
  Documents.erase(File);
  invalidateReadersOf(File);
}

void Workspace::closeAll() {
  while (!Documents.empty())
    close(std::string(Documents.begin()->first));
}

void Workspace::checkDisk() {
  for (auto &[File, Doc] : Documents) {
    if (!Doc.IsFresh)
      continue;
    const Reading &Read = *Doc.Latest;
    if (Read.OnDisk.changed() || (Read.Plan && Read.Plan->Sources.changed()))
      retry(File);
  }
}

void Workspace::watchDisk() {
  checkDisk();
  Main.post([this] { watchDisk(); }, DiskInterval);
}

void Workspace::whenRead(const std::string &File,
                         unique_function<void(ReadingRef)> Use) {
  checkDisk();
  Document &Doc = Documents.at(File);
  if (Doc.IsFresh)
    Use(Doc.Latest);
  else
    Doc.Waiting.push_back(std::move(Use));
}

bool Workspace::isCurrent(const Reading &Read) const {
  return all_of(Read.FilesRead, [&](const std::string &File) {
    const EditorText *Seen = Read.textOf(File);
    auto Open = Documents.find(File);
    return Open == Documents.end() ? !Seen || !Seen->version()
                                   : Seen == Open->second.Text.get();
  });
}

void Workspace::invalidate(const std::string &File) {
  Document &Doc = Documents.at(File);
  Doc.IsFresh = false;
  Doc.Generation = ++LastGeneration;
  // A first reading precompiles the system headers, which the next will need.
  if (Running && Running->File == File && Doc.Latest)
    Running->Cancelled = true;
  QuietAfter = TaskQueue::Clock::now() + Debounce;
  Main.post([this] { readNext(); }, Debounce);
}

void Workspace::retry(const std::string &File) {
  Document &Doc = Documents.at(File);
  Doc.NeedsPlan |= !isServed(*Doc.Latest);
  invalidate(File);
}

void Workspace::invalidateReadersOf(const std::string &File) {
  for (auto &[Path, Doc] : Documents)
    if (Doc.Latest && (Doc.Latest->FilesRead.count(File) ||
                       Doc.Latest->FilesOfOtherBuilds.count(File)))
      invalidate(Path);
}

void Workspace::release(Document &Doc, const ReadingRef &Read) {
  for (auto &Use : std::exchange(Doc.Waiting, {}))
    Use(Read);
}

ReadingJob Workspace::jobFor(const std::string &File, Document &Doc) const {
  ReadingJob Job{File, {}, Encoding, Doc.IsCuda};
  if (!Doc.NeedsPlan && Doc.Latest->Plan &&
      !Doc.Latest->Plan->Sources.changed())
    Job.Plan = Doc.Latest->Plan;
  for (const auto &[Path, Other] : Documents) {
    Job.Buffers[Path] = Other.Text;
    if (Path == File || !Other.Latest || !Other.Latest->FilesRead.count(File))
      continue;
    copy_if(Other.Latest->Plan->Inputs.Commands,
            std::back_inserter(Job.Includers),
            [&, &Unit = Path](auto &Command) { return Command.File == Unit; });
  }
  if (Job.Plan && hasNewIncluder(Job, *Job.Plan))
    Job.Plan = nullptr;
  return Job;
}

void Workspace::readNext() {
  if (Running || Documents.empty() || TaskQueue::Clock::now() < QuietAfter)
    return;
  auto &[File, Doc] = *max_element(Documents, [](auto &A, auto &B) {
    return std::pair(!A.second.IsFresh, A.second.Generation) <
           std::pair(!B.second.IsFresh, B.second.Generation);
  });
  if (Doc.IsFresh)
    return;
  Running = std::make_shared<RunningJob>();
  Running->File = File;
  Running->Generation = Doc.Generation;
  Linter.post([this, Job = jobFor(File, Doc), State = Running] {
    auto Read =
        std::make_shared<Reading>(readDocument(Job, Options, State->Cancelled));
    Main.post([this, Read] { finish(Read); });
  });
}

/// An open header that did not look like CUDA is so, once CUDA includes it. Any
/// is read again through a new includer.
void Workspace::adoptHeadersOf(const Reading &Read) {
  for (auto &[File, Doc] : Documents) {
    if (File == Read.File || !Read.FilesRead.count(File))
      continue;
    bool WasCuda = std::exchange(Doc.IsCuda, true);
    if (Doc.Latest &&
        (!WasCuda || (Doc.Latest->Plan &&
                      hasNewIncluder(jobFor(File, Doc), *Doc.Latest->Plan))))
      retry(File);
  }
}

void Workspace::finish(const ReadingRef &Read) {
  std::shared_ptr<RunningJob> Job = std::exchange(Running, nullptr);
  auto Found = Documents.find(Job->File);
  if (!Job->Cancelled && Found != Documents.end()) {
    Document &Doc = Found->second;
    Doc.Latest = Read;
    Doc.IsFresh = Doc.Generation == Job->Generation && isCurrent(*Read);
    if (Doc.IsFresh) {
      Doc.NeedsPlan = false;
      OnRead(*Read);
      release(Doc, Read);
      adoptHeadersOf(*Read);
    }
  }
  readNext();
}

} // namespace warplint
