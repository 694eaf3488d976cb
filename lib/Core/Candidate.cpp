#include "Core/Candidate.h"
#include "Support/Json.h"
#include <tuple>

using namespace llvm;

namespace warplint {

EnumNames namesOf(Applicability) {
  static constexpr StringLiteral Names[] = {"safe", "unsafe", "manual"};
  return Names;
}

bool operator==(const Edit &A, const Edit &B) {
  return std::tie(A.File, A.Offset, A.Length, A.Replacement) ==
         std::tie(B.File, B.Offset, B.Length, B.Replacement);
}

bool operator==(const CandidateId &A, const CandidateId &B) {
  return std::tie(A.Fingerprint, A.Key) == std::tie(B.Fingerprint, B.Key);
}

bool operator<(const CandidateId &A, const CandidateId &B) {
  return std::tie(A.Fingerprint, A.Key) < std::tie(B.Fingerprint, B.Key);
}

bool Candidate::isExact() const {
  // A file from another program may not say why a fix is unsafe.
  if (Conditions.empty())
    return Safety != Applicability::Unsafe;
  return none_of(Conditions,
                 [](const Condition &C) { return C.allowsDeviation(); });
}

template <class T>
static void unite(std::vector<T> &Kept, const std::vector<T> &Other) {
  if (Kept == Other)
    return;
  append_range(Kept, Other);
  sort(Kept);
  Kept.erase(llvm::unique(Kept), Kept.end());
}

static constexpr StringLiteral Disagree =
    " (no one edit suits every build of it)";

static bool agree(const Candidate &A, const Candidate &B) {
  if (A.Key != B.Key || A.Edits != B.Edits ||
      A.Launch.has_value() != B.Launch.has_value())
    return false;
  return !StringRef(A.Summary).ends_with(Disagree) &&
         !StringRef(B.Summary).ends_with(Disagree) &&
         (!A.Launch || A.Launch->hasSameFormulas(*B.Launch));
}

static Candidate join(Candidate Kept, const Candidate &Other) {
  Kept.Safety = std::max(Kept.Safety, Other.Safety);
  Kept.Summary = std::min(Kept.Summary, Other.Summary);
  unite(Kept.Conditions, Other.Conditions);
  if (Kept.Launch)
    unite(Kept.Launch->Kernels, Other.Launch->Kernels);
  mergeVerdicts(Kept.Outcome, Other.Outcome);
  return Kept;
}

/// Shards join their own findings first, so grouping must not matter here.
std::vector<Candidate> joinCandidates(ArrayRef<Candidate> A,
                                      ArrayRef<Candidate> B) {
  std::vector<Candidate> Joined;
  for (const Candidate &Ours : A)
    for (const Candidate &Theirs : B)
      if (agree(Ours, Theirs))
        Joined.push_back(join(Ours, Theirs));
  if (Joined.empty()) {
    StringRef SummaryA = A.front().Summary, SummaryB = B.front().Summary;
    SummaryA.consume_back(Disagree);
    SummaryB.consume_back(Disagree);
    Joined.push_back({Applicability::Manual,
                      (std::min(SummaryA, SummaryB) + Disagree).str()});
  }
  for (Candidate &C : Joined)
    if (C.Safety == Applicability::Manual &&
        (A.front().Outcome || B.front().Outcome))
      C.Outcome = Verdict{VerdictKind::Unverified, "the fix has no edit"};
  return Joined;
}

void mapJson(JsonFields &Fields, Edit &E) {
  Fields.path("file", E.File);
  Fields.required("offset", E.Offset);
  Fields.required("length", E.Length);
  Fields.required("replacement", E.Replacement);
}

void mapJson(JsonFields &Fields, Candidate &C) {
  Fields.unlessEmpty("key", C.Key);
  Fields.required("applicability", C.Safety);
  Fields.field("summary", C.Summary);
  std::string Sentence = sentenceOf(C.Conditions);
  Fields.field("condition", Sentence);
  Fields.unlessEmpty("conditions", C.Conditions);
  if (Fields.isReading() && C.Conditions.empty() && !Sentence.empty())
    C.Conditions = {{ConditionKind::Unstated, Sentence}};
  Fields.field("edits", C.Edits);
  Fields.field("launch", C.Launch);
  Fields.field("verdict", C.Outcome);
}

void mapCandidateIds(JsonFields &Fields, std::vector<CandidateId> &Ids) {
  std::vector<std::string> Fingerprints, Keys;
  for (const CandidateId &Id : Ids) {
    Fingerprints.push_back(Id.Fingerprint);
    Keys.push_back(Id.Key);
  }
  if (all_of(Keys, [](const std::string &Key) { return Key.empty(); }))
    Keys.clear();
  Fields.required("fingerprints", Fingerprints);
  Fields.unlessEmpty("keys", Keys);
  if (!Fields.isReading())
    return;
  if (!Keys.empty() && Keys.size() != Fingerprints.size())
    return Fields.fail("keys", "must have one key for each fingerprint");
  Keys.resize(Fingerprints.size());
  for (auto [Fingerprint, Key] : zip(Fingerprints, Keys))
    Ids.push_back({Fingerprint, Key});
}

} // namespace warplint
