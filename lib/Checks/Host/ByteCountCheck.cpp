#include "Analysis/KernelModel.h"
#include "Analysis/LaunchSites.h"
#include "Analysis/ValueSources.h"
#include "Checks/Check.h"
#include "Checks/Host/HostCode.h"
#include "Edit/Operands.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

enum class Action { None, Allocate, Copy, Fill };

Action actionOf(const CallExpr *Call) {
  if (allocatedBy(Call))
    return Action::Allocate;
  return llvm::StringSwitch<Action>(libraryCallee(Call))
      .Cases({"cudaMemcpy", "cudaMemcpyAsync"}, Action::Copy)
      .Cases({"cudaMemset", "cudaMemsetAsync"}, Action::Fill)
      .Default(Action::None);
}

/// One buffer of a call that takes a number of bytes.
struct Sized {
  const CallExpr *Call;
  Action Does;
  const Expr *Pointer, *Size;
  QualType Element;
  /// Zero if the element's size is not known.
  int64_t ElementBytes;
};

const UnaryExprOrTypeTraitExpr *asSizeof(const Expr *E) {
  const auto *Trait = dyn_cast<UnaryExprOrTypeTraitExpr>(E);
  return Trait && Trait->getKind() == UETT_SizeOf ? Trait : nullptr;
}

/// Finds a call of the runtime that takes bytes, and is given elements.
class ByteCountCheck : public Check {
public:
  using Check::Check;

private:
  void inspect(const BoundNodes &) override {
    llvm::MapVector<const ValueDecl *, std::vector<Sized>> ByBuffer;
    for (const CallExpr *Call : analysis().shared<HostCalls>().all()) {
      if (Call->containsErrors() || inspectVariables(Call) ||
          inspectCounts(Call))
        continue;
      SmallVector<Sized, 2> Buffers = buffersOf(Call);
      if (Buffers.empty() || inspectFill(Buffers[0]) || inspectSizeof(Buffers))
        continue;
      for (const Sized &Each : Buffers)
        if (const ValueDecl *Name = nameOf(Each.Pointer))
          ByBuffer[Name].push_back(Each);
    }
    for (const auto &[Name, Calls] : ByBuffer)
      inspectBuffer(Name, Calls);
    for (const LaunchSite *Site : allLaunchSites(analysis()))
      inspectSharedBytes(*Site);
  }

  void inspectSharedBytes(const LaunchSite &Site) {
    // The trace of a known size shows the thread that leaves the array.
    if (!Site.SharedBytes || Site.SharedValue.asConstant() ||
        !Site.Kernel->getBody() || !sizeofsIn(Site.SharedBytes).empty())
      return;
    for (const Event &E : modelOf(Site.Kernel, analysis()).Events)
      if (E.Bytes > 1 && cellsReachedBy(E, Site) == Site.SharedValue) {
        report(Site.SharedBytes, Severity::Warning,
               llvm::formatv(
                   "{0} counts the elements of '{1}', but a launch takes "
                   "bytes of shared memory, so it gives 1/{2} of them",
                   quote(Site.SharedBytes),
                   E.Address.base()->Variable->getName(), E.Bytes))
            .atMacroUse()
            .related(E.Code->getBeginLoc(), "the kernel uses them here")
            .advise("multiply by the size of the element");
        return;
      }
  }

  /// How many cells of dynamic shared memory \p E may reach: one for each
  /// thread, or as many as a test of its index allows.
  std::optional<Poly> cellsReachedBy(const Event &E,
                                     const LaunchSite &Site) const {
    const Atom *Base =
        E.Space == MemorySpace::Shared ? E.Address.base() : nullptr;
    if (!Base || !Base->Variable || !Base->Variable->hasExternalStorage())
      return std::nullopt;
    std::optional<Poly> Index = (E.Address - Poly(Base)).dividedBy(E.Bytes);
    std::vector<Poly> Conditions = E.conditions();
    if (Conditions.empty() &&
        Index == Poly(modelOf(Site.Kernel, analysis()).threadIdx(0)))
      return Site.BlockExtents[0].Value;
    const Atom *Test =
        Conditions.size() == 1 ? Conditions[0].asAtom() : nullptr;
    return Test && Test->Is == Atom::Less && Index == Test->Operands[0]
               ? Site.translate(Test->Operands[1])
               : std::nullopt;
  }

