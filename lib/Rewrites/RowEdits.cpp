// Writes a RowPlan into the kernel's text.

#include "Edit/NameLookup.h"
#include "Rewrites/CodeText.h"
#include "Rewrites/RowPlan.h"

using namespace clang;
using llvm::formatv;

namespace warplint {
namespace {

/// A variable whose values the lanes exchange.
struct Exchanged {
  std::string Name;
  /// Empty if it cannot be named.
  std::string Type;
  /// A unary plus turns PyTorch's half types into a float, which shuffles take.
  bool NeedsPlus = false;
};

/// A result, by its names in the new text. The first is the value itself.
struct NamedResult {
  const RowResult *Result;
  std::vector<Exchanged> Parts;
  size_t Position = 0;
};

class RowWriter {
public:
  RowWriter(const RowPlan &Plan, unsigned Lanes, bool WarpsFollowX,
            const CodeText &Index, const KernelModel &Model, EditedUnit &Unit,
            FixBuilder &Fix)
      : Plan(Plan), Lanes(Lanes), WarpsFollowX(WarpsFollowX), Model(Model),
        Unit(Unit), Analysis(Unit.analysis()), Fix(Fix), Text(Index),
        InPlace(Index) {}

  void write() {
    for (const FunctionDecl *Each : Plan.Functions) {
      enter(Each->getBody());
      if (Each == Model.Kernel || usesLane(Each))
        declareLane();
    }
    for (const auto &[Helper, Calls] : Plan.Copied)
      keepOriginal(Helper, Calls.getArrayRef());
    for (const Stmt *S : Plan.WaitBefore)
      Before[S].push_back((enter(S), wait()));
    // A helper's loop comes once for each call.
    llvm::SmallPtrSet<const Stmt *, 8> Done;
    for (const RowLoop *Loop : Plan.Loops)
      if (Done.insert(Loop->code()).second)
        share(*Loop);
    for (const Stmt *S : Plan.WaitAfter)
      After[S].push_back((enter(S), wait()));
    for (const Stmt *S : Plan.LastShared)
      After[S].push_back((enter(S), "if (" + Lane + " != 0) return;"));
    for (auto [S, Assignment] : Plan.Guarded)
      guard(S, Assignment);
    for (auto &[S, Lines] : Before)
      if (enter(S); !Lines.empty())
        Fix.insertStatementBefore(S, llvm::join(Lines, "\n"));
    // Nested statements without braces end in one place.
    auto InnerFirst = After.takeVector();
    llvm::stable_sort(InnerFirst, [&](const auto &A, const auto &B) {
      return depthOf(A.first) > depthOf(B.first);
    });
    for (auto &[S, Lines] : InnerFirst)
      if (enter(S); !Lines.empty())
        Fix.insertStatementAfter(S, llvm::join(Lines, "\n"));
    enter(Model.Kernel->getBody());
    InPlace.applyInPlace();
    Plan.Apart.require(Model.Kernel, Fix);
  }

private:
  bool isBlock() const { return Lanes > WarpLanes; }

  /// Moves to the function that holds \p S.
  void enter(const Stmt *S) {
    Function = Analysis.functionOf(S);
    Fix.moveTo(Function->getBody()->getBeginLoc());
    Lane = fresh("lane", Function->getBody());
    Mask = Lanes < WarpLanes ? fresh("row_lanes", Function->getBody())
                             : "0xffffffff";
  }

  void replace(const Stmt *Code, const Twine &New) {
    InPlace.forget(Code->getSourceRange());
    Fix.replace(Code->getSourceRange(), New);
  }

  unsigned depthOf(const Stmt *S) const {
    return S ? 1 + depthOf(Analysis.parentOf(S)) : 0;
  }

  /// Whether \p Helper does more than to call the one that has the loop.
  bool usesLane(const FunctionDecl *Helper) const {
    auto IsHere = [&](const Stmt *S) {
      return Analysis.functionOf(S) == Helper;
    };
    return llvm::any_of(Plan.Loops,
                        [&](auto *Loop) { return IsHere(Loop->code()); }) ||
           llvm::any_of(Plan.Guarded.keys(), IsHere);
  }

