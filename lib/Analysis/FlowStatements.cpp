#include "Analysis/FlowBuilder.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace warplint {

std::unique_ptr<FunctionFlow> buildFlow(const FunctionDecl *Function,
                                        const FlowsByFunction &Callees,
                                        DeviceAnalysis &Analysis) {
  auto Flow = std::make_unique<FunctionFlow>();
  Flow->Function = Function;
  FlowBuilder(*Flow, Callees, Analysis).build();
  Flow->Graph.solve();
  return Flow;
}

void FlowBuilder::build() {
  const Stmt *Body = Flow.Function->getBody();
  if (Analysis.hasLabels(Flow.Function))
    GotoDoubt = unknown();
  Regions.push_back({Body, GotoDoubt});
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(Flow.Function);
  if (Constructor)
    for (const CXXCtorInitializer *Initializer : Constructor->inits()) {
      Place Member = wholeOf(nullptr);
      if (const FieldDecl *Field = Initializer->getMember();
          Field && Member.Size > 1) {
        Member.First += Field->getFieldIndex();
        Member.Size = 1;
      } else {
        Member.IsPart = true;
      }
      store(Member, value(Initializer->getInit()));
    }
  statement(Body);
  if (Constructor && !HasReturned)
    Flow.ResultFields = fieldsAt(wholeOf(nullptr), Constructor->getParent());
  FlowNode Returns = Regions.back().Returns.value_or(0);
  Flow.Result = Graph.join(Flow.Result, Returns);
  for (FlowNode &Field : Flow.ResultFields)
    Field = Graph.join(Field, Returns);
}

void FlowBuilder::noteControl(const Stmt *S) {
  Flow.Controls[S] = Graph.join(Regions.back().Control, Regions.back().Entry);
}

void FlowBuilder::statement(const Stmt *S) {
  if (!S)
    return;
  llvm::SaveAndRestore Nested(Depth, Depth + 1);
  if (const auto *E = dyn_cast<Expr>(S)) {
    noteControl(S);
    value(E);
    return;
  }
  if (Depth > MaxNesting) {
    operands(S);
    return;
  }
  if (isa<SwitchCase>(S))
    caseLabel();
  Reachable |= isa<LabelStmt>(S);
  noteControl(S);

  if (const auto *Declaration = dyn_cast<DeclStmt>(S)) {
    for (const Decl *D : Declaration->decls())
      if (const auto *Local = dyn_cast<VarDecl>(D))
        declare(Local);
  } else if (const auto *If = dyn_cast<IfStmt>(S)) {
    statement(If->getInit());
    statement(If->getConditionVariableDeclStmt());
    branch(
        If->getCond(), value(If->getCond()), [&] { statement(If->getThen()); },
        [&] { statement(If->getElse()); });
  } else if (isLoop(S)) {
    loop(S);
  } else if (const auto *Switch = dyn_cast<SwitchStmt>(S)) {
    switchStatement(Switch);
  } else if (const auto *Assembly = dyn_cast<GCCAsmStmt>(S)) {
    assembly(Assembly);
  } else if (const auto *Return = dyn_cast<ReturnStmt>(S)) {
    Flow.Result = Graph.join(Flow.Result, value(Return->getRetValue()));
    noteReturn(Return->getRetValue());
    jump(Jump::Return);
    Reachable = false;
  } else if (isa<BreakStmt, ContinueStmt>(S)) {
    jump(isa<BreakStmt>(S) ? Jump::Break : Jump::Continue);
    Reachable = false;
  } else {
    for (const Stmt *Child : S->children())
      statement(Child);
  }
}

void FlowBuilder::branch(const Expr *Condition, FlowNode Value,
                         llvm::function_ref<void()> Then,
                         llvm::function_ref<void()> Else) {
  const Region Before = Regions.back();
  if (!Before.OpenBranch)
    Regions.back().OpenBranch = History.size();
  FlowNode Inside = Graph.join(Graph.branch(Condition, Value), Before.Control);
  bool WasReachable = Reachable;

  struct Arm {
    SlotValues Values;
    FlowNode Control;
    bool FallsOut;
  };
  auto Run = [&](llvm::function_ref<void()> Body) {
    size_t Mark = Undo.size();
    Regions.back().Control = Inside;
    Reachable = WasReachable;
    Body();
    return Arm{undoTo(Mark), Regions.back().Control, Reachable};
  };
  Arm First = Run(Then), Second = Run(Else);

  Region &After = Regions.back();
  After.OpenBranch = Before.OpenBranch;
  After.Control = After.Jumps == Before.Jumps
                      ? Before.Control
                      : Graph.join(First.Control, Second.Control);
  Reachable = First.FallsOut || Second.FallsOut;
  if (First.FallsOut != Second.FallsOut) {
    for (auto [Where, New] : (First.FallsOut ? First : Second).Values)
      set(Where, New);
    return;
  }
  for (auto [Where, New] : Second.Values)
    First.Values.insert({Where, Current[Where]});
  for (auto [Where, New] : First.Values) {
    auto Other = Second.Values.find(Where);
    FlowNode Alternative =
        Other == Second.Values.end() ? Current[Where] : Other->second;
    set(Where, Graph.join(Guessed.contains(Where) ? Graph.blur(Value) : Value,
                          Graph.join(New, Alternative)));
  }
}

