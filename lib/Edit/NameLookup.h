#pragma once

#include "clang/AST/Decl.h"
#include "llvm/ADT/StringSet.h"

namespace warplint {

class EditedUnit;
class WrittenText;

/// The names that a function and its lambdas declare and use.
struct FunctionNames {
  FunctionNames(const clang::FunctionDecl *Function,
                const WrittenText &Written);

  llvm::StringSet<> Declared;
  llvm::StringSet<> Used;
  /// The words in its text that no `(` follows.
  llvm::StringSet<> Uncalled;
  /// The namespaces of its using-directives.
  std::vector<const clang::DeclContext *> Opened;
  /// Whether the compiler may run one of its lambdas for a constant.
  bool EvaluatesLambda = false;
};

/// The function that holds \p Function, if that is a lambda, or else itself.
const clang::FunctionDecl *
outermostFunction(const clang::FunctionDecl *Function);

/// Whether the name of \p Outer may mean a local somewhere in \p Code.
bool mayBeHiddenIn(const clang::Stmt *Code, const clang::NamedDecl *Outer);

/// \p Wanted, or else with a number, so that a local of that name in \p
/// Function hides nothing that it uses and meets no macro. The name is kept for
/// the text at \p Owner, and given to no other.
std::string unusedName(llvm::StringRef Wanted,
                       const clang::FunctionDecl *Function,
                       clang::SourceLocation Owner, EditedUnit &Unit);

/// How \p Function can name the toolkit's global function \p Name, if at all.
std::optional<std::string> spellLibraryName(llvm::StringRef Name,
                                            const clang::FunctionDecl *Function,
                                            EditedUnit &Unit);

/// Whether the compiler may have to compute \p Code itself, which it cannot do
/// with the toolkit's functions.
bool mayBeConstantEvaluated(const clang::Stmt *Code, EditedUnit &Unit);

/// Whether a plain C++ compiler, which lacks CUDA's additions to the host's
/// library, may read the text at \p Anchor in \p Function.
bool mayMeetHostCompiler(const clang::FunctionDecl *Function,
                         clang::SourceLocation Anchor, EditedUnit &Unit);

/// A keyword in \p Code that the user has defined as a macro, or "".
llvm::StringRef redefinedKeywordIn(llvm::StringRef Code, EditedUnit &Unit);

} // namespace warplint
