#include "Checks/Correctness/OverflowRisk.h"
#include "Checks/Correctness/SizeOrigins.h"
#include "Checks/Correctness/TraceCheck.h"
#include "Checks/Correctness/WideSigns.h"
#include "Checks/Correctness/Widening.h"
#include "Edit/Operands.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// The overflows that the unit's launches and allocations show.
struct Witnesses {
  struct Seen {
    Severity Level;
    std::string Words;
    const CallExpr *Launch;
  };
  llvm::DenseMap<const Expr *, Seen> ByCode;

  explicit Witnesses(DeviceAnalysis &Analysis) {
    auto &All = Analysis.shared<trace::Traces>();
    for (const trace::Trace &Run : All.onHost())
      for (const trace::Overflow *Size : Run.OverflowedSizes)
        ByCode[Size->Code] = {Severity::Error,
                              llvm::formatv("it is {0}", Size->Exact)};
    for (const FunctionDecl *Function : Analysis.deviceFunctions())
      for (const trace::Trace *Run : All.of(Function))
        add(*Run, Analysis);
  }

  void add(const trace::Trace &Run, DeviceAnalysis &Analysis) {
    for (const trace::Event &E : Run.Events) {
      const trace::Overflow *Wrapped =
          E.isAccess() ? E.Address.Wrapped : nullptr;
      // A test of the position that is not decided may keep that thread away.
      if (!Wrapped || !E.witnesses()[Wrapped->Thread] ||
          (E.Under.Assumed->Sources & trace::FromBlock))
        continue;
      ByCode.try_emplace(
          Wrapped->Code,
          Seen{Run.isCertain(E) ? Severity::Error : Severity::Warning,
               llvm::formatv("it is {0} in thread {1} of block {2}",
                             Wrapped->Exact, threadName(Run, Wrapped->Thread),
                             blockName(Run)),
               Run.Of->Call});
    }
    for (auto [Offset, Length] : Run.ShortOffsets) {
      const auto *Sum = dyn_cast<BinaryOperator>(
          Analysis.definitionOf(Offset)->IgnoreParenImpCasts());
      while (Sum && Sum->isAdditiveOp())
        Sum = dyn_cast<BinaryOperator>(Sum->getLHS()->IgnoreParenImpCasts());
      if (Sum && Sum->getOpcode() == BO_Mul &&
          Analysis.uniformity(Sum).variesIn(Scope::Grid))
        ByCode.try_emplace(
            Sum, Seen{Severity::Warning,
                      llvm::formatv("its buffer has {0} elements", Length),
                      Run.Of->Call});
    }
  }
};

/// Finds indices and sizes that are computed or kept in 32 bits, where the code
/// or its launches show that they need more.
class IndexOverflowCheck : public Check {
public:
  explicit IndexOverflowCheck(const CheckSetup &Setup)
      : Check(Setup), ReportPossible(Options.get("ReportPossible", false)) {}

  void storeOptions(tidy::ClangTidyOptions::OptionMap &Stored) override {
    Options.store(Stored, "ReportPossible", ReportPossible);
  }
  void registerMatchers(MatchFinder *Finder) override {
    Finder->addMatcher(
        implicitCastExpr(hasCastKind(CK_IntegralCast)).bind("code"), this);
    Finder->addMatcher(
        binaryOperator(hasAnyOperatorName("*", "+")).bind("code"), this);
    Finder->addMatcher(forStmt().bind("code"), this);
    Finder->addMatcher(whileStmt().bind("code"), this);
  }

private:
  using Products = SmallVector<const BinaryOperator *, 2>;
  llvm::DenseMap<const VarDecl *, bool> OffsetVariables;

  OverflowRisk &risk() const { return analysis().shared<OverflowRisk>(); }
  SizeOrigins &origins() const { return analysis().shared<SizeOrigins>(); }

  /// Most code declares some sizes with 64 bits, whether they need them or not.
  Severity ifPossible() const {
    return ReportPossible ? Severity::Warning : Severity::Note;
  }

  /// The witness for \p Code or for a part of it, which is then taken.
  std::optional<Witnesses::Seen> takeWitness(const Expr *Code) {
    auto &ByCode = analysis().shared<Witnesses>().ByCode;
    std::optional<Witnesses::Seen> Found;
    walk(Code, [&](const Stmt *S) {
      if (auto Entry = ByCode.find(dyn_cast<Expr>(S)); Entry != ByCode.end()) {
        Found = Entry->second;
        ByCode.erase(Entry);
      }
      return isa<BinaryOperator, CastExpr, ParenExpr>(S);
    });
    return Found;
  }

  bool hasWitness(const Expr *Code) const {
    return analysis().shared<Witnesses>().ByCode.contains(Code);
  }

