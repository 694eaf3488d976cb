#include "Analysis/KernelRun.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace warplint {

namespace {
struct KernelModels {
  explicit KernelModels(DeviceAnalysis &) {}
  std::map<const FunctionDecl *, KernelModel> Known;
};
} // namespace

std::vector<const Region *> Event::regions() const {
  std::vector<const Region *> All;
  for (const Region *Around = Within; Around; Around = Around->Parent)
    All.push_back(Around);
  std::reverse(All.begin(), All.end());
  return All;
}

std::vector<Poly> Event::conditions() const {
  std::vector<Poly> All;
  for (const Region *Around : regions())
    llvm::append_range(All, conjunctsOf(Around->Condition));
  return All;
}

const Region *Event::innermostLoop() const {
  const Region *Around = Within;
  while (Around && Around->Is != Region::Loop)
    Around = Around->Parent;
  return Around;
}

bool Event::isIn(const Region *Outer) const {
  const Region *Around = Within;
  while (Around && Around != Outer)
    Around = Around->Parent;
  return Around == Outer;
}

std::optional<Poly> KernelModel::valueOf(const Expr *E) const {
  auto Found = Values.find(E);
  if (Found == Values.end())
    return std::nullopt;
  const Poly &First = Found->second.front().Value;
  for (const Evaluation &Other : Found->second)
    if (Other.Value != First)
      return std::nullopt;
  return First;
}

std::vector<const Event *> KernelModel::eventsAt(const Expr *E) const {
  std::vector<const Event *> Found;
  for (const Event &Next : Events)
    if (Next.isAccess() && isa<Expr>(Next.Code) &&
        cast<Expr>(Next.Code)->IgnoreParens() == E->IgnoreParens())
      Found.push_back(&Next);
  return Found;
}

const Region *KernelModel::regionOf(const Stmt *Loop) const {
  const Region *Found = nullptr;
  for (const Region &Next : Regions)
    if (Next.Is == Region::Loop && Next.Code == Loop &&
        std::exchange(Found, &Next))
      return nullptr;
  return Found;
}

bool KernelModel::has(Event::Kind Kind) const {
  return llvm::any_of(Events, [&](const Event &E) { return E.Is == Kind; });
}

bool KernelModel::usesSharedMemory() const {
  return llvm::any_of(Atoms.all(), [](const Atom &Part) {
    return Part.Is == Atom::Address && Part.Variable &&
           Part.Variable->hasAttr<CUDASharedAttr>();
  });
}

bool KernelModel::passesOn(
    llvm::function_ref<bool(const Poly &)> Matches) const {
  return llvm::any_of(Events,
                      [&](const Event &E) { return Matches(E.Value); }) ||
         llvm::any_of(Atoms.all(), [&](const Atom &Part) {
           return Part.Is != Atom::Load && llvm::any_of(Part.Operands, Matches);
         });
}

bool KernelModel::readsIndexOutsideBodies() const {
  const SourceManager &Sources = Kernel->getASTContext().getSourceManager();
  return llvm::any_of(BuiltinReads, [&](const Expr *Read) {
    return llvm::none_of(Functions, [&](const FunctionDecl *Function) {
      CharSourceRange Body =
          Sources.getExpansionRange(Function->getBody()->getSourceRange());
      return Sources.isPointWithin(Sources.getExpansionLoc(Read->getBeginLoc()),
                                   Body.getBegin(), Body.getEnd());
    });
  });
}

/// Lists what events and conditions use, and then the operands of their atoms.
static void collectObserved(KernelModel &Model) {
  std::vector<Evaluation> &All = Model.Observed;
  auto Add = [&](const Poly &Value, const Region *Within) {
    if (!Value.asConstant())
      All.push_back({Value, Within});
  };
  for (const Region &Next : Model.Regions)
    Add(Next.Condition, Next.Is == Region::Loop ? &Next : Next.Parent);
  for (const Event &Next : Model.Events) {
    Add(Next.Address, Next.Within);
    Add(Next.Value, Next.Within);
    for (const Poly &Argument : Next.Arguments)
      Add(Argument, Next.Within);
  }
  llvm::DenseSet<const Atom *> Seen;
  for (size_t I = 0; I < All.size(); ++I) {
    Evaluation Next = All[I];
    for (const Poly::Term &T : Next.Value.terms())
      for (const Atom *Part : T.Atoms)
        if (Seen.insert(Part).second)
          for (const Poly &Operand : Part->Operands)
            Add(Operand, Next.Within);
  }
}

const KernelModel &modelOf(const FunctionDecl *Kernel,
                           DeviceAnalysis &Analysis) {
  if (const FunctionDecl *Definition = Kernel->getDefinition())
    Kernel = Definition;
  auto [Entry, IsNew] =
      Analysis.shared<KernelModels>().Known.try_emplace(Kernel);
  KernelModel &Model = Entry->second;
  if (!IsNew)
    return Model;
  Model.Kernel = Kernel;
  if (Kernel->isDependentContext()) {
    Model.Gap = "it is a template that is not instantiated";
  } else if (!Kernel->getBody() || Kernel->isInvalidDecl()) {
    Model.Gap = "its body could not be read";
  } else {
    KernelRun(Model, Analysis).run();
    Model.Atoms.settle();
    collectObserved(Model);
  }
  return Model;
}

std::vector<const FunctionDecl *> instancesOf(const FunctionDecl *Kernel,
                                              DeviceAnalysis &Analysis) {
  const FunctionDecl *Pattern = Kernel->getTemplateInstantiationPattern();
  if (!Pattern && !Kernel->isDependentContext())
    return {Kernel->getDefinition() ? Kernel->getDefinition() : Kernel};
  std::vector<const FunctionDecl *> Instances;
  for (const FunctionDecl *Other : Analysis.deviceFunctions())
    if (isKernel(Other) && !Other->isDependentContext() &&
        declaresSameEntity(Other->getTemplateInstantiationPattern(),
                           Pattern ? Pattern : Kernel))
      Instances.push_back(Other);
  return Instances;
}

} // namespace warplint
