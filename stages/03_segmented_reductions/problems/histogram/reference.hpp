/// @file
/// The CPU reference of `histogram`.
#pragma once

#include <apod/points.hpp>
#include <apod/voxel_grid.hpp>

namespace apod::reference {

/// On host memory.
void histogram(Points points, const VoxelGrid& grid, int* counts);

}  // namespace apod::reference
