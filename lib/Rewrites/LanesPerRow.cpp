// Gives the work of one thread to a warp, a part of a warp, or a block.

#include "Rewrites/IndexEdits.h"
#include "Rewrites/LaunchEdits.h"
#include "Rewrites/RowPlan.h"
#include "Rewrites/StrideLoops.h"

using namespace clang;
using llvm::formatv;

namespace warplint {
namespace {

constexpr unsigned BlockLanes = 256;
/// The size of a block whose old one does not suit.
constexpr unsigned UsualBlock = 128;

/// How the launch makes room for the lanes.
struct Layout {
  LaunchChange Launch;
  NewIndex Index;
  bool WarpsFollowX = true;
};

class LanesPerRow : public Rewrite {
public:
  using Rewrite::Rewrite;

  Refusal checkLegality() override {
    if (llvm::none_of(Model.Regions, [](const Region &Each) {
          return Each.Is == Region::Loop;
        }))
      return "it has no loop";
    if (Refusal Why = checkThreads())
      return Why;
    Refusal Why = findLoops();
    // Loops along rows first. An outer loop may have far more rounds, though.
    for (bool OnlyRows : {true, false}) {
      RowPlan Plan;
      Plan.Loops = outermostLoops(OnlyRows);
      if (Plan.Loops.empty() ||
          (!Plans.empty() && Plans[0].Loops == Plan.Loops))
        continue;
      for (const RowLoop *Loop : Plan.Loops)
        for (const Region *Up = Loop->Rounds; Up; Up = Up->Parent)
          if (Up->Is == Region::Call && isNeededAsItIs(Up))
            Plan.Copied[Up->Callee].insert(cast<CallExpr>(Up->Code));
      if (Refusal Unplanned = completeRowPlan(Plan, Model, Analysis))
        Why = Unplanned;
      else
        Plans.push_back(std::move(Plan));
    }
    if (!Plans.empty() && !threads().Cooperation.empty() && !layoutFor(4))
      return "its threads work together, and its block has no room for more";
    return Plans.empty() ? Why.value_or("it has no loop over a row")
                         : Refusal();
  }

  std::vector<Variant> variants() override {
    std::vector<Variant> All;
    auto Add = [&](unsigned Plan, unsigned Lanes) {
      if (Plan < Plans.size() && layoutFor(Lanes))
        All.push_back({formatv("lanes={0}{1}", Lanes, Plan ? ",outer" : ""),
                       formatv("let {0} threads share each {1}", Lanes,
                               Plan ? "outer loop" : "row"),
                       {Plan, Lanes}});
    };
    Add(0, WarpLanes);
    if (hasFewThreads())
      Add(0, MaxBlockThreads);
    Add(0, 8);
    Add(1, WarpLanes);
    Add(0, BlockLanes);
    Add(1, 4);
    Add(0, 4);
    Add(0, 16);
    return All;
  }

  void edit(const Variant &Chosen, FixBuilder &Fix) override {
    unsigned Lanes = Chosen.Values[1];
    Layout New = *layoutFor(Lanes);
    CodeText Text(Unit, Fix);
    substituteIndex(New.Index, Model, Text, Fix, Analysis);
    writeRowPlan(Plans[Chosen.Values[0]], Lanes, New.WarpsFollowX, Text, Model,
                 Unit, Fix);
    changeLaunches(Fix, Kernel, New.Launch, Unit);
    for (const FunctionDecl *Function : Model.Functions)
      if (hasDirective(Function->getBody()->getSourceRange(), Unit))
        Fix.unsafeUnless("each '#if' in '" + Function->getNameAsString() +
                             "' goes the same way in other builds",
                         ConditionKind::OtherBuilds);
  }

private:
  const AxisMap &rows() const { return threads().Axes[0]; }

  bool hasOneBlock() const {
    return llvm::all_of(launches().Sites, [](const LaunchSite *Site) {
      return Site->grid().Extent[0] == 1;
    });
  }

  /// Whether even a large block for each would leave the GPU half empty.
  bool hasFewThreads() const {
    return llvm::all_of(launches().Sites, [](const LaunchSite *Site) {
      return Site->grid().isKnown() && Site->block().isKnown() &&
             Site->grid().size() * Site->block().size() <= 128;
    });
  }

