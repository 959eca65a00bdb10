/// @file
/// Every triangle of a set, filed in a grid by the first two numbers of its shape.
#pragma once

#include "stages/library/matching/tuned/sampled_tensor.hpp"

namespace apod::tuned {

struct alignas(16) Catalogued {
  matching::Shape shape;
  Corners corners;
};

/// A shape's second number chooses a *strip*, and its first a cell of that strip. A run of cells is a run of memory.
struct Catalogue {
  /// Some triangles that lie together.
  struct Span {
    int begin;
    int end;
  };

  const Catalogued* triangles;  ///< In no fixed order within a cell.
  const int* starts;            ///< Of each cell, and one more.
  int count;
  int strips;
  int cells;     ///< In each strip.
  float extent;  ///< No number of a shape is much larger in size.

  /// Which of `places` a value has. It never falls as the value rises. Places are narrower near 0, where the shapes
  /// of long or clustered sets crowd.
  __device__ int place_of(float value, int places) const {
    const float spread = copysignf(sqrtf(fabsf(value) / extent), value);
    return static_cast<int>(fminf(fmaxf((spread + 1) / 2 * places, 0), places - 1));
  }

  __device__ int cell_of(const matching::Shape& shape) const {
    return place_of(shape.at[1], strips) * cells + place_of(shape.at[0], cells);
  }
};

/// The cells that hold every shape within a distance of a query, as strips that are numbered from the query outwards.
class Window {
 public:
  __device__ Window(const Catalogue& all, const matching::Shape& query, float distance2) {
    const float reach = 1.001F * sqrtf(distance2) + 1e-18F;  // with margins for rounding and for squares that underflow
    first_cell_ = all.place_of(query.at[0] - reach, all.cells);
    last_cell_ = all.place_of(query.at[0] + reach, all.cells);
    first_strip_ = all.place_of(query.at[1] - reach, all.strips);
    last_strip_ = all.place_of(query.at[1] + reach, all.strips);
    middle_ = all.place_of(query.at[1], all.strips);
  }

  /// Beyond this many, all strips are empty.
  __device__ int strips() const { return 2 * max(middle_ - first_strip_, last_strip_ - middle_) + 1; }

  __device__ Catalogue::Span strip(const Catalogue& all, int number) const {
    const int strip = number % 2 == 0 ? middle_ - number / 2 : middle_ + number / 2 + 1;
    if (strip < first_strip_ || strip > last_strip_) return {0, 0};
    return {all.starts[strip * all.cells + first_cell_], all.starts[strip * all.cells + last_cell_ + 1]};
  }

 private:
  int first_cell_;
  int last_cell_;
  int first_strip_;
  int last_strip_;
  int middle_;
};

/// In the context's scratch memory. `points` is the set in device memory.
Catalogue catalogue_of(const PointSet& set, Points points, matching::Geometry geometry, Context& context);

}  // namespace apod::tuned
