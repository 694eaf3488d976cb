#include "Rewrites/SiteEditor.h"
#include "Analysis/ThreadMap.h"
#include "Rewrites/CodeText.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace warplint {

using Op = Formula::Op;

static Formula unchanged(bool IsGrid, unsigned Axis) {
  return IsGrid ? Formula::grid(Axis) : Formula::block(Axis);
}

static bool anyHasLeaf(ArrayRef<Formula> All, Op Leaf) {
  return llvm::any_of(All, [&](const Formula &F) { return hasLeaf(F, Leaf); });
}

static std::string joinExtents(ArrayRef<std::string> Extents, bool AsDim3) {
  while (Extents.size() > 1 && Extents.back() == "1")
    Extents = Extents.drop_back();
  std::string List = llvm::join(Extents, ", ");
  return AsDim3 || Extents.size() > 1 ? "dim3(" + List + ")" : List;
}

/// Leaves out the conversions and copies that nobody wrote.
static const Expr *asWritten(const Expr *E) {
  for (E = E->IgnoreImplicit();;) {
    const auto *Construct = dyn_cast<CXXConstructExpr>(E);
    if (!Construct || Construct->getParenOrBraceRange().isValid() ||
        !Construct->getNumArgs())
      return E;
    E = Construct->getArg(0)->IgnoreImplicit();
  }
}

static SmallVector<const Expr *, 3> partsOf(const Expr *E) {
  if (E->getType()->isArithmeticType())
    return {E};
  if (const auto *Cast = dyn_cast<CXXFunctionalCastExpr>(E))
    E = Cast->getSubExpr()->IgnoreImplicit();
  const auto *Construct = dyn_cast<CXXConstructExpr>(E);
  SmallVector<const Expr *, 3> Parts;
  // Braces would forbid a narrowing conversion in the new text.
  if (Construct && Construct->getNumArgs() == 3 &&
      !Construct->isListInitialization())
    for (const Expr *Argument : Construct->arguments())
      if (!isa<CXXDefaultArgExpr>(Argument))
        Parts.push_back(Argument->IgnoreImplicit());
  return Parts;
}

SiteEditor::Dimensions SiteEditor::read(const Expr *Passed,
                                        bool MayGoHome) const {
  const Expr *E = asWritten(Passed);
  Dimensions Found{E,
                   How.IsShared ? E->getBeginLoc() : Site.Call->getRParenLoc(),
                   nullptr, partsOf(E), E->getType()->isArithmeticType()};
  return MayGoHome ? homeOf(Found) : Found;
}

/// Moves on to the initializer of the variable that is passed, if it has one.
SiteEditor::Dimensions SiteEditor::homeOf(Dimensions AtLaunch) const {
  const VarDecl *Variable = asVariable(AtLaunch.Whole);
  if (!Variable || !Variable->isLocalVarDecl() ||
      !Variable->hasLocalStorage() || !Variable->getInit() ||
      Variable->getType()->isReferenceType() ||
      Variable->getInitStyle() == VarDecl::ListInit ||
      Unit.analysis().isEverChanged(Variable) || How.Kept.contains(Variable))
    return AtLaunch;
  QualType Type = Variable->getType();
  if (AtLaunch.IsInteger &&
      (!Type->isIntegerType() || Unit.context().getTypeSize(Type) < 32 ||
       Type->getContainedAutoType()))
    return AtLaunch;
  const Expr *Init = asWritten(Variable->getInit());
  Dimensions Home{Init, Variable->getLocation(), Variable, partsOf(Init),
                  Init->getType()->isArithmeticType()};
  return Home.Parts.empty() || isa<InitListExpr, CXXDefaultArgExpr>(Init)
             ? AtLaunch
             : Home;
}

