#include "Frontend/PostponedBodies.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace warplint {
namespace {

PostponedBodies::Records &recordsOf(ASTReader &Reader);

/// The member is private, but an explicit instantiation may name it.
template <auto Member> struct RecordAccess {
  friend PostponedBodies::Records &recordsOf(ASTReader &Reader) {
    return Reader.*Member;
  }
};
template struct RecordAccess<&ASTReader::LateParsedTemplates>;

} // namespace

void PostponedBodies::attachTo(Sema &Actions) {
  if (!Reader)
    return;
  Withheld = std::exchange(recordsOf(*Reader), {});
  Actions.addExternalSource(this);
}

void PostponedBodies::DeclRead(GlobalDeclID Id, const Decl *D) {
  if (isa_and_nonnull<FunctionDecl>(D))
    Loaded.push_back(Id);
}

/// A body is its function, that function's template, the floating-point
/// options, a count and that many tokens.
void PostponedBodies::findBodies() {
  // A token starts with its place and its kind. Only annotations vary in size.
  constexpr unsigned PlainTokenSize = 5;
  for (auto &[Header, Record] : Withheld)
    for (unsigned Next = 0; Next < Record.size();) {
      unsigned Start = Next;
      GlobalDeclID Function = Reader->ReadDeclID(*Header, Record, Next);
      Next += 2;
      for (uint64_t Tokens = Record[Next++]; Tokens > 0; --Tokens)
        if (tok::isAnnotation(tok::TokenKind(Record[Next + 1])))
          Reader->ReadToken(*Header, Record, Next);
        else
          Next += PlainTokenSize;
      ByFunction.try_emplace(Function, Header,
                             ArrayRef(Record).slice(Start, Next - Start));
    }
}

void PostponedBodies::ReadLateParsedTemplates(BodyMap &Bodies) {
  if (ByFunction.empty())
    findBodies();
  for (GlobalDeclID Function : std::exchange(Loaded, {}))
    if (auto [Header, Body] = ByFunction.lookup(Function); Header)
      recordsOf(*Reader).emplace_back(Header, Body);
  Reader->ReadLateParsedTemplates(Bodies);
}

} // namespace warplint
