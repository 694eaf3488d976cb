// What the rewrites that give a thread several items have in common.
#pragma once

#include "Rewrites/IndexEdits.h"
#include "Rewrites/Rewrite.h"

namespace warplint {

/// One statement on the way through a body, which leads into an `if` that ends
/// its block.
struct SpineStep {
  /// The statement, and those that follow it in its block.
  Statements From;
  /// Set for such an `if`, and for `if (...) return;`.
  const clang::Expr *Guard = nullptr;
  bool Returns = false;

  const clang::Stmt *code() const { return From.front(); }
  /// What the step evaluates itself.
  const clang::Stmt *own() const { return Guard ? Guard : code(); }
};

/// It points into itself, for bodies that are no block.
class Spine {
public:
  explicit Spine(const clang::Stmt *Body);
  Spine(const Spine &) = delete;

  std::vector<SpineStep> Steps;

private:
  std::deque<const clang::Stmt *> Bodies;
};

/// Whether \p S is a `return;`, in braces or not.
bool onlyReturns(const clang::Stmt *S);

/// The call in the kernel that leads to \p E, or else its own code.
const clang::Stmt *codeInKernel(const Event &E);

/// Refuses unless \p Run can be copied, and repeated by a loop around it.
Refusal checkRepeatable(Statements Run, DeviceAnalysis &Analysis);

/// Makes each `return` in \p Run end one round of a loop around it.
void continueOnReturn(Statements Run, CodeText &Text);

/// A launch in which each thread stands for several old ones.
struct FewerThreads {
  enum Kind {
    FewerBlocks,
    SmallerBlocks,
    /// Fewer blocks where their number divides evenly, and else the old launch.
    /// The new grid has two layers along z, by which the kernel knows it.
    Layers,
  } Way;
  unsigned Items;

  Variant variant(const llvm::Twine &Summary) const;
  /// Edits the launches. Gives the text for the items that a thread has, and
  /// adds to \p Lines what that needs at the start of the kernel.
  std::string apply(const clang::FunctionDecl *Kernel, std::string &Lines,
                    EditedUnit &Unit, FixBuilder &Fix) const;
  /// The new block's place along x. It binds tightly, and "{0}" marks where a
  /// cast goes.
  const char *block() const {
    return Way == Layers ? "({0}blockIdx.z * gridDim.x + blockIdx.x)"
                         : "{0}blockIdx.x";
  }
  static FewerThreads of(const Variant &Chosen) {
    return {Kind(Chosen.Values[1]), unsigned(Chosen.Values[0])};
  }
};

/// The ways in which new threads can cover exactly the old ones' work.
std::vector<FewerThreads> fewerThreads(const clang::FunctionDecl *Kernel,
                                       unsigned Items,
                                       DeviceAnalysis &Analysis);

/// Whether the compiler must repeat \p Load after one of the kernel's stores.
bool mayBeOverwritten(const Event &Load, const KernelModel &Model);

/// A name for the values of \p Place: "in_items" for `in[i]`.
std::string nameForItems(const clang::Expr *Place, FixBuilder &Fix);

} // namespace warplint
