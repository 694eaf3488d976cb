//===- What each build of a piece of text has to say about it -------------===//
//
// A build is one compile command for one architecture, or its host pass, or a
// C++ compiler's run. Each build that compiles the text of an edit must ask for
// that edit too.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Core/Finding.h"

namespace warplint {

/// Ascending boundaries: the set holds the numbers from the first up to the
/// second, from the third up to the fourth, and so on.
using Intervals = std::vector<unsigned>;

/// Whether \p Set holds all numbers from \p Begin up to \p End.
bool holdsAll(const Intervals &Set, unsigned Begin, unsigned End);

/// What one build makes of one of the user's files.
struct FileUse {
  std::string File;
  /// The bytes that yield no code: branches of an `#if` that are not taken,
  /// macros that are never expanded and templates that are never instantiated.
  Intervals Dormant;
  /// The lines of the functions that the build launches or calls.
  Intervals Used;
  /// The bytes of the functions that it compiles, but that nothing can reach.
  Intervals Idle;
};

struct BuildRecord {
  /// The main file.
  std::string Unit;
  std::vector<FileUse> Files;
  /// The fixes that it asks for, those that it does not show among them.
  std::vector<Candidate> Consents;
  /// The kernels that it may launch at a place that no edit can reach.
  std::vector<std::string> HiddenLaunches;
  /// If it was read only in part, all headers that its text may include.
  std::vector<std::string> MayInclude;
};

/// Drops each finding whose units only include its function, if another unit
/// uses that function.
void dropBystanders(std::vector<Finding> &Findings,
                    llvm::ArrayRef<BuildRecord> Builds);

/// Takes away each candidate whose text a build compiles without asking for it,
/// and makes the rest no safer than any build has them. Notes the other units
/// whose code they change.
void applyVetoes(std::vector<Finding> &Findings,
                 llvm::ArrayRef<BuildRecord> Builds);

void mapJson(JsonFields &Fields, FileUse &Use);
void mapJson(JsonFields &Fields, BuildRecord &Reader);

} // namespace warplint
