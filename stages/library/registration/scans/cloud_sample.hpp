/// @file
/// A sample of a cloud, and what it shows of the cloud's texture. ICP's defaults rest on it.
#pragma once

#include "stages/library/registration/passes/passes.hpp"
#include "stages/library/spatial/pose_algebra.hpp"

namespace apod {

/// How many neighbours make a normal in a cloud of `count` points: fewer where 20 would reach round corners.
int normal_neighbours(int count, bool planar);

/// Its cost is bounded, however large the cloud.
class CloudSample {
 public:
  /// Takes up to `most` of the points, of which there must be one at least.
  CloudSample(Points points, int most, bool planar, const Passes& passes);

  Points points() const { return points_.view(); }
  const std::shared_ptr<const CloudIndex>& index() const { return index_; }
  /// The patches around up to `most` of its points, evenly spread.
  std::vector<Patch> patches(int most) const;
  /// patches() of a few hundred.
  std::span<const Patch> probes() const { return probes_; }

  /// The median distance from a point of the sample to the next.
  double spacing() const { return spacing_; }
  /// The median of Patch::roughness.
  double roughness() const { return roughness_; }
  /// Whether the points lie on surfaces (in 2D, on curves), rather than filling space or being too few to tell.
  bool is_thin() const;

 private:
  PointSet points_;
  std::shared_ptr<const CloudIndex> index_;
  bool planar_;
  std::vector<Patch> probes_;
  double spacing_;
  double roughness_;
  double thickness_;
};

}  // namespace apod
