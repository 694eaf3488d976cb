#include "Sass/Module.h"
#include "Sass/Listing.h"
#include "Support/Error.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace warplint::sass {

StringRef opcodeOf(StringRef Text) {
  Text = Text.ltrim("{ ");
  if (Text.starts_with("@"))
    Text = Text.split(' ').second.ltrim();
  return Text.take_while([](char C) { return isAlnum(C) || C == '_'; });
}

std::pair<StringRef, unsigned> placeOf(const Kernel &K, const Module &Cubin) {
  const std::vector<SourceLine> &Chain =
      Cubin.Chains[K.Instructions.front().Chain];
  if (Chain.empty())
    return {};
  return {Cubin.Files[Chain.back().File], Chain.back().Line};
}

/// A section ends with a jump to itself and enough NOPs to align the next.
static ArrayRef<Statement> withoutPadding(ArrayRef<Statement> All) {
  while (!All.empty() && (All.back().Kind != Statement::Code ||
                          opcodeOf(All.back().Text) == "NOP"))
    All = All.drop_back();
  if (All.size() >= 2 &&
      All.back().Text == ("BRA `(" + All.drop_back().back().Text + ")").str())
    All = All.drop_back();
  return All;
}

static void addInstructions(const Block &Function, Kernel &Result) {
  std::vector<bool> InLoop = findLoops(Function);
  for (auto [Index, S] : enumerate(withoutPadding(Function.Statements)))
    if (S.Kind == Statement::Code)
      Result.Instructions.push_back({S.Text.str(), InLoop[Index], S.Chain});
}

Expected<Module> readModule(StringRef Disassembly) {
  Module Result;
  Expected<Listing> Cubin = readListing(Disassembly, Result);
  if (!Cubin)
    return Cubin.takeError();
  for (const Block &Entry : Cubin->Blocks) {
    if (!Entry.IsKernel)
      continue;
    Closure Whole = closureOf(*Cubin, Entry);
    Kernel &Added = Result.Kernels.emplace_back();
    Added.Symbol = Entry.Name;
    Added.Uses.Registers = Cubin->Registers.lookup(Entry.Name);
    Added.Uses.StackBytes = Cubin->StackBytes.lookup(Entry.Name);
    Added.Identity = std::move(Whole.Identity);
    for (const Block *Function : Whole.Functions) {
      addInstructions(*Function, Added);
      if (!Function->IsKernel)
        Added.Callees.push_back(Function->Name.str());
    }
    if (Added.Instructions.empty())
      return makeError("nvdisasm's output has no instructions for '" +
                       Entry.Name + "'");
  }
  return Result;
}

/// The number before \p Unit in \p Line, or 0.
static unsigned amountOf(StringRef Line, StringRef Unit) {
  unsigned Amount = 0;
  if (size_t End = Line.find(Unit); End != StringRef::npos)
    to_integer(Line.take_front(End).rtrim().rsplit(' ').second, Amount, 10);
  return Amount;
}

// ptxas info    : Function properties for _Z4blurPf
//     16 bytes stack frame, 8 bytes spill stores, 12 bytes spill loads
// ptxas info    : Used 8 registers, 48 bytes cumulative stack size, 4 bytes
// smem
void readResources(StringRef PtxasLog, Module &Cubin, bool CalleesStandAlone) {
  StringMap<KernelResources *> ByName;
  for (Kernel &Each : Cubin.Kernels)
    ByName[Each.Symbol] = &Each.Uses;
  StringMap<unsigned> SpillsOfCallees;
  KernelResources *Uses = nullptr;
  StringRef Function;
  for (StringRef Line : split(PtxasLog, '\n')) {
    if (StringRef Name = Line.split("Function properties for ").second.trim();
        !Name.empty()) {
      Function = Name;
      Uses = ByName.contains(Name) ? ByName[Name] : Uses;
    }
    unsigned Spills = amountOf(Line, "bytes spill stores");
    if (!Uses || !ByName.contains(Function)) {
      SpillsOfCallees[Function] += Spills;
      // Without -rdc or -G, a kernel is followed by its own copies of its
      // callees.
      if (Uses && !CalleesStandAlone)
        Uses->SpillBytes += Spills;
      continue;
    }
    Uses->SpillBytes += Spills;
    Uses->SharedBytes += amountOf(Line, "bytes smem");
    Uses->StackBytes =
        std::max({Uses->StackBytes, amountOf(Line, "bytes stack frame"),
                  amountOf(Line, "bytes cumulative stack size")});
  }
  for (Kernel &Each : Cubin.Kernels)
    for (const std::string &Callee : Each.Callees)
      Each.Uses.SpillBytes += SpillsOfCallees.lookup(Callee);
}

} // namespace warplint::sass
