#include "Edit/EditedUnit.h"
#include "Edit/EditReach.h"
#include "Support/Files.h"

using namespace clang;

namespace warplint {

EditedUnit::EditedUnit() = default;
EditedUnit::~EditedUnit() = default;

void EditedUnit::open(ASTContext &Context, BuildTraits Traits) {
  Build = std::move(Traits);
  Analysis = std::make_unique<DeviceAnalysis>(Context);
  Written = std::make_unique<WrittenText>(Context);
  Reach = std::make_unique<EditReach>(*this);
}

const std::string &EditedUnit::pathOf(FileID File) {
  auto [Entry, IsNew] = Paths.try_emplace(File);
  const SourceManager &Sources = context().getSourceManager();
  if (OptionalFileEntryRef Ref = Sources.getFileEntryRefForID(File);
      IsNew && Ref) {
    SmallString<256> Path = Ref->getName();
    Sources.getFileManager().makeAbsolutePath(Path);
    Entry->second = canonicalPath(Path);
  }
  return Entry->second;
}

const FunctionNames &EditedUnit::namesIn(const FunctionDecl *Function) {
  return Names.try_emplace(Function, Function, *Written).first->second;
}

bool EditedUnit::claimName(StringRef Name, const FunctionDecl *Function,
                           SourceLocation Owner) {
  std::pair Text(
      Written->spelling(Owner),
      Written->spelling(context().getSourceManager().getFileLoc(Owner)));
  return Claims.try_emplace({Function->getEndLoc(), Name.str()}, Text)
             .first->second == Text;
}

} // namespace warplint
