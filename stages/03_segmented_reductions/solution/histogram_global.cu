// The baseline: a thread per point, and an atomic in global memory for each.
// Limit: a scan's points crowd into few voxels, and atomics on one address take turns.
#include <apod/histogram.hpp>

constexpr int kThreads = 256;

__global__ void count_points(apod::Points points, apod::VoxelGrid grid, int* counts) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i >= points.count) return;
  const int voxel = grid.voxel_of(points.x[i], points.y[i], points.z[i]);
  if (voxel >= 0) atomicAdd(&counts[voxel], 1);
}

void histogram(apod::Points points, apod::VoxelGrid grid, int* counts, apod::Context& context) {
  cudaMemsetAsync(counts, 0, grid.count() * sizeof(int), context.stream());
  count_points<<<points.count / kThreads + 1, kThreads, 0, context.stream()>>>(points, grid, counts);
}
