// Whether the accesses of one round of a loop are independent of the others'.

#include "Rewrites/CodeText.h"
#include "Rewrites/RowLoop.h"
#include "clang/AST/DeclTemplate.h"
#include <numeric>

using namespace clang;

namespace warplint {
namespace {

/// A record of up to this size still makes neighbouring rounds share sectors.
constexpr int64_t MaxRowStride = 64;
/// Each element of a local array of sums takes its own shuffles.
constexpr uint64_t MaxSums = 64;

/// It ends the launch, whichever lane meets it.
bool isAssertion(const Event &E) {
  const auto *Call = dyn_cast<CallExpr>(E.Code);
  return Call && libraryCallee(Call).starts_with("__assert");
}

class RowMemoryReader {
public:
  RowMemoryReader(RowLoop &Loop, const KernelModel &Model,
                  DeviceAnalysis &Analysis)
      : Loop(Loop), Code(Loop.Rounds->Code), Model(Model), Analysis(Analysis) {
    for (const Event &E : Model.Events)
      if (E.isIn(Loop.Rounds) && !isAssertion(E))
        Events.push_back(&E);
  }

  Refusal read() {
    for (const Event *E : Events)
      if (E->Is == Event::Store && E->Space != MemorySpace::Local &&
          !Summed.contains(E))
        addSum(*E);
    for (const Event *E : Events)
      if (Refusal Why = readEvent(*E))
        return Why;
    Loop.WalksRow = llvm::any_of(Events, [&](auto *E) { return walksRow(*E); });
    return std::nullopt;
  }

private:
  Refusal readEvent(const Event &E) {
    if (!E.isAccess() && !readsTexture(E))
      return "has an effect that is not followed";
    if (!E.writes())
      return std::nullopt;
    if (E.Space == MemorySpace::Local)
      return Summed.contains(&E) ? std::nullopt : readLocalStore(E);
    if (Summed.contains(&E))
      return separateFromOthers(
          E, [&](const Event &Other) { return Summed.contains(&Other); });
    Loop.Writes = true;
    return E.Is == Event::Atomic ? readAtomic(E) : readStore(E);
  }

  /// \p IsHarmless judges the accesses to the array that \p Write goes to.
  Refusal
  separateFromOthers(const Event &Write,
                     llvm::function_ref<bool(const Event &)> IsHarmless) {
    for (const Event *Other : Events) {
      bool SameArray = Other->isAccess() && Write.Address.base() &&
                       Other->Address.base() == Write.Address.base();
      if (SameArray ? !IsHarmless(*Other)
                    : Other != &Write && !Loop.Apart.makeCommute(Write, *Other))
        return "may write in one round what another round uses";
    }
    return std::nullopt;
  }

  /// How the kernel can write \p Part at its start. Empty if it cannot.
  std::string spell(const Atom *Part) const {
    if (Part->Is == Atom::Input)
      return Part->Variable->getNameAsString();
    const ParmVarDecl *Holder = holderOf(Part);
    if (!Holder || !Holder->getType()->isRecordType())
      return "";
    std::string Name = Holder->getNameAsString();
    QualType Type = Holder->getType();
    int64_t Offset = Part->Operands[0].constantTerm();
    while (!Type->isIntegerType())
      if (!enterPart(Type, Offset, Name))
        return "";
    return !Offset && Analysis.context().hasSameUnqualifiedType(
                          Type, cast<Expr>(Part->Code)->getType())
               ? Name
               : "";
  }

  /// "out.stride(1)" for the stride of a tensor accessor.
  static std::string spellTensorStride(const Atom *Part) {
    StringRef Name = Part ? StringRef(Part->Name) : "";
    int64_t Left = 0;
    if (!Name.consume_front("stride") || Name.getAsInteger(10, Left))
      return "";
    const ParmVarDecl *Tensor = holderOf(Part->Operands[0].asAtom());
    const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
        Tensor ? Tensor->getType()->getAsRecordDecl() : nullptr);
    if (Class && Class->getName().ends_with("TensorAccessor"))
      for (const TemplateArgument &Rank : Class->getTemplateArgs().asArray())
        if (Rank.getKind() == TemplateArgument::Integral)
          return llvm::formatv("{0}.stride({1})", Tensor->getName(),
                               Rank.getAsIntegral().getExtValue() - Left);
    return "";
  }

