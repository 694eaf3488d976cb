#include "Checks/Report.h"

using namespace clang;

namespace warplint {

Report &Report::at(const Stmt *Shown) {
  Part = Shown;
  Place = Shown->getSourceRange();
  Anchor = anchorOf(Shown);
  return *this;
}

Report &Report::at(SourceRange Range, SourceLocation Token) {
  Place = Range;
  Anchor = Token.isValid() ? Token : Range.getBegin();
  return *this;
}

Report &Report::quietly() {
  IsQuiet = true;
  return *this;
}

Report &Report::lower(const Twine &Reason) {
  if (std::exchange(Level, Severity::Note) != Severity::Note)
    Message += ("; " + Reason).str();
  return *this;
}

Report &Report::atMacroUse() {
  ShowAtMacroUse = true;
  return *this;
}

Report &Report::related(SourceLocation Where, const Twine &Text) {
  Related.emplace_back(Where, Text.str());
  return *this;
}

Report &Report::advise(const Twine &Text) {
  Advice = Text.str();
  return *this;
}

Report &Report::fix(FixBuilder Edits) {
  Fixes.push_back(std::move(Edits));
  return *this;
}

Report &Report::groupAs(const Twine &Shared, Severity Least) {
  Cause = Shared.str();
  GroupLevel = Least;
  return *this;
}

Report &Report::gains(double Share, std::optional<Saving> Kind) {
  Gain = Share;
  Saves = Kind;
  return *this;
}

Report &Report::blame(const FunctionDecl *Kernel) {
  Blamed.push_back(Kernel);
  return *this;
}

} // namespace warplint
