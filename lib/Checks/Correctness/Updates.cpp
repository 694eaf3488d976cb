#include "Checks/Correctness/Updates.h"
#include "Checks/Arithmetic/Intrinsics.h"
#include "Edit/Operands.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace warplint {
namespace {

/// A statement that one atomic function can stand for.
struct AtomicForm {
  const Stmt *Whole = nullptr;
  StringRef Function;
  /// Null stands for 1.
  const Expr *Operand = nullptr;
};

bool readsCell(const Expr *E, const Expr *Cell, DeviceAnalysis &Analysis,
               unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 2;
  bool Found = false;
  walk(E, [&](const Stmt *S) {
    const auto *Part = dyn_cast<Expr>(S);
    Found |= Part && Part->getStmtClass() == Cell->getStmtClass() &&
             isSameExpr(Part, Cell, Analysis.context());
    if (!Found && isa<DeclRefExpr>(S) && Depth < MaxDepth)
      Found = readsCell(Analysis.singleDefinition(asVariable(Part)), Cell,
                        Analysis, Depth + 1);
    // A cell that only selects another is not updated by what that one holds.
    return !Found && !isa<ArraySubscriptExpr>(S);
  });
  return Found;
}

/// The `if` whose branch is, or directly holds, \p Statement.
const IfStmt *branchAround(const Stmt *Statement, DeviceAnalysis &Analysis) {
  const Stmt *Parent = Analysis.parentOf(Statement);
  if (isa_and_nonnull<CompoundStmt>(Parent))
    Parent = Analysis.parentOf(Parent);
  return dyn_cast_or_null<IfStmt>(Parent);
}

StringRef atomicFor(BinaryOperatorKind Operator) {
  // clang-format off
  switch (Operator) {
  case BO_Add: return "atomicAdd";
  case BO_Sub: return "atomicSub";
  case BO_And: return "atomicAnd";
  case BO_Or:  return "atomicOr";
  case BO_Xor: return "atomicXor";
  default:     return "";
  }
  // clang-format on
}

/// `x = x + v`, `x = min(x, v)` and `if (v < x) x = v`.
AtomicForm formOfAssignment(const BinaryOperator *Assignment,
                            DeviceAnalysis &Analysis) {
  auto IsSame = [&](const Expr *A, const Expr *B) {
    return isSameExpr(A, B, Analysis.context());
  };
  const Expr *Target = Assignment->getLHS(), *New = Assignment->getRHS();
  if (std::optional<Binary> Sum = asBinary(New);
      Sum && IsSame(Sum->Left, Target))
    return {Assignment, atomicFor(Sum->Opcode), Sum->Right};
  if (const auto *Call = dyn_cast<CallExpr>(New->IgnoreParenImpCasts());
      Call && Call->getNumArgs() == 2 &&
      llvm::is_contained({"min", "max"}, libraryCallee(Call)))
    for (unsigned Side : {0, 1})
      if (IsSame(Call->getArg(Side), Target))
        return {Assignment,
                libraryCallee(Call) == "min" ? "atomicMin" : "atomicMax",
                Call->getArg(1 - Side)};
  const IfStmt *If = branchAround(Assignment, Analysis);
  std::optional<Binary> Test = If ? asBinary(If->getCond()) : std::nullopt;
  if (!Test || !BinaryOperator::isRelationalOp(Test->Opcode) || If->getElse() ||
      If->getInit() || If->getThen()->IgnoreContainers() != Assignment)
    return {};
  bool IsLess = Test->Opcode == BO_LT || Test->Opcode == BO_LE;
  if (IsSame(Test->Left, New) && IsSame(Test->Right, Target))
    return {If, IsLess ? "atomicMin" : "atomicMax", New};
  if (IsSame(Test->Right, New) && IsSame(Test->Left, Target))
    return {If, IsLess ? "atomicMax" : "atomicMin", New};
  return {};
}

AtomicForm formOf(const Expr *Update, DeviceAnalysis &Analysis) {
  if (!isa_and_nonnull<UnaryOperator, BinaryOperator>(Update))
    return {};
  const Stmt *Whole = Update;
  if (isa<ExprWithCleanups>(Analysis.parentOf(Whole)))
    Whole = Analysis.parentOf(Whole);
  const Stmt *Parent = Analysis.parentOf(Whole);
  if (isa<Expr, DeclStmt, ReturnStmt>(Parent) ||
      (isLoop(Parent) && loopBody(Parent) != Whole))
    return {};
  if (const auto *Step = dyn_cast<UnaryOperator>(Update))
    return {Update, Step->isIncrementOp() ? "atomicAdd" : "atomicSub"};
  const auto *Assignment = cast<BinaryOperator>(Update);
  if (!Assignment->isCompoundAssignmentOp())
    return formOfAssignment(Assignment, Analysis);
  return {Update,
          atomicFor(BinaryOperator::getOpForCompoundAssignment(
              Assignment->getOpcode())),
          Assignment->getRHS()};
}

bool hasOverload(StringRef Function, QualType Type) {
  auto Is = [&](BuiltinType::Kind Kind) {
    return Type->isSpecificBuiltinType(Kind);
  };
  return !Type.isVolatileQualified() &&
         (Is(BuiltinType::Int) || Is(BuiltinType::UInt) ||
          (Is(BuiltinType::ULongLong) && Function != "atomicSub") ||
          (Function == "atomicAdd" && (isFloat(Type) || isDouble(Type))));
}

/// An atomic compares in the cell's type, and the code in the wider of the two.
bool comparesOtherwise(const AtomicForm &Form, QualType Cell,
                       const ASTContext &Context) {
  QualType Operand = writtenType(Form.Operand);
  return llvm::is_contained({"atomicMin", "atomicMax"}, Form.Function) &&
         Operand->isIntegerType() &&
         Context.getIntegerTypeOrder(Operand, Cell) > 0;
}

/// `total += batch;` in all threads alike is more likely one thread's job than
/// a sum over them. Adding 1 counts them.
bool isMeantOnce(const Expr *Target, const AtomicForm &Form, Scope Among,
                 DeviceAnalysis &Analysis) {
  auto Varies = [&](const Expr *E) {
    return Analysis.uniformity(E).variesIn(Among);
  };
  return llvm::is_contained({"atomicAdd", "atomicSub", "atomicXor"},
                            Form.Function) &&
         Form.Operand && !Varies(Form.Operand) &&
         numericValue(Form.Operand, Analysis.context()) != 1 &&
         !Analysis.addressUniformity(Target).variesIn(Among) &&
         llvm::none_of(Analysis.controllingConditions(Form.Whole),
                       [&](const Expr *Condition) {
                         return !isLoop(Analysis.parentOf(Condition)) &&
                                Varies(Condition);
                       });
}

/// Whether a statement of the same block uses \p Cell as a subscript, as in
/// `out[*count] = v`, with no barrier between it and \p Update.
bool isReadBeside(const Expr *Cell, const Stmt *Update,
                  DeviceAnalysis &Analysis) {
  const auto *Block = dyn_cast_or_null<CompoundStmt>(Analysis.parentOf(Update));
  if (!Block)
    return false;
  bool IsPast = false, IsRead = false;
  for (const Stmt *S : Block->body()) {
    if (S == Update) {
      IsPast = true;
    } else if (Analysis.synchronizes(S)) {
      if (IsPast)
        break;
      IsRead = false;
    } else {
      IsRead |= contains(S, [&](const Stmt *Part) {
        const auto *Element = dyn_cast<ArraySubscriptExpr>(Part);
        std::optional<Binary> Sum = asBinary(dyn_cast<Expr>(Part), BO_Add);
        return Element ? readsCell(Element->getIdx(), Cell, Analysis)
                       : Sum && Sum->Node->getType()->isPointerType() &&
                             readsCell(Sum->Right, Cell, Analysis);
      });
    }
  }
  return IsRead;
}

} // namespace

