#include "stages/library/registration/odometry.hpp"

#include "common/base/error.hpp"
#include "stages/library/filters/downsample.hpp"

namespace apod {

PlacedSweep Odometry::add(Cloud sweep) {
  constexpr double kVoxelsToARadius = 200;
  if (sweep.empty()) throw InputError("a sweep has no points");
  PlacedSweep placed;
  if (last_.empty()) {
    const Extent extent(sweep, false);
    origin_ = extent.centre;
    if (map_voxel_ == 0) map_voxel_ = extent.radius > 0 ? extent.radius / kVoxelsToARadius : 1;
  } else {
    T_last_latest_ = orthonormalised(T_last_latest_ * motion_.value_or(Isometry::Identity()));
    placed.step = register_onto_last(sweep);
    if (!placed.step.converged()) {
      ++lost_;
      placed.T_first_sweep = T_first_last_ * T_last_latest_;
      return placed;
    }
    if (std::exchange(lost_, 0) == 0) motion_ = placed.step.T_target_source;
    placed.T_first_sweep = T_first_last_ = orthonormalised(T_first_last_ * placed.step.T_target_source);
    T_last_latest_ = Isometry::Identity();
  }
  add_to_map(sweep, placed.T_first_sweep);
  last_ = std::move(sweep);
  return placed;
}

Registration Odometry::register_onto_last(const Cloud& sweep) {
  ScanPair pair = check_and_prepare(sweep, last_, options_, passes_);
  const IcpFactory& make_icp = choose_icp_(pair);
  RegistrationOptions predicted = options_;
  if (motion_) predicted.initial = T_last_latest_;
  Registration found = register_pair(pair, predicted, make_icp);
  if (found.converged()) return found;
  Registration searched = register_globally(pair, options_, make_icp);
  return searched.converged() ? searched : found;
}

void Odometry::add_to_map(const Cloud& sweep, const Isometry& T_first_sweep) {
  PointSet moved(sweep.size());
  for (int i = 0; i < sweep.size(); ++i) {
    const Eigen::Vector3d point = T_first_sweep * Eigen::Vector3d(sweep.x[i], sweep.y[i], sweep.z[i]) - origin_;
    moved.set(i, point.x(), point.y(), point.z());
  }
  const PointSet means = voxel_downsample(moved.view(), map_voxel_);
  for (int i = 0; i < means.size(); ++i) map_.push_back(means.x[i], means.y[i], means.z[i]);
  if (map_.size() < 2 * thinned_size_) return;  // so the work stays in proportion to the points
  map_ = voxel_downsample(map_.view(), map_voxel_);
  thinned_size_ = map_.size();
}

Cloud Odometry::map() const {
  return cloud_from(voxel_downsample(map_.view(), map_voxel_), {origin_.x(), origin_.y(), origin_.z()});
}

}  // namespace apod
