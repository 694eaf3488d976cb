#include "Verify/UnitCompiler.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "Support/Paths.h"
#include "Support/Process.h"
#include "Toolkit/Programs.h"
#include "Verify/BuildCache.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace warplint {

static constexpr double SecondsPerTool = 3600;

std::optional<std::string> CompileContext::whyStopped() const {
  if (Cancel && *Cancel)
    return "interrupted";
  if (End.hasPassed())
    return "the time was up";
  return std::nullopt;
}

Expected<UnitCompiler> UnitCompiler::create(Invocation Call,
                                            Architecture Target,
                                            CompileContext &Context) {
  Expected<Toolkit> Cuda = findToolkit(Call.ToolkitHint);
  if (!Cuda)
    return Cuda.takeError();
  UnitCompiler Result(std::move(Call), Target, Context);
  if (Error Missing = findProgram(*Cuda, "nvcc").moveInto(Result.Nvcc))
    return Missing;
  if (Error Missing = findDisassembler(*Cuda, Target).moveInto(Result.Nvdisasm))
    return Missing;
  Result.CompilerVersion =
      Cuda->Version.str() + "." + utostr(Cuda->Version.Build);
  for (const std::string &Folder : Cuda->IncludeDirectories)
    Result.ToolkitFolders.push_back(canonicalPath(Folder));
  return Result;
}

std::string UnitCompiler::newPath(StringRef Ending) const {
  return joinPath(Context->Folder, utostr(Context->NextName++) + Ending.str());
}

/// A build may make sm_90 code from compute_80, which sets __CUDA_ARCH__.
std::string UnitCompiler::architectureOption() const {
  Architecture Virtual = Target;
  if (is_contained(Call.RealArchitectures, Target))
    for (Architecture Each : Call.Architectures)
      if (!(Target < Each))
        Virtual = Each;
  return "-gencode=arch=compute_" + Virtual.name().substr(strlen("sm_")) +
         ",code=" + Target.name();
}

/// \p Word with \p Mirror put before the path in it.
static std::string inMirror(std::string Word, StringRef Mirror) {
  size_t Path = Word.find('/');
  return Path == std::string::npos ? Word : Word.insert(Path, Mirror);
}

/// Each include folder is searched in the mirror first, then in place.
std::vector<std::string> UnitCompiler::nvccCommand(StringRef Mirror) const {
  std::vector<std::string> Words = {Nvcc};
  for (const std::string &Word : Call.NvccOptions) {
    std::string Option = Words.back();
    bool IsFolder =
        Option == "-I" ||
        (Option == "-Xcompiler" && (StringRef(Word).contains("-iquote/") ||
                                    StringRef(Word).contains("-idirafter/")));
    if (IsFolder && !Mirror.empty())
      Words.insert(Words.end(), {inMirror(Word, Mirror), Option});
    bool IsMirrored = Option == "-include" && isFile(inMirror(Word, Mirror));
    Words.push_back(IsMirrored ? inMirror(Word, Mirror) : Word);
  }
  if (!Mirror.empty())
    Words.insert(Words.end(),
                 {"-Xcompiler", ("-fmacro-prefix-map=" + Mirror + "=").str()});
  Words.insert(Words.end(), {architectureOption(), "-w", "-x", "cu",
                             Mirror.str() + Call.File});
  return Words;
}

/// The line of a tool's complaints that best says why it failed.
static StringRef firstError(StringRef Log) {
  for (StringRef Line : split(Log, '\n'))
    if (Line.contains("error") || Line.contains("fatal"))
      return Line.trim();
  return Log.trim().split('\n').first;
}

Expected<std::string> UnitCompiler::runTool(std::vector<std::string> Arguments,
                                            std::string *Log) const {
  if (std::optional<std::string> Why = Context->whyStopped())
    return makeError(*Why);
  ProcessRequest Request{std::move(Arguments),
                         isFolder(Call.Directory) ? Call.Directory
                                                  : Context->Folder,
                         {"TMPDIR=" + Context->Folder},
                         std::min(SecondsPerTool, Context->End.secondsLeft())};
  append_range(Request.Environment, NvccFlagVariables);
  Expected<ProcessResult> Ran = runProcess(Request);
  if (!Ran)
    return Ran.takeError();
  if (std::optional<std::string> Why = Context->whyStopped();
      Why && !Ran->succeeded())
    return makeError(*Why);
  if (!Ran->succeeded() && !firstError(Ran->Errors).empty())
    return makeError(firstError(Ran->Errors));
  if (!Ran->succeeded())
    return makeError(sys::path::filename(Request.Arguments[0]) + " " +
                     Ran->describeEnd());
  if (Log)
    *Log = Ran->Errors + Ran->Output;
  return std::move(Ran->Output);
}

std::vector<std::string> UnitCompiler::userFiles(StringRef Rule) const {
  std::vector<std::string> Files;
  for (std::string &File : readDependencies(Rule)) {
    if (!sys::path::is_absolute(File))
      File = joinPath(Call.Directory, File);
    std::string Real = canonicalPath(File);
    auto Holds = [&](StringRef Folder) { return isWithin(Real, Folder); };
    if (isFile(Real) && (Real == Call.File || none_of(ToolkitFolders, Holds)))
      Files.push_back(std::move(File));
  }
  return Files;
}

