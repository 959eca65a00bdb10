// The wide layer for any card, pooled while its products are still in registers. Outputs are the rows of the product
// and points its columns, so pooling is mostly within a lane. The time goes to the products and to feeding them from
// the L2 cache. Two small blocks on a multiprocessor beat one large one: one multiplies while the other starts or
// pools.
#include <cuda_pipeline_primitives.h>
#include <math_constants.h>

#include "stages/library/dgcnn/tuned/hopper/embed.hpp"
#include "stages/library/dgcnn/tuned/pooling.cuh"
#include "stages/library/spatial/tuned/chain.cuh"

namespace apod::tuned::dgcnn {
namespace {

// A block has a warp for each pair of a band of outputs and a band of points.
constexpr int kLayerBands = 2;
constexpr int kPointBands = 2;
constexpr int kEmbedThreads = kLayerBands * kPointBands * kWarpSize;
constexpr int kStageBands = kLayerBands + kPointBands;
constexpr int kStageWords = kStageBands * kGroupWords;
constexpr int kStages = 4;  // 64 KB, which is all that Turing has
constexpr int kPoolThreads = 128;
// The join's blocks take their places early. This room, which they do not use, keeps them from all crowding onto the
// few multiprocessors that are idle then.
constexpr int kPoolRoom = 48 << 10;

// Adds up a warp's products, while the block copies later groups of channels into a ring of stages in shared memory.
__device__ __forceinline__ void multiply_staged(const PackedMatrix& weights, int first_layer_band, int layer_bands,
                                                const PackedMatrix& points, int first_band, int bands,
                                                RowProducts (&sums)[kBandTiles]) {
  extern __shared__ uint4 stages[];
  const int warp = threadIdx.x / kWarpSize;
  const uint4* next[kStageBands];  // a band past the last repeats it
#pragma unroll
  for (int i = 0; i < kStageBands; ++i) {
    next[i] = i < kLayerBands ? weights.words + word_of(weights, min(first_layer_band + i, layer_bands - 1), warp)
                              : points.words + word_of(points, min(first_band + i - kLayerBands, bands - 1), warp);
  }
  const auto fetch = [&](unsigned group) {
    uint4* stage = stages + group % kStages * kStageWords + threadIdx.x;
    if (group < weights.groups) {
#pragma unroll
      for (int i = 0; i < kStageBands; ++i) {
#pragma unroll
        for (int word = 0; word < kGroupWords; word += kEmbedThreads) {
          __pipeline_memcpy_async(stage + i * kGroupWords + word, next[i] + word, sizeof(uint4));
        }
        next[i] += kGroupWords;
      }
    }
    __pipeline_commit();
  };

  const auto multiply_stage = [&](unsigned group, bool split) {
    __pipeline_wait_prior(kStages - 2);
    __syncthreads();  // this group is in, and everyone is done with the last, whose stage is refilled next
    fetch(group + kStages - 1);
    const uint4* stage = stages + group % kStages * kStageWords + lane_number();
    load_and_multiply(stage + warp % kLayerBands * kGroupWords,
                      stage + (kLayerBands + warp / kLayerBands) * kGroupWords, split, sums);
  };
  for (int group = 0; group < kStages - 1; ++group) fetch(group);
  if (weights.split) return multiply_stage(0, true);
#pragma unroll 1
  for (int group = 0; group < weights.groups; ++group) multiply_stage(group, false);
}

// The maximum and the sum of an output over the first `points` of a band, from a quad's products.
__device__ __forceinline__ float2 pool_products(const RowProducts& products, int points, float unit, float offset) {
  Pool pool(unit, offset);
#pragma unroll
  for (int i = 0; i < 16; ++i) {
    if (points == kBandRows || column_of(i) < points) pool.add(products[i]);
  }
  return pool.of_quad();
}

// A warp leaves the maximum and the sum of each of its outputs over its band of points.
__global__ void __launch_bounds__(kEmbedThreads, 2)
    embed_bands(PackedFeatures features, PackedLayer layer, const float* offsets, int layer_bands, float2* partials) {
  follow_chain();
  const int blocks_across = (layer_bands + kLayerBands - 1) / kLayerBands;
  const int first_layer_band = blockIdx.x % blocks_across * kLayerBands;
  const int first_band = blockIdx.x / blocks_across * kPointBands;
  RowProducts sums[kBandTiles] = {};
  multiply_staged(layer.matrix, first_layer_band, layer_bands, features.matrix, first_band,
                  features.clouds * features.bands, sums);

  const int outputs = layer.layer.outputs;
  const int layer_band = first_layer_band + threadIdx.x / kWarpSize % kLayerBands;
  const int band = first_band + threadIdx.x / kWarpSize / kLayerBands;
  const int cloud = band / features.bands;
  if (cloud >= features.clouds || layer_band >= layer_bands) return;  // a whole warp leaves together
  float units[kBandTiles];
  float shifts[kBandTiles];
  const auto output_of = [&](int tile) { return layer_band * kBandRows + row_in_band(tile, lane_number() / 4); };
#pragma unroll
  for (int tile = 0; tile < kBandTiles; ++tile) {
    const int output = min(output_of(tile), outputs - 1);  // idle lanes stay for the shuffles
    units[tile] = layer.units[output] * features.units[cloud];
    shifts[tile] = offsets[std::size_t(cloud) * outputs + output];
  }
  const auto pool = [&](int points) {
#pragma unroll
    for (int tile = 0; tile < kBandTiles; ++tile) {
      const float2 partial = pool_products(sums[tile], points, units[tile], shifts[tile]);
      if (output_of(tile) < outputs && lane_number() % 4 == 0)
        partials[std::size_t(band) * outputs + output_of(tile)] = partial;
    }
  };
  const int points_left = features.points - band % features.bands * kBandRows;
  points_left >= kBandRows ? pool(kBandRows) : pool(points_left);  // the first is compiled with no tests
}

// A thread joins the parts of one output of one cloud, in a fixed order.
__global__ void join_parts(Features features, int outputs, PartialPools pools, float* pooled) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t cloud = i / outputs;
  const int output = i % outputs;
  follow_chain();
  if (cloud >= features.clouds) return;
  float maximum = -CUDART_INF_F;
  float total = 0;
#pragma unroll 8
  for (int part = 0; part < pools.parts; ++part) {
    const float2 partial = pools.values[(cloud * pools.parts + part) * outputs + output];
    maximum = fmaxf(maximum, partial.x);
    total += partial.y;
  }
  pooled[2 * cloud * outputs + output] = isnan(total) ? total : maximum;  // fmaxf passes over NaN
  pooled[(2 * cloud + 1) * outputs + output] = total / features.points;
}

PartialPools embed_by_bands(Features features, Layer layer, Context& context) {
  const PackedFeatures points = pack_features(features, features.channels, context);
  const PackedLayer weights = pack_layer(layer, Acts::kOnPoints, Lifetime::kScratch, context);
  const std::size_t clouds = features.clouds;
  float* offsets = context.scratch<float>(clouds * layer.outputs);
  apply_dense(points.centres, features.clouds, features.channels, layer, Activation::kNone, offsets, context);

  auto* partials = context.scratch<float2>(clouds * points.bands * layer.outputs);
  const int layer_bands = bands_for(layer.outputs);
  const std::size_t blocks =
      (clouds * points.bands + kPointBands - 1) / kPointBands * ((layer_bands + kLayerBands - 1) / kLayerBands);
  launch_chained<embed_bands>({blocks, kEmbedThreads, kStages * kStageWords * sizeof(uint4)}, context.stream(), points,
                              weights, offsets, layer_bands, partials);
  return {partials, points.bands};
}

// A kit that was built for older cards keeps to their instructions.
bool on_hopper() {
  return architecture_of<join_parts>() == 90 && cuda::attribute(cudaDevAttrComputeCapabilityMajor) == 9;
}

}  // namespace

void embed_and_pool(Features features, Layer layer, float* pooled, Context& context) {
  const PartialPools pools = on_hopper() && hopper::can_embed(features, layer)
                                 ? hopper::embed(features, layer, context)
                                 : embed_by_bands(features, layer, context);
  const std::size_t blocks = (std::size_t(features.clouds) * layer.outputs + kPoolThreads - 1) / kPoolThreads;
  launch_chained<join_parts>({blocks, kPoolThreads, kPoolRoom}, context.stream(), features, layer.outputs, pools,
                             pooled);
}

}  // namespace apod::tuned::dgcnn
