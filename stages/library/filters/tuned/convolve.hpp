/// @file
/// The tuned `convolve`.
///
/// A thread keeps a block of outputs in registers and reads its cells 16 bytes at a time. Neighbouring threads overlap,
/// and the L1 cache plays the part of the tile, with no barrier. Up to 5 x 5 the time is that of moving the grids.
/// From 9 x 9 it is that of the multiply-adds, so square filters of 7 to 11 have a kernel with little else in its loop
/// (strips.cuh).
#pragma once

#include <apod/context.hpp>
#include <apod/grids.hpp>

namespace apod::tuned {

/// As <apod/convolve.hpp>. Fastest where both arrays are 16-byte aligned and the columns are a multiple of 4.
/// It takes no scratch memory.
void convolve(Grids grids, const Filter& filter, float* smoothed, Context& context);

}  // namespace apod::tuned
