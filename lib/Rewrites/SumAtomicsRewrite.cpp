// Adds up in registers what many rounds or threads would add to one place, and
// likewise for minima, maxima and bits.

#include "Analysis/Recurrences.h"
#include "Rewrites/AtomicSums.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace warplint {
namespace {

enum Level { PerLoop, PerWarp, PerBlock };

/// A new local that takes an atomic's terms.
struct Accumulator {
  std::string Name, Type;
  /// The value that changes nothing.
  std::string Neutral;
  /// "+", "|", "min" and so on.
  std::string Operator;
  /// The atomic function and the address, as the kernel's end can write them.
  std::string Function, Address;
  bool Subtracts = false;

  std::string join(const Twine &Term) const {
    return joinInto(Name, Operator, Term);
  }
  std::string declare() const {
    return llvm::formatv("{0} {1} = {2};", Type, Name, Neutral);
  }
  std::string flush(StringRef Value, StringRef To) const {
    return llvm::formatv("if ({0} != {1}) {2}({3}, {0});", Value, Neutral,
                         Function, To);
  }
  std::string flush() const { return flush(Name, Address); }
};

/// One line for each of \p All.
std::string linesOf(ArrayRef<Accumulator> All,
                    llvm::function_ref<std::string(const Accumulator &)> Line) {
  return llvm::join(llvm::map_to_vector(All, Line), "\n");
}

class SumAtomicsRewrite : public AtomicRewrite {
public:
  explicit SumAtomicsRewrite(const RewriteTarget &Target)
      : AtomicRewrite(Target) {}

  Refusal checkLegality() override {
    std::vector<const Event *> Folds = ownFolds();
    if (Folds.empty())
      return "it has no 'atomicAdd' whose result is unused";
    findCommon();
    for (const FunctionDecl *Instance : instancesOf(Kernel, Analysis))
      if (Instance != Kernel && !Common.empty()) {
        SumAtomicsRewrite Other({Instance, Unit});
        Other.findCommon();
        addSkipped(Common, Other.Common);
      }
    for (const Event *Fold : Folds)
      if (const Stmt *Loop = outermostLoop(*Fold))
        ByLoop[Loop].push_back(Fold);
    if (Common.empty() && ByLoop.empty())
      return "no loop or block is seen to add to one place";
    return std::nullopt;
  }

  std::vector<Variant> variants() override {
    std::vector<Variant> All;
    if (!Common.empty() && !mayFillSharedMemory())
      All.push_back({"per=block",
                     "sum in each block, and add to memory once",
                     {PerBlock}});
    if (llvm::any_of(Common,
                     [](const Event *Sum) { return !isLeftToOneThread(*Sum); }))
      All.push_back(
          {"per=warp", "sum in each warp, and add to memory once", {PerWarp}});
    if (!ByLoop.empty())
      All.push_back({"per=loop",
                     "sum in a register, and add to memory after the loop",
                     {PerLoop}});
    return All;
  }

  void edit(const Variant &Chosen, FixBuilder &Fix) override {
    if (Chosen.Values[0] != PerLoop)
      return sumToEnd(Chosen.Values[0] == PerBlock, Fix);
    ApartInLoop.require(Kernel, Fix);
    CodeText Text(Unit, Fix);
    // Braces that are added around an inner loop must close first.
    auto InnerFirst = llvm::to_vector(ByLoop);
    llvm::sort(InnerFirst, [&](const auto &A, const auto &B) {
      return Context.getSourceManager().isBeforeInTranslationUnit(
          B.first->getBeginLoc(), A.first->getBeginLoc());
    });
    for (const auto &[Loop, Folds] : InnerFirst) {
      std::vector<Accumulator> All;
      for (const Event *Fold : Folds) {
        All.push_back(accumulate(Fold, Text, Fix));
        All.back().Address = textOf(callOf(Fold)->getArg(0), Text);
      }
      Fix.insertStatementBefore(Loop, linesOf(All, declaration));
      Fix.insertStatementAfter(Loop, linesOf(All, flush));
    }
    Text.applyInPlace();
  }

private:
  static std::string declaration(const Accumulator &A) { return A.declare(); }
  static std::string flush(const Accumulator &A) { return A.flush(); }

