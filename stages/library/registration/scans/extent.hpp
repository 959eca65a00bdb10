/// @file
/// Where a cloud is and how large, and the frame that makes every pair of clouds look alike to ICP.
#pragma once

#include "common/cloud/cloud.hpp"
#include "stages/library/spatial/pose_algebra.hpp"

namespace apod {

/// The mean and the RMS radius of a cloud, unmoved by far outliers and by repeated points.
struct Extent {
  /// The cloud must not be empty. If `planar`, every z counts as 0.
  Extent(const Cloud& cloud, bool planar);

  Eigen::Vector3d centre;
  double radius;
};

/// Each cloud about its own centre, with the smaller one's radius as the unit. Floats then hold map coordinates to
/// the millimetre, and a default can be a plain number.
class LocalFrames {
 public:
  LocalFrames(const Cloud& source, const Cloud& target, bool planar);

  double unit() const { return unit_; }
  const Extent& source() const { return extents_[0]; }
  const Extent& target() const { return extents_[1]; }

  /// The cloud about the centre of `extent`, which is source() or target().
  PointSet to_local(const Cloud& cloud, const Extent& extent) const;
  Isometry to_local(Isometry T_target_source) const;
  Isometry to_world(Isometry local) const;

 private:
  bool planar_;
  std::array<Extent, 2> extents_;
  double unit_;
};

}  // namespace apod
