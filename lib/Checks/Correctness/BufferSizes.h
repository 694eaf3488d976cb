//===- What the host's code shows of the size of a kernel's buffers -------===//
#pragma once

#include "Analysis/KernelModel.h"
#include "Analysis/LaunchSites.h"
#include "Analysis/Trace/Trace.h"

namespace warplint {

/// The parameter through which \p E reaches memory, or null.
const clang::ParmVarDecl *bufferOf(const Event &E);
/// What \p Site passes for that parameter, or null.
const clang::Expr *argumentFor(const Event &E, const LaunchSite &Site);

/// The call in the launch's function that allocates \p Argument, or null.
const clang::CallExpr *allocationOf(const clang::Expr *Argument,
                                    const LaunchSite &Site,
                                    DeviceAnalysis &Analysis);
bool isPitched(const clang::CallExpr *Allocation);

/// Whether a sum such as `n + 255` is divided on the way to \p Size.
bool followsRoundedQuotient(const clang::Expr *Size, DeviceAnalysis &Analysis);
bool hasQuotient(const Poly &Value);
/// Whether a number of blocks may go into the size of \p Buffer.
bool isPadded(const trace::Object *Buffer, DeviceAnalysis &Analysis);

} // namespace warplint
