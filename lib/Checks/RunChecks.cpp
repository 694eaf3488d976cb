#include "Checks/RunChecks.h"
#include "Analysis/LostStatements.h"
#include "Checks/CheckedUnit.h"
#include "Checks/RecordOutline.h"
#include "Core/CheckPage.h"
#include "Draft/LaunchDraft.h"
#include "Rewrites/Propose.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace clang::tidy;

namespace warplint {
namespace {

class Collector : public CheckHost {
public:
  explicit Collector(const BuildTraits &Build) : Build(Build) {}

  BuildTraits buildTraits(Preprocessor &) override { return Build; }
  void deliver(Check &, LocatedFinding Found) override {
    Delivered.push_back(std::move(Found));
  }

  void addRewrites(CheckedUnit &Unit);
  Results results(CheckedUnit &Unit);

private:
  const BuildTraits &Build;
  std::vector<LocatedFinding> Delivered;
};

/// What a check's constructor needs, and what it said about its options.
struct TidySetup {
  explicit TidySetup(const ClangTidyOptions &Options)
      : Tidy(std::make_unique<DefaultOptionsProvider>(ClangTidyGlobalOptions(),
                                                      Options)),
        Engine(DiagnosticIDs::create(), Settings, &Complaints,
               /*ShouldOwnClient=*/false) {
    Tidy.setDiagnosticsEngine(std::make_unique<DiagnosticOptions>(), &Engine);
  }

  ClangTidyContext Tidy;
  DiagnosticOptions Settings;
  TextDiagnosticBuffer Complaints;
  DiagnosticsEngine Engine;
};

void Collector::addRewrites(CheckedUnit &Unit) {
  for (RewriteFinding &Proposed : proposeRewrites(Unit)) {
    LocatedFinding &Found = Delivered.emplace_back();
    Found.Result = std::move(Proposed.Result);
    Found.Functions = std::move(Proposed.Instances);
    if (Unit.isSilenced(Proposed.Where, Found.Result.Check))
      Found.SilencedAt = {Proposed.Where};
  }
}

Results Collector::results(CheckedUnit &Unit) {
  Results Run;
  llvm::DenseSet<const FunctionDecl *> Edited;
  llvm::SetVector<const FunctionDecl *> Kernels;
  for (LocatedFinding &Found : Delivered) {
    const SourceManager &Sources = Unit.context().getSourceManager();
    for (SourceLocation Where : Found.SilencedAt)
      Run.Suppressed.push_back({Found.Result.Check,
                                Unit.pathOf(Sources.getFileID(Where)),
                                Sources.getSpellingLineNumber(Where)});
    if (!Found.SilencedAt.empty() || Found.IsQuiet) {
      llvm::append_range(Run.Consents, Found.Result.Candidates);
      continue;
    }
    if (!Found.Result.fix().Edits.empty())
      for (const FunctionDecl *Function : Found.Functions)
        if (Edited.insert(Function).second)
          Kernels.insert_range(Unit.analysis().kernelsReaching(Function));
    Run.Findings.push_back(std::move(Found.Result));
  }
  for (const FunctionDecl *Kernel : Kernels) {
    KernelLaunch &Launch =
        Run.Kernels.emplace_back(draftLaunch(Kernel, Unit.analysis()));
    SmallString<256> Path(Launch.File);
    Unit.context().getSourceManager().getFileManager().makeAbsolutePath(Path);
    Launch.File = canonicalPath(Path);
  }
  return Run;
}

} // namespace

std::vector<CheckInfo> registeredChecks() {
  std::vector<CheckInfo> Checks;
  for (const RegisteredCheck &Entry : checkRegistry()) {
    Checks.push_back(Entry.Info);
    if (const CheckPage *Page = findCheckPage(Entry.Info.Name))
      Checks.back().Page = Page->Markdown;
  }
  llvm::sort(Checks, [](auto &A, auto &B) { return A.Name < B.Name; });
  return Checks;
}

llvm::Error validateCheckOptions(const ClangTidyOptions &Options) {
  TidySetup Setup(Options);
  ClangTidyOptions::OptionMap Known;
  for (const RegisteredCheck &Entry : checkRegistry())
    Entry.Create({Entry.Info, &Setup.Tidy, nullptr})->storeOptions(Known);
  if (Setup.Complaints.warn_begin() != Setup.Complaints.warn_end())
    return makeError(
        StringRef(Setup.Complaints.warn_begin()->second).rsplit(" [").first);
  for (StringRef Key : Options.CheckOptions.keys())
    if (Key.starts_with("cuda-") && !Known.contains(Key))
      return makeError("no check has the option '" + Key + "'");
  return llvm::Error::success();
}

Results runChecks(ASTContext &Context, Preprocessor &PP,
                  const ClangTidyOptions &Options, const BuildTraits &Build,
                  bool ProposeRewrites, ArrayRef<SourceLocation> Errors) {
  TidySetup Setup(Options);
  ClangTidyContext &Tidy = Setup.Tidy;
  Tidy.setASTContext(&Context);

  Collector Host(Build);
  auto Unit = std::make_shared<CheckedUnit>(Host);
  Unit->setPreprocessor(PP);
  if (ProposeRewrites || !Errors.empty()) {
    Unit->open(Context, Build);
    Unit->analysis().shared<LostStatements>().setErrors(Errors);
  }
  ast_matchers::MatchFinder Finder;
  std::vector<std::unique_ptr<Check>> Checks;
  for (const RegisteredCheck &Entry : checkRegistry())
    if (Tidy.isCheckEnabled(Entry.Info.Name)) {
      Checks.push_back(Entry.Create({Entry.Info, &Tidy, Unit}));
      Checks.back()->registerMatchers(&Finder);
    }
  if (!Checks.empty())
    Finder.matchAST(Context);
  if (ProposeRewrites)
    Host.addRewrites(*Unit);
  Results Run = Host.results(*Unit);
  if (ProposeRewrites || llvm::any_of(Run.Findings, [](const Finding &F) {
        return !F.fix().Edits.empty();
      }))
    Run.Outlines = recordOutlines(*Unit);
  return Run;
}

} // namespace warplint
