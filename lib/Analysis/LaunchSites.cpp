#include "Analysis/HostValues.h"
#include "Analysis/UnreadMentions.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace warplint {
namespace {

/// The same for a template and its instances.
const FunctionDecl *familyOf(const FunctionDecl *Kernel) {
  const FunctionDecl *Pattern = Kernel->getTemplateInstantiationPattern(false);
  return (Pattern ? Pattern : Kernel)->getCanonicalDecl();
}

const Expr *withoutAddress(const Expr *E) {
  E = E->IgnoreParenCasts();
  const auto *Address = dyn_cast<UnaryOperator>(E);
  return Address && Address->getOpcode() == UO_AddrOf
             ? Address->getSubExpr()->IgnoreParens()
             : E;
}

const Expr *ifGiven(const CallExpr *Call, unsigned Index) {
  return Index < Call->getNumArgs() &&
                 !isa<CXXDefaultArgExpr>(Call->getArg(Index))
             ? Call->getArg(Index)
             : nullptr;
}

/// Finds all launches of a unit, and all other mentions of kernels.
class LaunchIndex : public DynamicRecursiveASTVisitor {
public:
  explicit LaunchIndex(DeviceAnalysis &Analysis);

  const KernelLaunches &launchesOf(const FunctionDecl *Kernel);
  HostValues valuesAt(const CallExpr *Call) {
    return {Call, Atoms, Callers, Analysis};
  }

  std::vector<const LaunchSite *> All;

private:
  bool TraverseDecl(Decl *D) override {
    bool Skip = !D || (!isa<TranslationUnitDecl, NamespaceDecl>(D) &&
                       Sources.isInSystemHeader(D->getLocation()));
    return Skip || DynamicRecursiveASTVisitor::TraverseDecl(D);
  }
  bool VisitNamedDecl(NamedDecl *D) override {
    noteName(D->getDeclName(), D->getLocation());
    return true;
  }
  bool VisitDeclRefExpr(DeclRefExpr *Name) override;
  bool VisitOverloadExpr(OverloadExpr *Name) override;
  bool VisitCallExpr(CallExpr *Call) override;

  void noteName(DeclarationName Name, SourceLocation Where);
  const DeclRefExpr *kernelNamedBy(const Expr *E);
  void addSite(const CallExpr *Call, const Expr *Launched);
  void readArgumentArray(LaunchSite &Site);
  void evaluate(LaunchSite &Site);
  bool isAccountedFor(SourceLocation Name);

