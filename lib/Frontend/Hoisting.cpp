#include "Frontend/Hoisting.h"
#include "Frontend/Compiler.h"
#include "Frontend/CompilerIdentity.h"
#include "Frontend/Prefix.h"
#include "Support/Files.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace warplint {
namespace {

constexpr size_t MaxIncludeDepth = 50;

bool isLibraryHeader(StringRef Name) {
  return llvm::any_of(
      std::array{"thrust/", "cub/", "cuda/", "cooperative_groups"},
      [&](StringRef Start) { return Name.starts_with(Start); });
}

/// These bring in the bulk of both libraries, so any one of them spares a unit
/// most of the time that the others would take.
bool isHeavyHeader(StringRef Name) {
  if (Name == "cub/cub.cuh" || Name.starts_with("cub/device/"))
    return true;
  return Name.consume_front("thrust/") && Name.consume_back(".h") &&
         !Name.contains('/') &&
         !llvm::is_contained({"advance", "complex", "device_ptr", "distance",
                              "functional", "limits", "pair", "random", "swap",
                              "system_error", "tuple", "version",
                              "zip_function"},
                             Name);
}

/// These take time to parse, and their order does not matter.
bool isCommonHeader(StringRef Name) {
  return llvm::is_contained(
      {"algorithm",  "chrono",          "fstream",     "functional",
       "iomanip",    "iostream",        "map",         "memory",
       "mutex",      "random",          "set",         "sstream",
       "stdexcept",  "string",          "thread",      "unordered_map",
       "vector",     "cublas_v2.h",     "cuda_bf16.h", "cuda_fp16.h",
       "cuda_fp8.h", "curand_kernel.h", "cusparse.h",  "mma.h"},
      Name);
}

std::optional<LibraryWeight> weightOf(StringRef Name) {
  if (isHeavyHeader(Name))
    return LibraryWeight::Heavy;
  if (isLibraryHeader(Name))
    return LibraryWeight::Light;
  return isCommonHeader(Name) ? std::optional(LibraryWeight::Common)
                              : std::nullopt;
}

class LibraryFinder {
public:
  LibraryFinder(IncludeWalker &Walker, ParseSettings Settings)
      : Walker(Walker), Settings(std::move(Settings)) {}

  void walk(StringRef Path) {
    const IncludeWalker::File &File = Walker.open(Path);
    if (Route.size() == MaxIncludeDepth || !Seen.insert(File.Path).second)
      return;
    for (const IncludeWalker::Line &Include : File.Includes) {
      StringRef Name = StringRef(Include.Header).substr(1).rtrim("\">");
      // Most conditions choose between CUDA's library and another vendor's, so
      // a heavy one is worth the risk.
      if (Include.IsConditional && !isHeavyHeader(Name))
        continue;
      std::optional<std::string> Header =
          Walker.resolve(Include.Header, Path, Settings);
      if (!Header)
        continue;
      Route.emplace_back(File.Path, Include.Offset);
      if (!Header->empty())
        walk(*Header);
      else if (std::optional<LibraryWeight> Weight = weightOf(Name);
               Weight && Seen.insert(Name).second)
        Found.push_back({Name.str(), *Weight, Route});
      Route.pop_back();
    }
  }

  std::vector<LibraryInclude> Found;

private:
  IncludeWalker &Walker;
  ParseSettings Settings;
  llvm::StringSet<> Seen;
  decltype(LibraryInclude::Route) Route;
};

bool covers(const Opening &Start, const LibraryInclude &Library) {
  return llvm::any_of(Start.Spans, [&](const Opening::Span &Span) {
    return llvm::is_contained(Library.Route,
                              std::pair(Span.File->Path, Span.Offset));
  });
}

void hoist(Opening &Start, const LibraryInclude &Library) {
  Start.Hoisted.push_back({Library.Name, unsigned(Start.Text.size())});
  Start.Text += "#include <" + Library.Name + ">\n";
}

class HoistingWatcher final : public PPCallbacks {
public:
  HoistingWatcher(Preprocessor &PP, const ParseSettings &Settings,
                  const Prefix &Start, HoistingLog &Log)
      : PP(PP), SM(PP.getSourceManager()), Settings(Settings), Start(Start),
        Log(Log) {}

