// The wide layer in one pass over the features. A block keeps a tile of 128 points in shared memory, and all the
// weights stream past it from the L2 cache. Two warpgroups multiply, each by every other band of 64 outputs, so that
// one pools while the other has the Tensor Cores. Two more meanwhile round the next tile into their registers. A sixth
// of the time goes to reading the first tile. During that wait the multipliers round the weights, since a launch of
// their own would delay it, and start on the first half of the channels. After it the Tensor Cores are busy nine tenths
// of the time.
#include <algorithm>

#include "stages/library/dgcnn/tuned/hopper/embed.hpp"
#include "stages/library/dgcnn/tuned/hopper/grid_barrier.cuh"
#include "stages/library/dgcnn/tuned/hopper/multiplying.cuh"
#include "stages/library/dgcnn/tuned/hopper/tile_rounding.cuh"
#include "stages/library/spatial/tuned/chain.cuh"

namespace apod::tuned::hopper {
namespace {

constexpr int kMultiplierWarps = kMultipliers * kWarpgroupThreads / kWarpSize;

// A warp rounds one output's weights. The sign of its scale goes into them, so that no unit is negative.
__device__ __forceinline__ void round_weights(const Job& job, int output) {
  const int source = min(output, job.layer.outputs - 1);  // what is beyond the last output is never stored
  const float gain = job.layer.scale[source];
  const float shift = job.layer.shift[source];
  FloatPiece floats[kPieces];
  float largest = 0;
#pragma unroll
  for (int piece = 0; piece < kPieces; ++piece) {
    floats[piece] = FloatPiece::of(piece, job.layer.weights, source, job.layer.inputs);
    floats[piece].clear_from(piece, job.layer.inputs);
    largest = floats[piece].largest(largest);
  }
  const Scale scale = Scale::fitting(reach_of_warp(largest));
  if (lane_number() == 0) job.lines[output] = {scale.unit() * fabsf(gain), shift};
  const RoundedRows<kBandRows> band(job.weights + std::size_t(output / kBandRows) * kPieces * kBandPieceWords, 0);
#pragma unroll
  for (int piece = 0; piece < kPieces; ++piece) {
    band.store(piece, output % kBandRows, floats[piece].rounded(copysignf(scale.factor(), gain)));
  }
}

__global__ void __launch_bounds__(kThreads, 1) embed_tiles(const __grid_constant__ Job job) {
  extern __shared__ __align__(1024) unsigned char tile_memory[];
  Shared& shared = *reinterpret_cast<Shared*>(tile_memory);
  follow_chain();
  const int warp = warp_number();
  const bool has_tiles = blockIdx.x < job.tiles;
  GridBarrier weights_are_rounded;
  if (warp < kMultiplierWarps) {
    shrink_to<96>();
    if (warp == 0) WeightRing(job, shared).prepare();
#pragma unroll 1
    for (int output = blockIdx.x * kMultiplierWarps + warp; output < job.bands * kBandRows;
         output += gridDim.x * kMultiplierWarps) {
      round_weights(job, output);
    }
    weights_are_rounded.arrive();
    weights_are_rounded.wait();
    if (has_tiles) multiply_tiles(job, shared, warp * kWarpSize / kWarpgroupThreads);
  } else {
    grow_to<160>();
    if (!has_tiles) return weights_are_rounded.arrive(), weights_are_rounded.wait();
    load_first_tile(job, shared, weights_are_rounded);
    load_later_tiles(job, shared);
  }
}

}  // namespace

bool can_embed(Features features, Layer layer) {
  const auto aligned = [](const float* values) {
    return reinterpret_cast<std::uintptr_t>(values) % sizeof(float4) == 0;
  };
  return features.channels > kMostChannels / 4 && features.channels <= kMostChannels && features.channels % 4 == 0 &&
         aligned(features.values) && aligned(layer.weights);
}

dgcnn::PartialPools embed(Features features, Layer layer, Context& context) {
  const int parts = (features.points + kTilePoints - 1) / kTilePoints;
  const int tiles = features.clouds * parts;
  const int bands = (dgcnn::bands_for(layer.outputs) + kMultipliers - 1) / kMultipliers * kMultipliers;
  const int processors = cuda::attribute(cudaDevAttrMultiProcessorCount);
  const int rounds = (tiles + processors - 1) / processors;
  const Job job{features,
                layer,
                context.scratch<uint4>(std::size_t(bands) * kPieces * kBandPieceWords),
                context.scratch<float2>(bands * kBandRows),
                {context.scratch<float2>(std::size_t(tiles) * layer.outputs), parts},
                bands,
                tiles,
                rounds};
  // With few tiles, some blocks only help with the weights.
  const std::size_t blocks =
      std::max((tiles + rounds - 1) / rounds, std::min(processors, bands * kBandRows / kMultiplierWarps));
  launch_chained<embed_tiles>({blocks, kThreads, sizeof(Shared), Start::kAllTogether}, context.stream(), job);
  return job.pools;
}

}  // namespace apod::tuned::hopper
