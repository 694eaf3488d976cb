#include "Frontend/ProjectEvidence.h"
#include "Project/SourceTree.h"
#include "Project/UseIndex.h"
#include "Support/Text.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace warplint {

/// A project with more source text than this is not searched.
static constexpr uint64_t MaxSearchedBytes = 64 << 20;

/// Empty unless all of the project could be read.
static UseIndex indexOf(StringRef Root, SourceTree &Tree) {
  if (Tree.isShared(Root))
    return {};
  SourceTree::Listing Found = Tree.filesIn(Root, UseIndex::takes);
  uint64_t Bytes = 0;
  for (const std::string &File : Found.Files)
    if (uint64_t Size = 0; !sys::fs::file_size(File, Size))
      Bytes += Size;
  UseIndex Index;
  if (!Found.Failures.empty() || Bytes > MaxSearchedBytes)
    return Index;
  for (const std::string &File : Found.Files) {
    std::optional<std::string> Text =
        expectedToOptional(readText(File, MaxSearchedBytes));
    if (Text)
      Index.add(File, *Text);
    else if (isFile(File))
      return {};
  }
  return Index;
}

static bool hasOnlyBlockingStreams(const UseIndex &Index) {
  static constexpr StringLiteral Unordered[] = {
      "cudaStreamNonBlocking",  "CU_STREAM_NON_BLOCKING",
      "cudaStreamPerThread",    "CUDA_API_PER_THREAD_DEFAULT_STREAM",
      "cudaStreamBeginCapture", "getCurrentCUDAStream"};
  return (Index.mentions("cudaStreamCreate") ||
          Index.mentions("cuStreamCreate")) &&
         none_of(Unordered,
                 [&](StringRef Name) { return Index.mentions(Name); });
}

/// Why \p F matters little in this project, or "".
static std::string doubtAbout(const Finding &F, const UseIndex &Index) {
  if (F.Check == "cuda-wrong-stream" && hasOnlyBlockingStreams(Index))
    return "the streams that this project creates do wait for it";
  StringRef Function = F.Function;
  StringRef Head =
      Index.unusedHeadOf(F.File, Function.substr(Function.rfind(':') + 1));
  return Head.empty() ? ""
                      : ("nothing in the project uses '" + Head + "'").str();
}

void weighByProject(ArrayRef<Finding *> Warnings, const Project &Inputs) {
  SourceTree Tree;
  Tree.declareProjects(Inputs.Request.Inputs);
  StringMap<std::vector<Finding *>> ByRoot;
  for (Finding *F : Warnings)
    ByRoot[Tree.rootOf(sys::path::parent_path(F->Units.front()))].push_back(F);
  for (const auto &[Root, Findings] : ByRoot) {
    UseIndex Index = indexOf(Root, Tree);
    for (Finding *F : Findings)
      if (std::string Doubt = doubtAbout(*F, Index); !Doubt.empty())
        F->lower(Doubt);
  }
}

} // namespace warplint
