// The wide layer in one pass over the features. A block keeps a tile of 128 points in shared memory, and all the
// weights stream past it from the L2 cache. Two warpgroups multiply, each by every other band of 64 outputs, so that
// one pools while the other has the Tensor Cores. Two more meanwhile round the next tile into their registers. A sixth
// of the time goes to reading the first tile, when there is nothing to multiply yet. The weights are rounded during
// that wait, since a launch of their own would delay it. After it the Tensor Cores are busy nine tenths of the time.
#include <algorithm>

#include "stages/library/dgcnn/tuned/hopper/embed.hpp"
#include "stages/library/dgcnn/tuned/hopper/grid_barrier.cuh"
#include "stages/library/dgcnn/tuned/hopper/multiplying.cuh"
#include "stages/library/dgcnn/tuned/hopper/tile_rounding.cuh"
#include "stages/library/spatial/tuned/chain.cuh"

namespace apod::tuned::hopper {
namespace {

constexpr int kWarps = kThreads / kWarpSize;

// A warp rounds one output's weights. The sign of its scale goes into them, so that no unit is negative.
__device__ __forceinline__ void round_weights(const Job& job, int output) {
  const int source = min(output, job.layer.outputs - 1);  // what is beyond the last output is never stored
  const float gain = job.layer.scale[source];
  const float shift = job.layer.shift[source];
  FloatRow floats;
  floats.load(job.layer.weights + std::size_t(source) * job.layer.inputs, job.layer.inputs);
  floats.clear_from(job.layer.inputs);
  const Scale scale = Scale::fitting(reach_of_warp(floats.largest()));
  if (lane_number() == 0) job.lines[output] = {scale.unit() * fabsf(gain), shift};
  const RoundedRow row = RoundedRow::of(floats, copysignf(scale.factor(), gain));
  uint4* band = job.weights + std::size_t(output / kBandRows) * kPieces * kBandPieceWords;
#pragma unroll
  for (int piece = 0; piece < kPieces; ++piece) row.store<kBandRows>(piece, band, output % kBandRows);
}

__global__ void __launch_bounds__(kThreads, 1) embed_tiles(const __grid_constant__ Job job) {
  extern __shared__ __align__(1024) unsigned char tile_memory[];
  Shared& shared = *reinterpret_cast<Shared*>(tile_memory);
  follow_chain();
  WeightRing(job, shared).prepare();
  const int warp = warp_number();
#pragma unroll 1
  for (int output = warp * gridDim.x + blockIdx.x; output < job.bands * kBandRows; output += kWarps * gridDim.x) {
    round_weights(job, output);
  }
  GridBarrier weights_are_rounded;
  if (blockIdx.x >= job.tiles) return weights_are_rounded.arrive(), weights_are_rounded.wait();

  const TilePoints first(job, blockIdx.x);
  load_first_tile(first, shared, [&](int batch) {
    if (batch == 0) weights_are_rounded.arrive();
    if (batch < kFirstBatches - 1) return;
    weights_are_rounded.wait();
    if (warp == 0) WeightRing(job, shared).start();
  });

  const int group = warp * kWarpSize / kWarpgroupThreads;
  if (group < kMultipliers) {
    shrink_to<96>();
    multiply_tiles(job, first.count, shared, group);
  } else {
    grow_to<160>();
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
  const std::size_t blocks = std::max((tiles + rounds - 1) / rounds, std::min(processors, bands * kBandRows / kWarps));
  launch_chained<embed_tiles>({blocks, kThreads, sizeof(Shared), Start::kAllTogether}, context.stream(), job);
  return job.pools;
}

}  // namespace apod::tuned::hopper
