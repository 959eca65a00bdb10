/// @file
/// A cloud as small pieces of surface, evenly spread. The search for a pose and the verdict on one both work on them,
/// so neither depends on how densely a scanner happened to sample each part of a scene.
#pragma once

#include "stages/library/registration/passes/passes.hpp"
#include "stages/library/spatial/pose_algebra.hpp"

namespace apod {

class Surfels {
 public:
  /// One for each of the points, of which there must be one at least. They should be the means of voxels of `side`.
  /// If `as_points`, all that are not lines are Shape::kPoint.
  Surfels(Points points, double side, bool planar, const Passes& passes, bool as_points = false);

  int size() const { return static_cast<int>(surfels_.size()); }
  const Surfel& operator[](int i) const { return surfels_[i]; }
  SurfelView<IndexHandle> view() const { return {index_.get(), surfels_.data(), size()}; }

  /// The distance between neighbours: the voxel's side, or more in a sparse cloud.
  float spacing() const { return spacing_; }
  double area() const { return double{spacing_} * spacing_ * size(); }
  /// The median of Surfel::roughness, clutter aside.
  float roughness() const { return roughness_; }
  /// The share of them that have a shape.
  double share_of(Shape shape) const;

  /// Up to `most` probes, by normal-space sampling (Rusinkiewicz and Levoy, 2001): the rarer a surfel's direction, the
  /// likelier it is drawn. So the few walls that fix a pose along a road count for as much as all of the ground.
  std::span<const Probe> probes(int most) const {
    return std::span(probes_).first(std::min<std::size_t>(most, probes_.size()));
  }

  /// Makes clutter of those that turn out to be no surface.
  void set_aside(std::span<const int> spurious);

 private:
  void set_rings_aside();
  void draw_probes();

  std::shared_ptr<const CloudIndex> index_;
  std::vector<Surfel> surfels_;
  std::vector<Probe> probes_;
  float spacing_;
  float roughness_;
};

/// The side of a voxel that leaves about `wanted` of the points, which lie about their origin.
double voxel_leaving(int wanted, Points points);

}  // namespace apod
