/// @file
/// The kernels of one ICP iteration. Only icp_loop.cu includes this.
#pragma once

#include "stages/library/registration/tuned/icp_loop.hpp"
#include "stages/library/registration/tuned/plane_sums.cuh"
#include "stages/library/registration/tuned/selection.cuh"
#include "stages/library/spatial/tuned/tree.cuh"

namespace apod::tuned {

constexpr int kIcpThreads = 128;
constexpr int kIcpBlocksPerSm = 8;

/// The one argument of every kernel, in device memory.
struct IcpJob {
  IcpSource source;
  IcpTarget target;
  IcpOptions options;
  Pose rounded_pose;
  Damping damping;
  LoopProgress progress;  ///< What the host reads back.
  double sums[kSumCount] = {};
  unsigned arrived = 0;
};

/// A source point after the pose so far.
struct MovedPoint {
  float3 from_pivot;
  float3 at;

  __device__ MovedPoint(const Pose& pose, const IndexedPoint& point) {
    const auto turned = [&](int row) {
      return pose.rotation[row][0] * point.x + pose.rotation[row][1] * point.y + pose.rotation[row][2] * point.z;
    };
    from_pivot = {turned(0), turned(1), turned(2)};
    at = {from_pivot.x + pose.translation[0], from_pivot.y + pose.translation[1], from_pivot.z + pose.translation[2]};
  }
};

struct Correspondence {
  int slot;
  float distance2;
};

__device__ inline Correspondence find_correspondence(const IcpJob& job, int i, float3 query) {
  const Tree tree = job.target.tree;
  Closest closest(job.options.rejection.max_distance2);
  closest.consider(tree, query, job.source.slot[i]);
  walk(tree, query, closest);
  job.source.slot[i] = closest.slot;
  return {closest.slot, closest.distance2()};
}

template <bool ToPlane>
__device__ void add_pair(const IcpJob& job, const MovedPoint& point, Correspondence match, PlaneTerms& terms) {
  const IndexedPoint target = load(job.target.tree.points[match.slot]);
  const float3 offset{target.x - point.at.x, target.y - point.at.y, target.z - point.at.z};
  const auto weight_of = [&](float error2) {
    const float root = 1 / (1 + error2 / job.options.rejection.scale2);
    return root * root;
  };
  if constexpr (ToPlane) {
    const PaddedNormal n = job.target.normals[match.slot];
    const float residual = offset.x * n.x + offset.y * n.y + offset.z * n.z;
    terms.add(point.from_pivot, {n.x, n.y, n.z}, residual, weight_of(residual * residual));
  } else {  // the squared distance to a point is the sum of those to three planes through it
    const float weight = weight_of(match.distance2);
    terms.add(point.from_pivot, {1, 0, 0}, offset.x, weight);
    terms.add(point.from_pivot, {0, 1, 0}, offset.y, weight);
    terms.add(point.from_pivot, {0, 0, 1}, offset.z, weight);
  }
  terms.values[kPairsSum] = 1;
  terms.values[kDistanceSum] = match.distance2;
}

/// One thread's work: solves the normal equations, takes the step, and applies the stopping rule.
__device__ inline void take_step(IcpJob& job, const double* sums) {
  LoopProgress& progress = job.progress;
  progress.record({sums[kPairsSum], sums[kDistanceSum]});
  if (!progress.running()) return;

  PlaneSystem system{};
#pragma unroll
  for (int a = 0; a < 6; ++a) {
#pragma unroll
    for (int b = a; b < 6; ++b) system.matrix[a][b] = sums[matrix_sum(a, b)];
    system.vector[a] = sums[kVectorSums + a];
  }
  Twist step;
  if (!solve(system, step, job.target.metric.planar)) {
    progress.end = IcpEnd::kUndetermined;
    return;
  }
  step = job.damping.apply(system, step);
  progress.T_target_source.advance(step);
  job.rounded_pose = progress.T_target_source.rounded();
  progress.count_step(step.angle(), step.shift(), job.options.limits);
}

// A whole iteration, a thread per source point. With `Trimmed`, the two kernels below have matched and ranked already.
// Limit: the grid is fixed, so that one graph serves any cloud. Spare blocks, and every block once the loop has ended,
// leave at once.
template <bool ToPlane, bool Trimmed>
__global__ void __launch_bounds__(kIcpThreads) iterate(IcpJob* job, const Selection* trimming) {
  const int count = job->source.count;
  const int blocks = min(static_cast<int>(gridDim.x), (count + kIcpThreads - 1) / kIcpThreads);
  if (!job->progress.running() || blockIdx.x >= blocks) return;

  double sum = 0;
  for (int first = blockIdx.x * kIcpThreads; first < count;
       first += blocks * kIcpThreads) {  // whole warps, for the shuffles
    const int i = first + threadIdx.x;
    PlaneTerms terms;
    if (i < count) {
      const MovedPoint point(job->rounded_pose, load(job->source.points[i]));
      const Correspondence match = Trimmed ? Correspondence{job->source.slot[i], job->source.distance2[i]}
                                           : find_correspondence(*job, i, point.at);
      if (match.slot >= 0 && (!Trimmed || match.distance2 <= trimming->value()))
        add_pair<ToPlane>(*job, point, match, terms);
    }
    sum += fold_warp(terms.values);
  }
  sum = fold_block<kIcpThreads>(sum);
  if (threadIdx.x < kSumCount) atomicAdd(&job->sums[threadIdx.x], sum);
  if (!is_last_block(&job->arrived, blocks) || threadIdx.x >= kSumCount) return;

  __shared__ double totals[kSumCount];
  totals[threadIdx.x] = __ldcg(&job->sums[threadIdx.x]);
  job->sums[threadIdx.x] = 0;
  __syncwarp();  // the totals are written
  if (threadIdx.x == 0) take_step(*job, totals);
}

// Trimming must rank all the matches before it can weigh any, so they are found by a kernel of their own.
__global__ void __launch_bounds__(kIcpThreads) match_all(const IcpJob* job) {
  if (!job->progress.running()) return;
  for (int i = blockIdx.x * kIcpThreads + threadIdx.x; i < job->source.count; i += gridDim.x * kIcpThreads) {
    job->source.distance2[i] =
        find_correspondence(*job, i, MovedPoint(job->rounded_pose, load(job->source.points[i])).at).distance2;
  }
}

__global__ void __launch_bounds__(kSelectionThreads) rank_matches(const IcpJob* job, int round, Selection* trimming) {
  if (!job->progress.running()) return;
  select_digit(job->source.distance2, job->source.count, job->options.rejection.keep, round, *trimming);
}

// A thread per target point, in the tree's order: its neighbours stay in registers and never reach memory.
__global__ void __launch_bounds__(kIcpThreads) fit_normals(Tree tree, Metric metric, PaddedNormal* normals) {
  const int slot = blockIdx.x * kIcpThreads + threadIdx.x;
  if (slot >= tree.count) return;
  const IndexedPoint point = load(tree.points[slot]);
  const float3 at{point.x, point.y, point.z};
  ClosestFew<kMostNormalNeighbours> closest(distance2_holding(metric.neighbours, tree, at, slot), metric.neighbours);
  walk(tree, at, closest);
  Neighbourhood around;
#pragma unroll
  for (const int found : closest.slot) {
    if (found < 0) continue;
    const IndexedPoint next = load(tree.points[found]);
    around.add(next.x - point.x, next.y - point.y, next.z - point.z);
  }
  normals[slot] = {around.normal(metric.planar)};
}

}  // namespace apod::tuned
