#include <algorithm>
#include <cmath>
#include <cstdint>

#include "common/cuda/resources.hpp"
#include "stages/library/spatial/tuned/cell_order.hpp"
#include "stages/library/spatial/tuned/lanes.hpp"
#include "stages/library/spatial/tuned/measuring.cuh"
#include "stages/library/spatial/tuned/nearest.hpp"
#include "stages/library/spatial/tuned/screening.cuh"

namespace apod::tuned {
namespace {

using measuring::Best;
using measuring::divide_up;
using measuring::point_at;
using measuring::Slices;
using screening::Frame;
using screening::Screened;

constexpr int kThreads = 256;
constexpr int kFewTargets = 1024;
constexpr int kSettleLanes = 8;

// The queries that screening left with too many rivals, in any order.
struct Unsettled {
  int* queries;
  int* count;
};

// A few lanes per query measure the run that scored best, and then whatever runs could still beat that. If two of
// those share a slice, only one is on record, and the query is left to the exact search.
__global__ void __launch_bounds__(kThreads)
    settle(measuring::Queries queries, Points targets, int slices, const Screened* screened, const Frame* frames,
           int* index, float* distance2, Unsettled unsettled) {
  const unsigned rows = queries.points.count;
  const unsigned wanted = blockIdx.x * (kThreads / kSettleLanes) + threadIdx.x / kSettleLanes;
  const std::size_t row = min(wanted, rows - 1);  // lanes past the last row stay for the shuffles
  const int rank = threadIdx.x % kSettleLanes;
  const auto vote = [rank](bool holds) {
    return __ballot_sync(kAllLanes, holds) >> (threadIdx.x % kWarpSize - rank) & ((1U << kSettleLanes) - 1);
  };
  const Screened* by_slice = screened + row * slices;
  const Frame frame = frames[row / screening::kGroupQueries];
  const int query = queries.index(row);
  const float3 point = point_at(queries.points, query);

  Best leader;
  int least_unrecorded = screening::kNoScore;
#pragma unroll 1
  for (int slice = rank; slice < slices; slice += kSettleLanes) {
    leader.take({__int_as_float(by_slice[slice].best), by_slice[slice].best_run});
    least_unrecorded = min(least_unrecorded, by_slice[slice].runner_up);
  }
  leader.agree<kSettleLanes>();
  Best closest;
  measuring::measure_run<screening::kRun, kSettleLanes>(targets, leader.index, point, closest);
  closest.agree<kSettleLanes>();

  const int bar = highest_rival_score(frame, point, closest.distance2);
  const bool crowded = vote(least_unrecorded <= bar) != 0;
#pragma unroll 1
  for (int first = 0; first < slices; first += kSettleLanes) {
    const Screened* mine = by_slice + first + rank;
    const bool is_rival = !crowded && first + rank < slices && mine->best <= bar && mine->best_run != leader.index;
    for (unsigned rivals = vote(is_rival); rivals != 0; rivals &= rivals - 1) {
      const int run = by_slice[first + __ffs(rivals) - 1].best_run;
      measuring::measure_run<screening::kRun, kSettleLanes>(targets, run, point, closest);
    }
  }
  closest.agree<kSettleLanes>();

  if (rank != 0 || wanted >= rows) return;
  if (crowded) {
    unsettled.queries[atomicAdd(unsettled.count, 1)] = query;
  } else {
    index[query] = closest.index;
    distance2[query] = closest.distance2;
  }
}

// A thread per query, where the targets are so few that a second kernel would cost more than it saves.
__global__ void __launch_bounds__(kThreads) search_few(Points queries, Points targets, int* index, float* distance2) {
  __shared__ float4 all_targets[kFewTargets];
#pragma unroll
  for (int i = threadIdx.x; i < static_cast<int>(threadIdx.x) + kFewTargets; i += kThreads) {
    if (i < targets.count) all_targets[i] = {targets.x[i], targets.y[i], targets.z[i], 0};
  }
  const unsigned query = blockIdx.x * kThreads + threadIdx.x;
  const float3 point = point_at(queries, min(query, queries.count - 1U));
  __syncthreads();  // the targets are all there before anyone reads them
  if (query >= static_cast<unsigned>(queries.count)) return;
  Best closest;
#pragma unroll 16
  for (int i = 0; i < targets.count; ++i) {
    const float4 target = all_targets[i];
    const float candidate = measuring::between2({target.x, target.y, target.z}, point);
    if (candidate < closest.distance2) closest = {candidate, i};
  }
  index[query] = closest.index;
  distance2[query] = closest.distance2;
}

// Queries that lie together get a tight frame. That takes a sort, which only a large search repays. Its cells need
// only be much smaller than a group, and every 8 bits of their names cost a pass.
measuring::Queries group_queries(Points queries, Points targets, Context& context) {
  constexpr double kFewestPairsWorthSorting = 1e9;
  constexpr int kMostForOnePass = 1 << 17;
  if (static_cast<double>(queries.count) * targets.count < kFewestPairsWorthSorting) return {queries};
  auto* grid = context.scratch<CellGrid>(1);
  auto* spare = context.scratch<std::uint32_t>(std::size_t{2} * queries.count);
  fit_grid(queries, grid, context);
  return {queries, sort_by_cell(queries, grid, queries.count <= kMostForOnePass ? 8 : 16, spare, context).order};
}

void screen_and_settle(Points points, Points targets, int* index, float* distance2, Context& context) {
  constexpr int kBlocksWanted = 256;
  constexpr int kFewestSlices = 8;  // so that two rivals seldom share one
  const cudaStream_t stream = context.stream();
  const measuring::Queries queries = group_queries(points, targets, context);
  const int groups = divide_up(points.count, screening::kGroupQueries);
  const Slices slices = Slices::cut(targets.count, std::max(kFewestSlices, kBlocksWanted / groups), screening::kTile);
  auto* frames = context.scratch<Frame>(groups);
  auto* rows = context.scratch<screening::Channels>(static_cast<std::size_t>(groups) * screening::kGroupQueries);
  auto* screened = context.scratch<Screened>(static_cast<std::size_t>(points.count) * slices.count);
  const Unsettled unsettled{context.scratch<int>(points.count), context.scratch<int>(1)};
  screening::frame_groups<<<groups, screening::kGroupQueries, 0, stream>>>(queries, targets, frames, rows,
                                                                           unsettled.count);
  screening::screen<<<dim3(groups, slices.count), screening::kThreads, 0, stream>>>(rows, frames, points.count, targets,
                                                                                    slices, screened);
  settle<<<divide_up(points.count, kThreads / kSettleLanes), kThreads, 0, stream>>>(
      queries, targets, slices.count, screened, frames, index, distance2, unsettled);
  measuring::search({points, unsettled.queries, unsettled.count}, targets, index, distance2, context);
}

}  // namespace

void nearest(Points queries, Points targets, int* index, float* distance2, Context& context) {
  // Screening may rule out nothing. It is tried only where even then the whole is faster than a plain tiled search,
  // which needs many queries to fill the card.
  const int fewest_screened = std::clamp(queries.count, 1 << 14, 1 << 15);
  if (queries.count == 0) return;
  if (targets.count <= kFewTargets) {
    search_few<<<divide_up(queries.count, kThreads), kThreads, 0, context.stream()>>>(queries, targets, index,
                                                                                      distance2);
  } else if (targets.count < fewest_screened) {
    measuring::search({queries}, targets, index, distance2, context);
  } else {
    screen_and_settle(queries, targets, index, distance2, context);
  }
  cuda::check(cudaGetLastError(), "launching nearest");
}

}  // namespace apod::tuned