  std::string fresh(const Twine &Wanted, const Stmt *Owner) {
    return unusedName(Wanted.str(), Function, anchorOf(Owner), Unit);
  }

  /// Puts a copy of \p Helper ahead of it, and renames the one that is edited.
  void keepOriginal(const FunctionDecl *Helper,
                    ArrayRef<const CallExpr *> Calls) {
    const SourceManager &Sources = Unit.context().getSourceManager();
    SourceLocation First = Sources.getExpansionLoc(Helper->getBeginLoc());
    for (const Attr *Each : Helper->attrs())
      if (SourceLocation At = Sources.getExpansionLoc(Each->getLocation());
          At.isValid() && Sources.isBeforeInTranslationUnit(At, First))
        First = At;
    std::string Name = Helper->getNameAsString() + "_in_lanes";
    const IdentifierTable &Names = Unit.context().Idents;
    while (Names.find(Name) != Names.end())
      Name += "_";
    enter(Helper->getBody());
    Fix.insertBefore(First, Fix.text({First, Helper->getEndLoc()}) + "\n\n");
    if (const auto *Host = Helper->getAttr<CUDAHostAttr>())
      Fix.replace(Sources.getExpansionLoc(Host->getLocation()), "");
    Fix.replace(Helper->getLocation(), Name);
    for (const CallExpr *Call : Calls) {
      enter(Call);
      SourceLocation Token = Call->getCallee()->getEndLoc();
      // A guarded statement is written anew.
      if (llvm::any_of(Plan.Guarded.keys(), [&](const Stmt *S) {
            return Analysis.isWithin(Call, S);
          }))
        Text.replace(Token, Name);
      else
        Fix.replace(Token, Name);
    }
  }

  void declareLane() {
    std::string Lines =
        formatv("// {0} threads share each row. They take turns in its loops, "
                "and the first stores the results.\n"
                "const int {1} = threadIdx.x % {0};",
                Lanes, Lane);
    if (Lanes < WarpLanes)
      Lines +=
          formatv("\nconst unsigned {0} = {1:x}u << ({2} & {3});", Mask,
                  (1U << Lanes) - 1,
                  WarpsFollowX ? "threadIdx.x"
                               : "((threadIdx.z * blockDim.y + "
                                 "threadIdx.y) * blockDim.x + threadIdx.x)",
                  WarpLanes - Lanes);
    llvm::SetVector<StringRef> Strides;
    for (const RowLoop *Loop : Plan.Loops)
      Strides.insert_range(Loop->Strides);
    if (!Strides.empty() && Function == Model.Kernel)
      Lines += formatv("\n// With a stride of zero, the stores must keep their "
                       "order.\nconst int {0} = {1} != 0 ? {2} : 1;",
                       fresh("sharers", Function->getBody()),
                       llvm::join(Strides, " != 0 && "), Lanes);
    const Stmt *First = cast<CompoundStmt>(Function->getBody())->body_front();
    const auto *Attributed = dyn_cast<AttributedStmt>(First);
    Before[Attributed ? Attributed->getSubStmt() : First].push_back(Lines);
  }

  std::string wait() const {
    return isBlock()            ? "__syncthreads();"
           : Lanes == WarpLanes ? "__syncwarp();"
                                : "__syncwarp(" + Mask + ");";
  }

