/// @file
/// The first pass of `nearest`: squared distances as a matrix product, |q|^2 - 2 q.t + |t|^2, on the Tensor Cores.
///
/// Each number is split into two or three halves, so one product of depth 16 holds nearly single precision:
///
/// | Channels | Query | Target |
/// |---|---|---|
/// | Four for each axis | high, high, low, a part of its squared length | -2 high, -2 low, -2 high, 1 |
/// | The last four | 1, 1, 1, 0 | The three parts of its squared length, 0 |
#pragma once

#include <cuda_fp16.h>

#include <cmath>
#include <cstdint>

#include "stages/library/spatial/tuned/measuring.cuh"
#include "stages/library/spatial/tuned/mma.cuh"
#include "stages/library/spatial/tuned/warp.cuh"

namespace apod::tuned::screening {

using measuring::norm2;
using measuring::Queries;
using measuring::Slices;

constexpr int kThreads = 256;
constexpr int kRowTiles = 8;  // of 16 queries, in each warp: each read of the targets serves them all
constexpr int kGroupQueries = kThreads / kWarpSize * kRowTiles * 16;
constexpr int kTile = kThreads;
constexpr int kRun = kTile / 4;  // targets that share one recorded minimum: those of a tile that one lane sees

/// A group's own origin and unit. Scores cancel badly, and their error grows with the square of the distance from here.
struct Frame {
  float3 centre;
  float scale;  ///< A power of two that puts each query, and its closest target, within 128 of the centre.

  __device__ float3 local(float x, float y, float z) const {
    return {(x - centre.x) * scale, (y - centre.y) * scale, (z - centre.z) * scale};
  }
};

/// What screening learnt of one slice for one query. Scores are compared by their bits, since Hopper takes the least
/// of three integers in one instruction. That misorders only negative scores, and none of those is ever ruled out.
struct Screened {
  int best;
  int runner_up;  ///< The least score in any other run.
  int best_run;   ///< Its first target.

  __device__ void take(int score, int run) {
    runner_up = min(runner_up, max(best, score));
    if (score < best) best_run = run;
    best = min(best, score);
  }
};

constexpr int kNoScore = 0x7F800000;  // infinity

/// No target within `distance2` of the query can have scored above this. Such a target lies within |q| + d of the
/// centre. In units of 2^-24 (|q| + |t|)^2, centring, splitting and squaring cost under 12, and a sum of 15 terms that
/// truncates at each under 32. The last term covers parts that are too small for a half.
__device__ inline int highest_rival_score(Frame frame, float3 query, float distance2) {
  const float local_distance2 = distance2 * frame.scale * frame.scale;
  const float reach = 2 * sqrtf(norm2(frame.local(query.x, query.y, query.z))) + sqrtf(local_distance2);
  return __float_as_int(local_distance2 + 0x1p-18f * (reach * reach) + 0x1p-22f * (reach + 1));
}

/// Takes from `value` what a half can hold, and returns that.
__device__ inline float split_off(float& value) {
  const float part = __half2float(__float2half_rn(value));
  value -= part;
  return part;
}

__device__ inline uint2 four_channels(float a, float b, float c, float d) {
  const __half2_raw front = __floats2half2_rn(a, b);
  const __half2_raw back = __floats2half2_rn(c, d);
  return {front.x | unsigned{front.y} << 16, back.x | unsigned{back.y} << 16};
}

/// A row or column of the product.
struct alignas(16) Channels {
  uint2 by_lane[4];
};

__device__ inline Channels query_channels(float3 query) {
  float length2 = norm2(query);
  const auto axis = [&](float low) {
    const float high = split_off(low);
    return four_channels(high, high, low, split_off(length2));
  };
  return {{axis(query.x), axis(query.y), axis(query.z), four_channels(1, 1, 1, 0)}};
}

/// A target too far away to be any query's closest would overflow a half, so it scores infinity.
__device__ inline Channels target_channels(float3 target, bool exists) {
  constexpr float kFarthest = 192;
  float length2 = norm2(target);
  if (!exists || !(length2 <= kFarthest * kFarthest)) return {{{}, {}, {}, four_channels(INFINITY, 0, 0, 0)}};
  const auto axis = [](float coordinate) {
    float low = -2 * coordinate;
    const float high = split_off(low);
    return four_channels(high, low, high, 1);
  };
  const float high = split_off(length2);
  const float middle = split_off(length2);
  return {{axis(target.x), axis(target.y), axis(target.z), four_channels(high, middle, length2, 0)}};
}

/// A block fits a frame to a group of queries, and writes their rows. Rows past the last query repeat it.
/// It also clears a later kernel's counter, which saves a launch.
__global__ void __launch_bounds__(kGroupQueries)
    frame_groups(Queries queries, Points targets, Frame* frames, Channels* rows, int* unsettled_count) {
  __shared__ float radii[kGroupQueries / kWarpSize];
  const auto spread = [](int count) { return static_cast<int>(std::int64_t{count} * lane_number() / kWarpSize); };
  const auto mean = [](float value) { return over_warp(value / kWarpSize); };
  const auto largest = [](float value) { return over_warp(value, Larger{}); };
  const int first = blockIdx.x * kGroupQueries;
  const int count = min(kGroupQueries, queries.points.count - first);
  const float3 sample = queries[first + spread(count)];
  Frame frame{{mean(sample.x), mean(sample.y), mean(sample.z)}, 1};
  const auto away = [&](float x, float y, float z) {  // at least the distance, and it cannot overflow
    const float3 offset = frame.local(x, y, z);
    return fabsf(offset.x) + fabsf(offset.y) + fabsf(offset.z);
  };

  const float3 query = queries[first + min(static_cast<int>(threadIdx.x), count - 1)];
  const float warp_radius = largest(away(query.x, query.y, query.z));
  if (lane_number() == 0) radii[threadIdx.x / kWarpSize] = warp_radius;
  const int target = spread(targets.count);
  const float to_a_target = -largest(-away(targets.x[target], targets.y[target], targets.z[target]));
  __syncthreads();  // every warp's radius is there before anyone reads them
  const float reach = 2 * largest(radii[lane_number()]) + to_a_target;
  frame.scale = ldexpf(1, 6 - ilogbf(fmaxf(reach, 0x1p-50f)));

  if (blockIdx.x == 0 && threadIdx.x == 0) *unsettled_count = 0;
  if (threadIdx.x == 0) frames[blockIdx.x] = frame;
  rows[std::size_t{blockIdx.x} * kGroupQueries + threadIdx.x] = query_channels(frame.local(query.x, query.y, query.z));
}

/// Lowers each of this lane's rows' least score over its run of the tile.
__device__ __forceinline__ void score_tile(const uint4 (&rows)[kRowTiles], const Channels* tile,
                                           int (&least)[kRowTiles][2]) {
  const int lane = lane_number();
#pragma unroll 8
  for (int column = 0; column < kTile; column += 8) {
    const uint2 targets = tile[column + lane / 4].by_lane[lane % 4];
#pragma unroll
    for (int i = 0; i < kRowTiles; ++i) {
      float scores[2][2] = {};
      mma(scores[0], scores[1], rows[i], targets);
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        least[i][half] = __vimin3_s32(least[i][half], __float_as_int(scores[half][0]), __float_as_int(scores[half][1]));
      }
    }
  }
}

