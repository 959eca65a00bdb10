/// @file
/// A block whose threads share one item of a pass. All of them must make each call.
#pragma once

#include <cstring>

#include "stages/library/spatial/tuned/lanes.hpp"

namespace apod::tuned {

struct BlockTeam {
  static constexpr int kSize = 256;
  static constexpr int kWarps = kSize / kWarpSize;

  __device__ static int rank() { return static_cast<int>(threadIdx.x); }
  __device__ static void wait() { __syncthreads(); }

  /// The sum of the threads' parts, which consist of doubles. All get the same bits, on every run. It also waits.
  template <class Sums>
  __device__ static Sums sum(Sums part) {
    constexpr std::size_t kBytes = sizeof(Sums);
    constexpr int kValues = kBytes / sizeof(double);
    __shared__ double of_warps[kWarps][kValues];
    __shared__ double totals[kValues];
    double values[kValues];
    memcpy(values, &part, kBytes);
#pragma unroll 4
    for (int i = 0; i < kValues; ++i) {
      double value = values[i];
      for (int stride = kWarpSize / 2; stride > 0; stride /= 2) value += __shfl_down_sync(kAllLanes, value, stride);
      if (rank() % kWarpSize == 0) of_warps[rank() / kWarpSize][i] = value;
    }
    __syncthreads();  // the warps' sums are there, and the last call's totals have been read
    for (int i = rank(); i < kValues; i += kSize) {
      double total = 0;
      for (const auto& of_warp : of_warps) total += of_warp[i];
      totals[i] = total;
    }
    __syncthreads();  // the totals are there
    memcpy(&part, totals, kBytes);
    return part;
  }

  /// The threads that want one take places after `count`, in their order, and it grows by their number.
  __device__ static int place_after(int& count, bool wanted) {
    __shared__ int of_warps[kWarps];
    const unsigned wanting = __ballot_sync(kAllLanes, wanted);
    if (rank() % kWarpSize == 0) of_warps[rank() / kWarpSize] = __popc(wanting);
    __syncthreads();  // the warps' numbers are there
    int place = __popc(wanting & ((1U << rank() % kWarpSize) - 1));
    for (int warp = 0; warp < kWarps; ++warp) {
      if (warp == rank() / kWarpSize) place += count;
      count += of_warps[warp];
    }
    __syncthreads();  // and have been read, before the next call's
    return place;
  }
};

}  // namespace apod::tuned
