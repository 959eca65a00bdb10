#include <gmock/gmock.h>

#include "stages/library/registration/evidence/covariance.hpp"
#include "stages/library/registration/tests/scenes.hpp"

namespace apod::testing {
namespace {

using ::testing::HasSubstr;

class Verdict : public ::testing::Test {
 protected:
  ScanPair sweeps(const Scene& of_source, const Scene& of_target) {
    const Cloud source = sweep_of(of_source, second, random);
    return prepare_pair(source, sweep_of(of_target, first, random), {});
  }
  Isometry truth() const { return first.inverse() * second; }

  void expect_truth(const Registration& found) const {
    EXPECT_TRUE(found.converged()) << found.message;
    EXPECT_LT(degrees_between(found.T_target_source, truth()), 0.3);
    EXPECT_LT(distance_between(found.T_target_source, truth()), 0.03);
  }

  Random random{11};
  Isometry first = scanner_at(0.2, 0.1, 2);
  Isometry second = scanner_at(2.4, -0.2, -5);
};

TEST_F(Verdict, TheScannersOwnPatternDoesNotHoldAPoseInACorridor) {
  const ScanPair pair = sweeps(corridor_with({}), corridor_with({}));
  EXPECT_EQ(register_pair(pair, {}).ending, Ending::kUndetermined);
  EXPECT_EQ(register_globally(pair, {}).ending, Ending::kUndetermined);
}

TEST_F(Verdict, ASceneThatRepeatsIsUndeterminedFromAnyStart) {
  std::vector<double> evenly;
  for (int i = -8; i <= 8; ++i) evenly.push_back(3 * i);
  const ScanPair pair = sweeps(corridor_with(evenly), corridor_with(evenly));
  for (const Registration& found :
       {register_pair(pair, {}), register_pair(pair, {.initial = truth()}), register_globally(pair, {})}) {
    EXPECT_EQ(found.ending, Ending::kUndetermined);
    EXPECT_THAT(found.message, HasSubstr("repeats"));
  }
}

TEST_F(Verdict, UnevenCupboardsFixThePoseAndRefuteAWrongOne) {
  const Scene scene = corridor_with({-6.5, -2, 1, 5.5});
  const ScanPair pair = sweeps(scene, scene);
  expect_truth(register_globally(pair, {}));
  const Isometry one_cupboard_on = first.inverse() * Eigen::Translation3d(-3, 0, 0) * second;
  EXPECT_FALSE(register_pair(pair, {.initial = one_cupboard_on, .max_distance = 0.1}).converged());
}

TEST_F(Verdict, RoomsOfOneSizeAreToldApartByTheirFurniture) {
  second = scanner_at(1.5, 0.5, 130);
  const Scene room = furnished_room(random);
  expect_truth(register_globally(sweeps(room, room), {}));
  EXPECT_FALSE(register_globally(sweeps(furnished_room(random), room), {}).converged());
}

// Three faces of these lengths from a corner at `place`, and a ball before them if it has a radius.
PointSet corner(Random& random, const Position& lengths, const Position& place, double ball = 0) {
  PointSet points;
  for (int i = 0; i < 1500; ++i) {
    Eigen::Vector3d at(random.uniform(0, lengths[0]), random.uniform(0, lengths[1]), random.uniform(0, lengths[2]));
    at[i % 3] = 0;
    if (ball > 0 && i % 8 == 0) {
      at = ball * Eigen::Vector3d(random.normal(1), random.normal(1), random.normal(1)).normalized();
      at += Eigen::Vector3d(0.5, 1.2, 0.4);
    }
    points.push_back(at[0] + place[0], at[1] + place[1], at[2] + place[2]);
  }
  return points;
}

TEST_F(Verdict, ABareCornerNeedsAStartOrSomethingInIt) {
  const Position far{500, 0, 0};
  second = first * Eigen::Translation3d(9, 0, 0);
  const auto pair_with = [&](double ball) {
    const Cloud source = source_for(corner(random, {1, 2, 4}, far, ball), truth());
    return prepare_pair(source, cloud_from(corner(random, {1, 2.5, 6}, far, ball)), {});
  };
  const ScanPair bare = pair_with(0);
  const Registration found = register_globally(bare, {});
  EXPECT_EQ(found.ending, Ending::kUndetermined);
  EXPECT_THAT(found.message, HasSubstr("other corners"));
  EXPECT_TRUE(register_pair(bare, {.initial = truth()}).converged());
  const Registration furnished = register_globally(pair_with(0.3), {});
  EXPECT_TRUE(furnished.converged()) << furnished.message;
  EXPECT_LT(degrees_between(furnished.T_target_source, truth()), 0.3);
}

// Two laser scans share a stretch of one wall's shape, but the second has it turned inside out.
TEST_F(Verdict, TheInsideOfAWallDoesNotFitItsOutside) {
  const auto wall = [](double from, double to, double scanner_x) {
    Cloud scan;
    scan.is_2d = true;
    const double facing = scanner_x < 0 ? 1 : -1;
    for (int i = 0; i < 300; ++i) {
      const double y = from + (to - from) * i / 300;
      scan.push_back({facing * (0.3 * std::sin(y * y / 2 + y) - scanner_x), facing * y, 0});
    }
    return scan;
  };
  const auto laid_on_the_front = [&](double scanner_x) {
    const Isometry pose = Eigen::Translation3d(scanner_x + 8, 0, 0) *
                          Eigen::AngleAxisd(scanner_x < 0 ? 0 : 180 * kDegree, Eigen::Vector3d::UnitZ());
    return register_clouds(wall(-1, 3, scanner_x), wall(-3, 1, -8), {.initial = pose});
  };
  EXPECT_TRUE(laid_on_the_front(-7).converged());
  EXPECT_THAT(laid_on_the_front(7).message, HasSubstr("opposite sides"));
}

TEST_F(Verdict, TheLinesOfFewBeamsAcrossACorridorAreNoPoles) {
  const Scene scene = corridor_with({-6.5, -2, 1, 5.5});
  const Beams few{16, -15, 2};
  const Cloud source = sweep_of(scene, second, random, few);
  const ScanPair pair = prepare_pair(source, sweep_of(scene, first, random, few), {});
  EXPECT_LT(pair.survey.source.surfels.share_of(Shape::kLine), 0.005);
  expect_truth(register_pair(pair, {.initial = truth()}));
}

TEST_F(Verdict, ObjectionsAddUpWhereAMotionIsHeldFaintly) {
  const Cloud outline = cloud_from(room_outline(random, 100));
  const ScanPair pair = prepare_pair(outline, outline, {});
  const auto ending = [&](double stiffness, double in_the_way) {
    return judge_evidence(pair, {.overlap = 0.8,
                                 .stiffness = stiffness,
                                 .signal_to_noise = 1,
                                 .passing = 0.43,
                                 .in_the_way = in_the_way,
                                 .sighted = true})
        .ending;
  };
  EXPECT_EQ(ending(6e-4, 0.15), Ending::kDoubtful);
  EXPECT_EQ(ending(6e-4, 0.03), Ending::kConverged);
  EXPECT_EQ(ending(6e-3, 0.15), Ending::kConverged);
}

TEST_F(Verdict, FindsTheSurfacesAmongMuchFoliage) {
  const Scene room = furnished_room(random);
  const auto overgrown = [&](const Isometry& scanner) {
    Cloud sweep = sweep_of(room, scanner, random, {12, -34, 5});
    for (int i = 0; i < 9000; ++i)
      sweep.push_back({random.uniform(-2, 2), random.uniform(-2, 2), random.uniform(2, 4)});
    return sweep;
  };
  const Cloud source = overgrown(second);
  EXPECT_FALSE(prepare_pair(source, overgrown(first), {}).survey.as_points);
}

TEST_F(Verdict, AcceptsANoisyCopyOfScatteredPoints) {
  const PointSet points = datasets::uniform_cube(random, 500);
  PointSet noisy = points;
  const double spacing = CloudSample(points.view(), points.size(), false, *cpu_passes()).spacing();
  for (auto* axis : {&noisy.x, &noisy.y, &noisy.z}) {
    for (float& value : *axis) value += static_cast<float>(random.normal(0.28 * spacing));
  }
  const Registration found = register_clouds(source_for(noisy, truth()), cloud_from(points), {.initial = truth()});
  EXPECT_TRUE(found.converged()) << found.message;
  const Cloud other = cloud_from(datasets::uniform_cube(random, 500));
  EXPECT_FALSE(register_clouds(other, cloud_from(points)).converged());
}

TEST_F(Verdict, SeesARoomThroughDust) {
  second = scanner_at(1.5, 0.5, 130);
  const Scene room = furnished_room(random);
  const auto dusty = [&](const Isometry& scanner) {
    Cloud sweep = sweep_of(room, scanner, random);
    for (int i = 0; i < 1500; ++i)
      sweep.push_back({random.uniform(-9, 9), random.uniform(-9, 9), random.uniform(-5, 5)});
    return sweep;
  };
  const Cloud source = dusty(second);
  expect_truth(register_globally(prepare_pair(source, dusty(first), {}), {}));
}

TEST_F(Verdict, ASymmetricPartNeedsAStart) {
  const auto brick = [&] {
    PointSet points;
    for (int i = 0; i < 4000; ++i) {
      Position at{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)};
      at[i % 3] = i % 2 == 0 ? -1 : 1;
      points.push_back(at[0], 0.7 * at[1], 0.4 * at[2]);
    }
    return points;
  };
  second = first * random_motion(random, 10 * kDegree, 0.1);
  const Cloud source = source_for(brick(), truth());
  const ScanPair pair = prepare_pair(source, cloud_from(brick()), {});
  EXPECT_EQ(register_globally(pair, {}).ending, Ending::kUndetermined);
  expect_truth(register_pair(pair, {}));
}

TEST_F(Verdict, NamesADifferenceInScale) {
  Cloud smaller = cloud_from(datasets::pebble(random, 4000));
  for (auto* axis : {&smaller.x, &smaller.y, &smaller.z}) {
    for (double& value : *axis) value *= 0.97;
  }
  const Registration found = register_clouds(smaller, cloud_from(datasets::pebble(random, 4000)));
  EXPECT_EQ(found.ending, Ending::kDoubtful);
  EXPECT_THAT(found.message, HasSubstr("source 1.03"));
}

TEST_F(Verdict, AShallowParabolaFixesThePose) {
  PointSet curve;
  for (int i = 0; i < 1000; ++i) curve.push_back(i / 500.0 - 1, 0.5 * std::pow(i / 500.0 - 1, 2), 0);
  for (const Eigen::Vector3d& axis : {Eigen::Vector3d(0, 0, 1), Eigen::Vector3d(0.6, 0, 0.8)}) {
    second = first * Eigen::Translation3d(0.05, 0.02, 0) * Eigen::AngleAxisd(8 * kDegree, axis);
    expect_truth(register_clouds(source_for(curve, truth()), cloud_from(curve)));
  }
}

// The squared errors, each over its variance, should come to about 1.
TEST_F(Verdict, TheCovarianceFitsTheErrors) {
  const auto noisy = [&] {
    PointSet points = datasets::pebble(random, 1500);
    for (auto* axis : {&points.x, &points.y, &points.z}) {
      for (float& value : *axis) value = 1000 * (value + static_cast<float>(random.normal(0.005)));
    }
    return points;
  };
  constexpr int kRuns = 6;
  double mean = 0;
  for (int run = 0; run < kRuns; ++run) {
    const Isometry pose = random_motion(random, 2, 5000);
    const Cloud source = source_for(noisy(), pose);
    const ScanPair pair = prepare_pair(source, cloud_from(noisy()), {});
    const Isometry found = register_pair(pair, {.initial = pose}).T_target_source;
    const PoseCovariance covariance = covariance_of(pair, found);
    const Isometry error = found.inverse() * pose;
    const Eigen::AngleAxisd turn(error.linear());
    for (int i = 0; i < 3; ++i) {
      mean += std::pow(turn.angle() * turn.axis()[i], 2) / covariance(i, i) / (6 * kRuns);
      mean += std::pow(error(i, 3), 2) / covariance(3 + i, 3 + i) / (6 * kRuns);
    }
  }
  EXPECT_GT(mean, 0.2);
  EXPECT_LT(mean, 2);
}

}  // namespace
}  // namespace apod::testing
