#include "Verify/UnitComparer.h"
#include "Core/Patch.h"
#include "Core/Symbols.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "Support/Json.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace warplint {

/// Fewer fixes than this are as cheap to compile one by one.
static constexpr size_t SmallestBatch = 3;
/// Many fixes are split among the workers, in batches of about these sizes.
static constexpr size_t ParallelBatch = 17;
static constexpr size_t ParallelBatchOfRewrites = 6;
static constexpr size_t LargestBatch = 32;

using KernelsByName = StringMap<const sass::Kernel *>;

const LaunchChange *CodeVariant::launchOf(StringRef Symbol) const {
  auto Found = find_if(Launches, [&](const LaunchChange &Change) {
    return Change.appliesTo(Symbol);
  });
  return Found == Launches.end() || Found->hasSameFormulas({}) ? nullptr
                                                               : &*Found;
}

bool UnitComparer::Task::changesNothing() const {
  return Outcome && all_of(Outcome->Kernels, [](const KernelPair &Pair) {
           return !Pair.Change.changesAnything();
         });
}

std::string UnitComparer::compileOriginal() {
  if (!Original && OriginalProblem.empty())
    if (Error Failed = Compiler.compileOriginal(Unsaved).moveInto(Original))
      OriginalProblem = toString(std::move(Failed));
  return Original ? Original->Relocatable : "";
}

/// Links the original with its partners, else alone, else not at all. Edited
/// versions must then link in the same way.
void UnitComparer::linkOriginal() {
  std::string Failure = toString(Compiler.link(*Original, LinkPartners));
  if (Failure.empty())
    return;
  IsLinked =
      !LinkPartners.empty() && !errorToBool(Compiler.link(*Original, {}));
  LinkPartners.clear();
  LinkCaveat = "'" + sys::path::filename(Compiler.call().File).str() +
               "' was compared " + (IsLinked ? "alone" : "unlinked") +
               ", so callers in other files are missed: " + Failure;
}

Error UnitComparer::link(Build &Version) const {
  return IsLinked ? Compiler.link(Version, LinkPartners) : Error::success();
}

Error UnitComparer::readOriginal() {
  compileOriginal();
  if (!Original)
    return makeError("nvcc cannot compile the file as it is for " +
                     Compiler.target().name() + ": " + OriginalProblem);
  if (Outline)
    return Error::success();
  linkOriginal();
  if (Error Bad = Compiler.disassemble(*Original))
    return Bad;
  Original->Dependencies.push_back(Compiler.call().File);
  for (const std::string &Spelling : Original->Dependencies) {
    std::string File = canonicalPath(Spelling);
    if (auto Buffer = Unsaved.find(File); Buffer != Unsaved.end())
      Files.insert(*Buffer);
    else if (Error Bad = readFile(File).moveInto(Files[File]))
      return Bad;
  }
  for (const sass::Kernel &Each : Original->Code.Kernels)
    KernelNames.push_back(stableName(Each.Symbol));
  Outline.emplace(Files, Outlines);
  return Error::success();
}

Expected<Build> UnitComparer::build(Expected<FileContents> Edited,
                                    ArrayRef<std::string> MoreFiles) const {
  if (!Edited)
    return Edited.takeError();
  Edited->insert(Unsaved.begin(), Unsaved.end());
  Expected<Build> Result = Compiler.compileEdited(
      to_vector(concat<const std::string>(Original->Dependencies, MoreFiles)),
      *Edited);
  if (!Result)
    return Result;
  if (Error Bad = link(*Result))
    return Bad;
  if (Error Bad = Compiler.disassemble(*Result))
    return Bad;
  return Result;
}

static KernelsByName kernelsOf(const Build &Version) {
  KernelsByName Kernels;
  for (const sass::Kernel &Each : Version.Code.Kernels)
    Kernels[stableName(Each.Symbol)] = &Each;
  return Kernels;
}

