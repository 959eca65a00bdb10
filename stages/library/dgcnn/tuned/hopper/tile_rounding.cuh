/// @file
/// A tile of points on its way from floats in global memory to halves in shared memory.
#pragma once

#include "stages/library/dgcnn/tuned/hopper/embed_job.cuh"

namespace apod::tuned::hopper {

/// The points from a tile's first to the end of its cloud.
struct TilePoints {
  const float* values;
  int count;
  int channels;

  __device__ TilePoints(const Job& job, int tile) : channels(job.features.channels) {
    const int point = tile % job.pools.parts * kTilePoints;
    values = job.features.values + (std::size_t(tile / job.pools.parts) * job.features.points + point) * channels;
    count = job.features.points - point;
  }

  /// Past the end, the last point repeats.
  __device__ const float* row(int number) const { return values + min(number, count - 1) * channels; }

  /// Four values for each lane, from along the tile's diagonal.
  __device__ float4 sample() const {
    const int channel = min(lane_number() * (kMostChannels / kWarpSize), channels - 4);
    return __ldcg(reinterpret_cast<const float4*>(row(lane_number() * (kTilePoints / kWarpSize)) + channel));
  }
};

/// The warps of a Team round kRows rows each, in batches of kAtOnce, and pass them to `keep(i, row)`. The scale is
/// guessed from a sample, so that no row waits for the others. If that was too small, they start again.
/// `meanwhile(batch)` is called once for each, while its loads are under way. What `keep` stored is published at the
/// end.
template <class Team, int kRows, int kAtOnce, class Keep, class Meanwhile>
__device__ __forceinline__ Scale round_tile(const TilePoints& points, int warp, unsigned* reaches, Keep keep,
                                            Meanwhile meanwhile) {
  const float4 sample = points.sample();
  Scale scale = Scale::fitting(0);
  for (bool is_guessing = true;; is_guessing = false) {
    asm volatile("" : "+r"(warp));  // or nvcc would work out every address before the loop, and spill them
    float largest = 0;
#pragma unroll
    for (int first = 0; first < kRows; first += kAtOnce) {
      // Without a branch between them, nvcc would start more single rows than there are registers for.
      if (kAtOnce == 1 && first > 0 && warp * kRows + first >= points.count) break;
      FloatRow floats[kAtOnce];
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) floats[i].load(points.row(warp * kRows + first + i), points.channels);
      if (is_guessing) meanwhile(first / kAtOnce);
      if (is_guessing && first == 0) {
        const float of_lane = fmaxf(fmaxf(fabsf(sample.x), fabsf(sample.y)), fmaxf(fabsf(sample.z), fabsf(sample.w)));
        scale = Scale::guessed(reach_of_warp(of_lane));
      }
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) {
        largest = floats[i].largest(largest);
        keep(first + i, RoundedRow::of(floats[i], scale.factor()));
      }
    }
    const unsigned of_warp = reach_of_warp(largest);
    if (lane_number() == 0) reaches[warp] = of_warp;
    publish_stores();
    Team::wait();  // every warp's reach is in
    const unsigned reach = __reduce_max_sync(kAllLanes, reaches[lane_number() % (kTilePoints / kRows)]);
    if (scale.holds(reach)) return scale;
    scale = Scale::fitting(reach);
    Team::wait();  // the reaches have been read
  }
}

constexpr int kFirstBatches = 4;

/// Nothing can be multiplied yet, so the whole block helps, and stores each row as it comes.
template <class Meanwhile>
__device__ __forceinline__ void load_first_tile(const TilePoints& points, Shared& shared, Meanwhile meanwhile) {
  constexpr int kRows = kTilePoints / (kThreads / kWarpSize);
  const int warp = warp_number();
  const auto store = [&](int i, const RoundedRow& row) {
#pragma unroll
    for (int piece = 0; piece < kPieces; ++piece)
      row.store<kTilePoints>(piece, shared.tile + warp * kRows * kSliceWords, i);
  };
  const Scale scale =
      round_tile<Everyone, kRows, kRows / kFirstBatches>(points, warp, shared.first_reaches, store, meanwhile);
  if (threadIdx.x == 0) shared.tile_units[0] = scale.unit();
}

/// The loaders hold the next tile in their registers, and store each piece as soon as the last band is done with it.
__device__ __forceinline__ void load_later_tiles(const Job& job, Shared& shared) {
  constexpr int kRows = kTilePoints / kLoaderWarps;
  const int warp = warp_number() % kLoaderWarps;
  for (int tile = blockIdx.x + gridDim.x, round = 1; tile < job.tiles; tile += gridDim.x, ++round) {
    RoundedRow rows[kRows] = {};
    const Scale scale = round_tile<Loaders, kRows, 1>(
        TilePoints(job, tile), warp, shared.later_reaches, [&](int i, const RoundedRow& row) { rows[i] = row; },
        [](int /*batch*/) {});
#pragma unroll
    for (int piece = 0; piece < kPieces; ++piece) {
      PieceIsSpent::wait(piece);
      if (piece == 0 && warp + lane_number() == 0) shared.tile_units[round % 2] = scale.unit();
#pragma unroll
      for (int i = 0; i < kRows; ++i) rows[i].store<kTilePoints>(piece, shared.tile + warp * kRows * kSliceWords, i);
      publish_stores();
      PieceIsIn::arrive(piece);
    }
  }
}

}  // namespace apod::tuned::hopper
