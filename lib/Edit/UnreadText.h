#pragma once

#include "Edit/Directives.h"
#include "Edit/WrittenText.h"
#include "llvm/ADT/StringMap.h"
#include <map>

namespace warplint {

class EditedUnit;

/// What the branches of `#if`s hold, whether or not this build took them.
class UnreadText {
public:
  explicit UnreadText(EditedUnit &Unit) : Unit(Unit) {}

  struct Mention {
    Span Where;
    /// The macro in whose body it stands, if any.
    llvm::StringRef Macro;
    /// It stands beside an assignment, an increment or an `&`.
    bool MayWrite;
    /// It stands as in `int name(`, or in `struct name<`.
    bool MayDeclare;
  };
  /// Where the text of \p File has the word \p Name, in order.
  llvm::ArrayRef<Mention> mentionsOf(llvm::StringRef Name, clang::FileID File);

  const Directives &directivesOf(clang::FileID File);
  /// Whether an `#if` has a branch that starts inside \p Where.
  bool hasBranchIn(Span Where);
  /// Whether \p Name stands in a branch of an `#if` next to the one that holds
  /// \p Where.
  bool isInOtherBranch(llvm::StringRef Name, Span Where);
  /// Whether an `#if` can leave out \p Where and still keep \p Other.
  bool isHiddenFrom(Span Where, Span Other);
  /// Whether any branch of an `#if` in the project's files holds \p Declared
  /// but not \p Use, so that other builds may declare it differently.
  bool dependsOnBuild(clang::SourceLocation Declared,
                      clang::SourceLocation Use);
  /// Whether \p Declared lies in an `#if` that compares `__CUDA_ARCH__`, be it
  /// in a library.
  bool followsArchitecture(clang::SourceLocation Declared);
  /// Whether a branch of an `#if` that was not read may assign to \p Local.
  bool hasUnreadWrite(const clang::VarDecl *Local);
  /// Whether the text names \p Local where this build has no use of it: in a
  /// branch of an `#if`, in a macro, or in an argument that a macro drops.
  bool hasUnreadUse(const clang::VarDecl *Local);
  /// Whether the file of \p D also names it in a branch that excludes \p D.
  bool isDeclaredTwice(const clang::NamedDecl *D);
  /// Whether a branch that holds neither \p D nor \p Use may declare an
  /// overload or a specialization of it.
  bool mayHaveRival(const clang::NamedDecl *D, clang::SourceLocation Use);

private:
  using Mentions = llvm::StringMap<std::vector<Mention>>;
  Mentions findMentions(clang::FileID File) const;

  EditedUnit &Unit;
  std::map<clang::FileID, Mentions> MentionsByFile;
  std::map<clang::FileID, Directives> DirectivesByFile;
  llvm::DenseMap<const clang::VarDecl *, bool> UnreadWrites;
  std::map<std::pair<const clang::NamedDecl *, clang::FileID>,
           std::vector<Span>>
      ConditionalDeclarations;
};

} // namespace warplint
