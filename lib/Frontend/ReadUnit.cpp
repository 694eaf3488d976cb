#include "Frontend/ReadUnit.h"
#include "Checks/RunChecks.h"
#include "Frontend/CompiledText.h"
#include "Frontend/CompilerIdentity.h"
#include "Frontend/Describe.h"
#include "Frontend/Prefix.h"
#include "Frontend/Repairs.h"
#include "Frontend/Scan.h"
#include "Support/Files.h"
#include "Support/Json.h"
#include "clang-tidy/ClangTidyOptions.h"
#include "llvm/Support/BuryPointer.h"

using namespace clang;
using llvm::Expected;

namespace warplint {
namespace {

/// One repair can uncover the need for another.
constexpr unsigned MaxRepairRounds = 6;

/// Parses until no repair is left to make. Gives null if one is needed in what
/// \p Start covers.
Expected<std::unique_ptr<Parse>> parseLeniently(ParseSettings Settings,
                                                const SourceFile &Main,
                                                const Prefix *Start,
                                                SourceFiles &Files) {
  const std::string RemovedApis = (BuiltInFolder + "/removed-apis.h").str();
  for (unsigned Round = 0;; ++Round) {
    Expected<std::unique_ptr<Parse>> Parsed =
        Parse::run(Settings, Main.Path, Start, Files);
    if (!Parsed)
      return Parsed;
    std::vector<Repair> Repairs = findRepairs(**Parsed, Files);
    bool IsOld = needsRemovedApis(**Parsed) &&
                 !llvm::is_contained(Settings.PreIncludes, RemovedApis);
    if ((Repairs.empty() && !IsOld) || Round == MaxRepairRounds) {
      if (Round > 0)
        finishRepairs(**Parsed);
      return Parsed;
    }

    Parsed->reset();
    if ((IsOld && Start && !Start->IsPrelude) ||
        llvm::any_of(Repairs, std::mem_fn(&Repair::IsPrecompiled)))
      return nullptr;
    if (IsOld)
      Settings.PreIncludes.insert(Settings.PreIncludes.begin(), RemovedApis);
    for (const Repair &Next : Repairs) {
      Next.File->Text.insert(Next.Offset, Next.Words);
      Next.File->Text.blank(Next.Offset, Next.Erased);
    }
  }
}

/// A host function may hold the edit, or a macro or a constant that one uses.
bool concernsHostPass(const Finding &F, const CompiledText &Text) {
  if (StringRef(F.Check).starts_with("rewrite-"))
    return false;
  for (const Candidate &Fix : F.Candidates)
    for (const Edit &Change : Fix.Edits)
      if (!Text.isOnlyForDevice(Change.File, Change.Offset)
               .value_or(Fix.Safety != Applicability::Safe))
        return true;
  return false;
}

std::vector<std::string> hiddenLaunches(const Coverage &Covered,
                                        const Usage &Used) {
  std::set<std::string> Kernels = Used.ForeignKernels;
  for (const auto &[Gap, Names] : Covered.HostGaps)
    Kernels.insert(Names.begin(), Names.end());
  for (const Coverage::DeviceCode &Piece : Covered.Pieces)
    if (!Covered.Gaps.empty() && Piece.IsKernel && Piece.Declaration)
      Kernels.insert(Piece.Declaration->getNameAsString());
  return {Kernels.begin(), Kernels.end()};
}

/// Notes what the build compiles and asks for, and sets aside the findings in
/// code that it does not use.
void recordBuild(JobResult &Read, const Job &Work, const Parse &Parsed,
                 const Coverage &Covered, SourceFiles &Files) {
  Usage Used = findUsage(Parsed.context());
  CompiledText Text(Parsed, Files);
  Text.addFunctions(Used, Work.Reads);
  Read.IdleHeaders = Text.filesWithIdleCode();
  BuildRecord &Build = Read.Found.Builds.emplace_back(BuildRecord{
      Work.Input->file(), Text.uses(), std::exchange(Read.Found.Consents, {}),
      hiddenLaunches(Covered, Used)});
  // Its errors may come from the way in which it is imitated.
  if (Work.Reads == Pass::Host)
    Build.HiddenLaunches.clear();
  for (Finding &F : std::exchange(Read.Found.Findings, {})) {
    llvm::append_range(Build.Consents, F.Candidates);
    Read.NeedsHostPass |= concernsHostPass(F, Text);
    (Text.isMerelyIncluded(F.File, F.Line) ? Read.Idle : Read.Found.Findings)
        .push_back(std::move(F));
  }
  llvm::erase_if(Build.Consents,
                 [](const Candidate &Fix) { return Fix.Edits.empty(); });
}

JobResult examine(const Job &Work, const Parse &Parsed, SourceFiles &Files) {
  const Unit &Input = *Work.Input;
  const Configuration &Config = *Input.Config;
  JobResult Read;
  Results &Found = Read.Found;
  std::vector<clang::SourceLocation> Errors;
  for (const ParseError &Each : Parsed.log().Errors)
    Errors.push_back(Each.Where);
  Found =
      runChecks(Parsed.context(), Parsed.preprocessor(), Config.tidyOptions(),
                traitsOf(Input.Call, Input.Cuda),
                Config.ProposeRewrites && Work.Reads == Pass::Device, Errors);
  runCustomChecks(Parsed.context(), Config.enabledCustomChecks(), Found);
  Coverage Covered = assessCoverage(Parsed);
  Found.Files = describeCoverage(Parsed, Covered, Files);
  Found.KernelsRead = listKernelsRead(Parsed, Covered, Files);
  restoreLocations(Found, Files);
  addSourceVersions(Found, Files);
  recordBuild(Read, Work, Parsed, Covered, Files);
  Read.Errors = Parsed.log().Errors.size();
  for (const EnteredFile &Entered : Parsed.log().UserFiles)
    if (Entered.IsSystem)
      Read.SystemHeaders.push_back(Files.load(Entered.Name)->Path);
  return Read;
}

/// Puts the declarations of an opening back where they are written. Fails if
/// anything else refers to it, such as a finding or an edit.
bool restoreOpening(JobResult &Read, ArrayRef<Opening::Span> Moved) {
  std::vector<FileOutline> &Outlines = Read.Found.Outlines;
  for (FileOutline &Outline : std::exchange(Outlines, {})) {
    if (Outline.File != OpeningPath) {
      Outlines.push_back(std::move(Outline));
      continue;
    }
    for (Declaration &Entry : Outline.Declarations) {
      const auto *After = llvm::partition_point(
          Moved, [&](auto &Span) { return Span.Start <= Entry.Offset; });
      Entry.Offset += After[-1].Offset - After[-1].Start;
      Outlines.push_back({After[-1].File->Path, {Entry}});
    }
  }
  return !StringRef(toJsonText(Read, "", /*Indent=*/0)).contains(OpeningPath);
}

/// Whether hoisted headers may have changed what the code means.
bool doubtsHoisting(const Parse &Parsed, const Disk &Validator) {
  if (!Parsed.hoisting().madeNoDifference())
    return true;
  // Code has errors all the time while it is being typed.
  ArrayRef<ParseError> Errors = Parsed.log().Errors;
  if (Errors.empty() || !Validator.overlay().empty())
    return false;
  // A header or a name that the user's code lacks is missing in any order.
  const ParseError &First = Errors.front();
  return First.MissingHeader.empty() &&
         !(First.isUnknownName() &&
           isUserCode(First.Where, Parsed.context().getSourceManager()));
}

JobResult lintTarget(Job Work, const Cache *Store, Disk &Validator,
                     bool PreludeOnly) {
  const Unit &Input = *Work.Input;
  auto Files = llvm::makeIntrusiveRefCnt<SourceFiles>(Validator.overlay());
  llvm::ErrorOr<SourceFile &> Main = Files->load(Input.file());
  if (!Main)
    return JobResult::failure(Input.file(),
                              "cannot read it: " + Main.getError().message());
  ParseSettings Settings = Work.settings();
  std::optional<PrefixChoices> Choices;
  std::optional<Prefix> Start;
  if (Store)
    Start =
        Choices
            .emplace(Settings, *Main, Work.Libraries, *Files, *Store, Validator)
            .take(PreludeOnly);

  Expected<std::unique_ptr<Parse>> Parsed =
      parseLeniently(Settings, *Main, Start ? &*Start : nullptr, *Files);
  auto ReadWithLess = [&] {
    Choices->retire(*Start);
    return lintTarget(Work, Start->IsPrelude ? nullptr : Store, Validator,
                      /*PreludeOnly=*/true);
  };
  if (Start && (!Parsed || !*Parsed)) {
    llvm::consumeError(Parsed.takeError());
    return ReadWithLess();
  }
  if (Start && !Start->Hoisted.empty() && doubtsHoisting(**Parsed, Validator)) {
    if (!(*Parsed)->hoisting().madeNoDifference())
      Choices->forbidHoisting();
    Parsed->reset();
    Work.Libraries.clear();
    return lintTarget(Work, Store, Validator, PreludeOnly);
  }
  if (!Parsed)
    return JobResult::failure(Input.file(), toString(Parsed.takeError()));

  // Fixes are judged by the text, with the #if and #include lines of its start.
  if (Start)
    for (const Opening::Span &Span : Start->Moved)
      Span.File->Text.unblank(Span.Offset, Span.Length);
  JobResult Read = examine(Work, **Parsed, *Files);
  llvm::BuryPointer(std::move(*Parsed));
  if (Start && !Start->Moved.empty() && !restoreOpening(Read, Start->Moved))
    return ReadWithLess();
  Read.Dependencies = Files->dependencies();
  if (Start)
    Read.Dependencies += Start->Dependencies;
  return Read;
}

JobResult listTarget(const Job &Work, const Disk &Validator) {
  auto Files = llvm::makeIntrusiveRefCnt<SourceFiles>(Validator.overlay());
  JobResult Read;
  Preprocessed Text = preprocess(*Work.Input, Work.Target, Work.Reads, *Files);
  Read.Found.Files = {{Work.Input->file(), Text.Succeeded
                                               ? FileStatus::Complete
                                               : FileStatus::Partial}};
  for (const FileUse &Use : Text.Files)
    if (Use.File != Work.Input->file())
      Read.Found.Files.push_back({Use.File});
  if (Work.Reads == Pass::PlainCxx && !Text.Files.empty())
    Read.Found.Builds = {{Work.Input->file(), std::move(Text.Files)}};
  Read.Dependencies = Files->dependencies();
  return Read;
}

std::vector<std::string> outsideToolchain(const Job &Work,
                                          const JobResult &Read,
                                          PathState::Kind Found) {
  ParseSettings Settings = Work.settings();
  std::vector<std::string> Paths = pathsIn(Read.Dependencies, Found);
  llvm::erase_if(
      Paths, [&](StringRef Path) { return isPartOfToolchain(Path, Settings); });
  return Paths;
}

/// A build asks for no edit in what it takes for a system header, so it blocks
/// them all. No fix edits an installed library in any case.
void addSystemHeaders(JobResult &Read, const Job &Work) {
  std::vector<FileUse> &Uses = Read.Found.Builds.front().Files;
  llvm::StringSet<> Known;
  for (const FileUse &Use : Uses)
    Known.insert(Use.File);
  std::vector<std::string> Paths =
      outsideToolchain(Work, Read, PathState::Read);
  llvm::sort(Paths);
  for (StringRef Path : Paths) {
    if (Path.starts_with("/usr/include/") || Path.starts_with("/usr/lib/") ||
        Path.contains("-packages/"))
      continue;
    std::string File = canonicalPath(Path);
    if (Known.insert(File).second)
      Uses.push_back({std::move(File)});
  }
}

void addFurtherJobs(JobResult &Read, const Job &Work, const Disk &Validator) {
  if (Work.Input->Targets.size() == 1 && !Read.NeedsHostPass)
    return;
  std::vector<std::string> Paths =
      outsideToolchain(Work, Read, PathState::Read);
  // A project may have a folder that is named like one of the toolchain's.
  for (const FileReport &Report : Read.Found.Files)
    Paths.push_back(Report.File);
  auto Files = llvm::makeIntrusiveRefCnt<SourceFiles>(Validator.overlay());
  Read.FurtherTargets = furtherTargets(*Work.Input, Paths, *Files);
  Read.NeedsHostPass =
      Read.NeedsHostPass && hostPassDiffers(*Work.Input, Paths, *Files);
  Read.Dependencies += Files->dependencies();
}

} // namespace

JobResult JobResult::failure(StringRef File, std::string Why,
                             std::string Advice) {
  JobResult Failure;
  Failure.Found.Files = {
      {File.str(), FileStatus::Failed, {std::move(Why)}, std::move(Advice)}};
  return Failure;
}

void mapJson(JsonFields &Fields, JobResult &Read) {
  Fields.field("files", Read.Found.Files);
  Fields.field("findings", Read.Found.Findings);
  Fields.field("sources", Read.Found.Sources);
  Fields.field("unit_sources", Read.Found.SourcesOfUnits);
  Fields.field("kernels", Read.Found.Kernels);
  Fields.field("suppressed", Read.Found.Suppressed);
  Fields.field("outlines", Read.Found.Outlines);
  Fields.field("profile", Read.Found.Profile);
  Fields.field("read_kernels", Read.Found.KernelsRead);
  Fields.field("builds", Read.Found.Builds);
  Fields.field("idle", Read.Idle);
  Fields.field("idle_headers", Read.IdleHeaders);
  Fields.field("system_headers", Read.SystemHeaders);
  Fields.field("errors", Read.Errors);
  Fields.field("misses", Read.Misses);
  Fields.field("further_targets", Read.FurtherTargets);
  Fields.field("needs_host_pass", Read.NeedsHostPass);
}

JobResult perform(const Job &Work, const Cache *Store, Disk &Validator) {
  JobResult Read = Work.Wanted == Job::Lint ? lintTarget(Work, Store, Validator,
                                                         /*PreludeOnly=*/false)
                                            : listTarget(Work, Validator);
  if (!Read.Found.Builds.empty())
    addSystemHeaders(Read, Work);
  if (Work.Target == 0 && Work.Reads == Pass::Device &&
      Read.Found.Files[0].Status != FileStatus::Failed)
    addFurtherJobs(Read, Work, Validator);
  if (Work.ListsMisses)
    Read.Misses = outsideToolchain(Work, Read, PathState::Missing);
  return Read;
}

} // namespace warplint
