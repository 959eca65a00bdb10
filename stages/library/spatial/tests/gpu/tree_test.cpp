#include "stages/library/spatial/tuned/tree.hpp"

#include "common/base/error.hpp"
#include "common/cuda/device_context.hpp"
#include "common/tests/support/support.hpp"
#include "stages/04_kd_tree/problems/kd_tree/check.hpp"
#include "stages/library/spatial/tests/every_pair.hpp"

namespace apod::tree_tests {
namespace {

// Two clouds on the device, and room for the answers.
struct DeviceSearch {
  DeviceSearch(const tree_judge::Clouds& clouds, const SearchSettings& settings)
      : io(clouds.queries, clouds.targets, settings) {}

  void queue(cuda::DeviceContext& context) const {
    context.release_storage();
    context.release_scratch();
    const tuned::Tree tree = tuned::build_tree(targets.view(), context);
    context.release_scratch();
    tuned::find_k_nearest(tree, queries.view(), io.settings.k, io.settings.max_distance2, index.data(),
                          distance2.data(), context);
  }

  std::string verdict() {
    std::ranges::copy(index.download(), io.index.edit().begin());
    std::ranges::copy(distance2.download(), io.distance2.edit().begin());
    Random random(1);
    Sample sample(random, 2e7);
    return check_neighbours(io, NeighbourWitness(io.targets.view()), sample).value_or("right");
  }

