#include "Frontend/Cache.h"
#include "Frontend/LintFixture.h"
#include "Frontend/Prefix.h"
#include "Frontend/ReadUnit.h"

using namespace llvm;

namespace warplint {
namespace {

class CacheTest : public LintFixture {
protected:
  /// Its finding is on line 3 if CHOICE is 1, and else on line 5.
  void writeChooser(StringRef Include) {
    Folder.write("a.cu", Include.str() + "\n#if CHOICE == 1\n" + kernel() +
                             "#else\n" + kernel() + "#endif\n");
  }
  Strings filesIn(StringRef Cache) {
    Strings Paths;
    std::error_code Code;
    for (sys::fs::directory_iterator Entry(Cache + "/lint-v1", Code), End;
         Entry != End; Entry.increment(Code))
      Paths.push_back(Entry->path());
    return Paths;
  }
  /// The text of the prefix that a parse of a.cu would take.
  std::string precompiledText(const Strings &Flags = {}) {
    CompileCommand Command = command("a.cu", Flags);
    Configuration Config;
    Unit Input = cantFail(prepareUnit(Command, Config));
    ParseSettings Settings = Input.settings(0);
    IncludeWalker Walker(Options.Overlay);
    auto Store = cantFail(Cache::open(Options.CacheDirectory));
    Disk Validator(Options.Overlay);
    SourceFiles Files(Options.Overlay);
    return PrefixChoices(Settings, *Files.load(Command.File),
                         librariesOf(Input, Walker), Files, *Store, Validator)
        .take(/*PreludeOnly=*/false)
        .value()
        .Chain.back()
        .Source;
  }

  /// Lints a.cu without a prefix, and then with one.
  Results runBothWays(StringRef Code, const Strings &Flags = {}) {
    Options.UseCache = false;
    std::string Plain = toJsonText(runOn(Code, Flags));
    Options.UseCache = true;
    Results Cached = run("a.cu", Flags);
    EXPECT_EQ(toJsonText(Cached), Plain);
    return Cached;
  }

