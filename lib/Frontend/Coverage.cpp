#include "Frontend/Coverage.h"
#include "Edit/FileTokens.h"
#include "Frontend/LaunchFinder.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Basic/DiagnosticParse.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace warplint {
namespace {

bool isSyntaxError(const ParseError &Error) {
  return Error.Id < diag::DIAG_START_AST;
}

/// After these, any code may mean something else than it does in the build.
bool spoilsAllThatFollows(const ParseError &Error) {
  return !Error.MissingHeader.empty() || Error.Id == diag::err_pp_hash_error ||
         Error.Id == diag::err_cannot_open_file ||
         Error.Id == diag::err_pp_error_opening_file ||
         Error.Id == diag::err_pp_include_too_deep ||
         Error.Id == diag::err_pp_unterminated_conditional ||
         Error.Id == diag::err_unterminated_block_comment ||
         Error.Id == diag::err_bracket_depth_exceeded;
}

bool isUninstantiatedTemplate(const Decl &D) {
  const FunctionTemplateDecl *Template =
      D.getAsFunction() ? D.getAsFunction()->getDescribedFunctionTemplate()
                        : nullptr;
  return Template &&
         llvm::none_of(Template->specializations(),
                       [](const FunctionDecl *F) { return F->hasBody(); });
}

/// Whether \p D is a method of a class template that no instance uses.
bool isUnusedMethodOfTemplate(const Decl &D) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&D);
  if (!Method || Method->isInvalidDecl() || Method->isVirtual() ||
      Method->getDescribedFunctionTemplate())
    return false;
  const CXXRecordDecl *Class = Method->getParent();
  const auto *Part = dyn_cast<ClassTemplatePartialSpecializationDecl>(Class);
  const ClassTemplateDecl *Template = Part ? Part->getSpecializedTemplate()
                                           : Class->getDescribedClassTemplate();
  return Template && !Template->getDeclContext()->isDependentContext() &&
         llvm::none_of(Template->specializations(), [&](const auto *Instance) {
           return llvm::any_of(Instance->methods(), [&](const auto *Own) {
             return Own->getInstantiatedFromMemberFunction() ==
                        Method->getFirstDecl() &&
                    (Own->isReferenced() || Own->hasBody());
           });
         });
}

void addDeclaredNames(const Decl &D, llvm::StringSet<> &Names) {
  if (const IdentifierInfo *Name = cast<NamedDecl>(D).getIdentifier())
    Names.insert(Name->getName());
  if (const auto *Enum = dyn_cast<EnumDecl>(&D))
    for (const EnumConstantDecl *Constant : Enum->enumerators())
      Names.insert(Constant->getName());
}

/// Whether a brace comes before the next semicolon, or a macro may hide one.
bool mayStartDefinition(SourceLocation Marker, const SourceManager &SM) {
  FileIDAndOffset Start = SM.getDecomposedLoc(Marker);
  bool Defines = true;
  lexFile(SM.getBufferData(Start.first), Start.second,
          [&](const FileToken &Token) {
            Defines = Token.Kind != tok::semi;
            if (Token.Offset == Start.second)
              return Token.Text == "__global__" || Token.Text == "__device__";
            return Defines && Token.Kind != tok::l_brace;
          });
  return Defines;
}

class Assessor {
public:
  explicit Assessor(const Parse &Parsed);
  Coverage run();

private:
  bool contains(SourceRange Range, SourceLocation Where) const {
    return SM.isPointWithin(Where, Range.getBegin(), Range.getEnd());
  }
  SourceLocation nearestUserCode(const ParseError &Error) const;
  bool costsDeviceCode(const ParseError &Error, SourceLocation Where);
  bool hostFunctionMatters(const OutlineEntry &Function);
  llvm::StringSet<> namesSpoiledBy(const OutlineEntry &Broken);
  bool reachesDeviceCode(const OutlineEntry &Broken);
  bool isMistakenForHostCode(const ParseError &Error) const;
  bool isInUnusedMethod(const ParseError &Error) const;
  std::vector<std::string> launchesHiddenAt(SourceLocation Where);
  const llvm::StringSet<> &namesOf(const OutlineEntry &Entry);
  bool mentions(const OutlineEntry &Entry, const llvm::StringSet<> &Names);
  std::vector<DeviceMarker> findLostMarkers() const;

