//===- The options that apply fixes ---------------------------------------===//
#pragma once

#include "Core/Patch.h"
#include "Support/Error.h"

namespace warplint {

llvm::Error checkFixOptions();

/// Refuses --fix and --diff for a run that is one shard of several.
llvm::Error checkCanFix(const Results &Run);

/// Whether --fix or --diff was given.
bool wantsFixes();

/// Whether --diff was given, so that the patch is the only output.
bool wantsDiff();

/// With --fix or --diff, makes each fix manual that would edit a file that is
/// excluded or not the project's own, and names those files once. Call it
/// before fixes are chosen or combined.
void keepOwnFixes(Results &Run);

/// The findings whose class and severity --fix and --unsafe-fixes admit.
std::vector<Finding> fixableFindings(const Results &Run);

/// Writes \p Files or, with --diff, prints their patch. Names them, and
/// refuses all if one is not the project's own.
llvm::Error deliverFixes(llvm::ArrayRef<PatchedFile> Files, size_t Count,
                         const Results &Run);

/// Delivers the fixes of \p Chosen in one pass, then prints \p Run unless the
/// patch was printed. For results whose sources are not linted again.
llvm::Expected<ExitStatus> fixAndPrint(llvm::ArrayRef<Finding> Chosen,
                                       const Results &Run);

/// Fails if one of the project's files has changed under \p Findings.
llvm::Error checkStillHold(llvm::ArrayRef<Finding> Findings,
                           const Results &Run);

} // namespace warplint