  /// Parents are matched first, so each takes what lies in it.
  void inspect(const BoundNodes &Nodes) override {
    const auto *Code = Nodes.getNodeAs<Stmt>("code");
    if (isLoop(Code))
      return inspectCounter(Code);
    const auto *E = cast<Expr>(Code);
    if (Covered.contains(E))
      return;
    if (const auto *Cast = dyn_cast<ImplicitCastExpr>(E))
      return risk().bitsOf(Cast) == 64 ? inspectWidening(Cast)
                                       : inspectNarrowing(Cast);
    const BinaryOperator *Operation = risk().asArithmetic(E);
    if (Operation && hasWitness(Operation))
      reportNarrow(Operation, {Operation}, "is computed in 32 bits");
    else if (Operation && analysis().runsOnDevice(E))
      inspectUse(Operation);
  }

  Report &reportWith(const Expr *Code, const Expr *Shown, const Twine &Fault) {
    walk(Code, [&](const Stmt *S) {
      Covered.insert(S);
      return isa<BinaryOperator, CastExpr, ParenExpr>(S);
    });
    std::optional<Witnesses::Seen> Seen = takeWitness(Code);
    Report &Found = report(Code, Seen ? Seen->Level : ifPossible(),
                           quote(Shown) + " " + Fault +
                               (Seen ? ", and " + Seen->Words : ""))
                        .at(Shown);
    if (Seen && Seen->Launch)
      Found.related(Seen->Launch->getBeginLoc(), "with this launch");
    return Found;
  }

  void inspectWidening(const ImplicitCastExpr *Widening) {
    const Expr *Narrow = Widening->getSubExpr();
    Products Risky;
    if (!risk().asArithmetic(Narrow) || !analysis().runsOnDevice(Narrow) ||
        !isMeantToBeWide(Widening) ||
        !risk().findRiskyProducts(Narrow, Risky) ||
        (!hasWitness(Risky.front()) && hasSmallBound(Widening)))
      return;

    std::string Type = spellInteger(Widening->getType(), context());
    FixBuilder Fix = startFix(Risky.front());
    widenOperations(Risky, Type, Fix);
    // Its user's other operand may be all that makes it wide.
    if (const auto *User =
            dyn_cast_or_null<BinaryOperator>(userOf(Widening, analysis())))
      Fix.restsOn(User);
    if (Widening->isPartOfExplicitCast())
      dropCast(cast<ExplicitCastExpr>(analysis().parentOf(Widening)), Narrow,
               Fix);
    if (Narrow->getType()->isUnsignedIntegerType())
      Fix.unsafeUnless("nothing relies on the unsigned result wrapping around");
    if (Widening->getType()->getAs<SubstTemplateTypeParmType>())
      Fix.giveUp("the wide type is a template's parameter");

    reportWith(Widening, Risky.front(),
               llvm::formatv(
                   "is computed in 32 bits and widened to '{0}' only "
                   "afterwards, so it overflows from 2^{1} on",
                   Type,
                   Risky.front()->getType()->isSignedIntegerType() ? 31 : 32))
        .advise(llvm::formatv("cast {0} to '{1}' before multiplying",
                              quote(Risky.front()->getLHS()), Type))
        .fix(std::move(Fix));
  }

  /// `size_t i = ...; if (i < n)` with an `n` of 32 bits, which sizes the grid.
  bool hasSmallBound(const Expr *Wide) const {
    auto Bounds = boundsOf(
        variableGiven(wholeAround(Wide, analysis()), analysis()), analysis());
    return !Bounds.empty() && llvm::all_of(Bounds, [&](const Expr *Bound) {
      return origins().comesFrom32Bits(Bound);
    });
  }

  /// In `(size_t)(z * height + y) * pitch`, the narrow part only counts rows.
  bool isRowNumber(const Expr *Wide, const Stmt *User) const {
    const auto *Product = dyn_cast<BinaryOperator>(User);
    if (!Product || Product->getOpcode() != BO_Mul)
      return false;
    const Expr *Length =
        Product->getLHS() == Wide ? Product->getRHS() : Product->getLHS();
    return !constantValue(Length, context());
  }

  /// Whether the code wants the 64 bits, and does not merely pass through them.
  bool isMeantToBeWide(const Expr *Wide) {
    const Stmt *User = analysis().parentOf(Wide);
    while (isa_and_nonnull<ParenExpr, CastExpr>(User) ||
           (isa_and_nonnull<BinaryOperator>(User) && !assignedBy(User) &&
            risk().bitsOf(cast<Expr>(User)) == 64)) {
      if (isRowNumber(Wide, User))
        return false;
      Wide = cast<Expr>(User);
      if (risk().bitsOf(Wide) != 64)
        return false;
      User = analysis().parentOf(Wide);
    }
    // Such as the seed of curand_init.
    const auto *Call = dyn_cast_or_null<CallExpr>(User);
    return !Call || libraryCallee(Call).empty();
  }

