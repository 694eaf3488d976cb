#include "Frontend/CompilerIdentity.h"
#include "Frontend/Compiler.h"
#include "Support/Files.h"
#include "Support/Tokens.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace warplint {
namespace {

/// Each of these macros has a twin, __warplint_other_NAME, that holds its
/// definition in the other view. nvcc-dialect.h gives the twins their first
/// values. A list's first macro tells which view is in force, so a precompiled
/// header keeps that too.
constexpr llvm::StringLiteral NvccMacros[] = {
    "__warplint_nvcc_view", "__NVCC__", "__CUDA__", "__NVPTX__", "__PTX__"};
constexpr llvm::StringLiteral GccMacros[] = {"__warplint_gcc_view",
                                             "__clang__",
                                             "__clang_major__",
                                             "__clang_minor__",
                                             "__clang_patchlevel__",
                                             "__clang_version__",
                                             "__llvm__",
                                             "__LITTLE_ENDIAN__",
                                             "__GNUC__",
                                             "__GNUG__"};
/// These are built into Clang. __warplint_gcc_NAME gives GCC's answers.
constexpr llvm::StringLiteral FeatureTests[] = {
    "__has_attribute", "__has_extension", "__has_feature", "__has_warning"};
constexpr llvm::StringLiteral ArchitectureMacros[] = {
    "__CUDA_ARCH__", "__CUDA_ARCH_SPECIFIC__", "__CUDA_ARCH_FAMILY_SPECIFIC__"};

/// A project's own copy of libcu++ must know its compiler as well.
bool isPartOfCccl(StringRef Path) {
  return Path.contains("/cuda/std/") || Path.contains("/cuda/__") ||
         Path.contains("/nv/detail/") || Path.ends_with("/nv/target") ||
         Path.contains("/thrust/detail/config/");
}

bool isNewInGcc14(StringRef Builtin) {
  return Builtin.consume_front("__builtin_") &&
         (Builtin.starts_with("addc") || Builtin.starts_with("subc") ||
          Builtin.starts_with("stdc_") ||
          llvm::is_contained({"clzg", "ctzg", "popcountg"}, Builtin));
}

class IdentitySwitch final : public PPCallbacks {
public:
  IdentitySwitch(Preprocessor &PP, const ParseSettings &Settings,
                 SourceFiles &Files)
      : PP(PP), SM(PP.getSourceManager()), Settings(Settings), Files(Files),
        HasBuiltin(PP.getIdentifierInfo("__has_builtin")) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation Where) override {
    if (Where.isValid())
      enter(File, SrcMgr::isSystem(Kind), Where);
  }
  void FileChanged(SourceLocation Where, FileChangeReason Reason,
                   SrcMgr::CharacteristicKind, FileID) override {
    if (Reason == SystemHeaderPragma)
      enter(SM.getFileID(Where), /*IsSystem=*/true, Where);
  }

  void MacroExpands(const Token &Name, const MacroDefinition &, SourceRange,
                    const MacroArgs *) override {
    if (Name.getIdentifierInfo() != HasBuiltin ||
        !PP.isParsingIfOrElifDirective() || !isDefined(GccMacros[0]))
      return;
    hideClangBuiltins(SM.getSpellingLoc(Name.getLocation()));
    hideClangBuiltins(SM.getExpansionLoc(Name.getLocation()));
  }
  void If(SourceLocation, SourceRange, ConditionValueKind) override {
    showBuiltins();
  }
  void Elif(SourceLocation, SourceRange, ConditionValueKind,
            SourceLocation) override {
    showBuiltins();
  }

private:
  void enter(FileID File, bool IsSystem, SourceLocation Where);
  bool asksForNvcc(FileID File, StringRef Name);
  bool switchView(ArrayRef<llvm::StringLiteral> Macros, bool ToDisguise,
                  SourceLocation Where);
  void switchFeatureTests(bool ToGcc, SourceLocation Where);
  void hideClangBuiltins(SourceLocation Test);
  void showBuiltins();

  bool isDefined(const Twine &Name) {
    return identifier(PP, Name.str())->hasMacroDefinition();
  }
  void swapWithTwin(StringRef Name, SourceLocation Where);
  void define(IdentifierInfo *Name, const MacroInfo *As, SourceLocation Where);

  Preprocessor &PP;
  const SourceManager &SM;
  ParseSettings Settings;
  SourceFiles &Files;
  const IdentifierInfo *HasBuiltin;
  llvm::DenseMap<FileID, bool> AskingForNvcc;
  bool HidesArchitecture = false;
  std::vector<std::pair<IdentifierInfo *, unsigned>> HiddenBuiltins;
};

void IdentitySwitch::enter(FileID File, bool IsSystem, SourceLocation Where) {
  OptionalFileEntryRef Entry = SM.getFileEntryRefForID(File);
  if (!Entry)
    return;
  bool IsUsers = !IsSystem && !isPartOfCccl(Entry->getName());
  bool SeesNvcc = IsUsers || asksForNvcc(File, Entry->getName());
  // Under nvcc this is defined only once cuda.h has been included.
  if (switchView(NvccMacros, SeesNvcc, Where) &&
      isDefined("__warplint_cuda_version") && !isDefined("__cuda_cuda_h__"))
    swapWithTwin("CUDA_VERSION", Where);
  if (switchView(GccMacros, IsUsers, Where))
    switchFeatureTests(IsUsers, Where);
  if (Settings.Reads == Pass::Host &&
      std::exchange(HidesArchitecture, SeesNvcc) != SeesNvcc)
    for (StringRef Name : ArchitectureMacros)
      swapWithTwin(Name, Where);
}

