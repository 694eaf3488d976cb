// Whether neighbouring threads or rounds can be run as one group.

#include "Rewrites/WideRun.h"
#include "Rewrites/RowLoop.h"
#include "Rewrites/StrideLoops.h"

using namespace clang;

namespace warplint {

/// The compiler unrolls a shorter loop whole, and a group's own loop is one.
constexpr int64_t MinWideRounds = 17;

bool WideRun::holds(const Stmt *S, DeviceAnalysis &Analysis) const {
  return llvm::any_of(Code,
                      [&](auto *Each) { return Analysis.isWithin(S, Each); });
}

namespace {

class WideRunReader {
public:
  WideRunReader(WideRun &Run, const KernelModel &Model,
                DeviceAnalysis &Analysis)
      : Run(Run), Model(Model), Analysis(Analysis),
        Map(threadMapOf(Model.Kernel, Analysis).Axes[0]) {}

  Refusal read() {
    if (Refusal Why = Run.Rounds ? readLoop() : std::nullopt)
      return Why;
    Run.Way = std::make_unique<Spine>(Run.Rounds ? Run.Loop->Loop->getBody()
                                                 : Model.Kernel->getBody());
    for (const SpineStep &Step : Run.Way->Steps) {
      Run.Code = Step.From;
      if (!holdsForGroup(Step))
        break;
    }
    if (Run.Code.empty() || Run.Moving.empty())
      return "no variable holds its index";
    if (Refusal Why = checkRepeatable(Run.Code, Analysis))
      return Why;
    for (const Stmt *S : Run.Code)
      if (!Run.Rounds &&
          (changesParameter(S) ||
           contains(S, [&](const Stmt *Part) { return readsIndex(Part); })))
        return "an item changes a variable, or reads an index, that its "
               "neighbours would share";
    return std::nullopt;
  }

private:
  /// The launch variables in which the items of a group differ.
  unsigned ownBits() const {
    unsigned Thread = depends::on({LaunchVariable::ThreadIdx, 0});
    return Run.Items == WideRun::GridStride
               ? Thread | depends::on({LaunchVariable::BlockIdx, 0})
               : Thread;
  }

  bool isShared(const Poly &Value) const {
    return !Value.dependsOn(ownBits() | depends::OnUnknown);
  }

  Refusal readLoop() {
    Run.Loop = asCountedLoop(Run.Rounds->Code, Analysis);
    const std::optional<CountedLoop> &Loop = Run.Loop;
    if (!Loop || Loop->HasExit || Loop->CountsDown ||
        (Loop->Comparison != BO_LT && Loop->Comparison != BO_LE) ||
        !Loop->Counter->getType()->isIntegerType() ||
        !Loop->Bound->getType()->isIntegerType() ||
        Analysis.context().getTypeSize(Loop->Counter->getType()) < 32 ||
        (!Loop->DeclaresCounter &&
         isReadAfter(Loop->Counter, Loop->Loop, Analysis)))
      return "its loop does not simply count up";
    Run.Moving.insert(Loop->Counter);
    Run.Limits.push_back(
        {Loop->Counter, Loop->Bound, Loop->Comparison == BO_LE});
    for (const Event &E : Model.Events) {
      if (E.isIn(Run.Rounds) && !E.isAccess() && E.Is != Event::Opaque)
        return "threads wait for each other in its loop";
      if (Analysis.isWithin(codeInKernel(E), Loop->Bound) &&
          !llvm::all_of(Model.Events, [&](const Event &Other) {
            return !Other.isIn(Run.Rounds) || Run.Apart.makeCommute(E, Other);
          }))
        return "its loop may change its own bound";
    }

    std::optional<Poly> Start = Model.valueOf(Loop->Start);
    std::optional<Poly> Step = Loop->Step ? Model.valueOf(Loop->Step) : Poly(1);
    unsigned Block = commonBlockOf(Model.Kernel, Analysis).Extent[0];
    if (Step == Poly(1)) {
      Run.Items = WideRun::RoundsInOrder;
      if (roundsOf(*Loop, Model).value_or(MinWideRounds) < MinWideRounds)
        return "its loop has few rounds";
      return std::nullopt;
    }
    Poly Thread(Model.threadIdx(0)), Width(Model.blockDim(0));
    auto Covers = [&](const Poly &Threads) {
      Run.Items = Step == Threads ? WideRun::BlockStride : WideRun::GridStride;
      Poly First = Run.Items == WideRun::BlockStride
                       ? Thread
                       : Poly(Model.blockIdx(0)) * Threads + Thread;
      return Start == First &&
             (Step == Threads || Step == Threads * Poly(Model.gridDim(0)));
    };
    if (!Covers(Width) && !(Block && Covers(Poly(Block))))
      return "its loop does not deal its rounds out to all threads";
    return checkRoundsAreFree();
  }

