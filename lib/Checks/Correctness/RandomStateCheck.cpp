#include "Analysis/BlockShape.h"
#include "Analysis/LaunchSites.h"
#include "Analysis/ValueSources.h"
#include "Checks/Check.h"
#include "Checks/Host/HostCode.h"
#include "Checks/Relevance.h"
#include "Edit/Operands.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

/// The threads of a block are meant to share the Mersenne Twister's state.
bool isState(QualType Type) {
  const RecordDecl *Record = Type.isNull() ? nullptr : Type->getAsRecordDecl();
  return Record && Record->getIdentifier() && isLibraryDecl(Record) &&
         Record->getName().starts_with("curandState") &&
         !Record->getName().contains("Mtgp");
}

bool skipsAhead(const Stmt *S) {
  const auto *Call = dyn_cast<CallExpr>(S);
  return Call && libraryCallee(Call).starts_with("skipahead");
}

bool seeds(const Stmt *S) {
  const auto *Call = dyn_cast<CallExpr>(S);
  return skipsAhead(S) || (Call && libraryCallee(Call) == "curand_init");
}

/// The state that \p S draws from, if it is such a call of cuRAND.
const Expr *drawnFrom(const Stmt *S) {
  const auto *Call = dyn_cast<CallExpr>(S);
  return Call && Call->getNumArgs() &&
                 libraryCallee(Call).starts_with("curand") &&
                 isState(Call->getArg(0)->getType()->getPointeeType())
             ? Call->getArg(0)
             : nullptr;
}

/// Whether \p Matches holds in \p Code or in a function that it leads to. A
/// function whose body is not in the unit may hold anything.
std::optional<bool> reaches(const Stmt *Code,
                            llvm::function_ref<bool(const Stmt *)> Matches) {
  llvm::SmallSetVector<const Stmt *, 8> Bodies;
  Bodies.insert(Code);
  std::optional<bool> Result = false;
  for (size_t Index = 0; Index < Bodies.size(); ++Index)
    if (contains(Bodies[Index], [&](const Stmt *S) {
          const auto *E = dyn_cast<Expr>(S);
          const FunctionDecl *Callee = E ? calleeOf(E) : nullptr;
          if (Callee && !isLibraryDecl(Callee) && Callee->getBody())
            Bodies.insert(Callee->getBody());
          else if (Callee && !isLibraryDecl(Callee) && !Callee->isTrivial())
            Result.reset();
          return Matches(S);
        }))
      return true;
  return Result;
}

/// Finds uses of cuRAND's states that give the same numbers again.
class RandomStateCheck : public Check {
public:
  using Check::Check;

private:
  void inspect(const BoundNodes &) override {
    if (context()
            .getTranslationUnitDecl()
            ->lookup(&context().Idents.get("curand_init"))
            .empty())
      return;
    for (const FunctionDecl *Function : analysis().deviceFunctions()) {
      if (Function->isDependentContext() || !Function->getBody())
        continue;
      for (const ParmVarDecl *Parameter : Function->parameters())
        inspectParameter(Parameter, Function);
      bool IsShared = false;
      walk(Function->getBody(), [&](const Stmt *S) {
        if (const auto *Declaration = dyn_cast<DeclStmt>(S))
          for (const Decl *D : Declaration->decls())
            if (const auto *Local = dyn_cast<VarDecl>(D))
              inspectCopy(Local, Declaration, Function);
        if (seeds(S))
          inspectSeed(cast<CallExpr>(S));
        IsShared = IsShared || inspectDraw(S);
        return true;
      });
    }
  }

