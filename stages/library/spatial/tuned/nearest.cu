#include <algorithm>
#include <cmath>

#include "common/cuda/resources.hpp"
#include "stages/library/spatial/tuned/lanes.hpp"
#include "stages/library/spatial/tuned/nearest.hpp"
#include "stages/library/spatial/tuned/screening.cuh"

namespace apod::tuned {
namespace {

using screening::Frame;
using screening::norm2;
using screening::Screened;
using screening::Slices;

constexpr int kThreads = 128;

__device__ float3 relative(Points points, int i, float3 origin) {
  return {points.x[i] - origin.x, points.y[i] - origin.y, points.z[i] - origin.z};
}

struct Best {
  float distance2;
  int index;

  __device__ void take(Best other) {
    if (other.distance2 < distance2 || (other.distance2 == distance2 && other.index < index)) *this = other;
  }
  __device__ void agree_across_warp() {
    for (int step = 1; step < kWarpSize; step *= 2) {
      take({__shfl_xor_sync(kAllLanes, distance2, step), __shfl_xor_sync(kAllLanes, index, step)});
    }
  }
};

// A warp measures a stretch of targets exactly, and all its lanes learn the closest so far.
__device__ void measure(Points targets, int begin, int length, float3 query, Best& closest) {
  length = min(length, targets.count - begin);
#pragma unroll 4
  for (int i = threadIdx.x % kWarpSize; i < length; i += kWarpSize)
    closest.take({norm2(relative(targets, begin + i, query)), begin + i});
  closest.agree_across_warp();
}

// One warp per query. It measures the run that scored best, and then whatever could still beat that.
__global__ void __launch_bounds__(kThreads)
    settle(screening::Queries queries, Points targets, Slices slices, const Screened* screened, const Frame* frames,
           int* index, float* distance2) {
  const std::size_t row = std::size_t{blockIdx.x} * (kThreads / kWarpSize) + threadIdx.x / kWarpSize;
  if (row >= static_cast<std::size_t>(queries.points.count)) return;  // a whole warp leaves together
  const int lane = threadIdx.x % kWarpSize;
  const Screened* by_slice = screened + row * slices.count;
  const IndexedPoint query = queries[row];
  const float3 point{query.x, query.y, query.z};

  Best leader{INFINITY, 0};
  for (int slice = lane; slice < slices.count; slice += kWarpSize)
    leader.take({__int_as_float(by_slice[slice].best), by_slice[slice].best_run});
  leader.agree_across_warp();
  Best closest{INFINITY, 0};
  measure(targets, leader.index, screening::kRun, point, closest);

  const int bar = highest_rival_score(frames[row / screening::kGroupQueries], point, closest.distance2);
  for (int first = 0; first < slices.count; first += kWarpSize) {
    const int slice = min(first + lane, slices.count - 1);
    const Screened mine = by_slice[slice];
    const bool whole_slice = mine.runner_up <= bar;
    const bool one_run = mine.best <= bar && mine.best_run != leader.index;
    unsigned rivals = __ballot_sync(kAllLanes, slice == first + lane && (whole_slice || one_run));
    for (; rivals != 0; rivals &= rivals - 1) {
      const int rival = __ffs(rivals) - 1;
      const int begin = __shfl_sync(kAllLanes, whole_slice ? slice * slices.length : mine.best_run, rival);
      const int length = __shfl_sync(kAllLanes, whole_slice ? slices.length : screening::kRun, rival);
      measure(targets, begin, length, point, closest);
    }
  }
  if (lane == 0) {
    index[query.index] = closest.index;
    distance2[query.index] = closest.distance2;
  }
}

// A thread per query, where the targets are so few that settling would cost more than measuring them all.
__global__ void __launch_bounds__(kThreads) search_few(Points queries, Points targets, int* index, float* distance2) {
  extern __shared__ float4 all_targets[];
  for (int i = threadIdx.x; i < targets.count; i += kThreads)
    all_targets[i] = {targets.x[i], targets.y[i], targets.z[i], 0};
  __syncthreads();  // they are all there before anyone reads them
  const unsigned query = blockIdx.x * kThreads + threadIdx.x;
  if (query >= static_cast<unsigned>(queries.count)) return;
  const float3 point{queries.x[query], queries.y[query], queries.z[query]};
  Best closest{INFINITY, 0};
#pragma unroll 16
  for (int i = 0; i < targets.count; ++i) {
    const float4 t = all_targets[i];
    const float candidate = norm2({t.x - point.x, t.y - point.y, t.z - point.z});
    if (candidate < closest.distance2) closest = {candidate, i};
  }
  index[query] = closest.index;
  distance2[query] = closest.distance2;
}

int divide_up(int amount, int divisor) { return (amount - 1) / divisor + 1; }

// Enough slices to fill the card, and enough that measuring a whole one again is cheap.
Slices cut_into_slices(int targets, int groups) {
  constexpr int kBlocksWanted = 256;
  constexpr int kFewestSlices = 16;
  const int wanted = std::max(kFewestSlices, kBlocksWanted / groups);
  const int length = divide_up(divide_up(targets, wanted), screening::kTile) * screening::kTile;
  return {divide_up(targets, length), length};
}

// Queries that lie together get a tight frame. That takes a sort, which only a large search repays.
screening::Queries group_queries(Points queries, Points targets, Context& context) {
  constexpr double kFewestPairsWorthSorting = 1e9;
  if (static_cast<double>(queries.count) * targets.count < kFewestPairsWorthSorting) return {queries, nullptr};
  auto* by_place = context.scratch<IndexedPoint>(queries.count);
  order_spatially(queries, by_place, context);
  return {queries, by_place};
}

void screen_and_settle(Points points, Points targets, int* index, float* distance2, Context& context) {
  const cudaStream_t stream = context.stream();
  const screening::Queries queries = group_queries(points, targets, context);
  const int groups = divide_up(points.count, screening::kGroupQueries);
  const Slices slices = cut_into_slices(targets.count, groups);
  auto* frames = context.scratch<Frame>(groups);
  auto* rows = context.scratch<screening::Channels>(static_cast<std::size_t>(groups) * screening::kGroupQueries);
  auto* screened = context.scratch<Screened>(static_cast<std::size_t>(points.count) * slices.count);
  screening::frame_groups<<<groups, screening::kGroupQueries, 0, stream>>>(queries, targets, frames, rows);
  screening::screen<<<dim3(groups, slices.count), screening::kThreads, 0, stream>>>(rows, frames, points.count, targets,
                                                                                    slices, screened);
  settle<<<divide_up(points.count, kThreads / kWarpSize), kThreads, 0, stream>>>(queries, targets, slices, screened,
                                                                                 frames, index, distance2);
}

}  // namespace

void nearest(Points queries, Points targets, int* index, float* distance2, Context& context) {
  if (queries.count == 0) return;
  const cudaStream_t stream = context.stream();
  if (targets.count <= std::clamp(queries.count / 64, 256, 1024)) {
    search_few<<<divide_up(queries.count, kThreads), kThreads, targets.count * sizeof(float4), stream>>>(
        queries, targets, index, distance2);
  } else {
    screen_and_settle(queries, targets, index, distance2, context);
  }
  cuda::check(cudaGetLastError(), "launching nearest");
}

}  // namespace apod::tuned
