#include "Core/Verdict.h"
#include "Support/Json.h"

using namespace llvm;

namespace warplint {

EnumNames namesOf(VerdictKind) {
  static constexpr StringLiteral Names[] = {
      "same-sass",  "not-timed",    "faster",       "slower",
      "same-speed", "inconclusive", "wrong-output", "unverified"};
  return Names;
}

/// Bad news outweighs good, and a measurement outweighs none.
static ptrdiff_t weightOf(VerdictKind Kind) {
  static constexpr VerdictKind Ascending[] = {
      VerdictKind::Unverified, VerdictKind::SameSass,     VerdictKind::NotTimed,
      VerdictKind::SameSpeed,  VerdictKind::Inconclusive, VerdictKind::Faster,
      VerdictKind::Slower,     VerdictKind::WrongOutput};
  return find(Ascending, Kind) - std::begin(Ascending);
}

double timeSaved(const Verdict &Outcome, double Timing::*Speedup) {
  double Saved = 0;
  for (const Timing &T : Outcome.Timings)
    if (T.*Speedup > 0)
      Saved += (T.GpuTimeShare > 0 ? T.GpuTimeShare : 1) * (1 - 1 / T.*Speedup);
  return Saved;
}

void mergeVerdicts(std::optional<Verdict> &Kept, std::optional<Verdict> Other) {
  if (!Kept || (Other && weightOf(Other->Result) > weightOf(Kept->Result)))
    std::swap(Kept, Other);
  if (!Other)
    return;
  append_range(Kept->Sass, Other->Sass);
  append_range(Kept->Timings, Other->Timings);
  append_range(Kept->Units, Other->Units);
  Kept->Caveat = std::max(Kept->Caveat, Other->Caveat);
  // What one shard left unchecked stays so, whatever another has found.
  if (Other->Result != VerdictKind::Unverified)
    Kept->Reason = Kept->Reason.empty() ? Other->Reason : Kept->Reason;
  else if (Other->Units.empty() && Kept->Result != VerdictKind::Unverified)
    Kept->Caveat = std::max(Kept->Caveat, Other->Reason);
}

void mapJson(JsonFields &Fields, BeforeAndAfter &Counts) {
  Fields.required("before", Counts.Before);
  Fields.required("after", Counts.After);
}

void mapJson(JsonFields &Fields, OpcodeChange &Change) {
  Fields.required("opcode", Change.Opcode);
  Fields.field("in_loops", Change.InLoops);
  Fields.field("outside_loops", Change.OutsideLoops);
}

void mapJson(JsonFields &Fields, SassChange &Change) {
  Fields.required("arch", Change.Arch);
  Fields.required("kernel", Change.Kernel);
  if (Fields.isReading())
    Fields.field("unit", Change.Unit);
  if (!Change.Unit.empty())
    Fields.path("unit", Change.Unit);
  Fields.field("identical", Change.Identical);
  if (Fields.isReading() || Change.LaunchChanges)
    Fields.field("launch_changes", Change.LaunchChanges);
  Fields.field("opcodes", Change.Opcodes);
  Fields.field("instructions", Change.Instructions);
  Fields.field("registers", Change.Registers);
  Fields.field("spill_bytes", Change.SpillBytes);
  Fields.field("stack_bytes", Change.StackBytes);
  Fields.field("shared_bytes", Change.SharedBytes);
  Fields.unlessEmpty("listing_before", Change.ListingBefore);
  Fields.unlessEmpty("listing_after", Change.ListingAfter);
}

void mapJson(JsonFields &Fields, Verdict &V) {
  Fields.required("result", V.Result);
  Fields.field("reason", V.Reason);
  Fields.unlessEmpty("sass", V.Sass);
  Fields.unlessEmpty("timings", V.Timings);
  Fields.unlessEmpty("caveat", V.Caveat);
  if (Fields.isReading() || !V.Units.empty())
    Fields.paths("units", V.Units);
}

} // namespace warplint