  void guard(const Stmt *S, const BinaryOperator *Assignment) {
    enter(S);
    std::vector<std::string> Lines = std::exchange(Before[S], {});
    std::string Effect = Text.text(Statements(S));
    if (Assignment) {
      std::string Value = fresh("result", S);
      Lines.insert(Lines.end() - Plan.WaitBefore.contains(S),
                   formatv("const auto {0} = {1};", Value,
                           Text.text(Assignment->getRHS())));
      Effect = formatv("{0} {1} {2};", Text.text(Assignment->getLHS()),
                       Assignment->getOpcodeStr(), Value);
    }
    Lines.push_back("if (" + Lane + " == 0) " + Effect);
    llvm::append_range(Lines, std::exchange(After[S], {}));
    std::string All = llvm::join(Lines, "\n");
    InPlace.forget(S->getSourceRange());
    Fix.replaceStatement(S, isa<CompoundStmt>(Analysis.parentOf(S))
                                ? All
                                : braced("", All, Fix.indentStep()));
  }

  /// The body moves a cursor over its own round, and this over the others'.
  /// Gives the updates that must follow each round.
  std::vector<std::string> moveCursors(const RowLoop &Loop) {
    const auto *For = dyn_cast<ForStmt>(Loop.code());
    const Stmt *Init = For ? For->getInit() : nullptr;
    if (!Loop.Counted.Loop && isa_and_nonnull<Expr>(Init)) {
      Before[For].push_back(Text.text(cast<Expr>(Init)) + ";");
      replace(Init, "");
    }
    std::vector<std::string> Updates;
    for (const RowLoop::Cursor &Each : Loop.Cursors) {
      StringRef Name = Each.Variable->getName(),
                Sign = Each.MovesBack ? "-" : "+";
      if (Init && isDeclaredIn(Each.Variable, Init)) {
        const Expr *Start = Each.Variable->getInit()->IgnoreImplicit();
        if (isa<InitListExpr>(Start) || Start->getType()->isFloatingType() ||
            Each.Variable->getType()->getContainedAutoType())
          Fix.giveUp("a loop's counter would change its type");
        replace(Start,
                formatv("{0} {1} {2}", Text.text(Start, Precedence::Additive),
                        Sign, distance(Each, Lane)));
      } else {
        Before[Loop.code()].push_back(
            formatv("{0} {1}= {2};", Name, Sign, distance(Each, Lane)));
      }
      Updates.push_back(formatv("{0} {1}= {2}", Name, Sign,
                                distance(Each, std::to_string(Lanes - 1))));
    }
    return Updates;
  }

  void editHead(const RowLoop &Loop) {
    const CountedLoop &Head = Loop.Counted;
    const auto *Test =
        cast<BinaryOperator>(loopCondition(Loop.code())->IgnoreParenImpCasts());
    if (Head.Comparison == BO_NE)
      Fix.replace(Test->getOperatorLoc(),
                  Head.CountsDown == (Test->getRHS() == Head.Bound) ? ">"
                                                                    : "<");
    std::vector<std::string> Updates = moveCursors(Loop);
    const auto *For = dyn_cast<ForStmt>(Loop.code());
    if (!For || !For->getInc()) {
      const Stmt *Body = loopBody(Loop.code());
      After[statementsIn(Body).back()].push_back(llvm::join(Updates, ", ") +
                                                 ";");
      return;
    }
    std::string Next = Text.text(For->getInc());
    if (Head.Loop) {
      std::string Step = std::to_string(Loop.Step * Lanes);
      if (!Loop.Strides.empty()) {
        std::string Sharers = fresh("sharers", Function->getBody());
        Fix.insertBefore(Test->getBeginLoc(), Lane + " < " + Sharers + " && ");
        Step =
            (Loop.Step == 1 ? "" : std::to_string(Loop.Step) + " * ") + Sharers;
      }
      editStart(Loop);
      Next = formatv("{0} {1}= {2}", Head.Counter->getName(),
                     Head.CountsDown ? '-' : '+', Step);
    }
    Updates.insert(Updates.begin(), Next);
    replace(For->getInc(), llvm::join(Updates, ", "));
  }

