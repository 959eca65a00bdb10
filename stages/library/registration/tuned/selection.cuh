/// @file
/// The k-th smallest of many floats, without sorting. The bits of non-negative floats order as the floats do, so each
/// round counts the values by their next digit and keeps only the digit in which the k-th must lie.
#pragma once

#include "stages/library/registration/tuned/last_block.cuh"
#include "stages/library/spatial/tuned/warp.cuh"

namespace apod::tuned {

constexpr int kSelectionRounds = 3;
constexpr int kSelectionThreads = 512;
constexpr int kDigitBits = 11;
constexpr int kDigits = 1 << kDigitBits;

/// In device memory. It must be all zeros before its first use, and is then ready for the next.
struct Selection {
  unsigned counts[kDigits];
  unsigned arrived;
  unsigned bits;  ///< The digits found so far.
  unsigned rank;  ///< Which of the values that begin with them is wanted, from 1.

  __device__ float value() const { return __uint_as_float(bits); }
};

/// The sum of `value` over the block's earlier threads.
__device__ inline unsigned sum_before_in_block(int value) {
  __shared__ int of_warps[kSelectionThreads / kWarpSize];
  const int warp = threadIdx.x / kWarpSize;
  int sum = sum_before(value);
  if (lane_number() == kWarpSize - 1) of_warps[warp] = sum + value;
  __syncthreads();  // every warp's total is written
  for (int i = 0; i < warp; ++i) sum += of_warps[i];
  return sum;
}

/// The body of a kernel of kSelectionThreads threads a block, launched for each round in turn. 1 <= k <= count.
__device__ inline void select_digit(const float* values, int count, int k, int round, Selection& selection) {
  const int shift = (kSelectionRounds - 1 - round) * kDigitBits;
  const unsigned bits_so_far = round == 0 ? 0 : selection.bits;
  const unsigned rank = round == 0 ? k : selection.rank;

  __shared__ unsigned counts[kDigits];
  for (int digit = threadIdx.x; digit < kDigits; digit += kSelectionThreads) counts[digit] = 0;
  __syncthreads();  // the counts are clear
#pragma unroll 4
  for (unsigned i = blockIdx.x * kSelectionThreads + threadIdx.x; i < count; i += gridDim.x * kSelectionThreads) {
    const unsigned leading = (__float_as_uint(values[i]) & 0x7fffffff) >> shift;  // -0 is 0
    if (leading / kDigits == bits_so_far) atomicAdd(&counts[leading % kDigits], 1);
  }
  __syncthreads();  // the counts are complete
  for (int digit = threadIdx.x; digit < kDigits; digit += kSelectionThreads) {
    if (counts[digit] != 0) atomicAdd(&selection.counts[digit], counts[digit]);
  }
  if (!is_last_block(&selection.arrived, gridDim.x)) return;

  constexpr int kEach = kDigits / kSelectionThreads;
  unsigned mine[kEach];
  unsigned total = 0;
  for (int i = 0; i < kEach; ++i) total += mine[i] = atomicExch(&selection.counts[threadIdx.x * kEach + i], 0);
  unsigned before = sum_before_in_block(total);
  for (int i = 0; i < kEach; ++i) {
    if (before < rank && rank <= before + mine[i]) {
      selection.bits = bits_so_far * kDigits + threadIdx.x * kEach + i;
      selection.rank = rank - before;
    }
    before += mine[i];
  }
}

}  // namespace apod::tuned
