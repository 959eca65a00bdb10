// A fixed grid gives each block a stretch, which it walks with ballots. Each block adds up the counts before its own.
#include <apod/compact.hpp>

constexpr int kBlocks = 11, kWarps = 3, kThreads = 32 * kWarps;

template <bool kMoves>
__global__ void walk(apod::Points points, const int* keep, int* counts, apod::MutablePoints kept, int* kept_count) {
  __shared__ int by_warp[kWarps];
  const int stretch = points.count / kBlocks + 1, end = min(points.count, int(blockIdx.x + 1) * stretch);
  int done = 0;
  for (int block = 0; kMoves && block < blockIdx.x; ++block) done += counts[block];
  for (int first = blockIdx.x * stretch; first < end; first += kThreads) {
    const int i = first + threadIdx.x;
    const bool stays = i < end && keep[i];
    const unsigned votes = __ballot_sync(~0u, stays);
    if (threadIdx.x % 32 == 0) by_warp[threadIdx.x / 32] = __popc(votes);
    __syncthreads();
    int to = done + __popc(votes & ((1u << threadIdx.x % 32) - 1));
    for (int warp = 0; warp < kWarps; ++warp) {
      if (warp < threadIdx.x / 32) to += by_warp[warp];
      done += by_warp[warp];
    }
    __syncthreads();
    if (kMoves && stays) kept.x[to] = points.x[i], kept.y[to] = points.y[i], kept.z[to] = points.z[i];
  }
  if (!kMoves && threadIdx.x == 0) counts[blockIdx.x] = done;
  if (kMoves && threadIdx.x == 0 && blockIdx.x == kBlocks - 1) *kept_count = done;
}

void compact(apod::Points points, const int* keep, apod::MutablePoints kept, int* kept_count, apod::Context& context) {
  int* counts = context.scratch<int>(kBlocks);
  walk<false><<<kBlocks, kThreads, 0, context.stream()>>>(points, keep, counts, kept, kept_count);
  walk<true><<<kBlocks, kThreads, 0, context.stream()>>>(points, keep, counts, kept, kept_count);
}
