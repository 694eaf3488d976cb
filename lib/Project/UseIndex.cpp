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
    /// What stands before the `::` of each of the two.
    StringRef NameScope, FunctionScope;
    bool IsOperator = false, IsExported = false, HasValue = false;
    /// It has passed the `:` before bases or member initializers.
    bool HasColon = false;
    bool OpensNamespace = false, OpensClass = false;
    unsigned Parentheses = 0, Angles = 0;
  };
  struct State {
    Head Next;
    /// The innermost class that is open, as a number in Classes.
    size_t Class = 0;
    /// The open braces of a body or an initializer, and whose those are.
    unsigned Braces = 0;
    const Entry *Owner = nullptr;
  };

  void readDirective(StringRef Text);
  void readHead(const SourceToken &Token);
  void openBrace();
  void define(const Head &Ended);

  UseIndex &Index;
  bool IsHost;
  State Now;
  /// Each class's name, and the number of the class around it.
  std::vector<std::pair<StringRef, size_t>> Classes{1};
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
  if (Previous.Kind == SourceToken::Literal)
    return;
  if (Ended.OpensNamespace || (IsScope && Ended.OpensClass)) {
    Word &Scope = Index.entryOf(Ended.Name).second;
    Scope.IsScope = true;
    Scope.IsOpenScope |= Ended.HasColon || Ended.IsExported;
    if (!Ended.OpensNamespace) {
      Classes.emplace_back(Ended.Name, Now.Class);
      Now.Class = Classes.size() - 1;
    }
    return;
  }
  Now.Braces = 1;
  Now.Owner = nullptr;
  if (!IsScope && !Ended.HasValue)
    define(Ended);
}

void UseIndex::Reader::define(const Head &Ended) {
  StringRef Name = Ended.Function;
  Entry &Defined = Index.entryOf(Name);
  File &Here = Index.Files.back();
  Defined.second.DefinedIn.push_back(Index.Files.size() - 1);
  Here.Functions.push_back(&Defined);
  StringRef Scope = Now.Class ? Classes[Now.Class].first : Ended.FunctionScope;
  if (Now.Class || !Scope.empty())
    Here.Scopes[&Defined].push_back(&Index.entryOf(Scope));
  // A macro may register what it defines.
  if (IsHost || Ended.IsOperator || Ended.HasColon || Name == Scope ||
      Ended.IsExported || none_of(Name, isLower) || Name == "main" ||
      Name == "mexFunction" || Name.starts_with("Java_") ||
      Name.starts_with("PyInit_"))
    Defined.second.Users.emplace_back(nullptr, Index.Files.size() - 1);
  else
    Now.Owner = &Defined;
}

void UseIndex::Reader::readHead(const SourceToken &Token) {
  Head &Next = Now.Next;
  StringRef Text = Token.Text;
  if (Token.Kind != SourceToken::Symbol) {
    if (Next.Parentheses || Next.Angles || Next.HasValue ||
        Token.Kind != SourceToken::Name) {
      Index.useWords(Text, nullptr);
    } else if (Text != "final" && !(Next.OpensClass && Next.HasColon)) {
      Next.NameScope = Previous.Text == "::" ? Next.Name : "";
      Next.Name = Text;
    }
    Next.OpensNamespace |= Text == "namespace";
    Next.OpensClass |= !Next.Angles &&
                       (Text == "class" || Text == "struct" || Text == "union");
    Next.IsOperator |= Text == "operator";
    Next.IsExported |= Text.contains("EXPORT") || Text.ends_with("_API") ||
                       Text == "dllexport" || Text == "visibility";
  } else if (Text == "(") {
    if (Next.Parentheses++ == 0 && !Next.Angles &&
        (Previous.Kind == SourceToken::Name || Previous.Text == ">") &&
        !is_contained({"noexcept", "throw", "decltype", "requires"},
                      Previous.Text)) {
      Next.Function = Next.Name;
      Next.FunctionScope = Next.NameScope;
    }
  } else if (Text == ")") {
    Next.Parentheses -= Next.Parentheses > 0;
  } else if (Next.Parentheses) {
    return;
  } else if (Text == "{") {
    openBrace();
  } else if (Text == ";" || Text == "}") {
    if (Text == "}")
      Now.Class = Classes[Now.Class].second;
    Next = {};
  } else if (Text == ":" &&
             is_contained({"public", "protected", "private"}, Previous.Text)) {
    Next = {};
  } else {
    Next.Angles += (Text == "<") - (Text == ">" && Next.Angles > 0);
    Next.HasValue |= Text == "=" && !Next.Angles;
    Next.HasColon |= Text == ":";
  }
}

void UseIndex::Reader::read(const SourceToken &Token) {
  if (Token.Kind == SourceToken::Directive)
    return readDirective(Token.Text);
  if (!Now.Braces)
    readHead(Token);
  else if (Token.Kind == SourceToken::Symbol)
    Now.Braces += (Token.Text == "{") - (Token.Text == "}");
  else
    Index.useWords(Token.Text, Now.Owner,
                   Previous.Text == "." || Previous.Text == "->");
  Previous = Token;
}

void UseIndex::useWords(StringRef Text, const Entry *User, bool AsMember) {
  auto Add = [](auto &List, auto Next) {
    if (List.empty() || List.back() != Next)
      List.push_back(Next);
  };
  unsigned Number = Files.size() - 1;
  forEachWord(Text, [&](StringRef Name) {
    Word &Used = Words[Name];
    Add(Used.MentionedIn, Number);
    Add(AsMember ? Used.MemberUsers : Used.Users, Function(User, Number));
  });
}

void UseIndex::add(StringRef Path, StringRef Text) {
  SourceKind Kind = sourceKindOf(Path);
  Numbers[Path] = Files.size();
  Files.emplace_back().IsShared = Kind != SourceKind::Cuda;
  if (isFortran(Path))
    return forEachWord(
        Text, [&](StringRef Word) { FortranWords.insert(Word.lower()); });
  if (Kind == SourceKind::None)
    return useWords(Text, nullptr);
  Reader Next(*this, Kind == SourceKind::Host);
  forEachLiveToken(Text, [&](const SourceToken &Token) { Next.read(Token); });
}

/// Whether code names it, other than to declare it.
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

/// A method of a derived class may override one that a library calls.
bool UseIndex::mayBeCalledUnnamed(Function Method) const {
  return any_of(Files[Method.second].Scopes.lookup(Method.first),
                [](const Entry *Scope) {
                  return !Scope->second.IsScope || Scope->second.IsOpenScope;
                });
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
    if (!Called || isSpelledOtherwise(Called->first()) ||
        mayBeCalledUnnamed(Callers[At]))
      return "";
    bool IsHead = true, IsScoped = Files[Home].Scopes.contains(Called);
    // A file that defines the name means its own function, or a header's.
    for (Function User :
         concat<const Function>(Called->second.Users,
                                IsScoped ? ArrayRef(Called->second.MemberUsers)
                                         : ArrayRef<Function>()))
      if (User != Callers[At] &&
          (User.second == Home || Files[Home].IsShared || IsScoped ||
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
