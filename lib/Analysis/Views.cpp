#include "Analysis/Views.h"
#include "Analysis/AccessPattern.h"
#include "Analysis/LibraryFunctions.h"
#include "Analysis/ValueSources.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace warplint {

/// Whether \p Function and its callees name no variable that others can change.
static bool needsNoGlobals(const FunctionDecl *Function, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 3;
  if (isLibraryDecl(Function) && isSelfContained(Function))
    return true;
  return Depth < MaxDepth && Function->getBody() &&
         !contains(
             Function->getBody(),
             [&](const Stmt *S) {
               const auto *E = dyn_cast<Expr>(S);
               if (const auto *Call = dyn_cast<CallExpr>(S))
                 return !calleeOf(Call) ||
                        !needsNoGlobals(calleeOf(Call), Depth + 1);
               const VarDecl *Named =
                   isa<DeclRefExpr>(S) ? asVariable(E) : nullptr;
               return Named && !Named->hasLocalStorage() &&
                      !Named->isUsableInConstantExpressions(
                          Named->getASTContext());
             });
}

/// Whether all that \p Method does is to return `pointer[...]` of its object.
static bool returnsElement(const CXXMethodDecl *Method) {
  const Expr *Result = straightResultOf(Method);
  if (!Result || !Method->getReturnType()->isLValueReferenceType())
    return false;
  const auto *Pointer = dyn_cast<MemberExpr>(accessBase(Result));
  return Pointer && Pointer->getType()->isPointerType() &&
         isa<CXXThisExpr>(Pointer->getBase()->IgnoreParenImpCasts());
}

bool isIndexing(const Stmt *S, DeviceAnalysis &Analysis) {
  const auto *Call = dyn_cast<CallExpr>(S);
  const auto *Method =
      Call ? dyn_cast_or_null<CXXMethodDecl>(calleeOf(Call)) : nullptr;
  if (!Method || !objectOf(Call))
    return false;
  return asAccessorSubscript(Call) ||
         (returnsElement(Method) && Analysis.isPure(Call) &&
          needsNoGlobals(Method));
}

std::optional<View> viewOf(const Expr *Element, DeviceAnalysis &Analysis) {
  if (!isIndexing(Element, Analysis) || !isNumberType(Element->getType()))
    return std::nullopt;
  const ValueDecl *Field = nullptr;
  const Expr *E = Element;
  for (unsigned Steps = 0; E && Steps < MaxNesting; ++Steps) {
    E = E->IgnoreImplicit()->IgnoreParenImpCasts();
    const VarDecl *Variable = asVariable(E);
    const auto *Member = dyn_cast<MemberExpr>(E);
    const auto *Copy = dyn_cast<CXXConstructExpr>(E);
    if (const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(Variable)) {
      if (!isKernel(dyn_cast<FunctionDecl>(Parameter->getDeclContext())) ||
          !Parameter->getType()->isRecordType())
        break;
      return View{Parameter, Field};
    }
    if (Member && !Member->isArrow()) {
      Field = Member->getMemberDecl();
      E = Member->getBase();
    } else if (Copy && Copy->getConstructor()->isCopyOrMoveConstructor()) {
      E = Copy->getArg(0);
    } else {
      E = isIndexing(E, Analysis) ? objectOf(E)
                                  : Analysis.singleDefinition(Variable);
    }
  }
  return std::nullopt;
}

bool leadsInto(const Expr *Code, View Memory, DeviceAnalysis &Analysis) {
  bool Leads = false;
  walkSources(Code, Analysis, [&](const Expr *E) {
    // An index or a size holds no address.
    if (E != Code && E->isPRValue() && isNumberType(E->getType()))
      return false;
    if (const auto *Member = dyn_cast<MemberExpr>(E);
        Member && Memory.Field && isa<FieldDecl>(Member->getMemberDecl()) &&
        Member->getMemberDecl() != Memory.Field &&
        asVariable(Member->getBase()) == Memory.Parameter)
      return false;
    Leads |= asVariable(E) == Memory.Parameter;
    return !Leads;
  });
  return Leads;
}

} // namespace warplint
