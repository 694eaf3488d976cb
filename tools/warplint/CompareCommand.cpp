#include "Bench/RunPlan.h"
#include "ChangedLines.h"
#include "Cli/Command.h"
#include "Cli/SessionFlags.h"
#include "Gate.h"
#include "Inputs.h"
#include "Project/SourceTree.h"
#include "Report/ChangeText.h"
#include "Search/Regressions.h"
#include "Support/Interrupts.h"
#include "Support/Progress.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace warplint {

template <class T> using CompareOption = Option<T, Command::Compare>;

static CompareOption<std::string>
    Against("against", cl::value_desc("REVISION"),
            cl::desc("The git revision to compare the work tree with"));
static CompareOption<std::string>
    Program("run", cl::value_desc("'PROGRAM ARGS'"),
            cl::desc("Also time both versions on this program's launches"));
static CompareOption<unsigned>
    SpillLimit("max-new-spills", cl::value_desc("BYTES"),
               cl::desc("Allow a kernel to spill this much more (default: 0)"));
static CompareOption<unsigned>
    StackLimit("max-new-stack", cl::value_desc("BYTES"),
               cl::desc("Allow its stack to grow by this much (default: 0)"));
static CompareOption<double> OccupancyLimit(
    "max-occupancy-loss", cl::value_desc("PERCENT"),
    cl::desc("Allow it to lose this part of its warps on an SM (default: 0)"));
static CompareOption<double>
    TimeLimit("max-slowdown", cl::value_desc("PERCENT"),
              cl::init(RegressionLimits().TimePercent),
              cl::desc("Allow it to take this much longer (default: 5)"));

/// Looks at the revision's sources, and at whatever else the units read.
static Expected<Revision> readRevision(const GitBase &Base,
                                       std::set<std::string> Files) {
  for (const std::string &File : Files)
    if (Error Lost = Base.checkSubmoduleOf(File))
      return Lost;
  Revision Earlier;
  for (const std::string &File : Base.files())
    if (sourceKindOf(File) != SourceKind::None)
      Files.insert(File);
  for (const std::string &File : Files) {
    if (isFile(File) && !Base.mayDiffer(File)) {
      if (sourceKindOf(File) != SourceKind::Host)
        Earlier.Headers.push_back(File);
      continue;
    }
    Expected<std::optional<std::string>> Contents = Base.contentsOf(File);
    if (!Contents)
      return Contents.takeError();
    if (*Contents)
      Earlier.Differing[File] = std::move(**Contents);
    else
      Earlier.Missing.insert(File);
  }
  return Earlier;
}

/// Makes each file that has moved lead to its old self, which stays where its
/// own #include lines hold.
static Error followMoves(Revision &Earlier, const GitBase &Base) {
  Expected<StringMap<std::string>> Renamed = Base.renames();
  if (!Renamed)
    return Renamed.takeError();
  StringMap<std::vector<std::string>> GoneByName;
  for (const std::string &File : make_first_range(Earlier.Differing))
    if (!isFile(File))
      GoneByName[sys::path::filename(File)].push_back(File);
  for (const std::string &File :
       to_vector_of<std::string>(Earlier.Missing.keys())) {
    std::string Old = Renamed->lookup(File);
    if (const auto &Namesakes = GoneByName[sys::path::filename(File)];
        Old.empty() && Namesakes.size() == 1)
      Old = Namesakes.front();
    if (!Earlier.Differing.count(Old))
      continue;
    std::string Way;
    StringRef Folder = sys::path::parent_path(File);
    for (; !isWithin(Old, Folder); Folder = sys::path::parent_path(Folder))
      Way += "../";
    Earlier.Missing.erase(File);
    Earlier.Differing[File] =
        "#include \"" + Way + displayPath(Old, Folder) + "\"\n";
  }
  return Error::success();
}

/// Linting tells how each revision launches its kernels.
static Expected<Results> lintRevision(LintedProject Linted,
                                      const Revision &State,
                                      const StringSet<> &Changed) {
  erase_if(Linted.Inputs.Commands, [&](const CompileCommand &Command) {
    return !Changed.contains(Command.File) ||
           State.Missing.contains(Command.File);
  });
  Linted.Inputs.Fallbacks.clear();
  Linted.Options.Overlay = State.Differing;
  Linted.Options.ProposeRewrites = true;
  Linted.Options.MaxOtherBuilds = 0;
  if (Error Trouble = lintProject(Linted))
    return Trouble;
  return std::move(Linted.Run);
}

