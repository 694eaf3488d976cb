//===- Gives the builds beyond a run's inputs their veto ------------------===//
#pragma once

#include "Frontend/JobRunner.h"

namespace warplint {

/// Reads the project's other units that share the text of a fix, and takes away
/// the fixes that they do not ask for. Their own findings are not shown. A fix
/// that concerns a unit which is not read, or cannot be, is made unsafe.
/// \p Heard are the main files that have had their say, or will in another
/// shard. Returns the sources of the CUDA units, and the commands of those that
/// were read in full.
Results askOtherBuilds(std::vector<Finding> &Findings,
                       const llvm::StringSet<> &Heard,
                       const ProjectRequest &Request,
                       const LintOptions &Options, JobRunner &Runner);

/// Whether a fix is unsafe because a unit that shares its text was not read.
bool awaitsOtherBuilds(const Finding &F);

} // namespace warplint
