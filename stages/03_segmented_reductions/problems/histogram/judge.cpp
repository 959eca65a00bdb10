#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "common/base/text.hpp"
#include "common/problem/problem.hpp"
#include "datasets/generators.hpp"
#include "stages/03_segmented_reductions/problems/histogram/reference.hpp"

namespace apod {
namespace {

class HistogramTrial final : public Trial {
 public:
  HistogramTrial(PointSet points, const VoxelGrid& grid)
      : first_grid_(grid),
        points_(call_.input("points", std::move(points))),
        grid_(call_.value("grid", grid)),
        counts_(call_.output<int>("counts", grid.count())) {}

  Call& call() override { return call_; }
  std::string describe() const override {
    const int* size = grid_[0].size;
    return fmt::format("{} in {} x {} x {} voxels", counted(points_.size(), "point"), size[0], size[1], size[2]);
  }
  Cost cost() const override {
    return {.bytes = 12.0 * points_.size() + 4.0 * grid_[0].count(), .operations = 6.0 * points_.size()};
  }

  // No voxel's count is known without a pass over all points.
  Mismatch check(Sample&) const override {
    std::vector<int> wanted(counts_.size());
    reference::histogram(points_.view(), grid_[0], wanted.data());
    const std::span<const int> given = counts_.view();
    const auto [right, wrong] = std::ranges::mismatch(wanted, given);
    if (right == wanted.end()) return std::nullopt;
    const std::int64_t total = std::reduce(given.begin(), given.end(), std::int64_t{0});
    const std::int64_t inside = std::reduce(wanted.begin(), wanted.end(), std::int64_t{0});
    const char* advice = *wrong < 0 ? "both the counts and each block's own copy start as garbage: are they zeroed?"
                         : total > inside
                             ? "are points outside the grid left out, and is each block's copy added once?"
                             : "is every point taken, and is every voxel of every block's copy added to the counts?";
    return fmt::format("voxel {}: you counted {}; it holds {}. Your counts add up to {}, and {} in the grid\n{}",
                       right - wanted.begin(), with_commas(*wrong), with_commas(*right), with_commas(total),
                       counted(inside, "point") + " lie", advice);
  }

  void vary(Random& random) override {
    VoxelGrid& grid = grid_.edit()[0];
    for (int axis = 0; axis < 3; ++axis)
      grid.low[axis] = first_grid_.low[axis] + static_cast<float>(random.uniform(-0.4, 0.4)) / grid.per_unit;
  }
  void run_reference() override { reference::histogram(points_.view(), grid_[0], counts_.edit().data()); }

 private:
  Call call_;
  VoxelGrid first_grid_;
  PointArrays points_;
  Array<VoxelGrid> grid_;
  Array<int> counts_;
};

// The grid starts at the origin, and its longest side has length 1.
VoxelGrid unit_grid(int x, int y, int z) { return {{0, 0, 0}, static_cast<float>(std::max({x, y, z})), {x, y, z}}; }

auto in_cube(int count, const VoxelGrid& grid, double low = 0, double high = 1) {
  return [=](Random& random) -> std::unique_ptr<Trial> {
    return std::make_unique<HistogramTrial>(datasets::uniform_cube(random, count, low, high), grid);
  };
}

// A scan's points crowd into the few voxels that its surface passes through.
Workload on_surface(const char* name, int side) {
  constexpr int kPoints = 1 << 22;
  return {name, 12.0 * kPoints, [=](Random& random, double scale) -> std::unique_ptr<Trial> {
            VoxelGrid grid = unit_grid(side, side, side);
            grid.low[2] = -0.5F;
            return std::make_unique<HistogramTrial>(datasets::surface(random, static_cast<int>(kPoints * scale)), grid);
          }};
}

const bool kHistogramRegistered = register_problem({
    .name = "histogram",
    .cases = {{"round", "basic", in_cube(8192, unit_grid(2, 2, 2))},
              {"few_points", "basic", in_cube(256, unit_grid(2, 2, 2))},
              {"no_points", "sizes", in_cube(0, unit_grid(3, 2, 1))},
              {"single", "sizes", in_cube(1, unit_grid(3, 3, 3))},
              {"over_a_warp", "sizes", in_cube(33, unit_grid(3, 3, 3))},
              {"prime", "sizes", in_cube(1031, unit_grid(7, 5, 3))},
              {"millions", "sizes", in_cube(3000017, unit_grid(16, 16, 16)), true},
              {"most_voxels", "grids", in_cube(700, unit_grid(16, 16, 16))},
              {"odd_voxels", "grids", in_cube(2000, unit_grid(11, 7, 13))},
              {"many_outside", "grids", in_cube(1500, unit_grid(4, 4, 4), -1, 2)},
              {"past_65535_in_one", "grids", in_cube(66001, unit_grid(1, 1, 1), 0.01, 0.99)}},
    .workloads = {on_surface("surface_4m", 16), on_surface("coarse_4m", 4)},
});

}  // namespace
}  // namespace apod
