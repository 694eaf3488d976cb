#include "Edit/FixBuilder.h"
#include "Edit/EditedUnit.h"
#include "Edit/NameLookup.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace warplint {

FixBuilder::FixBuilder(EditedUnit &Unit, const Stmt *Code)
    : Unit(&Unit), Code(Code), Anchor(anchorOf(Code)) {}

const WrittenText &FixBuilder::written() const { return Unit->written(); }

void FixBuilder::unsafeUnless(const Twine &Sentence, ConditionKind Kind) {
  unsafeUnless(Condition{Kind, Sentence.str()});
}

void FixBuilder::unsafeUnless(Condition Needed) {
  if (!llvm::is_contained(Conditions, Needed))
    Conditions.push_back(std::move(Needed));
}

void FixBuilder::reordersSums(const Twine &Sentence) {
  DeviceAnalysis &Analysis = Unit->analysis();
  auto MayBeFloatSum = [&](const Stmt *S) {
    const auto *Use = dyn_cast<DeclRefExpr>(S);
    return Use && Use->getType()->isFloat32Type() && asVariable(Use) &&
           Analysis.isEverChanged(asVariable(Use));
  };
  // A double that takes a sum of floats moves as far as a float does.
  bool Widens =
      contains(Analysis.functionOf(Code)->getBody(), [&](const Stmt *S) {
        const auto *Cast = dyn_cast<CastExpr>(S);
        return Cast && Cast->getCastKind() == CK_FloatingCast &&
               Cast->getType()->isDoubleType() && contains(Cast, MayBeFloatSum);
      });
  unsafeUnless(Sentence,
               Widens ? ConditionKind::Rounding : ConditionKind::SumOrder);
}

void FixBuilder::giveUp(const Twine &Reason) {
  if (Obstacle.empty())
    Obstacle = Reason.str();
}

std::optional<Span> FixBuilder::locate(SourceRange Range) {
  std::optional<Span> Where = written().locate(Range, Anchor);
  if (!Where)
    giveUp("a macro hides a part of the code");
  return Where;
}

std::string FixBuilder::text(SourceRange Range) {
  std::optional<Span> Where = locate(Range);
  if (Where && written().hasDirective(*Where))
    giveUp("a preprocessor directive lies inside the code");
  return Where ? written().text(*Where).str() : "...";
}

std::string FixBuilder::text(const Stmt *S) {
  return text(S->getSourceRange());
}

bool FixBuilder::isWrittenHere(SourceLocation Token) const {
  return written().locate(Token, Anchor) == written().spelling(Token);
}

/// Another use of the macro may pass anything for a parameter.
Precedence FixBuilder::writtenPrecedence(const Expr *E) const {
  return written().isMacroParameter(E->getSourceRange(), Anchor)
             ? Precedence::Assignment
             : precedenceOf(E);
}

std::string FixBuilder::operand(const Expr *E, Precedence Needed) {
  while (const auto *Parens = dyn_cast<ParenExpr>(E->IgnoreImplicit())) {
    if (!isWrittenHere(Parens->getLParen()) ||
        !isWrittenHere(Parens->getRParen()) ||
        written().isMacroParameter(Parens->getSubExpr()->getSourceRange(),
                                   Anchor))
      break;
    E = Parens->getSubExpr();
  }
  return writtenPrecedence(E) < Needed ? "(" + text(E) + ")" : text(E);
}

std::string FixBuilder::freshName(StringRef Wanted, const Stmt *Owner) {
  SourceLocation At = Owner ? anchorOf(Owner) : Anchor;
  // One text in a macro's body serves all of its uses.
  if (isInMacroBody())
    At = Unit->context().getSourceManager().getSpellingLoc(At);
  return unusedName(Wanted, Unit->analysis().functionOf(Code), At, *Unit);
}

std::string FixBuilder::libraryName(StringRef Name) {
  const FunctionDecl *Function = Unit->analysis().functionOf(Code);
  std::optional<std::string> Spelled = spellLibraryName(Name, Function, *Unit);
  if (!Spelled)
    giveUp("'" + Name + "' has another meaning here");
  else if (mayBeConstantEvaluated(Code, *Unit))
    giveUp("a constexpr function cannot call it");
  if (llvm::is_contained({"min", "max", "rsqrt", "rsqrtf"}, Name) &&
      mayMeetHostCompiler(Function, Anchor, *Unit))
    unsafeUnless("only nvcc compiles this file");
  return Spelled.value_or(Name.str());
}

