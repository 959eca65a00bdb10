#include "stages/library/registration/global/footprint.hpp"

namespace apod {

Footprint::Footprint(const Survey& survey, const Isometry& T_target_source) {
  const bool backwards = survey.target.surfels.area() < survey.source.surfels.area();
  const Surfels& surfels = (backwards ? survey.target : survey.source).surfels;
  const Isometry pose = backwards ? T_target_source.inverse() : T_target_source;
  const std::span<const Probe> probes = surfels.probes(kPoints);
  for (int i = 0; i < kPoints; ++i) {
    Vector3 point = surfels[probes[i % probes.size()].surfel].point;
    if (point.norm2() > 4) point = point.normalized() * 2;  // or one far point would speak for every turn
    places_.col(i) = pose * Eigen::Vector3d(point.x, point.y, point.z);
  }
}

}  // namespace apod
