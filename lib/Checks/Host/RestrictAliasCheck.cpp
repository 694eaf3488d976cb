#include "Analysis/KernelModel.h"
#include "Analysis/Trace/Traces.h"
#include "Checks/Check.h"
#include "Checks/Host/GridFit.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// Finds one buffer that is passed to two `__restrict__` parameters of a
/// kernel, which writes through one of them.
class RestrictAliasCheck : public Check {
public:
  using Check::Check;

private:
  /// How the accesses through two parameters meet, from the least to the worst.
  enum class Overlap { None, SameElement, Possible, OtherThread };

  void inspect(const BoundNodes &) override {
    llvm::DenseSet<const CallExpr *> Reported;
    for (const trace::Trace &Run : analysis().shared<trace::Traces>().onHost())
      for (const trace::Launch &Each : Run.Launches)
        if (Each.Kernel && Each.Kernel->getBody() &&
            !Reported.contains(Each.Call) && inspectLaunch(Each))
          Reported.insert(Each.Call);
  }

  bool inspectLaunch(const trace::Launch &Of) {
    ArrayRef<ParmVarDecl *> Parameters =
        Of.Kernel->parameters().take_front(Of.Arguments.size());
    for (auto [First, Written] : llvm::enumerate(Parameters))
      for (auto [Second, Other] : llvm::enumerate(Parameters)) {
        const trace::Value &A = Of.Arguments[First], &B = Of.Arguments[Second];
        if (First == Second || !Written->getType().isRestrictQualified() ||
            !Other->getType().isRestrictQualified() || A.known() ||
            A.Base != B.Base || A[0] != B[0])
          continue;
        Overlap Found =
            overlapOf(Of, modelOf(Of.Kernel, analysis()), Written, Other);
        if (Found == Overlap::None)
          continue;
        Report &Made = report(
            Of.Call,
            Found == Overlap::OtherThread ? Severity::Error : Severity::Warning,
            llvm::formatv("{0} is passed for both '{1}' and '{2}', which are "
                          "'__restrict__', and the kernel writes through '{1}'",
                          isa<CUDAKernelCallExpr>(Of.Call)
                              ? quote(Of.Call->getArg(First))
                              : "one buffer",
                          Written->getName(), Other->getName()));
        Made.atMacroUse()
            .related(Written->getLocation(), "this promises that nothing else "
                                             "reaches what is written")
            .advise("pass two buffers, or drop '__restrict__' from both "
                    "parameters");
        if (Found == Overlap::SameElement)
          Made.lower("that is undefined, though each thread reads its own "
                     "element before it writes it");
        return true;
      }
    return false;
  }

  /// The offset of \p E, if it is an access through \p Parameter.
  static std::optional<Poly> offsetFrom(const Event &E,
                                        const VarDecl *Parameter) {
    const Atom *Base = E.isAccess() ? E.Address.base() : nullptr;
    if (!Base || Base->Is != Atom::Input || Base->Variable != Parameter)
      return std::nullopt;
    return E.Address - Poly(Base);
  }

  static Overlap overlapOf(const trace::Launch &Of, const KernelModel &Model,
                           const VarDecl *Written, const VarDecl *Other) {
    Overlap Worst = Overlap::None;
    for (const Event &Store : Model.Events) {
      std::optional<Poly> A =
          Store.writes() ? offsetFrom(Store, Written) : std::nullopt;
      if (!A || isSkippedIn(Of, Store.Within))
        continue;
      for (const Event &Access : Model.Events)
        if (std::optional<Poly> B = offsetFrom(Access, Other);
            B && !isSkippedIn(Of, Access.Within))
          Worst = std::max(Worst, overlapAt(*A - *B, *A, Store, Access, Model));
    }
    return Worst;
  }

  /// A colour of a chessboard or a triangle may be written from the rest.
  static bool picksPattern(const Poly &Condition) {
    auto Varies = [](const Poly &Side) {
      return Side.dependsOn(depends::OnThreadIdx);
    };
    return Condition.reaches([&](const Atom *Part) {
      return Part->Is == Atom::Less
                 ? llvm::all_of(Part->Operands, Varies)
                 : (Part->Is == Atom::BitAnd || Part->Is == Atom::Remainder) &&
                       Part->Operands[1].asConstant() ==
                           (Part->Is == Atom::BitAnd ? 1 : 2) &&
                       Varies(Part->Operands[0]);
    });
  }

  static Overlap overlapAt(const Poly &Gap, const Poly &Offset,
                           const Event &Store, const Event &Access,
                           const KernelModel &Model) {
    if (Gap == 0)
      return &Access < &Store && !Access.writes() ? Overlap::SameElement
                                                  : Overlap::Possible;
    if (llvm::any_of(Store.conditions(), picksPattern))
      return Overlap::None;
    // A fixed distance mostly parts the buffer into halves, unless it is that
    // between two neighbours.
    std::optional<Poly> Step = Offset.strideIn(Model.threadIdx(0));
    if (Step && (Gap == *Step || Gap + *Step == 0))
      return Store.Within || Access.Within ? Overlap::Possible
                                           : Overlap::OtherThread;
    bool HasFixedPart = llvm::any_of(Gap.terms(), [](const Poly::Term &Term) {
      return llvm::none_of(Term.Atoms, [](const Atom *Part) {
        return Part->Dependence &
               (depends::OnThreadIdx | depends::OnBlockIdx | depends::OnRound);
      });
    });
    return HasFixedPart || Gap.dependsOn(depends::OnMemory) ? Overlap::None
                                                            : Overlap::Possible;
  }
};

RegisterCheck<RestrictAliasCheck>
    Entry({"cuda-restrict-alias", CheckKind::Correctness, CheckSide::Host});

} // namespace
} // namespace warplint