  const Strings First = {"a.cu:3"};
  const Strings Second = {"a.cu:5"};
};

TEST_F(CacheTest, SeesAChangeOfHeaderOrFlag) {
  writeChooser("#include \"choice.h\"");
  Folder.write("choice.h", "#define CHOICE 1\n");
  EXPECT_EQ(places(run("a.cu")), First);
  Folder.write("choice.h", "#define CHOICE N\n");
  EXPECT_EQ(places(run("a.cu")), Second);
  EXPECT_EQ(places(run("a.cu", {"-DN=1"})), First);
  EXPECT_EQ(places(run("a.cu", {"-DN=2"})), Second);
  Options.Checks = "-*,cuda-shift-for-multiply";
  EXPECT_EQ(places(run("a.cu")), Strings{});
}

TEST_F(CacheTest, SeesAHeaderAppear) {
  writeChooser("#include \"choice.h\"");
  Strings Flags = {"-Inear", "-Ifar"};
  EXPECT_FALSE(isComplete(run("a.cu", Flags)));
  Folder.write("far/choice.h", "#define CHOICE 1\n");
  EXPECT_EQ(places(run("a.cu", Flags)), First);
  Folder.write("near/choice.h", "#define CHOICE 2\n");
  EXPECT_EQ(places(run("a.cu", Flags)), Second);
  Folder.write("choice.h", "#define CHOICE 1\n");
  EXPECT_EQ(places(run("a.cu", Flags)), First);
}

TEST_F(CacheTest, TellsWhereAHeaderCouldAppear) {
  writeChooser("#include <choice.h>");
  Folder.write("near/other.h", "");
  Folder.write("far/choice.h", "");
  Strings Misses;
  Options.OnFilesMissed = [&](ArrayRef<std::string> Paths) { Misses = Paths; };
  run("a.cu", {"-Inear", "-Ifar"});
  EXPECT_TRUE(is_contained(Misses, Folder.path("near/choice.h")));
  EXPECT_FALSE(is_contained(Misses, Folder.path("far/choice.h")));
}

TEST_F(CacheTest, SeesWhatChangesThePrelude) {
  writeChooser("");
  EXPECT_EQ(places(run("a.cu", {"-Iown"})), Second);
  Folder.write("own/time.h", "#define CHOICE 1\n#include_next <time.h>\n");
  EXPECT_EQ(places(run("a.cu", {"-Iown"})), First);

  // Nothing in this macro's name says that the toolkit's headers ask for it.
  EXPECT_FALSE(isComplete(runOn("int x;", {"-Dfloat2=+"})));
}

TEST_F(CacheTest, SeesALinkChange) {
  Folder.write("a.cu", "#include <k.cuh>\n");
  for (const char *Version : {"one", "two"}) {
    Folder.write(Version + std::string("/k.cuh"), kernel());
    (void)sys::fs::remove(Folder.path("current"));
    ASSERT_FALSE(sys::fs::create_link(Version, Folder.path("current")));
    EXPECT_EQ(places(run("a.cu", {"-Icurrent"})),
              Strings{Version + std::string("/k.cuh:1")});
  }
}

TEST_F(CacheTest, PrefersUnsavedContents) {
  writeChooser("#include \"choice.h\"");
  Folder.write("choice.h", "#define CHOICE 1\n");
  EXPECT_EQ(places(run("a.cu")), First);
  Options.Overlay[Folder.path("choice.h")] = "#define CHOICE 2 // longer\n";
  EXPECT_EQ(places(run("a.cu")), Second);
  Options.Overlay = {{Folder.path("new/b.cu"), kernel()}};
  EXPECT_EQ(run("new/b.cu").Sources.at(0).Hash, contentHash(kernel()));
  EXPECT_EQ(places(run("a.cu")), First);
}

TEST_F(CacheTest, OutputIsTheSameWithAndWithoutPrefixes) {
  Folder.write(
      "common.cuh",
      "#pragma once\n#include <vector>\n"
      "#define MUL(a, b) __mul24(a, b)\n"
      "template <class T> __device__ T f(T x) { return MUL(x, N); }\n" +
          kernel("common") + "// NOLINTNEXTLINE\n" + kernel("quiet"));
  Folder.write("unguarded.cuh", "__device__ int once = N;\n");
  Project Inputs;
  for (std::string Name : {"a", "b", "c"}) {
    Folder.write(Name + ".cuh", "#ifndef GUARD\n#define GUARD\n#define N 3\n"
                                "#include \"common.cuh\"\n#endif\n");
    Folder.write(
        Name + ".cu",
        "#include \"" + Name + ".cuh\"\n#ifdef __NVCC__\n" +
            "#include \"unguarded.cuh\"\n#endif\n" +
            "__global__ void k(int *o) { *o = f(*o) + MUL(*o, once); }");
    Inputs.Commands.push_back(command(Name + ".cu"));
  }
  Results Shared = run(Inputs);
  EXPECT_TRUE(isComplete(Shared));
  EXPECT_EQ(places(Shared), (Strings{"common.cuh:3", "common.cuh:5"}));
  EXPECT_EQ(toJsonText(run(Inputs)), toJsonText(Shared));

  Results Own = run("a.cu", {"-DFRESH"});
  Options.UseCache = false;
  EXPECT_EQ(toJsonText(run("a.cu", {"-DFRESH"})), toJsonText(Own));
  Options.Jobs = 1;
  EXPECT_EQ(toJsonText(run(Inputs)), toJsonText(Shared));
}

TEST_F(CacheTest, SeesTheChoiceOfAPrecompiledHeader) {
  Folder.write("small.h", "#define MASK 0xff\nconstexpr int Mask = 0xff;\n");
  Folder.write("large.h", "#define MASK ~0\nconstexpr int Mask = ~0;\n");
  for (std::string Name : {"MASK", "Mask"}) {
    Results Run =
        runBothWays("#ifdef LARGE\n#include \"large.h\"\n#else\n#include "
                    "\"small.h\"\n#endif\n"
                    "__global__ void k(int *p) { p[1] = __mul24(*p & " +
                    Name + ", 3); }\n");
    EXPECT_TRUE(StringRef(precompiledText()).contains("small.h"));
    EXPECT_EQ(Run.Findings.at(0).fix().Safety, Applicability::Unsafe) << Name;
  }
}

TEST_F(CacheTest, FindsTheEndOfTheLastPrecompiledMacro) {
  Folder.write("k.cuh", "#define N 32\n__global__ void k(int *p) { *p = "
                        "__mul24(threadIdx.x, N); }\n");
  EXPECT_EQ(runBothWays("#include \"k.cuh\"\n").Findings.at(0).fix().Safety,
            Applicability::Safe);
}

TEST_F(CacheTest, TakesNoBranchWithAnElseForAGuard) {
  Results Run = runBothWays(
      "#ifndef CHOSEN\n#define CHOSEN\n#include <stddef.h>\nconstexpr int Mask "
      "= 0xff;\n#include <limits.h>\n"
      "#else\nconstexpr int Mask = ~0;\n#endif\n__global__ void k(int *p) { "
      "p[1] = __mul24(*p & Mask, 3); }\n");
  EXPECT_EQ(Run.Findings.at(0).fix().Safety, Applicability::Unsafe);
}

TEST_F(CacheTest, PrecompilesAHeaderThatFollowsCode) {
  Folder.write("late.cuh", "__device__ int late() { return twice(N); }\n");
  std::string Start = "#define N (1 << 3)\n"
                      "constexpr int twice(int v) { return 2 * v; }\n";
  auto Findings = [&](const std::string &Code) {
    return runBothWays(Code).Findings.size();
  };
  std::string Code = Start + "#include \"late.cuh\"\n" + kernel();
  EXPECT_EQ(Findings(Code), 1U);
  EXPECT_TRUE(StringRef(precompiledText()).contains("late.cuh"));
  EXPECT_EQ(
      Findings(Start +
               "#if N\n#  include \"late.cuh\"\nusing I = int;\n#endif\n" +
               kernel()),
      1U);
  EXPECT_TRUE(StringRef(precompiledText()).contains("using I"));

  // A comment, a repair and a finding must count where the code is written.
  EXPECT_EQ(
      Findings("int a; // NOLINTBEGIN\nint b;\n" + Code + "// NOLINTEND\n"),
      0U);
  EXPECT_EQ(Findings("int sided();\n" + Code +
                     "__device__ int sided() { return 1; }\n"),
            1U);
  Options.Checks = "-*,cuda-shift-for-multiply";
  EXPECT_EQ(Findings("#define AT(i) o[i << 2]\n" + Code +
                     "__global__ void at(int *o) { AT(threadIdx.x) = 1; }\n"),
            1U);
}

class HoistingTest : public CacheTest {
protected:
  HoistingTest() {
    for (StringRef Name : {"one", "two"})
      Folder.write(("system/thrust/" + Name + ".h").str(),
                   ("#pragma once\n#define HAS_" + Name +
                    "\n#ifdef SETTING\n#define CHOICE 1\n#endif\nusing " +
                    Name + " = int;\n")
                       .str());
  }
  bool hoists(StringRef Header) {
    return StringRef(precompiledText(Flags)).contains(Header);
  }

