// The wide layer in one pass over the features. A block keeps a tile of 128 points in shared memory, and all the weights
// stream past it from the L2 cache. Each of its four warpgroups takes every fourth band of 64 outputs. A product must
// wait for the last one into the same sums, so it takes two warpgroups to fill the Tensor Cores while the others pool.
// Two thirds of the time go to products, and most of the rest to reading tiles, when there is nothing to multiply.
#include <cooperative_groups.h>

#include "common/cuda/resources.hpp"
#include "stages/library/dgcnn/tuned/hopper/embed.hpp"
#include "stages/library/dgcnn/tuned/hopper/rounded_row.cuh"
#include "stages/library/dgcnn/tuned/pooling.cuh"

namespace apod::tuned::hopper {
namespace {

using dgcnn::kAllLanes;
using dgcnn::kBandRows;
using dgcnn::kLanes;
using dgcnn::lane_id;

constexpr int kTilePoints = 128;
constexpr int kWarpgroups = 4;
constexpr int kThreads = kWarpgroups * kWarpgroupThreads;
constexpr int kWarps = kThreads / kLanes;
constexpr int kWarpPoints = kTilePoints / kWarps;
constexpr int kRingSlices = 3;
constexpr int kBandSliceWords = kBandRows * kSliceWords;
constexpr int kTileSliceWords = kTilePoints * kSliceWords;
constexpr int kHeadStartSlices = V & 7;

struct Shared {
  uint4 tile[kSlices * kTileSliceWords];
  uint4 rings[kWarpgroups][kRingSlices][kBandSliceWords];
  Arrival arrivals[kWarpgroups][kRingSlices];
  unsigned exponents[kWarps];  // of the largest value in each warp's points
};

struct Job {
  Features features;
  Layer layer;
  uint4* weights;  // for each band, its slices
  float* units;    // for each output
  dgcnn::PartialPools pools;
  float* pooled;
  int bands;
  int tiles;
};

// A warp's points of a tile, of which the first `count` exist.
struct Stretch {
  const float* values;
  int count;
  int channels;

  __device__ Stretch(const Job& job, int tile) : channels(job.features.channels) {
    const int point = tile % job.pools.parts * kTilePoints + threadIdx.x / kLanes * kWarpPoints;
    values = job.features.values + (std::size_t(tile / job.pools.parts) * job.features.points + point) * channels;
    count = tile < job.tiles ? job.features.points - point : 0;
  }

  __device__ void expect(int first, int rows) const {
    rows = min(rows, min(count, kWarpPoints) - first);
    if (lane_id() == 0 && rows > 0) prefetch(values + first * channels, rows * channels * sizeof(float));
  }
};

// The grid rounds the weights, a warp for each output.
__device__ __forceinline__ void round_weights(const Job& job) {
  for (int output = threadIdx.x / kLanes * gridDim.x + blockIdx.x; output < job.bands * kBandRows; output += kWarps * gridDim.x) {
    const bool exists = output < job.layer.outputs;
    const float scale = exists ? job.layer.scale[output] : 0;
    FloatRow floats;
    floats.load(job.layer.weights + std::size_t(output) * job.layer.inputs, exists ? job.layer.inputs : 0);
    RoundedRow row;
    const float unit = row.round(floats).unit() * scale;
    if (lane_id() == 0) job.units[output] = unit;
    row.store<kBandRows>(job.weights + std::size_t(output / kBandRows) * kSlices * kBandSliceWords, output % kBandRows);
  }
  asm volatile("fence.proxy.async.global;" ::: "memory");
}

// The whole block brings in a tile, and returns its unit. A row has a scale of its own until the tile's is known.
__device__ __forceinline__ float load_tile(const Job& job, int tile, Shared& shared) {
  constexpr int kAtOnce = 4;
  const Stretch stretch(job, tile);
  RoundedRow rows[kWarpPoints] = {};
  unsigned exponent = 0;  // of the row with this lane's number
#pragma unroll 1  // unrolled, nvcc would start more loads than there are registers for
  for (int first = 0; first < kWarpPoints; first += kAtOnce) {
    FloatRow floats[kAtOnce];
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) {
      floats[i].load(stretch.values + (first + i) * stretch.channels, first + i < stretch.count ? stretch.channels : 0);
    }
#pragma unroll
    for (int i = kAtOnce; i < kWarpPoints; ++i) rows[i - kAtOnce] = rows[i];
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) {
      const Scale scale = rows[kWarpPoints - kAtOnce + i].round(floats[i]);
      if (lane_id() == first + i) exponent = scale.exponent;
    }
  }
  const unsigned of_warp = __reduce_max_sync(kAllLanes, exponent);
  if (lane_id() == 0) shared.exponents[threadIdx.x / kLanes] = of_warp;
  __syncthreads();  // the exponents are in, and the last tile is spent