  void editStart(const RowLoop &Loop) {
    const CountedLoop &Head = Loop.Counted;
    const Expr *Start = Head.Start->IgnoreImplicit();
    std::string Own =
        Loop.Step == 1 ? Lane : formatv("{0} * {1}", Lane, Loop.Step).str();
    std::string Old = Text.text(Start, Precedence::Additive);
    std::string First = Old == "0" && !Head.CountsDown
                            ? Own
                            : Old + (Head.CountsDown ? " - " : " + ") + Own;
    // An empty loop may start just below where unsigned numbers wrap around.
    QualType Type = Head.Counter->getType();
    if ((Head.Bound->getType()->isUnsignedIntegerType() ||
         Type->isUnsignedIntegerType()) &&
        !Analysis.isInRange(Start, 0, INT32_MAX)) {
      if (!Analysis.isPure(Start))
        Fix.giveUp("a loop's counter may wrap around");
      if (!Unit.context().hasSameUnqualifiedType(Start->getType(), Type)) {
        Old = "(" + typeOf(exchanged(Head.Counter)) + ")" +
              Text.text(Start, Precedence::Unary);
        First = Old + " + " + Own;
      }
      First = formatv("{0} {1} {2} ? {3} : {0}", Old,
                      BinaryOperator::getOpcodeStr(Head.Comparison),
                      Text.text(Head.Bound, Precedence::Shift), First);
    }
    if (Head.Counter->getType()->getContainedAutoType() &&
        Unit.context().getTypeSize(Start->getType()) < 32)
      Fix.giveUp("a loop's counter would change its type");
    if (Old == "0" && Head.Counter->getType()->getContainedAutoType())
      First = Old + " + " + Own;
    replace(Start, First);
  }

  std::string distance(const RowLoop::Cursor &Moving, StringRef Rounds) const {
    std::string Distance = Rounds.str();
    if (Moving.Step) {
      bool IsWide =
          Unit.context().getTypeSize(Moving.Variable->getType()) >
          Unit.context().getTypeSize(Moving.Step->IgnoreImpCasts()->getType());
      Distance = (IsWide ? "(long long)" : "") + Distance + " * " +
                 Text.text(Moving.Step, Precedence::Unary);
    }
    return Distance;
  }

  /// Whether the statements before \p Loop leave zero in \p Variable.
  bool startsAtZero(const VarDecl *Variable, const Stmt *Loop) const {
    if (const auto *For = dyn_cast<ForStmt>(Loop);
        For && mentions(For->getInit(), Variable))
      return false;
    if (isa<AttributedStmt>(Analysis.parentOf(Loop)))
      Loop = Analysis.parentOf(Loop);
    const Stmt *Parent = Analysis.parentOf(Loop);
    const Expr *Value = nullptr;
    for (const Stmt *S : statementsIn(Parent)) {
      if (S == Loop || S == Parent)
        break;
      const auto *Assignment = dyn_cast<BinaryOperator>(S);
      if (isa<DeclStmt>(S) && isDeclaredIn(Variable, S))
        Value = Variable->getInit();
      if (Analysis.isChangedIn(Variable, S) && !isDeclaredIn(Variable, S))
        Value = Assignment && Assignment->getOpcode() == BO_Assign &&
                        asVariable(Assignment->getLHS()) == Variable
                    ? Assignment->getRHS()
                    : nullptr;
    }
    // The same in each instance of a template, whatever its type.
    Value = Value ? Value->IgnoreUnlessSpelledInSource()->IgnoreParenCasts()
                  : nullptr;
    if (const auto *Real = dyn_cast_or_null<FloatingLiteral>(Value))
      return Real->getValue().isZero();
    const auto *Whole = dyn_cast_or_null<IntegerLiteral>(Value);
    return Whole && Whole->getValue().isZero();
  }

  Exchanged exchanged(const VarDecl *Variable) const {
    return exchanged(Variable->getName().str(),
                     Analysis.usesOf(Variable).front());
  }

