// Atomics into a small table go to a copy in shared memory, which each block
// adds to the table once.

#include "Edit/NameLookup.h"
#include "Edit/Operands.h"
#include "Rewrites/AtomicSums.h"

using namespace clang;

namespace warplint {
namespace {

constexpr int64_t MaxTableBytes = 32768;

/// The most that \p Value can be, if its atoms say so. \p IsNatural is cleared
/// unless it also cannot be negative.
std::optional<int64_t> largest(const Poly &Value, const Shape &Block,
                               bool &IsNatural, unsigned Depth = 0);

std::optional<int64_t> largest(const Atom &Part, const Shape &Block,
                               bool &IsNatural, unsigned Depth) {
  if (Part.Is == Atom::Builtin &&
      Part.Launch.Which == LaunchVariable::ThreadIdx) {
    unsigned Threads = Block.Extent[Part.Launch.Axis];
    return (Threads ? Threads : MaxBlockThreads) - 1;
  }
  std::optional<int64_t> Right =
      Part.Operands.size() > 1 ? Part.Operands[1].asConstant() : std::nullopt;
  if (Part.Is == Atom::BitAnd && Right >= 0)
    return Right;
  if (Part.Is == Atom::Remainder) {
    std::optional<int64_t> Left =
        largest(Part.Operands[0], Block, IsNatural, Depth + 1);
    IsNatural &= Left.has_value();
    return Right > 0 ? *Right - 1 : Left;
  }
  // The rest only suggests a size.
  IsNatural = false;
  if (Part.Is == Atom::Load || Part.Is == Atom::Function) {
    const auto *Read = dyn_cast_or_null<Expr>(Part.Code);
    return Read && Read->getType()->isCharType() ? std::optional<int64_t>(255)
                                                 : std::nullopt;
  }
  if (Part.Is != Atom::Min && Part.Is != Atom::Max && Part.Is != Atom::Select)
    return std::nullopt;
  std::optional<int64_t> Most;
  for (const Poly &Choice :
       llvm::drop_begin(Part.Operands, Part.Is == Atom::Select))
    Most = std::max(Most, largest(Choice, Block, IsNatural, Depth + 1));
  return Most > 0 ? Most : std::nullopt;
}

std::optional<int64_t> largest(const Poly &Value, const Shape &Block,
                               bool &IsNatural, unsigned Depth) {
  int64_t Sum = 0;
  for (const Poly::Term &T : Value.terms()) {
    std::optional<int64_t> Factor = 1;
    if (!T.Atoms.empty())
      Factor = T.Atoms.size() == 1 && Depth < 8
                   ? largest(*T.Atoms[0], Block, IsNatural, Depth)
                   : std::nullopt;
    if (!Factor || T.Factor < 0 || T.Factor > MaxTableBytes ||
        *Factor > MaxTableBytes)
      return std::nullopt;
    Sum += T.Factor * *Factor;
  }
  return Sum;
}

/// The terms of \p Index that say where a block's part of a table starts.
Poly blockPartOf(const Poly &Index) {
  Poly Part;
  for (const Poly::Term &T : Index.terms()) {
    Poly Product = T.Factor;
    for (const Atom *Factor : T.Atoms)
      Product = Product * Poly(Factor);
    if (T.Factor > 0 && Product.dependsOn(depends::OnBlockIdx) &&
        !Product.dependsOn(depends::OnThreadIdx) &&
        llvm::all_of(T.Atoms, [](const Atom *Factor) {
          return Factor->Is == Atom::Builtin ||
                 (Factor->Is == Atom::Input &&
                  Factor->Variable->getType()->isIntegerType());
        }))
      Part = Part + Product;
  }
  return Part;
}

/// " + (size_t)blockIdx.y * bins" and so on.
std::string spellOffset(const Poly &Offset) {
  std::string Text;
  for (const Poly::Term &T : Offset.terms()) {
    SmallVector<std::string> Factors;
    for (const Atom *Factor : T.Atoms)
      Factors.push_back(Factor->Variable ? Factor->Variable->getNameAsString()
                                         : nameOf(Factor->Launch));
    if (T.Factor != 1)
      Factors.push_back(std::to_string(T.Factor));
    Text += Factors.size() > 1 ? " + (size_t)" : " + ";
    Text += llvm::join(Factors, " * ");
  }
  return Text;
}

/// Whether a macro or a named constant bounds the address.
bool restsOnNamedSize(const Event *Sum) {
  return Sum->Address.reaches([](const Atom *Part) {
    const auto *Bound = dyn_cast_or_null<BinaryOperator>(Part->Code);
    return Bound && (Part->Is == Atom::BitAnd || Part->Is == Atom::Remainder) &&
           Part->Operands[1].asConstant() &&
           contains(Bound->getRHS(), [](const Stmt *S) {
             return isa<DeclRefExpr>(S) || S->getBeginLoc().isMacroID();
           });
  });
}

class PrivateTableRewrite : public AtomicRewrite {
public:
  explicit PrivateTableRewrite(const RewriteTarget &Target)
      : AtomicRewrite(Target) {}

