#include "Report/Text.h"
#include "Report/Ranking.h"
#include "Report/SourceText.h"
#include "Report/VerdictText.h"
#include "Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;

namespace warplint {

static constexpr unsigned GutterWidth = 5;
static constexpr size_t MaxExcerptBytes = 240;
static constexpr ptrdiff_t MaxStyleNotes = 5;

static void writeColored(raw_ostream &Out, raw_ostream::Colors Color,
                         const Twine &Text) {
  Out.changeColor(Color, /*Bold=*/true) << Text;
  Out.resetColor();
}

static raw_ostream::Colors colorOf(Severity Level) {
  static constexpr raw_ostream::Colors Colors[] = {
      raw_ostream::CYAN, raw_ostream::MAGENTA, raw_ostream::RED};
  return Colors[static_cast<size_t>(Level)];
}

/// Appends \p Bytes to a line on screen, with tabs as spaces so that the
/// underline stays aligned, and returns the line's width.
static unsigned appendShown(std::string &Shown, StringRef Bytes) {
  auto Width = [&]() -> unsigned {
    int Columns = sys::unicode::columnWidthUTF8(Shown);
    return Columns < 0 ? Shown.size() : Columns;
  };
  for (char C : printable(Bytes)) {
    if (C == '\t')
      Shown.append(4 - Width() % 4, ' ');
    else
      Shown += C;
  }
  return Width();
}

static void writeExcerpt(const Finding &F, StringRef Line, raw_ostream &Out) {
  if (Line.empty())
    return;
  size_t Begin = std::min<size_t>(std::max(F.Column, 1u) - 1, Line.size());
  size_t End = F.EndLine > F.Line ? Line.rtrim().size() : F.EndColumn - 1;
  size_t First = Begin > MaxExcerptBytes ? Begin - MaxExcerptBytes / 4 : 0;
  size_t Last = Begin + MaxExcerptBytes;
  End = std::clamp(End, Begin, Last);

  std::string Shown = First ? "..." : "";
  unsigned From = appendShown(Shown, Line.slice(First, Begin));
  unsigned To = appendShown(Shown, Line.slice(Begin, End));
  appendShown(Shown, Line.slice(End, Last));
  Out << format_decimal(F.Line, GutterWidth) << " | " << Shown
      << (Last < Line.size() ? "...\n" : "\n");
  (Out.indent(GutterWidth) << " | ").indent(From);
  writeColored(Out, raw_ostream::GREEN,
               "^" + std::string(std::max(To, From + 1) - From - 1, '~'));
  Out << ' ' << nameOf(F.Kind) << '\n';
}

static std::string describePlace(StringRef File, unsigned Line, unsigned Column,
                                 StringRef Root) {
  return printable(displayPath(File, Root)) + ":" + utostr(Line) + ":" +
         utostr(Column);
}

static void writeFinding(const Finding &F, StringRef Root, SourceTexts &Sources,
                         raw_ostream &Out) {
  writeColored(Out, raw_ostream::SAVEDCOLOR,
               describePlace(F.File, F.Line, F.Column, Root) + ": ");
  writeColored(Out, colorOf(F.Level), nameOf(F.Level) + ": ");
  writeColored(Out, raw_ostream::SAVEDCOLOR, printable(F.Message));
  Out << " [" << printable(F.Check) << "]\n";
  writeExcerpt(F, Sources.lineOf(F), Out);
  if (F.Repeats)
    Out.indent(GutterWidth)
        << " = repeats the warning on line " << F.Repeats << '\n';
  for (const RelatedPlace &Place : F.Related)
    Out.indent(GutterWidth)
        << " = " << printable(Place.Message) << " ("
        << describePlace(Place.File, Place.Line, Place.Column, Root) << ")\n";
  for (const std::string &Line : fixLines(F))
    Out.indent(GutterWidth) << " = " << printable(Line) << '\n';
}

/// A matter of style that fails no gate, and whose fix is not known to matter.
static bool isFoldable(const Finding &F, const ReportOptions &Options) {
  return !Options.Shown && !Options.fails(F) && F.Kind == CheckKind::Style &&
         F.Level == Severity::Note && gainOf(F) != Gain::Measured;
}

static void writeLeftOut(const std::map<StringRef, size_t> &ByCheck,
                         bool AreFolded, raw_ostream &Out) {
  size_t Total = 0;
  std::vector<std::string> Parts;
  for (auto [Check, Count] : ByCheck) {
    Total += Count;
    Parts.push_back(utostr(Count) + " of " + printable(Check));
  }
  Out << "not shown: "
      << counted(Total, AreFolded ? "style note" : "milder finding") << " ("
      << join(Parts, ", ") << "); --show=note prints all\n";
}

void writeFindings(const Results &Run, raw_ostream &Out,
                   const ReportOptions &Options) {
  auto IsFoldable = [&](const Finding &F) { return isFoldable(F, Options); };
  bool Folds = count_if(Run.Findings, IsFoldable) > MaxStyleNotes;
  std::map<StringRef, size_t> LeftOut;
  SourceTexts Sources(Run);
  for (const Finding &F : Run.Findings) {
    if (!Options.shows(F) || (Folds && IsFoldable(F))) {
      ++LeftOut[F.Check];
      continue;
    }
    writeFinding(F, Run.Root, Sources, Out);
    Out << '\n';
  }
  if (!LeftOut.empty())
    writeLeftOut(LeftOut, Folds, Out);
}

std::string describeGap(const FileReport &File) {
  std::string Text =
      File.Status == FileStatus::Failed ? "not read" : "not read in full";
  if (!File.Errors.empty())
    Text += ": " + File.Errors.front();
  if (!File.Advice.empty())
    Text += "; " + File.Advice;
  return Text;
}

void writeGaps(const Results &Run, raw_ostream &Out) {
  for (const std::string &Guess : Run.Guesses)
    Out << "warplint: " << printable(Guess) << '\n';
  for (const FileReport &File : Run.Files) {
    auto Write = [&](Severity Level, StringRef Text) {
      writeColored(Out, raw_ostream::SAVEDCOLOR,
                   printable(displayPath(File.File, Run.Root)) + ": ");
      writeColored(Out, colorOf(Level), nameOf(Level) + ": ");
      Out << printable(Text) << '\n';
    };
    if (File.Status != FileStatus::Complete)
      Write(Severity::Error, describeGap(File));
    for (const std::string &Note : File.Notes)
      Write(Severity::Note, Note);
  }
}

static std::string countFindings(ArrayRef<Finding> Findings) {
  SmallVector<std::string> Parts;
  for (Severity Level : {Severity::Error, Severity::Warning, Severity::Note})
    if (size_t Count =
            count_if(Findings, [&](auto &F) { return F.Level == Level; }))
      Parts.push_back(counted(Count, nameOf(Level)));
  return Parts.empty() ? "no findings" : join(Parts, ", ");
}

/// "3 with --fix, 5 with --fix=all": each way of fixing that reaches more.
static std::string countFixes(ArrayRef<Finding> Findings) {
  auto Reach = [&](Applicability Weakest, Severity Lowest) {
    return count_if(Findings, [&](const Finding &F) {
      return F.fix().Safety <= Weakest && F.ownLevel() >= Lowest;
    });
  };
  SmallVector<std::string> Parts;
  ptrdiff_t Most = 0;
  auto Offer = [&](ptrdiff_t Count, StringRef Flags) {
    if (Count > Most)
      Parts.push_back((Twine(Count) + " with " + Flags).str());
    Most = std::max(Most, Count);
  };
  Offer(Reach(Applicability::Safe, Severity::Warning), "--fix");
  Offer(Reach(Applicability::Safe, Severity::Note), "--fix=all");
  Offer(Reach(Applicability::Unsafe, Severity::Warning),
        "--fix --unsafe-fixes");
  Offer(Reach(Applicability::Unsafe, Severity::Note),
        "--fix=all --unsafe-fixes");
  return join(Parts, ", ");
}

void writeSummary(const Results &Run, raw_ostream &Out) {
  size_t Complete = 0, Kernels = 0, KernelsRead = 0;
  for (const FileReport &File : Run.Files) {
    Complete += File.Status == FileStatus::Complete;
    Kernels += File.Kernels;
    KernelsRead += File.KernelsRead;
  }
  Out << countFindings(Run.Findings) << " in ";
  if (Complete == Run.Files.size())
    Out << counted(Complete, "file") << " (" << counted(Kernels, "kernel")
        << ")\n";
  else
    Out << "what was read: " << Complete << " of "
        << counted(Run.Files.size(), "file") << " in full, " << KernelsRead
        << " of " << counted(Kernels, "kernel") << " seen\n";

  std::vector<std::string> Verdicts = verdictSummary(Run);
  for (const std::string &Line : Verdicts)
    Out << printable(Line) << '\n';
  std::string Fixes = countFixes(Run.Findings);
  if (Verdicts.empty() && !Fixes.empty())
    Out << "fixable: " << Fixes << '\n';
}

void writeText(const Results &Run, raw_ostream &Out,
               const ReportOptions &Options) {
  writeFindings(Run, Out, Options);
  writeGaps(Run, Out);
  writeSummary(Run, Out);
}

} // namespace warplint
