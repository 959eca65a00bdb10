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

/// A lane's part of one piece of a row. Channels end up in an order of their own, which is the same for both factors.
struct FloatPiece {
  static constexpr int kValues = 8;
  float values[kValues];

  __device__ static unsigned channel_of(int piece, int value) {
    return (piece * kValues + value) / 4 * 4 * kWarpSize + 4 * lane_number() + value % 4;
  }

  /// The address of the rows and their length are multiples of four floats. Past a row's end, its last four repeat.
  __device__ __forceinline__ static FloatPiece of(int piece, const float* rows, unsigned row, unsigned channels) {
    FloatPiece floats;
#pragma unroll
    for (int i = 0; i < kValues; i += 4) {
      const unsigned place = row * (channels / 4) + min(channel_of(piece, i), channels - 4) / 4;
      float* four = floats.values + i;
      asm volatile("ld.global.L1::no_allocate.v4.f32 {%0, %1, %2, %3}, [%4];"  // each value is read once
                   : "=f"(four[0]), "=f"(four[1]), "=f"(four[2]), "=f"(four[3])
                   : "l"(reinterpret_cast<const float4*>(rows) + place));
    }
    return floats;
  }

  __device__ __forceinline__ void clear_from(int piece, unsigned channel) {
#pragma unroll
    for (int i = 0; i < kValues; ++i) values[i] = channel_of(piece, i) < channel ? values[i] : 0;
  }

  __device__ __forceinline__ uint4 rounded(float factor) const { return dgcnn::to_word(values, factor); }

  /// The largest magnitude among this lane's values and `other`. NaN is passed over, and reaches the sums by itself.
  __device__ __forceinline__ float largest(float other) const {
#pragma unroll
    for (const float value : values) other = fmaxf(other, fabsf(value));
    return other;
  }
};

/// The magnitude_bits() of the largest of a warp's values.
__device__ inline unsigned reach_of_warp(float largest) {
  return __reduce_max_sync(kAllLanes, dgcnn::magnitude_bits(largest));
}

/// The same number, worked out here and now. Left alone, nvcc moves work out of loops, and spills what that needs.
__device__ __forceinline__ unsigned opaque(unsigned number) {
  asm volatile("" : "+r"(number));
  return number;
}

/// A lane's places in some rows of a factor whose slices have `kRows` rows each.
/// `first_row` is a multiple of 8.
template <int kRows>
class RoundedRows {
 public:
  __device__ __forceinline__ RoundedRows(uint4* factor, unsigned first_row)
      : factor_(factor),
        own_(opaque((lane_number() / kSliceWords * kRows + first_row) * kSliceWords + lane_number() % kSliceWords)) {}

  __device__ __forceinline__ void store(int piece, int row, uint4 word) const {
    factor_[piece * kPieceSlices * kRows * kSliceWords + swizzled(row, own_)] = word;
  }

 private:
  uint4* factor_;
  unsigned own_;
};

}  // namespace apod::tuned::hopper
