#include "Analysis/HostValues.h"
#include "Analysis/KernelRun.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace warplint {
namespace {

/// A use of a variable that may change it.
struct Write {
  const Stmt *Where;
  /// Null unless it is a plain assignment.
  const Expr *Value = nullptr;
  std::optional<unsigned> Member;
};

/// `void *args[] = {&n}` only hands `n` to a launch.
bool isLaunchArgument(const Stmt *Address, DeviceAnalysis &Analysis) {
  const Stmt *Parent = Analysis.parentOf(Address);
  while (isa_and_nonnull<CastExpr, ParenExpr>(Parent))
    Parent = Analysis.parentOf(Parent);
  const auto *List = dyn_cast_or_null<InitListExpr>(Parent);
  return List && List->getType()->isArrayType() &&
         List->getType()
             ->getAsArrayTypeUnsafe()
             ->getElementType()
             ->isVoidPointerType();
}

std::optional<Write> asWrite(const Expr *Use, DeviceAnalysis &Analysis) {
  std::optional<unsigned> Member;
  const Stmt *Parent = Analysis.parentOf(Use);
  if (const auto *Access = dyn_cast_or_null<MemberExpr>(Parent))
    if (const auto *Field = dyn_cast<FieldDecl>(Access->getMemberDecl()))
      Member = Field->getFieldIndex();
  while (isa_and_nonnull<ParenExpr, MemberExpr>(Parent) &&
         cast<Expr>(Parent)->isGLValue()) {
    Use = cast<Expr>(Parent);
    Parent = Analysis.parentOf(Use);
  }
  const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(Parent);
  if (!Parent || isa<LambdaExpr>(Parent) || Use->getType().isConstQualified() ||
      (Cast && (Cast->getCastKind() == CK_LValueToRValue ||
                Cast->getType().isConstQualified())) ||
      (isa<UnaryOperator>(Parent) && isLaunchArgument(Parent, Analysis)))
    return std::nullopt;
  Write Found{Parent, nullptr, Member};
  if (const auto *Plain = dyn_cast<BinaryOperator>(Parent);
      Plain && Plain->getOpcode() == BO_Assign)
    Found.Value = Plain->getRHS();
  if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(Parent);
      Call && Call->getOperator() == OO_Equal && Call->getArg(0) == Use)
    Found.Value = Call->getArg(1);
  return Found;
}

/// Kept, as a size may have thousands of uses and few writes.
class Writes {
public:
  using Mention = std::pair<const Expr *, Write>;
  explicit Writes(DeviceAnalysis &Analysis) : Analysis(Analysis) {}

  ArrayRef<Mention> to(const VarDecl *Variable) {
    auto [Entry, IsNew] = Known.try_emplace(Variable);
    if (IsNew)
      for (const Expr *Use : Analysis.usesOf(Variable))
        if (std::optional<Write> Change = asWrite(Use, Analysis))
          Entry->second.emplace_back(Use, *Change);
    return Entry->second;
  }

private:
  DeviceAnalysis &Analysis;
  std::map<const VarDecl *, std::vector<Mention>> Known;
};

bool alwaysRunsBefore(const Stmt *First, const Stmt *Second,
                      DeviceAnalysis &Analysis) {
  const Stmt *Block = Analysis.parentOf(First);
  if (isa_and_nonnull<ExprWithCleanups>(Block))
    Block = Analysis.parentOf(Block);
  return isa_and_nonnull<CompoundStmt>(Block) &&
         !isa_and_nonnull<SwitchStmt>(Analysis.parentOf(Block)) &&
         Analysis.isWithin(Second, Block);
}

constexpr StringRef FloatCeiling = "ceilf";