  Refusal checkLegality() override {
    Refusal Why = findTables();
    std::vector<std::unique_ptr<PrivateTableRewrite>> Others;
    bool SuitsAll = !Why;
    for (const FunctionDecl *Instance : instancesOf(Kernel, Analysis)) {
      if (Instance == Kernel)
        continue;
      auto Other =
          std::make_unique<PrivateTableRewrite>(RewriteTarget{Instance, Unit});
      if (Other->findTables())
        SuitsAll = false;
      else
        Others.push_back(std::move(Other));
    }
    if (!Why && !SuitsAll)
      findBranch();
    for (std::unique_ptr<PrivateTableRewrite> &Other : Others) {
      if (SuitsAll) {
        addSkippedSums(*Other);
      } else if (Why) {
        Other->findBranch();
        if (Other->isSkippedBy(Kernel)) {
          Leader = std::move(Other);
          return std::nullopt;
        }
      }
    }
    return Why;
  }

  std::vector<Variant> variants() override {
    if (Leader)
      return Leader->variants();
    std::string Names = llvm::join(
        llvm::map_range(Tables,
                        [](const Table &T) { return "'" + T.Start + "'"; }),
        " and ");
    std::vector<Variant> All;
    for (int64_t Guess : {256, 1024, 4096, 8192}) {
      int64_t Most = 0, Bytes = 0;
      for (const Table &Each : Tables) {
        Most = std::max(Most, Each.Entries.value_or(Guess));
        Bytes += Each.Entries.value_or(Guess) * Each.First->Bytes;
      }
      std::string Key = llvm::formatv("entries={0}", Most);
      if (Bytes <= MaxTableBytes && (All.empty() || All.back().Key != Key))
        All.push_back(
            {Key,
             llvm::formatv(
                 "add to a copy of {0} entries of {1} in shared memory", Most,
                 Names),
             {Guess}});
    }
    return All;
  }

  void edit(const Variant &Chosen, FixBuilder &Fix) override {
    if (Leader)
      return Leader->edit(Chosen, Fix);
    auto [Rank, Count] = rankAndCount(Fix);
    std::string Cell = Fix.freshName("entry"), Head, Tail = "__syncthreads();";
    CodeText Text(Unit, Fix);
    for (const Table &Each : Tables) {
      int64_t Size = Each.Entries.value_or(Chosen.Values[0]);
      std::string Name = Each.Start, Stem = Name;
      llvm::replace(Stem, '.', '_');
      std::string Copy = Fix.freshName(Stem + "_block");
      if (Each.HasWindow) {
        std::string Window = Fix.freshName(Stem + "_part");
        if (Each.NeedsCast)
          Name = llvm::formatv("({0} *){1}", elementOf(Each, Fix), Name);
        Head +=
            llvm::formatv("{0} *const {1} = {2}{3};\n", elementOf(Each, Fix),
                          Window, Name, spellOffset(Each.Offset));
        Name = Window;
      }
      redirect(Each, Name, Copy, Size, Text, Fix);
      std::string Loop =
          llvm::formatv("for (unsigned {0} = {1}; {0} < {2}; {0} += {3})\n{4}",
                        Cell, Rank, Size, Count, Fix.indentStep());
      Head += llvm::formatv("// The block adds to its own copy of {0}, and to "
                            "{0} once at the end.\n"
                            "__shared__ {1} {2}[{3}];\n{4}{2}[{5}] = 0;\n",
                            Name, elementOf(Each, Fix), Copy, Size, Loop, Cell);
      Tail += llvm::formatv(
          "\n{0}if ({1}[{2}] != 0) atomicAdd(&{3}[{2}], {1}[{2}]);", Loop, Copy,
          Cell, Name);
      noteOrder(Each.First, Fix);
    }
    Head += "__syncthreads();";
    if (Branch) {
      Text.applyAndEnclose(statementsIn(Branch), Head, Tail, 0);
      discardBranchElsewhere(Fix);
    } else {
      surroundBody(Head, Tail, Text, Fix);
    }
    Apart.require(Kernel, Fix);
  }

private:
  struct Table {
    /// A pointer parameter, a parameter that holds the pointer, or an array in
    /// global memory.
    const VarDecl *Array;
    /// "counts" or "params.counts".
    std::string Start;
    const Event *First;
    std::vector<const Event *> Sums;
    /// How many entries the code seems to use.
    std::optional<int64_t> Entries = 0;
    /// Every index is proved to lie within those, so none needs a test.
    bool AlwaysFits = false;
    /// The copy stands for the entries from Offset on, which get a pointer of
    /// their own.
    bool HasWindow = false;
    Poly Offset = 0;
    /// Start does not point to the type that is added.
    bool NeedsCast = false;
  };

