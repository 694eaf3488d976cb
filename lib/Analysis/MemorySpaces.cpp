// Which memory an lvalue lies in, or a pointer points to.

#include "Analysis/Parts.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace warplint {
namespace {

/// Absent for a null pointer, and for a variable that is being worked out:
/// `p = p + 1` says nothing about where `p` points.
using Space = std::optional<MemorySpace>;

Space merge(Space A, Space B) {
  if (!A || !B)
    return A ? A : B;
  return A == B ? A : MemorySpace::Unknown;
}

class SpaceFinder {
public:
  SpaceFinder(DeviceAnalysis &Analysis,
              llvm::DenseMap<const VarDecl *, Space> &Known)
      : Analysis(Analysis), Known(Known) {}

  Space ofObject(const Expr *E) {
    llvm::SaveAndRestore Nested(Depth, Depth + 1);
    if (!E || E->getType().isNull() || Depth > MaxNesting)
      return MemorySpace::Unknown;
    E = E->IgnoreParenCasts();
    bool IsArrow = false;
    if (const VarDecl *Variable = asVariable(E))
      return ofVariable(Variable);
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E))
      return ofPointee(Element->getBase());
    if (const Expr *Base = memberBase(E, IsArrow)) {
      const auto *Member = dyn_cast<MemberExpr>(E);
      if (Member && Member->getMemberDecl()->getType()->isReferenceType())
        return MemorySpace::Unknown;
      return IsArrow ? ofPointee(Base) : ofObject(Base);
    }
    if (const auto *Unary = dyn_cast<UnaryOperator>(E);
        Unary && Unary->getOpcode() == UO_Deref)
      return ofPointee(Unary->getSubExpr());
    if (const auto *Choice = dyn_cast<ConditionalOperator>(E))
      return merge(ofObject(Choice->getTrueExpr()),
                   ofObject(Choice->getFalseExpr()));
    if (const Expr *Result = returnedBy(E); Result && E->isGLValue())
      return ofObject(Result);
    return E->isPRValue() && !E->isTypeDependent() ? MemorySpace::Local
                                                   : MemorySpace::Unknown;
  }

  Space ofPointee(const Expr *E) {
    llvm::SaveAndRestore Nested(Depth, Depth + 1);
    if (!E || E->getType().isNull() || Depth > MaxNesting)
      return MemorySpace::Unknown;
    E = E->IgnoreParenCasts();
    if (isa<CXXNullPtrLiteralExpr, GNUNullExpr, IntegerLiteral>(E))
      return std::nullopt;
    if (E->getType()->isArrayType())
      return ofObject(E);
    if (const VarDecl *Variable = asVariable(E))
      return Variable->getType()->isReferenceType() ? MemorySpace::Unknown
                                                    : ofTargets(Variable);
    if (const auto *Unary = dyn_cast<UnaryOperator>(E);
        Unary && Unary->getOpcode() != UO_Deref)
      return Unary->getOpcode() == UO_AddrOf ? ofObject(Unary->getSubExpr())
                                             : ofPointee(Unary->getSubExpr());
    if (const auto *Binary = dyn_cast<BinaryOperator>(E)) {
      bool IsRight =
          Binary->isCommaOp() || Binary->getLHS()->getType()->isIntegerType();
      return ofPointee(IsRight ? Binary->getRHS() : Binary->getLHS());
    }
    if (const auto *Choice = dyn_cast<ConditionalOperator>(E))
      return merge(ofPointee(Choice->getTrueExpr()),
                   ofPointee(Choice->getFalseExpr()));
    if (const Expr *Result = returnedBy(E))
      return ofPointee(Result);
    if (const auto *Call = dyn_cast<CallExpr>(E);
        Call && libraryCallee(Call).ends_with("alloca"))
      return MemorySpace::Local;
    if (const auto *This = dyn_cast<CXXThisExpr>(E))
      return ofThis(Analysis.functionOf(This));
    return isSetByHost(E) ? MemorySpace::Global : MemorySpace::Unknown;
  }

