#include "Frontend/Lint.h"
#include "Frontend/ChangeReach.h"
#include "Frontend/Fragments.h"
#include "Frontend/IncludeWalker.h"
#include "Frontend/OtherBuilds.h"
#include "Frontend/ProjectEvidence.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "llvm/Support/FormatVariadic.h"
#include <deque>

using namespace llvm;

namespace warplint {
namespace {

using Units = std::vector<const Unit *>;

class ProjectLinter {
public:
  ProjectLinter(const Project &Inputs, const LintOptions &Options,
                std::unique_ptr<Cache> Store);
  Expected<Results> run();

private:
  Expected<Units> prepare(ArrayRef<CompileCommand> Commands);
  bool isInShard(StringRef File) const;
  void lintShare(const Units &All);
  void lintIdleCode(const Units &Fallbacks);
  void collect(const Job &Work, JobResult Read);
  void notify(const Job &Work, const JobResult &Read) const;
  void collectFiles(const Job &Work, JobResult &Read);
  void collectFindings(const Unit &Input, JobResult &Read);
  bool shows(const Unit &Input, StringRef File);
  bool needsOwnReading(StringRef Header, const Unit &Includer, bool IsSystem);
  void keepReached(Units &Commands, Units &Fallbacks);
  StringSet<> heardFiles() const;
  std::vector<Finding *> openWarnings();
  void addOtherUnits(Results Others);
  std::map<const Unit *, StringSet<>> listIncludes(const Units &Listed);
  Units findOrphans(const Units &Commands, Units Fallbacks);

