#include "Rewrites/AtomicSums.h"
#include "Analysis/Signals.h"
#include "Edit/Operands.h"
#include "Rewrites/ThreadItems.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace warplint {

bool addsOne(const Event &E) {
  const auto *Call = dyn_cast<CallExpr>(E.Code);
  if (E.Is != Event::Atomic || libraryCallee(Call) != "atomicInc")
    return false;
  // Anything but literals may differ between the instances of a template.
  const Expr *Limit = Call->getArg(1);
  return constantValue(Limit, Call->getDirectCallee()->getASTContext()) ==
             int64_t(UINT32_MAX) &&
         !contains(Limit, [](const Stmt *S) {
           return !isa<IntegerLiteral, ParenExpr, ImplicitCastExpr,
                       UnaryOperator, BinaryOperator>(S);
         });
}

StringRef nameOfAtomic(const Event &E) {
  if (addsOne(E))
    return "atomicAdd";
  return E.Is == Event::Atomic ? libraryCallee(cast<CallExpr>(E.Code)) : "";
}

bool isPlainSum(const Event &E, const KernelModel &Model) {
  return nameOfAtomic(E) == "atomicAdd" && isPlainFold(E, Model);
}

bool isPlainFold(const Event &E, const KernelModel &Model) {
  if (!llvm::is_contained({"atomicAdd", "atomicSub", "atomicMin", "atomicMax",
                           "atomicAnd", "atomicOr", "atomicXor"},
                          nameOfAtomic(E)) ||
      !E.Type->isArithmeticType())
    return false;
  auto IsResult = [&](const Atom *Part) {
    return Part->Is == Atom::Opaque && Part->Code == E.Code;
  };
  auto Uses = [&](const Poly &Value) {
    return Value.dependsOn(depends::OnUnknown) && Value.reaches(IsResult);
  };
  // A shuffle only passes the result on.
  return llvm::none_of(
             Model.Regions,
             [&](const Region &R) {
               const auto *Do = dyn_cast<DoStmt>(R.Code);
               return Uses(R.Condition) ||
                      (Do && llvm::any_of(Model.Values.lookup(Do->getCond()),
                                          [&](const Evaluation &Test) {
                                            return Uses(Test.Value);
                                          }));
             }) &&
         llvm::none_of(Model.Events, [&](const Event &Other) {
           return Other.Is != Event::WarpCollective &&
                  (Uses(Other.Address) || Uses(Other.Value) ||
                   llvm::any_of(Other.Arguments, Uses));
         });
}

bool isLeftToOneThread(const Event &E) {
  return llvm::any_of(E.conditions(), [](const Poly &Condition) {
    const Atom *Test = Condition.asAtom();
    return Test && Test->Is == Atom::Equal &&
           !Condition.dependsOn(depends::OnMemory) &&
           Condition.dependsOn(depends::OnThreadIdx | depends::OnUnknown);
  });
}

std::string operatorOf(const Event &Fold, FixBuilder &Fix) {
  StringRef Name = nameOfAtomic(Fold);
  if (Name == "atomicMin" || Name == "atomicMax")
    return Fix.libraryName(Name == "atomicMin" ? "min" : "max");
  return llvm::StringSwitch<const char *>(Name)
      .Case("atomicAnd", "&")
      .Case("atomicOr", "|")
      .Case("atomicXor", "^")
      .Default("+");
}

std::string joinInto(StringRef Name, StringRef Operator, const Twine &Term) {
  return llvm::formatv(Operator.size() > 1 ? "{0} = {1}({0}, {2})"
                                           : "{0} {1}= {2}",
                       Name, Operator, Term.str());
}