static Expected<Bundle> compileBoth(const LintedProject &Linted,
                                    const GitBase &Base,
                                    ProjectComparer &Compiler) {
  std::map<std::string, std::set<std::string>> Read = filesRead(Compiler);
  std::set<std::string> Files;
  for (const CompileCommand &Command : Linted.Inputs.Commands)
    Files.insert(Command.File);
  for (const std::set<std::string> &Each : make_second_range(Read))
    Files.insert(Each.begin(), Each.end());
  Expected<Revision> Earlier = readRevision(Base, std::move(Files));
  if (!Earlier)
    return Earlier.takeError();
  if (Error Trouble = followMoves(*Earlier, Base))
    return Trouble;
  StringSet<> Changed;
  for (const CompileCommand &Command : Linted.Inputs.Commands)
    if (!isExcluded(Command.File) &&
        (!Read.count(Command.File) ||
         any_of(Read[Command.File], [&](auto &File) {
           return Earlier->Differing.count(File) ||
                  Earlier->Missing.contains(File);
         })))
      Changed.insert(Command.File);

  Results Old, New;
  if (Error Trouble = lintRevision(Linted, *Earlier, Changed).moveInto(Old))
    return Trouble;
  if (Error Trouble = lintRevision(Linted, {}, Changed).moveInto(New))
    return Trouble;
  Bundle Work =
      changedKernelsOf(compareWith(*Earlier, Changed, Compiler), Old, New);
  append_range(Work.Run.Files, Linted.Inputs.Unreadable);
  return Work;
}

/// Beside the linter's cache, so that a CI job keeps both by one folder.
static std::string cubinCacheOf(const LintOptions &Options) {
  SmallString<128> Folder(Options.CacheDirectory);
  if (Folder.empty() && sys::path::cache_directory(Folder))
    sys::path::append(Folder, "warplint");
  return Options.UseCache && !Folder.empty()
             ? joinPath(canonicalPath(Folder), "cubins")
             : "";
}

static Expected<SessionOptions> compareOptions() {
  if (Error Bad = checkResultOptions())
    return Bad;
  if (Against.empty())
    return makeError("name the revision to compare with, as in --against=HEAD");
  for (const cl::opt<double> *Limit : {&OccupancyLimit, &TimeLimit})
    if (!(*Limit >= 0))
      return makeError("--" + Limit->ArgStr +
                       " takes a number that is 0 or more");
  SessionOptions Options;
  if (Error Bad = sessionOptionsForRun(Program).moveInto(Options))
    return Bad;
  Options.Settings.EitherMayRun = true;
  if (Program.empty())
    return Options;
  Expected<GpuInfo> Gpu = findGpu();
  if (!Gpu)
    return makeError("--run needs a GPU: " + toString(Gpu.takeError()));
  Options.Compile.Gpu = Architecture::parse(Gpu->Arch);
  return Options;
}

static Expected<ExitStatus> runCompare() {
  Expected<SessionOptions> Options = compareOptions();
  if (!Options)
    return Options.takeError();
  Expected<LintedProject> Linted = findInputs();
  if (!Linted)
    return Linted.takeError();
  Results Units;
  Units.Commands = Linted->Inputs.Commands;
  if (Units.Commands.empty())
    return makeError("there is no CUDA file to compile among the inputs");
  Expected<GitBase> Base = GitBase::openExact(
      Against, sys::path::parent_path(Units.Commands.front().File));
  if (!Base)
    return Base.takeError();

  Interrupts Signals;
  std::optional<Progress> Compiling("compiling");
  Options->Compile.Cancel = &Signals.flag();
  Options->Compile.Progress = Compiling->callback();
  Options->Compile.CacheFolder = cubinCacheOf(Linted->Options);
  auto Compiler =
      ProjectComparer::create(Units, Options->Compile, /*ForTiming=*/false);
  if (!Compiler)
    return Compiler.takeError();
  Expected<Bundle> Work = compileBoth(*Linted, *Base, **Compiler);
  if (!Work)
    return Work.takeError();
  Compiling.reset();

  SessionEnd End = SessionEnd::Finished;
  if (!Program.empty() && !Signals.flag())
    if (Error Trouble = timeBundle(*Work, *Options).moveInto(End))
      return Trouble;
  gradeChanges(Work->Run, {SpillLimit, StackLimit, OccupancyLimit, TimeLimit});
  Expected<ExitStatus> Status = printResults(Work->Run, writeChanges);
  return Status && (End == SessionEnd::CutShort || Signals.flag())
             ? ExitTrouble
             : std::move(Status);
}

static CommandHandler
    Handler(Command::Compare,
            "[options] [FILE|DIR...] --against REVISION [-- NVCC FLAGS]",
            "compare the kernels of the work tree with those of a revision",
            runCompare);

} // namespace warplint
