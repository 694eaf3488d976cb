#include "Draft/LaunchDraft.h"
#include "Core/LaunchFile.h"
#include "Draft/Footprint.h"
#include "Draft/KernelSignature.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace warplint {
namespace {

/// Sizes are tried from the largest side down, until a launch keeps to these.
constexpr int64_t LargestSide = 2048, SmallestSide = 4;
constexpr int64_t MaxDraftBytes = 256 << 20;
constexpr int64_t MaxSharedBytes = 48 << 10;
constexpr double MaxRoundsPerThread = 1 << 17, MaxRounds = 1LL << 32;
/// Bounds the time that a draft adds to linting.
constexpr unsigned MaxSteps = 100000;

/// Every size parameter is a side, such as a width, or else a total, which is
/// a side squared. Whatever values that gives, the buffers are sized to match.
class Drafter {
public:
  Drafter(const FunctionDecl *Kernel, DeviceAnalysis &Analysis)
      : Kernel(Kernel), Analysis(Analysis), Draft(signatureOf(Kernel)) {}

  KernelLaunch draft() {
    // A first run shows which axes are used.
    Launch.Grid = Launch.Block = {{1, 1, 1}};
    measure();
    chooseBlock();
    if (tryOut(LargestSide); overruns())
      capCount();
    for (int64_t Side = LargestSide / 2;
         !isAffordable() && Side >= SmallestSide && Steps < MaxSteps; Side /= 2)
      tryOut(Side);
    if (!isAffordable())
      Draft.Todo.push_back("check the sizes: none were found for which the "
                           "kernel is small enough to time");
    if (!Touched.Gap.empty())
      Draft.Todo.push_back("check the buffers' counts: the kernel was not "
                           "followed in full, because " +
                           Touched.Gap);

    Draft.Grid.assign(Launch.Grid.Extent.begin(), Launch.Grid.Extent.end());
    Draft.Block.assign(Launch.Block.Extent.begin(), Launch.Block.Extent.end());
    for (auto [Parameter, Argument] :
         llvm::zip(Kernel->parameters(), Draft.Arguments))
      Argument.IsPointer ? fillBuffer(Parameter, Argument)
                         : fillScalar(Parameter, Argument);
    fillSharedBytes();
    return std::move(Draft);
  }

private:
  void measure() {
    Touched = footprintOf(Kernel, Launch, Analysis);
    // Other sizes would not make it shorter.
    Steps += Touched.IsTooLong ? MaxSteps : Touched.Steps;
  }

  /// Takes a launch site's block, or else the largest usual one that keeps to
  /// the kernel's shared arrays.
  void chooseBlock() {
    for (const CUDAKernelCallExpr *Site : Analysis.launchesOf(Kernel))
      if (Launch.Block = blockOf(Site, Analysis);
          Launch.Block.isKnown() && Launch.Block.size() <= MaxBlockThreads)
        return;
    unsigned Axes = Touched.Axes[2].UsesThread   ? 3
                    : Touched.Axes[1].UsesThread ? 2
                                                 : 1;
    const Shape Usual[] = {{{256, 1, 1}}, {{16, 16, 1}}, {{8, 8, 4}}};
    Launch.Block = Usual[Axes - 1];
    auto Halve = [&] { *llvm::max_element(Launch.Block.Extent) /= 2; };
    while (Launch.Block.size() >
           std::max(launchBound(Kernel).value_or(MaxBlockThreads), 1u))
      Halve();
    Shape Largest = Launch.Block;
    for (; Launch.Block.size() >= WarpSize && Steps < MaxSteps; Halve())
      if (measure(); !overruns(/*OnlyShared=*/true))
        return;
    Launch.Block = Largest;
  }

  bool overruns(bool OnlyShared = false) const {
    return llvm::any_of(Touched.Buffers, [&](const auto &Entry) {
      QualType Type = Entry.first->getType();
      Interval Bytes = Entry.second.Bytes;
      return Type->isConstantArrayType() && !Type->isDependentType() &&
             (!OnlyShared || Entry.first->template hasAttr<CUDASharedAttr>()) &&
             Bytes.isBounded() &&
             Bytes.Max >=
                 Analysis.context().getTypeSizeInChars(Type).getQuantity();
    });
  }

  /// Finds a count, such as a number of dimensions, that an array of fixed size
  /// limits.
  void capCount() {
    for (const ParmVarDecl *Parameter : Kernel->parameters()) {
      if (!Parameter->getType()->isIntegerType() || boundsThreads(Parameter))
        continue;
      auto Fits = [&](int64_t Cap) {
        Caps[Parameter] = Cap;
        return Steps < MaxSteps / 2 && (tryOut(LargestSide), !overruns());
      };
      if (Fits(2)) {
        auto Counts = llvm::seq<int64_t>(3, LargestSide);
        int64_t Largest =
            2 + (llvm::partition_point(Counts, Fits) - Counts.begin());
        Caps[Parameter] = Largest;
        break;
      }
      Caps.erase(Parameter);
    }
    tryOut(LargestSide);
  }