  const Strings Flags = {"-isystem", "system"};
  const std::string One = "#include <thrust/one.h>\n";
  const std::string Two = "#include <thrust/two.h>\n";
};

TEST_F(HoistingTest, PrecompilesALibraryThatFollowsAKernel) {
  Folder.write("h.cuh", "#ifndef H\n#define H\n" + Two + "#endif\n");
  Results Run = runBothWays(kernel() + One + "#include \"h.cuh\"\n" +
                                "#ifdef HAS_one\n" + kernel("b") + "#endif\n",
                            Flags);
  EXPECT_EQ(places(Run), (Strings{"a.cu:1", "a.cu:5"}));
  EXPECT_TRUE(hoists("one.h") && hoists("two.h"));
}

TEST_F(HoistingTest, FilesShareAHeaderInAnyOrder) {
  Folder.write("a.cu", Two + kernel() + One);
  Folder.write("b.cu", "#include <cfloat>\n" + One + kernel());
  Folder.write("c.cu", kernel() + One);
  Results Run = run(Project{{command("a.cu", Flags), command("b.cu", Flags),
                             command("c.cu", Flags)}});
  EXPECT_EQ(places(Run), (Strings{"a.cu:2", "b.cu:3", "c.cu:1"}));
  EXPECT_EQ(precompiledText(Flags), One);
}

TEST_F(HoistingTest, StopsForAMacroThatTheLibraryReads) {
  std::string Code = kernel() + "#define SETTING\n" + One + "#if CHOICE\n" +
                     kernel("b") + "#endif\n";
  EXPECT_EQ(places(runBothWays(Code, Flags)), (Strings{"a.cu:1", "a.cu:5"}));
  EXPECT_FALSE(hoists("one.h"));
}

TEST_F(HoistingTest, AMacroWithArgumentsCountsOnlyIfTheLibraryTestsIt) {
  runBothWays(kernel() + "#define one(x) x\n" + One, Flags);
  EXPECT_TRUE(hoists("one.h"));
  std::string Code = kernel() + "#define SETTING(x) x\n" + One +
                     "#if CHOICE\n" + kernel("b") + "#endif\n";
  EXPECT_EQ(places(runBothWays(Code, Flags)), (Strings{"a.cu:1", "a.cu:5"}));
}

TEST_F(HoistingTest, FilesShareTheStandardHeadersThatAllInclude) {
  const std::string Map = "#include <map>\n", Set = "#include <set>\n";
  Folder.write("a.cu", Set + Map + kernel());
  Folder.write("b.cu", Map + kernel() + Set + "#include <thread>\n");
  Folder.write("c.cu", kernel() + Set + Map);
  Results Run = run(Project{{command("a.cu", Flags), command("b.cu", Flags),
                             command("c.cu", Flags)}});
  EXPECT_EQ(places(Run), (Strings{"a.cu:3", "b.cu:2", "c.cu:1"}));
  EXPECT_EQ(precompiledText(Flags), Map + Set);
}

TEST_F(HoistingTest, TheHostPassVetoesAfterAHoistedLibrary) {
  const std::string Code = One + R"(#ifdef __CUDA_ARCH__
using Index = int;
#else
using Index = int *;
#endif
__host__ __device__ Index cap(Index a, Index b) { if (a > b) a = b; return a; }
)";
  Options.Checks = "-*,cuda-compare-and-set";
  for (StringRef Name : {"a.cu", "b.cu", "c.cu"})
    Folder.write(Name, kernel() + Code);
  Project Three{
      {command("a.cu", Flags), command("b.cu", Flags), command("c.cu", Flags)}};
  Results Run = run(Three);
  EXPECT_EQ(precompiledText(Flags), One);
  ASSERT_EQ(Run.Findings.size(), 3U);
  EXPECT_EQ(Run.Findings[0].fix().Safety, Applicability::Manual);
}

TEST_F(CacheTest, MakesNoPrefixForASmallHeaderThatFewFilesAdd) {
  Folder.write("all.h", "#pragma once\n#include <vector>\n");
  Folder.write("few.h", "#pragma once\nint few();\n");
  Project Six;
  for (StringRef Name : {"a.cu", "b.cu", "c.cu", "d.cu", "e.cu", "f.cu"}) {
    std::string Few = Name < "d" ? "#include \"few.h\"\n" : "";
    Folder.write(Name, "#include \"all.h\"\n" + Few + kernel());
    Six.Commands.push_back(command(Name));
  }
  EXPECT_EQ(run(Six).Findings.size(), 6U);
  EXPECT_FALSE(StringRef(precompiledText()).contains("few.h"));
}

TEST_F(HoistingTest, ReportsAnUnknownNameAsInTheFilesOwnOrder) {
  Results Run = runBothWays(
      kernel() + One + "__global__ void broken(int *o) { *o = missing; }\n",
      Flags);
  EXPECT_EQ(Run.Files.front().Status, FileStatus::Partial);
  EXPECT_TRUE(hoists("one.h"));
}

TEST_F(HoistingTest, InstantiatesAPrecompiledTemplateThatHasPragmas) {
  Folder.write(
      "system/s.h",
      "template <class F> __device__ void unused(F f) {\n"
      "#pragma unroll 4\n  for (int i = 0; i < 4; ++i) f(i);\n}\n"
      "template <class F> __device__ void call(F f, int *o) { f(o); }\n");
  Results Run = runBothWays(
      "#include <s.h>\n"
      "struct F { template <class T> __device__ void operator()(T *o) "
      "{ *o = __mul24(o[1], o[2]); } };\n"
      "__global__ void k(int *o) { call(F(), o); }\n",
      Flags);
  EXPECT_TRUE(isComplete(Run));
  EXPECT_EQ(places(Run), Strings{"a.cu:2"});
}

TEST_F(HoistingTest, StopsForAMacroThatIsTestedTooEarly) {
  std::string Code =
      kernel() + "#ifndef HAS_one\n" + kernel("b") + "#endif\n" + One;
  EXPECT_EQ(places(runBothWays(Code, Flags)), (Strings{"a.cu:1", "a.cu:3"}));
  EXPECT_FALSE(hoists("one.h"));
}

TEST_F(HoistingTest, StopsForAMacroThatAnotherLibraryTests) {
  Folder.write("system/s.h", "#ifndef HAS_one\n#define OWN\n#endif\n");
  std::string Code = kernel() + "#include <s.h>\n#ifdef OWN\n" + kernel("b") +
                     "#endif\n" + One;
  EXPECT_EQ(places(runBothWays(Code, Flags)), (Strings{"a.cu:1", "a.cu:4"}));
}

TEST_F(HoistingTest, StopsForAMacroThatAnotherLibrarySets) {
  Folder.write("system/s.h", "#define SETTING\n");
  std::string Code = kernel() + "#include <s.h>\n" + One + "#if CHOICE\n" +
                     kernel("b") + "#endif\n";
  EXPECT_EQ(places(runBothWays(Code, Flags)), (Strings{"a.cu:1", "a.cu:5"}));
}

TEST_F(HoistingTest, StopsForAHeaderThatIsNeverIncluded) {
  EXPECT_EQ(places(runBothWays(kernel() + "#if 0\n" + One + "#endif\n", Flags)),
            Strings{"a.cu:1"});
  EXPECT_FALSE(hoists("one.h"));
}

TEST_F(HoistingTest, ANameThatComesTooEarlyCausesNoError) {
  EXPECT_TRUE(isComplete(
      runBothWays("namespace own { using one = char; }\nusing namespace own;\n"
                  "__global__ void k(one *o) {}\n" +
                      One,
                  Flags)));
}

TEST_F(CacheTest, KeepsEachFilesViewOfTheCompiler) {
  Folder.write("system/s.h", "#if !__clang__ || !__NVCC__\n#error\n#endif\n");
  std::string Both =
      "#include <s.h>\n#if __clang__ || !__NVCC__\n#error\n#endif\n";
  // Once within the prefix, and once after it.
  EXPECT_TRUE(isComplete(runOn(Both + "int x;\n" + Both, {"-isystem=system"})));
}

TEST_F(CacheTest, ParsesFromThePrefixThatARunLeaves) {
  Folder.write("own.cuh", "#include <iostream>\nint host;\n" + kernel("own"));
  Results Run = runOn("#include \"own.cuh\"\n" + kernel());
  CompileCommand Command = command("a.cu");
  Configuration Config{{"cuda-legacy-mul24"}};
  Unit Input = cantFail(prepareUnit(Command, Config));
  ParseSettings Settings = Input.settings(0);
  std::unique_ptr<Cache> Store = cantFail(Cache::open(Options.CacheDirectory));
  Disk Validator(Options.Overlay);
  SourceFiles Files(Options.Overlay);
  std::optional<Prefix> Start =
      PrefixChoices(Settings, *Files.load(Command.File), {}, Files, *Store,
                    Validator)
          .take(/*PreludeOnly=*/false);
  ASSERT_TRUE(Start);
  EXPECT_EQ(Start->Chain.size(), 2U);

  JobResult Read = perform({Job::Lint, &Input}, Store.get(), Validator);
  EXPECT_TRUE(StringRef(Read.Dependencies).contains(Start->Dependencies));
  normalize(Read.Found);
  EXPECT_EQ(places(Read.Found), (Strings{"a.cu:2", "own.cuh:3"}));
}

TEST_F(CacheTest, SurvivesDamageAndStaysBounded) {
  Options.CacheDirectory = Folder.path("cache");
  std::string Expected = toJsonText(runOn(kernel()));
  Strings Entries = filesIn(Options.CacheDirectory);
  ASSERT_GE(Entries.size(), 3U);
  for (const std::string &Path : Entries) {
    std::string Bytes = cantFail(readFile(Path));
    if (Bytes.empty())
      continue;
    Bytes[Bytes.size() / 2] ^= 1;
    cantFail(writeFileAtomically(Path, Bytes));
  }
  EXPECT_EQ(toJsonText(run("a.cu")), Expected);

  setenv(CacheLimitVariable, "1", /*replace=*/1);
  run("a.cu", {"-DOTHER"});
  unsetenv(CacheLimitVariable);
  size_t Total = 0;
  for (const std::string &Path : filesIn(Options.CacheDirectory))
    Total += cantFail(readFile(Path)).size();
  EXPECT_LE(Total, 1U << 20);
}

TEST_F(CacheTest, NoticesAnyDamageToAPrecompiledHeader) {
  Options.CacheDirectory = Folder.path("cache");
  Folder.write("h.cuh", kernel());
  std::string Code = "#include \"h.cuh\"\n";
  runOn(Code);
  std::string Path;
  std::string Bytes;
  for (const std::string &Entry : filesIn(Options.CacheDirectory))
    if (std::string Own = cantFail(readFile(Entry));
        StringRef(Entry).ends_with(".pch") &&
        (Path.empty() || Own.size() < Bytes.size()))
      std::tie(Path, Bytes) = std::tie(Entry, Own);
  ASSERT_FALSE(Path.empty());
  for (size_t Part = 1; Part < 8; ++Part) {
    std::string Damaged = Bytes;
    Damaged.replace(Bytes.size() / 8 * Part, 512, 512, '\0');
    cantFail(writeFileAtomically(Path, Damaged));
    Results Run = runOn(Code += "//\n");
    EXPECT_EQ(places(Run), Strings{"h.cuh:1"});
    EXPECT_EQ(Run.Files[0].Notes, Strings{});
  }
}

TEST_F(CacheTest, RefusesALimitThatIsNoNumber) {
  setenv(CacheLimitVariable, "2G", /*replace=*/1);
  EXPECT_TRUE(failsWith(lint({}, Options), "takes a whole number"));
  unsetenv(CacheLimitVariable);
}

TEST_F(CacheTest, RefusesAFolderThatItCannotUse) {
  Options.CacheDirectory = Folder.write("file", "");
  EXPECT_TRUE(failsWith(lint({}, Options), "as the cache folder"));
}

} // namespace
} // namespace warplint
