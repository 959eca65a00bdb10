/// @file
/// A few hundred points in the order of their x, which is all the index that so few need.
#pragma once

#include <Eigen/Core>
#include <apod/points.hpp>
#include <span>
#include <vector>

namespace apod::matching {

class PointsByX {
 public:
  struct Numbered {
    Eigen::Vector3d point;
    int number;  ///< In the order that was given.
  };

  /// There must be at least two, in host memory.
  explicit PointsByX(Points points);

  /// Those whose x is within `reach` of this one.
  std::span<const Numbered> around(double x, double reach) const;

  /// How many points a ball of radius 1 would hold, from the median distance to a point's fourth neighbour.
  double density(int dimensions) const;

 private:
  std::vector<Numbered> sorted_;
};

}  // namespace apod::matching
