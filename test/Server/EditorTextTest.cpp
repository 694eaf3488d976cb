#include "Server/EditorText.h"
#include "Core/Patch.h"
#include "Server/Suppression.h"
#include "gtest/gtest.h"
#include <random>

using namespace llvm;
using namespace warplint;

namespace {

EditorText buffer(StringRef Text,
                  PositionEncoding Encoding = PositionEncoding::Utf16) {
  return {"file:///k.cu", 1, Text.str(), Encoding};
}

TEST(EditorText, PositionsCountTheAgreedUnits) {
  struct Piece {
    StringRef Text;
    std::array<int, 3> Widths;
  };
  const Piece Pieces[] = {
      {"a", {1, 1, 1}},  {"\t", {1, 1, 1}}, {"é", {2, 1, 1}},
      {"漢", {3, 1, 1}}, {"😀", {4, 2, 1}}, {"\xEF\xBB\xBF", {3, 1, 1}},
      {"\r\n", {}},      {" \n", {}},       {"\r", {}}};
  std::mt19937 Random(1);
  for (int Round = 0; Round < 300; ++Round) {
    int Encoding = Round % 3;
    std::string Contents;
    std::vector<std::pair<size_t, lsp::Position>> Places = {{0, {}}};
    for (int Count = 0; Count < 20; ++Count) {
      const Piece &Next = Pieces[Random() % std::size(Pieces)];
      lsp::Position At = Places.back().second;
      int Width = Next.Widths[Encoding];
      Contents += Next.Text;
      Places.emplace_back(Contents.size(),
                          Width ? lsp::Position(At.line, At.character + Width)
                                : lsp::Position(At.line + 1, 0));
    }
    EditorText Text = buffer(Contents, PositionEncoding(Encoding));
    for (auto [Offset, Place] : Places) {
      ASSERT_EQ(Text.positionAt(Offset), Place) << Contents;
      ASSERT_EQ(Text.offsetOf(Place), Offset) << Contents;
    }
  }
}

TEST(EditorText, PlacesPastAnEndMoveBackToIt) {
  EditorText Text = buffer("ab\r\ncd");
  EXPECT_EQ(Text.offsetOf(lsp::Position(0, 99)), 2u);
  EXPECT_EQ(Text.offsetOf(lsp::Position(99, 0)), 6u);
  EXPECT_EQ(Text.offsetOf(lsp::Position(-1, -1)), 0u);
  EXPECT_EQ(Text.offsetOf(TextPosition{1, 99}), 2u);
  EXPECT_EQ(Text.positionAt(99), lsp::Position(1, 2));
}

TEST(EditorText, AClosedFileLooksAsTheEditorWillShowIt) {
  EditorText Text("", std::nullopt, "\xEF\xBB\xBFx\n\xE9y",
                  PositionEncoding::Utf8);
  EXPECT_EQ(Text.positionAt(4), lsp::Position(0, 1));
  EXPECT_EQ(Text.positionAt(6), lsp::Position(1, 2));
}

std::string suppressed(StringRef Contents, unsigned Line) {
  Finding F;
  F.Check = "cuda-x";
  F.Line = Line;
  return cantFail(applyEdits(
      Contents, {suppressionOf(F, buffer(Contents)).value_or(Edit())}));
}

TEST(Suppression, TakesALineOfItsOwn) {
  EXPECT_EQ(suppressed("a\r\n\t b\r\n", 2),
            "a\r\n\t // NOLINTNEXTLINE(cuda-x)\r\n\t b\r\n");
  EXPECT_EQ(suppressed("\xEF\xBB\xBFx", 1),
            "\xEF\xBB\xBF// NOLINTNEXTLINE(cuda-x)\nx");
}

TEST(Suppression, JoinsAnEarlierOne) {
  EXPECT_EQ(suppressed("b // NOLINT(a) why", 1), "b // NOLINT(a, cuda-x) why");
  EXPECT_EQ(suppressed("// NOLINTNEXTLINE(a)\nb", 2),
            "// NOLINTNEXTLINE(a, cuda-x)\nb");
}

TEST(Suppression, KeepsAMacroWhole) {
  StringRef Macro = "#define M \\\n  a  \\\n  b\n";
  EXPECT_EQ(suppressed(Macro, 2),
            "#define M \\\n  a /* NOLINT(cuda-x) */  \\\n  b\n");
  EXPECT_EQ(suppressed(Macro, 3),
            "#define M \\\n  a  \\\n  b // NOLINT(cuda-x)\n");
}

} // namespace
