// The tuned `nearest`. Its first pass is inexact, so most of these clouds are chosen to mislead that pass.
#include "stages/library/spatial/tuned/nearest.hpp"

#include <cmath>

#include "common/cuda/device_context.hpp"
#include "common/tests/support/support.hpp"
#include "datasets/generators.hpp"
#include "stages/00_cpu_reference/problems/nearest/check.hpp"
#include "stages/00_cpu_reference/tests/open_trial.hpp"
#include "stages/library/spatial/tests/gpu/guarded.hpp"

namespace apod {
namespace {

constexpr int kScreenedTargets = 16411;  // enough to go through the first pass

void expect_exact_nearest(Points queries, Points targets) {
  const testing::GuardedPoints device_queries(queries);
  const testing::GuardedPoints device_targets(targets);
  const testing::Guarded<int> device_index(queries.count, 1);
  const testing::Guarded<float> device_distance2(queries.count, 3);
  cuda::DeviceContext context;
  tuned::nearest(device_queries.view(), device_targets.view(), device_index.data(), device_distance2.data(), context);

  std::vector<int> index(queries.count);
  std::vector<float> distance2(queries.count);
  device_index.download_to(index);
  device_distance2.download_to(distance2);
  Random random(0);
  Sample all(random, 1e15);
  EXPECT_EQ(check_nearest(queries, targets, index.data(), distance2.data(), all), std::nullopt);
  EXPECT_TRUE(std::ranges::all_of(distance2, [](float value) { return std::isfinite(value); }));
  EXPECT_LE(context.scratch_arena().peak(), 250.0 * queries.count + 12e6);
}

TEST(GpuLargeNearest, PassesEveryCaseUnaligned) {
  APOD_SKIP_WITHOUT_GPU();
  for (const Case& chosen : find_problem("nearest")->cases) {
    SCOPED_TRACE(chosen.name);
    const testing::OpenTrial open(chosen);
    expect_exact_nearest(open.points("queries"), open.points("targets"));
  }
}

TEST(GpuNearest, TakesSizesOnEitherSideOfItsRunsTilesAndBlocks) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(1);
  for (const int queries : {1, 513, 1025}) {
    for (const int targets : {1, 257, 1024, 1025, 1057, 16383, 16384, 16385}) {
      SCOPED_TRACE(std::to_string(queries) + " x " + std::to_string(targets));
      const PointSet cloud = datasets::surface(random, targets);
      expect_exact_nearest(datasets::surface(random, queries).view(), cloud.view());
    }
  }
  const PointSet several_tiles_a_slice = datasets::surface(random, 1200001);
  expect_exact_nearest(datasets::surface(random, 33).view(), several_tiles_a_slice.view());
}

TEST(GpuNearest, IsExactInClustersFarFromEachOther) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(2);
  for (const float gap : {10.0F, 300.0F, 1e5F}) {
    SCOPED_TRACE(gap);
    PointSet queries = datasets::surface(random, 301);
    PointSet targets = datasets::surface(random, kScreenedTargets);
    for (PointSet* cloud : {&queries, &targets}) {
      for (int i = 0; i < cloud->size(); i += 2) cloud->x[i] += gap;
    }
    expect_exact_nearest(queries.view(), targets.view());
  }
}

TEST(GpuLargeNearest, IsExactWhereQueriesAreGroupedByPlace) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(5);
  PointSet queries = datasets::surface(random, 33001);
  PointSet targets = datasets::surface(random, 33003);
  for (PointSet* cloud : {&queries, &targets}) {
    for (int i = 0; i < cloud->size(); i += 3) cloud->y[i] += 1e4F;
  }
  expect_exact_nearest(queries.view(), targets.view());
}

TEST(GpuLargeNearest, MeasuresSlicesOfSeveralTiles) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(6);
  const PointSet targets = datasets::uniform_cube(random, 2801);
  expect_exact_nearest(datasets::uniform_cube(random, 140001).view(), targets.view());
}

TEST(GpuNearest, IsExactWhereTheCloudsLieApart) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(7);
  const PointSet targets = datasets::surface(random, kScreenedTargets);
  for (const float lift : {0.1F, 30.0F, 1e4F}) {
    SCOPED_TRACE(lift);
    PointSet queries = datasets::surface(random, 600);
    for (float& z : queries.z) z += lift;
    expect_exact_nearest(queries.view(), targets.view());
  }
}

TEST(GpuNearest, IsExactAtBothEndsOfTheRangeOfFloats) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(3);
  for (const auto& [low, high] : {std::pair{0.0, 1e-17}, {0.0, 1e-25}, {-5e18, 5e18}, {1e22, 1.0001e22}}) {
    SCOPED_TRACE(high);
    for (const int count : {3001, kScreenedTargets}) {
      const PointSet targets = datasets::uniform_cube(random, count, low, high);
      expect_exact_nearest(datasets::uniform_cube(random, 200, low, high).view(), targets.view());
    }
  }
}

TEST(GpuNearest, IsExactWhereEveryTargetIsAlmostEquallyFar) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(4);
  PointSet ring;
  for (int i = 0; i < kScreenedTargets; ++i) ring.push_back(std::cos(i), std::sin(i), 0);
  expect_exact_nearest(datasets::uniform_cube(random, 100, -1e-5, 1e-5).view(), ring.view());
  expect_exact_nearest(Points{ring.x.data(), ring.y.data(), ring.z.data(), 700}, PointSet(kScreenedTargets).view());
}

}  // namespace
}  // namespace apod
