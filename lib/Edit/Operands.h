#pragma once

#include "Analysis/Expressions.h"
#include "Edit/FixBuilder.h"

namespace warplint {

/// A built-in binary operator, or one in a template that is not resolved yet.
struct Binary {
  clang::BinaryOperatorKind Opcode;
  const clang::Expr *Node, *Left, *Right;
  clang::SourceLocation Operator;
};

/// Looks through parentheses and implicit casts.
std::optional<Binary> asBinary(const clang::Stmt *S);
std::optional<Binary> asBinary(const clang::Stmt *S,
                               clang::BinaryOperatorKind Opcode);

/// writtenType, after the integer promotions.
clang::QualType promotedType(const clang::Expr *E,
                             const clang::ASTContext &Context);

/// The value of an arithmetic constant, also inside `T(2)`. It is exact for
/// 64-bit integers.
std::optional<long double> numericValue(const clang::Expr *E,
                                        const clang::ASTContext &Context);
/// Whether the compiler knows the value: it is made of literals, constants,
/// template arguments and library calls on those.
bool isCompileTime(const clang::Expr *E, const clang::ASTContext &Context);
/// Whether \p E spells out its value in the text that \p Fix edits, with no
/// named constant or macro that someone may change.
bool isSpelledOut(const clang::Expr *E, const FixBuilder &Fix);

/// The parent of \p E, past parentheses and implicit nodes.
const clang::Stmt *userOf(const clang::Expr *E, DeviceAnalysis &Analysis);
/// The type that \p E is converted to, assigned to, or else has.
clang::QualType convertedType(const clang::Expr *E, DeviceAnalysis &Analysis);
/// Whether the floating-point \p E goes on to be cut to a whole number.
bool isTruncated(const clang::Expr *E, DeviceAnalysis &Analysis);
/// False only where \p E is known to be converted to a number at once, so that
/// overloading, deduction and assembly cannot see its type.
bool isTypeObserved(const clang::Expr *E, DeviceAnalysis &Analysis);

/// `c10::Half` or `c10::BFloat16`, which mix with floats as a float would.
bool isHalfClass(clang::QualType Type);

/// The name that \p Function has for a type that differs between instantiations
/// or builds: a template parameter, or the user's alias of a floating-point
/// type, such as `Real_t`. Otherwise empty.
llvm::StringRef genericTypeName(clang::QualType Type,
                                const clang::FunctionDecl *Function);
/// "T", if \p Type is what a template parameter of that name stands for in \p
/// Function. Otherwise empty.
llvm::StringRef templateParameterName(clang::QualType Type,
                                      const clang::FunctionDecl *Function);
/// Whether the bare name of the type \p Alias means it in \p Function.
bool isInScope(const clang::NamedDecl *Alias,
               const clang::FunctionDecl *Function);
/// A cast to the arithmetic type \p Type: "(float)". Given \p Function, it
/// keeps the name that genericTypeName finds there.
std::string castTo(clang::QualType Type,
                   const clang::FunctionDecl *Function = nullptr);

} // namespace warplint
