#include "Analysis/CallGraph.h"
#include "Analysis/Builtins.h"
#include "Analysis/Expressions.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace warplint {

CallGraph::CallGraph(const SyntaxIndex &Syntax) : Syntax(Syntax) {
  for (const auto &[Function, Facts] : Syntax.Functions) {
    if (const FunctionDecl *Pattern =
            Function->getTemplateInstantiationPattern();
        Pattern && Pattern != Function)
      edit(Pattern).Instantiations.push_back(Function);
    for (const FunctionDecl *Lambda : Facts.Lambdas)
      edit(Lambda).Enclosing = Function;
  }
  markDeviceFunctions();
  for (const auto &[Function, Facts] : Syntax.Functions) {
    if ((*this)[Function].OnDevice)
      DeviceFunctions.push_back(Function);
    if ((*this)[Function].Instantiations.empty())
      for (const Expr *Call : Facts.Calls)
        addCall(Call, Function);
  }
  countCallerLoops();
}

const CallGraph::Node &
CallGraph::operator[](const FunctionDecl *Function) const {
  static const Node None;
  auto Found = Nodes.find(Function ? Function->getCanonicalDecl() : nullptr);
  return Found == Nodes.end() ? None : Found->second;
}

CallGraph::Node &CallGraph::edit(const FunctionDecl *Function) {
  return Nodes[Function->getCanonicalDecl()];
}

/// Clang makes lambdas and constexpr functions `__device__` implicitly.
static bool isMarkedForDevice(const FunctionDecl *Function) {
  return isKernel(Function) ||
         llvm::any_of(Function->specific_attrs<CUDADeviceAttr>(),
                      [](const Attr *A) { return !A->isImplicit(); });
}

/// Whether \p Call runs an algorithm of CUB, or one of Thrust on the device.
static bool runsFunctorsOnDevice(const Expr *Call) {
  const auto *Plain = dyn_cast<CallExpr>(Call);
  StringRef Library = Plain ? libraryNamespace(Plain) : "";
  return Library == "cub" ||
         (Library == "thrust" &&
          llvm::any_of(Plain->arguments(), [](const Expr *Argument) {
            std::string Type = Argument->IgnoreImplicit()
                                   ->getType()
                                   .getCanonicalType()
                                   .getAsString();
            return StringRef(Type).contains("cuda_cub::") ||
                   StringRef(Type).contains("device_ptr<");
          }));
}

/// The user's classes that a library's code may meet through \p Call.
static llvm::SmallSetVector<const CXXRecordDecl *, 8>
classesHandedOver(const Expr *Call) {
  llvm::SmallSetVector<const CXXRecordDecl *, 8> Classes;
  auto Add = [&](QualType Type) {
    const CXXRecordDecl *Class =
        Type.isNull()
            ? nullptr
            : Type->getPointeeOrArrayElementType()->getAsCXXRecordDecl();
    if (Class && Class->hasDefinition() && !Class->isLambda())
      Classes.insert(Class->getDefinition());
  };
  for (const Expr *Argument : argumentsOf(Call))
    Add(Argument->getType());
  for (size_t Index = 0; Index < Classes.size(); ++Index) {
    const CXXRecordDecl *Class = Classes[Index];
    const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(Class);
    if (!isLibraryDecl(Class))
      for (const CXXBaseSpecifier &Base : Class->bases())
        Add(Base.getType());
    else if (Instance)
      for (const TemplateArgument &Each : Instance->getTemplateArgs().asArray())
        if (Each.getKind() == TemplateArgument::Type)
          Add(Each.getAsType());
  }
  Classes.remove_if(isLibraryDecl);
  return Classes;
}

/// The constexpr operators of each class, whether they are members or not.
static llvm::DenseMap<const Decl *, SmallVector<const FunctionDecl *>>
constexprOperators(const SyntaxIndex &Syntax) {
  llvm::DenseMap<const Decl *, SmallVector<const FunctionDecl *>> ByClass;
  for (const auto &[Function, Facts] : Syntax.Functions) {
    if (!Function->isOverloadedOperator() || !Function->isConstexpr())
      continue;
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Function))
      ByClass[Method->getParent()].push_back(Function);
    else if (const CXXRecordDecl *Class = Function->getParamDecl(0)
                                              ->getType()
                                              .getNonReferenceType()
                                              ->getAsCXXRecordDecl())
      ByClass[Class->getDefinition()].push_back(Function);
  }
  return ByClass;
}