  Refusal findTables() {
    if (!Model.Gap.empty())
      return Model.Gap;
    llvm::SmallPtrSet<const Atom *, 4> Seen;
    for (const Event &Next : Model.Events) {
      if (Next.Is == Event::Atomic && Next.Space == MemorySpace::Shared)
        return "it already adds in shared memory";
      if (Next.Space == MemorySpace::Global && isPlainSum(Next, Model) &&
          Seen.insert(Next.Address.base()).second)
        consider(Next);
    }
    if (Tables.empty())
      return "it has no 'atomicAdd' into a table whose result is unused";
    if (mayFillSharedMemory())
      return "its launches may need all of shared memory";
    return checkCommonEnd();
  }

  void addSkippedSums(const PrivateTableRewrite &Other) {
    for (Table &Own : Tables)
      for (const Table &Each : Other.Tables)
        if (Each.Start == Own.Start)
          addSkipped(Own.Sums, Each.Sums);
  }

  /// What is left of \p S once constants have chosen among its branches.
  const Stmt *takenPartOf(const Stmt *S) const {
    while (const auto *If = dyn_cast_or_null<IfStmt>(S)) {
      std::optional<int64_t> Holds =
          If->getInit() || !If->getCond() ||
                  !If->getCond()->isCXX11ConstantExpr(Context)
              ? std::nullopt
              : constantValue(If->getCond(), Context);
      if (!Holds)
        break;
      S = *Holds ? If->getThen() : If->getElse();
    }
    return S;
  }

  /// Keeps the copies inside a branch that a template's argument chooses, if
  /// other instances take another. Those then get no more shared memory.
  void findBranch() {
    if (contains(body(), llvm::IsaPred<ReturnStmt>))
      return;
    std::vector<const Event *> Own = ownFolds();
    for (auto [Index, S] : llvm::enumerate(body()->body())) {
      Branch = takenPartOf(S);
      BranchIndex = Index;
      auto IsInside = [&](const Event *Sum) {
        return llvm::is_contained(Own, Sum) &&
               Analysis.isWithin(callOf(Sum), Branch);
      };
      if (Branch != S && isa_and_nonnull<CompoundStmt>(Branch) &&
          llvm::all_of(
              Tables,
              [&](auto &T) { return llvm::all_of(T.Sums, IsInside); }) &&
          llvm::any_of(instancesOf(Kernel, Analysis),
                       [&](auto *Each) { return isSkippedBy(Each); })) {
        for (Table &Each : Tables)
          Each.AlwaysFits = false;
        return;
      }
    }
    Branch = nullptr;
  }

  /// A debug build reserves the shared memory of a branch that is merely dead.
  void discardBranchElsewhere(FixBuilder &Fix) const {
    if (llvm::none_of(instancesOf(Kernel, Analysis), [&](auto *Each) {
          return isSkippedBy(Each) &&
                 modelOf(Each, Analysis).usesSharedMemory();
        }))
      return;
    for (const Stmt *S = Analysis.parentOf(Branch); S != body();
         S = Analysis.parentOf(S)) {
      const auto *If = cast<IfStmt>(S);
      if (If->getIfLoc().isMacroID())
        Fix.giveUp("a macro hides a part of the code");
      else if (!If->isConstexpr())
        Fix.replace(If->getIfLoc(), "if constexpr");
    }
  }

  bool isSkippedBy(const FunctionDecl *Instance) const {
    const auto *Body = dyn_cast_or_null<CompoundStmt>(Instance->getBody());
    if (!Branch || !Body || Body->size() != body()->size())
      return false;
    const Stmt *Taken = takenPartOf(Body->body_begin()[BranchIndex]);
    return !Taken || (!isa<IfStmt>(Taken) &&
                      Taken->getBeginLoc() != Branch->getBeginLoc());
  }

