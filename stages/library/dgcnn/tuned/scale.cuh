/// @file
/// The power of two that fits some values into half precision. Scaling by it rounds nothing.
#pragma once

#include <math_constants.h>

namespace apod::tuned::dgcnn {

/// Packed features, and the sum of the magnitudes of a packed row of weights, stay below 2 to this power.
constexpr int kPackedExponent = 14;

/// As integers, magnitudes keep their order and NaN is the largest, so a maximum cannot lose it.
__device__ inline unsigned magnitude_bits(float value) { return __float_as_uint(fabsf(value)); }

class Scale {
 public:
  /// For values up to one whose magnitude_bits() are given.
  __device__ static Scale fitting(unsigned reach) { return Scale(max(reach >> kFractionBits, kLeastExponent)); }

  /// For values that reach up to 16 times further than a sample of them does.
  __device__ static Scale guessed(unsigned sample_reach) {
    return Scale(min(fitting(sample_reach).exponent_ + kHeadroomBits, kNotFinite - 1));
  }

  __device__ bool holds(unsigned reach) const { return reach >> kFractionBits <= exponent_; }
  __device__ bool is_finite() const { return exponent_ < kNotFinite; }

  __device__ float factor() const { return __uint_as_float((253 + kPackedExponent - exponent_) << kFractionBits); }
  /// Brings the halves back to size. NaN if a value is not finite.
  __device__ float unit() const {
    return is_finite() ? __uint_as_float((exponent_ + 1 - kPackedExponent) << kFractionBits) : CUDART_NAN_F;
  }

 private:
  static constexpr unsigned kFractionBits = 23;
  static constexpr unsigned kHeadroomBits = 4;
  static constexpr unsigned kLeastExponent = 16;  // which keeps the factor finite
  static constexpr unsigned kNotFinite = 255;

  __device__ explicit Scale(unsigned exponent) : exponent_(exponent) {}

  unsigned exponent_;  // of the largest value, biased by 127 as a float holds it
};

}  // namespace apod::tuned::dgcnn
