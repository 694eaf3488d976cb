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
  /// Keeps \p Wanted, or else that with a number, for the fix at \p Owner in
  /// all instances of \p Function. Each use of a macro is another owner.
  std::string claimName(llvm::StringRef Wanted,
                        const clang::FunctionDecl *Function,
                        clang::SourceLocation Owner,
                        llvm::function_ref<bool(llvm::StringRef)> IsFree);

private:
  clang::Preprocessor *PP = nullptr;
  BuildTraits Build;
  std::unique_ptr<DeviceAnalysis> Analysis;
  std::unique_ptr<WrittenText> Written;
  std::unique_ptr<EditReach> Reach;
  std::map<clang::FileID, std::string> Paths;
  std::map<const clang::FunctionDecl *, FunctionNames> Names;
  struct ClaimedNames {
    llvm::StringSet<> Taken;
    llvm::StringMap<unsigned> Tries;
    /// By the wanted name, where the owner is spelled, and where it is used.
    std::map<std::tuple<std::string, clang::FileID, unsigned, clang::FileID,
                        unsigned>,
             std::string>
        ByOwner;
  };
  std::map<clang::SourceLocation, ClaimedNames> ClaimsByFunction;
};

} // namespace warplint
