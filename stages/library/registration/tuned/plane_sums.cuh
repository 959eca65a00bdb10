/// @file
/// The sums of a PlaneSystem, from the threads that hold pairs to one total in device memory.
#pragma once

#include <cuda_runtime.h>

#include <apod/plane_system.hpp>

#include "stages/library/spatial/tuned/lanes.hpp"

namespace apod::tuned {

/// The 21 entries of the matrix's upper half, the vector's 6, and two for reporting: no more than a warp has lanes.
constexpr int kSumCount = 32;
constexpr int kVectorSums = 21;
constexpr int kPairsSum = 27;
constexpr int kDistanceSum = 28;

/// Where matrix[a][b] lies among the sums, for a <= b.
__host__ __device__ constexpr int matrix_sum(int a, int b) { return a * (11 - a) / 2 + b; }

/// Returns to lane i the whole warp's sum of values[i], and spoils the values. At each round a lane gives away half
/// of what it still holds, so this takes 31 shuffles where a tree for each sum would take 160.
template <class T, int Half = kSumCount / 2>
__device__ T fold_warp(T (&values)[kSumCount]) {
  const bool upper = (threadIdx.x & Half) != 0;
#pragma unroll
  for (int i = 0; i < Half; ++i) {
    const T kept = upper ? values[Half + i] : values[i];
    const T given = upper ? values[i] : values[Half + i];
    values[i] = kept + __shfl_xor_sync(kAllLanes, given, Half);
  }
  if constexpr (Half > 1) return fold_warp<T, Half / 2>(values);
  return values[0];
}

/// One thread's terms. Every index is a constant once unrolled, so they stay in registers.
struct PlaneTerms {
  float values[kSumCount] = {};

  __device__ void add(float3 from_pivot, float3 n, float residual, float weight) {
    const float jacobian[6] = {from_pivot.y * n.z - from_pivot.z * n.y,
                               from_pivot.z * n.x - from_pivot.x * n.z,
                               from_pivot.x * n.y - from_pivot.y * n.x,
                               n.x,
                               n.y,
                               n.z};
#pragma unroll
    for (int a = 0; a < 6; ++a) {
      const float weighted = weight * jacobian[a];
#pragma unroll
      for (int b = a; b < 6; ++b) values[matrix_sum(a, b)] += weighted * jacobian[b];
      values[kVectorSums + a] += weighted * residual;
    }
  }
};

/// Takes what fold_warp() gave each thread, and returns the block's sum i to thread i < kSumCount.
template <int Threads>
__device__ double fold_block(double of_warp) {
  __shared__ double of_warps[Threads];
  of_warps[threadIdx.x] = of_warp;
  __syncthreads();  // every warp's sums are written
  double total = 0;
  if (threadIdx.x < kSumCount) {
    for (int i = threadIdx.x; i < Threads; i += kSumCount) total += of_warps[i];
  }
  return total;
}

}  // namespace apod::tuned
