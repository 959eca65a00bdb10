#include <apod/icp_algebra.cuh>
#include <set>

#include "stages/library/filters/downsample.hpp"
#include "stages/library/filters/sorted_points.hpp"
#include "stages/library/registration/icp/reject_outliers.hpp"
#include "stages/library/registration/tests/poses.hpp"

namespace apod::testing {
namespace {

TEST(Normals, AreAcrossATiltedPlaneAtAnyScale) {
  Random random(1);
  for (const double scale : {1e-8, 1.0, 1e8}) {
    const Isometry tilt = random_motion(random, 1, 0);
    Neighbourhood around;
    for (int i = 0; i < 20; ++i) {
      const Eigen::Vector3d point = tilt * Eigen::Vector3d{scale * random.normal(), scale * random.normal(0.2), 0};
      around.add(point.x(), point.y(), point.z());
    }
    const auto [x, y, z] = around.normal();
    EXPECT_NEAR(std::abs(x * tilt(0, 2) + y * tilt(1, 2) + z * tilt(2, 2)), 1, 1e-6) << scale;
  }
}

TEST(Normals, ALineHasOneOnlyIn2D) {
  Neighbourhood line;
  for (int i = 0; i < 10; ++i) line.add(0.3F * i, 0.4F * i, 0);
  const auto [x, y, z] = line.normal();
  EXPECT_EQ(std::hypot(x, y, z), 0);
  EXPECT_NEAR(std::abs(0.8 * line.normal(true).x - 0.6 * line.normal(true).y), 1, 1e-6);
}

TEST(Normals, DuplicatesHaveNone) {
  Neighbourhood pile;
  for (int i = 0; i < 10; ++i) pile.add(0, 0, 0);
  const auto [x, y, z] = pile.normal();
  EXPECT_EQ(std::hypot(x, y, z), 0);
}

PlaneSystem system_of(int rows, const Twist& answer) {
  Random random(2);
  PlaneSystem system{};
  for (int i = 0; i < rows; ++i) {
    double row[6];
    double residual = 0;
    for (int a = 0; a < 6; ++a) residual += (row[a] = random.normal(a < 3 ? 1000 : 1)) * answer.values[a];
    for (int a = 0; a < 6; ++a) {
      for (int b = a; b < 6; ++b) system.matrix[a][b] += row[a] * row[b];
      system.vector[a] += row[a] * residual;
    }
  }
  return system;
}

TEST(PlaneSolve, NeedsSixIndependentRows) {
  const Twist answer{{0.1, -0.2, 0.3, 4, 5, -6}};
  Twist step;
  EXPECT_FALSE(solve(PlaneSystem{}, step));
  EXPECT_FALSE(solve(system_of(5, answer), step));
  ASSERT_TRUE(solve(system_of(12, answer), step));
  for (int a = 0; a < 6; ++a) EXPECT_NEAR(step.values[a], answer.values[a], 1e-9);
}

TEST(Motion, StaysARotationAfterLargeSteps) {
  Motion motion;
  for (int i = 0; i < 100; ++i) motion.advance({{0.5, -1, 2, 1, 0, 0}});
  const Eigen::Matrix3d turn(motion.rotation[0]);
  EXPECT_TRUE((turn * turn.transpose()).isIdentity(1e-12));
  EXPECT_GT(turn.determinant(), 0);
  EXPECT_EQ(motion.translation[0], 100);
}

TEST(Damping, HalvesAfterAReversalOnly) {
  Damping damping;
  const auto taken = [&](double shift) {
    PlaneSystem system{};
    system.vector[3] = shift;
    return damping.apply(system, {{0, 0, 0, shift, 0, 0}}).values[3];
  };
  EXPECT_EQ(taken(8), 8);
  EXPECT_EQ(taken(-1), -1);  // a small overshoot
  EXPECT_EQ(taken(1), 0.5);
  EXPECT_EQ(taken(-1), -0.25);
}

TEST(Damping, HalvesAfterALapThatLedNowhere) {
  const auto share_after_a_lap = [](double turn_a_step) {
    Damping damping;
    Twist taken;
    for (int i = 0; i <= 12; ++i) {
      const Twist step{{0, 0, 0, std::cos(i * turn_a_step), std::sin(i * turn_a_step), 0}};
      PlaneSystem system{};
      std::ranges::copy(step.values, system.vector);
      taken = damping.apply(system, step);
    }
    return taken.shift();
  };
  EXPECT_NEAR(share_after_a_lap(0.1), 1, 1e-12);
  EXPECT_NEAR(share_after_a_lap(1.5), 0.5, 1e-12);
}

TEST(Rejection, AppliesEachRule) {
  const std::vector<float> distance2{4, 1, INFINITY, 2, 2, 3};
  const std::vector<float> error2{0, 1, 0, 3, 0, 0};
  const auto weights = [&](Rejection rules) {
    std::vector<float> weight(6);
    reference::reject_outliers(distance2.data(), error2.data(), 6, rules, weight.data());
    return weight;
  };
  EXPECT_EQ(weights({3, 6, INFINITY}), std::vector<float>({0, 1, 0, 1, 1, 1}));
  EXPECT_EQ(weights({INFINITY, 2, INFINITY}), std::vector<float>({0, 1, 0, 1, 1, 0}));
  EXPECT_EQ(weights({INFINITY, 6, 1}), std::vector<float>({1, 0.25, 0, 0.0625, 1, 1}));
}

TEST(VoxelDownsample, AveragesEachCubeAndKeepsFarOnesApart) {
  PointSet points;
  for (const double x : {0.25, -0.25, 1e30, 0.75, -0.0, 2e30, 0.5}) points.push_back(x, 0, 0);
  EXPECT_EQ(voxel_downsample(points.view(), 1).x, std::vector<float>({0.375, -0.25, 1e30, 2e30}));
}

TEST(VoxelDownsample, TakesARowOfCubesThatRunsOutOfItsNames) {
  PointSet points;
  std::vector<float> means;
  for (int cube = -3000; cube < 3000; ++cube) {
    const double low = (cube < 0 ? -1500 - cube - 0x1p20 : cube - 1500 + 0x1p20);
    for (const double part : {0.25, 0.75}) points.push_back(-1, low + part, 1);
    means.push_back(static_cast<float>(low + 0.5));
  }
  EXPECT_EQ(voxel_downsample(points.view(), 1).y, means);
}

TEST(SortedDistinct, AgreesWithASetAmidTiesAndOutliers) {
  Random random(3);
  for (const double first : {0.0, 5e6, -1e300}) {
    std::vector<std::array<double, 3>> points{{first, 0, 0}, {-0.0, 0, 0}, {1e300, 0, 0}};
    for (int i = 0; i < 2000; ++i) {
      const double x = i % 2 == 0 ? random.normal() : 1e-9 * static_cast<double>(random.below(9) - 4);
      points.push_back({x, static_cast<double>(random.below(5)), static_cast<double>(random.below(5))});
    }
    const std::set distinct(points.begin(), points.end());
    EXPECT_EQ(sorted_distinct(points), std::vector(distinct.begin(), distinct.end()));
  }
  EXPECT_TRUE(sorted_distinct<float>({}).empty());
}

}  // namespace
}  // namespace apod::testing
