// CUB scans within each block, and a second kernel adds the blocks' starts.
#include <apod/compact.hpp>
#include <cub/block/block_scan.cuh>

constexpr int kThreads = 128;

__global__ void scan_blocks(const int* keep, int count, int* places, int* totals) {
  using Scan = cub::BlockScan<int, kThreads>;
  __shared__ Scan::TempStorage storage;
  const int i = blockIdx.x * kThreads + threadIdx.x;
  int place, total;
  Scan(storage).ExclusiveSum(i < count ? keep[i] : 0, place, total);
  places[i] = place;
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

__global__ void scatter(apod::Points points, const int* keep, const int* places, const int* starts,
                        apod::MutablePoints kept, int* kept_count) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  const int to = starts[blockIdx.x] + places[i];
  if (i == points.count) *kept_count = to;
  if (i < points.count && keep[i]) kept.x[to] = points.x[i], kept.y[to] = points.y[i], kept.z[to] = points.z[i];
}

void compact(apod::Points points, const int* keep, apod::MutablePoints kept, int* kept_count, apod::Context& context) {
  const int blocks = points.count / kThreads + 1;
  int *places = context.scratch<int>(blocks * kThreads), *starts = context.scratch<int>(blocks);
  scan_blocks<<<blocks, kThreads, 0, context.stream()>>>(keep, points.count, places, starts);
  context.exclusive_scan(starts, starts, blocks);
  scatter<<<blocks, kThreads, 0, context.stream()>>>(points, keep, places, starts, kept, kept_count);
}
