#pragma once

#include "Analysis/Trace/Trace.h"
#include "llvm/ADT/DenseSet.h"

namespace warplint::trace {

struct Setting;

/// The traces of one unit, each made when it is first asked for.
class Traces {
public:
  explicit Traces(DeviceAnalysis &Analysis);
  ~Traces();

  /// The runs of the host functions that lead to launches and allocations.
  const std::deque<Trace> &onHost();
  /// The first and the last block of a few distinct launches of \p Kernel, or a
  /// guessed block if none is seen. Of a template with many instances, only a
  /// sample has any.
  llvm::ArrayRef<const Trace *> of(const clang::FunctionDecl *Kernel);
  /// Another block of the same launch.
  const Trace &inBlock(const Trace &Like, BlockIndex Index);
  /// The same launch as it would run if it surely had \p Block.
  const Trace &withBlock(const Trace &Like, Shape Block);
  /// The last block of a launch that is made from one of the unit's, and has a
  /// known block.
  const Trace &lastBlockOf(Launch Sample, Shape Block);
  /// The blocks that follow the first along each axis that has more than one,
  /// or may have. Empty unless \p First is the first block.
  std::vector<const Trace *> neighboursOf(const Trace &First);
  /// The traces of the kernels that reach \p Function. Empty if some launch or
  /// some part of one was left out.
  std::vector<const Trace *> allReaching(const clang::FunctionDecl *Function);

private:
  struct Runs {
    std::vector<const Trace *> Blocks;
    bool HasAllLaunches = true;
  };

  void findLeadsToDevice();
  void sampleKernels();
  void runLaunches(const clang::FunctionDecl *Kernel, Runs &Into);
  const Trace &runFirstBlock(const Launch &Of);
  const Trace &run(const Launch &Of, Shape Block, bool IsGuessed,
                   BlockIndex Index);

  DeviceAnalysis &Analysis;
  std::unique_ptr<Setting> Unit;
  std::optional<std::deque<Trace>> HostRuns;
  std::deque<Trace> KernelRuns;
  std::deque<Launch> MadeUp;
  /// The host functions that launch or allocate, or call one that does.
  std::vector<const clang::FunctionDecl *> HostFunctions;
  llvm::DenseSet<const clang::FunctionDecl *> Called;
  llvm::DenseMap<const clang::FunctionDecl *, std::vector<const Launch *>>
      Launches;
  std::optional<llvm::DenseSet<const clang::FunctionDecl *>> Sample;
  std::map<const clang::FunctionDecl *, Runs> ByKernel;
  std::map<std::pair<const Launch *, BlockIndex>, const Trace *> ByBlock;
};

/// The first of \p Among whose access lies outside its object, if the object's
/// size and that address are known.
std::optional<unsigned> firstOutside(const Event &Access, const Threads &Among);

} // namespace warplint::trace
