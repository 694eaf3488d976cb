#include "Search/Rebuild.h"
#include "gtest/gtest.h"

namespace warplint {
namespace {

TEST(Rebuild, AFigureFarFromTheReplaysIsDoubted) {
  std::vector<KernelSummary> Tuned = {{"k", "k", 1, 3, 0.75, 1},
                                      {"j", "j", 1, 1, 0.25}};
  EXPECT_EQ(doubtAboutRebuilt(Tuned, 2.2), "");
  EXPECT_EQ(doubtAboutRebuilt(Tuned, 1.8), "");
  for (double Speedup : {1.1, 3.0})
    EXPECT_EQ(
        doubtAboutRebuilt(Tuned, Speedup).rfind("the replays gave 2.00x", 0),
        0U);
}

} // namespace
} // namespace warplint
