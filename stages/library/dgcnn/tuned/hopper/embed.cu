// The wide layer in one pass over the features. A block keeps a tile of 128 points in shared memory, and all the weights
// stream past it from the L2 cache. Two warpgroups multiply, each by every other band of 64 outputs, so that one pools
// while the other has the Tensor Cores. Two more meanwhile round the next tile into their registers.
// A quarter of the time goes to reading the first tile, when there is nothing to multiply yet, and the rest to products.
#include <algorithm>

#include "stages/library/dgcnn/tuned/hopper/embed.hpp"
#include "stages/library/dgcnn/tuned/hopper/rounded_row.cuh"
#include "stages/library/dgcnn/tuned/pooling.cuh"
#include "stages/library/spatial/tuned/chain.cuh"

#ifndef V
#define V 0
#endif

namespace apod::tuned::hopper {
namespace {

using dgcnn::kBandRows;
using dgcnn::kLanes;
using dgcnn::lane_id;

constexpr int kTilePoints = 128;
constexpr int kMultipliers = 2;  // warpgroups
constexpr int kLoaderWarps = 8;
constexpr int kWarpPoints = kTilePoints / kLoaderWarps;
constexpr int kRowsAtOnce = 2;
constexpr int kThreads = kMultipliers * kWarpgroupThreads + kLoaderWarps * kLanes;
constexpr int kRingStages = 6;
constexpr int kStageWords = kBandRows * kSliceWords;
constexpr int kTileSliceWords = kTilePoints * kSliceWords;
constexpr int kRoundingWarps = 8;

using TileIsIn = Handover<1, kThreads>;
using TileIsSpent = Handover<2, kThreads>;
using HeadStart = Handover<3, kMultipliers * kWarpgroupThreads>;

struct Shared {
  uint4 tile[kMostSlices * kTileSliceWords];
  uint4 rings[kMultipliers][kRingStages][kStageWords];
  float point_units[2][kTilePoints];  // a tile's are still being read when the next one comes in
  Arrival arrivals[kMultipliers][kRingStages];
};

struct Job {
  Features features;
  Layer layer;
  uint4* weights;  // for each band, its slices
  float* units;    // for each output
  dgcnn::PartialPools pools;
  int slices;
  int bands;
  int tiles;
};

// A warp rounds one output's weights.
__global__ void __launch_bounds__(kRoundingWarps* kLanes) round_weights(Job job) {
  follow_chain();
  const int output = blockIdx.x * kRoundingWarps + threadIdx.x / kLanes;
  const bool exists = output < job.layer.outputs;
  const float scale = exists ? job.layer.scale[output] : 0;
  FloatRow floats;
  floats.load(job.layer.weights + std::size_t(output) * job.layer.inputs, exists ? job.layer.inputs : 0);
  RoundedRow row;
  const float unit = row.round(floats) * scale;
  if (lane_id() == 0) job.units[output] = unit;
  row.store<kBandRows>(job.weights + std::size_t(output / kBandRows) * job.slices * kStageWords, output % kBandRows,
                       job.slices);
}

// The features were finished before round_weights() let this kernel start, so loaders need not follow the chain.
__device__ __forceinline__ void load_tiles(const Job& job, Shared& shared) {
  const int first_row = threadIdx.x / kLanes % kLoaderWarps * kWarpPoints;
  const int channels = job.features.channels;
  for (int tile = blockIdx.x, turn = 0; tile < job.tiles; tile += gridDim.x, turn ^= 1) {
    const int point = tile % job.pools.parts * kTilePoints + first_row;
    const int count = min(job.features.points - point, kWarpPoints);
    const float* source =
        job.features.values + (std::size_t(tile / job.pools.parts) * job.features.points + point) * channels;
    if (!(V & 1) && lane_id() < count) prefetch(source + lane_id() * channels, channels * sizeof(float));

    RoundedRow rows[kWarpPoints] = {};
    float own_unit = 0;
#pragma unroll 1  // unrolled, nvcc would start more loads than there are registers for
    for (int first = 0; first < kWarpPoints; first += kRowsAtOnce) {
      FloatRow floats[kRowsAtOnce];
#pragma unroll
      for (int i = 0; i < kRowsAtOnce; ++i) floats[i].load(source + (first + i) * channels, first + i < count ? channels : 0);
#pragma unroll
      for (int i = kRowsAtOnce; i < kWarpPoints; ++i) rows[i - kRowsAtOnce] = rows[i];
#pragma unroll
      for (int i = 0; i < kRowsAtOnce; ++i) {
        const float unit = rows[kWarpPoints - kRowsAtOnce + i].round(floats[i]);
        if (lane_id() == first + i) own_unit = unit;
      }
    }

    if (tile != blockIdx.x) TileIsSpent::take();
#pragma unroll
    for (int i = 0; i < kWarpPoints; ++i) rows[i].store<kTilePoints>(shared.tile, first_row + i, kMostSlices);
    if (lane_id() < kWarpPoints) shared.point_units[turn][first_row + lane_id()] = own_unit;
    publish_stores();
    TileIsIn::give();
  }
}

// The slices of one warpgroup's bands, over and over, on their way through shared memory.
class WeightRing {
 public:
  __device__ WeightRing(const Job& job, Shared& shared, int group)
      : job_(job), stages_(shared.rings[group]), arrivals_(shared.arrivals[group]), band_(group) {
    const int own_tiles = (job.tiles - blockIdx.x + gridDim.x - 1) / gridDim.x;
    if (threadIdx.x % kWarpgroupThreads == 0 && group < job.bands) passes_left_ = own_tiles;
    for (int stage = 0; stage < kRingStages; ++stage) fill(stage);
  }

