#include "stages/library/registration/scans/strays.hpp"

#include "stages/library/spatial/quantile.hpp"

namespace apod {

std::optional<PointSet> without_strays(Points points, const CloudSample& sample) {
  constexpr double kSparse = 2;  // times the usual width of a patch
  constexpr double kThick = 0.3;
  constexpr double kPlainlyThick = 0.5;
  constexpr double kFew = 0.03;
  const std::span<const Patch> probes = sample.probes();
  const double widest = kSparse * median_of(probes, &Patch::width);
  const auto count = std::ranges::count_if(
      probes, [&](const Patch& one) { return one.width > widest && one.thickness() > kPlainlyThick; });
  if (static_cast<double>(count) <= kFew * static_cast<double>(probes.size())) return std::nullopt;

  const std::vector<Patch> patches = sample.patches(sample.points().count);
  const std::vector<Neighbour> nearest = sample.index()->nearest(points, kAnyDistance);
  PointSet kept;
  for (int i = 0; i < points.count; ++i) {
    if (nearest[i].index < 0) continue;
    const Patch& patch = patches[nearest[i].index];  // which vouches for the points within its width
    if ((patch.width <= widest || patch.thickness() <= kThick) && std::sqrt(nearest[i].distance2) <= patch.width)
      kept.push_back(points.x[i], points.y[i], points.z[i]);
  }
  return kept;
}

}  // namespace apod