private:
  Space ofVariable(const VarDecl *Variable) {
    if (Variable->hasAttr<CUDASharedAttr>())
      return MemorySpace::Shared;
    if (Variable->hasAttr<CUDAConstantAttr>())
      return MemorySpace::Constant;
    if (Variable->getType()->isReferenceType())
      return ofTargets(Variable);
    return Variable->hasLocalStorage() ? MemorySpace::Local
                                       : MemorySpace::Global;
  }

  /// Whether the pointer \p E is loaded from where the host put it: a kernel's
  /// parameter, or global or constant memory.
  bool isSetByHost(const Expr *E) {
    const VarDecl *Holder = containingVariable(E);
    if (isa_and_nonnull<ParmVarDecl>(Holder) && isKernel(ownerOf(Holder)))
      return !Analysis.isAliased(Holder);
    Space Where = ofObject(E);
    return Where == MemorySpace::Global || Where == MemorySpace::Constant;
  }

  static const FunctionDecl *ownerOf(const VarDecl *Variable) {
    return dyn_cast<FunctionDecl>(Variable->getDeclContext());
  }

  /// The result of a call to a function that ends in its only `return`.
  static const Expr *returnedBy(const Expr *E) {
    const FunctionDecl *Callee = isa<CallExpr>(E) ? calleeOf(E) : nullptr;
    const ReturnStmt *Return =
        Callee && !isLibraryDecl(Callee) ? finalReturnOf(Callee) : nullptr;
    if (!Return || contains(Callee->getBody(), [&](const Stmt *S) {
          return S != Return && isa<ReturnStmt>(S);
        }))
      return nullptr;
    return Return->getRetValue();
  }

  Space ofThis(const FunctionDecl *Method) {
    if (!Method || Analysis.hasUnknownCallers(Method) ||
        !Entered.insert(Method).second)
      return MemorySpace::Unknown;
    Space Result;
    for (const Expr *Call : Analysis.callsOf(Method)) {
      const Expr *Object = objectOf(Call);
      Result = merge(Result, Object && Object->getType()->isPointerType()
                                 ? ofPointee(Object)
                                 : ofObject(Object));
    }
    return Result;
  }

  /// Where a pointer or reference variable points, over all its values.
  Space ofTargets(const VarDecl *Variable) {
    if (auto Found = Known.find(Variable); Found != Known.end())
      return Variable == Innermost ? std::nullopt : Found->second;
    // A cycle through other variables reads this.
    Known[Variable] = MemorySpace::Unknown;
    llvm::SaveAndRestore Current(Innermost, Variable);
    Space Result = ofFirstTarget(Variable);
    if (!Variable->getType()->isReferenceType()) {
      if (Analysis.isAliased(Variable) && Analysis.isEverChanged(Variable))
        Result = MemorySpace::Unknown;
      for (const Expr *Name : Analysis.usesOf(Variable)) {
        const auto *Assignment =
            dyn_cast_or_null<BinaryOperator>(Analysis.parentOf(Name));
        if (Assignment && Assignment->getOpcode() == BO_Assign &&
            Assignment->getLHS() == Name)
          Result = merge(Result, ofPointee(Assignment->getRHS()));
      }
    }
    return Known[Variable] = Result;
  }

  Space ofFirstTarget(const VarDecl *Variable) {
    auto Target = [&](const Expr *Value) {
      return Variable->getType()->isReferenceType() ? ofObject(Value)
                                                    : ofPointee(Value);
    };
    const auto *Parameter = dyn_cast<ParmVarDecl>(Variable);
    if (!Parameter) {
      if (Variable->isFileVarDecl() && !Variable->hasAttr<CUDASharedAttr>())
        return MemorySpace::Global;
      return Variable->hasInit() ? Target(Variable->getInit()) : std::nullopt;
    }
    const FunctionDecl *Function = ownerOf(Parameter);
    if (isKernel(Function))
      return MemorySpace::Global;
    if (!Function || Analysis.hasUnknownCallers(Function))
      return MemorySpace::Unknown;
    Space Result;
    for (const Expr *Call : Analysis.callsOf(Function))
      Result = merge(Result, Target(DeviceAnalysis::argumentOf(
                                 Call, Parameter->getFunctionScopeIndex())));
    return Result;
  }

  DeviceAnalysis &Analysis;
  llvm::DenseMap<const VarDecl *, Space> &Known;
  llvm::SmallPtrSet<const FunctionDecl *, 4> Entered;
  const VarDecl *Innermost = nullptr;
  unsigned Depth = 0;
};

} // namespace

MemorySpace DeviceAnalysis::spaceOf(const Expr *LValue) {
  return SpaceFinder(*this, Self->Spaces)
      .ofObject(LValue)
      .value_or(MemorySpace::Unknown);
}

MemorySpace DeviceAnalysis::pointeeSpace(const Expr *Pointer) {
  return SpaceFinder(*this, Self->Spaces)
      .ofPointee(Pointer)
      .value_or(MemorySpace::Unknown);
}

} // namespace warplint
