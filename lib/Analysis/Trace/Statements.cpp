#include "Analysis/LostStatements.h"
#include "Analysis/Trace/Machine.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace warplint::trace {

void Machine::run(const Stmt *S) {
  if (!S || (Now.isDead() && !isa<LabelStmt>(S)))
    return;
  if (WorkLeft < 0 || Nesting > MaxNesting) {
    Out.IsComplete = false;
    WorkLeft = -1;
    return jump(nullptr);
  }
  ++Nesting;
  if (const auto *E = dyn_cast<Expr>(S)) {
    evaluate(E);
  } else if (const auto *Block = dyn_cast<CompoundStmt>(S)) {
    runBlock(Block);
  } else if (const auto *Declaration = dyn_cast<DeclStmt>(S)) {
    for (const Decl *D : Declaration->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(D))
        declare(Variable);
  } else if (const auto *If = dyn_cast<IfStmt>(S)) {
    runIf(If);
  } else if (isLoop(S)) {
    runLoop(S);
  } else if (const auto *Switch = dyn_cast<SwitchStmt>(S)) {
    runSwitch(Switch);
  } else if (const auto *Return = dyn_cast<ReturnStmt>(S)) {
    runReturn(Return);
  } else if (isa<BreakStmt, ContinueStmt>(S)) {
    jump(isa<BreakStmt>(S) ? Breaks : Continues);
  } else if (isa<GotoStmt, IndirectGotoStmt>(S)) {
    ++Departures;
    Out.HasOwnSynchronization = true;
    jump(&Frames.back().Gotos);
  } else if (const auto *Label = dyn_cast<LabelStmt>(S)) {
    runLabel(Label);
  } else if (const auto *Attributed = dyn_cast<AttributedStmt>(S)) {
    run(Attributed->getSubStmt());
  } else if (const auto *Case = dyn_cast<SwitchCase>(S)) {
    run(Case->getSubStmt());
  } else if (const auto *Try = dyn_cast<CXXTryStmt>(S)) {
    run(Try->getTryBlock());
  } else if (const auto *Assembly = dyn_cast<GCCAsmStmt>(S)) {
    runAssembly(Assembly);
  }
  --Nesting;
}

void Machine::runBlock(const CompoundStmt *Block) {
  // What was lost may have been a barrier, or a store.
  if (Analysis.shared<LostStatements>().anyIn(Block))
    Out.HasOwnSynchronization = Out.MetUnreadCode = true;
  const Place *Outer = Here;
  for (const Stmt *S : Block->body()) {
    if (!isOnHost() && !Now.isDead())
      Here = &Out.Places.emplace_back(
          Place{S, Outer, unsigned(Out.Events.size()), hasAllThreads()});
    run(S);
  }
  Here = Outer;
}

/// Clang silently drops an initializer that it could not read.
static bool lostInitializer(const VarDecl *Variable) {
  const ASTContext &Context = Variable->getASTContext();
  if (Variable->hasInit())
    return false;
  std::optional<Token> Next = Lexer::findNextToken(
      Variable->getEndLoc(), Context.getSourceManager(), Context.getLangOpts());
  return Next && Next->isOneOf(tok::equal, tok::l_paren, tok::l_brace);
}

void Machine::declare(const VarDecl *Variable) {
  if (!Variable || !Variable->hasLocalStorage() ||
      Variable->hasAttr<CUDASharedAttr>())
    return;
  Value Address = temporary(Variable);
  Address.Base->Declared = Variable;
  if (Variable->isInvalidDecl() || lostInitializer(Variable))
    return blur(*Address.Base, freshInEachThread());
  if (Variable->hasInit())
    initialize(Address, Variable->getType(), Variable->getInit());
  if (const auto *Parts = dyn_cast<DecompositionDecl>(Variable))
    for (const BindingDecl *Part : Parts->flat_bindings())
      declare(Part->getHoldingVar());
}

void Machine::jump(Jumps *To) {
  if (To)
    To->push_back(Now);
  Now.Active.reset();
}