  // Waits for the next slice.
  __device__ __forceinline__ std::uint64_t next() {
    if (++stage_ == kRingStages) stage_ = 0, ++turn_;
    if (!(V & 2) || turn_ == 0) arrivals_[stage_].await(turn_);
    return describe(stages_[stage_]);
  }

  // Products are done with the latest slice, or with the one before it.
  __device__ __forceinline__ void release_latest() { if (!(V & 2)) fill(stage_); }
  __device__ __forceinline__ void release_previous() { if (!(V & 2)) fill(stage_ == 0 ? kRingStages - 1 : stage_ - 1); }

 private:
  __device__ __forceinline__ void fill(int stage) {
    if (passes_left_ == 0) return;
    arrivals_[stage].copy(stages_[stage], job_.weights + std::size_t(band_ * job_.slices + slice_) * kStageWords,
                          kStageWords * sizeof(uint4));
    if (++slice_ == job_.slices) slice_ = 0, band_ += kMultipliers;
    if (band_ >= job_.bands) band_ %= kMultipliers, --passes_left_;
  }

  const Job& job_;
  uint4 (*stages_)[kStageWords];
  Arrival* arrivals_;
  int stage_ = -1;
  unsigned turn_ = 0;
  int band_;  // and slice_: what is copied next, by the one thread that has passes left
  int slice_ = 0;
  int passes_left_ = 0;
};

// Pools a thread's two outputs over the first `points` of the tile.
__device__ __forceinline__ void pool_tile(const Sums& sums, const float* point_units, int points, const float (&units)[2],
                                          const float (&shifts)[2], dgcnn::Pool (&pools)[2]) {
#pragma unroll
  for (int j = 0; j < kTilePoints / 8; ++j) {
    const int column = 8 * j + lane_id() % 4 * 2;
    const float2 pair = *reinterpret_cast<const float2*>(point_units + column);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (points < kTilePoints && column + i % 2 >= points) continue;
      pools[i / 2].add(sums[4 * j + i] * ((i % 2 == 0 ? pair.x : pair.y) * units[i / 2]) + shifts[i / 2]);
    }
  }
}

__device__ __forceinline__ void multiply_tiles(const Job& job, Shared& shared, int group) {
  follow_chain();
  WeightRing ring(job, shared, group);
  const int outputs = job.layer.outputs;
  for (int tile = blockIdx.x, turn = 0; tile < job.tiles; tile += gridDim.x, turn ^= 1) {
    const bool more_tiles = tile + gridDim.x < job.tiles;
    TileIsIn::take();
    if (!(V & 4) && group == 1) HeadStart::take();
    if (group >= job.bands && more_tiles) TileIsSpent::give();
    for (int band = group; band < job.bands; band += kMultipliers) {
      const int output = band * kBandRows + threadIdx.x % kWarpgroupThreads / kLanes * 16 + lane_id() / 4;
      const float units[] = {job.units[output], job.units[output + 8]};
      const float shifts[] = {job.layer.shift[min(output, outputs - 1)], job.layer.shift[min(output + 8, outputs - 1)]};

      Sums sums;
      pin(sums);
#pragma unroll 1
      for (int slice = 0; slice < job.slices; ++slice) {
        start_products(sums, ring.next(), describe(shared.tile + slice * kTileSliceWords), slice > 0);
        if (!(V & 4) && band == 0 && slice == 3) HeadStart::give();
        await_products<1>();
        if (slice > 0) ring.release_previous();
      }
      await_products<0>();
      pin(sums);
      ring.release_latest();
      if (band + kMultipliers >= job.bands && more_tiles) TileIsSpent::give();

      dgcnn::Pool pools[2];
      const auto pool = [&](int points) { pool_tile(sums, shared.point_units[turn], points, units, shifts, pools); };
      const int points_left = job.features.points - tile % job.pools.parts * kTilePoints;
      if (V & 8) pool(1); else
      points_left >= kTilePoints ? pool(kTilePoints) : pool(points_left);  // the first is compiled with no tests
#pragma unroll
      for (int h = 0; h < 2; ++h) {
        const float2 partial = pools[h].of_quad();
        if (lane_id() % 4 == 0 && output + 8 * h < outputs) {
          job.pools.values[std::size_t(tile) * outputs + output + 8 * h] = partial;
        }
      }
    }
  }
}

__global__ void __launch_bounds__(kThreads, 1) embed_tiles(const __grid_constant__ Job job) {
  extern __shared__ __align__(1024) unsigned char tile_memory[];
  Shared& shared = *reinterpret_cast<Shared*>(tile_memory);
  if (threadIdx.x < kMultipliers * kRingStages) {
    shared.arrivals[threadIdx.x / kRingStages][threadIdx.x % kRingStages].prepare();
    publish_stores();
  }
  __syncthreads();  // the arrivals are ready
  const int group = __shfl_sync(dgcnn::kAllLanes, threadIdx.x / kWarpgroupThreads, 0);  // so nvcc sees that lanes agree
  if (group < kMultipliers) {
    shrink_to<96>();
    multiply_tiles(job, shared, group);
  } else {
    grow_to<160>();
    load_tiles(job, shared);
  }
}

}  // namespace

