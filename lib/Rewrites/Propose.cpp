#include "Rewrites/Propose.h"
#include "Edit/EditReach.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace warplint {
namespace {

constexpr size_t MaxVariants = 6;

Candidate refusal(const Twine &Reason) {
  return {Applicability::Manual, ("not tried, because " + Reason).str()};
}

/// Asks one rewrite about each instance of a kernel, and joins the answers.
class Proposer {
public:
  Proposer(const RegisteredRewrite &Entry, const FunctionDecl *Kernel,
           EditedUnit &Unit)
      : Entry(Entry), Unit(Unit), Analysis(Unit.analysis()),
        Instances(instancesOf(Kernel, Analysis)) {
    // The instance that was asked for leads.
    llvm::stable_sort(Instances, [&](auto *A, auto *B) {
      return A == Kernel && B != Kernel;
    });
  }

  Proposal propose();

private:
  Refusal prepare();
  Refusal build(const Variant &Wanted, Proposal &Result);
  Refusal checkReach(ArrayRef<FixBuilder> Fixes) const;
  std::vector<Edit> editsOf(FixBuilder &Fix) const;

  const RegisteredRewrite &Entry;
  EditedUnit &Unit;
  DeviceAnalysis &Analysis;
  std::vector<const FunctionDecl *> Instances;
  std::vector<std::unique_ptr<Rewrite>> Rewrites;
  std::vector<std::vector<Variant>> Variants;
};

Refusal Proposer::prepare() {
  if (Instances.empty())
    return "it is a template that is not instantiated";
  for (const FunctionDecl *Instance : Instances) {
    const KernelModel &Model = modelOf(Instance, Analysis);
    if (!Instance->getBody() || Instance->isInvalidDecl())
      return Model.Gap;
    Rewrites.push_back(Entry.Create({Instance, Unit}));
    if (!Model.Gap.empty() && !Rewrites.back()->allowsGap())
      return Model.Gap;
    if (Refusal Reason = Rewrites.back()->checkLegality())
      return Reason;
    Variants.push_back(Rewrites.back()->variants());
  }
  return std::nullopt;
}

std::vector<Edit> Proposer::editsOf(FixBuilder &Fix) const {
  std::vector<Edit> Edits;
  for (const FixBuilder::Change &C : Fix.finish())
    if (Unit.written().text(C.Where) != C.Text)
      Edits.push_back({Unit.pathOf(C.Where.File), C.Where.Begin,
                       C.Where.End - C.Where.Begin, C.Text});
  return Edits;
}

/// Text in a macro or in a helper's template may serve other code as well.
Refusal Proposer::checkReach(ArrayRef<FixBuilder> Fixes) const {
  const SourceManager &Sources = Unit.context().getSourceManager();
  std::map<std::pair<FileID, unsigned>, std::vector<Witness>> ByToken;
  for (auto [Instance, Fix] : llvm::zip(Instances, Fixes))
    for (SourceLocation Anchor : Fix.anchors()) {
      Span Token = Unit.written().spelling(Anchor);
      if (Unit.written().isInMacroBody(Anchor) &&
          Token.File != Sources.getFileID(Sources.getExpansionLoc(Anchor)))
        return "a macro of another file would have to change";
      std::vector<Witness> &Uses = ByToken[{Token.File, Token.Begin}];
      size_t Before = Uses.size();
      for (const FunctionDecl *Function :
           modelOf(Instance, Analysis).Functions) {
        CharSourceRange Text =
            Sources.getExpansionRange(Function->getSourceRange());
        if (Sources.isPointWithin(Sources.getExpansionLoc(Anchor),
                                  Text.getBegin(), Text.getEnd()))
          Uses.push_back({Function->getBody(), Function, Anchor});
      }
      if (Uses.size() == Before)
        Uses.push_back({Instance->getBody(), Instance, Anchor});
    }
  for (const auto &[Token, Uses] : ByToken) {
    // What other units make of the text is settled when they are joined.
    Assessment Reach;
    Unit.reach().assess(Uses, Reach);
    if (!Reach.Obstacle.empty())
      return Reach.Obstacle;
  }
  return std::nullopt;
}

Refusal Proposer::build(const Variant &Wanted, Proposal &Result) {
  const char *Disagreement =
      "the instances of its template need different edits";
  Candidate Joined{Applicability::Safe, Wanted.Summary};
  std::vector<FixBuilder> Fixes;
  for (auto [Instance, Own, Offered] :
       llvm::zip(Instances, Rewrites, Variants)) {
    auto Same = llvm::find_if(
        Offered, [&](const Variant &V) { return V.Key == Wanted.Key; });
    if (Same == Offered.end())
      return Disagreement;
    FixBuilder &Fix = Fixes.emplace_back(Unit, Instance->getBody());
    Fix.setKey(Wanted.Key);
    Fix.summarize(Wanted.Summary);
    Own->edit(*Same, Fix);
    FixBuilder Finished = Fix;
    std::vector<Edit> Edits = editsOf(Finished);
    if (Edits.empty())
      return Finished.obstacle().empty() ? "it would change nothing"
                                         : Finished.obstacle().str();
    if (Fixes.size() == 1) {
      Joined.Edits = Edits;
      Joined.Launch = Fix.launch();
    }
    if (Edits != Joined.Edits ||
        Joined.Launch.has_value() != Fix.launch().has_value() ||
        (Joined.Launch && !Joined.Launch->hasSameFormulas(*Fix.launch())))
      return Disagreement;
    for (const Condition &Needed : Fix.conditions()) {
      if (!Needed.allowsDeviation() &&
          Needed.Kind != ConditionKind::OtherBuilds &&
          (Needed.Kind != ConditionKind::NoOverlap ||
           Needed.Parameters.empty()))
        return "it is right only if " + Needed.Sentence;
      if (!llvm::is_contained(Joined.Conditions, Needed))
        Joined.Conditions.push_back(Needed);
    }
  }
  if (Refusal Reason = checkReach(Fixes))
    return Reason;
  Joined.Key = Wanted.Key;
  if (!Joined.Conditions.empty())
    Joined.Safety = Applicability::Unsafe;
  Result.Candidates.push_back(std::move(Joined));
  Result.Fixes.push_back(std::move(Fixes.front()));
  return std::nullopt;
}

Proposal Proposer::propose() {
  if (Refusal Reason = prepare())
    return {{refusal(*Reason)}};
  Proposal Result;
  Refusal First;
  for (const Variant &Wanted : Variants.front()) {
    Refusal Reason = Result.Candidates.size() < MaxVariants
                         ? build(Wanted, Result)
                         : std::nullopt;
    First = First ? First : Reason;
  }
  if (Result.Candidates.empty())
    Result.Candidates = {
        refusal(First.value_or("it has no other form to try"))};
  return Result;
}

std::string qualifiedName(const FunctionDecl *Kernel) {
  std::string Name = Kernel->getNameAsString();
  for (const DeclContext *Scope = Kernel->getParent(); Scope;
       Scope = Scope->getParent())
    if (const auto *Named = dyn_cast<NamedDecl>(Scope);
        Named && Named->getDeclName() && !Scope->isInlineNamespace())
      Name.insert(0, Named->getNameAsString() + "::");
  return Name;
}

/// What the findings of all rewrites of a kernel have in common.
RewriteFinding describe(const FunctionDecl *Written, EditedUnit &Unit) {
  const SourceManager &Sources = Unit.context().getSourceManager();
  auto SpanOf = [&](SourceLocation Where) {
    return Unit.written().spelling(Sources.getFileLoc(Where));
  };
  Span Name = SpanOf(Written->getLocation());
  RewriteFinding Found{{},
                       Unit.written().locationOf(Name),
                       instancesOf(Written, Unit.analysis())};
  Finding &F = Found.Result;
  F.File = Unit.pathOf(Name.File);
  F.EndLine = F.Line = Sources.getLineNumber(Name.File, Name.Begin);
  F.Column = Sources.getColumnNumber(Name.File, Name.Begin);
  F.EndColumn = F.Column + Name.End - Name.Begin;
  F.Function = qualifiedName(Written);
  F.Tokens = Written->getNameAsString();
  F.SourceLine = Unit.written().text(Unit.written().lineOf(Name));

  std::set<std::pair<FileID, unsigned>> Listed = {{Name.File, Name.Begin}};
  auto Relate = [&](SourceLocation Where, StringRef Message) {
    for (Span At : {Unit.written().spelling(Where), SpanOf(Where)})
      if (Unit.written().isUserFile(At.File) &&
          Listed.insert({At.File, At.Begin}).second)
        F.Related.push_back(
            {Unit.pathOf(At.File), Sources.getLineNumber(At.File, At.Begin),
             Sources.getColumnNumber(At.File, At.Begin), Message.str()});
  };
  for (const FunctionDecl *Declaration : Written->redecls())
    Relate(Declaration->getLocation(), "declared here");
  for (const FunctionDecl *Instance : Found.Instances) {
    const KernelLaunches &Launches = launchSitesOf(Instance, Unit.analysis());
    for (const LaunchSite *Site : Launches.Sites)
      Relate(Site->Name, "launched here");
    for (SourceLocation Query : Launches.Queries)
      Relate(Query, "named here");
  }
  return Found;
}

} // namespace