/// Whether all that \p Helper does is to hand its two parameters to \p Call.
static bool standsFor(const FunctionDecl *Helper, const CallExpr *Call) {
  const auto *Body = dyn_cast<CompoundStmt>(Helper->getBody());
  if (!Body || Body->size() != 1 || isa<CXXMethodDecl>(Helper) ||
      Helper->getNumParams() != 2)
    return false;
  const auto *Return = dyn_cast<ReturnStmt>(Body->body_front());
  return (Return ? Return->getRetValue() : Body->body_front()) == Call &&
         llvm::all_of(llvm::seq(2), [&](int Index) {
           const ParmVarDecl *Parameter = Helper->getParamDecl(Index);
           return asVariable(Call->getArg(Index)) == Parameter &&
                  Helper->getASTContext().hasSameUnqualifiedType(
                      Parameter->getType(), Call->getArg(Index)->getType());
         });
}

const CallExpr *AtomicRewrite::callOf(const Event *Fold) {
  const auto *Call = cast<CallExpr>(Fold->Code);
  for (const Region *Around = Fold->Within;
       Around && Around->Is == Region::Call && standsFor(Around->Callee, Call);
       Around = Around->Parent)
    Call = cast<CallExpr>(Around->Code);
  return Call;
}

bool AtomicRewrite::isStatement(const Event &Fold,
                                const KernelModel &Owner) const {
  return isPlainFold(Fold, Owner) && standsAlone(callOf(&Fold), Analysis) &&
         Analysis.isPure(callOf(&Fold)->getArg(0));
}

std::vector<const Event *> AtomicRewrite::ownFolds() const {
  std::vector<const Event *> Folds;
  for (const Event &Next : Model.Events)
    if (isStatement(Next, Model) &&
        Analysis.functionOf(callOf(&Next)) == Kernel)
      Folds.push_back(&Next);
  return Folds;
}

void AtomicRewrite::addSkipped(std::vector<const Event *> &Folds,
                               ArrayRef<const Event *> Others) const {
  auto PlaceOf = [](const Event *Fold) { return callOf(Fold)->getBeginLoc(); };
  for (const Event *Other : Others) {
    auto IsThere = [&](const Stmt *Code) {
      return Code->getBeginLoc() == PlaceOf(Other);
    };
    if (isKernel(Analysis.functionOf(callOf(Other))) &&
        llvm::none_of(Folds, [&](auto *E) { return IsThere(callOf(E)); }) &&
        llvm::none_of(Model.Events, [&](auto &E) { return IsThere(E.Code); }) &&
        llvm::none_of(Model.Regions,
                      [&](auto &R) { return R.Callee && IsThere(R.Code); }))
      Folds.push_back(Other);
  }
  llvm::stable_sort(Folds, [&](const Event *A, const Event *B) {
    return Context.getSourceManager().isBeforeInTranslationUnit(PlaceOf(A),
                                                                PlaceOf(B));
  });
}

/// Such as two fields of one struct, which are the same for all threads.
static bool areOtherCells(const Event &A, const Event &B) {
  std::optional<int64_t> Gap = (B.Address - A.Address).asConstant();
  return B.isAccess() && B.Bytes && Gap && !A.Address.dependence() &&
         (*Gap >= A.Bytes || -*Gap >= B.Bytes);
}

/// Whether \p Use of a variable leads to an access, or to a copy by its name.
static bool keepsAddress(const Stmt *Use, DeviceAnalysis &Analysis) {
  for (const Stmt *User; (User = Analysis.parentOf(Use)); Use = User) {
    if (const auto *Call = dyn_cast<CallExpr>(User))
      return isAtomic(Call) ? Call->getArg(0) == Use
                            : libraryCallee(Call).starts_with("cudaMemcpy");
    const auto *Cast = dyn_cast<ImplicitCastExpr>(User);
    if (assignedBy(User) == Use)
      return standsAlone(User, Analysis);
    if (Cast && Cast->getCastKind() == CK_LValueToRValue)
      return true;
    if (assignedBy(User) ||
        !isa<ImplicitCastExpr, ParenExpr, ArraySubscriptExpr, MemberExpr,
             UnaryOperator, BinaryOperator>(User))
      break;
  }
  return false;
}

