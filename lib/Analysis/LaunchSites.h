#pragma once

#include "Analysis/BlockShape.h"
#include "Analysis/Symbolic.h"

namespace warplint {

/// One axis of a grid or a block.
struct Extent {
  /// Over the host's variables, which are Input atoms. All values of one site
  /// can be compared with each other.
  Poly Value = 1;
  /// The expression that gives it, through `dim3` variables. Null if it is left
  /// at 1, or cannot be told.
  const clang::Expr *Written = nullptr;
  /// If Value is a quotient that is rounded up, in any usual spelling.
  struct Quotient {
    Poly Dividend, Divisor;
    /// False if it is worked out in `float`, which cannot hold every dividend.
    bool IsExact = true;
  };
  std::optional<Quotient> RoundedUp;
};

/// A `<<<>>>`, or a call of `cudaLaunchKernel` or its cooperative form.
struct LaunchSite {
  const clang::CallExpr *Call = nullptr;
  /// The instance that is launched.
  const clang::FunctionDecl *Kernel = nullptr;
  /// No template's pattern: each instantiation has its own sites.
  const clang::FunctionDecl *Caller = nullptr;
  /// The token that names the kernel.
  clang::SourceLocation Name;
  bool IsCooperative = false;

  /// The last two are null if they are left out.
  const clang::Expr *Grid = nullptr, *Block = nullptr, *SharedBytes = nullptr,
                    *Stream = nullptr;
  /// One for each parameter, or null where it cannot be told. For
  /// `cudaLaunchKernel`, the variables whose addresses are in the array.
  std::vector<const clang::Expr *> Arguments;

  std::array<Extent, 3> GridExtents, BlockExtents;
  Poly SharedValue;
  std::vector<Poly> ArgumentValues;

  /// The extents that are constants.
  Shape grid() const;
  Shape block() const;
  /// \p InKernel, a polynomial over the kernel's parameters, `blockDim` and
  /// `gridDim`, in the values of this site.
  std::optional<Poly> translate(const Poly &InKernel) const;
  /// Whether `gridDim * PerBlock >= Items` along \p Axis, for sure. Both are in
  /// the values of this site.
  bool covers(unsigned Axis, const Poly &PerBlock, const Poly &Items) const;
};

struct KernelLaunches {
  /// In source order.
  std::vector<const LaunchSite *> Sites;
  /// Why this unit may launch it in other places too: "its address is taken".
  /// Empty if Sites has them all. Other units are not considered.
  std::string Unseen;
  clang::SourceLocation UnseenAt;
  /// Where it is named but not launched, as by `cudaFuncSetAttribute`.
  std::vector<clang::SourceLocation> Queries;
};

/// The launches of one instance. Unseen holds for its whole template.
const KernelLaunches &launchSitesOf(const clang::FunctionDecl *Kernel,
                                    DeviceAnalysis &Analysis);

/// The sites of all kernels, in source order.
llvm::ArrayRef<const LaunchSite *> allLaunchSites(DeviceAnalysis &Analysis);

/// The value that the host's expression \p E has, in terms of the variables as
/// they are when \p Call, such as a launch, is made.
Poly hostValueOf(const clang::Expr *E, const clang::CallExpr *Call,
                 DeviceAnalysis &Analysis);

/// Whether \p Part is `ceil` of a `float` quotient of its two operands.
bool isFloatCeiling(const Atom *Part);

} // namespace warplint
