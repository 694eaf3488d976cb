#include "Core/LaunchChange.h"
#include "Core/Symbols.h"
#include "Support/Error.h"
#include "Support/Json.h"
#include "llvm/Support/CheckedArithmetic.h"
#include <tuple>

using namespace llvm;

namespace warplint {

using Op = Formula::Op;

static constexpr int64_t MaxGrid[] = {INT32_MAX, 65535, 65535};
static constexpr int64_t MaxBlock[] = {1024, 1024, 64};
static constexpr uint64_t MaxThreads = 1024;

EnumNames namesOf(Op) {
  static constexpr StringLiteral Names[] = {"constant",
                                            "grid",
                                            "block",
                                            "shared-bytes",
                                            "signed-argument",
                                            "unsigned-argument",
                                            "add",
                                            "subtract",
                                            "multiply",
                                            "divide",
                                            "divide-up",
                                            "min",
                                            "max"};
  return Names;
}

bool operator==(const Formula &A, const Formula &B) {
  return std::tie(A.Kind, A.Value, A.Operands) ==
         std::tie(B.Kind, B.Value, B.Operands);
}

static std::optional<int64_t> combine(Op Kind, int64_t Left, int64_t Right) {
  switch (Kind) {
  case Op::Add:
    return checkedAdd(Left, Right);
  case Op::Subtract:
    return checkedSub(Left, Right);
  case Op::Multiply:
    return checkedMul(Left, Right);
  case Op::Divide:
  case Op::DivideUp:
    if (Right <= 0)
      return std::nullopt;
    return Left / Right + (Kind == Op::DivideUp && Left % Right > 0);
  case Op::Min:
    return std::min(Left, Right);
  case Op::Max:
    return std::max(Left, Right);
  default:
    llvm_unreachable("only these have operands");
  }
}

static std::optional<int64_t> evaluate(const Formula &F, const LaunchShape &Old,
                                       ArgumentReader Argument) {
  switch (F.Kind) {
  case Op::Constant:
    return F.Value;
  case Op::Grid:
    return Old.Grid[F.Value];
  case Op::Block:
    return Old.Block[F.Value];
  case Op::SharedBytes:
    return Old.SharedBytes;
  case Op::SignedArgument:
  case Op::UnsignedArgument:
    return Argument(F.Value, F.Kind == Op::SignedArgument);
  default:
    std::optional<int64_t> Left = evaluate(F.Operands[0], Old, Argument);
    std::optional<int64_t> Right = evaluate(F.Operands[1], Old, Argument);
    return Left && Right ? combine(F.Kind, *Left, *Right) : std::nullopt;
  }
}

bool LaunchChange::appliesTo(StringRef Symbol) const {
  std::string Name = overloadName(Symbol);
  return any_of(Kernels, [&](const std::string &Kernel) {
    return overloadName(Kernel) == Name;
  });
}

bool LaunchChange::hasSameFormulas(const LaunchChange &Other) const {
  return std::tie(Grid, Block, SharedBytes) ==
         std::tie(Other.Grid, Other.Block, Other.SharedBytes);
}

Expected<LaunchShape> LaunchChange::apply(const LaunchShape &Old,
                                          ArgumentReader Argument) const {
  std::string Problem;
  auto Within = [&](const Formula &F, int64_t Min, int64_t Max,
                    const Twine &Name) {
    std::optional<int64_t> Value = evaluate(F, Old, Argument);
    if (!Value)
      Problem = (Name + " cannot be worked out").str();
    else if (*Value < Min || *Value > Max)
      Problem = (Name + " would be " + Twine(*Value)).str();
    return static_cast<unsigned>(Value.value_or(0));
  };
  LaunchShape New;
  for (auto [Axis, Name] : enumerate(StringRef("xyz"))) {
    New.Grid[Axis] =
        Within(Grid[Axis], 1, MaxGrid[Axis], "gridDim." + Twine(Name));
    New.Block[Axis] =
        Within(Block[Axis], 1, MaxBlock[Axis], "blockDim." + Twine(Name));
  }
  New.SharedBytes = Within(SharedBytes, 0, INT32_MAX, "shared memory's size");
  if (!Problem.empty())
    return makeError("in the new launch, " + Problem);
  if (uint64_t Threads = uint64_t(New.Block[0]) * New.Block[1] * New.Block[2];
      Threads > MaxThreads)
    return makeError("in the new launch, a block would have " + Twine(Threads) +
                     " threads");
  return New;
}

void mapJson(JsonFields &Fields, Formula &F) {
  Fields.required("op", F.Kind);
  if (F.Kind >= Op::Add) {
    Fields.required("operands", F.Operands);
    if (F.Operands.size() != 2)
      Fields.fail("operands", "must be two");
    return;
  }
  Fields.field("value", F.Value);
  bool IsAxis = F.Kind == Op::Grid || F.Kind == Op::Block;
  if ((F.Kind != Op::Constant && F.Value < 0) || (IsAxis && F.Value > 2))
    Fields.fail("value", "names no axis or parameter");
}

void mapJson(JsonFields &Fields, LaunchChange &Change) {
  Fields.field("kernels", Change.Kernels);
  Fields.field("grid", Change.Grid);
  Fields.field("block", Change.Block);
  Fields.field("shared_bytes", Change.SharedBytes);
  if (Change.Grid.size() != 3 || Change.Block.size() != 3)
    Fields.fail("grid", "and the block must each have three formulas");
}

} // namespace warplint
