#pragma once

#include "Core/Candidate.h"
#include "Edit/Precedence.h"
#include "Edit/WrittenText.h"
#include "llvm/ADT/Twine.h"

namespace warplint {

class EditedUnit;

/// Builds the edits of one fix. The check says what its idiom needs; whether
/// the text around it allows a safe edit is decided afterwards, by EditReach.
///
/// No call fails. When code cannot be read or edited as asked, because a macro
/// hides a part of it, the fix becomes manual. Ranges name whole tokens, and
/// "\n" in new text becomes the file's line end, continued inside a macro.
class FixBuilder {
public:
  struct Change {
    Span Where;
    std::string Text;
    clang::SourceLocation Anchor;
  };

  FixBuilder(EditedUnit &Unit, const clang::Stmt *Code);

  /// \name Safety
  /// @{

  /// \p Sentence completes "right if ...". Conditions add up. Outputs must
  /// still match bit for bit, unless \p Kind is about rounding or the order of
  /// a sum.
  void unsafeUnless(const llvm::Twine &Sentence,
                    ConditionKind Kind = ConditionKind::Assumption);
  void unsafeUnless(Condition Needed);
  void changesRounding() {
    unsafeUnless("a change in rounding is acceptable", ConditionKind::Rounding);
  }
  /// Says that floating-point terms may be added in another order.
  void reordersSums(const llvm::Twine &Sentence =
                        "the terms of a sum may be added in another order");
  /// Says that the edit is right whatever values its constants and variables
  /// have, so that other builds may set those as they like.
  void holdsForAnyValues() { NeedsValues = false; }
  /// Says that the edit is right only if the same threads get to the code in
  /// every build.
  void restsOnControlFlow() { NeedsControlFlow = true; }
  /// Says that the edit rests on \p Other too, beside the reported code.
  void restsOn(const clang::Stmt *Other) { Grounds.push_back(Other); }
  /// Drops the edits. \p Reason completes "no edit, because ...".
  void giveUp(const llvm::Twine &Reason);
  /// Replaces the usual summary, which is the reported code after the edits.
  void summarize(const llvm::Twine &Text) { Summary = Text.str(); }
  /// @}

  /// Tells this fix from the report's others: "lanes=8".
  void setKey(const llvm::Twine &Text) { Key = Text.str(); }
  /// Records what the edits at the launch sites do, for the runner to repeat.
  void setLaunch(LaunchChange Change) { Launch = std::move(Change); }

  /// \name Reading
  /// @{

  std::string text(const clang::Stmt *S);
  std::string text(clang::SourceRange Range);
  /// The text of \p E, with only the parentheses that it needs to bind at least
  /// as tightly as \p Needed.
  std::string operand(const clang::Expr *E, Precedence Needed);
  /// Whether \p Token is written right here, and comes from no other macro.
  bool isWrittenHere(clang::SourceLocation Token) const;
  bool isInMacroBody() const { return written().isInMacroBody(Anchor); }
  /// Whether \p S can be read and edited as a whole.
  bool canReach(const clang::Stmt *S) const {
    return written().locate(S->getSourceRange(), Anchor).has_value();
  }
  /// The white space at the start of the line where \p S begins.
  std::string indentOf(const clang::Stmt *S);
  /// One level of indentation, as the enclosing function has it.
  std::string indentStep();
  /// \p Wanted, or else with a number, so that it clashes neither with the code
  /// nor with other fixes. Fixes that name one \p Owner share the name.
  std::string freshName(llvm::StringRef Wanted,
                        const clang::Stmt *Owner = nullptr);
  /// How to call the toolkit's function \p Name here: "min", or "::min" if a
  /// nearer declaration hides it. Gives up if the user has redefined it.
  std::string libraryName(llvm::StringRef Name);
  /// @}

  /// \name Editing tokens
  /// Comments in replaced text are kept, ahead of the new text.
  /// @{

  void replace(clang::SourceRange Range, const llvm::Twine &Text);
  /// Replaces what lies between two tokens, white space included.
  void replaceBetween(clang::SourceLocation Left, clang::SourceLocation Right,
                      const llvm::Twine &Text);
  void insertBefore(clang::SourceLocation Token, const llvm::Twine &Text);
  void insertAfter(clang::SourceLocation Token, const llvm::Twine &Text);
  /// Makes later calls work in the text that holds \p Token.
  void moveTo(clang::SourceLocation Token) { Anchor = Token; }
  /// Calls \p Edit at each declaration of \p Function that is written out, so
  /// that all of them change alike.
  void
  atEachDeclaration(const clang::FunctionDecl *Function,
                    llvm::function_ref<void(const clang::FunctionDecl *)> Edit);
  /// @}