void FlowBuilder::jump(Jump Kind) {
  Region &Here = Regions.back();
  if (Kind == Jump::Continue && !Here.Continues)
    Here.FirstContinue = Here.OpenBranch.value_or(History.size());
  std::optional<FlowNode> &Taken = Kind == Jump::Break      ? Here.Breaks
                                   : Kind == Jump::Continue ? Here.Continues
                                                            : Here.Returns;
  Taken = Graph.join(Here.Control, Taken.value_or(0));
  ++Here.Jumps;
}

void FlowBuilder::enterRegion(const Stmt *S, FlowNode Condition) {
  const Region &Outer = Regions.back();
  Region Inner{S,
               Graph.join(Condition, Graph.join(Outer.Control, Outer.Entry))};
  Inner.Start = Undo.size();
  Regions.push_back(Inner);
}

/// Hands the jumps that go further on to the region around.
void FlowBuilder::leaveRegion(FlowNode Condition) {
  Region Inner = Regions.back();
  Regions.pop_back();
  auto PassOn = [&](std::optional<FlowNode> Taken, Jump Kind) {
    if (!Taken)
      return;
    Regions.back().Control =
        Graph.join(Graph.join(*Taken, Condition), Regions.back().Control);
    jump(Kind);
  };
  PassOn(Inner.Returns, Jump::Return);
  if (isa<SwitchStmt>(Inner.Statement))
    PassOn(Inner.Continues, Jump::Continue);
}

/// Joins paths that may have left at any point since \p Mark in History.
void FlowBuilder::mergeWritesSince(size_t Mark, FlowNode Condition) {
  SlotValues Merged;
  for (const Write &Past : ArrayRef(History).drop_front(Mark)) {
    FlowNode &All = Merged.insert({Past.Where, Past.Old}).first->second;
    All = Graph.join(All, Past.New);
  }
  for (auto [Where, All] : Merged)
    set(Where, Graph.join(All, Condition));
}

/// Gives each variable that \p Loop may change a value that stands for all
/// rounds.
FlowBuilder::SlotValues FlowBuilder::enterLoop(const Stmt *Loop,
                                               SlotValues &Before) {
  SlotValues Heads;
  auto Add = [&](const ValueDecl *D) {
    if (D && !isTracked(D))
      return;
    Variable Named = variable(D);
    for (Slot Where = Named.First;
         Where < Named.First + Named.Size + Named.HasPointee; ++Where) {
      if (Heads.count(Where))
        continue;
      FlowNode Head = Heads[Where] = Graph.placeholder();
      Graph.addOperand(Head, Before[Where] = Current[Where]);
      Undo.push_back({Where, std::exchange(Current[Where], Head), Head,
                      /*IsLoopHead=*/true});
    }
  };
  walk(Loop, [&](const Stmt *S) {
    if (isa<CXXThisExpr>(S))
      Add(nullptr);
    if (const auto *Name = dyn_cast<DeclRefExpr>(S)) {
      Add(Name->getDecl());
      const CXXRecordDecl *Class = Name->getType()->getAsCXXRecordDecl();
      if (Class && Class->isLambda())
        for (const LambdaCapture &Capture : Class->captures())
          Add(Capture.capturesVariable() ? Capture.getCapturedVar() : nullptr);
    }
    return true;
  });
  return Heads;
}

