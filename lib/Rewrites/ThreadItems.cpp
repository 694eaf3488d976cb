#include "Rewrites/ThreadItems.h"
#include "Analysis/AccessPattern.h"
#include "Rewrites/LaunchEdits.h"
#include "Rewrites/Separation.h"

using namespace clang;

namespace warplint {

bool onlyReturns(const Stmt *Body) {
  Statements All = statementsIn(Body);
  return All.size() == 1 && isa<ReturnStmt>(All[0]) &&
         !cast<ReturnStmt>(All[0])->getRetValue();
}

Spine::Spine(const Stmt *Body) {
  Statements Rest = statementsIn(Bodies.emplace_back(Body));
  while (!Rest.empty()) {
    SpineStep &Step = Steps.emplace_back(SpineStep{Rest});
    Rest = Rest.drop_front();
    const auto *Branch = dyn_cast<IfStmt>(Step.code());
    if (!Branch || Branch->getElse() || Branch->getInit() ||
        Branch->getConditionVariable() || Branch->isConstexpr())
      continue;
    Step.Returns = onlyReturns(Branch->getThen());
    if (Step.Returns || Rest.empty())
      Step.Guard = Branch->getCond();
    if (Step.Guard && !Step.Returns)
      Rest = statementsIn(Bodies.emplace_back(Branch->getThen()));
  }
}

const Stmt *codeInKernel(const Event &E) {
  for (const Region *Each : E.regions())
    if (Each->Is == Region::Call)
      return Each->Code;
  return E.Code;
}

Refusal checkRepeatable(Statements Run, DeviceAnalysis &Analysis) {
  Refusal Why;
  auto Inspect = [&](const Stmt *S) {
    const auto *Return = dyn_cast<ReturnStmt>(S);
    const auto *Declaration = dyn_cast<DeclStmt>(S);
    if (isa<LambdaExpr, StmtExpr>(S))
      Why = "it has a lambda or a statement expression";
    else if (Return && (Return->getRetValue() || Analysis.enclosingLoop(S) ||
                        S->getBeginLoc().isMacroID()))
      Why = "it returns from inside a loop or a macro";
    else if (Declaration &&
             llvm::any_of(Declaration->decls(), [](const Decl *D) {
               const auto *Variable = dyn_cast<VarDecl>(D);
               return Variable && (!Variable->hasLocalStorage() ||
                                   Variable->hasAttr<CUDASharedAttr>());
             }))
      Why = "it declares a static or shared variable";
    return !Why;
  };
  for (const Stmt *S : Run)
    walk(S, Inspect);
  return Why;
}

void continueOnReturn(Statements Run, CodeText &Text) {
  for (const Stmt *Each : Run)
    walk(Each, [&](const Stmt *S) {
      if (isa<ReturnStmt>(S))
        Text.replace(S->getSourceRange(), "continue");
      return true;
    });
}

Variant FewerThreads::variant(const Twine &Summary) const {
  return {llvm::formatv("items={0}{1}", Items, Way == Layers ? ",layers" : ""),
          (Summary + (Way == Layers ? ", where the grid divides evenly" : ""))
              .str(),
          {Items, Way}};
}

std::string FewerThreads::apply(const FunctionDecl *Kernel, std::string &Lines,
                                EditedUnit &Unit, FixBuilder &Fix) const {
  LaunchChange Launch;
  if (Way != Layers) {
    if (Way == FewerBlocks)
      Launch.Grid[0] = divideUp(Formula::grid(0), Items);
    else
      Launch.Block[0] = Formula::constant(
          commonBlockOf(Kernel, Unit.analysis()).Extent[0] / Items);
    changeLaunches(Fix, Kernel, Launch, Unit);
    return std::to_string(Items);
  }
  Formula Group = Formula::constant(int64_t(Items) * 2);
  Launch.Grid[0] =
      Formula::binary(Formula::Op::Divide, Formula::grid(0), Group);
  Launch.Grid[2] = Formula::constant(2);
  changeLaunches(Fix, Kernel, Launch, Unit, OldLaunch::StillWorks,
                 {{Formula::grid(0), Group}});
  std::string Name = Fix.freshName("items");
  Lines += llvm::formatv(
      "// A grid that divides evenly is launched smaller, in two layers.\n"
      "const int {0} = gridDim.z == 2 ? {1} : 1;",
      Name, Items);
  return Name;
}

std::vector<FewerThreads> fewerThreads(const FunctionDecl *Kernel,
                                       unsigned Items,
                                       DeviceAnalysis &Analysis) {
  const AxisMap &Map = threadMapOf(Kernel, Analysis).Axes[0];
  auto Divides = [&](unsigned Extent) { return Extent && Extent % Items == 0; };
  if ((Map.Is == AxisMap::Global && Map.IsCovered) ||
      llvm::all_of(
          launchSitesOf(Kernel, Analysis).Sites,
          [&](const LaunchSite *At) { return Divides(At->grid().Extent[0]); }))
    return {{FewerThreads::FewerBlocks, Items}};
  std::vector<FewerThreads> All;
  Shape Block = commonBlockOf(Kernel, Analysis);
  if (Divides(Block.Extent[0]) && Block.size() / Items >= WarpSize)
    All.push_back({FewerThreads::SmallerBlocks, Items});
  // Smaller blocks do not help a kernel that waits for its blocks to start.
  if (hasFreeLayers(Kernel, Analysis) &&
      llvm::any_of(launchSitesOf(Kernel, Analysis).Sites,
                   [&](const LaunchSite *At) {
                     return At->grid().Extent[0] % (2 * Items) == 0;
                   }))
    All.push_back({FewerThreads::Layers, Items});
  return All;
}

bool mayBeOverwritten(const Event &Load, const KernelModel &Model) {
  return llvm::any_of(Model.Events, [&](const Event &Other) {
    return Other.writes() && !Separation().commute(Load, Other);
  });
}

std::string nameForItems(const Expr *Place, FixBuilder &Fix) {
  const Expr *Base = nullptr;
  walk(cachedAddress(Place), [&](const Stmt *S) {
    if (!Base && isa<DeclRefExpr, MemberExpr>(S) &&
        cast<Expr>(S)->getType()->isPointerType())
      Base = cast<Expr>(S);
    return true;
  });
  Base = Base ? Base : accessBase(Place);
  const auto *Member = dyn_cast<MemberExpr>(Base);
  const NamedDecl *Array = Member ? Member->getMemberDecl() : asVariable(Base);
  return Fix.freshName(Array ? Array->getNameAsString() + "_items" : "items",
                       Place);
}

} // namespace warplint
