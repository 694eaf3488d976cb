#include "Frontend/OtherBuilds.h"
#include "llvm/Support/Path.h"
#include <deque>
#include <set>

using namespace llvm;

namespace warplint {
namespace {

constexpr StringLiteral UnreadIncluders =
    "it also suits the other files that include '";

class Poll {
public:
  Poll(std::vector<Finding> &Findings, const LintOptions &Options);

  void findVoters(const StringSet<> &Heard, const ProjectRequest &Request);
  Results run(JobRunner &Runner);

private:
  std::vector<const SharingBuild *> affordableVoters();
  void lowerUnsettled();

  std::vector<Finding> &Findings;
  const LintOptions &Options;
  std::set<std::string> EditedFiles;
  /// The run's own list of checks, and those that have a fix at stake.
  std::string Checks;
  std::vector<SharingBuild> Voters;
  /// The edited files that some voter has no say in.
  StringSet<> Unsettled;
};

Poll::Poll(std::vector<Finding> &Findings, const LintOptions &Options)
    : Findings(Findings), Options(Options), Checks(Options.Checks) {
  StringSet<> Named;
  for (const Finding &F : Findings)
    for (const Candidate &Fix : F.Candidates)
      for (const Edit &Change : Fix.Edits) {
        EditedFiles.insert(Change.File);
        if (StringRef(F.Check).starts_with("cuda-") &&
            Named.insert(F.Check).second)
          Checks += "," + F.Check;
      }
}

void Poll::findVoters(const StringSet<> &Heard, const ProjectRequest &Request) {
  // An editor cannot search the project at each keystroke. It is rare that one
  // main file includes another, so that waits until the fixes are applied.
  bool IsTyping = !Options.Overlay.empty() && Options.MaxOtherBuilds != ~0U &&
                  !Options.MainFileIsIncluded;
  std::vector<std::string> Files;
  for (const std::string &File : EditedFiles)
    if (!(IsTyping && Heard.contains(File) &&
          StringRef(File).ends_with(".cu")) &&
        (!Options.IsChanged || Options.IsChanged(File)))
      Files.push_back(File);
  if (Files.empty())
    return;
  if (errorToBool(findBuildsReading(Files, Request).moveInto(Voters)))
    Unsettled.insert_range(Files);
  erase_if(Voters, [&](const SharingBuild &Voter) {
    return Voter.IsCuda && Heard.contains(Voter.Command.File);
  });
}

/// Those of the files that fewest share come first. It is of no use to read
/// only some of a file's.
std::vector<const SharingBuild *> Poll::affordableVoters() {
  std::map<StringRef, std::vector<const SharingBuild *>> ByFile;
  for (const SharingBuild &Voter : Voters)
    for (const std::string &File : Voter.Files)
      ByFile[File].push_back(&Voter);
  std::vector<StringRef> Files(make_first_range(ByFile).begin(),
                               make_first_range(ByFile).end());
  stable_sort(Files, [&](StringRef A, StringRef B) {
    return ByFile[A].size() < ByFile[B].size();
  });
  std::set<const SharingBuild *> Chosen;
  for (StringRef File : Files) {
    size_t More = count_if(ByFile[File], [&](const SharingBuild *Voter) {
      return !Chosen.count(Voter);
    });
    if (Chosen.size() + More <= Options.MaxOtherBuilds)
      Chosen.insert(ByFile[File].begin(), ByFile[File].end());
    else
      Unsettled.insert(File);
  }
  return {Chosen.begin(), Chosen.end()};
}

void Poll::lowerUnsettled() {
  for (Finding &F : Findings)
    for (Candidate &Fix : F.Candidates)
      for (const Edit &Change : Fix.Edits) {
        if (!Unsettled.contains(Change.File))
          continue;
        Fix.Safety = std::max(Fix.Safety, Applicability::Unsafe);
        Fix.Conditions.push_back(
            {ConditionKind::OtherBuilds,
             (UnreadIncluders + sys::path::filename(Change.File) +
              "', which were not read")
                 .str()});
        break;
      }
}

Results Poll::run(JobRunner &Runner) {
  Configurations Configs(Checks, Options.ConfigFile, Options.ProposeRewrites);
  std::deque<Unit> Units;
  std::vector<Job> Jobs;
  DenseMap<const Unit *, const SharingBuild *> VoterOf;
  for (const SharingBuild *Voter : affordableVoters()) {
    if (Voter->Command.Arguments.empty()) {
      Unsettled.insert_range(Voter->Files);
      continue;
    }
    Expected<const Configuration &> Config = Configs.of(Voter->Command.File);
    Expected<Unit> Input =
        Config ? prepareUnit(Voter->Command, *Config) : Config.takeError();
    if (errorToBool(Input.takeError())) {
      Unsettled.insert_range(Voter->Files);
      continue;
    }
    const Unit *Ready = &Units.emplace_back(std::move(*Input));
    VoterOf[Ready] = Voter;
    // A C++ compiler asks for no edit, so what it compiles is all that counts.
    Jobs.push_back(Voter->IsCuda ? Job{Job::Lint, Ready}
                                 : Job{Job::List, Ready, 0, Pass::PlainCxx});
    Jobs.back().OnlyVotes = true;
  }

  std::vector<BuildRecord> Builds;
  std::set<const SharingBuild *> ReadInFull;
  Results Others;
  Runner.run(Jobs, [&](const Job &Work, JobResult Read) {
    if (Work.Reads != Pass::Host &&
        Read.Found.Files.front().Status != FileStatus::Complete)
      Unsettled.insert_range(VoterOf[Work.Input]->Files);
    else if (Work.Reads == Pass::Device)
      ReadInFull.insert(VoterOf[Work.Input]);
    append_range(Others.SourcesOfUnits, Read.Found.SourcesOfUnits);
    if (Options.OnOtherBuildRead)
      for (const FileReport &Report : Read.Found.Files)
        Options.OnOtherBuildRead(Report.File);
    if (Read.Found.Builds.empty())
      Unsettled.insert_range(VoterOf[Work.Input]->Files);
    else
      Builds.push_back(std::move(Read.Found.Builds.front()));
  });
  applyVetoes(Findings, Builds);
  lowerUnsettled();
  for (const SharingBuild *Voter : ReadInFull)
    Others.Commands.push_back(Voter->Command);
  return Others;
}

} // namespace

Results askOtherBuilds(std::vector<Finding> &Findings, const StringSet<> &Heard,
                       const ProjectRequest &Request,
                       const LintOptions &Options, JobRunner &Runner) {
  Poll Others(Findings, Options);
  Others.findVoters(Heard, Request);
  return Others.run(Runner);
}

bool awaitsOtherBuilds(const Finding &F) {
  return any_of(F.fix().Conditions, [](const Condition &Needed) {
    return StringRef(Needed.Sentence).starts_with(UnreadIncluders);
  });
}

} // namespace warplint
