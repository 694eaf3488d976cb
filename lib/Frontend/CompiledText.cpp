#include "Frontend/CompiledText.h"
#include "Frontend/Outline.h"
#include "clang/Lex/Lexer.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using llvm::BitVector;

namespace warplint {

static void include(BitVector &Set, unsigned Begin, unsigned End) {
  if (Set.size() < End)
    Set.resize(End);
  Set.set(Begin, End);
}

static void exclude(BitVector &Set, unsigned Begin, unsigned End) {
  Set.reset(std::min(Begin, Set.size()), std::min(End, Set.size()));
}

static bool holds(const BitVector &Set, unsigned Number) {
  return Number < Set.size() && Set[Number];
}

static Intervals intervalsOf(const BitVector &Set) {
  Intervals Bounds;
  for (int Begin = Set.find_first(); Begin >= 0;) {
    int End = Set.find_next_unset(Begin);
    Bounds.insert(Bounds.end(),
                  {unsigned(Begin), End < 0 ? Set.size() : unsigned(End)});
    Begin = End < 0 ? -1 : Set.find_next(End);
  }
  return Bounds;
}

CompiledText::FileText *CompiledText::textOf(StringRef Name) {
  if (Name.empty())
    return nullptr;
  llvm::ErrorOr<SourceFile &> File = Files.load(Name);
  auto Found = File ? Texts.find(&*File) : Texts.end();
  return Found == Texts.end() ? nullptr : &Found->second;
}

const CompiledText::FileText *CompiledText::find(StringRef File) const {
  return const_cast<CompiledText *>(this)->textOf(File);
}

/// It reaches one byte past the last token, where an edit may insert.
CompiledText::Stretch CompiledText::stretchOf(SourceRange Tokens) {
  if (Tokens.isInvalid() || !isUserCode(Tokens.getBegin(), SM))
    return {};
  Tokens = SM.getExpansionRange(Tokens).getAsRange();
  auto [File, Begin] = SM.getDecomposedLoc(Tokens.getBegin());
  auto [LastFile, Last] = SM.getDecomposedLoc(Tokens.getEnd());
  if (File != LastFile || Last < Begin)
    return {};
  return {textOf(SM.getFilename(Tokens.getBegin())), File, Begin,
          Last + Lexer::MeasureTokenLength(Tokens.getEnd(), SM, Language) + 1};
}

CompiledText::CompiledText(const Parse &Parsed, SourceFiles &Files)
    : SM(Parsed.preprocessor().getSourceManager()),
      Language(Parsed.preprocessor().getLangOpts()), Files(Files) {
  const ParseLog &Log = Parsed.log();
  // A file that is entered twice may yield other parts each time.
  for (const EnteredFile &Entered : Log.UserFiles) {
    const SourceFile &File = *Files.load(Entered.Name);
    if (File.IsBuiltIn)
      continue;
    BitVector Live(File.Text.text().size() + 1, true);
    for (size_t At = 0; At + 1 < Entered.Dormant.size(); At += 2)
      exclude(Live, Entered.Dormant[At], Entered.Dormant[At + 1]);
    Texts[&File].Live |= Live;
  }
  for (const MacroInfo *Macro : Log.ExpandedMacros)
    if (Stretch Body = stretchOf(
            {Macro->getDefinitionLoc(), Macro->getDefinitionEndLoc()});
        Body.Text)
      include(Body.Text->Live, Body.Begin, Body.End);
}

void CompiledText::addFunctions(const Usage &Used, Pass Reads) {
  for (auto [Function, Wanted] : Used.Functions) {
    const FunctionDecl *Written = Function->getTemplateInstantiationPattern();
    auto [Text, File, Begin, End] =
        stretchOf((Written ? Written : Function)->getSourceRange());
    if (!Text)
      continue;
    bool IsOnlyForDevice = Function->hasAttr<CUDAGlobalAttr>() ||
                           (isMarked<CUDADeviceAttr>(*Function) &&
                            !Function->hasAttr<CUDAHostAttr>());
    include(IsOnlyForDevice ? Text->DeviceBytes : Text->HostBytes, Begin, End);
    unsigned FirstLine = SM.getLineNumber(File, Begin);
    unsigned EndLine = SM.getLineNumber(File, End - 1) + 1;
    include(Text->FunctionLines, FirstLine, EndLine);
    if (IsOnlyForDevice && Reads == Pass::Host)
      continue;
    if (!Function->isDependentContext())
      include(Text->CompiledBytes, Begin, End);
    if (Wanted >= Demand::Possible) {
      include(Text->PossibleLines, FirstLine, EndLine);
      include(Text->PossibleBytes, Begin, End);
    }
    if (Wanted == Demand::Certain)
      include(Text->CertainLines, FirstLine, EndLine);
  }
  for (auto &[File, Text] : Texts) {
    BitVector Idle = Text.DeviceBytes;
    Idle |= Text.HostBytes;
    Text.Live.reset(Idle.reset(Text.CompiledBytes));
  }
}

std::vector<FileUse> CompiledText::uses() const {
  std::vector<FileUse> Uses;
  for (const auto &[File, Text] : Texts) {
    FileUse &Use = Uses.emplace_back(FileUse{
        File->Path, intervalsOf(BitVector(Text.Live).flip()),
        intervalsOf(Text.CertainLines),
        intervalsOf(BitVector(Text.CompiledBytes).reset(Text.PossibleBytes))});
    for (unsigned &Offset : llvm::concat<unsigned>(Use.Dormant, Use.Idle))
      Offset = File->Text.originalOffset(Offset);
  }
  return Uses;
}

bool CompiledText::isMerelyIncluded(StringRef File, unsigned Line) const {
  const FileText *Text = find(File);
  return Text && holds(Text->FunctionLines, Line) &&
         !holds(Text->PossibleLines, Line);
}

std::vector<std::string> CompiledText::filesWithIdleCode() const {
  std::vector<std::string> Paths;
  for (const auto &[File, Text] : Texts)
    if (BitVector(Text.FunctionLines).reset(Text.PossibleLines).any())
      Paths.push_back(File->Path);
  return Paths;
}

std::optional<bool> CompiledText::isOnlyForDevice(StringRef File,
                                                  unsigned Offset) const {
  const FileText *Text = find(File);
  if (!Text)
    return std::nullopt;
  Offset = Files.load(File)->Text.respelledOffset(Offset);
  if (holds(Text->HostBytes, Offset))
    return false;
  return holds(Text->DeviceBytes, Offset) ? std::optional(true) : std::nullopt;
}

} // namespace warplint
