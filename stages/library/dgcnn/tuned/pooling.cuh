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

/// Joins the parts of output `i`, counting through the clouds, in a fixed order.
__device__ inline void join_parts(PartialPools pools, int points, int outputs, std::size_t i, float* pooled) {
  const std::size_t cloud = i / outputs;
  const int output = i % outputs;
  float maximum = -INFINITY;
  float total = 0;
#pragma unroll 8
  for (int part = 0; part < pools.parts; ++part) {
    const float2 partial = pools.values[(cloud * pools.parts + part) * outputs + output];
    maximum = fmaxf(maximum, partial.x);
    total += partial.y;
  }
  pooled[2 * cloud * outputs + output] = isnan(total) ? total : maximum;  // fmaxf passes over NaN
  pooled[(2 * cloud + 1) * outputs + output] = total / points;
}

}  // namespace apod::tuned::dgcnn
