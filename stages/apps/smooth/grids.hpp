/// @file
/// Range scans as grids of beam by range, and the picture of them.
#pragma once

#include <apod/grids.hpp>
#include <span>
#include <vector>

#include "common/io/scans.hpp"
#include "common/picture/picture.hpp"

namespace apod {

struct GridShape {
  int rows = 0;     ///< Directions, spread evenly over each scan's beams.
  int columns = 0;  ///< Equal steps of range, from 0 to `reach`.
  double reach = 0;

  int cells() const { return rows * columns; }
};

/// A range that holds 99% of the returns, so that a few far ones do not squeeze the rest. 0 if there are none.
double usual_reach(std::span<const LaserScan> scans);

/// A grid for each scan: 1 where a beam came back, and 0 elsewhere.
std::vector<float> range_grids(std::span<const LaserScan> scans, const GridShape& shape);

/// The binomial approximation of a Gaussian, with weights that add up to 1. `size` is odd, and kMaxFilterSize at most.
Filter gaussian_filter(int size);

/// One grid, before and after.
struct GridPair {
  std::vector<float> raw;
  std::vector<float> smoothed;
};

/// A row for each pair, raw on the left. Within a grid, beams run down and range runs to the right. `scans` are
/// the pairs' numbers.
Picture draw_pairs(std::span<const GridPair> pairs, std::span<const int> scans, const GridShape& shape);

}  // namespace apod
