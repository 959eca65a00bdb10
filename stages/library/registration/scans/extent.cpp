#include "stages/library/registration/scans/extent.hpp"

#include <algorithm>

#include "common/base/parallel.hpp"
#include "stages/library/filters/downsample.hpp"
#include "stages/library/filters/sorted_points.hpp"
#include "stages/library/spatial/quantile.hpp"

namespace apod {
namespace {

std::vector<Position> distinct_positions(const Cloud& cloud, bool planar, int most) {
  const std::vector<int> rows = spread_rows(cloud.size(), most);
  std::vector<Position> sample(rows.size());
  std::ranges::transform(rows, sample.begin(),
                         [&](int i) { return Position{cloud.x[i], cloud.y[i], planar ? 0 : cloud.z[i]}; });
  return sorted_distinct(sample);
}

}  // namespace

Extent::Extent(const Cloud& cloud, bool planar) {
  constexpr int kSamples = 8192;
  const std::vector<Position> sample = distinct_positions(cloud, planar, kSamples);
  std::vector<double> values(sample.size());
  Eigen::Vector3d median;
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(sample, values.begin(), [&](const Position& point) { return point[axis]; });
    median[axis] = quantile(values, 0.5);
  }
  const auto offset = [&](const Position& point) -> Eigen::Vector3d { return Eigen::Vector3d(point.data()) - median; };
  std::ranges::transform(sample, values.begin(), [&](const Position& point) { return offset(point).norm(); });
  const double reach = 4 * quantile(values, 0.75);

  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  double squares = 0;
  double count = 0;
  for (const Position& point : sample) {
    if (offset(point).norm() > reach) continue;
    sum += offset(point);
    squares += offset(point).squaredNorm();
    count += 1;
  }
  centre = median + sum / count;
  radius = std::sqrt(std::max(0.0, squares / count - (sum / count).squaredNorm()));
}

LocalFrames::LocalFrames(const Cloud& source, const Cloud& target, bool planar)
    : planar_(planar),
      extents_(make_both([&](int i) { return Extent(i == 0 ? source : target, planar); })),
      unit_(std::min(extents_[0].radius, extents_[1].radius)) {
  if (!(unit_ > 0) || std::isinf(unit_)) unit_ = 1;  // one cloud is a single place
}

PointSet LocalFrames::to_local(const Cloud& cloud, const Extent& extent) const {
  constexpr double kFurthest = 1e15;  // an outlier is no less of one here, and its squared distance is still a float
  const auto local = [&](double value, int axis) {
    return std::clamp((value - extent.centre[axis]) / unit_, -kFurthest, kFurthest);
  };
  PointSet points(cloud.size());
  for (int i = 0; i < cloud.size(); ++i) {
    points.set(i, local(cloud.x[i], 0), local(cloud.y[i], 1), planar_ ? 0 : local(cloud.z[i], 2));
  }
  return points;
}

Isometry LocalFrames::to_local(Isometry T_target_source) const {
  T_target_source.translation() = (T_target_source * source().centre - target().centre) / unit_;
  return T_target_source;
}

Isometry LocalFrames::to_world(Isometry local) const {
  local.translation() = unit_ * local.translation() + target().centre - local.linear() * source().centre;
  return local;
}

}  // namespace apod
