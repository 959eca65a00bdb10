/// @file
/// Searching the tuned tree a warp per query, for more neighbours than a thread's registers hold. All 32 lanes make
/// every call, with the same query.
#pragma once

#include "stages/library/spatial/tuned/tree.cuh"
#include "stages/library/spatial/tuned/warp.cuh"

namespace apod::tuned {

struct alignas(8) Candidate {
  float distance2;
  int slot;
};

/// Collects the k closest points in a pool in shared memory. Points are only appended, 32 at a time; when the pool
/// fills, its best k are selected without sorting. Only the last k are ever sorted.
class ClosestMany {
 public:
  /// How many candidates the pool must have room for.
  __host__ __device__ static int room_for(int k) { return 2 * k + kWarpSize; }

  __device__ ClosestMany(float max_distance2, int k, Candidate* pool)
      : pool_(pool), k_(k), limit_(k), bound_(just_above(max_distance2)) {}

  __device__ float bound() const { return bound_; }

  /// Each lane offers a point. Those not closer than bound() are dropped.
  __device__ void offer(Candidate candidate) {
    append(candidate.distance2 < bound_, candidate);
    if (count_ >= limit_) keep_best();
  }

  /// Sorts the best k, and pads them with slots of -1.
  __device__ void finish() {
    if (count_ > k_) keep_best();
    const int size = 1 << (32 - __clz(k_ - 1));
    for (int i = count_ + lane_number(); i < size; i += kWarpSize) pool_[i] = {INFINITY, -1};
    for (int run = 2; run <= size; run *= 2) {
      for (int stride = run / 2; stride > 0; stride /= 2) {
        __syncwarp();  // the bitonic network's last round is written
        for (int pair = lane_number(); pair < size / 2; pair += kWarpSize) {
          const int i = 2 * pair - (pair & (stride - 1));
          const Candidate first = pool_[i];
          const Candidate second = pool_[i + stride];
          if ((second.distance2 < first.distance2) == ((i & run) == 0)) {
            pool_[i] = second;
            pool_[i + stride] = first;
          }
        }
      }
    }
    __syncwarp();  // any lane may now read any rank
  }

  /// After finish(), for a rank below k.
  __device__ Candidate operator[](int rank) const { return pool_[rank]; }

 private:
  __device__ void append(bool wanted, Candidate candidate) {
    const unsigned lanes = __ballot_sync(kAllLanes, wanted);
    if (wanted) pool_[count_ + count_before(lanes)] = candidate;
    count_ += __popc(lanes);
  }

  __device__ int count_below(float distance2) const {
    int below = 0;
    for (int i = lane_number(); i < count_; i += kWarpSize) below += pool_[i].distance2 < distance2;
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(kAllLanes, below);
#else
    return over_warp(below);
#endif
  }

  // Bisects for a distance with k candidates below it, or as near as ties allow. Floats of one sign are ordered as
  // their bits are, so that takes at most 31 rounds.
  __device__ void keep_best() {
    __syncwarp();  // all that was appended can be read
    unsigned low = 0;
    unsigned high = __float_as_uint(bound_) + 1;
    int below_low = 0;
    while (below_low < k_ && high - low > 1) {
      const unsigned middle = (low + high) / 2;
      const int below = count_below(__uint_as_float(middle));
      if (below <= k_) {
        low = middle;
        below_low = below;
      } else {
        high = middle;
      }
    }
    bound_ = __uint_as_float(low);

    const int old_count = count_;
    int ties_wanted = k_ - below_low;
    float furthest = 0;
    count_ = 0;
    for (int first = 0; first < old_count; first += kWarpSize) {
      const Candidate candidate = first + lane_number() < old_count ? pool_[first + lane_number()] : Candidate{NAN, -1};
      __syncwarp();  // these 32 are read before any is overwritten
      const unsigned ties = __ballot_sync(kAllLanes, candidate.distance2 == bound_);
      const bool kept =
          candidate.distance2 < bound_ || (candidate.distance2 == bound_ && count_before(ties) < ties_wanted);
      append(kept, candidate);
      if (kept) furthest = fmaxf(furthest, candidate.distance2);
      ties_wanted -= __popc(ties);
    }
    __syncwarp();  // the pool is settled before anything is appended
    bound_ = over_warp(furthest, Larger{});
    limit_ = 2 * k_;
  }

  Candidate* pool_;
  int k_;
  int count_ = 0;
  int limit_;  // at first k, to have a bound as early as possible
  float bound_;
};

/// A subtree that a warp has yet to search.
struct alignas(16) Subtree {
  int link;
  int first;
  int count;
  float distance2;
};

/// Like walk(), but a small subtree is read straight through, 32 points at a time. `stack` is the warp's own, with room
/// for kDeepestTree.
template <class Collector>
__device__ void walk_as_warp(const Tree& tree, float3 query, Subtree* stack, Collector& collector) {
  constexpr int kLargestScanned = 2 * kWarpSize;
  const int lane = lane_number();
  Subtree at{__ldg(tree.root), 0, tree.count, 0};
  for (int height = 0;;) {
    if (at.distance2 < collector.bound()) {
      if (at.count > kLargestScanned) {
        const Branch left = load(tree.nodes[at.link].side[0]);
        const Branch right = load(tree.nodes[at.link].side[1]);
        const Subtree to_left{left.link, at.first, left.count, distance2_to(left, query)};
        const Subtree to_right{right.link, at.first + left.count, right.count, distance2_to(right, query)};
        const bool right_first = to_right.distance2 < to_left.distance2;
        __syncwarp();  // every lane has read the entry that this replaces
        if (lane == 0) stack[height] = right_first ? to_left : to_right;
        ++height;
        at = right_first ? to_right : to_left;
        continue;
      }
      for (int i = lane; i - lane < at.count; i += kWarpSize) {
        const int slot = at.first + i;
        collector.offer({i < at.count ? distance2_to(load(tree.points[slot]), query) : INFINITY, slot});
      }
    }
    if (height == 0) return;
    __syncwarp();  // lane 0's entries can be read
    at = stack[--height];
  }
}

}  // namespace apod::tuned
