#include "Frontend/LostEnumerators.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Decl.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace warplint {

static bool hasLostValue(const EnumConstantDecl &Enumerator) {
  if (const Expr *Value = Enumerator.getInitExpr())
    return Value->containsErrors();
  const ASTContext &Context = Enumerator.getASTContext();
  const SourceManager &Sources = Context.getSourceManager();
  std::optional<Token> Next =
      Lexer::findNextToken(Sources.getSpellingLoc(Enumerator.getLocation()),
                           Sources, Context.getLangOpts());
  return Next && Next->is(tok::equal);
}

void invalidateLostEnumerators(EnumDecl &Enum) {
  if (!Enum.getASTContext().getDiagnostics().hasErrorOccurred())
    return;
  bool IsLost = false;
  for (EnumConstantDecl *Each : Enum.enumerators()) {
    IsLost = IsLost || hasLostValue(*Each);
    if (IsLost)
      Each->setInvalidDecl();
  }
}

} // namespace warplint
