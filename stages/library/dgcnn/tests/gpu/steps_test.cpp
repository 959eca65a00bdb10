#include <algorithm>
#include <cmath>
#include <set>

#include "common/base/error.hpp"
#include "common/cuda/device_context.hpp"
#include "common/problem/problem.hpp"
#include "common/tests/support/support.hpp"
#include "stages/library/dgcnn/benchmarks/call_on_device.hpp"
#include "stages/library/dgcnn/network.hpp"
#include "stages/library/dgcnn/random_features.hpp"
#include "stages/library/dgcnn/tuned/graph_features.hpp"

namespace apod {
namespace {

// Runs a tuned step once, and leaves its outputs in the call.
void run_tuned(const std::string& problem, Call& call) {
  cuda::DeviceContext context;
  const dgcnn::CallOnDevice on_device(problem, call);
  on_device.queue(context);
  on_device.fetch();
}

// The share of the reference's edges that the tuned graph has too.
double share_of_true_edges(const dgcnn::FeatureSet& features, int k) {
  KnnGraphCall io(features, k);
  run_tuned("knn_graph", io.call);
  std::vector<int> expected(io.neighbours.size());
  reference::knn_graph(features.view(), k, expected.data());
  double found = 0;
  for (std::size_t first = 0; first < expected.size(); first += k) {
    const std::set<int> given(&io.neighbours[first], &io.neighbours[first] + k);
    for (int j = 0; j < k; ++j) found += given.contains(expected[first + j]) ? 1 : 0;
  }
  return found / static_cast<double>(expected.size());
}

void expect_cases_to_pass(bool large) {
  for (const char* name : {"knn_graph", "edge_conv", "embed"}) {
    for (const Case& test : find_problem(name)->cases) {
      if (test.large != large) continue;
      Random random(5, test.name);
      const auto trial = test.make(random);
      run_tuned(name, trial->call());
      Sample sample(random, 3e7);
      EXPECT_EQ(trial->check(sample), std::nullopt) << name << ", " << test.name;
    }
  }
}

TEST(GpuGraphFeatures, PassTheSmallCasesOfTheirJudges) {
  APOD_SKIP_WITHOUT_GPU();
  expect_cases_to_pass(false);
}

TEST(GpuGraphFeatures, PassTheLargeCasesOfTheirJudges) {
  APOD_SKIP_WITHOUT_GPU();
  expect_cases_to_pass(true);
}

TEST(GpuGraphFeatures, FindNearlyEveryTrueNeighbourFarFromTheOriginOrBesideAnOutlier) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(1);
  for (const int channels : {3, 64}) {
    dgcnn::FeatureSet features = dgcnn::random_features(random, {.points = 1000, .channels = channels, .offset = 1e4});
    const double least = channels == 3 ? 0.9995 : 0.995;
    EXPECT_GE(share_of_true_edges(features, 20), least) << channels;
    features.values[0] = 1e7f;  // its own 19 neighbours are beyond single precision
    EXPECT_GE(share_of_true_edges(features, 20), least - 0.001) << channels;
  }
}

TEST(GpuGraphFeatures, CopeWithNeighboursThatAllFallInAFewClasses) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(2);
  dgcnn::FeatureSet features = dgcnn::random_features(random, {1, 64 * 30, 2});
  for (int point = 0; point < features.points; ++point) {
    const int cluster = point % 64 / 8;
    features.values[2 * point] += 3.0f * cluster;
  }
  EXPECT_GE(share_of_true_edges(features, 30), 0.999);
}

TEST(GpuGraphFeatures, ScaleCloudsThatTheirSampleMisjudges) {
  APOD_SKIP_WITHOUT_GPU();
  for (const float size : {1e-12f, 1e12f}) {
    dgcnn::FeatureSet features(1, 90, 1);
    features.values[1] = 10 * size, features.values[2] = 20 * size, features.values[3] = 12 * size;
    KnnGraphCall io(features, 2);
    run_tuned("knn_graph", io.call);
    EXPECT_EQ(std::vector(&io.neighbours[2], &io.neighbours[8]), (std::vector{1, 3, 2, 3, 3, 1})) << size;
  }
}

TEST(GpuGraphFeatures, ListTheNearestFirst) {
  APOD_SKIP_WITHOUT_GPU();
  dgcnn::FeatureSet features(1, 5, 1);
  features.values = {0, 10, 3, 1, 7};
  KnnGraphCall io(features, 4);
  run_tuned("knn_graph", io.call);
  EXPECT_EQ(std::vector(io.neighbours.data(), io.neighbours.data() + 8), (std::vector{0, 3, 2, 4, 1, 4, 2, 3}));
}

TEST(GpuGraphFeatures, KeepSmallDifferencesFarFromTheOrigin) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(3);
  dgcnn::LayerWeights layer = dgcnn::random_layer(random, 2 * 40, 9, true);
  for (int o = 0; o < 9; ++o) std::fill_n(&layer.weights[o * 80 + 40], 40, 0.0f);  // only xj - xi counts
  std::vector<int> edges(100 * 5);
  for (int& neighbour : edges) neighbour = static_cast<int>(random.below(100));
  EdgeConvCall io(dgcnn::random_features(random, {.points = 100, .channels = 40, .offset = 1e5}), edges, 5, layer);
  run_tuned("edge_conv", io.call);
  std::vector<float> expected(io.convolved.size());
  reference::edge_conv(io.features.view(), io.graph(), io.layer.view(), expected.data());
  for (std::size_t i = 0; i < expected.size(); ++i) ASSERT_NEAR(io.convolved[i], expected[i], 0.005) << i;
}