  /// The last call that draws from \p State, if nothing else is done with it.
  const Expr *lastDrawFrom(const VarDecl *State) const {
    if (!isState(State->getType()) || !State->hasLocalStorage())
      return nullptr;
    const Expr *Last = nullptr;
    for (const Expr *Use : analysis().usesOf(State)) {
      const Stmt *User = userOf(Use, analysis());
      if (const auto *Address = dyn_cast_or_null<UnaryOperator>(User))
        User = userOf(Address, analysis());
      Last = dyn_cast_or_null<CallExpr>(User);
      auto Saves = [](const Stmt *S) {
        return seeds(S) || (assignedBy(S) && isState(assignedBy(S)->getType()));
      };
      if (!Last || reaches(Last, Saves) != false ||
          reaches(Last, drawnFrom) != true)
        return nullptr;
    }
    return Last;
  }

  /// Whether one thread may call \p Function twice for the state \p Source.
  bool isCalledAgain(const FunctionDecl *Function, const Expr *Source) const {
    llvm::SmallSetVector<unsigned, 4> Choosers;
    walkSources(Source, analysis(), [&](const Expr *E) {
      if (const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(asVariable(E)))
        Choosers.insert(Parameter->getFunctionScopeIndex());
      return true;
    });
    llvm::SmallDenseMap<const FunctionDecl *, const Expr *> FirstCalls;
    return llvm::any_of(analysis().callsOf(Function), [&](const Expr *Call) {
      const Stmt *Loop = analysis().enclosingLoop(Call);
      const Expr *First =
          FirstCalls.try_emplace(analysis().functionOf(Call), Call)
              .first->second;
      return (analysis().loopDepth(Call) > 0 || First != Call) &&
             llvm::none_of(Choosers, [&](unsigned Index) {
               const Expr *Given = DeviceAnalysis::argumentOf(Call, Index),
                          *Before = DeviceAnalysis::argumentOf(First, Index);
               return Given && Before &&
                      ((Loop && movesWith(Given, Loop)) ||
                       !isSameExpr(Given, Before, context()));
             });
    });
  }

  /// Whether the host seeds the states anew for each launch at \p Site.
  bool isSeededBefore(const LaunchSite &Site) const {
    const Stmt *Loop = analysis().enclosingLoop(Site.Call);
    return reaches(Loop ? Loop : Site.Caller->getBody(), seeds) == true;
  }

  bool mayRepeat(const LaunchSite &Site) const {
    return analysis().enclosingLoop(Site.Call) ||
           analysis().shared<HostCalls>().repetitionOf(Site.Caller) !=
               Repetition::None;
  }

  bool isLaunchedAgain(const FunctionDecl *Function) const {
    return llvm::any_of(
        analysis().kernelsReaching(Function), [&](const FunctionDecl *Kernel) {
          const auto &Sites = launchSitesOf(Kernel, analysis()).Sites;
          return reaches(Kernel->getBody(), seeds) != true &&
                 (Sites.empty() || llvm::any_of(Sites, [&](auto *Site) {
                    return !isSeededBefore(*Site) &&
                           (Sites.size() > 1 || mayRepeat(*Site));
                  }));
        });
  }

  bool movesWith(const Expr *Source, const Stmt *Loop) const {
    return hasSource(Source, analysis(), [&](const Expr *E) {
      const VarDecl *Part = isa<DeclRefExpr>(E) ? asVariable(E) : nullptr;
      return Part && Part->getType()->isScalarType() &&
             analysis().isChangedIn(Part, Loop);
    });
  }

  /// Then a copy only looks ahead.
  bool isUsedInPlace(const Expr *Source, const FunctionDecl *Function) const {
    return contains(Function->getBody(), [&](const Stmt *S) {
      const auto *Address = dyn_cast<UnaryOperator>(S);
      return Address && Address->getOpcode() == UO_AddrOf &&
             isSameExpr(Address->getSubExpr(), Source, context());
    });
  }

