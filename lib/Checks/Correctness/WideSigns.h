#pragma once

#include "Analysis/DeviceAnalysis.h"
#include "clang/AST/Expr.h"

namespace warplint {

/// Something in the code which shows that a 32-bit offset is meant to be large.
/// Without one, its overflow is merely possible.
struct WideSign {
  const clang::Expr *Code;
  /// What it says about the offset, and about Code.
  llvm::StringRef Fault, Note;
};

/// A sign for the 32-bit sum or product \p Offset, which \p Holder takes if it
/// is not null.
std::optional<WideSign> findWideSign(const clang::BinaryOperator *Offset,
                                     const clang::VarDecl *Holder,
                                     DeviceAnalysis &Analysis);

/// The sizes that \p Position must stay below, by the tests that name it.
llvm::SmallVector<const clang::Expr *, 2>
boundsOf(const clang::VarDecl *Position, DeviceAnalysis &Analysis);

} // namespace warplint
