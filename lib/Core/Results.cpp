#include "Core/Results.h"
#include "Core/Grouping.h"
#include "Core/Patch.h"
#include "Support/Files.h"
#include "Support/Json.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <map>
#include <set>
#include <tuple>

using namespace llvm;

namespace warplint {

static constexpr unsigned FindingsFormatVersion = 1;

EnumNames namesOf(FileStatus) {
  static constexpr StringLiteral Names[] = {"complete", "partial", "failed"};
  return Names;
}

template <class T>
static void moveAll(std::vector<T> &To, std::vector<T> &From) {
  std::move(From.begin(), From.end(), std::back_inserter(To));
}

void append(Results &Whole, Results Part) {
  moveAll(Whole.Files, Part.Files);
  moveAll(Whole.Findings, Part.Findings);
  moveAll(Whole.Combinations, Part.Combinations);
  moveAll(Whole.Guesses, Part.Guesses);
  moveAll(Whole.Commands, Part.Commands);
  moveAll(Whole.Sources, Part.Sources);
  moveAll(Whole.SourcesOfUnits, Part.SourcesOfUnits);
  moveAll(Whole.Kernels, Part.Kernels);
  moveAll(Whole.Suppressed, Part.Suppressed);
  moveAll(Whole.Outlines, Part.Outlines);
  moveAll(Whole.Profile, Part.Profile);
  moveAll(Whole.KernelsRead, Part.KernelsRead);
  moveAll(Whole.CustomChecks, Part.CustomChecks);
  moveAll(Whole.Builds, Part.Builds);
  Whole.IsNarrowed |= Part.IsNarrowed;
}

/// Sorts by \p Key and keeps the first item of each key.
template <class T, class KeyOf>
static void sortUnique(std::vector<T> &Items, KeyOf Key) {
  stable_sort(Items, [&](const T &A, const T &B) { return Key(A) < Key(B); });
  auto Same = [&](const T &A, const T &B) { return Key(A) == Key(B); };
  Items.erase(llvm::unique(Items, Same), Items.end());
}

/// A file that is built in several ways is as covered as the worst of them.
static void normalizeFiles(std::vector<FileReport> &Files) {
  sort(Files, [](const FileReport &A, const FileReport &B) {
    return std::tie(B.Status, B.Kernels, A.KernelsRead, A.Errors, A.Advice) <
           std::tie(A.Status, A.Kernels, B.KernelsRead, B.Errors, B.Advice);
  });
  std::map<std::string, std::vector<std::string>> Notes;
  for (FileReport &Report : Files)
    moveAll(Notes[Report.File], Report.Notes);
  sortUnique(Files, [](const FileReport &F) { return StringRef(F.File); });
  for (FileReport &Report : Files) {
    Report.Notes = std::move(Notes[Report.File]);
    sort(Report.Notes);
    // A note that holds for several architectures is given once.
    sortUnique(Report.Notes, [](auto &Note) {
      return StringRef(Note).split(" (for sm_").first;
    });
  }
}

/// Units may draft different launches for one kernel; the readiest is kept.
static void normalizeKernels(std::vector<KernelLaunch> &Kernels) {
  sort(Kernels, [](const KernelLaunch &A, const KernelLaunch &B) {
    auto RankA = std::make_pair(StringRef(A.Symbol), A.Todo.size());
    auto RankB = std::make_pair(StringRef(B.Symbol), B.Todo.size());
    return RankA != RankB ? RankA < RankB : toJsonText(A) < toJsonText(B);
  });
  sortUnique(Kernels, [](auto &K) { return std::tie(K.File, K.Symbol); });
}

/// Builds of one file may see different declarations; all of them are kept.
static void normalizeOutlines(std::vector<FileOutline> &Outlines) {
  std::map<std::string, std::vector<Declaration>> ByFile;
  for (FileOutline &Each : Outlines)
    moveAll(ByFile[Each.File], Each.Declarations);
  Outlines.clear();
  for (auto &[File, Declarations] : ByFile) {
    sortUnique(Declarations, [](auto &D) {
      return std::tie(D.Offset, D.Length, D.Kind, D.Name, D.Launches);
    });
    Outlines.push_back({File, std::move(Declarations)});
  }
}

/// Two hashes of one file both stay: it changed mid-run, and gets no fix.
static void normalizeSources(std::vector<SourceVersion> &Sources) {
  sortUnique(Sources, [](auto &S) { return std::tie(S.File, S.Hash); });
}

void normalizeUnitSources(Results &Run) {
  StringSet<> Changed = unitsChangedBy(Run.Findings);
  std::map<std::string, std::vector<SourceVersion>> ByUnit;
  for (UnitSources &Each : std::exchange(Run.SourcesOfUnits, {}))
    if (Changed.contains(Each.Unit))
      moveAll(ByUnit[Each.Unit], Each.Sources);
  for (auto &[Unit, Sources] : ByUnit) {
    normalizeSources(Sources);
    Run.SourcesOfUnits.push_back({Unit, std::move(Sources)});
  }
}

static void normalizeProfile(std::vector<KernelSummary> &Profile) {
  sortUnique(Profile, [](auto &K) { return StringRef(K.Symbol); });
  stable_sort(Profile, [](auto &A, auto &B) { return A.Share > B.Share; });
}

using Places = StringMap<std::set<std::tuple<std::string, unsigned, unsigned>>>;

static Places placesByFingerprint(ArrayRef<Finding> Findings) {
  Places Found;
  for (const Finding &F : Findings)
    Found[F.Fingerprint].emplace(F.File, F.Line, F.Column);
  return Found;
}

/// A fingerprint holds a rank among equal findings, which is known only while
/// none is taken out. Combinations must not pass to other findings by it.
static void renewFingerprints(Results &Run, const Places &Stored) {
  Places Merged = placesByFingerprint(Run.Findings);
  if (!Run.IsNarrowed || Merged.contains("") ||
      Merged.size() != Run.Findings.size())
    assignFingerprints(Run.Findings, Run.Root);
  Places Now = placesByFingerprint(Run.Findings);
  erase_if(Run.Combinations, [&](const Combination &Combined) {
    return any_of(Combined.Members, [&](const CandidateId &Member) {
      return Stored.lookup(Member.Fingerprint) !=
             Now.lookup(Member.Fingerprint);
    });
  });
}

/// A shard compiles only its own units.
static void addCaveatsOfShards(Finding &F) {
  for (Candidate &Fix : F.Candidates)
    if (Fix.Outcome && Fix.Outcome->Caveat.empty() &&
        !Fix.Outcome->Units.empty())
      for (const std::string &Unit : F.changedUnits())
        if (!is_contained(Fix.Outcome->Units, Unit))
          Fix.Outcome->Caveat = "it also changes '" +
                                sys::path::filename(Unit).str() +
                                "', which was not compiled";
}

void normalize(Results &Run) {
  normalizeOutlines(Run.Outlines);
  normalizeProfile(Run.Profile);
  normalizeFiles(Run.Files);
  ungroupFindings(Run.Findings);
  Places Stored = placesByFingerprint(Run.Findings);
  dropBystanders(Run.Findings, Run.Builds);
  mergeFindings(Run.Findings);
  applyVetoes(Run.Findings, Run.Builds);
  stable_sort(Run.Builds, [](auto &A, auto &B) { return A.Unit < B.Unit; });
  for_each(Run.Findings, addCaveatsOfShards);
  renewFingerprints(Run, Stored);
  normalizeKernels(Run.Kernels);
  sortUnique(Run.Combinations, [](auto &C) { return std::tie(C.Members); });
  sortUnique(Run.Guesses, [](auto &Guess) { return StringRef(Guess); });
  sortUnique(Run.Commands, [](auto &C) {
    return std::tie(C.File, C.Directory, C.Arguments);
  });
  normalizeSources(Run.Sources);
  normalizeUnitSources(Run);
  sortUnique(Run.Suppressed,
             [](auto &S) { return std::tie(S.File, S.Line, S.Check); });
  sortUnique(Run.KernelsRead, [](auto &K) {
    return std::tie(K.File, K.Line, K.EndLine, K.Name);
  });
  sortUnique(Run.CustomChecks,
             [](auto &C) { return std::tie(C.Name, C.Page); });
}

StringSet<> incompleteFiles(const Results &Run) {
  StringSet<> Files;
  for (const FileReport &Report : Run.Files)
    if (Report.Status != FileStatus::Complete)
      Files.insert(Report.File);
  return Files;
}

bool isInKernelRead(const Results &Run, StringRef File, unsigned Line) {
  return any_of(Run.KernelsRead, [&](const KernelRead &Kernel) {
    return Kernel.Line <= Line && Line <= Kernel.EndLine && Kernel.File == File;
  });
}

void mapJson(JsonFields &Fields, KernelRead &Kernel) {
  Fields.required("name", Kernel.Name);
  Fields.path("file", Kernel.File);
  Fields.required("line", Kernel.Line);
  Fields.required("end_line", Kernel.EndLine);
}

void mapJson(JsonFields &Fields, CheckInfo &Check) {
  Fields.required("name", Check.Name);
  Fields.field("kind", Check.Kind);
  Fields.field("page", Check.Page);
}

void mapJson(JsonFields &Fields, FileReport &Report) {
  Fields.path("file", Report.File);
  Fields.required("status", Report.Status);
  if (Fields.isReading()) {
    Fields.field("errors", Report.Errors);
  } else {
    // Scripts expect plain strings here, whatever a source's encoding.
    std::vector<std::string> Errors = Report.Errors;
    for (std::string &Error : Errors)
      Error = toValidUtf8(Error);
    Fields.field("errors", Errors);
  }
  Fields.unlessEmpty("advice", Report.Advice);
  Fields.field("kernels", Report.Kernels);
  Fields.field("kernels_read", Report.KernelsRead);
  Fields.unlessEmpty("notes", Report.Notes);
}

void mapJson(JsonFields &Fields, SourceVersion &Source) {
  Fields.path("file", Source.File);
  Fields.required("hash", Source.Hash);
}

void mapJson(JsonFields &Fields, UnitSources &Read) {
  Fields.path("unit", Read.Unit);
  Fields.required("sources", Read.Sources);
}

void mapJson(JsonFields &Fields, SuppressedFinding &Suppressed) {
  Fields.required("check", Suppressed.Check);
  Fields.path("file", Suppressed.File);
  Fields.required("line", Suppressed.Line);
}

void mapJson(JsonFields &Fields, Combination &Combined) {
  mapCandidateIds(Fields, Combined.Members);
  Fields.required("verdict", Combined.Outcome);
}

void mapJson(JsonFields &Fields, Shard &Part) {
  Fields.required("index", Part.Index);
  Fields.required("count", Part.Count);
  Fields.unlessEmpty("inputs", Part.Inputs);
  if (Part.Index < 1 || Part.Index > Part.Count)
    Fields.fail("index", "must be from 1 to the count");
}

void mapJson(JsonFields &Fields, Results &Run) {
  Fields.version(FindingsFormatVersion);
  Fields.field("root", Run.Root);
  if (Fields.isReading() && !Fields.root().empty())
    Run.Root = Fields.root();
  else if (Fields.isReading() && !sys::fs::is_directory(Run.Root))
    Run.Root = currentDirectory();
  Fields.setRoot(Run.Root);
  Fields.field("shard", Run.Part);
  Fields.required("files", Run.Files);
  Fields.required("findings", Run.Findings);
  Fields.unlessEmpty("combinations", Run.Combinations);
  Fields.unlessEmpty("guesses", Run.Guesses);
  Fields.unlessEmpty("commands", Run.Commands);
  Fields.unlessEmpty("sources", Run.Sources);
  Fields.unlessEmpty("unit_sources", Run.SourcesOfUnits);
  Fields.unlessEmpty("kernels", Run.Kernels);
  Fields.unlessEmpty("suppressed", Run.Suppressed);
  Fields.unlessEmpty("outlines", Run.Outlines);
  Fields.unlessEmpty("profile", Run.Profile);
  Fields.unlessEmpty("read_kernels", Run.KernelsRead);
  Fields.unlessEmpty("custom_checks", Run.CustomChecks);
  if (Fields.isReading() || Run.IsNarrowed)
    Fields.field("narrowed", Run.IsNarrowed);
  if (Run.Part)
    Fields.unlessEmpty("builds", Run.Builds);
}

Expected<Results> readResults(StringRef Path, StringRef Root) {
  Expected<std::string> Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  return fromJsonText<Results>(*Text, Path, Root);
}

} // namespace warplint