  /// `curandState local = states[i];` that is never stored back.
  void inspectCopy(const VarDecl *Local, const DeclStmt *Declaration,
                   const FunctionDecl *Function) {
    const Expr *Last = Local->hasInit() ? lastDrawFrom(Local) : nullptr;
    const Expr *Source =
        Last ? Local->getInit()->IgnoreUnlessSpelledInSource() : nullptr;
    if (!Source || !Source->isLValue() ||
        Source->getType().isConstQualified() ||
        (asVariable(Source) && asVariable(Source)->hasLocalStorage()) ||
        reaches(Function->getBody(), seeds) == true ||
        isUsedInPlace(Source, Function))
      return;
    const Stmt *Loop = analysis().enclosingLoop(Declaration);
    bool EachRound = Loop && !movesWith(Source, Loop);
    bool Repeats = isCalledAgain(Function, Source) || EachRound;
    if (!Repeats && !isLaunchedAgain(Function))
      return;
    report(Local, Severity::Warning,
           llvm::formatv("'{0}' is never stored back to {1}, so each {2} draws "
                         "the same numbers",
                         Local->getName(), quote(Source),
                         !Repeats    ? "launch"
                         : EachRound ? "round"
                                     : "call"))
        .advise("store it back after the last draw")
        .fix(storeBack(Local, Declaration, Source, Last));
  }

  FixBuilder storeBack(const VarDecl *Local, const DeclStmt *Declaration,
                       const Expr *Source, const Stmt *Last) const {
    FixBuilder Fix = startFix(Declaration);
    const Stmt *Block = analysis().parentOf(Declaration);
    while (Last && analysis().parentOf(Last) != Block)
      Last = analysis().parentOf(Last);
    bool Moves =
        !analysis().isPure(Source) || contains(Source, [&](const Stmt *S) {
          const VarDecl *Part =
              isa<DeclRefExpr>(S) ? asVariable(cast<Expr>(S)) : nullptr;
          return (Part && Part->hasLocalStorage() &&
                  analysis().isChangedIn(Part, Block)) ||
                 isBinding(S) || (S != Source && isa<ArraySubscriptExpr>(S));
        });
    if (!Last || !isa<CompoundStmt>(Block) || Moves ||
        analysis().hasLabels(analysis().functionOf(Block)) ||
        contains(Block, [&](const Stmt *S) {
          return isa<ReturnStmt, BreakStmt, ContinueStmt>(S) &&
                 !endsBefore(S, Declaration, context()) &&
                 !endsBefore(Last, S, context());
        })) {
      Fix.giveUp("no one place after the last draw is always reached");
      return Fix;
    }
    std::string Store =
        llvm::formatv("{0} = {1};", Fix.text(Source), Local->getName());
    Fix.insertStatementAfter(Last, Store);
    Fix.summarize(Store);
    Fix.unsafeUnless("each thread has a state of its own, and new numbers are "
                     "wanted");
    return Fix;
  }

  void inspectParameter(const ParmVarDecl *Parameter,
                        const FunctionDecl *Function) {
    if (isKernel(Function) || !lastDrawFrom(Parameter))
      return;
    // The caller's state may move on by its own draws, which then repeat these.
    for (const Expr *Call : analysis().callsOf(Function)) {
      const Expr *Given =
          DeviceAnalysis::argumentOf(Call, Parameter->getFunctionScopeIndex());
      const VarDecl *State =
          Given ? asVariable(Given->IgnoreUnlessSpelledInSource()) : nullptr;
      if (!State || !isUsedAgain(State, Call))
        continue;
      report(Call, Severity::Warning,
             llvm::formatv("'{0}' draws from a copy of '{1}', so later draws "
                           "give the same numbers",
                           Function->getNameAsString(), State->getName()))
          .related(Parameter->getLocation(), "the state is taken by value here")
          .advise("pass the state by pointer or by reference");
      return;
    }
  }

  bool isUsedAgain(const VarDecl *State, const Expr *Call) const {
    const Stmt *Loop = analysis().enclosingLoop(Call);
    if (Loop && reaches(Loop, seeds) == false &&
        !contains(Loop, [&](const Stmt *S) {
          const auto *Declaration = dyn_cast<DeclStmt>(S);
          return Declaration && llvm::is_contained(Declaration->decls(), State);
        }))
      return true;
    const Stmt *Block = Call;
    while (Block && !isa<CompoundStmt>(Block))
      Block = analysis().parentOf(Block);
    return Block &&
           llvm::any_of(analysis().usesOf(State), [&](const Expr *Use) {
             return analysis().isWithin(Use, Block) &&
                    endsBefore(Call, Use, context()) &&
                    !areAlternatives(Call, Use);
           });
  }

