#include "Project/IgnoreRules.h"
#include "Toolkit/Helpers.h"
#include <random>

using namespace llvm;
using namespace warplint;

namespace {

struct Discovery : testing::Test {
  Discovery() { Folder.write(".git/HEAD", ""); }
  Project find() { return orFail(findProject({{Folder.root()}})); }
  std::string files(ArrayRef<CompileCommand> Commands) {
    return filesOf(Commands, Folder.root());
  }
  std::string includes(StringRef Name) {
    return includesOf(callFor(find(), Name), Folder.root());
  }
  std::string macros(StringRef Name) {
    Invocation Call = callFor(find(), Name);
    erase_if(Call.Macros, [](const MacroOption &Macro) {
      return StringRef(Macro.Text).starts_with("__CUDACC");
    });
    return macrosOf(Call);
  }

  ScratchFolder Folder;
};

} // namespace

TEST_F(Discovery, SortsUnitsFromTheirParts) {
  Folder.write("main.cu", "#include \"part.cu\"\n// #include \"alone.cu\"\n#if "
                          "0\n#include \"alone.cu\"\n#endif\n");
  Folder.write("part.cu", "");
  Folder.write("alone.cu", "");
  Folder.write("device.h", "__device__ int f();");
  Folder.write("host.h", "#define HD __device__\n/* __global__ */");
  Folder.write("kernels.cpp", "__global__ void k() {}");
  Folder.write("nvrtc.cpp",
               "auto Source = R\"x(\" __global__ void k() {})x\";");
  Folder.write("amd.cpp",
               "#include <hip/hip_runtime.h>\n__global__ void k() {}");
  Project Found = find();
  EXPECT_EQ(files(Found.Commands), "alone.cu kernels.cpp main.cu");
  EXPECT_EQ(files(Found.Fallbacks), "device.h part.cu");
  EXPECT_TRUE(callFor(Found, "device.h").IsCuda);
  EXPECT_TRUE(is_contained(
      Found.Guesses, "1 .cu file is read through the file that includes it"));
  EXPECT_EQ(files(orFail(findIncluders(Folder.path("part.cu"), {}))),
            "main.cu");
}

TEST_F(Discovery, TakesTheNearestHeader) {
  Folder.write("a/src/k.cu", "#include <util.h>\n#include \"lib/deep.h\"\n");
  Folder.write("a/common/util.h", "#include \"next.h\"\n");
  Folder.write("b/util.h", "");
  Folder.write("c/next.h", "");
  Folder.write("a/src/mylib/deep.h", "");
  Folder.write("third, party/lib/deep.h", "");
  EXPECT_EQ(includes("k.cu"), "a/common c third, party");
}

TEST_F(Discovery, KnowsWhereTheProjectEnds) {
  std::string File = Folder.write("inner/kernels/k.cu", "#include <a.h>");
  Folder.write("inner/.git", "");
  Folder.write("common/a.h", "");
  auto Alone = [&] {
    return includesOf(callFor(orFail(findProject({{File}})), "k.cu"),
                      Folder.root());
  };
  EXPECT_EQ(Alone(), "");
  EXPECT_EQ(includes("k.cu"), "common");
  Folder.write(".gitmodules", "");
  EXPECT_EQ(Alone(), "common");
}

TEST_F(Discovery, ReadsAnyLineEnds) {
  Folder.write("inc/a.h", "");
  for (std::string End : {"\n", "\r\n", "\r"}) {
    Folder.write("k.cu", llvm::join_items(End, "\xEF\xBB\xBF// caf\xE9",
                                          "#include <a.h>", ""));
    EXPECT_EQ(includes("k.cu"), "inc");
  }
}

TEST_F(Discovery, NeverHidesTheToolkitOrTheSystem) {
  Folder.write(
      "k.cu",
      "#include <stdio.h>\n#include \"string.h\"\n#include \"cuda.h\"\n");
  Folder.write("shims/stdio.h", "");
  Folder.write("shims/string.h", "");
  Folder.write("shims/own.h", "");
  Folder.write("gpu/cuda.h", "");
  Folder.write("gpu/mine.h", "");
  EXPECT_EQ(includes("k.cu"), "");
  Folder.write("k.cu", "#include \"mine.h\"\n#include \"own.h\"\n");
  EXPECT_EQ(includes("k.cu"), "after:gpu quoted:shims after:shims");
  EXPECT_TRUE(is_contained(callFor(find(), "k.cu").LanguageFlags,
                           "--no-system-header-prefix=mine.h"));
}

