/// @file
/// A tile of points on its way from floats in global memory to halves in shared memory.
#pragma once

#include "stages/library/dgcnn/tuned/hopper/embed_job.cuh"
#include "stages/library/dgcnn/tuned/hopper/grid_barrier.cuh"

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
  __device__ __forceinline__ FloatPiece load(int piece, int row) const {
    return FloatPiece::of(piece, values, min(row, count - 1), channels);
  }

  /// Four values for each lane, from along the tile's diagonal.
  __device__ float4 sample() const {
    const int channel = min(lane_number() * (kMostChannels / kWarpSize), channels - 4);
    const int row = min(lane_number() * (kTilePoints / kWarpSize), count - 1);
    return __ldcg(reinterpret_cast<const float4*>(values + row * channels + channel));
  }
};

constexpr int kRowsOfLoader = kTilePoints / kLoaderWarps;

/// The scale of a tile, which is guessed from a sample so that no row waits for the others. Every loader has a copy.
class TileScale {
 public:
  __device__ __forceinline__ void guess_from(float4 sample) {
    const float of_lane = fmaxf(fmaxf(fabsf(sample.x), fabsf(sample.y)), fmaxf(fabsf(sample.z), fabsf(sample.w)));
    scale_ = Scale::guessed(reach_of_warp(of_lane));
  }

  __device__ float unit() const { return scale_.unit(); }

  __device__ __forceinline__ uint4 round(const FloatPiece& floats) {
    largest_ = floats.largest(largest_);
    const uint4 word = floats.rounded(scale_.factor());
    return {opaque(word.x), opaque(word.y), opaque(word.z), opaque(word.w)};  // or it would keep the floats
  }

  /// Whether it was large enough for all that the loaders have rounded. They must all ask.
  __device__ __forceinline__ bool has_held() const {
    return !Loaders::any(!scale_.holds(dgcnn::magnitude_bits(largest_)));
  }

  /// Makes it so, after which they must start again.
  __device__ __forceinline__ void widen(unsigned* reaches) {
    const unsigned thread = opaque(threadIdx.x);
    reaches[thread / kWarpSize % kLoaderWarps] = reach_of_warp(largest_);
    Loaders::wait();  // every warp's reach is in
    scale_ = Scale::fitting(__reduce_max_sync(kAllLanes, reaches[thread % kLoaderWarps]));
  }

 private:
  Scale scale_ = Scale::fitting(0);
  float largest_ = 0;
};

/// Stores each row as it comes. The multipliers start on the first piece before its scale is known to hold. The barrier
/// needs every thread, so the loaders pass it while loads are under way, at about the time that the multipliers do.
__device__ __forceinline__ void load_first_tile(const Job& job, Shared& shared, GridBarrier<>& weights_are_rounded) {
  constexpr int kAtOnce = 4;
  constexpr int kBatches = kRowsOfLoader / kAtOnce;  // of each piece
  const int first_row = warp_number() % kLoaderWarps * kRowsOfLoader;
  const TilePoints points(job, blockIdx.x);
  const float4 sample = points.sample();
  TileScale scale;
  bool is_guessing = true;
  for (;; is_guessing = false) {
#pragma unroll 1
    for (unsigned batch = 0; batch < kPieces * kBatches; ++batch) {
      const int piece = batch / kBatches;
      const int row = batch % kBatches * kAtOnce;
      if (is_guessing && batch == kBatches) FirstPieceIsIn::arrive();
      FloatPiece floats[kAtOnce];
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) floats[i] = points.load(piece, first_row + row + i);
      if (is_guessing && batch == 0) scale.guess_from(sample);
      if (is_guessing && batch == 1) weights_are_rounded.arrive();
      if (is_guessing && batch == kBatches) weights_are_rounded.wait();
      const RoundedRows<kTilePoints> rows(shared.tile, opaque(first_row));
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) rows.store(piece, row + i, scale.round(floats[i]));
    }
    if (scale.has_held()) break;
    scale.widen(shared.reaches);
  }
  if (first_row + lane_number() == 0) shared.tile_units[0] = scale.unit(), shared.first_guess_failed = !is_guessing;
  publish_stores();
  FirstTileIsIn::arrive();
}

/// The loaders hold the next tile in their registers, and store each piece as soon as the last band is done with it.
/// They spread their loads over the time that the present tile takes, since the weights would queue behind a burst.
__device__ __forceinline__ void load_later_tiles(const Job& job, Shared& shared) {
  constexpr int kPauseForEachBand = 36;  // nanoseconds before each row, which may come out twice as long
  const int first_row = warp_number() % kLoaderWarps * kRowsOfLoader;
  for (int tile = blockIdx.x + gridDim.x, round = 1; tile < job.tiles; tile += gridDim.x, ++round) {
    const TilePoints points(job, tile);
    TileScale scale;
    scale.guess_from(points.sample());
    uint4 words[kRowsOfLoader][kPieces];
    bool must_widen = false;  // tested at the bottom, or nvcc would copy the loop and spill its words
    do {
      if (must_widen) scale.widen(shared.reaches);
      const int from = opaque(first_row);
#pragma unroll
      for (int row = 0; row < kRowsOfLoader; ++row) {
        __nanosleep(kPauseForEachBand * job.bands);
        const FloatPiece floats[kPieces] = {points.load(0, from + row), points.load(1, from + row)};
#pragma unroll
        for (int piece = 0; piece < kPieces; ++piece) words[row][piece] = scale.round(floats[piece]);
      }
      must_widen = !scale.has_held();
    } while (must_widen);
#pragma unroll
    for (int piece = 0; piece < kPieces; ++piece) {
      PieceIsSpent::wait(piece);
      if (piece == 0 && first_row + lane_number() == 0) shared.tile_units[round % 2] = scale.unit();
      const RoundedRows<kTilePoints> rows(shared.tile, opaque(first_row));
#pragma unroll
      for (int row = 0; row < kRowsOfLoader; ++row) rows.store(piece, row, words[row][piece]);
      publish_stores();
      PieceIsIn::arrive(piece);
    }
  }
}

}  // namespace apod::tuned::hopper