  /// A call on a variable that is smaller than the size that it is given.
  bool inspectVariables(const CallExpr *Call) {
    StringRef Name = libraryCallee(Call);
    Name.consume_back("Async");
    if (!llvm::is_contained({"cudaMemset", "cudaMemcpy", "cudaMemcpyToSymbol",
                             "cudaMemcpyFromSymbol"},
                            Name) ||
        Call->getNumArgs() < 3 ||
        !analysis().controllingConditions(Call).empty())
      return false;
    std::optional<int64_t> Bytes = constantValue(Call->getArg(2), context());
    for (unsigned Index : {0, 1}) {
      const Expr *Given = Call->getArg(Index)->IgnoreParenCasts();
      const auto *Address = dyn_cast<UnaryOperator>(Given);
      bool IsAddress = Address && Address->getOpcode() == UO_AddrOf;
      const VarDecl *Whole =
          asVariable(IsAddress ? Address->getSubExpr() : Given);
      bool IsSymbol = Name.ends_with(Index ? "FromSymbol" : "ToSymbol");
      if (!Whole || Whole->getType()->isReferenceType() ||
          Whole->isInvalidDecl() ||
          !(IsAddress || Whole->getType()->isArrayType() ||
            (IsSymbol && (Whole->hasAttr<CUDAConstantAttr>() ||
                          Whole->hasAttr<CUDADeviceAttr>()))))
        continue;
      int64_t Room = bytesOf(Whole->getType());
      bool IsPointer = Whole->getType()->isPointerType();
      if (!Room || !(Bytes ? *Bytes > Room
                           : IsPointer && asBinary(Call->getArg(2), BO_Mul)))
        continue;
      report(Call, Severity::Warning,
             IsPointer
                 ? llvm::formatv("this is given the pointer '{0}' itself, "
                                 "which has {1} bytes, for {2}",
                                 Whole->getName(), Room, quote(Call->getArg(2)))
                       .str()
                 : llvm::formatv("this covers {0} bytes, but '{1}' has {2}",
                                 Bytes.value_or(0), Whole->getName(), Room)
                       .str())
          .atMacroUse()
          .related(Whole->getLocation(), "it is declared here")
          .advise(IsPointer ? "pass what it points to"
                            : "give no more than its size");
      return true;
    }
    return false;
  }

  /// A size that the call's own arguments show to be a number of elements.
  bool inspectCounts(const CallExpr *Call) {
    StringRef Name = libraryCallee(Call);
    Name.consume_back("Async");
    bool IsFlat = llvm::is_contained(
        {"cudaMemcpy", "cudaMemcpyToSymbol", "cudaMemcpyFromSymbol"}, Name);
    unsigned SizeIndex = IsFlat ? 2 : 4;
    if ((!IsFlat && Name != "cudaMemcpy2D") || Call->getNumArgs() <= SizeIndex)
      return false;
    for (unsigned Index : {0U, IsFlat ? 1U : 2U}) {
      Sized Of =
          sized(Call, Action::Copy, Call->getArg(Index)->IgnoreParenCasts(),
                Call->getArg(SizeIndex));
      if (Of.ElementBytes < 2)
        continue;
      Poly Bytes = bytesIn(Of);
      if (!countsElements(Of, Bytes))
        continue;
      const Expr *Pitch = Call->getArg(Index + 1);
      if (IsFlat ? isLengthOf(Of)
                 : Bytes * Of.ElementBytes ==
                       hostValueOf(Pitch, Call, analysis())) {
        reportElements(Of, nullptr);
        return true;
      }
    }
    return false;
  }

  /// `v.size()` for `v.data()`, or the length of an array.
  bool isLengthOf(const Sized &Of) const {
    if (const auto *Array =
            context().getAsConstantArrayType(Of.Pointer->getType()))
      return constantValue(Of.Size, context()) ==
             int64_t(context().getConstantArrayElementCount(Array));
    auto ObjectOf = [](const Expr *E, StringRef Method) -> const Expr * {
      const auto *Call = dyn_cast<CXXMemberCallExpr>(E->IgnoreParenCasts());
      return Call && libraryCallee(Call) == Method
                 ? Call->getImplicitObjectArgument()
                 : nullptr;
    };
    return isSameExpr(ObjectOf(Of.Pointer, "data"), ObjectOf(Of.Size, "size"),
                      context());
  }