  /// The local that \p Whole initializes or is assigned to, or the parameter
  /// that it is passed for.
  const VarDecl *holderOf(const Expr *Whole) const {
    const Stmt *User = analysis().parentOf(Whole);
    if (const auto *Assignment = dyn_cast_or_null<BinaryOperator>(User);
        Assignment && Assignment->getOpcode() == BO_Assign)
      return asVariable(Assignment->getLHS());
    const auto *Call = dyn_cast_or_null<CallExpr>(User);
    const FunctionDecl *Callee = Call ? calleeOf(Call) : nullptr;
    if (Callee && !isLibraryDecl(Callee) && Callee->getBody(Callee))
      for (auto [Parameter, Argument] :
           llvm::zip(Callee->parameters(), argumentsOf(Call)))
        if (Argument == Whole)
          return Parameter;
    return variableGiven(Whole, analysis());
  }

  /// Whether \p Whole is an offset, or is given to a variable that is one.
  bool becomesOffset(const Expr *Whole) {
    const VarDecl *Variable = holderOf(Whole);
    if (isOffset(Whole, analysis()))
      return true;
    auto [Known, IsNew] = OffsetVariables.try_emplace(Variable, false);
    if (IsNew && Variable)
      Known->second = llvm::any_of(analysis().usesOf(Variable), [&](auto *Use) {
        return isOffset(wholeAround(Use, analysis()), analysis());
      });
    return Known->second;
  }

  /// A whole 32-bit sum or product that stays in 32 bits.
  void inspectUse(const BinaryOperator *Operation) {
    const Expr *Whole = wholeAround(Operation, analysis());
    const auto *Quotient =
        dyn_cast_or_null<BinaryOperator>(analysis().parentOf(Whole));
    std::optional<LaunchVariable> Divisor =
        Quotient && Quotient->getOpcode() == BO_Div
            ? asLaunchVariable(Quotient->getRHS())
            : std::nullopt;
    bool IsShare = Divisor && Divisor->Which == LaunchVariable::GridDim;
    Products Risky;
    if (Whole->IgnoreParenImpCasts() != Operation)
      return;
    const VarDecl *Holder = variableGiven(Whole, analysis());
    bool IsOffset = becomesOffset(Whole);
    if (!IsShare && !IsOffset && boundsOf(Holder, analysis()).empty())
      return;
    std::optional<WideSign> Sign = findWideSign(Operation, Holder, analysis());
    if (!(IsShare || Sign || (IsOffset && ReportPossible)) ||
        !risk().findRiskyProducts(Operation, Risky))
      return;
    if (IsShare)
      reportNarrow(
          Operation, Risky,
          "is computed in 32 bits before it is divided among the blocks, "
          "so it overflows long before the result would");
    else if (Sign)
      reportNarrow(Operation, Risky, Sign->Fault)
          .related(Sign->Code->getBeginLoc(), Sign->Note);
    else
      reportNarrow(
          Operation, Risky,
          "is an offset in 32 bits, so it overflows in a large buffer");
  }

  Report &reportNarrow(const Expr *Code, const Products &Risky,
                       StringRef Fault) {
    StringRef Type = wideTypeFor(Code->getType());
    FixBuilder Fix = startFix(Risky.front());
    widenOperations(Risky, Type, Fix);
    const Expr *Whole = wholeAround(Code, analysis());
    const auto *Quotient =
        dyn_cast_or_null<BinaryOperator>(analysis().parentOf(Whole));
    if (const VarDecl *Variable = variableGiven(Whole, analysis());
        Variable && risk().bitsOf(Whole) < 64)
      widenVariable(Variable, Type, Code->getType()->isUnsignedIntegerType(),
                    Fix, analysis());
    else if (Quotient &&
             isa_and_nonnull<CallExpr>(userOf(Quotient, analysis())))
      Fix.giveUp(
          "the call that takes the quotient may have no form for 64 bits");
    else if (Quotient && Quotient->getOpcode() == BO_Div)
      Fix.unsafeUnless("the quotient fits the type that takes it");
    else if (!isOffset(Whole, analysis()) && risk().bitsOf(Whole) < 64)
      Fix.giveUp("what takes the result has 32 bits too");
    if (Code->getType()->isUnsignedIntegerType())
      Fix.unsafeUnless("nothing relies on the unsigned result wrapping around");
    return reportWith(Code, Risky.front(), Fault)
        .advise(llvm::formatv(
            "cast {0} to '{1}' first, and keep the result in 64 bits",
            quote(Risky.front()->getLHS()), Type))
        .fix(std::move(Fix));
  }

