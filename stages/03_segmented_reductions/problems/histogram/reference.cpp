#include "stages/03_segmented_reductions/problems/histogram/reference.hpp"

#include <algorithm>

namespace apod::reference {

void histogram(Points points, const VoxelGrid& grid, int* counts) {
  std::fill_n(counts, grid.count(), 0);
  for (int i = 0; i < points.count; ++i) {
    const int voxel = grid.voxel_of(points.x[i], points.y[i], points.z[i]);
    if (voxel >= 0) ++counts[voxel];
  }
}

}  // namespace apod::reference
