// The k nearest in feature space, with no distance ever stored.
//
// Products are cheap and choosing is dear, so a warp scores all candidates twice. The first pass keeps only the best
// score in each of 64 classes of candidates. Those belong to 64 different points, so the k-th best of them is a bar
// that the true k nearest all reach, and few others do: about 24 points for k = 20, however large the cloud. The second
// pass lists those few, and ranks them. With 64 channels, products take half the time, listing a quarter and
// ranking a sixth. Registers allow only two warps a scheduler, so little of the three overlaps.
#include "stages/library/dgcnn/tuned/shortlist.cuh"
#include "stages/library/spatial/tuned/chain.cuh"

namespace apod::tuned::dgcnn {
namespace {

constexpr int kMostWarps = 8;
constexpr int kBisections = 9;

// Finds a score that at least k of a quad's 64 class winners reach, and not many more.
__device__ __forceinline__ void find_bounds(const RowProducts (&winners)[kStepTiles], int k,
                                            ScoreBounds (&bounds)[kStepTiles]) {
  float too_high[kStepTiles];
#pragma unroll
  for (int tile = 0; tile < kStepTiles; ++tile) {
    float low = FLT_MAX;
    float high = -FLT_MAX;
#pragma unroll
    for (const float winner : winners[tile]) {
      if (winner >= -FLT_MAX) low = fminf(low, winner);  // under 64 points leave some classes empty
      high = fmaxf(high, winner);
    }
    bounds[tile] = {.top = quad_max(high), .bar = -quad_max(-low)};
    too_high[tile] = bounds[tile].top;
  }
#pragma unroll 1
  for (int step = 0; step < kBisections; ++step) {
#pragma unroll
    for (int tile = 0; tile < kStepTiles; ++tile) {
      const float middle = (bounds[tile].bar + too_high[tile]) / 2;
      float reached = 0;  // floats add at twice the rate of integers
#pragma unroll
      for (const float winner : winners[tile]) reached += winner >= middle ? 1.0f : 0.0f;
      const bool enough = quad_sum(reached) >= k;
      bounds[tile].bar = enough ? middle : bounds[tile].bar;
      too_high[tile] = enough ? too_high[tile] : middle;
    }
  }
}

// A point's class is its place in its band. The bands' first halves come first, and their winners wait in `shelf`
// meanwhile, which leaves more registers for the products.
template <class Channels>
__device__ __forceinline__ void find_class_winners(Scorer<Channels>& scorer, float* shelf,
                                                   RowProducts (&winners)[kStepTiles]) {
  constexpr int kHalfClasses = kStepTiles * kLaneScores;
#pragma unroll 1
  for (int half = 0; half < 2; ++half) {
    float best[kHalfClasses];
#pragma unroll
    for (float& score : best) score = -CUDART_INF_F;
#pragma unroll 1
    for (int step = half; step < scorer.steps(); step += 2) {
      StepScores scores;
      scorer.score(step, step + 2 < scorer.steps() ? step + 2 : 1 - half, scores);
#pragma unroll
      for (int i = 0; i < kHalfClasses; ++i) best[i] = fmaxf(best[i], scores[i / kLaneScores][i % kLaneScores]);
    }
#pragma unroll
    for (int i = 0; i < kHalfClasses; ++i) shelf[(half * kHalfClasses + i) * kWarpSize + lane_number()] = best[i];
  }
#pragma unroll
  for (int i = 0; i < 2 * kHalfClasses; ++i) {
    winners[i / kLaneScores % kStepTiles][i / kHalfClasses * kLaneScores + i % kLaneScores] =
        shelf[i * kWarpSize + lane_number()];
  }
  __syncwarp();  // the shelf is free
}

template <class Channels>
__global__ void __launch_bounds__(kMostWarps* kWarpSize, 1)
    choose_neighbours(PackedFeatures features, int k, int* graph) {
  extern __shared__ __align__(16) Candidate candidates[];
  follow_chain();
  const unsigned warp = blockIdx.x * (blockDim.x / kWarpSize) + threadIdx.x / kWarpSize;
  const int cloud = warp / (2 * features.bands);
  const int own_step = warp % (2 * features.bands);
  if (cloud >= features.clouds || own_step * kStepPoints >= features.points) return;  // a whole warp leaves together

  Scorer<Channels> scorer(features, cloud, own_step);
  RowProducts winners[kStepTiles];
  find_class_winners(scorer,
                     reinterpret_cast<float*>(candidates + threadIdx.x / kWarpSize * shortlist_room(k) * kListStride),
                     winners);
  ScoreBounds bounds[kStepTiles];
  find_bounds(winners, k, bounds);

  Shortlists lists(candidates, k, bounds);
#pragma unroll 1
  for (int step = 0;; ++step) {
    const bool done = step == scorer.steps();
    StepScores scores;
    if (!done) scorer.score(step, min(step + 1, scorer.steps() - 1), scores);
    if (done || lists.lack_room_for(scores)) lists.settle();
    if (done) break;
    lists.collect(scores, step * kStepPoints + column_of(0));
  }
#pragma unroll
  for (int tile = 0; tile < kStepTiles; ++tile) {
    const int point = own_step * kStepPoints + row_in_band(tile, lane_number() / kQuadLanes);
    if (point < features.points) lists.write(tile, graph + (std::size_t(cloud) * features.points + point) * k);
  }
}

template <class Channels>
void launch_with(LaunchShape shape, cudaStream_t stream, const PackedFeatures& features, int k, int* graph) {
  launch_chained<choose_neighbours<Channels>>(shape, stream, features, k, graph);
}

}  // namespace

void find_neighbours(const PackedFeatures& features, int k, int* neighbours, Context& context) {
  const std::size_t warps = std::size_t(features.clouds) * features.bands * 2;
  const int warp_bytes = shortlist_room(k) * kListStride * sizeof(Candidate);
  const int most_bytes = cuda::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  const std::size_t processors = cuda::attribute(cudaDevAttrMultiProcessorCount);

  // Large blocks share more through L1. Small ones fit long lists, and spread a small batch over the whole card.
  int block_warps = kMostWarps;
  while (block_warps > 1 && (block_warps * warp_bytes > most_bytes || 2 * warps <= block_warps * processors)) {
    block_warps /= 2;
  }
  const LaunchShape shape{(warps + block_warps - 1) / block_warps, block_warps * kWarpSize, block_warps * warp_bytes};
  const auto launch = features.channels <= FewChannels::kMost ? launch_with<FewChannels>
                      : features.matrix.groups == 2           ? launch_with<HeldChannels<2>>
                      : features.matrix.groups == 4           ? launch_with<HeldChannels<4>>
                                                              : launch_with<AnyChannels>;
  launch(shape, context.stream(), features, k, neighbours);
}

}  // namespace apod::tuned::dgcnn
