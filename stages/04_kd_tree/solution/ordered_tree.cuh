// All that rung 4's steps share: boxes that fit the targets in any order, and rung 1's search. A step gives the order.
#pragma once

#include <apod/box_tree.cuh>
#include <apod/kd_tree.hpp>

#include "styles/walk.cuh"

struct Tree : apod::BoxTree {};

constexpr int kThreads = 128;

inline int blocks_for(int count) { return (count + kThreads - 1) / kThreads; }

// Rearranges order[slot], the target in each slot, and returns the array that holds the result.
int* arrange(apod::Points targets, int leaves, int* order, apod::Context& context);

// An integer that sorts as the float does: negative floats are stored with their order reversed.
__device__ inline unsigned sortable(float value) {
  const unsigned bits = __float_as_uint(value);
  return bits >> 31 != 0 ? ~bits : bits | 0x80000000;
}

__global__ void count_up(int* order, int count) {
  const int slot = blockIdx.x * blockDim.x + threadIdx.x;
  if (slot < count) order[slot] = slot;
}

// A thread per node of the level that starts at node `first`.
__global__ void fit_level(Tree tree, int first, apod::Points targets, const int* order) {
  const int node = first + blockIdx.x * blockDim.x + threadIdx.x;
  if (node >= 2 * first) return;
  apod::Box box;
  if (tree.is_leaf(node)) {
    for (int slot = tree.first_slot(node); slot < tree.end_slot(node); ++slot) {
      const int i = order[slot];
      box.include(tree.points[slot] = {targets.x[i], targets.y[i], targets.z[i], i});
    }
  } else {
    for (int child = 2 * node; child <= 2 * node + 1; ++child) box.include(tree.boxes[child]);
  }
  tree.boxes[node] = box;
}

__global__ void find_closest(Tree tree, apod::Points queries, float max_distance2, int* index, float* distance2) {
  const int q = blockIdx.x * blockDim.x + threadIdx.x;
  if (q >= queries.count) return;
  SortedList closest(index + q, distance2 + q, 1, max_distance2);
  walk(tree, point_at(queries, q), closest);
}

Tree build(apod::Points targets, apod::Context& context) {
  const Tree tree{apod::allocate_tree(targets.count, context)};
  int* numbers = context.scratch<int>(targets.count);
  count_up<<<blocks_for(targets.count), kThreads, 0, context.stream()>>>(numbers, targets.count);
  const int* order = arrange(targets, tree.leaves, numbers, context);
  for (int first = tree.leaves; first >= 1; first /= 2) {
    fit_level<<<blocks_for(first), kThreads, 0, context.stream()>>>(tree, first, targets, order);
  }
  return tree;
}

void search(const Tree& tree, apod::Points queries, float max_distance2, int* index, float* distance2,
            apod::Context& context) {
  if (queries.count == 0) return;
  find_closest<<<blocks_for(queries.count), kThreads, 0, context.stream()>>>(tree, queries, max_distance2, index,
                                                                             distance2);
}