  KdTreeCall io;
  cuda::DevicePoints queries{io.queries.view()};
  cuda::DevicePoints targets{io.targets.view()};
  cuda::DeviceArray<int> index{io.index.size()};
  cuda::DeviceArray<float> distance2{io.index.size()};
};

std::string verdict_on(const tree_judge::Clouds& clouds, const SearchSettings& settings, cuda::DeviceContext& context) {
  DeviceSearch search(clouds, settings);
  search.queue(context);
  return search.verdict();
}

TEST(GpuTree, IsExactOnEveryScene) {
  APOD_SKIP_WITHOUT_GPU();
  cuda::DeviceContext context;
  for (const NamedScene& scene : kScenes) {
    Random random(1, scene.name);
    for (const int count : {1, 8, 9, 65, 5003}) {
      const tree_judge::Clouds clouds = scene.draw(random, 33, count);
      for (const int k : {0, 1, 5, 20, 32, 33, 512}) {
        SCOPED_TRACE(::testing::Message() << scene << ", " << count << " targets, k = " << k);
        ASSERT_EQ(verdict_on(clouds, {.k = k, .max_distance2 = count == 65 ? 1 : kAnyDistance}, context), "right");
      }
    }
  }
}

// So many queries are sorted, and start from a guess.
TEST(GpuTree, IsExactOnLargeBatches) {
  APOD_SKIP_WITHOUT_GPU();
  cuda::DeviceContext context;
  for (const NamedScene& scene : kScenes) {
    Random random(7, scene.name);
    const tree_judge::Clouds clouds = scene.draw(random, 200'003, 5003);
    for (const int k : {1, 5}) ASSERT_EQ(verdict_on(clouds, {.k = k}, context), "right") << scene << ", k = " << k;
  }
  Random random(8);
  const tree_judge::Clouds fewer_than_k = tree_judge::cube(random, 200'003, 3);
  for (const int k : {1, 5}) EXPECT_EQ(verdict_on(fewer_than_k, {.k = k}, context), "right");
}

TEST(GpuTree, FindsNothingInAnEmptyCloud) {
  APOD_SKIP_WITHOUT_GPU();
  cuda::DeviceContext context;
  Random random(2);
  for (const int k : {1, 20, 100}) EXPECT_EQ(verdict_on(tree_judge::cube(random, 40, 0), {.k = k}, context), "right");
}

TEST(GpuTree, IgnoresWhatIsNotFinite) {
  APOD_SKIP_WITHOUT_GPU();
  cuda::DeviceContext context;
  Random random(3);
  tree_judge::Clouds clouds = tree_judge::cube(random, 40, 1000);
  for (int i = 0; i < 1000; i += 3) clouds.targets.y[i] = i % 2 == 0 ? NAN : INFINITY;
  clouds.queries.x[7] = NAN;
  for (const int k : {1, 20, 100}) EXPECT_EQ(verdict_on(clouds, {.k = k}, context), "right");
  clouds.queries = tree_judge::cube(random, 200'000, 0).queries;  // enough to start from a guess
  for (const int k : {1, 5}) EXPECT_EQ(verdict_on(clouds, {.k = k}, context), "right");
}

TEST(GpuTree, RefusesSizesBeyondItsLimits) {
  APOD_SKIP_WITHOUT_GPU();
  cuda::DeviceContext context;
  EXPECT_THROW(tuned::build_tree({.count = tuned::kMostTreePoints + 1}, context), InputError);
  EXPECT_THROW(tuned::find_k_nearest({}, {}, tuned::kMostNeighbours + 1, 1, nullptr, nullptr, context), InputError);
  EXPECT_THROW(tuned::find_k_nearest({}, {}, -1, 1, nullptr, nullptr, context), InputError);
}

TEST(GpuTree, TakesAtMost64BytesAPointEvenWhileItIsBuilt) {
  APOD_SKIP_WITHOUT_GPU();
  constexpr int kCount = 1'000'000;
  cuda::DeviceContext context;
  Random random(4);
  const cuda::DevicePoints points(tree_judge::surface(random, 0, kCount).targets.view());
  tuned::build_tree(points.view(), context);
  context.synchronize();
  EXPECT_LE(context.storage_arena().peak(), 25 * kCount);
  EXPECT_LE(context.storage_arena().peak() + context.scratch_arena().peak(), 64 * kCount);
}

TEST(GpuTree, CanBeCapturedInAGraph) {
  APOD_SKIP_WITHOUT_GPU();
  cuda::DeviceContext context;
  Random random(5);
  DeviceSearch(tree_judge::cube(random, 200'000, 30'000), {}).queue(context);  // the arenas grow outside the capture
  DeviceSearch search(tree_judge::surface(random, 200'000, 30'000), {});
  cudaGraph_t graph = nullptr;
  cuda::check(cudaStreamBeginCapture(context.stream(), cudaStreamCaptureModeGlobal));
  search.queue(context);
  cuda::check(cudaStreamEndCapture(context.stream(), &graph));
  const std::unique_ptr<CUgraph_st, cuda::Releaser<cudaGraphDestroy>> graph_owner(graph);
  cudaGraphExec_t replay = nullptr;
  cuda::check(cudaGraphInstantiate(&replay, graph));
  const std::unique_ptr<CUgraphExec_st, cuda::Releaser<cudaGraphExecDestroy>> replay_owner(replay);
  for (int i = 0; i < 2; ++i) cuda::check(cudaGraphLaunch(replay, context.stream()));
  context.synchronize();
  EXPECT_EQ(search.verdict(), "right");
}

TEST(GpuTree, OrdersACloudSoThatNeighboursAreClose) {
  APOD_SKIP_WITHOUT_GPU();
  constexpr int kCount = 10'000;
  cuda::DeviceContext context;
  Random random(6);
  const PointSet points = tree_judge::outlier(random, 1, kCount).targets;
  const cuda::DevicePoints on_device(points.view());
  const cuda::DeviceArray<tuned::IndexedPoint> ordered(kCount);
  tuned::order_spatially(on_device.view(), ordered.data(), context);
  std::vector<int> order;
  int short_steps = 0;
  for (const tuned::IndexedPoint& point : ordered.download()) {
    ASSERT_EQ(point.x, points.x.at(point.index));
    if (!order.empty())
      short_steps += exact_distance2(points.view(), order.back(), points.view(), point.index) < 0.05 * 0.05;
    order.push_back(point.index);
  }
  EXPECT_GT(short_steps, 0.9 * kCount);
  std::ranges::sort(order);
  EXPECT_EQ(std::ranges::adjacent_find(order), order.end());
}

}  // namespace
}  // namespace apod::tree_tests