  const Scale common{__reduce_max_sync(kAllLanes, shared.exponents[lane_id() % kWarps])};
#pragma unroll
  for (int i = 0; i < kWarpPoints; ++i) {
    rows[i].rescale({__shfl_sync(kAllLanes, exponent, i)}, common);
    rows[i].store<kTilePoints>(shared.tile, threadIdx.x / kLanes * kWarpPoints + i);
  }
  publish_stores();
  __syncthreads();  // the tile is in
  return common.unit();
}

// The slices of one warpgroup's bands on their way through shared memory, once for each of the block's tiles.
class WeightRing {
 public:
  __device__ WeightRing(const Job& job, Shared& shared, int group)
      : job_(job), places_(shared.rings[group]), arrivals_(shared.arrivals[group]), group_(group) {}

  // A barrier must follow.
  __device__ __forceinline__ void start() {
    if (!is_copier() || group_ >= job_.bands) return;
    for (int i = 0; i < kRingSlices; ++i) arrivals_[i].prepare();
    publish_stores();
    for (int i = 0; i < kRingSlices; ++i) fetch(i, group_, i);
  }

  __device__ __forceinline__ unsigned await_next() {
    arrivals_[taken_ % kRingSlices].await(taken_ / kRingSlices);
    return locate(places_[taken_++ % kRingSlices]);
  }

  // The slice taken `ago` calls ago, which was this one of `band`, makes way. `next_band` is negative after the last.
  __device__ __forceinline__ void release(int ago, int slice, int band, int next_band) const {
    const int wanted = slice + kRingSlices;
    if (wanted >= kSlices) band = next_band;
    if (is_copier() && band >= 0) fetch((taken_ - ago) % kRingSlices, band, wanted % kSlices);
  }

 private:
  __device__ static bool is_copier() { return threadIdx.x % kWarpgroupThreads == 0; }

  __device__ __forceinline__ void fetch(unsigned place, int band, int slice) const {
    arrivals_[place].copy(places_[place], job_.weights + std::size_t(band * kSlices + slice) * kBandSliceWords, sizeof places_[0]);
  }

  const Job& job_;
  uint4 (*places_)[kBandSliceWords];
  Arrival* arrivals_;
  int group_;
  unsigned taken_ = 0;
};

// Pools one of a thread's two outputs over the first `points` of the tile.
__device__ __forceinline__ float2 pool_tile(const Sums& sums, int which, int points, float unit, float shift) {
  dgcnn::Pool pool;
#pragma unroll
  for (int i = 0; i < kTilePoints / 4; ++i) {
    const int column = i / 2 * 8 + lane_id() % 4 * 2 + i % 2;
    if (points == kTilePoints || column < points) pool.add(sums[i / 2 * 4 + 2 * which + i % 2] * unit + shift);
  }
  return pool.of_quad();
}

