/// @file
/// What speaks for a pose and against it. ICP settles as readily at a wrong pose as at the right one, with many points
/// matched and a small error: floors coincide wherever they are put. So evidence is counted for each of the six motions
/// apart, and a surfel speaks only about those that it resists.
#pragma once

#include "stages/library/registration/evidence/eigenvectors.hpp"
#include "stages/library/registration/scans/survey.hpp"

namespace apod {

/// Above this overlap, chance explains little.
constexpr double kAmpleOverlap = 0.75;

/// Lengths are in the unit of LocalFrames.
struct Evidence {
  /// The share of one cloud that lies on the other: the larger of the two.
  double overlap = 0;
  /// What touches less what is amiss, with diminishing returns in each motion.
  double support = -INFINITY;
  /// The median distance of the touching surfels from the other surface.
  double misfit = 0;
  /// How firmly the touching surfels resist the motion that they resist least: 0 if it is free, and at most a third.
  double stiffness = 0;
  /// How many times that resistance exceeds the two clouds' disagreement about it, for the motion where it is least.
  double signal_to_noise = 0;
  /// Of the surfels that resist some motion and meet the other cloud, the share that pass it by instead of touching,
  /// for the motion where that is most.
  double passing = 1;
  /// The same for those that stand where the other scanner saw nothing. 0 if the viewpoints are unknown.
  double in_the_way = 0;
  /// Whether the pose has the two scanners look at opposite sides of what they share.
  bool back_to_back = false;
  /// Whether it puts both scanners at one place.
  bool from_one_place = false;
  /// Whether the viewpoints can be trusted at this pose. If not, they excuse nothing that passes, and condemn nothing.
  bool sighted = false;
  /// The six motions as columns, each a turn about `pivot` and a shift in the target's frame. The weakest comes first.
  Matrix6 motions = Matrix6::Identity();
  Eigen::Vector3d pivot = Eigen::Vector3d::Zero();  ///< The middle of the overlap.

  bool leaves_a_motion_free() const;
  bool is_flawless() const { return passing < 0.15 && (!sighted || in_the_way < 0.05); }
  /// Ranks the poses of one pair: the support, marked down for the worst flaw.
  double merit() const;
};

/// As many as a cloud has.
constexpr int kAllProbes = 3000;

/// A pose, and the evidence at it.
struct Candidate {
  Isometry T_target_source;
  Evidence evidence;
};

/// Each pose after a careful fit, with the evidence there from about `probes` of each cloud.
std::vector<Candidate> fit_and_weigh(const Survey& survey, std::span<const Isometry> starts, FitEffort effort,
                                     int probes);

}  // namespace apod
