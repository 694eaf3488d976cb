#pragma once

#include "Analysis/DeviceAnalysis.h"
#include "Core/BuildTraits.h"
#include "Edit/NameLookup.h"
#include "Edit/WrittenText.h"

namespace warplint {

class EditReach;

/// What all fixes of one translation unit share.
class EditedUnit {
public:
  EditedUnit();
  ~EditedUnit();

  void setPreprocessor(clang::Preprocessor &NewPP) { PP = &NewPP; }
  /// Called once the unit is parsed.
  void open(clang::ASTContext &Context, BuildTraits Traits);
  bool isOpen() const { return Analysis != nullptr; }

  clang::Preprocessor &preprocessor() const { return *PP; }
  clang::ASTContext &context() const { return Analysis->context(); }
  DeviceAnalysis &analysis() const { return *Analysis; }
  const WrittenText &written() const { return *Written; }
  const BuildTraits &build() const { return Build; }
  EditReach &reach() const { return *Reach; }

  /// The canonical path of a file.
  const std::string &pathOf(clang::FileID File);
  const FunctionNames &namesIn(const clang::FunctionDecl *Function);
  /// Keeps \p Name for the fix at \p Owner, in all instances of \p Function.
  /// Fails if another fix has it. Each use of a macro is another owner.
  bool claimName(llvm::StringRef Name, const clang::FunctionDecl *Function,
                 clang::SourceLocation Owner);

private:
  clang::Preprocessor *PP = nullptr;
  BuildTraits Build;
  std::unique_ptr<DeviceAnalysis> Analysis;
  std::unique_ptr<WrittenText> Written;
  std::unique_ptr<EditReach> Reach;
  std::map<clang::FileID, std::string> Paths;
  std::map<const clang::FunctionDecl *, FunctionNames> Names;
  std::map<std::pair<clang::SourceLocation, std::string>, std::pair<Span, Span>>
      Claims;
};

} // namespace warplint
