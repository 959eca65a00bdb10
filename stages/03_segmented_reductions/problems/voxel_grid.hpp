/// @file
/// A box of space, cut into equal cubes.
#pragma once

#include <cmath>

#ifdef __CUDACC__
#define APOD_VOXEL_FUNCTION __host__ __device__
#else
#define APOD_VOXEL_FUNCTION
#endif

namespace apod {

/// So many counts fit in a block's shared memory.
constexpr int kMostVoxels = 4096;

/// Pass it to a kernel by value.
struct VoxelGrid {
  float low[3];    ///< The box's lowest corner.
  float per_unit;  ///< Voxels in one unit of length.
  int size[3];     ///< Voxels along x, y and z. Each is at least 1.

  /// From 1 to kMostVoxels.
  APOD_VOXEL_FUNCTION int count() const { return size[0] * size[1] * size[2]; }

  /// The number of the voxel that holds a point, or -1 if it lies outside the box. Host and device agree exactly.
  APOD_VOXEL_FUNCTION int voxel_of(float x, float y, float z) const {
    const float i = floorf((x - low[0]) * per_unit);
    const float j = floorf((y - low[1]) * per_unit);
    const float k = floorf((z - low[2]) * per_unit);
    const auto within = [](float place, int end) { return place >= 0 && place < static_cast<float>(end); };
    if (!within(i, size[0]) || !within(j, size[1]) || !within(k, size[2])) return -1;
    return (static_cast<int>(k) * size[1] + static_cast<int>(j)) * size[0] + static_cast<int>(i);
  }
};

}  // namespace apod