/// A named constant stays in the new text, which then follows a change to it.
std::optional<int64_t> SiteEditor::literalOf(const Formula &Leaf) const {
  if (Leaf.Kind == Op::SharedBytes && !Site.SharedBytes)
    return 0;
  if (Leaf.Kind != Op::Grid && Leaf.Kind != Op::Block)
    return std::nullopt;
  bool IsGrid = Leaf.Kind == Op::Grid;
  const Dimensions &Old = IsGrid ? Grid : Block;
  const Extent &Along =
      (IsGrid ? Site.GridExtents : Site.BlockExtents)[Leaf.Value];
  if (Old.Parts.empty())
    return Along.Value == 1 && !Along.Written ? std::optional<int64_t>(1)
                                              : std::nullopt;
  if (size_t(Leaf.Value) >= Old.Parts.size())
    return 1;
  const auto *Literal =
      dyn_cast<IntegerLiteral>(Old.Parts[Leaf.Value]->IgnoreParens());
  if (!Literal ||
      !(Unit.written().locate(Literal->getSourceRange(), Old.Anchor) ==
        Unit.written().spelling(Literal->getLocation())))
    return std::nullopt;
  return Along.Value.asConstant();
}

Spelled SiteEditor::copy(const Expr *E) {
  if (!E || isa<CXXDefaultArgExpr>(E)) {
    Fix.giveUp("an argument of a launch cannot be seen");
    return {};
  }
  if (!Unit.analysis().isPure(E))
    ++Balance[E];
  if (E->IgnoreImpCasts()->getType()->isFloatingType())
    return {"unsigned(" + Fix.text(E) + ")"};
  for (Precedence Binds : {Precedence::Postfix, Precedence::Unary,
                           Precedence::Multiplicative, Precedence::Additive})
    if (std::string Text = Fix.operand(E, Binds);
        Text == Fix.operand(E, Precedence::Comma) &&
        // A macro may stand for a sum without parentheses.
        (Fix.isWrittenHere(anchorOf(E)) || precedenceOf(E) >= Binds))
      return {Text, Binds};
  return {Fix.operand(E, Precedence::Assignment), Precedence::Assignment};
}

Spelled SiteEditor::leaf(const Formula &Leaf) {
  if (Leaf.Kind == Op::SharedBytes)
    return copy(Site.SharedBytes);
  if (Leaf.Kind != Op::Grid && Leaf.Kind != Op::Block) {
    const Expr *Argument = Site.Arguments[Leaf.Value];
    if (Argument && !Argument->IgnoreImpCasts()->getType()->isIntegerType())
      Fix.giveUp("a launch passes a size that is no integer");
    return copy(Argument);
  }
  const Dimensions &Old = Leaf.Kind == Op::Grid ? Grid : Block;
  if (!Old.Parts.empty())
    return copy(Old.Parts[Leaf.Value]);
  if (isa<CXXConstructExpr>(Old.Whole) &&
      !isa<CXXTemporaryObjectExpr>(Old.Whole))
    Fix.giveUp("a launch gives its shape in braces");
  if (isa<CXXMemberCallExpr>(Old.Whole) &&
      isa_and_nonnull<CXXConversionDecl>(calleeOf(Old.Whole)))
    Fix.giveUp("a launch converts its shape from another class");
  return {copy(Old.Whole).operand(Precedence::Postfix) + "." +
          "xyz"[Leaf.Value]};
}

