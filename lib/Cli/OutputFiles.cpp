#include "Cli/OutputFiles.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "Support/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

namespace warplint {

namespace {
struct Output {
  std::string Flag;
  std::string Path;
  std::string Canonical;
};
} // namespace

static std::vector<Output> Outputs;

/// Covers the files that this run does not read, as those of another shard.
static bool isProjectFile(StringRef Path) {
  static constexpr StringLiteral Extensions[] = {
      ".c",    ".c++", ".cc",  ".cmake", ".cpp",  ".cu",  ".cuh",   ".cxx",
      ".h",    ".h++", ".hh",  ".hpp",   ".hxx",  ".inc", ".inl",   ".ipp",
      ".tcc",  ".py",  ".tpp", ".hip",   ".in",   ".mk",  ".bazel", ".bzl",
      ".toml", ".def", ".tpl", ".impl",  ".cuinc"};
  static constexpr StringLiteral Names[] = {
      ".clang-tidy", "CMakeLists.txt", "GNUmakefile",           "Makefile",
      "build.ninja", "makefile",       "compile_commands.json", "meson.build",
      "BUILD"};
  return is_contained(Extensions, path::extension(Path).lower()) ||
         is_contained(Names, path::filename(Path));
}

Error declareOutput(StringRef Flag, StringRef Path) {
  std::string Canonical = canonicalPath(Path);
  bool Exists = fs::exists(Path);
  if (isFolder(Canonical))
    return makeError("cannot write '" + Path + "': it is a folder");
  if (Exists && (isProjectFile(Path) || isProjectFile(Canonical)))
    return makeError(Flag + " would overwrite the source '" + Path + "'");
  if (Exists && !isFile(Path))
    return Error::success();
  if (!isFolder(path::parent_path(Canonical)))
    return makeError("cannot write '" + Path + "': its folder does not exist");
  for (const Output &Other : Outputs)
    if (Other.Canonical == Canonical && Other.Flag != Flag)
      return makeError(Other.Flag + " and " + Flag + " would both write '" +
                       Path + "'");
  Outputs.push_back({Flag.str(), Path.str(), Canonical});
  return Error::success();
}

static Error protect(StringRef Path, StringRef Role) {
  for (const Output &Each : Outputs)
    if (fs::equivalent(Each.Canonical, Path))
      return makeError(Each.Flag + " would overwrite the " + Role + " '" +
                       Each.Path + "'");
  return Error::success();
}

Error protectInputs(ArrayRef<std::string> Paths) {
  for (const std::string &Path : Paths)
    if (Error Clash = protect(Path, "input"))
      return Clash;
  return Error::success();
}

Error protectSources(const Results &Run) {
  for (const FileReport &Report : Run.Files)
    if (Error Clash = protect(Report.File, "source"))
      return Clash;
  for (const SourceVersion &Source : Run.Sources)
    if (Error Clash = protect(Source.File, "source"))
      return Clash;
  return Error::success();
}

} // namespace warplint