/// The newest paths are the likeliest to be two arms of one branch.
Path Machine::rejoin(Jumps &Paths) {
  Path Met = Now;
  for (const Path &Jumped : llvm::reverse(Paths))
    Met = Unit.Assumptions.merge(Met, Jumped);
  Paths.clear();
  return Met;
}

Machine::Split Machine::splitOn(const Value &Truth) {
  TestedSources |= Truth.Sources;
  Split Arms{Now, Now};
  bool IsDecided = true;
  for (unsigned Thread = 0; Thread < Truth.width(); ++Thread) {
    const Lane &Own = Truth[Thread];
    Threads &Missed = Own.Number ? Arms.False.Active : Arms.True.Active;
    if (Own.Unknown)
      IsDecided &= Truth.width() > 1 && !Now.Active[Thread];
    else if (Truth.width() == 1)
      Missed.reset();
    else
      Missed[Thread] = false;
  }
  if (IsDecided || !Truth.Means)
    return Arms;
  if (std::optional<bool> Holds = decide(*Truth.Means, Now.Assumed)) {
    bool IsTrue = *Holds != Truth.IsNegated;
    Threads Undecided = Arms.True.Active & Arms.False.Active;
    (IsTrue ? Arms.False : Arms.True).Active &= ~Undecided;
    return Arms;
  }
  Guards &All = Unit.Assumptions;
  Arms.True.Assumed = All.assume(Now.Assumed, Truth.Means, !Truth.IsNegated);
  Arms.False.Assumed = All.assume(Now.Assumed, Truth.Means, Truth.IsNegated);
  return Arms;
}

Machine::Split Machine::split(const Expr *Condition) {
  if (Now.isDead() || Nesting > MaxNesting) {
    WorkLeft = Now.isDead() ? WorkLeft : -1;
    Now.Active.reset();
    return {Now, Now};
  }
  ++Nesting;
  const Expr *Bare = Condition->IgnoreParens();
  const auto *Binary = dyn_cast<BinaryOperator>(Bare);
  const auto *Unary = dyn_cast<UnaryOperator>(Bare);
  uint8_t TestedBefore = std::exchange(TestedSources, 0);
  Path Entry = Now;
  Split Arms;
  if (Binary && Binary->isLogicalOp()) {
    bool IsAnd = Binary->getOpcode() == BO_LAnd;
    Split Left = split(Binary->getLHS());
    Now = IsAnd ? Left.True : Left.False;
    Arms = split(Binary->getRHS());
    Path &Short = IsAnd ? Arms.False : Arms.True;
    Short = Unit.Assumptions.merge(IsAnd ? Left.False : Left.True, Short);
  } else if (Unary && Unary->getOpcode() == UO_LNot) {
    Arms = split(Unary->getSubExpr());
    std::swap(Arms.True, Arms.False);
  } else {
    Value Truth = evaluate(Condition);
    TestedSources = 0;
    Entry = Now;
    Arms = splitOn(truthOf(Truth, Condition));
  }
  Now = Entry;
  if (!isOnHost()) {
    Outcome &Seen = Out.Outcomes[Condition->IgnoreParenImpCasts()];
    Seen.UsesThreadIndex |= (TestedSources & FromThread) != 0;
    Seen.Differs |=
        !Arms.True.isDead() && !Arms.False.isDead() &&
        (Arms.True.Active != Arms.False.Active ||
         passingSince(Arms.True.Assumed, Entry.Assumed) != Passing::Together);
  }
  TestedSources |= TestedBefore;
  --Nesting;
  return Arms;
}

void Machine::runIf(const IfStmt *If) {
  run(If->getInit());
  declare(If->getConditionVariable());
  if (If->isConsteval())
    return run(If->isNegatedConsteval() ? If->getThen() : If->getElse());
  Split Arms = split(If->getCond());
  Path Entry = Now;
  Now = Arms.True;
  run(If->getThen());
  Path AfterThen = std::exchange(Now, Arms.False);
  run(If->getElse());
  Now = AfterThen == Arms.True && Now == Arms.False
            ? Entry
            : Unit.Assumptions.merge(AfterThen, Now);
  Ended &= ~Now.Active;
}