FlowNode FlowBuilder::loopTest(const Stmt *Loop) {
  if (const auto *For = dyn_cast<CXXForRangeStmt>(Loop)) {
    // An array's length is the same for all threads, wherever the array is.
    FlowNode Range = Flow.Values.lookup(For->getRangeInit());
    // The user's own iterators may start at the thread's index.
    if (const auto *Class =
            For->getRangeInit()->getType()->getAsCXXRecordDecl();
        Class && !isLibraryDecl(Class))
      Range = Graph.join(Range, unknown());
    store(wholeOf(For->getLoopVariable()), Range);
    return For->getRangeInit()->getType()->isArrayType() ? 0
                                                         : Graph.blur(Range);
  }
  if (const auto *For = dyn_cast<ForStmt>(Loop))
    statement(For->getConditionVariableDeclStmt());
  else if (const auto *While = dyn_cast<WhileStmt>(Loop))
    statement(While->getConditionVariableDeclStmt());
  const Expr *Condition = loopCondition(Loop);
  if (!Condition)
    return 0;
  noteControl(Condition);
  return Graph.branch(Condition, value(Condition));
}

void FlowBuilder::loopRound(const Stmt *Loop) {
  statement(loopBody(Loop));
  Region &Here = Regions.back();
  if (Here.Continues)
    mergeWritesSince(Here.FirstContinue, *Here.Continues);
  Here.Control = 0;
  Reachable = true;
  if (const auto *For = dyn_cast<ForStmt>(Loop))
    statement(For->getInc());
}

void FlowBuilder::loop(const Stmt *Loop) {
  if (const auto *For = dyn_cast<ForStmt>(Loop)) {
    statement(For->getInit());
  } else if (const auto *For = dyn_cast<CXXForRangeStmt>(Loop)) {
    statement(For->getInit());
    value(For->getRangeInit());
  }
  bool WasReachable = Reachable;
  unsigned EarlierButterflies = Butterflies;
  SlotValues Before;
  SlotValues Heads = enterLoop(Loop, Before);
  size_t Start = History.size();
  FlowNode Repeats = Graph.placeholder();
  enterRegion(Loop, Repeats);

  bool TestsLast = isa<DoStmt>(Loop);
  FlowNode Test = TestsLast ? 0 : loopTest(Loop);
  loopRound(Loop);
  if (TestsLast)
    Test = loopTest(Loop);
  for (auto [Where, Head] : Heads)
    Graph.addOperand(Head, Current[Where]);

  // Threads that leave in different rounds hold different values afterwards.
  FlowNode Leaves = Graph.join(Test, Regions.back().Breaks.value_or(0));
  Graph.addOperand(Repeats, Leaves);
  Graph.addOperand(Repeats, Regions.back().Returns.value_or(0));
  size_t End = History.size();
  mergeWritesSince(Start, Leaves);
  if (Butterflies != EarlierButterflies)
    for (size_t Index = End, Last = History.size(); Index < Last; ++Index)
      set(History[Index].Where,
          Graph.limit(History[Index].New, {Scope::Thread, Scope::Warp}));
  // What the loop only reads has not changed.
  for (auto [Where, Head] : Heads)
    if (Current[Where] == Head)
      Current[Where] = Before[Where];
  leaveRegion(Test);
  Reachable = WasReachable;
}

void FlowBuilder::switchStatement(const SwitchStmt *Switch) {
  statement(Switch->getInit());
  statement(Switch->getConditionVariableDeclStmt());
  FlowNode Test = Graph.branch(Switch->getCond(), value(Switch->getCond()));
  bool WasReachable = std::exchange(Reachable, false);
  size_t Start = History.size();
  enterRegion(Switch, Test);
  statement(Switch->getBody());
  mergeWritesSince(Start, Graph.join(Test, Regions.back().Breaks.value_or(0)));
  leaveRegion(Test);
  Reachable = WasReachable;
}

void FlowBuilder::caseLabel() {
  Region &Here = Regions.back();
  bool FallsThrough = std::exchange(Reachable, true);
  // A label inside a nested statement, as in Duff's device, is only passed.
  if (!isa<SwitchStmt>(Here.Statement) || Here.OpenBranch)
    return;
  SlotValues Above = undoTo(Here.Start);
  if (!FallsThrough) {
    Here.Control = 0;
    return;
  }
  FlowNode Test =
      Flow.Values.lookup(cast<SwitchStmt>(Here.Statement)->getCond());
  for (auto [Where, Value] : Above)
    set(Where, Graph.join(Test, Graph.join(Value, Current[Where])));
}

void FlowBuilder::assembly(const GCCAsmStmt *Assembly) {
  std::string Text = Assembly->getAsmString();
  bool ReadsLane =
      StringRef(Text).contains("%laneid") || StringRef(Text).contains("%tid");
  FlowNode Result =
      ReadsLane ? Graph.source(Uniformity::per(Scope::Thread)) : unknown();
  for (const Expr *Input : Assembly->inputs())
    value(Input);
  for (const Expr *Output : Assembly->outputs())
    store(place(Output), Result);
}

} // namespace warplint
