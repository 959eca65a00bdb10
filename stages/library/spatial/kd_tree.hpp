/// @file
/// The kd-tree on the CPU: the baseline of the GPU's, and what the applications search with where there is no GPU.
#pragma once

#include <apod/points.hpp>
#include <array>
#include <span>
#include <vector>

#include "common/base/parallel.hpp"
#include "stages/library/spatial/neighbour.hpp"

namespace apod {

/// Exact nearest neighbours. Cuts are at the median, so neither duplicates nor outliers deepen the tree, and each
/// branch keeps its tight box, so queries far from the cloud stay cheap. Any number of threads may search at once.
///
/// A point at exactly `max_distance2` is found. Which of equally close points is found is the same on every run.
class KdTree {
 public:
  /// Copies the points, which are in host memory. There may be none. Those that are not finite are left out.
  explicit KdTree(Points points);

  /// The closest point, or none if all are beyond `max_distance2`.
  Neighbour nearest(float x, float y, float z, float max_distance2 = kAnyDistance) const;

  /// Fills `found` with the closest points, nearest first, and what is left of it with none.
  /// @return How many were found.
  int k_nearest(float x, float y, float z, std::span<Neighbour> found, float max_distance2 = kAnyDistance) const;

  /// Replaces `found` with every point within `max_distance2`, in no particular order.
  void within(float x, float y, float z, float max_distance2, std::vector<Neighbour>& found) const;

  /// nearest() for each query.
  void nearest(Points queries, int* index, float* distance2, float max_distance2 = kAnyDistance,
               int threads = core_count()) const;

  /// k_nearest() for each query. Those of query q start at `q * k`.
  void k_nearest(Points queries, int k, int* index, float* distance2, float max_distance2 = kAnyDistance,
                 int threads = core_count()) const;

  /// How many points it holds.
  int size() const { return static_cast<int>(order_.size()); }

  /// Their indices, leaf by leaf. Queries that are made in this order find their part of the tree in the cache.
  std::span<const int> order() const { return order_; }

 private:
  static constexpr int kLeafSize = 16;
  static constexpr int kBranches = 4;

  using Lanes = float __attribute__((vector_size(kBranches * sizeof(float))));  // one SSE or NEON register

  /// Two levels of cuts at once, so that one vector instruction serves four boxes. An unused box is at infinity.
  struct Node {
    std::array<Lanes, 3> low;
    std::array<Lanes, 3> high;
    std::array<int, kBranches> child;  ///< A node, or ~leaf.
  };

  /// Leaf i holds the points from order_[i * kLeafSize] on. The last one is padded with points at infinity.
  using Leaf = std::array<std::array<Lanes, 3>, kLeafSize / kBranches>;

  class Builder;

  template <class Collector>
  void visit(int child, const std::array<float, 3>& query, Collector& collector) const;

  std::vector<Node> nodes_;  ///< The root comes first.
  std::vector<Leaf> leaves_;
  std::vector<int> order_;
};

}  // namespace apod
