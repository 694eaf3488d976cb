//===- Classes that index the memory behind a pointer ---------------------===//
#pragma once

#include "Analysis/DeviceAnalysis.h"

namespace warplint {

/// A matrix class, a span or a tensor's accessor that the host gave a kernel.
struct View {
  const clang::ParmVarDecl *Parameter;
  /// Null if the parameter is the view, and not a structure that holds it.
  const clang::ValueDecl *Field = nullptr;
};

/// Whether \p S calls a member that only works out the place of an element or
/// a row, from its arguments and its object.
bool isIndexing(const clang::Stmt *S, DeviceAnalysis &Analysis);

/// The view of which \p Element, such as `m(r, c)` or `t[i][j]`, is a number.
std::optional<View> viewOf(const clang::Expr *Element,
                           DeviceAnalysis &Analysis);

/// Whether \p Code, a place or a call, is seen to get a way into \p Memory.
bool leadsInto(const clang::Expr *Code, View Memory, DeviceAnalysis &Analysis);

} // namespace warplint
