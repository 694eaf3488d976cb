// Rewrites that only tell the compiler more: what does not overlap, how far to
// unroll, and how large a block is.

#include "Analysis/Recurrences.h"
#include "Analysis/ValueSources.h"
#include "Rewrites/LaunchEdits.h"
#include "Rewrites/Rewrite.h"
#include "Rewrites/Separation.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace warplint {
namespace {

bool runsCodeAtEnd(QualType Type) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class || !Type.isDestructedType())
    return false;
  const CXXDestructorDecl *Own = Class->getDestructor();
  const auto *Body =
      dyn_cast_or_null<CompoundStmt>(Own ? Own->getBody() : nullptr);
  return !Body || !Body->body_empty() || Class->getNumBases() ||
         llvm::any_of(Class->fields(), [](const FieldDecl *Field) {
           return runsCodeAtEnd(Field->getType());
         });
}

class RestrictRewrite : public Rewrite {
public:
  using Rewrite::Rewrite;

  Refusal checkLegality() override {
    // One load and one write stand for all of an array's.
    llvm::MapVector<std::pair<const Atom *, unsigned>, const Event *> Accesses;
    for (const Event &Next : Model.Events) {
      if (Next.Is == Event::Fence ||
          (Next.Is == Event::Opaque &&
           llvm::any_of(Next.Arguments, [](const Poly &Argument) {
             return Argument.base() && Argument.base()->Is != Atom::Opaque;
           })))
        return "it has a fence, or hands a pointer to code that is not "
               "followed";
      if (Next.Is == Event::Opaque && isa<Expr>(Next.Code) &&
          runsCodeAtEnd(cast<Expr>(Next.Code)->getType()))
        return "it has a destructor, which is not followed";
      if (Next.isAccess() && (Next.Space == MemorySpace::Global ||
                              Next.Space == MemorySpace::Unknown))
        Accesses.insert({{Next.Address.base(), Next.writes()}, &Next});
    }
    for (const Event *Access : llvm::make_second_range(Accesses)) {
      const Atom *Base = Access->Address.base();
      const ParmVarDecl *Parameter = pointerParameter(*Access);
      // The compiler could keep a value that others change across a barrier.
      bool IsExchanged = !threads().Cooperation.empty() &&
                         Accesses.contains({Base, false}) &&
                         Accesses.contains({Base, true});
      if (!Parameter || Parameter->getType().isRestrictQualified() ||
          IsExchanged)
        continue;
      for (const Event *Other : llvm::make_second_range(Accesses))
        if (Other->Address.base() != Base &&
            !Apart.makeCommute(*Access, *Other))
          return "not every access can be traced to a parameter";
      Marked.insert(Parameter->getFunctionScopeIndex());
    }
    if (Marked.empty() || Accesses.size() < 2 ||
        Unit.build().RestrictParameters)
      return "no pointer parameter is left to mark";
    return std::nullopt;
  }

  std::vector<Variant> variants() override {
    return {{"all", "mark its pointer parameters '__restrict__'"}};
  }

  void edit(const Variant &, FixBuilder &Fix) override {
    Apart.require(Kernel, Fix);
    Fix.atEachDeclaration(Kernel, [&](const FunctionDecl *Declaration) {
      if (Declaration->getNumParams() != Kernel->getNumParams())
        return Fix.giveUp("it has a pack of parameters");
      for (unsigned Position : Marked) {
        const ParmVarDecl *Parameter = Declaration->getParamDecl(Position);
        if (!Parameter->getOriginalType()->isPointerType())
          continue;
        if (Parameter->getIdentifier())
          Fix.insertBefore(Parameter->getLocation(), "__restrict__ ");
        else
          Fix.insertAfter(
              Parameter->getTypeSourceInfo()->getTypeLoc().getEndLoc(),
              " __restrict__");
      }
    });
  }

private:
  std::set<unsigned> Marked;
  Separation Apart;
};

class UnrollRewrite : public Rewrite {
public:
  using Rewrite::Rewrite;

  bool allowsGap() const override { return true; }