  /// Whether any thread may run any round.
  Refusal checkRoundsAreFree() {
    const ForStmt *Loop = Run.Loop->Loop;
    for (const Region *Up = Run.Rounds->Parent; Up; Up = Up->Parent)
      if (!isShared(Up->Condition) || Up->HasExit)
        return "not all threads reach its loop";
    auto IsOwn = [&](const Stmt *S) { return isThreadsOwn(S); };
    if (contains(Loop->getBody(), IsOwn) || contains(Run.Loop->Bound, IsOwn) ||
        Model.readsIndexOutsideBodies())
      return "a round of its loop depends on the thread that runs it";
    if (roundsMayShareMemory(Model, Run.Rounds, /*IsLone=*/false,
                             StrideLoops::WithinBlocks))
      return "a thread may rely on what it did itself in its loop";
    for (const Recurrence &Each : recurrencesOf(Loop, Analysis)) {
      bool IsTotal = Each.Is == Recurrence::Sum && feedsTotal(Each.Variable);
      Run.ReordersSums |= IsTotal && !Each.Variable->getType()->isIntegerType();
      if (!IsTotal && (Each.Is != Recurrence::Scratch ||
                       isReadAfter(Each.Variable, Loop, Analysis)))
        return "its loop carries '" + Each.Variable->getNameAsString() + "'";
    }
    for (const Event &Inside : Model.Events)
      if (Inside.isIn(Run.Rounds) && Inside.Space != MemorySpace::Local &&
          !llvm::all_of(Model.Events, [&](const Event &Other) {
            return mayBeInAnotherThread(Inside, Other);
          }))
        return "a thread may rely on what it did itself in its loop";
    return std::nullopt;
  }

  bool isThreadsOwn(const Stmt *S) const {
    const auto *E = dyn_cast<Expr>(S);
    if (!E)
      return false;
    if (std::optional<LaunchVariable> Read = asLaunchVariable(E))
      return depends::on(*Read) & ownBits();
    if (isa<CallExpr, CXXConstructExpr>(E))
      return callsIndexReader(E);
    const VarDecl *Variable = isa<DeclRefExpr>(E) ? asVariable(E) : nullptr;
    if (!Variable || !Variable->hasLocalStorage() ||
        Variable->hasAttr<CUDASharedAttr>() || Variable == Run.Loop->Counter ||
        isDeclaredIn(Variable, Run.Loop->Loop->getBody()) ||
        Analysis.isChangedIn(Variable, Run.Loop->Loop->getBody()) ||
        (isa<ParmVarDecl>(Variable) && !Analysis.isEverChanged(Variable)))
      return false;
    std::optional<Poly> Value = Model.valueOf(E);
    const Atom *Base = Value ? Value->base() : nullptr;
    bool PointsAtLocal = Base && Base->Is == Atom::Address &&
                         Analysis.pointeeSpace(E) == MemorySpace::Local;
    return !Value || !Variable->getType()->isScalarType() || PointsAtLocal ||
           !isShared(*Value);
  }

  bool callsIndexReader(const Expr *Call) const {
    return llvm::any_of(Model.Regions, [&](const Region &Part) {
      bool IsReached = false;
      for (const Region *Up = &Part; Up; Up = Up->Parent)
        IsReached |= Up->Code == Call;
      return IsReached && Part.Callee &&
             llvm::any_of(Model.BuiltinReads, [&](const Expr *Read) {
               return Analysis.functionOf(Read) == Part.Callee;
             });
    });
  }

