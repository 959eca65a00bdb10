/// @file
/// The global search's middle step: from each correspondence, a set that one motion explains.
#pragma once

#include "stages/library/registration/passes/compatibility.hpp"
#include "stages/library/spatial/kabsch.hpp"
#include "stages/library/spatial/neighbour.hpp"

namespace apod::global {

/// A motion, and how many correspondences it explains.
struct Hypothesis {
  Motion motion;
  int inliers = 0;
};

APOD_HOST_DEVICE inline void add_pair(Moments& sums, const Correspondence& pair) {
  sums.count += 1;
  for (int i = 0; i < 3; ++i) {
    sums.source[i] += pair.from[i];
    sums.target[i] += pair.to[i];
    for (int j = 0; j < 3; ++j) sums.products[i][j] += double{pair.from[i]} * pair.to[j];
  }
}

APOD_HOST_DEVICE inline bool explains(const Pose& pose, const Correspondence& pair, float reach) {
  constexpr float kLeastCosine = 0.8F;
  return (moved(pose, pair.from) - pair.to).norm2() <= reach * reach &&
         fabsf(turned(pose, pair.from_normal).dot(pair.to_normal)) >= kLeastCosine;
}

/// A clique around `seed`, taken greedily from those of its `neighbours` that share the most triangles with it.
template <class Team>
APOD_DEVICE Moments clique_around(const Team& team, const CompatibilityGraph& graph, int seed, int neighbours) {
  constexpr int kLargest = 8;
  const int counted = std::min(96, neighbours);  // a seed with more neighbours has right ones to spare
  Neighbour strongest[3 * kLargest];
  SortedNeighbours ranked{kAnyDistance, strongest, 3 * kLargest};  // the more triangles, the nearer
  int met = 0;
  int taken = 0;
  graph.for_each_neighbour(seed, 0, 1, [&](int b) {
    if (met++ * counted < taken * neighbours) return;  // an even sample
    ++taken;
    const auto distance = static_cast<float>(-graph.triangles(team, seed, b));
    if (distance < ranked.bound) ranked.offer({b, distance});
  });

  int clique[kLargest] = {seed};
  int size = 1;
  for (int k = 0; k < ranked.count && size < kLargest; ++k) {
    bool agrees = true;
    for (int member = 0; member < size; ++member) agrees = agrees && graph.agree(clique[member], strongest[k].index);
    if (agrees) clique[size++] = strongest[k].index;
  }
  Moments sums{};
  for (int member = 0; member < size; ++member) add_pair(sums, graph.pairs[clique[member]]);
  return sums;
}

/// The motion that fits one correspondence and those that share the most triangles with it, or one with no inliers.
/// `side` is the keypoints' voxel.
template <class Team>
APOD_DEVICE Hypothesis grow(const Team& team, const CompatibilityGraph& graph, int seed, float side) {
  // The members of a large set all grow into one motion, so a few of them will do.
  constexpr int kFewNeighbours = 100;
  const int neighbours = graph.triangles(team, seed, seed);
  if (seed % (1 + neighbours / kFewNeighbours) != 0) return {};
  Moments sums = clique_around(team, graph, seed, neighbours);
  Motion motion;
  const float reaches[] = {2.25F * side, 1.5F * side};
  for (const float reach : reaches) {
    if (sums.count < 3 || !kabsch::fit(sums, motion)) return {};
    const Pose pose = motion.rounded();
    sums = {};
    if (team.rank() == 0) add_pair(sums, graph.pairs[seed]);
    graph.for_each_neighbour(seed, team.rank(), Team::kSize, [&](int b) {
      if (explains(pose, graph.pairs[b], reach)) add_pair(sums, graph.pairs[b]);
    });
    sums = team.sum(sums);
  }
  return {motion, static_cast<int>(sums.count)};
}

}  // namespace apod::global
