#include "Analysis/FlowBuilder.h"
#include "Analysis/LibraryFunctions.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace warplint {

FlowBuilder::Argument FlowBuilder::argument(const Expr *E) {
  if (!E)
    return {};
  bool IsPointer = E->getType()->isPointerType() || E->getType()->isArrayType();
  if (!IsPointer && !E->isGLValue())
    return {value(E), {}, SmallVector<FlowNode, 4>(Flow.fieldsOf(E))};
  // A pointer that is an lvalue is bound to a reference, and may be moved.
  Place Target = IsPointer && !E->isGLValue() ? pointee(E) : place(E);
  Target.IsPart = true;
  return {Flow.Values.lookup(E), Target,
          SmallVector<FlowNode, 4>(Flow.fieldsOf(E))};
}

static bool isWritable(QualType Type) {
  return (Type->isPointerType() || Type->isReferenceType()) &&
         !Type->getPointeeType().isConstQualified();
}

FlowNode FlowBuilder::call(const Expr *Call) {
  noteControl(Call);
  const auto *Plain = dyn_cast<CallExpr>(Call);
  Argument Object = argument(objectOf(Call));
  FlowNode All = Object.Value;
  SmallVector<Argument> Arguments;
  for (const Expr *Given : argumentsOf(Call)) {
    Arguments.push_back(argument(Given));
    All = Graph.join(All, Arguments.back().Value);
  }

  const FunctionDecl *Callee = calleeOf(Call);
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  // The initializers of members and bases may read the thread's index.
  if (const auto *Constructor = dyn_cast_or_null<CXXConstructorDecl>(Callee);
      Constructor && Constructor->isDefaulted() && !Constructor->isTrivial() &&
      Constructor->isDefaultConstructor() && !isLibraryDecl(Callee) &&
      !isFixed(Call))
    return unknown();
  if (Callee && (Callee->isTrivial() || Callee->isDefaulted() ||
                 (isLibraryDecl(Callee) && isAccessorQuery(Callee))))
    return All;
  auto Known = Callees.find(Callee ? Callee->getDefinition() : nullptr);
  if (Known != Callees.end() && !(Method && Method->isVirtual()))
    return userCall(Call, *Known->second, Object, Arguments);
  if (auto Result = Plain ? intrinsic(Plain, Arguments, All) : std::nullopt)
    return *Result;

  // Mathematical functions and operators compute from their arguments alone.
  bool IsLibrary = (Callee && isLibraryDecl(Callee)) ||
                   (Plain && !libraryCallee(Plain).empty());
  StringRef Namespace = Plain ? libraryNamespace(Plain) : "";
  bool IsPlainFunction = IsLibrary ? Namespace.empty() || Namespace == "std"
                                   : !Callee && isa<CXXOperatorCallExpr>(Call);
  FlowNode Result = IsPlainFunction ? All : unknown();
  for (auto [Index, Given] : llvm::enumerate(Arguments))
    if (Callee && Index < Callee->getNumParams()
            ? isWritable(Callee->getParamDecl(Index)->getType())
            : !IsPlainFunction)
      store(Given.Target, Result);
  if (!Method || !Method->isConst()) {
    Guessed.insert_range(llvm::seq(Object.Target.First,
                                   Object.Target.First + Object.Target.Size));
    store(Object.Target, Result);
  }
  return Result;
}