  bool usesGlobalIndex() const {
    return rows().Is == AxisMap::Global ||
           (rows().Is == AxisMap::GridStride &&
            rows().Index.has(Model.threadIdx(0))) ||
           (rows().Is == AxisMap::ThreadOnly && hasOneBlock());
  }

  bool startsAtLane(const Region &Part) const {
    return llvm::any_of(Part.Inductions, [&](const Induction &Counter) {
      return Counter.Start.reaches([&](const Atom *Each) {
        return (Each->Is == Atom::Remainder || Each->Is == Atom::BitAnd) &&
               Each->Operands[0] == Poly(Model.threadIdx(0)) &&
               Counter.Step.asConstant().value_or(0) % 4 == 0;
      });
    });
  }

  /// Whether the old threads' work is done once, however many threads there
  /// are.
  bool allowsMoreThreads() const {
    return rows().IsCovered ||
           (rows().Is == AxisMap::GridStride && usesGlobalIndex() &&
            !StrideLoops(Model, rows().StrideLoops, Analysis)
                 .check([](const Event &) { return false; }) &&
            llvm::all_of(Model.Events, [&](const Event &E) {
              return !E.writes() || !isVisible(E) || E.innermostLoop();
            }));
  }

  /// Whether \p E means the same when each old thread of a block has become a
  /// group of lanes in that block.
  bool suitsLanes(const Event &E) const {
    if (E.Is == Event::Barrier)
      return Analysis.functionOf(E.Code) == Kernel && isa<CallExpr>(E.Code) &&
             libraryCallee(cast<CallExpr>(E.Code)) == "__syncthreads";
    return E.isAccess() || (E.Is == Event::Opaque && !E.MayCooperate);
  }

  Refusal checkThreads() const {
    if (!threads().Cooperation.empty() &&
        !llvm::all_of(Model.Events, [&](auto &E) { return suitsLanes(E); }))
      return threads().Cooperation;
    if (Refusal Why = checkLaunchesAreSeen())
      return Why;
    if (llvm::any_of(Model.Regions,
                     [&](auto &Each) { return startsAtLane(Each); }))
      return "its threads share their rows already";
    // The lanes of a row must compute the same values.
    for (const FunctionDecl *Function : Model.Functions)
      if (contains(Function->getBody(), [](const Stmt *S) {
            const auto *E = dyn_cast<Expr>(S);
            const auto *Call = dyn_cast<CallExpr>(S);
            return (E && E->isGLValue() &&
                    E->getType().isVolatileQualified()) ||
                   (Call && libraryCallee(Call).starts_with("clock"));
          }))
        return "it reads a clock or volatile memory";
    return std::nullopt;
  }

  /// A helper can be edited if it serves nothing else, in one instance.
  bool isOwn(const FunctionDecl *Helper) const {
    const FunctionDecl *Pattern = Helper->getTemplateInstantiationPattern();
    std::vector<const FunctionDecl *> Instances = instancesOf(Kernel, Analysis);
    auto IsFollowed = [&](const Expr *Call) {
      return llvm::any_of(Instances, [&](const FunctionDecl *Instance) {
        return llvm::any_of(
            modelOf(Instance, Analysis).Regions, [&](const Region &Each) {
              return Each.Is == Region::Call && Each.Code == Call;
            });
      });
    };
    return !Helper->hasAttr<CUDAHostAttr>() && !Helper->isConstexpr() &&
           !isa<CXXMethodDecl>(Helper) && !isLibraryDecl(Helper) &&
           llvm::all_of(
               Analysis.callsOf(Helper),
               [&](const Expr *Call) {
                 return IsFollowed(Call) ||
                        Analysis.functionOf(Call)->isDependentContext();
               }) &&
           !Analysis.hasUnknownCallers(Helper) &&
           llvm::none_of(Model.Functions,
                         [&](const FunctionDecl *Other) {
                           return Other != Helper &&
                                  Other->getLocation() == Helper->getLocation();
                         }) &&
           llvm::all_of(
               Analysis.kernelsReaching(Pattern ? Pattern : Helper),
               [&](auto *Each) { return llvm::is_contained(Instances, Each); });
  }

  /// Whether other code runs the helper of \p Call, or one that leads to it.
  bool isNeededAsItIs(const Region *Call) const {
    for (; Call; Call = Call->Parent)
      if (Call->Is == Region::Call && !isOwn(Call->Callee))
        return true;
    return false;
  }

