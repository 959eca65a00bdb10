/// @file
/// The tuned tree as the passes search it, with answers in the cloud's own order.
#pragma once

#include "stages/library/registration/passes/surfel.hpp"
#include "stages/library/registration/tuned/teams.cuh"
#include "stages/library/spatial/tuned/warp_search.cuh"

namespace apod::tuned {

struct SearchedTree {
  Points points;
  Tree tree;

  __device__ Neighbour nearest(Vector3 at, float max_distance2) const {
    Closest closest(max_distance2);
    walk(tree, {at.x, at.y, at.z}, closest);
    return closest.slot < 0 ? Neighbour{} : neighbour(closest.slot, closest.least);
  }

  /// For so few that they stay in one thread's registers.
  template <int kFew>
  __device__ int k_nearest(Vector3 at, Neighbour (&found)[kFew], float max_distance2) const {
    ClosestFew<kFew> closest(max_distance2);
    walk(tree, {at.x, at.y, at.z}, closest);
    int count = 0;
#pragma unroll
    for (int i = 0; i < kFew; ++i) {
      if (closest.slot[i] < 0) continue;
      found[i] = neighbour(closest.slot[i], closest.distance2[i]);
      ++count;
    }
    return count;
  }

  /// Every lane gets all of them. k <= kWidestPatch.
  __device__ int k_nearest(WarpTeam /*warp*/, Vector3 at, Neighbour* found, int k) const {
    __shared__ Candidate pools[WarpTeam::kWarpsInABlock][2 * kWidestPatch + kWarpSize];  // ClosestMany::room_for
    ClosestMany closest(kAnyDistance, k, pools[WarpTeam::place_in_block()]);
    walk_together(at, closest);
    closest.finish();
    int count = 0;
    for (; count < k && closest[count].slot >= 0; ++count) {
      found[count] = neighbour(closest[count].slot, closest[count].distance2);
    }
    __syncwarp();  // the pool has been read, before another search fills it
    return count;
  }

  /// A loop in which some lane visits each neighbour. There is no room for a list, so it walks the tree each time.
  __device__ auto within(WarpTeam /*warp*/, Vector3 at, float max_distance2) const {
    return [=, this](auto visit) {
      Visitor<decltype(visit)> all{*this, just_above(max_distance2), visit};
      walk_together(at, all);
    };
  }

 private:
  template <class Visit>
  struct Visitor {
    const SearchedTree& searched;
    float limit;
    Visit visit;

    __device__ float bound() const { return limit; }
    __device__ void offer(Candidate one) {
      if (one.distance2 < limit) visit(searched.neighbour(one.slot, one.distance2));
    }
  };

  template <class Collector>
  __device__ void walk_together(Vector3 at, Collector& collector) const {
    __shared__ Subtree stacks[WarpTeam::kWarpsInABlock][kDeepestTree];
    walk_as_warp(tree, {at.x, at.y, at.z}, stacks[WarpTeam::place_in_block()], collector);
  }

  __device__ Neighbour neighbour(int slot, float distance2) const {
    return {__ldg(&tree.points[slot].index), distance2};
  }
};

}  // namespace apod::tuned
