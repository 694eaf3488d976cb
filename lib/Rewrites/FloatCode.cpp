#include "Rewrites/FloatCode.h"

using namespace clang;

namespace warplint {

std::vector<const FunctionDecl *> editableFunctions(const KernelModel &Model,
                                                    DeviceAnalysis &Analysis) {
  std::vector<const FunctionDecl *> Instances =
      instancesOf(Model.Kernel, Analysis);
  auto ServesOthers = [&](const FunctionDecl *Function) {
    return llvm::any_of(
        Analysis.deviceFunctions(), [&](const FunctionDecl *Other) {
          return Other != Function && !Other->isDependentContext() &&
                 Other->getLocation() == Function->getLocation() &&
                 (Model.Functions.contains(Other) ||
                  !llvm::all_of(Analysis.kernelsReaching(Other),
                                [&](auto *Kernel) {
                                  return llvm::is_contained(Instances, Kernel);
                                }));
        });
  };
  std::vector<const FunctionDecl *> Editable;
  for (const FunctionDecl *Each : Model.Functions)
    if (!isLibraryDecl(Each) && !Each->isConstexpr() && !Each->isDefaulted() &&
        isa<CompoundStmt>(Each->getBody()) &&
        Each->getBody()->getBeginLoc().isFileID() &&
        !Each->getParentFunctionOrMethod() && !ServesOthers(Each))
      Editable.push_back(Each);
  return Editable;
}

bool isDeviceOnly(const FunctionDecl *Function) {
  return !Function->hasAttr<CUDAHostAttr>();
}

bool isSingle(QualType Type) {
  return Type->isSpecificBuiltinType(BuiltinType::Float);
}

bool isReal(QualType Type) {
  return isSingle(Type) || Type->isSpecificBuiltinType(BuiltinType::Double);
}

static bool makesWholeNumbers(const CallExpr *Call) {
  StringRef Name = libraryCallee(Call);
  return Call->getType()->isIntegerType()
             ? Name.contains("2") || Name.contains("round") ||
                   Name.contains("rint")
             : llvm::any_of(
                   ArrayRef<StringRef>{"floor", "ceil", "trunc", "fmod", "modf",
                                       "rint", "round", "nearbyint"},
                   [&](StringRef Stem) { return Name.starts_with(Stem); });
}

/// Whether \p Matches holds for the value of \p E, or for one that is computed
/// from it within \p MaxSteps. \p Passes says which expressions hand it on.
static bool
flowsTo(const Expr *E, size_t MaxSteps, DeviceAnalysis &Analysis,
        llvm::function_ref<bool(const Expr *)> Passes,
        llvm::function_ref<bool(const Expr *, const Stmt *)> Matches) {
  llvm::SetVector<const Expr *> Reached;
  Reached.insert(E);
  auto Follow = [&](const VarDecl *Variable) {
    if (Variable && Variable->hasLocalStorage())
      Reached.insert_range(Analysis.usesOf(Variable));
  };
  auto FollowTarget = [&](const Expr *Target) {
    const VarDecl *Whole = containingVariable(Target);
    if (!Whole || Whole == asVariable(Target) || !isa<MemberExpr>(Target))
      return Follow(Whole);
    // Of a struct, only the same field.
    for (const Expr *Use : Analysis.usesOf(Whole))
      if (const auto *Field =
              dyn_cast_or_null<MemberExpr>(Analysis.parentOf(Use));
          !Field || !isReal(Field->getType()) ||
          Field->getMemberDecl() == cast<MemberExpr>(Target)->getMemberDecl())
        Reached.insert(Use);
  };
  if (const Expr *Target = assignedBy(E))
    FollowTarget(Target);
  for (size_t Next = 0; Next < std::min(Reached.size(), MaxSteps); ++Next) {
    const Expr *Value = Reached[Next];
    const Stmt *Parent = Analysis.parentOf(Value);
    if (!Parent)
      continue;
    if (Matches(Value, Parent))
      return true;
    const auto *User = dyn_cast<Expr>(Parent);
    const FunctionDecl *Callee =
        isa<CallExpr, CXXConstructExpr>(Parent) ? calleeOf(User) : nullptr;
    if (Callee && Callee->getDefinition() && !isLibraryDecl(Callee))
      for (auto [Argument, Parameter] :
           llvm::zip(argumentsOf(User), Callee->getDefinition()->parameters()))
        if (Argument == Value)
          Follow(Parameter);
    if (const Expr *Target = assignedBy(Parent)) {
      FollowTarget(Target);
    } else if (const auto *Declaration = dyn_cast<DeclStmt>(Parent)) {
      for (const Decl *D : Declaration->decls())
        if (isa<VarDecl>(D) && cast<VarDecl>(D)->getInit() == Value)
          Follow(cast<VarDecl>(D));
    } else if (isa<ReturnStmt>(Parent)) {
      Reached.insert_range(Analysis.callsOf(Analysis.functionOf(Parent)));
    } else if (User && Passes(User)) {
      Reached.insert(User);
    }
  }
  return false;
}

/// As in `k < length / step`, where \p Value is the quotient.
static bool countsRounds(const Expr *Value, const BinaryOperator *Test,
                         DeviceAnalysis &Analysis) {
  const Expr *Other = Test->getLHS() == Value ? Test->getRHS() : Test->getLHS();
  const Stmt *Loop = Analysis.enclosingLoop(Test);
  return Test->isRelationalOp() && Loop && loopCondition(Loop) &&
         Analysis.isWithin(Test, loopCondition(Loop)) &&
         writtenType(Other)->isIntegerType() &&
         !constantValue(Other->IgnoreParenImpCasts(), Analysis.context());
}

/// As in `acos(v)` and `sqrt(1 - v)`, which give NaN just above 1.
static bool meetsEdgeOfDomain(const Stmt *User, DeviceAnalysis &Analysis) {
  const auto *Difference = dyn_cast<BinaryOperator>(User);
  if (!Difference)
    return isa<Expr>(User) &&
           llvm::is_contained({"acos", "asin"}, mathFunction(cast<Expr>(User)));
  const auto *Call =
      dyn_cast_or_null<Expr>(writtenParent(Difference, Analysis));
  return Difference->getOpcode() == BO_Sub && Call &&
         llvm::is_contained({"sqrt", "rsqrt", "log"}, mathFunction(Call));
}

bool decidesExactly(const Expr *E, DeviceAnalysis &Analysis) {
  // Rounding is one error among many by the time it has gone this far.
  constexpr size_t MaxSteps = 48, MaxStepsToEdge = 12;
  auto Passes = [](const Expr *User) {
    return isReal(User->getType()) || User->getType()->isRecordType();
  };
  auto Decides = [&](const Expr *Value, const Stmt *User) {
    const auto *Binary = dyn_cast<BinaryOperator>(User);
    const auto *Cast = dyn_cast<CastExpr>(User);
    const auto *Call = dyn_cast<CallExpr>(User);
    return (Cast && Cast->getCastKind() == CK_FloatingToIntegral) ||
           (Call && makesWholeNumbers(Call)) ||
           (Binary &&
            ((Binary->isEqualityOp() &&
              realConstant(Binary->getRHS(), Analysis.context()) != 0.0) ||
             (Binary->isAssignmentOp() && Binary->getType()->isIntegerType()) ||
             countsRounds(Value, Binary, Analysis)));
  };
  return flowsTo(E, MaxSteps, Analysis, Passes, Decides) ||
         flowsTo(E, MaxStepsToEdge, Analysis, Passes,
                 [&](const Expr *, const Stmt *User) {
                   return meetsEdgeOfDomain(User, Analysis);
                 });
}

bool isInQuotient(const Expr *E, bool AsDivisor, DeviceAnalysis &Analysis) {
  constexpr size_t MaxSteps = 16;
  const ASTContext &Context = Analysis.context();
  auto Passes = [&](const Expr *User) {
    const auto *Binary = dyn_cast<BinaryOperator>(User);
    if (!Binary)
      return isa<ParenExpr, CastExpr, UnaryOperator>(User);
    return Binary->getOpcode() == BO_Mul ||
           (Binary->getOpcode() == BO_Sub &&
            realConstant(Binary->getLHS(), Context) == 1.0);
  };
  return flowsTo(
      E, MaxSteps, Analysis, Passes, [&](const Expr *Value, const Stmt *User) {
        if (const auto *Call = dyn_cast<CallExpr>(User))
          return libraryCallee(Call) == "__fdividef";
        const auto *Binary = dyn_cast<BinaryOperator>(User);
        return Binary &&
               (Binary->getOpcode() == BO_Div ||
                Binary->getOpcode() == BO_DivAssign) &&
               (Binary->getRHS() == Value ||
                (!AsDivisor && !realConstant(Binary->getRHS(), Context)));
      });
}

StringRef mathFunction(const Expr *E) {
  const auto *Call = dyn_cast<CallExpr>(E);
  if (!Call || !Call->getNumArgs() || !isReal(Call->getArg(0)->getType()))
    return "";
  StringRef Name = libraryCallee(Call);
  if (isSingle(Call->getArg(0)->getType()))
    Name.consume_back("f");
  return Name;
}

std::optional<double> realConstant(const Expr *E, const ASTContext &Context) {
  Expr::EvalResult Result;
  if (E->isValueDependent() || !E->EvaluateAsRValue(Result, Context) ||
      Result.HasSideEffects || !Result.Val.isFloat() || !isReal(E->getType()))
    return std::nullopt;
  return Result.Val.getFloat().convertToDouble();
}

std::vector<const Expr *> expressionsOf(const FunctionDecl *Function) {
  std::vector<const Expr *> All;
  walk(Function->getBody(), [&](const Stmt *S) {
    if (const auto *E = dyn_cast<Expr>(S))
      All.push_back(E);
    // The compiler works these out, and needs them as they are.
    const auto *Declaration = dyn_cast<DeclStmt>(S);
    return !isa<ConstantExpr>(S) &&
           !(Declaration &&
             llvm::any_of(Declaration->decls(), [](const Decl *D) {
               const auto *Variable = dyn_cast<VarDecl>(D);
               return Variable &&
                      (Variable->isConstexpr() || Variable->isStaticLocal());
             }));
  });
  return All;
}

namespace {

class ValueSharer {
public:
  ValueSharer(llvm::function_ref<const Expr *(const Expr *)> OperandOf,
              llvm::function_ref<bool(const SharedValue &)> IsWorth,
              DeviceAnalysis &Analysis)
      : OperandOf(OperandOf), IsWorth(IsWorth), Analysis(Analysis) {}