std::optional<Extent::Quotient> asPlainQuotient(const Poly &Value) {
  if (const Atom *Whole = Value.asAtom(); Whole && isFloatCeiling(Whole))
    return {{Whole->Operands[0], Whole->Operands[1], /*IsExact=*/false}};
  for (const Poly::Term &T : Value.terms()) {
    const Atom *Part = T.Atoms.size() == 1 ? T.Atoms[0] : nullptr;
    if (Part && Part->Is == Atom::Select && Value.asAtom())
      Part = Part->Operands[1].asAtom() ? Part->Operands[1].asAtom()
                                        : Part->Operands[2].asAtom();
    if (!Part || Part->Is != Atom::Divide)
      continue;
    const Poly &Top = Part->Operands[0], &Divisor = Part->Operands[1];
    Poly Rest = Value - Poly(Part);
    if (Rest == 1)
      return {{Top + 1, Divisor}};
    if (Rest == 0 && (Top.constantTerm() > 0 ||
                      (Top - Divisor).terms().size() < Top.terms().size()))
      return {{Top - Divisor + 1, Divisor}};
    // The rest must be 1 if there is a remainder, and 0 if there is none.
    auto RestIf = [&](int64_t Remainder) {
      return evaluate(Rest, [&](const Atom *A) -> std::optional<int64_t> {
        if (A->Operands != Part->Operands)
          return std::nullopt;
        return A->Is == Atom::Remainder ? Remainder : 7;
      });
    };
    if (RestIf(0) == 0 && RestIf(1) == 1 && RestIf(2) == 1 && RestIf(4095) == 1)
      return {{Top, Divisor}};
  }
  return std::nullopt;
}

/// Also through the factors and further divisions that regroup its blocks.
std::optional<Extent::Quotient> asRoundedUp(const Poly &Value,
                                            unsigned Depth = 0) {
  int64_t Factor = Value.terms().empty() ? 1 : Value.terms().back().Factor;
  std::optional<Poly> Unscaled =
      Factor > 1 ? Value.dividedBy(Factor) : std::nullopt;
  std::optional<Extent::Quotient> Found =
      asPlainQuotient(Unscaled.value_or(Value));
  if (!Found)
    return Found;
  if (auto Inner =
          Depth < 4 ? asRoundedUp(Found->Dividend, Depth + 1) : std::nullopt)
    Found = {Inner->Dividend, Inner->Divisor * Found->Divisor,
             Inner->IsExact && Found->IsExact};
  std::optional<Poly> Divisor = Found->Divisor.dividedBy(Unscaled ? Factor : 1);
  if (!Divisor)
    return std::nullopt;
  return {{Found->Dividend, *Divisor, Found->IsExact}};
}

bool isDim3(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Class && Class->getIdentifier() && Class->getName() == "dim3";
}

/// Whether \p S itself may write to more than a local that it names.
bool mayWriteMemory(const Stmt *S, DeviceAnalysis &Analysis) {
  if (const Expr *Target = assignedBy(S);
      Target && (!isa<CallExpr>(S) || isDim3(Target->getType()))) {
    const VarDecl *Variable = containingVariable(Target);
    return !Variable || !Variable->hasLocalStorage() ||
           Variable->getType()->isReferenceType() || Analysis.escapes(Variable);
  }
  // An object that is made here may also be destroyed before the launch.
  if (const auto *Made = dyn_cast<CXXConstructExpr>(S))
    return !isDim3(Made->getType()) && !Made->getConstructor()->isTrivial();
  const auto *Call = dyn_cast<CallExpr>(S);
  if (!Call)
    return isa<AsmStmt, CXXNewExpr, CXXDeleteExpr, AtomicExpr>(S);
  StringRef Name = libraryCallee(Call);
  return !isa<CUDAKernelCallExpr>(Call) && !Name.ends_with("ConfigureCall") &&
         !llvm::is_contained({"__cudaPushCallConfiguration", "ceil", "ceilf",
                              "min", "max", "cudaDeviceSynchronize",
                              "cudaGetLastError"},
                             Name) &&
         !Analysis.isPure(Call);
}

} // namespace

bool isFloatCeiling(const Atom *Part) {
  return Part->Is == Atom::Function && Part->Name == FloatCeiling;
}

