#pragma once

#include "llvm/ADT/StringRef.h"
#include <string>

namespace warplint {

/// A device symbol, demangled and without the marks of internal linkage that
/// nvcc derives from a file's path. It is the same in every build of the code,
/// and for Clang's mangling: "(anonymous namespace)::blur(float*, int)".
std::string stableName(llvm::StringRef Symbol);

/// A function as its source names it, without result, parameters and anonymous
/// namespaces: "image::blur<float, 3>".
std::string sourceName(llvm::StringRef Symbol);

/// What tells a kernel from its overloads, in both Clang's and nvcc's mangling.
/// They spell some parameters of a template differently, so those are left
/// open.
std::string overloadName(llvm::StringRef Symbol);

/// A source name without its template arguments: "image::blur".
inline llvm::StringRef templateName(llvm::StringRef Name) {
  return Name.split('<').first;
}

} // namespace warplint
