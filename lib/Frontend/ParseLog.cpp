#include "Frontend/ParseLog.h"
#include "Frontend/Compiler.h"
#include "clang/Basic/DiagnosticAST.h"
#include "clang/Basic/DiagnosticParse.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Lex/LexDiagnostic.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace warplint {
namespace {

class Watcher final : public PPCallbacks {
public:
  Watcher(ParseLog &Log, Preprocessor &PP)
      : Log(Log), Language(PP.getLangOpts()), SM(PP.getSourceManager()),
        Global(PP.getIdentifierInfo("__global__")),
        Device(PP.getIdentifierInfo("__device__")) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override {
    if (Reason != LexedFileChangeReason::EnterFile || SrcMgr::isSystem(Kind))
      return;
    if (OptionalFileEntryRef Entry = SM.getFileEntryRefForID(File)) {
      Positions[File] = Log.UserFiles.size();
      Log.UserFiles.push_back({Entry->getName().str(), originOf(File)});
    }
  }

  void FileChanged(SourceLocation Where, FileChangeReason Reason,
                   SrcMgr::CharacteristicKind, FileID) override {
    if (Reason == SystemHeaderPragma)
      if (EnteredFile *File = userFileAt(Where))
        File->IsSystem = true;
  }

  void SourceRangeSkipped(SourceRange Range, SourceLocation) override {
    if (EnteredFile *File = userFileAt(Range.getBegin()))
      addDormant(*File, Range, 0);
  }

  void MacroDefined(const Token &, const MacroDirective *Directive) override {
    const MacroInfo &Macro = *Directive->getMacroInfo();
    SourceLocation Last = Macro.getDefinitionEndLoc();
    if (EnteredFile *File = userFileAt(Macro.getDefinitionLoc()))
      addDormant(*File, {Macro.getDefinitionLoc(), Last},
                 Lexer::MeasureTokenLength(Last, SM, Language) + 1);
  }

  void MacroExpands(const Token &Name, const MacroDefinition &Definition,
                    SourceRange, const MacroArgs *) override {
    Log.ExpandedMacros.insert(Definition.getMacroInfo());
    const IdentifierInfo *Macro = Name.getIdentifierInfo();
    if ((Macro == Global || Macro == Device) &&
        isUserCode(Name.getLocation(), SM))
      Log.Markers.push_back(
          {SM.getExpansionLoc(Name.getLocation()), Macro == Global});
  }

private:
  EnteredFile *userFileAt(SourceLocation Where) const {
    if (Where.isInvalid())
      return nullptr;
    auto Found = Positions.find(SM.getFileID(Where));
    return Found == Positions.end() ? nullptr : &Log.UserFiles[Found->second];
  }

  void addDormant(EnteredFile &File, SourceRange Range, unsigned More) const {
    if (Range.isValid())
      File.Dormant.insert(File.Dormant.end(),
                          {SM.getFileOffset(Range.getBegin()),
                           SM.getFileOffset(Range.getEnd()) + More});
  }

  unsigned originOf(FileID File) const {
    FileIDAndOffset Place = SM.getDecomposedIncludedLoc(File);
    while (Place.first.isValid() && Place.first != SM.getMainFileID())
      Place = SM.getDecomposedIncludedLoc(Place.first);
    return Place.second;
  }

