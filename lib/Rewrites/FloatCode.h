// What the rewrites of floating-point code have in common.
#pragma once

#include "Rewrites/CodeText.h"
#include "Rewrites/Rewrite.h"

namespace warplint {

/// The kernel and those of its helpers whose text an edit can serve: the user's
/// own, and no template that other types instantiate too.
std::vector<const clang::FunctionDecl *>
editableFunctions(const KernelModel &Model, DeviceAnalysis &Analysis);

/// Whether only the device runs \p Function, so that it may call intrinsics.
bool isDeviceOnly(const clang::FunctionDecl *Function);

/// `float` or `double`.
bool isReal(clang::QualType Type);
bool isSingle(clang::QualType Type);

/// Whether the last bit of \p E can decide an integer, an equality or a NaN,
/// where other rounding would give a wholly different result.
bool decidesExactly(const clang::Expr *E, DeviceAnalysis &Analysis);

/// Whether \p E is a factor of a divisor or, unless \p AsDivisor, of what is
/// divided by a variable. An error near zero is then magnified.
bool isInQuotient(const clang::Expr *E, bool AsDivisor,
                  DeviceAnalysis &Analysis);

/// "sin" for a call of the library's `sin` or `sinf` that works in `float` or
/// `double`. Otherwise empty.
llvm::StringRef mathFunction(const clang::Expr *E);

std::optional<double> realConstant(const clang::Expr *E,
                                   const clang::ASTContext &Context);

/// The expressions of \p Function, each before its operands.
std::vector<const clang::Expr *>
expressionsOf(const clang::FunctionDecl *Function);

/// Uses of one value, which can be computed once ahead of Before.
struct SharedValue {
  const clang::Stmt *Before;
  std::vector<const clang::Expr *> Uses;
  /// Whether a loop that begins at or after Before repeats a use.
  bool IsRepeated = false;
};

/// Groups the \p Uses of \p Function whose operand, given by \p OperandOf, has
/// the same value. The outermost groups that \p IsWorth are returned.
std::vector<SharedValue> shareValues(
    const clang::FunctionDecl *Function,
    llvm::ArrayRef<const clang::Expr *> Uses,
    llvm::function_ref<const clang::Expr *(const clang::Expr *)> OperandOf,
    llvm::function_ref<bool(const SharedValue &)> IsWorth,
    DeviceAnalysis &Analysis);

/// Whether another build may lack the definition, or change the value.
bool crossesDirective(const SharedValue &Group, EditedUnit &Unit);

/// Starts to edit \p Function, and says that rounding changes.
CodeText startRealEdits(const clang::FunctionDecl *Function, EditedUnit &Unit,
                        FixBuilder &Fix);

/// Gives up \p Fix if \p Name means something else in \p Function.
std::string mathName(const llvm::Twine &Name,
                     const clang::FunctionDecl *Function, EditedUnit &Unit,
                     FixBuilder &Fix);

} // namespace warplint
