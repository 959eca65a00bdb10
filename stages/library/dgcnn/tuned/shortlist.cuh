/// @file
/// The candidates that may yet be among the k nearest, for the 32 queries of one warp.
///
/// A quad of lanes shares four queries, one from each tile. Each lane has a list of its own for each, so that taking a
/// candidate in needs no vote and no branch. To settle the lists, each lane instead takes one whole query.
#pragma once

#include <math_constants.h>

#include <cfloat>
#include <climits>

#include "stages/library/dgcnn/tuned/scorer.cuh"

namespace apod::tuned::dgcnn {

struct __align__(8) Candidate {
  float score;
  int index;
};

/// The places in a lane's list: its share of k, about as many more as chance may bring, and one step's scores.
__host__ __device__ constexpr int shortlist_room(int k) { return (k + kQuadLanes - 1) / kQuadLanes + 7 + kLaneScores; }

/// A warp's lists are interleaved, so that a place in all of them is this many candidates.
constexpr int kListStride = kStepTiles * kWarpSize;

/// The four lists of one query, as one lane sees them.
class QueryLists {
 public:
  /// `counts` has a byte for each list. No score is above `top`.
  __device__ QueryLists(Candidate* first, unsigned counts, float top)
      : first_(first), starts_(counts * 0x01010100), total_(counts * 0x01010101 >> 24), top_(top) {}

  /// Deals out the best k afresh, best first. Returns how many there were.
  __device__ __forceinline__ int keep_best(int k) {
    Candidate kept[kMaxGraphNeighbours];
    const int count = min(k, total_);
    unsigned floor = 0;
#pragma unroll 1
    for (int found = 0; found < count; found += kBatch) {
      unsigned keys[kBatch];
      find_least_keys(floor, keys);
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        if (found + i < count) kept[found + i] = at(keys[i] % kSlots);
      }
      floor = keys[kBatch - 1] + 1;
    }
#pragma unroll 4
    for (int rank = 0; rank < count; ++rank) at(rank) = kept[rank];
    return count;
  }

  __device__ Candidate& at(unsigned slot) const { return first_[slot / kQuadLanes * kListStride + slot % kQuadLanes]; }

 private:
  static constexpr int kBatch = 20;
  static constexpr unsigned kSlots = 128;
  static_assert(kQuadLanes * shortlist_room(kMaxGraphNeighbours) <= kSlots);

  // Half the squared distance of the n-th candidate, to 17 bits, and then its slot. The nearer has the lesser key.
  __device__ __forceinline__ unsigned key_of(unsigned n) const {
    const unsigned list = (n >= (starts_ >> 8 & 255)) + (n >= (starts_ >> 16 & 255)) + (n >= starts_ >> 24);
    const unsigned slot = (n - (starts_ >> 8 * list & 255)) * kQuadLanes + list;
    return __float_as_uint(top_ - at(slot).score) / kSlots * kSlots + slot;
  }

  // An insertion sort with no branch, which therefore stays in registers.
  __device__ __forceinline__ void find_least_keys(unsigned floor, unsigned (&keys)[kBatch]) const {
#pragma unroll
    for (unsigned& key : keys) key = UINT_MAX;
    unsigned next = key_of(0);
#pragma unroll 1
    for (int n = 1; n <= total_; ++n) {
      const unsigned key = next < floor ? UINT_MAX : next;
      next = key_of(min(n, total_ - 1));
#pragma unroll
      for (int i = kBatch - 1; i > 0; --i) keys[i] = min(keys[i], max(keys[i - 1], key));
      keys[0] = min(keys[0], key);
    }
  }

  Candidate* first_;
  unsigned starts_;
  int total_;
  float top_;
};

/// What is known of a query's scores: the best one, and one that at least k reach.
struct ScoreBounds {
  float top;
  float bar;
};

/// The whole warp calls each function together.
class Shortlists {
 public:
  /// `memory` is the whole block's.
  __device__ __forceinline__ Shortlists(Candidate* memory, int k, const ScoreBounds (&bounds)[kStepTiles])
      : memory_(reinterpret_cast<char*>(memory)),
        start_((threadIdx.x / kWarpSize * shortlist_room(k) * kListStride + lane_number()) * sizeof(Candidate)),
        k_(k) {
#pragma unroll
    for (int tile = 0; tile < kStepTiles; ++tile) {
      ends_[tile] = end_of(0);
      bars_[tile] = bounds[tile].bar;
      if (tile == place_in_quad()) top_ = bounds[tile].top;
    }
  }

