/// @file
/// Scores a cloud's points against the 32 queries of one warp, 32 at a step. For query q, point c scores
/// q.c - |c|^2 / 2, so the nearest scores highest.
#pragma once

#include "stages/library/dgcnn/tuned/fragments.cuh"

namespace apod::tuned::dgcnn {

constexpr int kStepTiles = kBandTiles / 2;
constexpr int kStepPoints = kBandRows / 2;
constexpr int kLaneScores = kStepPoints / kQuadLanes;

/// For query lane / 4 of each tile, the scores of the step's points from 8 * (lane % 4) on.
using StepScores = float[kStepTiles][kLaneScores];

/// The words of a cloud's steps.
struct StepWords {
  const uint4* first;
  int groups;

  __device__ const uint4* at(unsigned step, int group = 0) const {
    return first + (std::size_t{step / 2} * groups + group) * kGroupWords + step % 2 * kStepTiles * kWarpSize;
  }
};

// Three ways to multiply. Each is given this lane's words of a cloud and the queries' step. add() adds the products of
// one step, and may fetch those of the next meanwhile. It calls `started` once it no longer needs the scores' first
// values.

/// Any number of channels, fetched as they are needed.
class AnyChannels {
 public:
  __device__ AnyChannels(const uint4* words, const PackedMatrix& shape, int own_step)
      : words_{words, shape.groups}, own_step_(own_step), split_(shape.split) {}

  template <class Started>
  __device__ __forceinline__ void add(int step, int, StepScores& scores, Started started) const {
    started();
#pragma unroll 1
    for (int group = 0; group < words_.groups; ++group) {
      load_and_multiply(words_.at(own_step_, group), words_.at(step, group), split_, scores);
    }
  }

 private:
  StepWords words_;
  int own_step_;
  bool split_;
};

/// So many groups of channels, which stay in registers.
template <int kGroups>
class HeldChannels {
 public:
  __device__ __forceinline__ HeldChannels(const uint4* words, const PackedMatrix& shape, int own_step)
      : words_{words, kGroups}, groups_(shape.groups) {
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      load_tiles(words_.at(own_step, group), queries_[group]);
      arrange_as_left(queries_[group]);
      load_tiles(words_.at(0, group), points_[group]);
    }
  }

  template <class Started>
  __device__ __forceinline__ void add(int, int next, StepScores& scores, Started started) {
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      if (kGroups > 2 && group > 0 && group >= groups_) break;  // never, but it keeps nvcc from putting all loads last
      multiply_group(queries_[group], points_[group], false, scores);
      load_tiles(words_.at(next, group), points_[group]);
      if (group == 0) started();
    }
  }

 private:
  StepWords words_;
  int groups_;
  uint4 queries_[kGroups][kStepTiles];
  uint4 points_[kGroups][kStepTiles];
};

/// Up to four channels, split, which all lie in a quad's first word. Its lanes take a term each of (a + a')(b + b'), so
/// one product does the work of three.
class FewChannels {
 public:
  static constexpr int kMost = 4;

  __device__ __forceinline__ FewChannels(const uint4* words, const PackedMatrix&, int own_step)
      : words_{words - lane_number() % kQuadLanes, 1} {
    fetch(own_step, lane_number() / 2 % 2);
#pragma unroll
    for (int i = 0; i < kStepTiles; i += 2) {
      queries_[i / 2] = make_uint4(points_[i].x, points_[i + 1].x, points_[i].y, points_[i + 1].y);
    }
    fetch(0, lane_number() % 2);
  }

  template <class Started>
  __device__ __forceinline__ void add(int, int next, StepScores& scores, Started started) {
#pragma unroll
    for (int j = 0; j < kStepTiles; ++j) {
#pragma unroll
      for (int i = 0; i < kStepTiles; i += 2)
        mma(scores[i] + 2 * j, scores[i + 1] + 2 * j, queries_[i / 2], points_[j]);
    }
    started();
    fetch(next, lane_number() % 2);
  }

 private:
  __device__ __forceinline__ void fetch(int step, int half) {
#pragma unroll
    for (int i = 0; i < kStepTiles; ++i)
      points_[i] = reinterpret_cast<const uint2*>(words_.at(step) + i * kWarpSize)[half];
  }

  StepWords words_;
  uint4 queries_[kStepTiles / 2];
  uint2 points_[kStepTiles];
};

template <class Channels>
class Scorer {
 public:
  /// The queries are the points of step `own_step`.
  __device__ __forceinline__ Scorer(const PackedFeatures& features, int cloud, int own_step)
      : channels_(features.matrix.words + word_of(features.matrix, std::size_t(cloud) * features.bands),
                  features.matrix, own_step),
        handicaps_(features.handicaps + (std::size_t(cloud) * features.bands * kBandRows + column_of(0)) / 2),
        steps_(2 * features.bands) {
    fetch_handicaps(0);
  }

  __device__ int steps() const { return steps_; }

  /// The first step is 0, and each names the next.
  __device__ __forceinline__ void score(int step, int next, StepScores& scores) {
#pragma unroll
    for (int j = 0; j < kStepTiles; ++j) {
#pragma unroll
      for (int i = 0; i < kStepTiles; i += 2) {  // `mma` wants these four in registers side by side, as they arrive
        scores[i][2 * j] = starts_[j].x, scores[i][2 * j + 1] = starts_[j].y;
        scores[i + 1][2 * j] = starts_[j].z, scores[i + 1][2 * j + 1] = starts_[j].w;
      }
    }
    channels_.add(step, next, scores, [&] { fetch_handicaps(next); });
  }

 private:
  __device__ __forceinline__ void fetch_handicaps(int step) {
#pragma unroll
    for (int j = 0; j < kStepTiles; ++j) starts_[j] = handicaps_[step * (kStepPoints / 2) + j];
  }

  Channels channels_;
  const float4* handicaps_;
  float4 starts_[kStepTiles];
  int steps_;
};

}  // namespace apod::tuned::dgcnn
