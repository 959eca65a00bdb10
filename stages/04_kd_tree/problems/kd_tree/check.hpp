/// @file
/// Judges answers to `kd_tree` and `knn` by their distances, in double precision.
#pragma once

#include "common/problem/problem.hpp"
#include "stages/04_kd_tree/problems/kd_tree/reference.hpp"

namespace apod {

/// Proposes the targets that an answer must be held against. With trees of its own it can afford thousands of queries
/// of a large cloud, where comparing every pair would miss a search that is wrong once in a hundred.
class NeighbourWitness {
 public:
  explicit NeighbourWitness(Points targets);

  /// Follows the targets as std::rotate brings target `first` to the front.
  void rotate(int first) { first_ = (first_ + first) % count_; }

  /// Targets among which are the k closest to a query.
  std::vector<int> candidates(Points queries, int query, int k) const;

  /// About how much arithmetic that takes.
  double operations(int k) const { return 1000.0 * (k + 4) * static_cast<double>(trees_.size()); }

 private:
  static constexpr int kShare = 1 << 19;  // targets to a tree, so that a large cloud's are built on all cores

  std::vector<std::optional<KdTree>> trees_;
  int count_;
  int first_ = 0;
};

/// Every index and distance is checked. That no closer target was left out is checked on the sample.
Mismatch check_neighbours(const KdTreeCall& io, const NeighbourWitness& witness, Sample& sample);

}  // namespace apod