  /// Whether \p Matches holds for an integer operation on \p Parameter and
  /// another operand.
  bool isOperandOf(
      const ParmVarDecl *Parameter,
      llvm::function_ref<bool(const BinaryOperator *, const Expr *Other)>
          Matches) {
    return llvm::any_of(Analysis.usesOf(Parameter), [&](const Expr *Use) {
      const Stmt *Parent = Analysis.parentOf(Use);
      while (isa_and_nonnull<ParenExpr, CastExpr>(Parent))
        Parent = Analysis.parentOf(Parent);
      const auto *Binary = dyn_cast_or_null<BinaryOperator>(Parent);
      return Binary && Binary->getLHS()->getType()->isIntegerType() &&
             Matches(Binary, Analysis.isWithin(Use, Binary->getLHS())
                                 ? Binary->getRHS()
                                 : Binary->getLHS());
    });
  }

  bool isFactor(const ParmVarDecl *Parameter) {
    return isOperandOf(
        Parameter, [](const BinaryOperator *Binary, const Expr *Other) {
          return Binary->getOpcode() == BO_Mul ||
                 (Binary->isMultiplicativeOp() && Other == Binary->getLHS());
        });
  }

  /// Whether \p Parameter bounds an index that differs between threads.
  bool boundsThreads(const ParmVarDecl *Parameter) {
    return isOperandOf(
        Parameter, [&](const BinaryOperator *Binary, const Expr *Other) {
          return Binary->isRelationalOp() &&
                 Analysis.uniformity(Other).variesIn(Scope::Grid);
        });
  }

  const Expr *passedFor(const ParmVarDecl *Parameter) {
    ArrayRef<const CUDAKernelCallExpr *> Sites = Analysis.launchesOf(Kernel);
    const Expr *Argument =
        Sites.empty() ? nullptr
                      : DeviceAnalysis::argumentOf(
                            Sites.front(), Parameter->getFunctionScopeIndex());
    return Argument && !Argument->isValueDependent() ? Argument : nullptr;
  }

  int64_t integerFor(const ParmVarDecl *Parameter, int64_t Side) {
    QualType Type = Parameter->getType();
    unsigned Bits = Analysis.context().getIntWidth(Type);
    if (Bits >= 32 && !Type->isEnumeralType() && !Touched.Axes[1].UsesThread &&
        Touched.Axes[0].UsesBlock && !isFactor(Parameter) &&
        boundsThreads(Parameter))
      return Side * Side;
    if (const Expr *Argument = passedFor(Parameter))
      if (auto Passed = settledValue(Argument, Analysis);
          Passed && (KeepsPassedSizes || *Passed <= Side))
        return *Passed;
    if (const auto *Enum = Type->getAsEnumDecl())
      return Enum->enumerators().empty()
                 ? 0
                 : Enum->enumerator_begin()->getInitVal().getExtValue();

    std::string Lower = Parameter->getName().lower();
    StringRef Name = Lower;
    if ((Name.contains("offset") && !isFactor(Parameter)) ||
        Name.starts_with("pad") || Name == "start" || Name == "begin")
      return 0;
    if (Bits == 1 || Name.starts_with("inc") || Name.starts_with("dilation") ||
        Name == "groups")
      return 1;
    if (Name == "ksize" || Name.contains("radius") ||
        Name.starts_with("kernel_"))
      return 3;
    return std::min(Side, llvm::maxIntN(Bits));
  }

  void tryOut(int64_t Side) {
    KeepsPassedSizes = Side >= LargestSide / 2;
    for (const ParmVarDecl *Parameter : Kernel->parameters()) {
      QualType Type = Parameter->getType();
      if (Type->isIntegralOrEnumerationType())
        Launch.Integers[Parameter] = Interval::of(std::min(
            integerFor(Parameter, Side), Caps.lookup_or(Parameter, INT64_MAX)));
      else if (Type->isPointerType() && Type->getPointeeType()->isIntegerType())
        Launch.Integers[Parameter] = integerFill(Type->getPointeeType(), Side);
    }
    Launch.Grid = {{1, 1, 1}};
    measure();
    chooseGrid(Side);
    // The kernel may read back what it wrote, and not the fill.
    Fills = Launch.Integers;
    for (const auto &[Buffer, Use] : Touched.Buffers)
      if (Use.IsWritten)
        Launch.Integers.erase(Buffer);
    measure();
  }

  Interval integerFill(QualType Element, int64_t Side) const {
    unsigned Bits = std::min(Analysis.context().getIntWidth(Element), 32u);
    int64_t Largest = Element->isSignedIntegerType() ? llvm::maxIntN(Bits)
                                                     : llvm::maxUIntN(Bits);
    return {0, std::min(Side - 1, Largest)};
  }

