//===- What is done with a buffer, through locals, calls and launches -----===//
#pragma once

#include "Analysis/DeviceAnalysis.h"

namespace warplint {

struct PointerUse {
  enum Kind : uint8_t {
    Read,
    Write,
    /// `+=`, an atomic that needs the old value, or a draw from a random state.
    Update,
    /// Code that may read or write the buffer, but keeps no pointer to it.
    Borrow,
    Free,
    /// The pointer may be kept, or is not followed.
    Escape,
  } Is;
  /// The lvalue, or the call.
  const clang::Expr *Code;
  /// The launch and the calls that lead there, outermost first.
  llvm::SmallVector<const clang::CallExpr *, 2> Calls;
};

/// All that becomes of the pointer that \p Name, a use of a variable, reads.
std::vector<PointerUse> pointerUsesOf(const clang::Expr *Name,
                                      DeviceAnalysis &Analysis);

/// Whether the function of \p Local names it in text that the AST lacks, such
/// as a branch of an `#if` that was not taken, or code with an error.
bool hasUnreadUse(const clang::VarDecl *Local, DeviceAnalysis &Analysis);

} // namespace warplint