TEST_F(Discovery, FlagsGetOnlyTheIncludePathsThatTheyLack) {
  Folder.write("Makefile", "all: ; true\nk: k.cu\n\tnvcc -DB k.cu\n");
  Folder.write("a/a.h", "");
  Folder.write("b/b.h", "");
  std::string File = Folder.write("k.cu", "#include <a.h>\n#include <b.h>\nB");
  Invocation Call =
      callFor(orFail(findProject(
                  {{File}, "", Strings{"-DA", "-I" + Folder.path("b")}})),
              "k.cu");
  EXPECT_EQ(macrosOf(Call), "A");
  EXPECT_EQ(includesOf(Call, Folder.root()), "b a");
  EXPECT_TRUE(
      failsWith(findProject({{File}, "", Strings{"-arch=x"}}), "after '--'"));
}

TEST_F(Discovery, ReadsMakefiles) {
  Folder.write("src/k.cu", "GPU CUDNN SIZE DEBUG MAYBE OTHER");
  Folder.write("config.mk", "N ?= 16\nCC = $(CUDA)/bin/nvcc\n");
  Folder.write("Makefile",
               "GPU=0\nCUDNN=0\ninclude config.mk\nLOOP = $(LOOP) $(LOOP)\n"
               "ifeq ($(GPU), 1)\nFLAGS += -DGPU -DUNUSED \\\n  -DSIZE=$(N) # "
               "-DDEBUG\nendif\n"
               "ifeq ($(CUDNN), 1)\nFLAGS += -DCUDNN\nendif\n"
               "ifeq ($(shell touch ran),)\nFLAGS += -DMAYBE\nendif\n"
               "other: other.cu\n\t$(CC) -DOTHER $<\n"
               "%.o: %.cu\n\t@$(CC) $(FLAGS) $(LOOP) -arch=sm_86 "
               "--use_fast_math -c $< -o $@\n");
  EXPECT_EQ(macros("k.cu"), "SIZE=16 GPU");
  EXPECT_EQ(namesOf(callFor(find(), "k.cu").Architectures), "sm_86");
  EXPECT_TRUE(callFor(find(), "k.cu").Traits.FastMath);
  EXPECT_FALSE(sys::fs::exists(Folder.path("ran")));
}

TEST_F(Discovery, ReadsCMakeLists) {
  Folder.write("src/k.cu", "#include <v.h>\n__CUDA_ARCH__ SIZE GPU "
                           "OFF_BY_DEFAULT WINDOWS MAYBE REAL CALLED");
  Folder.write("src/v1/v.h", "");
  Folder.write("v2/v.h", "");
  Folder.write("CMakeLists.txt", R"(
    project(p) # add_definitions(-DMAYBE)
    set(SIZE "128" CACHE STRING "the size")
    option(EXTRA "more" OFF)
    set(CMAKE_CUDA_ARCHITECTURES 80-real 86 90)
    include_directories(${PROJECT_SOURCE_DIR}/v2)
    function(never)
      add_definitions(-DCALLED)
    endfunction())");
  Folder.write("src/CMakeLists.txt", R"(
    if(WIN32)
      add_definitions(-DWINDOWS)
    elseif(CUDAToolkit_FOUND AND NOT EXTRA)
      add_compile_definitions(SIZE=${SIZE} $<$<COMPILE_LANGUAGE:CUDA>:GPU>)
    else()
      add_definitions(-DOFF_BY_DEFAULT)
    endif()
    if(OpenCV_FOUND)
      add_definitions(-DMAYBE)
    endif()
    add_executable(a other.cu)
    target_compile_definitions(a PRIVATE REAL=double)
    add_executable(b k.cu)
    target_compile_definitions(b PRIVATE REAL=float)
    set_target_properties(b PROPERTIES CUDA_STANDARD 20))");
  EXPECT_EQ(macros("k.cu"), "REAL=float GPU SIZE=128");
  EXPECT_EQ(includes("k.cu"), "v2");
  EXPECT_EQ(callFor(find(), "k.cu").Standard, "c++20");
  EXPECT_EQ(namesOf(callFor(find(), "k.cu").Architectures), "sm_80 sm_90");
}

