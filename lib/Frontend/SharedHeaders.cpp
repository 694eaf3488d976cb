#include "Frontend/SharedHeaders.h"
#include "Frontend/PrefixPlan.h"
#include <map>
#include <set>

using namespace llvm;

namespace warplint {

using Group = std::vector<Job *>;

static bool includes(const Job &Work, StringRef Header) {
  return any_of(Work.Libraries, [&](const LibraryInclude &Library) {
    return Library.Name == Header;
  });
}

/// The common header outside \p Chosen that most of \p Members include, and how
/// many do.
static std::pair<std::string, size_t>
mostIncluded(const Group &Members, const std::set<std::string> &Chosen) {
  std::map<std::string, size_t> Counts;
  for (const Job *Work : Members)
    for (const LibraryInclude &Library : Work->Libraries)
      if (Library.Weight == LibraryWeight::Common &&
          !Chosen.count(Library.Name))
        ++Counts[Library.Name];
  if (Counts.empty())
    return {};
  return *max_element(Counts, less_second());
}

static void keepOnly(Job &Work, const std::set<std::string> &Chosen) {
  erase_if(Work.Libraries, [&](const LibraryInclude &Library) {
    return Library.Weight == LibraryWeight::Common &&
           !Chosen.count(Library.Name);
  });
}

/// A header is taken if two thirds of the group include it; the others then
/// try a group of their own. A prefix with a heavy library costs too much for
/// that, so there all must agree.
static void split(Group Waiting, bool IsHeavy) {
  while (!Waiting.empty()) {
    Group Members = std::exchange(Waiting, {});
    std::set<std::string> Chosen;
    for (;;) {
      auto [Header, Count] = mostIncluded(Members, Chosen);
      size_t Needed = IsHeavy          ? Members.size()
                      : Chosen.empty() ? 0
                                       : divideCeil(2 * Members.size(), 3);
      if (Count < std::max<size_t>(Needed, MinSharers))
        break;
      auto Others = std::stable_partition(Members.begin(), Members.end(),
                                          [&Header = Header](const Job *Work) {
                                            return includes(*Work, Header);
                                          });
      Waiting.insert(Waiting.end(), Others, Members.end());
      Members.erase(Others, Members.end());
      Chosen.insert(std::move(Header));
    }
    for (Job *Work : Members)
      keepOnly(*Work, Chosen);
  }
}

void agreeOnCommonHeaders(MutableArrayRef<Job> Jobs) {
  using Words = std::vector<std::string>;
  std::map<std::tuple<LibraryWeight, Words, Words>, Group> Alike;
  for (Job &Work : Jobs) {
    LibraryWeight Heaviest = LibraryWeight::Common;
    for (const LibraryInclude &Library : Work.Libraries)
      Heaviest = std::max(Heaviest, Library.Weight);
    ParseSettings Settings = Work.settings();
    Alike[{Heaviest, Settings.Language, Settings.Preprocessor}].push_back(
        &Work);
  }
  for (auto &[Shared, Members] : Alike)
    split(std::move(Members), std::get<0>(Shared) == LibraryWeight::Heavy);
}

} // namespace warplint
