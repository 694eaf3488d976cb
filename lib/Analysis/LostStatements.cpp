#include "Analysis/LostStatements.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace warplint {

void LostStatements::setErrors(ArrayRef<SourceLocation> Places) {
  for (SourceLocation Where : Places)
    Errors.push_back(Sources.getExpansionLoc(Where));
  llvm::sort(Errors);
}

size_t LostStatements::errorsIn(const Stmt *Code) const {
  CharSourceRange Range = Sources.getExpansionRange(Code->getSourceRange());
  auto First = llvm::lower_bound(Errors, Range.getBegin());
  return std::upper_bound(First, Errors.end(), Range.getEnd()) - First;
}

bool LostStatements::anyIn(const CompoundStmt *Block) {
  if (Errors.empty())
    return false;
  auto [Entry, IsNew] = Known.try_emplace(Block);
  if (IsNew) {
    size_t Kept = 0;
    for (const Stmt *Part : Block->body())
      Kept += errorsIn(Part);
    Entry->second = errorsIn(Block) > Kept;
  }
  return Entry->second;
}

} // namespace warplint
