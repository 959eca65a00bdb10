/// @file
/// The exact search of `nearest`: every distance is measured, in single precision, from the coordinates' differences.
///
/// A pair costs six operations and half a comparison, because a thread keeps only the least distance in each run of
/// targets. A second kernel looks for the index in the one run that won.
#pragma once

#include <algorithm>
#include <apod/context.hpp>
#include <apod/points.hpp>
#include <cmath>

#include "stages/library/spatial/tuned/lanes.hpp"

namespace apod::tuned::measuring {

constexpr int kThreads = 128;
constexpr int kThreadQueries = 4;  // each read of a target serves them all
constexpr int kBlockQueries = kThreads * kThreadQueries;
constexpr int kTile = 256;
constexpr int kRun = 32;
constexpr int kPickLanes = 8;
constexpr int kBlocksWanted = 2048;
constexpr int kMostSlices = 256;

__host__ __device__ inline int divide_up(int amount, int divisor) { return (amount - 1) / divisor + 1; }

__device__ inline float3 point_at(Points points, int i) { return {points.x[i], points.y[i], points.z[i]}; }
__device__ inline float norm2(float3 v) { return fmaf(v.x, v.x, fmaf(v.y, v.y, v.z * v.z)); }
__device__ inline float between2(float3 a, float3 b) { return norm2({a.x - b.x, a.y - b.y, a.z - b.z}); }

/// Some or all of a cloud's points, as the rows of a search.
struct Queries {
  Points points;
  const int* listed = nullptr;  ///< The point in each row. If null, they come in their own order.
  const int* rows = nullptr;    ///< How many are listed, if an earlier kernel decides that. If null, all.

  __device__ int count() const { return rows != nullptr ? *rows : points.count; }
  __device__ int index(int row) const { return listed != nullptr ? listed[row] : row; }
  __device__ float3 operator[](int row) const { return point_at(points, index(row)); }
};

/// The targets are cut into slices, which gives a small cloud of queries enough blocks to fill the card.
struct Slices {
  int count;
  int length;

  /// At most `wanted`, each a multiple of `unit` long.
  __host__ __device__ static Slices cut(int targets, int wanted, int unit) {
    const int length = divide_up(divide_up(targets, wanted), unit) * unit;
    return {divide_up(targets, length), length};
  }
};

/// The closest so far. Of equally close ones it is the first.
struct alignas(8) Best {
  float distance2 = INFINITY;
  int index = 0;

