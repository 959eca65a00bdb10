// The wide layer in one pass over the features. A block keeps a tile of 128 points in shared memory, and all the
// weights stream past it from the L2 cache. Two warpgroups multiply, each by every other band of 64 outputs, so that
// one pools while the other has the Tensor Cores. Two more meanwhile round the next tile into their registers. A sixth
// of the time goes to reading the first tile, when there is nothing to multiply yet. After that the Tensor Cores are
// busy three quarters of the time: neither warpgroup fills them by itself, and registers allow no third.
#include "stages/library/dgcnn/tuned/hopper/embed.hpp"
#include "stages/library/dgcnn/tuned/hopper/held_rows.cuh"
#include "stages/library/dgcnn/tuned/pooling.cuh"
#include "stages/library/spatial/tuned/chain.cuh"

namespace apod::tuned::hopper {
namespace {

// A warp rounds one output's weights.
__global__ void __launch_bounds__(kRoundingWarps* kLanes) round_weights(Job job) {
  follow_chain();
  const int output = blockIdx.x * kRoundingWarps + threadIdx.x / kLanes;
  const bool exists = output < job.layer.outputs;
  const float scale = exists ? job.layer.scale[output] : 0;
  FloatRow floats;
  floats.load(job.layer.weights + std::size_t(output) * job.layer.inputs, exists ? job.layer.inputs : 0);
  constexpr int kAhead = kTilePoints / 2 / kRoundingWarps;
  if (blockIdx.x < job.tiles && lane_id() == 0) {  // the card's memory would idle until the next kernel starts
    const Stretch ahead(job, blockIdx.x, threadIdx.x / kLanes * kAhead);
    if (ahead.count > 0) prefetch(ahead.values, min(ahead.count, kAhead) * ahead.channels * sizeof(float));
  }
  RoundedRow row;
  const float unit = row.round(floats).unit() * scale;
  if (lane_id() == 0) job.units[output] = unit;
  row.store<kBandRows>(job.weights + std::size_t(output / kBandRows) * kSlices * kBandSliceWords, output % kBandRows);
}

__device__ __forceinline__ void load_later_tiles(const Job& job, Shared& shared) {
  const int first_row = threadIdx.x / kLanes % kLoaderWarps * kWarpPoints;
  for (int tile = blockIdx.x + gridDim.x; tile < job.tiles; tile += gridDim.x) {
    HeldRows<kWarpPoints> rows;
    rows.load<2>(job, tile, first_row, shared);
    TileIsSpent::take();
    rows.store(first_row, shared);
    TileIsIn::take();  // loaders wait too, or the next tile's exponents could overtake this one's
  }
}

// The weights on their way through shared memory, once for each of the block's tiles. Pieces are numbered throughout.
class WeightRing {
 public:
  __device__ WeightRing(const Job& job, Shared& shared)
      : job_(job),
        shared_(shared),
        pieces_((job.tiles - blockIdx.x + gridDim.x - 1) / gridDim.x * job.bands * kBandPieces) {}

  // By one thread, when the piece's place is free. `in_layer` is its number within the weights, or up to twice that.
  __device__ __forceinline__ void fetch(unsigned piece, unsigned in_layer) const {
    if (piece >= pieces_) return;
    if (in_layer >= job_.bands * kBandPieces) in_layer -= job_.bands * kBandPieces;
    shared_.arrivals[piece % kArrivals].copy(shared_.ring[piece % kRingPieces],
                                             job_.weights + std::size_t{in_layer} * kPieceWords,
                                             kPieceWords * sizeof(uint4));
  }

  __device__ __forceinline__ unsigned await(unsigned piece) const {
    shared_.arrivals[piece % kArrivals].await(piece / kArrivals);
    return locate(shared_.ring[piece % kRingPieces]);
  }

 private:
  const Job& job_;
  Shared& shared_;
  unsigned pieces_;
};

// Multiplies the tile by a band whose first piece is `first`, and refills the place of each piece that it is done with.
__device__ __forceinline__ void multiply_band(const WeightRing& ring, unsigned first, int band, unsigned tile,
                                              Sums& sums) {
  const auto refill = [&](int piece) {
    if (threadIdx.x % kWarpgroupThreads == 0)
      ring.fetch(first + piece + kRingPieces, band * kBandPieces + piece + kRingPieces);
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

__device__ __forceinline__ void multiply_tiles(const Job& job, Shared& shared, int group) {
  const WeightRing ring(job, shared);
  const int outputs = job.layer.outputs;
  unsigned piece = group * kBandPieces;
  for (int tile = blockIdx.x; tile < job.tiles; tile += gridDim.x) {
    const int points = job.features.points - tile % job.pools.parts * kTilePoints;
    if (tile != blockIdx.x) TileIsIn::take();
    const float tile_unit = shared.tile_unit;
    for (int band = group; band < job.bands; band += kMultipliers, piece += kMultipliers * kBandPieces) {
      const int output = band * kBandRows + threadIdx.x % kWarpgroupThreads / kLanes * 16 + lane_id() / 4;
      const float units[] = {job.units[output], job.units[output + 8]};
      const float shifts[] = {job.layer.shift[min(output, outputs - 1)], job.layer.shift[min(output + 8, outputs - 1)]};
      Sums sums;
      multiply_band(ring, piece, band, locate(shared.tile), sums);
      if (band + kMultipliers >= job.bands && tile + gridDim.x < job.tiles) TileIsSpent::give();

      const auto pool = [&](int count) {
#pragma unroll
        for (int i = 0; i < 2; ++i) {
          const float2 partial = pool_tile(sums, i, count, units[i] * tile_unit, shifts[i]);
          if (lane_id() % 4 == 0 && output + 8 * i < outputs)
            job.pools.values[std::size_t(tile) * outputs + output + 8 * i] = partial;
        }
      };
      points >= kTilePoints ? pool(kTilePoints) : pool(points);  // the first is compiled with no tests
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
  // Every warp helps with the first tile. The features were finished before round_weights() let this kernel start.
  constexpr int kFirstRows = kTilePoints / (kThreads / kLanes);
  HeldRows<kFirstRows> rows;
  rows.load<4>(job, blockIdx.x, threadIdx.x / kLanes * kFirstRows, shared);
  follow_chain();
  if (threadIdx.x == 0) {
    for (int piece = 0; piece < kRingPieces; ++piece) WeightRing(job, shared).fetch(piece, piece);
  }
  __syncthreads();  // every warp's exponent is in
  rows.store(threadIdx.x / kLanes * kFirstRows, shared);
  __syncthreads();  // so is the tile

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
