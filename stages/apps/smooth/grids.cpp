#include "stages/apps/smooth/grids.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace apod {
namespace {

constexpr int kGap = 8;
constexpr int kCaption = 20;

// Each grid is scaled to its own peak, since smoothing lowers it.
void draw_grid(Picture& picture, int left, int top, int zoom, const std::vector<float>& grid, const GridShape& shape) {
  const float peak = std::ranges::max(grid);
  for (int row = 0; row < shape.rows; ++row) {
    for (int column = 0; column < shape.columns; ++column) {
      const float level = peak > 0 ? grid[row * shape.columns + column] / peak : 0;
      picture.fill(left + column * zoom, top + row * zoom, zoom, zoom, heat_colour(level));
    }
  }
}

}  // namespace

double usual_reach(std::span<const LaserScan> scans) {
  constexpr double kHeadroom = 1.05;
  std::vector<double> ranges;
  for (const LaserScan& scan : scans) {
    std::ranges::copy_if(scan.ranges, std::back_inserter(ranges), [](double range) { return !std::isnan(range); });
  }
  if (ranges.empty()) return 0;
  const auto chosen = ranges.begin() + std::ssize(ranges) * 99 / 100;
  std::nth_element(ranges.begin(), chosen, ranges.end());
  return kHeadroom * *chosen;
}

std::vector<float> range_grids(std::span<const LaserScan> scans, const GridShape& shape) {
  std::vector<float> cells(scans.size() * shape.cells());
  float* grid = cells.data();
  for (const LaserScan& scan : scans) {
    const std::int64_t beams = std::ssize(scan.ranges);
    for (int row = 0; row < shape.rows && beams > 0; ++row) {
      // A row takes all the beams that fall in it, or shares one with its neighbours.
      const std::int64_t first = row * beams / shape.rows;
      const std::int64_t last = std::max(first + 1, (row + 1) * beams / shape.rows);
      for (std::int64_t beam = first; beam < last; ++beam) {
        const double column = scan.ranges[beam] / shape.reach * shape.columns;
        if (column < shape.columns) grid[row * shape.columns + static_cast<int>(column)] = 1;  // false for NaN
      }
    }
    grid += shape.cells();
  }
  return cells;
}

Filter gaussian_filter(int size) {
  std::vector<double> line = {std::ldexp(1, 1 - size)};
  for (int i = 1; i < size; ++i) line.push_back(line.back() * (size - i) / i);
  Filter filter{.weights = {}, .rows = size, .columns = size};
  for (int i = 0; i < size * size; ++i) filter.weights[i] = static_cast<float>(line[i / size] * line[i % size]);
  return filter;
}

Picture draw_pairs(std::span<const GridPair> pairs, std::span<const int> scans, const GridShape& shape) {
  constexpr int kWantedSide = 600;
  const int zoom = std::max(1, kWantedSide / std::max(shape.rows, shape.columns));
  const std::string axes = fmt::format("down: {} beams; across: range 0 to {:.3g}", shape.rows, shape.reach);
  const int width = std::max(shape.columns * zoom, Picture::text_width(axes) / 2) + kGap;
  const int height = kCaption + shape.rows * zoom + kGap;
  Picture picture(kGap + 2 * width, kGap + static_cast<int>(pairs.size()) * height + kCaption);
  int top = kGap + kCaption;
  for (std::size_t i = 0; i < pairs.size(); ++i, top += height) {
    picture.text(kGap, top - 6, fmt::format("scan {}, raw", scans[i]));
    picture.text(kGap + width, top - 6, "smoothed");
    draw_grid(picture, kGap, top, zoom, pairs[i].raw, shape);
    draw_grid(picture, kGap + width, top, zoom, pairs[i].smoothed, shape);
  }
  picture.text(kGap, top - kGap, axes);
  return picture;
}

}  // namespace apod
