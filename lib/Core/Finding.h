#pragma once

#include "Core/Candidate.h"
#include "Core/CheckInfo.h"
#include "llvm/ADT/STLExtras.h"
#include <optional>
#include <string>
#include <vector>

namespace warplint {

class JsonFields;

enum class Severity { Note, Warning, Error };
EnumNames namesOf(Severity);

/// Another place that explains a finding, such as a macro's use.
struct RelatedPlace {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;
  std::string Message;
};

constexpr size_t MaxSourceLine = 1000;

/// Lines and columns count from 1. Columns count bytes, and the end is
/// exclusive.
struct Finding {
  std::string Check;
  CheckKind Kind = CheckKind::Speed;
  Severity Level = Severity::Note;
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;
  unsigned EndLine = 0;
  unsigned EndColumn = 0;
  std::string Message;
  /// The enclosing function's qualified name, without template arguments.
  std::string Function;
  /// It lies in a macro's definition, so Function is just one that uses it.
  bool InMacro = false;
  /// How many loops surround the code, those of its callers included.
  unsigned LoopDepth = 0;
  /// The text of line Line, without its line end. Empty if it is longer than
  /// MaxSourceLine.
  std::string SourceLine;
  /// The reported code's tokens, without comments, joined by single spaces.
  std::string Tokens;
  /// Identifies the finding when lines move. See assignFingerprints.
  std::string Fingerprint;
  /// The main files of the compile commands that reach this code.
  std::vector<std::string> Units;
  /// Those without this finding, whose code a fix changes all the same.
  std::vector<std::string> OtherUnits;
  std::vector<RelatedPlace> Related;
  /// Never empty. The first is the preferred one.
  std::vector<Candidate> Candidates = {Candidate()};
  /// The kernels that run the code or, if only some are at fault, those.
  std::vector<std::string> Kernels;

  /// What the findings that may be grouped with this one share. It completes
  /// "in 12 places, ...". Empty if it always stands alone.
  std::string Cause;
  /// The least severity of such a group.
  Severity GroupLevel = Severity::Note;
  /// For a group, all that it stands for, in order of place.
  std::vector<Finding> Members;
  /// The fingerprint of the group whose verdict it holds. Not stored.
  std::string VerdictOfGroup;

  /// Whether, as a warning, it may yield to a like one. See foldRepeats.
  bool MayRepeat = false;
  /// For a warning that is shown as a note, the line of the one that it
  /// repeats.
  unsigned Repeats = 0;

  /// Makes it a note, alone or in a group, and adds \p Reason to its message.
  void lower(llvm::StringRef Reason);
  /// The severity that gates and fixing go by.
  Severity ownLevel() const { return Repeats ? Severity::Warning : Level; }
  auto changedUnits() const {
    return llvm::concat<const std::string>(Units, OtherUnits);
  }
  Candidate &fix() { return Candidates.front(); }
  const Candidate &fix() const { return Candidates.front(); }
  std::optional<Verdict> &verdict() { return fix().Outcome; }
  const std::optional<Verdict> &verdict() const { return fix().Outcome; }
};

/// Sorts findings by place and joins those of one check at one place. See
/// joinCandidates for what becomes of their fixes. Groups are taken apart.
void mergeFindings(std::vector<Finding> &Findings);

/// Hashes each finding's check, path below \p Root, function, tokens and rank
/// among its equals. \p Findings must be sorted by place.
void assignFingerprints(std::vector<Finding> &Findings, llvm::StringRef Root);

void mapJson(JsonFields &Fields, RelatedPlace &Place);
void mapJson(JsonFields &Fields, Finding &F);

} // namespace warplint
