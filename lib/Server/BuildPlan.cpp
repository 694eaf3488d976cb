#include "Server/BuildPlan.h"
#include "Project/Database.h"
#include "Project/SourceTree.h"

using namespace llvm;

namespace warplint {

std::vector<StringRef> foldersAbove(StringRef File) {
  std::vector<StringRef> Folders;
  while (File.contains('/'))
    Folders.push_back(File = File.rsplit('/').first);
  return Folders;
}

std::set<std::string> likelyDatabases(StringRef File,
                                      const ProjectRequest &Request) {
  std::set<std::string> Paths;
  std::vector<StringRef> Folders = foldersAbove(File);
  if (!Request.Database.empty())
    Folders = {Request.Database};
  if (StringRef(Request.Database).ends_with(".json"))
    Paths.insert(Request.Database);
  for (StringRef Folder : Folders)
    for (StringRef Below : {"/", "/build/"})
      Paths.insert((Folder + Below + DatabaseName).str());
  return Paths;
}

bool looksLikeCuda(const ReadingJob &Job) {
  return Job.IsCuda || !Job.Includers.empty() ||
         is_contained({SourceKind::Cuda, SourceKind::CudaHeader},
                      sourceKindOf(Job.File)) ||
         scanSource(Job.Buffers.at(Job.File)->contents()).HasDeviceCode;
}

static bool isListedAsCuda(StringRef File, const Project &Found) {
  return any_of(Found.Consulted, [&](StringRef Path) {
    if (!Path.ends_with(".json"))
      return false;
    std::optional<Database> Listing = expectedToOptional(Database::load(Path));
    return Listing && Listing->cudaFiles().count(File);
  });
}

/// Those that are open come first, since the user is working on them.
static std::vector<CompileCommand> includersOf(const ReadingJob &Job,
                                               const ProjectRequest &Request) {
  std::vector<CompileCommand> Includers = Job.Includers;
  if (auto OnDisk = expectedToOptional(findIncluders(Job.File, Request)))
    copy_if(*OnDisk, std::back_inserter(Includers), [&](auto &Command) {
      return none_of(Job.Includers,
                     [&](auto &Open) { return Open.File == Command.File; });
    });
  Includers.resize(std::min(Includers.size(), MaxIncluders));
  stable_sort(Includers, [](auto &A, auto &B) { return A.File < B.File; });
  return Includers;
}

Expected<BuildPlan> planBuild(const ReadingJob &Job, ProjectRequest Request) {
  sys::TimePoint<> Start = std::chrono::system_clock::now();
  BuildPlan Plan;
  Plan.LookedLikeCuda = looksLikeCuda(Job);
  for (const CompileCommand &Command : Job.Includers)
    Plan.OpenIncluders.insert(Command.File);
  if (!Plan.LookedLikeCuda && sourceKindOf(Job.File) != SourceKind::Host)
    return Plan;
  Request.Inputs = {Job.File};
  Request.AllowMissing = true;
  if (Error Trouble = findProject(Request).moveInto(Plan.Inputs)) {
    if (Plan.LookedLikeCuda)
      return Trouble;
    consumeError(std::move(Trouble));
  }
  for (const std::string &File : concat<const std::string>(
           likelyDatabases(Job.File, Request), Plan.Inputs.Consulted))
    Plan.Sources.add(File, Start);

  if (!Plan.LookedLikeCuda && !isListedAsCuda(Job.File, Plan.Inputs))
    Plan.Inputs = {};
  else if (!Plan.Inputs.Fallbacks.empty())
    Plan.Inputs.Commands = includersOf(Job, Request);
  else
    Plan.IsIncluded = !includersOf(Job, Request).empty();
  return Plan;
}

std::optional<BuildPlan> planAsIncluded(BuildPlan Alone, const ReadingJob &Job,
                                        const ProjectRequest &Request) {
  Project &Inputs = Alone.Inputs;
  if (Inputs.Commands.empty() || !Inputs.Fallbacks.empty())
    return std::nullopt;
  Inputs.Fallbacks = std::exchange(Inputs.Commands, includersOf(Job, Request));
  if (Inputs.Commands.empty())
    return std::nullopt;
  return Alone;
}

} // namespace warplint
