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

/// The queries stay in registers, and the next step's points arrive there while this one's scores are judged. That needs
/// the number of groups of channels at compile time. With 0, any number is fetched as it is needed.
template <int kGroups>
class Scorer {
 public:
  /// The queries are the points of step `own_step`.
  __device__ __forceinline__ Scorer(const PackedFeatures& features, int cloud, int own_step)
      : matrix_(features.matrix),
        words_(matrix_.words + word_of(matrix_, std::size_t(cloud) * features.bands)),
        handicaps_(features.handicaps + std::size_t(cloud) * features.bands * kBandRows + column_of(0)),
        own_step_(own_step),
        steps_(2 * features.bands) {
    load_eight(handicaps_, next_handicaps_);
#pragma unroll
    for (int group = 0; group != kGroups; ++group) {
      load_tiles(words_at(own_step) + group * kGroupWords, queries_[group]);
      arrange_as_left(queries_[group]);
      load_tiles(words_ + group * kGroupWords, points_[group]);
    }
  }

  __device__ int steps() const { return steps_; }

  /// Steps are taken in order, and the first may follow the last.
  __device__ __forceinline__ void score(int step, StepScores& scores) {
    const int next = step + 1 == steps_ ? 0 : step + 1;
#pragma unroll
    for (int i = 0; i < kStepTiles * kLaneScores; ++i) {
      scores[i / kLaneScores][i % kLaneScores] = next_handicaps_[i % kLaneScores];
    }
#pragma unroll
    for (int group = 0; group != kGroups; ++group) {
      multiply_group(queries_[group], points_[group], kGroups == 1 && matrix_.split, scores);
      load_tiles(words_at(next) + group * kGroupWords, points_[group]);
    }
#pragma unroll 1
    for (int group = 0; kGroups == 0 && group < matrix_.groups; ++group) {
      load_tiles(words_at(own_step_) + group * kGroupWords, queries_[0]);
      load_tiles(words_at(step) + group * kGroupWords, points_[0]);
      arrange_as_left(queries_[0]);
      multiply_group(queries_[0], points_[0], false, scores);
    }
    load_eight(handicaps_ + next * kStepPoints, next_handicaps_);
  }

 private:
  static constexpr int kRoom = kGroups == 0 ? 1 : kGroups;

  __device__ const uint4* words_at(unsigned step) const {
    const int groups = kGroups == 0 ? matrix_.groups : kGroups;
    return words_ + std::size_t{step / 2} * (groups * kGroupWords) + step % 2 * kStepTiles * kLanes;
  }

  PackedMatrix matrix_;
  const uint4* words_;
  const float* handicaps_;
  int own_step_;
  int steps_;
  uint4 queries_[kRoom][kStepTiles];
  uint4 points_[kRoom][kStepTiles];
  float next_handicaps_[kLaneScores];
};

}  // namespace apod::tuned::dgcnn