  Sized sized(const CallExpr *Call, Action Does, const Expr *Pointer,
              const Expr *Size) const {
    QualType Element = Pointer->getType()->isArrayType()
                           ? context().getBaseElementType(Pointer->getType())
                           : Pointer->getType()->getPointeeType();
    return {Call, Does, Pointer, Size, Element, bytesOf(Element)};
  }

  SmallVector<Sized, 2> buffersOf(const CallExpr *Call) const {
    Action Does = actionOf(Call);
    unsigned SizeIndex = Does == Action::Allocate ? 1 : 2;
    if (Does == Action::None || Call->getNumArgs() <= SizeIndex)
      return {};
    SmallVector<Sized, 2> Buffers;
    for (unsigned Index = 0; Index <= (Does == Action::Copy); ++Index) {
      const Expr *Pointer = Does == Action::Allocate
                                ? allocatedBy(Call)
                                : Call->getArg(Index)->IgnoreParenCasts();
      Buffers.push_back(sized(Call, Does, Pointer, Call->getArg(SizeIndex)));
    }
    return Buffers;
  }

  int64_t bytesOf(QualType Type) const {
    if (Type.isNull() || Type->isIncompleteType() || !Type->isObjectType() ||
        !Type->isConstantSizeType() ||
        (Type->getAsRecordDecl() && Type->getAsRecordDecl()->isInvalidDecl()))
      return 0;
    return context().getTypeSizeInChars(Type).getQuantity();
  }

  static const ValueDecl *nameOf(const Expr *Pointer) {
    const auto *Member = dyn_cast<MemberExpr>(Pointer);
    return Member ? Member->getMemberDecl() : asVariable(Pointer);
  }

  /// The `sizeof`s that \p Size is computed from.
  SmallVector<const UnaryExprOrTypeTraitExpr *> sizeofsIn(const Expr *Size) {
    SmallVector<const UnaryExprOrTypeTraitExpr *> Found;
    walkSources(Size, analysis(), [&](const Expr *E) {
      if (asSizeof(E))
        Found.push_back(asSizeof(E));
      return true;
    });
    return Found;
  }

  Poly bytesIn(const Sized &Of) const {
    return hostValueOf(Of.Size, Of.Call, analysis());
  }

  bool inspectFill(const Sized &Fill) {
    if (Fill.Does != Action::Fill)
      return false;
    const Expr *Value = Fill.Call->getArg(1);
    if (constantValue(Fill.Size, context()) == 0 && !sizeofsIn(Value).empty()) {
      FixBuilder Fix = startFix(Value);
      Fix.replace(Value->getSourceRange(), Fix.text(Fill.Size));
      Fix.replace(Fill.Size->getSourceRange(), Fix.text(Value));
      Fix.unsafeUnless("the buffer is meant to be cleared");
      report(Fill.Call, Severity::Warning,
             "this sets no byte, since the value comes before the size")
          .advise("swap the last two arguments")
          .fix(std::move(Fix));
      return true;
    }
    const Expr *Written = Value->IgnoreParenCasts();
    std::optional<long double> Meant = numericValue(Written, context());
    if (!Meant || *Meant == 0 || Fill.ElementBytes < 2 ||
        !Fill.Element->isArithmeticType() ||
        ((Fill.Element->isIntegerType() ||
          Written->getType()->isIntegerType()) &&
         repeatsOneByte(*Meant, Fill)))
      return false;
    // A pattern such as 0x7f, or -1 for NaN, is chosen as a byte.
    bool IsReal = Fill.Element->isRealFloatingType();
    bool IsByte = Written->getType()->isIntegerType() && *Meant >= -128 &&
                  *Meant <= UINT8_MAX;
    if (IsByte && *Meant != 1)
      return false;
    Report &Found =
        report(Fill.Call, Severity::Warning,
               llvm::formatv("this sets each byte, so the elements of {0} do "
                             "not become {1}",
                             quote(Fill.Pointer), quote(Written)))
            .advise("fill the buffer with a kernel or 'thrust::fill'");
    if (IsByte && !IsReal)
      Found.lower("that is right if they only have to differ from zero");
    return true;
  }