/// Whether \p A lies in a `__device__` variable that no pointer can lead to,
/// and \p B elsewhere.
static bool isOutOfReach(const Event &A, const Event &B,
                         DeviceAnalysis &Analysis) {
  const Atom *Base = A.Address.base(), *Other = B.Address.base();
  const VarDecl *Variable =
      Base && Base->Is == Atom::Address ? Base->Variable : nullptr;
  return Variable && A.Space == MemorySpace::Global && Other && Other != Base &&
         (Other->Is == Atom::Input || Other->Is == Atom::Load) &&
         !Variable->hasExternalStorage() &&
         llvm::all_of(Analysis.usesOf(Variable), [&](const Expr *Use) {
           return keepsAddress(Use, Analysis);
         });
}

/// A function of the toolkit, such as `curand`, touches only what it is given.
static bool leavesAlone(const Event &Call, const Event &Fold,
                        Separation &Apart) {
  const auto *Code = dyn_cast<CallExpr>(Call.Code);
  return Call.Is == Event::Opaque && !Call.MayCooperate && Code &&
         !objectOf(Code) && libraryNamespace(Code).empty() && !isAtomic(Code) &&
         llvm::all_of(Call.Arguments, [&](const Poly &Argument) {
           const Atom *Base = Argument.base();
           if (!Base)
             return llvm::none_of(Argument.terms(), [](const Poly::Term &T) {
               return llvm::any_of(T.Atoms, std::mem_fn(&Atom::IsPointer));
             });
           Event Write{Event::Store, Code, Call.Within, Argument};
           bool IsText = Base->Is == Atom::Address && !Base->Variable;
           return IsText || Apart.makeCommute(Fold, Write);
         });
}

bool AtomicRewrite::canDelay(const Event &Fold, Separation &Apart,
                             const Region *Loop) const {
  auto Waits = [](const Event &E) {
    return E.Is == Event::Barrier || E.Is == Event::WarpCollective;
  };
  // Past a barrier, other threads may look at the result from anywhere.
  if (llvm::any_of(Model.Events,
                   [&](const Event &E) { return E.isIn(Loop) && Waits(E); }))
    Loop = nullptr;
  Separation Needed = Apart;
  for (const Event &Other : Model.Events) {
    // Whoever is waited for may in turn wait for the sum.
    if (Other.isIn(Loop) && mayPoll(Other))
      return false;
    bool IsNeutral = !Other.isIn(Loop) || Waits(Other) ||
                     areOtherCells(Fold, Other) ||
                     isOutOfReach(Fold, Other, Analysis) ||
                     isOutOfReach(Other, Fold, Analysis) ||
                     (nameOfAtomic(Other) == nameOfAtomic(Fold) &&
                      Context.hasSameType(Other.Type, Fold.Type) &&
                      isPlainFold(Other, Model));
    if (!IsNeutral && !leavesAlone(Other, Fold, Needed) &&
        !Needed.makeCommute(Fold, Other))
      return false;
  }
  Apart = std::move(Needed);
  return true;
}

/// Whether \p E waits for all threads, and some may skip it. That works only as
/// long as those end.
static bool missesEndedThreads(const Event &E, DeviceAnalysis &Analysis) {
  bool IsBarrier = E.Is == Event::Barrier;
  std::optional<int64_t> Mask =
      E.Arguments.empty() ? -1 : E.Arguments.front().asConstant();
  if (!IsBarrier && (E.Is != Event::WarpCollective || !Mask ||
                     uint32_t(*Mask) != UINT32_MAX ||
                     libraryCallee(cast<CallExpr>(E.Code)) == "__activemask"))
    return false;
  // A test of the thread's place in its block is the kernel's own choice of
  // whole warps.
  return llvm::any_of(E.conditions(),
                      [&](const Poly &Condition) {
                        return Condition.dependsOn(depends::OnThreadIdx) &&
                               (IsBarrier ||
                                Condition.dependsOn(depends::OnBlockIdx) ||
                                Condition.reaches([](const Atom *Part) {
                                  return Part->Is == Atom::Input;
                                }));
                      }) &&
         (Analysis.functionOf(E.Code) == nullptr ||
          !isKernel(Analysis.functionOf(E.Code)) ||
          !Analysis.controlUniformity(E.Code).isUniformIn(
              IsBarrier ? Scope::Block : Scope::Warp));
}

