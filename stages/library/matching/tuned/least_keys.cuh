/// @file
/// A warp keeps the few hundred least of the keys that its lanes offer.
#pragma once

#include <cstdint>

#include "stages/library/spatial/tuned/warp.cuh"

namespace apod::tuned {

/// A key's high half is a float that is not negative, its *distance*, so that keys sort by it. No two keys may be
/// equal. Every lane has a copy of this object, and the whole warp must call each function.
class LeastKeys {
 public:
  using Key = std::uint64_t;
  static constexpr int kCapacity = 768;
  static constexpr int kBins = 256;

  /// In shared memory.
  struct Room {
    Key keys[kCapacity];
    Key binned[kCapacity];
    int bin_ends[kBins];
  };

  __device__ static Key key_of(float distance, unsigned rest) { return Key{__float_as_uint(distance)} << 32 | rest; }
  __device__ static float distance_in(Key key) { return __uint_as_float(key >> 32); }

  /// It will keep the least `keep` of the keys whose distance is under `bound`.
  __device__ LeastKeys(Room& room, int keep, float bound) : room_(&room), keep_(keep), bound_(key_of(bound, 0)) {}

  __device__ int count() const { return count_; }
  /// No key of a larger distance is wanted.
  __device__ float bound() const { return distance_in(bound_); }

  /// There must be space for a key from each lane.
  __device__ void offer(Key key) {
    const unsigned wanted = __ballot_sync(kAllLanes, key < bound_);
    if (key < bound_) room_->keys[count_ + count_before(wanted)] = key;
    count_ += __popc(wanted);
  }

  /// If there are enough keys, leaves the least in the room, in order, and tightens the bound.
  ///
  /// Distances are spread about evenly, so bins all but sort them. A key is then compared with its own bin alone.
  __device__ void cut() {
    if (count_ < keep_ || count_ == sorted_) return;
    __syncwarp();  // the keys are written
    const Bins bins = fill_bins();
    for (int i = lane_number(); i < count_; i += kWarpSize) {
      const Key key = room_->binned[i];
      const int bin = bins.of(key);
      const int begin = bin > 0 ? room_->bin_ends[bin - 1] : 0;
      if (begin >= keep_) break;
      int rank = begin;
      for (int other = begin; other < room_->bin_ends[bin]; ++other) rank += room_->binned[other] < key ? 1 : 0;
      if (rank < keep_) room_->keys[rank] = key;
    }
    __syncwarp();  // the keys are in order
    count_ = sorted_ = keep_;
    bound_ = room_->keys[keep_ - 1];
  }

 private:
  struct Bins {
    float least;
    float scale;

    // If all distances are the same, this is the lesser of NaN and the last bin, which is the last bin.
    __device__ int of(Key key) const { return static_cast<int>(fminf((distance_in(key) - least) * scale, kBins - 1)); }
  };

  // A counting sort, from `keys` to `binned`.
  __device__ Bins fill_bins() {
    constexpr int kBinsOfLane = kBins / kWarpSize;
    float least = bound();
    for (int i = lane_number(); i < count_; i += kWarpSize) least = fminf(least, distance_in(room_->keys[i]));
    least = -over_warp(-least, Larger{});
    const Bins bins{least, kBins / (bound() - least)};

    int* ends = room_->bin_ends;
    for (int bin = lane_number(); bin < kBins; bin += kWarpSize) ends[bin] = 0;
    __syncwarp();  // the counts are cleared
    for (int i = lane_number(); i < count_; i += kWarpSize) atomicAdd(ends + bins.of(room_->keys[i]), 1);
    __syncwarp();  // the counts are complete

    int* own = ends + kBinsOfLane * lane_number();
    int in_own = 0;
    for (int bin = 0; bin < kBinsOfLane; ++bin) in_own += own[bin];
    int start = sum_before(in_own);
    for (int bin = 0; bin < kBinsOfLane; ++bin) {
      const int count = own[bin];
      own[bin] = start;
      start += count;
    }
    __syncwarp();  // each bin knows its start, which becomes its end as it fills
    for (int i = lane_number(); i < count_; i += kWarpSize) {
      room_->binned[atomicAdd(ends + bins.of(room_->keys[i]), 1)] = room_->keys[i];
    }
    __syncwarp();  // the bins are full
    return bins;
  }

  Room* room_;
  int keep_;
  Key bound_;
  int count_ = 0;
  int sorted_ = 0;
};

}  // namespace apod::tuned