  /// "params.counts", if \p E names a field of a parameter in that way.
  std::string pathOf(const Expr *E) const {
    E = E->IgnoreParenImpCasts();
    const auto *Member = dyn_cast<MemberExpr>(E);
    if (!Member) {
      const auto *Whole = dyn_cast_or_null<ParmVarDecl>(asVariable(E));
      return Whole && Whole->getDeclContext() == Kernel
                 ? Whole->getNameAsString()
                 : "";
    }
    std::string Outer = pathOf(Member->getBase());
    return Outer.empty() || Member->isArrow() ||
                   !Member->getMemberDecl()->getIdentifier()
               ? ""
               : Outer + "." + Member->getMemberDecl()->getNameAsString();
  }

  QualType elementType(QualType Array) const {
    const ArrayType *Whole = Context.getAsArrayType(Array);
    return Whole ? Whole->getElementType() : Array->getPointeeType();
  }

  std::string elementOf(const Table &Each, FixBuilder &Fix) const {
    if (Each.NeedsCast || Each.Array->getType()->isRecordType())
      return typeOf(Each.First, Fix);
    std::optional<SpelledType> Name =
        spellType(elementType(Each.Array->getType()), Kernel);
    if (!Name)
      Fix.giveUp("the type of the sum has no name");
    return Name ? Name->Text : "";
  }

  void redirect(const Table &Each, const std::string &Start,
                const std::string &Copy, int64_t Size, CodeText &Text,
                FixBuilder &Fix) const {
    if (Each.AlwaysFits) {
      // The proof may rest on the size of the blocks that were seen.
      if (Size > 1 && !checkLaunchesAreSeen())
        changeLaunches(Fix, Kernel, LaunchChange(), Unit);
      if (llvm::any_of(Each.Sums, restsOnNamedSize))
        Fix.unsafeUnless(
            llvm::formatv("no build gives '{0}' more than {1} entries",
                          Each.Start, Size)
                .str(),
            ConditionKind::OtherBuilds);
      for (const Expr *Use : Analysis.usesOf(Each.Array))
        Text.replace(Use, Copy);
      return;
    }
    for (const Event *Sum : Each.Sums) {
      const CallExpr *Call = callOf(Sum);
      const Expr *Index =
          Each.HasWindow ? nullptr : indexOf(Call->getArg(0), Each.Array);
      std::string Entry =
          Index ? textOf(Index, Text)
                : textOf(Call->getArg(0), Text, Precedence::Additive) + " - " +
                      Start;
      // Two calls let the compiler tell the two memory spaces apart.
      Text.replace(
          Call->getSourceRange(),
          llvm::formatv("(size_t){0} < {1} ? {2}(&{3}[{4}], {5}) : {6}",
                        Index ? textOf(Index, Text, Precedence::Unary)
                              : "(" + Entry + ")",
                        Size, textOf(Call->getCallee(), Text), Copy, Entry,
                        textOf(Call->getArg(1), Text),
                        Text.text(Call, Precedence::Assignment)));
    }
  }

  /// The `i` of `&table[i]` or `table + i`.
  static const Expr *indexOf(const Expr *Address, const VarDecl *Array) {
    // The address may be that of another instance.
    auto IsArray = [&](const Expr *E) {
      return asVariable(E) &&
             asVariable(E)->getLocation() == Array->getLocation();
    };
    Address = Address->IgnoreParenImpCasts();
    if (std::optional<Binary> Offset = asBinary(Address, BO_Add))
      return IsArray(Offset->Left) ? Offset->Right : nullptr;
    const auto *Taken = dyn_cast<UnaryOperator>(Address);
    const auto *Element =
        Taken
            ? dyn_cast<ArraySubscriptExpr>(Taken->getSubExpr()->IgnoreParens())
            : nullptr;
    return Element && IsArray(Element->getBase()) ? Element->getIdx() : nullptr;
  }

  /// Whether the kernel does nothing with the table's address but add there, or
  /// compare it between lanes.
  bool isOnlyAddedTo(const Atom *Base) const {
    auto Shows = [&](const Poly &Value) { return Value.has(Base); };
    return llvm::none_of(Model.Atoms.all(),
                         [&](const Atom &Part) {
                           return Part.Is != Atom::Opaque &&
                                  llvm::any_of(Part.Operands, Shows);
                         }) &&
           llvm::none_of(Model.Events, [&](const Event &E) {
             const auto *Call = dyn_cast<CallExpr>(E.Code);
             return Shows(E.Value) ||
                    (E.Is != Event::Atomic &&
                     llvm::any_of(E.Arguments, Shows) &&
                     !(Call && libraryCallee(Call).starts_with("__match")));
           });
  }

