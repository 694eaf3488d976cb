#include "Analysis/SettledValue.h"
#include "Analysis/Trace/Trace.h"
#include "Checks/Check.h"
#include "Checks/Host/HostCode.h"
#include "Edit/Operands.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// Finds a host loop that moves an array to or from the device piece by piece.
class SmallCopiesCheck : public Check {
public:
  using Check::Check;

private:
  static constexpr int64_t ManyRounds = 32, ElementBytes = 256;

  void inspect(const BoundNodes &) override {
    llvm::DenseSet<const FunctionDecl *> Reported;
    llvm::DenseSet<const Stmt *> Judged;
    for (const CallExpr *Call : analysis().shared<HostCalls>().all()) {
      const auto *Loop =
          dyn_cast_or_null<ForStmt>(analysis().enclosingLoop(Call));
      const VarDecl *Counter =
          Loop ? asVariable(assignedBy(Loop->getInc())) : nullptr;
      bool IsElement = Counter && (touchesDeviceVector(Call) ||
                                   copiesElement(Call, Counter));
      if (!Counter || !(IsElement || copiesRow(Call, Counter)) ||
          analysis().runsOnDevice(Call) || !Judged.insert(Loop).second ||
          !isLong(Loop) || !onlyMoves(Loop) ||
          !Reported.insert(analysis().functionOf(Call)).second)
        continue;
      Report &Found =
          report(
              Call, Severity::Warning,
              llvm::formatv("each round of the loop copies one {0}, and "
                            "each copy takes microseconds however small it is",
                            IsElement ? "element" : "row"))
              .atMacroUse()
              .advise(
                  IsElement
                      ? "work on an array on the host, and copy it in one call"
                      : "copy all rows in one call, with 'cudaMemcpy2D' if "
                        "they lie apart");
      const FunctionDecl *Function = analysis().functionOf(Call);
      if (analysis().shared<HostCalls>().repetitionOf(Function) !=
              Repetition::Seen &&
          !isInLaunchLoop(Loop))
        Found.lower("it matters only if the loop runs often");
    }
  }

  bool isInLaunchLoop(const Stmt *Loop) const {
    while ((Loop = analysis().enclosingLoop(Loop)))
      if (contains(Loop, trace::isLaunch))
        return true;
    return false;
  }

  bool touchesDeviceVector(const CallExpr *Call) const {
    const Stmt *User = userOf(Call, analysis());
    if (const auto *Address = dyn_cast_or_null<CXXOperatorCallExpr>(User);
        Address && Address->getOperator() == OO_Amp &&
        Address->getNumArgs() == 1)
      return false;
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(calleeOf(Call));
    const Expr *Object = Method ? objectOf(Call) : nullptr;
    const CXXRecordDecl *Class =
        Object ? Object->IgnoreParenImpCasts()->getType()->getAsCXXRecordDecl()
               : nullptr;
    return Class && Class->getIdentifier() && isLibraryDecl(Class) &&
           llvm::is_contained({"device_vector", "device_ptr"},
                              Class->getName()) &&
           (Method->getOverloadedOperator() == OO_Subscript ||
            libraryCallee(Call) == "push_back");
  }

  /// Whether \p Pointer moves through one array as \p Counter counts.
  static bool stepsThroughArray(const Expr *Pointer, const VarDecl *Counter) {
    Pointer = Pointer->IgnoreParenCasts();
    if (const auto *Address = dyn_cast<UnaryOperator>(Pointer)) {
      const auto *Element =
          dyn_cast<ArraySubscriptExpr>(Address->getSubExpr()->IgnoreParens());
      return Address->getOpcode() == UO_AddrOf && Element &&
             mentions(Element->getIdx(), Counter) &&
             !mentions(Element->getBase(), Counter);
    }
    return asBinary(Pointer, BO_Add) && mentions(Pointer, Counter) &&
           !contains(Pointer, [&](const Stmt *S) {
             return isa<ArraySubscriptExpr, CallExpr>(S) &&
                    mentions(S, Counter);
           });
  }

  static bool isCopy(const CallExpr *Call) {
    return libraryCallee(Call) == "cudaMemcpy" && Call->getNumArgs() == 4;
  }

  bool copiesElement(const CallExpr *Call, const VarDecl *Counter) const {
    if (!isCopy(Call) ||
        constantValue(Call->getArg(2), context()).value_or(INT64_MAX) >
            ElementBytes)
      return false;
    bool ToHost = constantValue(Call->getArg(3), context()) == 2;
    return stepsThroughArray(Call->getArg(ToHost), Counter);
  }

  bool copiesRow(const CallExpr *Call, const VarDecl *Counter) const {
    auto Steps = [&](unsigned Index) {
      return stepsThroughArray(
          analysis().definitionOf(Call->getArg(Index)->IgnoreParenCasts()),
          Counter);
    };
    return isCopy(Call) && Steps(0) && Steps(1) &&
           analysis().isInvariantIn(Call->getArg(2),
                                    analysis().enclosingLoop(Call));
  }

  bool isLong(const ForStmt *Loop) const {
    std::optional<Binary> Test = asBinary(Loop->getCond());
    const auto *Step = dyn_cast<CompoundAssignOperator>(Loop->getInc());
    if (Step && Step->getOpcode() != BO_AddAssign &&
        Step->getOpcode() != BO_SubAssign)
      return false;
    if (!Test)
      return false;
    const VarDecl *Counter = asVariable(Test->Left);
    const Expr *Start = Counter ? Counter->getInit() : nullptr;
    auto Number = [&](const Expr *E) {
      return E ? settledValue(E, analysis()) : std::nullopt;
    };
    std::optional<Binary> Back = asBinary(Start, BO_Sub);
    std::optional<int64_t> Span = Number(Test->Right);
    if (Back && isSameExpr(Back->Left, Test->Right, context()))
      Span = Number(Back->Right);
    else if (Span)
      Span = llvm::checkedSub(*Span, Number(Start).value_or(0));
    int64_t Stride = Number(Step ? Step->getRHS() : nullptr).value_or(1);
    return !Span || *Span / std::max<int64_t>(Stride, 1) >= ManyRounds;
  }

  /// Next to a launch or to output, a copy costs little or is needed there.
  static bool onlyMoves(const ForStmt *Loop) {
    return llvm::none_of(callsIn(Loop->getBody()), [](const CallExpr *Call) {
      const FunctionDecl *Callee = calleeOf(Call);
      StringRef Name = libraryCallee(Call);
      return !Callee || (!isLibraryDecl(Callee) && !Callee->getBody()) ||
             HostCalls::leadsTo(Call, trace::isLaunch) ||
             Callee->getOverloadedOperator() == OO_LessLess ||
             llvm::is_contained(
                 {"printf", "fwrite", "cudaSetDevice", "cudaMalloc"}, Name) ||
             Name.starts_with("cublas") || Name.starts_with("cufft") ||
             (libraryNamespace(Call) == "thrust" &&
              !isa<CXXMethodDecl>(Callee) && !Callee->isOverloadedOperator());
    });
  }
};

RegisterCheck<SmallCopiesCheck> Entry({"cuda-small-copies", CheckKind::Speed,
                                       CheckSide::Host});

} // namespace
} // namespace warplint
