/// @file
/// What the lanes of a warp work out together. The whole warp must call each function.
#pragma once

#include "stages/library/spatial/tuned/lanes.hpp"

namespace apod::tuned {

__device__ inline int lane_number() { return threadIdx.x % kWarpSize; }

/// How many of the lanes before this one are among `lanes`.
__device__ inline int count_before(unsigned lanes) { return __popc(lanes & ((1U << lane_number()) - 1)); }

struct Add {
  template <class T>
  __device__ T operator()(T first, T second) const {
    return first + second;
  }
};

struct Larger {
  __device__ float operator()(float first, float second) const { return fmaxf(first, second); }
  __device__ unsigned operator()(unsigned first, unsigned second) const { return max(first, second); }
};

/// Gives every lane all their values, combined. It is unrolled, so that several can be in flight together.
template <class T, class Combine = Add>
__device__ T over_warp(T value, Combine combine = {}) {
#pragma unroll
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

/// The sum of the values of the lanes before this one.
__device__ inline int sum_before(int value) {
  int sum = value;
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const int earlier = __shfl_up_sync(kAllLanes, sum, distance);
    if (lane_number() >= distance) sum += earlier;
  }
  return sum - value;
}

}  // namespace apod::tuned
