/// @file
/// How one warp sums its partition of a segmented reduction.
///
/// Lay the work out as a path: segment 0's terms, a step to write its result, segment 1's terms, and so on. Segment k
/// then runs from step offsets[k] + k to step offsets[k + 1] + k. Equal partitions of that path are equal work, even
/// among millions of empty segments. This is the merge path of Merrill and Garland's sparse matrix product (SC 2016).
#pragma once

#include "stages/library/reductions/tuned/lane_sums.cuh"

namespace apod::tuned::reduction {

/// The terms begin .. end - 1.
struct Span {
  unsigned begin;
  unsigned end;
};

/// The part of a segment that lies in a partition.
struct Piece {
  unsigned begin;
  unsigned end;
  bool present;   ///< If not, the segment lies wholly past the partition.
  bool starts;    ///< The segment has nothing in an earlier partition,
  bool finishes;  ///< or in a later one.
};

/// The steps first .. last - 1 of the path.
struct Partition {
  const int* offsets;
  unsigned segments;
  unsigned first;
  unsigned last;

  /// The segment that the partition starts in. The lanes probe 32 places at once: five rounds search 2^25 segments.
  __device__ unsigned first_segment(unsigned lane) const {
    unsigned low = 0;
    for (unsigned candidates = segments; candidates > 1;) {
      const unsigned stride = (candidates + kWarpSize - 1) / kWarpSize;
      const unsigned probe = low + lane * stride;
      const bool started = lane * stride < candidates && offsets[probe] + probe <= first;
      const unsigned skipped = (__popc(__ballot_sync(kAllLanes, started) | 1) - 1) * stride;
      low += skipped;
      candidates = min(stride, candidates - skipped);
    }
    return low;
  }

  /// A segment's two offsets. Past the last segment, both are the last offset.
  __device__ uint2 bounds(unsigned segment) const {
    return make_uint2(offsets[min(segment, segments)], offsets[min(segment + 1, segments)]);
  }

  __device__ Piece piece(unsigned segment, uint2 bounds) const {
    const bool starts = bounds.x + segment >= first;
    const bool finishes = bounds.y + segment < last;
    return {starts ? bounds.x : first - segment, finishes ? bounds.y : last - segment,
            segment < segments && bounds.x + segment < last, starts, finishes};
  }
};

/// A lane's place in a round, in which the warp sums the next few pieces side by side.
struct Slot {
  unsigned pieces;  ///< In the whole round.
  unsigned piece;   ///< Which of them is this lane's. A lane that is left over has `pieces` here.
  unsigned rank;    ///< Among the lanes of that piece,
  unsigned width;   ///< of which there are this many.
};

/// Lane j holds the j-th next piece. Each gets a lane for every kTermsPerLane terms, for as long as the lanes last, so
/// that none waits long for another. A piece that would be alone gets them all.
template <unsigned kTermsPerLane>
__device__ Slot find_slot(const Piece& held, unsigned lane) {
  const unsigned wanted =
      held.present ? max((held.end - held.begin + kTermsPerLane - 1) / kTermsPerLane, 1u) : kWarpSize + 1;
  if (__all_sync(kAllLanes, wanted == 1)) return {kWarpSize, lane, 0, 1};

  unsigned wanted_so_far = wanted;
#pragma unroll
  for (unsigned distance = 1; distance < kWarpSize; distance *= 2) {
    const unsigned earlier = __shfl_up_sync(kAllLanes, wanted_so_far, distance);
    if (lane >= distance) wanted_so_far += earlier;
  }
  const unsigned pieces = __popc(__ballot_sync(kAllLanes, wanted_so_far <= kWarpSize));
  if (pieces <= 1) return {1, 0, lane, kWarpSize};

  unsigned piece = 0;
#pragma unroll
  for (unsigned step = kWarpSize / 2; step > 0; step /= 2) {
    if (__shfl_sync(kAllLanes, wanted_so_far, piece + step - 1) <= lane) piece += step;
  }
  const unsigned width = __shfl_sync(kAllLanes, wanted, piece);
  const unsigned rank = lane - __shfl_sync(kAllLanes, wanted_so_far - wanted, piece);
  return {pieces, piece, rank, piece < pieces ? width : 1};
}

/// Gives the first lane of each piece the total of its lanes. The whole warp must call it.
template <class Sum>
__device__ Sum sum_over_piece(Sum sum, const Slot& slot) {
#pragma unroll 1
  for (unsigned distance = 1; __any_sync(kAllLanes, distance < slot.width); distance *= 2) {
#pragma unroll
    for (auto& value : sum.value) {
      const auto later = __shfl_down_sync(kAllLanes, value, distance);
      if (slot.rank + distance < slot.width) value += later;
    }
  }
  return sum;
}

/// A segment that began in an earlier partition and ends in this one.
struct alignas(16) Crossing {
  int segment;  ///< Or -1 if there is none.
  int size;
  unsigned first_step;
};

/// What a partition leaves for the segments that cross its two ends.
template <class Sum>
struct Carries {
  Sum* open;         ///< By partition: its piece of the segment that goes on past it.
  Sum* closing;      ///< By partition: its piece of a segment that began earlier and ends here.
  Crossing* closed;  ///< By partition: which segment that is.
};

/// Finishes every segment that lies wholly in the partition, and leaves the other two pieces in `carries`.
template <class Terms>
__device__ void reduce_partition(const Terms& terms, const Partition& partition, unsigned index,
                                 const Carries<typename Terms::Sum>& carries) {
  const unsigned lane = threadIdx.x % kWarpSize;
  unsigned next = partition.first_segment(lane);
  const uint2 bounds = partition.bounds(next + lane);
  Piece ahead = partition.piece(next + lane, bounds);
  if (lane == 0) {
    carries.closed[index] = {!ahead.starts && ahead.finishes ? static_cast<int>(next) : -1,
                             static_cast<int>(bounds.y - bounds.x), bounds.x + next};
  }

  while (__any_sync(kAllLanes, ahead.present)) {
    const Slot slot = find_slot<Terms::kTermsPerLane>(ahead, lane);
    const uint2 later =
        partition.bounds(next + slot.pieces + lane);  // asked for now, so that it arrives with the terms

    const bool has_slot = slot.piece < slot.pieces;
    const unsigned begin = __shfl_sync(kAllLanes, ahead.begin, slot.piece);
    const unsigned piece_end = __shfl_sync(kAllLanes, ahead.end, slot.piece);
    const unsigned end = has_slot ? piece_end : 0;
    typename Terms::Sum sum{};
    if constexpr (requires { &Terms::sum_round; }) {
      const Span round{__shfl_sync(kAllLanes, ahead.begin, 0), __shfl_sync(kAllLanes, ahead.end, slot.pieces - 1)};
      sum = terms.sum_round(round, {begin, end}, slot);
    } else if (end > begin) {
      sum = sum_strided(terms, begin, end, slot.rank, slot.width, slot.piece);
    }
    sum = sum_over_piece(sum, slot);

    const bool starts = __ballot_sync(kAllLanes, ahead.starts) >> slot.piece & 1;
    const bool finishes = __ballot_sync(kAllLanes, ahead.finishes) >> slot.piece & 1;
    if (slot.rank == 0 && has_slot) {
      if (starts && finishes) {
        terms.finish(next + slot.piece, sum, end - begin);
      } else {
        (finishes ? carries.closing : carries.open)[index] = sum;
      }
    }
    next += slot.pieces;
    ahead = partition.piece(next + lane, later);
  }
}

}  // namespace apod::tuned::reduction
