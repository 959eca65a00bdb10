#include "stages/library/matching/match.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "stages/library/matching/affinity.hpp"
#include "stages/library/matching/assignment.hpp"
#include "stages/library/matching/overall_fit.hpp"
#include "stages/library/matching/points_by_x.hpp"
#include "stages/library/matching/tests/fixtures.hpp"

namespace apod::matching {
namespace {

using ::testing::HasSubstr;

TEST(Assignment, HasTheLargestSumOfAllPermutations) {
  Random random(1);
  constexpr int kColumns = 6;
  for (int rows = 1; rows <= kColumns; ++rows) {
    std::vector<float> table(rows * kColumns);
    for (float& value : table) value = static_cast<float>(random.below(9) - 4);  // with ties
    const auto sum_of = [&](const std::vector<int>& columns) {
      float sum = 0;
      for (int row = 0; row < rows; ++row) sum += table[row * kColumns + columns[row]];
      return sum;
    };
    std::vector<int> permutation{0, 1, 2, 3, 4, 5};
    float best = sum_of(permutation);
    while (std::next_permutation(permutation.begin(), permutation.end())) best = std::max(best, sum_of(permutation));

    std::vector<int> found = best_assignment(table, rows, kColumns);
    EXPECT_EQ(sum_of(found), best);
    std::sort(found.begin(), found.end());
    EXPECT_EQ(std::adjacent_find(found.begin(), found.end()), found.end());
  }
}

double distance_between(const Shape& first, const Shape& second) {
  return std::hypot(first.at[0] - second.at[0], first.at[1] - second.at[1], first.at[2] - second.at[2]);
}

TEST(Affinity, HoldsTheMostSimilarOfAllOrderedTriangles) {
  for (const Geometry geometry : {Geometry::kSimilar2d, Geometry::kRigid3d}) {
    Random random(2);
    const Plan plan =
        plan_for(random_landmarks(random, {.shared = 6, .only_in_b = 4, .geometry = geometry}), {geometry});
    const HostTensor tensor = build_tensor(plan);
    const int n = plan.columns();
    const std::vector<Triangle> samples = draw_samples(plan);
    for (int sample = 0; sample < plan.samples; ++sample) {
      const Shape shape = shape_of(plan.first.view(), samples[sample], geometry);
      std::vector<double> all;
      for (int i = 0; i < n * n * n; ++i) {
        const int p = i % n, q = i / n % n, r = i / n / n;
        if (p == q || q == r || r == p) continue;
        all.push_back(distance_between(shape, shape_of(plan.second.view(), {{p, q, r}}, geometry)));
      }
      std::sort(all.begin(), all.end());
      for (int rank = 0; rank < plan.similar; ++rank) {
        const int entry = sample * plan.similar + rank;
        const int a = tensor.a[entry], b = tensor.b[entry], c = tensor.c[entry];
        ASSERT_NEAR(distance_between(shape_of(plan.first.view(), {{a / n, b / n, c / n}}, geometry),
                                     shape_of(plan.second.view(), {{a % n, b % n, c % n}}, geometry)),
                    all[rank], 1e-6);
      }
    }
  }
}

TEST(Match, FindsAMovedCopyOfAnySmallSizeByEitherMethod) {
  Random random(3);
  for (const int count : {3, 4, 5, 8, 14}) {
    for (const Geometry geometry : {Geometry::kSimilar2d, Geometry::kRigid3d}) {
      const Landmarks sets = random_landmarks(random, {.shared = count, .noise = 0.001, .geometry = geometry});
      for (const Method method : {Method::kRrwhm, Method::kPower}) {
        const Match match = match_on_cpu(plan_for(sets, {geometry, method}));
        EXPECT_EQ(match.assignment, sets.truth);
        EXPECT_TRUE(match.convincing);
      }
    }
  }
}

TEST(Match, LeavesOutliersUnpairedWhicheverSetIsLarger) {
  Random random(4);
  for (const auto& [in_a, in_b] : {std::pair{5, 12}, std::pair{12, 5}}) {
    const Landmarks sets = random_landmarks(random, {18, in_a, in_b, 0.001});
    const Match match = match_on_cpu(plan_for(sets));
    EXPECT_EQ(match.assignment, sets.truth);
    EXPECT_TRUE(match.convincing);
  }
}

TEST(Match, IsTheSameAtAnyScaleThatFloatsHold) {
  Random random(5);
  const Landmarks sets = random_landmarks(random, {.shared = 10, .noise = 0, .geometry = Geometry::kRigid3d});
  for (const float scale : {1e-30F, 1e30F}) {
    Landmarks scaled = sets;
    for (PointSet* set : {&scaled.a, &scaled.b}) {
      for (int i = 0; i < set->size(); ++i) set->set(i, scale * set->x[i], scale * set->y[i], scale * set->z[i]);
    }
    EXPECT_EQ(match_on_cpu(plan_for(scaled, {Geometry::kRigid3d})).assignment, sets.truth);
  }
}

TEST(Match, PairsALatticeDespiteItsSymmetryAndItsLines) {
  PointSet lattice;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) lattice.push_back(column, row, 0);
  }
  const Match match = match_on_cpu(plan_match(lattice.view(), lattice.view()));
  EXPECT_THAT(match.assignment, ::testing::Each(::testing::Ge(0)));
  EXPECT_LT(match.distortion, 1e-6);
}

