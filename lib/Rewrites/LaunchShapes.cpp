#include "Rewrites/LaunchShapes.h"
#include "Analysis/Signals.h"
#include "Edit/Operands.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace warplint {

std::string nameOf(LaunchVariable Builtin) {
  static const char *const Names[] = {"threadIdx.", "blockIdx.", "blockDim.",
                                      "gridDim."};
  return std::string(Names[Builtin.Which]) + "xyz"[Builtin.Axis];
}

std::string describeBlock(ArrayRef<int64_t> Extents) {
  while (Extents.size() > 1 && Extents.back() == 1)
    Extents = Extents.drop_back();
  return llvm::join(llvm::map_range(Extents, llvm::itostr), "x");
}

bool ShapeRewrite::ignoresBlocks(unsigned Axis) const {
  const AxisMap &Map = threads().Axes[Axis];
  if (Map.Is != AxisMap::Other)
    return Map.Is == AxisMap::Global ||
           (Map.Is == AxisMap::GridStride && Map.Width != 1);
  const Atom *Thread = Model.threadIdx(Axis), *Block = Model.blockIdx(Axis),
             *Threads = Model.blockDim(Axis), *Blocks = Model.gridDim(Axis);
  return llvm::all_of(Model.Observed, [&](const Evaluation &Use) {
    Poly Rest = Use.Value.substitute(Thread, Poly(Thread) -
                                                 Poly(Block) * Poly(Threads));
    return !Rest.has(Block) &&
           llvm::all_of(Rest.terms(), [&](const Poly::Term &T) {
             return llvm::count(T.Atoms, Threads) ==
                    llvm::count(T.Atoms, Blocks);
           });
  });
}

bool ShapeRewrite::canRegroup(unsigned Axis, int64_t Threads) const {
  const AxisMap &Map = threads().Axes[Axis];
  int64_t Old = commonBlockOf(Kernel, Analysis).Extent[Axis];
  if (Old == Threads)
    return true;
  if (!ignoresBlocks(Axis))
    return false;
  if (Map.IsCovered || (Old && Old % Threads == 0))
    return true;
  return llvm::all_of(launches().Sites, [&](const LaunchSite *Site) {
    Poly All = Site->GridExtents[Axis].Value * Site->BlockExtents[Axis].Value;
    return All.dividedBy(Threads).has_value();
  });
}

std::pair<Formula, Formula> ShapeRewrite::regroup(unsigned Axis,
                                                  int64_t Threads) const {
  int64_t Old = commonBlockOf(Kernel, Analysis).Extent[Axis];
  Formula Grid = Formula::grid(Axis), Block = Formula::block(Axis);
  if (Old == Threads)
    return {Grid, Block};
  if (Old && Old % Threads == 0) {
    Formula Parts = Formula::constant(Old / Threads);
    return {Grid * Parts, Formula::binary(Formula::Op::Divide, Block, Parts)};
  }
  if (Old && Threads % Old == 0)
    return {divideUp(Grid, Threads / Old),
            Block * Formula::constant(Threads / Old)};
  return {divideUp(Grid * Block, Threads), Formula::constant(Threads)};
}

bool ShapeRewrite::allowsBlockOf(int64_t Threads) const {
  return Threads <= launchBound(Kernel).value_or(MaxBlockThreads);
}

