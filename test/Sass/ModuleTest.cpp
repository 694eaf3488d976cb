#include "Core/LaunchChange.h"
#include "Core/Symbols.h"
#include "Sass/Compare.h"
#include "Support/Errors.h"
#include "Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest.h"
#include <random>

using namespace llvm;

namespace warplint::sass {
namespace {

const std::string &sample() {
  static const std::string Text = cantFail(readFile("Inputs/sample.sass"));
  return Text;
}

std::string replaced(StringRef Text, StringRef Old, StringRef New) {
  EXPECT_TRUE(Text.contains(Old)) << Old.str();
  SmallVector<StringRef> Parts;
  Text.split(Parts, Old);
  return join(Parts, New);
}

Kernel kernelNamed(const Module &Cubin, StringRef Name) {
  for (const Kernel &Each : Cubin.Kernels)
    if (sourceName(Each.Symbol) == Name)
      return Each;
  ADD_FAILURE() << "no kernel " << Name.str();
  return {};
}

std::string identityOf(StringRef Text, StringRef Name = "sum") {
  return kernelNamed(cantFail(readModule(Text)), Name).Identity;
}

/// A kernel "k" with these lines, each a label or an instruction.
std::string kernelText(ArrayRef<StringRef> Lines) {
  std::string Text = ".section .text.k,\"ax\"\n.other k,@\"STO_CUDA_ENTRY\"\n";
  for (StringRef Line : Lines)
    Text +=
        (Line.ends_with(":") ? Line : "/*0000*/ " + Line + " ;").str() + "\n";
  return Text;
}

std::string loopsOf(ArrayRef<StringRef> Lines) {
  Module Cubin = cantFail(readModule(kernelText(Lines)));
  std::string Marks;
  for (const Instruction &Each : Cubin.Kernels[0].Instructions)
    Marks += Each.InLoop ? 'L' : '-';
  return Marks;
}

TEST(Module, ReadsKernelsAndRegisters) {
  Module Cubin = cantFail(readModule(sample()));
  ASSERT_EQ(Cubin.Kernels.size(), 2u);
  Kernel Clear = kernelNamed(Cubin, "clear");
  EXPECT_EQ(Clear.Uses.Registers, 6u);
  ASSERT_EQ(Clear.Instructions.size(), 5u);
  EXPECT_EQ(Clear.Instructions.back().Text, "EXIT");
}

TEST(Module, FollowsInlineChains) {
  Module Cubin = cantFail(readModule(sample()));
  Kernel Sum = kernelNamed(Cubin, "sum");
  auto OpcodesAt = [&](unsigned Line) {
    LineFilter Filter(Cubin, LineRange{"/src/sample.cu", Line, Line});
    std::string Opcodes;
    for (const Instruction &Each : Sum.Instructions)
      if (Filter.matches(Each))
        Opcodes += opcodeOf(Each.Text).str() + (Each.InLoop ? "* " : " ");
    return Opcodes;
  };
  EXPECT_EQ(OpcodesAt(15), "EXIT ");
  EXPECT_TRUE(StringRef(OpcodesAt(14)).contains("FFMA* "));
  EXPECT_EQ(OpcodesAt(18), "");

  Cubin = cantFail(
      readModule(kernelText({}) +
                 "//## File \"a.h\", line 8 inlined at \"a.cu\", line 3\n"
                 "//## File \"a.cu\", line 3\n/*0000*/ FMUL R0, R0, 2 ;\n"));
  for (const LineRange &Range : {LineRange{"a.h", 8, 8}, {"a.cu", 3, 3}})
    EXPECT_TRUE(LineFilter(Cubin, Range).matchesAny(Cubin.Kernels[0]));
  EXPECT_FALSE(
      LineFilter(Cubin, LineRange{"a.cu", 8, 8}).matchesAny(Cubin.Kernels[0]));
}

TEST(Module, FindsLoopsByControlFlow) {
  EXPECT_EQ(loopsOf({"MOV R0, RZ", "a:", "IADD3 R0", "@P0 BRA `(a)", "EXIT",
                     "b:", "BRA `(b)", "NOP"}),
            "-LL-");
  EXPECT_EQ(loopsOf({"a:", "BRA.U UP0, `(b)", "BRA `(a)", "b:", "EXIT"}),
            "LL-");
  // A rare path that rejoins earlier code is no loop.
  EXPECT_EQ(loopsOf({"@P0 BRA `(rare)", "back:", "EXIT", "rare:", "MUFU.RCP R0",
                     "BRA `(back)"}),
            "----");
}

TEST(Module, IdentityIgnoresWhatTheCompilerNames) {
  std::string Original = identityOf(sample());
  EXPECT_EQ(identityOf(replaced(sample(), ".L_x_", ".L_x_7")), Original);
  EXPECT_EQ(identityOf(replaced(sample(), ", line 1", ", line 9")), Original);
  EXPECT_EQ(identityOf(replaced(sample(), "_Z3sum", "_Z3add"), "add"),
            Original);
}

TEST(Module, IdentitySeesAllThatAKernelUses) {
  std::pair<StringRef, StringRef> Changes[] = {
      {"FFMA R", "FFMA.RZ R"},
      {"c[0x3][0x4]", "c[0x3][0x0]"},
      {"0x80, 0x3f, 0x00, 0x00, 0x00, 0x40",
       "0x80, 0x3f, 0x00, 0x00, 0x00, 0x41"},
      {"0x03, 0x00, 0x00, 0x00", "0x04, 0x00, 0x00, 0x00"},
      {"calls", "other"},
      {".zero\t\t1152", ".zero\t\t1156"},
      {"/* 0x000f", "/* 0x001f"}};
  for (auto [Old, New] : Changes)
    EXPECT_NE(identityOf(replaced(sample(), Old, New)), identityOf(sample()))
        << Old.str();
  EXPECT_EQ(identityOf(replaced(sample(), "calls", "other"), "clear"),
            identityOf(sample(), "clear"));
}

TEST(Module, IdentityLooksThroughTheAddressTable) {
  auto Identity = [](StringRef Table, ArrayRef<StringRef> Code) {
    return identityOf((".section .nv.constant4,\"a\"\n" + Table).str() +
                          kernelText(Code),
                      "k");
  };
  StringRef AB = "/*0000*/ .dword a\n/*0008*/ .dword b\n";
  StringRef BA = "/*0000*/ .dword b\n/*0008*/ .dword a\n";
  EXPECT_EQ(Identity(AB, {"LDC R2, c[0x4][0x8]"}),
            Identity(BA, {"LDC R2, c[0x4][RZ]"}));
  EXPECT_NE(Identity(AB, {"LDC R2, c[0x4][0x8]"}),
            Identity(BA, {"LDC R2, c[0x4][0x8]"}));
  EXPECT_EQ(Identity(AB, {"MOV R0, 0x8", "LDC R2, c[0x4][R0]"}),
            Identity(BA, {"MOV R0, 0x0", "LDC R2, c[0x4][R0]"}));
  // Where the slot is unknown, the whole table counts.
  EXPECT_NE(Identity(AB, {"LDC R2, c[0x4][R0]"}),
            Identity(BA, {"LDC R2, c[0x4][R0]"}));
}

TEST(Module, IncludesCalledFunctions) {
  auto WithCallee = [](StringRef Instruction) {
    return kernelText({"CALL.ABS.NOINC `(f)"}) +
           (".section .text.f,\"ax\"\nf:\n/*0000*/ " + Instruction + " ;")
               .str();
  };
  EXPECT_NE(identityOf(WithCallee("FADD"), "k"),
            identityOf(WithCallee("DADD"), "k"));
  Module Before = cantFail(readModule(WithCallee("DADD")));
  Module After = cantFail(readModule(WithCallee("FADD")));
  SassChange Change = compareKernels(Before.Kernels[0], {Before, {}},
                                     After.Kernels[0], {After, {}});
  ASSERT_EQ(Change.Opcodes.size(), 2u);
  EXPECT_EQ(Change.Opcodes[0].Opcode, "DADD");
  EXPECT_EQ(Change.Opcodes[0].OutsideLoops, -1);
  EXPECT_EQ(Change.Opcodes[1].OutsideLoops, 1);
}

TEST(Module, ReadsSpills) {
  Module Cubin = cantFail(readModule(kernelText({"EXIT"})));
  readResources("ptxas info    : Function properties for k\n    16 bytes stack "
                "frame, 8 bytes spill stores, 12 bytes spill loads\n",
                Cubin);
  EXPECT_EQ(Cubin.Kernels[0].Uses.SpillBytes, 8u);
  EXPECT_EQ(Cubin.Kernels[0].Uses.StackBytes, 16u);
}

TEST(Module, GivesNoSpillsToAKernelWithoutAName) {
  Module Cubin = cantFail(readModule(kernelText({"EXIT"})));
  Cubin.Kernels[0].Symbol.clear();
  readResources("8 bytes spill stores\n", Cubin);
  EXPECT_EQ(Cubin.Kernels[0].Uses.SpillBytes, 0u);
}

TEST(Module, RefusesWhatItDoesNotUnderstand) {
  EXPECT_TRUE(failsWith(readModule(""), "no sections"));
  EXPECT_TRUE(failsWith(readModule(kernelText({})), "no instructions"));
  EXPECT_TRUE(failsWith(readModule(kernelText({}) + "0010 FADD R0, R1"),
                        "cannot read line 3"));
}

TEST(Module, SurvivesDamagedText) {
  std::mt19937 Random(1);
  unsigned Read = 0;
  for (int Round = 0; Round < 300; ++Round) {
    std::string Text = sample();
    for (int Cut = 0; Cut < 4; ++Cut) {
      std::string Piece = Text.substr(Random() % Text.size(), Random() % 40);
      Text.replace(Random() % Text.size(), Random() % 40, Piece);
      Text[Random() % Text.size()] = char(Random());
    }
    std::optional<Module> Cubin = expectedToOptional(readModule(Text));
    if (!Cubin)
      continue;
    ++Read;
    LineFilter All(*Cubin, LineRange{"/src/sample.cu", 1, 99});
    for (const Kernel &Each : Cubin->Kernels)
      EXPECT_TRUE(compareKernels(Each, All, Each, All).Identical);
  }
  EXPECT_GT(Read, 30u);
}

TEST(Symbols, NamesDoNotDependOnTheBuild) {
  for (StringRef Symbol :
       {"_ZN12_GLOBAL__N_14blurEPf",
        "_ZN32_GLOBAL__N__f8d4415b_4_a_cu_coef4blurEPf",
        "__nv_static_21__f8d4415b_4_a_cu_coef__ZN32_GLOBAL__N__f8d4415b_4_a_cu_"
        "coef4blurEPf"}) {
    EXPECT_EQ(stableName(Symbol), "(anonymous namespace)::blur(float*)");
    EXPECT_EQ(sourceName(Symbol), "blur");
  }
  EXPECT_EQ(stableName("_ZN30_INTERNAL_f8d4415b_4_a_cu_coef3farEf"),
            "far(float)");
  EXPECT_EQ(sourceName("_ZN2ns2tkIdLi3EEEvPT_"), "ns::tk<double, 3>");
  EXPECT_EQ(stableName("f"), "f");
  EXPECT_EQ(stableName("__nv_static_99_x"), "__nv_static_99_x");
}

TEST(Symbols, OverloadsOfATemplateAreToldApart) {
  // Thrust's namespace holds the architecture, so it differs between builds.
  auto Kernel = [](StringRef Scalars, StringRef Arch) {
    return ("_Z1kIfEv" + Scalars + "PN6thrust5SM_" + Arch + "4pairIT_iEE")
        .str();
  };
  LaunchChange Change;
  Change.Kernels = {Kernel("i", "75")};
  EXPECT_TRUE(Change.appliesTo(Kernel("i", "90")));
  EXPECT_FALSE(Change.appliesTo(Kernel("b", "90")));
  EXPECT_FALSE(Change.appliesTo(Kernel("ii", "75")));
}

} // namespace
} // namespace warplint::sass
