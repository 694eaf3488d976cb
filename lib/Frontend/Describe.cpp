#include "Frontend/Describe.h"
#include "Support/Files.h"
#include "Support/LineIndex.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Basic/DiagnosticSema.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace warplint {
namespace {

constexpr size_t MaxListedErrors = 5;

class Restorer {
public:
  explicit Restorer(SourceFiles &Files) : Files(Files) {}

  void restore(Finding &F) {
    const Respelled *File = respelled(F.File);
    restore(F.File, F.Line, F.Column);
    restore(F.File, F.EndLine, F.EndColumn);
    if (File && !F.SourceLine.empty())
      F.SourceLine = File->Original.line(F.Line);
    for (RelatedPlace &Place : F.Related)
      restore(Place.File, Place.Line, Place.Column);
    restore(F.Candidates);
  }

  void restore(std::vector<Candidate> &Fixes) {
    for (Candidate &Fix : Fixes)
      for (Edit &Change : Fix.Edits)
        restoreRange(Change.File, Change.Offset, Change.Length);
  }

  void restoreRange(StringRef Path, unsigned &Offset, unsigned &Length) {
    if (const Respelled *File = respelled(Path)) {
      unsigned End = File->Text.originalOffset(Offset + Length);
      Offset = File->Text.originalOffset(Offset);
      Length = End - Offset;
    }
  }

private:
  struct Respelled {
    const RespelledText &Text;
    LineIndex Original;
    LineIndex Seen;
  };

  const Respelled *respelled(StringRef Path) {
    llvm::ErrorOr<SourceFile &> File = Files.load(Path);
    if (!File || !File->Text.isChanged())
      return nullptr;
    auto Known = ByPath.find(Path);
    if (Known == ByPath.end())
      Known = ByPath
                  .try_emplace(Path,
                               Respelled{File->Text,
                                         LineIndex(File->Text.original().str()),
                                         LineIndex(File->Text.text().str())})
                  .first;
    return &Known->second;
  }

  void restore(StringRef Path, unsigned &Line, unsigned &Column) {
    if (const Respelled *File = respelled(Path)) {
      TextPosition Place = File->Original.positionOf(
          File->Text.originalOffset(File->Seen.offsetOf({Line, Column})));
      Line = Place.Line;
      Column = Place.Column;
    }
  }

  SourceFiles &Files;
  llvm::StringMap<Respelled> ByPath;
};

std::string describeGap(const Coverage::Gap &Gap, const SourceManager &SM,
                        SourceFiles &Files) {
  SourceLocation Where =
      Gap.Where.isValid() ? Gap.Where : SM.getFileLoc(Gap.Cause->Where);
  StringRef Name = SM.getFilename(Where);
  if (Name.empty())
    return Gap.Cause->Message;
  const SourceFile &File = *Files.load(Name);
  TextPosition Place =
      LineIndex(File.Text.original().str())
          .positionOf(File.Text.originalOffset(SM.getFileOffset(Where)));
  return llvm::formatv("{0}:{1}:{2}: {3}", File.Path, Place.Line, Place.Column,
                       Gap.Cause->Message);
}

std::string launchesOf(ArrayRef<std::string> Kernels) {
  std::string Text = "launches of '" + Kernels.front() + "'";
  return Kernels.size() == 1 ? Text : Text + " and other kernels";
}

std::string adviceFor(const ParseError &Error) {
  if (!Error.MissingHeader.empty())
    return "add -I for the folder that holds '" + Error.MissingHeader + "'";
  switch (Error.Id) {
  case diag::err_pp_hash_error:
    return "add the -D, -std or -arch that this #error asks for";
  case diag::err_undeclared_var_use:
  case diag::err_undeclared_use:
  case diag::err_unknown_typename:
  case diag::err_no_template:
    return "if the build defines this name, pass its -D, -include or -arch "
           "after '--', or its compile_commands.json with -p";
  default:
    return "if nvcc accepts this file, pass the same flags after '--', or the "
           "build's compile_commands.json with -p";
  }
}

} // namespace

