#pragma once

#include "Analysis/Builtins.h"
#include "Analysis/Expressions.h"
#include "Analysis/Uniformity.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/IR/ConstantRange.h"
#include <memory>
#include <vector>

namespace clang {
class CUDAKernelCallExpr;
class ValueDecl;
} // namespace clang

namespace warplint {

/// Local covers registers and a thread's own stack.
enum class MemorySpace { Local, Shared, Global, Constant, Unknown };

/// What running a statement may do, its callees included. Operators on
/// dependent types count as the built-in ones.
struct Effects {
  /// Assigns to a local variable, or to a part of one.
  bool WritesLocals = false;
  /// Reads or writes through a pointer or reference, or a non-local variable.
  bool ReadsMemory = false;
  bool WritesMemory = false;
  /// A volatile access, an atomic, a fence or a clock.
  bool Volatile = false;
  /// A barrier, vote or shuffle.
  bool Synchronizes = false;
  /// Inline assembly, output, or a call whose body cannot be seen. The two
  /// memory flags are then set too.
  bool Opaque = false;

  /// Whether it may be evaluated once more, or once less, unnoticed.
  bool isPure() const {
    return !(WritesLocals || WritesMemory || Volatile || Synchronizes ||
             Opaque);
  }
};

/// Answers questions about the device code of one translation unit. It covers
/// the traversal scope, and computes each answer when it is first needed.
///
/// A template's pattern and each of its instantiations are separate functions.
class DeviceAnalysis {
public:
  explicit DeviceAnalysis(clang::ASTContext &Context);
  ~DeviceAnalysis();

  clang::ASTContext &context() const;

  /// \name Structure
  /// These take constant time, and work in host functions too. Clang shares
  /// leaves such as literals and `break` between a pattern and its
  /// instantiations; those are placed in the pattern.
  /// @{

  /// The innermost function around \p S: a lambda's call operator, inside one.
  const clang::FunctionDecl *functionOf(const clang::Stmt *S);
  /// Null at a function's body. A variable's initializer has its DeclStmt.
  const clang::Stmt *parentOf(const clang::Stmt *S);
  /// The innermost loop of its function that repeats \p S. A `for` does not
  /// repeat its init-statement, and `do ... while (0)` repeats nothing.
  const clang::Stmt *enclosingLoop(const clang::Stmt *S);
  /// Whether \p Inner is \p Outer or lies inside it, in the same function.
  bool isWithin(const clang::Stmt *Inner, const clang::Stmt *Outer);
  /// Whether \p Loop is a `for` whose initializer holds \p S.
  bool isInInitOf(const clang::Stmt *S, const clang::Stmt *Loop);
  /// Whether a `goto` could land anywhere in the definition \p Function.
  bool hasLabels(const clang::FunctionDecl *Function);
  /// @}

  /// \name The call graph
  /// @{

  /// True of kernels, `__device__` and `__host__ __device__` functions and the
  /// lambdas in them, and of constexpr functions that those call.
  bool runsOnDevice(const clang::FunctionDecl *Function);
  bool runsOnDevice(const clang::Stmt *S);
  /// The definitions for which runsOnDevice holds, in source order.
  llvm::ArrayRef<const clang::FunctionDecl *> deviceFunctions();
  /// Whether \p Function is a template's pattern that has an instantiation,
  /// which then knows more about the same source text.
  bool isInstantiated(const clang::FunctionDecl *Function);

