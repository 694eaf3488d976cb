#include "Support/Tokens.h"
#include "Support/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace warplint {

static bool isNameCharacter(char C) {
  return isAlnum(C) || C == '_' || C == '$' || !isASCII(C);
}

static bool isLineEnd(char C) { return C == '\n' || C == '\r'; }

/// The length of the backslash and line end that \p Text starts with, or 0.
static size_t spliceLength(StringRef Text) {
  if (Text.size() < 2 || Text[0] != '\\' || !isLineEnd(Text[1]))
    return 0;
  return Text.starts_with("\\\r\n") ? 3 : 2;
}

static size_t lengthThrough(StringRef Text, StringRef End, size_t From) {
  size_t At = Text.find(End, From);
  return At == StringRef::npos ? Text.size() : At + End.size();
}

static size_t commentLength(StringRef Text) {
  if (Text.starts_with("/*"))
    return lengthThrough(Text, "*/", 2);
  if (!Text.starts_with("//"))
    return 0;
  size_t At = 2;
  while (At < Text.size() && !isLineEnd(Text[At]))
    At += std::max<size_t>(spliceLength(Text.substr(At)), 1);
  return At;
}

/// A quote that is never closed, as in skipped prose, ends with its line.
static size_t quotedLength(StringRef Text) {
  size_t At = 1;
  while (At < Text.size() && Text[At] != Text[0] && !isLineEnd(Text[At]))
    At += Text[At] == '\\' ? std::max<size_t>(spliceLength(Text.substr(At)), 2)
                           : 1;
  return At < Text.size() && Text[At] == Text[0] ? At + 1 : At;
}

static size_t numberLength(StringRef Text) {
  size_t At = 1;
  while (At < Text.size() &&
         (isNameCharacter(Text[At]) || Text[At] == '.' ||
          (Text[At] == '\'' && At + 1 < Text.size() && isAlnum(Text[At + 1]))))
    ++At;
  return At;
}

static SourceToken firstToken(StringRef Text) {
  if (Text[0] == '"' || Text[0] == '\'')
    return {SourceToken::Literal, Text.take_front(quotedLength(Text))};
  if (isDigit(Text[0]))
    return {SourceToken::Literal, Text.take_front(numberLength(Text))};
  StringRef Name = Text.take_while(isNameCharacter);
  if (Name.empty())
    return {SourceToken::Symbol,
            Text.take_front(
                Text.starts_with("::") || Text.starts_with("->") ? 2 : 1)};
  StringRef Rest = Text.drop_front(Name.size());
  if (!Rest.consume_front("\"") ||
      !is_contained<StringRef>({"R", "LR", "uR", "UR", "u8R"}, Name))
    return {SourceToken::Name, Name};
  std::string End = (")" + Rest.take_front(17).split('(').first + "\"").str();
  return {SourceToken::Literal,
          Text.take_front(lengthThrough(Text, End, Name.size()))};
}

TokenReader::TokenReader(StringRef Source)
    : Rest(withoutByteOrderMark(Source)) {}

void TokenReader::skipSpaceInLine() {
  while (!Rest.empty() && !isLineEnd(Rest[0])) {
    size_t Length = Rest[0] == '/'    ? commentLength(Rest)
                    : Rest[0] == '\\' ? spliceLength(Rest)
                                      : isSpace(Rest[0]);
    if (Length == 0)
      return;
    Rest = Rest.drop_front(Length);
  }
}

StringRef TokenReader::takeDirective() {
  const char *Begin = Rest.begin();
  StringRef Last;
  for (; !Rest.empty() && !isLineEnd(Rest[0]); skipSpaceInLine()) {
    // In a header's name, slashes and quotes open nothing.
    Last =
        isIncludeDirective(Last) && Rest[0] == '<'
            ? Rest.take_until([](char C) { return C == '>' || isLineEnd(C); })
            : firstToken(Rest).Text;
    Rest = Rest.drop_front(Last.size());
  }
  return StringRef(Begin, Last.end() - Begin);
}

std::optional<SourceToken> TokenReader::next() {
  for (skipSpaceInLine(); !Rest.empty() && isLineEnd(Rest[0]);
       skipSpaceInLine()) {
    AtLineStart = true;
    Rest = Rest.drop_front();
  }
  if (Rest.empty())
    return std::nullopt;
  if (std::exchange(AtLineStart, false) && Rest[0] == '#')
    return SourceToken{SourceToken::Directive, takeDirective()};
  SourceToken Token = firstToken(Rest);
  Rest = Rest.drop_front(Token.Text.size());
  return Token;
}

std::vector<SourceToken> tokensOf(StringRef Source) {
  std::vector<SourceToken> Tokens;
  TokenReader Reader(Source);
  while (std::optional<SourceToken> Token = Reader.next())
    Tokens.push_back(*Token);
  return Tokens;
}

} // namespace warplint
