#include "Frontend/Prefix.h"
#include "Frontend/Compiler.h"
#include "Frontend/Precompile.h"
#include "Support/Files.h"
#include "Support/Json.h"

using namespace llvm;

namespace warplint {

static void mapJson(JsonFields &Fields, PrecompiledFile &File) {
  Fields.field("path", File.Path);
  Fields.field("source_path", File.SourcePath);
  Fields.field("source", File.Source);
}

static void mapJson(JsonFields &Fields, PrefixHeader &Header) {
  Fields.field("name", Header.Name);
  Fields.field("hash", Header.Hash);
  Fields.field("origin", Header.Origin);
  Fields.field("dormant", Header.Dormant);
  Fields.field("is_system", Header.IsSystem);
}

static void mapJson(JsonFields &Fields, Prefix &Start) {
  Fields.field("is_prelude", Start.IsPrelude);
  Fields.field("chain", Start.Chain);
  Fields.field("headers", Start.Headers);
  Fields.field("declarations", Start.Declarations);
  Fields.field("macros", Start.Macros);
  Fields.field("lookups", Start.Lookups);
}

bool Prefix::mentions(StringRef Identifier) const {
  return Identifiers.contains(("\n" + Identifier + "\n").str());
}

PrefixChoices::PrefixChoices(const ParseSettings &Settings, SourceFile &Main,
                             ArrayRef<LibraryInclude> Libraries,
                             SourceFiles &Files, const Cache &Store,
                             Disk &Validator)
    : Settings(Settings), Files(Files), Store(Store), Validator(Validator),
      Openings(openingsOf(Main, Files)), LanguageKey(languageKey(Settings)),
      BanKey(Cache::keyOf({"no hoisting", Main.Path})) {
  if (!Libraries.empty() && !Store.load(BanKey))
    Openings = withHoisting(std::move(Openings), Libraries);
}

std::string PrefixChoices::preludeKey() const {
  return Cache::keyOf(
      {"prelude", LanguageKey, Cache::keyOf(Settings.ForPrelude)});
}

std::string PrefixChoices::keyOf(const Opening &Start) const {
  return Cache::keyOf({"prefix", LanguageKey,
                       Cache::keyOf(Settings.Preprocessor),
                       Cache::keyOf(Settings.PreIncludes), Start.Text});
}

std::optional<Prefix> PrefixChoices::load(StringRef Key) const {
  std::optional<CacheEntry> Entry = Store.load(Key);
  if (!Entry || Entry->Sections.size() != 3)
    return std::nullopt;
  std::optional<Prefix> Start =
      expectedToOptional(fromJsonText<Prefix>(Entry->Sections[0], Key));
  if (Start) {
    Start->Dependencies = Entry->Sections[1];
    Start->Identifiers = Entry->Sections[2];
    Start->Entry = std::move(*Entry);
  }
  return Start;
}

std::optional<Prefix> PrefixChoices::loadFresh(StringRef Key) const {
  std::optional<Prefix> Start = load(Key);
  auto IsThere = [&](const PrecompiledFile &File) {
    return Store.hasPrecompiled(File.Path);
  };
  if (Start && all_of(Start->Chain, IsThere) &&
      Validator.agreesWith(Start->Dependencies))
    return Start;
  return std::nullopt;
}

bool PrefixChoices::isShadowed(ArrayRef<std::string> Lookups,
                               SourceFiles &Witness) const {
  StringSet<> Own;
  for (StringRef Option : Settings.ForPrelude)
    if (StringRef Folder = searchFolderOf(Option); !Folder.empty())
      Own.insert(canonicalPath(Folder));
  for (StringRef Option : Settings.Preprocessor) {
    StringRef Folder = searchFolderOf(Option);
    if (Folder.empty() || Own.contains(canonicalPath(Folder)))
      continue;
    auto Holds = [&](StringRef Name) {
      return Witness.probe((Folder + "/" + Name).str()) != PathState::Missing;
    };
    // Most names share a first folder, whose absence answers for all of them.
    if (any_of(Lookups, [&](StringRef Name) {
          return Holds(Name.split('/').first) && Holds(Name);
        }))
      return true;
  }
  return false;
}

std::optional<Prefix> PrefixChoices::usablePrelude(SourceFiles &Witness) const {
  std::optional<Prefix> Prelude = loadFresh(preludeKey());
  auto WouldChangeIt = [&](const std::string &Option) {
    return !macroOf(Option).empty() &&
           !is_contained(Settings.ForPrelude, Option) &&
           Prelude->mentions(macroOf(Option));
  };
  if (!Prelude || Prelude->Chain.empty() ||
      any_of(Settings.Preprocessor, WouldChangeIt) ||
      isShadowed(Prelude->Lookups, Witness))
    return std::nullopt;
  return Prelude;
}

bool PrefixChoices::addsToPrelude(const Opening &Start) const {
  return !Start.Text.empty() || !Settings.PreIncludes.empty() ||
         !usablePrelude(Files);
}

bool PrefixChoices::canUse(const Prefix &Candidate,
                           const Opening &Start) const {
  // Edits will refer to these bytes, so they are compared and not just dated.
  auto IsAsCompiled = [&](const PrefixHeader &Header) {
    ErrorOr<SourceFile &> File = Files.load(Header.Name);
    return File && !is_contained(Start.Hosts, &*File) &&
           contentHash(File->Text.original()) == Header.Hash;
  };
  return !Candidate.Chain.empty() && all_of(Candidate.Headers, IsAsCompiled) &&
         none_of(Start.Guards,
                 [&](StringRef Guard) { return Candidate.mentions(Guard); });
}

std::optional<Prefix> PrefixChoices::take(bool PreludeOnly) {
  if (PreludeOnly)
    return usablePrelude(Files);
  // The user's text is precompiled with __CUDA_ARCH__ in view.
  bool RefusesUserText = Settings.Reads == Pass::Host;
  for (const Opening &Start : Openings) {
    if (RefusesUserText && !Start.Spans.empty())
      continue;
    std::optional<Prefix> Candidate = loadFresh(keyOf(Start));
    if (!Candidate || (RefusesUserText && !Candidate->Headers.empty()) ||
        !canUse(*Candidate, Start))
      continue;
    for (const Opening::Span &Span : Start.Spans)
      Span.File->Text.blank(Span.Offset, Span.Length);
    Candidate->Key = keyOf(Start);
    Candidate->Moved = Start.Spans;
    Candidate->Hoisted = Start.Hoisted;
    return Candidate;
  }
  return usablePrelude(Files);
}

static void store(const Cache &Store, StringRef Key, Precompiled Made,
                  StringRef Dependencies) {
  if (!Made.Description.Chain.empty()) {
    std::optional<std::string> Path =
        Store.storePrecompiled(StringRef(Made.Bytes.data(), Made.Bytes.size()));
    if (!Path)
      return;
    Made.Description.Chain.back().Path = *Path;
  }
  Store.store(Key, {toJsonText(Made.Description, "", /*Indent=*/0),
                    Dependencies, Made.Identifiers});
}

void PrefixChoices::retire(const Prefix &Taken) const {
  // One without code may well serve the other files that share it.
  if (any_of(Taken.Moved, std::mem_fn(&Opening::Span::IsCode)))
    store(Store, Taken.Key, {}, Taken.Dependencies);
}

void PrefixChoices::forbidHoisting() const { Store.store(BanKey, {}); }

void PrefixChoices::buildPrelude() const {
  ParseSettings Bare = Settings;
  Bare.Preprocessor = Settings.ForPrelude;
  Bare.PreIncludes.clear();
  IntrusiveRefCntPtr<SourceFiles> Own = Files.startAfresh();
  Precompiled Made =
      precompile(Bare, (BuiltInFolder + "/prelude.h").str(), "", nullptr, *Own);
  Made.Description.IsPrelude = true;
  store(Store, preludeKey(), std::move(Made), Own->dependencies());
}

void PrefixChoices::build(const Opening &Start) const {
  IntrusiveRefCntPtr<SourceFiles> Own = Files.startAfresh();
  std::optional<Prefix> Prelude = usablePrelude(*Own);
  Precompiled Made = precompile(Settings, OpeningPath, Start.Text,
                                Prelude ? &*Prelude : nullptr, *Own);
  Made.Description.Lookups.clear();
  store(Store, keyOf(Start), std::move(Made),
        Own->dependencies() + (Prelude ? Prelude->Dependencies.str() : ""));
}

} // namespace warplint