void CallGraph::markDeviceFunctions() {
  std::vector<const FunctionDecl *> Pending;
  auto Mark = [&](const FunctionDecl *Function) {
    Function = Syntax.definitionOf(Function);
    if (Function && !std::exchange(edit(Function).OnDevice, true))
      Pending.push_back(Function);
  };
  for (const auto &[Function, Facts] : Syntax.Functions)
    if (isMarkedForDevice(Function))
      Mark(Function);
  auto Operators = constexprOperators(Syntax);
  auto MarkOperators = [&](const Expr *LibraryCall) {
    if (!Operators.empty())
      for (const CXXRecordDecl *Class : classesHandedOver(LibraryCall))
        llvm::for_each(std::exchange(Operators[Class], {}), Mark);
  };
  for (const auto &[Function, Facts] : Syntax.Functions)
    llvm::for_each(llvm::make_filter_range(Facts.Calls, runsFunctorsOnDevice),
                   MarkOperators);
  while (!Pending.empty()) {
    const FunctionDecl *Function = Pending.back();
    Pending.pop_back();
    Mark(Function->getTemplateInstantiationPattern());
    const SyntaxIndex::Function &Facts =
        Syntax.Functions.find(Function)->second;
    for (const FunctionDecl *Lambda : Facts.Lambdas)
      Mark(Lambda);
    for (const Expr *Call : Facts.Calls)
      if (const FunctionDecl *Callee = calleeOf(Call);
          Callee && Callee->hasAttr<CUDADeviceAttr>())
        isLibraryDecl(Callee) ? MarkOperators(Call) : Mark(Callee);
    for (const FunctionDecl *Other : Facts.UnwrittenCallees)
      if (Other && Other->hasAttr<CUDADeviceAttr>())
        Mark(Other);
  }
}

void CallGraph::addCall(const Expr *Call, const FunctionDecl *Caller) {
  const FunctionDecl *Callee = calleeOf(Call);
  if (!Callee)
    return;
  if (const auto *Launch = dyn_cast<CUDAKernelCallExpr>(Call)) {
    edit(Callee).Launches.push_back(Launch);
  } else if (!isLibraryDecl(Callee)) {
    if ((*this)[Caller].OnDevice)
      edit(Callee).Calls.push_back(Call);
  } else {
    for (const Expr *Argument : argumentsOf(Call)) {
      const CXXRecordDecl *Class = Argument->getType()->getAsCXXRecordDecl();
      if (Class && Class->hasDefinition() && !isLibraryDecl(Class))
        for (const CXXMethodDecl *Method : Class->methods())
          if (Method->isOverloadedOperator())
            edit(Method).HandedToLibrary = true;
    }
  }
}

void CallGraph::countCallerLoops() {
  llvm::DenseSet<const FunctionDecl *> Done;
  std::vector<const FunctionDecl *> Order;
  for (const FunctionDecl *Function : DeviceFunctions)
    visitCalleesFirst(
        Function, [&](const FunctionDecl *F) { return Done.contains(F); },
        [&](const FunctionDecl *F) {
          Done.insert(F);
          Order.push_back(F);
        });
  for (const FunctionDecl *Function : llvm::reverse(Order)) {
    unsigned Loops = 0;
    for (const Expr *Call : (*this)[Function].Calls) {
      SyntaxIndex::Position At = Syntax.positionOf(Call);
      Loops = std::max(Loops, At.LoopDepth + (*this)[At.Function].CallerLoops);
    }
    edit(Function).CallerLoops = Loops;
  }
  for (const FunctionDecl *Pattern : Order) {
    Node &Facts = edit(Pattern);
    for (const FunctionDecl *Instance : Facts.Instantiations)
      Facts.CallerLoops =
          std::max(Facts.CallerLoops, (*this)[Instance].CallerLoops);
  }
}

void CallGraph::visitCalleesFirst(
    const FunctionDecl *Root,
    llvm::function_ref<bool(const FunctionDecl *)> IsDone,
    llvm::function_ref<void(const FunctionDecl *)> Visit) const {
  llvm::SmallPtrSet<const FunctionDecl *, 16> Entered;
  SmallVector<std::pair<const FunctionDecl *, ArrayRef<const Expr *>>> Path;
  auto Enter = [&](const FunctionDecl *Function) {
    Function = Syntax.definitionOf(Function);
    if (Function && !IsDone(Function) && Entered.insert(Function).second)
      Path.emplace_back(Function,
                        Syntax.Functions.find(Function)->second.Calls);
  };
  Enter(Root);
  while (!Path.empty()) {
    if (Path.back().second.empty())
      Visit(Path.pop_back_val().first);
    else
      Enter(calleeOf(Path.back().second.consume_front()));
  }
}

} // namespace warplint
