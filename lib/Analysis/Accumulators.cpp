#include "Analysis/Accumulators.h"
#include "Analysis/AccessPattern.h"
#include "Analysis/Aliasing.h"
#include "Analysis/LibraryFunctions.h"
#include "Analysis/Views.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include <map>

using namespace clang;

namespace warplint {
namespace {

/// Each accumulator is held against every access of its loop.
constexpr size_t MaxAccessesInLoop = 500;

/// The place to which \p E, if it names a local reference, is bound.
const Expr *referentOf(const Expr *E) {
  const VarDecl *Name = asVariable(E);
  return Name && Name->isLocalVarDecl() && Name->hasInit() &&
                 Name->getType()->isReferenceType()
             ? Name->getInit()->IgnoreParenImpCasts()
             : E;
}

class AccumulatorFinder {
public:
  AccumulatorFinder(DeviceAnalysis &Analysis, bool RestrictKernels)
      : Analysis(Analysis), RestrictKernels(RestrictKernels) {}

  std::optional<Accumulator> startingAt(const Expr *Update) {
    const Expr *Target = assignedBy(Update)->IgnoreParens();
    if (!Analysis.enclosingLoop(Update) || !isInMemory(Target) ||
        !readsOldValue(Update, Target))
      return std::nullopt;
    Accumulator Sum{Update, Target};
    for (const Stmt *Loop = Analysis.enclosingLoop(Update);
         Loop && widen(Sum, Loop);)
      Loop = Analysis.enclosingLoop(Loop);
    if (!Sum.Rival || firstUpdate(Sum) != Update)
      return std::nullopt;
    return Sum;
  }

private:
  bool isSame(const Expr *A, const Expr *B) const {
    return isSameExpr(A, B, Analysis.context());
  }

  bool isInMemory(const Expr *Target) const {
    QualType Type = accessedType(Target);
    if (Type.isVolatileQualified() || Target->refersToBitField())
      return false;
    if (isa<CallExpr>(Target))
      return viewOf(Target, Analysis).has_value();
    if (!isNumberType(Type) && !Type->isTemplateTypeParmType())
      return false;
    // Members and references of unknown origin are mostly locals once inlined.
    MemorySpace Space = Analysis.spaceOf(Target);
    if (Space == MemorySpace::Unknown)
      return isa<ArraySubscriptExpr, UnaryOperator>(Target) &&
             accessBase(Target)->getType()->isPointerType();
    return Space == MemorySpace::Global || Space == MemorySpace::Shared;
  }

  bool readsOldValue(const Expr *Update, const Expr *Target) const {
    return operatorOf(Update) != BO_Assign ||
           contains(Update, [&](const Stmt *S) {
             return S != Target &&
                    S->getStmtClass() == Target->getStmtClass() &&
                    isSame(cast<Expr>(S), Target);
           });
  }

  const Expr *firstUpdate(const Accumulator &Sum) const {
    for (const Expr *Mention : Sum.Mentions) {
      const Stmt *Parent = Analysis.parentOf(Mention);
      while (isa<ParenExpr>(Parent))
        Parent = Analysis.parentOf(Parent);
      if (const Expr *Written = assignedBy(Parent);
          Written && Written->IgnoreParens() == Mention &&
          readsOldValue(cast<Expr>(Parent), Mention))
        return cast<Expr>(Parent);
    }
    return nullptr;
  }

  const std::vector<MemoryAccess> &accessesIn(const Stmt *Loop) {
    auto [Entry, IsNew] = LoopAccesses.try_emplace(Loop);
    if (IsNew)
      Entry->second = memoryAccessesIn(Loop, Analysis);
    return Entry->second;
  }

  /// Whether \p Loop changes the value through \p Reference or under its own
  /// name.
  bool refersToChangedValue(const VarDecl *Reference, const Stmt *Loop) {
    auto IsChangedLocal = [&](const VarDecl *Named) {
      return Named->hasLocalStorage() && Analysis.isChangedIn(Named, Loop);
    };
    if (Reference->isLocalVarDecl() &&
        llvm::any_of(variablesIn(Reference->getInit()), IsChangedLocal))
      return true;
    return !Reference->getType()->getPointeeType().isConstQualified() &&
           Analysis.isChangedIn(Reference, Loop);
  }

