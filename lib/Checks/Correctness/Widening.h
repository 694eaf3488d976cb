#pragma once

#include "Analysis/DeviceAnalysis.h"
#include "Edit/FixBuilder.h"

namespace warplint {

/// The type's name as the code has it, where that is sure to be in scope.
std::string spellInteger(clang::QualType Type,
                         const clang::ASTContext &Context);
/// The 64-bit type with the sign of \p Narrow.
llvm::StringRef wideTypeFor(clang::QualType Narrow);

/// Casts the first operand of each of \p Operations.
void widenOperations(llvm::ArrayRef<const clang::BinaryOperator *> Operations,
                     llvm::StringRef Type, FixBuilder &Fix);
/// `(size_t)(a * b)` needs no second cast once `a` has one.
void dropCast(const clang::ExplicitCastExpr *Cast, const clang::Expr *Narrow,
              FixBuilder &Fix);
/// Gives \p Variable the type \p Type, or gives up.
void widenVariable(const clang::VarDecl *Variable, llvm::StringRef Type,
                   bool IsUnsigned, FixBuilder &Fix, DeviceAnalysis &Analysis);

/// The whole sum, product or conversion that \p Part is an operand of.
const clang::Expr *wholeAround(const clang::Expr *Part,
                               DeviceAnalysis &Analysis);
/// The variable that \p Whole initializes, or null.
const clang::VarDecl *variableGiven(const clang::Expr *Whole,
                                    DeviceAnalysis &Analysis);
/// Whether \p Whole is a subscript or is added to a pointer.
bool isOffset(const clang::Expr *Whole, DeviceAnalysis &Analysis);

} // namespace warplint
