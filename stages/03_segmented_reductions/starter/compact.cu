// 03/compact: drop some points, and close the gaps. A point's new place is the number of flags before it.
#include <apod/compact.hpp>

constexpr int kThreads = 256;

// The sum of `value` over this thread and those before it in the block. Every thread of the block must call it.
__device__ int inclusive_block_scan(int value) {
  // TODO: scan each warp with __shfl_up_sync, pass the warps' totals through shared memory, and add those before yours.
  return value;
}

__global__ void count_kept(const int* keep, int count, int* block_counts) {
  // TODO: let one thread store how many of this block's points stay.
}

__global__ void move_kept(apod::Points points, const int* keep, const int* block_starts, apod::MutablePoints kept,
                          int* kept_count) {
  // TODO: a point's place is its block's start, plus the flags before it in the block. One thread sets *kept_count.
}

void compact(apod::Points points, const int* keep, apod::MutablePoints kept, int* kept_count, apod::Context& context) {
  // TODO: launch count_kept, turn the counts into starts with context.exclusive_scan, and launch move_kept.
  //       *kept_count must be set even if there are no points.
}