  /// Loads in the address count as steady unless the loop stores to their
  /// origin: that nothing else overlaps is the fix's condition.
  bool hasSteadyAddress(const Expr *Target, const Stmt *Loop) {
    if (!Analysis.isPure(Target))
      return false;
    const VarDecl *Holder = containingVariable(Target);
    const auto *For = dyn_cast<ForStmt>(Loop);
    // The calls that lead to a view's element load nothing but its fields.
    llvm::SmallPtrSet<const Expr *, 4> Steps;
    for (const Expr *Step = Target; isIndexing(Step, Analysis);
         Step = objectOf(Step)->IgnoreImplicit()->IgnoreParenImpCasts())
      Steps.insert(Step);
    bool Moves = contains(Target, [&](const Stmt *S) {
      if (const auto *Call = dyn_cast<CallExpr>(S))
        return !Steps.contains(Call) && !Analysis.isInvariantIn(Call, Loop);
      if (const auto *Load = dyn_cast<UnaryOperator>(S);
          Load && Load != Target && Load->getOpcode() == UO_Deref &&
          Analysis.spaceOf(Load) == MemorySpace::Local)
        return !Analysis.isInvariantIn(Load, Loop);
      const VarDecl *Variable =
          isa<DeclRefExpr>(S) ? asVariable(cast<Expr>(S)) : nullptr;
      if (!Variable)
        return isBinding(S);
      if (Variable->isLocalVarDecl() && isDeclaredIn(Variable, Loop))
        return true;
      QualType Type = Variable->getType();
      if (Type->isReferenceType())
        return S != Target && Type->getPointeeType()->isScalarType() &&
               refersToChangedValue(Variable, Loop);
      return Variable != Holder && !Variable->getType()->isArrayType() &&
             (Analysis.isChangedIn(Variable, Loop) ||
              (For && For->getInit() &&
               Analysis.isChangedIn(Variable, For->getInit())));
    });
    return !Moves &&
           llvm::none_of(memoryAccessesIn(Target, Analysis), [&](auto &Load) {
             return Load.LValue != Target && isStoredIn(Load.LValue, Loop);
           });
  }

  bool isDeclaredIn(const VarDecl *Variable, const Stmt *Loop) const {
    const SourceManager &Sources = Analysis.context().getSourceManager();
    return Sources.isBeforeInTranslationUnit(Loop->getBeginLoc(),
                                             Variable->getLocation());
  }

  bool isStoredIn(const Expr *Load, const Stmt *Loop) {
    const VarDecl *Holder = containingVariable(Load);
    return (Holder && Analysis.isChangedIn(Holder, Loop)) ||
           llvm::any_of(accessesIn(Loop),
                        [&](const MemoryAccess &Access) {
                          return Access.Writes &&
                                 mayBeSamePlace(Access.LValue, Load);
                        }) ||
           (!Holder && contains(Loop, [&](const Stmt *S) {
             const auto *Call = dyn_cast<CallExpr>(S);
             return Call && libraryCallee(Call).empty() &&
                    Analysis.effectsOf(Call).WritesMemory;
           }));
  }

  /// Going by the source: two accesses with one origin, and neither different
  /// fields nor a constant distance apart.
  bool mayBeSamePlace(const Expr *A, const Expr *B) const {
    if (!isSame(originOf(A, Analysis), originOf(B, Analysis)))
      return false;
    // A member that holds a pointer is not among the things it points to.
    if (A->getType()->isPointerType() != B->getType()->isPointerType())
      return false;
    const auto *FieldA = dyn_cast<MemberExpr>(A);
    const auto *FieldB = dyn_cast<MemberExpr>(B);
    if (FieldA && FieldB && FieldA->getMemberDecl() != FieldB->getMemberDecl())
      return cast<FieldDecl>(FieldA->getMemberDecl())->getParent()->isUnion();
    const auto *ElementA = dyn_cast<ArraySubscriptExpr>(A);
    const auto *ElementB = dyn_cast<ArraySubscriptExpr>(B);
    if (!ElementA || !ElementB ||
        !isSame(ElementA->getLHS(), ElementB->getLHS()))
      return true;
    auto [StemA, OffsetA] = splitOffset(ElementA->getRHS());
    auto [StemB, OffsetB] = splitOffset(ElementB->getRHS());
    return OffsetA == OffsetB || (StemA != StemB && !isSame(StemA, StemB));
  }

