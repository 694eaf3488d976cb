#include "Frontend/LintFixture.h"

namespace warplint {
namespace {

using CoverageTest = LintFixture;

TEST_F(CoverageTest, HostErrorsCostNothing) {
  Results Run = runOn(R"(using namespace absent;
    Unknown global;
    struct Options { Unknown field; };
    Unknown describe(Unknown argument) { return argument; }
    void call() { undeclared(1); Unknown *p = (Unknown *)0; }
    void mistype() { int x = ; }
    template <class T> __global__ void k(T *o) { *o = __mul24(o[1], o[2]); }
    void launch(int *o) { undeclared(); k<<<1, 32>>>(o); })");
  EXPECT_TRUE(isComplete(Run));
  EXPECT_EQ(places(Run), Strings{"a.cu:7"});
  EXPECT_EQ(Run.Files[0].KernelsRead, 1U);
}

TEST_F(CoverageTest, LostDeviceCodeIsNeverClean) {
  const char *Cases[] = {
      "#include <absent.h>",
      "#error wrong flags",
      "#if 1",
      "__global__ void a(int *o) { *o = undeclared; }",
      "__global__ void a(Unknown *o) {}",
      "__device__ int a() { return 1 +; }",
      "void host(); __device__ void a() { host(); }",
      "struct S { void f(int); }; __device__ void a(S s) { s.f(1); }",
      "typedef Unknown real; __device__ real a(real x) { return x; }",
      ("struct S { Unknown u; }; typedef S T;\n#define U T\n"
       "__device__ void a(U *s) { s->u = 1; }"),
      "const int n = undeclared; __device__ int a() { return n; }",
      "void f() { auto l = [] __device__(int x) { return x + undeclared; }; }",
      "void f() { Unknown<int> u([] __device__(int x) { return x; }); }",
      ("template <class T> __global__ void a(T) {}\n"
       "void f() { a<<<1, 1>>>(undeclared); }"),
      ("template <class T> __global__ void a(T t) { t.absent(); }\n"
       "void f() { a<<<1, 1>>>(1); }"),
      "void unclosed() { if (true) {",
      "void a() {} void f() { a<<<1, 1>>>(); }",
      "void f() { } }",
      "int f( {",
      "this is not C++",
      "static_assert(sizeof(int) == 1, \"\");"};
  for (const char *Case : Cases) {
    Results Run = runOn(Case + ("\n" + kernel()));
    ASSERT_EQ(Run.Files[0].Status, FileStatus::Partial) << Case;
    EXPECT_NE(Run.Files[0].Errors.at(0).find("a.cu:"), std::string::npos);
    EXPECT_FALSE(Run.Files[0].Advice.empty());
  }
}

TEST_F(CoverageTest, AWrongMemberCostsNothingUntilItsMethodIsUsed) {
  std::string Code = R"(template <class T, int N> struct M;
    template <class T> struct M<T, 3> {
      __device__ static T turn() { M m; return m.mistyped(); }
      __device__ static T one() { return 1; }
    };
    __global__ void k(int *o) { *o = M<int, 3>::one(); }
  )";
  EXPECT_TRUE(isComplete(runOn(Code)));
  for (const char *Use :
       {"__global__ void j(int *o) { *o = M<int, 3>::turn(); }",
        "template struct M<int, 3>;", "void f() { undeclared(); }"})
    EXPECT_EQ(runOn(Code + Use).Files[0].Status, FileStatus::Partial) << Use;
}

TEST_F(CoverageTest, SaysWhenAHostErrorMayHideALaunch) {
  std::string Launch = kernel() + "void run(int *o) { k<<<1, 1>>>(o); }\n";
  EXPECT_EQ(runOn(Launch + "void log() { undeclared(); }").Files[0].Notes,
            Strings{});
  for (const char *Case :
       {"void f() { k<<<undeclared, 1>>>(0); }",
        "int main() { run(undeclared); }",
        "struct S { Unknown u; }; void f(S s) { run(s.u); }"}) {
    Results Run = runOn(Launch + Case);
    EXPECT_TRUE(isComplete(Run));
    ASSERT_EQ(Run.Files[0].Notes.size(), 1U) << Case;
    llvm::StringRef Note = Run.Files[0].Notes[0];
    EXPECT_TRUE(Note.contains("a.cu:3:") && Note.contains("launches of 'k'"))
        << Note.str();
  }
}

TEST_F(CoverageTest, ListsTheKernelsThatWereRead) {
  Results Run = runOn("template <class T>\n__global__ void good(T *) {\n}\n"
                      "__global__ void bad(Unknown *) {}\n");
  ASSERT_EQ(Run.KernelsRead.size(), 1U);
  EXPECT_EQ(Run.KernelsRead[0].Name, "good");
  EXPECT_TRUE(isInKernelRead(Run, Folder.path("a.cu"), 3));
  EXPECT_FALSE(isInKernelRead(Run, Folder.path("a.cu"), 4));
}

TEST_F(CoverageTest, FollowsASystemHeaderThatTestsTheArchitecture) {
  Folder.write("vendor/v.h", "#if __CUDA_ARCH__ >= 800\n#define NEW\n#endif\n");
  EXPECT_EQ(
      places(runOn("#include <v.h>\n#ifdef NEW\n" + kernel() + "#endif",
                   {"-isystem=vendor", "-gencode=arch=compute_75,code=sm_75",
                    "-gencode=arch=compute_80,code=sm_80"})),
      Strings{"a.cu:3"});
}

TEST_F(CoverageTest, ChecksAHeaderThatIsNamed) {
  Folder.write("a.cu", "#include \"h.cuh\"\n#include \"s.cuh\"\n");
  Folder.write("h.cuh", kernel("h"));
  Folder.write("s.cuh", "#pragma GCC system_header\n" + kernel("s"));
  Folder.write(".clang-tidy", "HeaderFilterRegex: ''");
  Project Inputs{{command("a.cu")}, {command("h.cuh"), command("s.cuh")}};
  // Those that were only found in a folder are hidden, and so not called clean.
  Results Run = run(Inputs);
  EXPECT_EQ(places(Run), Strings{});
  EXPECT_EQ(Run.Files.size(), 1U);
  Inputs.Request.Inputs = {Folder.path("h.cuh"), Folder.path("s.cuh")};
  EXPECT_EQ(places(run(Inputs)), (Strings{"h.cuh:1", "s.cuh:2"}));
}

TEST_F(CoverageTest, ShardsNameTheListThatTheyDivide) {
  Options.Part = Shard{3, 3};
  auto ListOf = [&](const Strings &Names) {
    Project Inputs;
    for (const std::string &Name : Names)
      Inputs.Commands.push_back(command(Name));
    return run(Inputs).Part->Inputs;
  };
  EXPECT_EQ(ListOf({"x/a.cu", "x/b.cu"}), ListOf({"y/a.cu", "y/b.cu"}));
  EXPECT_NE(ListOf({"x/a.cu", "x/b.cu"}), ListOf({"x/a.cu", "x/c.cu"}));
}

TEST_F(CoverageTest, ReadsOnlyWhatAChangeReaches) {
  Folder.write("lib/changed.h", "");
  Folder.write("lib/outer.h", "#include \"changed.h\"\n");
  Folder.write("lib/other.h", "");
  const char *Starts[] = {"#include <outer.h>", "#include <other.h>",
                          "#define H <outer.h>\n#include H",
                          "#define H <other.h>\n#include H",
                          "#include \"deleted.h\""};
  Project Inputs;
  for (auto [Index, Start] : llvm::enumerate(Starts)) {
    std::string Name = std::to_string(Index) + ".cu";
    Folder.write(Name, Start + std::string("\n"));
    Inputs.Commands.push_back(command(Name, {"-Ilib"}));
  }
  Options.IsChanged = [](llvm::StringRef File) {
    return File.ends_with("changed.h");
  };
  Strings Read;
  for (const FileReport &Report : run(Inputs).Files)
    Read.push_back(displayPath(Report.File, Folder.root()));
  EXPECT_EQ(Read, (Strings{"0.cu", "2.cu", "4.cu"}));
}

TEST_F(CoverageTest, GivesTheFirstCauseAndWhatWasRead) {
  Results Run =
      runOn(kernel("before") + "#include \"gone.h\"\n" + "template <class T> " +
            kernel("after") + "template __global__ void after<int>(int *);\n");
  const FileReport &Report = Run.Files[0];
  EXPECT_EQ(Report.Errors,
            Strings{Folder.path("a.cu") + ":2:10: 'gone.h' file not found"});
  EXPECT_EQ(Report.Advice, "add -I for the folder that holds 'gone.h'");
  EXPECT_EQ(Report.Kernels, 2U);
  EXPECT_EQ(Report.KernelsRead, 1U);
  EXPECT_EQ(places(Run), (Strings{"a.cu:1", "a.cu:3"}));
}

TEST_F(CoverageTest, ReadsEachArchitectureThatSelectsOtherCode) {
  Folder.write("arch.h", "#define NEW (__CUDA_ARCH__ >= 800)\n");
  size_t Parses = 0;
  Options.Progress = [&](size_t Done, size_t, llvm::StringRef) {
    Parses = Done;
  };
  Strings Flags;
  for (const char *Name : {"75", "80", "86", "90"})
    Flags.push_back(
        llvm::formatv("-gencode=arch=compute_{0},code=sm_{0}", Name));
  Results Run =
      runOn("#include \"arch.h\"\n#if __CUDA_ARCH__ > 900\n" + kernel() +
                "#elif NEW\n" + kernel() + "#else\n" + kernel() + "#endif\n",
            Flags);
  EXPECT_EQ(places(Run), (Strings{"a.cu:5", "a.cu:7"}));
  EXPECT_EQ(Parses, 2U);

  Run = runOn("#if __CUDA_ARCH__ == 860\n#error no\n#endif\n", Flags);
  EXPECT_EQ(Run.Files[0].Errors,
            Strings{Folder.path("a.cu") + ":2:2: no (for sm_86)"});
}

TEST_F(CoverageTest, HeadersStandAloneOnlyIfNothingIncludesThem) {
  Folder.write("a.cu", "typedef int T;\n#include \"part.cuh\"\n");
  Folder.write("b.cu", kernel());
  Folder.write("part.cuh", "__device__ T t;\n" + kernel());
  Folder.write("outer.cuh", "typedef int T;\n#include \"inner.cuh\"\n");
  Folder.write("inner.cuh", "__device__ T t;\n" + kernel());
  Project Inputs{
      {command("a.cu"), command("b.cu")},
      {command("inner.cuh"), command("outer.cuh"), command("part.cuh")}};
  Results Whole = run(Inputs);
  EXPECT_TRUE(isComplete(Whole));
  EXPECT_EQ(Whole.Files.size(), 5U);
  EXPECT_EQ(places(Whole), (Strings{"b.cu:1", "inner.cuh:2", "part.cuh:2"}));

  for (unsigned Count : {2, 5}) {
    Results Merged;
    Merged.Root = Whole.Root;
    for (unsigned Index = 1; Index <= Count; ++Index) {
      Options.Part = Shard{Index, Count};
      append(Merged, run(Inputs));
    }
    normalize(Merged);
    EXPECT_EQ(toJsonText(Merged), toJsonText(Whole));
  }
}

TEST_F(CoverageTest, ACrashOrAHangCostsOneFile) {
  Folder.write("crash.cu", "int x;\n#pragma clang __debug crash\n");
  std::string Endless = "#define A0 ;\n";
  for (int Level = 1; Level < 40; ++Level)
    Endless += llvm::formatv("#define A{0} A{1} A{1}\n", Level, Level - 1);
  Folder.write("hang.cu", Endless + "A39\n");
  Folder.write("sound.cu", kernel());
  Results Run = run(Project{{command("crash.cu"), command("sound.cu")}});
  EXPECT_EQ(Run.Files[0].Status, FileStatus::Failed);
  EXPECT_NE(Run.Files[0].Errors.at(0).find("crashed"), std::string::npos);
  EXPECT_EQ(places(Run), Strings{"sound.cu:1"});

  Options.SecondsPerFile = 1;
  EXPECT_EQ(run("hang.cu").Files[0].Errors,
            Strings{"reading it ran past the limit of 1 s"});
}

TEST_F(CoverageTest, ReadsDeepNestingOrNamesTheLimit) {
  auto Nested = [](size_t Depth) {
    return "__global__ void k(int *o) { *o = " + std::string(Depth, '(') +
           "__mul24(o[1], o[2])" + std::string(Depth, ')') + "; }";
  };
  EXPECT_EQ(places(runOn(Nested(1000))), Strings{"a.cu:1"});
  EXPECT_NE(runOn(Nested(20000)).Files[0].Errors.at(0).find("nesting"),
            std::string::npos);
}

TEST_F(CoverageTest, DoesNotReadDevices) {
  EXPECT_EQ(runOn("#include \"/dev/zero\"\n").Files[0].Status,
            FileStatus::Partial);
  EXPECT_EQ(run("absent.cu").Files[0].Status, FileStatus::Failed);
}

TEST_F(CoverageTest, CanBeCancelled) {
  std::atomic<bool> Cancelled = true;
  Options.Cancelled = &Cancelled;
  Folder.write("a.cu", kernel());
  EXPECT_TRUE(failsWith(lint({{command("a.cu")}}, Options), "cancelled"));
}

} // namespace
} // namespace warplint
