#include "Analysis/Recurrences.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace warplint {
namespace {

using Kind = Recurrence::Kind;

/// A built-in or overloaded operator with two operands.
struct Operation {
  BinaryOperatorKind Opcode;
  const Expr *Left, *Right;
};

const Expr *bare(const Expr *E) {
  for (const Expr *Last = nullptr; std::exchange(Last, E) != E;) {
    E = E->IgnoreImplicit()->IgnoreParens();
    if (const auto *Copy = dyn_cast<CXXConstructExpr>(E);
        Copy && Copy->getConstructor()->isCopyOrMoveConstructor())
      E = Copy->getArg(0);
  }
  return E;
}

std::optional<Operation> asOperation(const Expr *E) {
  E = bare(E);
  if (const auto *Binary = dyn_cast<BinaryOperator>(E))
    return {{Binary->getOpcode(), Binary->getLHS(), Binary->getRHS()}};
  // Only the libraries' operators, those of half types, are known to be sums.
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(E);
  if (!Call || !Call->isInfixBinaryOp() || !Call->getDirectCallee() ||
      !(isLibraryDecl(Call->getDirectCallee()) ||
        Call->getDirectCallee()->isTrivial()))
    return std::nullopt;
  return {{BinaryOperator::getOverloadedOpcode(Call->getOperator()),
           Call->getArg(0), Call->getArg(1)}};
}

Kind kindOf(BinaryOperatorKind Opcode) {
  // clang-format off
  switch (Opcode) {
  case BO_Add: case BO_Sub: return Recurrence::Sum;
  case BO_Mul: return Recurrence::Product;
  case BO_And: return Recurrence::BitAnd;
  case BO_Or:  return Recurrence::BitOr;
  case BO_Xor: return Recurrence::BitXor;
  default:     return Recurrence::Other;
  }
  // clang-format on
}

class RecurrenceReader {
public:
  RecurrenceReader(const Stmt *Loop, DeviceAnalysis &Analysis)
      : Loop(Loop), Analysis(Analysis) {}

  std::vector<Recurrence> read();

private:
  void collect();
  void classify(Recurrence &Found);
  bool classifyCompanion(Recurrence &Found);
  Kind updateKind(const Expr *Update, Recurrence &Found);
  Kind foldKind(const Expr *Value, const VarDecl *Variable, unsigned Depth = 0);
  Kind extremumKind(const Expr *Test, const Expr *Value, bool IsTaken,
                    Recurrence &Found);
  const IfStmt *guardOf(const Expr *Update);
  bool isStatement(const Expr *Update);
  bool isOnlyReadIn(const VarDecl *Variable, ArrayRef<const Expr *> Places);