TEST(GpuGraphFeatures, KeepNanAndBadIndicesToTheirOwnCloudAndPoint) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(4);
  dgcnn::FeatureSet features = dgcnn::random_features(random, {2, 70, 20});
  features.values[0] = NAN;
  KnnGraphCall graph(features, 6);
  run_tuned("knn_graph", graph.call);
  EXPECT_TRUE(std::ranges::all_of(graph.neighbours.view(), [](int j) { return j >= 0 && j < 70; }));

  std::vector<int> edges(graph.neighbours.view().begin(), graph.neighbours.view().end());
  edges.back() = -1;
  EdgeConvCall conv(features, edges, 6, dgcnn::random_layer(random, 40, 1, false));
  run_tuned("edge_conv", conv.call);
  for (int row = 0; row < 140; ++row) EXPECT_EQ(std::isnan(conv.convolved[row]), row < 70 || row == 139) << row;

  EmbedCall wide(features, dgcnn::random_layer(random, 20, 1, false));
  run_tuned("embed", wide.call);
  for (int i = 0; i < 4; ++i) EXPECT_EQ(std::isnan(wide.pooled[i]), i < 2) << i;
}

// Hopper has a kernel of its own for some widths. Tiles, bands and a row's words are all partial here, a block takes
// several tiles, and points differ in size by far more than half precision's range.
TEST(GpuGraphFeatures, EmbedWideRowsOfAnyShapeAndSize) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(6);
  for (const auto& [batch, outputs] :
       {std::pair{dgcnn::Batch{2, 131, 508}, 131}, {{420, 3, 132}, 5}, {{1, 257, 260}, 65}}) {
    dgcnn::FeatureSet features = dgcnn::random_features(random, batch);
    for (int c = 0; c < batch.channels; ++c) features.values[c] *= 1e-12f;
    features.values.back() = INFINITY;
    if (batch.clouds == 1) features.values.back() = 0;
    EmbedCall io(features, dgcnn::random_layer(random, batch.channels, outputs, true));
    run_tuned("embed", io.call);
    std::vector<float> expected(io.pooled.size());
    reference::embed(io.features.view(), io.layer.view(), expected.data());
    const std::size_t finite = expected.size() - (batch.clouds == 1 ? 0 : 2 * outputs);
    for (std::size_t i = 0; i < finite; ++i) ASSERT_NEAR(io.pooled[i], expected[i], 0.003) << outputs << ", " << i;
    for (std::size_t i = finite; i < expected.size(); ++i)
      ASSERT_TRUE(std::isnan(io.pooled[i])) << outputs << ", " << i;
  }
}

// Its scale is guessed from a sample of each tile. Here some tiles hide one large value from it, in either half of
// the channels. A block takes up to three tiles, and the outputs are more than the grid has warps.
TEST(GpuGraphFeatures, EmbedTilesThatOutgrowTheirSamples) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(8);
  for (const auto& [batch, outputs] :
       {std::pair{dgcnn::Batch{300, 40, 136}, 70}, {{3, 130, 132}, 2200}, {{150, 64, 512}, 260}}) {
    dgcnn::FeatureSet features = dgcnn::random_features(random, batch);
    const auto size_of = [](std::size_t cloud) { return cloud % 5 == 1 ? 3000.0F : 1.0F; };
    for (int cloud = 0; cloud < batch.clouds; ++cloud)
      features.values[(cloud * batch.points + 37) * batch.channels + (cloud % 2 == 1 ? 9 : batch.channels - 3)] =
          size_of(cloud);
    EmbedCall io(features, dgcnn::random_layer(random, batch.channels, outputs, true));
    run_tuned("embed", io.call);
    std::vector<float> expected(io.pooled.size());
    reference::embed(io.features.view(), io.layer.view(), expected.data());
    for (std::size_t i = 0; i < expected.size(); ++i)
      ASSERT_NEAR(io.pooled[i], expected[i], 0.003 * size_of(i / 2 / outputs)) << outputs << ", " << i;
  }
}

TEST(GpuGraphFeatures, FindNeighboursAtAnyWidth) {
  APOD_SKIP_WITHOUT_GPU();
  Random random(7);
  for (const int channels : {4, 5, 17, 96, 128, 200}) {
    EXPECT_GE(share_of_true_edges(dgcnn::random_features(random, {1, 300, channels}), 41), 0.995) << channels;
  }
}

TEST(GpuGraphFeatures, RefuseSizesThatTheContractsRuleOut) {
  APOD_SKIP_WITHOUT_GPU();
  cuda::DeviceContext context;
  EXPECT_THROW(tuned::knn_graph({nullptr, 1, 10, 3}, 20, nullptr, context), InputError);
  EXPECT_THROW(tuned::knn_graph({nullptr, 1, 100, 3}, 65, nullptr, context), InputError);
  EXPECT_THROW(tuned::edge_conv({nullptr, 1, 10, 3}, {nullptr, 2}, {.inputs = 3, .outputs = 4}, nullptr, context),
               InputError);
  EXPECT_THROW(tuned::embed({nullptr, 1, 0, 3}, {.inputs = 3, .outputs = 4}, nullptr, context), InputError);
}

}  // namespace
}  // namespace apod
