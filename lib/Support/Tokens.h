//===- C++ tokens for the code that must do without Clang -----------------===//
#pragma once

#include "llvm/ADT/StringRef.h"
#include <optional>
#include <vector>

namespace warplint {

/// A piece of C++ source. Symbols are single characters, but for "::" and "->".
struct SourceToken {
  enum KindType { Name, Literal, Symbol, Directive };
  KindType Kind = Symbol;
  /// A directive's text runs from its '#' to the end of its last token.
  llvm::StringRef Text;
};

/// Splits any bytes into tokens, leaving out comments. No macro is expanded.
class TokenReader {
public:
  explicit TokenReader(llvm::StringRef Source);

  std::optional<SourceToken> next();

private:
  void skipSpaceInLine();
  llvm::StringRef takeDirective();

  llvm::StringRef Rest;
  bool AtLineStart = true;
};

std::vector<SourceToken> tokensOf(llvm::StringRef Source);

inline bool isIncludeDirective(llvm::StringRef Name) {
  return Name == "include" || Name == "include_next";
}

} // namespace warplint