void ShapeRewrite::followBlock(unsigned Axis, unsigned Instead,
                               FixBuilder &Fix) const {
  const Poly &Width = threads().Axes[Axis].Width;
  if (!Width.asConstant().value_or(0))
    return;
  auto CountsBlocks = [&](const Expr *E) {
    std::optional<Poly> Value = Model.valueOf(E);
    return Value == Poly(Model.blockIdx(Axis)) ||
           Value == Poly(Model.gridDim(Axis));
  };
  for (const Expr *Read : Model.BuiltinReads)
    if (CountsBlocks(Read) && (Analysis.functionOf(Read) != Kernel ||
                               Model.readsIndexOutsideBodies()))
      return Fix.giveUp("a helper assumes the size of the block");
  walk(body(), [&](const Stmt *S) {
    const auto *E = dyn_cast<Expr>(S);
    if (!E || !CountsBlocks(E))
      return true;
    const Stmt *User = Analysis.parentOf(E);
    const auto *Operator = dyn_cast<BinaryOperator>(User);
    if (isa<DeclStmt>(User) || (Operator && Operator->getOpcode() == BO_Assign))
      return false;
    const Expr *Factor = !Operator || Operator->getOpcode() != BO_Mul ? nullptr
                         : Operator->getLHS() == E ? Operator->getRHS()
                                                   : Operator->getLHS();
    if (!Factor || Model.valueOf(Factor) != Width) {
      Fix.giveUp("its index assumes the size of the block");
      return false;
    }
    // The product keeps its type.
    std::string Cast;
    if (!Context.hasSameType(Operator->getType(), Context.UnsignedIntTy) &&
        Context.getTypeSize(E->IgnoreImpCasts()->getType()) < 64)
      Cast = "(" + Operator->getType().getAsString() + ")";
    Fix.moveTo(Operator->getOperatorLoc());
    Fix.replace(Factor->getSourceRange(),
                Cast + nameOf({LaunchVariable::BlockDim, Instead}));
    return false;
  });
  Fix.moveTo(body()->getBeginLoc());
}

void ShapeRewrite::replaceReads(
    llvm::function_ref<std::string(LaunchVariable)> TextFor,
    FixBuilder &Fix) const {
  if (Model.readsIndexOutsideBodies())
    return Fix.giveUp("an initializer or a default argument reads its index");
  for (const Expr *Read : Model.BuiltinReads)
    if (LaunchVariable Builtin = *asLaunchVariable(Read);
        Analysis.functionOf(Read) != Kernel && !TextFor(Builtin).empty())
      return Fix.giveUp("a helper reads '" + nameOf(Builtin) + "'");
  // Code that this instance never runs must keep its meaning too.
  walk(body(), [&](const Stmt *S) {
    std::optional<LaunchVariable> Builtin =
        isa<Expr>(S) ? asLaunchVariable(cast<Expr>(S)) : std::nullopt;
    if (!Builtin)
      return true;
    std::string Text = TextFor(*Builtin);
    SourceRange Read = cast<Expr>(S)->IgnoreParenImpCasts()->getSourceRange();
    if (Text.empty())
      return false;
    Fix.moveTo(Read.getBegin());
    Fix.replace(Read, Text);
    return false;
  });
  Fix.moveTo(body()->getBeginLoc());
}

/// A stride that is only known at run time counts as longer than a constant.
static std::pair<size_t, int64_t> lengthOf(const Poly &Stride) {
  std::pair<size_t, int64_t> Longest;
  for (const Poly::Term &T : Stride.terms())
    Longest = std::max(Longest, {size_t(llvm::count_if(T.Atoms,
                                                       [](const Atom *Part) {
                                                         return Part->Is !=
                                                                Atom::Builtin;
                                                       })),
                                 std::abs(T.Factor)});
  return Longest;
}

int ShapeRewrite::countNearer(const Atom *Near, const Atom *Far) const {
  int Count = 0;
  for (const Event &Access : Model.Events) {
    if (!Access.isAccess() || Access.Space != MemorySpace::Global ||
        !Access.Address.has(Near) || !Access.Address.has(Far))
      continue;
    auto Length = [&](const Atom *Index) {
      return lengthOf(Access.Address.substitute(Index, Poly(Index) + 1) -
                      Access.Address);
    };
    Count += (Length(Near) < Length(Far)) - (Length(Far) < Length(Near));
  }
  return Count;
}

static bool mayReadPlace(const FunctionDecl *Function) {
  return contains(Function->getBody(), [](const Stmt *S) {
    const auto *Call = dyn_cast<CallExpr>(S);
    return asLaunchVariable(dyn_cast<Expr>(S)) ||
           (Call && libraryCallee(Call).empty());
  });
}

