/// @file
/// The pieces of a reduction that work within a thread, a group of lanes or a block. Each adds in an order
/// that depends only on its arguments, so its result is the same bit for bit on every run.
#pragma once

#include "stages/library/spatial/tuned/lanes.hpp"
#include "stages/library/spatial/tuned/prefetch.cuh"

namespace apod::tuned::reduction {

/// N running sums. `Sums{}` is zero.
template <class T, int N>
struct Sums {
  T value[N];

  __device__ void operator+=(const Sums& other) {
#pragma unroll
    for (int i = 0; i < N; ++i) value[i] += other.value[i];
  }
};

/// The sum of one thread's part of the terms begin .. end - 1, when `width` threads take turns. `Terms::kLoads` loads
/// are in flight before the first is used, and where there is a `terms.prefetch(i)`, it is told of the next ones.
/// `skew` rotates the order of those loads. Groups whose terms lie 16 or 32 apart need different ones, or every load
/// would find all of them in the same banks of the L1 cache.
template <class Terms>
__device__ typename Terms::Sum sum_strided(const Terms& terms, unsigned begin, unsigned end, unsigned rank,
                                           unsigned width, unsigned skew = 0) {
  typename Terms::Sum sum{};
  // A whole warp starts at a multiple of its size, so that each request is for one cache line.
  const unsigned aligned = width >= kWarpSize ? begin / kWarpSize * kWarpSize : begin;
  for (unsigned first = aligned + rank; first < end; first += Terms::kLoads * width) {
    typename Terms::Term loaded[Terms::kLoads];
#pragma unroll
    for (int turn = 0; turn < Terms::kLoads; ++turn) {
      const unsigned i = first + (turn + skew) % Terms::kLoads * width;
      loaded[turn] = i >= begin && i < end ? terms.load(i) : typename Terms::Term{};
    }
    if constexpr (requires { terms.prefetch(0); }) {
      const unsigned i = first - rank + (width + rank) * Terms::kLoads;
      if (i < end) terms.prefetch(i);
    }
#pragma unroll
    for (const auto& term : loaded) Terms::add(sum, term);
  }
  return sum;
}

/// The sums that an earlier kernel left, as terms to be summed in their turn.
template <class Partial>
struct PartialSums {
  using Term = Partial;
  using Sum = Partial;
  static constexpr int kLoads = sizeof(Sum) <= 32 ? 4 : 1;

  const Sum* sums;

  __device__ Sum load(unsigned i) const { return sums[i]; }
  __device__ static void add(Sum& sum, const Sum& partial) { sum += partial; }
};

/// Gives every lane the total of its group of `width` lanes, a power of two. The whole warp must call it.
template <class Sum>
__device__ Sum sum_over_lanes(Sum sum, int width = kWarpSize) {
#pragma unroll 1
  for (int distance = width / 2; distance > 0; distance /= 2) {
#pragma unroll
    for (auto& value : sum.value) value += __shfl_xor_sync(kAllLanes, value, distance);
  }
  return sum;
}

/// Gives thread 0 the total of a block of kThreads. The whole block must call it, with a barrier between two calls.
template <int kThreads, class Sum>
__device__ Sum sum_over_block(Sum sum) {
  constexpr int kWarps = kThreads / kWarpSize;
  __shared__ Sum by_warp[kWarps];
  sum = sum_over_lanes(sum);
  if (threadIdx.x % kWarpSize == 0) by_warp[threadIdx.x / kWarpSize] = sum;
  __syncthreads();  // every warp's total is written before the first warp reads them
  return threadIdx.x < kWarpSize ? sum_over_lanes(by_warp[threadIdx.x % kWarps], kWarps) : sum;
}

}  // namespace apod::tuned::reduction