bool IdentitySwitch::asksForNvcc(FileID File, StringRef Name) {
  auto [Asks, IsNew] = AskingForNvcc.try_emplace(File, false);
  if (!IsNew)
    return Asks->second;
  llvm::ErrorOr<SourceFile &> Source = Files.load(Name);
  if (!Source || Source->IsBuiltIn || isPartOfToolchain(Source->Path, Settings))
    return false;
  StringRef Text = Source->Text.original();
  return Asks->second = Text.contains("__NVCC__") || Text.contains("__CUDA_");
}

/// Returns whether the view changed.
bool IdentitySwitch::switchView(ArrayRef<llvm::StringLiteral> Macros,
                                bool ToDisguise, SourceLocation Where) {
  // Neither is defined before the prelude's end, or for a Clang command.
  if (!isDefined((ToDisguise ? "__warplint_other_" : "") + Macros.front()))
    return false;
  for (StringRef Name : Macros)
    swapWithTwin(Name, Where);
  return true;
}

/// A precompiled header cannot hold a built-in macro, so these have no twins.
void IdentitySwitch::switchFeatureTests(bool ToGcc, SourceLocation Where) {
  for (StringRef Name : FeatureTests) {
    IdentifierInfo *Test = identifier(PP, Name);
    if (ToGcc) {
      IdentifierInfo *Gcc = identifier(PP, ("__warplint_gcc_" + Name).str());
      define(Test, PP.getMacroInfo(Gcc), Where);
      continue;
    }
    MacroInfo *BuiltIn = PP.AllocateMacroInfo(SourceLocation());
    BuiltIn->setIsBuiltinMacro();
    PP.appendDefMacroDirective(Test, BuiltIn, Where);
  }
}

/// __has_builtin has not read its argument yet, so all names on its line count.
void IdentitySwitch::hideClangBuiltins(SourceLocation Test) {
  auto [File, Offset] = SM.getDecomposedLoc(Test);
  StringRef Line = SM.getBufferData(File).substr(Offset).split('\n').first;
  for (const SourceToken &Word : tokensOf(Line))
    if (isUnknownToGcc(Word.Text) ||
        (isNewInGcc14(Word.Text) && !isDefined("__warplint_gcc_14")))
      if (IdentifierInfo *Name = identifier(PP, Word.Text);
          Name->getBuiltinID()) {
        HiddenBuiltins.emplace_back(Name, Name->getBuiltinID());
        Name->clearBuiltinID();
      }
}

void IdentitySwitch::showBuiltins() {
  for (auto [Name, Id] : std::exchange(HiddenBuiltins, {}))
    Name->setBuiltinID(Id);
}

void IdentitySwitch::swapWithTwin(StringRef Name, SourceLocation Where) {
  IdentifierInfo *Macro = identifier(PP, Name);
  IdentifierInfo *Twin = identifier(PP, ("__warplint_other_" + Name).str());
  MacroInfo *Definition = PP.getMacroInfo(Macro);
  define(Macro, PP.getMacroInfo(Twin), Where);
  define(Twin, Definition, Where);
}

void IdentitySwitch::define(IdentifierInfo *Name, const MacroInfo *As,
                            SourceLocation Where) {
  llvm::BumpPtrAllocator &Memory = PP.getPreprocessorAllocator();
  if (!As) {
    if (Name->hasMacroDefinition())
      PP.appendMacroDirective(Name, new (Memory) UndefMacroDirective(Where));
    return;
  }
  // A precompiled header keeps only one name for each definition.
  MacroInfo *Copy = PP.AllocateMacroInfo(As->getDefinitionLoc());
  Copy->setDefinitionEndLoc(As->getDefinitionEndLoc());
  Copy->setTokens(As->tokens(), Memory);
  if (As->isFunctionLike()) {
    Copy->setIsFunctionLike();
    Copy->setParameterList(
        {const_cast<IdentifierInfo **>(As->param_begin()), As->getNumParams()},
        Memory);
  }
  PP.appendDefMacroDirective(Name, Copy, Where);
}

} // namespace

bool isUnknownToGcc(StringRef Builtin) {
  static constexpr llvm::StringLiteral Families[] = {
      "align_",         "allow_",       "annotation",    "bitreverse",
      "canonicalize",   "debugtrap",    "dump_struct",   "elementwise_",
      "flt_rounds",     "is_aligned",   "masked_",       "matrix_",
      "nondeter",       "nontemporal_", "readcycle",     "readsteady",
      "reduce_",        "rotate",       "unpredictable", "verbose_trap",
      "char_memchr",    "isfpclass",    "FILE_NAME",     "COLUMN",
      "assume_separate"};
  if (Builtin.starts_with("__nvvm_"))
    return true;
  return Builtin.consume_front("__builtin_") &&
         (Builtin == "assume" || Builtin.ends_with("_inline") ||
          llvm::any_of(Families, [&](StringRef Family) {
            return Builtin.starts_with(Family);
          }));
}

bool isPartOfToolchain(StringRef Path, const ParseSettings &Settings) {
  return Path.contains("/c++/") || isPartOfCccl(Path) ||
         Path.contains("/thrust/") || Path.contains("/cub/") ||
         isWithin(Path, Settings.ResourceDirectory) ||
         llvm::any_of(Settings.ToolkitFolders,
                      [&](StringRef Folder) { return isWithin(Path, Folder); });
}

void switchIdentityByFile(Preprocessor &PP, const ParseSettings &Settings,
                          SourceFiles &Files) {
  PP.addPPCallbacks(std::make_unique<IdentitySwitch>(PP, Settings, Files));
}

} // namespace warplint