  /// Takes from \p Open the uses that are shared at the level of \p Block.
  void shareIn(const CompoundStmt *Block, std::vector<const Expr *> &Open) {
    std::vector<SharedValue> Live;
    auto Close = [&](const SharedValue &Group) {
      if (!IsWorth(Group))
        return;
      Found.push_back(Group);
      llvm::erase_if(
          Open, [&](auto *E) { return llvm::is_contained(Group.Uses, E); });
    };
    for (const Stmt *S : Block->body()) {
      for (const Expr *Use : Open)
        if (Analysis.isWithin(Use, S) && isKnownBefore(OperandOf(Use), Use, S))
          join(Use, S, Live);
      llvm::erase_if(Live, [&](const SharedValue &Group) {
        bool Ends = anyVariable(OperandOf(Group.Uses[0]), [&](auto *Variable) {
          return Analysis.isChangedIn(Variable, S);
        });
        if (Ends)
          Close(Group);
        return Ends;
      });
    }
    llvm::for_each(Live, Close);
  }

  /// Whether \p Operand may be computed early: it cannot fault or change.
  bool isPlain(const Expr *Operand) const {
    Effects Does = Analysis.effectsOf(Operand);
    return Does.isPure() && !Does.ReadsMemory &&
           !contains(Operand, [](const Stmt *S) {
             const auto *Binary = dyn_cast<BinaryOperator>(S);
             return isa<ArraySubscriptExpr>(S) ||
                    (Binary && Binary->getType()->isIntegerType() &&
                     (Binary->getOpcode() == BO_Div ||
                      Binary->getOpcode() == BO_Rem));
           });
  }