/// Gives all four lanes of a row what any of them found.
__device__ inline void join_quad(Screened& found) {
  for (int step = 1; step < 4; step *= 2) {
    const auto other = [step](int value) { return __shfl_xor_sync(kAllLanes, value, step); };
    found.runner_up = min(found.runner_up, other(found.runner_up));
    const Screened theirs{other(found.best), 0, other(found.best_run)};
    found.take(theirs.best, theirs.best_run);
  }
}

/// A block scores one group of queries against one slice, whose length is a multiple of kTile.
__global__ void __launch_bounds__(kThreads, 2) screen(const Channels* all_rows, const Frame* frames, int query_count,
                                                      Points targets, Slices slices, Screened* screened) {
  __shared__ Channels tiles[2][kTile];
  const int lane = lane_number();
  const Frame frame = frames[blockIdx.x];
  const std::size_t first_row =
      std::size_t{blockIdx.x} * kGroupQueries + threadIdx.x / kWarpSize * kRowTiles * 16 + lane / 4;
  const int begin = blockIdx.y * slices.length;
  const int length = min(slices.length, targets.count - begin);

  uint4 rows[kRowTiles];
  Screened found[kRowTiles][2];
#pragma unroll
  for (int i = 0; i < kRowTiles; ++i) {
    const uint2 upper = all_rows[first_row + 16 * i].by_lane[lane % 4];
    const uint2 lower = all_rows[first_row + 16 * i + 8].by_lane[lane % 4];
    rows[i] = {upper.x, lower.x, upper.y, lower.y};
    found[i][0] = found[i][1] = {kNoScore, kNoScore, begin};
  }

  // A lane sees two columns in every eight. Targets are dealt out so that these make one run.
  const int dealt = threadIdx.x % 8 / 2 * kRun + threadIdx.x / 8 * 2 + threadIdx.x % 2;
  float3 target = measuring::point_at(targets, begin + min(dealt, length - 1));
  for (int done = 0; done < length; done += kTile) {
    Channels* const tile = tiles[done / kTile % 2];
    tile[threadIdx.x] = target_channels(frame.local(target.x, target.y, target.z), done + dealt < length);
    target = measuring::point_at(targets, begin + min(done + kTile + dealt, length - 1));  // arrives during the scoring
    __syncthreads();  // this tile is whole, and everyone is done with the other, which is filled next

    int least[kRowTiles][2];
#pragma unroll
    for (int i = 0; i < kRowTiles; ++i) least[i][0] = least[i][1] = kNoScore;
    score_tile(rows, tile, least);
#pragma unroll
    for (int i = 0; i < 2 * kRowTiles; ++i)
      found[i / 2][i % 2].take(least[i / 2][i % 2], begin + done + lane % 4 * kRun);
  }

#pragma unroll
  for (int i = 0; i < 2 * kRowTiles; ++i) {
    join_quad(found[i / 2][i % 2]);
    const std::size_t row = first_row + 8 * i;
    if (lane % 4 == 0 && row < static_cast<std::size_t>(query_count))
      screened[row * slices.count + blockIdx.y] = found[i / 2][i % 2];
  }
}

}  // namespace apod::tuned::screening