  /// Takes in those of a step's scores that reach their bars. This lane's first is that of point `first`.
  /// Even a store that no lane makes takes its turn, so one serves the better of two scores. Both seldom reach the bar.
  __device__ __forceinline__ void collect(const StepScores& scores, int first) {
    bool both[kStepTiles] = {};
#pragma unroll
    for (int i = 0; i < kLaneScores; i += 2) {
#pragma unroll
      for (int tile = 0; tile < kStepTiles; ++tile) {
        const float a = scores[tile][i];
        const float b = scores[tile][i + 1];
        offer(tile, {fmaxf(a, b), first + i + is_negative(a - b)});
        both[tile] |= fminf(a, b) >= bars_[tile];
      }
    }
#pragma unroll
    for (int tile = 0; tile < kStepTiles; ++tile) {
      if (!__any_sync(kAllLanes, both[tile])) continue;
#pragma unroll
      for (int i = 0; i < kLaneScores; i += 2) {
        const float a = scores[tile][i];
        const float b = scores[tile][i + 1];
        offer(tile, {fminf(a, b), first + i + 1 - is_negative(a - b)});
      }
    }
  }

  /// Whether these scores would overfill a list. That is rare unless k is large or many points are equal.
  __device__ __forceinline__ bool lack_room_for(const StepScores& scores) const {
    const unsigned limit = end_of(shortlist_room(k_));
    const unsigned longest = max(max(ends_[0], ends_[1]), max(ends_[2], ends_[3]));
    if (!__any_sync(kAllLanes, longest + kLaneScores * kStrideBytes > limit)) return false;
    bool full = false;
#pragma unroll
    for (int tile = 0; tile < kStepTiles; ++tile) {
      unsigned end = ends_[tile];
#pragma unroll
      for (const float score : scores[tile]) end += score >= bars_[tile] ? kStrideBytes : 0;
      full |= end > limit;
    }
    return __any_sync(kAllLanes, full);
  }

  /// Cuts each query's lists down to its best k, and raises its bar above them.
  __device__ __forceinline__ void settle() {
    const int place = place_in_quad();
    unsigned own_counts = 0;
#pragma unroll
    for (int tile = 0; tile < kStepTiles; ++tile) own_counts |= (ends_[tile] - end_of(0)) / kStrideBytes << 8 * tile;
    unsigned counts = 0;
#pragma unroll
    for (int lane = 0; lane < kQuadLanes; ++lane)
      counts |= (from_quad(own_counts, lane) >> 8 * place & 255) << 8 * lane;

    __syncwarp();  // the lists are written
    QueryLists lists(own() - place + place * kWarpSize, counts, top_);
    const int kept = lists.keep_best(k_);
    const float bar = kept == k_ ? nextafterf(lists.at(kept - 1).score, CUDART_INF_F) : -FLT_MAX;
    __syncwarp();  // they are written again
#pragma unroll
    for (int tile = 0; tile < kStepTiles; ++tile) {
      ends_[tile] = end_of((from_quad(kept, tile) + kQuadLanes - 1 - place) / kQuadLanes);
      bars_[tile] = fmaxf(bars_[tile], from_quad(bar, tile));
    }
  }

  /// A quad writes the settled neighbours of its query in a tile.
  __device__ __forceinline__ void write(int tile, int* neighbours) const {
    const Candidate* list = own() + tile * kWarpSize;
#pragma unroll 1
    for (int rank = place_in_quad(); rank < k_; rank += kQuadLanes, list += kListStride) neighbours[rank] = list->index;
  }

 private:
  static constexpr unsigned kStrideBytes = kListStride * sizeof(Candidate);

  __device__ static int is_negative(float value) { return __float_as_uint(value) >> 31; }

  __device__ __forceinline__ void offer(int tile, Candidate candidate) {
    if (candidate.score >= bars_[tile]) {
      *reinterpret_cast<Candidate*>(memory_ + ends_[tile] + tile * kWarpSize * sizeof(Candidate)) = candidate;
      ends_[tile] += kStrideBytes;
    }
  }

  __device__ Candidate* own() const { return reinterpret_cast<Candidate*>(memory_ + start_); }
  __device__ unsigned end_of(int count) const { return start_ + count * kStrideBytes; }
  __device__ static int place_in_quad() { return lane_number() % kQuadLanes; }

  template <class T>
  __device__ static T from_quad(T value, int place) {
    return __shfl_sync(kAllLanes, value, place, kQuadLanes);
  }

  char* memory_;
  unsigned start_;  // like ends_, in bytes, so that a store needs no arithmetic
  unsigned ends_[kStepTiles];
  float bars_[kStepTiles];
  float top_ = 0;
  int k_;
};

}  // namespace apod::tuned::dgcnn
