//===- nvdisasm's text, split into code and data --------------------------===//
#pragma once

#include "Sass/Module.h"
#include "llvm/ADT/StringMap.h"
#include <map>

namespace warplint::sass {

/// A label, an instruction or a data directive.
struct Statement {
  enum KindType { Label, Code, Data };
  KindType Kind = Data;
  llvm::StringRef Text;
  /// The half of an instruction's encoding that says how it is scheduled.
  llvm::StringRef Control;
  unsigned Chain = 0;
};

/// A function's section, another section, or one variable.
struct Block {
  llvm::StringRef Name;
  bool IsFunction = false;
  bool IsKernel = false;
  std::vector<Statement> Statements;
};

/// Refers to the text that it was read from.
struct Listing {
  std::vector<Block> Blocks;
  /// The block that defines each label, symbol and section.
  llvm::StringMap<size_t> BlockOf;
  llvm::StringMap<unsigned> Registers;
  /// With the frames of the functions that a kernel calls.
  llvm::StringMap<unsigned> StackBytes;
  /// What each kernel demands of its launches, such as a largest block.
  llvm::StringMap<std::string> LaunchRules;
  /// The symbol whose address lies at each offset of constant bank 4.
  std::map<uint64_t, llvm::StringRef> AddressTable;
  /// The functions whose address is taken, but for kernels.
  std::vector<const Block *> PointedTo;

  const Block *find(llvm::StringRef Name) const;
};

/// Adds the line table's files and chains to \p Lines.
llvm::Expected<Listing> readListing(llvm::StringRef Disassembly, Module &Lines);

/// Calls \p Visit with the names in a statement that may be symbols or labels.
void forEachName(const Statement &S,
                 llvm::function_ref<void(llvm::StringRef)> Visit);

struct Closure {
  std::string Identity;
  /// The kernel, then the functions that it can call.
  std::vector<const Block *> Functions;
};

/// Follows everything that \p Kernel refers to.
Closure closureOf(const Listing &Cubin, const Block &Kernel);

/// For each statement of \p Function, whether control can come back to it.
std::vector<bool> findLoops(const Block &Function);

} // namespace warplint::sass
