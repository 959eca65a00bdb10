// Step 4c: a sort for each level, within each node, along x, y and z in turn.
// Limit: on a flat cloud, a third of the cuts are along the side that has no length.
#include "ordered_tree.cuh"

__global__ void make_keys(const float* coordinates, const int* order, int count, int span, std::uint64_t* keys) {
  const int slot = blockIdx.x * blockDim.x + threadIdx.x;
  if (slot < count) keys[slot] = std::uint64_t(slot / span) << 32 | sortable(coordinates[order[slot]]);
}

int* arrange(apod::Points targets, int leaves, int* order, apod::Context& context) {
  const int count = targets.count;
  const float* axes[3] = {targets.x, targets.y, targets.z};
  int* next_order = context.scratch<int>(count);
  auto* keys = context.scratch<std::uint64_t>(count);
  auto* sorted_keys = context.scratch<std::uint64_t>(count);
  for (int level = 0; 1 << level < leaves; ++level) {
    const int span = (leaves >> level) * Tree::kLeafSize;
    make_keys<<<blocks_for(count), kThreads, 0, context.stream()>>>(axes[level % 3], order, count, span, keys);
    context.sort_pairs(keys, order, sorted_keys, next_order, count, 32 + level);
    std::swap(order, next_order);
  }
  return order;
}