/// `(n + 255) / 256` gets another divisor, rather than a second division.
std::optional<std::string> SiteEditor::rescaledQuotient(const Formula &New,
                                                        unsigned Axis) {
  if (Axis >= Grid.Parts.size() || New.Operands.empty() ||
      !(New.Operands[0] == Formula::grid(Axis)) ||
      New.Operands[1].Kind != Op::Constant)
    return std::nullopt;
  std::optional<WrittenQuotient> Old =
      asWrittenQuotient(Grid.Parts[Axis], Unit.context());
  const auto *Literal =
      Old ? dyn_cast<IntegerLiteral>(Old->Divisor->IgnoreParenImpCasts())
          : nullptr;
  if (!Literal || !Fix.isWrittenHere(Literal->getLocation()) ||
      !Fix.canReach(Old->Dividend) || !Unit.analysis().isPure(Old->Dividend) ||
      Literal->getType() != Unit.context().IntTy)
    return std::nullopt;
  int64_t Divisor = Literal->getValue().getSExtValue(),
          By = New.Operands[1].Value;
  // The blocks that this leaves out would have had no thread below the bound.
  bool DropsIdleBlocks =
      New.Kind == Op::Multiply && How.Old == OldLaunch::StillWorks &&
      Divisor % By == 0 && Site.block().Extent[Axis] == Divisor &&
      largestValue(How.Change.Block[Axis], Site) * By == Divisor &&
      threadMapOf(Site.Kernel, Unit.analysis()).Axes[Axis].IsCovered;
  if (New.Kind != Op::DivideUp && !DropsIdleBlocks)
    return std::nullopt;
  Divisor = DropsIdleBlocks ? Divisor / By : Divisor * By;
  std::string Items = Fix.operand(Old->Dividend, Precedence::Additive);
  return Divisor == 1
             ? Items
             : llvm::formatv("({0} + {1}) / {2}", Items, Divisor - 1, Divisor)
                   .str();
}

std::string SiteEditor::extent(const Formula &New, const Formula &Old) {
  Formula Simple =
      simplify(New, [&](const Formula &F) { return literalOf(F); });
  if (Old.Kind == Op::Grid)
    if (std::optional<std::string> Text = rescaledQuotient(Simple, Old.Value))
      return *Text;
  return spell(Simple, [&](const Formula &F) { return leaf(F); }).Text;
}

std::string SiteEditor::construct(ArrayRef<Formula> New, bool IsGrid,
                                  bool AsDim3) {
  SmallVector<std::string, 3> Extents;
  for (auto [Axis, Along] : llvm::enumerate(New))
    Extents.push_back(extent(Along, unchanged(IsGrid, Axis)));
  return joinExtents(Extents, AsDim3);
}

/// What must hold for the new launch to be made.
std::string SiteEditor::newLaunchTest() {
  std::vector<std::string> Tests;
  auto Operand = [&](const Formula &Part) {
    return spell(simplify(Part, [&](const Formula &F) { return literalOf(F); }),
                 [&](const Formula &F) { return leaf(F); })
        .operand(Precedence::Unary);
  };
  for (const Multiple &Needed : How.Needs)
    Tests.push_back(Operand(Needed.Value) + " % " + Operand(Needed.Of) +
                    " == 0");
  for (auto [Axis, New] : llvm::enumerate(How.Change.Grid)) {
    if (largestValue(New, Site) <= MaxBlocks[Axis])
      continue;
    Formula Simple =
        simplify(New, [&](const Formula &F) { return literalOf(F); });
    int64_t Limit = MaxBlocks[Axis];
    if (Simple.Kind == Op::Multiply &&
        Simple.Operands[1].Kind == Op::Constant) {
      Limit /= Simple.Operands[1].Value;
      Simple = Formula(Simple.Operands[0]);
    }
    Tests.push_back(spell(Simple, [&](const Formula &F) { return leaf(F); })
                        .operand(Precedence::Additive) +
                    " <= " + std::to_string(Limit));
  }
  return llvm::join(Tests, " && ");
}

/// Puts the declaration that \p TextFor gives for a new name before the launch.
/// Returns the name, or nothing if there is no room for a statement.
std::string
SiteEditor::declare(StringRef Stem,
                    llvm::function_ref<std::string(StringRef)> TextFor) {
  const Stmt *Launch = Site.Call, *Around = Unit.analysis().parentOf(Launch);
  if (isa_and_nonnull<ExprWithCleanups>(Around))
    Launch = Around;
  if (Site.Call->getBeginLoc().isMacroID() ||
      Site.Call->getEndLoc().isMacroID() ||
      !standsAlone(Launch, Unit.analysis()))
    return "";
  std::string Name = unusedName((Stem + "_" + Site.Kernel->getName()).str(),
                                Site.Caller, Site.Call->getRParenLoc(), Unit);
  Edits.push_back({Site.Call->getRParenLoc(), Launch->getSourceRange(),
                   TextFor(Name), nullptr, Launch});
  return Name;
}