  /// Whether only the total of all threads' \p Sum is used.
  bool feedsTotal(const VarDecl *Sum) const {
    const Stmt *Loop = Run.Loop->Loop;
    const Stmt *Parent = Analysis.parentOf(Loop);
    Statements Siblings = statementsIn(Parent);
    const auto *Next = std::find_if(
        llvm::find(Siblings, Loop), Siblings.end(),
        [&](const Stmt *S) { return S != Loop && mentions(S, Sum); });
    if (Next == Siblings.end() || !isa<Expr, DeclStmt>(*Next) ||
        std::any_of(llvm::find(Siblings, Loop) + 1, Next, [](const Stmt *S) {
          return isa<IfStmt, SwitchStmt>(S) ||
                 contains(S, llvm::IsaPred<ReturnStmt>);
        }))
      return false;
    const auto *Statement = dyn_cast<Expr>(*Next);
    const Expr *Target =
        Statement ? assignedBy(Statement->IgnoreImplicit()) : nullptr;
    bool IsReplaced = Target && asVariable(Target) == Sum &&
                      !isa<CompoundAssignOperator>(Statement->IgnoreImplicit());
    auto IsHere = [&](const Expr *Use) {
      return Analysis.isWithin(Use, *Next);
    };
    if (llvm::count_if(Analysis.usesOf(Sum), IsHere) != 1 + IsReplaced ||
        (!IsReplaced && isReadAfter(Sum, *Next, Analysis)))
      return false;
    return contains(*Next, [&](const Stmt *S) {
      const auto *Call = dyn_cast<CallExpr>(S);
      if (!Call || !Call->getNumArgs() ||
          asVariable(Call->getArg(Call->getNumArgs() - 1)) != Sum)
        return false;
      // Other partial sums would overflow, or be cut off, in another way.
      QualType Total = Call->getArg(Call->getNumArgs() - 1)->getType();
      if (!Analysis.context().hasSameUnqualifiedType(Total, Sum->getType()) &&
          (Total->isIntegerType() || Sum->getType()->isIntegerType()))
        return false;
      if (const auto *Member = dyn_cast<CXXMemberCallExpr>(Call))
        return Run.Items == WideRun::BlockStride && Call->getNumArgs() == 1 &&
               libraryNamespace(Call) == "cub" &&
               libraryCallee(Call) == "Sum" &&
               Member->getRecordDecl()->getName() == "BlockReduce";
      std::optional<Poly> Where = Model.valueOf(Call->getArg(0));
      return libraryCallee(Call) == "atomicAdd" && Call == *Next && Where &&
             isShared(*Where);
    });
  }

  static bool areAlternatives(const Event &A, const Event &B) {
    return llvm::any_of(A.regions(), [&](const Region *Left) {
      return llvm::any_of(B.regions(), [&](const Region *Right) {
        return Left != Right && Left->Code == Right->Code &&
               Left->Parent == Right->Parent && isa<IfStmt>(Left->Code) &&
               !Left->FollowsExit && !Right->FollowsExit;
      });
    });
  }

  bool mayBeInAnotherThread(const Event &Inside, const Event &Other) {
    if (!Inside.isAccess())
      return !Inside.MayCooperate;
    if (Other.isIn(Run.Rounds))
      return !Other.isAccess() || (!Inside.writes() && !Other.writes()) ||
             Inside.Address.base() != Other.Address.base() ||
             Inside.Address == Other.Address;
    if (!Other.isAccess()) {
      const FunctionDecl *Callee = isa<CallExpr, CXXConstructExpr>(Other.Code)
                                       ? calleeOf(cast<Expr>(Other.Code))
                                       : nullptr;
      return Other.Is != Event::Opaque ||
             (!Inside.writes() && Callee && isLibraryDecl(Callee));
    }
    bool IsRepeated = false;
    for (const Region *Up = Run.Rounds->Parent; Up; Up = Up->Parent)
      IsRepeated |= Up->Is == Region::Loop;
    auto Parts = [&](const Event &E) {
      return E.Is == Event::Barrier && (&Inside < &E) == (&E < &Other) &&
             (!E.Within || Inside.isIn(E.Within));
    };
    return (!IsRepeated && (areAlternatives(Inside, Other) ||
                            (Run.Items == WideRun::BlockStride &&
                             llvm::any_of(Model.Events, Parts)))) ||
           Run.Apart.makeCommute(Inside, Other);
  }