  /// Whether an element that holds \p Meant has the same in all its bytes.
  static bool repeatsOneByte(long double Meant, const Sized &Fill) {
    if (Fill.ElementBytes > 8 || Meant < INT64_MIN || Meant > UINT64_MAX)
      return false;
    uint64_t Bits = Meant < 0 ? uint64_t(int64_t(Meant)) : uint64_t(Meant);
    // A pattern of four bytes is written for wider elements too.
    return llvm::APInt(64, Bits)
        .trunc(8 * std::min<int64_t>(Fill.ElementBytes, 4))
        .isSplat(8);
  }

  /// `n * sizeof(float)` for doubles, and the size of a pointer for that of
  /// what it points to.
  bool inspectSizeof(ArrayRef<Sized> Buffers) {
    const Sized &To = Buffers.front();
    auto Sizeofs = sizeofsIn(To.Size);
    // A workspace may hold arrays of other types after its first.
    if (To.Does == Action::Fill && asBinary(To.Pointer, BO_Add))
      return false;
    if (Sizeofs.size() != 1 || Buffers.back().ElementBytes != To.ElementBytes)
      return false;
    QualType Counted = Sizeofs[0]->getTypeOfArgument();
    int64_t CountedBytes = bytesOf(Counted);
    if (!CountedBytes || CountedBytes >= To.ElementBytes ||
        !((CountedBytes > 1 && Counted->isArithmeticType() &&
           To.Element->isScalarType()) ||
          context().hasSameUnqualifiedType(
              Counted, context().getPointerType(To.Element))))
      return false;
    Poly Bytes = bytesIn(To);
    if (Bytes.dividedBy(To.ElementBytes) && !isPlainCount(To.Size, Sizeofs[0]))
      return false;
    FixBuilder Fix = startFix(To.Size);
    if (!analysis().isWithin(Sizeofs[0], To.Size))
      Fix.giveUp("other code may use the same size");
    Fix.replace(Sizeofs[0]->getSourceRange(), elementSize(To, Fix));
    Fix.unsafeUnless("the rest of the size counts elements");
    report(To.Call, Severity::Warning,
           llvm::formatv("{0} is {1} bytes, but an element of {2} has {3}",
                         quote(Sizeofs[0]), CountedBytes, quote(To.Pointer),
                         To.ElementBytes))
        .advise("multiply by the size of the element")
        .fix(std::move(Fix));
    return true;
  }

  /// `N * sizeof(T)`, with no literal factor that could make up for the type.
  bool isPlainCount(const Expr *Size, const Expr *Sizeof) const {
    std::optional<Binary> Product = asBinary(Size, BO_Mul);
    if (!Product)
      return false;
    const Expr *Left = Product->Left->IgnoreParenImpCasts(),
               *Right = Product->Right->IgnoreParenImpCasts();
    const Expr *Count = Left == Sizeof    ? Right
                        : Right == Sizeof ? Left
                                          : nullptr;
    return Count && constantValue(Count, context()) > 8 && !asBinary(Count);
  }

  static std::string elementSize(const Sized &Of, FixBuilder &Fix) {
    std::string Stars = "*";
    for (const ArrayType *Rows = Of.Pointer->getType()->getAsArrayTypeUnsafe();
         Rows && (Rows = Rows->getElementType()->getAsArrayTypeUnsafe());)
      Stars += '*';
    return "sizeof(" + Stars + Fix.operand(Of.Pointer, Precedence::Unary) + ")";
  }

  /// A size means the same in two places if its locals never change.
  bool isSteady(const Poly &Bytes) const {
    return !Bytes.reaches([&](const Atom *Part) {
      return Part->Variable && Part->Variable->getType()->isIntegerType() &&
             Part->Variable->hasLocalStorage() &&
             analysis().isEverChanged(Part->Variable);
    });
  }

