/// @file
/// How a triangle differs from the one that an assignment takes it to. The CPU and the GPU share this code.
#pragma once

#include <cstdint>

#include "stages/library/matching/triangle.hpp"

namespace apod::matching {

struct Distortion {
  std::uint8_t rows[3];  ///< The triangle's corners.
  float distance;        ///< Between the two shapes.
  float size2;           ///< The squared length of its own shape.
};

/// `columns` pairs every row.
APOD_HOST_DEVICE inline Distortion distortion_of(const SetPair& sets, const Triangle& triangle, const int* columns) {
  const auto [a, b, c] = triangle.corner;
  const Shape shape = shape_of(sets.first, triangle, sets.geometry);
  const Shape image = shape_of(sets.second, {{columns[a], columns[b], columns[c]}}, sets.geometry);
  double distance2 = 0;
  double size2 = 0;
  for (int place = 0; place < 3; ++place) {
    const double gap = image.at[place] - shape.at[place];
    distance2 += gap * gap;
    size2 += double{shape.at[place]} * shape.at[place];
  }
  return {{static_cast<std::uint8_t>(a), static_cast<std::uint8_t>(b), static_cast<std::uint8_t>(c)},
          static_cast<float>(std::sqrt(distance2)),
          static_cast<float>(size2)};
}

}  // namespace apod::matching
