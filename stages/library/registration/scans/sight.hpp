/// @file
/// Free space: a scanner's ray to each point met nothing on its way. It is the sight-view constraint of SVC.
#pragma once

#include <optional>

#include "stages/library/registration/scans/cloud_sample.hpp"
#include "stages/library/registration/scans/surfels.hpp"

namespace apod {

class Sight {
 public:
  /// The rays from `viewpoint` to each point of a cloud, whose surfels are given too. Empty if the cloud cannot have
  /// been scanned from there, since it would hide parts of itself. A scan that has been moved can pass by chance.
  static std::optional<Sight> from(Vector3 viewpoint, const CloudSample& cloud, const Surfels& surfels,
                                   const Passes& passes);

  Rays<IndexHandle> rays() const { return {ends_.get(), directions_.get(), viewpoint_}; }

  /// Whether the rays look as a scanner's do in its own frame: all round it, or along x or z. An origin that has only
  /// landed somewhere seldom gives that.
  bool is_typical() const { return is_typical_; }

  /// Which of this cloud's own surfels are no surface: a beam's line, or one fitted across a gap that a ray goes
  /// through.
  std::vector<int> figments(const Surfels& surfels, const Passes& passes) const;

 private:
  Sight(Vector3 viewpoint, const CloudSample& cloud, const Passes& passes);

  Vector3 viewpoint_;
  std::shared_ptr<const CloudIndex> ends_;
  std::shared_ptr<const CloudIndex> directions_;
  bool is_typical_;
};

}  // namespace apod