  std::vector<SharedValue> Found;

private:
  static bool anyVariable(const Expr *E,
                          llvm::function_ref<bool(const VarDecl *)> Matches) {
    return contains(E, [&](const Stmt *S) {
      const VarDecl *Variable =
          isa<DeclRefExpr>(S) ? asVariable(cast<Expr>(S)) : nullptr;
      return Variable && Matches(Variable);
    });
  }

  bool isKnownBefore(const Expr *Operand, const Expr *Use,
                     const Stmt *S) const {
    // In `x = a / x`, the change comes after the use.
    const auto *Assignment = dyn_cast<BinaryOperator>(S);
    if (Assignment && Assignment->isAssignmentOp() &&
        Analysis.isWithin(Use, Assignment->getRHS()))
      S = Assignment->getRHS();
    return !anyVariable(Operand, [&](const VarDecl *Variable) {
      return isDeclaredIn(Variable, S) || Analysis.isChangedIn(Variable, S);
    });
  }

  void join(const Expr *Use, const Stmt *S, std::vector<SharedValue> &Live) {
    const ASTContext &Context = Analysis.context();
    auto Group = llvm::find_if(Live, [&](const SharedValue &Each) {
      const Expr *Known = OperandOf(Each.Uses[0]), *New = OperandOf(Use);
      return isSameExpr(Known, New, Context) &&
             Context.hasSameUnqualifiedType(Known->getType(), New->getType());
    });
    const auto *Attributed = dyn_cast<AttributedStmt>(S);
    if (Group == Live.end())
      Group = Live.insert(Group, {Attributed ? Attributed->getSubStmt() : S});
    Group->Uses.push_back(Use);
    Group->IsRepeated |=
        Analysis.enclosingLoop(Use) != Analysis.enclosingLoop(S);
  }