/// Kernels that are not in \p Versions are taken to be untouched.
void UnitComparer::pairKernels(Task &Work, const Build &After,
                               const KernelsByName &Versions) {
  const sass::Module &Before = Original->Code;
  sass::LineFilter Affected(Before, Outline->linesOf(Work.Affected));
  sass::LineFilter EditedBefore(Before, Work.Fixes->Lines);
  sass::LineFilter EditedAfter(After.Code, Work.Fixes->Lines);
  std::vector<sass::LineRange> EditedLines;
  for (const Edit &E : Work.Affected.Edits) {
    unsigned Line = lineAt(Files.at(E.File), E.Offset);
    EditedLines.push_back({E.File, Line, Line});
  }
  sass::LineFilter Edited(Before, EditedLines);
  Work.Outcome.emplace();
  for (auto [Old, Name] : zip(Before.Kernels, KernelNames)) {
    Work.HasCode |= Edited.matchesAny(Old);
    const LaunchChange *Launch = Work.Fixes->launchOf(Old.Symbol);
    const sass::Kernel *New = Versions.lookup(Name);
    bool IsOnlyRelaunched = Launch && !New;
    if (IsOnlyRelaunched)
      New = &Old;
    if (!New || (New->Identity == Old.Identity && !Launch &&
                 !Affected.matchesAny(Old) && !EditedBefore.matchesAny(Old)))
      continue;
    KernelPair &Pair = Work.Outcome->Kernels.emplace_back();
    Pair.Change = compareKernels(Old, EditedBefore, *New,
                                 IsOnlyRelaunched ? EditedBefore : EditedAfter);
    Pair.Change.Arch = Pair.Cubins.Arch = Compiler.target().name();
    Pair.Change.Unit = Compiler.call().File;
    Pair.Cubins.SymbolBefore = Old.Symbol;
    Pair.Cubins.SymbolAfter = New->Symbol;
    Pair.Cubins.CubinBefore = Original->Cubin;
    Pair.Cubins.CubinAfter = IsOnlyRelaunched ? Original->Cubin : After.Cubin;
    Pair.Cubins.Exact = Work.Fixes->Exact;
    Pair.File = sass::placeOf(Old, Before).first;
    Pair.Key = Pair.Change.Arch + Name + Old.Identity + New->Identity;
    Pair.Cubins.Conditions = Work.Fixes->Conditions;
    Pair.Change.LaunchChanges = Launch != nullptr;
    if (Launch)
      Pair.Key += toJsonText(Pair.Cubins.Launch.emplace(*Launch));
  }
}

std::string UnitComparer::unfusedCubin(const Build &Version) const {
  std::optional<Build> Unfused =
      expectedToOptional(Compiler.compileUnfused(Version));
  return Unfused && !errorToBool(link(*Unfused)) ? Unfused->Cubin : "";
}

static bool usesFma(const Build &Version, StringRef Symbol) {
  auto IsFma = [](const sass::Instruction &Each) {
    // HFMA2 on RZ is how a constant is loaded.
    return sass::opcodeOf(Each.Text).contains("FMA") &&
           !StringRef(Each.Text).contains("-RZ, RZ");
  };
  return any_of(Version.Code.Kernels, [&](const sass::Kernel &K) {
    return K.Symbol == Symbol && any_of(K.Instructions, IsFma);
  });
}

/// An exact fix may still change which products nvcc fuses with a sum. Versions
/// without fusing let the timer tell that from a wrong result.
void UnitComparer::addUnfused(Tasks Batch, const Build &After) {
  if (!ForTiming || !Compiler.call().Traits.ContractFma)
    return;
  std::vector<Trial *> Needy;
  for (Task *Work : Batch)
    if (Work->Outcome && Work->Fixes->Exact)
      for (KernelPair &Pair : Work->Outcome->Kernels)
        if (!Pair.Change.Identical &&
            (usesFma(*Original, Pair.Cubins.SymbolBefore) ||
             usesFma(After, Pair.Cubins.SymbolAfter)))
          Needy.push_back(&Pair.Cubins);
  if (Needy.empty())
    return;
  std::string Unfused = unfusedCubin(After);
  std::call_once(UnfusedOnce,
                 [&] { UnfusedOriginal = unfusedCubin(*Original); });
  if (Unfused.empty() || UnfusedOriginal.empty())
    return;
  for (Trial *Each : Needy) {
    Each->UnfusedBefore = UnfusedOriginal;
    Each->UnfusedAfter = Unfused;
  }
}

