/// @file
/// What the wide layer's kernels are given, and how a block divides its threads and its shared memory.
#pragma once

#include "stages/library/dgcnn/tuned/hopper/rounded_row.cuh"

namespace apod::tuned::hopper {

using dgcnn::kBandRows;
using dgcnn::kLanes;
using dgcnn::lane_id;

constexpr int kTilePoints = 128;
constexpr int kMultipliers = 2;  // warpgroups
constexpr int kLoaderWarps = 8;
constexpr int kWarpPoints = kTilePoints / kLoaderWarps;
constexpr int kThreads = kMultipliers * kWarpgroupThreads + kLoaderWarps * kLanes;
constexpr int kBandSliceWords = kBandRows * kSliceWords;
constexpr int kPieceSlices = 4;  // weights are copied a piece at a time
constexpr int kPieceWords = kPieceSlices * kBandSliceWords;
constexpr int kBandPieces = kSlices / kPieceSlices;
constexpr int kRingPieces = 12 / kPieceSlices;
constexpr int kArrivals = kMultipliers * kBandPieces * 3;  // so that each keeps to one warpgroup and one place
static_assert(kArrivals % kRingPieces == 0);
constexpr int kTileSliceWords = kTilePoints * kSliceWords;
constexpr int kRoundingWarps = 8;

using TileIsIn = Handover<1, kThreads>;
using TileIsSpent = Handover<2, kThreads>;

struct Shared {
  uint4 tile[kSlices * kTileSliceWords];
  uint4 ring[kRingPieces][kPieceWords];
  unsigned exponents[kThreads / kLanes];  // of each warp's rows
  float tile_unit;
  Arrival arrivals[kArrivals];
};

struct Job {
  Features features;
  Layer layer;
  uint4* weights;  // for each band, its slices
  float* units;    // for each output
  dgcnn::PartialPools pools;
  int bands;  // as many for each multiplier
  int tiles;
};

}  // namespace apod::tuned::hopper
