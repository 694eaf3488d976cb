#include "Checks/Memory/PadRows.h"
#include "Analysis/LibraryFunctions.h"
#include "Analysis/ValueSources.h"
#include "Edit/EditReach.h"
#include "Edit/EditedUnit.h"
#include "Edit/Operands.h"
#include "Support/Tokens.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;

namespace warplint {

static int64_t mostPadding(int64_t RowLength) {
  return std::min<int64_t>(RowLength / 2, 16);
}

/// More static shared memory than this does not compile.
constexpr int64_t MaxStaticSharedBytes = 48 * 1024;

unsigned worstDegree(const MemoryAccess &Access, DeviceAnalysis &Analysis,
                     RowPadding Padding) {
  auto DegreeOf = [](const WarpAccess &Sample) {
    return bankConflictOf(Sample).value_or(BankConflict()).Degree;
  };
  unsigned Worst = 1;
  auto Conflicts = [&](const WarpAccess &Sample) {
    return DegreeOf(Sample) > 1;
  };
  for (const WarpAccess &Sample :
       sampleWarps(Access, Analysis, Conflicts, Padding))
    Worst = std::max(Worst, DegreeOf(Sample));
  return Worst;
}

/// The last `[...]` of a declaration that has at least two.
static ArrayTypeLoc lastDimension(const VarDecl *Array) {
  ArrayTypeLoc Last;
  unsigned Rank = 0;
  if (const TypeSourceInfo *Written = Array->getTypeSourceInfo())
    for (TypeLoc Type = Written->getTypeLoc();
         auto Dimension = Type.getUnqualifiedLoc().getAs<ArrayTypeLoc>();
         Type = Dimension.getElementLoc(), ++Rank)
      Last = Dimension;
  bool IsPlain = Rank > 1 && Last.getSizeExpr() &&
                 !Last.getElementLoc().getType()->isArrayType();
  return IsPlain ? Last : ArrayTypeLoc();
}

bool isPaddedOnPurpose(const VarDecl *Array, DeviceAnalysis &Analysis) {
  ArrayTypeLoc Last = lastDimension(Array);
  const Expr *Length =
      Last ? Last.getSizeExpr()->IgnoreParenImpCasts() : nullptr;
  if (const Expr *Named = settledDefinition(asVariable(Length), Analysis))
    Length = Named->IgnoreParenImpCasts();
  const auto *Sum = dyn_cast_or_null<BinaryOperator>(Length);
  return Sum && (Sum->getOpcode() == BO_Add || Sum->getOpcode() == BO_Or) &&
         constantValue(Sum->getRHS(), Analysis.context()) > 0;
}

static constexpr StringRef HasRoom =
    "the block's shared memory has room for it";

static std::string noOtherUse(const VarDecl *Array) {
  return "no other code depends on the layout of '" + Array->getNameAsString() +
         "'";
}

namespace {

/// Unlike DeviceAnalysis::usesOf, it sees into `sizeof` and `decltype`.
struct MentionFinder : ConstDynamicRecursiveASTVisitor {
  bool VisitDeclRefExpr(const DeclRefExpr *Name) override {
    if (Name->getDecl() == Array)
      Found.push_back(Name);
    return true;
  }
  const VarDecl *Array = nullptr;
  std::vector<const Expr *> Found;
};

class PaddingPlanner {
public:
  PaddingPlanner(const VarDecl *Array, DeviceAnalysis &Analysis)
      : Array(Array), Analysis(Analysis), Context(Analysis.context()),
        Name("'" + Array->getNameAsString() + "'") {}

  PaddingPlan run() {
    Plan.Padding.Array = Array;
    ArrayTypeLoc Last = lastDimension(Array);
    Length = Last ? constantValue(Last.getSizeExpr(), Context).value_or(0) : 0;
    if (Length < 1 || !Array->getType()->isConstantArrayType())
      return Plan;
    for (const Expr *Mention : mentions())
      addUse(Mention);
    Plan.LendsAddresses = !Plan.Obstacle.empty();
    chooseAmount();
    checkRoom();
    return Plan;
  }

private:
  void require(const std::string &Condition) {
    if (!llvm::is_contained(Plan.Conditions, Condition))
      Plan.Conditions.push_back(Condition);
  }
  void requireNoOtherUse() { require(noOtherUse(Array)); }

  std::vector<const Expr *> mentions() {
    const auto *Function = dyn_cast<FunctionDecl>(Array->getDeclContext());
    if (!Function) {
      requireNoOtherUse();
      return Analysis.usesOf(Array);
    }
    MentionFinder Finder;
    Finder.Array = Array;
    Finder.TraverseStmt(Function->getBody());
    return Finder.Found;
  }

