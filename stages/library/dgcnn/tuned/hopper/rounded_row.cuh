/// @file
/// A warp rounds one row of up to 512 floats to halves. It finds a scale for the row itself, so that is read only once.
#pragma once

#include <math_constants.h>

#include "stages/library/dgcnn/tuned/fragments.cuh"
#include "stages/library/dgcnn/tuned/hopper/warpgroup.cuh"

namespace apod::tuned::hopper {

constexpr int kLaneWords = 2;
constexpr int kWordSlices = dgcnn::kLanes / kSliceWords;  // the slices of 64 channels that a word in each lane fills
constexpr int kSlices = kLaneWords * kWordSlices;
constexpr int kMostChannels = kSlices * kSliceWords * 8;

/// A lane's part of a row. Channels end up in an order of their own, which is the same for both factors.
struct FloatRow {
  float values[kLaneWords * 8];

  /// The row's address and length are multiples of four floats. Channels past its end are 0.
  __device__ __forceinline__ void load(const float* row, int channels) {
#pragma unroll
    for (int i = 0; i < kLaneWords * 8; i += 4) {
      const int channel = i * dgcnn::kLanes + 4 * dgcnn::lane_id();
      const float4 four = channel < channels ? __ldcg(reinterpret_cast<const float4*>(row + channel)) : float4{};
      values[i] = four.x, values[i + 1] = four.y, values[i + 2] = four.z, values[i + 3] = four.w;
    }
  }
};

/// The power of two that fits some values into half precision.
struct Scale {
  static constexpr unsigned kLeast = 16;
  unsigned exponent;  ///< Of the largest value, biased by 127 as a float holds it.

  __device__ float factor() const { return __uint_as_float((253 + dgcnn::kPackedExponent - exponent) << 23); }
  /// Brings the halves back to size. NaN if a value is infinite.
  __device__ float unit() const {
    return exponent == 255 ? CUDART_NAN_F : __uint_as_float((exponent + 1 - dgcnn::kPackedExponent) << 23);
  }
};

struct RoundedRow {
  uint4 words[kLaneWords];

  /// Returns the scale that it used.
  __device__ __forceinline__ Scale round(const FloatRow& row) {
    float largest = 0;
#pragma unroll
    for (const float value : row.values) largest = fmaxf(largest, fabsf(value));
    const Scale scale{max(__reduce_max_sync(dgcnn::kAllLanes, __float_as_uint(largest)) >> 23, Scale::kLeast)};
#pragma unroll
    for (int i = 0; i < kLaneWords; ++i) words[i] = dgcnn::to_word(row.values + 8 * i, scale.factor());
    return scale;
  }

  /// Changes over to a scale that suits larger values too. Rows under 2^-24 of those become 0.
  __device__ __forceinline__ void rescale(Scale own, Scale common) {
    const __half2 factor = __float2half2_rn(__uint_as_float((127 - min(common.exponent - own.exponent, 127)) << 23));
    const auto shrink = [&](unsigned& bits) {
      const __half2_raw halves = __hmul2(dgcnn::as_halves(bits), factor);
      bits = halves.x | unsigned{halves.y} << 16;
    };
#pragma unroll
    for (uint4& word : words) shrink(word.x), shrink(word.y), shrink(word.z), shrink(word.w);
  }

  /// As one row of a factor whose slices have `kRows` rows each.
  template <int kRows>
  __device__ __forceinline__ void store(uint4* factor, int row) const {
#pragma unroll
    for (int i = 0; i < kLaneWords; ++i) {
      const int slice = i * kWordSlices + dgcnn::lane_id() / kSliceWords;
      factor[slice * kRows * kSliceWords + swizzled(row, dgcnn::lane_id() % kSliceWords)] = words[i];
    }
  }
};

}  // namespace apod::tuned::hopper
