#include <gmock/gmock.h>

#include "stages/00_cpu_reference/tests/open_trial.hpp"

namespace apod {
namespace {

using ::testing::HasSubstr;
using testing::OpenTrial;
using ::testing::Optional;

TEST(SecondEditionJudges, PassTheReferenceAndFailItOnceTheInputsVary) {
  for (const char* problem : {"polar", "gemm", "compact", "histogram", "stream"}) {
    for (const Case& small : find_problem(problem)->cases) {
      if (small.large) continue;
      EXPECT_EQ(OpenTrial::solved(problem, small.name).verdict(), std::nullopt) << problem << " " << small.name;
    }
    OpenTrial varied = OpenTrial::solved(problem, "round");
    varied.vary();
    EXPECT_NE(varied.verdict(), std::nullopt) << problem;
  }
}

TEST(PolarJudge, AllowsForFastSinesAndNoMore) {
  const OpenTrial trial = OpenTrial::solved("polar", "round");
  const float range = trial.array<float>("ranges")[5];
  trial.array<float>("x")[5] += range * 0x1p-20F;
  EXPECT_EQ(trial.verdict(), std::nullopt);
  trial.array<float>("x")[5] += range * 0x1p-17F;
  EXPECT_THAT(trial.verdict(), Optional(HasSubstr("beam 5")));
}

TEST(GemmJudge, AllowsTheRoundingOfFloatsButNotOfHalves) {
  const OpenTrial trial = OpenTrial::solved("gemm", "round");
  trial.array<float>("product")[65] += 1e-5F;
  EXPECT_EQ(trial.verdict(), std::nullopt);
  trial.array<float>("product")[65] += 1e-3F;
  EXPECT_THAT(trial.verdict(), Optional(HasSubstr("row 1, column 1")));
}

TEST(CompactJudge, WantsThePointsInOrder) {
  const OpenTrial trial = OpenTrial::solved("compact", "all_stay");
  for (const char* axis : {"kept.x", "kept.y", "kept.z"})
    std::swap(trial.array<float>(axis)[3], trial.array<float>(axis)[9]);
  EXPECT_THAT(trial.verdict(), Optional(HasSubstr("it holds point 9, which is out of order")));
}

}  // namespace
}  // namespace apod
