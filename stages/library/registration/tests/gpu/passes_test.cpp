#include "common/tests/support/support.hpp"
#include "datasets/generators.hpp"
#include "stages/library/registration/evidence/covariance.hpp"
#include "stages/library/registration/tests/scenes.hpp"
#include "stages/library/registration/tuned/gpu_passes.hpp"

namespace apod::testing {
namespace {

// Sums are taken in another order and equally near neighbours are told apart otherwise, so only nearly the same.
class GpuPasses : public ::testing::Test {
 protected:
  void SetUp() override {
    APOD_SKIP_WITHOUT_GPU();
    passes = tuned::gpu_passes();
  }

  Ending expect_as_on_the_cpu(const Cloud& source, const Cloud& target, const RegistrationOptions& options = {}) const {
    const ScanPair cpu = prepare_pair(source, target, options);
    const ScanPair gpu = prepare_pair(source, target, options, passes);
    EXPECT_EQ(gpu.survey.as_points, cpu.survey.as_points);
    EXPECT_EQ(gpu.survey.source.sight.has_value(), cpu.survey.source.sight.has_value());
    EXPECT_NEAR(gpu.survey.touch, cpu.survey.touch, 0.01 * cpu.survey.touch);
    const Registration expected = register_globally(cpu, options);
    const Registration found = register_globally(gpu, options);
    EXPECT_EQ(found.ending, expected.ending) << found.message;
    if (expected.converged()) {
      EXPECT_LT(degrees_between(found.T_target_source, expected.T_target_source), 0.1);
      EXPECT_NEAR(found.overlap, expected.overlap, 0.02);
      EXPECT_TRUE(
          covariance_of(gpu, expected.T_target_source).isApprox(covariance_of(cpu, expected.T_target_source), 0.05));
    }
    return found.ending;
  }

  std::shared_ptr<const Passes> passes;
  Random random{11};
};

TEST_F(GpuPasses, FindARoomAndRefuseAnother) {
  const Scene room = furnished_room(random);
  const Cloud source = sweep_of(room, scanner_at(1.5, 0.5, 130), random);
  const Isometry there = scanner_at(0.2, 0.1, 2);
  EXPECT_EQ(expect_as_on_the_cpu(source, sweep_of(room, there, random)), Ending::kConverged);
  EXPECT_FALSE(register_globally(prepare_pair(source, sweep_of(furnished_room(random), there, random), {}, passes), {})
                   .converged());
}

TEST_F(GpuPasses, TakeCloudsWithNoSurfaceAndCurves) {
  const PointSet cube = datasets::uniform_cube(random, 600);
  EXPECT_EQ(expect_as_on_the_cpu(source_for(cube, random_motion(random, 2, 1)), cloud_from(cube)), Ending::kConverged);
  PointSet curve;
  for (int i = 0; i < 1000; ++i) curve.push_back(i / 300.0, std::sin(i * i / 1e5), 0);
  EXPECT_EQ(expect_as_on_the_cpu(source_for(curve, scanner_at(1, 2, 70)), cloud_from(curve), {.planar = true}),
            Ending::kConverged);
}

// A warp shares each of these on the GPU. The counts leave its last lanes without an item.
TEST_F(GpuPasses, ProposeAndGrowWhatOneThreadDoes) {
  constexpr float kSide = 0.06F;
  const std::array clouds{datasets::pebble(random, 1001), datasets::pebble(random, 777)};
  const std::shared_ptr<const Passes> cpu = cpu_passes();
  const auto look_alikes = [&](const Passes& on) {
    return on.look_alikes(Surfels(clouds[0].view(), kSide, false, on).view(),
                          Surfels(clouds[1].view(), kSide, false, on).view(), kSide);
  };
  const std::vector<global::LookAlikes> expected = look_alikes(*cpu), found = look_alikes(*passes);
  int same = 0;
  for (std::size_t i = 0; i < found.size(); ++i)
    same += std::ranges::equal(found[i].keypoints, expected[i].keypoints) ? 1 : 0;
  EXPECT_GT(same, 970);

  const Surfels surfels(clouds[0].view(), kSide, false, *cpu);
  std::vector<global::Correspondence> pairs;
  for (int i = 0; i < 3003; ++i) {
    const Surfel& from = surfels[i / 3];
    const Surfel& to = i % 20 == 0 ? from : surfels[static_cast<int>(random.below(surfels.size()))];
    pairs.push_back({from.point, from.axis, to.point, to.axis});
  }
  const std::vector<global::Hypothesis> grown = cpu->grow(pairs, kSide), shared = passes->grow(pairs, kSide);
  same = 0;
  for (std::size_t i = 0; i < pairs.size(); ++i) same += shared[i].inliers == grown[i].inliers ? 1 : 0;
  EXPECT_GT(same, 2970);
  EXPECT_GT(std::ranges::max(shared, {}, &global::Hypothesis::inliers).inliers, 100);
}

TEST_F(GpuPasses, TakeASinglePoint) {
  const Cloud one = cloud_from(datasets::uniform_cube(random, 1));
  EXPECT_NE(expect_as_on_the_cpu(one, cloud_from(datasets::pebble(random, 500))), Ending::kConverged);
}

}  // namespace
}  // namespace apod::testing
