#include "Frontend/OpeningSize.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace warplint {

/// A header in a folder, such as <Eigen/Dense>, may bring in a whole library.
static size_t guessedSize(StringRef Header) {
  constexpr size_t Library = 1 << 20, Standard = 100 << 10, OfC = 20 << 10;
  if (Header.contains('/') || Header.contains("cooperative_groups"))
    return Library;
  return Header.contains('.') ? OfC : Standard;
}

size_t sizeOf(const Opening &Start, const ParseSettings &Settings,
              IncludeWalker &Walker) {
  size_t Bytes = Start.Text.size();
  StringSet<> Seen;
  std::vector<std::pair<StringRef, StringRef>> Pending;
  for (StringRef Line : split(Start.Text, '\n'))
    if (Line.consume_front("#include "))
      Pending.emplace_back(Line, OpeningPath);
  while (!Pending.empty()) {
    auto [Header, Includer] = Pending.back();
    Pending.pop_back();
    std::optional<std::string> Path =
        Walker.resolve(Header, Includer, Settings);
    if (!Path || Path->empty()) {
      Bytes += Seen.insert(Header).second ? guessedSize(Header) : 0;
      continue;
    }
    const IncludeWalker::File &File = Walker.open(*Path);
    if (!Seen.insert(File.Path).second)
      continue;
    Bytes += File.Bytes;
    for (const IncludeWalker::Line &Include : File.Includes)
      if (!Include.IsConditional)
        Pending.emplace_back(Include.Header, File.Path);
  }
  return Bytes;
}

} // namespace warplint
