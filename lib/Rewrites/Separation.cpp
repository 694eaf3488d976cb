#include "Rewrites/Separation.h"

using namespace clang;

namespace warplint {

const ParmVarDecl *pointerParameter(const Event &Access) {
  const Atom *Base = Access.isAccess() ? Access.Address.base() : nullptr;
  return Base && Base->Is == Atom::Input ? dyn_cast<ParmVarDecl>(Base->Variable)
                                         : nullptr;
}

const ParmVarDecl *holderOf(const Atom *Value) {
  if (!Value || Value->Operands.empty() || Value->Dependence ||
      (Value->Is != Atom::Load && Value->Name != "data"))
    return nullptr;
  const Poly &Where = Value->Operands[0];
  const Atom *Whole = Where.base();
  return Whole && Whole->Is == Atom::Address &&
                 (Where - Poly(Whole)).asConstant()
             ? dyn_cast_or_null<ParmVarDecl>(Whole->Variable)
             : nullptr;
}

/// The parameters that are or hold the pointers of two accesses, if those are
/// two pointers.
static std::optional<std::pair<unsigned, unsigned>>
positionsOf(const Event &A, const Event &B) {
  auto Source = [](const Event &E) {
    const ParmVarDecl *Plain = pointerParameter(E);
    return Plain || !E.isAccess() ? Plain : holderOf(E.Address.base());
  };
  const ParmVarDecl *First = Source(A), *Second = Source(B);
  if (!First || !Second ||
      (First == Second &&
       A.Address.base()->Operands == B.Address.base()->Operands))
    return std::nullopt;
  return {{First->getFunctionScopeIndex(), Second->getFunctionScopeIndex()}};
}

/// Whether \p A goes through a `__restrict__` parameter, and \p B does not.
static bool isShielded(const Event &A, const Event &B) {
  const ParmVarDecl *Parameter = pointerParameter(A);
  const Atom *Other = B.Address.base();
  if (!Parameter || !Parameter->getType().isRestrictQualified() || !Other ||
      Other == A.Address.base())
    return false;
  // In its own memory, the kernel may have kept a copy of the parameter.
  while (Other && Other->Is == Atom::Load) {
    Other = Other->Operands[0].base();
    if (Other && Other->Is == Atom::Address)
      return Other->Variable && !Other->Variable->isLocalVarDecl() &&
             !Other->Variable->hasAttr<CUDASharedAttr>() &&
             (!isa<ParmVarDecl>(Other->Variable) ||
              Other->Variable->getDeclContext() == Parameter->getDeclContext());
  }
  return Other && (Other->Is == Atom::Input || Other->Is == Atom::Address);
}

bool readsTexture(const Event &E) {
  const auto *Call = dyn_cast<CallExpr>(E.Code);
  return E.Is == Event::Opaque && Call && !Call->getType()->isVoidType() &&
         libraryCallee(Call).starts_with("tex");
}

bool Separation::commute(const Event &A, const Event &B) const {
  // A kernel's own stores need not show in a texture.
  if (readsTexture(A) || readsTexture(B))
    return true;
  // What is not followed may touch any memory.
  if (!A.isAccess() || !B.isAccess())
    return A.Space == MemorySpace::Local || B.Space == MemorySpace::Local;
  if (!A.writes() && !B.writes())
    return true;
  if (A.Space != B.Space && A.Space != MemorySpace::Unknown &&
      B.Space != MemorySpace::Unknown)
    return true;
  const Atom *Left = A.Address.base(), *Right = B.Address.base();
  if (Left && Right && Left != Right && Left->Is == Atom::Address &&
      Right->Is == Atom::Address &&
      !(Left->Variable && Left->Variable->hasExternalStorage()))
    return true;
  if (isShielded(A, B) || isShielded(B, A))
    return true;
  std::optional<std::pair<unsigned, unsigned>> Both = positionsOf(A, B);
  return Both &&
         (Pairs.count(*Both) || Pairs.count({Both->second, Both->first}));
}

bool Separation::makeCommute(const Event &A, const Event &B) {
  if (commute(A, B))
    return true;
  std::optional<std::pair<unsigned, unsigned>> Both =
      A.writes() ? positionsOf(A, B) : positionsOf(B, A);
  if (Both)
    Pairs.insert(*Both);
  return Both.has_value();
}

void Separation::require(const FunctionDecl *Kernel, FixBuilder &Fix) const {
  auto NameOf = [&](unsigned Position) {
    const ParmVarDecl *Parameter = Kernel->getParamDecl(Position);
    return (Parameter->getType()->isPointerType() ? "'" : "an array of '") +
           Parameter->getNameAsString() + "'";
  };
  std::map<unsigned, std::vector<unsigned>> Others;
  for (auto [Written, Other] : Pairs)
    Others[Written].push_back(Other);
  for (auto &[Written, Positions] : Others) {
    std::string Sentence =
        NameOf(Written) + " does not overlap " +
        llvm::join(llvm::map_range(Positions,
                                   [&, Own = Written](unsigned Other) {
                                     return Other == Own ? "its others"
                                                         : NameOf(Other);
                                   }),
                   " or ");
    Positions.insert(Positions.begin(), Written);
    Fix.unsafeUnless({ConditionKind::NoOverlap, Sentence, Positions});
  }
}

} // namespace warplint
