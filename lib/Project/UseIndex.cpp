#include "Project/UseIndex.h"
#include "Project/SourceTree.h"
#include "Support/Tokens.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace warplint {

/// A function with more callers than this, direct or not, counts as used.
static constexpr size_t MaxCallers = 64;

static bool isFortran(StringRef Path) {
  return is_contained<StringRef>(
      {".f", ".for", ".f90", ".f95", ".f03", ".f08", ".cuf"},
      sys::path::extension(Path).lower());
}

bool UseIndex::takes(StringRef Path) {
  static constexpr StringLiteral Others[] = {
      ".clj",  ".cs",    ".d",     ".go",  ".hip", ".hs",  ".i",
      ".java", ".jl",    ".js",    ".kt",  ".lua", ".m",   ".ml",
      ".mm",   ".nim",   ".pxd",   ".py",  ".pyx", ".R",   ".rb",
      ".rs",   ".scala", ".swift", ".txx", ".zig", ".def", ".in"};
  return sourceKindOf(Path) != SourceKind::None || isFortran(Path) ||
         is_contained(Others, sys::path::extension(Path));
}

static void forEachWord(StringRef Text, function_ref<void(StringRef)> Visit) {
  auto IsInWord = [](char C) { return isAlnum(C) || C == '_'; };
  while (!(Text = Text.drop_until(IsInWord)).empty()) {
    StringRef Word = Text.take_while(IsInWord);
    if (!isDigit(Word[0]))
      Visit(Word);
    Text = Text.drop_front(Word.size());
  }
}

/// Tells the declarations of a C++ file from its uses, by their brackets.
class UseIndex::Reader {
public:
  Reader(UseIndex &Index, bool IsHost) : Index(Index), IsHost(IsHost) {}
  void read(const SourceToken &Token);

private:
  /// What has been read of a declaration outside of functions.
  struct Head {
    /// The last name outside brackets, and the last before a parenthesis.
    StringRef Name, Function;
    bool IsQualified = false, IsExported = false, HasValue = false;
    bool FollowsScope = false, OpensNamespace = false, OpensClass = false;
    unsigned Parentheses = 0, Angles = 0;
  };
  struct State {
    Head Next;
    unsigned Classes = 0;
    /// The open braces of a body or an initializer, and whose those are.
    unsigned Braces = 0;
    const Entry *Owner = nullptr;
  };

  void readDirective(StringRef Text);
  void readHead(const SourceToken &Token);
  void openBrace();

  UseIndex &Index;
  bool IsHost;
  State Now;
  /// Each branch of an `#if` starts from the same brackets.
  std::vector<State> AtConditionals;
  SourceToken Previous;
};

void UseIndex::Reader::readDirective(StringRef Text) {
  std::vector<SourceToken> Tokens = tokensOf(Text.drop_front());
  StringRef Name = Tokens.empty() ? "" : Tokens[0].Text;
  if (Name.starts_with("if"))
    AtConditionals.push_back(Now);
  else if (Name.starts_with("el") && !AtConditionals.empty())
    Now = AtConditionals.back();
  else if (Name == "endif" && !AtConditionals.empty())
    AtConditionals.pop_back();
  if (Name != "define")
    return;
  for (const SourceToken &Token : Tokens)
    Index.useWords(Token.Text, nullptr);
  for (size_t At = 2; At + 2 < Tokens.size(); ++At)
    if (Tokens[At].Text == "#" && Tokens[At + 1].Text == "#") {
      Index.Prefixes.insert(Tokens[At - 1].Text);
      Index.Suffixes.insert(Tokens[At + 2].Text);
    }
}

void UseIndex::Reader::openBrace() {
  Head Ended = std::exchange(Now.Next, {});
  bool IsScope = Ended.Function.empty() && !Ended.HasValue;
  if (Ended.OpensNamespace || Previous.Kind == SourceToken::Literal)
    return;
  if (IsScope && Ended.OpensClass) {
    ++Now.Classes;
    return;
  }
  Now.Braces = 1;
  Now.Owner = nullptr;
  if (IsScope || Ended.HasValue)
    return;
  Entry &Defined = *Index.Words.try_emplace(Ended.Function).first;
  Defined.second.DefinedIn.push_back(Index.Files.size() - 1);
  Index.Files.back().Functions.push_back(&Defined);
  // A method may override another, and a macro may register what it defines.
  StringRef Name = Ended.Function;
  if (IsHost || Now.Classes || Ended.IsQualified || Ended.IsExported ||
      none_of(Name, isLower) || Name == "main" || Name == "mexFunction" ||
      Name.starts_with("Java_") || Name.starts_with("PyInit_"))
    Defined.second.Users.emplace_back(nullptr, Index.Files.size() - 1);
  else
    Now.Owner = &Defined;
}