  ParseLog &Log;
  const LangOptions &Language;
  const SourceManager &SM;
  /// Where each file is among the log's.
  llvm::DenseMap<FileID, size_t> Positions;
  const IdentifierInfo *Global;
  const IdentifierInfo *Device;
};

/// As in `using ::arg;`, which declares nothing if there is no such name.
bool isInUsingDeclaration(const Diagnostic &Info) {
  if (Info.getNumRanges() != 1)
    return false;
  const SourceManager &SM = Info.getSourceManager();
  auto [File, Scope] = SM.getDecomposedSpellingLoc(Info.getRange(0).getBegin());
  StringRef Text = SM.getBufferData(File);
  return Text.substr(Scope).starts_with("::") &&
         Text.take_front(Scope).rtrim().ends_with("using") &&
         Info.getRange(0).getBegin() == Info.getRange(0).getEnd();
}

/// Whether Clang, having said this, still builds the tree that nvcc would.
bool isHarmless(const Diagnostic &Info) {
  switch (Info.getID()) {
  case diag::err_ref_bad_target: {
    // Only a call that device code makes to the host is dropped.
    auto Number = [&](unsigned Index) { return Info.getRawArg(Index); };
    bool IsVariable = Number(1) == 1;
    return IsVariable ||
           CUDAFunctionTarget(Number(3)) == CUDAFunctionTarget::HostDevice;
  }
  case diag::err_no_member:
    return isInUsingDeclaration(Info);
  // The first declaration stands, and a library's bodies are not read.
  case diag::err_cuda_ovl_target:
    return !isUserCode(Info.getLocation(), Info.getSourceManager()) &&
           CUDAFunctionTarget(Info.getRawArg(2)) ==
               CUDAFunctionTarget::HostDevice;
  case diag::err_explicit_instantiation_unqualified_wrong_namespace:
  // To nvcc, `Reference.StaticMember` is a constant.
  case diag::err_cuda_vla:
  case diag::err_pp_file_not_found_angled_include_not_fatal:
  case diag::err_not_found_by_two_phase_lookup:
  case diag::err_member_extra_qualification:
  case diag::err_switch_into_protected_scope:
  case diag::err_goto_into_protected_scope:
  case diag::err_capture_bad_target:
  case diag::err_parameter_shadow_capture:
  case diag::err_param_default_argument_template_redecl:
  case diag::err_out_of_line_qualified_id_type_names_constructor:
  case diag::err_cuda_device_exceptions:
  // The body was skipped.
  case diag::err_undefined_internal_type:
  // An attribute, a qualifier or a pragma is ignored.
  case diag::err_typecheck_invalid_restrict_not_pointer:
  case diag::err_cuda_nonstatic_constdev:
  case diag::err_attribute_not_type_attr:
  case diag::err_pragma_loop_precedes_nonloop:
  case diag::err_pragma_loop_compatibility:
  case diag::err_requires_positive_value:
  // nvcc passes more on to PTX.
  case diag::err_asm_invalid_escape:
  case diag::err_asm_invalid_input_constraint:
    return true;
  default:
    return false;
  }
}

} // namespace

bool ParseError::isUnknownName() const {
  return llvm::is_contained<unsigned>(
      {diag::err_undeclared_var_use, diag::err_unknown_typename,
       diag::err_unknown_template_name, diag::err_no_member,
       diag::err_no_member_template},
      Id);
}

bool ParseError::isUnmatchedRedeclaration() const {
  return Id == diag::err_function_template_spec_no_match ||
         Id == diag::err_explicit_instantiation_not_known ||
         Id == diag::err_member_decl_does_not_match;
}

void ParseLog::watch(CompilerInstance &Watched) {
  Compiler = &Watched;
  Preprocessor &PP = Watched.getPreprocessor();
  PP.addPPCallbacks(std::make_unique<Watcher>(*this, PP));
}

void ParseLog::HandleDiagnostic(DiagnosticsEngine::Level Level,
                                const Diagnostic &Info) {
  constexpr size_t MaxNotes = 16;
  if (Level == DiagnosticsEngine::Note) {
    if (TakesNotes && Errors.back().Notes.size() < MaxNotes)
      Errors.back().Notes.push_back(Info.getLocation());
    if (TakesNotes &&
        Info.getID() == diag::note_constexpr_unscoped_enum_out_of_range)
      Errors.back().NarrowEnum =
          llvm::bit_cast<const NamedDecl *>(Info.getRawArg(3))->getLocation();
    return;
  }
  TakesNotes = Level >= DiagnosticsEngine::Error && !isHarmless(Info) &&
               Errors.size() < MaxErrors;
  if (!TakesNotes)
    return;
  SmallString<128> Message;
  Info.FormatDiagnostic(Message);
  ParseError Error{Info.getID(), Info.getLocation(), std::string(Message)};
  if (Error.Id == diag::err_pp_file_not_found)
    Error.MissingHeader = Info.getArgStdStr(0);
  for (const CharSourceRange &Operand : Info.getRanges())
    Error.Operands.push_back(Operand.getBegin());
  if (Compiler && Compiler->hasSema()) {
    Sema &Actions = Compiler->getSema();
    for (const auto &Step : llvm::reverse(Actions.CodeSynthesisContexts))
      Error.Instantiations.push_back(Step.PointOfInstantiation);
    Error.InBody = Actions.CurContext && Actions.getCurFunction();
  }
  Errors.push_back(std::move(Error));
}

} // namespace warplint
