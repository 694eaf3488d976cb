#include "Rewrites/IndexEdits.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace warplint {

static std::string nameOf(QualType Type, DeviceAnalysis &Analysis) {
  return Type.getUnqualifiedType().getAsString(
      Analysis.context().getPrintingPolicy());
}

std::string wideningFor(const Expr *E, DeviceAnalysis &Analysis) {
  return Analysis.context().getTypeSize(E->getType()) > 32
             ? "(" + nameOf(E->getType(), Analysis) + ")"
             : "";
}

bool hasFreeLayers(const FunctionDecl *Kernel, DeviceAnalysis &Analysis) {
  return llvm::none_of(modelOf(Kernel, Analysis).BuiltinReads,
                       [](const Expr *Read) {
                         return depends::on(*asLaunchVariable(Read)) &
                                (depends::on({LaunchVariable::BlockIdx, 2}) |
                                 depends::on({LaunchVariable::GridDim, 2}));
                       }) &&
         llvm::all_of(
             launchSitesOf(Kernel, Analysis).Sites,
             [](const LaunchSite *At) { return At->grid().Extent[2] == 1; });
}

void replaceLoopHead(const CountedLoop &Loop, const Twine &Start,
                     const Twine &Step, CodeText &Text, FixBuilder &Fix,
                     DeviceAnalysis &Analysis) {
  std::optional<SpelledType> Type =
      spellType(Loop.Counter->getType(), Analysis.functionOf(Loop.Loop));
  if (!Type || !Loop.DeclaresCounter ||
      !cast<DeclStmt>(Loop.Loop->getInit())->isSingleDecl())
    return Fix.giveUp("a macro hides the head of a loop");
  // The macro puts parentheses around its argument.
  const Expr *Bound = Loop.Bound->IgnoreParenImpCasts();
  Text.replace({Loop.Loop->getForLoc(), Loop.Loop->getRParenLoc()},
               llvm::formatv("for ({0} {1} = {2}; {1} {3} {4}; {1} += {5})",
                             Type->Text, Loop.Counter->getName(), Start.str(),
                             BinaryOperator::getOpcodeStr(Loop.Comparison),
                             Text.text(Bound, Precedence::Shift), Step.str()));
}

namespace {

class IndexSubstituter {
public:
  IndexSubstituter(const NewIndex &New, const KernelModel &Model,
                   CodeText &Text, FixBuilder &Fix, DeviceAnalysis &Analysis)
      : New(New), Model(Model), Text(Text), Fix(Fix), Analysis(Analysis),
        Map(threadMapOf(Model.Kernel, Analysis).Axes[0]),
        Total(Poly(Model.gridDim(0)) * Map.Width) {}

  void substituteIn(const Stmt *Code) {
    walk(Code, [&](const Stmt *S) {
      if (replaceHiddenHead(S))
        return false;
      const auto *E = dyn_cast<Expr>(S);
      // A macro's own parentheses go with it.
      return !E || isa<ImplicitCastExpr>(E) ||
             (isa<ParenExpr>(E) &&
              Text.canReach(
                  cast<ParenExpr>(E)->getSubExpr()->getSourceRange())) ||
             !(replaceWhole(E) || replaceRead(E));
    });
  }

private:
  static bool isReadOfX(const Stmt *S) {
    const auto *E = dyn_cast<Expr>(S);
    std::optional<LaunchVariable> Read = E ? asLaunchVariable(E) : std::nullopt;
    return Read && Read->Axis == 0;
  }

  bool mustChange(const Expr *Read) const {
    return !New.ReadsAgree || !New.Reads[asLaunchVariable(Read)->Which].empty();
  }

  bool callsReader(const Expr *Call) const {
    for (const Region &Part : Model.Regions) {
      const Region *Outermost = nullptr;
      for (const Region *Up = &Part; Up; Up = Up->Parent)
        Outermost = Up->Is == Region::Call ? Up : Outermost;
      if (Part.Is == Region::Call && Outermost->Code == Call &&
          contains(Part.Callee->getBody(), [&](const Stmt *S) {
            return isReadOfX(S) && mustChange(cast<Expr>(S));
          }))
        return true;
    }
    return false;
  }