  Exchanged exchanged(std::string Name, const Expr *Place,
                      bool IsLocal = true) const {
    bool IsHere = Analysis.functionOf(Place) == Function;
    std::optional<SpelledType> Spelled =
        IsHere ? spellTypeOf(Place, Unit) : std::nullopt;
    bool IsVariable = IsLocal && !StringRef(Name).ends_with("]");
    bool HasClass = Place->getType()->isRecordType() ||
                    ((!Spelled || Spelled->IsDependent) &&
                     hasClassArguments(Model.Kernel, Analysis));
    std::string TypeName = Spelled      ? Spelled->Text
                           : IsVariable ? "decltype(" + Name + ")"
                                        : "";
    return {std::move(Name), TypeName, HasClass};
  }

  const std::string &typeOf(const Exchanged &Value) {
    if (Value.Type.empty())
      Fix.giveUp("the type of '" + Value.Name + "' has no name here");
    return Value.Type;
  }

  /// Gives each lane the start that makes the parts add up to the result.
  NamedResult start(const RowResult &Result, const RowLoop &Loop) {
    const Stmt *Code = Loop.code();
    const Expr *Place = Result.Variable ? nullptr : Result.Places.front();
    std::string Name =
        Result.IsInMemory ? fresh("part", Place)
        : Result.Elements
            ? Result.Name + "[" + fresh("each", Function->getBody()) + "]"
        : Place ? Result.Name
                : Result.Variable->getName().str();
    NamedResult Named{&Result,
                      {Place ? exchanged(Name, Place, !Result.IsInMemory)
                             : exchanged(Result.Variable)}};
    if (Result.IsInMemory) {
      Before[Code].push_back(typeOf(Named.Parts[0]) + " " + Name + " = 0;");
      CodeText Renamed(Unit, Fix);
      for (const Expr *Each : Result.Places) {
        InPlace.forget(Each->getSourceRange());
        Renamed.replace(Each, Name);
      }
      Renamed.applyInPlace();
    } else if (Result.Is == Recurrence::Product) {
      Before[Code].push_back(formatv("if ({0} != 0) {1} = 1;", Lane, Name));
    } else if ((Result.Is == Recurrence::Sum ||
                Result.Is == Recurrence::BitXor) &&
               (Place || !startsAtZero(Result.Variable, Code))) {
      Before[Code].push_back(
          formatv("{2}if ({0} != 0) {1} = 0;", Lane, Name, forEach(Result)));
    }
    for (const VarDecl *Each : Result.Companions) {
      if (Each == Result.Position)
        Named.Position = Named.Parts.size();
      Named.Parts.push_back(exchanged(Each));
    }
    if (!Result.Companions.empty() && !Result.Position) {
      std::string At = fresh(Name + "_at", Code);
      Named.Position = Named.Parts.size();
      Named.Parts.push_back({At, "long long"});
      Before[Code].push_back("long long " + At + " = -1;");
      After[Result.Update].push_back(
          formatv("{0} = {1};", At, Loop.Counted.Counter->getName()));
    }
    if (Result.isFloatProduct())
      Fix.unsafeUnless("a row's factors may be multiplied in another order",
                       ConditionKind::Rounding);
    else if (!Result.Type->isIntegerType() && Result.Is == Recurrence::Sum)
      reordersSums();
    else if (!Result.Type->isIntegerType() && Result.IsCompared &&
             Result.Companions.empty())
      Fix.unsafeUnless("a tie between 0 and -0 may go the other way",
                       ConditionKind::SumOrder);
    return Named;
  }

  /// The head of a loop over the elements of \p Result, if it has any.
  std::string forEach(const RowResult &Result) {
    if (!Result.Elements)
      return "";
    if (isBlock())
      Fix.giveUp("an array of sums would take much shared memory");
    return formatv("#pragma unroll\nfor (int {0} = 0; {0} < {1}; ++{0}) ",
                   fresh("each", Function->getBody()), Result.Elements);
  }

  void reordersSums() {
    Fix.reordersSums("a row's terms may be added in another order");
  }