/// A name for \p Test, or else the test itself.
std::string SiteEditor::named(const std::string &Test) {
  std::string Name = declare("reshape", [&](StringRef New) {
    return ("const bool " + New + " = " + Test + ";").str();
  });
  return Name.empty() ? Test : Name;
}

void SiteEditor::pack(const Packing &Packed) {
  Grid = read(Site.Grid, false);
  Block = read(Site.Block, false);
  Fix.moveTo(Grid.Anchor);
  auto Old = [&](const Formula &Leaf) {
    return spell(simplify(Leaf, [&](const Formula &F) { return literalOf(F); }),
                 [&](const Formula &F) { return leaf(F); });
  };
  auto Blocks = [&] {
    return Old(Formula::grid(0)).operand(Precedence::Multiplicative);
  };
  std::string Name = declare("packed", [&](StringRef New) -> std::string {
    std::string Most = std::to_string(Packed.Most);
    if (Packed.MaxWidth)
      Most = llvm::formatv(Packed.WidthDivides ? "{0} % {1} == 0 ? {2} : 1"
                                               : "{1} <= {0} ? {2} : 1",
                           Packed.MaxWidth,
                           Old(Formula::block(0)).operand(Precedence::Unary),
                           Packed.Most);
    if (!Packed.DividesGrid)
      return llvm::formatv("const unsigned {0} = {1};", New, Most);
    return llvm::formatv("unsigned {0} = {1};\nwhile ({2} % {0} != 0) --{0};",
                         New, Most, Blocks());
  });
  if (Name.empty())
    return Fix.giveUp("a launch has no room for a statement before it");

  auto Replace = [&](bool IsGrid, unsigned Changed, const std::string &Text) {
    SmallVector<std::string, 3> Extents;
    for (unsigned Axis : {0, 1, 2})
      Extents.push_back(Axis == Changed ? Text
                                        : Old(unchanged(IsGrid, Axis)).Text);
    const Dimensions &In = IsGrid ? Grid : Block;
    add(In, In.Whole, joinExtents(Extents, false));
  };
  Replace(true, 0,
          Packed.DividesGrid
              ? Blocks() + " / " + Name
              : "(" + Blocks() + " + " + Name + " - 1) / " + Name);
  Replace(false, Packed.Along, Name);
}

void SiteEditor::add(const Dimensions &In, const Expr *Replaced,
                     std::string Text) {
  if (!Unit.analysis().isPure(Replaced))
    --Balance[Replaced];
  Edits.push_back(
      {In.Anchor, Replaced->getSourceRange(), std::move(Text), In.Home});
}

void SiteEditor::change(const Dimensions &Old, ArrayRef<Formula> New,
                        bool IsGrid, StringRef Test) {
  SmallVector<unsigned, 3> Changed;
  for (unsigned Axis : {0, 1, 2})
    if (auto Same = [&](const Formula &F) { return literalOf(F); };
        !(simplify(New[Axis], Same) == simplify(unchanged(IsGrid, Axis), Same)))
      Changed.push_back(Axis);
  if (Changed.empty())
    return;
  Fix.moveTo(Old.Anchor);
  if (!Test.empty()) {
    std::string Before = copy(Old.Whole).operand(Precedence::Additive);
    return add(Old, Old.Whole,
               (Test + " ? " + construct(New, IsGrid, true) + " : " +
                (Old.IsInteger ? "dim3(" + Before + ")" : Before))
                   .str());
  }
  if (Old.Parts.empty() || (Old.IsInteger && Changed.back() > 0))
    return add(Old, Old.Whole, construct(New, IsGrid, false));
  for (auto [Axis, Part] : llvm::enumerate(Old.Parts)) {
    bool Grows = Axis + 1 == Old.Parts.size() && Changed.back() > Axis;
    if (!Grows && !llvm::is_contained(Changed, Axis))
      continue;
    std::string Text = extent(New[Axis], unchanged(IsGrid, Axis));
    for (unsigned More = Axis + 1; Grows && More <= Changed.back(); ++More)
      Text += ", " + extent(New[More], unchanged(IsGrid, More));
    add(Old, Part, Text);
  }
}

