#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/base/text.hpp"
#include "common/problem/problem.hpp"
#include "datasets/generators.hpp"
#include "stages/00_cpu_reference/problems/convolve/reference.hpp"
#include "stages/00_cpu_reference/problems/convolve/trial.hpp"

namespace apod {
namespace {

struct Place {
  int grid;
  int row;
  int column;
};

struct ExactCell {
  double value = 0;
  double tolerance = 0;
  bool accepts(float given) const { return std::abs(given - value) <= tolerance; }
};

// In any order, a float sum of n products is within n roundings of the sum of their magnitudes.
ExactCell exact_cell(Grids grids, const Filter& filter, Place place) {
  ExactCell cell;
  for (int i = 0; i < filter.rows; ++i) {
    for (int j = 0; j < filter.columns; ++j) {
      const int row = place.row + i - filter.rows / 2;
      const int column = place.column + j - filter.columns / 2;
      if (row < 0 || row >= grids.rows || column < 0 || column >= grids.columns) continue;
      const double term = double{filter.weights[i * filter.columns + j]} *
                          grids.cells[(place.grid * grids.rows + row) * grids.columns + column];
      cell.value += term;
      cell.tolerance += std::abs(term);
    }
  }
  cell.tolerance *= (filter.rows * filter.columns + 2) * kFloatRounding;
  return cell;
}

// Looks for a pattern in the misses that points to a cause. `given` is the value at the first.
std::string advice(Grids grids, Filter filter, const std::vector<Place>& misses, float given) {
  const auto all = [&](auto holds) { return std::ranges::all_of(misses, holds); };
  const auto near_edge = [](int place, int size, int reach) { return place < reach || place >= size - reach; };
  const int down = filter.rows / 2;
  const int across = filter.columns / 2;
  std::reverse(filter.weights, filter.weights + filter.rows * filter.columns);
  if (exact_cell(grids, filter, misses[0]).accepts(given)) return "that is the flipped filter: apply it as it lies";
  if (all([](Place at) { return at.grid > 0; })) return "grid 0 is right: is each grid's own offset used, in and out?";
  if (all([&](Place at) {
        return near_edge(at.row, grids.rows, down) || near_edge(at.column, grids.columns, across);
      })) {
    return "every miss is near its grid's border: is a cell beyond it 0, rather than a copy or the next row or grid?";
  }
  if (all([&](Place at) { return near_edge(at.row % 8, 8, down) || near_edge(at.column % 16, 16, across); })) {
    return "every miss is near the edge of a tile: is the whole halo loaded, corners too?";
  }
  return "are rows and columns kept apart, in the grid and in the filter, and is the filter centred?";
}

class ConvolveTrial final : public Trial {
 public:
  ConvolveTrial(Random& random, SweepSizes batch)
      : io_(datasets::range_grids(random, batch.count, batch.rows, batch.columns), batch.rows, batch.columns,
            {.weights = {}, .rows = batch.filter_rows, .columns = batch.filter_columns}) {
    vary(random);
  }

  Call& call() override { return io_.call; }
  std::string describe() const override {
    return fmt::format("{} of {} x {}, filter {} x {}", counted(io_.grids().count, "grid"), with_commas(io_.rows),
                       with_commas(io_.columns), io_.filter[0].rows, io_.filter[0].columns);
  }
  Cost cost() const override {
    const auto cells = static_cast<double>(io_.cells.size());
    return {.bytes = 8 * cells, .operations = 2 * cells * weight_count()};
  }

  Mismatch check(Sample& sample) const override {
    const Grids grids = io_.grids();
    std::vector<Place> misses;
    float first_given = 0;
    const std::vector<std::int64_t> picked = sample.pick(std::ssize(io_.cells), 10.0 * weight_count() + 500);
    for (const std::int64_t picked_cell : picked) {
      const auto i = static_cast<int>(picked_cell);
      const Place place{i / grids.columns / grids.rows, i / grids.columns % grids.rows, i % grids.columns};
      if (exact_cell(grids, io_.filter[0], place).accepts(io_.smoothed[i])) continue;
      if (misses.empty()) first_given = io_.smoothed[i];
      misses.push_back(place);
    }
    if (misses.empty()) return std::nullopt;
    return fmt::format(
        "grid {}, row {}, column {}: you wrote {:.7g}; it should be {:.7g} ({} of {} checked are wrong)\n{}",
        misses[0].grid, misses[0].row, misses[0].column, first_given, exact_cell(grids, io_.filter[0], misses[0]).value,
        with_commas(std::ssize(misses)), counted(std::ssize(picked), "cell"),
        advice(grids, io_.filter[0], misses, first_given));
  }

  void vary(Random& random) override {
    Filter& filter = io_.filter.edit()[0];
    for (int i = 0; i < weight_count(); ++i) filter.weights[i] = static_cast<float>(random.uniform(-1, 1));
  }

  void run_reference() override { reference::convolve(io_.grids(), io_.filter[0], io_.smoothed.edit().data()); }

 private:
  int weight_count() const { return io_.filter[0].rows * io_.filter[0].columns; }

  ConvolveCall io_;
};

auto batch(SweepSizes sizes) {
  return [=](Random& random) { return make_convolve_trial(random, sizes); };
}

Workload scans(const char* name, int count, int filter_size) {
  constexpr int kBeams = 80;
  constexpr int kRanges = 300;
  return {
      name, 8.0 * count * kBeams * kRanges, [=](Random& random, double scale) {
        return batch({std::max(1, static_cast<int>(count * scale)), kBeams, kRanges, filter_size, filter_size})(random);
      }};
}

const bool kRegistered = register_problem({
    .name = "convolve",
    .cases = {{"round", "basic", batch({1, 64, 64, 3, 3})},
              {"scan", "basic", batch({1, 80, 300, 5, 5})},
              {"no_grids", "sizes", batch({0, 4, 4, 3, 3})},
              {"single_cell", "sizes", batch({1, 1, 1, 3, 3})},
              {"odd_sides", "sizes", batch({1, 31, 33, 3, 3})},
              {"one_row", "sizes", batch({1, 1, 1031, 3, 3})},
              {"one_column", "sizes", batch({1, 131, 1, 3, 3})},
              {"large_image", "sizes", batch({1, 1201, 2003, 7, 7}), true},
              {"one_weight", "filters", batch({1, 9, 35, 1, 1})},
              {"wide_filter", "filters", batch({1, 19, 37, 3, 9})},
              {"tall_filter", "filters", batch({1, 37, 20, 11, 1})},
              {"largest_filter", "filters", batch({1, 35, 36, 15, 15})},
              {"filter_over_grid", "filters", batch({1, 3, 4, 9, 9})},
              {"few_grids", "batches", batch({3, 7, 12, 5, 5})},
              {"many_grids", "batches", batch({37, 3, 5, 3, 3})},
              {"past_65535_grids", "batches", batch({66001, 2, 4, 3, 3}), true}},
    .workloads = {scans("sweeps_5x5", 512, 5), scans("sweeps_9x9", 512, 9), scans("scans_3x3", 4096, 3),
                  scans("scans_5x5", 4096, 5), scans("scans_9x9", 4096, 9)},
});

}  // namespace

std::unique_ptr<Trial> make_convolve_trial(Random& random, SweepSizes sizes) {
  return std::make_unique<ConvolveTrial>(random, sizes);
}

}  // namespace apod
