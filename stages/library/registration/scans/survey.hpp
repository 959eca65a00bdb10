/// @file
/// Two clouds as surfels of one size, with what their scanners saw to be empty.
#pragma once

#include "stages/library/registration/scans/sight.hpp"

namespace apod {

/// One cloud, in its local frame.
struct Scan {
  Points points;
  const CloudSample& sample;
  Vector3 viewpoint;  ///< Where its scanner may have stood.
};

struct SurveyedScan {
  Surfels surfels;
  std::optional<Sight> sight;  ///< Both clouds have one, or neither.
};

struct Survey {
  SurveyedScan source;
  SurveyedScan target;
  bool planar;
  bool as_points;  ///< The clouds fill space, or have too few points for normals.
  float key_side;  ///< The side of a voxel for the keypoints of the global search.
  float touch;     ///< A surfel that is this close to the other cloud's surface lies on it.
  std::shared_ptr<const Passes> passes;
  std::unique_ptr<const PosePasses> poses;

  float spacing() const { return std::max(source.surfels.spacing(), target.surfels.spacing()); }
};

/// The smaller cloud gets several thousand surfels, or fewer and wider ones if noise hides its surface from those.
Survey survey_scans(const Scan& source, const Scan& target, bool planar, std::shared_ptr<const Passes> passes);

}  // namespace apod