  void InclusionDirective(SourceLocation, const Token &, StringRef Name, bool,
                          CharSourceRange, OptionalFileEntryRef, StringRef,
                          StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    Log.Early.erase(Name);
  }

  void MacroDefined(const Token &Name, const MacroDirective *Macro) override {
    // A library may name a parameter MAX, and is none the wiser of MAX(a, b).
    if (!Macro->getMacroInfo()->isFunctionLike() || Macro->getPrevious())
      noteChange(Name);
    else if (comesBetween(Name))
      Log.SharesMacro =
          isListed("#" + Name.getIdentifierInfo()->getName().str());
  }
  void MacroUndefined(const Token &Name, const MacroDefinition &,
                      const MacroDirective *) override {
    noteChange(Name);
  }

  void Defined(const Token &Name, const MacroDefinition &Macro,
               SourceRange) override {
    noteTest(Name, Macro);
  }
  void Ifdef(SourceLocation, const Token &Name,
             const MacroDefinition &Macro) override {
    noteTest(Name, Macro);
  }
  void Ifndef(SourceLocation, const Token &Name,
              const MacroDefinition &Macro) override {
    noteTest(Name, Macro);
  }
  void MacroExpands(const Token &Name, const MacroDefinition &Macro,
                    SourceRange, const MacroArgs *) override {
    if (PP.isParsingIfOrElifDirective())
      noteTest(Name, Macro);
  }

private:
  bool comesBetween(const Token &Name) {
    SourceLocation Where = Name.getLocation();
    return !Log.Early.empty() && !Log.SharesMacro &&
           !SM.isWrittenInBuiltinFile(Where) &&
           (isUserCode(Where, SM) || isInOtherLibrary(Where));
  }

  /// The toolchain's and the system's headers mean the same in any order.
  bool isInOtherLibrary(SourceLocation Where) {
    FileID File = SM.getFileID(SM.getExpansionLoc(Where));
    auto [Known, IsNew] = OtherLibraries.try_emplace(File, false);
    if (OptionalFileEntryRef Entry = SM.getFileEntryRefForID(File);
        IsNew && Entry) {
      StringRef Path = SM.getFileManager().getCanonicalName(*Entry);
      Known->second =
          !isPartOfToolchain(Path, Settings) && !isWithin(Path, "/usr/include");
    }
    return Known->second;
  }

  /// A header defines hundreds of macros, too many to search the list for each.
  bool isListed(StringRef Entry) {
    if (Listed.empty()) {
      Listed.reserve(Start.Identifiers.count('\n'));
      Listed.insert_range(llvm::split(Start.Identifiers, '\n'));
    }
    return Listed.contains(Entry);
  }

  void noteChange(const Token &Name) {
    if (comesBetween(Name))
      Log.SharesMacro = isListed(Name.getIdentifierInfo()->getName());
  }

  void noteTest(const Token &Name, const MacroDefinition &Macro) {
    if (const MacroInfo *Info = Macro.getMacroInfo();
        Info && comesBetween(Name))
      Log.SharesMacro = Log.Early.contains(hoisterOf(Info->getDefinitionLoc()));
  }

  /// The hoisted header through which \p Where was read, if any.
  StringRef hoisterOf(SourceLocation Where) const {
    while (Where.isValid() && SM.getFilename(Where) != OpeningPath)
      Where = SM.getIncludeLoc(SM.getFileID(Where));
    if (Where.isValid())
      for (const Opening::Hoist &Line : llvm::reverse(Start.Hoisted))
        if (Line.Start <= SM.getFileOffset(Where))
          return Line.Header;
    return "";
  }

