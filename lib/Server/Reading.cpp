#include "Server/Reading.h"
#include "Cli/OwnFiles.h"
#include "Core/Patch.h"
#include "Frontend/SettleFixes.h"
#include "Report/LineDiff.h"
#include "Server/BuildPlan.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace warplint {

static FileContents contentsOf(const EditorTexts &Texts) {
  FileContents Contents;
  for (const auto &[File, Text] : Texts)
    if (Text->version())
      Contents[File] = Text->contents();
  return Contents;
}

const EditorText *Reading::textOf(const std::string &Path) const {
  auto Found = Texts.find(Path);
  return Found == Texts.end() ? nullptr : Found->second.get();
}

bool Reading::isComplete() const {
  return all_of(Run.Files, [](const FileReport &Report) {
    return Report.Status == FileStatus::Complete;
  });
}

FileContents Reading::overlay() const { return contentsOf(Texts); }

/// The code that was not read may use a template or a macro in other ways.
static void doubtPartialFixes(Results &Run) {
  StringSet<> Unread = incompleteFiles(Run);
  for (Finding &F : Run.Findings)
    for (Candidate &Fix : F.Candidates)
      if (Fix.Safety == Applicability::Safe &&
          any_of(F.Units,
                 [&](StringRef Unit) { return Unread.contains(Unit); })) {
        Fix.Safety = Applicability::Unsafe;
        Fix.Conditions = {{ConditionKind::OtherBuilds,
                           "it also suits the code that was not read"}};
      }
}

static void keepOwnFixes(Reading &Read) {
  std::optional<OwnFiles> Own;
  withholdFixes(Read.Run, [&](StringRef File) {
    if (File == Read.File)
      return true;
    if (!Own)
      Own.emplace(Read.Run, Read.File);
    return Own->contains(File);
  });
}

static Error lintInto(Reading &Read, const ReadingJob &Job, LintOptions Options,
                      const std::atomic<bool> &Cancelled) {
  if (Read.Plan->isEmpty()) {
    Read.Run.Files = Read.Plan->Inputs.Unreadable;
    return Error::success();
  }
  Options.Overlay = contentsOf(Job.Buffers);
  Options.Cancelled = &Cancelled;
  Options.OnFilesRead = [&](ArrayRef<std::string> Files) {
    Read.FilesRead.insert(Files.begin(), Files.end());
  };
  Options.OnFilesMissed = [&](ArrayRef<std::string> Files) {
    Read.FilesMissed.insert(Files.begin(), Files.end());
  };
  Options.OnOtherBuildRead = [&](StringRef File) {
    Read.FilesOfOtherBuilds.insert(File.str());
  };
  Options.MainFileIsIncluded = Read.Plan->IsIncluded;
  return lint(Read.Plan->Inputs, Options).moveInto(Read.Run);
}

static Error planAndLint(Reading &Read, const ReadingJob &Job,
                         const ServerOptions &Options,
                         const std::atomic<bool> &Cancelled) {
  if (Job.Plan && (Job.Plan->LookedLikeCuda || !looksLikeCuda(Job))) {
    Read.Plan = Job.Plan;
    return lintInto(Read, Job, Options.Lint, Cancelled);
  }
  Expected<BuildPlan> Alone = planBuild(Job, Options.Request);
  if (!Alone)
    return Alone.takeError();
  Read.Plan = std::make_shared<BuildPlan>(*Alone);
  if (Error Trouble = lintInto(Read, Job, Options.Lint, Cancelled))
    return Trouble;
  if (Read.isComplete())
    return Error::success();
  std::optional<BuildPlan> Included =
      planAsIncluded(std::move(*Alone), Job, Options.Request);
  if (!Included)
    return Error::success();
  Read.Plan = std::make_shared<BuildPlan>(std::move(*Included));
  return lintInto(Read, Job, Options.Lint, Cancelled);
}

/// A file on disk that has changed since is left out, and so are its findings.
static void keepTexts(Reading &Read, const ReadingJob &Job) {
  for (const std::string &File : Read.FilesRead)
    if (Job.Buffers.count(File))
      Read.Texts[File] = Job.Buffers.at(File);

  std::set<std::string> Named;
  for (const SourceVersion &Source : Read.Run.Sources)
    Named.insert(Source.File);
  for (const Finding &F : Read.Run.Findings)
    for (const RelatedPlace &Place : F.Related)
      Named.insert(Place.File);
  for (const std::string &File : Named) {
    if (Read.Texts.count(File))
      continue;
    if (std::optional<std::string> Contents =
            expectedToOptional(readLintedFile(File, Read.Run.Sources)))
      Read.Texts[File] = std::make_shared<EditorText>(
          uriOf(File), std::nullopt, std::move(*Contents), Job.Encoding);
  }
}