void Machine::runSwitch(const SwitchStmt *Switch) {
  run(Switch->getInit());
  declare(Switch->getConditionVariable());
  Value Chosen = evaluate(Switch->getCond());
  Path Entry = Now;
  llvm::DenseMap<const Stmt *, Path> Starts;
  const SwitchCase *Default = nullptr;
  for (const SwitchCase *Label = Switch->getSwitchCaseList(); Label;
       Label = Label->getNextSwitchCase()) {
    const auto *Case = dyn_cast<CaseStmt>(Label);
    if (!Case) {
      Default = Label;
    } else if (!Now.isDead()) {
      Value Wanted = Case->getRHS() ? fresh() : evaluate(Case->getLHS());
      Split Arms = splitOn(Unit.Assumptions.compare(
          Chosen, Wanted, /*IsEquality=*/true, Now.Active, Switch->getCond()));
      Starts[Case] = Arms.True;
      Now = Arms.False;
    }
  }
  Jumps Exits;
  if (Default)
    Starts[Default] = Now;
  jump(Default ? nullptr : &Exits);

  unsigned LeftBefore = Halts + Departures;
  size_t ContinuedBefore = Continues ? Continues->size() : 0;
  Jumps *Outer = std::exchange(Breaks, &Exits);
  const Stmt *Body = Switch->getBody();
  SmallVector<const Stmt *> Parts{Body};
  if (const auto *Block = dyn_cast<CompoundStmt>(Body))
    Parts.assign(Block->body_begin(), Block->body_end());
  for (const Stmt *Part : Parts) {
    for (; isa<SwitchCase>(Part); Part = cast<SwitchCase>(Part)->getSubStmt())
      if (auto Start = Starts.find(Part); Start != Starts.end()) {
        Now = Unit.Assumptions.merge(Now, Start->second);
        Starts.erase(Start);
      }
    run(Part);
  }
  Breaks = Outer;
  // A label inside another statement was not entered.
  if (llvm::any_of(Starts, [](auto &Start) { return !Start.second.isDead(); }))
    WorkLeft = -1;
  bool AllStayed = LeftBefore == Halts + Departures &&
                   ContinuedBefore == (Continues ? Continues->size() : 0);
  Now = AllStayed ? Entry : rejoin(Exits);
}

void Machine::runReturn(const ReturnStmt *Return) {
  Frame &Current = Frames.back();
  QualType Type = Current.Function->getReturnType();
  if (const Expr *Result = Return->getRetValue()) {
    if (Type->isVoidType())
      evaluate(Result);
    else if (Type->isRecordType())
      copy(Current.Result, evaluate(Result), Type, Result, Result);
    else
      initialize(Current.Result, Type, Result);
  }
  if (Frames.size() == 1)
    Ended |= Now.Active;
  ++Departures;
  jump(&Current.Returns);
}

/// A `goto` may come from anywhere, so nothing is known after its label.
void Machine::runLabel(const LabelStmt *Label) {
  Now = rejoin(Frames.back().Gotos);
  for (Object &Each : Out.Objects)
    if (Each.Space == MemorySpace::Local && !Each.Cells.empty())
      blur(Each, freshInEachThread());
  WorkLeft -= Out.Objects.size();
  run(Label->getSubStmt());
}

void Machine::runAssembly(const GCCAsmStmt *Assembly) {
  std::string Text = Assembly->getAsmString();
  auto Has = [&](StringRef Word) { return StringRef(Text).contains(Word); };
  if (Has("bar.") || Has("barrier") || Has("acquire"))
    Out.HasOwnSynchronization = true;
  // Its address in shared memory is a plain number, which names no object.
  if (Has(".shared") && !Has("ld.") && !Has("ldmatrix"))
    for (Object &Each : Out.Objects)
      Each.IsBlurred |= Each.Space == MemorySpace::Shared;
  for (const Expr *Input : Assembly->inputs())
    escape(evaluate(Input));
  for (const Expr *Output : Assembly->outputs())
    store(evaluate(Output), Output->getType(), freshInEachThread(), Output);
  if (Has("trap") || Has("exit")) {
    ++Halts;
    jump(nullptr);
  }
}

} // namespace warplint::trace
