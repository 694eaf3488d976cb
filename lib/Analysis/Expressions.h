#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <cstdint>
#include <optional>

namespace clang {
class ASTContext;
class Expr;
class FunctionDecl;
class QualType;
class ReturnStmt;
class Stmt;
class VarDecl;
} // namespace clang

namespace warplint {

/// Recursive queries give their most cautious answer below this depth.
constexpr unsigned MaxNesting = 200;

/// Visits \p Root and all that it evaluates, parents first and in source order,
/// without recursion. \p Visit returns whether to enter a statement. Lambda
/// bodies, unevaluated operands and the insides of `threadIdx.x` are left out.
void walk(const clang::Stmt *Root,
          llvm::function_ref<bool(const clang::Stmt *)> Visit);

/// Whether \p Matches holds for any statement that `walk` visits.
bool contains(const clang::Stmt *Root,
              llvm::function_ref<bool(const clang::Stmt *)> Matches);

/// What \p S evaluates though it is written elsewhere, and `walk` leaves out: a
/// default argument, a member's initializer, or the rest of an array.
const clang::Expr *unwrittenPartOf(const clang::Stmt *S);

/// The variable that \p E names, through parentheses and implicit casts.
const clang::VarDecl *asVariable(const clang::Expr *E);

/// The variable that \p S declares, if it declares nothing else.
const clang::VarDecl *soleVariableOf(const clang::Stmt *S);

/// Whether \p S names a part of a structured binding, which is no variable.
bool isBinding(const clang::Stmt *S);

bool mentions(const clang::Stmt *S, const clang::VarDecl *Variable);

/// The variables that \p S names, once for each mention.
llvm::SmallVector<const clang::VarDecl *> variablesIn(const clang::Stmt *S);

/// The type of \p E before any implicit conversion, without qualifiers.
clang::QualType writtenType(const clang::Expr *E);
bool isFloat(clang::QualType Type);
bool isDouble(clang::QualType Type);

/// The value of an integer constant. Safe to ask of dependent expressions.
std::optional<int64_t> constantValue(const clang::Expr *E,
                                     const clang::ASTContext &Context);

/// Whether both spell the same computation, apart from parentheses and
/// implicit casts. That they have the same value needs purity as well.
bool isSameExpr(const clang::Expr *A, const clang::Expr *B,
                const clang::ASTContext &Context);

/// The variable that an lvalue is part of: `a` for `a.b[i].c` where `b` is an
/// array. Null if the way leads through a pointer.
const clang::VarDecl *containingVariable(const clang::Expr *LValue);

/// What an assignment, compound assignment, `++` or `--` writes to, be the
/// operator built in or overloaded. Null for any other statement, or none.
const clang::Expr *assignedBy(const clang::Stmt *S);

/// The object of `a.b` or `a->b`, resolved or not. Null for anything else.
const clang::Expr *memberBase(const clang::Expr *E, bool &IsArrow);

/// The function that a CallExpr or CXXConstructExpr calls. For an unresolved
/// call in a template, the one candidate that takes so many arguments.
const clang::FunctionDecl *calleeOf(const clang::Expr *Call);

/// The object on which \p Call calls a member function or operator, or null.
const clang::Expr *objectOf(const clang::Expr *Call);

/// The arguments of a CallExpr or CXXConstructExpr, without its object.
llvm::ArrayRef<const clang::Expr *> argumentsOf(const clang::Expr *Call);

/// The `return` that ends the body of \p Function, which may be null.
const clang::ReturnStmt *finalReturnOf(const clang::FunctionDecl *Function);

/// Its value, if only declarations and expressions come before it.
const clang::Expr *straightResultOf(const clang::FunctionDecl *Function);

/// Whether \p First ends before \p Second begins. A macro's use is one place.
bool endsBefore(const clang::Stmt *First, const clang::Stmt *Second,
                const clang::ASTContext &Context);

/// For, while, do and range-based for.
bool isLoop(const clang::Stmt *S);
const clang::Stmt *loopBody(const clang::Stmt *Loop);
/// Null for `for (;;)`.
const clang::Expr *loopCondition(const clang::Stmt *Loop);

} // namespace warplint