  /// Whether the kernel can get a \p Helper of its own, beside the old one.
  bool canCopy(const FunctionDecl *Helper, const Stmt *Call) const {
    const auto *Plain = dyn_cast<CallExpr>(Call);
    const auto *Host = Helper->getAttr<CUDAHostAttr>();
    const SourceManager &Sources = Context.getSourceManager();
    return Plain && Plain->getCallee()->getEndLoc().isFileID() &&
           Helper->getIdentifier() && !isa<CXXMethodDecl>(Helper) &&
           !Helper->isConstexpr() && !Helper->isTemplateInstantiation() &&
           !Helper->isFunctionTemplateSpecialization() &&
           !Helper->isExternC() &&
           Helper->getFirstDecl() == Helper->getMostRecentDecl() &&
           Helper->getLocation().isFileID() && Helper->getEndLoc().isFileID() &&
           (!Host ||
            Unit.written().text(Unit.written().spelling(
                Sources.getExpansionLoc(Host->getLocation()))) == "__host__") &&
           !contains(Helper->getBody(), [](const Stmt *S) {
             const auto *Declaration = dyn_cast<DeclStmt>(S);
             return Declaration &&
                    llvm::any_of(Declaration->decls(), [](const Decl *D) {
                      return isa<VarDecl>(D) &&
                             cast<VarDecl>(D)->isStaticLocal();
                    });
           });
  }

  /// Whether one edit of its text suits \p Loop in every call of its function.
  bool suitsAllCalls(const RowLoop &Loop,
                     ArrayRef<const RowLoop *> Chosen) const {
    auto IsAlike = [](const RowResult &A, const RowResult &B) {
      return std::tie(A.Variable, A.Places, A.Name, A.IsInMemory) ==
             std::tie(B.Variable, B.Places, B.Name, B.IsInMemory);
    };
    return llvm::all_of(Model.Regions, [&](const Region &Part) {
      return Part.Is != Region::Loop || Part.Code != Loop.code() ||
             llvm::any_of(Chosen, [&](const RowLoop *Other) {
               return Other->Rounds == &Part &&
                      llvm::equal(Other->Results, Loop.Results, IsAlike);
             });
    });
  }

  /// Returns why the first loop that cannot be shared cannot.
  Refusal findLoops() {
    Refusal First;
    for (const Region &Each : Model.Regions) {
      if (Each.Is != Region::Loop ||
          llvm::is_contained(rows().StrideLoops, &Each))
        continue;
      RowLoop Loop{{}, &Each};
      Refusal Why;
      for (const Region *Up = &Each; Up; Up = Up->Parent)
        if (Up->Is == Region::Call && isNeededAsItIs(Up) &&
            !canCopy(Up->Callee, Up->Code))
          Why = "lies in a helper that other code calls too";
      if (!Why)
        Why = describeRowLoop(Loop, Model, Analysis);
      if (!Why)
        Loops.push_back(std::move(Loop));
      else if (!First)
        First = formatv("the loop on line {0} {1}",
                        Context.getSourceManager().getExpansionLineNumber(
                            Each.Code->getBeginLoc()),
                        *Why);
    }
    return First;
  }

  std::vector<const RowLoop *> outermostLoops(bool OnlyRows) const {
    std::vector<const RowLoop *> Chosen;
    for (const RowLoop &Each : Loops) {
      bool IsNested = false;
      for (const Region *Up = Each.Rounds; Up; Up = Up->Parent)
        IsNested |= llvm::any_of(
            Chosen, [&](const RowLoop *Outer) { return Outer->Rounds == Up; });
      if (!IsNested && (Each.WalksRow || !OnlyRows))
        Chosen.push_back(&Each);
    }
    const std::vector<const RowLoop *> All = Chosen;
    llvm::erase_if(Chosen, [&](const RowLoop *Each) {
      return !suitsAllCalls(*Each, All);
    });
    return Chosen;
  }

  bool fitsBounds(uint64_t Threads) const {
    return Threads <= launchBound(Kernel).value_or(MaxBlockThreads);
  }

  bool widthIsBlockDim() const {
    return rows().Width == Poly(Model.blockDim(0));
  }

