#include "Verify/Sources.h"
#include "Core/Patch.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "Support/LineIndex.h"
#include "Support/Tokens.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace warplint {

unsigned lineAt(StringRef Contents, size_t Offset) {
  return LineIndex(Contents.take_front(Offset).str()).lineCount();
}

/// \p Code without line ends and comments, unless it has a directive.
static std::optional<std::string> onOneLine(StringRef Code) {
  std::string Line;
  const char *Copied = Code.begin();
  for (const SourceToken &Token : tokensOf(Code)) {
    if (Token.Kind == SourceToken::Directive || Token.Text.contains('\n'))
      return std::nullopt;
    if (Token.Text.begin() != Copied)
      Line += ' ';
    Line += Token.Text;
    Copied = Token.Text.end();
  }
  return Copied == Code.end() ? Line : Line + ' ';
}

/// Whether a directive needs the line end that \p E puts before it.
static bool precedesDirective(const Edit &E, StringRef Contents) {
  StringRef Code = StringRef(E.Replacement).rtrim(" \t");
  return Code.consume_back("\n") && !Code.rtrim('\r').ends_with("\\") &&
         Contents.substr(E.Offset + E.Length).ltrim(" \t").starts_with("#");
}

Edit keepingLines(Edit E, StringRef Contents) {
  size_t Wanted = Contents.substr(E.Offset, E.Length).count('\n');
  if (StringRef(E.Replacement).count('\n') > Wanted) {
    // Code that joined a comment or a directive would become a part of it.
    StringRef Ahead = Contents.take_front(E.Offset);
    Ahead = Ahead.substr(Ahead.rfind('\n') + 1).ltrim();
    bool EndsItsLine =
        (Ahead.contains("//") || Ahead.starts_with("#")) &&
        !StringRef(E.Replacement).split('\n').first.rtrim().ends_with("\\");
    std::optional<std::string> Line =
        EndsItsLine || precedesDirective(E, Contents)
            ? std::nullopt
            : onOneLine(E.Replacement);
    if (!Line) {
      E.Replacement +=
          "\n#line " + utostr(lineAt(Contents, E.Offset) + Wanted) + "\n";
      return E;
    }
    E.Replacement = std::move(*Line);
  }
  // A spliced line end is allowed anywhere, in a macro's definition too.
  for (size_t N = StringRef(E.Replacement).count('\n'); N < Wanted; ++N)
    E.Replacement += "\\\n";
  return E;
}

Expected<FileContents> editedFiles(ArrayRef<Edit> Edits,
                                   const FileContents &Originals) {
  std::map<std::string, std::vector<Edit>> ByFile;
  for (const Edit &E : Edits)
    if (auto Original = Originals.find(E.File); Original != Originals.end())
      ByFile[E.File].push_back(keepingLines(E, Original->second));
  FileContents Edited;
  for (auto &[File, InFile] : ByFile)
    if (Error Bad = applyEdits(Originals.at(File), std::move(InFile))
                        .moveInto(Edited[File]))
      return Bad;
  return Edited;
}

// nvcc writes one file on each line, and escapes only spaces.
std::vector<std::string> readDependencies(StringRef Rule) {
  std::vector<std::string> Files;
  for (StringRef Line : split(Rule.split(" : ").second, '\n')) {
    Line.consume_back(" \\");
    SmallVector<StringRef> Parts;
    Line.trim().split(Parts, "\\ ");
    if (!Line.trim().empty())
      Files.push_back(join(Parts, " "));
  }
  return Files;
}

Error mirrorFiles(ArrayRef<std::string> Files, const FileContents &Replaced,
                  StringRef Mirror) {
  for (const std::string &File : Files) {
    // Each folder on the way must exist, also one that ".." then leaves.
    SmallString<256> Path(Mirror);
    std::error_code Failure = fs::create_directories(Path);
    for (StringRef Part : split(sys::path::parent_path(File), '/')) {
      if (Part != "..")
        sys::path::append(Path, Part);
      else if (Path != Mirror)
        sys::path::remove_filename(Path);
      if (!Failure)
        Failure = fs::create_directory(Path);
    }
    sys::path::append(Path, sys::path::filename(File));
    if (!Failure && fs::exists(Path))
      continue;
    std::string Real = canonicalPath(File);
    auto Contents = Replaced.find(Real);
    if (!Failure && Contents == Replaced.end())
      Failure = fs::create_link(Real, Path);
    if (Failure)
      return makeError("cannot write '" + Path + "': " + Failure.message());
    if (Contents != Replaced.end())
      if (Error Trouble = writeFileAtomically(Path, Contents->second))
        return Trouble;
  }
  return Error::success();
}

} // namespace warplint
