#include "Report/FixText.h"
#include "Report/SourceText.h"
#include "Report/VerdictText.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace warplint {

using Op = Formula::Op;

static constexpr size_t MaxAlternatives = 5;
static constexpr StringLiteral Axes[] = {"x", "y", "z"};

static std::string nameFix(const Candidate &Remedy) {
  std::string Text = (nameOf(Remedy.Safety) + " fix: " + Remedy.Summary).str();
  return Remedy.Key.empty() ? Text : Text + " [" + Remedy.Key + "]";
}

std::string describeFix(const Candidate &Remedy) {
  std::string Text = nameFix(Remedy);
  if (Remedy.Safety == Applicability::Unsafe && !Remedy.Conditions.empty())
    Text += " (right if " + sentenceOf(Remedy.Conditions) + ")";
  return Text;
}

static std::string spell(const Formula &F, bool IsOperand = false) {
  auto Infix = [&](StringRef Sign) {
    return spell(F.Operands[0], true) + Sign.str() + spell(F.Operands[1], true);
  };
  auto Operation = [&](StringRef Sign) {
    return IsOperand ? "(" + Infix(Sign) + ")" : Infix(Sign);
  };
  switch (F.Kind) {
  case Op::Constant:
    return itostr(F.Value);
  case Op::Grid:
    return "gridDim." + Axes[F.Value].str();
  case Op::Block:
    return "blockDim." + Axes[F.Value].str();
  case Op::SharedBytes:
    return "shared bytes";
  case Op::SignedArgument:
  case Op::UnsignedArgument:
    return "argument " + utostr(uint64_t(F.Value) + 1);
  case Op::Add:
    return Operation(" + ");
  case Op::Subtract:
    return Operation(" - ");
  case Op::Multiply:
    return Operation(" * ");
  case Op::Divide:
    return Operation(" / ");
  case Op::DivideUp:
    return "ceil(" + Infix(" / ") + ")";
  case Op::Min:
  case Op::Max:
    return nameOf(F.Kind).str() + "(" + spell(F.Operands[0]) + ", " +
           spell(F.Operands[1]) + ")";
  }
  llvm_unreachable("every case returns");
}

std::string describeLaunch(const LaunchChange &Change) {
  std::vector<std::string> Parts;
  auto Add = [&](const Formula &Old, const Formula &New) {
    if (Old == New)
      return;
    // A search for a divisor is a loop in the edit, and pages as a formula.
    constexpr size_t MaxLength = 120;
    std::string Text = spell(New);
    Parts.push_back(spell(Old) + (Text.size() > MaxLength
                                      ? " is worked out by the host"
                                      : " = " + Text));
  };
  for (auto [Axis, New] : enumerate(Change.Grid))
    Add(Formula::grid(Axis), New);
  for (auto [Axis, New] : enumerate(Change.Block))
    Add(Formula::block(Axis), New);
  Add(Formula::sharedBytes(), Change.SharedBytes);
  return Parts.empty() ? "as before" : join(Parts, ", ");
}

static std::string describeAlternative(const Candidate &Other,
                                       const Candidate &Preferred) {
  std::string Text = Other.Conditions == Preferred.Conditions
                         ? nameFix(Other)
                         : describeFix(Other);
  if (Other.Launch)
    Text += "; new launch: " + describeLaunch(*Other.Launch);
  if (Other.Outcome)
    Text += "; " + verdictHeadline(*Other.Outcome);
  return "or " + Text;
}

std::vector<std::string> fixLines(const Finding &F) {
  std::vector<std::string> Lines;
  if (!F.fix().Summary.empty())
    Lines.push_back(describeFix(F.fix()));
  if (F.fix().Launch)
    Lines.push_back("new launch: " + describeLaunch(*F.fix().Launch));
  if (F.verdict())
    append_range(Lines, verdictLines(*F.verdict()));
  ArrayRef<Candidate> Others = ArrayRef(F.Candidates).drop_front();
  for (const Candidate &Other : Others.take_front(MaxAlternatives))
    Lines.push_back(describeAlternative(Other, F.fix()));
  if (Others.size() > MaxAlternatives)
    Lines.push_back("or " +
                    counted(Others.size() - MaxAlternatives, "more candidate") +
                    ", which --format=json lists");
  return Lines;
}

std::string describeFinding(const Finding &F) {
  return F.Message + "\n" + join(fixLines(F), "\n");
}

} // namespace warplint
