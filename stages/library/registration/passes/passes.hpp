/// @file
/// All the heavy work of the survey, the global search and the verdict, as flat passes over points, keypoints,
/// correspondences or poses. The CPU and the GPU run the same functions, from this folder, so what is decided from
/// their results is written once. Arguments and results are in host memory. Any thread may call at any time.
#pragma once

#include <memory>

#include "stages/library/registration/passes/careful_fit.hpp"
#include "stages/library/registration/passes/consensus.hpp"
#include "stages/library/registration/passes/descriptors.hpp"
#include "stages/library/registration/passes/testimony.hpp"

namespace apod {

/// A copy of a cloud with a tree over it, where the passes run.
class CloudIndex {
 public:
  virtual ~CloudIndex() = default;

  virtual std::vector<Neighbour> nearest(Points queries, float max_distance2) const = 0;
  /// Around each of the points in `rows`, from at most kWidestPatch neighbours.
  virtual std::vector<Patch> patches(std::span<const int> rows, int neighbours, bool planar) const = 0;
  virtual std::vector<Surfel> surfels(std::span<const int> rows, int neighbours, bool planar) const = 0;
};

/// What stands for a tree in the views that callers make. All of one view's must come from the Passes that is given it.
using IndexHandle = const CloudIndex*;

/// The passes over the poses of one survey. Each pose is a T_target_source.
class PosePasses {
 public:
  virtual ~PosePasses() = default;

  virtual std::vector<Motion> fit_carefully(std::span<const Motion> starts, FitEffort effort) const = 0;
  virtual ScaleFit fit_scale(const Motion& fitted) const = 0;
  /// From about `probes` of each cloud.
  virtual std::vector<Testimony> hear(std::span<const Motion> poses, int probes) const = 0;
  virtual std::vector<int> count_close(std::span<const Motion> poses) const = 0;
  /// For each of these surfels of the source, its contact if it touches, and otherwise one that has not `met`.
  virtual std::vector<Contact> touches(const Motion& pose, std::span<const int> surfels) const = 0;
};

class Passes {
 public:
  virtual ~Passes() = default;

  virtual std::shared_ptr<const CloudIndex> index(Points points) const = 0;
  virtual std::vector<RayCounts> cast(const Rays<IndexHandle>& rays, std::span<const Surfel> surfels,
                                      std::span<const float> margins) const = 0;
  /// For each keypoint of `from`. Keypoints are the means of voxels of `side`.
  virtual std::vector<global::LookAlikes> look_alikes(const SurfelView<IndexHandle>& from,
                                                      const SurfelView<IndexHandle>& to, float side) const = 0;
  /// From each correspondence.
  virtual std::vector<global::Hypothesis> grow(std::span<const global::Correspondence> pairs, float side) const = 0;
  /// All that the view points to must outlive the result, unchanged.
  virtual std::unique_ptr<const PosePasses> for_poses(const SurveyView<IndexHandle>& survey) const = 0;
};

/// On all of the CPU's cores.
std::shared_ptr<const Passes> cpu_passes();

}  // namespace apod
