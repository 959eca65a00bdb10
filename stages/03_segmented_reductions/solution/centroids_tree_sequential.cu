// The first half of the slots takes in the second half, so neighbouring lanes use neighbouring slots.
// Limit: eight barriers, where shuffles need one.
#include "shared_tree.cuh"

__device__ void add_round(double* slots, int round) {
  const int half = kThreads / 2 >> (__ffs(round) - 1);
  if (threadIdx.x < half) slots[threadIdx.x] += slots[threadIdx.x + half];
}