/// Whether \p Word, or the macro or helper that it names, concerns the place of
/// a thread.
static bool concernsPlace(StringRef Word, EditedUnit &Unit,
                          llvm::StringSet<> &Seen) {
  if (llvm::is_contained({"threadIdx", "blockIdx", "blockDim", "gridDim"},
                         Word) ||
      Word.starts_with("__sync") || Word.starts_with("__shfl"))
    return true;
  if (!isValidAsciiIdentifier(Word) || !Seen.insert(Word).second)
    return false;
  Preprocessor &PP = Unit.preprocessor();
  const IdentifierInfo *Name = PP.getIdentifierInfo(Word);
  if (const MacroInfo *Macro = PP.getMacroInfo(Name))
    return llvm::any_of(Macro->tokens(), [&](const Token &Part) {
      return Part.is(tok::identifier) &&
             concernsPlace(Part.getIdentifierInfo()->getName(), Unit, Seen);
    });
  return llvm::any_of(
      Unit.analysis().deviceFunctions(), [&](const FunctionDecl *Function) {
        return Function->getIdentifier() == Name && mayReadPlace(Function);
      });
}

static bool handsOverReaderOfPlace(const Expr *Call) {
  return llvm::any_of(argumentsOf(Call), [](const Expr *Argument) {
    const CXXRecordDecl *Class = Argument->getType()->getAsCXXRecordDecl();
    return Class && !isLibraryDecl(Class) &&
           llvm::any_of(Class->decls(), [](const Decl *Member) {
             const FunctionDecl *Method = Member->getAsFunction();
             return Method && !Method->isImplicit() && mayReadPlace(Method);
           });
  });
}

Refusal ShapeRewrite::checkUnreadBranches() const {
  const SourceManager &Sources = Context.getSourceManager();
  const WrittenText &Written = Unit.written();
  for (const FunctionDecl *Function : Model.Functions) {
    const Stmt *Body = Function->getBody();
    std::optional<Span> Text =
        Written.locate(Body->getSourceRange(), Body->getBeginLoc());
    if (!Text || !Written.hasDirective(*Text))
      continue;
    // The pattern also has the branches that `if constexpr` discards.
    if (const FunctionDecl *Pattern =
            Function->getTemplateInstantiationPattern())
      Body = Pattern->getBody();
    std::set<unsigned> Read;
    walk(Body, [&](const Stmt *S) {
      Read.insert(Written.spelling(S->getBeginLoc()).Begin);
      Read.insert(
          Written.spelling(Sources.getExpansionLoc(S->getBeginLoc())).Begin);
      return true;
    });
    bool InDefinition = false;
    llvm::StringSet<> Seen;
    for (const RawToken &Token : Written.tokens(*Text)) {
      InDefinition =
          Token.Text == "define" || (InDefinition && !Token.StartsLine);
      if (!InDefinition && !Read.count(Token.Where.Begin) &&
          concernsPlace(Token.Text, Unit, Seen))
        return "a branch of an '#if' that was not taken uses '" +
               Token.Text.str() + "'";
    }
  }
  return std::nullopt;
}

Refusal ShapeRewrite::checkPlaceIsFollowed() const {
  for (const Event &Next : Model.Events) {
    if (Next.Is == Event::Fence ||
        (Next.Space == MemorySpace::Global &&
         (maySignal(Next, Model) ||
          (Next.Is == Event::Atomic && mayPoll(Next)))))
      return "its blocks may wait for each other";
    if (!Next.MayCooperate)
      continue;
    if (const auto *Assembly = dyn_cast<GCCAsmStmt>(Next.Code)) {
      std::string Text = Assembly->getAsmString();
      if (!StringRef(Text).contains("ctaid") &&
          !StringRef(Text).contains("cluster"))
        continue;
    } else if (const FunctionDecl *Callee = calleeOf(cast<Expr>(Next.Code))) {
      std::string Name = Callee->getQualifiedNameAsString();
      if (StringRef(Name).starts_with("nvcuda::") ||
          (StringRef(Name).starts_with("cub::") &&
           !StringRef(Name).contains("Grid") &&
           !handsOverReaderOfPlace(cast<Expr>(Next.Code))))
        continue;
    }
    return "it has assembly or a call that may depend on the block's place";
  }
  return checkUnreadBranches();
}

} // namespace warplint
