#include "Edit/MacroDefinitions.h"
#include "Edit/EditReach.h"
#include "Edit/EditedUnit.h"
#include "Support/Tokens.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace warplint {

bool mayAssign(StringRef Token) {
  return llvm::is_contained({"++", "--", "&"}, Token) ||
         (Token.ends_with("=") &&
          !llvm::is_contained({"==", "!=", "<=", ">="}, Token));
}

static const MacroInfo *currentDefinition(StringRef Name, Preprocessor &PP) {
  IdentifierInfo *Identifier = PP.getIdentifierInfo(Name);
  const MacroDirective *Last =
      Identifier->hadMacroDefinition()
          ? PP.getLocalMacroDirectiveHistory(Identifier)
          : nullptr;
  return Last ? Last->getMacroInfo() : nullptr;
}

OptionalFileEntryRef MacroDefinitions::included(const Directive &Include,
                                                FileEntryRef From) const {
  if (Include.Operands.empty())
    return std::nullopt;
  StringRef First = Include.Operands.front().Text;
  StringRef Spelled(First.begin(),
                    Include.End - Include.Operands.front().Offset);
  bool IsAngled = Spelled.starts_with("<");
  if (Spelled.size() < 3 || !(IsAngled || Spelled.starts_with("\"")))
    return std::nullopt;
  HeaderSearch &Search = Unit.preprocessor().getHeaderSearchInfo();
  OptionalFileEntryRef Found =
      Search.LookupFile(Spelled.drop_front().drop_back(), {}, IsAngled, nullptr,
                        nullptr, {{From, From.getDir()}}, nullptr, nullptr,
                        nullptr, nullptr, nullptr, nullptr, /*SkipCache=*/false,
                        /*BuildSystemModule=*/false, /*OpenFile=*/false);
  return Found && !SrcMgr::isSystem(Search.getFileDirFlavor(*Found))
             ? Found
             : std::nullopt;
}

/// The starts of the branches that include a file while a neighbour does too.
static llvm::DenseSet<unsigned> choicesOfHeader(const Directives &Of) {
  llvm::DenseSet<unsigned> Starts, Ends, Choices;
  for (const Directive &Each : Of.All)
    if (const Branch *Around =
            isIncludeDirective(Each.Name) ? Of.branchAt(Each.Begin) : nullptr) {
      Starts.insert(Around->Begin);
      Ends.insert(Around->End);
    }
  for (const Branch &Each : Of.Branches)
    if (Starts.contains(Each.Begin) &&
        (Starts.contains(Each.End) || Ends.contains(Each.Begin)))
      Choices.insert(Each.Begin);
  return Choices;
}

void MacroDefinitions::addFile(OptionalFileEntryRef File) {
  if (!File || !Files.insert(&File->getFileEntry()).second)
    return;
  std::optional<llvm::MemoryBufferRef> Text =
      Unit.context().getSourceManager().getMemoryBufferForFileOrNone(*File);
  if (!Text)
    return;
  Directives Found(Text->getBuffer());
  // All of a file that this build does not include is like a branch not taken.
  bool IsRead = Files.size() == 1 || Unit.preprocessor().alreadyIncluded(*File);
  const Branch Elsewhere;
  llvm::DenseSet<unsigned> Choices = choicesOfHeader(Found);
  for (const Directive &Next : Found.All) {
    if (Next.Operands.empty())
      continue;
    if (Next.Name == "pragma" && Next.Operands.back().Text == "system_header")
      return;
    if (OptionalFileEntryRef Header = isIncludeDirective(Next.Name)
                                          ? included(Next, *File)
                                          : std::nullopt) {
      const Branch *Around = Found.branchAt(Next.Begin);
      if (!Around || !Choices.contains(Around->Begin))
        SureIncludes[&File->getFileEntry()].push_back(&Header->getFileEntry());
      Included.insert(&Header->getFileEntry());
      addFile(Header);
    }
    if (Next.Name != "define" && Next.Name != "undef")
      continue;
    const Branch *Around = IsRead ? Found.branchAt(Next.Begin) : &Elsewhere;
    ArrayRef<FileToken> Body = ArrayRef(Next.Operands).drop_front();
    Definitions[Next.Operands[0].Text].push_back(
        {&File->getFileEntry(), Around ? std::optional(*Around) : std::nullopt,
         Body, Next.Name == "undef"});
    for (const FileToken &Token : Body)
      Words.insert(Token.Text);
  }
}

