/// @file
/// Pools the wide layer's values while they are still in registers.
#pragma once

#include <cmath>

#include "stages/library/dgcnn/tuned/fragments.cuh"

namespace apod::tuned::dgcnn {

/// Pools leaky(unit * product + shift), for a unit that is not negative. That keeps the order of the products, and is
/// a mix of a line and the same line cut off at 0, so all but the cut can wait until the end. No multiply-add is left
/// in the loop, where it would keep the Tensor Cores from their registers.
class Pool {
 public:
  __device__ __forceinline__ Pool(float unit, float shift) : unit_(unit), shift_(shift) {
    cut_ = __fdividef(-shift, unit);
  }

  __device__ __forceinline__ void add(float product) {
    largest_ = fmaxf(largest_, product);
    total_ += product;
    total_from_cut_ += fmaxf(product, cut_);
    ++count_;
  }

  /// The maximum and the sum of a quad's values, once activated.
  __device__ __forceinline__ float2 of_quad() const {
    const float top = count_ > 0 ? unit_ * largest_ + shift_ : -INFINITY;
    const float all = unit_ * total_ + count_ * shift_;
    const float positive = top > 0 ? unit_ * total_from_cut_ + count_ * shift_ : 0;
    return make_float2(leaky(quad_max(top)), quad_sum(kLeakySlope * all + (1 - kLeakySlope) * positive));
  }

 private:
  float unit_;
  float shift_;
  float cut_;  // the product whose value is 0
  float largest_ = -INFINITY;
  float total_ = 0;
  float total_from_cut_ = 0;
  int count_ = 0;
};

}  // namespace apod::tuned::dgcnn
