#include "stages/library/registration/scans/sight.hpp"

namespace apod {

Sight::Sight(Vector3 viewpoint, const CloudSample& cloud, const Passes& passes)
    : viewpoint_(viewpoint), ends_(cloud.index()) {
  constexpr float kAllRound = 0.6F;
  constexpr float kAlongAnAxis = 0.87F;
  PointSet directions(cloud.points().count);
  Vector3 sum;
  for (int i = 0; i < directions.size(); ++i) {
    const Vector3 direction = (Vector3::at(cloud.points(), i) - viewpoint).normalized();
    directions.set(i, direction.x, direction.y, direction.z);
    sum = sum + direction;
  }
  directions_ = passes.index(directions.view());
  is_typical_ =
      sum.norm() < kAllRound * directions.size() || std::max(sum.x, std::abs(sum.z)) > kAlongAnAxis * sum.norm();
}

std::optional<Sight> Sight::from(Vector3 viewpoint, const CloudSample& cloud, const Surfels& surfels,
                                 const Passes& passes) {
  constexpr float kFurthest = 30;       // radii: beyond, it is the origin of a map's coordinates
  constexpr double kMostHiding = 0.15;  // the rims of what is in front come to a few percent
  if (!(viewpoint.norm() < kFurthest)) return std::nullopt;
  Sight sight(viewpoint, cloud, passes);
  std::vector<Surfel> planes;
  for (const Probe& probe : surfels.probes(800)) {
    if (surfels[probe.surfel].shape == Shape::kPlane) planes.push_back(surfels[probe.surfel]);
  }
  const std::vector<RayCounts> met =
      passes.cast(sight.rays(), planes, std::vector(planes.size(), 2 * surfels.spacing()));
  const auto hiding = std::ranges::count_if(met, [](RayCounts rays) { return rays.through > 0; });
  if (hiding >= kMostHiding * planes.size()) return std::nullopt;
  return sight;
}

std::vector<int> Sight::figments(const Surfels& surfels, const Passes& passes) const {
  std::vector<int> found;
  std::vector<int> rows;
  std::vector<Surfel> wide;
  std::vector<float> margins;
  for (int i = 0; i < surfels.size(); ++i) {
    // Between a corridor's walls, a beam's line across the floor passes for a pole. But a scanner spins about its z.
    if (surfels[i].shape == Shape::kLine && std::abs(surfels[i].axis.z) < 0.3F && is_typical_) found.push_back(i);
    if (surfels[i].shape == Shape::kClutter || surfels[i].width <= 1.5F * surfels.spacing()) continue;
    rows.push_back(i);
    margins.push_back(wide.emplace_back(surfels[i]).width);
  }
  const std::vector<RayCounts> met = passes.cast(rays(), wide, margins);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (met[k].through > 0) found.push_back(rows[k]);
  }
  return found;
}

}  // namespace apod