// One warpgroup multiplies the tile by a band, and pools the products.
__device__ __forceinline__ void embed_band(const Job& job, int tile, float tile_unit, int band, unsigned points, WeightRing& ring) {
  const int outputs = job.layer.outputs;
  const int output = band * kBandRows + threadIdx.x % kWarpgroupThreads / kLanes * 16 + lane_id() / 4;
  const float units[] = {job.units[output], job.units[output + 8]};
  const float shifts[] = {job.layer.shift[min(output, outputs - 1)], job.layer.shift[min(output + 8, outputs - 1)]};
  const int next_band = band + kWarpgroups < job.bands ? band + kWarpgroups : tile + gridDim.x < job.tiles ? band % kWarpgroups : -1;

  Sums sums;
  pin(sums);
#pragma unroll
  for (int slice = 0; slice < kSlices; ++slice) {
    start_products(sums, ring.await_next(), points + slice * kTileSliceWords, slice > 0);
    if (slice + 1 == kHeadStartSlices && band + 1 < min(kWarpgroups, job.bands)) signal(band + 1);
    if (slice > 0) await_products<1>(), ring.release(2, slice - 1, band, next_band);
  }
  await_products<0>();
  pin(sums);
  ring.release(1, kSlices - 1, band, next_band);

  const auto pool = [&](int count) {
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const float2 partial = pool_tile(sums, i, count, units[i] * tile_unit, shifts[i]);
      if (lane_id() % 4 == 0 && output + 8 * i < outputs) job.pools.values[std::size_t(tile) * outputs + output + 8 * i] = partial;
    }
  };
  const int count = job.features.points - tile % job.pools.parts * kTilePoints;
  count >= kTilePoints ? pool(kTilePoints) : pool(count);  // the first is compiled with no tests
}

__global__ void __launch_bounds__(kThreads, 1) embed_tiles(const __grid_constant__ Job job) {
  extern __shared__ __align__(1024) unsigned char tile_memory[];
  Shared& shared = *reinterpret_cast<Shared*>(tile_memory);
  const int group = __shfl_sync(kAllLanes, threadIdx.x / kWarpgroupThreads, 0);  // so that nvcc sees that lanes agree
  WeightRing ring(job, shared, group);
  const auto grid = cooperative_groups::this_grid();
  if (V & 64) Stretch(job, blockIdx.x).expect(0, kWarpPoints / 2); else if (!(V & 128)) Stretch(job, blockIdx.x).expect(0, kWarpPoints);
  round_weights(job);
  if (V & 128) Stretch(job, blockIdx.x).expect(0, kWarpPoints);
  grid.sync();  // the weights are rounded
  ring.start();
  for (int tile = blockIdx.x; tile < job.tiles; tile += gridDim.x) {
    const float unit = load_tile(job, tile, shared);
    if (kHeadStartSlices > 0 && group > 0 && group < job.bands) await_signal(group);  // or all would pool at once
    for (int band = group; band < job.bands; band += kWarpgroups) {
      constexpr int kRowsAhead = V & 16 ? 4 : 2;
      if (!(V & 32)) Stretch(job, tile + gridDim.x).expect(band / kWarpgroups * kRowsAhead, kRowsAhead);
      embed_band(job, tile, unit, band, locate(shared.tile), ring);
    }
  }
  grid.sync();  // every tile is pooled
  for (std::size_t i = grid.thread_rank(); i < std::size_t(job.features.clouds) * job.layer.outputs; i += grid.num_threads()) {
    dgcnn::join_parts(job.pools, job.features.points, job.layer.outputs, i, job.pooled);
  }
}

}  // namespace

bool can_embed(Features features, Layer layer) {
  const auto aligned = [](const float* values) { return reinterpret_cast<std::uintptr_t>(values) % sizeof(float4) == 0; };
  return features.channels > kMostChannels / 4 && features.channels <= kMostChannels && features.channels % 4 == 0 &&
         aligned(features.values) && aligned(layer.weights);
}

void embed(Features features, Layer layer, float* pooled, Context& context) {
  const int parts = (features.points + kTilePoints - 1) / kTilePoints;
  const int tiles = features.clouds * parts;
  const int bands = dgcnn::bands_for(layer.outputs);
  Job job{features,
                layer,
                context.scratch<uint4>(std::size_t(bands) * kSlices * kBandSliceWords),
                context.scratch<float>(bands * kBandRows),
                {context.scratch<float2>(std::size_t(tiles) * layer.outputs), parts},
 pooled,                bands,
                tiles};
  const int processors = cuda::attribute(cudaDevAttrMultiProcessorCount);
  const int rounds = (tiles + processors - 1) / processors;
  const std::size_t blocks = (tiles + rounds - 1) / rounds;
  void* arguments[] = {&job};
  cuda::check(cudaFuncSetAttribute(embed_tiles, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared)));
  cuda::check(cudaLaunchCooperativeKernel(embed_tiles, blocks, kThreads, arguments, sizeof(Shared), context.stream()), "embedding");
}

}  // namespace apod::tuned::hopper
