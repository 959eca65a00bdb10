/// @file
/// The two warpgroups that multiply a block's tiles by every other band of weights each, and pool the products.
#pragma once

#include "stages/library/dgcnn/tuned/hopper/embed_job.cuh"
#include "stages/library/dgcnn/tuned/pooling.cuh"

namespace apod::tuned::hopper {

/// The weights on their way through shared memory, once for each of the block's tiles. Pieces are numbered throughout.
class WeightRing {
 public:
  __device__ WeightRing(const Job& job, Shared& shared) : job_(job), shared_(shared) {
    const bool has_last_round = blockIdx.x + (job.rounds - 1) * gridDim.x < job.tiles;
    pieces_ = (job.rounds - (has_last_round ? 0 : 1)) * job.bands * kPieces;
  }

  /// By the first warp. A barrier must follow.
  __device__ void prepare() const {
    if (threadIdx.x < kArrivals) shared_.arrivals[threadIdx.x].prepare();
    publish_stores();
  }

  /// By the warp that prepared it, once all the weights are rounded.
  __device__ void start() const {
    publish_global_stores();
    __syncwarp();  // every lane has done so
    for (int piece = 0; piece < kRingPieces; ++piece) fetch(piece, piece, place_of(piece));
  }

  /// By one warp, when the piece's place is free. `in_layer` is its number within the weights, or up to twice that.
  /// The Tensor Cores run dry meanwhile, so it holds no division.
  __device__ __forceinline__ void fetch(unsigned piece, unsigned in_layer, unsigned place) const {
    if (piece >= pieces_) return;
    const unsigned word = min(in_layer, in_layer - job_.bands * kPieces) * kBandPieceWords;
    shared_.arrivals[piece % kArrivals].copy(place, job_.weights + word, kBandPieceWords * sizeof(uint4));
  }

  __device__ __forceinline__ void await(unsigned piece) const {
    shared_.arrivals[piece % kArrivals].await(piece / kArrivals);
  }

  __device__ __forceinline__ unsigned place_of(unsigned piece) const {
    return locate(shared_.ring[piece % kRingPieces]);
  }

 private:
  const Job& job_;
  Shared& shared_;
  unsigned pieces_;
};

/// One band's meeting with one tile.
struct Meeting {
  int band;
  unsigned first_piece;  ///< In the ring's numbering.
  bool starts_early;     ///< It is the warpgroup's first, and only the tile's first piece is in.
  bool awaits_tile;      ///< The loaders are still storing it.
  bool frees_tile;       ///< It is the warpgroup's last, and the loaders have another tile.
};

/// The warpgroups take turns. Left alone they fall into step, and then both pool at once while the Tensor Cores idle.
__device__ __forceinline__ void multiply_band(const WeightRing& ring, Meeting meeting, int group, const Shared& shared,
                                              Sums& sums) {
  const unsigned tile = locate(shared.tile);
  const int warp = warp_number() % (kWarpgroupThreads / kWarpSize);
  const unsigned places[] = {ring.place_of(meeting.first_piece), ring.place_of(meeting.first_piece + 1)};
  const auto release = [&](int piece) {
    if (meeting.frees_tile) PieceIsSpent::arrive(piece);
    if (warp > 0) return;
    ring.fetch(meeting.first_piece + piece + kRingPieces, meeting.band * kPieces + piece + kRingPieces, places[piece]);
  };
  const auto multiply = [&](int piece) {
#pragma unroll
    for (int i = 0; i < kPieceSlices; ++i) {
      const int slice = piece * kPieceSlices + i;
      start_products(sums, places[piece] + i * kBandSliceWords, tile + slice * kTileSliceWords, slice > 0);
      if (piece > 0 && i == 0) await_products<1>(), release(piece - 1);
    }
  };
  pin(sums);
  ring.await(meeting.first_piece);
  if (!meeting.starts_early) Turn::wait(group);
  if (meeting.awaits_tile) PieceIsIn::wait(0);
  multiply(0);
  if (meeting.starts_early) {
    await_products<0>();
    FirstTileIsIn::wait();
    if (shared.first_guess_failed) multiply(0), await_products<0>();
    Turn::wait(group);
  }
  ring.await(meeting.first_piece + 1);
  if (meeting.awaits_tile) PieceIsIn::wait(1);
  multiply(1);
  Turn::arrive(1 - group);
  await_products<0>();
  pin(sums);
  release(kPieces - 1);
}

/// Pools one of a thread's two outputs over the first `points` of the tile.
__device__ __forceinline__ float2 pool_tile(const Sums& sums, int which, int points, dgcnn::Pool pool) {
#pragma unroll
  for (int i = 0; i < kTilePoints / 4; ++i) {
    const int column = i / 2 * 8 + lane_number() % 4 * 2 + i % 2;
    if (points == kTilePoints || column < points) pool.add(sums[i / 2 * 4 + 2 * which + i % 2]);
  }
  return pool.of_quad();
}

/// All the weights must be rounded.
__device__ __forceinline__ void multiply_tiles(const Job& job, Shared& shared, int group) {
  const WeightRing ring(job, shared);
  const int outputs = job.layer.outputs;
  unsigned piece = group * kPieces;
  if (warp_number() == 0) ring.start();
  if (group == 1) Turn::arrive(0);
  FirstPieceIsIn::wait();
  publish_stores();  // the loaders' own fence would wait for their next loads
  for (int tile = blockIdx.x, round = 0; tile < job.tiles; tile += gridDim.x, ++round) {
    const int points = job.features.points - tile % job.pools.parts * kTilePoints;
    for (int band = group; band < job.bands; band += kMultipliers, piece += kMultipliers * kPieces) {
      const int output = band * kBandRows + threadIdx.x % kWarpgroupThreads / kWarpSize * 16 + lane_number() / 4;
      const float2 lines[] = {job.lines[output], job.lines[output + 8]};
      const Meeting meeting{.band = band,
                            .first_piece = piece,
                            .starts_early = piece == group * kPieces,
                            .awaits_tile = band == 0 && round > 0,
                            .frees_tile = band + kMultipliers >= job.bands && tile + gridDim.x < job.tiles};
      Sums sums;
      multiply_band(ring, meeting, group, shared, sums);

      const auto pool = [&](int count) {
#pragma unroll
        for (int i = 0; i < 2; ++i) {
          const float2 partial = pool_tile(sums, i, count, {lines[i].x * shared.tile_units[round % 2], lines[i].y});
          if (lane_number() % 4 == 0 && output + 8 * i < outputs)
            job.pools.values[std::size_t(tile) * outputs + output + 8 * i] = partial;
        }
      };
      points >= kTilePoints ? pool(kTilePoints) : pool(points);  // the first is compiled with no tests
    }
  }
  if (group == 0) Turn::wait(0);  // the last turn is given to nobody else
}

}  // namespace apod::tuned::hopper
