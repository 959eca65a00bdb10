/// @file
/// A barrier for the whole grid of a cooperative launch, with work between arriving and waiting.
#pragma once

#include <cooperative_groups.h>

namespace apod::tuned::hopper {

/// Every thread calls arrive() and then wait(). The first toolkits of CUDA 12 cannot part the two, and do both in
/// wait().
template <class Grid = cooperative_groups::grid_group>
class GridBarrier {
 public:
  __device__ void arrive() {
    if constexpr (kCanPart) token_ = grid_.barrier_arrive();
  }

  __device__ void wait() {
    if constexpr (kCanPart) {
      grid_.barrier_wait(std::move(token_));
    } else {
      grid_.sync();
    }
  }

 private:
  static constexpr bool kCanPart = requires(Grid grid) { grid.barrier_arrive(); };

  Grid grid_ = cooperative_groups::this_grid();
  unsigned token_ = 0;
};

}  // namespace apod::tuned::hopper
