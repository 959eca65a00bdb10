#include <algorithm>

#include "common/base/text.hpp"
#include "datasets/generators.hpp"
#include "stages/00_cpu_reference/problems/nearest/check.hpp"
#include "stages/00_cpu_reference/problems/nearest/reference.hpp"

namespace apod {
namespace {

using datasets::uniform_cube;

class NearestTrial final : public Trial {
 public:
  NearestTrial(PointSet queries, PointSet targets) : io_(std::move(queries), std::move(targets)) {}

  Call& call() override { return io_.call; }

  std::string describe() const override {
    return counted(io_.queries.size(), "query", "queries") + " x " + counted(io_.targets.size(), "target");
  }

  Cost cost() const override {
    const double queries = io_.queries.size();
    const double targets = io_.targets.size();
    return {.bytes = 20 * queries + 12 * targets, .operations = 8 * queries * targets};
  }

  Mismatch check(Sample& sample) const override {
    return check_nearest(io_.queries.view(), io_.targets.view(), io_.index.data(), io_.distance2.data(), sample);
  }

  // Shuffling spoils every remembered index, and a nudge every remembered distance.
  void vary(Random& random) override {
    PointSet queries = datasets::shuffled(random, PointSet(io_.queries.view()));
    for (float& z : queries.z) z += static_cast<float>(random.uniform(-1e-4, 1e-4));
    io_.queries.assign(queries.view());
    io_.targets.assign(datasets::shuffled(random, PointSet(io_.targets.view())).view());
  }

  void run_reference() override {
    reference::nearest(io_.queries.view(), io_.targets.view(), io_.index.edit().data(), io_.distance2.edit().data());
  }

 private:
  NearestCall io_;
};

std::unique_ptr<Trial> trial(PointSet queries, PointSet targets) {
  return std::make_unique<NearestTrial>(std::move(queries), std::move(targets));
}

// A tile's first and last targets are the ones most often lost, so some queries are put right beside them.
auto scattered(int query_count, int target_count, double low = -1, double high = 1) {
  return [=](Random& random) {
    PointSet queries = uniform_cube(random, query_count, low, high);
    PointSet targets = uniform_cube(random, target_count, low, high);
    const int edges[] = {target_count - 1, 0, target_count - 2, 31, 32, 127, 128, 255, 256, 511, 512, 1023, 1024};
    for (int i = 0; i < std::min<int>(std::ssize(edges), query_count / 2); ++i) {
      const int t = std::clamp(edges[i], 0, target_count - 1);
      queries.set(i, targets.x[t] + 1e-3 * (high - low), targets.y[t], targets.z[t]);
    }
    return trial(datasets::shuffled(random, queries), std::move(targets));
  };
}

std::unique_ptr<Trial> duplicates(Random& random) {
  const PointSet places = uniform_cube(random, 20);
  PointSet targets;
  for (int i = 0; i < 300; ++i) targets.push_back(places.x[i % 20], places.y[i % 20], places.z[i % 20]);
  return trial(uniform_cube(random, 70), datasets::shuffled(random, targets));
}

std::unique_ptr<Trial> same_cloud(Random& random) {
  const PointSet cloud = datasets::surface(random, 150);
  return trial(datasets::shuffled(random, cloud), cloud);
}

// Padding a tile with zeros makes a target at the origin, which these queries would prefer.
std::unique_ptr<Trial> empty_origin(Random& random) {
  PointSet queries = uniform_cube(random, 40, -0.1, 0.1);
  return trial(std::move(queries), uniform_cube(random, 45, 2, 3));
}

// Beyond any "large number" that stands in for infinity.
std::unique_ptr<Trial> far_apart(Random& random) {
  PointSet queries = uniform_cube(random, 40, 1e15, 2e15);
  return trial(std::move(queries), uniform_cube(random, 70, -2e15, -1e15));
}

Workload workload(const char* name, PointSet (*draw)(Random&, int), int count) {
  return {name, 32.0 * count, [=](Random& random, double scale) {
            PointSet queries = draw(random, static_cast<int>(count * scale));
            return trial(std::move(queries), draw(random, static_cast<int>(count * scale)));
          }};
}

PointSet surface(Random& random, int count) { return datasets::surface(random, count); }

// Two balls of radius 1 whose centres are 10,000 apart, mixed.
PointSet two_clusters(Random& random, int count) {
  PointSet cloud;
  while (cloud.size() < count) {
    const double at[] = {random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)};
    if (at[0] * at[0] + at[1] * at[1] + at[2] * at[2] <= 1)
      cloud.push_back(at[0] + cloud.size() % 2 * 1e4, at[1], at[2]);
  }
  return datasets::shuffled(random, cloud);
}

const bool kRegistered = register_problem({
    .name = "nearest",
    .cases = {{"round", "basic", scattered(256, 1024)},
              {"same_cloud", "basic", same_cloud},
              {"no_queries", "sizes", scattered(0, 5)},
              {"single", "sizes", scattered(1, 1)},
              {"under_a_warp", "sizes", scattered(31, 31)},
              {"over_a_warp", "sizes", scattered(33, 33)},
              {"partial_tile", "sizes", scattered(33, 1000)},
              {"primes", "sizes", scattered(1031, 131)},
              {"large_primes", "sizes", scattered(10007, 9001), true},
              {"many_queries", "lopsided", scattered(66001, 2)},
              {"many_targets", "lopsided", scattered(4, 66001)},
              {"million_queries", "lopsided", scattered(2100001, 17), true},
              {"duplicates", "geometry", duplicates},
              {"empty_origin", "geometry", empty_origin},
              {"far_from_origin", "geometry", scattered(50, 200, 1000, 1001)},
              {"far_apart", "geometry", far_apart}},
    .workloads = {workload("surface_4k", surface, 4096), workload("surface_16k", surface, 16384),
                  workload("surface_64k", surface, 65536), workload("clusters_64k", two_clusters, 65536)},
    .from_cloud =
        [](Random& random, const PointSet& cloud) {  // half the points look for the other half
          const PointSet mixed = datasets::shuffled(random, cloud);
          const int half = mixed.size() / 2;
          return trial(PointSet({mixed.x.data(), mixed.y.data(), mixed.z.data(), half}),
                       PointSet({&mixed.x[half], &mixed.y[half], &mixed.z[half], mixed.size() - half}));
        },
});

}  // namespace
}  // namespace apod