ArrayRef<MacroDefinitions::Definition>
MacroDefinitions::definitionsOf(StringRef Name) {
  const SourceManager &Sources = Unit.context().getSourceManager();
  addFile(Sources.getFileEntryRefForID(Sources.getMainFileID()));
  // The command line, or a macro, may have named the file that defines it.
  if (const MacroInfo *Current = currentDefinition(Name, Unit.preprocessor());
      Current && Current->getDefinitionLoc().isValid())
    if (FileID File = Unit.written().spelling(Current->getDefinitionLoc()).File;
        Unit.written().isUserFile(File))
      addFile(Sources.getFileEntryRefForID(File));
  auto Found = Definitions.find(Name);
  return Found == Definitions.end() ? ArrayRef<Definition>()
                                    : ArrayRef(Found->second);
}

/// `__host__ __device__`, `_Pragma("unroll")` or nothing: no value depends on
/// it.
static bool hasOnlySpecifiers(ArrayRef<FileToken> Body) {
  static const llvm::StringSet<> Specifiers = {
      "__host__",     "__device__", "__global__",        "__forceinline__",
      "__noinline__", "__inline__", "__inline",          "__forceinline",
      "inline",       "static",     "constexpr",         "const",
      "__restrict__", "__restrict", "__launch_bounds__", "__attribute__",
      "__declspec",   "_Pragma",    "__pragma"};
  int Depth = 0;
  return (Body.empty() || Body[0].Kind != tok::l_paren) &&
         llvm::all_of(Body, [&](const FileToken &Token) {
           Depth += Token.Kind == tok::l_paren;
           bool IsHarmless = Depth > 0 || Specifiers.contains(Token.Text);
           Depth -= Token.Kind == tok::r_paren;
           return IsHarmless;
         });
}

static bool isPlainInt(StringRef Text) {
  constexpr size_t MaxDigits = 9;
  return !Text.empty() && Text.size() <= MaxDigits &&
         llvm::all_of(Text, llvm::isDigit);
}

static bool isPlainInt(ArrayRef<FileToken> Body) {
  if (Body.size() == 3 && Body[0].Kind == tok::l_paren &&
      Body[2].Kind == tok::r_paren)
    Body = Body.slice(1, 1);
  return Body.size() == 1 && isPlainInt(Body[0].Text);
}

/// Adds what no file of the user's shows.
void MacroDefinitions::addThisBuild(StringRef Name, Expansion &Result) const {
  Preprocessor &PP = Unit.preprocessor();
  const MacroInfo *Current = currentDefinition(Name, PP);
  if (!Current || Current->isBuiltinMacro())
    return;
  if (Name == "__CUDA_ARCH__" ||
      PP.getSourceManager().isWrittenInCommandLineFile(
          Current->getDefinitionLoc())) {
    Result.AlwaysVaries = true;
    Result.IsNumber &= Current->getNumTokens() == 1 &&
                       isPlainInt(PP.getSpelling(Current->tokens()[0]));
  } else if (Current->isFunctionLike() && Current->tokens_empty()) {
    Result.AlwaysVaries = true;
    Result.IsNumber = false;
  }
}

/// Whether \p Name is a function of the toolkit's, such as `__mul24`.
static bool isIntrinsic(StringRef Name, ASTContext &Context) {
  return Name.starts_with("__") &&
         llvm::any_of(Context.getTranslationUnitDecl()->lookup(
                          &Context.Idents.get(Name)),
                      [](const NamedDecl *D) {
                        return isa<FunctionDecl>(D) && isLibraryDecl(D);
                      });
}