/// Whether memory holds the same at \p Use as at the launch.
bool HostValues::isMemoryKeptSince(const Expr *Use) {
  if (Analysis.isWithin(Use, Launch))
    return true;
  const Stmt *First = Use;
  while (First && !isa_and_nonnull<CompoundStmt>(Analysis.parentOf(First)))
    First = Analysis.parentOf(First);
  const auto *Block =
      First ? cast<CompoundStmt>(Analysis.parentOf(First)) : nullptr;
  if (!Block || !Analysis.isWithin(Launch, Block) ||
      Analysis.hasLabels(Analysis.functionOf(Block)))
    return false;
  for (const Stmt *Next :
       llvm::make_range(llvm::find(Block->body(), First), Block->body_end())) {
    bool Writes = false;
    walk(Next, [&](const Stmt *S) {
      Writes |= --StepsLeft < 0 || mayWriteMemory(S, Analysis);
      return !Writes && S != Launch;
    });
    if (Writes || Analysis.isWithin(Launch, Next))
      return !Writes;
  }
  return false;
}

HostValues::Origin HostValues::originOf(const Expr *Use,
                                        std::optional<unsigned> Member) {
  const VarDecl *Variable = asVariable(Use);
  QualType Type = Variable->getType();
  if (!Variable->hasLocalStorage() || Type->isReferenceType()) {
    const Expr *Fixed = settledDefinition(Variable, Analysis);
    // A static local keeps what the first call gave it.
    bool IsStale = Variable->isLocalVarDecl() &&
                   (!Type.isConstQualified() ||
                    (Fixed && Variable->isStaticLocal() &&
                     (Fixed->isValueDependent() ||
                      !Fixed->isEvaluatable(Analysis.context()))));
    return {IsStale ? nullptr : Fixed, false,
            Type.getNonReferenceType().isConstQualified() ||
                Analysis.isWithin(Use, Launch) ||
                (!Type->isReferenceType() && !Type.isVolatileQualified() &&
                 isMemoryKeptSince(Use))};
  }
  const SourceManager &Sources = Analysis.context().getSourceManager();
  auto IsBefore = [&](const Stmt *Change, const Stmt *Read) {
    return !Analysis.isWithin(Read, Change) &&
           Sources.isBeforeInTranslationUnit(Change->getBeginLoc(),
                                             Read->getBeginLoc());
  };
  // Whether a loop can run Change and then To, without From between them.
  auto ComesRound = [&](const Stmt *Change, const Stmt *From, const Stmt *To) {
    for (const Stmt *Loop = Analysis.enclosingLoop(Change); Loop;
         Loop = Analysis.enclosingLoop(Loop))
      if ((Analysis.isWithin(To, Loop) ||
           Analysis.functionOf(To) != Analysis.functionOf(Loop)) &&
          (!Analysis.isWithin(From, Loop) || Analysis.isInInitOf(From, Loop)))
        return true;
    return false;
  };

  const Expr *Init = isa<ParmVarDecl>(Variable) ? nullptr : Variable->getInit();
  Origin Found{Init, false, true};
  std::vector<Write> Later;
  for (const auto &[Other, Change] : Analysis.shared<Writes>().to(Variable)) {
    if (Member && Change.Member && Member != Change.Member)
      continue;
    const FunctionDecl *In = Analysis.functionOf(Other);
    if (In != Variable->getParentFunctionOrMethod() || Analysis.hasLabels(In) ||
        (!assignedBy(Change.Where) && Analysis.isAliased(Variable)))
      return {};
    if (IsBefore(Change.Where, Use)) {
      bool IsKnown = (Member || !Change.Member) &&
                     alwaysRunsBefore(Change.Where, Use, Analysis);
      Found.Definition = IsKnown ? Change.Value : nullptr;
      Found.IsMember = Change.Member.has_value();
    } else if (Analysis.functionOf(Use) != In ||
               Analysis.functionOf(Launch) != In) {
      // A lambda may run after what is written below it.
      return {};
    } else {
      Later.push_back(Change);
      Found.IsStable &= !IsBefore(Change.Where, Launch) &&
                        !ComesRound(Change.Where, Use, Launch);
    }
  }
  for (const Write &Change : Later)
    if (Found.Definition && ComesRound(Change.Where, Found.Definition, Use))
      Found.Definition = nullptr;
  return Found;
}

Poly HostValues::function(const Twine &Name, std::vector<Poly> Operands) {
  Atom New{Atom::Function, std::move(Operands)};
  New.Name = Name.str();
  return Poly(Atoms.shared(std::move(New)));
}