  const ParseLog &Log;
  Preprocessor &PP;
  const SourceManager &SM;
  std::vector<OutlineEntry> Entries;
  /// Marks of device code that did not become a declaration.
  std::vector<DeviceMarker> Lost;
  llvm::StringSet<> Uninstantiated;
  llvm::DenseSet<const OutlineEntry *> Unread;
  std::map<const OutlineEntry *, llvm::StringSet<>> Mentioned;
  llvm::DenseMap<const OutlineEntry *, bool> Matters;
  LaunchFinder Launches;
  llvm::DenseSet<const OutlineEntry *> Followed;
};

Assessor::Assessor(const Parse &Parsed)
    : Log(Parsed.log()), PP(Parsed.preprocessor()), SM(PP.getSourceManager()),
      Entries(outline(Parsed.context(), /*WithLambdas=*/!Log.Errors.empty())),
      Launches(Log.Errors.empty() ? ArrayRef<OutlineEntry>()
                                  : ArrayRef(Entries),
               PP) {
  if (Log.Errors.empty())
    return;
  Lost = findLostMarkers();
  for (const OutlineEntry &Entry : Entries)
    if (Entry.isDevice() && isUninstantiatedTemplate(*Entry.Declaration))
      addDeclaredNames(*Entry.Declaration, Uninstantiated);
}

std::vector<DeviceMarker> Assessor::findLostMarkers() const {
  llvm::DenseSet<SourceLocation> Kept;
  for (const OutlineEntry &Entry : Entries)
    for (const Attr *Attribute : Entry.Declaration->attrs())
      Kept.insert(SM.getExpansionLoc(Attribute->getLocation()));
  std::vector<DeviceMarker> Found;
  for (const DeviceMarker &Marker : Log.Markers)
    if (!Kept.contains(Marker.Where) && mayStartDefinition(Marker.Where, SM))
      Found.push_back(Marker);
  return Found;
}

const llvm::StringSet<> &Assessor::namesOf(const OutlineEntry &Entry) {
  auto [Names, IsNew] = Mentioned.try_emplace(&Entry);
  if (IsNew)
    Names->second = namesIn(Entry.Range, PP);
  return Names->second;
}

bool Assessor::mentions(const OutlineEntry &Entry,
                        const llvm::StringSet<> &Names) {
  return llvm::any_of(namesOf(Entry).keys(),
                      [&](StringRef Name) { return Names.contains(Name); });
}

SourceLocation Assessor::nearestUserCode(const ParseError &Error) const {
  if (isUserCode(Error.Where, SM))
    return Error.Where;
  for (SourceLocation Point : Error.Instantiations)
    if (isUserCode(Point, SM))
      return Point;
  return {};
}

/// It may have swallowed device code, or have failed to instantiate some.
bool Assessor::hostFunctionMatters(const OutlineEntry &Function) {
  auto IsInside = [&](const DeviceMarker &Marker) {
    return contains(Function.Range, Marker.Where);
  };
  return llvm::any_of(Lost, IsInside) || mentions(Function, Uninstantiated);
}

/// Clang is silent about uses of a broken declaration, so they are followed by
/// name.
llvm::StringSet<> Assessor::namesSpoiledBy(const OutlineEntry &Broken) {
  llvm::StringSet<> Names;
  addDeclaredNames(*Broken.Declaration, Names);
  for (size_t Before = 0; Before != Names.size();) {
    Before = Names.size();
    for (const OutlineEntry &Entry : Entries)
      if (Entry.Is == OutlineEntry::Common &&
          (contains(Entry.Range, Broken.Range.getBegin()) ||
           mentions(Entry, Names)))
        addDeclaredNames(*Entry.Declaration, Names);
  }
  return Names;
}

bool Assessor::reachesDeviceCode(const OutlineEntry &Broken) {
  llvm::StringSet<> Names = namesSpoiledBy(Broken);
  bool Reaches = false;
  for (const OutlineEntry &Entry : Entries)
    if (Entry.isDevice() && (contains(Broken.Range, Entry.Range.getBegin()) ||
                             mentions(Entry, Names))) {
      Unread.insert(&Entry);
      Reaches = true;
    }
  return Reaches || hostFunctionMatters(Broken);
}

/// Whether nvcc takes a function for device code that has no such mark here.
bool Assessor::isMistakenForHostCode(const ParseError &Error) const {
  if (Error.Id == diag::err_kern_call_not_global_function ||
      Error.Id == diag::err_cuda_ovl_target)
    return true;
  return Error.isUnmatchedRedeclaration() &&
         llvm::any_of(Entries, [&](const OutlineEntry &Entry) {
           return Entry.isDevice() &&
                  llvm::is_contained(Error.Notes,
                                     Entry.Declaration->getLocation());
         });
}