  void inspectBuffer(const ValueDecl *Name, ArrayRef<Sized> Calls) {
    auto Allocates = [](const Sized &Each) {
      return Each.Does == Action::Allocate;
    };
    const Sized *Allocation = llvm::find_if(Calls, Allocates);
    if (Allocation == Calls.end())
      return inspectUses(Calls);
    if (llvm::count_if(Calls, Allocates) != 1 || Allocation->ElementBytes < 2)
      return;
    Poly Allocated = bytesIn(*Allocation);
    if (!isSteady(Allocated) || Allocated == 0)
      return;
    for (const Sized &Use : Calls) {
      if (&Use == Allocation)
        continue;
      Poly Used = bytesIn(Use);
      if (Used * Use.ElementBytes == Allocated && countsElements(Use, Used)) {
        reportElements(Use, Allocation->Call);
      } else if (Allocated * Use.ElementBytes == Used &&
                 countsElements(*Allocation, Allocated)) {
        return reportElements(*Allocation, Use.Call);
      } else if (exceeds(Used, Allocated) && hasOneValue(Name) &&
                 Reported.insert(Use.Call).second) {
        report(Use.Call, Severity::Warning,
               llvm::formatv("{0} is more than the {1} that {2} is given, so "
                             "the call fails or reaches past the buffer",
                             quote(Use.Size), quote(Allocation->Size),
                             quote(Use.Pointer)))
            .related(Allocation->Call->getBeginLoc(), "it is allocated here")
            .advise("use one size for the allocation and for this call");
      }
    }
  }

  /// Without an allocation, the first call that counts bytes stands for it.
  void inspectUses(ArrayRef<Sized> Calls) {
    const Sized *Full = llvm::find_if(Calls, [&](const Sized &Each) {
      return !sizeofsIn(Each.Size).empty();
    });
    if (Full == Calls.end() || Full->ElementBytes < 2)
      return;
    Poly Whole = bytesIn(*Full);
    if (!isSteady(Whole))
      return;
    for (const Sized &Use : Calls)
      if (Poly Used = bytesIn(Use);
          Used * Use.ElementBytes == Whole && countsElements(Use, Used))
        reportElements(Use, Full->Call);
  }

  /// A short literal may well be meant as bytes, and so may `n * 4`.
  bool countsElements(const Sized &Of, const Poly &Bytes) {
    std::optional<Binary> Product = asBinary(Of.Size, BO_Mul);
    bool SpellsSize =
        Product && isa<IntegerLiteral>(Product->Right->IgnoreParenImpCasts()) &&
        constantValue(Product->Right, context()) == Of.ElementBytes;
    return sizeofsIn(Of.Size).empty() && !SpellsSize &&
           Bytes.asConstant().value_or(INT64_MAX) > 16;
  }

  /// Whether \p Used is a larger multiple of the same sizes.
  static bool exceeds(const Poly &Used, const Poly &Allocated) {
    if (Used.terms().empty())
      return false;
    int64_t Large = Used.terms().back().Factor,
            Small = Allocated.terms().back().Factor;
    return Small > 0 && Large > Small && Large <= INT32_MAX &&
           Used * Small == Allocated * Large;
  }

  /// Whether only the allocation sets the pointer \p Name.
  bool hasOneValue(const ValueDecl *Name) const {
    const auto *Variable = dyn_cast<VarDecl>(Name);
    return Variable && !isa<ParmVarDecl>(Variable) &&
           llvm::count_if(analysis().usesOf(Variable), [&](const Expr *Use) {
             const auto *Cast =
                 dyn_cast_or_null<ImplicitCastExpr>(analysis().parentOf(Use));
             return !Cast || Cast->getCastKind() != CK_LValueToRValue;
           }) == 1;
  }

  /// \p Full gives the whole size in bytes, and may be null.
  void reportElements(const Sized &Short, const CallExpr *Full) {
    if (!Reported.insert(Short.Call).second)
      return;
    FixBuilder Fix = startFix(Short.Size);
    Fix.replaceExpr(Short.Size->IgnoreImpCasts(),
                    Fix.operand(Short.Size, Precedence::Multiplicative) +
                        " * " + elementSize(Short, Fix),
                    Precedence::Multiplicative);
    Fix.unsafeUnless("all of the buffer is meant");
    Report &Found =
        report(Short.Call, Severity::Warning,
               llvm::formatv("{0} counts the elements of {1}, but '{2}' takes "
                             "bytes, so it covers 1/{3} of them",
                             quote(Short.Size), quote(Short.Pointer),
                             libraryCallee(Short.Call), Short.ElementBytes))
            .advise("multiply by the size of the element")
            .fix(std::move(Fix));
    if (Full)
      Found.related(Full->getBeginLoc(), "the whole size is given here");
  }

  llvm::DenseSet<const CallExpr *> Reported;
};

RegisterCheck<ByteCountCheck> Entry({"cuda-byte-count", CheckKind::Correctness,
                                     CheckSide::Host});

} // namespace
} // namespace warplint