TEST_F(Discovery, TakesWhatTheSourceNeeds) {
  Folder.write(
      "new.cu",
      "template <class T> concept C = true;\nint x = __reduce_add_sync(1, 1);");
  Folder.write("old.cu", "int concept = 1, requires;");
  Project Found = find();
  EXPECT_EQ(callFor(Found, "new.cu").Standard, "c++20");
  EXPECT_EQ(namesOf(callFor(Found, "new.cu").Architectures), "sm_80");
  EXPECT_EQ(callFor(Found, "old.cu").Standard, "");
  EXPECT_EQ(namesOf(callFor(Found, "old.cu").Architectures),
            orFail(findToolkit()).assumedArchitecture().name());
}

TEST_F(Discovery, AFeatureOutsideTheTestsOfTheArchitectureIsNeeded) {
  std::string Use = "int x = __reduce_or_sync(1, 1);\n";
  Folder.write("in.cu", "#if __CUDA_ARCH__ >= 800\n" + Use + "#endif\n");
  Folder.write("out.cu", "#if __CUDA_ARCH__ >= 900\n#endif\n" + Use);
  Project Found = find();
  EXPECT_EQ(callFor(Found, "in.cu").Architectures.at(0).name(),
            orFail(findToolkit()).assumedArchitecture().name());
  EXPECT_EQ(callFor(Found, "out.cu").Architectures.at(0).name(), "sm_80");
}

TEST_F(Discovery, ALaunchInADeviceFunctionNeedsRelocatableCode) {
  Folder.write("inner.cu", "__device__ void f() { k<<<1, 1>>>(); }");
  Folder.write("outer.cu", "__device__ int f() { return 1; }\n"
                           "void g() { k<<<1, 1>>>(); }");
  Project Found = find();
  EXPECT_TRUE(callFor(Found, "inner.cu").RelocatableDeviceCode);
  EXPECT_FALSE(callFor(Found, "outer.cu").RelocatableDeviceCode);
}

TEST_F(Discovery, LooksThroughAnIncludeGuard) {
  Folder.write("guarded.h", "#ifndef G\n#define G\nconsteval int f();\n#endif");
  Folder.write("optional.h", "#ifndef OLD\nconsteval int f();\n#endif");
  Folder.write("new.cu", "#include \"guarded.h\"");
  Folder.write("old.cu", "#include \"optional.h\"");
  Project Found = find();
  EXPECT_EQ(callFor(Found, "new.cu").Standard, "c++20");
  EXPECT_EQ(callFor(Found, "old.cu").Standard, "");
}

TEST_F(Discovery, RelocatesAKernelThatLaunches) {
  Folder.write("nested.cu",
               "__global__ void k() { if (n) { k<<<1, 1>>>(); } }");
  Folder.write("plain.cu",
               "__global__ void j(); __global__ void k() { 1 << n; }"
               "void run() { k<<<1, 1>>>(); }");
  Project Found = find();
  EXPECT_TRUE(callFor(Found, "nested.cu").RelocatableDeviceCode);
  EXPECT_FALSE(callFor(Found, "plain.cu").RelocatableDeviceCode);
}

TEST_F(Discovery, LeavesOutWhatIsNotTheProjects) {
  Folder.write(".gitignore", "gen/\n*.tmp.cu\n");
  Folder.write("src/.gitignore", "!keep.tmp.cu\r\n");
  for (StringRef Name : {"gen/g.cu", "gen/config.h", "src/a.tmp.cu",
                         "src/keep.tmp.cu", ".hidden/h.cu", "b/CMakeCache.txt",
                         "b/dep.cu", "env/pyvenv.cfg", "env/lib.cu"})
    Folder.write(Name, "");
  Folder.write("src/k.cu", "#include <config.h>");
  ASSERT_FALSE(sys::fs::create_link(Folder.root(), Folder.path("src/loop")));
  EXPECT_EQ(files(find().Commands), "src/k.cu src/keep.tmp.cu");
  EXPECT_EQ(includes("k.cu"), "gen");
  EXPECT_EQ(files(orFail(findProject({{Folder.path("src")}})).Commands),
            "src/k.cu src/keep.tmp.cu");
  EXPECT_EQ(files(orFail(findProject({{Folder.path("gen")}})).Commands),
            "gen/g.cu");
}

