//===- What the rewrites of atomics have in common ------------------------===//
#pragma once

#include "Rewrites/CodeText.h"
#include "Rewrites/LaunchShapes.h"
#include "Rewrites/Separation.h"

namespace warplint {

/// Whether \p E is an `atomicInc` whose limit is the largest, so that it
/// adds 1.
bool addsOne(const Event &E);

/// "atomicAdd", also if it addsOne, and so on. Empty for another kind of event.
llvm::StringRef nameOfAtomic(const Event &E);

/// Whether \p E is an atomic function that joins numbers in any order, such as
/// `atomicMax`, and nothing depends on its result.
bool isPlainFold(const Event &E, const KernelModel &Model);
/// The same for `atomicAdd` alone.
bool isPlainSum(const Event &E, const KernelModel &Model);

/// Whether a condition picks one thread of a warp or block to run \p E.
bool isLeftToOneThread(const Event &E);

/// "+", "|", "min" and so on: how the terms of \p Fold are joined.
std::string operatorOf(const Event &Fold, FixBuilder &Fix);
/// "Name += Term" or "Name = min(Name, Term)".
std::string joinInto(llvm::StringRef Name, llvm::StringRef Operator,
                     const llvm::Twine &Term);

class AtomicRewrite : public ShapeRewrite {
protected:
  using ShapeRewrite::ShapeRewrite;

  /// The plain folds whose call is a statement of the kernel itself.
  std::vector<const Event *> ownFolds() const;
  /// Whether \p Fold is plain, and its call is a statement.
  bool isStatement(const Event &Fold, const KernelModel &Owner) const;
  /// The call of the atomic function, or of a helper that only stands for it.
  static const clang::CallExpr *callOf(const Event *Fold);
  /// Adds to \p Folds those \p Others, of another instance of the template,
  /// that this one never runs. All instances then edit the same calls.
  void addSkipped(std::vector<const Event *> &Folds,
                  llvm::ArrayRef<const Event *> Others) const;
  /// Whether nothing else can tell when \p Fold reaches memory, up to the end
  /// of \p Loop or else of the kernel.
  bool canDelay(const Event &Fold, Separation &Apart,
                const Region *Loop = nullptr) const;
  /// Refuses unless all threads can be made to reach the kernel's end together.
  Refusal checkCommonEnd() const;
  /// More static shared memory would lower the most that a launch can ask for.
  /// Static arrays may leave no room either.
  bool mayFillSharedMemory() const;
  /// Puts \p Head at the kernel's start and \p Tail at its end, where threads
  /// that returned early arrive too. Makes the substitutions of \p Text.
  void surroundBody(const llvm::Twine &Head, const llvm::Twine &Tail,
                    const CodeText &Text, FixBuilder &Fix) const;

  /// The text of a part of an atomic's call. What a macro wraps around its
  /// arguments is written out.
  std::string textOf(const clang::Expr *Part, const CodeText &Text,
                     Precedence Needed = Precedence::Comma) const;
  /// The function that takes the joined terms of \p Fold.
  std::string functionOf(const Event *Fold, const CodeText &Text) const;
  std::string termOf(const Event *Fold, const CodeText &Text,
                     Precedence Needed = Precedence::Comma) const;
  std::string typeOf(const Event *Sum, FixBuilder &Fix) const;
  /// The name of the array that \p Sum adds to, for use in new names.
  static std::string stemOf(const Event *Sum);
  /// The thread's number in its block, and how many there are. Both can stand
  /// before `%`. If they assume that blocks are lines, \p Fix records so.
  std::pair<std::string, std::string> rankAndCount(FixBuilder &Fix) const;
  static constexpr llvm::StringLiteral AnyRank =
      "(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))";
  static void noteOrder(const Event *Sum, FixBuilder &Fix);
};

} // namespace warplint
