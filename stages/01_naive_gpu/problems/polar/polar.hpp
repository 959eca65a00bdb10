/// @file
/// The contract of `polar`. The kit lends nothing here: the allocations, the copies and the errors are yours.
#pragma once

#include <cuda_runtime.h>

/// Turns a laser scan into points. Beam i has the angle first_angle + i * step, in radians, and its point is
/// ranges[i] * (cos(angle), sin(angle)). count >= 0. All three arrays are in *host* memory.
///
/// Launch blocks of `threads` threads. That number is the caller's choice, and a card may refuse it.
/// Returns the first error of a CUDA call or of the launch, or else cudaSuccess with x and y filled in.
/// Either way, it has freed all that it allocated.
cudaError_t polar(const float* ranges, int count, float first_angle, float step, float* x, float* y, int threads);
