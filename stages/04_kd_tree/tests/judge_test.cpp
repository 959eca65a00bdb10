#include <gmock/gmock.h>

#include "stages/04_kd_tree/problems/kd_tree/check.hpp"
#include "stages/library/spatial/tests/every_pair.hpp"

namespace apod::tree_tests {
namespace {

using ::testing::HasSubstr;

constexpr double kAmpleBudget = 1e12;

PointSet on_x_axis(const std::vector<double>& places) {
  PointSet points;
  for (const double x : places) points.push_back(x, 0, 0);
  return points;
}

// The judge's words on an answer for one query at the origin.
std::string words_on(const std::vector<double>& targets, const std::vector<Neighbour>& answer,
                     float limit = kAnyDistance) {
  KdTreeCall io(on_x_axis({0}), on_x_axis(targets), {.k = static_cast<int>(answer.size()), .max_distance2 = limit});
  for (std::size_t rank = 0; rank < answer.size(); ++rank) {
    io.index.edit()[rank] = answer[rank].index;
    io.distance2.edit()[rank] = answer[rank].distance2;
  }
  Random random(1);
  Sample sample(random, kAmpleBudget);
  return check_neighbours(io, NeighbourWitness(io.targets.view()), sample).value_or("right");
}

TEST(TreeJudge, TakesEitherOfTwoEquallyCloseTargets) {
  EXPECT_EQ(words_on({2, -2, 3}, {{0, 4}}), "right");
  EXPECT_EQ(words_on({2, -2, 3}, {{1, 4}}), "right");
  EXPECT_EQ(words_on({2, -2, 3}, {{1, 4}, {0, 4}}), "right");
}

TEST(TreeJudge, AllowsRoundingAndNoMore) {
  EXPECT_EQ(words_on({1}, {{0, 1 + 0x1p-22f}}), "right");
  EXPECT_THAT(words_on({1}, {{0, 1 + 0x1p-18f}}), HasSubstr("but that target's is 1"));
  EXPECT_EQ(words_on({1, 1 + 0x1p-23}, {{1, 1 + 0x1p-22f}}), "right");
  EXPECT_THAT(words_on({1, 1 + 0x1p-19}, {{1, 1 + 0x1p-18f}}), HasSubstr("target 0 is at 1"));
}

TEST(TreeJudge, HoldsAnswersToTheRadius) {
  EXPECT_EQ(words_on({2, 3}, {{0, 4}, {}}, 4), "right");
  EXPECT_EQ(words_on({2, 3}, {{}}, 3.9f), "right");
  EXPECT_THAT(words_on({2, 3}, {{}}, 4), HasSubstr("exactly max_distance2"));
  EXPECT_THAT(words_on({2, 3}, {{}}, 5), HasSubstr("you found nothing"));
  EXPECT_THAT(words_on({2, 3}, {{0, 4}}, 3.9f), HasSubstr("above max_distance2"));
  EXPECT_THAT(words_on({2, 3}, {{-1, 1}}, 1), HasSubstr("should be INFINITY"));
}

TEST(TreeJudge, NamesWhatIsWrongWithAList) {
  const std::vector<double> targets = {3, 1, 2};
  EXPECT_EQ(words_on(targets, {{1, 1}, {2, 4}, {0, 9}, {}}), "right");
  EXPECT_THAT(words_on(targets, {{1, 1}, {1, 1}}), HasSubstr("listed twice"));
  EXPECT_THAT(words_on(targets, {{2, 4}, {1, 1}}), HasSubstr("nearest first"));
  EXPECT_THAT(words_on(targets, {{}, {1, 1}}), HasSubstr("nearest first"));
  EXPECT_THAT(words_on(targets, {{2, 4}, {0, 9}}), HasSubstr("target 1 is at 1"));
  EXPECT_THAT(words_on(targets, {{1, 1}, {}}), HasSubstr("only 1 target"));
  EXPECT_THAT(words_on(targets, {{3, 1}}), HasSubstr("the targets are 0..2"));
  EXPECT_THAT(words_on(targets, {{-2, 1}}), HasSubstr("the targets are 0..2"));
  EXPECT_THAT(words_on(targets, {{0, 1}}), HasSubstr("caller's order"));
  EXPECT_THAT(words_on(targets, {{1, 1}, {2, 2}}), HasSubstr("square root"));
}

TEST(TreeJudge, TheWitnessFollowsRenumberedTargets) {
  Random random(4);
  tree_judge::Clouds clouds = tree_judge::cube(random, 1, 100);
  NeighbourWitness witness(clouds.targets.view());
  for (const int first : {70, 45}) {
    for (auto* axis : {&clouds.targets.x, &clouds.targets.y, &clouds.targets.z})
      std::ranges::rotate(*axis, axis->begin() + first);
    witness.rotate(first);
  }
  const Points query = clouds.queries.view();
  EXPECT_EQ(exact_distance2(query, 0, clouds.targets.view(), witness.candidates(query, 0, 1).at(0)),
            closest_of_every_pair(query, 0, clouds.targets.view(), 1, INFINITY)[0]);
}

TEST(TreeJudge, PassesTheReferenceAndFailsAStaleAnswer) {
  for (const char* problem : {"kd_tree", "knn"}) {
    for (const Case& known : find_problem(problem)->cases) {
      if (known.large) continue;
      SCOPED_TRACE(known.name);
      Random random(5, known.name);
      Sample sample(random, kAmpleBudget);
      const std::unique_ptr<Trial> trial = known.make(random);
      trial->run_reference();
      EXPECT_EQ(trial->check(sample).value_or("right"), "right");
      trial->vary(random);
      EXPECT_TRUE(known.group != "basic" || trial->check(sample));
      trial->run_reference();
      EXPECT_EQ(trial->check(sample).value_or("right"), "right");
    }
  }
}

}  // namespace
}  // namespace apod::tree_tests