Proposal propose(StringRef Name, const FunctionDecl *Kernel, EditedUnit &Unit) {
  auto Entry =
      llvm::find_if(rewriteRegistry(),
                    [&](const RegisteredRewrite &R) { return R.Name == Name; });
  assert(Entry != rewriteRegistry().end() && "no such rewrite");
  return Proposer(*Entry, Kernel, Unit).propose();
}

std::vector<RewriteFinding> proposeRewrites(EditedUnit &Unit) {
  std::vector<RegisteredRewrite> Entries = rewriteRegistry();
  llvm::sort(Entries, [](auto &A, auto &B) { return A.Name < B.Name; });
  llvm::SetVector<const FunctionDecl *> Texts;
  for (const FunctionDecl *Function : Unit.analysis().deviceFunctions())
    if (isKernel(Function) && !Function->isDependentContext()) {
      const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
      Texts.insert(Pattern ? Pattern : Function);
    }
  std::vector<RewriteFinding> Findings;
  for (const FunctionDecl *Written : Texts) {
    RewriteFinding Common = describe(Written, Unit);
    for (const RegisteredRewrite &Entry : Entries) {
      Finding &F = Findings.emplace_back(Common).Result;
      F.Check = ("rewrite-" + Entry.Name).str();
      F.Message = Entry.Description.str();
      F.Candidates = Proposer(Entry, Written, Unit).propose().Candidates;
    }
  }
  return Findings;
}

} // namespace warplint
