/// @file
/// How far apart two poses are.
#pragma once

#include "stages/library/registration/scans/survey.hpp"

namespace apod {

/// Where a pose puts a few points of the smaller cloud.
class Footprint {
 public:
  Footprint(const Survey& survey, const Isometry& T_target_source);

  /// The root mean square over those points.
  double distance_to(const Footprint& other) const {
    return std::sqrt((places_ - other.places_).squaredNorm() / kPoints);
  }

  bool is_near_any(std::span<const Footprint> others, double distance) const {
    return std::ranges::any_of(others, [&](const Footprint& other) { return distance_to(other) < distance; });
  }

 private:
  static constexpr int kPoints = 12;

  Eigen::Matrix<double, 3, kPoints> places_;
};

inline double distance_between(const Survey& survey, const Isometry& first, const Isometry& second) {
  return Footprint(survey, first).distance_to(Footprint(survey, second));
}

}  // namespace apod
