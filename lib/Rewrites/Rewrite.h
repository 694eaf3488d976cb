#pragma once

#include "Analysis/ThreadMap.h"
#include "Edit/EditedUnit.h"
#include "Edit/FixBuilder.h"
#include "llvm/Support/FormatVariadic.h"

namespace warplint {

/// One form of a rewrite, for the GPU to judge.
struct Variant {
  /// "block=128". It must mean the same in all instances of a template.
  std::string Key;
  /// One line that says what changes.
  std::string Summary;
  /// For the rewrite's own use.
  llvm::SmallVector<int64_t, 3> Values;
};

/// Why a rewrite is not legal, or nothing if it is. It completes "not tried,
/// because ...", and may call the kernel "it".
using Refusal = std::optional<std::string>;

/// What a rewrite works on.
struct RewriteTarget {
  /// A definition, and no template's pattern.
  const clang::FunctionDecl *Kernel;
  EditedUnit &Unit;
};

/// Another form of a whole kernel, which is legal and may be faster. There is
/// one object for each instance of the kernel. A variant is offered if all
/// instances have it and ask for the same edits.
class Rewrite {
public:
  explicit Rewrite(const RewriteTarget &Target);
  virtual ~Rewrite() = default;

  /// Whether it is legal whatever the model has left out.
  virtual bool allowsGap() const { return false; }
  /// Called first. It may keep what it finds.
  virtual Refusal checkLegality() = 0;
  /// The best guess first. The first six that can be written are offered.
  virtual std::vector<Variant> variants() = 0;
  /// \p Fix starts in the kernel's body. Its only conditions may be Rounding,
  /// SumOrder, and NoOverlap with parameters.
  virtual void edit(const Variant &Chosen, FixBuilder &Fix) = 0;

protected:
  const ThreadMap &threads() const { return threadMapOf(Kernel, Analysis); }
  const KernelLaunches &launches() const {
    return launchSitesOf(Kernel, Analysis);
  }
  const clang::CompoundStmt *body() const;
  /// Refuses unless this unit launches the kernel, and only in sight.
  Refusal checkLaunchesAreSeen() const;
  /// Whether a launch does, so that there may be no room for more.
  bool asksForSharedMemory() const;

  const clang::FunctionDecl *Kernel;
  EditedUnit &Unit;
  DeviceAnalysis &Analysis;
  clang::ASTContext &Context;
  const KernelModel &Model;
};

struct RegisteredRewrite {
  /// "block-size". Its findings are named "rewrite-block-size".
  llvm::StringRef Name;
  /// The finding's message: "another block size".
  llvm::StringRef Description;
  std::unique_ptr<Rewrite> (*Create)(const RewriteTarget &);
};

/// Every rewrite that is linked in, in no particular order.
std::vector<RegisteredRewrite> &rewriteRegistry();

/// `RegisterRewrite<MyRewrite> Entry("my-rewrite", "what it tries");` makes a
/// rewrite known.
template <class RewriteType> struct RegisterRewrite {
  RegisterRewrite(llvm::StringRef Name, llvm::StringRef Description) {
    rewriteRegistry().push_back(
        {Name, Description,
         [](const RewriteTarget &Target) -> std::unique_ptr<Rewrite> {
           return std::make_unique<RewriteType>(Target);
         }});
  }
};

} // namespace warplint