FlowNode FlowBuilder::userCall(const Expr *Call, const FunctionFlow &Callee,
                               const Argument &Object,
                               ArrayRef<Argument> Arguments) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee.Function);
  bool IsLambda = Method && Method->getParent()->isLambda();
  bool IsOwnLambda =
      IsLambda && Method->getParent()->getDeclContext() == Flow.Function;

  SmallVector<Argument> Inputs;
  for (const FunctionFlow::Input &Input : Callee.Inputs) {
    const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(Input.Declaration);
    if (Parameter && Parameter->getDeclContext() == Callee.Function) {
      unsigned Index = Parameter->getFunctionScopeIndex();
      Inputs.push_back(Index < Arguments.size() ? Arguments[Index]
                                                : Argument());
    } else if (!IsLambda) {
      Inputs.push_back(Object);
    } else if (IsOwnLambda &&
               !(Input.Declaration && Input.Declaration->isInitCapture())) {
      Place Captured = wholeOf(Input.Declaration);
      Captured.IsPart = true;
      Inputs.push_back({load(Captured), Captured});
    } else {
      Inputs.push_back({unknown()});
    }
    if (Argument &Given = Inputs.back();
        Input.Field && *Input.Field < Given.Fields.size())
      Given.Value = Given.Fields[*Input.Field];
  }

  auto Apply = [&](FlowNode InCallee) {
    const Dependence &Summary = Callee.Graph[InCallee].Value;
    FlowNode Value = Graph.source(Summary.Own);
    for (auto [Index, Given] :
         llvm::enumerate(ArrayRef(Inputs).take_front(FunctionFlow::MaxInputs)))
      if (Summary.ProvenInputs >> Index & 1)
        Value = Graph.join(Value, Summary.SeenInputs >> Index & 1
                                      ? Given.Value
                                      : Graph.blur(Given.Value));
    return Value;
  };
  FlowNode Result = Apply(Callee.Result);
  if (!Callee.ResultFields.empty() && Call->isPRValue())
    Flow.Fields[Call] = llvm::map_to_vector<4>(Callee.ResultFields, Apply);
  for (auto [Input, Given] : llvm::zip(Callee.Inputs, Inputs)) {
    if (!Input.Stored)
      continue;
    if (!Input.Declaration && isa<CXXConstructorDecl>(Callee.Function))
      Result = Callee.ResultFields.empty() ? Apply(Input.Stored)
                                           : Graph.blur(Apply(Input.Stored));
    // A store through a captured pointer leaves the pointer as it is.
    else if (!Input.Declaration ||
             !Input.Declaration->getType()->isPointerType() ||
             Input.Declaration->getDeclContext() == Callee.Function ||
             Analysis.isEverChanged(cast<VarDecl>(Input.Declaration)))
      store(Given.Target, Apply(Input.Stored));
  }
  return Result;
}

/// For the functions of cooperative groups that only describe a group.
static std::optional<Uniformity> groupQuery(StringRef Name) {
  if (Name == "thread_rank" || Name == "thread_index")
    return Uniformity::per(Scope::Thread);
  if (Name == "meta_group_rank")
    return Uniformity{Scope::Thread, Scope::Warp};
  if (llvm::is_contained({"group_index", "block_rank", "block_index"}, Name))
    return Uniformity::per(Scope::Block);
  if (Name == "coalesced_threads")
    return Uniformity::unknown();
  return std::nullopt;
}

std::optional<FlowNode> FlowBuilder::intrinsic(const CallExpr *Call,
                                               ArrayRef<Argument> Arguments,
                                               FlowNode All) {
  StringRef Name = libraryCallee(Call);
  bool IsGroups = libraryNamespace(Call) == "cooperative_groups";
  if (isAtomic(Call) || Name.starts_with("curand") || Name == "malloc")
    return Graph.source(Uniformity::per(Scope::Thread));
  if (Name.starts_with("clock") || Name.starts_with("__nvvm_read"))
    return unknown();
  if (Name.contains("shfl_xor"))
    ++Butterflies;

  switch (collectiveOf(Call)) {
  case Collective::Block:
    return Graph.limit(All, Uniformity::per(Scope::Block));
  case Collective::None:
    if (!IsGroups)
      return std::nullopt;
    if (auto Fixed = groupQuery(Name))
      return Graph.source(*Fixed);
    return All;
  case Collective::Warp:
    break;
  }
  if (Name.contains("shfl_up") || Name.contains("shfl_down") ||
      Name.contains("shfl_xor") || Name.contains("match_any") ||
      Name.ends_with("_scan"))
    return All;
  // A tile may be smaller than a warp.
  if (IsGroups)
    return Graph.limit(All, {Scope::Thread, Scope::Warp});
  if (Name == "__activemask")
    return Graph.source({Scope::Warp, Scope::Grid});
  FlowNode Agreed = Graph.limit(All, Uniformity::per(Scope::Warp));
  if (!Name.starts_with("__shfl"))
    return Agreed;

  // A broadcast: (mask,) value, source lane, width.
  unsigned Lane = Name.ends_with("_sync") ? 2 : 1;
  if (Lane + 1 < Arguments.size() &&
      constantValue(Call->getArg(Lane + 1), Analysis.context()) != 32)
    Agreed = Graph.join(Agreed, Graph.blur(All));
  return Lane < Arguments.size() ? Graph.join(Agreed, Arguments[Lane].Value)
                                 : Agreed;
}

} // namespace warplint
