// Thrust scans all the flags, and the only kernel here moves the points.
#include <thrust/execution_policy.h>
#include <thrust/scan.h>

#include <apod/compact.hpp>

constexpr int kThreads = 256;

__global__ void move_kept(apod::Points points, const int* keep, const int* places, apod::MutablePoints kept,
                          int* kept_count) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i >= points.count) return;
  const int to = places[i];
  if (keep[i]) kept.x[to] = points.x[i], kept.y[to] = points.y[i], kept.z[to] = points.z[i];
  if (i == points.count - 1) *kept_count = to + keep[i];
}

void compact(apod::Points points, const int* keep, apod::MutablePoints kept, int* kept_count, apod::Context& context) {
  cudaMemsetAsync(kept_count, 0, sizeof(int), context.stream());
  if (points.count == 0) return;
  int* places = context.scratch<int>(points.count);
  thrust::exclusive_scan(thrust::cuda::par.on(context.stream()), keep, keep + points.count, places);
  move_kept<<<points.count / kThreads + 1, kThreads, 0, context.stream()>>>(points, keep, places, kept, kept_count);
}