  /// `i + 2` is {i, 2}, and `2` is {null, 2}.
  std::pair<const Expr *, int64_t> splitOffset(const Expr *Index) const {
    if (std::optional<int64_t> Constant =
            constantValue(Index, Analysis.context()))
      return {nullptr, *Constant};
    const auto *Sum = dyn_cast<BinaryOperator>(Index->IgnoreParenImpCasts());
    if (Sum && Sum->getOpcode() == BO_Add)
      if (auto Offset = constantValue(Sum->getRHS(), Analysis.context()))
        return {Sum->getLHS(), *Offset};
    return {Index, 0};
  }

  /// Moves \p Sum out to \p Loop, unless something there needs the memory.
  bool widen(Accumulator &Sum, const Stmt *Loop) {
    Effects Does = Analysis.effectsOf(Loop);
    if (Does.Volatile || Does.Synchronizes || Does.Opaque ||
        accessesIn(Loop).size() > MaxAccessesInLoop ||
        !hasSteadyAddress(Sum.Target, Loop))
      return false;
    Accumulator Wider{Sum.Update, Sum.Target, Loop};
    const Expr *Origin = originOf(Sum.Target, Analysis);
    auto Consider = [&](const Expr *Other) {
      if (!Wider.Rival && mayOverlap(Sum.Target, Other))
        Wider.Rival = Other;
    };
    std::optional<View> Memory = viewOf(Sum.Target, Analysis);
    auto MayBeTarget = [&](const Expr *Place) {
      return Memory ? leadsInto(Place, *Memory, Analysis)
                    : mayBeSamePlace(Place, referentOf(Sum.Target));
    };
    bool IsNeeded = false;
    walk(Loop, [&](const Stmt *S) {
      if (S->getStmtClass() == Sum.Target->getStmtClass() &&
          isSame(cast<Expr>(S), Sum.Target)) {
        Wider.Mentions.push_back(cast<Expr>(S));
        const auto *User = dyn_cast<UnaryOperator>(Analysis.parentOf(S));
        IsNeeded |= User && User->getOpcode() == UO_AddrOf;
        return false;
      }
      if (const auto *Name = dyn_cast<DeclRefExpr>(S);
          Name && Name->getDecl()->getType()->isReferenceType() &&
          isNumberType(Name->getType()))
        IsNeeded |= MayBeTarget(referentOf(Name));
      const auto *Call = dyn_cast<CallExpr>(S);
      if (!Call)
        return true;
      if (Memory && isOtherElement(Call, Sum.Target))
        return false;
      IsNeeded |= Memory && usesView(Call, *Memory);
      if (std::optional<View> Other = viewOf(Call, Analysis)) {
        IsNeeded |= leadsInto(Sum.Target, *Other, Analysis);
        Consider(Call);
      } else {
        IsNeeded |= mayReach(Call, Origin, Consider);
      }
      return true;
    });
    for (const MemoryAccess &Access : accessesIn(Loop)) {
      // The elements of views were judged above.
      if ((Memory && viewOf(Access.LValue, Analysis)) ||
          llvm::any_of(Wider.Mentions, [&](const Expr *Mention) {
            return Analysis.isWithin(Access.LValue, Mention);
          }))
        continue;
      if (Memory && !Access.Writes &&
          Analysis.spaceOf(Access.LValue) == MemorySpace::Local &&
          isNumberType(Access.LValue->getType()))
        continue;
      if (MayBeTarget(Access.LValue))
        IsNeeded = true;
      else if (!isSame(originOf(Access.LValue, Analysis), Origin) &&
               (isInMemory(Access.LValue) || !isa<MemberExpr>(Access.LValue)))
        Consider(Access.LValue);
    }
    if (!IsNeeded)
      Sum = std::move(Wider);
    return !IsNeeded;
  }

  /// The compiler knows that what a kernel is given is not in shared memory.
  bool mayOverlap(const Expr *A, const Expr *B) const {
    auto IsApart = [&](const Expr *Element, const Expr *Other) {
      return viewOf(Element, Analysis) &&
             (Other->isPRValue()
                  ? Analysis.pointeeSpace(Other)
                  : Analysis.spaceOf(Other)) == MemorySpace::Shared;
    };
    return !IsApart(A, B) && !IsApart(B, A) &&
           compilerAssumesAlias(A, B, Analysis, RestrictKernels);
  }