  const Stmt *userOf(const Expr *E) const {
    const Stmt *Parent = Analysis.parentOf(E);
    while (isa_and_nonnull<ParenExpr, ImplicitCastExpr>(Parent) &&
           (cast<Expr>(Parent)->isGLValue() || accessedType(E)->isArrayType()))
      Parent = Analysis.parentOf(Parent);
    return Parent;
  }

  void addUse(const Expr *Use) {
    const ArraySubscriptExpr *Element = nullptr;
    while (accessedType(Use)->isArrayType()) {
      Use = Element = dyn_cast_or_null<ArraySubscriptExpr>(userOf(Use));
      if (!Element) {
        Plan.Obstacle = "other code uses " + Name + " or its rows as a whole";
        return;
      }
    }
    while (const auto *Member = dyn_cast_or_null<MemberExpr>(userOf(Use)))
      Use = Member;
    checkElement(Use);
    for (const MemoryAccess &Access : memoryAccessesIn(Use, Analysis))
      if (Access.LValue == Use)
        Accesses.push_back(Access);
    if (Element && mayLeaveRow(Element))
      require("no subscript of " + Name + " runs past the end of a row");
  }

  /// Follows an element until it is loaded or dropped. Anything else may learn
  /// its address, and from that its neighbours'.
  void checkElement(const Expr *Element) {
    while (true) {
      const Stmt *User = userOf(Element);
      const auto *Result = dyn_cast_or_null<Expr>(User);
      if (!Result && User && !isa<DeclStmt, ReturnStmt, AsmStmt>(User))
        return;
      if (!Result || !usesOnlyElement(Result))
        return objectTo(User);
      if (!Result->isGLValue())
        return;
      Element = Result;
    }
  }

  bool usesOnlyElement(const Expr *User) const {
    if (const auto *Cast = dyn_cast<CastExpr>(User))
      return Cast->getCastKind() == CK_LValueToRValue ||
             Cast->getCastKind() == CK_ToVoid;
    if (const auto *Unary = dyn_cast<UnaryOperator>(User);
        Unary && Unary->getOpcode() == UO_AddrOf) {
      const auto *Call = dyn_cast_or_null<CallExpr>(Analysis.parentOf(Unary));
      return Call && libraryCallee(Call).starts_with("atomic") &&
             libraryNamespace(Call).empty();
    }
    if (const FunctionDecl *Callee = calleeOf(User))
      return Callee->isTrivial() ||
             (isLibraryDecl(Callee) && isSelfContained(Callee) &&
              !User->getType()->isPointerType());
    return isa<UnaryOperator, BinaryOperator, ConditionalOperator, MemberExpr,
               FullExpr>(User);
  }

  void objectTo(const Stmt *User) {
    const auto *Result = dyn_cast_or_null<Expr>(User);
    if (isa_and_nonnull<ExplicitCastExpr>(Result) && Result->isGLValue())
      Plan.Obstacle = "other code reads " + Name + " as another type";
    else if (Result && Result->getType()->isPointerType())
      Plan.Obstacle = "other code takes addresses inside " + Name;
    else
      requireNoOtherUse();
  }

  /// That is undefined, but programs do it to treat a tile as one long row.
  bool mayLeaveRow(const ArraySubscriptExpr *Element) {
    const Expr *Column = Element->getRHS();
    if (Analysis.isInRange(Column, 0, Length - 1))
      return false;
    const auto *Row =
        dyn_cast<ArraySubscriptExpr>(Element->getLHS()->IgnoreParenImpCasts());
    if (!Row || constantValue(Row->getRHS(), Context))
      return true;
    // Greater bounds than this come from the largest block, not from the code.
    if (Analysis.isInRange(Column, -int64_t(WarpSize), MaxBlockThreads / 2))
      return true;
    if (hasSource(Column, Analysis, [&](const Expr *E) {
          const auto *Step =
              dyn_cast_or_null<BinaryOperator>(warplint::userOf(E, Analysis));
          return Step &&
                 (Step->getOpcode() == BO_Mul ||
                  Step->getOpcode() == BO_AddAssign) &&
                 constantValue(E, Context) >= Length;
        }))
      return true;
    auto Any = [](const WarpAccess &) { return true; };
    return llvm::any_of(
        sampleWarps({Element, false, 1}, Analysis, Any),
        [](const WarpAccess &Warp) { return Warp.LeavesBounds; });
  }

