// Moves the elements of neighbouring items with one load or store.

#include "Rewrites/LaunchEdits.h"
#include "Rewrites/StrideLoops.h"
#include "Rewrites/WideRun.h"

using namespace clang;
using llvm::formatv;

namespace warplint {
namespace {

/// The largest pack is worth a try from a half to four of the widest accesses.
constexpr unsigned MinPackBytes = 8, MaxPackBytes = 64;
/// All packs together, beyond which a thread would spill.
constexpr unsigned MaxLiveBytes = 256;
constexpr unsigned MaxItems = 16;

/// Writes one run twice: for whole, aligned groups, and as it was.
class WideWriter {
public:
  /// \p Count is the text for the items of a group: all, or else only one.
  WideWriter(const WideRun &Run, unsigned Items, std::string Count,
             EditedUnit &Unit, FixBuilder &Fix)
      : Run(Run), Items(Items), Count(std::move(Count)), Unit(Unit), Fix(Fix),
        Plain(Unit, Fix), Item(Fix.freshName("item")), Step(Fix.indentStep()) {}

  void write() {
    CodeText OneByOne = Plain;
    continueOnReturn(Run.Code, OneByOne);
    for (const VarDecl *Variable : Run.Moving)
      for (const Expr *Use : Unit.analysis().usesOf(Variable))
        if (Run.holds(Use, Unit.analysis()))
          OneByOne.replace(Use, Variable->getName() + " + " + Item,
                           Precedence::Additive);
    CodeText Packed = OneByOne;
    Tests = limitsAt(std::to_string(Items - 1));
    if (Count != std::to_string(Items))
      Tests.insert(Tests.begin(), formatv("{0} == {1}", Count, Items));
    for (const Pack &Each : Run.Packs)
      add(Each, Packed);
    for (const Expr *Each : Run.Common) {
      std::string Name = Fix.freshName("common", Each);
      Loads += formatv("const auto {0} = {1};\n", Name, Plain.text(Each));
      Packed.replace(Each, Name);
    }

    std::string Whole =
        Loads +
        braced(formatv("#pragma unroll\nfor (int {0} = 0; {0} < {1}; ++{0})",
                       Item, Items),
               Packed.text(Run.Code), Step) +
        Stores;
    std::vector<std::string> Exists = limitsAt(Item);
    Exists.insert(Exists.begin(), formatv("{0} < {1}", Item, Count));
    std::string Head = formatv(
        "// {0} neighbouring items at once, with wide accesses where they are "
        "all there and aligned.\n{1}{2} else {{\n{3}for (int {4} = 0; {5}; "
        "++{4}) {{",
        Items, Types,
        braced("if (" + llvm::join(Tests, " &&\n" + Step + Step) + ")", Whole,
               Step),
        Step, Item, llvm::join(Exists, " && "));
    OneByOne.applyAndEnclose(Run.Code, Head, Step + "}\n}", 2);
  }

private:
  std::vector<std::string> limitsAt(StringRef Offset) const {
    std::vector<std::string> All;
    All.reserve(Run.Limits.size());
    for (const WideRun::Limit &Each : Run.Limits)
      All.push_back(formatv(
          "{0} + {1} {2} {3}", Each.Index->getName(), Offset,
          Each.Inclusive ? "<=" : "<",
          Plain.text(Each.Bound->IgnoreParenImpCasts(), Precedence::Shift)));
    return All;
  }

  std::string packTypeFor(const std::string &Element) {
    auto [Known, IsNew] = PackTypes.try_emplace(Element);
    if (!IsNew)
      return Known->second;
    std::string Stem = Element;
    llvm::erase_if(Stem, [](char C) { return !isAsciiIdentifierContinue(C); });
    Known->second = Fix.freshName(
        formatv("{0}_x{1}", StringRef(Stem).ltrim('_'), Items).str());
    Types +=
        formatv("struct alignas({0} * alignof({1})) {2} {{ {1} at[{0}]; };\n",
                Items, Element, Known->second);
    return Known->second;
  }

