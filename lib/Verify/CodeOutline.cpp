#include "Verify/CodeOutline.h"
#include "Support/Tokens.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace warplint {

std::vector<StringRef> freeNamesIn(StringRef Code) {
  std::vector<StringRef> Names;
  StringRef Previous;
  for (const SourceToken &Token : tokensOf(Code)) {
    if (Token.Kind == SourceToken::Directive)
      append_range(Names, freeNamesIn(Token.Text.ltrim('#')));
    else if (Token.Kind == SourceToken::Name && Previous != "." &&
             Previous != "->")
      Names.push_back(Token.Text);
    Previous = Token.Text;
  }
  return Names;
}

bool CodeOutline::Entry::holds(const Edit &E) const {
  return E.File == File->first && E.Offset >= Offset &&
         size_t(E.Offset) + E.Length <= size_t(Offset) + Length;
}

CodeOutline::CodeOutline(const FileContents &Files,
                         ArrayRef<FileOutline> Outlines)
    : Files(Files) {
  for (const FileOutline &Each : Outlines)
    if (auto File = Files.find(Each.File); File != Files.end())
      addFile(*File, Each.Declarations);
  for (auto [Index, Decl] : enumerate(Declarations)) {
    PastesTokens |= Decl.text().contains("##");
    for (StringRef Name : freeNamesIn(Decl.text())) {
      std::vector<size_t> &Users = MentionedBy[Name];
      if (Users.empty() || Users.back() != Index)
        Users.push_back(Index);
    }
  }
}

/// Whether up to \p Pieces names and numbers of the code can be joined to
/// \p Name, so that a macro may use it unseen.
bool CodeOutline::mayBePasted(StringRef Name, unsigned Pieces) const {
  auto IsPiece = [&](StringRef Part) {
    return MentionedBy.contains(Part) || all_of(Part, isDigit);
  };
  for (size_t Cut = 1; PastesTokens && Pieces > 1 && Cut < Name.size(); ++Cut)
    if (StringRef Rest = Name.drop_front(Cut);
        IsPiece(Name.take_front(Cut)) &&
        (IsPiece(Rest) || mayBePasted(Rest, Pieces - 1)))
      return true;
  return false;
}

void CodeOutline::addFile(const FileContents::value_type &File,
                          ArrayRef<Declaration> Recorded) {
  size_t First = Declarations.size(), End = 0;
  for (const Declaration &Decl : Recorded) {
    size_t OwnEnd = size_t(Decl.Offset) + Decl.Length;
    if (OwnEnd > File.second.size())
      continue;
    if (Decl.Offset >= End) {
      Declarations.push_back({Decl, &File});
    } else if (Entry &Last = Declarations.back(); Decl.Offset != Last.Offset ||
                                                  OwnEnd != End ||
                                                  Decl.Kind != Last.Kind) {
      // Declarations that share text, as in `struct S {} s;`, count as one.
      Last.Kind = Declaration::Other;
      Last.Length = std::max(End, OwnEnd) - Last.Offset;
    }
    End = std::max(End, OwnEnd);
  }
  unsigned Line = 1;
  size_t Counted = 0;
  for (Entry &Decl : drop_begin(Declarations, First)) {
    Line += StringRef(File.second).slice(Counted, Decl.Offset).count('\n');
    Counted = Decl.Offset;
    Decl.FirstLine = Line;
    Decl.LastLine = Line + Decl.text().count('\n');
  }
}

/// Adds a declaration, and queues those that use it.
void CodeOutline::spread(size_t Index, Reach &Affected,
                         std::vector<size_t> &Work) const {
  const Entry &Decl = Declarations[Index];
  if (!Affected.Declarations.insert(Index).second)
    return;
  if (Decl.Kind == Declaration::Kernel)
    Affected.Kernels.insert(Decl.Name);
  else if (Decl.Kind == Declaration::Other ||
           Decl.Kind == Declaration::HostFunction)
    Affected.CanCopy = false;
  else if (!Decl.Name.empty() && Affected.Names.insert(Decl.Name).second)
    for (size_t User : MentionedBy.lookup(Decl.Name))
      if (Declarations[User].Kind != Declaration::HostFunction)
        Work.push_back(User);
}

bool CodeOutline::isInHostFunction(const Edit &E) const {
  return any_of(Declarations, [&](const Entry &Decl) {
    return Decl.Kind == Declaration::HostFunction && Decl.holds(E);
  });
}

Reach CodeOutline::reachOf(ArrayRef<Edit> Edits) const {
  Reach Affected;
  std::vector<size_t> Work;
  for (const Edit &E : Edits) {
    if (!Files.count(E.File))
      continue;
    Affected.Edits.push_back(E);
    auto Holder =
        find_if(Declarations, [&](const Entry &Decl) { return Decl.holds(E); });
    if (Holder == Declarations.end())
      Affected.CanCopy = false;
    else
      Work.push_back(Holder - Declarations.begin());
  }
  while (!Work.empty()) {
    size_t Index = Work.back();
    Work.pop_back();
    spread(Index, Affected, Work);
  }
  constexpr unsigned MostPieces = 4;
  for (StringRef Name : Affected.Names.keys())
    Affected.CanCopy &= !mayBePasted(Name, MostPieces);
  // An operator has no name to change, so its copy needs a copied type.
  for (size_t Index : Affected.Declarations)
    if (Declarations[Index].Kind == Declaration::Operator)
      Affected.CanCopy &=
          any_of(freeNamesIn(Declarations[Index].text().split('{').first),
                 [&](StringRef Name) { return Affected.Names.contains(Name); });
  return Affected;
}

std::vector<sass::LineRange> CodeOutline::linesOf(const Reach &Affected) const {
  std::vector<sass::LineRange> Lines;
  for (size_t Index : Affected.Declarations) {
    const Entry &Decl = Declarations[Index];
    Lines.push_back({Decl.File->first, Decl.FirstLine, Decl.LastLine});
  }
  return Lines;
}

} // namespace warplint
