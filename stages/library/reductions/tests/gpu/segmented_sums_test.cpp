#include <algorithm>
#include <array>

#include "common/cuda/device_context.hpp"
#include "common/tests/support/support.hpp"
#include "datasets/generators.hpp"
#include "datasets/objects.hpp"
#include "stages/03_segmented_reductions/problems/centroids/trial.hpp"
#include "stages/03_segmented_reductions/problems/object_moments/trial.hpp"
#include "stages/library/reductions/tuned/centroids.hpp"
#include "stages/library/reductions/tuned/object_moments.hpp"
#include "stages/library/spatial/tests/gpu/guarded.hpp"

namespace apod {
namespace {

struct Sizes {
  std::string name;
  std::function<std::vector<int>(Random&)> sizes;
  double centre = 0;
};

std::ostream& operator<<(std::ostream& out, const Sizes& shape) { return out << shape.name; }

Sizes filled_shape(const std::string& name, datasets::SizeRange range, int points, double centre = 0) {
  return {name, [=](Random& random) { return datasets::sizes_filling(random, range, points); }, centre};
}

Sizes listed_shape(const std::string& name, const std::vector<int>& sizes) {
  return {name, [=](Random&) { return sizes; }};
}

std::vector<int> long_among_empty(Random& /*random*/) {
  std::vector<int> sizes(300000);
  sizes[7] = 1;
  sizes[150000] = 400001;
  return sizes;
}

template <class T>
void poison(const cuda::DeviceArray<T>& array) {
  cuda::check(cudaMemset(array.data(), 0xff, array.size() * sizeof(T)));
}

// Centroids of the trial's points, which are placed so many floats past an aligned address, axis by axis.
PointSet centres_on_gpu(const CentroidsCall& io, std::array<int, 3> misalignment) {
  const Points host = io.points.view();
  const testing::Guarded<float> x(std::span(host.x, host.count), misalignment[0]);
  const testing::Guarded<float> y(std::span(host.y, host.count), misalignment[1]);
  const testing::Guarded<float> z(std::span(host.z, host.count), misalignment[2]);
  const cuda::DeviceArray<int> offsets(io.offsets.view());
  const cuda::DevicePoints centres(io.objects().count);
  for (const auto* axis : {&centres.x, &centres.y, &centres.z}) poison(*axis);
  cuda::DeviceContext context;
  tuned::centroids({x.data(), y.data(), z.data(), host.count}, {offsets.data(), io.objects().count}, centres.edit(),
                   context);
  PointSet result;
  result.x = centres.x.download();
  result.y = centres.y.download();
  result.z = centres.z.download();
  return result;
}

void expect_right_and_repeatable_centroids(const Sizes& shape) {
  Random random(1, shape.name);
  const std::vector<int> offsets = datasets::offsets_of(shape.sizes(random));
  CentroidsTrial trial(datasets::scattered_objects(random, offsets, shape.centre), offsets);
  const PointSet centres = centres_on_gpu(trial.arguments(), {0, 0, 0});
  trial.arguments().centres.assign(centres.view());
  Sample all(random, 1e15);
  EXPECT_EQ(trial.check(all), std::nullopt);

  for (const std::array<int, 3> misalignment : {std::array{31, 3, 7}, {0, 1, 2}}) {
    const PointSet again = centres_on_gpu(trial.arguments(), misalignment);
    EXPECT_TRUE(again.x == centres.x && again.y == centres.y && again.z == centres.z);
  }
}

std::vector<Moments> moments_on_gpu(const ObjectMomentsCall& io) {
  const cuda::DevicePoints source(io.source.view());
  const cuda::DevicePoints target(io.target.view());
  const cuda::DeviceArray<int> offsets(io.offsets.view());
  const cuda::DeviceArray<int> index(io.index.view());
  const cuda::DeviceArray<float> distance2(io.distance2.view());
  const cuda::DeviceArray<Moments> sums(io.objects().count);
  poison(sums);
  const Matches matches{index.data(), distance2.data(), io.max_distance2[0]};
  cuda::DeviceContext context;
  tuned::object_moments(source.view(), target.view(), matches, {offsets.data(), io.objects().count}, sums.data(),
                        context);
  return sums.download();
}

class GpuSegmentedSums : public ::testing::TestWithParam<Sizes> {};

TEST_P(GpuSegmentedSums, CentroidsAreRightAndTheSameOnEveryRun) {
  APOD_SKIP_WITHOUT_GPU();
  expect_right_and_repeatable_centroids(GetParam());
}

TEST_P(GpuSegmentedSums, MomentsAreRightAndTheSameOnEveryRun) {
  APOD_SKIP_WITHOUT_GPU();
  const Sizes& shape = GetParam();
  Random random(2, shape.name);
  const std::vector<int> offsets = datasets::offsets_of(shape.sizes(random));
  PointSet source = datasets::scattered_objects(random, offsets, shape.centre);
  PointSet target = datasets::uniform_cube(random, 1000, shape.centre, shape.centre + 1);
  ObjectMomentsTrial trial(random, std::move(source), std::move(target), offsets, {.too_far = 0.2, .unmatched = true});
  const std::vector<Moments> sums = moments_on_gpu(trial.arguments());
  std::ranges::copy(sums, trial.arguments().sums.edit().begin());
  Sample all(random, 1e15);
  EXPECT_EQ(trial.check(all), std::nullopt);

  const std::vector<Moments> again = moments_on_gpu(trial.arguments());
  EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(sums)), std::as_bytes(std::span(again))));
}

INSTANTIATE_TEST_SUITE_P(
    GpuShapes, GpuSegmentedSums,
    ::testing::Values(listed_shape("no_objects", {}), listed_shape("one_empty", {0}), listed_shape("one_point", {1}),
                      listed_shape("few", {0, 33, 8193, 0, 1, 0}), listed_shape("one_long", {300007}),
                      listed_shape("all_empty", std::vector(1000, 0)),
                      listed_shape("ends_on_shares", std::vector(600, 255)),
                      listed_shape("starts_on_shares", std::vector(600, 256)),
                      Sizes{"long_among_empty", long_among_empty}, filled_shape("tiny", {0, 17, false}, 300000),
                      filled_shape("sixteens", {16, 16}, 50000), filled_shape("small", {1, 300}, 300000),
                      filled_shape("thirty_twos", {32, 32}, 50000), filled_shape("middling", {30, 140, false}, 100000),
                      filled_shape("skewed", {4, 8000}, 500000), filled_shape("lopsided", {1, 200000}, 1000000),
                      filled_shape("far_from_origin", {4, 8000}, 300000, 1e5)),
    ::testing::PrintToStringParamName());

TEST(GpuLargeCentroids, OneObjectOf64MillionPoints) {
  APOD_SKIP_WITHOUT_GPU();
  expect_right_and_repeatable_centroids({"one", [](Random&) { return std::vector{1 << 26}; }, 1000});
}

TEST(GpuLargeCentroids, MillionsOfTinyObjects) {
  APOD_SKIP_WITHOUT_GPU();
  expect_right_and_repeatable_centroids(filled_shape("millions", {0, 8, false}, 1 << 24));
}

}  // namespace
}  // namespace apod