std::vector<FileReport> describeCoverage(const Parse &Parsed,
                                         const Coverage &Covered,
                                         SourceFiles &Files) {
  const SourceManager &SM = Parsed.context().getSourceManager();
  llvm::MapVector<const SourceFile *, FileReport> Reports;
  auto ReportOn = [&](StringRef Name) -> FileReport & {
    llvm::ErrorOr<SourceFile &> File = Files.load(Name);
    if (!File || File->IsBuiltIn)
      return Reports.front().second;
    return Reports.try_emplace(&*File, FileReport{File->Path}).first->second;
  };
  ReportOn(SM.getFileEntryRefForID(SM.getMainFileID())->getName());
  for (const EnteredFile &File : Parsed.log().UserFiles)
    ReportOn(File.Name);

  for (const Coverage::DeviceCode &Piece : Covered.Pieces) {
    StringRef Name = SM.getFilename(Piece.Where);
    FileReport &Report = Name.empty() ? Reports.front().second : ReportOn(Name);
    Report.Kernels += Piece.IsKernel;
    Report.KernelsRead += Piece.IsKernel && Piece.WasRead;
    if (!Piece.WasRead)
      Report.Status = FileStatus::Partial;
  }

  for (const Coverage::Gap &Gap : Covered.Gaps) {
    if (StringRef Name = SM.getFilename(Gap.Where); !Name.empty())
      ReportOn(Name).Status = FileStatus::Partial;
    FileReport &Main = Reports.front().second;
    Main.Status = FileStatus::Partial;
    if (Main.Errors.size() == MaxListedErrors)
      continue;
    if (Main.Errors.empty())
      Main.Advice = adviceFor(*Gap.Cause);
    std::string Text = describeGap(Gap, SM, Files);
    if (!llvm::is_contained(Main.Errors, Text))
      Main.Errors.push_back(std::move(Text));
  }
  if (Covered.Gaps.empty())
    for (const auto &[Gap, Kernels] :
         ArrayRef(Covered.HostGaps).take_front(MaxListedErrors))
      Reports.front().second.Notes.push_back(
          describeGap(Gap, SM, Files) + "; this error in host code may hide " +
          launchesOf(Kernels) + " from the checks");
  auto Values = llvm::make_second_range(Reports);
  return {Values.begin(), Values.end()};
}

std::vector<KernelRead> listKernelsRead(const Parse &Parsed,
                                        const Coverage &Covered,
                                        SourceFiles &Files) {
  const SourceManager &SM = Parsed.context().getSourceManager();
  std::vector<KernelRead> Kernels;
  for (const Coverage::DeviceCode &Piece : Covered.Pieces)
    if (Piece.IsKernel && Piece.WasRead)
      if (auto File = Files.load(SM.getFilename(Piece.Where)))
        Kernels.push_back({Piece.Declaration->getNameAsString(), File->Path,
                           SM.getSpellingLineNumber(Piece.Where),
                           SM.getSpellingLineNumber(Piece.End)});
  return Kernels;
}

void restoreLocations(Results &Found, SourceFiles &Files) {
  Restorer Originals(Files);
  for (Finding &F : Found.Findings)
    Originals.restore(F);
  Originals.restore(Found.Consents);
  for (FileOutline &Outline : Found.Outlines)
    for (Declaration &Decl : Outline.Declarations)
      Originals.restoreRange(Outline.File, Decl.Offset, Decl.Length);
}

void addSourceVersions(Results &Found, SourceFiles &Files) {
  auto AddVersion = [&](StringRef Path, std::vector<SourceVersion> &To) {
    if (llvm::ErrorOr<SourceFile &> File = Files.load(Path))
      To.push_back({File->Path, contentHash(File->Text.original())});
  };
  Found.SourcesOfUnits = {{Found.Files.front().File}};
  for (const FileReport &Report : Found.Files)
    AddVersion(Report.File, Found.SourcesOfUnits.front().Sources);
  llvm::StringSet<> Needed;
  for (const Finding &F : Found.Findings) {
    Needed.insert(F.File);
    for (const Candidate &Fix : F.Candidates)
      for (const Edit &Change : Fix.Edits)
        Needed.insert(Change.File);
  }
  for (const FileReport &Report : Found.Files)
    if (Files.load(Report.File)->Text.original().contains("NOLINT"))
      Needed.insert(Report.File);
  for (StringRef Path : Needed.keys())
    AddVersion(Path, Found.Sources);
}

} // namespace warplint
