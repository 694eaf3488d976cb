#include "Core/Builds.h"
#include "Support/Json.h"
#include "Support/Text.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include <map>
#include <set>

using namespace llvm;

namespace warplint {
namespace {

struct Reader {
  const BuildRecord *Whole;
  const FileUse *Part;

  bool uses(unsigned Line) const {
    return holdsAll(Part->Used, Line, Line + 1);
  }
  bool compiles(const Edit &Change) const {
    return !liesIn(Part->Dormant, Change);
  }
  bool runs(const Edit &Change) const {
    return compiles(Change) && !liesIn(Part->Idle, Change);
  }
  static bool liesIn(const Intervals &Bytes, const Edit &Change) {
    return holdsAll(Bytes, Change.Offset,
                    Change.Offset + std::max(Change.Length, 1U));
  }
};

using EditKey = std::tuple<unsigned, unsigned, StringRef, StringRef>;
using EditSet = std::set<EditKey>;

EditKey keyOf(const Edit &E) {
  return {E.Offset, E.Length, E.File, E.Replacement};
}

class BuildIndex {
public:
  explicit BuildIndex(ArrayRef<BuildRecord> Builds);

  ArrayRef<Reader> readersOf(StringRef File) const {
    auto Found = Readers.find(File);
    if (Found == Readers.end())
      return {};
    return Found->second;
  }
  /// Lowers \p Fix to what all builds agree on. Fails if one objects.
  bool approve(const Finding &F, Candidate &Fix) const;

private:
  /// For each build, the edits of \p Fix that it has a say in.
  std::map<const BuildRecord *, EditSet> votersOn(const Finding &F,
                                                  const Candidate &Fix) const;
  const Candidate *consentOf(const BuildRecord *Voter, const EditKey &Change,
                             StringRef Key, const EditSet &Whole) const;
  /// Fixing has its own rule for the units of \p F.
  bool hasPartialIncluder(StringRef File, const Finding &F) const {
    auto Found = PartialIncluders.find(File);
    return Found != PartialIncluders.end() &&
           any_of(Found->second, [&](StringRef Unit) {
             return !binary_search(F.Units, Unit);
           });
  }