  /// Whether \p E has the same value for all items of a group.
  bool isCommon(const Expr *E) const {
    std::optional<Poly> Value = Model.valueOf(E);
    return Value && Analysis.isPure(E) && !Value->reaches(Run.along(Model)) &&
           !Value->dependsOn(depends::OnUnknown) && isSteady(E) &&
           !contains(E, [&](const Stmt *S) {
             return isa<LambdaExpr>(S) &&
                    llvm::any_of(variablesIn(S), [&](const VarDecl *Captured) {
                      return Run.Moving.contains(Captured) ||
                             llvm::is_contained(Defined, Captured);
                    });
           });
  }

  /// As an unsigned `i - 1` does at 0. In a wider type, the next item's value
  /// is then not one more.
  bool mayWrap(const Expr *Value) const {
    return contains(Value, [&](const Stmt *S) {
      const auto *E = dyn_cast<Expr>(S);
      if (!E || !E->getType()->isUnsignedIntegerType() ||
          Analysis.context().getTypeSize(E->getType()) > 32)
        return false;
      std::optional<Poly> Part = Model.valueOf(E);
      return Part && Part->reaches(Run.along(Model)) &&
             llvm::any_of(Part->terms(), [](auto &T) { return T.Factor < 0; });
    });
  }

  /// Whether no round of the loop changes what \p E is computed from.
  bool isSteady(const Expr *E) const {
    return !Run.Rounds ||
           (!Analysis.effectsOf(E).ReadsMemory &&
            !contains(E, [&](const Stmt *S) {
              const VarDecl *Variable =
                  isa<DeclRefExpr>(S) ? asVariable(cast<Expr>(S)) : nullptr;
              return Variable &&
                     !isDeclaredIn(Variable, Run.Loop->Loop->getBody()) &&
                     Analysis.isChangedIn(Variable, Run.Loop->Loop->getBody());
            }));
  }

  bool define(const VarDecl *Variable, const Expr *Value) {
    QualType Type = Variable->getType();
    if (Type->isReferenceType() || Analysis.escapes(Variable) ||
        (Analysis.isEverChanged(Variable) &&
         Analysis.singleDefinition(Variable) != Value))
      return false;
    if (isCommon(Value))
      return true;
    const ASTContext &Context = Analysis.context();
    int64_t Wanted = 1;
    if (Type->isPointerType() && Type->getPointeeType()->isObjectType() &&
        !Type->getPointeeType()->isIncompleteType())
      Wanted = Context.getTypeSizeInChars(Type->getPointeeType()).getQuantity();
    else if (!Type->isIntegerType() || Context.getTypeSize(Type) < 32)
      return false;
    std::optional<Poly> Number = Model.valueOf(Value);
    if (!Number || !Analysis.isPure(Value) || !isSteady(Value) ||
        Number->dependsOn(depends::OnUnknown) ||
        (Context.getTypeSize(Type) > 32 && mayWrap(Value)) ||
        !(Number->strideIn(Run.along(Model)) == Poly(Wanted)))
      return false;
    Defined.push_back(Variable);
    return true;
  }