  DeviceAnalysis &Analysis;
  const SourceManager &Sources;
  AtomTable Atoms;
  HostValues::CallerMap Callers;
  std::deque<LaunchSite> Sites;
  std::map<const FunctionDecl *, KernelLaunches> Launches;
  UnreadMentions Unread;
  llvm::DenseMap<const FunctionDecl *, std::vector<SourceLocation>> Mentions,
      Queries;
  /// The names in launches and queries, and those that are called directly.
  llvm::DenseSet<SourceLocation> Understood;
  llvm::DenseSet<const Expr *> Seen;
  /// For a kernel's name that initializes a pointer, that pointer.
  llvm::DenseMap<SourceLocation, const VarDecl *> Pointers;
};

LaunchIndex::LaunchIndex(DeviceAnalysis &Analysis)
    : Analysis(Analysis), Sources(Analysis.context().getSourceManager()),
      Unread(Analysis) {
  ShouldVisitTemplateInstantiations = true;
  ShouldWalkTypesOfTypeLocs = false;
  TraverseAST(Analysis.context());
  for (LaunchSite &Site : Sites) {
    evaluate(Site);
    All.push_back(&Site);
  }
}

void LaunchIndex::noteName(DeclarationName Name, SourceLocation Where) {
  if (Name.isIdentifier() && Name.getAsIdentifierInfo())
    Unread.markRead(Name.getAsIdentifierInfo()->getName(), Where);
}

bool LaunchIndex::VisitDeclRefExpr(DeclRefExpr *Name) {
  noteName(Name->getDecl()->getDeclName(), Name->getLocation());
  const auto *Function = dyn_cast<FunctionDecl>(Name->getDecl());
  if (isKernel(Function))
    Mentions[familyOf(Function)].push_back(Name->getLocation());
  else if (Function && !Seen.contains(Name))
    Callers[Function->getCanonicalDecl()].push_back(nullptr);
  return true;
}

bool LaunchIndex::VisitOverloadExpr(OverloadExpr *Name) {
  noteName(Name->getName(), Name->getNameLoc());
  for (const NamedDecl *Found : Name->decls())
    if (const FunctionDecl *Function =
            Found->getUnderlyingDecl()->getAsFunction();
        isKernel(Function))
      Mentions[familyOf(Function)].push_back(Name->getNameLoc());
  return true;
}

/// Also through a local pointer that is given one value.
const DeclRefExpr *LaunchIndex::kernelNamedBy(const Expr *E) {
  E = withoutAddress(E);
  const VarDecl *Pointer = asVariable(E);
  if (const Expr *Value = Analysis.singleDefinition(Pointer)) {
    Understood.insert(cast<DeclRefExpr>(E)->getLocation());
    E = withoutAddress(Value);
  }
  const auto *Name = dyn_cast<DeclRefExpr>(E);
  if (!Name || !isKernel(dyn_cast<FunctionDecl>(Name->getDecl())))
    return nullptr;
  Understood.insert(Name->getLocation());
  if (Pointer)
    Pointers[Name->getLocation()] = Pointer;
  return Name;
}

bool LaunchIndex::VisitCallExpr(CallExpr *Call) {
  if (!Seen.insert(Call).second)
    return true;
  StringRef Name = libraryCallee(Call);
  if (isa<CUDAKernelCallExpr>(Call)) {
    addSite(Call, Call->getCallee());
  } else if ((Name == "cudaLaunchKernel" ||
              Name == "cudaLaunchCooperativeKernel") &&
             Call->getNumArgs() >= 4) {
    addSite(Call, Call->getArg(0));
  } else if (Name.starts_with("cudaFunc") ||
             Name.starts_with("cudaOccupancy")) {
    for (const Expr *Argument : Call->arguments())
      if (const DeclRefExpr *Asked = kernelNamedBy(Argument))
        Queries[familyOf(cast<FunctionDecl>(Asked->getDecl()))].push_back(
            Asked->getLocation());
  } else if (const FunctionDecl *Callee = Call->getDirectCallee()) {
    Seen.insert(Call->getCallee()->IgnoreParenImpCasts());
    Callers[Callee->getCanonicalDecl()].push_back(Call);
  }
  return true;
}

void LaunchIndex::addSite(const CallExpr *Call, const Expr *Launched) {
  LaunchSite Site{Call, nullptr, Analysis.functionOf(Call)};
  if (!Site.Caller || Site.Caller->isDependentContext() ||
      Call->containsErrors())
    return;
  const auto *Chevrons = dyn_cast<CUDAKernelCallExpr>(Call);
  const CallExpr *Config = Chevrons ? Chevrons->getConfig() : Call;
  const DeclRefExpr *Name =
      Config && Config->getNumArgs() >= 2 ? kernelNamedBy(Launched) : nullptr;
  if (!Name)
    return;
  Site.Kernel = cast<FunctionDecl>(Name->getDecl());
  if (const FunctionDecl *Definition = Site.Kernel->getDefinition())
    Site.Kernel = Definition;
  Site.Name = Name->getLocation();
  Site.IsCooperative = libraryCallee(Call).contains("Cooperative");
  Site.Grid = Config->getArg(Chevrons ? 0 : 1);
  Site.Block = Config->getArg(Chevrons ? 1 : 2);
  Site.SharedBytes = ifGiven(Config, Chevrons ? 2 : 4);
  Site.Stream = ifGiven(Config, Chevrons ? 3 : 5);
  if (Chevrons)
    llvm::append_range(Site.Arguments, Call->arguments());
  else
    readArgumentArray(Site);
  Site.Arguments.resize(Site.Kernel->getNumParams());
  Sites.push_back(std::move(Site));
}

void LaunchIndex::readArgumentArray(LaunchSite &Site) {
  const VarDecl *Array = asVariable(Site.Call->getArg(3)->IgnoreParenCasts());
  const auto *List =
      Array ? dyn_cast_or_null<InitListExpr>(Array->getInit()) : nullptr;
  if (!List || llvm::any_of(Analysis.usesOf(Array), [&](const Expr *Use) {
        return isa_and_nonnull<ArraySubscriptExpr>(
            Analysis.parentOf(Analysis.parentOf(Use)));
      }))
    return;
  for (const Expr *Address : List->inits()) {
    const Expr *Passed = withoutAddress(Address);
    Site.Arguments.push_back(Passed == Address->IgnoreParenCasts() ? nullptr
                                                                   : Passed);
  }
}

void LaunchIndex::evaluate(LaunchSite &Site) {
  for (unsigned Axis : {0, 1, 2}) {
    Site.GridExtents[Axis] = valuesAt(Site.Call).extentOf(Site.Grid, Axis);
    Site.BlockExtents[Axis] = valuesAt(Site.Call).extentOf(Site.Block, Axis);
  }
  if (Site.SharedBytes)
    Site.SharedValue = valuesAt(Site.Call).valueOf(Site.SharedBytes);
  for (const Expr *Argument : Site.Arguments) {
    // The array holds addresses, so its variables are read at the launch.
    bool IsKnown =
        Argument && (isa<CUDAKernelCallExpr>(Site.Call) ||
                     valuesAt(Site.Call).isUnchangedUntilLaunch(Argument));
    Site.ArgumentValues.push_back(IsKnown
                                      ? valuesAt(Site.Call).valueOf(Argument)
                                      : Poly(Atoms.unique({})));
  }
}

bool LaunchIndex::isAccountedFor(SourceLocation Name) {
  const VarDecl *Pointer = Pointers.lookup(Name);
  return Understood.contains(Name) &&
         (!Pointer ||
          llvm::all_of(Analysis.usesOf(Pointer), [&](const Expr *Use) {
            return Understood.contains(cast<DeclRefExpr>(Use)->getLocation());
          }));
}

const KernelLaunches &LaunchIndex::launchesOf(const FunctionDecl *Kernel) {
  auto [Entry, IsNew] = Launches.try_emplace(Kernel->getCanonicalDecl());
  KernelLaunches &Found = Entry->second;
  if (!IsNew)
    return Found;
  for (const LaunchSite *Site : All)
    if (declaresSameEntity(Site->Kernel, Kernel))
      Found.Sites.push_back(Site);
  Found.Queries = Queries.lookup(familyOf(Kernel));
  for (SourceLocation Name : Mentions[familyOf(Kernel)])
    if (!isAccountedFor(Name)) {
      Found.Unseen = "its address is taken, or a template that is not "
                     "instantiated launches it";
      Found.UnseenAt = Name;
      return Found;
    }
  Found.UnseenAt = Unread.find(Kernel);
  if (Found.UnseenAt.isValid())
    Found.Unseen = "code that was not compiled may launch it";
  return Found;
}

Shape constantsOf(const std::array<Extent, 3> &Extents) {
  Shape Known;
  for (unsigned Axis : {0, 1, 2})
    if (int64_t Value = Extents[Axis].Value.asConstant().value_or(0);
        Value > 0 && Value <= INT32_MAX)
      Known.Extent[Axis] = Value;
  return Known;
}

} // namespace

