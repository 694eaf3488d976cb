#include "Frontend/SharedHeaders.h"
#include "Frontend/PrefixPlan.h"

using namespace llvm;

namespace warplint {

using Group = std::vector<Job *>;
using Headers = SharedHeaders::Headers;

static bool hasLibrary(const Job &Work, StringRef Header) {
  return any_of(Work.Libraries, [&](const LibraryInclude &Library) {
    return Library.Name == Header;
  });
}

/// The common header outside \p Chosen that most of \p Members include, and how
/// many do.
static std::pair<std::string, size_t> mostIncluded(const Group &Members,
                                                   const Headers &Chosen) {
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

static void keepOnly(Job &Work, const Headers &Chosen) {
  erase_if(Work.Libraries, [&](const LibraryInclude &Library) {
    return Library.Weight == LibraryWeight::Common &&
           !Chosen.count(Library.Name);
  });
}

/// A header is taken if two thirds of the group include it; the others then
/// try a group of their own. A prefix with a heavy library costs too much for
/// that, so there all must agree.
static void split(Group Waiting, bool IsHeavy, std::vector<Headers> &Agreed) {
  while (!Waiting.empty()) {
    Group Members = std::exchange(Waiting, {});
    Headers Chosen;
    for (;;) {
      auto [Header, Count] = mostIncluded(Members, Chosen);
      size_t Needed = IsHeavy          ? Members.size()
                      : Chosen.empty() ? 0
                                       : divideCeil(2 * Members.size(), 3);
      if (Count < std::max<size_t>(Needed, MinSharers))
        break;
      auto Others = std::stable_partition(Members.begin(), Members.end(),
                                          [&Header = Header](const Job *Work) {
                                            return hasLibrary(*Work, Header);
                                          });
      Waiting.insert(Waiting.end(), Others, Members.end());
      Members.erase(Others, Members.end());
      Chosen.insert(std::move(Header));
    }
    for (Job *Work : Members)
      keepOnly(*Work, Chosen);
    if (!Chosen.empty())
      Agreed.push_back(std::move(Chosen));
  }
}

void SharedHeaders::agreeOn(MutableArrayRef<Job> Jobs) {
  std::map<Kind, Group> Alike;
  for (Job &Work : Jobs) {
    LibraryWeight Heaviest = LibraryWeight::Common;
    for (const LibraryInclude &Library : Work.Libraries)
      Heaviest = std::max(Heaviest, Library.Weight);
    ParseSettings Settings = Work.settings();
    Kind Own = {Heaviest, Settings.Language, Settings.Preprocessor};
    auto Earlier = find_if(Agreed[Own], [&](const Headers &Chosen) {
      return all_of(Chosen,
                    [&](StringRef Header) { return hasLibrary(Work, Header); });
    });
    if (Earlier != Agreed[Own].end())
      keepOnly(Work, *Earlier);
    else
      Alike[Own].push_back(&Work);
  }
  for (auto &[Shared, Members] : Alike)
    split(std::move(Members), std::get<0>(Shared) == LibraryWeight::Heavy,
          Agreed[Shared]);
}

} // namespace warplint
