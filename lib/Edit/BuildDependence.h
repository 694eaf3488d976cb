#pragma once

#include "Edit/TreeSearch.h"
#include "Edit/VaryingText.h"

namespace warplint {

/// Finds what some code rests on that another build may define differently:
/// the host pass, another architecture, or other `-D` options. Each answer
/// completes "it also suits ...", and is empty if there is nothing.
class BuildDependence {
public:
  /// Without \p NeedsValues, the values of constants and locals do not count.
  BuildDependence(EditedUnit &Unit, bool NeedsValues)
      : Unit(Unit), NeedsValues(NeedsValues) {}

  /// In the statements that hold \p Edited, and in those that use the macros
  /// from which \p Anchor comes.
  std::string inTextAround(Span Edited, clang::SourceLocation Anchor);
  /// In the variables, types and functions that \p Code names.
  std::string inDeclarations(const clang::Stmt *Code);
  /// In those, or in the text of \p Code.
  std::string inCode(const clang::Stmt *Code);
  /// In the code of its function that decides whether \p Code runs.
  std::string onWayTo(const clang::Stmt *Code);

private:
  std::string inText(Span Where, llvm::ArrayRef<llvm::StringRef> Except = {});
  std::string inText(clang::SourceRange Range);
  std::string inNode(const clang::Stmt *S);
  std::string inType(clang::QualType Type, clang::SourceLocation Use);
  std::string inObject(clang::QualType Type, clang::SourceLocation Use);
  std::string inCallersOf(const clang::FunctionDecl *Function);
  std::string inCall(const clang::Expr *Call);
  std::string inUse(const clang::NamedDecl *D, clang::SourceLocation Use);
  std::string inDefinition(const clang::NamedDecl *D);
  std::string inEnumerator(const clang::EnumConstantDecl *Enumerator);
  std::string inVariable(const clang::VarDecl *Variable);
  std::string inAssignmentsTo(const clang::VarDecl *Local);
  std::string inFunction(const clang::FunctionDecl *Function);

  EditedUnit &Unit;
  const bool NeedsValues;
  TreeSearch Trees;
  llvm::DenseMap<const clang::Decl *, std::string> Declarations, Callers;
  std::map<const clang::Type *, llvm::SmallVector<const clang::NamedDecl *>>
      NamesInTypes;
  unsigned Depth = 0;
};

/// The text in a file that \p Range comes from, whole uses of macros included.
std::optional<Span> fileTextOf(clang::SourceRange Range, EditedUnit &Unit);

} // namespace warplint
