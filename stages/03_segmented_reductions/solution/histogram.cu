// Privatisation: each block counts in shared memory, and adds its copy to the result once.
// Limit: every block zeroes and reads all the voxels, so it needs many more points than there are voxels.
#include <apod/histogram.hpp>

constexpr int kThreads = 256;
constexpr int kPointsPerBlock = 8192;

__global__ void count_points(apod::Points points, apod::VoxelGrid grid, int* counts) {
  __shared__ int own[apod::kMostVoxels];
  const int voxels = grid.count();
  for (int v = threadIdx.x; v < voxels; v += kThreads) own[v] = 0;
  __syncthreads();  // the copy is zero before anyone counts in it

  for (int i = blockIdx.x * kThreads + threadIdx.x; i < points.count; i += gridDim.x * kThreads) {
    const int voxel = grid.voxel_of(points.x[i], points.y[i], points.z[i]);
    if (voxel >= 0) atomicAdd(&own[voxel], 1);
  }
  __syncthreads();  // everyone has counted before the copy is read

  for (int v = threadIdx.x; v < voxels; v += kThreads) {
    if (own[v] > 0) atomicAdd(&counts[v], own[v]);
  }
}

void histogram(apod::Points points, apod::VoxelGrid grid, int* counts, apod::Context& context) {
  cudaMemsetAsync(counts, 0, grid.count() * sizeof(int), context.stream());
  count_points<<<points.count / kPointsPerBlock + 1, kThreads, 0, context.stream()>>>(points, grid, counts);
}
