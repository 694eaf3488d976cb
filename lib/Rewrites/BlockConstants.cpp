#include "Rewrites/BlockConstants.h"
#include "Analysis/ThreadMap.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace warplint {

bool mayHaveUnreadUses(const VarDecl *Variable, EditedUnit &Unit) {
  const WrittenText &Written = Unit.written();
  const auto *Function =
      cast<FunctionDecl>(Variable->getParentFunctionOrMethod());
  std::optional<Span> Body = Written.locate(
      Function->getBody()->getSourceRange(), Variable->getLocation());
  Span Name = Written.spelling(Variable->getLocation());
  if (!Body || !Body->contains(Name))
    return Body && Written.hasDirective(*Body);
  std::set<unsigned> Read;
  for (const Expr *Use : Unit.analysis().usesOf(Variable))
    Read.insert(Written.spelling(Use->getExprLoc()).Begin);
  int Depth = 0;
  bool IsMember = false;
  for (const RawToken &Token :
       Written.tokens({Name.File, Name.End, Body->End})) {
    Depth += (Token.Kind == tok::l_brace) - (Token.Kind == tok::r_brace);
    if (Depth < 0)
      break;
    if (Token.Text == Variable->getName() && !IsMember &&
        !Read.count(Token.Where.Begin))
      return true;
    IsMember = Token.Kind == tok::period || Token.Kind == tok::arrow;
  }
  return false;
}

namespace {

/// Follows the size of a block back to its number, and forward to all uses.
class ConstantTracer {
public:
  explicit ConstantTracer(EditedUnit &Unit)
      : Unit(Unit), Analysis(Unit.analysis()) {}

  bool trace(const LaunchSite &Site, unsigned Axis, int64_t Threads);
  bool areAllUsesExplained() const;

  std::map<SourceLocation, int64_t> Numbers;

private:
  const Expr *follow(const Expr *E);
  bool passes(const Expr *Dimensions, const Expr *Extent, unsigned Axis);

  EditedUnit &Unit;
  DeviceAnalysis &Analysis;
  /// The variables that change, with a bit for each axis of a `dim3` that does.
  llvm::SmallMapVector<const VarDecl *, unsigned, 4> Changed;
  llvm::SmallPtrSet<const Stmt *, 16> Explained;
};

/// Steps through the locals that only name \p E's value.
const Expr *ConstantTracer::follow(const Expr *E) {
  for (unsigned Steps = 0; Steps < 8; ++Steps) {
    const VarDecl *Variable = asVariable(E);
    if (!Variable || !Variable->isLocalVarDecl() ||
        !Variable->hasLocalStorage() || !Variable->getInit() ||
        !Variable->getType()->isIntegerType() ||
        Unit.context().getTypeSize(Variable->getType()) < 32 ||
        Analysis.isEverChanged(Variable))
      break;
    Changed[Variable] = 1;
    Explained.insert(E->IgnoreParenImpCasts());
    E = Variable->getInit();
  }
  return E->IgnoreParenImpCasts();
}

/// Whether the launch has \p Extent in itself, or in the one `dim3` it names.
bool ConstantTracer::passes(const Expr *Dimensions, const Expr *Extent,
                            unsigned Axis) {
  if (!Extent || Analysis.isWithin(Extent, Dimensions))
    return Extent;
  return contains(Dimensions, [&](const Stmt *S) {
    const VarDecl *Variable =
        isa<DeclRefExpr>(S) ? asVariable(cast<Expr>(S)) : nullptr;
    if (!Variable || !Variable->isLocalVarDecl() || !Variable->getInit() ||
        !Analysis.isWithin(Extent, Variable->getInit()) ||
        Analysis.isEverChanged(Variable))
      return false;
    Changed[Variable] |= 1U << Axis;
    Explained.insert(S);
    return true;
  });
}

bool ConstantTracer::trace(const LaunchSite &Site, unsigned Axis,
                           int64_t Threads) {
  const Expr *Size = Site.BlockExtents[Axis].Written,
             *Blocks = Site.GridExtents[Axis].Written;
  if (!passes(Site.Block, Size, Axis) || !passes(Site.Grid, Blocks, Axis))
    return false;
  const Expr *Number = follow(Size);
  std::optional<WrittenQuotient> Quotient =
      asWrittenQuotient(follow(Blocks), Unit.context());
  if (!isa<IntegerLiteral>(Number) || Number->getExprLoc().isMacroID() ||
      !Quotient)
    return false;
  const auto *Member =
      dyn_cast<MemberExpr>(Quotient->Divisor->IgnoreParenImpCasts());
  const VarDecl *Block = Member ? asVariable(Member->getBase()) : nullptr;
  bool DividesBySize = Block ? Block->getInit() &&
                                   Analysis.isWithin(Size, Block->getInit()) &&
                                   Member->getMemberDecl()->getName() ==
                                       StringRef("xyz").substr(Axis, 1)
                             : follow(Quotient->Divisor) == Number;
  // The divisor is also added to the dividend.
  walk(follow(Blocks), [&](const Stmt *S) {
    if (S != Quotient->Dividend)
      Explained.insert(S);
    return S != Quotient->Dividend;
  });
  return DividesBySize && Quotient->RepeatsDivisor &&
         Numbers.try_emplace(Number->getExprLoc(), Threads).first->second ==
             Threads;
}

bool ConstantTracer::areAllUsesExplained() const {
  for (auto [Variable, Axes] : Changed) {
    for (const Expr *Use : Analysis.usesOf(Variable)) {
      const Stmt *Parent = Analysis.parentOf(Use);
      const auto *Member = dyn_cast_or_null<MemberExpr>(Parent);
      const auto *Field =
          Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
      if (!Explained.contains(Use) && !isa_and_nonnull<LambdaExpr>(Parent) &&
          !(Field && !(Axes >> Field->getFieldIndex() & 1)))
        return false;
    }
    if (mayHaveUnreadUses(Variable, Unit))
      return false;
  }
  return true;
}

/// Whether \p Change deals the same threads along \p Axis into other blocks.
bool regroups(const LaunchChange &Change, unsigned Axis, int64_t Old,
              int64_t New) {
  Formula Grid = Formula::grid(Axis);
  if (!Old)
    return false;
  return New < Old
             ? Change.Grid[Axis] == Grid * Formula::constant(Old / New) &&
                   Old % New == 0
             : Change.Grid[Axis] == divideUp(Grid, New / Old) && New % Old == 0;
}

} // namespace

std::vector<SiteEdit> editBlockConstants(ArrayRef<const LaunchSite *> Sites,
                                         const LaunchChange &Change,
                                         EditedUnit &Unit) {
  ConstantTracer Tracer(Unit);
  for (const LaunchSite *Site : Sites)
    for (unsigned Axis : {0, 1, 2}) {
      if (Change.Grid[Axis] == Formula::grid(Axis) &&
          Change.Block[Axis] == Formula::block(Axis))
        continue;
      auto Threads = int64_t(largestValue(Change.Block[Axis], *Site));
      if (!regroups(Change, Axis, Site->block().Extent[Axis], Threads) ||
          !fitsLimits(Change, *Site) ||
          !threadMapOf(Site->Kernel, Unit.analysis()).Axes[Axis].IsCovered ||
          !Tracer.trace(*Site, Axis, Threads))
        return {};
    }
  std::vector<SiteEdit> Edits;
  if (Change.SharedBytes == Formula::sharedBytes() &&
      Tracer.areAllUsesExplained())
    for (auto [Where, Threads] : Tracer.Numbers)
      Edits.push_back({Where, Where, std::to_string(Threads)});
  return Edits;
}

} // namespace warplint
