#pragma once

#include "Analysis/CallGraph.h"
#include "Analysis/DeviceAnalysis.h"
#include "Analysis/FunctionFlow.h"
#include "Analysis/SyntaxIndex.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include <unordered_map>

namespace warplint {

/// How a variable is used, over all its uses.
struct VariableUses {
  /// The names through which it is, or may be, written; in pre-order.
  std::vector<const clang::Expr *> Writes;
  bool Escapes = false;
  bool Aliased = false;
  const clang::Expr *SingleDefinition = nullptr;
};

class Dominance;

/// What DeviceAnalysis has worked out so far. Its queries are implemented in
/// one file for each topic, and only those files include this one.
struct DeviceAnalysis::Parts {
  explicit Parts(clang::ASTContext &Context) : Context(Context) {}

  const SyntaxIndex &syntax() {
    if (!Syntax)
      Syntax.emplace(Context);
    return *Syntax;
  }
  const CallGraph &calls() {
    if (!Calls)
      Calls.emplace(syntax());
    return *Calls;
  }
  const VariableUses &usesOf(const clang::VarDecl *Variable);
  const clang::Expr *findSingleDefinition(const clang::VarDecl *Variable,
                                          const VariableUses &Uses);
  /// Null outside the user's functions.
  const FunctionFlow *flowOf(const clang::FunctionDecl *Function,
                             DeviceAnalysis &Analysis);
  Uniformity resolve(const FunctionFlow &Flow, FlowNode Node,
                     DeviceAnalysis &Analysis);
  Uniformity resolveInput(const FunctionFlow &Flow, unsigned Index,
                          DeviceAnalysis &Analysis);

  clang::ASTContext &Context;
  std::optional<SyntaxIndex> Syntax;
  std::optional<CallGraph> Calls;
  std::unordered_map<const clang::VarDecl *, VariableUses> Variables;
  llvm::DenseMap<const clang::FunctionDecl *, std::shared_ptr<Dominance>>
      Dominators;
  llvm::DenseMap<const clang::Stmt *, Effects> StatementEffects;
  llvm::DenseMap<const clang::FunctionDecl *, Effects> FunctionEffects;
  llvm::DenseMap<const clang::Expr *, llvm::ConstantRange> Ranges;
  llvm::DenseMap<const clang::VarDecl *, std::optional<MemorySpace>> Spaces;
  FlowsByFunction Flows;
  llvm::DenseMap<std::pair<const FunctionFlow *, unsigned>, Uniformity> Inputs;
  std::map<const void *, std::shared_ptr<void>> Shared;
  /// How many recursive queries are under way.
  unsigned Depth = 0;
};

} // namespace warplint