  const Stmt *Loop;
  DeviceAnalysis &Analysis;
  llvm::MapVector<const VarDecl *, Recurrence> All;
};

void RecurrenceReader::collect() {
  std::optional<CountedLoop> Counted = asCountedLoop(Loop, Analysis);
  llvm::SmallPtrSet<const Decl *, 16> Skipped;
  if (Counted)
    Skipped.insert(Counted->Counter);
  const auto *For = dyn_cast<ForStmt>(Loop);
  walk(Loop, [&](const Stmt *S) {
    if (For && S == For->getInit())
      return false;
    if (const auto *Declaration = dyn_cast<DeclStmt>(S))
      Skipped.insert_range(Declaration->decls());
    const Expr *Target = assignedBy(S);
    const VarDecl *Variable = Target                ? containingVariable(Target)
                              : isa<DeclRefExpr>(S) ? asVariable(cast<Expr>(S))
                                                    : nullptr;
    if (!Variable || !Variable->hasLocalStorage() ||
        Variable->hasAttr<CUDASharedAttr>() || Skipped.contains(Variable) ||
        Variable->getType()->isReferenceType() ||
        !(Target || Analysis.isChangedIn(Variable, S)))
      return true;
    All[Variable].Variable = Variable;
    if (Target)
      All[Variable].Updates.push_back(cast<Expr>(S));
    return true;
  });
}

/// How \p Value combines \p Variable, which it must name once, with the rest.
Kind RecurrenceReader::foldKind(const Expr *Value, const VarDecl *Variable,
                                unsigned Depth) {
  Value = bare(Value);
  Kind Is = Recurrence::Other;
  SmallVector<const Expr *, 3> Operands;
  size_t First = 0, Last = 1;
  if (std::optional<Operation> Binary = asOperation(Value)) {
    Is = kindOf(Binary->Opcode);
    Operands = {Binary->Left, Binary->Right};
    Last = Binary->Opcode == BO_Sub ? 0 : 1;
  } else if (const auto *Call = dyn_cast<CallExpr>(Value)) {
    StringRef Name = libraryCallee(Call);
    llvm::append_range(Operands, Call->arguments());
    if (llvm::is_contained({"fma", "fmaf", "__fma_rn", "__fmaf_rn"}, Name)) {
      Is = Recurrence::Sum;
      First = Last = 2;
    } else if (llvm::is_contained(
                   {"min", "fmin", "fminf", "umin", "llmin", "ullmin"}, Name)) {
      Is = Recurrence::Min;
    } else if (llvm::is_contained(
                   {"max", "fmax", "fmaxf", "umax", "llmax", "ullmax"}, Name)) {
      Is = Recurrence::Max;
    }
    if (Operands.size() != Last + 1)
      return Recurrence::Other;
    // `std::max(v, top)` and its kin keep a NaN in their first argument.
    if ((Name == "min" || Name == "max") && !libraryNamespace(Call).empty() &&
        !Variable->getType()->isIntegerType())
      Last = 0;
  }
  auto Names = [&](const Expr *E) { return mentions(E, Variable); };
  size_t Index = llvm::find_if(Operands, Names) - Operands.begin();
  // An integer that takes on a fraction is cut at every step.
  if (Is == Recurrence::Other || llvm::count_if(Operands, Names) != 1 ||
      Index < First || Index > Last || Depth > MaxNesting ||
      (Variable->getType()->isIntegerType() &&
       !Value->getType()->isIntegerType()))
    return Recurrence::Other;
  bool IsOrdered = Is == Recurrence::Min || Is == Recurrence::Max;
  if (IsOrdered && Variable->getType()->isIntegerType() &&
      !Analysis.context().hasSameUnqualifiedType(Variable->getType(),
                                                 Value->getType()))
    return Recurrence::Other;
  return asVariable(bare(Operands[Index])) == Variable ||
                 foldKind(Operands[Index], Variable, Depth + 1) == Is
             ? Is
             : Recurrence::Other;
}

/// The variable gets \p Value when \p Test has the outcome \p IsTaken.
Kind RecurrenceReader::extremumKind(const Expr *Test, const Expr *Value,
                                    bool IsTaken, Recurrence &Found) {
  std::optional<Operation> Compare = asOperation(Test);
  // The other parts of an `&&` only choose the rounds that take part.
  while (Compare && Compare->Opcode == BO_LAnd && IsTaken &&
         Analysis.isPure(Test) &&
         mentions(Compare->Left, Found.Variable) !=
             mentions(Compare->Right, Found.Variable))
    Compare =
        asOperation(mentions(Compare->Left, Found.Variable) ? Compare->Left
                                                            : Compare->Right);
  if (!Compare || !BinaryOperator::isRelationalOp(Compare->Opcode))
    return Recurrence::Other;
  if (asVariable(Compare->Left) == Found.Variable)
    Compare = {BinaryOperator::reverseComparisonOp(Compare->Opcode),
               Compare->Right, Compare->Left};
  ASTContext &Context = Analysis.context();
  if (asVariable(Compare->Right) != Found.Variable ||
      mentions(Value, Found.Variable) || !Analysis.isPure(Value) ||
      !isSameExpr(bare(Compare->Left), bare(Value), Context) ||
      // A narrower value is converted alike for the test and for the update.
      !(Context.hasSameUnqualifiedType(bare(Value)->getType(),
                                       Found.Variable->getType()) ||
        (Found.Variable->getType()->isBuiltinType() &&
         Context.hasSameUnqualifiedType(Compare->Left->getType(),
                                        Found.Variable->getType()))) ||
      (Found.Test && Found.Test != Test))
    return Recurrence::Other;
  BinaryOperatorKind Takes =
      IsTaken ? Compare->Opcode
              : BinaryOperator::negateComparisonOp(Compare->Opcode);
  Found.Test = Test;
  Found.LastWinsTies = Takes == BO_LE || Takes == BO_GE;
  Found.TakesNaN = !IsTaken && !Found.Variable->getType()->isIntegerType();
  return Takes == BO_LT || Takes == BO_LE ? Recurrence::Min : Recurrence::Max;
}

bool RecurrenceReader::isStatement(const Expr *Update) {
  const Stmt *Whole = Update, *Parent = Analysis.parentOf(Whole);
  while (isa<ParenExpr, FullExpr>(Parent))
    Parent = Analysis.parentOf(Whole = Parent);
  if (const auto *If = dyn_cast<IfStmt>(Parent))
    return Whole != If->getCond();
  return isLoop(Parent) ? Whole != loopCondition(Parent)
                        : isa<CompoundStmt, SwitchCase>(Parent);
}

/// The `if`, without `else`, whose branch only assigns to variables.
const IfStmt *RecurrenceReader::guardOf(const Expr *Update) {
  const Stmt *Parent = Analysis.parentOf(Update);
  if (isa<CompoundStmt>(Parent)) {
    for (const Stmt *Sibling : Parent->children()) {
      const auto *Assignment = dyn_cast<BinaryOperator>(Sibling);
      if (!Assignment || Assignment->getOpcode() != BO_Assign ||
          !asVariable(Assignment->getLHS()) ||
          !All.contains(asVariable(Assignment->getLHS())) ||
          !Analysis.isPure(Assignment->getRHS()))
        return nullptr;
    }
    Parent = Analysis.parentOf(Parent);
  }
  const auto *If = dyn_cast<IfStmt>(Parent);
  return If && !If->getElse() && Analysis.isWithin(If, Loop) ? If : nullptr;
}

Kind RecurrenceReader::updateKind(const Expr *Update, Recurrence &Found) {
  const VarDecl *Variable = Found.Variable;
  if (asVariable(assignedBy(Update)) != Variable || !isStatement(Update))
    return Recurrence::Other;
  if (isa<UnaryOperator>(Update))
    return Recurrence::Sum;
  std::optional<Operation> Assignment = asOperation(Update);
  if (!Assignment)
    return Recurrence::Other;
  const Expr *Value = Assignment->Right;
  if (Assignment->Opcode != BO_Assign) {
    bool IsCut = Variable->getType()->isIntegerType() &&
                 !Value->getType()->isIntegerType();
    return IsCut || mentions(Value, Variable)
               ? Recurrence::Other
               : kindOf(BinaryOperator::getOpForCompoundAssignment(
                     Assignment->Opcode));
  }
  if (const auto *Choice = dyn_cast<ConditionalOperator>(bare(Value))) {
    bool IsTaken = asVariable(Choice->getFalseExpr()) == Variable;
    if (IsTaken || asVariable(Choice->getTrueExpr()) == Variable)
      return extremumKind(Choice->getCond(),
                          IsTaken ? Choice->getTrueExpr()
                                  : Choice->getFalseExpr(),
                          IsTaken, Found);
  }
  if (mentions(Value, Variable))
    return foldKind(Value, Variable);
  const IfStmt *If = guardOf(Update);
  if (!If || contains(If->getThen(), [&](const Stmt *S) {
        const VarDecl *Set = asVariable(assignedBy(S));
        return Set && mentions(Value, Set);
      }))
    return Recurrence::Other;
  return extremumKind(If->getCond(), Value, true, Found);
}

bool RecurrenceReader::isOnlyReadIn(const VarDecl *Variable,
                                    ArrayRef<const Expr *> Places) {
  return !Analysis.isAliased(Variable) &&
         llvm::all_of(Analysis.usesOf(Variable), [&](const Expr *Use) {
           // The loop may call a lambda that is written ahead of it.
           const FunctionDecl *User = Analysis.functionOf(Use);
           if (User != Analysis.functionOf(Loop) &&
               User != Variable->getParentFunctionOrMethod())
             return false;
           return !Analysis.isWithin(Use, Loop) ||
                  Analysis.isInInitOf(Use, Loop) ||
                  llvm::any_of(Places, [&](const Expr *Place) {
                    return Place && Analysis.isWithin(Use, Place);
                  });
         });
}

void RecurrenceReader::classify(Recurrence &Found) {
  std::optional<Kind> Common;
  for (const Expr *Update : Found.Updates) {
    Kind Is = updateKind(Update, Found);
    Common = Common.value_or(Is) == Is ? Is : Recurrence::Other;
  }
  std::vector<const Expr *> Places = Found.Updates;
  Places.push_back(Found.Test);
  QualType Type = Found.Variable->getType();
  bool WouldSaturate = Type->isBooleanType() && Common != Recurrence::BitAnd &&
                       Common != Recurrence::BitOr;
  if (Common && !WouldSaturate && !Type->isPointerType() &&
      (!Found.Test || Found.Updates.size() == 1) &&
      isOnlyReadIn(Found.Variable, Places))
    Found.Is = *Common;
  if (Found.Is == Recurrence::Other)
    Found.Test = nullptr;
}

bool RecurrenceReader::classifyCompanion(Recurrence &Found) {
  const IfStmt *If =
      Found.Updates.size() == 1 ? guardOf(Found.Updates[0]) : nullptr;
  const auto *Assignment =
      If ? dyn_cast<BinaryOperator>(Found.Updates[0]) : nullptr;
  if (!Assignment || Assignment->getOpcode() != BO_Assign ||
      !isOnlyReadIn(Found.Variable, Assignment->getLHS()))
    return false;
  for (const auto &[Variable, Other] : All)
    if (Other.Test == If->getCond() && Other.Is != Recurrence::Companion) {
      Found = {Recurrence::Companion, Found.Variable, Found.Updates, Other.Test,
               Other.LastWinsTies,    Other.TakesNaN, Variable};
      return true;
    }
  return false;
}

std::vector<Recurrence> RecurrenceReader::read() {
  collect();
  for (auto &[Variable, Found] : All)
    classify(Found);
  const auto *For = dyn_cast<ForStmt>(Loop);
  for (auto &[Variable, Found] : All)
    if (Found.Is == Recurrence::Other && !classifyCompanion(Found) &&
        !Analysis.escapes(Variable) &&
        !mentions(loopCondition(Loop), Variable) &&
        !(For && mentions(For->getInc(), Variable)) &&
        firstUseIn(loopBody(Loop), Variable) != FirstUse::Read)
      Found.Is = Recurrence::Scratch;

  // What else a test of the running extreme sets depends on the order.
  std::vector<Recurrence> Result;
  for (auto &[Variable, Found] : All)
    for (auto &[OtherVariable, Other] : All)
      if (Found.Test && !Found.Leader && OtherVariable != Variable &&
          Other.Leader != Variable &&
          llvm::any_of(
              Other.Updates, [&, Test = Found.Test](const Expr *Update) {
                return isa<IfStmt>(Analysis.parentOf(Test)) &&
                       Analysis.isWithin(Update, Analysis.parentOf(Test));
              }))
        Found.Is = Recurrence::Other;
  for (auto &[Variable, Found] : All)
    Result.push_back(std::move(Found));
  return Result;
}

} // namespace

std::vector<Recurrence> recurrencesOf(const Stmt *Loop,
                                      DeviceAnalysis &Analysis) {
  return RecurrenceReader(Loop, Analysis).read();
}

} // namespace warplint