TEST(Match, BelievesASetThatBends) {
  Random random(9);
  Landmarks sets = random_landmarks(random, {.shared = 20, .noise = 0});
  for (int i = 0; i < sets.a.size(); ++i) {
    sets.a.set(i, sets.a.x[i] + 0.05 * std::sin(5 * sets.a.y[i]), sets.a.y[i] + 0.05 * std::sin(4 * sets.a.x[i]), 0);
  }
  const Match match = match_on_cpu(plan_for(sets));
  EXPECT_EQ(match.assignment, sets.truth);
  EXPECT_TRUE(match.convincing);
}

TEST(PointsByX, FindsASlabAndTheDensityOfALattice) {
  PointSet lattice;
  for (int i = 0; i < 100; ++i) lattice.push_back(0.5F * static_cast<float>(i * 3 % 10), std::floor(i / 10.0) / 2, 0);
  const PointsByX sorted(lattice.view());
  EXPECT_EQ(sorted.around(1.5, 0.5).size(), 30);
  for (const auto& [point, number] : sorted.around(1.4, 0.2)) EXPECT_EQ(lattice.x[number], 1.5F);
  EXPECT_TRUE(sorted.around(-1, 0.9).empty());
  EXPECT_DOUBLE_EQ(sorted.density(2), 4 / 0.25);
}

TEST(OverallFit, MendsPairsThatDepthHasSwapped) {
  Random random(10);
  PointSet first;
  PointSet second;
  for (int i = 0; i < 25; ++i) {
    const double x = random.uniform(), y = random.uniform(), depth = random.uniform(-0.1, 0.1);
    first.push_back(x, y, 0);
    second.push_back(0.9 * x + depth, y + random.normal(0.0005), 0);
  }
  std::vector<int> truth(first.size());
  std::iota(truth.begin(), truth.end(), 0);
  std::vector<int> given = truth;
  std::rotate(given.begin(), given.begin() + 1, given.begin() + 4);
  const Plan plan = plan_match(first.view(), second.view());
  const FittedAssignment mended = fit_overall(plan, given);
  EXPECT_EQ(mended.columns, truth);
  EXPECT_LT(mended.log_chance, -20);
  random.shuffle(given);
  EXPECT_GT(fit_overall(plan, given).log_chance, 0);
}

TEST(Match, DoubtsUnrelatedSets) {
  Random random(6);
  for (const Geometry geometry : {Geometry::kSimilar2d, Geometry::kRigid3d}) {
    for (const auto& [in_a, in_b] : {std::pair{18, 18}, std::pair{10, 30}}) {
      const Landmarks sets = random_landmarks(random, {0, in_a, in_b, 0, geometry});
      EXPECT_FALSE(match_on_cpu(plan_for(sets, {geometry})).convincing) << in_a << " against " << in_b;
    }
  }
}

TEST(Match, RefusesWhatItCannotMatch) {
  Random random(7);
  const auto some = [&](int count) { return random_landmarks(random, {.shared = count}).a; };
  const auto refusal = [&](const PointSet& set, const Options& options = {}) -> std::string {
    try {
      plan_match(set.view(), set.view(), options);
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  };
  PointSet repeated = some(5);
  repeated.push_back(repeated.x[2], repeated.y[2], 0);
  PointSet line;
  for (int i = 0; i < 9; ++i) line.push_back(0.1 * i, 0.7 * i + 3, 0);
  PointSet infinite = some(5);
  infinite.x[3] = INFINITY;

  EXPECT_THAT(refusal(some(2)), HasSubstr("at least 3"));
  EXPECT_THAT(refusal(some(251)), HasSubstr("at most 250"));
  EXPECT_THAT(refusal(repeated), HasSubstr("points 2 and 5"));
  EXPECT_THAT(refusal(line), HasSubstr("collinear"));
  EXPECT_THAT(refusal(infinite), HasSubstr("point 3"));
  EXPECT_THAT(refusal(some(250), {.triangles = 2'000'000'000}), HasSubstr("ask for fewer"));
  EXPECT_THAT(refusal(some(9), {.similar = 0}), HasSubstr("from 1 to"));
  EXPECT_EQ(refusal(some(250)), "accepted");
}

TEST(House, ASampleOfFramesMeetsTheTargets) {
  APOD_SKIP_WITHOUT_DATA();
  EXPECT_EQ(house_percent(30, 10, 100, match_on_cpu), 100);
  EXPECT_EQ(house_percent(30, 100, 5, match_on_cpu), 100);
  EXPECT_GE(house_percent(20, 50, 30, match_on_cpu), 97);
  EXPECT_GE(house_percent(20, 80, 15, match_on_cpu), 85);
  EXPECT_GE(house_percent(20, 100, 3, match_on_cpu), 72);
}

// It takes minutes, so it runs only with --gtest_also_run_disabled_tests.
TEST(House, DISABLED_EveryPairOfFrames) {
  APOD_SKIP_WITHOUT_DATA();
  expect_house_targets(match_on_cpu);
}

}  // namespace
}  // namespace apod::matching