void FixBuilder::change(Span Where, const Twine &Text, Side Order) {
  if (!written().isUserFile(Where.File))
    return giveUp("the code is not written in a file of the project");
  if (written().hasDirective(Where))
    return giveUp("a preprocessor directive lies inside the code");
  std::string New = Text.str();
  if (StringRef(New).contains("__warplint_"))
    return giveUp(
        "the code is in a dialect of nvcc that an edit cannot repeat");
  if (StringRef Keyword = redefinedKeywordIn(New, *Unit); !Keyword.empty())
    return giveUp("a macro gives '" + Keyword + "' another meaning");
  New = withLineEnds(onOwnLines(keptComments(Where, New) + New, Where), Where);
  Changes.push_back({{Where, std::move(New), Anchor}, Order});
}

/// A directive must start its line, and a directive or a comment must end it.
std::string FixBuilder::onOwnLines(std::string Text, Span Where) const {
  if (isInMacroBody())
    return Text;
  std::string Break = "\n" + written().indentOf(Where).str();
  StringRef Last = StringRef(Text).substr(Text.rfind('\n') + 1).ltrim();
  Span Rest{Where.File, Where.End, written().lineOf(Where.finish()).End};
  if ((Last.starts_with("//") || Last.starts_with("#")) &&
      !written().text(Rest).trim().empty())
    Text = StringRef(Text).rtrim().str() + Break;
  if (StringRef(Text).ltrim(" \t").starts_with("#") && !startsLine(Where))
    Text = Break + Text;
  return Text;
}

std::string FixBuilder::withLineEnds(StringRef Text, Span Where) const {
  std::string Result;
  for (size_t End; (End = Text.find('\n')) != StringRef::npos;) {
    StringRef Line = Text.take_front(End).rtrim('\r');
    Result += Line;
    if (written().isInMacroBody(Anchor) && !Line.ends_with("\\"))
      Result += " \\";
    Result += written().lineEnd(Where);
    Text = Text.drop_front(End + 1);
  }
  return Result + Text.str();
}

/// The comments in \p Where that \p Text does not carry over.
std::string FixBuilder::keptComments(Span Where, StringRef Text) const {
  std::string Kept;
  llvm::StringMap<size_t> Seen;
  for (const RawToken &Token : written().tokens(Where)) {
    if (Token.Kind != tok::comment ||
        ++Seen[Token.Text] <= Text.count(Token.Text))
      continue;
    Kept += Token.Text;
    Kept += Token.Text.starts_with("//")
                ? "\n" + written().indentOf(Where).str()
                : " ";
  }
  return Kept;
}

void FixBuilder::replace(SourceRange Range, const Twine &Text) {
  if (std::optional<Span> Where = locate(Range))
    change(*Where, Text);
}

void FixBuilder::replaceBetween(SourceLocation Left, SourceLocation Right,
                                const Twine &Text) {
  // Each may end, or begin, a macro that is used here.
  std::optional<Span> From = written().locateEnd(Left, Anchor);
  std::optional<Span> To = written().locateStart(Right, Anchor);
  if (!From || !To || From->File != To->File || From->End > To->Begin)
    return giveUp("a macro hides a part of the code");
  change({From->File, From->End, To->Begin}, Text);
}

void FixBuilder::insertBefore(SourceLocation Token, const Twine &Text) {
  if (std::optional<Span> Where = written().locateStart(Token, Anchor))
    return change(*Where, Text, Side::BeforeToken);
  giveUp("a macro hides a part of the code");
}

void FixBuilder::insertAfter(SourceLocation Token, const Twine &Text) {
  if (std::optional<Span> Where = written().locateEnd(Token, Anchor))
    return change(*Where, Text, Side::AfterToken);
  giveUp("a macro hides a part of the code");
}

void FixBuilder::atEachDeclaration(
    const FunctionDecl *Function,
    llvm::function_ref<void(const FunctionDecl *)> Edit) {
  if (const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern())
    Function = Pattern;
  SourceLocation Before = Anchor;
  for (const FunctionDecl *Declaration : Function->redecls()) {
    moveTo(Declaration->getLocation());
    Edit(Declaration);
  }
  moveTo(Before);
}

void FixBuilder::parenthesize(const Expr *E, Precedence Needed) {
  if (writtenPrecedence(E) >= Needed)
    return;
  insertBefore(E->getBeginLoc(), "(");
  insertAfter(E->getEndLoc(), ")");
}

