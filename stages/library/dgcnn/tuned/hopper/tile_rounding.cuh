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
};

/// The warps of a Team round kRows rows each, kAtOnce at a time, and pass them to `keep(i, row)`. The scale is guessed
/// from the tile's first point, so that no row waits for the others. If that was too small, they start again.
/// What `keep` stored is published when this returns.
template <class Team, int kRows, int kAtOnce, class Keep>
__device__ __forceinline__ Scale round_tile(const TilePoints& points, int warp, unsigned* reaches, Keep keep) {
  FloatRow floats[kAtOnce];
  floats[0].load(points.row(0), points.channels);
  for (Scale scale = Scale::guessed(reach_of_warp(floats[0].largest()));;) {
    asm volatile("" : "+r"(warp));  // or nvcc would work out every address before the loop, and spill them
    float largest = 0;
#pragma unroll
    for (int first = 0; first < kRows; first += kAtOnce) {
      if (warp * kRows + first >= points.count) break;
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) floats[i].load(points.row(warp * kRows + first + i), points.channels);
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

constexpr int kFirstRows = kTilePoints / (kThreads / kWarpSize);  ///< Of the first tile, for each warp.

/// Nothing can be multiplied yet, so the whole block helps, and stores each row as it comes.
__device__ __forceinline__ void load_first_tile(const TilePoints& points, Shared& shared) {
  const int warp = warp_number();
  const auto store = [&](int i, const RoundedRow& row) {
#pragma unroll
    for (int piece = 0; piece < kPieces; ++piece)
      row.store<kTilePoints>(piece, shared.tile + warp * kFirstRows * kSliceWords, i);
  };
  const Scale scale = round_tile<Everyone, kFirstRows, kFirstRows>(points, warp, shared.first_reaches, store);
  if (threadIdx.x == 0) shared.tile_units[0] = scale.unit();
}

/// The loaders hold the next tile in their registers, and store each piece as soon as the last band is done with it.
__device__ __forceinline__ void load_later_tiles(const Job& job, Shared& shared) {
  constexpr int kRows = kTilePoints / kLoaderWarps;
  const int warp = warp_number() % kLoaderWarps;
  for (int tile = blockIdx.x + gridDim.x, round = 1; tile < job.tiles; tile += gridDim.x, ++round) {
    RoundedRow rows[kRows] = {};
    const Scale scale = round_tile<Loaders, kRows, 1>(TilePoints(job, tile), warp, shared.later_reaches,
                                                      [&](int i, const RoundedRow& row) { rows[i] = row; });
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