  std::string formatted(StringRef Form, const Expr *Like) const {
    std::string Result = Form.str();
    Result.replace(Result.find("{0}"), 3, wideningFor(Like, Analysis));
    return Result;
  }

  bool isSelfContained(const Expr *E) const {
    return E->getType()->isIntegerType() && Analysis.isPure(E) &&
           !contains(E, [](const Stmt *S) {
             const VarDecl *Variable =
                 isa<DeclRefExpr>(S) ? asVariable(cast<Expr>(S)) : nullptr;
             return Variable && Variable->hasLocalStorage();
           });
  }

  bool replaceWhole(const Expr *E) {
    std::optional<Poly> Value = Model.valueOf(E->IgnoreParens());
    bool IsIndex = Value == Map.Index;
    if (New.Index.empty() || !(IsIndex || Value == Total) ||
        (!IsIndex && New.Total.empty()) || !isSelfContained(E) ||
        !Text.canReach(E->getSourceRange()))
      return false;
    std::string Now = formatted(IsIndex ? New.Index : New.Total, E);
    if (E->getType()->isSignedIntegerType() &&
        !isa_and_nonnull<DeclStmt>(writtenParent(E, Analysis)))
      Text.replace(E, "(" + nameOf(E->getType(), Analysis) + ")(" + Now + ")",
                   Precedence::Unary);
    else if (E->getType()->isSignedIntegerType() && isDeduced(E))
      return false;
    else
      Text.replace(E, Now,
                   IsIndex ? New.IndexBinds : Precedence::Multiplicative);
    return true;
  }

  /// Whether \p Initializer gives an `auto` variable its type.
  bool isDeduced(const Expr *Initializer) const {
    const auto *Declaration =
        cast<DeclStmt>(writtenParent(Initializer, Analysis));
    return llvm::any_of(Declaration->decls(), [](const Decl *D) {
      const auto *Variable = dyn_cast<VarDecl>(D);
      return Variable && Variable->getType()->getContainedAutoType();
    });
  }

  bool replaceRead(const Expr *E) {
    if (isa<CallExpr, CXXConstructExpr>(E) && callsReader(E))
      Fix.giveUp("a helper reads the thread's index");
    if (!isReadOfX(E))
      return false;
    StringRef Now = New.Reads[asLaunchVariable(E)->Which];
    if (!New.ReadsAgree)
      Fix.giveUp("the thread's index is not computed in one expression");
    else if (mustChange(E))
      Text.replace(E, Now,
                   Now.contains(' ') ? Precedence::Additive
                                     : Precedence::Postfix);
    return true;
  }

  bool replaceHiddenHead(const Stmt *S) {
    if (!isa<ForStmt>(S) || S->getBeginLoc().isFileID() || New.Total.empty())
      return false;
    std::optional<CountedLoop> Loop = asCountedLoop(S, Analysis);
    if (!Loop || !Loop->Step || Loop->CountsDown ||
        !(Model.valueOf(Loop->Start) == Map.Index) ||
        !(Model.valueOf(Loop->Step) == Total))
      return false;
    replaceLoopHead(*Loop, formatted(New.Index, Loop->Start),
                    formatted(New.Total, Loop->Step), Text, Fix, Analysis);
    substituteIn(Loop->Loop->getBody());
    return true;
  }

  const NewIndex &New;
  const KernelModel &Model;
  CodeText &Text;
  FixBuilder &Fix;
  DeviceAnalysis &Analysis;
  const AxisMap &Map;
  Poly Total;
};

} // namespace

void substituteIndex(const NewIndex &New, const KernelModel &Model,
                     CodeText &Text, FixBuilder &Fix,
                     DeviceAnalysis &Analysis) {
  if (Model.readsIndexOutsideBodies())
    return Fix.giveUp("an initializer or a default argument reads its index");
  IndexSubstituter(New, Model, Text, Fix, Analysis)
      .substituteIn(Model.Kernel->getBody());
}

} // namespace warplint
