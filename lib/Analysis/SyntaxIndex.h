#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVector.h"
#include <vector>

namespace clang {
class ASTContext;
class Decl;
class Expr;
class FunctionDecl;
class Stmt;
class ValueDecl;
} // namespace clang

namespace warplint {

/// Where each statement of the user's functions stands, from one pass over
/// them.
class SyntaxIndex {
public:
  struct Position {
    const clang::FunctionDecl *Function = nullptr;
    const clang::Stmt *Parent = nullptr;
    const clang::Stmt *Loop = nullptr;
    unsigned LoopDepth = 0;
    /// The pre-order numbers of the statement and of its last descendant.
    unsigned First = 0;
    unsigned Last = 0;
  };

  struct Function {
    /// CallExprs and CXXConstructExprs.
    std::vector<const clang::Expr *> Calls;
    /// The call operators of its lambdas.
    std::vector<const clang::FunctionDecl *> Lambdas;
    /// What may run with no call in the text: a destructor, an inherited
    /// constructor, or a constexpr function through its address. May hold null.
    std::vector<const clang::FunctionDecl *> UnwrittenCallees;
    bool HasLabels = false;
  };

  explicit SyntaxIndex(clang::ASTContext &Context);

  /// All null and zero for a statement outside the user's functions.
  Position positionOf(const clang::Stmt *S) const {
    return Positions.lookup(S);
  }
  /// The user's definition of \p Declared, or null.
  const clang::FunctionDecl *
  definitionOf(const clang::FunctionDecl *Declared) const;
  /// The statement that declares a local variable.
  const clang::Stmt *declarationOf(const clang::Decl *Local) const {
    return Declarations.lookup(Local);
  }
  llvm::ArrayRef<const clang::Expr *> usesOf(const clang::ValueDecl *D) const;

  /// Keyed by definition.
  llvm::MapVector<const clang::FunctionDecl *, Function> Functions;

private:
  void addDecl(const clang::Decl *D);
  void addFunction(const clang::FunctionDecl *Definition);
  void addTree(const clang::Stmt *Root, const clang::FunctionDecl *Owner);
  void note(const clang::Stmt *S, Function &Owner);

  llvm::DenseMap<const clang::Stmt *, Position> Positions;
  llvm::DenseMap<const clang::Decl *, const clang::Stmt *> Declarations;
  llvm::DenseMap<const clang::Decl *, std::vector<const clang::Expr *>> Uses;
  std::vector<const clang::Decl *> PendingDecls;
  /// The default arguments and members' initializers that a function uses.
  std::vector<const clang::Expr *> PendingDefaults;
  unsigned Count = 0;
};

} // namespace warplint