  std::string combine(const NamedResult &Named, const RowLoop &Loop,
                      StringRef Offset) {
    auto Shuffled = [&](const Exchanged &Part) {
      return formatv("__shfl_xor_sync({0}, {1}{2}, {3})", Mask,
                     Part.NeedsPlus ? "+" : "", Part.Name, Offset)
          .str();
    };
    const Exchanged &Value = Named.Parts[0];
    Recurrence::Kind Is = Named.Result->Is;
    bool IsMax = Is == Recurrence::Max;
    if (!IsMax && Is != Recurrence::Min)
      return formatv("{0} {1}= {2};", Value.Name,
                     Is == Recurrence::Sum       ? '+'
                     : Is == Recurrence::Product ? '*'
                     : Is == Recurrence::BitAnd  ? '&'
                     : Is == Recurrence::BitOr   ? '|'
                                                 : '^',
                     Shuffled(Value));
    if (Named.Parts.size() == 1) {
      std::optional<std::string> Name =
          spellLibraryName(IsMax ? "max" : "min", Function, Unit);
      if (!Name)
        Fix.giveUp("'min' or 'max' has another meaning here");
      return formatv("{0} = {1}({2}{0}, {3});", Value.Name, Name.value_or(""),
                     Value.NeedsPlus ? "+" : "", Shuffled(Value));
    }

    std::string Lines;
    std::vector<std::string> Others, Takes;
    for (const Exchanged &Part : Named.Parts) {
      Others.push_back(fresh("other_" + Part.Name, Function->getBody()));
      Lines +=
          formatv("const auto {0} = {1};\n", Others.back(), Shuffled(Part));
      Takes.push_back(Part.Name + " = " + Others.back() + ";");
    }
    bool LowestWins = Named.Result->LastWinsTies == Loop.Counted.CountsDown;
    return Lines +
           braced(formatv("if ({0} {1} {2} || ({0} == {2} && {3} {4} {5}))",
                          Others[0], IsMax ? '>' : '<', Value.Name,
                          Others[Named.Position], LowestWins ? '<' : '>',
                          Named.Parts[Named.Position].Name),
                  llvm::join(Takes, "\n"), Fix.indentStep());
  }

  /// Leaves the results of each \p Width neighbouring lanes in all of them.
  std::string butterfly(ArrayRef<NamedResult> All, const RowLoop &Loop,
                        unsigned Width) {
    std::string Offset = fresh("offset", Function->getBody());
    std::vector<std::string> Lines;
    for (const NamedResult &Each : All)
      Lines.push_back(forEach(*Each.Result) + combine(Each, Loop, Offset));
    return braced(
        formatv("for (int {0} = {1}; {0} > 0; {0} /= 2)", Offset, Width / 2),
        llvm::join(Lines, "\n"), Fix.indentStep());
  }

  /// Hands each warp's results to one lane of every warp.
  void passThroughShared(ArrayRef<NamedResult> All, const Stmt *Code) {
    unsigned Warps = Lanes / WarpLanes;
    std::vector<std::string> Stores, Loads;
    for (const NamedResult &Each : All)
      for (const Exchanged &Part : Each.Parts) {
        std::string Stem = Part.Name;
        llvm::erase_if(Stem,
                       [](char C) { return !isAsciiIdentifierContinue(C); });
        std::string Name = fresh(Stem + "_of_warp", Code);
        After[Code].push_back(
            formatv("__shared__ {0} {1}[{2}];", typeOf(Part), Name, Warps));
        Stores.push_back(
            formatv("{0}[{1} / 32] = {2};", Name, Lane, Part.Name));
        Loads.push_back(
            formatv("{0} = {1}[{2} % {3}];", Part.Name, Name, Lane, Warps));
      }
    After[Code].push_back(braced("if (" + Lane + " % 32 == 0)",
                                 llvm::join(Stores, "\n"), Fix.indentStep()));
    After[Code].push_back(wait());
    llvm::append_range(After[Code], Loads);
    // A helper that is called again uses the same shared memory.
    if (Analysis.loopDepth(Code) || !Model.regionOf(Code))
      After[Code].push_back(wait());
  }