void FixBuilder::setPrecedence(const Expr *E, Precedence Now) {
  DeviceAnalysis &Analysis = Unit->analysis();
  std::optional<Span> Where = locate(E->getSourceRange());
  if (!Where)
    return;
  const Stmt *Parent = writtenParent(E, Analysis);
  // What lies around a macro's body or argument differs from use to use.
  auto IsHere = [&](const Stmt *S) {
    return S && (Anchor.isFileID() || isWrittenHere(anchorOf(S)));
  };
  if (const auto *Parens = dyn_cast_or_null<ParenExpr>(Parent)) {
    const Stmt *Outer = writtenParent(Parens, Analysis);
    if (!isWrittenHere(Parens->getLParen()) ||
        !isWrittenHere(Parens->getRParen()))
      Parent = nullptr;
    else if (IsHere(Outer) && Now >= neededPrecedence(Parens, Outer) &&
             Now > precedenceOf(E) && !isa<UnaryExprOrTypeTraitExpr>(Outer))
      return dropParentheses(Parens);
    else
      return;
  }
  Precedence Needed = precedenceOf(E);
  if (IsHere(Parent))
    Needed = std::min(Needed, neededPrecedence(E, Parent));
  if (Now < Needed) {
    change(Where->start(), "(", Side::BeforeToken);
    change(Where->finish(), ")", Side::AfterToken);
  }
}

void FixBuilder::dropParentheses(const ParenExpr *Parens) {
  std::optional<Span> Outer = locate(Parens->getSourceRange());
  std::optional<Span> Inner = locate(Parens->getSubExpr()->getSourceRange());
  if (!Outer || !Inner)
    return;
  Span Open{Outer->File, Outer->Begin, Inner->Begin};
  Span Close{Outer->File, Inner->End, Outer->End};
  if (written().text(Open).trim() == "(" &&
      written().text(Close).trim() == ")") {
    change(Open, "");
    change(Close, "");
  }
}

void FixBuilder::replaceExpr(const Expr *E, const Twine &Text, Precedence Now) {
  replace(E->getSourceRange(), Text);
  setPrecedence(E, Now);
}

static bool runTogether(char Left, char Right) {
  if (isAsciiIdentifierContinue(Left))
    return isAsciiIdentifierContinue(Right);
  return (Left == Right && StringRef("+-&|/").contains(Left)) ||
         (Left == '/' && Right == '*');
}

/// Keeps `return(x)` from becoming `returnx`, and `a-(-b)` from `a--b`.
void FixBuilder::separateTokens(Change &Edit) const {
  Span Where = Edit.Where;
  StringRef Before = written().text({Where.File, 0, Where.Begin});
  StringRef After = written().text({Where.File, Where.End, Where.End + 1});
  std::string &Text = Edit.Text;
  char Next = After.empty() ? ' ' : After.front();
  if (!Text.empty() && runTogether(Text.back(), Next))
    Text += ' ';
  if (!Before.empty() &&
      runTogether(Before.back(), Text.empty() ? Next : Text.front()))
    Text.insert(0, " ");
}

std::vector<FixBuilder::Change> FixBuilder::finish() {
  for (Braces &Added : AddedBraces)
    Changes.push_back({std::move(Added.Closing), Side::AfterToken});
  AddedBraces.clear();
  // A later insertion encloses the earlier ones, so it comes first before a
  // token and last after one.
  std::vector<const Pending *> Order;
  Order.reserve(Changes.size());
  for (const Pending &Next : Changes)
    Order.push_back(&Next);
  auto Rank = [&](const Pending *P) {
    ptrdiff_t Age = P - Changes.data();
    return std::make_tuple(P->Edit.Where.File, P->Edit.Where.Begin, P->Where,
                           P->Where == Side::BeforeToken ? -Age : Age);
  };
  llvm::sort(Order, [&](auto *A, auto *B) { return Rank(A) < Rank(B); });

  std::vector<Change> Joined;
  const Change *Previous = nullptr;
  for (const Pending *P : Order) {
    const Change &Next = P->Edit;
    // A macro that expands its argument twice asks for one edit twice.
    if (Previous && Previous->Where == Next.Where &&
        Previous->Text == Next.Text && Previous->Anchor != Next.Anchor)
      continue;
    Previous = &Next;
    if (Joined.empty() || Joined.back().Where.File != Next.Where.File ||
        Joined.back().Where.End < Next.Where.Begin) {
      Joined.push_back(Next);
    } else if (Joined.back().Where.End > Next.Where.Begin) {
      giveUp("two of its edits overlap");
    } else {
      Joined.back().Where.End = Next.Where.End;
      Joined.back().Text += Next.Text;
    }
  }
  for (Change &Edit : Joined)
    separateTokens(Edit);
  return Obstacle.empty() ? Joined : std::vector<Change>();
}

std::vector<SourceLocation> FixBuilder::anchors() const {
  llvm::SmallSetVector<SourceLocation, 4> Anchors;
  for (const Pending &P : Changes)
    Anchors.insert(P.Edit.Anchor);
  return {Anchors.begin(), Anchors.end()};
}

} // namespace warplint
