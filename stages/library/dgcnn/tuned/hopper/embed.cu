// The wide layer in one pass over the features. A block keeps a tile of 128 points in shared memory, and all the weights
// stream past it from the L2 cache. Two warpgroups multiply, each by every other band of 64 outputs, so that one pools
// while the other has the Tensor Cores. Two more meanwhile round the next tile into their registers.
// A quarter of the time goes to reading the first tile, when there is nothing to multiply yet, and the rest to products.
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
constexpr int kBandSliceWords = kBandRows * kSliceWords;
constexpr int kPieceSlices = V & 1 ? 2 : 4;  // weights are copied a piece at a time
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
  float point_units[2][kTilePoints];  // a tile's are still being read when the next one comes in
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

// Some points of a tile, of which the first `count` exist.
struct Stretch {
  const float* values;
  int count;
  int channels;

  __device__ Stretch(const Job& job, int tile, int first_row) : channels(job.features.channels) {
    const int point = tile % job.pools.parts * kTilePoints + first_row;
    values = job.features.values + (std::size_t(tile / job.pools.parts) * job.features.points + point) * channels;
    count = job.features.points - point;
  }

  template <int kRows>
  __device__ __forceinline__ void load(int first, FloatRow (&rows)[kRows]) const {
#pragma unroll
    for (int i = 0; i < kRows; ++i) rows[i].load(values + (first + i) * channels, first + i < count ? channels : 0);
  }
};

// A warp rounds one output's weights.
__global__ void __launch_bounds__(kRoundingWarps* kLanes) round_weights(Job job) {
  follow_chain();
  const int output = blockIdx.x * kRoundingWarps + threadIdx.x / kLanes;
  const bool exists = output < job.layer.outputs;
  const float scale = exists ? job.layer.scale[output] : 0;
  FloatRow floats;
  floats.load(job.layer.weights + std::size_t(output) * job.layer.inputs, exists ? job.layer.inputs : 0);
  if ((V & 12) && blockIdx.x < job.tiles) {
    const Stretch ahead(job, blockIdx.x, threadIdx.x / kLanes * ((V & 12) == 4 ? 4 : (V & 12) == 8 ? 8 : 16));
    if (lane_id() == 0 && ahead.count > 0) prefetch(ahead.values, min(ahead.count, (V & 12) == 4 ? 4 : (V & 12) == 8 ? 8 : 16) * ahead.channels * 4);
  }
  RoundedRow row;
  const float unit = row.round(floats) * scale;
  if (lane_id() == 0) job.units[output] = unit;
  row.store<kBandRows>(job.weights + std::size_t(output / kBandRows) * kSlices * kBandSliceWords, output % kBandRows);
}

// Every warp helps. The features were finished before round_weights() let this kernel start.
__device__ __forceinline__ void load_first_tile(const Job& job, Shared& shared, int half) {
  constexpr int kRows = kTilePoints / 2 / (kThreads / kLanes);
  const int first = half * kTilePoints / 2 + threadIdx.x / kLanes * kRows;
  FloatRow floats[kRows];
  Stretch(job, blockIdx.x, first).load(0, floats);
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    RoundedRow row;
    const float unit = row.round(floats[i]);
    if (lane_id() == 0) shared.point_units[0][first + i] = unit;
    row.store<kTilePoints>(shared.tile, first + i);
  }
}

__device__ __forceinline__ void load_later_tiles(const Job& job, Shared& shared) {
  const int first_row = threadIdx.x / kLanes % kLoaderWarps * kWarpPoints;
  for (int tile = blockIdx.x + gridDim.x, turn = 1; tile < job.tiles; tile += gridDim.x, turn ^= 1) {
    const Stretch stretch(job, tile, first_row);
    RoundedRow rows[kWarpPoints] = {};
    float own_unit = 0;
#pragma unroll 1  // unrolled, nvcc would start more loads than there are registers for
    for (int first = 0; first < kWarpPoints; first += kRowsAtOnce) {
      FloatRow floats[kRowsAtOnce];
      stretch.load(first, floats);
#pragma unroll
      for (int i = kRowsAtOnce; i < kWarpPoints; ++i) rows[i - kRowsAtOnce] = rows[i];
#pragma unroll
      for (int i = 0; i < kRowsAtOnce; ++i) {
        const float unit = rows[kWarpPoints - kRowsAtOnce + i].round(floats[i]);
        if (lane_id() == first + i) own_unit = unit;
      }
    }

    TileIsSpent::take();
#pragma unroll
    for (int i = 0; i < kWarpPoints; ++i) rows[i].store<kTilePoints>(shared.tile, first_row + i);
    if (lane_id() < kWarpPoints) shared.point_units[turn][first_row + lane_id()] = own_unit;
    publish_stores();
    TileIsIn::give();
  }
}

// The weights on their way through shared memory, once for each of the block's tiles. Pieces are numbered throughout.
class WeightRing {
 public:
  __device__ WeightRing(const Job& job, Shared& shared)
      : job_(job), shared_(shared), pieces_((job.tiles - blockIdx.x + gridDim.x - 1) / gridDim.x * job.bands * kBandPieces) {}

  // By one thread, when the piece's place is free. `in_layer` is its number within the weights, or up to twice that.
  __device__ __forceinline__ void fetch(unsigned piece, unsigned in_layer) const {
    if (piece >= pieces_ || ((V & 16) && piece >= kRingPieces)) return;
    if (in_layer >= job_.bands * kBandPieces) in_layer -= job_.bands * kBandPieces;
    shared_.arrivals[piece % kArrivals].copy(shared_.ring[piece % kRingPieces],
                                             job_.weights + std::size_t{in_layer} * kPieceWords, kPieceWords * sizeof(uint4));
  }

