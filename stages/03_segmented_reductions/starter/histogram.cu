// 03/histogram: how many points lie in each voxel. Each block counts in a copy of its own, in shared memory.
#include <apod/histogram.hpp>

constexpr int kThreads = 256;

__global__ void count_points(apod::Points points, apod::VoxelGrid grid, int* counts) {
  // TODO: declare apod::kMostVoxels counts in shared memory, and zero the first grid.count() of them together.
  // TODO: in a grid-stride loop, count each point that lies in a voxel. Integer atomics are allowed here.
  // TODO: add the block's counts to `counts` together. Which of these three steps need a barrier between them?
}

void histogram(apod::Points points, apod::VoxelGrid grid, int* counts, apod::Context& context) {
  // TODO: zero `counts`, even if there are no points. Launch few enough blocks that each gets thousands of points.
}