  /// How far apart \p Stride keeps the stores at least. One that only the
  /// launch knows is noted for a test that it is not zero.
  int64_t leastDistance(const Poly &Stride, const Event &Store) {
    if (Stride.asConstant())
      return std::abs(Stride.constantTerm());
    if (Analysis.functionOf(Code) != Model.Kernel)
      return 0;
    if (std::string Text = spellTensorStride(Stride.asAtom()); !Text.empty()) {
      Loop.Strides.push_back(Text);
      return Store.Bytes;
    }
    int64_t Unit = 0;
    for (const Poly::Term &Term : Stride.terms())
      Unit = std::gcd(Unit, Term.Factor);
    std::vector<std::string> Terms;
    for (const Poly::Term &Term : llvm::reverse(Stride.terms())) {
      std::vector<std::string> Factors;
      if (Term.Factor != Unit || Term.Atoms.empty())
        Factors.push_back(std::to_string(Term.Factor / Unit));
      for (const Atom *Part : Term.Atoms)
        Factors.push_back(spell(Part));
      if (llvm::is_contained(Factors, ""))
        return 0;
      Terms.push_back(llvm::join(Factors, " * "));
    }
    Loop.Strides.push_back(llvm::join(Terms, " + "));
    return Unit;
  }

  /// Whether inner loops make \p Store fill a run of memory, which ends before
  /// the next round's begins.
  bool fillsOwnRun(const Event &Store, const Poly &Stride) const {
    Poly Extent = Store.Bytes, Start = Store.Address;
    for (const Region *Up = Store.Within; Up != Loop.Rounds; Up = Up->Parent) {
      if (Up->Is != Region::Loop || !Start.reaches(Up->Round))
        continue;
      std::optional<CountedLoop> Inner = asCountedLoop(Up->Code, Analysis);
      std::optional<Poly> Step = Start.strideIn(Up->Round);
      std::optional<Poly> Rounds = upperBoundIn(Up->Condition, Poly(Up->Round));
      if (!Inner || !Step || !Rounds)
        return false;
      if (*Step == Extent)
        Extent = Extent * *Rounds;
      else if (Step->asConstant() > 0 && Rounds->asConstant())
        Extent = Extent + *Step * (*Rounds - 1);
      else
        return false;
      Start = Start.substitute(Up->Round, 0);
    }
    return Store.Bytes && Start != Store.Address &&
           (Stride - Extent).asConstant() >= 0 &&
           isFixedIn(Start.substitute(Loop.Rounds->Round, 0), Loop.Rounds,
                     Model);
  }

  Refusal readStore(const Event &Store) {
    std::optional<Poly> Stride = Store.Address.strideIn(Loop.Rounds->Round);
    if (Stride && fillsOwnRun(Store, *Stride))
      return separateFromOthers(Store, [&](const Event &Other) {
        return Other.Address == Store.Address && Other.Bytes == Store.Bytes;
      });
    if (!Stride || !isFixedIn(Store.Address.substitute(Loop.Rounds->Round, 0),
                              Loop.Rounds, Model))
      return "may write one place in several rounds";
    // A thread that has an item has found its bound to be one or more.
    const std::optional<Poly> &Items =
        threadMapOf(Model.Kernel, Analysis).Axes[0].Bound;
    if (!Stride->asConstant() && Items)
      Stride = Stride->dividedBy(*Items).value_or(*Stride);
    int64_t Apart = leastDistance(*Stride, Store);
    if (Apart < Store.Bytes || !Store.Bytes)
      return "may write one place in several rounds";
    return separateFromOthers(Store, [&](const Event &Other) {
      std::optional<int64_t> Offset =
          (Other.Address - Store.Address).asConstant();
      return Offset && Other.Bytes && *Offset + Other.Bytes <= Apart &&
             Store.Bytes - *Offset <= Apart;
    });
  }

