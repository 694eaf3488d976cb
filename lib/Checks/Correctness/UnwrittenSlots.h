//===- The shared memory that threads which return early leave unwritten --===//
#pragma once

#include "Analysis/DeviceAnalysis.h"

namespace warplint {

/// The statements that follow \p S in its block.
llvm::ArrayRef<clang::Stmt *> statementsAfter(const clang::Stmt *S,
                                              DeviceAnalysis &Analysis);

/// The stores with which each thread fills its own slot of a shared array.
std::vector<const clang::Expr *> slotsFilledIn(const clang::Stmt *Code,
                                               DeviceAnalysis &Analysis);

/// Those that all threads make between the early return on \p Exit and \p
/// Barrier.
std::vector<const clang::Expr *>
slotsFilledBetween(const clang::Expr *Exit, const clang::Stmt *Barrier,
                   DeviceAnalysis &Analysis,
                   llvm::function_ref<bool(const clang::Stmt *)> HasBarrier);

/// A read after \p Barrier that goes to the slot of a later thread, with no
/// bound from outside the block to keep it from those that have returned.
const clang::Expr *readOfLaterSlot(llvm::ArrayRef<const clang::Expr *> Fills,
                                   const clang::Stmt *Barrier,
                                   DeviceAnalysis &Analysis);

} // namespace warplint