TEST_F(Discovery, SaysWhichHeadersTheBuildMakes) {
  Folder.write("k.cu", "#include <lib/config.h>");
  std::string Template = Folder.write("cmake/config.h.in", "");
  EXPECT_TRUE(
      is_contained(find().Guesses, "the build has yet to make a header from " +
                                       Template + ": configure it first"));
}

TEST_F(Discovery, NamesUnreadableFiles) {
  EXPECT_TRUE(
      failsWith(findProject({{Folder.root()}}), "there is no CUDA file"));
  Project Found = orFail(
      findProject({{Folder.write("a.cu", StringRef("\177ELF\2\1\0\0", 8)),
                    Folder.write("b.cu", StringRef("\xFF\xFE/\0/\0", 6)),
                    Folder.path("c.cu")}}));
  ASSERT_EQ(Found.Unreadable.size(), 3U);
  for (auto [Report, Part] :
       zip(Found.Unreadable, Strings{"binary", "UTF-16", "No such file"}))
    EXPECT_TRUE(StringRef(Report.Errors[0]).contains(Part)) << Report.Errors[0];
  ProjectRequest Unsaved = {{Folder.path("c.cu")}};
  Unsaved.AllowMissing = true;
  EXPECT_EQ(files(orFail(findProject(Unsaved)).Commands), "c.cu");
}

TEST_F(Discovery, SurvivesSeededNoise) {
  const Strings Pieces = {"if",
                          "ifeq ",
                          "else",
                          "endif",
                          "set",
                          "list",
                          "APPEND",
                          "option",
                          "define ",
                          "include ",
                          "Makefile",
                          "add_definitions",
                          "set_target_properties",
                          "target_sources",
                          "project",
                          "(",
                          ")",
                          "(",
                          ")",
                          "${",
                          "$(",
                          "$<",
                          "}",
                          "\"",
                          "'",
                          "\\",
                          "#",
                          "[[",
                          "/*",
                          "R\"",
                          "<",
                          ">",
                          "\n",
                          "\n",
                          "\t",
                          " ",
                          " ",
                          ";",
                          ",",
                          ":",
                          "=",
                          "+=",
                          "A",
                          "NOT",
                          "AND",
                          "0",
                          "nvcc",
                          "-D",
                          "-I",
                          "*",
                          "/",
                          "!"};
  std::mt19937 Random(3);
  for (int Round = 0; Round < 300; ++Round) {
    std::string Text;
    for (int Count = 0; Count < 200; ++Count)
      Text += Pieces[Random() % Pieces.size()];
    for (StringRef Name : {"k.cu", "Makefile", "CMakeLists.txt",
                           "other/.gitignore", "other/h.h"})
      Folder.write(Name, Text);
    ASSERT_TRUE(callFor(find(), "k.cu").IsCuda) << Text;
  }
}

TEST(IgnoreRules, AgreeWithGit) {
  const Strings Parts = {"a", "b", "*", "**", "?", "[ab]", "a*", "*b"};
  Strings Files;
  ScratchFolder Folder;
  for (StringRef Name :
       {"ab", "a/b", "a/a/a", "a/a/ab", "b/a", "b/ab/b", "b/b/a/b"})
    Files.push_back(displayPath(Folder.write(Name, ""), Folder.root()));
  outputOf({"git", "init", "-q"}, Folder.root());
  std::mt19937 Random(5);
  for (int Round = 0; Round < 150; ++Round) {
    std::string Text;
    for (int Line = 0; Line < 3; ++Line) {
      Text += Strings{"", "", "/", "!", "!/"}[Random() % 5];
      for (unsigned Count = 1 + Random() % 3; Count > 0; --Count)
        Text += Parts[Random() % Parts.size()] +
                (Count > 1 || Random() % 4 == 0 ? "/" : "");
      Text += "\n";
    }
    Folder.write(".git/rules", Text);
    IgnoreRules Rules;
    Rules.add(Text, "/p");
    std::set<std::string> Kept;
    for (const std::string &File : Files) {
      std::string Path = "/p/" + File;
      bool IsIgnored = false;
      for (StringRef Part = Path; Part != "/p";
           Part = sys::path::parent_path(Part))
        IsIgnored |= Rules.ignores(Part, Part != Path);
      if (!IsIgnored)
        Kept.insert(File + "\n");
    }
    ASSERT_EQ(
        join(Kept, ""),
        outputOf({"git", "ls-files", "-o", "-X", ".git/rules"}, Folder.root()))
        << Text;
  }
}