  __device__ void take(Best other) {
    if (other.distance2 < distance2 || (other.distance2 == distance2 && other.index < index)) *this = other;
  }
  /// Among each kLanes neighbours. The whole warp must call it.
  template <int kLanes>
  __device__ void agree() {
#pragma unroll
    for (int step = 1; step < kLanes; step *= 2)
      take({__shfl_xor_sync(kAllLanes, distance2, step), __shfl_xor_sync(kAllLanes, index, step)});
  }
};

/// kLanes neighbours share a run of kLength targets, and each lowers its own `closest`.
template <int kLength, int kLanes>
__device__ void measure_run(Points targets, int begin, float3 query, Best& closest) {
#pragma unroll
  for (int i = 0; i < kLength; i += kLanes) {
    const int target = begin + min(i + static_cast<int>(threadIdx.x % kLanes), targets.count - 1 - begin);
    closest.take({between2(point_at(targets, target), query), target});
  }
}

/// The fewer the rows, the more slices. The kernels work this out, since the host may not know how many rows there are.
__device__ inline Slices slices_for(int rows, int targets) {
  return Slices::cut(targets, min(max(kBlocksWanted / divide_up(rows, kBlockQueries), 1), kMostSlices), 2 * kRun);
}

/// Lowers each query's `leader` to the best run among the first `filled` targets of a tile that starts at `first`.
/// Distances are never negative, so their bits order them, and Hopper takes the least of three integers at once.
__device__ __forceinline__ void measure_tile(const float3 (&queries)[kThreadQueries], const float4* tile, int first,
                                             int filled, Best (&leaders)[kThreadQueries]) {
#pragma unroll 1
  for (int run = 0; run < filled; run += kRun) {
    int least[kThreadQueries];
#pragma unroll
    for (int q = 0; q < kThreadQueries; ++q) least[q] = __float_as_int(leaders[q].distance2);
#pragma unroll
    for (int i = 0; i < kRun; i += 2) {
      const float4 a = tile[run + i];
      const float4 b = tile[run + i + 1];
#pragma unroll
      for (int q = 0; q < kThreadQueries; ++q) {
        least[q] = __vimin3_s32(least[q], __float_as_int(between2({a.x, a.y, a.z}, queries[q])),
                                __float_as_int(between2({b.x, b.y, b.z}, queries[q])));
      }
    }
#pragma unroll
    for (int q = 0; q < kThreadQueries; ++q) {
      if (least[q] < __float_as_int(leaders[q].distance2)) leaders[q].index = first + run;
      leaders[q].distance2 = __int_as_float(least[q]);
    }
  }
}

/// A block finds, for kBlockQueries rows, the best run in one slice.
__global__ void __launch_bounds__(kThreads) find_runs(Queries queries, Points targets, Best* runs) {
  __shared__ float4 tile[kTile];
  const int rows = queries.count();
  if (rows == 0) return;
  const Slices slices = slices_for(rows, targets.count);
  const unsigned slice = blockIdx.x % slices.count;
  const unsigned first_row = blockIdx.x / slices.count * kBlockQueries;
  if (first_row >= static_cast<unsigned>(rows)) return;  // a whole block leaves together
  const int begin = slice * slices.length;
  const int length = min(slices.length, targets.count - begin);

  const unsigned warp_row = first_row + threadIdx.x / kWarpSize * kWarpSize * kThreadQueries;
  const auto row_of = [&](int q) { return warp_row + q * kWarpSize + threadIdx.x % kWarpSize; };

  float3 points[kThreadQueries];
  Best leaders[kThreadQueries];
#pragma unroll
  for (int q = 0; q < kThreadQueries; ++q) points[q] = queries[min(row_of(q), rows - 1U)];
  for (int left = length; left > 0; left -= kTile) {
    const int first = begin + (length - left);
#pragma unroll
    for (int i = 0; i < kTile; i += kThreads) {
      const float3 target = point_at(targets, first + min(i + static_cast<int>(threadIdx.x), left - 1));
      tile[i + threadIdx.x] = {target.x, target.y, target.z, 0};
    }
    __syncthreads();  // the tile is whole before anyone reads it
    if (warp_row < static_cast<unsigned>(rows)) measure_tile(points, tile, first, min(left, kTile), leaders);
    __syncthreads();  // everyone is done with the tile before it is refilled
  }
#pragma unroll
  for (int q = 0; q < kThreadQueries; ++q) {
    const std::size_t row = row_of(q);
    if (row < static_cast<std::size_t>(rows)) runs[row * slices.count + slice] = leaders[q];
  }
}

/// A few lanes per row choose among its slices' runs, and find the closest target in that one.
__global__ void __launch_bounds__(kThreads)
    pick_from_runs(Queries queries, Points targets, const Best* runs, int* index, float* distance2) {
  constexpr unsigned kBlockRows = kThreads / kPickLanes;
  const unsigned rows = queries.count();
  for (unsigned first = blockIdx.x * kBlockRows; first < rows; first += gridDim.x * kBlockRows) {
    const int slices = slices_for(rows, targets.count).count;
    const unsigned wanted = first + threadIdx.x / kPickLanes;
    const std::size_t row = min(wanted, rows - 1);  // lanes past the last row stay for the shuffles
    const int query = queries.index(row);
    const float3 point = point_at(queries.points, query);
    Best leader;
#pragma unroll 8
    for (int slice = threadIdx.x % kPickLanes; slice < slices; slice += kPickLanes)
      leader.take(runs[row * slices + slice]);
    leader.agree<kPickLanes>();
    Best closest;
    measure_run<kRun, kPickLanes>(targets, leader.index, point, closest);
    closest.agree<kPickLanes>();
    if (wanted < rows && threadIdx.x % kPickLanes == 0) {
      index[query] = closest.index;
      distance2[query] = closest.distance2;
    }
  }
}

/// Queues the search of however many rows there turn out to be.
inline void search(Queries queries, Points targets, int* index, float* distance2, Context& context) {
  const int most_rows = queries.points.count;
  const int row_blocks = divide_up(most_rows, kBlockQueries);
  const int blocks = std::max(row_blocks, std::min(row_blocks * kMostSlices, kBlocksWanted));
  auto* runs = context.scratch<Best>(static_cast<std::size_t>(blocks) * std::min(most_rows, int{kBlockQueries}));
  find_runs<<<blocks, kThreads, 0, context.stream()>>>(queries, targets, runs);
  const int pick_blocks = std::min(divide_up(most_rows, kThreads / kPickLanes), kBlocksWanted);
  pick_from_runs<<<pick_blocks, kThreads, 0, context.stream()>>>(queries, targets, runs, index, distance2);
}

}  // namespace apod::tuned::measuring
