/// @file
/// Pools the wide layer's values while they are still in registers.
#pragma once

#include <cmath>

#include "stages/library/dgcnn/tuned/fragments.cuh"

namespace apod::tuned::dgcnn {

/// The activation keeps the order of values, and is a mix of each and its magnitude, so it can wait until the end.
class Pool {
 public:
  __device__ __forceinline__ void add(float value) {
    largest_ = fmaxf(largest_, value);
    total_ += value;
    magnitude_ += fabsf(value);
  }

  /// The maximum and the sum of a quad's values, once activated.
  __device__ __forceinline__ float2 of_quad() const {
    return make_float2(leaky(quad_max(largest_)),
                       quad_sum((1 + kLeakySlope) / 2 * total_ + (1 - kLeakySlope) / 2 * magnitude_));
  }

 private:
  float largest_ = -INFINITY;
  float total_ = 0;
  float magnitude_ = 0;
};

}  // namespace apod::tuned::dgcnn
