//===- Precompiled starts of units ----------------------------------------===//
//
// A prefix is either the prelude alone, which units with different flags share,
// or the prelude and an Opening, for one set of flags. A parse that starts from
// one gives the same results as a parse that does not.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Core/Builds.h"
#include "Frontend/Cache.h"
#include "Frontend/Hoisting.h"

namespace warplint {

struct PrecompiledFile {
  std::string Path;
  /// The made-up main file that it was compiled from.
  std::string SourcePath;
  std::string Source;
};

struct PrefixHeader {
  std::string Name;
  std::string Hash;
  /// How much of the opening's text precedes the directive that led to it.
  unsigned Origin = 0;
  /// As in EnteredFile.
  Intervals Dormant;
  bool IsSystem = false;
};

struct Prefix {
  bool IsPrelude = false;
  /// Each builds on the one before. Empty if Clang found errors, which only a
  /// whole parse can judge.
  std::vector<PrecompiledFile> Chain;
  /// The user's headers and top-level declarations in the last of the chain.
  std::vector<PrefixHeader> Headers;
  std::vector<uint64_t> Declarations;
  /// The names of the macros that the user's text defines there.
  std::vector<std::string> Macros;
  /// For the prelude, the names that it looked for in the search folders.
  std::vector<std::string> Lookups;

  /// These two point into Entry.
  llvm::StringRef Dependencies;
  /// Each identifier that was read, between line ends. One that a directive
  /// tests is there a second time, after a '#'.
  llvm::StringRef Identifiers;
  CacheEntry Entry;
  /// Once it is taken: its key, and where the text of its opening came from.
  std::string Key;
  std::vector<Opening::Span> Moved;
  std::vector<Opening::Hoist> Hoisted;

  bool mentions(llvm::StringRef Identifier) const;
};

/// The prefixes that are, or could be, in the cache for one parse.
class PrefixChoices {
public:
  PrefixChoices(const ParseSettings &Settings, SourceFile &Main,
                llvm::ArrayRef<LibraryInclude> Libraries, SourceFiles &Files,
                const Cache &Store, Disk &Validator);

  const std::vector<Opening> &openings() const { return Openings; }
  std::string preludeKey() const;
  std::string keyOf(const Opening &Start) const;

  /// What the cache holds under a key, even if it is out of date.
  std::optional<Prefix> load(llvm::StringRef Key) const;
  /// The same, if it is up to date. Its chain may be empty.
  std::optional<Prefix> loadFresh(llvm::StringRef Key) const;
  /// Whether a prefix for \p Start would spare more than the prelude does.
  bool addsToPrelude(const Opening &Start) const;
  bool canUse(const Prefix &Candidate, const Opening &Start) const;

  /// Picks the longest usable prefix, and blanks the directives that it covers.
  std::optional<Prefix> take(bool PreludeOnly);

  /// Has later parses do without a prefix that was taken and did not serve.
  void retire(const Prefix &Taken) const;
  /// Has later parses of this file read each header where it is included.
  void forbidHoisting() const;

  /// These two run Clang, and store what it makes.
  void buildPrelude() const;
  void build(const Opening &Start) const;

private:
  /// The prelude, if it is in the cache and these flags would not change it.
  /// \p Witness records the absence of headers that would.
  std::optional<Prefix> usablePrelude(SourceFiles &Witness) const;
  bool isShadowed(llvm::ArrayRef<std::string> Lookups,
                  SourceFiles &Witness) const;

  const ParseSettings &Settings;
  SourceFiles &Files;
  const Cache &Store;
  Disk &Validator;
  std::vector<Opening> Openings;
  std::string LanguageKey;
  /// The key of the entry that forbidHoisting leaves.
  std::string BanKey;
};

} // namespace warplint