  Preprocessor &PP;
  const SourceManager &SM;
  const ParseSettings &Settings;
  const Prefix &Start;
  HoistingLog &Log;
  llvm::DenseMap<FileID, bool> OtherLibraries;
  llvm::DenseSet<StringRef> Listed;
};

/// Whether \p Start seems to hold no more than a few of the system's headers,
/// so that it is not worth a prefix beside the one with the common headers.
bool isSlight(const Opening &Start, ArrayRef<LibraryInclude> Libraries) {
  return Start.Text.find_first_of("/\"") == std::string::npos &&
         llvm::none_of(Libraries, [&](const LibraryInclude &Library) {
           return Library.Route.size() > 1 && covers(Start, Library);
         });
}

std::vector<Opening> withLibraries(std::vector<Opening> Plain,
                                   ArrayRef<LibraryInclude> Libraries) {
  auto Heavy = llvm::make_filter_range(Libraries, [](const auto &Library) {
    return Library.Weight == LibraryWeight::Heavy;
  });
  std::vector<Opening> WithAll, WithBulk, WithNeither;
  for (Opening &Start : Plain) {
    auto IsCovered = [&](const auto &Library) {
      return covers(Start, Library);
    };
    Opening Whole = Start;
    Whole.HasHeavyHeader = !Heavy.empty();
    for (const LibraryInclude &Library : Libraries)
      if (!IsCovered(Library))
        hoist(Whole, Library);
    size_t Lacked = Whole.Hoisted.size() - Start.Hoisted.size();
    WithAll.push_back(std::move(Whole));
    if (Lacked == 0)
      continue;

    Start.HasHeavyHeader = llvm::any_of(Heavy, IsCovered);
    if (!Start.HasHeavyHeader && Lacked > 1)
      for (const LibraryInclude &Library : Heavy) {
        hoist(WithBulk.emplace_back(Start), Library);
        WithBulk.back().HasHeavyHeader = true;
      }
    // A light library is not worth giving up a longer opening for.
    (Heavy.empty()          ? WithAll
     : Start.HasHeavyHeader ? WithBulk
                            : WithNeither)
        .push_back(std::move(Start));
  }
  llvm::append_range(WithAll, WithBulk);
  llvm::append_range(WithAll, WithNeither);
  return WithAll;
}

} // namespace

std::vector<LibraryInclude> librariesOf(const Unit &Input,
                                        IncludeWalker &Walker) {
  LibraryFinder Finder(Walker, Input.settings(0));
  Finder.walk(Input.file());
  return std::move(Finder.Found);
}

std::vector<Opening> withHoisting(std::vector<Opening> Plain,
                                  ArrayRef<LibraryInclude> Libraries) {
  std::vector<LibraryInclude> Common, Others;
  for (const LibraryInclude &Library : Libraries)
    (Library.Weight == LibraryWeight::Common ? Common : Others)
        .push_back(Library);
  llvm::sort(Common,
             [](const auto &A, const auto &B) { return A.Name < B.Name; });
  std::vector<Opening> WithCommon;
  for (const Opening &Start : Plain) {
    if (Common.empty() || (!Start.Spans.empty() && isSlight(Start, Libraries)))
      continue;
    Opening &Extended = WithCommon.emplace_back(Start);
    for (const LibraryInclude &Header : Common)
      if (!covers(Start, Header))
        hoist(Extended, Header);
  }
  std::vector<Opening> All = withLibraries(std::move(WithCommon), Others);
  llvm::append_range(All, withLibraries(std::move(Plain), Others));
  return All;
}

void watchHoisting(Preprocessor &PP, const ParseSettings &Settings,
                   const Prefix &Start, HoistingLog &Log) {
  for (const Opening::Hoist &Line : Start.Hoisted)
    Log.Early.insert(Line.Header);
  if (!Log.Early.empty())
    PP.addPPCallbacks(
        std::make_unique<HoistingWatcher>(PP, Settings, Start, Log));
}

} // namespace warplint