  StringMap<std::vector<Reader>> Readers;
  std::multimap<std::pair<const BuildRecord *, EditKey>, const Candidate *>
      Consents;
  StringSet<> HiddenLaunches;
  StringMap<std::set<StringRef>> PartialIncluders;
};

BuildIndex::BuildIndex(ArrayRef<BuildRecord> Builds) {
  for (const BuildRecord &Each : Builds) {
    for (const FileUse &Use : Each.Files)
      Readers[Use.File].push_back({&Each, &Use});
    for (const Candidate &Fix : Each.Consents)
      for (const Edit &Change : Fix.Edits)
        Consents.insert({{&Each, keyOf(Change)}, &Fix});
    HiddenLaunches.insert_range(Each.HiddenLaunches);
    for (const std::string &Header : Each.MayInclude)
      PartialIncluders[Header].insert(Each.Unit);
  }
}

std::map<const BuildRecord *, EditSet>
BuildIndex::votersOn(const Finding &F, const Candidate &Fix) const {
  // A rewrite is proposed only where its kernel is launched.
  bool IsRewrite = StringRef(F.Check).starts_with("rewrite-");
  std::set<const BuildRecord *> Launchers;
  for (const Reader &Each : readersOf(F.File))
    if (IsRewrite && Each.uses(F.Line))
      Launchers.insert(Each.Whole);

  std::map<const BuildRecord *, EditSet> Voters;
  for (const Edit &Change : Fix.Edits)
    for (const Reader &Each : readersOf(Change.File))
      if (Each.compiles(Change) && (!IsRewrite || Launchers.count(Each.Whole)))
        Voters[Each.Whole].insert(keyOf(Change));
  return Voters;
}

/// A consent counts only if all that it asks for is done.
const Candidate *BuildIndex::consentOf(const BuildRecord *Voter,
                                       const EditKey &Change, StringRef Key,
                                       const EditSet &Whole) const {
  auto IsDone = [&](const Edit &Asked) { return Whole.count(keyOf(Asked)); };
  for (const Candidate *Asked :
       make_second_range(make_range(Consents.equal_range({Voter, Change}))))
    if (Asked->Key == Key && all_of(Asked->Edits, IsDone))
      return Asked;
  return nullptr;
}

void lowerTo(Candidate &Fix, const Candidate &Other) {
  Fix.Safety = std::max(Fix.Safety, Other.Safety);
  if (all_of(Other.Conditions, [&](const Condition &Needed) {
        return is_contained(Fix.Conditions, Needed);
      }))
    return;
  append_range(Fix.Conditions, Other.Conditions);
  sort(Fix.Conditions);
  Fix.Conditions.erase(llvm::unique(Fix.Conditions), Fix.Conditions.end());
}

bool BuildIndex::approve(const Finding &F, Candidate &Fix) const {
  StringRef Kernel = withoutScope(F.Function);
  if (Fix.Launch && HiddenLaunches.contains(Kernel))
    return false;
  EditSet Whole;
  for (const Edit &Change : Fix.Edits)
    Whole.insert(keyOf(Change));
  for (auto &[Voter, Open] : votersOn(F, Fix))
    while (!Open.empty()) {
      const Candidate *Asked = consentOf(Voter, *Open.begin(), Fix.Key, Whole);
      if (!Asked)
        return false;
      lowerTo(Fix, *Asked);
      for (const Edit &Change : Asked->Edits)
        Open.erase(keyOf(Change));
    }
  if (any_of(Fix.Edits, [&](const Edit &Change) {
        return hasPartialIncluder(Change.File, F);
      }))
    lowerTo(Fix,
            {Applicability::Unsafe,
             "",
             {{ConditionKind::OtherBuilds,
               "it also suits the includers that were read only in part"}}});
  return true;
}

void addOtherUnits(Finding &F, const BuildIndex &Index) {
  std::set<std::string> Others(F.OtherUnits.begin(), F.OtherUnits.end());
  for (const Candidate &Fix : F.Candidates)
    for (const Edit &Change : Fix.Edits)
      for (const Reader &Each : Index.readersOf(Change.File))
        if (Each.runs(Change))
          Others.insert(Each.Whole->Unit);
  for (const std::string &Unit : F.Units)
    Others.erase(Unit);
  F.OtherUnits.assign(Others.begin(), Others.end());
}

} // namespace

bool holdsAll(const Intervals &Set, unsigned Begin, unsigned End) {
  auto Next = upper_bound(Set, Begin);
  return (Next - Set.begin()) % 2 == 1 && Next != Set.end() && End <= *Next;
}

void dropBystanders(std::vector<Finding> &Findings,
                    ArrayRef<BuildRecord> Builds) {
  BuildIndex Index(Builds);
  erase_if(Findings, [&](const Finding &F) {
    bool IsUsedElsewhere = false;
    for (const Reader &Each : Index.readersOf(F.File))
      if (Each.uses(F.Line)) {
        if (is_contained(F.Units, Each.Whole->Unit))
          return false;
        IsUsedElsewhere = true;
      }
    return IsUsedElsewhere && !F.Units.empty();
  });
}

void applyVetoes(std::vector<Finding> &Findings, ArrayRef<BuildRecord> Builds) {
  BuildIndex Index(Builds);
  for (Finding &F : Findings) {
    std::vector<Candidate> Approved;
    for (Candidate &Fix : F.Candidates)
      if (Fix.Edits.empty() || Index.approve(F, Fix))
        Approved.push_back(Fix);
    // The outcome is worded as if the objector had asked for another edit.
    if (Approved.empty())
      Approved = joinCandidates(F.Candidates,
                                {{Applicability::Manual, F.fix().Summary}});
    F.Candidates = std::move(Approved);
    addOtherUnits(F, Index);
  }
}

void mapJson(JsonFields &Fields, FileUse &Use) {
  Fields.path("file", Use.File);
  Fields.unlessEmpty("dormant", Use.Dormant);
  Fields.unlessEmpty("used", Use.Used);
  Fields.unlessEmpty("idle", Use.Idle);
}

void mapJson(JsonFields &Fields, BuildRecord &Reader) {
  Fields.path("unit", Reader.Unit);
  Fields.required("files", Reader.Files);
  Fields.unlessEmpty("consents", Reader.Consents);
  Fields.unlessEmpty("hidden_launches", Reader.HiddenLaunches);
  if (Fields.isReading() || !Reader.MayInclude.empty())
    Fields.paths("may_include", Reader.MayInclude);
}

} // namespace warplint
