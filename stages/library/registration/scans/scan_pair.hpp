/// @file
/// Two clouds made ready for ICP, for the global search and for the verdict.
#pragma once

#include "stages/library/api/include/apod/register_clouds.hpp"
#include "stages/library/registration/icp/rules.hpp"
#include "stages/library/registration/scans/extent.hpp"
#include "stages/library/registration/scans/survey.hpp"

namespace apod {

/// Everything in it is in the local frames.
struct ScanPair {
  /// The wider of the two clouds' spacings.
  double spacing() const { return std::max(source_sample.spacing(), target_sample.spacing()); }
  /// The deviation of a point's distance from the other cloud's surface, at the right pose.
  double noise() const { return std::hypot(source_sample.roughness(), target_sample.roughness()); }

  /// For ICP onto `onto`, which is the target or a thinned copy of it.
  Metric metric(Points onto) const { return {to_plane, planar, normal_neighbours(onto.count, planar)}; }

  bool planar;
  double min_overlap;
  LocalFrames frames;
  PointSet source;
  PointSet target;
  CloudSample source_sample;
  CloudSample target_sample;
  Survey survey;
  bool surfaces;  ///< Both clouds have normals that mean something.
  bool to_plane;
};

/// Neither cloud may be empty. Prepares them in 2D if the options or their files say so, or if they are curves in one
/// plane of constant z. The survey, and any search or verdict on the pair, run where `passes` do.
ScanPair prepare_pair(const Cloud& source, const Cloud& target, const RegistrationOptions& options,
                      const std::shared_ptr<const Passes>& passes = cpu_passes());

}  // namespace apod