  StringRef unusedAtomic(const Event &E) const {
    const auto *Call = dyn_cast<CallExpr>(E.Code);
    return E.Is == Event::Atomic && Call && standsAlone(Call, Analysis)
               ? libraryCallee(Call)
               : "";
  }

  Refusal readAtomic(const Event &Atomic) {
    StringRef Name = unusedAtomic(Atomic);
    if (!llvm::is_contained({"atomicAdd", "atomicSub", "atomicMin", "atomicMax",
                             "atomicAnd", "atomicOr", "atomicXor"},
                            Name))
      return "has an atomic whose order matters";
    Loop.AddsFloatsAtomically |= !Atomic.Type->isIntegerType();
    return separateFromOthers(Atomic, [&](const Event &Other) {
      return unusedAtomic(Other) == Name;
    });
  }

  /// For `x++`, `x += e` and `x = x + e`, the places that name \p Target.
  std::vector<const Expr *> placesInSum(const Expr *Target) const {
    if (const auto *Count =
            dyn_cast_or_null<UnaryOperator>(writtenParent(Target, Analysis));
        Count && Count->isIncrementDecrementOp() &&
        standsAlone(Count, Analysis) && Target->getType()->isIntegerType())
      return {Target};
    const auto *Update =
        dyn_cast_or_null<BinaryOperator>(writtenParent(Target, Analysis));
    if (!Update || Update->getLHS() != Target || !standsAlone(Update, Analysis))
      return {};
    const auto *Sum =
        dyn_cast<BinaryOperator>(Update->getOpcode() == BO_Assign
                                     ? Update->getRHS()->IgnoreParenImpCasts()
                                     : Update);
    QualType Type = Target->getType();
    if (!Sum || !Type->isBuiltinType() || !isShuffled(Type) ||
        Type->isBooleanType() ||
        (Type->isIntegerType() && !Sum->getRHS()->getType()->isIntegerType()))
      return {};
    if (Sum->getOpcode() == BO_AddAssign || Sum->getOpcode() == BO_SubAssign)
      return Sum == Update ? std::vector{Target} : std::vector<const Expr *>();
    const Expr *Old = Sum->getLHS()->IgnoreParenImpCasts();
    if (Sum->isAdditiveOp() && isSameExpr(Old, Target, Analysis.context()))
      return {Target, Old};
    return {};
  }

  /// Whether \p Place can be written, and means the same, after the loop.
  bool outlivesLoop(const Expr *Place) const {
    return Analysis.isWithin(Place, Code) && Analysis.isPure(Place) &&
           !contains(Place, [&](const Stmt *S) {
             const VarDecl *Variable =
                 isa<DeclRefExpr>(S) ? asVariable(cast<Expr>(S)) : nullptr;
             return Variable && (isDeclaredIn(Variable, Code) ||
                                 (Variable->hasLocalStorage() &&
                                  Analysis.isChangedIn(Variable, Code)));
           });
  }

  /// Makes the target of \p Store a result, if the loop only adds to it.
  bool addSum(const Event &Store) {
    const auto *Target = dyn_cast<Expr>(Store.Code);
    if (!Target || !outlivesLoop(Target))
      return false;
    RowResult Result{Recurrence::Sum, Target->getType()};
    Result.IsInMemory = true;
    for (const Event *Each : Events) {
      const auto *Place = dyn_cast<Expr>(Each->Code);
      if (Each->Is != Event::Store || !Place ||
          !isSameExpr(Place, Target, Analysis.context()))
        continue;
      std::vector<const Expr *> Places = placesInSum(Place);
      if (Places.empty())
        return false;
      llvm::append_range(Result.Places, Places);
    }
    for (const Event *Each : Events)
      if (llvm::is_contained(Result.Places, Each->Code))
        Summed.insert(Each);
    Loop.Results.push_back(std::move(Result));
    return true;
  }

