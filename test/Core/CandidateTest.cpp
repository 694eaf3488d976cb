#include "Core/Finding.h"
#include "Support/Errors.h"
#include "Support/Json.h"

using namespace llvm;
using namespace warplint;

static Candidate candidate(StringRef Key, StringRef Text,
                           const std::vector<Condition> &Conditions = {}) {
  return {Conditions.empty() ? Applicability::Safe : Applicability::Unsafe,
          Text.str(),
          Conditions,
          {{"/p/k.cu", 4, 2, Text.str()}},
          Key.str()};
}

static const Condition Rounds{ConditionKind::Rounding, "rounding may change"};
static const Condition Apart{
    ConditionKind::NoOverlap, "they are apart", {0, 2}};

TEST(Candidate, JoiningKeepsWhatBothBuildsAskFor) {
  std::vector<Candidate> Joined = joinCandidates(
      {candidate("lanes=8", "a"), candidate("lanes=16", "b", {Apart}),
       candidate("lanes=32", "c")},
      {candidate("lanes=32", "other"), candidate("lanes=16", "b", {Rounds}),
       candidate("lanes=8", "a")});
  ASSERT_EQ(Joined.size(), 2u);
  EXPECT_EQ(Joined[0].Key, "lanes=8");
  EXPECT_EQ(Joined[0].Safety, Applicability::Safe);
  EXPECT_EQ(Joined[1].Safety, Applicability::Unsafe);
  EXPECT_EQ(Joined[1].Conditions, (std::vector{Rounds, Apart}));
}

TEST(Candidate, BuildsThatShareNothingLeaveAManualFix) {
  std::vector<Candidate> Joined =
      joinCandidates({candidate("a", "x")}, {candidate("b", "x")});
  ASSERT_EQ(Joined.size(), 1u);
  EXPECT_EQ(Joined[0].Safety, Applicability::Manual);
  EXPECT_TRUE(Joined[0].Edits.empty());
  // A third build cannot bring the edit back.
  EXPECT_TRUE(joinCandidates(Joined, {candidate("a", "x")})[0].Edits.empty());
}

TEST(Candidate, OnlyRoundingAndTheOrderOfASumAllowOtherBits) {
  EXPECT_TRUE(
      candidate("", "x", {Apart, {ConditionKind::Assumption, "a"}}).isExact());
  EXPECT_FALSE(candidate("", "x", {Apart, Rounds}).isExact());
  EXPECT_FALSE(candidate("", "x", {{ConditionKind::SumOrder, "a"}}).isExact());
}

TEST(Candidate, SeveralSurviveJsonWithTheirConditions) {
  Finding F{"cuda-a", CheckKind::Speed, Severity::Note, "/p/k.cu", 1, 1};
  Condition Fits{ConditionKind::Range, "'n' is small", {1}, -8, 7};
  F.Candidates = {candidate("lanes=8", "a", {Apart, Fits}),
                  candidate("lanes=16", "b")};
  F.Candidates[1].Outcome = Verdict{VerdictKind::Unverified, "no time"};
  std::string Text = toJsonText(F, "/p");

  json::Value Json = cantFail(json::parse(Text));
  const json::Object *Preferred = Json.getAsObject()->getObject("fix");
  EXPECT_EQ(Preferred->getString("key"), "lanes=8");
  EXPECT_EQ(Preferred->getString("condition"),
            "they are apart, and 'n' is small");

  Finding Read = cantFail(fromJsonText<Finding>(Text, "f", "/p"));
  ASSERT_EQ(Read.Candidates.size(), 2u);
  EXPECT_EQ(Read.fix().Conditions, (std::vector{Apart, Fits}));
  EXPECT_FALSE(Read.verdict());
  EXPECT_EQ(toJsonText(Read, "/p"), Text);
}

TEST(Candidate, AConditionWithoutATypeKeepsItsTolerance) {
  Candidate Read = cantFail(fromJsonText<Candidate>(
      R"({"applicability": "unsafe", "condition": "it may round"})", "f"));
  EXPECT_EQ(sentenceOf(Read.Conditions), "it may round");
  EXPECT_FALSE(Read.isExact());
  EXPECT_FALSE(
      cantFail(fromJsonText<Candidate>(R"({"applicability": "unsafe"})", "f"))
          .isExact());
}