  /// The code that runs \p Loop as it was, if its order has proved to matter.
  /// The lanes must join \p Flag, if it is added to \p All.
  std::string repeatInOrder(const RowLoop &Loop, const RowResult &Flag,
                            std::vector<NamedResult> &All) {
    if (llvm::none_of(Loop.Results, std::mem_fn(&RowResult::mayNeedOrder)))
      return "";
    const Stmt *Code = Loop.code();
    auto FirstValue = [&](const VarDecl *Variable) {
      return fresh(Variable->getName() + "_first", Code);
    };
    std::vector<std::string> Tests, Lines = {wait()};
    for (const RowResult &Each : Loop.Results) {
      StringRef Name = Each.Variable->getName();
      std::string First = FirstValue(Each.Variable);
      Before[Code].push_back(formatv("const auto {0} = {1};", First, Name));
      Lines.push_back(formatv("{0} = {1};", Name, First));
      if (Each.TakesNaN) {
        std::string Seen = fresh(Name + "_met_nan", Code);
        Before[Code].push_back("int " + Seen + " = 0;");
        After[Each.Update].push_back(formatv("{0} |= {1} != {1};", Seen, Name));
        All.push_back({&Flag, {{Seen, "int"}}});
        Tests.push_back(Seen);
      } else if (Each.Opposite) {
        Tests.push_back(formatv("!({0} {1}= {2})", First,
                                Each.Is == Recurrence::Min ? '<' : '>',
                                FirstValue(Each.Opposite)));
      } else if (Each.isFloatProduct()) {
        // A lane's part may overflow or vanish where the whole does not.
        Tests.push_back(formatv("{0} == 0 || {0} * 0 != 0", Name));
      }
    }
    Lines.push_back(Text.text(Statements(Code)));
    Lines.push_back(wait());
    return "// For these values, the order of the rounds matters.\n" +
           braced("if (" + llvm::join(Tests, " || ") + ")",
                  llvm::join(Lines, "\n"), Fix.indentStep());
  }

  void share(const RowLoop &Loop) {
    const Stmt *Code = Loop.code();
    enter(Code);
    editHead(Loop);
    if (Loop.AddsFloatsAtomically)
      reordersSums();
    std::vector<NamedResult> All;
    const RowResult Flag{Recurrence::BitOr};
    std::string Repeat = repeatInOrder(Loop, Flag, All);
    for (const RowResult &Each : Loop.Results)
      All.push_back(start(Each, Loop));
    if (All.empty())
      return;
    After[Code].push_back(butterfly(All, Loop, std::min(Lanes, WarpLanes)));
    if (isBlock()) {
      passThroughShared(All, Code);
      After[Code].push_back(butterfly(All, Loop, Lanes / WarpLanes));
    }
    if (!Repeat.empty())
      After[Code].push_back(Repeat);
    // A row that adds nothing may have no place to add it to.
    for (const NamedResult &Each : All)
      if (Each.Result->IsInMemory)
        After[Code].push_back(formatv("if ({0} == 0 && {1} != 0) {2} += {1};",
                                      Lane, Each.Parts[0].Name,
                                      Text.text(Each.Result->Places.front())));
  }

  const RowPlan &Plan;
  unsigned Lanes;
  bool WarpsFollowX;
  const KernelModel &Model;
  EditedUnit &Unit;
  DeviceAnalysis &Analysis;
  FixBuilder &Fix;
  CodeText Text;
  /// The substitutions that no copied text has taken along.
  CodeText InPlace;
  const FunctionDecl *Function = nullptr;
  std::string Lane, Mask;
  llvm::MapVector<const Stmt *, std::vector<std::string>> Before, After;
};

} // namespace

void writeRowPlan(const RowPlan &Plan, unsigned Lanes, bool WarpsFollowX,
                  const CodeText &Index, const KernelModel &Model,
                  EditedUnit &Unit, FixBuilder &Fix) {
  RowWriter(Plan, Lanes, WarpsFollowX, Index, Model, Unit, Fix).write();
}

} // namespace warplint
