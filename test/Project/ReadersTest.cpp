#include "Project/SourceTree.h"
#include "Toolkit/Helpers.h"

using namespace llvm;
using namespace warplint;

namespace {

struct Readers : testing::Test {
  Readers() {
    outputOf({"git", "init", "-q"}, Folder.root());
    Folder.write("inc/math.cuh", "");
    Folder.write("inc/all.h", "#include \"math.cuh\"");
    Folder.write("k.cu", "#include <all.h>");
    Folder.write("host.cpp", "#include <math.cuh>");
    Folder.write("other/math.cuh", "");
    Folder.write("other/namesake.cu", "#include \"math.cuh\"");
  }
  std::string readers() {
    Strings Lines;
    for (const SharingBuild &Build :
         orFail(findBuildsReading({Folder.path("inc/math.cuh")}, {}))) {
      Invocation Call = orFail(parseCommand(Build.Command));
      EXPECT_EQ(Call.IsCuda, Build.IsCuda);
      Lines.push_back(displayPath(Call.File, Folder.root()) +
                      (Build.IsCuda ? "" : "(" + macrosOf(Call) + ")"));
    }
    return join(Lines, " ");
  }

  ScratchFolder Folder;
};

} // namespace

TEST_F(Readers, IncludeHostCode) { EXPECT_EQ(readers(), "host.cpp() k.cu"); }

TEST_F(Readers, MaySpellTheirIncludesOddly) {
  Folder.write("k.cu", "# include /* all */ \\\n<all.h>");
  Folder.write("host.cpp", "// #include <math.cuh>");
  EXPECT_EQ(readers(), "k.cu");
}

TEST_F(Readers, TakeTheDatabasesHostCommands) {
  Folder.write("forced.cpp", "");
  Folder.write("compile_commands.json", R"([
    {"directory": ".", "file": "k.cu", "command": "nvcc -Iinc -c k.cu"},
    {"directory": ".", "file": "host.cpp", "command": "ccache g++ -Iinc -DA -c host.cpp"},
    {"directory": ".", "file": "forced.cpp", "command": "g++ -include inc/all.h -c forced.cpp"}])");
  EXPECT_EQ(readers(), "forced.cpp() host.cpp(A) k.cu");
}

TEST_F(Readers, AWrapperLeadsOnToTheHeaderOfItsName) {
  Folder.write("wrap/math.cuh", "#include_next <math.cuh>\n");
  Folder.write("wrapped.cu", "#include <math.cuh>\n");
  Folder.write("compile_commands.json", R"([
    {"directory": ".", "file": "wrapped.cu", "command": "nvcc -Iwrap -Iinc -c wrapped.cu"}])");
  EXPECT_EQ(readers(), "host.cpp() k.cu wrapped.cu");
}

TEST_F(Readers, TrackedFilesCountEvenIfIgnored) {
  Folder.write(".gitignore", "gen/\nk.cu\nnamesake.cu\n");
  Folder.write("gen/deep/kept.cu", "");
  Folder.write("gen/deep/made.cu", "");
  outputOf({"git", "add", "-f", "k.cu", "gen/deep/kept.cu"}, Folder.root());
  EXPECT_EQ(
      filesOf(orFail(findProject({{Folder.root()}})).Commands, Folder.root()),
      "gen/deep/kept.cu k.cu");
  SourceTree Tree;
  for (StringRef Name : {"k.cu", "gen/deep/kept.cu", "inc/all.h"})
    EXPECT_TRUE(Tree.reaches(Folder.root(), Folder.path(Name))) << Name.str();
  for (StringRef Name : {"gen/deep/made.cu", "other/namesake.cu", ".git/HEAD"})
    EXPECT_FALSE(Tree.reaches(Folder.root(), Folder.path(Name))) << Name.str();
  EXPECT_FALSE(Tree.reaches(Folder.path("inc"), Folder.path("k.cu")));

  Folder.write(".git/index", "damaged");
  EXPECT_TRUE(StringRef(orFail(findProject({{Folder.root()}})).Guesses.back())
                  .contains("git could not list its files"));
}