  void consider(const Event &First) {
    const Atom *Base = First.Address.base();
    const VarDecl *Holder = holderOf(Base);
    const VarDecl *Array = Holder || !Base ? Holder : Base->Variable;
    const auto *Field = Holder ? dyn_cast_or_null<Expr>(Base->Code) : nullptr;
    bool IsParameter = Holder ? Field && !pathOf(Field).empty()
                              : Array && Base->Is == Atom::Input;
    if (!Array ||
        (!IsParameter && (!Array->getType()->isArrayType() ||
                          !Array->getDeclContext()->Encloses(Kernel) ||
                          Array->isLocalVarDecl())))
      return;
    Table New{Array, Field ? pathOf(Field) : Array->getNameAsString(), &First};
    QualType Element = elementType(Field ? Field->getType() : Array->getType());
    if (Element.isNull())
      return;
    New.NeedsCast = !Context.hasSameType(Element, First.Type);
    New.Offset = blockPartOf(
        (First.Address - Poly(Base)).dividedBy(First.Bytes).value_or(0));
    New.HasWindow = New.Offset != 0 || Holder || New.NeedsCast ||
                    (IsParameter && Analysis.isEverChanged(Array));
    New.AlwaysFits = IsParameter && !New.HasWindow && isOnlyAddedTo(Base);
    Separation Needed = Apart;
    for (const Event &Next : Model.Events) {
      if (Next.Is != Event::Atomic || Next.Address.base() != Base)
        continue;
      std::optional<Poly> Index =
          (Next.Address - Poly(Base)).dividedBy(First.Bytes);
      if (!Index || !isPlainSum(Next, Model) || !canDelay(Next, Needed) ||
          !Context.hasSameType(Next.Type, First.Type))
        return;
      Index = *Index - New.Offset;
      if (!mayCollide(Next, *Index, New.Offset != 0))
        return;
      New.Sums.push_back(&Next);
      std::optional<int64_t> Last =
          largest(*Index, commonBlockOf(Kernel, Analysis), New.AlwaysFits);
      bool IsSmall =
          New.Entries && Last && (*Last + 1) * First.Bytes <= MaxTableBytes;
      New.Entries = IsSmall ? std::optional(std::max(*New.Entries, *Last + 1))
                            : std::nullopt;
    }
    New.AlwaysFits &= New.Entries.has_value();
    if (const ConstantArrayType *Whole =
            Context.getAsConstantArrayType(Array->getType());
        Whole && !New.HasWindow &&
        int64_t(Whole->getZExtSize()) * First.Bytes <= MaxTableBytes)
      New.Entries = Whole->getZExtSize();
    std::vector<const Event *> Own = ownFolds();
    // A test puts the call into both arms of a choice.
    bool CanTest = llvm::all_of(New.Sums, [&](const Event *Sum) {
      return llvm::is_contained(Own, Sum) &&
             !Analysis.synchronizes(callOf(Sum));
    });
    if (mayBeHiddenIn(body(), Array) || (!New.AlwaysFits && !CanTest))
      return;
    // The compiler drops a test that always holds, until such a size grows.
    New.AlwaysFits &= !CanTest || llvm::none_of(New.Sums, restsOnNamedSize);
    Tables.push_back(std::move(New));
    Apart = std::move(Needed);
  }

  /// Whether a block may add to the entry \p Index of its copy more than once.
  bool mayCollide(const Event &Sum, const Poly &Index, bool HasOffset) const {
    bool Varies = Index.dependsOn(depends::OnThreadIdx | depends::OnMemory |
                                  depends::OnUnknown);
    if (Index.has(Model.blockIdx(0)) || (!Varies && isLeftToOneThread(Sum)))
      return false;
    if (!HasOffset)
      return true;
    // A block's own entry is left to `sum-atomics`.
    if (Index.asConstant() || Index.dependsOn(depends::OnGridDim))
      return false;
    return !Index.has(Model.threadIdx(0)) || Sum.innermostLoop() ||
           (commonBlockOf(Kernel, Analysis).Extent[1] != 1 &&
            !Index.has(Model.threadIdx(1)));
  }

  std::vector<Table> Tables;
  Separation Apart;
  /// The branch that holds the copies, if not the kernel's whole body, and the
  /// place of its `if` there.
  const Stmt *Branch = nullptr;
  size_t BranchIndex = 0;
  /// The instance whose edits lie in a branch that this one skips.
  std::unique_ptr<PrivateTableRewrite> Leader;
};

RegisterRewrite<PrivateTableRewrite>
    Entry("private-table", "a table for each block in shared memory");

} // namespace
} // namespace warplint
