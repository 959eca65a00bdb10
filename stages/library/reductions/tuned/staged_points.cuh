/// @file
/// Sums of points by way of shared memory.
///
/// Lanes that each read a small object from global memory touch a dozen cache lines a request, and each line many
/// times. So the warp first copies its round's points as whole lines, and the lanes pick theirs out of the copy.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <apod/points.hpp>
#include <cstdint>

#include "stages/library/reductions/tuned/merge_path.cuh"

namespace apod::tuned::reduction {

/// Starts to copy 16 bytes that will not be read again. The L2 cache drops them first, and so keeps the results until
/// their lines are full.
__device__ inline void copy_quad_once(float* shared, const float* global) {
#if __CUDA_ARCH__ >= 800
  std::uint64_t policy;
  asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;" ::"r"(address), "l"(global), "l"(policy)
               : "memory");
#else
  __pipeline_memcpy_async(shared, global, sizeof(float4));
#endif
}

/// A warp's copy of up to kPoints consecutive points.
class StagedPoints {
 public:
  static constexpr unsigned kPointsPerLane = 16;
  static constexpr unsigned kPoints = kPointsPerLane * kWarpSize;
  static constexpr unsigned kLineFloats = 32;
  static constexpr unsigned kAxisFloats = kPoints + kLineFloats;
  using Room = float[3 * kAxisFloats];

  /// The whole warp must call it, with a room of its own that is aligned as a cache line.
  /// With `drop_first`, it copies as copy_quad_once does.
  __device__ StagedPoints(Points points, Span span, Room& room, bool drop_first) : room_(room), first_(span.begin) {
    constexpr unsigned kQuad = 4;
    const unsigned lane = threadIdx.x % kWarpSize;
    const float* axes[] = {points.x, points.y, points.z};
    const unsigned phase = phase_of(points.x);
    const bool aligned_alike = ((phase ^ phase_of(points.y)) | (phase ^ phase_of(points.z))) % kQuad == 0;
    const bool by_quads = aligned_alike && span.begin >= kLineFloats && span.end + kQuad <= points.count;
    // Eight lanes take one cache line. A copy that straddles lines instead is a tenth slower.
    const unsigned lead = by_quads ? (phase + span.begin) % kLineFloats : 0;
    first_ -= lead;
    zero_ = lead < kQuad ? kAxisFloats - 1 : 0;

    __syncwarp();  // every lane is done with the last copy
    if (lane < 3) room[lane * kAxisFloats + zero_] = 0;
    if (by_quads) {
#pragma unroll 1
      for (unsigned i = lane * kQuad; i < span.end - first_; i += kWarpSize * kQuad) {
        if (i + kQuad <= lead) continue;
#pragma unroll
        for (int axis = 0; axis < 3; ++axis) {
          float* to = room + axis * kAxisFloats + i;
          const float* from = axes[axis] + (first_ + i);
          drop_first ? copy_quad_once(to, from) : __pipeline_memcpy_async(to, from, sizeof(float4));
        }
      }
    } else {
#pragma unroll 1
      for (unsigned i = lane; i < span.end - first_; i += kWarpSize) {
#pragma unroll
        for (int axis = 0; axis < 3; ++axis)
          __pipeline_memcpy_async(room + axis * kAxisFloats + i, axes[axis] + (first_ + i), sizeof(float));
      }
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncwarp();  // every lane's part has arrived
  }

  /// Adds this lane's share of a span that lies in the copy. Each piece starts at another turn, or objects of 16 or 32
  /// points would all meet in the same banks.
  __device__ void add(Sums<double, 3>& sum, Span span, const Slot& slot) const {
#pragma unroll
    for (unsigned turn = 0; turn < kPointsPerLane; ++turn) {
      const unsigned i = span.begin - first_ + slot.rank + (turn + slot.piece) % kPointsPerLane * slot.width;
      const float* x = room_ + (i < span.end - first_ ? i : zero_);
      sum += {{x[0], x[kAxisFloats], x[2 * kAxisFloats]}};
    }
  }

 private:
  __device__ static unsigned phase_of(const float* address) {
    return static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(address)) / sizeof(float);
  }

  const float* room_;
  unsigned first_;  // the point that room_[0] stands for
  unsigned zero_;   // a place that the copy leaves free, for lanes that have run out of points
};

/// This lane's share of its `piece` of a `round`, in a block of kThreads. The whole warp must call it.
template <int kThreads, bool kDropFirst>
__device__ Sums<double, 3> sum_staged(Points points, Span round, Span piece, const Slot& slot) {
  __shared__ __align__(128) StagedPoints::Room rooms[kThreads / kWarpSize];
  // After a shuffle, the compiler keeps the address rather than work it out again for every use.
  StagedPoints::Room& room = rooms[__shfl_sync(kAllLanes, threadIdx.x / kWarpSize, 0)];
  Sums<double, 3> sum{};
  for (unsigned first = round.begin; first < round.end; first += StagedPoints::kPoints) {
    const unsigned last = min(first + StagedPoints::kPoints, round.end);
    const StagedPoints staged(points, {first, last}, room, kDropFirst);
    staged.add(sum, {max(piece.begin, first), max(min(piece.end, last), first)}, slot);
  }
  return sum;
}

}  // namespace apod::tuned::reduction
