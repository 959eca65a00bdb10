/// @file
/// A warp rounds one row of up to 512 floats to halves.
#pragma once

#include "stages/library/dgcnn/tuned/fragments.cuh"
#include "stages/library/dgcnn/tuned/hopper/warpgroup.cuh"
#include "stages/library/dgcnn/tuned/scale.cuh"

namespace apod::tuned::hopper {

using dgcnn::Scale;

/// A row is cut into pieces, and each lane has one word of each.
constexpr int kPieces = 2;
constexpr int kPieceSlices = kWarpSize / kSliceWords;  ///< Of 64 channels each.
constexpr int kMostChannels = kPieces * kWarpSize * 8;

/// A lane's part of a row. Channels end up in an order of their own, which is the same for both factors.
struct FloatRow {
  static constexpr int kValues = kPieces * 8;
  float values[kValues];

  __device__ static unsigned channel_of(int value) { return value / 4 * 4 * kWarpSize + 4 * lane_number() + value % 4; }

  /// The row's address and length are multiples of four floats. Past its end, the last four repeat.
  __device__ __forceinline__ void load(const float* row, unsigned channels) {
#pragma unroll
    for (int i = 0; i < kValues; i += 4) {
      const float4 four = __ldcg(reinterpret_cast<const float4*>(row) + min(channel_of(i), channels - 4) / 4);
      values[i] = four.x, values[i + 1] = four.y, values[i + 2] = four.z, values[i + 3] = four.w;
    }
  }

  __device__ __forceinline__ void clear_from(unsigned channel) {
#pragma unroll
    for (int i = 0; i < kValues; ++i) values[i] = channel_of(i) < channel ? values[i] : 0;
  }

  /// The largest magnitude among this lane's values and `other`. NaN is passed over, and reaches the sums by itself.
  __device__ __forceinline__ float largest(float other = 0) const {
#pragma unroll
    for (const float value : values) other = fmaxf(other, fabsf(value));
    return other;
  }
};

/// The magnitude_bits() of the largest of a warp's values.
__device__ inline unsigned reach_of_warp(float largest) {
  return __reduce_max_sync(kAllLanes, dgcnn::magnitude_bits(largest));
}

struct RoundedRow {
  uint4 words[kPieces];

  __device__ __forceinline__ static RoundedRow of(const FloatRow& row, float factor) {
    return {{dgcnn::to_word(row.values, factor), dgcnn::to_word(row.values + 8, factor)}};
  }

  /// Stores a piece in one row of a factor whose slices have `kRows` rows each.
  template <int kRows>
  __device__ __forceinline__ void store(int piece, uint4* factor, int row) const {
    const int slice = piece * kPieceSlices + lane_number() / kSliceWords;
    factor[slice * kRows * kSliceWords + swizzled(row, lane_number() % kSliceWords)] = words[piece];
  }
};

}  // namespace apod::tuned::hopper