/// One expression has one value for a launch, but in a helper for each call.
Poly HostValues::unknown(const Expr *E) {
  Atom New{Atom::Opaque};
  New.Code = E;
  New.Name = std::to_string(reinterpret_cast<uintptr_t>(E));
  return Poly(Bound.empty() ? Atoms.shared(std::move(New))
                            : Atoms.unique(std::move(New)));
}

Poly HostValues::valueOf(const Expr *E) {
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  if (!E || --StepsLeft < 0 || Depth > MaxNesting || E->containsErrors() ||
      E->isValueDependent())
    return unknown(E);
  Poly Value = compute(E->IgnoreParens());
  return Value.terms().size() > 32 ? unknown(E) : Value;
}

Poly HostValues::compute(const Expr *E) {
  ASTContext &Context = Analysis.context();
  if (std::optional<int64_t> Constant = constantValue(E, Context))
    return *Constant;
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
    return valueOf(Default->getExpr());
  if (isa<FullExpr, MaterializeTemporaryExpr>(E))
    return valueOf(cast<Expr>(*E->child_begin()));
  QualType Type = E->getType();
  if (const auto *Cast = dyn_cast<CastExpr>(E)) {
    const Expr *Operand = Cast->getSubExpr();
    if (Cast->getCastKind() == CK_FloatingToIntegral)
      return ceiling(Operand).value_or(unknown(E));
    if (Cast->getCastKind() == CK_IntegralToBoolean)
      return Atoms.operation(Atom::NotEqual, {valueOf(Operand), 0});
    bool Keeps =
        Cast->getCastKind() == CK_IntegralCast
            ? Context.getTypeSize(Type) >= 32
            : llvm::is_contained({CK_LValueToRValue, CK_NoOp, CK_BitCast},
                                 Cast->getCastKind());
    return Keeps ? valueOf(Operand) : unknown(E);
  }
  if (asVariable(E))
    return variable(E);
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return member(Member);
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return call(Call);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E))
    return Atoms.operation(Atom::Select, {valueOf(Choice->getCond()),
                                          valueOf(Choice->getTrueExpr()),
                                          valueOf(Choice->getFalseExpr())});
  if (const auto *List = dyn_cast<InitListExpr>(E);
      List && List->getNumInits() == 1 && Type->isScalarType())
    return valueOf(List->getInit(0));
  if (const auto *Unary = dyn_cast<UnaryOperator>(E);
      Unary && Unary->getOpcode() == UO_LNot)
    return Atoms.negation(valueOf(Unary->getSubExpr()));
  if (const auto *Binary = dyn_cast<BinaryOperator>(E);
      Binary && Binary->getLHS()->getType()->isIntegerType() &&
      Binary->getRHS()->getType()->isIntegerType() && !assignedBy(E)) {
    Poly Left = valueOf(Binary->getLHS());
    return integerOperation(Binary->getOpcode(), Left,
                            valueOf(Binary->getRHS()), Atoms, E)
        .value_or(unknown(E));
  }
  return unknown(E);
}

/// `ceil` of a quotient of integers.
std::optional<Poly> HostValues::ceiling(const Expr *Quotient) {
  const auto *Call = dyn_cast<CallExpr>(Quotient->IgnoreParenImpCasts());
  if (!Call || !llvm::is_contained({"ceil", "ceilf"}, libraryCallee(Call)) ||
      Call->getNumArgs() != 1)
    return std::nullopt;
  auto IsDouble = [](const Expr *E) {
    return E->getType()->isSpecificBuiltinType(BuiltinType::Double);
  };
  const Expr *Operand = Call->getArg(0)->IgnoreParenImpCasts();
  if (Operand->getType()->isIntegerType())
    return IsDouble(Call) ? valueOf(Operand)
                          : function(FloatCeiling, {valueOf(Operand), 1});
  const auto *Division = dyn_cast<BinaryOperator>(Operand);
  if (!Division || Division->getOpcode() != BO_Div)
    return std::nullopt;
  bool IsExact = IsDouble(Division) && IsDouble(Call);
  auto Whole = [&](const Expr *E) -> std::optional<Poly> {
    E = E->IgnoreParens();
    if (const auto *Literal = dyn_cast<FloatingLiteral>(E);
        Literal && Literal->getValue().isInteger() &&
        Literal->getValueAsApproximateDouble() < 1e9)
      return Poly(int64_t(Literal->getValueAsApproximateDouble()));
    for (const auto *Cast = dyn_cast<CastExpr>(E);
         Cast && Cast->getType()->isRealFloatingType();
         Cast = dyn_cast<CastExpr>(E)) {
      IsExact &= IsDouble(Cast);
      E = Cast->getSubExpr()->IgnoreParens();
    }
    return E->getType()->isIntegerType() ? std::optional(valueOf(E))
                                         : std::nullopt;
  };
  std::optional<Poly> Top = Whole(Division->getLHS());
  std::optional<Poly> Bottom = Whole(Division->getRHS());
  if (!Top || !Bottom)
    return std::nullopt;
  return IsExact ? Atoms.operation(Atom::Divide, {*Top + *Bottom - 1, *Bottom})
                 : function(FloatCeiling, {*Top, *Bottom});
}

