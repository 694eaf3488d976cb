// Several tiny blocks in one, side by side along y.

#include "Analysis/Signals.h"
#include "Rewrites/LaunchShapes.h"

using namespace clang;

namespace warplint {
namespace {

constexpr unsigned MaxTinyBlock = 64;
constexpr int64_t MaxSharedBytes = 32768;

class PackBlocksRewrite : public ShapeRewrite {
public:
  explicit PackBlocksRewrite(const RewriteTarget &Target)
      : ShapeRewrite(Target) {}

  Refusal checkLegality() override {
    if (Refusal Reason = checkLaunchesAreSeen())
      return Reason;
    Old = commonBlockOf(Kernel, Analysis);
    // A width that is only known at run time is tested at the launch.
    TestsWidth = !Old.Extent[0] && Old.Extent[1] == 1 &&
                 llvm::none_of(launches().Sites, [](const LaunchSite *Site) {
                   return Site->block().isKnown();
                 });
    if (TestsWidth)
      Old.Extent[0] = WarpSize;
    if (!Old.isKnown() || Old.size() > MaxTinyBlock || Old.Extent[2] != 1)
      return "its blocks are not tiny";
    if (Refusal Reason = checkCooperation())
      return Reason;
    // Another block size does the same for a kernel with a guarded global
    // index.
    if ((threads().Axes[0].IsCovered && threads().Cooperation.empty()) ||
        !reads({LaunchVariable::BlockIdx, 0}))
      return "it does not use 'blockIdx.x' as its item";
    for (Along = Old.Extent[1] == 1 ? 1 : 2; Along < 3; ++Along)
      if (!reads({LaunchVariable::ThreadIdx, Along}) &&
          !reads({LaunchVariable::BlockDim, Along}))
        break;
    if (Along == 3)
      return "it uses all axes of its blocks";
    // Threads that had no item could not leave a barrier to the others.
    if (Model.has(Event::Barrier) || !findCount())
      Count.clear();
    return checkUnreadBranches();
  }

  std::vector<Variant> variants() override {
    std::vector<Variant> All;
    auto Offer = [&](int64_t Packed, int64_t Width) {
      std::string Key = llvm::formatv("pack={0}", Packed);
      if (Packed > 1 && (Along == 1 || Packed <= 64) &&
          allowsBlockOf(Packed * Width) &&
          Packed * SharedBytes <= MaxSharedBytes &&
          llvm::none_of(All, [&](const Variant &V) { return V.Key == Key; }))
        All.push_back({Key,
                       llvm::formatv("pack {0}{1} of its blocks into one",
                                     isFixed() ? "" : "up to ", Packed),
                       {Packed, Width}});
    };
    if (TestsWidth) {
      Offer(8, WarpSize);
      Offer(WarpSize, 8);
    } else {
      // The search for a divisor of the grid is kept short.
      uint64_t Most = Count.empty() ? 64 : MaxBlockThreads;
      for (uint64_t Threads : {256, 128, 512, 64})
        Offer(std::min(llvm::bit_floor(Threads / Old.size()), Most),
              Old.size());
    }
    return All;
  }

  void edit(const Variant &Chosen, FixBuilder &Fix) override {
    int64_t Packed = Chosen.Values[0];
    std::string Slot = nameOf({LaunchVariable::ThreadIdx, Along});
    std::string Slots = nameOf({LaunchVariable::BlockDim, Along});
    std::string Item = Fix.freshName("item"), Items = Count;
    std::string Text =
        llvm::formatv("// Each {1} of a block has an item of its own.\n"
                      "const unsigned {0} = blockIdx.x * {2} + {1};",
                      Item, Slot, Slots);
    if (reads({LaunchVariable::GridDim, 0})) {
      Items = Fix.freshName("items");
      Text += llvm::formatv("\nconst unsigned {0} = {1};", Items,
                            Count.empty() ? "gridDim.x * " + Slots : Count);
    }
    if (!Count.empty())
      Text += llvm::formatv("\nif ({0} >= {1}) return;", Item, Items);
    Fix.insertStatementBefore(body()->body_front(), Text);
    replaceReads(
        [&](LaunchVariable Builtin) -> std::string {
          if (Builtin == LaunchVariable{LaunchVariable::BlockIdx, 0})
            return Item;
          return Builtin == LaunchVariable{LaunchVariable::GridDim, 0} ? Items
                                                                       : "";
        },
        Fix);
    for (auto [Variable, Declaration] : Shared) {
      std::string Name = Variable->getNameAsString(),
                  All = Fix.freshName(Name + "_of_item", Declaration);
      Fix.replace(Variable->getLocation(),
                  llvm::formatv("{0}[{1}]", All, Packed));
      Fix.insertStatementAfter(
          Declaration, llvm::formatv("auto &{0} = {1}[{2}];", Name, All, Slot));
    }

    if (!isFixed())
      return packLaunches(Fix, Kernel,
                          {Along, Packed, Count.empty(),
                           TestsWidth ? Chosen.Values[1] : 0, !Shared.empty()},
                          Unit);
    LaunchChange Change;
    Change.Block[Along] = Formula::constant(Packed);
    Change.Grid[0] = divideUp(Formula::grid(0), Packed);
    changeLaunches(Fix, Kernel, Change, Unit, OldLaunch::StillWorks);
  }

private:
  /// Whether every launch packs the same number of blocks.
  bool isFixed() const { return !TestsWidth && !Count.empty(); }

