#pragma once

#include "Analysis/DeviceAnalysis.h"
#include "Analysis/FunctionFlow.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/MapVector.h"

namespace warplint {

/// Puts a function into static single assignment form, in one pass over its
/// syntax. Where paths meet, a variable also depends on the condition that
/// parted them.
///
/// It follows the syntax, not Clang's CFG, because it must also read templates
/// that nothing instantiates and code with errors in it.
class FlowBuilder {
public:
  FlowBuilder(FunctionFlow &Flow, const FlowsByFunction &Callees,
              DeviceAnalysis &Analysis)
      : Flow(Flow), Graph(Flow.Graph), Callees(Callees), Analysis(Analysis) {}

  void build();

private:
  // Variables, in FlowVariables.cpp.

  /// A scalar, a whole array, one field of a struct, or what a pointer
  /// parameter points to.
  using Slot = unsigned;
  using SlotValues = llvm::SmallMapVector<Slot, FlowNode, 4>;

  struct Variable {
    Slot First = 0;
    /// The slots of its own value.
    unsigned Size = 1;
    /// Whether the slot after those stands for what it points to.
    bool HasPointee = false;
    /// A struct of the user's, whose fields may be unrelated to each other.
    bool IsMixed = false;
    /// Added to each value read, if it can change unseen.
    FlowNode Doubt = 0;
    FlowNode Lifetime = 0;
    std::optional<unsigned> Input;
  };

  /// What an lvalue designates.
  struct Place {
    /// Of the pointers and indices on the way to it.
    FlowNode Address = 0;
    /// The slots that hold it. None, for memory.
    Slot First = 0;
    unsigned Size = 0;
    /// Whether it is only a part of those slots.
    bool IsPart = false;
    bool IsPointee = false;
    Variable Owner;
  };

  struct Write {
    Slot Where;
    FlowNode Old;
    FlowNode New;
    /// Whether it only renames the value for a loop, and changes nothing.
    bool IsLoopHead = false;
  };

  bool isTracked(const clang::ValueDecl *D) const;
  /// Null stands for `*this`.
  Variable variable(const clang::ValueDecl *D);
  Place wholeOf(const clang::ValueDecl *D);
  void set(Slot Where, FlowNode Value);
  SlotValues undoTo(size_t Mark);
  FlowNode load(const Place &From);
  void store(const Place &To, FlowNode Value);
  void declare(const clang::VarDecl *Local);
  void assign(const Place &To, const clang::Expr *Source, FlowNode Value);
  llvm::SmallVector<FlowNode, 4> fieldsAt(const Place &Whole,
                                          const clang::CXXRecordDecl *Class);
  void noteFields(const clang::Expr *E);
  void noteReturn(const clang::Expr *Value);

  // Statements, in FlowStatements.cpp.

  /// The function's body, a loop or a switch.
  struct Region {
    const clang::Stmt *Statement = nullptr;
    /// Decides whether the region is entered, and repeated.
    FlowNode Entry = 0;
    /// Decides whether the current statement runs, once in the region.
    FlowNode Control = 0;
    /// Decide whether jumps of each kind are taken; absent if there are none.
    std::optional<FlowNode> Breaks, Continues, Returns;
    unsigned Jumps = 0;
    /// Where the outermost open branch, and the one with the first `continue`,
    /// start in History.
    std::optional<size_t> OpenBranch;
    size_t FirstContinue = 0;
    /// Where the region starts in Undo.
    size_t Start = 0;
  };
  enum class Jump { Break, Continue, Return };

  void statement(const clang::Stmt *S);
  void branch(const clang::Expr *Condition, FlowNode Value,
              llvm::function_ref<void()> Then, llvm::function_ref<void()> Else);
  void loop(const clang::Stmt *Loop);
  SlotValues enterLoop(const clang::Stmt *Loop, SlotValues &Before);
  FlowNode loopTest(const clang::Stmt *Loop);
  void loopRound(const clang::Stmt *Loop);
  void switchStatement(const clang::SwitchStmt *Switch);
  void caseLabel();
  void assembly(const clang::GCCAsmStmt *Assembly);
  void jump(Jump Kind);
  void enterRegion(const clang::Stmt *S, FlowNode Condition);
  void leaveRegion(FlowNode Condition);
  void mergeWritesSince(size_t Mark, FlowNode Condition);
  void noteControl(const clang::Stmt *S);

  // Expressions, in FlowExpressions.cpp.

  FlowNode value(const clang::Expr *E);
  /// Whether the compiler knows the value of \p E.
  bool isFixed(const clang::Expr *E) const;
  FlowNode computeValue(const clang::Expr *E);
  FlowNode operands(const clang::Stmt *S);
  FlowNode binary(const clang::BinaryOperator *Binary);
  FlowNode assignment(const clang::Expr *E, const clang::Expr *Target);
  Place place(const clang::Expr *E);
  Place computePlace(const clang::Expr *E);
  Place pointee(const clang::Expr *Pointer);
  Place member(const clang::Expr *E, Place Object);

  // Calls, in FlowCalls.cpp.

  /// What a call gets for one parameter.
  struct Argument {
    FlowNode Value = 0;
    /// What the callee can write to through it.
    Place Target;
    llvm::SmallVector<FlowNode, 4> Fields;
  };
  Argument argument(const clang::Expr *E);
  FlowNode call(const clang::Expr *Call);
  FlowNode userCall(const clang::Expr *Call, const FunctionFlow &Callee,
                    const Argument &Object, llvm::ArrayRef<Argument> Arguments);
  std::optional<FlowNode> intrinsic(const clang::CallExpr *Call,
                                    llvm::ArrayRef<Argument> Arguments,
                                    FlowNode All);

  FlowNode unknown() { return Graph.source(Uniformity::unknown()); }

  FunctionFlow &Flow;
  FlowGraph &Graph;
  const FlowsByFunction &Callees;
  DeviceAnalysis &Analysis;

  llvm::DenseMap<const clang::ValueDecl *, Variable> Variables;
  /// The value of each slot at the current statement.
  std::vector<FlowNode> Current;
  /// Objects that an unknown method may or may not have changed. That some
  /// threads call it is no evidence that they differ.
  llvm::DenseSet<Slot> Guessed;
  /// The writes on the path to the current statement, and those on all paths.
  std::vector<Write> Undo, History;
  std::vector<Region> Regions;
  bool Reachable = true;
  bool HasReturned = false;
  /// Unknown in a function with `goto`, whose paths are not followed.
  FlowNode GotoDoubt = 0;
  /// The butterfly shuffles so far. They end with all lanes agreeing.
  unsigned Butterflies = 0;
  unsigned Depth = 0;
};

} // namespace warplint
