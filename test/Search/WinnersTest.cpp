#include "Search/Winners.h"
#include "Search/Combinations.h"
#include "Verify/Samples.h"
#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest.h"

using namespace llvm;

namespace warplint {
namespace {

Verdict faster(StringRef Kernels, double Speedup, double Share = 0) {
  return verdictOn(Kernels, VerdictKind::Faster, {timed(Speedup, Share)});
}

std::string winnersOf(const Results &Run) {
  std::string Fingerprints;
  for (const Finding &F : winningFindings(Run))
    Fingerprints += F.Fingerprint;
  return Fingerprints;
}

std::string spelled(ArrayRef<FixSet> Sets, const Results &Run) {
  std::set<std::string> Words;
  for (const FixSet &Fixes : Sets)
    Words.insert(
        join(map_range(membersOf(Fixes, Run),
                       [](const CandidateId &Id) { return Id.Fingerprint; }),
             ""));
  return join(Words, " ");
}

TEST(Winners, OnlyWhatWasMeasuredFaster) {
  Results Run;
  for (size_t Kind = 0; Kind < namesOf(VerdictKind()).size(); ++Kind)
    addFinding(Run, verdictOn(utostr(Kind), VerdictKind(Kind), {timed(2)}));
  EXPECT_EQ(winnersOf(Run), utostr(unsigned(VerdictKind::Faster)));
}

TEST(Winners, TwoFixesOfAKernelNeedATimingTogether) {
  Results Run;
  addFinding(Run, faster("a", 1.2));
  addFinding(Run, faster("a", 1.5));
  addFinding(Run, faster("b", 1.1));
  EXPECT_EQ(winnersOf(Run), "12");
  Run.Combinations = {{{{"0"}, {"1"}}, faster("a", 1.9)}};
  EXPECT_EQ(winnersOf(Run), "012");
  // They lose together, or gain no more than one does alone.
  for (double Speedup : {1.3, 1.505}) {
    Run.Combinations = {{{{"0"}, {"1"}}, faster("a", Speedup)}};
    EXPECT_EQ(winnersOf(Run), "12");
  }
}

TEST(Winners, FixesThatWinOnlyTogether) {
  Results Run;
  addFinding(Run, verdictOn("a", VerdictKind::SameSpeed, {timed(1)}));
  addFinding(Run, verdictOn("a", VerdictKind::Slower, {timed(0.9)}));
  Run.Combinations = {{{{"0"}, {"1"}}, faster("a", 3)}};
  EXPECT_EQ(winnersOf(Run), "01");

  Run.Findings[1].verdict()->Result = VerdictKind::WrongOutput;
  EXPECT_EQ(winnersOf(Run), "");
  Run.Findings[1].verdict() = verdictOn("ab", VerdictKind::Slower);
  EXPECT_EQ(winnersOf(Run), "") << "the combination says nothing of 'b'";
  Run.Findings.pop_back();
  EXPECT_EQ(winnersOf(Run), "");
}

TEST(Winners, NamesakesInOtherUnitsDoNotCompete) {
  Results Run;
  addFinding(Run, faster("a", 1.2));
  addFinding(Run, faster("a", 1.5)).verdict()->Sass[0].Unit = "/src/b.cu";
  EXPECT_EQ(winnersOf(Run), "01");
}

TEST(Winners, OneFixMaySettleTwoFindings) {
  Results Run;
  addFinding(Run, faster("a", 1.2));
  addFinding(Run, faster("a", 1.2));
  Run.Findings[1].fix() = Run.Findings[0].fix();
  EXPECT_EQ(winnersOf(Run), "01");
  EXPECT_EQ(pickWinners(Run).size(), 1u);
  EXPECT_TRUE(likelyCombinations(Run).empty());
}

TEST(Winners, ProjectsTheGainFromShares) {
  Results Run;
  addFinding(Run, faster("a", 2));
  EXPECT_FALSE(projectedSpeedup(pickWinners(Run)));
  Run.Findings.clear();
  addFinding(Run, faster("a", 2, 0.5));
  addFinding(Run, faster("b", 4, 0.2));
  EXPECT_NEAR(*projectedSpeedup(pickWinners(Run)), 1 / 0.6, 1e-9);
}

TEST(Winners, AnUnsafeFixNeedsEveryChangedKernelCompared) {
  Results Run;
  Candidate &Fix =
      addFinding(Run, verdictOn("kj", VerdictKind::Faster, {timed(2)})).fix();
  EXPECT_EQ(pickWinners(Run).size(), 1u);
  Fix.Safety = Applicability::Unsafe;
  EXPECT_TRUE(pickWinners(Run).empty());
  Fix.Outcome->Timings.emplace_back(timed(1)).Kernel = "j";
  EXPECT_EQ(pickWinners(Run).size(), 1u);
}

TEST(Winners, OnlyTestedLaunchesVouchForPointers) {
  Results Run;
  Candidate &Fix =
      addFinding(Run, verdictOn("k", VerdictKind::Faster, {timed(2)})).fix();
  Fix.Safety = Applicability::Unsafe;
  Fix.Conditions = {{ConditionKind::NoOverlap, "a and b do not overlap"}};
  EXPECT_TRUE(pickWinners(Run).empty());
  Fix.Outcome->Timings[0].Conditions = ConditionCheck::Held;
  EXPECT_EQ(pickWinners(Run).size(), 1u);
  Fix.Outcome->Timings[0].MadeUpInputs = true;
  EXPECT_TRUE(pickWinners(Run).empty());
}

TEST(Winners, AShardThatRanOutOfTimeLeavesACaveat) {
  std::optional<Verdict> Kept = Verdict{VerdictKind::Unverified, "time up"};
  mergeVerdicts(Kept, verdictOn("", VerdictKind::SameSass));
  EXPECT_EQ(Kept.value_or(Verdict()).Caveat, "time up");
}

TEST(Combinations, FollowKernelsChecksAndSafety) {
  Results Run;
  for (int Count = 0; Count < 5; ++Count)
    addFinding(Run, verdictOn("a", VerdictKind::NotTimed));
  addFinding(Run, verdictOn("b", VerdictKind::NotTimed));
  addFinding(Run, verdictOn("", VerdictKind::SameSass));
  Run.Findings[0].Check = Run.Findings[1].Check = "cuda-other";
  Run.Findings[4].fix().Safety = Applicability::Unsafe;
  EXPECT_EQ(spelled(likelyCombinations(Run), Run), "01 0123 01234 234");
}

TEST(Combinations, LeaveOutFixesThatOverlap) {
  Results Run;
  for (int Count = 0; Count < 3; ++Count)
    addFinding(Run, verdictOn("a", VerdictKind::NotTimed));
  Run.Findings[1].fix().Edits[0].Offset = 1;
  EXPECT_EQ(spelled(likelyCombinations(Run), Run), "02 12");
}

TEST(Combinations, TheLastRoundDropsWhatLost) {
  Results Run;
  addFinding(Run, faster("a", 1.2));
  addFinding(Run, faster("a", 1.3));
  addFinding(Run, verdictOn("a", VerdictKind::Slower, {timed(0.5)}));
  addFinding(Run, verdictOn("a", VerdictKind::WrongOutput, {timed(9)}));
  EXPECT_EQ(spelled(finalCombinations(Run), Run), "01 012");
  Run.Combinations = {{{{"0"}, {"1"}}, faster("a", 1.5)}};
  EXPECT_EQ(spelled(finalCombinations(Run), Run), "012");
}

} // namespace
} // namespace warplint
