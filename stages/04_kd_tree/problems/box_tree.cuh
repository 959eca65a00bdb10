/// @file
/// A layout for a kd-tree, and a builder on the host, that stage 04's exercises may start from. Neither is required.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <apod/context.hpp>
#include <apod/points.hpp>
#include <cmath>
#include <exception>
#include <vector>

namespace apod {

/// A target, with its index in the caller's order.
struct alignas(16) TreePoint {
  float x, y, z;
  int index;

  __host__ __device__ float along(int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  __host__ __device__ float distance2_to(float3 query) const {
    const float dx = x - query.x, dy = y - query.y, dz = z - query.z;
    return fmaf(dz, dz, fmaf(dy, dy, dx * dx));
  }
};

/// The smallest box around some points. It starts empty, which is infinitely far from everything.
struct alignas(16) Box {
  TreePoint low{INFINITY, INFINITY, INFINITY, 0};
  TreePoint high{-INFINITY, -INFINITY, -INFINITY, 0};

  __host__ __device__ void include(const Box& other) {
    low = {fminf(low.x, other.low.x), fminf(low.y, other.low.y), fminf(low.z, other.low.z), 0};
    high = {fmaxf(high.x, other.high.x), fmaxf(high.y, other.high.y), fmaxf(high.z, other.high.z), 0};
  }
  __host__ __device__ void include(TreePoint point) { include(Box{point, point}); }

  __host__ __device__ int longest_axis() const {
    const float dx = high.x - low.x, dy = high.y - low.y, dz = high.z - low.z;
    return dx >= dy && dx >= dz ? 0 : dy >= dz ? 1 : 2;
  }

  /// The squared distance to the closest place in the box. No point inside comes out closer, even after rounding.
  __host__ __device__ float distance2_to(float3 query) const {
    const TreePoint closest{fminf(fmaxf(query.x, low.x), high.x), fminf(fmaxf(query.y, low.y), high.y),
                            fminf(fmaxf(query.z, low.z), high.z), 0};
    return closest.distance2_to(query);
  }
};

/// A complete binary tree with no pointers. Node 1 is the root, and the children of node n are 2n and 2n + 1. Nodes
/// from `leaves` on are leaves. Each holds the next kLeafSize points, so the last ones are short or empty.
struct BoxTree {
  static constexpr int kLeafSize = 8;

  TreePoint* points;  ///< `count` of them, leaf by leaf. A place in this array is a *slot*.
  Box* boxes;         ///< One for each node: 2 * leaves, of which the first is unused.
  int count;
  int leaves;  ///< A power of two.

  __host__ __device__ bool is_leaf(int node) const { return node >= leaves; }
  __host__ __device__ int first_slot(int leaf) const { return (leaf - leaves) * kLeafSize; }
  __host__ __device__ int end_slot(int leaf) const {
    return first_slot(leaf + 1) < count ? first_slot(leaf + 1) : count;
  }
};

/// A tree for `count` points in the context's storage, with its points and boxes still to be filled.
inline BoxTree allocate_tree(int count, Context& context) {
  int leaves = 1;
  while (leaves * BoxTree::kLeafSize < count) leaves *= 2;
  return {context.storage<TreePoint>(count), context.storage<Box>(2 * leaves), count, leaves};
}

/// A copy to or from the device failed. std::runtime_error would add a quarter to every compile, for its strings.
class CopyError : public std::exception {
 public:
  explicit CopyError(cudaError_t status) : status_(status) {}
  const char* what() const noexcept override { return cudaGetErrorString(status_); }

 private:
  cudaError_t status_;
};

/// Copies the targets to the host, cuts each node's points across the longest side of their box, and copies back.
/// @throws CopyError
inline BoxTree build_on_host(Points targets, Context& context) {
  const auto copy = [&](void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
    cudaError_t status = cudaMemcpyAsync(to, from, bytes, kind, context.stream());
    if (status == cudaSuccess) status = cudaStreamSynchronize(context.stream());
    if (status != cudaSuccess) throw CopyError(status);
  };
  const int count = targets.count;
  std::vector<float> x(count), y(count), z(count);
  copy(x.data(), targets.x, count * sizeof(float), cudaMemcpyDeviceToHost);
  copy(y.data(), targets.y, count * sizeof(float), cudaMemcpyDeviceToHost);
  copy(z.data(), targets.z, count * sizeof(float), cudaMemcpyDeviceToHost);
  std::vector<TreePoint> points(count);
  for (int i = 0; i < count; ++i) points[i] = {x[i], y[i], z[i], i};

  const BoxTree tree = allocate_tree(count, context);
  std::vector<Box> boxes(2 * tree.leaves);
  for (int level_start = 1; level_start <= tree.leaves; level_start *= 2) {
    const int span = tree.leaves / level_start * BoxTree::kLeafSize;  // the slots under each node of this level
    for (int first = 0; first < count; first += span) {
      TreePoint* const begin = &points[first];
      TreePoint* const end = begin + std::min(span, count - first);
      Box box;
      for (const TreePoint* point = begin; point != end; ++point) {
        box.low = {std::min(box.low.x, point->x), std::min(box.low.y, point->y), std::min(box.low.z, point->z), 0};
        box.high = {std::max(box.high.x, point->x), std::max(box.high.y, point->y), std::max(box.high.z, point->z), 0};
      }
      boxes[level_start + first / span] = box;
      if (level_start == tree.leaves || end - begin <= span / 2) continue;
      std::nth_element(begin, begin + span / 2, end, [axis = box.longest_axis()](const auto& a, const auto& b) {
        return a.along(axis) < b.along(axis);
      });
    }
  }
  copy(tree.points, points.data(), points.size() * sizeof(TreePoint), cudaMemcpyHostToDevice);
  copy(tree.boxes, boxes.data(), boxes.size() * sizeof(Box), cudaMemcpyHostToDevice);
  return tree;
}

}  // namespace apod
