// Reduce, then scan: each block counts its points that stay, a scan of the counts says where each block starts, and a
// scan within the block places each point.
// Limit: the flags are read twice, and it takes three launches.
#include <apod/compact.hpp>

constexpr int kWarpSize = 32;
constexpr int kThreads = 256;

// The sum of `value` over this thread and those before it in the block. A kernel may call it once.
__device__ int inclusive_block_scan(int value) {
  __shared__ int by_warp[kThreads / kWarpSize];
  const int lane = threadIdx.x % kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const int earlier = __shfl_up_sync(0xffffffff, value, distance);
    if (lane >= distance) value += earlier;
  }
  if (lane == kWarpSize - 1) by_warp[warp] = value;
  __syncthreads();  // every warp's total is written before the later warps read it
  for (int before = 0; before < warp; ++before) value += by_warp[before];
  return value;
}

__global__ void count_kept(const int* keep, int count, int* block_counts) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  const int total = __syncthreads_count(i < count && keep[i] != 0);
  if (threadIdx.x == 0) block_counts[blockIdx.x] = total;
}

__global__ void move_kept(apod::Points points, const int* keep, const int* block_starts, apod::MutablePoints kept,
                          int* kept_count) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  const int stays = i < points.count ? keep[i] : 0;  // threads without a point stay, for the shuffles
  const int end = block_starts[blockIdx.x] + inclusive_block_scan(stays);
  if (stays != 0) {
    const int place = end - 1;
    kept.x[place] = points.x[i];
    kept.y[place] = points.y[i];
    kept.z[place] = points.z[i];
  }
  if (i == gridDim.x * kThreads - 1) *kept_count = end;
}

void compact(apod::Points points, const int* keep, apod::MutablePoints kept, int* kept_count, apod::Context& context) {
  const int blocks = points.count / kThreads + 1;  // at least one, to set *kept_count
  int* block_starts = context.scratch<int>(blocks);
  count_kept<<<blocks, kThreads, 0, context.stream()>>>(keep, points.count, block_starts);
  context.exclusive_scan(block_starts, block_starts, blocks);
  move_kept<<<blocks, kThreads, 0, context.stream()>>>(points, keep, block_starts, kept, kept_count);
}
