/// @file
/// Which of a scanner's rays meet a surfel.
#pragma once

#include "stages/library/registration/passes/surfel.hpp"

namespace apod {

struct RayCounts {
  int through = 0;
  int stopped = 0;
};

/// The rays from a viewpoint to each point of a cloud.
template <class Tree>
struct Rays {
  Tree ends;
  Tree directions;  ///< Of length 1, in the same order.
  Vector3 viewpoint;

  /// A ray goes through the surfel, which is in this cloud's frame, if it ends more than `margin` beyond it.
  APOD_DEVICE RayCounts at(const Surfel& surfel, float margin) const {
    constexpr int kAsked = 4;
    const Vector3 centre = surfel.point - viewpoint;
    const Vector3 direction = centre.normalized();
    // A pole is a narrow disc that faces the scanner.
    const bool is_line = surfel.shape == Shape::kLine;
    const float radius = is_line ? surfel.roughness : 0.7F * surfel.width;
    const Vector3 normal = is_line ? direction : surfel.axis.dot(centre) < 0 ? -surfel.axis : surfel.axis;
    const float depth = centre.dot(normal);
    Neighbour closest[kAsked];
    const int found = directions.k_nearest(direction, closest, radius * radius / centre.norm2());
    RayCounts counts;
    for (int k = 0; k < found; ++k) {
      const Vector3 ray = Vector3::at(ends.points, closest[k].index) - viewpoint;
      const float reach = ray.dot(normal);
      if (!(reach > 0) || (ray * (depth / reach) - centre).norm2() > radius * radius) continue;
      ++(reach > depth + margin ? counts.through : counts.stopped);
    }
    return counts;
  }
};

}  // namespace apod
