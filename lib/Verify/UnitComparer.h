#pragma once

#include "Core/TimingPlan.h"
#include "Verify/Copies.h"
#include "Verify/UnitCompiler.h"
#include "llvm/Support/ThreadPool.h"
#include <mutex>

namespace warplint {

/// One or more fixes, applied together.
struct CodeVariant {
  std::vector<Edit> Edits;
  /// The main files of the commands to compile it with.
  std::set<std::string> Units;
  /// The lines that the findings point at.
  std::vector<sass::LineRange> Lines;
  /// Whether outputs must match bit for bit.
  bool Exact = true;
  /// Whether to leave out the edits in host functions, so that the rest can be
  /// compiled as copies. Whoever keeps such a variant must compile it in full.
  bool DeviceCodeOnly = false;
  std::vector<LaunchChange> Launches;
  std::vector<Condition> Conditions;

  const LaunchChange *launchOf(llvm::StringRef Symbol) const;
};

/// A kernel before and after a variant's edits.
struct KernelPair {
  SassChange Change;
  Trial Cubins;
  /// The file that defines the kernel.
  std::string File;
  /// Equal for pairs that need only one timing.
  std::string Key;
};

struct UnitOutcome {
  /// Why nothing could be compared.
  std::string Problem;
  /// The kernels that change, or that hold the edited code.
  std::vector<KernelPair> Kernels;
  /// Why Kernels may be incomplete.
  std::string Caveat;
};

/// Compares variants of one translation unit, on one architecture, with as few
/// compiles as it can. Tools run on \p Workers, which must not be the pool that
/// calls these methods.
class UnitComparer {
public:
  UnitComparer(UnitCompiler Compiler, const FileContents &Unsaved,
               llvm::ArrayRef<FileOutline> Outlines, bool ForTiming,
               llvm::ThreadPoolInterface &Workers)
      : Compiler(std::move(Compiler)), Unsaved(Unsaved), Outlines(Outlines),
        ForTiming(ForTiming), Workers(Workers) {}

  const UnitCompiler &compiler() const { return Compiler; }

  /// Compiles the original once. Returns its relocatable cubin, if it has one.
  std::string compileOriginal();
  /// Under -rdc, the relocatable cubins of the program's other units.
  void setLinkPartners(std::vector<std::string> Cubins) {
    LinkPartners = std::move(Cubins);
  }

  /// Compiles, links and disassembles the original, once.
  llvm::Error readOriginal();
  /// Null unless readOriginal has succeeded.
  const Build *originalIfRead() const { return Outline ? &*Original : nullptr; }
  /// Builds the unit as the original was, but from other contents. The include
  /// search finds \p MoreFiles too.
  llvm::Expected<Build> build(llvm::Expected<FileContents> Edited,
                              llvm::ArrayRef<std::string> MoreFiles = {}) const;
  llvm::StringRef linkCaveat() const { return LinkCaveat; }

  std::vector<UnitOutcome>
  compare(llvm::ArrayRef<const CodeVariant *> Variants);

private:
  struct Task {
    const CodeVariant *Fixes = nullptr;
    Reach Affected;
    std::optional<UnitOutcome> Outcome;
    /// Whether some instruction comes from the edited lines.
    bool HasCode = false;

    bool changesNothing() const;
  };
  using Tasks = llvm::ArrayRef<Task *>;

  void linkOriginal();
  llvm::Error link(Build &Version) const;
  size_t batchSize(Tasks All) const;
  bool compareCopies(Tasks Batch);
  void compareInBatches(Tasks Batch);
  void confirmUnchanged(Tasks Batch);
  void compareAlone(Task &Work);
  void dropSkipped(llvm::MutableArrayRef<Task> All);
  void pairKernels(Task &Work, const Build &After,
                   const llvm::StringMap<const sass::Kernel *> &Versions);
  void addUnfused(Tasks Batch, const Build &After);
  std::string unfusedCubin(const Build &Version) const;

  UnitCompiler Compiler;
  const FileContents &Unsaved;
  llvm::ArrayRef<FileOutline> Outlines;
  bool ForTiming;
  llvm::ThreadPoolInterface &Workers;
  std::vector<std::string> LinkPartners;
  bool IsLinked = true;
  std::string LinkCaveat;

  std::optional<Build> Original;
  std::string OriginalProblem;
  /// The stableName of each of the original's kernels.
  std::vector<std::string> KernelNames;
  FileContents Files;
  std::optional<CodeOutline> Outline;
  std::once_flag UnfusedOnce;
  std::string UnfusedOriginal;
};

} // namespace warplint
