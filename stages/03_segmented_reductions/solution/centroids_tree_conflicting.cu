// The first threads do all the work, so whole warps work or rest.
// Limit: neighbouring lanes use slots that lie far apart, in the same banks.
#include "shared_tree.cuh"

__device__ void add_round(double* slots, int round) {
  const int slot = 2 * round * threadIdx.x;
  if (slot < kThreads) slots[slot] += slots[slot + round];
}
