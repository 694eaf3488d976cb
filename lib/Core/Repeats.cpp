#include "Core/Repeats.h"
#include "llvm/ADT/STLExtras.h"
#include <map>

using namespace llvm;

namespace warplint {

void foldRepeats(std::vector<Finding> &Findings) {
  std::vector<Finding *> Warnings;
  for (Finding &F : Findings)
    if (F.Level == Severity::Warning && F.MayRepeat)
      Warnings.push_back(&F);
  stable_sort(Warnings, [](const Finding *A, const Finding *B) {
    return std::pair(A->Members.size(), A->LoopDepth) >
           std::pair(B->Members.size(), B->LoopDepth);
  });
  using Key = std::array<StringRef, 4>;
  std::map<Key, unsigned> LeadLines;
  for (Finding *F : Warnings) {
    unsigned &InFunction = LeadLines[{F->Check, F->File, F->Function}];
    unsigned &InCopy = LeadLines[{F->Check, F->File, F->Message, F->Tokens}];
    F->Repeats = InFunction ? InFunction : InCopy;
    if (F->Repeats)
      F->Level = Severity::Note;
    for (unsigned *Lead : {&InFunction, &InCopy})
      if (!*Lead)
        *Lead = F->Repeats ? F->Repeats : F->Line;
  }
}

void unfoldRepeats(std::vector<Finding> &Findings) {
  for (Finding &F : Findings) {
    F.Level = F.ownLevel();
    F.Repeats = 0;
  }
}

} // namespace warplint