Poly HostValues::variable(const Expr *Use) {
  const VarDecl *Variable = asVariable(Use);
  if (auto Passed = Bound.find(Variable); Passed != Bound.end())
    return Passed->second;
  Origin From = originOf(Use, std::nullopt);
  if (From.Definition && Variable->getType()->isIntegralOrEnumerationType()) {
    Poly Value = valueOf(From.Definition);
    // The variable's name says more than an expression that is not followed.
    const Atom *Only = Value.asAtom();
    if (!Only || Only->Is != Atom::Opaque || !From.IsStable ||
        Variable->getParentFunctionOrMethod() != Analysis.functionOf(Launch) ||
        !Bound.empty() || Analysis.isEverChanged(Variable))
      return Value;
  }
  if (const auto *Parameter = dyn_cast<ParmVarDecl>(Variable))
    if (std::optional<Poly> Constant = passedConstant(Parameter))
      return *Constant;
  return From.IsStable && Bound.empty() ? Atoms.input(Variable) : unknown(Use);
}

/// The constant that all callers of a wrapper pass, if all can be seen.
std::optional<Poly> HostValues::passedConstant(const ParmVarDecl *Parameter) {
  const auto *Wrapper = dyn_cast<FunctionDecl>(Parameter->getDeclContext());
  if (!Wrapper || Wrapper->isExternallyVisible() ||
      isa<CXXMethodDecl>(Wrapper) || Analysis.isEverChanged(Parameter))
    return std::nullopt;
  auto Calls = Callers.find(Wrapper->getCanonicalDecl());
  if (Calls == Callers.end())
    return std::nullopt;
  std::optional<Poly> Common;
  unsigned Index = Parameter->getFunctionScopeIndex();
  for (const CallExpr *Call : Calls->second) {
    if (!Call || Index >= Call->getNumArgs())
      return std::nullopt;
    llvm::SaveAndRestore Outer(Launch, Call);
    Poly Value = valueOf(Call->getArg(Index));
    if (!Value.asConstant() || (Common && Common != Value))
      return std::nullopt;
    Common = Value;
  }
  return Common;
}

/// Names \p Member by the way to it, if it holds the same at the launch.
std::optional<Poly> HostValues::pathTo(const MemberExpr *Member,
                                       bool IsIndirect) {
  const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
  if (!Field || Field->getType().isVolatileQualified() || --StepsLeft < 0)
    return std::nullopt;
  IsIndirect |= Member->isArrow() || Field->getType()->isReferenceType();
  const Expr *Object = Member->getBase()->IgnoreParenImpCasts();
  std::optional<Poly> Start;
  if (const auto *Outer = dyn_cast<MemberExpr>(Object)) {
    Start = pathTo(Outer, IsIndirect);
  } else if (const VarDecl *Variable = asVariable(Object)) {
    bool IsReference = Variable->getType()->isReferenceType();
    if ((originOf(Object, Member->isArrow()
                              ? std::nullopt
                              : std::optional(Field->getFieldIndex()))
             .IsStable &&
         (!IsIndirect || isMemoryKeptSince(Member))) ||
        Analysis.isWithin(Member, Launch) ||
        (IsReference && isMemoryKeptSince(Member)))
      Start = Atoms.input(Variable);
  } else if (isa<CXXThisExpr>(Object) && isMemoryKeptSince(Member)) {
    Start = Poly();
  }
  if (!Start)
    return std::nullopt;
  return function("." + Field->getNameAsString(), {*Start});
}