static void watchInputs(Reading &Read, const ServerOptions &Options,
                        sys::TimePoint<> Start) {
  std::set<std::string> Watched = Read.FilesMissed, Folders;
  for (const std::string &File : Read.FilesRead) {
    const EditorText *Text = Read.textOf(File);
    if (!Text || !Text->version())
      Watched.insert(File);
    for (StringRef Folder : foldersAbove(File))
      Folders.insert(Folder.str());
  }
  for (const std::string &File : Read.FilesOfOtherBuilds)
    if (!Read.FilesRead.count(File))
      Watched.insert(File);
  for (const std::string &Folder : Folders)
    Watched.insert(Folder + "/.clang-tidy");
  if (!Options.Lint.ConfigFile.empty())
    Watched.insert(Options.Lint.ConfigFile);
  // A missing header or database may yet appear.
  if (!Read.isComplete())
    Watched.insert(sys::path::parent_path(Read.File).str());
  if (!Read.Plan)
    Watched.merge(likelyDatabases(Read.File, Options.Request));
  for (const std::string &File : Watched)
    Read.OnDisk.add(File, Start);
}

Reading readDocument(const ReadingJob &Job, const ServerOptions &Options,
                     const std::atomic<bool> &Cancelled) {
  sys::TimePoint<> Start = std::chrono::system_clock::now();
  Reading Read;
  Read.File = Job.File;
  Read.FilesRead.insert(Job.File);
  if (Error Trouble = planAndLint(Read, Job, Options, Cancelled))
    Read.Run.Files = {
        {Job.File, FileStatus::Failed, {toString(std::move(Trouble))}}};
  doubtPartialFixes(Read.Run);
  keepOwnFixes(Read);
  keepTexts(Read, Job);
  watchInputs(Read, Options, Start);
  return Read;
}

std::vector<Finding> safeFixesIn(const Results &Run, StringRef File) {
  std::vector<Finding> Safe;
  copy_if(Run.Findings, std::back_inserter(Safe), [&](const Finding &F) {
    return F.File == File && F.fix().Safety == Applicability::Safe &&
           all_of(F.fix().Edits, [&](auto &E) { return E.File == File; });
  });
  return Safe;
}

/// Edits of the changed lines only, which leave the cursor and marks in place.
static std::vector<Edit> editsOf(const PatchedFile &Patched) {
  std::vector<StringRef> Old = splitLines(Patched.Before);
  std::vector<StringRef> New = splitLines(Patched.After);
  auto TextOf = [](StringRef All, ArrayRef<StringRef> Lines, size_t Begin,
                   size_t End) {
    auto Offset = [&](size_t Line) -> size_t {
      return Line < Lines.size() ? Lines[Line].data() - All.data() : All.size();
    };
    return All.slice(Offset(Begin), Offset(End));
  };
  std::vector<Edit> Edits;
  for (const LineChange &Hunk : diffLines(Old, New)) {
    StringRef From = TextOf(Patched.Before, Old, Hunk.OldBegin, Hunk.OldEnd);
    StringRef To = TextOf(Patched.After, New, Hunk.NewBegin, Hunk.NewEnd);
    Edits.push_back({Patched.File,
                     unsigned(From.data() - Patched.Before.data()),
                     unsigned(From.size()), To.str()});
  }
  return Edits;
}

Expected<std::vector<Edit>> fixAll(const Reading &Read, LintOptions Options,
                                   const std::atomic<bool> &Cancelled) {
  if (safeFixesIn(Read.Run, Read.File).empty())
    return std::vector<Edit>();
  Options.Overlay = Read.overlay();
  Options.Cancelled = &Cancelled;
  Expected<SettledFixes> Settled =
      settleFixes(Read.Plan->Inputs, std::move(Options), Read.Run,
                  [&](Results Run, const FileContents &) {
                    doubtPartialFixes(Run);
                    return safeFixesIn(Run, Read.File);
                  });
  if (!Settled)
    return Settled.takeError();
  if (!Settled->Files.empty())
    return editsOf(Settled->Files.front());
  if (!Settled->Refused.empty())
    return makeError(Settled->Refused.front());
  return std::vector<Edit>();
}

} // namespace warplint
