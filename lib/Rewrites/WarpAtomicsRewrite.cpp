// Saves atomics where they stand, by what the lanes find out at run time.

#include "Edit/NameLookup.h"
#include "Rewrites/AtomicSums.h"

using namespace clang;

namespace warplint {
namespace {

enum Form { WholeWarp, Matching, SkipZeros };

class WarpAtomicsRewrite : public AtomicRewrite {
public:
  explicit WarpAtomicsRewrite(const RewriteTarget &Target)
      : AtomicRewrite(Target) {}

  Refusal checkLegality() override {
    // Instances of a template may run different statements, and each of those
    // is rewritten for all of them.
    for (const FunctionDecl *Instance : instancesOf(Kernel, Analysis))
      Models.push_back(&modelOf(Instance, Analysis));
    for (const KernelModel *Owner : Models)
      for (const Event &Next : Owner->Events) {
        if (Next.Is == Event::WarpCollective &&
            libraryCallee(cast<CallExpr>(Next.Code)) == "__activemask")
          return "it already asks which lanes are active";
        if (isStatement(Next, *Owner) &&
            !functionAround(&Next)->hasAttr<CUDAHostAttr>())
          consider(Next, *Owner);
      }
    if (llvm::all_of(Sums, [](const auto &Some) { return Some.empty(); }))
      return "it has no 'atomicAdd' that lanes could share or skip";
    return std::nullopt;
  }

  std::vector<Variant> variants() override {
    std::vector<Variant> All = {
        {"whole-warp",
         "add once for a warp whose lanes all have one address",
         {WholeWarp}},
        {"matching-lanes",
         "add once for the lanes that share an address",
         {Matching}},
        {"skip-zeros",
         "skip the atomic when there is nothing to add",
         {SkipZeros}}};
    llvm::erase_if(All,
                   [&](const Variant &V) { return Sums[V.Values[0]].empty(); });
    return All;
  }

  void edit(const Variant &Chosen, FixBuilder &Fix) override {
    auto Kind = Form(Chosen.Values[0]);
    llvm::DenseSet<SourceLocation> Done;
    for (const Event *Sum : Sums[Kind]) {
      noteOrder(Sum, Fix);
      // A helper's statement may be run in several places.
      if (!Done.insert(callOf(Sum)->getBeginLoc()).second)
        continue;
      std::string Text = Kind == WholeWarp  ? wholeWarp(Sum, Fix)
                         : Kind == Matching ? matching(Sum, Fix)
                                            : skipZeros(Sum, Fix);
      Fix.moveTo(functionAround(Sum)->getBody()->getBeginLoc());
      Fix.replaceStatement(callOf(Sum), Text);
    }
  }

private:
  void consider(const Event &Sum, const KernelModel &Owner) {
    if (nameOfAtomic(Sum) == "atomicAdd" && Sum.Value.dependence() &&
        !isTestedForZero(Sum))
      Sums[SkipZeros].push_back(&Sum);
    // Lanes whose addresses lie a fixed distance apart never share one.
    if (Sum.Address.strideIn(Owner.threadIdx(0)).value_or(0) != 0 ||
        isLeftToOneThread(Sum))
      return;
    Sums[Matching].push_back(&Sum);
    if (!isCount(&Sum))
      Sums[WholeWarp].push_back(&Sum);
  }

  const FunctionDecl *functionAround(const Event *Sum) const {
    return Analysis.functionOf(callOf(Sum));
  }

  std::string nameFor(StringRef Wanted, const Event *Sum) const {
    const FunctionDecl *Function = functionAround(Sum);
    return unusedName(Wanted, Function, Function->getBody()->getBeginLoc(),
                      Unit);
  }

  /// Whether all lanes add the same integer, in any instance and call.
  bool isCount(const Event *Sum) const {
    return nameOfAtomic(*Sum) == "atomicAdd" && Sum->Type->isIntegerType() &&
           (addsOne(*Sum) ||
            isa<IntegerLiteral>(callOf(Sum)->getArg(1)->IgnoreParenCasts()));
  }

  static bool isTestedForZero(const Event &Sum) {
    return llvm::any_of(Sum.conditions(), [&](const Poly &Condition) {
      const Atom *Test = Condition.asAtom();
      return Test && llvm::is_contained(Test->Operands, Sum.Value);
    });
  }

  std::string laneOf(const Event *Sum, FixBuilder &Fix) const {
    return (isKernel(functionAround(Sum)) && Models.size() == 1
                ? rankAndCount(Fix).first
                : AnyRank.str()) +
           " % 32";
  }

  /// Lanes that leave their term to another must wait for it, if they may go on
  /// to look at the total or to signal that it is ready.
  std::string waitFor(StringRef Lanes, const Event *Sum) const {
    auto MayLook = [&](const Event &E) {
      return E.Is == Event::Fence || E.Is == Event::Opaque ||
             (E.isAccess() && isVisible(E) &&
              !(nameOfAtomic(E) == nameOfAtomic(*Sum) &&
                isPlainFold(E, Model)) &&
              (!E.Address.base() || !Sum->Address.base() ||
               E.Address.base() == Sum->Address.base()));
    };
    bool Waits = !isKernel(functionAround(Sum)) || Models.size() > 1 ||
                 llvm::any_of(Model.Events, MayLook);
    return Waits ? ("\n__syncwarp(" + Lanes + ");").str() : "";
  }

