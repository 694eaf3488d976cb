#include "Verify/Copies.h"
#include "Core/Patch.h"
#include "Verify/Samples.h"
#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest.h"
#include <random>

using namespace llvm;

namespace warplint {
namespace {

constexpr StringLiteral Program = R"(#define DEVICE __device__ inline
#define HALF(x) ((x) * 0.5)
DEVICE float half(float x) { return HALF(x); }
struct Cell { DEVICE float get() { return 0.25; } };
DEVICE float2 operator*(float2 a, float b) { return {a.x * b, 0.125}; }
DEVICE float third(float x) { return x * 0.33; }
__device__ auto pointer = third;
DEVICE float tenth(float x) { return x * 0.1; }
__global__ void a(float *p) { *p = half(*p) + 2.0; }
__global__ void b(Cell *p) { p->half = p->get(); }
void host() { half(1); run([] __device__ { tenth(1); }); }
)";

const FileOutline ProgramOutline = outlineByLine(
    "/a.cu", Program, "MDEVICE MHALF Dhalf RCell O Dthird ? Dtenth Ka Kb ?");

std::string kernelsReachedBy(StringRef Literal) {
  FileContents Files = {{"/a.cu", Program.str()}};
  Reach Affected = CodeOutline(Files, ProgramOutline)
                       .reachOf(Edit{"/a.cu", unsigned(Program.find(Literal)),
                                     unsigned(Literal.size()), "1"});
  return Affected.CanCopy ? join(Affected.Kernels.keys(), " ") : "unknown";
}

TEST(Copies, FollowNamesToKernels) {
  EXPECT_EQ(kernelsReachedBy("2.0"), "a");
  EXPECT_EQ(kernelsReachedBy("0.25"), "b");
  EXPECT_EQ(kernelsReachedBy("0.125"), "unknown");
  EXPECT_EQ(kernelsReachedBy("0.33"), "unknown");
  EXPECT_EQ(kernelsReachedBy("0.1;"), "unknown");
}

TEST(Copies, AreRenamedAndKeepTheirLines) {
  FileContents Files = {{"/a.cu", "__device__ int f() { return 1; }\n"
                                  "__global__ void k(S *s) { s->f = f(); }\n"}};
  CodeOutline Outline(Files, outlineByLine("/a.cu", Files["/a.cu"], "Df Kk"));
  Reach Affected = Outline.reachOf(Edit{"/a.cu", 28, 1, "2"});
  std::string Text =
      cantFail(withCopies(Outline, &Affected, "/a.cu", {}))["/a.cu"];
  for (StringRef Part :
       {"\n#line 1\n__device__ int f_warplint_copy0() { return 1; }\n",
        "\n#line 1\n__device__ int f_warplint_copy1() { return 2; }\n#line 1\n",
        "k_warplint_copy1(S *s) { s->f = f_warplint_copy1(); }\n#line 2\n"})
    EXPECT_TRUE(StringRef(Text).contains(Part)) << Text;

  std::optional<KernelCopy> Copy = identifyCopy("_Z17k_warplint_copy12Pf");
  EXPECT_EQ(Copy->Number, 12u);
  EXPECT_EQ(Copy->Original, "k(float*)");
  EXPECT_FALSE(identifyCopy("_Z1kPf"));
}

TEST(Sources, EditsMoveNoLine) {
  auto Edited = [](unsigned Length, StringRef Replacement) {
    StringRef Source = "a\nb\nc\n";
    return cantFail(applyEdits(
        Source, {keepingLines({"", 2, Length, Replacement.str()}, Source)}));
  };
  EXPECT_EQ(Edited(1, "x; // why\n  y \\\n;"), "a\nx; y ;\nc\n");
  EXPECT_EQ(Edited(3, "x"), "a\nx\\\n\n");
  EXPECT_EQ(Edited(0, "#pragma unroll\n"),
            "a\n#pragma unroll\n\n#line 2\nb\nc\n");
}

TEST(Sources, NewCodeJoinsNoCommentOrDirective) {
  for (std::string Line : {"a; // why", "#include <a>"})
    EXPECT_EQ(keepingLines({"", unsigned(Line.size()), 0, "\nx;"}, Line + "\nb")
                  .Replacement,
              "\nx;\n#line 1\n");
}

TEST(Sources, ADirectiveAfterNewCodeStillStartsItsLine) {
  for (StringRef Source : {"a;\n#pragma unroll\n", "a;\n  # pragma unroll\n"})
    EXPECT_EQ(keepingLines({"", 3, 0, "x;\n"}, Source).Replacement,
              "x;\n\n#line 2\n");
  // In a macro, this is an operator.
  EXPECT_EQ(
      keepingLines({"", 15, 0, "x; \\\n"}, "#define M(a) \\\n#a\n").Replacement,
      "x; ");
}

TEST(Sources, ReadsDependencies) {
  EXPECT_EQ(readDependencies("unit : a.cu \\\n    /x\\ y/b.h\n"),
            (std::vector<std::string>{"a.cu", "/x y/b.h"}));
}

TEST(Copies, SurviveAnyTextAndOutline) {
  std::mt19937 Random(1);
  for (int Round = 0; Round < 500; ++Round) {
    std::string Text = Program.str();
    for (int Cut = 0; Cut < 5; ++Cut)
      Text.replace(
          Random() % Text.size(), Random() % 12,
          std::string(Random() % 3, "{}()<>\"'\\#/*;:\nR"[Random() % 16]));
    FileContents Files = {{"/a.cu", Text}};
    FileOutline Damaged = ProgramOutline;
    Damaged.Declarations[Random() % 11].Offset = Random() % 600;
    Damaged.Declarations[Random() % 11].Length = Random() % 600;
    CodeOutline Outline(Files, Damaged);
    Reach Affected =
        Outline.reachOf(Edit{"/a.cu", unsigned(Random() % Text.size()), 1, ""});
    if (Affected.CanCopy)
      EXPECT_GT(
          cantFail(withCopies(Outline, &Affected, "/a.cu", {}))["/a.cu"].size(),
          Text.size());
  }
}

} // namespace
} // namespace warplint