void UseIndex::Reader::readHead(const SourceToken &Token) {
  Head &Next = Now.Next;
  StringRef Text = Token.Text;
  if (Token.Kind != SourceToken::Symbol) {
    if (Next.Parentheses || Next.Angles || Next.HasValue ||
        Token.Kind != SourceToken::Name)
      Index.useWords(Text, nullptr);
    else
      std::tie(Next.Name, Next.FollowsScope) =
          std::pair(Text, Previous.Text == "::");
    Next.OpensNamespace |= Text == "namespace";
    Next.OpensClass |= !Next.Angles &&
                       (Text == "class" || Text == "struct" || Text == "union");
    Next.IsQualified |= Text == "operator";
    Next.IsExported |= Text.contains("EXPORT") || Text.ends_with("_API") ||
                       Text == "dllexport" || Text == "visibility";
  } else if (Text == "(") {
    if (Next.Parentheses++ == 0 && !Next.Angles &&
        (Previous.Kind == SourceToken::Name || Previous.Text == ">")) {
      Next.Function = Next.Name;
      Next.IsQualified |= Next.FollowsScope;
    }
  } else if (Text == ")") {
    Next.Parentheses -= Next.Parentheses > 0;
  } else if (Next.Parentheses) {
    return;
  } else if (Text == "{") {
    openBrace();
  } else if (Text == ";" || Text == "}") {
    Now.Classes -= Text == "}" && Now.Classes > 0;
    Next = {};
  } else {
    Next.Angles += (Text == "<") - (Text == ">" && Next.Angles > 0);
    Next.HasValue |= Text == "=" && !Next.Angles;
  }
}

void UseIndex::Reader::read(const SourceToken &Token) {
  if (Token.Kind == SourceToken::Directive)
    return readDirective(Token.Text);
  if (!Now.Braces)
    readHead(Token);
  else if (Token.Kind == SourceToken::Symbol)
    Now.Braces += (Token.Text == "{") - (Token.Text == "}");
  else if (Previous.Text == "." || Previous.Text == "->")
    Index.noteMention(Token.Text);
  else
    Index.useWords(Token.Text, Now.Owner);
  Previous = Token;
}

UseIndex::Word &UseIndex::noteMention(StringRef Name) {
  unsigned Number = Files.size() - 1;
  Word &Used = Words[Name];
  if (Used.MentionedIn.empty() || Used.MentionedIn.back() != Number)
    Used.MentionedIn.push_back(Number);
  return Used;
}

void UseIndex::useWords(StringRef Text, const Entry *User) {
  forEachWord(Text, [&](StringRef Name) {
    auto &Users = noteMention(Name).Users;
    if (Function Next(User, Files.size() - 1);
        Users.empty() || Users.back() != Next)
      Users.push_back(Next);
  });
}

void UseIndex::add(StringRef Path, StringRef Text) {
  SourceKind Kind = sourceKindOf(Path);
  Numbers[Path] = Files.size();
  Files.push_back({Kind != SourceKind::Cuda});
  if (isFortran(Path))
    return forEachWord(
        Text, [&](StringRef Word) { FortranWords.insert(Word.lower()); });
  if (Kind == SourceKind::None)
    return useWords(Text, nullptr);
  Reader Next(*this, Kind == SourceKind::Host);
  forEachLiveToken(Text, [&](const SourceToken &Token) { Next.read(Token); });
}

bool UseIndex::mentions(StringRef Name) const {
  auto Found = Words.find(Name);
  return Found != Words.end() && !Found->second.MentionedIn.empty();
}

/// Whether Fortran names it, or a macro can paste it together.
bool UseIndex::isSpelledOtherwise(StringRef Name) const {
  if (FortranWords.contains(Name.rtrim('_').lower()))
    return true;
  return any_of(seq<size_t>(1, Name.size()), [&](size_t At) {
    StringRef Front = Name.take_front(At), Back = Name.drop_front(At);
    return (Prefixes.contains(Front) && mentions(Back)) ||
           (Suffixes.contains(Back) && mentions(Front));
  });
}

/// Whether it is a program, or another file uses one of its functions.
bool UseIndex::isInUse(const File &Defining) const {
  if (!Defining.IsInUse)
    Defining.IsInUse = any_of(Defining.Functions, [&](const Entry *Defined) {
      const Word &Facts = Defined->second;
      return Defined->first() == "main" ||
             !std::includes(Facts.DefinedIn.begin(), Facts.DefinedIn.end(),
                            Facts.MentionedIn.begin(), Facts.MentionedIn.end());
    });
  return *Defining.IsInUse;
}

/// Whether the project holds the callers of nearly all its CUDA files.
bool UseIndex::isSelfContained() const {
  if (!IsSelfContained) {
    size_t All = 0, InUse = 0;
    for (const File &Each : Files)
      if (!Each.IsShared && !Each.Functions.empty()) {
        ++All;
        InUse += isInUse(Each);
      }
    IsSelfContained = InUse >= 3 * (All - InUse) && InUse > 0;
  }
  return *IsSelfContained;
}

StringRef UseIndex::unusedHeadOf(StringRef Path, StringRef Name) const {
  auto Found = Words.find(Name);
  unsigned Number = Numbers.lookup(Path);
  if (Found == Words.end() || !Numbers.contains(Path) ||
      !binary_search(Found->second.DefinedIn, Number))
    return "";
  SmallSetVector<Function, 8> Callers;
  Callers.insert({&*Found, Number});
  for (size_t At = 0; At < Callers.size(); ++At) {
    auto [Called, Home] = Callers[At];
    if (!Called || isSpelledOtherwise(Called->first()))
      return "";
    bool IsHead = true;
    // A file that defines the name means its own function, or a header's.
    for (Function User : Called->second.Users)
      if (User != Callers[At] &&
          (User.second == Home || Files[Home].IsShared ||
           !binary_search(Called->second.DefinedIn, User.second))) {
        Callers.insert(User);
        IsHead = false;
        if (Callers.size() > MaxCallers)
          return "";
      }
    if (IsHead && !isInUse(Files[Home]) && !isSelfContained())
      return "";
  }
  return Callers.back().first->first();
}

} // namespace warplint