  std::string add(const Event *Sum, const Twine &Address, const Twine &Term,
                  FixBuilder &Fix) const {
    return (functionOf(Sum, CodeText(Unit, Fix)) + "(" + Address + ", " + Term +
            ");")
        .str();
  }

  /// Declares a variable for the atomic's address or its term.
  std::string declare(const Event *Sum, unsigned Argument, StringRef Name,
                      FixBuilder &Fix) const {
    return llvm::formatv(
        "{0} {1}{2} = {3};\n", typeOf(Sum, Fix), Argument ? "" : "*", Name,
        Argument ? termOf(Sum, CodeText(Unit, Fix))
                 : textOf(callOf(Sum)->getArg(0), CodeText(Unit, Fix)));
  }

  std::string skipZeros(const Event *Sum, FixBuilder &Fix) const {
    CodeText Text(Unit, Fix);
    const Expr *Term = callOf(Sum)->getArg(1);
    std::string Name = textOf(Term, Text), Declaration;
    if (!asVariable(Term)) {
      Name = nameFor("term", Sum);
      Declaration = "const " + declare(Sum, 1, Name, Fix);
    }
    std::string Test =
        "if (" + Name + " != 0) " +
        add(Sum, textOf(callOf(Sum)->getArg(0), Text), Name, Fix);
    bool StandsInBlock = isa<CompoundStmt>(Analysis.parentOf(callOf(Sum)));
    return Declaration.empty() && StandsInBlock
               ? Test
               : braced("", Declaration + Test, Fix.indentStep());
  }

  std::string wholeWarp(const Event *Sum, FixBuilder &Fix) const {
    std::string Target = nameFor("target", Sum), Term = nameFor("term", Sum),
                Offset = nameFor("offset", Sum), Step = Fix.indentStep();
    std::string Add = add(Sum, Target, Term, Fix);
    std::string Together = llvm::formatv(
        "for (int {0} = 16; {0} > 0; {0} /= 2)\n{1}{2};\nif ({3} == 0) {4}{5}",
        Offset, Step,
        joinInto(Term, operatorOf(*Sum, Fix),
                 "__shfl_down_sync(0xffffffffu, " + Term + ", " + Offset + ")"),
        laneOf(Sum, Fix), Add, waitFor("", Sum));
    std::string Test =
        llvm::formatv("if (__activemask() == 0xffffffffu &&\n"
                      "    __all_sync(0xffffffffu, __shfl_sync(0xffffffffu, "
                      "(size_t){0}, 0) == (size_t){0}))",
                      Target);
    return braced("",
                  "// A whole warp with one address adds its sum once.\n" +
                      declare(Sum, 0, Target, Fix) +
                      declare(Sum, 1, Term, Fix) +
                      braced(Test, Together, Step) + braced(" else", Add, Step),
                  Step);
  }

  std::string matching(const Event *Sum, FixBuilder &Fix) const {
    std::string Target = nameFor("target", Sum), Term = nameFor("term", Sum),
                Active = nameFor("active", Sum), Peers = nameFor("peers", Sum),
                Lane = nameFor("lane", Sum), Step = Fix.indentStep();
    std::string Text = llvm::formatv(
        "#if __CUDA_ARCH__ >= 700\n"
        "// Of the lanes with one address, the first adds for all.\n"
        "const unsigned {0} = __activemask(), {1} = {2};\n"
        "const unsigned {3} = __match_any_sync({0}, (size_t){4});\n",
        Active, Lane, laneOf(Sum, Fix), Peers, Target);
    // Each round halves the peers that still hold a part of the sum.
    if (!isCount(Sum)) {
      std::string Above = nameFor("above", Sum), Rank = nameFor("rank", Sum),
                  Next = nameFor("next", Sum);
      Text += llvm::formatv("unsigned {0} = {1} & (~1u << {2});\n", Above,
                            Peers, Lane);
      Text +=
          braced(llvm::formatv("for (int {0} = __popc({1} ^ {2}) - 1; "
                               "__any_sync({3}, {2}); {0} /= 2)",
                               Rank, Peers, Above, Active),
                 llvm::formatv(
                     "const {0} {1} = __shfl_sync({2}, {3}, __ffs({4}) - 1);\n"
                     "if ({4}) {6};\n"
                     "{4} &= __ballot_sync({2}, {5} % 2 == 0);",
                     typeOf(Sum, Fix), Next, Active, Term, Above, Rank,
                     joinInto(Term, operatorOf(*Sum, Fix), Next)),
                 Step);
      Text += "\n";
    }
    Text += llvm::formatv(
        "if ({0} + 1 == (unsigned)__ffs({1})) {2}{3}\n#else\n{4}\n#endif", Lane,
        Peers,
        add(Sum, Target,
            isCount(Sum) ? Term + " * __popc(" + Peers + ")" : Term, Fix),
        waitFor(Active, Sum), add(Sum, Target, Term, Fix));
    return braced(
        "", declare(Sum, 0, Target, Fix) + declare(Sum, 1, Term, Fix) + Text,
        Step);
  }

  std::vector<const KernelModel *> Models;
  std::array<std::vector<const Event *>, 3> Sums;
};

RegisterRewrite<WarpAtomicsRewrite> Entry("warp-atomics",
                                          "fewer atomics within a warp");

} // namespace
} // namespace warplint
