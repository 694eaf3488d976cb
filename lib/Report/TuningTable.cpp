#include "Report/TuningTable.h"
#include "Report/SourceText.h"
#include "Search/Tuning.h"
#include "Support/Files.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace warplint {

/// Kernels with less of the time than this share one row, unless they gained.
static constexpr double SmallShare = 0.001;
static constexpr size_t MaxNameBytes = 70;
static constexpr size_t MaxReasonBytes = 200;

std::string durationText(double Seconds) {
  if (Seconds >= 1)
    return formatv("{0:F2} s", Seconds);
  return Seconds >= 1e-3 ? formatv("{0:F2} ms", Seconds * 1e3).str()
                         : formatv("{0:F1} us", Seconds * 1e6).str();
}

static std::string cutTo(StringRef Text, size_t MaxBytes) {
  return printable(Text.take_front(MaxBytes)) +
         (Text.size() > MaxBytes ? "..." : "");
}

static void writeRow(double Share, double Before, std::optional<double> After,
                     const Twine &Name, raw_ostream &Out) {
  Out << formatv("{0,6:P1}  {1,10}  {2,10}  {3,8}  {4}\n", Share,
                 durationText(Before), After ? durationText(*After) : "",
                 After ? formatv("{0:F2}x", Before / *After).str() : "",
                 Name.str());
}

static void writeDetail(const Twine &Text, raw_ostream &Out) {
  Out.indent(8) << Text << '\n';
}

/// The variants of one rewrite share a line, and so do those with one outcome.
static void writeLosers(ArrayRef<Attempt> Attempts, raw_ostream &Out) {
  MapVector<StringRef, MapVector<StringRef, std::vector<StringRef>>> ByCheck;
  for (const Attempt &Each : Attempts) {
    auto [Check, Key] = StringRef(Each.Name).split(' ');
    std::vector<StringRef> &Keys = ByCheck[Check][Each.Outcome];
    if (!Key.empty())
      Keys.push_back(Key);
  }
  for (const auto &[Check, ByOutcome] : ByCheck) {
    std::vector<std::string> Parts;
    for (const auto &[Outcome, Keys] : ByOutcome)
      Parts.push_back(printable(join(Keys, ", ")) + (Keys.empty() ? "" : ": ") +
                      cutTo(Outcome, MaxReasonBytes));
    writeDetail(printable(Check) + ": " + join(Parts, "; "), Out);
  }
}

/// Why the rewrites were not legal matters most where none was.
static void writeAttempts(std::vector<Attempt> Attempts, raw_ostream &Out) {
  auto IsRefused = [](const Attempt &Each) {
    return StringRef(Each.Outcome).starts_with("not tried");
  };
  size_t Refused = count_if(Attempts, IsRefused);
  if (Refused > 1 &&
      all_equal(map_range(Attempts, [](auto &Each) { return Each.Outcome; })))
    return writeDetail(
        "all rewrites: " + cutTo(Attempts[0].Outcome, MaxReasonBytes), Out);
  if (Refused == 0 || Refused == Attempts.size())
    return writeLosers(Attempts, Out);
  erase_if(Attempts, IsRefused);
  writeLosers(Attempts, Out);
  writeDetail("not legal here: " + counted(Refused, "other rewrite") +
                  "; --format=json says why",
              Out);
}

static void writeKernel(const KernelSummary &Kernel, raw_ostream &Out) {
  writeRow(Kernel.Share, Kernel.Seconds, Kernel.SecondsAfter,
           cutTo(Kernel.Name, MaxNameBytes), Out);
  std::vector<std::string> Won;
  for (const Attempt &Each : Kernel.Attempts)
    if (Each.Won)
      Won.push_back(printable(Each.Name + " (" + Each.Outcome + ")"));
  if (!Won.empty())
    writeDetail("won: " + join(Won, ", then "), Out);
  else if (Kernel.Share >= HotShare && Kernel.Attempts.empty())
    writeDetail(
        "nothing was tried: its source is not among the files that were read",
        Out);
  else if (Kernel.Share >= HotShare)
    writeAttempts(Kernel.Attempts, Out);
}

static std::string matchText(const Timing &T) {
  if (T.Output == OutputMatch::WithinTolerance)
    return formatv("within {0:E1}", T.LargestError);
  if (T.Output == OutputMatch::VariesByItself)
    return "as close as two runs of the original are";
  return nameOf(T.Output).str();
}

static void writeChange(const Finding &F, StringRef Root, raw_ostream &Out) {
  Out << printable(formatv("{0}:{1}: '{2}': {3}", displayPath(F.File, Root),
                           F.Line, F.Function, F.fix().Summary)
                       .str())
      << '\n';
  Out << "  "
      << (F.fix().Conditions.empty()
              ? "keeps every bit"
              : "right if " + printable(sentenceOf(F.fix().Conditions)))
      << '\n';
  for (const Timing &T : F.verdict()->Timings) {
    Out << "  '" << cutTo(T.Kernel, MaxNameBytes) << "': output "
        << matchText(T)
        << (T.MadeUpInputs ? " on a made-up launch"
                           : formatv(" on {0} of {1} launches",
                                     T.LaunchesCompared, T.Launches)
                                 .str())
        << '\n';
    for (const std::string &Caveat : T.Caveats)
      Out << "  " << printable(Caveat) << '\n';
  }
}

void writeTuningTable(const Results &Run, raw_ostream &Out) {
  Out << formatv("{0,6}  {1,10}  {2,10}  {3,8}  {4}\n", "share", "before",
                 "after", "speed-up", "kernel");
  double Before = 0, After = 0;
  KernelSummary Rest;
  size_t Small = 0;
  for (const KernelSummary &Kernel : Run.Profile) {
    Before += Kernel.Seconds;
    After += Kernel.SecondsAfter.value_or(Kernel.Seconds);
    if (Kernel.Share >= SmallShare || Kernel.SecondsAfter) {
      writeKernel(Kernel, Out);
      continue;
    }
    ++Small;
    Rest.Share += Kernel.Share;
    Rest.Seconds += Kernel.Seconds;
  }
  if (Small)
    writeRow(Rest.Share, Rest.Seconds, std::nullopt,
             counted(Small, "other kernel"), Out);
  if (Run.Findings.empty()) {
    Out << "\nnothing won\n";
    return;
  }
  writeRow(1, Before, After, "all kernels, by the replays", Out);
  Out << '\n';
  for (const Finding &F : Run.Findings)
    writeChange(F, Run.Root, Out);
}

} // namespace warplint