Refusal AtomicRewrite::checkCommonEnd() const {
  if (contains(body(), llvm::IsaPred<ReturnStmt>) &&
      (Model.has(Event::Barrier) || Model.has(Event::WarpCollective)))
    return "some threads return while others wait for each other";
  if (llvm::any_of(Model.Events,
                   [&](auto &E) { return missesEndedThreads(E, Analysis); }))
    return "some threads end while others wait for each other";
  if (body()->getBeginLoc().isMacroID())
    return "a macro hides its body";
  return contains(body(), llvm::IsaPred<ReturnStmt>) ? checkUnreadBranches()
                                                     : std::nullopt;
}

bool AtomicRewrite::mayFillSharedMemory() const {
  constexpr int64_t NearlyFull = 44 << 10;
  llvm::DenseSet<const VarDecl *> Counted;
  int64_t Bytes = 0;
  for (const Atom &Part : Model.Atoms.all())
    if (Part.Variable && Part.Variable->hasAttr<CUDASharedAttr>() &&
        Counted.insert(Part.Variable).second)
      Bytes += Part.Variable->hasExternalStorage()
                   ? NearlyFull
                   : Context.getTypeSizeInChars(Part.Variable->getType())
                         .getQuantity();
  return asksForSharedMemory() || Bytes >= NearlyFull;
}

/// The `if (...) return;` among \p Body's own statements, if it has no other.
static const IfStmt *onlyExit(const CompoundStmt *Body) {
  unsigned Returns = 0;
  walk(Body, [&](const Stmt *S) {
    Returns += isa<ReturnStmt>(S);
    return true;
  });
  for (const Stmt *S : Body->body()) {
    const auto *If = dyn_cast<IfStmt>(S);
    if (Returns == 1 && If && !If->getElse() && !If->isConstexpr() &&
        !If->getInit() && !If->getConditionVariable() &&
        If != Body->body_back() && onlyReturns(If->getThen()))
      return If;
  }
  return nullptr;
}

static std::string opposite(const Expr *Condition, const CodeText &Text) {
  std::optional<Binary> Test = asBinary(Condition);
  if (Test && Test->Opcode == BO_LOr)
    return opposite(Test->Left, Text) + " && " + opposite(Test->Right, Text);
  if (!Test || !BinaryOperator::isComparisonOp(Test->Opcode) ||
      !Test->Left->getType()->isIntegerType() || Test->Operator.isMacroID())
    return "!" + Text.text(Condition, Precedence::Unary);
  return llvm::formatv("{0} {1} {2}", Text.text(Test->Left),
                       BinaryOperator::getOpcodeStr(
                           BinaryOperator::negateComparisonOp(Test->Opcode)),
                       Text.text(Test->Right));
}

void AtomicRewrite::surroundBody(const Twine &Head, const Twine &Tail,
                                 const CodeText &Text, FixBuilder &Fix) const {
  const Stmt *Whole = body();
  Statements All = statementsIn(Whole);
  if (hasDirective(Whole->getSourceRange(), Unit))
    return Fix.giveUp("a preprocessor directive lies inside the code");
  if (!contains(Whole, llvm::IsaPred<ReturnStmt>))
    return Text.applyAndEnclose(All, Head, Tail, 0);
  const IfStmt *Exit = onlyExit(body());
  size_t Rest = llvm::find(All, Exit) - All.begin() + 1;
  if (!Exit || Text.text(All.take_front(Rest)) !=
                   CodeText(Unit, Fix).text(All.take_front(Rest)))
    return Text.applyAndEnclose(All,
                                Head + "\n// A thread that returns from this "
                                       "still takes part below.\n[&] {",
                                "}();\n" + Tail, 1);
  std::string Guarded =
      braced("if (" + opposite(Exit->getCond(), Text) + ")",
             Text.text(All.drop_front(Rest)), Fix.indentStep());
  Fix.insertStatementBefore(All.front(), Head);
  std::string Indent = Fix.indentOf(Exit);
  std::string New =
      indentedBy(Indent, Guarded + "\n" + Tail).substr(Indent.size());
  // The last statement's semicolon lies outside its range.
  RawToken Last = Unit.written().tokenAfter(
      Unit.written().spelling(Context.getSourceManager()
                                  .getExpansionRange(All.back()->getEndLoc())
                                  .getEnd()));
  Fix.replace({Exit->getBeginLoc(), Last.Kind == tok::semi
                                        ? Unit.written().locationOf(Last.Where)
                                        : All.back()->getEndLoc()},
              New);
}