  bool areAlternatives(const Stmt *First, const Stmt *Second) const {
    for (; const Stmt *Parent = analysis().parentOf(Second); Second = Parent) {
      const auto *If = dyn_cast<IfStmt>(Parent);
      const auto *Choice = dyn_cast<ConditionalOperator>(Parent);
      const Stmt *Then = If       ? If->getThen()
                         : Choice ? Choice->getTrueExpr()
                                  : nullptr;
      if (Then && Then != Second && analysis().isWithin(First, Then))
        return true;
    }
    return false;
  }

  /// Two tests such as `lane == 0 && warp == 0` may leave one thread.
  bool mayBeElected(const Stmt *Code) const {
    unsigned Tests = 0;
    for (const Expr *Condition :
         analysis().controllingConditions(Code, Scope::Block))
      walk(analysis().definitionOf(Condition), [&](const Stmt *S) {
        const auto *Test = dyn_cast<BinaryOperator>(S);
        Tests += Test && Test->isEqualityOp();
        return true;
      });
    return Tests > 1;
  }

  /// Whether several threads of a block are seen to run \p Code.
  bool runsInManyThreads(const Stmt *Code) const {
    const FunctionDecl *Function = analysis().functionOf(Code);
    return !analysis().shared<Relevance>().runsInOneThread(
               Code, /*OthersMayWait=*/true) &&
           !mayBeElected(Code) &&
           llvm::any_of(blockShapes(Function, analysis()),
                        [](Shape Block) { return Block.size() != 1; }) &&
           llvm::any_of(analysis().kernelsReaching(Function), [](auto *Kernel) {
             return reaches(Kernel->getBody(), [](const Stmt *S) {
                      auto Which = asLaunchVariable(dyn_cast<Expr>(S));
                      return Which && Which->Which == LaunchVariable::ThreadIdx;
                    }) == true;
           });
  }

  void inspectSeed(const CallExpr *Call) {
    if (libraryCallee(Call) == "curand_init" && Call->getNumArgs() == 4 &&
        llvm::all_of(llvm::seq(3),
                     [&](int Index) {
                       return analysis()
                           .uniformity(Call->getArg(Index))
                           .isUniformIn(Scope::Grid);
                     }) &&
        (analysis().pointeeSpace(Call->getArg(3)) == MemorySpace::Local ||
         analysis().uniformity(Call->getArg(3)).variesIn(Scope::Block)) &&
        runsInManyThreads(Call) &&
        llvm::none_of(analysis().kernelsReaching(analysis().functionOf(Call)),
                      [](const FunctionDecl *Kernel) {
                        return reaches(Kernel->getBody(), skipsAhead) == true;
                      }))
      report(Call, Severity::Warning,
             "all threads start from the same seed, subsequence and offset, so "
             "they draw the same numbers")
          .advise("pass the thread's index as the subsequence");
  }

  bool inspectDraw(const Stmt *S) {
    const Expr *State = drawnFrom(S);
    if (!State ||
        !llvm::is_contained({MemorySpace::Global, MemorySpace::Shared},
                            analysis().pointeeSpace(State)) ||
        !analysis().uniformity(State).isUniformIn(Scope::Block) ||
        !runsInManyThreads(S))
      return false;
    report(S, Severity::Warning,
           llvm::formatv("all threads of a block draw from the one state {0}, "
                         "so they race and get the same numbers",
                         quote(State)))
        .advise("give each thread a state of its own");
    return true;
  }
};

RegisterCheck<RandomStateCheck> Entry({"cuda-random-state",
                                       CheckKind::Correctness});

} // namespace
} // namespace warplint
