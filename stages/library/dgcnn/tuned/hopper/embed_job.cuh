/// @file
/// What the wide layer's kernels are given, and how a block divides its threads and its shared memory.
#pragma once

#include "stages/library/dgcnn/tuned/hopper/rounded_row.cuh"

namespace apod::tuned::hopper {

using dgcnn::kBandRows;

constexpr int kTilePoints = 128;
constexpr int kMultipliers = 2;  // warpgroups
constexpr int kLoaderWarps = 8;
constexpr int kLoaderThreads = kLoaderWarps * kWarpSize;
constexpr int kThreads = kMultipliers * kWarpgroupThreads + kLoaderThreads;
constexpr int kTileSliceWords = kTilePoints * kSliceWords;
constexpr int kBandSliceWords = kBandRows * kSliceWords;
constexpr int kBandPieceWords = kPieceSlices * kBandSliceWords;
constexpr int kRingPieces = 3;
constexpr int kArrivals = kMultipliers * kPieces;  // so that each keeps to one warpgroup
static_assert(kArrivals > kRingPieces);

// Barrier 0 is the GridBarrier's.
using Loaders = Barrier<1, kLoaderThreads>;
using Turn = Barrier<2, kMultipliers * kWarpgroupThreads>;  // one for each multiplier
using PieceIsSpent = Barrier<2 + kMultipliers, kThreads>;   // one for each piece of the tile
using PieceIsIn = Barrier<2 + kMultipliers + kPieces, kWarpgroupThreads + kLoaderThreads>;  // likewise
using FirstPieceIsIn = Barrier<2 + kMultipliers + 2 * kPieces, kThreads>;
using FirstTileIsIn = Barrier<3 + kMultipliers + 2 * kPieces, kThreads>;

struct Shared {
  uint4 tile[kPieces * kPieceSlices * kTileSliceWords];
  uint4 ring[kRingPieces][kBandPieceWords];
  unsigned reaches[kLoaderWarps];  // of each warp's rows
  bool first_guess_failed;
  float tile_units[2];  // which the block's tiles use in turn
  Arrival arrivals[kArrivals];
};

struct Job {
  Features features;
  Layer layer;
  uint4* weights;  // for each band, its pieces
  float2* lines;   // for each output, the unit and the shift that turn a product into its value
  dgcnn::PartialPools pools;
  int bands;  // as many for each multiplier
  int tiles;
  int rounds;  // the most tiles that a block takes
};

/// A warp's number, in a form from which nvcc sees that its lanes agree.
__device__ inline int warp_number() { return __shfl_sync(kAllLanes, threadIdx.x / kWarpSize, 0); }

}  // namespace apod::tuned::hopper