  void findCommon() {
    if (!Model.Gap.empty() || checkCommonEnd())
      return;
    for (const Event *Fold : ownFolds())
      if (Fold->Space == MemorySpace::Global && !isFromOneThread(*Fold) &&
          !isFlush(*Fold) && isSameInBlock(callOf(Fold)->getArg(0)) &&
          canDelay(*Fold, ApartToEnd))
        Common.push_back(Fold);
  }

  bool isFromOneThread(const Event &Sum) const {
    return !Sum.innermostLoop() &&
           llvm::any_of(Sum.conditions(), [&](const Poly &Condition) {
             const Atom *Test = Condition.asAtom();
             return Test && Test->Is == Atom::Equal &&
                    Test->Operands[0].has(Model.threadIdx(0));
           });
  }

  /// Whether the term is already a warp's, as far as blocks allow.
  bool isFlush(const Event &Fold) const {
    const Atom *Choice = Fold.Value.asAtom();
    return Choice && Choice->Is == Atom::Select &&
           Choice->Operands[0].dependsOn(depends::OnBlockDim) &&
           !Choice->Operands[0].dependsOn(~depends::OnBlockDim) &&
           Model.has(Event::WarpCollective);
  }

  /// Whether \p Address is the same in a block, and can be written at the end.
  bool isSameInBlock(const Expr *Address) const {
    std::optional<Poly> Value = Model.valueOf(Address);
    return Value &&
           !Value->dependsOn(~(depends::OnLaunch & ~depends::OnThreadIdx)) &&
           canWriteAtEnd(Address, 0);
  }

  /// A local that is out of scope there is replaced with its initializer.
  bool canWriteAtEnd(const Expr *E, unsigned Depth) const {
    return Depth < 4 && Analysis.isPure(E) &&
           !contains(
               E,
               [&](const Stmt *S) {
                 const VarDecl *Named = localNamedBy(S);
                 if (!Named || Analysis.isEverChanged(Named))
                   return Named != nullptr;
                 return !isVisibleAtEnd(Named) &&
                        (!Named->getInit() ||
                         !Named->getType()->isScalarType() ||
                         isa<InitListExpr>(Named->getInit()) ||
                         !canWriteAtEnd(Named->getInit(), Depth + 1));
               });
  }

  std::string textAtEnd(const Expr *E, Precedence Needed,
                        FixBuilder &Fix) const {
    CodeText Text(Unit, Fix);
    walk(E, [&](const Stmt *S) {
      const VarDecl *Named = localNamedBy(S);
      if (!Named || isVisibleAtEnd(Named))
        return true;
      const Expr *Init = Named->getInit();
      if (Named->getType()->isPointerType() ||
          Context.hasSameUnqualifiedType(Named->getType(),
                                         Init->IgnoreImpCasts()->getType()))
        Text.replace(cast<Expr>(S),
                     textAtEnd(Init, Precedence::Assignment, Fix),
                     precedenceOf(Init));
      else if (std::optional<SpelledType> Type =
                   spellType(Named->getType(), Kernel))
        Text.replace(cast<Expr>(S),
                     "(" + Type->Text + ")" +
                         textAtEnd(Init, Precedence::Unary, Fix),
                     Precedence::Unary);
      else
        Fix.giveUp("the type of a variable has no name");
      return true;
    });
    // A variable alone is replaced without parentheses.
    return Needed > Precedence::Comma && asVariable(E) &&
                   !isValidAsciiIdentifier(Text.text(E))
               ? "(" + Text.text(E) + ")"
               : textOf(E, Text, Needed);
  }

  static const VarDecl *localNamedBy(const Stmt *S) {
    const VarDecl *Named =
        isa<DeclRefExpr>(S) ? asVariable(cast<Expr>(S)) : nullptr;
    return Named && Named->isLocalVarDeclOrParm() ? Named : nullptr;
  }

  bool isVisibleAtEnd(const VarDecl *Variable) const {
    if (isa<ParmVarDecl>(Variable))
      return true;
    return !contains(body(), llvm::IsaPred<ReturnStmt>) &&
           llvm::any_of(body()->body(), [&](const Stmt *S) {
             return isa<DeclStmt>(S) && isDeclaredIn(Variable, S);
           });
  }

