// Each thread keeps to its own slot, so the threads that work lie further apart in each round.
// Limit: every warp runs the first five rounds, with more and more of its lanes idle.
#include "shared_tree.cuh"

__device__ void add_round(double* slots, int round) {
  if (threadIdx.x % (2 * round) == 0) slots[threadIdx.x] += slots[threadIdx.x + round];
}