void UnitComparer::compareAlone(Task &Work) {
  Expected<Build> After = build(editedFiles(Work.Affected.Edits, Files));
  if (!After) {
    Work.Outcome = {"nvcc cannot compile the fix for " +
                    Compiler.target().name() + ": " +
                    toString(After.takeError())};
    return;
  }
  KernelsByName Versions = kernelsOf(*After);
  for (const std::string &Name : KernelNames)
    if (!Versions.contains(Name)) {
      Work.Outcome = {"the fix changes the name or parameters of '" + Name +
                      "'"};
      return;
    }
  pairKernels(Work, *After, Versions);
  addUnfused(&Work, *After);
}

/// Leaves without an outcome each task whose copies cannot be trusted. Returns
/// whether the batch compiled.
bool UnitComparer::compareCopies(Tasks Batch) {
  std::vector<const Reach *> Fixes;
  for (const Task *Work : Batch)
    Fixes.push_back(&Work->Affected);
  std::optional<Build> After = expectedToOptional(
      build(withCopies(*Outline, Fixes, Compiler.call().File, Original->Code)));
  if (!After)
    return false;
  std::vector<KernelsByName> Copies(Batch.size() + 1);
  for (const sass::Kernel &Each : After->Code.Kernels)
    if (auto Copy = identifyCopy(Each.Symbol);
        Copy && Copy->Number < Copies.size())
      Copies[Copy->Number][Copy->Original] = &Each;

  for (auto [Work, Versions] : zip(Batch, drop_begin(Copies))) {
    sass::LineFilter Affected(Original->Code, Outline->linesOf(Work->Affected));
    bool Trusted = true;
    for (auto [Old, Name] : zip(Original->Code.Kernels, KernelNames)) {
      const sass::Kernel *Control = Copies[0].lookup(Name);
      Trusted &= Versions.contains(Name)
                     ? Control && Control->Identity == Old.Identity
                     : !Affected.matchesAny(Old);
    }
    if (Trusted)
      pairKernels(*Work, *After, Versions);
  }
  addUnfused(Batch, *After);
  return true;
}

/// One fix that does not compile spoils its batch, so the search narrows to it.
/// If both halves fail, the cause is likely the copying itself.
void UnitComparer::compareInBatches(Tasks Batch) {
  if (compareCopies(Batch))
    return;
  while (Batch.size() >= 2 * SmallestBatch) {
    Tasks Front = Batch.take_front(Batch.size() / 2);
    Tasks Back = Batch.drop_front(Front.size());
    bool FrontCompiles = compareCopies(Front);
    if (FrontCompiles == compareCopies(Back))
      return;
    Batch = FrontCompiles ? Back : Front;
  }
}

/// Copies alone never show that a fix changes nothing: the real file is
/// compiled with all such fixes, and every kernel in it must stay as it was.
void UnitComparer::confirmUnchanged(Tasks Batch) {
  Patch Together;
  std::vector<Task *> Claimed;
  std::vector<Edit> Edits;
  for (Task *Work : Batch) {
    if (!Work->changesNothing())
      continue;
    Candidate Remedy;
    Remedy.Edits = Work->Affected.Edits;
    if (Together.add(Remedy)) {
      Claimed.push_back(Work);
      append_range(Edits, Remedy.Edits);
    } else {
      Work->Outcome.reset();
    }
  }
  if (Claimed.empty())
    return;
  std::optional<Build> After =
      expectedToOptional(build(editedFiles(Edits, Files)));
  KernelsByName Versions = After ? kernelsOf(*After) : KernelsByName();
  bool Confirmed = After.has_value();
  for (auto [Old, Name] : zip(Original->Code.Kernels, KernelNames))
    Confirmed &=
        Versions.contains(Name) && Versions[Name]->Identity == Old.Identity;
  if (!Confirmed)
    for (Task *Work : Claimed)
      Work->Outcome.reset();
}

