#pragma once

#include "Analysis/DeviceAnalysis.h"
#include "llvm/ADT/DenseMap.h"

namespace warplint {

/// Finds the blocks from which Clang dropped a statement that it could not
/// read, such as the use of a macro that is not defined.
class LostStatements {
public:
  explicit LostStatements(DeviceAnalysis &Analysis)
      : Sources(Analysis.context().getSourceManager()) {}

  /// Call it before any question.
  void setErrors(llvm::ArrayRef<clang::SourceLocation> Places);
  bool anyIn(const clang::CompoundStmt *Block);

private:
  size_t errorsIn(const clang::Stmt *Code) const;

  const clang::SourceManager &Sources;
  /// In files, and sorted.
  std::vector<clang::SourceLocation> Errors;
  llvm::DenseMap<const clang::Stmt *, bool> Known;
};

} // namespace warplint