MacroDefinitions::Expansion MacroDefinitions::expand(StringRef Name) {
  Expansion Result;
  llvm::SmallSetVector<StringRef, 8> Names;
  Names.insert(Name);
  for (size_t I = 0; I < Names.size(); ++I) {
    addThisBuild(Names[I], Result);
    ArrayRef<Definition> All = definitionsOf(Names[I]);
    bool Matters = llvm::any_of(All, [&](const Definition &Each) {
      // Another name for an intrinsic leaves a call a call. The build that has
      // it judges the function behind that name.
      bool StandsIn = Each.Body.size() == 1 &&
                      Each.Body[0].Kind == tok::raw_identifier &&
                      isIntrinsic(Names[I], Unit.context());
      return !StandsIn && !hasOnlySpecifiers(Each.Body);
    });
    for (const Definition &Each : All) {
      if (Matters && Each.Around)
        Result.Branches.emplace_back(Each.File, *Each.Around);
      Result.IsNumber &= Each.IsUndef || isPlainInt(Each.Body);
      for (const FileToken &Token : Each.Body) {
        Result.MayAssign |= mayAssign(Token.Text);
        if (Token.Kind == tok::raw_identifier &&
            Result.Words.insert(Token.Text).second)
          Names.insert(Token.Text);
      }
    }
  }
  return Result;
}

const MacroDefinitions::Expansion &
MacroDefinitions::expansionOf(StringRef Name) {
  auto [Entry, IsNew] = Expansions.try_emplace(Name);
  if (IsNew)
    Entry->second = expand(Name);
  return Entry->second;
}

const MacroDefinitions::Expansion *MacroDefinitions::varying(StringRef Name,
                                                             Span Use) {
  const Expansion &Result = expansionOf(Name);
  const FileEntry *Here =
      Unit.context().getSourceManager().getFileEntryForID(Use.File);
  // A branch that holds the use as well is taken wherever the use is compiled.
  bool Varies =
      Result.AlwaysVaries || llvm::any_of(Result.Branches, [&](auto &Defining) {
        return Defining.first != Here || !Defining.second.contains(Use.Begin);
      });
  return Varies ? &Result : nullptr;
}

bool MacroDefinitions::isEmpty(StringRef Name) const {
  const MacroInfo *Current = currentDefinition(Name, Unit.preprocessor());
  return Current && !Current->isBuiltinMacro() && Current->tokens_empty();
}

bool MacroDefinitions::defines(StringRef Name) {
  return llvm::any_of(definitionsOf(Name),
                      [](const Definition &Each) { return !Each.IsUndef; });
}

bool MacroDefinitions::mentions(StringRef Name) {
  return !definitionsOf(Name).empty() || Words.contains(Name);
}

bool MacroDefinitions::maySpecify(const FunctionDecl *Function,
                                  StringRef Word) {
  std::optional<Span> Head = fileTextOf(Function->getLocation(), Unit);
  if (!Head || !Unit.written().isUserFile(Head->File))
    return false;
  Head->Begin = Unit.reach().Varying.statementsAround(*Head).Begin;
  return llvm::any_of(Unit.written().tokens(*Head), [&](const RawToken &Token) {
    return Token.Kind == tok::raw_identifier &&
           (Token.Text == Word || expansionOf(Token.Text).Words.contains(Word));
  });
}

const MacroDefinitions::FileSet &
MacroDefinitions::surelyReachedFrom(const FileEntry *Start) {
  FileSet &Reached = SurelyReached[Start];
  for (std::vector<const FileEntry *> Next = {Start}; !Next.empty();) {
    const FileEntry *File = Next.back();
    Next.pop_back();
    if (Reached.insert(File).second)
      llvm::append_range(Next, SureIncludes.lookup(File));
  }
  return Reached;
}

bool MacroDefinitions::isInChosenHeader(SourceLocation Declared,
                                        SourceLocation Use) {
  const SourceManager &Sources = Unit.context().getSourceManager();
  auto FileAt = [&](SourceLocation Where) {
    return Sources.getFileEntryForID(
        Sources.getFileID(Sources.getExpansionLoc(Where)));
  };
  FileID Main = Sources.getMainFileID();
  addFile(Sources.getFileEntryRefForID(Main));
  const FileEntry *Header = Declared.isValid() ? FileAt(Declared) : nullptr;
  return Included.contains(Header) &&
         !surelyReachedFrom(Sources.getFileEntryForID(Main)).contains(Header) &&
         !surelyReachedFrom(FileAt(Use)).contains(Header);
}

} // namespace warplint
