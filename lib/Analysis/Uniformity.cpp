// Combines what each function computes with what its callers pass.

#include "Analysis/LibraryFunctions.h"
#include "Analysis/Parts.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace warplint {

const FunctionFlow *DeviceAnalysis::Parts::flowOf(const FunctionDecl *Function,
                                                  DeviceAnalysis &Analysis) {
  calls().visitCalleesFirst(
      Function, [&](const FunctionDecl *F) { return Flows.contains(F); },
      [&](const FunctionDecl *F) {
        std::unique_ptr<FunctionFlow> Flow = buildFlow(F, Flows, Analysis);
        Flows[F] = std::move(Flow);
      });
  auto Found = Flows.find(Function);
  return Found == Flows.end() ? nullptr : Found->second.get();
}

Uniformity DeviceAnalysis::Parts::resolve(const FunctionFlow &Flow,
                                          FlowNode Node,
                                          DeviceAnalysis &Analysis) {
  const Dependence &Value = Flow.Graph[Node].Value;
  Uniformity Result = Value.Own;
  for (uint64_t Left = Value.ProvenInputs; Left; Left &= Left - 1) {
    unsigned Index = llvm::countr_zero(Left);
    Uniformity Given = resolveInput(Flow, Index, Analysis);
    if (!(Value.SeenInputs >> Index & 1))
      Given.Seen = Scope::Grid;
    Result = Result | Given;
  }
  return Result;
}

Uniformity DeviceAnalysis::Parts::resolveInput(const FunctionFlow &Flow,
                                               unsigned Index,
                                               DeviceAnalysis &Analysis) {
  if (Depth > MaxNesting)
    return Uniformity::unknown();
  // The entry also ends recursion.
  auto [Entry, IsNew] =
      Inputs.try_emplace({&Flow, Index}, Uniformity::unknown());
  if (!IsNew)
    return Entry->second;
  llvm::SaveAndRestore Nested(Depth, Depth + 1);

  const ValueDecl *Input = Flow.Inputs[Index].Declaration;
  const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(Input);
  if (Parameter && Parameter->getDeclContext() != Flow.Function)
    Parameter = nullptr;
  Uniformity Result;
  if (const FunctionDecl *Enclosing = calls()[Flow.Function].Enclosing;
      Enclosing && !Parameter) {
    const FunctionFlow *Outer = flowOf(Enclosing, Analysis);
    // All threads get the same copy of what a lambda captured on the host.
    if (!Analysis.runsOnDevice(Enclosing))
      Result = Uniformity();
    else if (Input && Input->isInitCapture() &&
             Input->getDeclContext() == Flow.Function)
      Result = Analysis.uniformity(cast<VarDecl>(Input)->getInit());
    else if (Outer && Outer->Lifetimes.contains(Input))
      Result = resolve(*Outer, Outer->Lifetimes.lookup(Input), Analysis);
    else
      Result = Uniformity::unknown();
    return Inputs[{&Flow, Index}] = Result;
  }

  if (Analysis.hasUnknownCallers(Flow.Function))
    Result = Uniformity::unknown();
  std::optional<unsigned> Field = Flow.Inputs[Index].Field;
  for (const Expr *Call : Analysis.callsOf(Flow.Function)) {
    const Expr *Given =
        Parameter ? argumentOf(Call, Parameter->getFunctionScopeIndex())
                  : objectOf(Call);
    const FunctionFlow *Caller = flowOf(Analysis.functionOf(Call), Analysis);
    if (Field && Caller && *Field < Caller->fieldsOf(Given).size())
      Result =
          Result | resolve(*Caller, Caller->fieldsOf(Given)[*Field], Analysis);
    else if (Given)
      Result = Result | Analysis.uniformity(Given);
  }
  return Inputs[{&Flow, Index}] = Result;
}

Uniformity DeviceAnalysis::uniformity(const Expr *E) {
  if (!E)
    return Uniformity::unknown();
  if (const FunctionFlow *Flow = Self->flowOf(functionOf(E), *this))
    for (const Expr *Form : {E, E->IgnoreParenCasts()})
      if (auto Found = Flow->Values.find(Form); Found != Flow->Values.end())
        return Self->resolve(*Flow, Found->second, *this);
  return constantValue(E, context()) ? Uniformity() : Uniformity::unknown();
}

Uniformity DeviceAnalysis::addressUniformity(const Expr *LValue) {
  LValue = LValue->IgnoreParenImpCasts();
  if (const CallExpr *Subscript = asAccessorSubscript(LValue))
    return uniformity(Subscript->getArg(0)) | uniformity(Subscript->getArg(1));
  const FunctionFlow *Flow = Self->flowOf(functionOf(LValue), *this);
  if (!Flow || !Flow->Addresses.contains(LValue))
    return Uniformity::unknown();
  // The flow follows what a reference holds, and not where that is.
  const VarDecl *Variable = containingVariable(LValue);
  if (Variable && Variable->getType()->isReferenceType())
    return uniformity(LValue) | Uniformity::unknown();
  return Self->resolve(*Flow, Flow->Addresses.lookup(LValue), *this);
}

/// The control of the nearest statement around \p S for which one is kept.
static std::optional<FlowNode>
controlOf(const Stmt *S, const FunctionFlow *Flow, DeviceAnalysis &Analysis) {
  for (; S && Flow; S = Analysis.parentOf(S))
    if (auto Found = Flow->Controls.find(S); Found != Flow->Controls.end())
      return Found->second;
  return std::nullopt;
}

Uniformity DeviceAnalysis::controlUniformity(const Stmt *S) {
  const FunctionFlow *Flow = Self->flowOf(functionOf(S), *this);
  std::optional<FlowNode> Control = controlOf(S, Flow, *this);
  return Control ? Self->resolve(*Flow, *Control, *this)
                 : Uniformity::unknown();
}

std::vector<const Expr *>
DeviceAnalysis::controllingConditions(const Stmt *S,
                                      std::optional<Scope> Unless) {
  constexpr size_t MaxConditions = 64;
  const FunctionFlow *Flow = Self->flowOf(functionOf(S), *this);
  std::vector<const Expr *> Conditions;
  llvm::SmallDenseSet<FlowNode, 16> Seen;
  SmallVector<FlowNode> Pending{controlOf(S, Flow, *this).value_or(0)};
  while (!Pending.empty() && Conditions.size() < MaxConditions) {
    FlowNode Next = Pending.pop_back_val();
    if (!Next || !Seen.insert(Next).second ||
        (Unless && Self->resolve(*Flow, Next, *this).isUniformIn(*Unless)))
      continue;
    if (const Expr *Condition = Flow->Graph[Next].Condition)
      Conditions.push_back(Condition);
    else
      llvm::append_range(Pending, llvm::reverse(Flow->Graph[Next].Operands));
  }
  return Conditions;
}

} // namespace warplint
