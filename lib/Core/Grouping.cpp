#include "Core/Grouping.h"
#include "Core/Patch.h"
#include "Core/Repeats.h"
#include "Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <set>

using namespace llvm;

namespace warplint {

/// A group lists this many of its other lines as related places.
constexpr size_t MaxRelatedLines = 8;

/// A function that several kernels call, or none, is a group of its own.
static StringRef scopeOf(const Finding &F) {
  return F.Kernels.size() == 1 ? F.Kernels.front() : F.Function;
}

static bool canJoinGroup(const Finding &F) {
  return !F.Cause.empty() && F.Candidates.size() == 1 && !F.fix().Launch &&
         (!F.verdict() || !F.VerdictOfGroup.empty());
}

static std::vector<std::string>
unionOf(ArrayRef<Finding> Members, std::vector<std::string> Finding::*Names) {
  std::set<std::string> All;
  for (const Finding &Member : Members)
    All.insert((Member.*Names).begin(), (Member.*Names).end());
  return {All.begin(), All.end()};
}

static Candidate jointFix(ArrayRef<Finding> Members) {
  Candidate Joint = Members.front().fix();
  Patch All;
  std::set<Condition> Conditions;
  for (const Finding &Member : Members) {
    All.add(Member.fix());
    Conditions.insert(Member.fix().Conditions.begin(),
                      Member.fix().Conditions.end());
  }
  Joint.Conditions.assign(Conditions.begin(), Conditions.end());
  Joint.Edits.clear();
  for (const auto &[File, Edits] : All.editsByFile())
    append_range(Joint.Edits, Edits);
  Joint.Summary +=
      formatv(", and likewise in {0} more places", Members.size() - 1);
  return Joint;
}

static std::vector<RelatedPlace> otherLines(ArrayRef<Finding> Members) {
  std::vector<RelatedPlace> Places;
  for (auto [Previous, Next] : zip(Members, Members.drop_front()))
    if (Next.Line != Previous.Line && Places.size() < MaxRelatedLines)
      Places.push_back({Next.File, Next.Line, Next.Column, "also here"});
  return Places;
}

static Finding groupOf(std::vector<Finding> Members) {
  Finding Group = Members.front();
  std::string Identities;
  for (const Finding &Member : Members) {
    Group.Level = std::max({Group.Level, Member.Level, Member.GroupLevel});
    Group.LoopDepth = std::max(Group.LoopDepth, Member.LoopDepth);
    Group.MayRepeat |= Member.MayRepeat;
    Identities += Member.Fingerprint;
  }
  Group.Fingerprint = contentHash(Identities);
  Group.Message = formatv("in {0} places of '{1}', {2}", Members.size(),
                          scopeOf(Group), Group.Cause);
  Group.Units = unionOf(Members, &Finding::Units);
  Group.OtherUnits = unionOf(Members, &Finding::OtherUnits);
  Group.Kernels = unionOf(Members, &Finding::Kernels);
  Group.Related = otherLines(Members);
  Group.fix() = jointFix(Members);
  if (std::exchange(Group.VerdictOfGroup, "") != Group.Fingerprint)
    Group.verdict().reset();
  Group.Members = std::move(Members);
  return Group;
}

static void forgetGroupVerdict(Finding &F) {
  if (!std::exchange(F.VerdictOfGroup, "").empty())
    F.verdict().reset();
}

/// The positions of the findings that would share a group. One whose edits
/// touch another's stays out.
static std::vector<std::vector<size_t>> findGroups(ArrayRef<Finding> Findings) {
  struct Gathered {
    std::vector<size_t> Positions;
    Patch Edits;
  };
  using Key =
      std::tuple<StringRef, StringRef, StringRef, StringRef, Applicability>;
  std::map<Key, Gathered> ByKey;
  for (auto [Position, F] : enumerate(Findings)) {
    if (!canJoinGroup(F))
      continue;
    Gathered &Group =
        ByKey[{F.Check, F.Cause, F.File, scopeOf(F), F.fix().Safety}];
    if (Group.Edits.add(F.fix()))
      Group.Positions.push_back(Position);
  }
  std::vector<std::vector<size_t>> Groups;
  for (auto &[Shared, Group] : ByKey)
    if (Group.Positions.size() >= MinGroupSize)
      Groups.push_back(std::move(Group.Positions));
  return Groups;
}

void groupFindings(std::vector<Finding> &Findings) {
  ungroupFindings(Findings);
  std::vector<bool> IsFolded(Findings.size());
  for (const std::vector<size_t> &Positions : findGroups(Findings)) {
    std::vector<Finding> Members;
    for (size_t Position : Positions) {
      Members.push_back(std::move(Findings[Position]));
      IsFolded[Position] = Position != Positions.front();
    }
    Findings[Positions.front()] = groupOf(std::move(Members));
  }
  std::vector<Finding> Kept;
  for (auto [F, Folded] : zip(Findings, IsFolded)) {
    if (Folded)
      continue;
    for_each(F.Members, forgetGroupVerdict);
    forgetGroupVerdict(Kept.emplace_back(std::move(F)));
  }
  Findings = std::move(Kept);
  foldRepeats(Findings);
}

void ungroupFindings(std::vector<Finding> &Findings) {
  unfoldRepeats(Findings);
  if (all_of(Findings, [](const Finding &F) { return F.Members.empty(); }))
    return;
  std::vector<Finding> Single;
  for (Finding &F : Findings) {
    if (F.Members.empty()) {
      Single.push_back(std::move(F));
      continue;
    }
    for (Finding &Member : F.Members) {
      Member.verdict() = F.verdict();
      Member.VerdictOfGroup = F.verdict() ? F.Fingerprint : "";
      Single.push_back(std::move(Member));
    }
  }
  stable_sort(Single, [](const Finding &A, const Finding &B) {
    return std::tie(A.File, A.Line, A.Column, A.Check) <
           std::tie(B.File, B.Line, B.Column, B.Check);
  });
  Findings = std::move(Single);
}

} // namespace warplint
