//===- The kernels of the work tree, beside those of another revision -----===//
#pragma once

#include "Verify/ProjectComparer.h"

namespace warplint {

/// An earlier state of the sources.
struct Revision {
  /// What the files held that have changed or gone since.
  FileContents Differing;
  /// The files that it did not have yet.
  llvm::StringSet<> Missing;
  /// Its other headers, which the work tree may have ceased to include.
  std::vector<std::string> Headers;
};

/// A kernel on one architecture. Its "before" is the earlier revision.
struct RevisedKernel {
  enum StatusType { Kept, NewParameters, Added };
  StatusType Status = Kept;
  KernelPair Pair;
  /// In Pair.File, as it is now.
  unsigned Line = 0;
};

struct RevisedUnit {
  std::string File;
  /// Why it could not be compared.
  std::string Problem;
  std::string Caveat;
  /// Every kernel that it has now, changed or not.
  std::vector<RevisedKernel> Kernels;
};

/// The user's files that each unit reads, by its main file. A unit that cannot
/// be preprocessed is left out, and so counts as changed.
std::map<std::string, std::set<std::string>>
filesRead(ProjectComparer &Project);

/// Compiles both versions of the units whose main files are \p Changed.
std::vector<RevisedUnit> compareWith(const Revision &Earlier,
                                     const llvm::StringSet<> &Changed,
                                     ProjectComparer &Project);

} // namespace warplint