  Refusal checkLegality() override {
    for (const Region &Next : Model.Regions) {
      if (Next.Is != Region::Loop ||
          isa<AttributedStmt>(Analysis.parentOf(Next.Code)) ||
          !startsLine(Next.Code) || isAlsoForHost(Next.Code) ||
          !asCountedLoop(Next.Code, Analysis))
        continue;
      std::optional<int64_t> Rounds = roundsOf(Next);
      bool IsInnermost = !contains(loopBody(Next.Code), isLoop);
      if (Rounds && (!IsInnermost || *Rounds > 4))
        Fixed.insert(Next.Code);
      else if (!Rounds && (IsInnermost || hasOnlyFixedLoops(Next)))
        Open.insert(Next.Code);
    }
    if (Fixed.empty() && Open.empty())
      return "it has no counted loop without a '#pragma unroll'";
    return std::nullopt;
  }

  std::vector<Variant> variants() override {
    std::vector<Variant> All;
    for (int64_t Factor : {8, 4, 16})
      if (!Open.empty())
        All.push_back(
            {llvm::formatv("by={0}", Factor),
             llvm::formatv("unroll its inner loops {0} times", Factor),
             {Factor}});
    if (!Fixed.empty())
      All.push_back({"fully", "unroll its loops of constant length", {0}});
    return All;
  }

  void edit(const Variant &Chosen, FixBuilder &Fix) override {
    int64_t Factor = Chosen.Values[0];
    for (const Stmt *Loop : Factor ? Open : Fixed) {
      Fix.moveTo(Loop->getBeginLoc());
      if (Done.insert({Chosen.Key, Loop->getBeginLoc()}).second)
        Fix.insertBefore(Loop->getBeginLoc(),
                         "#pragma unroll" +
                             (Factor ? " " + std::to_string(Factor) : "") +
                             "\n" + Fix.indentOf(Loop));
    }
  }

private:
  /// The host's compiler would warn about the pragma.
  bool isAlsoForHost(const Stmt *Loop) const {
    const auto *Host = Analysis.functionOf(Loop)->getAttr<CUDAHostAttr>();
    return Host && !Host->isImplicit();
  }

  bool startsLine(const Stmt *Loop) const {
    Span At = Unit.written().spelling(Loop->getBeginLoc());
    return Loop->getBeginLoc().isFileID() &&
           Unit.written().lineOf(At).Begin +
                   Unit.written().indentOf(At).size() ==
               At.Begin;
  }

  /// Of a loop that makes a constant number of rounds, up to 64.
  static std::optional<int64_t> roundsOf(const Region &Loop) {
    for (int64_t Round = 0; Round <= 64; ++Round) {
      std::optional<int64_t> GoesOn =
          evaluate(Loop.Condition, [&](const Atom *Part) {
            return Part == Loop.Round ? std::optional(Round) : std::nullopt;
          });
      if (GoesOn != 1)
        return GoesOn ? std::optional(Round) : std::nullopt;
    }
    return std::nullopt;
  }

  bool hasOnlyFixedLoops(const Region &Outer) const {
    return llvm::all_of(Model.Regions, [&](const Region &Inner) {
      return Inner.Is != Region::Loop || &Inner == &Outer ||
             !Analysis.isWithin(Inner.Code, Outer.Code) ||
             roundsOf(Inner).value_or(INT_MAX) <= 8;
    });
  }

  llvm::SetVector<const Stmt *> Open, Fixed;
  /// Two instances of a helper have their loop in one place.
  std::set<std::pair<std::string, SourceLocation>> Done;
};

class LaunchBoundsRewrite : public Rewrite {
public:
  using Rewrite::Rewrite;

  bool allowsGap() const override { return true; }

  Refusal checkLegality() override {
    if (Kernel->hasAttr<CUDALaunchBoundsAttr>())
      return "it has launch bounds already";
    for (const FunctionDecl *Instance : instancesOf(Kernel, Analysis)) {
      const KernelLaunches &Launches = launchSitesOf(Instance, Analysis);
      if (Launches.Sites.empty() || !Launches.Unseen.empty())
        Threads = MaxBlockThreads;
      for (const LaunchSite *Site : Launches.Sites)
        Threads = std::max<int64_t>(Threads, Site->block().isKnown()
                                                 ? Site->block().size()
                                                 : MaxBlockThreads);
    }
    if (Threads > MaxBlockThreads)
      return "its blocks are larger than CUDA allows";
    // A few values fit any budget of registers.
    if (Model.Gap.empty() && Model.Atoms.all().size() < 40)
      return "it needs few registers";
    return std::nullopt;
  }

