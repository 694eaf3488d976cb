#include "Checks/FixDecision.h"
#include "Core/Patch.h"
#include "Edit/EditReach.h"

using namespace clang;

namespace warplint {

constexpr size_t MaxSummaryLength = 160;

/// A macro that this build defines as nothing, and that the edits leave out.
static StringRef droppedMacro(const Offer &Own, EditedUnit &Unit) {
  for (const FixBuilder::Change &Edit : Own.Changes)
    for (const RawToken &Token : Unit.written().tokens(Edit.Where))
      if (Token.Kind == tok::raw_identifier &&
          Unit.reach().Definitions.isEmpty(Token.Text) &&
          llvm::none_of(Own.Changes, [&](auto &Any) {
            return StringRef(Any.Text).contains(Token.Text);
          }))
        return Token.Text;
  return "";
}

/// Whether another build may compile some of the edits without the others. A
/// rewrite of a whole function has its own rules.
static bool spansBranches(const ReportedUse &Use, const Offer &Own,
                          EditedUnit &Unit) {
  std::optional<Span> Whole = fileTextOf(Use.Function->getSourceRange(), Unit);
  if (!Whole || Use.Source->Code == Use.Function->getBody())
    return false;
  SmallVector<Span> Inside;
  for (const FixBuilder::Change &Edit : Own.Changes)
    if (Whole->contains(Edit.Where))
      Inside.push_back(Edit.Where);
  UnreadText &Unread = Unit.reach().Unread;
  return Inside.size() > 1 &&
         (Unread.hasBranchIn(
              {Whole->File, Inside.front().Begin, Inside.back().End}) ||
          Unread.isHiddenFrom(Inside.front(), Inside.back()));
}

/// What the edits rest on that another build may define differently.
static std::string buildDependence(const ReportedUse &Use, const Offer &Own,
                                   EditedUnit &Unit) {
  BuildDependence &Builds =
      Own.Fix->needsValues() ? Unit.reach().OnValues : Unit.reach().OnTypes;
  const Stmt *Code = Use.Source->Code;
  SourceLocation Anchor = anchorOf(Code);
  std::string Found = Builds.inTextAround(
      Unit.written().locate(Code->getSourceRange(), Anchor).value_or(Use.Place),
      Anchor);
  for (const FixBuilder::Change &Edit : Own.Changes)
    if (Found.empty() && Edit.Where.Begin != Edit.Where.End)
      Found = Builds.inTextAround(Edit.Where, Edit.Anchor);
  if (const Stmt *Reached = Own.Fix->controlledCode(); Reached && Found.empty())
    Found = Builds.onWayTo(Reached);
  for (const Stmt *Ground : Own.Fix->grounds())
    if (Found.empty())
      Found = Builds.inCode(Ground);
  if (Found.empty() && spansBranches(Use, Own, Unit))
    Found = "the other branches of the '#if' between its edits";
  return Found.empty() ? Builds.inDeclarations(Code) : Found;
}

/// Default arguments and members' initializers run in functions that do not
/// hold their text, and so in more places than can be listed.
static bool liesInFunction(const ReportedUse &Use, EditedUnit &Unit) {
  std::optional<Span> Whole = fileTextOf(Use.Function->getSourceRange(), Unit);
  std::optional<Span> Code = fileTextOf(anchorOf(Use.Source->Code), Unit);
  return !Whole || !Code || Whole->contains(*Code) ||
         Unit.analysis().isWithin(Use.Source->Code, Use.Function->getBody());
}

/// Safety is shown, not assumed: whatever a check has not looked at must be
/// known to be harmless.
static void review(const ReportedUse &Use, const Offer &Own, EditedUnit &Unit,
                   Assessment &Result) {
  if (StringRef Macro = droppedMacro(Own, Unit); !Macro.empty())
    Result.Obstacle =
        ("it would drop '" + Macro + "', which is empty in this build").str();
  // No timing compares what the host computes.
  if (const auto *Host = Use.Function->getAttr<CUDAHostAttr>();
      Host && !Host->isImplicit() &&
      llvm::any_of(Own.Fix->conditions(),
                   std::mem_fn(&Condition::allowsDeviation)))
    Result.Conditions.push_back(hostMayRoundDifferently(Use.Function));
  if (!liesInFunction(Use, Unit))
    Result.assume("it suits all code that uses this initializer");
  if (std::string What = buildDependence(Use, Own, Unit); !What.empty())
    Result.assumeItSuits(What);
  // A rewrite of a whole function has a stricter list of its own.
  if (Use.Source->Code != Use.Function->getBody())
    if (std::string What =
            Unit.reach().Plain.findOther(Use.Source->Code, Use.Function);
        !What.empty())
      Result.assume("it also suits " + What);
  if (Unit.reach().Functions.hasErrors(Use.Function))
    Result.assume(
        "the code that could not be read does not change its meaning");
}

static Assessment assess(const Offer &Wanted, ArrayRef<ReportedUse> Uses,
                         EditedUnit &Unit) {
  if (Wanted.Edits.empty()) {
    StringRef Obstacle = Wanted.Fix->obstacle();
    return {Obstacle.empty() ? "none is known" : Obstacle.str()};
  }
  Assessment Result;
  std::map<std::pair<StringRef, unsigned>, std::vector<Witness>> ByToken;
  for (const ReportedUse &Use : Uses) {
    const Offer *Same = Use.match(Wanted);
    if (Use.Superseded &&
        (!Same || Same->Fix->conditions() != Wanted.Fix->conditions()))
      continue;
    if (!Same)
      return {"other uses of this code need another edit"};
    if (!Use.Superseded) {
      llvm::append_range(Result.Conditions, Same->Fix->conditions());
      review(Use, *Same, Unit, Result);
    }
    for (SourceLocation Anchor : Same->Fix->anchors()) {
      Span Token = Unit.written().spelling(Anchor);
      ByToken[{Unit.pathOf(Token.File), Token.Begin}].push_back(
          {Use.Source->Code, Use.Function, Anchor});
    }
  }
  for (const auto &[Token, Witnesses] : ByToken)
    if (Result.Obstacle.empty())
      Unit.reach().assess(Witnesses, Result);
  return Result;
}

static std::string summaryOf(const ReportedUse &Lead, const Offer &Wanted,
                             const WrittenText &Written) {
  if (!Wanted.Fix->summary().empty())
    return onOneLine(Wanted.Fix->summary());
  Span Hull = Lead.Place;
  std::vector<Edit> Edits;
  for (const FixBuilder::Change &C : Wanted.Changes)
    if (C.Where.File == Hull.File) {
      Hull.Begin = std::min(Hull.Begin, C.Where.Begin);
      Hull.End = std::max(Hull.End, C.Where.End);
    }
  for (const FixBuilder::Change &C : Wanted.Changes)
    if (C.Where.File == Hull.File)
      Edits.push_back({"", C.Where.Begin - Hull.Begin,
                       C.Where.End - C.Where.Begin, C.Text});
  return shortened(
      onOneLine(llvm::cantFail(applyEdits(Written.text(Hull), Edits))),
      MaxSummaryLength);
}

Candidate decideFix(const ReportedUse &Lead, const Offer &Wanted,
                    ArrayRef<ReportedUse> Uses, EditedUnit &Unit) {
  Assessment Reach = assess(Wanted, Uses, Unit);
  if (!Reach.Obstacle.empty()) {
    std::string Advice = Lead.Source->Advice;
    if (Advice.empty())
      Advice = Wanted.Edits.empty() && Wanted.Fix->summary().empty()
                   ? "rewrite it by hand"
                   : summaryOf(Lead, Wanted, Unit.written());
    return {Applicability::Manual,
            Advice + " (no edit, because " + Reach.Obstacle + ")"};
  }
  std::vector<Condition> Conditions;
  for (Condition &Needed : Reach.Conditions)
    if (!Needed.Sentence.empty() && !llvm::is_contained(Conditions, Needed))
      Conditions.push_back(std::move(Needed));
  return {Conditions.empty() ? Applicability::Safe : Applicability::Unsafe,
          summaryOf(Lead, Wanted, Unit.written()),
          Conditions,
          Wanted.Edits,
          Wanted.Fix->key().str(),
          Wanted.Fix->launch()};
}

} // namespace warplint