  /// `rgb[i][1]` beside `rgb[i][0]`: the calls differ in just one constant.
  bool isOtherElement(const CallExpr *Call, const Expr *Element) const {
    if (calleeOf(Call) != calleeOf(Element) ||
        !isSame(objectOf(Call), objectOf(Element)))
      return false;
    unsigned Differing = 0;
    for (auto [A, B] : llvm::zip(argumentsOf(Call), argumentsOf(Element))) {
      if (isSame(A, B))
        continue;
      std::optional<int64_t> First = constantValue(A, Analysis.context()),
                             Second = constantValue(B, Analysis.context());
      if (!First || !Second || First == Second)
        return false;
      ++Differing;
    }
    return Differing == 1;
  }

  /// Whether \p Call may do more with \p Memory than to ask for a size.
  bool usesView(const CallExpr *Call, View Memory) const {
    // Arithmetic gets no further than its operands, which are judged too.
    const FunctionDecl *Callee = calleeOf(Call);
    auto IsNumber = [](const Expr *E) {
      return !E || isNumberType(E->getType());
    };
    if (Callee && isLibraryDecl(Callee) && isSelfContained(Callee) &&
        IsNumber(objectOf(Call)) && llvm::all_of(argumentsOf(Call), IsNumber))
      return false;
    Effects Does = Analysis.effectsOf(Call);
    return (Does.ReadsMemory || !Does.isPure()) &&
           leadsInto(Call, Memory, Analysis);
  }

  /// Whether the callee can name \p Origin. Shows its pointers to \p Consider.
  bool mayReach(const CallExpr *Call, const Expr *Origin,
                llvm::function_ref<void(const Expr *)> Consider) const {
    const FunctionDecl *Callee = calleeOf(Call);
    const Stmt *Body =
        Callee && !isLibraryDecl(Callee) ? Callee->getBody() : nullptr;
    for (const Expr *Argument : argumentsOf(Call)) {
      if (!Argument->getType()->isPointerType())
        continue;
      if (isSame(originOf(Argument, Analysis), Origin))
        return true;
      Consider(Argument);
    }
    if (!Body || !Analysis.effectsOf(Body).ReadsMemory)
      return Body && Analysis.effectsOf(Body).WritesMemory;
    const auto *Member = dyn_cast<MemberExpr>(Origin);
    if (contains(Body, [&](const Stmt *S) {
          const auto *Other = dyn_cast<MemberExpr>(S);
          return Member && Other
                     ? Other->getMemberDecl() == Member->getMemberDecl()
                     : isa<DeclRefExpr>(S) && isSame(cast<Expr>(S), Origin);
        }))
      return true;
    // A lambda's or a method's own pointers are no arguments.
    if (objectOf(Call))
      for (const MemoryAccess &Access : memoryAccessesIn(Body, Analysis))
        if (!isa<MemberExpr>(Access.LValue))
          Consider(Access.LValue);
    return false;
  }

  DeviceAnalysis &Analysis;
  const bool RestrictKernels;
  std::map<const Stmt *, std::vector<MemoryAccess>> LoopAccesses;
};

} // namespace

BinaryOperatorKind operatorOf(const Expr *Update) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(Update))
    return Binary->getOpcode();
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(Update);
  return Call && Call->isAssignmentOp()
             ? BinaryOperator::getOverloadedOpcode(Call->getOperator())
             : BO_AddAssign;
}

std::vector<Accumulator> accumulatorsIn(const Stmt *Code,
                                        DeviceAnalysis &Analysis,
                                        bool RestrictKernels) {
  AccumulatorFinder Finder(Analysis, RestrictKernels);
  std::vector<Accumulator> Found;
  walk(Code, [&](const Stmt *S) {
    if (assignedBy(S) && (!isa<CallExpr>(S) || calleeOf(cast<Expr>(S))))
      if (std::optional<Accumulator> Sum = Finder.startingAt(cast<Expr>(S)))
        Found.push_back(std::move(*Sum));
    return true;
  });
  return Found;
}

} // namespace warplint
