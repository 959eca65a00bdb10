/// @file
/// The Tensor Cores' 16 x 8 x 16 product of halves, for every card since Turing.
#pragma once

namespace apod::tuned {

/// Adds to this lane's two columns of rows lane / 4 (`upper_sums`) and lane / 4 + 8 (`lower_sums`). A lane gives four
/// of the 16 channels: `left.x` and `left.z` of its upper row, `left.y` and `left.w` of its lower, and `right` of
/// column lane / 4.
__device__ inline void mma(float* upper_sums, float* lower_sums, uint4 left, uint2 right) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(upper_sums[0]), "+f"(upper_sums[1]), "+f"(lower_sums[0]), "+f"(lower_sums[1])
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y));
#else  // Turing takes 8 channels at a time
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%6,%7}, {%9}, {%0,%1,%2,%3};"
      : "+f"(upper_sums[0]), "+f"(upper_sums[1]), "+f"(lower_sums[0]), "+f"(lower_sums[1])
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y));
#endif
}

}  // namespace apod::tuned
