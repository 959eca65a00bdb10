/// @file
/// The contract of `stream`.
#pragma once

#include <apod/grids.hpp>

/// Smooths every sweep as <apod/convolve.hpp> defines it. `sweeps.cells` and `smoothed` are in ordinary *host* memory,
/// and `smoothed` is complete when this returns.
///
/// The sweeps go through the device `batch` at a time, since a long recording need not fit there. batch >= 1, and the
/// last batch may be short. The streams, the pinned memory and the device memory are yours to make and to release.
void smooth_stream(apod::Grids sweeps, apod::Filter filter, int batch, float* smoothed);
