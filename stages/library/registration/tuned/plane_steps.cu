#include <algorithm>
#include <cfloat>

#include "common/cuda/resources.hpp"
#include "stages/library/registration/tuned/icp_loop.hpp"
#include "stages/library/registration/tuned/plane_steps.hpp"
#include "stages/library/registration/tuned/plane_sums.cuh"
#include "stages/library/registration/tuned/selection.cuh"

namespace apod::tuned {
namespace {

constexpr int kStepThreads = 256;
constexpr int kPairsPerRound = 4;

// A thread takes four pairs a round, with no branch between their loads, so all are in flight together.
// Limit: the gathers of targets and normals fetch whole sectors, which scattered matches would waste.
__global__ void __launch_bounds__(kStepThreads, 2) sum_pairs(PlanePairs pairs, PlaneSystem* system) {
  constexpr unsigned kTile = kStepThreads * kPairsPerRound;
  const unsigned count = pairs.source.count;
  double sum = 0;
  for (unsigned first = blockIdx.x * kTile; first < count; first += gridDim.x * kTile) {
    PlaneTerms terms;
#pragma unroll
    for (int k = 0; k < kPairsPerRound; ++k) {
      const unsigned place = first + k * kStepThreads + threadIdx.x;
      const unsigned i = min(place, count - 1);
      const int index = __ldg(pairs.index + i);
      const bool counts = place < count && index >= 0;
      const auto at = [](const Points& points, int j, bool wanted) {
        return float3{wanted ? __ldg(points.x + j) : 0, wanted ? __ldg(points.y + j) : 0,
                      wanted ? __ldg(points.z + j) : 0};
      };
      const float3 s = at(pairs.source, i, true);
      const float3 t = at(pairs.target, index, counts);
      const float3 n = at(pairs.normals, index, counts);  // a zero normal adds nothing
      terms.add({s.x - pairs.pivot[0], s.y - pairs.pivot[1], s.z - pairs.pivot[2]}, n,
                (t.x - s.x) * n.x + (t.y - s.y) * n.y + (t.z - s.z) * n.z, __ldg(pairs.weight + i));
    }
    sum += fold_warp(terms.values);
  }
  sum = fold_block<kStepThreads>(sum);

  // The first warp now holds a sum a lane, and deals them out to their places in both halves of the matrix.
  if (threadIdx.x >= kSumCount) return;
  for (int entry = threadIdx.x; entry < 2 * kSumCount; entry += kSumCount) {
    const int a = entry / 6, b = entry % 6;  // row 6 is the vector
    const double value = __shfl_sync(kAllLanes, sum, a < 6 ? matrix_sum(min(a, b), max(a, b)) : kVectorSums + b);
    if (a <= 6) atomicAdd(a < 6 ? &system->matrix[a][b] : &system->vector[b], value);
  }
}

__global__ void __launch_bounds__(kSelectionThreads)
    rank_distances(const float* distance2, int count, int keep, int round, Selection* selection) {
  select_digit(distance2, count, keep, round, *selection);
}

__global__ void __launch_bounds__(kStepThreads)
    weigh(const float* __restrict__ distance2, const float* __restrict__ error2, int count, Rejection rules,
          const Selection* trimming, float* __restrict__ weight) {
  const float limit = fminf(fminf(rules.max_distance2, FLT_MAX), trimming != nullptr ? trimming->value() : INFINITY);
#pragma unroll 4
  for (unsigned i = blockIdx.x * kStepThreads + threadIdx.x; i < count; i += gridDim.x * kStepThreads) {
    const float root = __fdividef(1, 1 + error2[i] / rules.scale2);
    weight[i] = distance2[i] <= limit ? root * root : 0;
  }
}

int resident_blocks_for(int count, int items_per_block, int per_multiprocessor) {
  return std::min(count / items_per_block + 1, per_multiprocessor * cuda::attribute(cudaDevAttrMultiProcessorCount));
}

}  // namespace

void sum_plane_system(const PlanePairs& pairs, PlaneSystem* system, Context& context) {
  cuda::check(cudaMemsetAsync(system, 0, sizeof *system, context.stream()));
  sum_pairs<<<resident_blocks_for(pairs.source.count, kStepThreads * kPairsPerRound, 4), kStepThreads, 0,
              context.stream()>>>(pairs, system);
  cuda::check(cudaGetLastError(), "summing pairs");
}

void weigh_matches(const float* distance2, const float* error2, int count, Rejection rules, float* weight,
                   Context& context) {
  Selection* trimming = nullptr;
  if (rules.keep < count) {
    trimming = context.scratch<Selection>(1);
    cuda::check(cudaMemsetAsync(trimming, 0, sizeof *trimming, context.stream()));
    const int blocks = resident_blocks_for(count, 4 * kSelectionThreads, 2);
    for (int round = 0; round < kSelectionRounds; ++round) {
      rank_distances<<<blocks, kSelectionThreads, 0, context.stream()>>>(distance2, count, rules.keep, round, trimming);
    }
  }
  weigh<<<resident_blocks_for(count, 4 * kStepThreads, 8), kStepThreads, 0, context.stream()>>>(
      distance2, error2, count, rules, trimming, weight);
  cuda::check(cudaGetLastError(), "weighing matches");
}

Alignment align_clouds(Points source, Points target, float max_distance, Context& context) {
  constexpr int kMostIterations = 50;
  constexpr int kNeighbours = 12;
  thread_local IcpLoop loop;  // its graph holds nothing of the clouds, and is worth keeping
  const IcpTarget planes = prepare_target(target, {.neighbours = kNeighbours}, context);
  const IcpSource points = prepare_source(source, context);
  const double small = 0.005 * max_distance;
  const IcpOptions options{{max_distance * max_distance, source.count, INFINITY}, {kMostIterations, small, small}};
  std::vector<double> rmse_by_iteration;
  const LoopProgress result = loop.run(points, planes, {}, options, rmse_by_iteration, context.stream());
  return {result.T_target_source.rounded(), result.converged()};
}

}  // namespace apod::tuned
