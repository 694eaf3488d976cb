#pragma once

#include "Core/Timing.h"
#include "Support/Names.h"
#include <string>
#include <vector>

namespace warplint {

class JsonFields;

enum class VerdictKind {
  SameSass,
  NotTimed,
  Faster,
  Slower,
  SameSpeed,
  Inconclusive,
  WrongOutput,
  Unverified,
};
EnumNames namesOf(VerdictKind);

struct BeforeAndAfter {
  unsigned Before = 0;
  unsigned After = 0;
};

/// How many instructions of one kind a fix adds (or, if negative, removes).
struct OpcodeChange {
  std::string Opcode;
  int InLoops = 0;
  int OutsideLoops = 0;
};

/// What a fix does to one kernel on one architecture.
struct SassChange {
  std::string Arch;
  /// Demangled.
  std::string Kernel;
  /// The main file of the compile command that yields the kernel.
  std::string Unit;
  bool Identical = false;
  /// The kernel is launched differently, so its time may change even if its
  /// code does not.
  bool LaunchChanges = false;
  std::vector<OpcodeChange> Opcodes;
  BeforeAndAfter Instructions;
  BeforeAndAfter Registers;
  BeforeAndAfter SpillBytes;
  BeforeAndAfter StackBytes;
  /// Static shared memory.
  BeforeAndAfter SharedBytes;
  /// The instructions that belong to the edited lines.
  std::vector<std::string> ListingBefore;
  std::vector<std::string> ListingAfter;

  bool changesAnything() const { return !Identical || LaunchChanges; }
};

struct Verdict {
  VerdictKind Result = VerdictKind::Unverified;
  std::string Reason;
  std::vector<SassChange> Sass;
  /// One for each kernel that was timed; the one that decided comes first.
  std::vector<Timing> Timings;
  /// Why the fix may change kernels that Sass does not list.
  std::string Caveat;
  /// The main files that the fix was compiled in. Empty if that is not known.
  std::vector<std::string> Units;
};

/// The part of the GPU's time that is saved, by the estimate or by one end of
/// its interval. Without a program, every kernel weighs the same.
double timeSaved(const Verdict &Outcome,
                 double Timing::*Speedup = &Timing::Speedup);

/// Joins two verdicts on one fix, as when two shards reach the same header.
void mergeVerdicts(std::optional<Verdict> &Kept, std::optional<Verdict> Other);

void mapJson(JsonFields &Fields, BeforeAndAfter &Counts);
void mapJson(JsonFields &Fields, OpcodeChange &Change);
void mapJson(JsonFields &Fields, SassChange &Change);
void mapJson(JsonFields &Fields, Verdict &V);

} // namespace warplint
