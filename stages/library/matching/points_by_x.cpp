#include "stages/library/matching/points_by_x.hpp"

#include <algorithm>
#include <array>

#include "stages/library/spatial/pose_algebra.hpp"
#include "stages/library/spatial/quantile.hpp"

namespace apod::matching {
namespace {

constexpr auto kXOf = [](const PointsByX::Numbered& one) { return one.point.x(); };

}  // namespace

PointsByX::PointsByX(Points points) : sorted_(points.count) {
  for (int i = 0; i < points.count; ++i) sorted_[i] = {point_at(points, i), i};
  std::ranges::sort(sorted_, {}, kXOf);
}

std::span<const PointsByX::Numbered> PointsByX::around(double x, double reach) const {
  const auto first = std::ranges::lower_bound(sorted_, x - reach, {}, kXOf);
  return {first, std::ranges::upper_bound(first, sorted_.end(), x + reach, {}, kXOf)};
}

double PointsByX::density(int dimensions) const {
  constexpr int kNeighbours = 4;
  const int count = static_cast<int>(sorted_.size());
  const int neighbours = std::min(kNeighbours, count - 1);
  std::vector<double> reaches2(count);
  for (int i = 0; i < count; ++i) {
    std::array<double, kNeighbours> nearest2;  // rising
    nearest2.fill(INFINITY);
    for (const int step : {-1, 1}) {
      for (int j = i + step; j >= 0 && j < count; j += step) {
        const Eigen::Vector3d offset = sorted_[j].point - sorted_[i].point;
        if (offset.x() * offset.x() >= nearest2.back()) break;
        double distance2 = offset.squaredNorm();
        for (double& held : nearest2) {
          const double larger = std::max(held, distance2);
          held = std::min(held, distance2);
          distance2 = larger;
        }
      }
    }
    reaches2[i] = nearest2[neighbours - 1];
  }
  return neighbours / std::pow(value_of_rank(reaches2, count / 2), dimensions / 2.0);
}

}  // namespace apod::matching