  /// Blocks that are packed share their barriers, and may share a warp.
  Refusal checkCooperation() {
    for (const Event &Next : Model.Events) {
      if (Next.MayCooperate || Next.Is == Event::Fence ||
          (maySignal(Next, Model) && isVisible(Next) &&
           Next.Space != MemorySpace::Shared) ||
          (Next.Is == Event::WarpCollective &&
           (TestsWidth || Old.size() % WarpSize)))
        return threads().Cooperation;
      if (mayPoll(Next) && Model.has(Event::Barrier))
        return "its blocks may wait for each other";
      if (Next.Is == Event::Barrier && !isReachedAlike(Next))
        return "its blocks may not all reach the same barriers";
    }
    bool MayKeepInStep = !Model.has(Event::Barrier) ||
                         llvm::any_of(Model.Events, [](const Event &E) {
                           return E.isAccess() && E.Type.isVolatileQualified();
                         });
    if (Model.usesSharedMemory() && MayKeepInStep &&
        !llvm::isPowerOf2_64(Old.size()))
      return "its blocks would be split between warps";
    for (const Atom &Part : Model.Atoms.all())
      if (Part.Is == Atom::Address && Part.Variable &&
          Part.Variable->hasAttr<CUDASharedAttr>() && !addShared(Part.Variable))
        return "its shared memory cannot be copied for each block";
    return std::nullopt;
  }

  static bool isReachedAlike(const Event &Barrier) {
    return libraryCallee(cast<CallExpr>(Barrier.Code)) == "__syncthreads" &&
           llvm::none_of(Barrier.regions(), [](const Region *Around) {
             return Around->HasExit || isa<DoStmt>(Around->Code) ||
                    Around->Condition.dependsOn(~(depends::OnBlockDim |
                                                  depends::OnGridDim |
                                                  depends::OnRound));
           });
  }

  bool addShared(const VarDecl *Variable) {
    if (Variable->hasExternalStorage() || Variable->hasAttr<AlignedAttr>())
      return false;
    // It becomes a reference, which a lambda must not copy.
    for (const Expr *Use : Analysis.usesOf(Variable))
      if (const auto *Lambda =
              dyn_cast_or_null<CXXMethodDecl>(Analysis.functionOf(Use));
          Lambda && Lambda->getParent()->isLambda() &&
          Lambda->getParent()->getLambdaCaptureDefault() != LCD_ByRef)
        return false;
    // Each copy must be as well aligned as the first, for wide accesses.
    int64_t Size =
        Context.getTypeSizeInChars(Variable->getType()).getQuantity();
    for (const Event &Next : Model.Events)
      if (Next.isAccess() && Next.Space == MemorySpace::Shared && Next.Bytes &&
          (!Next.Address.base() || Next.Address.base()->Variable == Variable) &&
          Size % Context.getTypeAlignInChars(Next.Type).getQuantity())
        return false;
    return contains(body(), [&](const Stmt *S) {
      const auto *Declaration = dyn_cast<DeclStmt>(S);
      if (!Declaration || !llvm::is_contained(Declaration->decls(), Variable))
        return false;
      Shared.emplace_back(Variable, Declaration);
      SharedBytes += Size;
      return true;
    });
  }

  bool reads(LaunchVariable Builtin) const {
    return llvm::any_of(Model.BuiltinReads, [&](const Expr *Read) {
      return asLaunchVariable(Read) == Builtin;
    });
  }

  /// Looks for the old `gridDim.x` among the parameters and their products.
  bool findCount() {
    SmallVector<const ParmVarDecl *> Sizes;
    for (const ParmVarDecl *Parameter : Kernel->parameters())
      if (Parameter->getType()->isIntegerType() && Parameter->getIdentifier())
        Sizes.push_back(Parameter);
    auto Is = [&](ArrayRef<const ParmVarDecl *> Factors) {
      Count = llvm::join(
          llvm::map_range(Factors, [](auto *P) { return P->getName(); }),
          " * ");
      return llvm::all_of(launches().Sites, [&](const LaunchSite *Site) {
        Poly Product = 1;
        for (const ParmVarDecl *Factor : Factors)
          Product =
              Product * Site->ArgumentValues[Factor->getFunctionScopeIndex()];
        return Product == Site->GridExtents[0].Value;
      });
    };
    if (llvm::any_of(Sizes,
                     [&](const ParmVarDecl *Size) { return Is({Size}); }))
      return true;
    for (auto [Index, First] : llvm::enumerate(Sizes))
      for (const ParmVarDecl *Second : llvm::drop_begin(Sizes, Index))
        if (Is({First, Second}))
          return true;
    // A constant that is written into the kernel must be a constant everywhere.
    unsigned Blocks = launches().Sites.front()->grid().Extent[0];
    Count = std::to_string(Blocks);
    return Blocks &&
           llvm::all_of(launches().Sites, [&](const LaunchSite *Site) {
             const Expr *Written = Site->GridExtents[0].Written;
             return Site->grid().Extent[0] == Blocks && Written &&
                    isa<IntegerLiteral>(Written->IgnoreParenImpCasts()) &&
                    Written->getExprLoc().isFileID();
           });
  }

  Shape Old;
  bool TestsWidth = false;
  unsigned Along = 1;
  /// The old number of blocks, as the kernel can write it. If it is empty, a
  /// launch packs a number of blocks that leaves none over.
  std::string Count;
  std::vector<std::pair<const VarDecl *, const DeclStmt *>> Shared;
  int64_t SharedBytes = 0;
};

RegisterRewrite<PackBlocksRewrite> Entry("pack-blocks",
                                         "several tiny blocks in one");

} // namespace
} // namespace warplint
