#include "stages/library/registration/icp/cpu_icp.hpp"

#include <algorithm>

#include "common/base/step_range.hpp"
#include "stages/library/reductions/moments.hpp"
#include "stages/library/registration/icp/normals.hpp"
#include "stages/library/registration/icp/point_to_plane.hpp"
#include "stages/library/registration/icp/reject_outliers.hpp"
#include "stages/library/registration/passes/runs.hpp"
#include "stages/library/spatial/nearest.hpp"
#include "stages/library/spatial/rigid_fit.hpp"
#include "stages/library/spatial/transform.hpp"

namespace apod {
namespace {

constexpr int kPointRun = 2048;  // worth a thread

Isometry step_about(const Eigen::Vector3d& pivot, const Twist& twist) {
  Motion motion;
  motion.advance(twist);
  Isometry step = to_isometry(motion);
  step.translation() = step.translation() + pivot - step.linear() * pivot;
  return step;
}

void advance(IcpResult& result, const Isometry& step, const IcpLimits& limits) {
  // A step may have been rounded to floats, and hundreds of those would add up to a scaling.
  const Isometry next = orthonormalised(step * result.T_target_source);
  result.count_step(rotation_angle(step), (next.translation() - result.T_target_source.translation()).norm(), limits);
  result.T_target_source = next;
}

}  // namespace

IcpSteps::IcpSteps()
    : transform(reference::transform),
      reject_outliers(reference::reject_outliers),
      moments(reference::moments),
      rigid_fit(reference::rigid_fit),
      point_to_plane(reference::point_to_plane) {}

IcpSteps brute_force_steps() {
  IcpSteps steps;
  steps.search = [](Points queries, Points target, float /*max_distance2*/, int* index, float* distance2) {
    reference::nearest(queries, target, index, distance2);
  };
  return steps;
}

CpuIcp::CpuIcp(Points source, Points target, const Metric& metric, IcpSteps steps, const KdTree* tree, int threads)
    : source_(source),
      target_(target),
      metric_(metric),
      steps_(std::move(steps)),
      tree_(tree),
      threads_(threads),
      normals_(metric.to_plane ? target.count : 0),
      has_normal_(normals_.size()),
      moved_(source.count),
      index_(source.count, -1),
      distance2_(source.count),
      error2_(source.count),
      weight_(source.count) {
  const StepRange step("build the index");
  if (tree_ == nullptr && (metric.to_plane || !steps_.search)) tree_ = &own_tree_.emplace(target);
  if (!steps_.search) cache_.emplace(*tree_, target, source.count);
}

IcpResult CpuIcp::run(const Isometry& initial, const IcpOptions& options) {
  IcpResult result{.T_target_source = initial};
  result.check_limit(options.limits);
  const bool weighted = std::isfinite(options.rejection.scale2);
  Damping damping;
  while (result.running()) {
    find_correspondences(result.T_target_source, options.rejection.max_distance2);
    if (metric_.to_plane) fit_missing_normals();
    result.count_inliers(reject_outliers(options.rejection));
    result.rmse_by_iteration.push_back(result.rmse);
    if (!result.running()) break;
    if (const std::optional<Isometry> step = fit_step(result.T_target_source.translation(), weighted, damping)) {
      advance(result, *step, options.limits);
    } else {
      result.end = IcpEnd::kUndetermined;
    }
  }
  result.fitness = result.inliers / std::max(source_.count, 1);
  return result;
}

void CpuIcp::find_correspondences(const Isometry& T_target_source, float max_distance2) {
  as_step("transform", [&] { steps_.transform(source_, to_pose(T_target_source), moved_.edit()); });
  const StepRange step("nearest");
  if (steps_.search) return steps_.search(moved_.view(), target_, max_distance2, index_.data(), distance2_.data());
  for_each_in_runs(
      source_.count, kPointRun,
      [&](int i) {
        const Neighbour found = cache_->nearest(i, moved_.x[i], moved_.y[i], moved_.z[i], max_distance2);
        index_[i] = found.index;
        distance2_[i] = found.distance2;
      },
      threads_);
}

void CpuIcp::fit_missing_normals() {
  const StepRange step("normals");
  std::vector<int> missing;
  for (const int match : index_) {
    if (match < 0 || has_normal_[match]) continue;
    has_normal_[match] = true;
    missing.push_back(match);
  }
  for_each_in_runs(
      static_cast<int>(missing.size()), kPointRun,
      [&](int i) {
        const Direction normal =
            neighbourhood_of(target_, *tree_, missing[i], metric_.neighbours).normal(metric_.planar);
        normals_.set(missing[i], normal.x, normal.y, normal.z);
      },
      threads_);
}

inline float CpuIcp::squared_residual(int i) const {
  const int match = index_[i];
  if (match < 0) return 0;
  if (!metric_.to_plane) return distance2_[i];
  const double residual = (point_at(target_, match) - point_at(moved_.view(), i)).dot(point_at(normals_.view(), match));
  return static_cast<float>(residual * residual);
}

Inliers CpuIcp::reject_outliers(const Rejection& rejection) {
  const StepRange step("reject outliers");
  for (int i = 0; i < source_.count; ++i) error2_[i] = squared_residual(i);
  steps_.reject_outliers(distance2_.data(), error2_.data(), source_.count, rejection, weight_.data());
  Inliers inliers;
  for (int i = 0; i < source_.count; ++i) {
    if (!(weight_[i] > 0)) index_[i] = -1;
    if (index_[i] < 0) continue;
    inliers.count += 1;
    inliers.distance2 += distance2_[i];
  }
  return inliers;
}

PlaneSystem CpuIcp::normal_equations(const Eigen::Vector3f& pivot) const {
  PlanePairs pairs{moved_.view(), target_,        normals_.view(),
                   index_.data(), weight_.data(), {pivot[0], pivot[1], pivot[2]}};
  if (metric_.to_plane) return steps_.point_to_plane(pairs);

  // The squared distance to a point is the sum of those to three planes through it, one across each axis.
  const std::vector<float> ones(target_.count, 1);
  const std::vector<float> zeros(target_.count, 0);
  PlaneSystem total{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto part = [&](int of) { return (of == axis ? ones : zeros).data(); };
    pairs.normals = {part(0), part(1), part(2), target_.count};
    const PlaneSystem system = steps_.point_to_plane(pairs);
    for (int a = 0; a < 6; ++a) {
      for (int b = 0; b < 6; ++b) total.matrix[a][b] += system.matrix[a][b];
      total.vector[a] += system.vector[a];
    }
  }
  return total;
}

std::optional<Isometry> CpuIcp::fit_step(const Eigen::Vector3d& pivot, bool weighted, Damping& damping) const {
  const StepRange step("fit");
  if (fits_in_closed_form(metric_, weighted)) {
    const Moments sums = steps_.moments(moved_.view(), target_, {index_.data(), distance2_.data(), kAnyDistance});
    if (!reference::determines_pose(sums)) return std::nullopt;
    return steps_.rigid_fit(sums);
  }
  const PlaneSystem system = normal_equations(pivot.cast<float>());
  Twist twist;
  if (!solve(system, twist, metric_.planar)) return std::nullopt;
  return step_about(pivot, damping.apply(system, twist));
}

}  // namespace apod