  llvm::function_ref<const Expr *(const Expr *)> OperandOf;
  llvm::function_ref<bool(const SharedValue &)> IsWorth;
  DeviceAnalysis &Analysis;
};

} // namespace

std::vector<SharedValue>
shareValues(const FunctionDecl *Function, ArrayRef<const Expr *> Uses,
            llvm::function_ref<const Expr *(const Expr *)> OperandOf,
            llvm::function_ref<bool(const SharedValue &)> IsWorth,
            DeviceAnalysis &Analysis) {
  ValueSharer Sharer(OperandOf, IsWorth, Analysis);
  std::vector<const Expr *> Open;
  llvm::copy_if(Uses, std::back_inserter(Open), [&](const Expr *Use) {
    return Sharer.isPlain(OperandOf(Use));
  });
  walk(Function->getBody(), [&](const Stmt *S) {
    const auto *Block = dyn_cast<CompoundStmt>(S);
    if (Block && Block->getBeginLoc().isFileID() &&
        !isa_and_nonnull<SwitchStmt>(Analysis.parentOf(S)))
      Sharer.shareIn(Block, Open);
    return !Open.empty() && !isa<Expr>(S);
  });
  return std::move(Sharer.Found);
}

bool crossesDirective(const SharedValue &Group, EditedUnit &Unit) {
  return hasDirective(
      {Group.Before->getBeginLoc(), Group.Uses.back()->getEndLoc()}, Unit);
}

CodeText startRealEdits(const FunctionDecl *Function, EditedUnit &Unit,
                        FixBuilder &Fix) {
  Fix.moveTo(Function->getBody()->getBeginLoc());
  Fix.changesRounding();
  if (!isDeviceOnly(Function))
    Fix.unsafeUnless(hostMayRoundDifferently(Function));
  return {Unit, Fix};
}

std::string mathName(const Twine &Name, const FunctionDecl *Function,
                     EditedUnit &Unit, FixBuilder &Fix) {
  std::optional<std::string> Spelled =
      spellLibraryName(Name.str(), Function, Unit);
  if (!Spelled)
    Fix.giveUp("'" + Name + "' has another meaning here");
  return Spelled.value_or(Name.str());
}

} // namespace warplint