  /// The outermost loop past whose end \p Fold can wait.
  const Stmt *outermostLoop(const Event &Fold) {
    const Stmt *Found = nullptr;
    const Expr *Address = callOf(&Fold)->getArg(0);
    std::optional<Poly> Value = Model.valueOf(Address);
    for (const Stmt *Loop = Analysis.enclosingLoop(callOf(&Fold));
         Loop && Value; Loop = Analysis.enclosingLoop(Loop)) {
      const Region *Rounds = Model.regionOf(Loop);
      bool Moves = contains(Address, [&](const Stmt *S) {
        const VarDecl *Named = localNamedBy(S);
        return Named && (isDeclaredIn(Named, Loop) ||
                         (Named->hasLocalStorage() &&
                          Analysis.isChangedIn(Named, Loop)));
      });
      Separation Needed = ApartInLoop;
      if (Moves || !Rounds || jumpsIn(Loop).Returns ||
          !readsNothingThatChanges(Address, *Rounds, Needed) ||
          !canDelay(Fold, Needed, Rounds))
        break;
      ApartInLoop = std::move(Needed);
      Found = Loop;
    }
    return Found;
  }

  /// As in `&total[group[i]]`, if \p Loop leaves `group` alone.
  bool readsNothingThatChanges(const Expr *Address, const Region &Loop,
                               Separation &Apart) const {
    for (const Event &Read : Model.Events) {
      if (!llvm::any_of(Read.regions(),
                        [&](const Region *Around) {
                          return Analysis.isWithin(Around->Code, Address);
                        }) &&
          !Analysis.isWithin(Read.Code, Address))
        continue;
      for (const Event &Other : Model.Events)
        if (Other.isIn(&Loop) && !Apart.makeCommute(Read, Other))
          return false;
    }
    return true;
  }

  std::string neutralOf(const Event *Fold, StringRef Type) const {
    StringRef Function = nameOfAtomic(*Fold);
    bool IsSigned = Fold->Type->isSignedIntegerType();
    std::string Limits = Fold->Bytes == 8 ? "LLONG" : "INT";
    if (Function == "atomicAnd")
      return ("~(" + Type + ")0").str();
    if (Function == "atomicMin")
      return (IsSigned ? "" : "U") + Limits + "_MAX";
    return Function == "atomicMax" && IsSigned ? Limits + "_MIN" : "0";
  }

  /// Turns \p Fold into an update of a new local.
  Accumulator accumulate(const Event *Fold, CodeText &Text,
                         FixBuilder &Fix) const {
    const CallExpr *Call = callOf(Fold);
    std::string Operator = operatorOf(*Fold, Fix);
    bool IsCall = Operator.size() > 1;
    StringRef Suffix = IsCall            ? StringRef(Operator).take_back(3)
                       : Operator == "+" ? "sum"
                                         : "bits";
    Accumulator New{Fix.freshName(stemOf(Fold) + "_" + Suffix.str(), Call),
                    typeOf(Fold, Fix), "", Operator, functionOf(Fold, Text)};
    New.Subtracts = nameOfAtomic(*Fold) == "atomicSub";
    New.Neutral = neutralOf(Fold, New.Type);
    // The call converted its argument first.
    QualType Given = Call->getArg(1)->IgnoreImpCasts()->getType();
    bool Converts =
        IsCall ? !Context.hasSameUnqualifiedType(Given, Fold->Type)
               : Fold->Type->isIntegerType() && !Given->isIntegerType();
    Text.replace(Call->getSourceRange(),
                 New.join(Converts
                              ? "(" + New.Type + ")" +
                                    termOf(Fold, Text, Precedence::Unary)
                              : termOf(Fold, Text, Precedence::Assignment)));
    noteOrder(Fold, Fix);
    return New;
  }

  bool hasWholeWarps() const {
    return !checkLaunchesAreSeen() &&
           llvm::all_of(launches().Sites, [](const LaunchSite *Site) {
             return Site->block().isKnown() &&
                    Site->block().size() % WarpSize == 0;
           });
  }

