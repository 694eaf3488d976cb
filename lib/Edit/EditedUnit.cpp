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

std::string EditedUnit::claimName(StringRef Wanted,
                                  const FunctionDecl *Function,
                                  SourceLocation Owner,
                                  llvm::function_ref<bool(StringRef)> IsFree) {
  ClaimedNames &Claims = ClaimsByFunction[Function->getEndLoc()];
  Span Text = Written->spelling(Owner),
       Use = Written->spelling(context().getSourceManager().getFileLoc(Owner));
  std::string &Name =
      Claims
          .ByOwner[{Wanted.str(), Text.File, Text.Begin, Use.File, Use.Begin}];
  if (!Name.empty() && IsFree(Name))
    return Name;
  unsigned &Tried = Claims.Tries[Wanted];
  do
    Name = ++Tried == 1 ? Wanted.str() : (Wanted + Twine(Tried)).str();
  while (!IsFree(Name) || !Claims.Taken.insert(Name).second);
  return Name;
}

} // namespace warplint
