#include "datasets/objects.hpp"
#include "stages/03_segmented_reductions/problems/centroids/trial.hpp"

namespace apod {
namespace {

using datasets::SizeRange;

constexpr SizeRange kSkewed{4, 8000};
constexpr SizeRange kTiny{4, 16, false};

std::unique_ptr<Trial> trial(Random& random, const std::vector<int>& sizes, double centre = 0) {
  std::vector<int> offsets = datasets::offsets_of(sizes);
  PointSet points = datasets::scattered_objects(random, offsets, centre);
  return std::make_unique<CentroidsTrial>(std::move(points), std::move(offsets));
}

auto listed(const std::vector<int>& sizes, double centre = 0) {
  return [=](Random& random) { return trial(random, sizes, centre); };
}

auto drawn(SizeRange range, int objects, double centre = 0) {
  return [=](Random& random) { return trial(random, datasets::object_sizes(random, range, objects), centre); };
}

Workload few_objects(const std::string& name, SizeRange range, int objects) {
  return {name, 12.0 * objects * range.largest, [=](Random& random, double) { return drawn(range, objects)(random); }};
}

// Marks are compared between runs, so every seed gets the same sizes and only the points differ.
Workload filling(const std::string& name, SizeRange range, int points) {
  return {name, (12 + 32.0 / (range.smallest + range.largest)) * points, [=](Random& random, double scale) {
            Random sizing(0, name);
            return trial(random, datasets::sizes_filling(sizing, range, static_cast<int>(points * scale)));
          }};
}

std::vector<Workload> workloads() {
  std::vector<Workload> all{few_objects("forum", {1000, 1000}, 50),
                            few_objects("skewed_60", kSkewed, 60),
                            filling("medium_4m", {64, 2048}, 1 << 22),
                            filling("even_256", {256, 256}, 1 << 23),  // a point for each thread of a block
                            filling("large_4m", {8192, 32768}, 1 << 22),
                            filling("lopsided_4m", {64, 1 << 21}, 1 << 22),
                            filling("skewed_64m", kSkewed, 1 << 26),
                            filling("tiny_64m", kTiny, 1 << 26),
                            filling("dozens_64m", {24, 96, false}, 1 << 26),
                            filling("huge_64m", {1 << 24, 1 << 24}, 1 << 26)};
  for (int spread = 1; spread <= 1 << 18; spread *= 8) {  // the lesson's plot
    all.push_back(filling("spread_" + std::to_string(spread), {4, 4 * spread}, 1 << 23));
  }
  return all;
}

const bool kRegistered = register_problem({
    .name = "centroids",
    .cases = {{"round", "basic", listed(std::vector(8, 1024))},
              {"mixed", "basic", drawn({4, 600}, 21)},
              {"single", "sizes", listed({1})},
              {"around_a_warp", "sizes", listed({31, 32, 33, 1, 2, 63, 65})},
              {"around_a_block", "sizes", listed({255, 257, 1023, 3, 1025, 2053})},
              {"many_tiny", "sizes", drawn({1, 16, false}, 131)},
              {"lopsided", "sizes", listed({5, 66001, 3, 700})},
              {"millions_of_tiny", "sizes", drawn({1, 3, false}, 2000003), true},
              {"one_huge", "sizes", listed({7, 3000017}), true},
              {"no_objects", "empty", listed({})},
              {"some_empty", "empty", listed({0, 40, 0, 0, 984, 0, 1100, 0})},
              {"all_empty", "empty", listed({0, 0, 0})},
              {"far_from_origin", "accuracy", drawn({100, 700}, 40, 1e5)},
              {"large_and_far", "accuracy", listed({20011, 9001}, 1e5)}},
    .workloads = workloads(),
    .from_cloud = [](Random& random, const PointSet& cloud) -> std::unique_ptr<Trial> {
      const std::vector<int> sizes = datasets::sizes_filling(random, kSkewed, cloud.size());
      return std::make_unique<CentroidsTrial>(cloud, datasets::offsets_of(sizes));
    },
});

}  // namespace
}  // namespace apod