  /// The CallExprs and CXXConstructExprs in device code that call \p Function.
  llvm::ArrayRef<const clang::Expr *>
  callsOf(const clang::FunctionDecl *Function);
  /// Whether callsOf may miss callers in this unit: it has none, or its address
  /// is taken, or library code calls it.
  bool hasUnknownCallers(const clang::FunctionDecl *Function);
  /// What \p Call, one of callsOf, passes for the parameter at \p Index.
  static const clang::Expr *argumentOf(const clang::Expr *Call, unsigned Index);
  /// The kernels that are or call \p Function, in source order, without
  /// patterns. For a pattern, those that reach any instantiation.
  std::vector<const clang::FunctionDecl *>
  kernelsReaching(const clang::FunctionDecl *Function);
  /// The `<<<>>>` launches of \p Kernel in this unit.
  llvm::ArrayRef<const clang::CUDAKernelCallExpr *>
  launchesOf(const clang::FunctionDecl *Kernel);
  /// The loops that repeat \p S, plus those around its deepest caller.
  unsigned loopDepth(const clang::Stmt *S);
  /// @}

  /// \name Uniformity
  /// @{

  /// Of the value of \p E; for an lvalue, of the value stored there.
  Uniformity uniformity(const clang::Expr *E);
  Uniformity addressUniformity(const clang::Expr *LValue);
  /// Of whether \p S runs, among the threads that enter its function.
  Uniformity controlUniformity(const clang::Stmt *S);
  /// The conditions in its function that decide whether, or how often, \p S
  /// runs, nearest first and at most 64. Those of early exits are included;
  /// those proven uniform in \p Unless are not.
  std::vector<const clang::Expr *>
  controllingConditions(const clang::Stmt *S,
                        std::optional<Scope> Unless = std::nullopt);
  /// @}

  /// \name Values
  /// @{

  /// Holds every value that the integer expression \p E can have, whoever
  /// calls its function, at the width of its type. For any other type, and
  /// for dependent ones, it is the full 64-bit range.
  llvm::ConstantRange range(const clang::Expr *E);
  /// Whether \p E is an integer that always lies from \p Min to \p Max.
  bool isInRange(const clang::Expr *E, int64_t Min, int64_t Max);

  MemorySpace spaceOf(const clang::Expr *LValue);
  MemorySpace pointeeSpace(const clang::Expr *Pointer);
  /// @}

  /// \name Variables and effects
  /// @{

  /// The initializer, or the one assignment that comes before all reads, of a
  /// local that gets no other value. What it mentions may have changed since.
  const clang::Expr *singleDefinition(const clang::VarDecl *Variable);
  /// The single definition of the variable that \p E names, or else \p E.
  const clang::Expr *definitionOf(const clang::Expr *E);
  /// The DeclRefExprs that name \p Variable, those in lambdas included.
  llvm::ArrayRef<const clang::Expr *> usesOf(const clang::VarDecl *Variable);
  /// Whether anything but its initializer may write to \p Variable.
  bool isEverChanged(const clang::VarDecl *Variable);
  /// Whether a pointer or reference to it is formed, a capture's included.
  /// Binding a const reference parameter does not count.
  bool escapes(const clang::VarDecl *Variable);
  /// Whether such a pointer or reference is more than a call's argument.
  bool isAliased(const clang::VarDecl *Variable);
  /// Whether running \p S may write to \p Variable, by name or otherwise.
  bool isChangedIn(const clang::VarDecl *Variable, const clang::Stmt *S);

  Effects effectsOf(const clang::Stmt *S);
  bool isPure(const clang::Expr *E) { return effectsOf(E).isPure(); }
  bool synchronizes(const clang::Stmt *S) { return effectsOf(S).Synchronizes; }
  /// Whether \p E is pure and has the same value in every round of \p Loop.
  /// Locals declared in the loop count as changing.
  bool isInvariantIn(const clang::Expr *E, const clang::Stmt *Loop);
  /// @}

  /// The unit's one \p T, which is built from this analysis when it is first
  /// asked for. Further analyses keep their answers in one.
  template <class T> T &shared() {
    static char Key;
    std::shared_ptr<void> &Slot = sharedSlot(&Key);
    if (!Slot)
      Slot = std::make_shared<T>(*this);
    return *static_cast<T *>(Slot.get());
  }

private:
  std::shared_ptr<void> &sharedSlot(const void *Key);

  struct Parts;
  std::unique_ptr<Parts> Self;
};

} // namespace warplint
