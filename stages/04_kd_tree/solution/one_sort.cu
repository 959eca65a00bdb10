// Step 4b: one sort along x. The build leaves the host.
// Limit: the leaves are thin slices, and a query opens all that lie within its best distance along x.
#include "ordered_tree.cuh"

__global__ void make_keys(apod::Points targets, unsigned* keys) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < targets.count) keys[i] = sortable(targets.x[i]);
}

int* arrange(apod::Points targets, int, int* order, apod::Context& context) {
  unsigned* keys = context.scratch<unsigned>(targets.count);
  int* sorted = context.scratch<int>(targets.count);
  make_keys<<<blocks_for(targets.count), kThreads, 0, context.stream()>>>(targets, keys);
  context.sort_pairs(keys, order, context.scratch<unsigned>(targets.count), sorted, targets.count);
  return sorted;
}