  /// The passes that conflicts add, with those in loops weighing more.
  uint64_t costWith(unsigned Elements) const {
    uint64_t Cost = 0;
    for (const MemoryAccess &Access : Accesses)
      Cost += uint64_t(worstDegree(Access, Analysis, {Array, Elements}) - 1)
              << 3 * std::min(Analysis.loopDepth(Access.LValue), 4U);
    return Cost;
  }

  void chooseAmount() {
    uint64_t Lowest = costWith(0);
    for (unsigned Elements = 1; Lowest && Elements <= mostPadding(Length);
         Elements *= 2)
      if (uint64_t Cost = costWith(Elements); Cost < Lowest) {
        Lowest = Cost;
        Plan.Padding.Elements = Elements;
      }
  }

  /// If every other array is padded as much or, \p AtWorst, as much as it may
  /// be.
  int64_t paddedBytes(const VarDecl *Variable, bool AtWorst) const {
    int64_t Bytes =
        Context.getTypeSizeInChars(Variable->getType()).getQuantity();
    if (ArrayTypeLoc Last = lastDimension(Variable))
      if (int64_t Row = constantValue(Last.getSizeExpr(), Context).value_or(0))
        Bytes += Bytes / Row *
                 (AtWorst && Variable != Array ? mostPadding(Row)
                                               : Plan.Padding.Elements);
    int64_t Alignment = Context.getDeclAlign(Variable).getQuantity();
    return llvm::alignTo(Bytes, 16) + (Alignment > 16 ? Alignment : 0);
  }

  /// Returns whether the block's shared memory is sure to have room.
  bool checkRoomIn(const FunctionDecl *Kernel) {
    bool IsUnknown = false;
    int64_t Total = 0, Worst = 0;
    for (const VarDecl *Variable : sharedVariablesOf(Kernel, &IsUnknown)) {
      if (Variable->getType()->isDependentType() ||
          Variable->getType()->isIncompleteType() ||
          Variable->hasExternalStorage()) {
        IsUnknown = true;
        continue;
      }
      Total += paddedBytes(Variable, /*AtWorst=*/false);
      Worst += paddedBytes(Variable, /*AtWorst=*/true);
    }
    if (Total > MaxStaticSharedBytes)
      Plan.Obstacle = "the kernel would need over 48 KiB of shared memory";
    // A launch may ask for more, even if no array is declared for it.
    for (const CUDAKernelCallExpr *Launch : Analysis.launchesOf(Kernel))
      if (const CallExpr *Config = Launch->getConfig();
          Config && Config->getNumArgs() > 2)
        IsUnknown |= Worst + settledValue(Config->getArg(2), Analysis)
                                 .value_or(MaxStaticSharedBytes) >
                     MaxStaticSharedBytes;
    return !IsUnknown && Worst <= MaxStaticSharedBytes;
  }

  void checkRoom() {
    llvm::SmallPtrSet<const FunctionDecl *, 4> Users, Kernels;
    for (const MemoryAccess &Access : Accesses)
      Users.insert(Analysis.functionOf(Access.LValue));
    for (const FunctionDecl *User : Users)
      Kernels.insert_range(Analysis.kernelsReaching(User));
    // Kernels in other units may call a function that is not a kernel.
    bool IsUnknown =
        !llvm::all_of(Users, isKernel) &&
        (Kernels.empty() ||
         !Context.getSourceManager().isInMainFile(Array->getLocation()));
    for (const FunctionDecl *Kernel : Kernels.empty() ? Users : Kernels)
      IsUnknown |= !checkRoomIn(Kernel);
    if (IsUnknown)
      require(HasRoom.str());
  }