  /// \name Editing expressions
  /// @{

  /// Adds parentheses unless \p E binds at least as tightly as \p Needed.
  void parenthesize(const clang::Expr *E, Precedence Needed);
  /// Says that other edits give \p E the precedence \p Now, and so adds or
  /// drops the parentheses around it. Call it after those edits.
  void setPrecedence(const clang::Expr *E, Precedence Now);
  /// Replaces \p E with text whose outermost operator has precedence \p Now.
  void replaceExpr(const clang::Expr *E, const llvm::Twine &Text,
                   Precedence Now);
  /// @}

  /// \name Editing statements
  /// A statement includes its semicolon, and so does \p Text. Lines after the
  /// first are indented like \p S. A loop that goes takes its `#pragma` along.
  /// @{

  void replaceStatement(const clang::Stmt *S, const llvm::Twine &Text);
  /// Also removes its line, if nothing else is on it.
  void removeStatement(const clang::Stmt *S);
  /// These add braces if \p S is the lone body of an `if` or a loop, and keep a
  /// loop with its `#pragma`.
  void insertStatementBefore(const clang::Stmt *S, const llvm::Twine &Text);
  void insertStatementAfter(const clang::Stmt *S, const llvm::Twine &Text);
  /// @}

  /// The edits in order, with those that touch joined. Gives up if two overlap.
  std::vector<Change> finish();
  /// The tokens whose every use must ask for these edits.
  std::vector<clang::SourceLocation> anchors() const;
  bool needsValues() const { return NeedsValues; }
  const clang::Stmt *controlledCode() const {
    return NeedsControlFlow ? Code : nullptr;
  }
  llvm::ArrayRef<const clang::Stmt *> grounds() const { return Grounds; }
  EditedUnit &unit() const { return *Unit; }
  llvm::StringRef key() const { return Key; }
  const std::optional<LaunchChange> &launch() const { return Launch; }
  llvm::ArrayRef<Condition> conditions() const { return Conditions; }
  /// Why there are no edits. Empty if there are.
  llvm::StringRef obstacle() const { return Obstacle; }
  llvm::StringRef summary() const { return Summary; }

private:
  /// Orders the changes that start at one offset.
  enum class Side { AfterToken, Statement, BeforeToken, Token };
  struct Pending {
    Change Edit;
    Side Where;
  };
  struct Braces {
    const clang::Stmt *Around;
    Change Closing;
  };

  const WrittenText &written() const;
  std::optional<Span> locate(clang::SourceRange Range);
  std::optional<Span> locateStatement(const clang::Stmt *S);
  Precedence writtenPrecedence(const clang::Expr *E) const;
  void change(Span Where, const llvm::Twine &Text, Side Order = Side::Token);
  std::string withLineEnds(llvm::StringRef Text, Span Where) const;
  std::string onOwnLines(std::string Text, Span Where) const;
  std::string keptComments(Span Where, llvm::StringRef Text) const;
  const clang::Stmt *withAttributes(const clang::Stmt *S) const;
  std::optional<Span> startOfStatement(const clang::Stmt *S);
  Span endOfStatement(Span Whole, bool ForNewLine) const;
  bool startsLine(Span Where) const;
  void dropParentheses(const clang::ParenExpr *Parens);
  bool followsHiddenPragma(Span Line) const;
  void requireNoJumpPast(const clang::Stmt *S);
  void removePragmas(const clang::Stmt *S);
  void makeRoomBeside(const clang::Stmt *S);
  void separateTokens(Change &Edit) const;

  EditedUnit *Unit;
  const clang::Stmt *Code;
  clang::SourceLocation Anchor;
  std::vector<Pending> Changes;
  std::vector<Braces> AddedBraces;
  std::vector<Condition> Conditions;
  std::vector<const clang::Stmt *> Grounds;
  std::string Key;
  std::optional<LaunchChange> Launch;
  std::string Obstacle;
  std::string Summary;
  bool NeedsValues = true, NeedsControlFlow = false;
};

/// For a change of rounding in a function that the host runs too.
inline Condition hostMayRoundDifferently(const clang::FunctionDecl *Function) {
  return {ConditionKind::Rounding, "the host's '" +
                                       Function->getNameAsString() +
                                       "' may round differently too"};
}

} // namespace warplint