  void sumToEnd(bool InBlocks, FixBuilder &Fix) const {
    ApartToEnd.require(Kernel, Fix);
    // The shuffles then rely on the launches that were seen.
    if (hasWholeWarps())
      changeLaunches(Fix, Kernel, LaunchChange(), Unit);
    auto [Rank, Count] = rankAndCount(Fix);
    std::string Step = Fix.indentStep(), Offset = Fix.freshName("offset");
    CodeText Text(Unit, Fix);
    std::vector<Accumulator> All;
    for (const Event *Fold : Common) {
      All.push_back(accumulate(Fold, Text, Fix));
      All.back().Address =
          textAtEnd(callOf(Fold)->getArg(0), Precedence::Comma, Fix);
    }
    std::string Tail =
        braced(llvm::formatv("for (int {0} = 16; {0} > 0; {0} /= 2)", Offset),
               linesOf(All,
                       [&](const Accumulator &A) {
                         return A.join("__shfl_down_sync(0xffffffffu, " +
                                       A.Name + ", " + Offset + ")") +
                                ";";
                       }),
               Step);
    if (!hasWholeWarps())
      Tail = braced("if (" + Count + " % 32 == 0)",
                    Tail + "\n" +
                        linesOf(All,
                                [&, &Rank = Rank](auto &A) {
                                  return "if (" + Rank + " % 32 != 0) " +
                                         A.Name + " = " + A.Neutral + ";";
                                }),
                    Step);
    if (InBlocks)
      Tail += "\n" + (hasWholeWarps() ? gather(All, Rank, Count, Fix)
                                      : gatherAtomically(All, Rank, Fix));
    else if (hasWholeWarps())
      Tail += "\n" +
              braced("if (" + Rank + " % 32 == 0)", linesOf(All, flush), Step);
    else
      Tail += "\n" + linesOf(All, flush);
    surroundBody(linesOf(All, declaration),
                 Twine("// One thread adds the sum of its ") +
                     (InBlocks ? "block" : "warp") + ".\n" + Tail,
                 Text, Fix);
  }

  /// Joins the results of whole warps, each in its first lane.
  static std::string gather(ArrayRef<Accumulator> All, const std::string &Rank,
                            const std::string &Count, FixBuilder &Fix) {
    std::string Step = Fix.indentStep(), Warp = Fix.freshName("warp");
    auto Parts = [&](const Accumulator &A) {
      return Fix.freshName(A.Name + "s");
    };
    std::string Shares = linesOf(All, [&](const Accumulator &A) -> std::string {
      return llvm::formatv(
          "__shared__ {0} {1}[32];\nif ({2} % 32 == 0) {1}[{2} / 32] = {3};",
          A.Type, Parts(A), Rank, A.Name);
    });
    std::string Joins =
        braced(llvm::formatv("for (unsigned {0} = 1; {0} < {1} / 32; ++{0})",
                             Warp, Count),
               linesOf(All,
                       [&](const Accumulator &A) {
                         return A.join(Parts(A) + "[" + Warp + "]") + ";";
                       }),
               Step);
    return Shares + "\n__syncthreads();\n" +
           braced("if (" + Rank + " == 0)", Joins + "\n" + linesOf(All, flush),
                  Step);
  }

  /// Joins what any threads of a block hold.
  static std::string gatherAtomically(ArrayRef<Accumulator> All,
                                      const std::string &Rank,
                                      FixBuilder &Fix) {
    std::string Starts, Joins, Ends;
    for (const Accumulator &A : All) {
      std::string Cell = Fix.freshName(A.Name + "_of_block");
      Starts += llvm::formatv("__shared__ {0} {1};\nif ({2} == 0) {1} = {3};\n",
                              A.Type, Cell, Rank, A.Neutral);
      Accumulator Shared = A;
      Shared.Function = A.Subtracts ? "atomicAdd" : A.Function;
      Joins += Shared.flush(A.Name, "&" + Cell) + "\n";
      Ends += (Ends.empty() ? "" : "\n") + A.flush(Cell, A.Address);
    }
    return Starts + "__syncthreads();\n" + Joins + "__syncthreads();\n" +
           braced("if (" + Rank + " == 0)", Ends, Fix.indentStep());
  }

  /// The folds that a whole block makes to one place.
  std::vector<const Event *> Common;
  llvm::MapVector<const Stmt *, std::vector<const Event *>> ByLoop;
  Separation ApartToEnd, ApartInLoop;
};

RegisterRewrite<SumAtomicsRewrite>
    Entry("sum-atomics", "one atomic for a loop, a warp or a block");

} // namespace
} // namespace warplint
