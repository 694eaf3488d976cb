#include "Core/Finding.h"
#include "Core/Grouping.h"
#include "Support/Files.h"
#include "Support/Json.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include <tuple>

using namespace llvm;

namespace warplint {

EnumNames namesOf(Severity) {
  static constexpr StringLiteral Names[] = {"note", "warning", "error"};
  return Names;
}

void Finding::lower(StringRef Reason) {
  Level = GroupLevel = Severity::Note;
  MayRepeat = false;
  for (std::string *Words : {&Message, &Cause})
    if (!Words->empty())
      *Words += ("; " + Reason).str();
}

static auto placeOf(const Finding &F) {
  return std::tie(F.File, F.Line, F.Column, F.Check);
}

/// Of the findings at one place, the gravest comes first and lends its words.
static bool comesBefore(const Finding &A, const Finding &B) {
  if (placeOf(A) != placeOf(B))
    return placeOf(A) < placeOf(B);
  return std::tie(B.Level, B.LoopDepth, A.Message, A.Function, A.Units) <
         std::tie(A.Level, A.LoopDepth, B.Message, B.Function, B.Units);
}

void mergeFindings(std::vector<Finding> &Findings) {
  ungroupFindings(Findings);
  stable_sort(Findings, comesBefore);
  std::vector<Finding> Merged;
  for (Finding &F : Findings) {
    if (Merged.empty() || placeOf(Merged.back()) != placeOf(F)) {
      Merged.push_back(std::move(F));
      continue;
    }
    Finding &Kept = Merged.back();
    append_range(Kept.Units, F.Units);
    append_range(Kept.OtherUnits, F.OtherUnits);
    append_range(Kept.Kernels, F.Kernels);
    Kept.GroupLevel = std::max(Kept.GroupLevel, F.GroupLevel);
    if (Kept.VerdictOfGroup != F.VerdictOfGroup) {
      // Verdicts on different groups say nothing about each other.
      Kept.verdict() = F.verdict() = std::nullopt;
      Kept.VerdictOfGroup.clear();
    }
    Kept.Candidates = joinCandidates(Kept.Candidates, F.Candidates);
  }
  for (Finding &F : Merged)
    for (std::vector<std::string> *Names :
         {&F.Units, &F.OtherUnits, &F.Kernels}) {
      sort(*Names);
      Names->erase(llvm::unique(*Names), Names->end());
    }
  Findings = std::move(Merged);
}

void assignFingerprints(std::vector<Finding> &Findings, StringRef Root) {
  StringMap<unsigned> Seen;
  for (Finding &F : Findings) {
    // Formatters split and join tokens such as ">>", so spaces do not count.
    std::string Code = F.Tokens;
    erase(Code, ' ');
    std::string Key =
        join_items('\n', F.Check, displayPath(F.File, Root), F.Function, Code);
    F.Fingerprint = contentHash(Key + "\n" + utostr(Seen[Key]++));
  }
}

void mapJson(JsonFields &Fields, RelatedPlace &Place) {
  Fields.path("file", Place.File);
  Fields.required("line", Place.Line);
  Fields.required("column", Place.Column);
  Fields.required("message", Place.Message);
}

/// For findings that were stored without their kind.
static CheckKind kindOfFoundingCheck(StringRef Check) {
  if (Check == "cuda-divergent-barrier" || Check == "cuda-index-overflow")
    return CheckKind::Correctness;
  return Check == "cuda-shift-for-multiply" ? CheckKind::Style
                                            : CheckKind::Speed;
}

/// "fix" and "verdict" are those of the preferred candidate. "candidates" lists
/// them all, if there are several.
static void mapCandidates(JsonFields &Fields, Finding &F) {
  Candidate Preferred = F.fix();
  std::optional<Verdict> Outcome = std::exchange(Preferred.Outcome, {});
  Fields.required("fix", Preferred);
  Fields.field("verdict", Outcome);
  if (Fields.isReading()) {
    Preferred.Outcome = std::move(Outcome);
    F.fix() = std::move(Preferred);
  }
  if (Fields.isReading() || F.Candidates.size() > 1)
    Fields.field("candidates", F.Candidates);
  if (F.Candidates.empty())
    Fields.fail("candidates", "must not be empty");
}

void mapJson(JsonFields &Fields, Finding &F) {
  Fields.required("check", F.Check);
  if (Fields.isReading())
    F.Kind = kindOfFoundingCheck(F.Check);
  Fields.field("kind", F.Kind);
  Fields.required("severity", F.Level);
  Fields.path("file", F.File);
  Fields.required("line", F.Line);
  Fields.required("column", F.Column);
  if (Fields.isReading())
    std::tie(F.EndLine, F.EndColumn) = std::tie(F.Line, F.Column);
  Fields.field("end_line", F.EndLine);
  Fields.field("end_column", F.EndColumn);
  Fields.required("message", F.Message);
  Fields.field("function", F.Function);
  if (Fields.isReading() || F.InMacro)
    Fields.field("in_macro", F.InMacro);
  Fields.field("loop_depth", F.LoopDepth);
  Fields.field("source_line", F.SourceLine);
  Fields.field("tokens", F.Tokens);
  Fields.field("fingerprint", F.Fingerprint);
  Fields.paths("units", F.Units);
  if (Fields.isReading() || !F.OtherUnits.empty())
    Fields.paths("other_units", F.OtherUnits);
  Fields.unlessEmpty("related", F.Related);
  Fields.unlessEmpty("kernels", F.Kernels);
  mapCandidates(Fields, F);
  Fields.unlessEmpty("cause", F.Cause);
  if (!F.Cause.empty())
    Fields.field("group_severity", F.GroupLevel);
  Fields.unlessEmpty("members", F.Members);
  if (Fields.isReading() || F.MayRepeat)
    Fields.field("may_repeat", F.MayRepeat);
  if (Fields.isReading() || F.Repeats)
    Fields.field("repeats", F.Repeats);
}

} // namespace warplint
