#pragma once

#include "Analysis/IndexForm.h"
#include "Analysis/IntegerStep.h"
#include "clang/AST/Expr.h"
#include <bitset>

namespace warplint {

using LaneSet = std::bitset<WarpSize>;

/// One moment in the life of one warp.
struct WarpState {
  /// Extents that are unknown become symbols.
  Shape Block;
  /// Each lane's threadIdx.x, y and z.
  std::array<Lanes, 3> Thread = {};
  /// How many rounds each `for` around the code has completed.
  unsigned Round = 0;
  /// The loops that have completed one more.
  llvm::SmallVector<const clang::Stmt *, 2> LoopsAhead;
  /// The calls that led to the code, innermost first.
  llvm::SmallVector<const clang::Expr *, 2> Calls;
};

/// Extra elements to imagine at the end of each row of an array.
struct RowPadding {
  const clang::VarDecl *Array = nullptr;
  unsigned Elements = 0;
};

/// The type of an lvalue, also for an element of a dependent array or pointer.
clang::QualType accessedType(const clang::Expr *LValue);

/// Evaluates index expressions in all lanes of a warp at once, through locals,
/// loop counters, parameters and small functions.
///
/// The result describes a typical warp and proves nothing: a symbol is taken to
/// be aligned where it is divided, and at least a warp wide where it divides.
/// There is no result for what depends on data that varies by thread.
class WarpEvaluator {
public:
  using Value = std::optional<IndexForm>;

  WarpEvaluator(DeviceAnalysis &Analysis, const WarpState &State,
                RowPadding Padding = {});

  /// Of an integer, or of a pointer in bytes.
  Value valueOf(const clang::Expr *E);
  Value addressOf(const clang::Expr *LValue);
  /// The lanes that the conditions around \p S, and around the calls that led
  /// to it, may let through.
  LaneSet lanesReaching(const clang::Stmt *S);

  /// What the evaluations so far have met.
  struct Observations {
    bool LoopCounter = false;
    bool SecondAxis = false;
    /// An integer was taken to be the same in all lanes, without proof.
    bool Guess = false;
    /// Lanes with a subscript before the start of an array, and past its end.
    LaneSet Underrun, Overrun;
  } Seen;

private:
  /// A variable's value while the statement that changes it is evaluated.
  struct Update {
    const clang::VarDecl *Variable = nullptr;
    const clang::Expr *Write = nullptr;
    Value Before;
  };

  Value evaluate(const clang::Expr *E);
  Value opaque(const clang::Expr *E);
  Value launchValue(LaunchVariable Which, const clang::Expr *E);
  Value castValue(const clang::CastExpr *Cast);
  Value unaryValue(const clang::UnaryOperator *Unary);
  Value binaryValue(clang::BinaryOperatorKind Operator, const clang::Expr *E,
                    const clang::Expr *LeftOperand, const Value &Left,
                    const Value &Right);
  Value operationValue(IntegerStep Step, const clang::Expr *E);
  Value choiceValue(const IntegerStep &Step, const clang::Expr *E);
  Value extremeValue(const IntegerStep &Step, const clang::Expr *E);
  Value callValue(const clang::CallExpr *Call);
  Value libraryValue(const clang::CallExpr *Call, llvm::StringRef Name);
  Value elementAddress(const clang::ArraySubscriptExpr *Element);
  Value accessorAddress(const clang::Expr *Part);
  Value memberAddress(const clang::MemberExpr *Member);
  std::optional<int64_t> sizeOf(clang::QualType Type) const;

  Value variableValue(const clang::VarDecl *Variable, const clang::Expr *Use);
  Value initialValue(const clang::VarDecl *Variable, const clang::Expr *Use);
  Value argumentValue(const clang::ParmVarDecl *Parameter,
                      const clang::Expr *Use);
  Value afterWrite(const clang::VarDecl *Variable, const clang::Expr *Write,
                   const Value &Before);
  LaneSet lanesWhere(const clang::Expr *Condition, bool Outcome,
                     unsigned Nesting = 0);

  DeviceAnalysis &Analysis;
  /// Its Calls follow the evaluation into callees and out to callers.
  WarpState State;
  RowPadding Padding;
  Update Current;
  unsigned Depth = 0;
  /// Bounds the work, since definitions may mention each other many times.
  int StepsLeft = 2000;
};

} // namespace warplint
