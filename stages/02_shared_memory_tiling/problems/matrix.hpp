/// @file
/// A dense matrix.
#pragma once

namespace apod {

/// Row-major: element (r, c) is values[r * columns + c]. There are fewer than 2^31 elements, so an int can index them.
struct Matrix {
  const float* values;
  int rows;
  int columns;
};

}  // namespace apod
