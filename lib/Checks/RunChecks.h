#pragma once

#include "Core/BuildTraits.h"
#include "Core/Results.h"

namespace clang {
class ASTContext;
class Preprocessor;
namespace tidy {
struct ClangTidyOptions;
} // namespace tidy
} // namespace clang

namespace warplint {

/// Sorted by name.
std::vector<CheckInfo> registeredChecks();

/// Refuses a `cuda-` option that no check has, and a value of the wrong type.
llvm::Error validateCheckOptions(const clang::tidy::ClangTidyOptions &Options);

/// Runs the checks that \p Options enables over the traversal scope of a parsed
/// unit. Fills Findings (but for Units and Fingerprint), Suppressed and
/// Kernels. \p Errors are the places of the parser's errors.
Results runChecks(clang::ASTContext &Context, clang::Preprocessor &PP,
                  const clang::tidy::ClangTidyOptions &Options,
                  const BuildTraits &Build, bool ProposeRewrites = false,
                  llvm::ArrayRef<clang::SourceLocation> Errors = {});

} // namespace warplint
