/// @file
/// The contract of `histogram`.
#pragma once

#include <apod/context.hpp>
#include <apod/points.hpp>
#include <apod/voxel_grid.hpp>

/// Sets counts[v] to the number of points for which grid.voxel_of gives v, for each of the grid.count() voxels. Points
/// outside the grid count nowhere. points.count >= 0. The arrays are in device memory, and `counts` starts as garbage.
void histogram(apod::Points points, apod::VoxelGrid grid, int* counts, apod::Context& context);
