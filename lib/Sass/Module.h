//===- The kernels of a cubin, read from nvdisasm's text ------------------===//
#pragma once

#include "Core/KernelSummary.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace warplint::sass {

/// The options that make nvdisasm print what readModule needs.
inline constexpr const char *DisassemblerOptions[] = {"-gi", "-hex"};

/// Ends the name of a copy of a function, followed by the copy's number. The
/// name that an assert would print is compared without it.
inline constexpr llvm::StringLiteral CopyMark = "_warplint_copy";

struct SourceLine {
  /// An index into Module::Files.
  unsigned File = 0;
  unsigned Line = 0;
};

struct Instruction {
  /// "@P0 IMAD.WIDE R2, R3, 0x4, R2".
  std::string Text;
  bool InLoop = false;
  /// An index into Module::Chains.
  unsigned Chain = 0;
};

/// "IMAD" for "@P0 IMAD.WIDE R2, R3, 0x4, R2".
llvm::StringRef opcodeOf(llvm::StringRef Text);

struct Kernel {
  std::string Symbol;
  /// Its own, then those of the functions that it calls, without padding.
  std::vector<Instruction> Instructions;
  KernelResources Uses;
  /// The functions that it calls and that have sections of their own.
  std::vector<std::string> Callees;
  /// Equal for two kernels only if their instructions, operands and scheduling
  /// are, along with all code and data that they refer to. Names that the
  /// compiler made up, and the rest of the cubin, play no part.
  std::string Identity;
};

struct Module {
  std::vector<Kernel> Kernels;
  std::vector<std::string> Files;
  /// A source line, then the calls that it was inlined at. The first is empty.
  std::vector<std::vector<SourceLine>> Chains = {{}};
};

/// The file and line of the kernel's own code that its first instruction comes
/// from. The file is empty if the cubin does not say.
std::pair<llvm::StringRef, unsigned> placeOf(const Kernel &K,
                                             const Module &Cubin);

/// Refuses text that it does not fully understand, so that a new format cannot
/// make different kernels look alike.
llvm::Expected<Module> readModule(llvm::StringRef Disassembly);

/// Takes each kernel's spills, stack and shared memory from what `ptxas -v`
/// printed.
void readResources(llvm::StringRef PtxasLog, Module &Cubin,
                   bool CalleesStandAlone = false);

} // namespace warplint::sass
