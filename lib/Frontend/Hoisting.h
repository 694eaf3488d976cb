//===- Reads heavy library headers ahead of the code that precedes them ---===//
//
// Files include Thrust and CUB in any order, after kernels and from within
// other headers, so few of their openings hold these libraries or are alike. An
// opening that ends with the library's #include lines serves them all. The
// parse then watches that the code in between could not tell the difference.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Frontend/IncludeWalker.h"
#include "Frontend/Opening.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace warplint {

struct Prefix;

enum class LibraryWeight {
  /// Of the standard library or the toolkit. It is hoisted only to be shared.
  Common,
  Light,
  /// It brings in the bulk of Thrust and CUB.
  Heavy,
};

struct LibraryInclude {
  /// Such as "thrust/sort.h".
  std::string Name;
  LibraryWeight Weight = LibraryWeight::Light;
  /// The file and offset of each #include that leads to it, itself the last.
  std::vector<std::pair<std::string, unsigned>> Route;
};

/// The library headers that \p Input is expected to include, in order.
std::vector<LibraryInclude> librariesOf(const Unit &Input,
                                        IncludeWalker &Walker);

/// Adds to \p Plain the openings that hoist some of \p Libraries. Those that
/// spare most come first.
std::vector<Opening> withHoisting(std::vector<Opening> Plain,
                                  llvm::ArrayRef<LibraryInclude> Libraries);

/// What a parse has seen of the headers that its prefix hoists.
struct HoistingLog {
  /// Those whose own #include has not been reached.
  llvm::StringSet<> Early;
  /// Whether a macro has passed between one of those and the user's code.
  bool SharesMacro = false;

  bool madeNoDifference() const { return Early.empty() && !SharesMacro; }
};

/// The arguments must outlive the parse.
void watchHoisting(clang::Preprocessor &PP, const ParseSettings &Settings,
                   const Prefix &Start, HoistingLog &Log);

} // namespace warplint