  void add(const Pack &Moved, CodeText &Packed) {
    const Expr *Element = Moved.Places.front();
    std::string Type = packTypeFor(spellTypeOf(Element, Unit)->Text);
    std::string Name = nameForItems(Element, Fix);
    std::string Address =
        cachedAddress(Element)
            ? Plain.text(cachedAddress(Element), Precedence::Unary)
            : "&" + Plain.text(Element, Precedence::Unary);
    Tests.push_back(formatv("(size_t){0} % alignof({1}) == 0", Address, Type));
    Loads += formatv("{0}{1} {2}", Moved.IsStored ? "" : "const ", Type, Name);
    if (Moved.IsLoaded)
      Loads += formatv(" = *(const {0} *){1}", Type, Address);
    Loads += ";\n";
    if (Moved.IsStored)
      Stores += formatv("\n*({0} *){1} = {2};", Type, Address, Name);
    for (const Expr *Place : Moved.Places)
      Packed.replace(Place, formatv("{0}.at[{1}]", Name, Item));
  }

  const WideRun &Run;
  unsigned Items;
  std::string Count;
  EditedUnit &Unit;
  FixBuilder &Fix;
  const CodeText Plain;
  std::string Item, Step, Types, Loads, Stores;
  std::vector<std::string> Tests;
  std::map<std::string, std::string> PackTypes;
};

class WideAccess : public Rewrite {
public:
  using Rewrite::Rewrite;

  Refusal checkLegality() override {
    Refusal Why = groupThreads();
    if (!Why)
      return std::nullopt;
    // Inner loops come later, and are the ones that matter.
    for (const Region &Each : llvm::reverse(Model.Regions)) {
      if (Each.Is != Region::Loop || Analysis.functionOf(Each.Code) != Kernel ||
          llvm::any_of(Runs, [&](const WideRun &Inner) {
            return Analysis.isWithin(Inner.Rounds->Code, Each.Code);
          }))
        continue;
      if (Refusal Unsuited = addRun(&Each))
        Why = Unsuited;
    }
    return Runs.empty() ? Why : std::nullopt;
  }

  std::vector<Variant> variants() override {
    unsigned Widest = 0, Narrowest = MaxPackBytes, Live = 0;
    for (const WideRun &Run : Runs) {
      unsigned Sum = 0;
      for (const Pack &Each : Run.Packs) {
        Widest = std::max(Widest, Each.ElementBytes);
        Narrowest = std::min(Narrowest, Each.ElementBytes);
        Sum += Each.ElementBytes;
      }
      Live = std::max(Live, Sum);
    }
    std::vector<Variant> All;
    for (unsigned Items : {4U, 8U, 2U, MaxItems}) {
      if (Items * Widest < MinPackBytes / (Items == 4 ? 2 : 1) ||
          Items * Widest > MaxPackBytes || Items * Live > MaxLiveBytes ||
          (Items > 4 && Items * Narrowest > 32))
        continue;
      std::string Summary =
          formatv("move {0} neighbouring items at once", Items);
      if (Runs[0].Rounds)
        All.push_back({formatv("items={0}", Items), Summary, {Items}});
      else
        for (FewerThreads New : fewerThreads(Kernel, Items, Analysis))
          All.push_back(New.variant(Summary));
    }
    return All;
  }

  void edit(const Variant &Chosen, FixBuilder &Fix) override {
    unsigned Items = Chosen.Values[0];
    Separation Apart;
    for (const WideRun &Run : Runs) {
      std::string Count = std::to_string(Items);
      if (Run.Rounds)
        stretchLoop(Run, Items, Fix);
      else
        Count = stretchThreads(FewerThreads::of(Chosen), Fix);
      WideWriter(Run, Items, Count, Unit, Fix).write();
      Apart.add(Run.Apart);
      if (Run.ReordersSums)
        Fix.reordersSums("terms may be added in another order");
    }
    Apart.require(Kernel, Fix);
    if (needsFewerBlocks()) {
      LaunchChange Fewer;
      Fewer.Grid[0] = divideUp(Formula::grid(0), Items);
      changeLaunches(Fix, Kernel, Fewer, Unit);
    }
  }

private:
  Refusal addRun(const Region *Loop) {
    // A branch that is not compiled would still take one item.
    if (hasDirective((Loop ? Loop->Code : body())->getSourceRange(), Unit))
      return "a preprocessor directive lies inside the code";
    WideRun Run;
    Run.Rounds = Loop;
    if (Refusal Why = describeWideRun(Run, Model, Analysis))
      return Why;
    if (Run.Items == WideRun::GridStride && !hasFixedGrid() &&
        (threads().Axes[0].Is != AxisMap::GridStride ||
         !threads().Cooperation.empty() ||
         StrideLoops(Model, threads().Axes[0].StrideLoops, Analysis)
             .check([](const Event &) { return false; })))
      return "larger steps through the grid could overflow its index";
    findPacks(Run, Model, Unit);
    if (Run.Packs.empty())
      return "its items do not all use neighbouring elements of an array";
    Runs.push_back(std::move(Run));
    return std::nullopt;
  }

