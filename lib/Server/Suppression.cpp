#include "Server/Suppression.h"
#include "Core/Patch.h"
#include "Support/Text.h"
#include "Support/Tokens.h"

using namespace llvm;

namespace warplint {

static bool isContinued(StringRef Line) { return Line.rtrim().ends_with("\\"); }

static Edit commentFor(const Finding &F, const EditorText &Text) {
  auto InsertAt = [&](const char *Place, const Twine &Words) {
    return Edit{F.File, unsigned(Place - Text.contents().data()), 0,
                Words.str()};
  };
  StringRef Line = Text.line(F.Line), Above = Text.line(F.Line - 1);
  Line = withoutByteOrderMark(Line);

  for (auto [Where, Opening] :
       {std::pair(Line, "NOLINT("), std::pair(Above, "NOLINTNEXTLINE(")}) {
    StringRef Names = Where.split(Opening).second;
    if (Names.contains(')'))
      return InsertAt(Names.begin() + Names.find(')'), ", " + F.Check);
  }

  // A line comment would cut a macro short, and a line of its own would come
  // between the code and a comment that is meant for it.
  if (isContinued(Line))
    return InsertAt(Line.rtrim().drop_back().rtrim().end(),
                    " /* NOLINT(" + F.Check + ") */");
  if (isContinued(Above) || Above.contains("NEXTLINE"))
    return InsertAt(Line.rtrim().end(), " // NOLINT(" + F.Check + ")");
  return InsertAt(Line.begin(), Line.take_front(Line.find_first_not_of(" \t")) +
                                    "// NOLINTNEXTLINE(" + F.Check + ")" +
                                    Text.lineEnd());
}

static void addTokens(StringRef Code, std::vector<StringRef> &Tokens) {
  for (const SourceToken &Token : tokensOf(Code))
    if (Token.Kind == SourceToken::Directive)
      addTokens(Token.Text.drop_front(), Tokens);
    else
      Tokens.push_back(Token.Text);
}

std::optional<Edit> suppressionOf(const Finding &F, const EditorText &Text) {
  Edit Comment = commentFor(F, Text);
  std::string Edited = cantFail(applyEdits(Text.contents(), {Comment}));
  std::vector<StringRef> Before, After;
  addTokens(Text.contents(), Before);
  addTokens(Edited, After);
  return Before == After ? std::optional(Comment) : std::nullopt;
}

} // namespace warplint
