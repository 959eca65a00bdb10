/// @file
/// A trial of `convolve`, for the problems that give the same answers in another way.
#pragma once

#include "common/problem/problem.hpp"

namespace apod {

struct SweepSizes {
  int count;
  int rows;
  int columns;
  int filter_rows;
  int filter_columns;
};

std::unique_ptr<Trial> make_convolve_trial(Random& random, SweepSizes sizes);

}  // namespace apod