  /// The array or struct that \p Access goes to, if it outlives a round.
  const VarDecl *outerLocalOf(const Event &Access) const {
    const VarDecl *Found = nullptr;
    auto IsOuter = [&](const Atom *Part) {
      if (Part->Is != Atom::Address || !Part->Variable ||
          isDeclaredIn(Part->Variable, Code))
        return false;
      const DeclContext *Owner = Part->Variable->getParentFunctionOrMethod();
      bool Encloses = Owner == Model.Kernel;
      for (const Region *Up = Loop.Rounds; Up; Up = Up->Parent)
        Encloses |= Up->Callee && Up->Callee == Owner;
      Found = Encloses ? Part->Variable : Found;
      return Encloses;
    };
    const Atom *Base = Access.Address.base();
    (void)(Base ? Poly(Base) : Access.Address).reaches(IsOuter);
    return Found;
  }

  static bool mayOverlap(const Event &A, const Event &B) {
    std::optional<int64_t> Offset = (B.Address - A.Address).asConstant();
    return !Offset || !A.Bytes || !B.Bytes ||
           (*Offset < A.Bytes && -*Offset < B.Bytes);
  }

  /// Whether the same round is sure to have stored all that \p Load reads.
  bool isFresh(const Event &Load) const {
    return llvm::any_of(Events, [&](const Event *Store) {
      std::optional<int64_t> Offset =
          (Load.Address - Store->Address).asConstant();
      return Store < &Load && Store->Is == Event::Store && Offset &&
             *Offset >= 0 && Load.Bytes &&
             *Offset + Load.Bytes <= Store->Bytes &&
             isInside(Load.Within, Store->Within);
    });
  }

  /// Whether \p E may go to a local array, and does not say to which.
  static bool isUntraced(const Event &E) {
    const Atom *Base = E.Address.base();
    return (E.Space == MemorySpace::Local || E.Space == MemorySpace::Unknown) &&
           !(Base && Base->Is == Atom::Address);
  }

  Refusal readLocalStore(const Event &Store) {
    if (isUntraced(Store))
      return "stores through a pointer that is not followed";
    const VarDecl *Variable = outerLocalOf(Store);
    if (!Variable || llvm::is_contained(Loop.Scalars, Variable))
      return std::nullopt;
    auto Shares = [&](const Event &Other) {
      return Other.isAccess() && outerLocalOf(Other) == Variable &&
             mayOverlap(Store, Other);
    };
    bool HasAlias = Model.passesOn(
        [&](const Poly &Value) { return Value.has(Store.Address.base()); });
    bool IsScratch = llvm::none_of(Model.Events, [&](const Event &Other) {
      if (HasAlias && Other.Is == Event::Load && isUntraced(Other))
        return true;
      // A function that is not followed may read what it is handed.
      if (!Other.isAccess())
        return llvm::any_of(Other.Arguments, [&](const Poly &Argument) {
          return Argument.base() && Argument.base()->Variable == Variable;
        });
      return (Other.Is == Event::Load || !Other.Bytes) && Shares(Other) &&
             !(Other.isIn(Loop.Rounds) && isFresh(Other));
    });
    if (IsScratch)
      return std::nullopt;
    RowResult Result{Recurrence::Sum, Store.Type};
    std::vector<const Event *> Sharing;
    nameLocalSum(Result, Store, Variable);
    llvm::copy_if(Events, std::back_inserter(Sharing), [&](const Event *Other) {
      return Result.Elements ? outerLocalOf(*Other) == Variable
                             : Shares(*Other);
    });
    for (const Event *Each : Sharing)
      if (Each->Is == Event::Store && isa<Expr>(Each->Code))
        llvm::append_range(Result.Places, placesInSum(cast<Expr>(Each->Code)));
    if (Result.Name.empty() || !llvm::all_of(Sharing, [&](const Event *Each) {
          return llvm::is_contained(Result.Places, Each->Code) &&
                 Analysis.context().hasSameUnqualifiedType(Each->Type,
                                                           Store.Type) &&
                 (Result.Elements || Each->Address == Store.Address);
        }))
      return carries(Variable);
    Summed.insert_range(Sharing);
    Loop.Results.push_back(std::move(Result));
    return std::nullopt;
  }

