#include "Project/SourceScan.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

namespace warplint {
namespace {

constexpr size_t MaxOperandBytes = 4096;

class Scanner {
public:
  SourceFacts run(StringRef Text);

private:
  void readCode(const SourceToken &Token, StringRef Previous);
  void findDeviceLaunch(StringRef Text);
  void readDirective(StringRef Text);
  void readInclude(StringRef Operand, bool IsNext);
  void noteName(StringRef Name);

  SourceFacts Facts;
  /// How many conditionals are open, an include guard aside.
  unsigned Depth = 0;
  /// The macro that the last directive tested with an outermost `#ifndef`.
  StringRef Guard;
  /// The open braces of a device function's body, and the `<` in a row there.
  unsigned DeviceBraces = 0, Angles = 0;
  bool IsInDeviceHead = false;
};

} // namespace

static unsigned architectureOfFeature(StringRef Word) {
  if (Word.starts_with("__reduce_") && Word.ends_with("_sync"))
    return 80;
  return StringSwitch<unsigned>(Word)
      .Cases({"tf32", "__float_to_tf32", "__hfma2_relu", "__hfma_relu"}, 80)
      .Cases({"__cluster_dims__", "this_cluster", "cluster_group"}, 90)
      .Default(0);
}

void Scanner::noteName(StringRef Name) {
  Facts.TestsArchitecture |= Name.starts_with("__CUDA_ARCH");
  Facts.NeedsArchitecture =
      std::max(Facts.NeedsArchitecture, architectureOfFeature(Name));
}

void Scanner::findDeviceLaunch(StringRef Text) {
  // The branches of a conditional may each open the same brace.
  if (Depth > 0)
    return;
  if (DeviceBraces) {
    DeviceBraces += (Text == "{") - (Text == "}");
    Angles = Text == "<" ? Angles + 1 : 0;
    Facts.LaunchesOnDevice |= Angles == 3;
    return;
  }
  DeviceBraces = IsInDeviceHead && Text == "{";
  IsInDeviceHead = Text == "__global__" || Text == "__device__" ||
                   (IsInDeviceHead && Text != ";" && Text != "{");
}

void Scanner::readCode(const SourceToken &Token, StringRef Previous) {
  findDeviceLaunch(Token.Text);
  if (Token.Kind != SourceToken::Name)
    return;
  noteName(Token.Text);
  if (Depth == 0)
    Facts.AlwaysNeedsArchitecture = std::max(Facts.AlwaysNeedsArchitecture,
                                             architectureOfFeature(Token.Text));
  Facts.HasKernel |= Token.Text == "__global__";
  Facts.HasDeviceCode |= Facts.HasKernel || Token.Text == "__device__";
  // Before C++20 these were ordinary names, which no other name follows.
  Facts.NeedsCxx20 |=
      Depth == 0 && (Previous == "concept" || Previous == "consteval" ||
                     Previous == "requires");
}

void Scanner::readInclude(StringRef Operand, bool IsNext) {
  bool IsAngled = Operand.consume_front("<");
  if (!IsAngled && !Operand.consume_front("\""))
    return;
  StringRef Name = Operand.split(IsAngled ? '>' : '"').first;
  if (Name.empty() || Name.size() == Operand.size())
    return;
  Facts.Includes.push_back({Name.str(), IsAngled, IsNext});
  Facts.IsForHip |= Depth == 0 && Name.starts_with("hip/");
  Facts.NeedsCxx20 |=
      IsAngled && Depth == 0 &&
      is_contained({"bit", "compare", "concepts", "format", "numbers", "ranges",
                    "source_location", "span"},
                   Name);
}

void Scanner::readDirective(StringRef Text) {
  std::vector<SourceToken> Tokens = tokensOf(Text.drop_front());
  auto At = [&](size_t I) { return I < Tokens.size() ? Tokens[I].Text : ""; };
  Depth -= At(0) == "define" && !Guard.empty() && At(1) == Guard;
  Guard = At(0) == "ifndef" && Depth == 0 ? At(1) : "";
  Depth += At(0).starts_with("if");
  Depth -= At(0) == "endif" && Depth > 0;
  if (isIncludeDirective(At(0)) && Tokens.size() > 1)
    return readInclude(Text.drop_front(At(1).begin() - Text.begin()),
                       At(0) != "include");
  for (const SourceToken &Token : Tokens)
    noteName(Token.Text);
  if (At(0) == "define" && At(1) != "__global__" &&
      any_of(Tokens, [](auto &Token) { return Token.Text == "__global__"; }))
    Facts.KernelMacros.push_back(At(1).str());
}

SourceFacts Scanner::run(StringRef Text) {
  StringRef Previous;
  forEachLiveToken(Text, [&](const SourceToken &Token) {
    if (Token.Kind == SourceToken::Directive)
      readDirective(Token.Text);
    else
      readCode(Token, Previous);
    Previous = Token.Text;
  });
  return std::move(Facts);
}

void forEachLiveToken(StringRef Text,
                      function_ref<void(const SourceToken &)> Visit) {
  TokenReader Reader(Text);
  // For each open conditional, whether a branch that always holds has been
  // seen.
  std::vector<bool> IsSettled;
  // How many were open where the dead text began, or 0.
  size_t DeadFrom = 0;
  while (std::optional<SourceToken> Token = Reader.next()) {
    std::array<StringRef, 3> Words;
    if (Token->Kind == SourceToken::Directive) {
      TokenReader Directive(Token->Text.drop_front());
      for (StringRef &Word : Words)
        Word = Directive.next().value_or(SourceToken()).Text;
    }
    bool Turns = Words[0].starts_with("el") && !IsSettled.empty();
    bool Ends = Words[0] == "endif" && !IsSettled.empty();
    if ((Turns || Ends) && DeadFrom == IsSettled.size())
      DeadFrom = 0;
    if (!DeadFrom)
      Visit(*Token);
    if (Words[0].starts_with("if"))
      IsSettled.push_back(Words[0] == "if" && Words[1] == "1" &&
                          Words[2].empty());
    else if (Ends)
      IsSettled.pop_back();
    if (!DeadFrom && ((Turns && IsSettled.back()) ||
                      (Words[0] == "if" && Words[1] == "0" && Words[2] != "|")))
      DeadFrom = IsSettled.size();
  }
}

SourceFacts scanSource(StringRef Text) { return Scanner().run(Text); }

std::vector<StringRef> possibleIncludes(StringRef Text) {
  std::vector<StringRef> Names;
  while (!(Text = Text.split("include").second).empty()) {
    Text.consume_front("_next");
    StringRef Rest = Text.ltrim(" \t\\\r\n");
    while (Rest.consume_front("/*"))
      Rest = Rest.take_front(MaxOperandBytes)
                 .split("*/")
                 .second.ltrim(" \t\\\r\n");
    if (Rest.consume_front("\"") || Rest.consume_front("<"))
      Names.push_back(Rest.take_front(
          Rest.take_front(MaxOperandBytes).find_first_of("\">\n")));
  }
  return Names;
}

StringRef whyNotSource(StringRef Bytes) {
  StringRef Sample = Bytes.take_front(4096);
  if (hasUTF16ByteOrderMark({Sample.data(), Sample.size()}))
    return "it is in UTF-16, which compilers on Linux do not read; save it as "
           "UTF-8";
  // Compilers pass over a stray NUL, so one alone proves nothing.
  auto IsControl = [](unsigned char C) { return C < ' ' && !isSpace(C); };
  if (Sample.contains('\0') &&
      size_t(count_if(Sample, IsControl)) * 50 > Sample.size())
    return "it is a binary file, not source code";
  return "";
}

} // namespace warplint