  __device__ __forceinline__ unsigned await(unsigned piece) const {
    if (!(V & 16) || piece < kRingPieces) shared_.arrivals[piece % kArrivals].await(piece / kArrivals);
    return locate(shared_.ring[piece % kRingPieces]);
  }

 private:
  const Job& job_;
  Shared& shared_;
  unsigned pieces_;
};

// Multiplies the tile by a band whose first piece is `first`, and refills the place of each piece that it is done with.
__device__ __forceinline__ void multiply_band(const WeightRing& ring, unsigned first, int band, unsigned tile, Sums& sums) {
  const auto refill = [&](int piece) {
    if (threadIdx.x % kWarpgroupThreads == 0) ring.fetch(first + piece + kRingPieces, band * kBandPieces + piece + kRingPieces);
  };
  pin(sums);
#pragma unroll
  for (int piece = 0; piece < kBandPieces; ++piece) {
    const unsigned weights = ring.await(first + piece);
#pragma unroll
    for (int i = 0; i < kPieceSlices; ++i) {
      const int slice = piece * kPieceSlices + i;
      start_products(sums, weights + i * kBandSliceWords, tile + slice * kTileSliceWords, slice > 0);
      if (piece > 0 && i == 0) await_products<1>(), refill(piece - 1);
    }
  }
  await_products<0>();
  pin(sums);
  refill(kBandPieces - 1);
}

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
  const WeightRing ring(job, shared);
  const int outputs = job.layer.outputs;
  unsigned piece = group * kBandPieces;
  for (int tile = blockIdx.x, turn = 0; tile < job.tiles; tile += gridDim.x, turn ^= 1) {
    const int points = job.features.points - tile % job.pools.parts * kTilePoints;
    if (tile != blockIdx.x) TileIsIn::take();
    for (int band = group; band < job.bands; band += kMultipliers, piece += kMultipliers * kBandPieces) {
      const int output = band * kBandRows + threadIdx.x % kWarpgroupThreads / kLanes * 16 + lane_id() / 4;
      const float units[] = {job.units[output], job.units[output + 8]};
      const float shifts[] = {job.layer.shift[min(output, outputs - 1)], job.layer.shift[min(output + 8, outputs - 1)]};
      Sums sums;
      multiply_band(ring, piece, band, locate(shared.tile), sums);
      if (band + kMultipliers >= job.bands && tile + gridDim.x < job.tiles) TileIsSpent::give();

      dgcnn::Pool pools[2];
      const auto pool = [&](int count) { pool_tile(sums, shared.point_units[turn], count, units, shifts, pools); };
      if (V & 32) pool(1); else
      points >= kTilePoints ? pool(kTilePoints) : pool(points);  // the first is compiled with no tests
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
  if (threadIdx.x == 0) {
    for (Arrival& arrival : shared.arrivals) arrival.prepare();
    publish_stores();
  }
  const auto start_weights = [&] {
    follow_chain();
    if (threadIdx.x == 0) {
      for (int piece = 0; piece < kRingPieces; ++piece) WeightRing(job, shared).fetch(piece, piece);
    }
  };
  load_first_tile(job, shared, 0);
  if (!(V & 2)) start_weights();
  load_first_tile(job, shared, 1);
  publish_stores();
  if (V & 2) start_weights();
  __syncthreads();  // the tile is in, and the arrivals are ready
  if (V & 64) { if (threadIdx.x == 0) for (int i = 0; i < kRingPieces; ++i) shared.arrivals[i].await(0); return; }

  const int group = __shfl_sync(dgcnn::kAllLanes, threadIdx.x / kWarpgroupThreads, 0);  // so nvcc sees that lanes agree
  if (group < kMultipliers) {
    shrink_to<96>();
    multiply_tiles(job, shared, group);
  } else {
    grow_to<160>();
    load_later_tiles(job, shared);
  }
}

}  // namespace

bool can_embed(Features features, Layer layer) {
  const auto aligned = [](const float* values) { return reinterpret_cast<std::uintptr_t>(values) % sizeof(float4) == 0; };
  return features.channels > kMostChannels / 4 && features.channels <= kMostChannels && features.channels % 4 == 0 &&
         aligned(features.values) && aligned(layer.weights);
}

dgcnn::PartialPools embed(Features features, Layer layer, Context& context) {
  const int parts = (features.points + kTilePoints - 1) / kTilePoints;
  const int tiles = features.clouds * parts;
  const int bands = (dgcnn::bands_for(layer.outputs) + kMultipliers - 1) / kMultipliers * kMultipliers;
  const Job job{features,
                layer,
                context.scratch<uint4>(std::size_t(bands) * kSlices * kBandSliceWords),
                context.scratch<float>(bands * kBandRows),
                {context.scratch<float2>(std::size_t(tiles) * layer.outputs), parts},
                bands,
                tiles};
  launch_chained<round_weights>({std::size_t(bands) * kBandRows / kRoundingWarps, kRoundingWarps * kLanes},
                                context.stream(), job);
  const int processors = cuda::attribute(cudaDevAttrMultiProcessorCount);
  const int rounds = (tiles + processors - 1) / processors;
  const std::size_t blocks = (tiles + rounds - 1) / rounds;
  launch_chained<embed_tiles>({blocks, kThreads, sizeof(Shared)}, context.stream(), job);
  return job.pools;
}

}  // namespace apod::tuned::hopper