namespace {
/// Lets Clang print only what is not written in the file.
class WrittenParts : public PrinterHelper {
public:
  explicit WrittenParts(const CodeText &Text) : Text(Text) {}

  bool handledStmt(Stmt *S, raw_ostream &Out) override {
    const auto *E = dyn_cast<Expr>(S);
    if (!E || !Text.canReach(E->getSourceRange()))
      return false;
    Out << Text.text(E);
    return true;
  }

private:
  const CodeText &Text;
};
} // namespace

std::string AtomicRewrite::textOf(const Expr *Part, const CodeText &Text,
                                  Precedence Needed) const {
  if (Text.canReach(Part->getSourceRange()))
    return Text.text(Part, Needed);
  Part = Part->IgnoreParenImpCasts();
  std::string Printed;
  llvm::raw_string_ostream Out(Printed);
  WrittenParts Written(Text);
  Part->printPretty(Out, &Written, Context.getPrintingPolicy());
  return precedenceOf(Part) < std::max(Needed, Precedence::Assignment)
             ? "(" + Printed + ")"
             : Printed;
}

std::string AtomicRewrite::functionOf(const Event *Fold,
                                      const CodeText &Text) const {
  return addsOne(*Fold) ? "atomicAdd" : textOf(callOf(Fold)->getCallee(), Text);
}

std::string AtomicRewrite::termOf(const Event *Fold, const CodeText &Text,
                                  Precedence Needed) const {
  return addsOne(*Fold) ? "1" : textOf(callOf(Fold)->getArg(1), Text, Needed);
}

std::string AtomicRewrite::typeOf(const Event *Sum, FixBuilder &Fix) const {
  const CallExpr *Call = callOf(Sum);
  QualType Written = Call->getArg(0)->IgnoreImpCasts()->getType();
  std::optional<SpelledType> Name = spellType(
      Written->isPointerType() ? Written->getPointeeType() : Sum->Type,
      Analysis.functionOf(Call));
  if (!Name)
    Fix.giveUp("the type of the sum has no name");
  return Name ? Name->Text : "";
}

std::string AtomicRewrite::stemOf(const Event *Sum) {
  const Atom *Base = Sum->Address.base();
  return Base && Base->Variable && Base->Variable->getIdentifier()
             ? Base->Variable->getNameAsString()
             : "atomic";
}

std::pair<std::string, std::string>
AtomicRewrite::rankAndCount(FixBuilder &Fix) const {
  Shape Block = commonBlockOf(Kernel, Analysis);
  if (Block.Extent[2] != 1)
    return {AnyRank.str(), "blockDim.x * blockDim.y * blockDim.z"};
  changeLaunches(Fix, Kernel, LaunchChange(), Unit);
  if (Block.Extent[1] != 1)
    return {"(threadIdx.x + blockDim.x * threadIdx.y)",
            "blockDim.x * blockDim.y"};
  return {"threadIdx.x", "blockDim.x"};
}

void AtomicRewrite::noteOrder(const Event *Sum, FixBuilder &Fix) {
  if (!Sum->Type->isIntegerType())
    Fix.reordersSums();
}

} // namespace warplint