Poly HostValues::member(const MemberExpr *Member) {
  const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
  const Expr *Object = Member->getBase()->IgnoreParenImpCasts();
  if (!Field || !Bound.empty())
    return unknown(Member);
  if (isDim3(Object->getType()))
    return locate(Object, Field->getFieldIndex()).Value;
  return pathTo(Member).value_or(unknown(Member));
}

Poly HostValues::call(const CallExpr *Call) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  if (!Callee || !Call->getType()->isIntegerType())
    return unknown(Call);
  std::vector<Poly> Arguments;
  for (const Expr *Argument : argumentsOf(Call))
    Arguments.push_back(valueOf(Argument));
  StringRef Name = libraryCallee(Call);
  if (const Expr *Object = objectOf(Call)) {
    bool IsSize = llvm::is_contained({"size", "numel", "length"}, Name);
    if (!IsSize || !asVariable(Object) || !Bound.empty() ||
        !originOf(Object, std::nullopt).IsStable ||
        (Object->getType()->isPointerType() &&
         !Analysis.isWithin(Call, Launch) && !isMemoryKeptSince(Call)))
      return unknown(Call);
    Arguments.insert(Arguments.begin(), Atoms.input(asVariable(Object)));
    return function(Name, Arguments);
  }
  if (Arguments.size() == 2 && (Name == "min" || Name == "max"))
    return Atoms.operation(Name == "min" ? Atom::Min : Atom::Max, Arguments);
  if (Arguments.size() == 2 &&
      (Name == "ceil_div" || Name == "DivideAndRoundUp"))
    return Atoms.operation(Atom::Divide,
                           {Arguments[0] + Arguments[1] - 1, Arguments[1]});

  Callee = Callee->getDefinition();
  const ReturnStmt *Return = finalReturnOf(Callee);
  if (!Return || isLibraryDecl(Callee) ||
      contains(Callee->getBody(), [&](const Stmt *S) {
        return assignedBy(S) || (isa<ReturnStmt>(S) && S != Return);
      }))
    return unknown(Call);
  llvm::SaveAndRestore Outer(Bound);
  for (auto [Parameter, Value] : llvm::zip(Callee->parameters(), Arguments))
    Bound[Parameter] = Value;
  return valueOf(Return->getRetValue());
}

Extent HostValues::locate(const Expr *Dimensions, unsigned Axis) {
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  auto Unknown = [&] {
    return Extent{function(Twine(Axis), {unknown(Dimensions)})};
  };
  if (!Dimensions || Dimensions->isTypeDependent() || Depth > MaxNesting ||
      --StepsLeft < 0)
    return Unknown();
  if (Dimensions->getType()->isArithmeticType()) {
    if (isa<CXXDefaultArgExpr>(Dimensions) || Axis > 0)
      return {};
    return {valueOf(Dimensions), Dimensions};
  }
  const Expr *E = Dimensions->IgnoreImplicit()->IgnoreParens();
  if (const auto *Cast = dyn_cast<CastExpr>(E);
      Cast && (Cast->getCastKind() == CK_ConstructorConversion ||
               Cast->getCastKind() == CK_NoOp))
    return locate(Cast->getSubExpr(), Axis);
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(E);
      Construct && isDim3(E->getType())) {
    if (Construct->getNumArgs() == 3)
      return locate(Construct->getArg(Axis), 0);
    if (Construct->getNumArgs() == 1)
      return locate(Construct->getArg(0), Axis);
  }
  if (!asVariable(E) || !isDim3(E->getType()))
    return Unknown();
  Origin From = originOf(E, Axis);
  if (From.Definition)
    return locate(From.Definition, From.IsMember ? 0 : Axis);
  if (From.IsStable)
    return {function("." + Twine("xyz"[Axis]), {Atoms.input(asVariable(E))})};
  return Unknown();
}

Extent HostValues::extentOf(const Expr *Dimensions, unsigned Axis) {
  Extent Found = locate(Dimensions, Axis);
  Found.RoundedUp = asRoundedUp(Found.Value);
  return Found;
}

} // namespace warplint
