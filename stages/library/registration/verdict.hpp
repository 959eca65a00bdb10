/// @file
/// Whether to believe a pose. It is always the kit's own code, so the verdict is the same whoever found the pose.
#pragma once

#include "stages/library/registration/global/search.hpp"

namespace apod {

/// Poses closer than this, by distance_between, lie in one basin.
constexpr double kNearby = 0.15;

/// What the clouds say of a pose, whether or not ICP had stopped moving.
struct PoseVerdict {
  Ending ending;
  std::string message;
  double overlap;
};

/// From the evidence at this pose alone: its overlap, what contradicts it, and whether it is held in every direction.
/// It is enough to refuse a pose, but not to accept one.
PoseVerdict judge_evidence(const ScanPair& pair, const Evidence& found);

/// What the user said of the pose beforehand.
struct Start {
  Isometry T_target_source;
  bool given;  ///< As an initial pose; otherwise it is just how the clouds lie.
};

/// judge_evidence; then the scale; then every other pose that the search finds. If one of those fits as well, the scene
/// repeats, and if one fits better, this one is wrong. Poses are in the local frames.
PoseVerdict judge_pose(const ScanPair& pair, const Isometry& T_target_source, const std::optional<Start>& start,
                       GlobalSearch& search);

}  // namespace apod
