#pragma once

#include "Analysis/TimeShares.h"
#include "Core/Finding.h"
#include "Edit/FixBuilder.h"

namespace warplint {

/// What a check says about one instantiation or one macro use of some code.
struct Report {
  /// Shows the finding at another place than the reported code.
  Report &at(const clang::Stmt *Shown);
  /// \p Token, or else the first token, tells which macro's body is meant.
  Report &at(clang::SourceRange Range, clang::SourceLocation Token = {});
  /// Makes it no finding of its own. It still vouches for its edits where the
  /// same text is reported for another instantiation or macro use.
  Report &quietly();
  /// Makes it a note, if it is graver, and adds \p Reason to its message.
  Report &lower(const llvm::Twine &Reason);
  /// Shows a finding in a macro's body at each use of the macro instead. This
  /// suits faults that lie in the use, such as a barrier under a condition.
  Report &atMacroUse();
  Report &related(clang::SourceLocation Where, const llvm::Twine &Text);
  /// What to change, in the user's own names. It is the summary of a manual
  /// fix, and of a rewrite that cannot be applied.
  Report &advise(const llvm::Twine &Text);
  /// Adds a candidate. Several need keys, and the first is the preferred one.
  Report &fix(FixBuilder Edits);
  /// Lets many findings of one kernel be shown as one, which is at least as
  /// grave as \p Least. \p Shared completes "in 12 places, ...".
  Report &groupAs(const llvm::Twine &Shared, Severity Least = Severity::Note);
  /// Says what part of a kernel's time the fix would save; see Check::gainAt.
  /// The warnings of a function become notes if together they save little.
  /// With a \p Kind, only what the waits for memory do not hide counts.
  Report &gains(double Share, std::optional<Saving> Kind = {});
  /// Says that \p Kernel is at fault, where others run the code without harm.
  Report &blame(const clang::FunctionDecl *Kernel);

  const clang::Stmt *Code = nullptr;
  Severity Level = Severity::Note;
  std::string Message;
  const clang::Stmt *Part = nullptr;
  clang::SourceRange Place;
  /// The token of Place that decides whether it lies in a file or in a macro.
  clang::SourceLocation Anchor;
  bool ShowAtMacroUse = false;
  bool IsQuiet = false;
  std::vector<std::pair<clang::SourceLocation, std::string>> Related;
  std::string Advice;
  std::vector<FixBuilder> Fixes;
  std::string Cause;
  Severity GroupLevel = Severity::Note;
  std::optional<double> Gain;
  std::optional<Saving> Saves;
  std::vector<const clang::FunctionDecl *> Blamed;
};

} // namespace warplint