  Refusal groupThreads() {
    if (!threads().Cooperation.empty())
      return threads().Cooperation;
    if (Refusal Why = checkLaunchesAreSeen())
      return Why;
    if (threads().Axes[0].Is != AxisMap::Global)
      return "its threads do not each take one item by their index";
    if (fewerThreads(Kernel, 2, Analysis).empty())
      return "its launch cannot be divided evenly, and may not cover its items";
    // Its loops take the time, not what a thread loads and stores once.
    if (llvm::any_of(Model.Events, [](const Event &E) {
          return E.isAccess() && E.Space == MemorySpace::Global &&
                 E.innermostLoop();
        }))
      return "most of its accesses are in loops";
    return addRun(nullptr);
  }

  bool hasFixedGrid() const {
    return !checkLaunchesAreSeen() &&
           llvm::all_of(launches().Sites, [](const LaunchSite *Site) {
             int64_t Blocks = Site->grid().Extent[0],
                     Threads = Site->block().Extent[0];
             return Blocks &&
                    Blocks * (Threads ? Threads : MaxBlockThreads) * MaxItems <=
                        MaxIndexStep;
           });
  }

  /// A grid that follows the size of the data keeps the loop's old step.
  bool needsFewerBlocks() const {
    return !hasFixedGrid() && llvm::any_of(Runs, [](const WideRun &Run) {
      return Run.Items == WideRun::GridStride;
    });
  }

  /// Gives the text for the items that a thread has.
  std::string stretchThreads(const FewerThreads &New, FixBuilder &Fix) const {
    std::string Lines, Items = New.apply(Kernel, Lines, Unit, Fix);
    if (!Lines.empty())
      Fix.insertStatementBefore(body()->body_front(), Lines);
    NewIndex Index;
    Index.Index =
        formatv("({0} * blockDim.x + threadIdx.x) * {1}", New.block(), Items);
    Index.IndexBinds = Precedence::Multiplicative;
    Index.Reads[LaunchVariable::ThreadIdx] = "threadIdx.x * " + Items;
    if (New.Way == FewerThreads::SmallerBlocks)
      Index.Reads[LaunchVariable::BlockDim] = "blockDim.x * " + Items;
    else
      Index.Reads[LaunchVariable::BlockIdx] =
          formatv(New.block(), "").str() + " * " + Items;
    CodeText Text(Unit, Fix);
    substituteIndex(Index, Model, Text, Fix, Analysis);
    Text.applyInPlace();
    return Items;
  }

  void stretchLoop(const WideRun &Run, unsigned Items, FixBuilder &Fix) const {
    const CountedLoop &Loop = *Run.Loop;
    CodeText Text(Unit, Fix);
    auto Times = [&](const Twine &Value) {
      return formatv("{0} * {1}", Value.str(), Items).str();
    };
    if (Run.Items == WideRun::GridStride &&
        Loop.Loop->getForLoc().isMacroID()) {
      replaceLoopHead(
          Loop,
          Times("(" + wideningFor(Loop.Start, Analysis) +
                "blockIdx.x * blockDim.x + threadIdx.x)"),
          Times(wideningFor(Loop.Step, Analysis) + "gridDim.x * blockDim.x"),
          Text, Fix, Analysis);
      return Text.applyInPlace();
    }
    std::string Step = std::to_string(Items);
    if (Run.Items != WideRun::RoundsInOrder) {
      Step = Times(Text.text(Loop.Step, Precedence::Multiplicative));
      Text.replace(Loop.Start->getSourceRange(),
                   Times(Text.text(Loop.Start, Precedence::Multiplicative)));
    }
    Text.replace(Loop.Loop->getInc()->getSourceRange(),
                 Loop.Counter->getName() + " += " + Step);
    Text.applyInPlace();
  }

  std::vector<WideRun> Runs;
};

RegisterRewrite<WideAccess> Entry("wide-access", "wider loads and stores");

} // namespace
} // namespace warplint