  const Project &Inputs;
  const LintOptions &Options;
  Configurations Configs;
  JobRunner Runner;
  IncludeWalker Walker{Options.Overlay};
  std::deque<Unit> Prepared;
  /// The place of each input among all, which decides its shard.
  StringMap<size_t> Ranks;
  StringSet<> FallbackFiles;
  /// The inputs that the user named one by one.
  StringSet<> Named;
  /// The units that were read, and the files that they include.
  DenseSet<const Unit *> WereRead;
  StringSet<> Included;
  /// The headers with a function that some includer leaves unchecked.
  StringSet<> Idle;
  DenseSet<const Configuration *> InUse;
  Results Run;
};

/// It is the same in any checkout, and from any current folder.
std::string hashOfInputs(const Project &Inputs) {
  std::vector<std::string> Files;
  for (const CompileCommand &Command :
       concat<const CompileCommand>(Inputs.Commands, Inputs.Fallbacks))
    Files.push_back(Command.File);
  for (const FileReport &Report : Inputs.Unreadable)
    Files.push_back(Report.File);
  StringRef Top = Files.empty() ? "" : sys::path::parent_path(Files.front());
  for (const std::string &File : Files)
    while (Top.size() > 1 && !isWithin(File, Top))
      Top = sys::path::parent_path(Top);
  std::string List;
  for (const std::string &File : Files)
    List += displayPath(File, Top) + '\0';
  return contentHash(List);
}

ProjectLinter::ProjectLinter(const Project &Inputs, const LintOptions &Options,
                             std::unique_ptr<Cache> Store)
    : Inputs(Inputs), Options(Options),
      Configs(Options.Checks, Options.ConfigFile, Options.ProposeRewrites),
      Runner(Options, std::move(Store)) {
  for (const CompileCommand &Command :
       concat<const CompileCommand>(Inputs.Commands, Inputs.Fallbacks))
    Ranks.try_emplace(Command.File, Ranks.size());
  for (const CompileCommand &Command : Inputs.Fallbacks)
    FallbackFiles.insert(Command.File);
  for (const std::string &Input : Inputs.Request.Inputs)
    Named.insert(canonicalPath(Input));
  Run.Root = currentDirectory();
  Run.Part = Options.Part;
  if (Run.Part)
    Run.Part->Inputs = hashOfInputs(Inputs);
  Run.Guesses = Inputs.Guesses;
  copy_if(Inputs.Unreadable, std::back_inserter(Run.Files),
          [&](const FileReport &Report) { return isInShard(Report.File); });
}

bool ProjectLinter::isInShard(StringRef File) const {
  return !Options.Part ||
         Ranks.lookup(File) % Options.Part->Count + 1 == Options.Part->Index;
}

Expected<Units> ProjectLinter::prepare(ArrayRef<CompileCommand> Commands) {
  Units Ready;
  for (const CompileCommand &Command : Commands) {
    Expected<const Configuration &> Config = Configs.of(Command.File);
    if (!Config)
      return Config.takeError();
    if (Config->Checks.empty()) {
      Run.Guesses.push_back(
          "skipped the files in '" +
          displayPath(sys::path::parent_path(Command.File), Run.Root) +
          "', where no check is enabled");
      continue;
    }
    if (InUse.insert(&*Config).second) {
      append_range(Run.Guesses, Config->Unheeded);
      for (const CustomCheck &Check : Config->enabledCustomChecks())
        Run.CustomChecks.push_back(Check.Info);
    }
    Expected<Unit> Next = prepareUnit(Command, *Config);
    if (Next.errorIsA<MissingInstallation>())
      return Next.takeError();
    if (Next) {
      Ready.push_back(&Prepared.emplace_back(std::move(*Next)));
      continue;
    }
    std::string Why = toString(Next.takeError());
    if (isInShard(Command.File))
      append(Run, JobResult::failure(Command.File, Why).Found);
  }
  return Ready;
}

/// Whether what \p Input finds in one of its files is wanted.
bool ProjectLinter::shows(const Unit &Input, StringRef File) {
  if (File == Input.file() || Named.contains(File))
    return true;
  // The configuration beside a header that is no input is not ours to refuse.
  Expected<const Configuration &> Own = Configs.of(File);
  return (errorToBool(Own.takeError()) || !Own->Checks.empty()) &&
         Input.Config->showsHeader(File);
}

/// Whether a header that the user named is not checked in full by its includer.
bool ProjectLinter::needsOwnReading(StringRef Header, const Unit &Includer,
                                    bool IsSystem) {
  if (!Named.contains(Header) || !FallbackFiles.contains(Header))
    return false;
  return IsSystem ||
         any_of(cantFail(Configs.of(Header)).Checks, [&](const auto &Check) {
           return !is_contained(Includer.Config->Checks, Check);
         });
}

/// An input gets a report of its own, unless its findings are hidden. Any other
/// header counts as a part of the file that includes it.
void ProjectLinter::collectFiles(const Job &Work, JobResult &Read) {
  std::vector<FileReport> Files = std::exchange(Read.Found.Files, {});
  FileReport &Main = Files.front();
  for (std::string &Text : concat<std::string>(Main.Errors, Main.Notes)) {
    if (StringRef(Text).starts_with(Run.Root + "/"))
      Text.erase(0, Run.Root.size() + 1);
    if (Work.Target > 0)
      Text += " (for " + Work.Input->Targets[Work.Target].name() + ")";
  }
  for (FileReport &Header : drop_begin(Files)) {
    bool IsSystem = is_contained(Read.SystemHeaders, Header.File);
    if (needsOwnReading(Header.File, *Work.Input, IsSystem))
      continue;
    Included.insert(Header.File);
    if (!Ranks.contains(Header.File)) {
      Main.Kernels += Header.Kernels;
      Main.KernelsRead += Header.KernelsRead;
    } else if (FallbackFiles.contains(Header.File) && !IsSystem &&
               shows(*Work.Input, Header.File)) {
      if (Header.Status != FileStatus::Complete)
        std::tie(Header.Errors, Header.Advice) = {Main.Errors, Main.Advice};
      Run.Files.push_back(std::move(Header));
    }
  }
  Run.Files.push_back(std::move(Main));
}

void ProjectLinter::collectFindings(const Unit &Input, JobResult &Read) {
  std::vector<Finding> &Findings = Read.Found.Findings;
  // All of an input is checked, even if no unit turns out to use it.
  for (Finding &F : Read.Idle)
    if (Ranks.contains(F.File))
      Findings.push_back(std::move(F));
  erase_if(Findings, [&](const Finding &F) { return !shows(Input, F.File); });
  for (Finding &F : Findings) {
    F.Units = {Input.file()};
    Input.Config->grade(F);
  }
  if (!Findings.empty())
    Read.Found.Commands = {*Input.Command};
}

void ProjectLinter::notify(const Job &Work, const JobResult &Read) const {
  if (Options.OnFilesRead)
    Options.OnFilesRead(to_vector_of<std::string>(
        map_range(Read.Found.Files,
                  [](const FileReport &Report) { return Report.File; })));
  if (Options.OnFilesMissed)
    Options.OnFilesMissed(Read.Misses);
  if (Options.OnErrorsCounted)
    Options.OnErrorsCounted(Work.Input->file(), Read.Errors);
}

void ProjectLinter::collect(const Job &Work, JobResult Read) {
  bool Failed = Read.Found.Files.front().Status == FileStatus::Failed;
  // The host pass is read only for its veto.
  if (Work.Reads == Pass::Host && !Failed)
    return append_range(Run.Builds, Read.Found.Builds);
  if (Work.Target == 0 && !Failed)
    WereRead.insert(Work.Input);
  // What it lacks may decide which headers it compiles, and how.
  if (Read.Found.Files.front().Status == FileStatus::Partial &&
      Ranks.size() > 1 && !FallbackFiles.contains(Work.Input->file()))
    for (BuildRecord &Build : Read.Found.Builds)
      Build.MayInclude = Walker.headersOf(*Work.Input);
  Idle.insert_range(Read.IdleHeaders);
  notify(Work, Read);
  collectFiles(Work, Read);
  collectFindings(*Work.Input, Read);
  append(Run, std::move(Read.Found));
}

void ProjectLinter::lintShare(const Units &All) {
  std::vector<Job> Jobs;
  for (const Unit *Input : All)
    if (isInShard(Input->file()))
      Jobs.push_back(
          {Job::Lint, Input, 0, Pass::Device, bool(Options.OnFilesMissed)});
  Runner.run(Jobs, [&](const Job &Work, JobResult Read) {
    collect(Work, std::move(Read));
  });
}

/// Checks what no includer uses of the headers that the user named, if these
/// stand alone.
void ProjectLinter::lintIdleCode(const Units &Fallbacks) {
  std::vector<Job> Jobs;
  for (const Unit *Input : Fallbacks)
    if (Named.contains(Input->file()) && Idle.contains(Input->file()) &&
        !WereRead.contains(Input))
      Jobs.push_back({Job::Lint, Input});
  Runner.run(Jobs, [&](const Job &Work, JobResult Read) {
    if (Read.Found.Files.front().Status != FileStatus::Complete)
      return;
    // Read alone, a header is no user of its functions, and yields to any.
    for (FileUse &Use : Read.Found.Builds.front().Files) {
      Use.Used.clear();
      Use.Idle = {0, ~0U};
    }
    collect(Work, std::move(Read));
  });
}

std::map<const Unit *, StringSet<>>
ProjectLinter::listIncludes(const Units &Listed) {
  std::vector<Job> Jobs;
  for (const Unit *Input : Listed)
    Jobs.push_back({Job::List, Input});
  std::map<const Unit *, StringSet<>> Includes;
  Runner.run(Jobs, [&](const Job &Work, const JobResult &Read) {
    for (const FileReport &Header : drop_begin(Read.Found.Files))
      Includes[Work.Input].insert(Header.File);
  });
  return Includes;
}

/// The fallbacks that nothing includes. Each shard finds the same ones, so it
/// also asks what the units of other shards include.
Units ProjectLinter::findOrphans(const Units &Commands, Units Fallbacks) {
  auto RemoveIncluded = [&] {
    erase_if(Fallbacks, [&](const Unit *Input) {
      return Included.contains(Input->file());
    });
    return any_of(Fallbacks,
                  [&](const Unit *Input) { return isInShard(Input->file()); });
  };
  if (!RemoveIncluded())
    return {};
  Units Unknown;
  copy_if(Commands, std::back_inserter(Unknown),
          [&](const Unit *Input) { return !WereRead.contains(Input); });
  for (const auto &[Input, Headers] : listIncludes(Unknown))
    Included.insert_range(Headers.keys());
  if (!RemoveIncluded() || Fallbacks.size() == 1)
    return Fallbacks;

  // Those that include most go first, so that one of each cycle is kept.
  std::map<const Unit *, StringSet<>> Includes = listIncludes(Fallbacks);
  stable_sort(Fallbacks, [&](const Unit *A, const Unit *B) {
    return Includes[A].size() > Includes[B].size();
  });
  Units Orphans;
  for (const Unit *Input : Fallbacks)
    if (!Included.contains(Input->file())) {
      Orphans.push_back(Input);
      Included.insert_range(Includes[Input].keys());
    }
  return Orphans;
}

void ProjectLinter::keepReached(Units &Commands, Units &Fallbacks) {
  size_t Before = Commands.size();
  for (Units *Kept : {&Commands, &Fallbacks})
    *Kept = unitsReachedBy(Options.IsChanged, *Kept, Options.Overlay, Runner);
  if (Commands.size() < Before)
    Run.Guesses.push_back(
        formatv("skipped {0} of {1} compile commands, which read no changed "
                "file",
                Before - Commands.size(), Before));
}

/// The main files whose builds are in this run, or in another of its shards.
StringSet<> ProjectLinter::heardFiles() const {
  StringSet<> Heard;
  for (const Unit &Input : Prepared)
    if (WereRead.contains(&Input) || !isInShard(Input.file()))
      Heard.insert(Input.file());
  return Heard;
}

/// The warnings whose severity is warplint's to choose. Code that has just been
/// changed may well get its first use next.
std::vector<Finding *> ProjectLinter::openWarnings() {
  std::vector<Finding *> Open;
  for (Finding &F : Run.Findings)
    if (std::max(F.Level, F.GroupLevel) == Severity::Warning &&
        !cantFail(Configs.of(F.Units.front())).setsSeverityOf(F.Check) &&
        StringRef(F.Check).starts_with("cuda-") &&
        !(Options.IsChanged && Options.IsChanged(F.File)))
      Open.push_back(&F);
  return Open;
}

/// Adds the commands of the other units that fixes change. Those that nvcc
/// could not compile are forgotten, since a fix has a condition for them.
void ProjectLinter::addOtherUnits(Results Others) {
  std::vector<CompileCommand> &Known = Others.Commands;
  StringSet<> Incomplete = incompleteFiles(Run), Wanted, Present, Found;
  for (const Unit &Input : Prepared)
    if (WereRead.contains(&Input) && !Incomplete.contains(Input.file()))
      Known.push_back(*Input.Command);
  for (const Finding &F : Run.Findings)
    Wanted.insert_range(F.OtherUnits);
  for (const CompileCommand &Command : Run.Commands)
    Present.insert(Command.File);
  for (CompileCommand &Command : Known) {
    Found.insert(Command.File);
    if (Wanted.contains(Command.File) && !Present.contains(Command.File))
      Run.Commands.push_back(std::move(Command));
  }
  for (Finding &F : Run.Findings)
    erase_if(F.OtherUnits,
             [&](StringRef File) { return !Found.contains(File); });
  append_range(Run.SourcesOfUnits, Others.SourcesOfUnits);
  normalizeUnitSources(Run);
}

Expected<Results> ProjectLinter::run() {
  Units Commands;
  Units Fallbacks;
  if (Error Failure = prepare(Inputs.Commands).moveInto(Commands))
    return Failure;
  if (Error Failure = prepare(Inputs.Fallbacks).moveInto(Fallbacks))
    return Failure;
  if (!Ranks.empty() && InUse.empty())
    return makeError("no check is enabled: see --checks and the Checks of "
                     ".clang-tidy; 'warplint list' names the checks");

  if (Options.IsChanged)
    keepReached(Commands, Fallbacks);
  lintShare(Commands);
  lintShare(findOrphans(Commands, Fallbacks));
  lintIdleCode(Fallbacks);
  normalize(Run);
  if (Options.SearchProject)
    weighByProject(openWarnings(), Inputs);
  addOtherUnits(askOtherBuilds(Run.Findings, heardFiles(), Inputs.Request,
                               Options, Runner));
  if (Runner.wasCancelled())
    return makeError("the run was cancelled");
  if (!Run.Part)
    Run.Builds.clear();
  return std::move(Run);
}

} // namespace

Expected<Results> lint(const Project &Inputs, const LintOptions &Options) {
  Expected<std::unique_ptr<Cache>> Store =
      Options.UseCache ? Cache::open(Options.CacheDirectory)
                       : Cache::temporary();
  if (!Store)
    return Store.takeError();
  Expected<Results> Run =
      ProjectLinter(Inputs, Options, std::move(*Store)).run();
  if (Run)
    if (Error Failure = rereadFragments(*Run, Inputs, Options))
      return Failure;
  return Run;
}

Expected<std::vector<CheckInfo>> availableChecks(StringRef File,
                                                 const LintOptions &Options) {
  Configurations Configs(Options.Checks, Options.ConfigFile);
  Expected<const Configuration &> Config = Configs.of(canonicalPath(File));
  if (!Config)
    return Config.takeError();
  return Config->availableChecks();
}

Expected<std::vector<std::string>> enabledChecks(StringRef File,
                                                 const LintOptions &Options) {
  Configurations Configs(Options.Checks, Options.ConfigFile);
  Expected<const Configuration &> Config = Configs.of(canonicalPath(File));
  if (!Config)
    return Config.takeError();
  return Config->Checks;
}

} // namespace warplint