bool can_embed(Features features, Layer layer) {
  const auto aligned = [](const float* values) { return reinterpret_cast<std::uintptr_t>(values) % sizeof(float4) == 0; };
  return features.channels > kMostChannels / 8 && features.channels <= kMostChannels && features.channels % 4 == 0 &&
         aligned(features.values) && aligned(layer.weights);
}

dgcnn::PartialPools embed(Features features, Layer layer, Context& context) {
  const int parts = (features.points + kTilePoints - 1) / kTilePoints;
  const int tiles = features.clouds * parts;
  const int slices = slices_for(features.channels);
  const int bands = dgcnn::bands_for(layer.outputs);
  const Job job{features,
                layer,
                context.scratch<uint4>(std::size_t(bands) * slices * kStageWords),
                context.scratch<float>(bands * kBandRows),
                {context.scratch<float2>(std::size_t(tiles) * layer.outputs), parts},
                slices,
                bands,
                tiles};
  launch_chained<round_weights>({std::size_t(bands) * kBandRows / kRoundingWarps, kRoundingWarps * kLanes},
                                context.stream(), job);
  const int processors = cuda::attribute(cudaDevAttrMultiProcessorCount);
  const int rounds = (tiles + processors - 1) / processors;
  const std::size_t blocks = (V & 16) ? std::min(tiles, processors) : (tiles + rounds - 1) / rounds;
  launch_chained<embed_tiles>({blocks, kThreads, sizeof(Shared)}, context.stream(), job);
  return job.pools;
}

}  // namespace apod::tuned::hopper