/// A fix also changes nothing if #if leaves it out, but then nothing was shown.
/// A marker at each edit tells which of them the preprocessor lets through.
void UnitComparer::dropSkipped(MutableArrayRef<Task> All) {
  StringMap<Task *> Doubtful;
  std::vector<Edit> Markers;
  for (auto [Index, Work] : enumerate(All)) {
    if (Work.HasCode || !Work.changesNothing() || Work.Outcome->Kernels.empty())
      continue;
    std::string Marker = " warplint_marker" + std::to_string(Index) + "_ ";
    Doubtful[StringRef(Marker).trim()] = &Work;
    for (const Edit &E : Work.Affected.Edits)
      Markers.push_back({E.File, E.Offset, 0, Marker});
  }
  std::optional<FileContents> Marked =
      expectedToOptional(editedFiles(Markers, Files));
  if (Markers.empty() || !Marked)
    return;
  Marked->insert(Unsaved.begin(), Unsaved.end());
  if (auto Text = expectedToOptional(Compiler.preprocess(*Original, *Marked)))
    for (const auto &[Marker, Work] : Doubtful)
      if (!StringRef(*Text).contains(Marker))
        Work->Outcome->Kernels.clear();
}

size_t UnitComparer::batchSize(Tasks All) const {
  size_t Limit = std::clamp<size_t>(
      divideCeil(All.size(), Workers.getMaxConcurrency()),
      All.front()->Fixes->DeviceCodeOnly ? ParallelBatchOfRewrites
                                         : ParallelBatch,
      LargestBatch);
  return divideCeil(All.size(), divideCeil(All.size(), Limit));
}

std::vector<UnitOutcome>
UnitComparer::compare(ArrayRef<const CodeVariant *> Variants) {
  ThreadPoolTaskGroup Group(Workers);
  std::string Problem;
  Group.async([&] { Problem = toString(readOriginal()); });
  Group.wait();
  if (!Problem.empty())
    return std::vector<UnitOutcome>(Variants.size(), {Problem});

  std::vector<Task> All(Variants.size());
  std::vector<Task *> Batched;
  for (auto [Work, Fixes] : zip(All, Variants)) {
    Work.Fixes = Fixes;
    std::vector<Edit> Edits = Fixes->Edits;
    if (Fixes->DeviceCodeOnly)
      erase_if(Edits,
               [&](const Edit &E) { return Outline->isInHostFunction(E); });
    Work.Affected = Outline->reachOf(Edits);
    if (Work.Affected.Edits.empty())
      pairKernels(Work, *Original, {});
    // Under -rdc, callers may be in other units, which are not copied.
    else if (Work.Affected.CanCopy &&
             (LinkPartners.empty() || Work.Affected.Names.empty()))
      Batched.push_back(&Work);
  }
  if (Batched.size() >= SmallestBatch) {
    size_t Size = batchSize(Batched);
    for (size_t First = 0; First < Batched.size(); First += Size)
      Group.async([&, First] {
        compareInBatches(Tasks(Batched).drop_front(First).take_front(Size));
      });
    Group.wait();
    Group.async([&] { confirmUnchanged(Batched); });
    Group.wait();
  }
  for (Task &Work : All)
    if (!Work.Outcome)
      Group.async([&] { compareAlone(Work); });
  Group.wait();
  Group.async([&] { dropSkipped(All); });
  Group.wait();

  std::vector<UnitOutcome> Outcomes;
  Outcomes.reserve(All.size());
  for (Task &Work : All)
    Outcomes.emplace_back(std::move(*Work.Outcome)).Caveat = LinkCaveat;
  return Outcomes;
}

} // namespace warplint