  const VarDecl *Array;
  DeviceAnalysis &Analysis;
  ASTContext &Context;
  const std::string Name;
  int64_t Length = 0;
  std::vector<MemoryAccess> Accesses;
  PaddingPlan Plan;
};

} // namespace

PaddingPlan planPadding(const VarDecl *Array, DeviceAnalysis &Analysis) {
  return PaddingPlanner(Array, Analysis).run();
}

/// `N` becomes `N + 1`, and `N + 1` becomes `N + 2`.
static std::string longer(const Expr *Length, uint64_t By, FixBuilder &Fix) {
  const auto *Sum = dyn_cast<BinaryOperator>(Length->IgnoreImplicit());
  if (Sum && Sum->getOpcode() == BO_Add &&
      Fix.isWrittenHere(Sum->getOperatorLoc()))
    if (const auto *Extra =
            dyn_cast<IntegerLiteral>(Sum->getRHS()->IgnoreImplicit());
        Extra && Fix.isWrittenHere(Extra->getLocation())) {
      Length = Sum->getLHS();
      By += Extra->getValue().getLimitedValue();
    }
  return Fix.operand(Length, Precedence::Additive) + " + " + std::to_string(By);
}

/// Whether another build may use \p Array in code that this one does not have.
static bool hasUnreadUses(const VarDecl *Array, EditedUnit &Unit) {
  const auto *Function = dyn_cast<FunctionDecl>(Array->getDeclContext());
  std::optional<Span> Text =
      Function ? fileTextOf(Function->getSourceRange(), Unit) : std::nullopt;
  if (!Text)
    return true;
  EditReach &Reach = Unit.reach();
  auto Includes = [&](const Directive &Each) {
    return isIncludeDirective(Each.Name) && Text->Begin < Each.Begin &&
           Each.Begin < Text->End;
  };
  return Reach.Unread.hasBranchIn(*Text) ||
         Reach.Varying.mayUse(Array, *Text) ||
         Reach.Unread.hasUnreadUse(Array) ||
         llvm::any_of(Reach.Unread.directivesOf(Text->File).All, Includes);
}

/// Whether a branch in \p Text declares shared memory, or names a function that
/// has some.
static bool mayHideSharedMemory(Span Text, EditedUnit &Unit) {
  llvm::StringSet<> Hidden;
  for (const RawToken &Token : Unit.written().tokens(Text))
    if (Token.Kind == tok::raw_identifier &&
        Unit.reach().Unread.isHiddenFrom(Token.Where, Text))
      Hidden.insert(Token.Text);
  return Hidden.contains("__shared__") ||
         llvm::any_of(Unit.analysis().deviceFunctions(),
                      [&](const FunctionDecl *Function) {
                        return Function->getIdentifier() &&
                               Hidden.contains(Function->getName()) &&
                               !sharedVariablesOf(Function).empty();
                      });
}

/// Whether another build may give a kernel that uses \p Array more shared
/// memory: by a size that differs, or in a branch of a function that it calls.
static bool hasUnreadNeighbours(const VarDecl *Array, EditedUnit &Unit) {
  DeviceAnalysis &Analysis = Unit.analysis();
  EditReach &Reach = Unit.reach();
  const auto *Owner = dyn_cast<FunctionDecl>(Array->getDeclContext());
  if (!Owner)
    return true;
  std::vector<const FunctionDecl *> Kernels = Analysis.kernelsReaching(Owner);
  for (const FunctionDecl *Kernel : Kernels)
    for (const VarDecl *Other : sharedVariablesOf(Kernel))
      for (const Expr *Use : Analysis.usesOf(Other).take_front())
        if (Other != Array && !Reach.OnValues.inDeclarations(Use).empty())
          return true;
  return llvm::any_of(Analysis.deviceFunctions(), [&](auto *Function) {
    std::optional<Span> Text = fileTextOf(Function->getSourceRange(), Unit);
    return Text && Reach.Unread.hasBranchIn(*Text) &&
           llvm::any_of(Analysis.kernelsReaching(Function),
                        [&](auto *Kernel) {
                          return llvm::is_contained(Kernels, Kernel);
                        }) &&
           mayHideSharedMemory(*Text, Unit);
  });
}

void padRows(const PaddingPlan &Plan, FixBuilder &Fix) {
  if (!Plan.Obstacle.empty())
    return Fix.giveUp(Plan.Obstacle);
  const VarDecl *Array = Plan.Padding.Array;
  ArrayTypeLoc Last = lastDimension(Array);
  if (Last.getRBracketLoc().isMacroID())
    return Fix.giveUp("a macro declares the array");
  for (const std::string &Condition : Plan.Conditions)
    Fix.unsafeUnless(Condition);
  if (hasUnreadUses(Array, Fix.unit()))
    Fix.unsafeUnless(noOtherUse(Array), ConditionKind::OtherBuilds);
  else if (!llvm::is_contained(Plan.Conditions, HasRoom) &&
           hasUnreadNeighbours(Array, Fix.unit()))
    Fix.unsafeUnless(HasRoom, ConditionKind::OtherBuilds);
  Fix.moveTo(Last.getRBracketLoc());
  std::string Length = longer(Last.getSizeExpr(), Plan.Padding.Elements, Fix);
  Fix.summarize(Fix.text({Array->getLocation(), Last.getLBracketLoc()}) +
                Length + "]");
  Fix.replace(Last.getSizeExpr()->getSourceRange(), Length);
}

} // namespace warplint