const Expr *assignmentTo(const Expr *Target, DeviceAnalysis &Analysis) {
  const Stmt *User = userOf(Target, Analysis);
  const Expr *Assigned = User ? assignedBy(User) : nullptr;
  return Assigned && Assigned->IgnoreParenImpCasts() == Target
             ? cast<Expr>(User)
             : nullptr;
}

bool isCount(const Expr *Target, DeviceAnalysis &Analysis) {
  const Expr *Update = assignmentTo(Target, Analysis);
  const auto *Sum = dyn_cast_or_null<CompoundAssignOperator>(Update);
  return isa_and_nonnull<UnaryOperator>(Update) ||
         (Sum && Sum->getOpcode() == BO_AddAssign &&
          numericValue(Sum->getRHS(), Analysis.context()));
}

bool rewritesItself(const Expr *Target, DeviceAnalysis &Analysis) {
  const auto *Assignment =
      dyn_cast_or_null<BinaryOperator>(assignmentTo(Target, Analysis));
  if (!Assignment || numericValue(Assignment->getRHS(), Analysis.context()))
    return false;
  const IfStmt *If = branchAround(Assignment, Analysis);
  std::optional<Binary> Test = If ? asBinary(If->getCond()) : std::nullopt;
  return readsCell(Assignment->getRHS(), Target, Analysis) ||
         (Test && BinaryOperator::isRelationalOp(Test->Opcode) &&
          readsCell(If->getCond(), Target, Analysis));
}

FixBuilder makeAtomic(const Expr *Target, Scope Among, FixBuilder Fix,
                      DeviceAnalysis &Analysis) {
  AtomicForm Form = formOf(assignmentTo(Target, Analysis), Analysis);
  QualType Type = Target->getType();
  if (Form.Function.empty() || !hasOverload(Form.Function, Type) ||
      !Analysis.isPure(Target) ||
      (Form.Operand && (readsCell(Form.Operand, Target, Analysis) ||
                        (Type->isIntegerType() &&
                         !writtenType(Form.Operand)->isIntegerType()) ||
                        comparesOtherwise(Form, Type, Analysis.context())))) {
    Fix.giveUp("no one atomic function does what this statement does");
    return Fix;
  }
  if (isMeantOnce(Target, Form, Among, Analysis)) {
    Fix.giveUp("an atomic would repeat the same step once for each thread");
    return Fix;
  }
  const IfStmt *Test = branchAround(Form.Whole, Analysis);
  if (isReadBeside(Target, Form.Whole, Analysis) ||
      (Test && llvm::is_contained({"atomicAdd", "atomicSub"}, Form.Function) &&
       readsCell(Test->getCond(), Target, Analysis))) {
    Fix.giveUp("the code beside it reads the cell too, and would still race");
    return Fix;
  }
  const auto *Through = dyn_cast<UnaryOperator>(Target);
  std::string Address =
      Through ? Fix.operand(Through->getSubExpr(), Precedence::Assignment)
              : "&" + Fix.operand(Target, Precedence::Unary);
  std::string Call = llvm::formatv(
      "{0}({1}, {2});", Fix.libraryName(Form.Function), Address,
      Form.Operand ? Fix.operand(Form.Operand, Precedence::Assignment) : "1");
  requireDeviceOnly(Analysis.functionOf(Target), Fix);
  Fix.replaceStatement(Form.Whole, Call);
  Fix.summarize(Call);
  Fix.unsafeUnless("each of those threads is meant to contribute");
  return Fix;
}

} // namespace warplint