  std::optional<Layout> layoutFor(unsigned Lanes) const {
    std::optional<Layout> InWarps =
        Lanes <= WarpLanes ? rowsInWarps(Lanes) : std::nullopt;
    return InWarps || Lanes < WarpLanes || !threads().Cooperation.empty()
               ? InWarps
               : rowsInBlocks(Lanes);
  }

  std::optional<Layout> rowsInWarps(unsigned Lanes) const {
    Shape Old = commonBlockOf(Kernel, Analysis);
    uint64_t Width = Old.Extent[0], Depth = Old.Extent[1] * Old.Extent[2];
    Formula Times = Formula::constant(Lanes);
    Layout New;
    if (usesGlobalIndex()) {
      New.Index.Index = formatv(
          "{{0}blockIdx.x * (blockDim.x / {0}) + threadIdx.x / {0}", Lanes);
      New.Index.Total = formatv("{{0}gridDim.x * (blockDim.x / {0})", Lanes);
      New.Index.ReadsAgree = widthIsBlockDim();
    }
    New.Index.Reads[LaunchVariable::ThreadIdx] =
        formatv("threadIdx.x / {0}", Lanes);
    New.Index.Reads[LaunchVariable::BlockDim] =
        formatv("blockDim.x / {0}", Lanes);

    uint64_t Usual =
        Depth ? std::max<uint64_t>(UsualBlock / Depth / Lanes, 1) * Lanes : 0;
    // Threads that work together must stay in one block.
    bool Regroups = threads().Cooperation.empty();
    if (Regroups && usesGlobalIndex() && Width && Width % Lanes == 0) {
      New.Launch.Grid[0] = Formula::grid(0) * Times;
    } else if (Regroups && Usual && fitsBounds(Usual * Depth) &&
               allowsMoreThreads()) {
      Width = Usual;
      New.Launch.Block[0] = Formula::constant(Usual);
      New.Launch.Grid[0] =
          divideUp(Formula::grid(0) * Formula::block(0), Usual / Lanes);
    } else if (Old.isKnown() && fitsBounds(Old.size() * Lanes)) {
      Width *= Lanes;
      New.Launch.Block[0] = Formula::block(0) * Times;
      New.Index.ReadsAgree = true;
    } else if (Regroups && Width && Width % Lanes == 0) {
      // Neighbouring blocks share the threads of an old one.
      New.Launch.Grid[0] = Formula::grid(0) * Times;
      New.Index = {};
      New.Index.Reads = {
          formatv("(blockIdx.x % {0} * blockDim.x + threadIdx.x) / {0}", Lanes),
          formatv("blockIdx.x / {0}", Lanes), "",
          formatv("gridDim.x / {0}", Lanes)};
    } else {
      return std::nullopt;
    }
    New.WarpsFollowX = Depth == 1 || Width % WarpLanes == 0;
    return New;
  }

  std::optional<Layout> rowsInBlocks(unsigned Lanes) const {
    Shape Old = commonBlockOf(Kernel, Analysis);
    if (Old.Extent[1] != 1 || Old.Extent[2] != 1 || !fitsBounds(Lanes) ||
        asksForSharedMemory())
      return std::nullopt;
    Layout New;
    New.Launch.Block[0] = Formula::constant(Lanes);
    New.Index.Reads[LaunchVariable::ThreadIdx] = "0u";
    New.Index.Reads[LaunchVariable::BlockDim] = "1u";
    if (Old.Extent[0] == 1)
      return New;
    if (!usesGlobalIndex()) {
      // Each old thread gets a layer of the grid.
      New.Launch.Grid[2] = Formula::block(0);
      New.Index.Reads[LaunchVariable::ThreadIdx] = "blockIdx.z";
      New.Index.Reads[LaunchVariable::BlockDim] = "gridDim.z";
      return hasFreeLayers(Kernel, Analysis) ? std::optional(New)
                                             : std::nullopt;
    }
    New.Launch.Grid[0] = Formula::grid(0) * Formula::block(0);
    New.Index.Index = "{0}blockIdx.x";
    New.Index.IndexBinds = Precedence::Unary;
    New.Index.Total = "{0}gridDim.x";
    New.Index.ReadsAgree = widthIsBlockDim();
    return New;
  }

  std::deque<RowLoop> Loops;
  std::vector<RowPlan> Plans;
};

RegisterRewrite<LanesPerRow> Entry("lanes-per-row",
                                   "several threads for each row");

} // namespace
} // namespace warplint