  /// Reads a guard that lets an item pass if \p Condition is \p Wanted.
  bool limit(const Expr *Condition, bool Wanted) {
    if (isCommon(Condition))
      return true;
    const auto *Test =
        dyn_cast<BinaryOperator>(Condition->IgnoreParenImpCasts());
    if (Test && Test->getOpcode() == (Wanted ? BO_LAnd : BO_LOr))
      return limit(Test->getLHS(), Wanted) && limit(Test->getRHS(), Wanted);
    if (!Test || !Test->isRelationalOp())
      return false;
    BinaryOperatorKind Kind =
        Wanted ? Test->getOpcode()
               : BinaryOperator::negateComparisonOp(Test->getOpcode());
    bool IsBelow = Kind == BO_LT || Kind == BO_LE;
    const Expr *Index = IsBelow ? Test->getLHS() : Test->getRHS();
    const Expr *Bound = IsBelow ? Test->getRHS() : Test->getLHS();
    std::optional<Poly> Value = Model.valueOf(Index);
    // As an unsigned number, an index below zero fails where later ones pass.
    if (!Run.Moving.contains(asVariable(Index)) || !isCommon(Bound) || !Value ||
        !(Index->getType()->isSignedIntegerType() ||
          (Index->getType()->isIntegerType() && *Value == Map.Index)))
      return false;
    Bounded.push_back(
        {asVariable(Index), Bound, Kind == BO_LE || Kind == BO_GE});
    return true;
  }

  /// As `in += blockIdx.y * n` does. The limits are tested again later, so
  /// they must keep their meaning.
  bool movesForGroup(const BinaryOperator *Update) const {
    const VarDecl *Variable = asVariable(Update->getLHS());
    return isa_and_nonnull<ParmVarDecl>(Variable) &&
           isCommon(Update->getRHS()) &&
           llvm::none_of(Run.Limits, [&](const WideRun::Limit &Each) {
             return mentions(Each.Bound, Variable);
           });
  }

  bool hidesLimit(const VarDecl *New) const {
    auto IsHidden = [&](const VarDecl *Old) {
      return Old->getDeclName() == New->getDeclName();
    };
    return llvm::any_of(Run.Limits, [&](const WideRun::Limit &Each) {
      return IsHidden(Each.Index) ||
             llvm::any_of(variablesIn(Each.Bound), IsHidden);
    });
  }

  bool holdsForGroup(const SpineStep &Step) {
    Defined.clear();
    Bounded.clear();
    const auto *Assignment = dyn_cast<BinaryOperator>(Step.code());
    bool Holds = isa<NullStmt>(Step.code());
    if (Step.Guard)
      Holds = !Run.Rounds && limit(Step.Guard, !Step.Returns);
    else if (const auto *Declaration = dyn_cast<DeclStmt>(Step.code()))
      Holds = llvm::all_of(Declaration->decls(), [&](const Decl *D) {
        const auto *Variable = dyn_cast<VarDecl>(D);
        return !Variable || (!hidesLimit(Variable) &&
                             (!Variable->getInit() ||
                              define(Variable, Variable->getInit())));
      });
    else if (Assignment && Assignment->getOpcode() == BO_Assign && !Run.Rounds)
      Holds = asVariable(Assignment->getLHS()) &&
              asVariable(Assignment->getLHS())->hasLocalStorage() &&
              define(asVariable(Assignment->getLHS()), Assignment->getRHS());
    else if (Assignment && Assignment->isCompoundAssignmentOp() && !Run.Rounds)
      Holds = movesForGroup(Assignment);
    if (Holds) {
      Run.Moving.insert_range(Defined);
      llvm::append_range(Run.Limits, Bounded);
    }
    return Holds;
  }

  bool readsIndex(const Stmt *S) const {
    const auto *E = dyn_cast<Expr>(S);
    if (!E)
      return false;
    if (std::optional<LaunchVariable> Read = asLaunchVariable(E))
      return Read->Axis == 0;
    return isa<CallExpr, CXXConstructExpr>(E) && callsIndexReader(E);
  }

  /// Variables with a first value are defined once, or declared in the run.
  bool changesParameter(const Stmt *S) const {
    return llvm::any_of(Model.Kernel->parameters(), [&](const VarDecl *Each) {
      return Analysis.isChangedIn(Each, S);
    });
  }

  WideRun &Run;
  const KernelModel &Model;
  DeviceAnalysis &Analysis;
  const AxisMap &Map;
  /// What the step that is being read adds, if all of it holds.
  std::vector<const VarDecl *> Defined;
  std::vector<WideRun::Limit> Bounded;
};

} // namespace

Refusal describeWideRun(WideRun &Run, const KernelModel &Model,
                        DeviceAnalysis &Analysis) {
  return WideRunReader(Run, Model, Analysis).read();
}

} // namespace warplint
