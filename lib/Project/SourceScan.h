//===- What can be told of a source file without preprocessing it ---------===//
#pragma once

#include "Support/Tokens.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <string>
#include <vector>

namespace warplint {

struct IncludeLine {
  std::string Name;
  bool IsAngled = false;
  /// An `#include_next`.
  bool IsNext = false;
};

/// Comments, strings and "#if 0" are skipped; every other branch counts.
struct SourceFacts {
  std::vector<IncludeLine> Includes;
  /// These two are about code, not about the bodies of macros.
  bool HasDeviceCode = false;
  bool HasKernel = false;
  /// The macros that it defines with `__global__` in their bodies.
  std::vector<std::string> KernelMacros;
  bool TestsArchitecture = false;
  /// The oldest architecture with all the features that it names, or 0.
  unsigned NeedsArchitecture = 0;
  /// The same, for its code outside all conditionals.
  unsigned AlwaysNeedsArchitecture = 0;
  bool NeedsCxx20 = false;
  /// A kernel launches a kernel, which needs `-rdc`.
  bool LaunchesOnDevice = false;
  /// It includes HIP's runtime unconditionally, so its kernels are not CUDA's.
  bool IsForHip = false;
};

SourceFacts scanSource(llvm::StringRef Text);

/// Visits the tokens that neither "#if 0" nor the "#else" of "#if 1" hides,
/// with the directives at both ends.
void forEachLiveToken(llvm::StringRef Text,
                      llvm::function_ref<void(const SourceToken &)> Visit);

/// The headers that \p Text may include. It also takes those in comments, and
/// is many times as fast as scanSource.
std::vector<llvm::StringRef> possibleIncludes(llvm::StringRef Text);

/// Why no compiler could read these bytes, or "" if one could.
llvm::StringRef whyNotSource(llvm::StringRef Bytes);

} // namespace warplint