  std::vector<Variant> variants() override {
    std::vector<Variant> All;
    for (int64_t Resident :
         {int64_t(2048), int64_t(1536), int64_t(1024), Threads}) {
      int64_t Blocks = std::min<int64_t>(Resident / Threads, 32);
      if (All.empty() || All.back().Values[0] != Blocks)
        All.push_back(
            {llvm::formatv("blocks={0}", Blocks),
             llvm::formatv(
                 "limit its registers so that {0} block{1} on a multiprocessor",
                 Blocks, Blocks == 1 ? " fits" : "s fit"),
             {Blocks}});
    }
    return All;
  }

  void edit(const Variant &Chosen, FixBuilder &Fix) override {
    // A lower bound only holds for the launches that were seen.
    if (Threads < MaxBlockThreads)
      changeLaunches(Fix, Kernel, LaunchChange(), Unit);
    Fix.atEachDeclaration(Kernel, [&](const FunctionDecl *Declaration) {
      if (Threads < MaxBlockThreads && isDigit(limit(Declaration).front()) &&
          nameSetsBlock())
        Fix.unsafeUnless(
            llvm::formatv("no build gives its blocks more than {0} threads",
                          Threads)
                .str(),
            ConditionKind::OtherBuilds);
      SourceLocation Name = Declaration->getQualifierLoc()
                                ? Declaration->getQualifierLoc().getBeginLoc()
                                : Declaration->getLocation();
      Fix.insertBefore(Name,
                       llvm::formatv("__launch_bounds__({0}, {1}) ",
                                     limit(Declaration), Chosen.Values[0]));
    });
  }

private:
  bool nameSetsBlock() const {
    return llvm::any_of(launches().Sites, [&](const LaunchSite *Site) {
      return llvm::any_of(Site->BlockExtents, [&](const Extent &Along) {
        return Along.Written &&
               hasSource(Along.Written, Analysis, [](const Expr *E) {
                 const auto *Name = dyn_cast<DeclRefExpr>(E);
                 return Name
                            ? isa<VarDecl, EnumConstantDecl>(Name->getDecl()) &&
                                  Name->getDecl()
                                      ->isDefinedOutsideFunctionOrMethod()
                            : isa<IntegerLiteral>(E) &&
                                  E->getBeginLoc().isMacroID();
               });
      });
    });
  }

  /// The macro that all launches use, so that the bound follows it, or else the
  /// number.
  std::string limit(const FunctionDecl *Declaration) const {
    const SourceManager &Sources = Context.getSourceManager();
    std::set<std::string> Names;
    for (const LaunchSite *Site : launches().Sites) {
      const Expr *Width = Site->BlockExtents[0].Written;
      SourceLocation At = Width ? Width->getBeginLoc() : SourceLocation();
      bool IsMacro =
          Width && At.isMacroID() &&
          isa<IntegerLiteral>(Width->IgnoreParenImpCasts()) &&
          Site->block().Extent[0] == Threads &&
          Sources.isBeforeInTranslationUnit(Sources.getSpellingLoc(At),
                                            Declaration->getLocation());
      StringRef Name =
          IsMacro ? Lexer::getSourceText(
                        CharSourceRange::getTokenRange(Width->getSourceRange()),
                        Sources, Context.getLangOpts())
                  : "";
      Names.insert(isValidAsciiIdentifier(Name) ? Name.str()
                                                : std::to_string(Threads));
    }
    return Names.size() == 1 ? *Names.begin() : std::to_string(Threads);
  }

  int64_t Threads = 1;
};

RegisterRewrite<RestrictRewrite> Restrict("restrict",
                                          "pointers that do not overlap");
RegisterRewrite<UnrollRewrite> Unroll("unroll", "unrolled loops");
RegisterRewrite<LaunchBoundsRewrite> Bounds("launch-bounds",
                                            "another budget of registers");

} // namespace
} // namespace warplint
