// The trees on the CPU, on one thread: the kit's, and nanoflann where it is installed. Each builds and then searches a
// workload of `kd_tree`, whose judge checks the answers.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "stages/04_kd_tree/problems/kd_tree/check.hpp"
#include "stages/04_kd_tree/problems/kd_tree/trial.hpp"

#if __has_include(<nanoflann.hpp>)
#include <nanoflann.hpp>
#endif

namespace apod {
namespace {

using Search = void (*)(Points queries, Points targets, int* index, float* distance2);

void with_own_tree(Points queries, Points targets, int* index, float* distance2) {
  KdTree(targets).nearest(queries, index, distance2, kAnyDistance, 1);
}

#if __has_include(<nanoflann.hpp>)
// nanoflann reads the points where they lie, so they are packed to cost it one cache miss each rather than three.
struct PackedCloud {
  std::vector<std::array<float, 3>> points;

  std::size_t kdtree_get_point_count() const { return points.size(); }
  float kdtree_get_pt(std::size_t i, std::size_t axis) const { return points[i][axis]; }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

void with_nanoflann(Points queries, Points targets, int* index, float* distance2) {
  PackedCloud cloud;
  for (int i = 0; i < targets.count; ++i) cloud.points.push_back({targets.x[i], targets.y[i], targets.z[i]});
  using Metric = nanoflann::L2_Simple_Adaptor<float, PackedCloud>;
  const nanoflann::KDTreeSingleIndexAdaptor<Metric, PackedCloud, 3, std::uint32_t> tree(3, cloud);
  for (int q = 0; q < queries.count; ++q) {
    const std::array query = {queries.x[q], queries.y[q], queries.z[q]};
    std::uint32_t closest = 0;
    tree.knnSearch(query.data(), 1, &closest, &distance2[q]);
    index[q] = static_cast<int>(closest);
  }
}
#else
constexpr Search with_nanoflann = nullptr;
#endif

void build_and_search(benchmark::State& state, Search search, tree_judge::Scene scene) {
  constexpr int kCount = 1'000'000;
  constexpr double kCheckBudget = 1e8;
  Random random(1);
  tree_judge::Clouds clouds = scene(random, kCount, kCount);
  KdTreeCall io(std::move(clouds.queries), std::move(clouds.targets));
  for ([[maybe_unused]] const auto iteration : state) {
    search(io.queries.view(), io.targets.view(), io.index.edit().data(), io.distance2.edit().data());
  }
  Sample sample(random, kCheckBudget);
  if (const Mismatch wrong = check_neighbours(io, NeighbourWitness(io.targets.view()), sample))
    state.SkipWithError(wrong->c_str());
}

bool add(const char* name, Search search, tree_judge::Scene scene) {
  if (search == nullptr) {  // an error would fail the whole run, on a host that has no use for this peer
    benchmark::AddCustomContext(name, "skipped, since nanoflann.hpp was not found when this was built");
    return true;
  }
  benchmark::RegisterBenchmark(name, build_and_search, search, scene)
      ->Iterations(1)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
  return true;
}

const bool kAdded = add("kd_tree/cpu/surface_1m", with_own_tree, tree_judge::surface) &&
                    add("kd_tree/cpu/uniform_1m", with_own_tree, tree_judge::unit_cube) &&
                    add("kd_tree/nanoflann/surface_1m", with_nanoflann, tree_judge::surface) &&
                    add("kd_tree/nanoflann/uniform_1m", with_nanoflann, tree_judge::unit_cube);

}  // namespace
}  // namespace apod