static std::string without(StringRef Text, StringRef Part) {
  SmallVector<StringRef> Rest = {Text};
  if (!Part.empty())
    Text.split(Rest = {}, Part);
  return join(Rest, "");
}

Expected<Build> UnitCompiler::compile(std::string Mirror,
                                      ArrayRef<std::string> Extra) const {
  Build Result;
  Result.Cubin = newPath(".cubin");
  Result.Mirror = std::move(Mirror);
  std::string RuleFile = newPath(".d");
  std::vector<std::string> Command = nvccCommand(Result.Mirror);
  append_range(Command, Extra);
  Command.insert(Command.end(), {"-cubin", "-Xptxas", "-v", "-MMD", "-MF",
                                 RuleFile, "-MT", "unit", "-o", Result.Cubin});
  if (!Call.DeviceDebug)
    Command.push_back("-lineinfo");
  ++Context->Compiles;
  if (Error Failed = runTool(Command, &Result.PtxasLog).takeError())
    return makeError(without(toString(std::move(Failed)), Result.Mirror));
  Expected<std::string> Rule = readFile(RuleFile);
  if (!Rule)
    return Rule.takeError();
  Result.Dependencies = userFiles(*Rule);
  if (Call.RelocatableDeviceCode)
    Result.Relocatable = Result.Cubin;
  return Result;
}

/// The preprocessed text covers every header, the toolkit's and the system's
/// too.
Expected<Build> UnitCompiler::compileOrReuse(std::string Mirror) const {
  if (Context->CacheFolder.empty())
    return compile(std::move(Mirror), {});
  std::vector<std::string> Command = nvccCommand(Mirror);
  Command.push_back("-E");
  std::optional<std::string> Text = expectedToOptional(runTool(Command));
  if (!Text)
    return compile(std::move(Mirror), {});
  BuildCache Cache(
      Context->CacheFolder,
      without(join(Command, "\n") + CompilerVersion + *Text, Mirror));
  if (std::optional<Build> Kept = Cache.load(newPath(".cubin")))
    return std::move(*Kept);
  Expected<Build> Made = compile(std::move(Mirror), {});
  if (Made)
    Cache.store(*Made);
  return Made;
}

Expected<std::vector<std::string>> UnitCompiler::dependencies() const {
  std::vector<std::string> Command = nvccCommand("");
  Command.push_back("-MM");
  Expected<std::string> Rule = runTool(Command);
  if (!Rule)
    return Rule.takeError();
  return userFiles(*Rule);
}

Expected<Build>
UnitCompiler::compileOriginal(const FileContents &Unsaved) const {
  if (Unsaved.empty())
    return compileOrReuse("");
  // The text on disk may be half typed, and then names no headers.
  std::vector<std::string> Files =
      expectedToOptional(dependencies()).value_or(std::vector<std::string>());
  append_range(Files, make_first_range(Unsaved));
  Files.push_back(Call.File);
  return compileEdited(Files, Unsaved);
}

Expected<Build>
UnitCompiler::compileEdited(ArrayRef<std::string> Files,
                            const FileContents &Replaced) const {
  std::string Mirror = newPath("");
  if (Error Trouble = mirrorFiles(Files, Replaced, Mirror))
    return Trouble;
  Expected<Build> Result = compileOrReuse(Mirror);
  if (!Result)
    return Result;
  // An edit that nvcc never saw would pass for one that changes nothing.
  for (std::string &File : Result->Dependencies) {
    if (Replaced.count(canonicalPath(File)))
      return makeError("nvcc reaches '" + File +
                       "' by a path that cannot be redirected, such as an "
                       "absolute #include");
    File = without(File, Result->Mirror);
  }
  return Result;
}

Expected<std::string>
UnitCompiler::preprocess(const Build &Original,
                         const FileContents &Replaced) const {
  std::string Mirror = newPath("");
  if (Error Trouble = mirrorFiles(Original.Dependencies, Replaced, Mirror))
    return Trouble;
  std::vector<std::string> Command = nvccCommand(Mirror);
  Command.push_back("-E");
  return runTool(Command);
}

Expected<Build> UnitCompiler::compileUnfused(const Build &Version) const {
  return compile(Version.Mirror, {"-fmad=false"});
}

Error UnitCompiler::link(Build &Version, ArrayRef<std::string> Others) const {
  if (Version.Relocatable.empty())
    return Error::success();
  std::string Linked = newPath(".cubin");
  std::vector<std::string> Command = {
      Nvcc, "-dlink", "-cubin",           "-arch=" + Target.name(),
      "-o", Linked,   Version.Relocatable};
  append_range(Command, Others);
  if (Error Failed = runTool(Command).takeError())
    return Failed;
  Version.Cubin = Linked;
  return Error::success();
}

Error UnitCompiler::disassemble(Build &Version) const {
  std::vector<std::string> Command = {Nvdisasm, Version.Cubin};
  append_range(Command, sass::DisassemblerOptions);
  Expected<std::string> Text = runTool(Command);
  if (!Text)
    return Text.takeError();
  if (Error Bad = sass::readModule(*Text).moveInto(Version.Code))
    return Bad;
  sass::readResources(Version.PtxasLog, Version.Code,
                      Call.RelocatableDeviceCode || Call.DeviceDebug);
  for (std::string &File : Version.Code.Files)
    File = canonicalPath(without(File, Version.Mirror), Call.Directory);
  return Error::success();
}

} // namespace warplint
