/// @file
/// Every pose that lays a part of one cloud on the other, from no guess. `--global` starts from the best, and the
/// verdict on any pose holds it against them all. Each step is one flat pass over keypoints, correspondences or poses.
#pragma once

#include "stages/library/registration/evidence/evidence.hpp"
#include "stages/library/registration/global/footprint.hpp"
#include "stages/library/registration/scans/scan_pair.hpp"

namespace apod {

class GlobalSearch {
 public:
  /// It searches only once it is asked for something. `pair` must outlive it.
  explicit GlobalSearch(const ScanPair& pair) : pair_(pair), survey_(pair.survey) {}

  /// Poses that differ from each other, fitted and weighed, the best first. There is one at least.
  const std::vector<Candidate>& candidates();

  /// Also tries the graph matcher's pose, if the clouds are small enough for it. Their descriptors are coarse. It can
  /// take a second, so the verdict does without.
  void match_small_clouds();

  /// Also tries the poses that this one slides into, along the motions that the clouds resist least. Descriptors tell
  /// little about the place along a corridor, a road or the rim of a wheel. Each pose is slid from only once.
  void slide_from(Candidate start);

 private:
  void try_out(const std::vector<Isometry>& starts);

  const ScanPair& pair_;
  const Survey& survey_;
  std::vector<Isometry> slid_from_;
  std::vector<Candidate> candidates_;
};

/// Whether two poses are closer than the surfels can tell apart.
bool are_one_pose(const Survey& survey, const Isometry& first, const Isometry& second);

/// A pose after a careful fit with many probes, and the evidence there.
Candidate weigh_closely(const Survey& survey, const Isometry& T_target_source);
std::vector<Candidate> weigh_closely(const Survey& survey, std::span<const Isometry> poses);

}  // namespace apod
