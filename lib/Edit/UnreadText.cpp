#include "Edit/UnreadText.h"
#include "Edit/EditReach.h"
#include "Edit/EditedUnit.h"

using namespace clang;

namespace warplint {

static bool mayWrite(ArrayRef<RawToken> Tokens, size_t Name) {
  StringRef Before = Name > 0 ? Tokens[Name - 1].Text : "";
  StringRef After = Name + 1 < Tokens.size() ? Tokens[Name + 1].Text : "";
  return llvm::is_contained({"++", "--", "&"}, Before) ||
         (After != "&" && mayAssign(After));
}

static bool mayDeclare(ArrayRef<RawToken> Tokens, size_t Name) {
  if (Name == 0 || Name + 1 == Tokens.size())
    return false;
  StringRef After = Tokens[Name + 1].Text;
  // A function may return a pointer or a reference.
  size_t Type = Name - 1;
  Type -= Type > 0 && llvm::is_contained({"*", "&"}, Tokens[Type].Text) &&
          !Tokens[Type].StartsLine &&
          (Tokens[Type].Where.End == Tokens[Name].Where.Begin ||
           Tokens[Type].Where.Begin == Tokens[Type - 1].Where.End);
  return (After == "(" || After == "<") && Tokens[Type].Text != "return" &&
         Tokens[Type].Text != "else" &&
         (Tokens[Type].Kind == tok::raw_identifier || Tokens[Type].Text == ">");
}

UnreadText::Mentions UnreadText::findMentions(FileID File) const {
  unsigned Size = Unit.context().getSourceManager().getFileIDSize(File);
  std::vector<RawToken> Tokens = Unit.written().tokens({File, 0, Size});
  llvm::erase_if(Tokens,
                 [](const RawToken &T) { return T.Kind == tok::comment; });
  Mentions Found;
  StringRef Macro;
  for (size_t I = 0; I < Tokens.size(); ++I) {
    const RawToken &Token = Tokens[I];
    if (Token.StartsLine)
      Macro = {};
    if (Token.Kind == tok::raw_identifier)
      Found[Token.Text].push_back(
          {Token.Where, Macro, mayWrite(Tokens, I), mayDeclare(Tokens, I)});
    if (Token.Kind != tok::hash || !Token.StartsLine || I + 2 >= Tokens.size())
      continue;
    if (Tokens[++I].Text == "define")
      Macro = Tokens[++I].Text;
  }
  return Found;
}

ArrayRef<UnreadText::Mention> UnreadText::mentionsOf(StringRef Name,
                                                     FileID File) {
  auto [Entry, IsNew] = MentionsByFile.try_emplace(File);
  if (IsNew)
    Entry->second = findMentions(File);
  return Entry->second[Name];
}

const Directives &UnreadText::directivesOf(FileID File) {
  StringRef Text = Unit.context().getSourceManager().getBufferData(File);
  return DirectivesByFile.try_emplace(File, Text).first->second;
}

bool UnreadText::hasBranchIn(Span Where) {
  ArrayRef<Branch> Branches = directivesOf(Where.File).Branches;
  const Branch *Next = llvm::partition_point(
      Branches, [&](Branch Each) { return Each.Begin < Where.Begin; });
  return Next != Branches.end() && Next->Begin < Where.End;
}

bool UnreadText::isInOtherBranch(StringRef Name, Span Where) {
  const Directives &All = directivesOf(Where.File);
  const Branch *Own = All.branchAt(Where.Begin);
  if (!Own)
    return false;
  ArrayRef<Mention> Named = mentionsOf(Name, Where.File);
  std::array Neighbours = {All.branchAt(Own->Begin - 1),
                           All.branchAt(Own->End)};
  return llvm::any_of(Neighbours, [&](const Branch *Other) {
    if (!Other || (Other->End != Own->Begin && Other->Begin != Own->End))
      return false;
    const Mention *First =
        llvm::partition_point(Named, [&](const Mention &Each) {
          return Each.Where.Begin < Other->Begin;
        });
    return First != Named.end() && Other->contains(First->Where.Begin);
  });
}

bool UnreadText::isHiddenFrom(Span Where, Span Other) {
  const Branch *Around = directivesOf(Where.File).branchAt(Where.Begin);
  return Around && !(Other.File == Where.File && Around->contains(Other.Begin));
}

bool UnreadText::dependsOnBuild(SourceLocation Declared, SourceLocation Use) {
  if (Declared.isInvalid())
    return false;
  const SourceManager &Sources = Unit.context().getSourceManager();
  const WrittenText &Written = Unit.written();
  Span Where = Written.spelling(Sources.getExpansionLoc(Declared));
  return Written.isUserFile(Where.File) &&
         isHiddenFrom(Where, Written.spelling(Sources.getExpansionLoc(Use)));
}

bool UnreadText::followsArchitecture(SourceLocation Declared) {
  const SourceManager &Sources = Unit.context().getSourceManager();
  auto [File, Offset] = Sources.getDecomposedExpansionLoc(Declared);
  if (!Sources.getFileEntryRefForID(File))
    return false;
  const Directives &All = directivesOf(File);
  // An `#else` has no test of its own.
  for (const Branch *Around = All.branchAt(Offset); Around;
       Around = Around->Begin ? All.branchAt(Around->Begin - 1) : nullptr) {
    const Directive &Head =
        *llvm::partition_point(All.All, [&](const Directive &Each) {
          return Each.Begin < Around->Begin;
        });
    if (llvm::any_of(Head.Operands,
                     [](auto &T) { return T.Kind == tok::numeric_constant; }) &&
        llvm::any_of(Head.Operands,
                     [](auto &T) { return T.Text == "__CUDA_ARCH__"; }))
      return true;
  }
  return false;
}

bool UnreadText::hasUnreadWrite(const VarDecl *Local) {
  const SourceManager &Sources = Unit.context().getSourceManager();
  auto TextAt = [&](SourceLocation Where) {
    return Unit.written().spelling(Sources.getFileLoc(Where));
  };
  const auto *Function = dyn_cast<FunctionDecl>(Local->getDeclContext());
  Span Declared = TextAt(Local->getLocation());
  if (!Function || !Local->getIdentifier() ||
      !Unit.written().isUserFile(Declared.File))
    return false;
  Span Rest{Declared.File, Declared.Begin, TextAt(Function->getEndLoc()).End};
  if (!hasBranchIn(Rest))
    return false;
  auto [Known, IsNew] = UnreadWrites.try_emplace(Local);
  if (!IsNew)
    return Known->second;
  llvm::DenseSet<unsigned> Read;
  for (const Expr *Use : Unit.analysis().usesOf(Local))
    Read.insert(TextAt(Use->getExprLoc()).Begin);
  auto MayWriteUnread = [&](const Mention &Other) {
    return Other.MayWrite && Rest.contains(Other.Where) &&
           !Read.contains(Other.Where.Begin) &&
           isHiddenFrom(Other.Where, Declared);
  };
  return Known->second = llvm::any_of(
             mentionsOf(Local->getName(), Declared.File), MayWriteUnread);
}

bool UnreadText::hasUnreadUse(const VarDecl *Local) {
  const auto *Function = dyn_cast<FunctionDecl>(Local->getDeclContext());
  std::optional<Span> Rest =
      Function ? fileTextOf({Local->getLocation(), Function->getEndLoc()}, Unit)
               : std::nullopt;
  if (!Rest || !Local->getIdentifier() ||
      Unit.reach().Varying.mayUse(Local, *Rest) ||
      (hasBranchIn(*Rest) &&
       Unit.reach().Definitions.mentions(Local->getName())))
    return true;
  llvm::DenseSet<unsigned> Read{
      Unit.written().spelling(Local->getLocation()).Begin};
  for (const Expr *Use : Unit.analysis().usesOf(Local))
    Read.insert(Unit.written().spelling(Use->getExprLoc()).Begin);
  return llvm::any_of(
      mentionsOf(Local->getName(), Rest->File), [&](const Mention &Each) {
        return Rest->contains(Each.Where) && !Read.contains(Each.Where.Begin);
      });
}

bool UnreadText::isDeclaredTwice(const NamedDecl *D) {
  if (D->getLocation().isInvalid() || !D->getIdentifier())
    return false;
  Span Where = Unit.written().spelling(D->getLocation());
  if (!Unit.written().isUserFile(Where.File))
    return false;
  return llvm::any_of(mentionsOf(D->getName(), Where.File),
                      [&](const Mention &Other) {
                        return isHiddenFrom(Other.Where, Where) &&
                               isHiddenFrom(Where, Other.Where);
                      });
}

bool UnreadText::mayHaveRival(const NamedDecl *D, SourceLocation Use) {
  if (D->getLocation().isInvalid() || !D->getIdentifier())
    return false;
  const SourceManager &Sources = Unit.context().getSourceManager();
  Span Own = Unit.written().spelling(Sources.getFileLoc(D->getLocation())),
       Used = Unit.written().spelling(Sources.getExpansionLoc(Use));
  auto IsOwn = [&](Span Where) {
    return llvm::any_of(D->redecls(), [&](const Decl *Each) {
      return Each->getLocation().isValid() &&
             Unit.written().spelling(Each->getLocation()) == Where;
    });
  };
  return llvm::any_of(std::array{Own.File, Used.File}, [&](FileID File) {
    if (!Unit.written().isUserFile(File))
      return false;
    auto [Rivals, IsNew] = ConditionalDeclarations.try_emplace({D, File});
    if (IsNew)
      for (const Mention &Other : mentionsOf(D->getName(), File))
        if (Other.MayDeclare && isHiddenFrom(Other.Where, Own) &&
            !IsOwn(Other.Where))
          Rivals->second.push_back(Other.Where);
    return llvm::any_of(Rivals->second,
                        [&](Span Rival) { return isHiddenFrom(Rival, Used); });
  });
}

} // namespace warplint