void SiteEditor::changeSharedBytes() {
  if (How.Change.SharedBytes == Formula::sharedBytes())
    return;
  Fix.moveTo(Site.Call->getRParenLoc());
  if (How.IsShared ||
      (!Site.SharedBytes && !isa<CUDAKernelCallExpr>(Site.Call)))
    return Fix.giveUp("a launch's shared memory cannot be changed");
  std::string Text = extent(How.Change.SharedBytes, Formula::sharedBytes());
  if (Site.SharedBytes)
    return add({nullptr, Site.Call->getRParenLoc()}, Site.SharedBytes, Text);
  SourceRange Last = Block.Whole->getSourceRange();
  if (Edits.empty() || Edits.back().Range != Last)
    Edits.push_back({Block.Anchor, Last, Fix.text(Last)});
  Edits.back().Text += ", " + Text;
}

std::vector<Formula> SiteEditor::folded(std::vector<Formula> New,
                                        bool IsGrid) const {
  for (auto [Axis, Along] : llvm::enumerate(New))
    if (!(Along == unchanged(IsGrid, Axis)))
      Along = simplify(Along, [&](const Formula &F) { return literalOf(F); });
  return New;
}

/// Whether the initializer of \p Home can spell \p New, and its type hold it.
static bool canHold(const VarDecl *Home, ArrayRef<Formula> New, bool IsGrid) {
  auto StaysOne = [&](unsigned Axis) {
    return New[Axis] == unchanged(IsGrid, Axis) ||
           New[Axis] == Formula::constant(1);
  };
  return Home &&
         (!Home->getType()->isIntegerType() || (StaysOne(1) && StaysOne(2))) &&
         !anyHasLeaf(New, Op::SignedArgument) &&
         !anyHasLeaf(New, Op::UnsignedArgument) &&
         !anyHasLeaf(New, Op::SharedBytes);
}

void SiteEditor::reshape() {
  const LaunchChange &Change = How.Change;
  bool Fits = fitsLimits(Change, Site) && How.Needs.empty();
  if (!Fits && How.Old == OldLaunch::Breaks)
    Fix.giveUp("the new grid could exceed CUDA's limits");

  Grid = read(Site.Grid, true);
  Block = read(Site.Block, true);
  std::vector<Formula> NewGrid = folded(Change.Grid, true),
                       NewBlock = folded(Change.Block, false);
  // A variable's initializer can only be written in terms of itself, and the
  // launch must not refer to its old value.
  bool AreApart = Fits && Change.SharedBytes == Formula::sharedBytes() &&
                  !anyHasLeaf(NewGrid, Op::Block) &&
                  !anyHasLeaf(NewBlock, Op::Grid);
  Grid = read(Site.Grid, AreApart && canHold(Grid.Home, NewGrid, true));
  Block = read(Site.Block, AreApart && canHold(Block.Home, NewBlock, false));
  if (!AreApart) {
    NewGrid = Change.Grid;
    NewBlock = Change.Block;
  }

  Fix.moveTo(Grid.Anchor);
  std::string Test = Fits ? "" : named(newLaunchTest());
  change(Grid, NewGrid, true, Test);
  change(Block, NewBlock, false, Test);
  changeSharedBytes();
}

std::vector<SiteEdit> SiteEditor::plan() {
  if (How.Packed)
    pack(*How.Packed);
  else
    reshape();
  for (auto [Code, Copies] : Balance)
    if (Copies)
      Fix.giveUp("a launch has an argument with side effects");
  return std::move(Edits);
}

} // namespace warplint
