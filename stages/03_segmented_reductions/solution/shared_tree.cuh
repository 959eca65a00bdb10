// A block per object, whose partial sums meet in a tree in shared memory. The three rungs that include this differ only
// in which thread adds which slots, and that shows on small objects: `apod bench 03/centroids_block --workload
// even_256`.
#pragma once

#include <apod/centroids.hpp>

constexpr int kThreads = 256;

// One round of the tree, of which there are eight: `round` is 1, 2, 4 and so on up to 128. Slot 0 gets the total.
__device__ void add_round(double* slots, int round);

__global__ void centre_by_tree(apod::Points points, apod::Segments objects, apod::MutablePoints centres) {
  __shared__ double slots[3][kThreads];
  const int object = blockIdx.x;
  const int begin = objects.offsets[object];
  const int end = objects.offsets[object + 1];

  double sums[3] = {};
  for (int i = begin + threadIdx.x; i < end; i += kThreads) {
    sums[0] += points.x[i];
    sums[1] += points.y[i];
    sums[2] += points.z[i];
  }
  for (int axis = 0; axis < 3; ++axis) slots[axis][threadIdx.x] = sums[axis];
#pragma unroll 1  // as the textbooks' loops, whose block size is known only at run time
  for (int round = 1; round < kThreads; round *= 2) {
    __syncthreads();  // the last round's sums are written before this one reads them
    for (int axis = 0; axis < 3; ++axis) add_round(slots[axis], round);
  }
  if (threadIdx.x == 0) {
    const int size = max(end - begin, 1);
    centres.x[object] = slots[0][0] / size;
    centres.y[object] = slots[1][0] / size;
    centres.z[object] = slots[2][0] / size;
  }
}

void centroids(apod::Points points, apod::Segments objects, apod::MutablePoints centres, apod::Context& context) {
  if (objects.count == 0) return;
  centre_by_tree<<<objects.count, kThreads, 0, context.stream()>>>(points, objects, centres);
}