  /// `int offset = row * stride`, with a stride of 64 bits.
  void inspectNarrowing(const ImplicitCastExpr *Cast) {
    const Expr *Wide = Cast->getSubExpr();
    const VarDecl *Variable = variableGiven(Cast, analysis());
    if (!hasWitness(Cast) &&
        !(risk().bitsOf(Cast) == 32 && risk().bitsOf(Wide) == 64 &&
          analysis().runsOnDevice(Cast) && hasWideProduct(Wide) &&
          becomesOffset(Cast) && risk().mayExceed(Cast, INT32_MAX)))
      return;
    std::string Type = risk().bitsOf(Wide) == 64
                           ? spellInteger(Wide->getType(), context())
                           : "size_t";
    FixBuilder Fix = startFix(Wide);
    if (Variable && risk().bitsOf(Wide) == 64)
      widenVariable(Variable, Type, Wide->getType()->isUnsignedIntegerType(),
                    Fix, analysis());
    else
      Fix.giveUp("more than one declaration has to change");
    reportWith(Cast, Wide->IgnoreParenImpCasts(),
               "is narrowed to '" +
                   Cast->getType().getUnqualifiedType().getAsString() +
                   "', which cuts off a large offset")
        .advise("compute it and keep it in '" + Type + "'")
        .fix(std::move(Fix));
  }

  /// Whether a term of \p E multiplies a position by a variable of 64 bits, or
  /// was cast to 64 bits to that end.
  bool hasWideProduct(const Expr *E, unsigned Depth = 0) {
    constexpr unsigned MaxTermDepth = 10;
    E = analysis().definitionOf(E);
    const auto *Binary = dyn_cast<BinaryOperator>(E->IgnoreParenImpCasts());
    if (!Binary || Depth > MaxTermDepth || risk().bitsOf(Binary) != 64)
      return false;
    const Expr *Left = Binary->getLHS(), *Right = Binary->getRHS();
    auto Scales = [&](const Expr *Position, const Expr *Size) {
      return !Size->isValueDependent() && !constantValue(Size, context()) &&
             risk().scalesPosition(Position, Size);
    };
    if (Binary->getOpcode() == BO_Mul &&
        (Scales(Left, Right) || Scales(Right, Left)))
      return true;
    return Binary->getOpcode() == BO_Add && (hasWideProduct(Left, Depth + 1) ||
                                             hasWideProduct(Right, Depth + 1));
  }

  /// A loop whose counter has 32 bits, while its bound has 64.
  void inspectCounter(const Stmt *Loop) {
    const auto *Test = dyn_cast_or_null<BinaryOperator>(loopCondition(Loop));
    const VarDecl *Counter = Test ? asVariable(Test->getLHS()) : nullptr;
    if (!Counter || !Counter->hasInit() ||
        (Test->getOpcode() != BO_LT && Test->getOpcode() != BO_LE) ||
        !analysis().runsOnDevice(Loop) ||
        !analysis().isChangedIn(Counter, Loop) ||
        risk().bitsOf(Test->getLHS()->IgnoreParenImpCasts()) != 32 ||
        risk().bitsOf(Test->getRHS()->IgnoreParenImpCasts()) != 64)
      return;
    const Expr *Bound = Test->getRHS();
    int64_t Limit =
        Counter->getType()->isSignedIntegerType() ? INT32_MAX : UINT32_MAX;
    std::optional<int64_t> Largest = risk().largestTraced(Bound);
    // Only a loop over the whole grid's items is likely to be that long.
    bool SpansGrid = risk().isPosition(Counter->getInit()) &&
                     !analysis().uniformity(Bound).variesIn(Scope::Grid) &&
                     !analysis().isInRange(Bound, 0, Limit) &&
                     !origins().comesFrom32Bits(Bound) &&
                     risk().mayExceed(Bound, Limit);
    if (Largest ? *Largest <= Limit : !SpansGrid && !ReportPossible)
      return;
    std::string Type =
        spellInteger(Bound->IgnoreParenImpCasts()->getType(), context());
    FixBuilder Fix = startFix(Loop);
    widenVariable(Counter, Type, Bound->getType()->isUnsignedIntegerType(), Fix,
                  analysis());
    report(Loop, Largest ? Severity::Error : ifPossible(),
           llvm::formatv("the counter '{0}' has 32 bits, but its bound {1} {2}",
                         Counter->getName(), quote(Bound),
                         Largest ? "is " + std::to_string(*Largest) : "has 64"))
        .at(Test)
        .advise("declare '" + Counter->getName() + "' as '" + Type + "'")
        .fix(std::move(Fix));
  }

  bool ReportPossible;
  llvm::DenseSet<const Stmt *> Covered;
};

RegisterCheck<IndexOverflowCheck>
    Entry({"cuda-index-overflow", CheckKind::Correctness, CheckSide::Host});

} // namespace
} // namespace warplint