/// nvcc looks up no member in a method that is never instantiated.
bool Assessor::isInUnusedMethod(const ParseError &Error) const {
  return Error.Id == diag::err_no_member && Error.Instantiations.empty() &&
         llvm::any_of(Entries, [&](const OutlineEntry &Entry) {
           return contains(Entry.Range, SM.getExpansionLoc(Error.Where)) &&
                  isUnusedMethodOfTemplate(*Entry.Declaration);
         });
}

std::vector<std::string> Assessor::launchesHiddenAt(SourceLocation Where) {
  auto Broken = llvm::find_if(llvm::reverse(Entries), [&](const auto &Entry) {
    return Where.isValid() && contains(Entry.Range, Where);
  });
  if (Broken == Entries.rend() || Broken->isDevice() ||
      !Followed.insert(&*Broken).second)
    return {};
  std::vector<std::string> Kernels = Launches.newKernelsOf(*Broken);
  if (Broken->Is != OutlineEntry::Common)
    return Kernels;
  llvm::StringSet<> Names = namesSpoiledBy(*Broken);
  for (const OutlineEntry &Entry : Entries)
    if (Entry.Is == OutlineEntry::HostFunction && mentions(Entry, Names))
      llvm::append_range(Kernels, Launches.newKernelsOf(Entry));
  return Kernels;
}

bool Assessor::costsDeviceCode(const ParseError &Error, SourceLocation Where) {
  if (isMistakenForHostCode(Error))
    return true;
  if (spoilsAllThatFollows(Error)) {
    for (const OutlineEntry &Entry : Entries)
      if (Entry.isDevice() &&
          (Where.isInvalid() ||
           SM.isBeforeInTranslationUnit(Where, Entry.Range.getEnd())))
        Unread.insert(&Entry);
    return true;
  }
  if (Where.isInvalid())
    return !Error.InBody;

  const OutlineEntry *Innermost = nullptr;
  bool InDeviceCode = false;
  for (const OutlineEntry &Entry : Entries) {
    if (!contains(Entry.Range, Where))
      continue;
    Innermost = &Entry;
    if (Entry.isDevice()) {
      Unread.insert(&Entry);
      InDeviceCode = true;
    }
  }
  if (InDeviceCode)
    return true;
  if (!Innermost)
    return Error.Id != diag::err_expected_namespace_name;

  bool IsHost = Innermost->Is == OutlineEntry::HostFunction;
  if (isSyntaxError(Error) && !(IsHost && Error.InBody))
    return true;
  auto [Answer, IsNew] = Matters.try_emplace(Innermost, false);
  if (IsNew)
    Answer->second = IsHost ? hostFunctionMatters(*Innermost)
                            : reachesDeviceCode(*Innermost);
  return Answer->second;
}

Coverage Assessor::run() {
  Coverage Result;
  // Any other error may hide a use.
  bool AllAreUnused = llvm::all_of(Log.Errors, [&](const ParseError &Error) {
    return isInUnusedMethod(Error);
  });
  for (const ParseError &Error :
       AllAreUnused ? ArrayRef<ParseError>() : ArrayRef(Log.Errors)) {
    SourceLocation Where = nearestUserCode(Error);
    if (costsDeviceCode(Error, SM.getExpansionLoc(Where)))
      Result.Gaps.push_back({&Error, SM.getFileLoc(Where)});
    if (auto Kernels = launchesHiddenAt(SM.getExpansionLoc(Where));
        !Kernels.empty())
      Result.HostGaps.push_back({{&Error, SM.getFileLoc(Where)}, Kernels});
  }
  // The errors that were not kept may be anywhere.
  if (Result.Gaps.empty() && Log.Errors.size() == ParseLog::MaxErrors)
    Result.Gaps.push_back({&Log.Errors.front(),
                           SM.getFileLoc(nearestUserCode(Log.Errors.front()))});

  for (const OutlineEntry &Entry : Entries)
    if (Entry.isDevice())
      Result.Pieces.push_back(
          {Entry.Range.getBegin(), Entry.Is == OutlineEntry::Kernel,
           !Unread.contains(&Entry), cast<NamedDecl>(Entry.Declaration),
           Entry.Range.getEnd()});
  if (!Result.Gaps.empty())
    for (const DeviceMarker &Marker : Lost)
      Result.Pieces.push_back({Marker.Where, Marker.IsGlobal, false});
  return Result;
}

} // namespace

Coverage assessCoverage(const Parse &Parsed) { return Assessor(Parsed).run(); }

} // namespace warplint