  /// Leaves the name empty if the loop's function has none for it.
  void nameLocalSum(RowResult &Result, const Event &Store,
                    const VarDecl *Variable) const {
    const ASTContext &Context = Analysis.context();
    if (!Store.Address.base() ||
        Variable->getParentFunctionOrMethod() != Analysis.functionOf(Code))
      return;
    std::string Name = Variable->getNameAsString();
    QualType Type = Variable->getType();
    std::optional<int64_t> Offset =
        (Store.Address - Poly(Store.Address.base())).asConstant();
    const ConstantArrayType *Array = Context.getAsConstantArrayType(Type);
    if (Array && Array->getZExtSize() <= MaxSums &&
        Context.hasSameUnqualifiedType(Array->getElementType(), Store.Type) &&
        (!Offset || llvm::any_of(Events, [&](const Event *Other) {
          return Other->isAccess() && outerLocalOf(*Other) == Variable &&
                 !(Other->Address - Store.Address).asConstant();
        }))) {
      Result.Name = Name;
      Result.Elements = Array->getZExtSize();
      return;
    }
    while (Offset && !Context.hasSameUnqualifiedType(Type, Store.Type))
      if (!enterPart(Type, *Offset, Name))
        return;
    if (Offset == 0)
      Result.Name = Name;
  }

  /// Moves on to the element or field that holds the byte \p Offset.
  bool enterPart(QualType &Type, int64_t &Offset, std::string &Name) const {
    const ASTContext &Context = Analysis.context();
    auto SizeOf = [&](QualType Part) {
      return Context.getTypeSizeInChars(Part).getQuantity();
    };
    if (const ConstantArrayType *Array = Context.getAsConstantArrayType(Type)) {
      Type = Array->getElementType();
      Name += "[" + std::to_string(Offset / SizeOf(Type)) + "]";
      Offset %= SizeOf(Type);
      return true;
    }
    const RecordDecl *Record = Type->getAsRecordDecl();
    if (!Record || Record->isUnion())
      return false;
    for (const FieldDecl *Field : Record->fields()) {
      int64_t Start = Context.getFieldOffset(Field) / 8;
      if (Start <= Offset && Offset < Start + SizeOf(Field->getType())) {
        Type = Field->getType();
        Name += "." + Field->getNameAsString();
        Offset -= Start;
        return Field->getAccess() == AS_public && Field->getIdentifier() &&
               !Field->isBitField();
      }
    }
    return false;
  }

  bool walksRow(const Event &E) const {
    if (!E.isAccess() || E.Space == MemorySpace::Local ||
        !E.Address.dependsOn(depends::OnThreadIdx | depends::OnBlockIdx))
      return false;
    std::optional<Poly> Stride = E.Address.strideIn(Loop.Rounds->Round);
    int64_t Bytes = Stride ? Stride->asConstant().value_or(0) : 0;
    return Bytes && std::abs(Bytes) <= MaxRowStride;
  }

  RowLoop &Loop;
  const Stmt *Code;
  const KernelModel &Model;
  DeviceAnalysis &Analysis;
  std::vector<const Event *> Events;
  /// The accesses that belong to results.
  llvm::SmallPtrSet<const Event *, 8> Summed;
};

} // namespace

Refusal describeRowMemory(RowLoop &Loop, const KernelModel &Model,
                          DeviceAnalysis &Analysis) {
  return RowMemoryReader(Loop, Model, Analysis).read();
}

} // namespace warplint