Shape LaunchSite::grid() const { return constantsOf(GridExtents); }
Shape LaunchSite::block() const { return constantsOf(BlockExtents); }

std::optional<Poly> LaunchSite::translate(const Poly &InKernel) const {
  Poly Sum;
  for (const Poly::Term &T : InKernel.terms()) {
    Poly Product = T.Factor;
    for (const Atom *Part : T.Atoms) {
      const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(Part->Variable);
      bool IsBuiltin = Part->Is == Atom::Builtin;
      if (Part->Is == Atom::Input && Parameter)
        Product = Product * ArgumentValues[Parameter->getFunctionScopeIndex()];
      else if (IsBuiltin && Part->Launch.Which == LaunchVariable::BlockDim)
        Product = Product * BlockExtents[Part->Launch.Axis].Value;
      else if (IsBuiltin && Part->Launch.Which == LaunchVariable::GridDim)
        Product = Product * GridExtents[Part->Launch.Axis].Value;
      else
        return std::nullopt;
    }
    Sum = Sum + Product;
  }
  return Sum;
}

bool LaunchSite::covers(unsigned Axis, const Poly &PerBlock,
                        const Poly &Items) const {
  auto IsAtLeast = [](const Poly &A, const Poly &B) {
    return (A - B).asConstant().value_or(-1) >= 0;
  };
  const Extent &Blocks = GridExtents[Axis];
  return IsAtLeast(Blocks.Value * PerBlock, Items) ||
         (Blocks.RoundedUp && Blocks.RoundedUp->IsExact &&
          IsAtLeast(PerBlock, Blocks.RoundedUp->Divisor) &&
          IsAtLeast(Blocks.RoundedUp->Dividend, Items));
}

const KernelLaunches &launchSitesOf(const FunctionDecl *Kernel,
                                    DeviceAnalysis &Analysis) {
  return Analysis.shared<LaunchIndex>().launchesOf(Kernel);
}

ArrayRef<const LaunchSite *> allLaunchSites(DeviceAnalysis &Analysis) {
  return Analysis.shared<LaunchIndex>().All;
}

Poly hostValueOf(const Expr *E, const CallExpr *Call,
                 DeviceAnalysis &Analysis) {
  return Analysis.shared<LaunchIndex>().valuesAt(Call).valueOf(E);
}

} // namespace warplint
