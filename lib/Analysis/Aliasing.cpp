#include "Analysis/Aliasing.h"
#include "Analysis/AccessPattern.h"
#include "Analysis/LibraryFunctions.h"

using namespace clang;

namespace warplint {

constexpr unsigned MaxInlinedCalls = 3;
constexpr unsigned MaxPointerCopies = 16;

static bool refersElsewhere(const VarDecl *Variable) {
  return Variable->getType()->isPointerType() ||
         Variable->getType()->isReferenceType() ||
         isAccessor(Variable->getType());
}

const Expr *originOf(const Expr *E, DeviceAnalysis &Analysis) {
  E = accessBase(E);
  for (unsigned Copies = 0; Copies < MaxPointerCopies; ++Copies) {
    const VarDecl *Pointer = asVariable(E);
    if (!Pointer || !Pointer->isLocalVarDecl() || !refersElsewhere(Pointer))
      break;
    const Expr *Source = Pointer->getInit()
                             ? Pointer->getInit()
                             : Analysis.singleDefinition(Pointer);
    if (!Source)
      break;
    E = accessBase(Source);
  }
  return E;
}

static const FunctionDecl *ownerOfParameter(const VarDecl *Variable) {
  return isa_and_nonnull<ParmVarDecl>(Variable)
             ? dyn_cast<FunctionDecl>(Variable->getDeclContext())
             : nullptr;
}

static bool areInOtherSpaces(const Expr *A, const Expr *B,
                             DeviceAnalysis &Analysis) {
  auto SpaceOf = [&](const Expr *E) {
    return E->isPRValue() ? Analysis.pointeeSpace(E) : Analysis.spaceOf(E);
  };
  MemorySpace First = SpaceOf(A), Second = SpaceOf(B);
  auto IsPrivate = [](MemorySpace Space) {
    return Space == MemorySpace::Local || Space == MemorySpace::Constant;
  };
  return First != Second &&
         (IsPrivate(First) || IsPrivate(Second) ||
          (First != MemorySpace::Unknown && Second != MemorySpace::Unknown));
}

static bool mayAlias(const Expr *A, const Expr *B, DeviceAnalysis &Analysis,
                     bool RestrictKernels, unsigned Depth) {
  if (!A || !B)
    return true;
  if (areInOtherSpaces(A, B, Analysis))
    return false;
  const VarDecl *First = asVariable(originOf(A, Analysis));
  const VarDecl *Second = asVariable(originOf(B, Analysis));
  if (First && First == Second)
    return true;
  auto IsExclusive = [&](const VarDecl *Variable) {
    const FunctionDecl *Owner = ownerOfParameter(Variable);
    return Owner && (Variable->getType().isRestrictQualified() ||
                     (RestrictKernels && isKernel(Owner)));
  };
  // Arrays of unknown size all start at the dynamic shared memory.
  auto IsObject = [](const VarDecl *Variable) {
    return Variable && !refersElsewhere(Variable) &&
           !Variable->getType()->isIncompleteArrayType();
  };
  if (IsExclusive(First) || IsExclusive(Second) ||
      (IsObject(First) && IsObject(Second)))
    return false;

  const FunctionDecl *Owner = ownerOfParameter(First);
  if (!Owner || Owner != ownerOfParameter(Second) || isKernel(Owner) ||
      Depth == MaxInlinedCalls || Analysis.hasUnknownCallers(Owner))
    return true;
  return any_of(Analysis.callsOf(Owner).take_front(8), [&](const Expr *Call) {
    auto Passed = [&](const VarDecl *Parameter) {
      return DeviceAnalysis::argumentOf(
          Call, cast<ParmVarDecl>(Parameter)->getFunctionScopeIndex());
    };
    return mayAlias(Passed(First), Passed(Second), Analysis, RestrictKernels,
                    Depth + 1);
  });
}

bool compilerAssumesAlias(const Expr *A, const Expr *B,
                          DeviceAnalysis &Analysis, bool RestrictKernels) {
  return mayAlias(A, B, Analysis, RestrictKernels, 0);
}

} // namespace warplint