  /// Reads the footprint of one block.
  void chooseGrid(int64_t Side) {
    bool IsFlat = !Touched.Axes[1].UsesBlock && !Touched.Axes[2].UsesBlock;
    // Without a bound of its own, y may only extend x, as in `x + y *
    // gridDim.x`.
    bool ExtendsX = Touched.Axes[0].Shortfall && !Touched.Axes[1].UsesThread;
    for (auto [Index, Axis] : llvm::enumerate(Touched.Axes)) {
      int64_t Blocks = Axis.Shortfall;
      if (!Axis.UsesBlock ||
          (!Blocks && (Index == 2 || (Index == 1 && ExtendsX))))
        Blocks = 1;
      else if (!Blocks)
        Blocks =
            Axis.Tile > 1 ? (IsFlat ? Side * Side : Side) / Axis.Tile : Side;
      Launch.Grid.Extent[Index] =
          std::clamp<int64_t>(Blocks, 1, Index == 0 ? INT32_MAX : 65535);
    }
  }

  bool isAffordable() const {
    int64_t Bytes = 0;
    for (const auto &[Buffer, Use] : Touched.Buffers) {
      if (!Use.Bytes.isBounded())
        continue;
      if (isa<ParmVarDecl>(Buffer))
        Bytes += Use.Bytes.Max;
      else if (Buffer->getType()->isIncompleteArrayType() &&
               Use.Bytes.Max >= MaxSharedBytes)
        return false;
    }
    return Bytes <= MaxDraftBytes && Touched.Rounds <= MaxRoundsPerThread &&
           Touched.Rounds * Launch.Grid.size() * Launch.Block.size() <=
               MaxRounds;
  }

  void fillScalar(const ParmVarDecl *Parameter, KernelArgument &Argument) {
    const Expr *Passed = passedFor(Parameter);
    llvm::APFloat Number(0.0);
    if (Argument.Type == ScalarType::Opaque)
      Draft.Todo.push_back(
          llvm::formatv("'{0}' is a '{1}', for which no value can be made up",
                        Argument.Name, Parameter->getType().getAsString()));
    else if (Launch.Integers.contains(Parameter))
      Argument.Value = Launch.Integers[Parameter].Min;
    else if (Passed && Passed->getType()->isRealFloatingType() &&
             Passed->EvaluateAsFloat(Number, Analysis.context()) &&
             Number.isFinite())
      Argument.Value = Number.convertToDouble();
    else
      Argument.Value = Argument.Type >= ScalarType::F16 ? 0.75 : 1;
  }

  void fillBuffer(const ParmVarDecl *Parameter, KernelArgument &Argument) {
    if (Fills.contains(Parameter)) {
      Argument.Max = Fills[Parameter].Max;
    } else if (Argument.Type >= ScalarType::F16) {
      // Sums of one sign do not cancel, which keeps relative errors meaningful.
      Argument.Min =
          Touched.ComparesData && !Touched.NeedsPositiveData ? -1 : 0.125;
    } else if (Argument.Type != ScalarType::Bool) {
      Argument.Max = 127;
    }

    auto Found = Touched.Buffers.find(Parameter);
    if (Found == Touched.Buffers.end()) {
      if (Touched.Gap.empty())
        Argument.Count = Argument.Type == ScalarType::Opaque ? 0 : 1;
      return;
    }
    Interval Bytes = Found->second.Bytes;
    if (Argument.Type == ScalarType::Opaque)
      Draft.Todo.push_back(llvm::formatv(
          "give the type of what '{0}' points to", Argument.Name));
    else if (!Bytes.isBounded())
      Draft.Todo.push_back(llvm::formatv(
          "give the count of '{0}': no bound was found for its indices",
          Argument.Name));
    else if (Bytes.Min < 0)
      Draft.Todo.push_back(
          llvm::formatv("give the count of '{0}', and scalars that keep its "
                        "indices from being negative",
                        Argument.Name));
    else
      Argument.Count = Bytes.Max / bytesOf(Argument.Type) + 1;
  }

  void fillSharedBytes() {
    bool IsUnbounded = false;
    for (const auto &[Buffer, Use] : Touched.Buffers) {
      if (!Buffer->getType()->isIncompleteArrayType())
        continue;
      if (Use.Bytes.isBounded() && Use.Bytes.Max < MaxSharedBytes)
        Draft.SharedBytes =
            std::max<unsigned>(Draft.SharedBytes, Use.Bytes.Max + 1);
      else
        IsUnbounded = true;
    }
    if (IsUnbounded)
      Draft.Todo.push_back("give 'shared_bytes': no bound was found for the "
                           "indices of dynamic shared memory");
  }

  const FunctionDecl *Kernel;
  DeviceAnalysis &Analysis;
  KernelLaunch Draft;
  TrialLaunch Launch;
  llvm::DenseMap<const VarDecl *, Interval> Fills;
  llvm::DenseMap<const VarDecl *, int64_t> Caps;
  Footprint Touched;
  bool KeepsPassedSizes = true;
  unsigned Steps = 0;
};

} // namespace

KernelLaunch draftLaunch(const FunctionDecl *Kernel, DeviceAnalysis &Analysis) {
  return Drafter(Kernel, Analysis).draft();
}

} // namespace warplint
