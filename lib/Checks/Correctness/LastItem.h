#pragma once

#include "Analysis/LaunchSites.h"

namespace warplint {

/// The first access that passes the end of a buffer for any size, as `x[i + 1]`
/// does under `i < n` if the launch's function allocates `n` items. May be
/// null.
const clang::Expr *accessPastLastItem(const LaunchSite &Site,
                                      DeviceAnalysis &Analysis);

} // namespace warplint
