#include "stages/library/registration/scans/surfels.hpp"

#include <numeric>

#include "stages/library/filters/downsample.hpp"
#include "stages/library/spatial/quantile.hpp"

namespace apod {
namespace {

constexpr int kPatch = 12;
constexpr int kCurvePatch = 6;

Surfel as_shapeless(const Surfel& surfel) {
  return {surfel.point, {}, surfel.roughness, surfel.width, Shape::kClutter};
}

// Calls `visit` with each direction in which the surfel resists a shift.
void for_each_resistance(const Surfel& surfel, auto visit) {
  for (int i = 0; surfel.shape != Shape::kClutter && i < surfel.normals(); ++i) visit(surfel.normal(i));
}

// The mean of n n' over those directions, and `least` more in all.
Symmetric mean_resistance(std::span<const Surfel> surfels, float least) {
  Symmetric sum;
  for (const Surfel& surfel : surfels) {
    for_each_resistance(surfel, [&](Vector3 n) {
      sum = {sum.xx + n.x * n.x, sum.yy + n.y * n.y, sum.zz + n.z * n.z,
             sum.xy + n.x * n.y, sum.xz + n.x * n.z, sum.yz + n.y * n.z};
    });
  }
  const Symmetric mean = sum.times(1 / static_cast<float>(surfels.size()));
  return {mean.xx + least, mean.yy + least, mean.zz + least, mean.xy, mean.xz, mean.yz};
}

}  // namespace

Surfels::Surfels(Points points, double side, bool planar, const Passes& passes, bool as_points)
    : index_(passes.index(points)) {
  std::vector<int> all(points.count);
  std::iota(all.begin(), all.end(), 0);
  surfels_ = index_->surfels(all, planar ? kCurvePatch : kPatch, planar);
  for (Surfel& surfel : surfels_) {
    if (as_points && surfel.shape != Shape::kLine) surfel.shape = Shape::kPoint;
  }
  if (constexpr double kSomeSurface = 0.1; share_of(Shape::kPlane) > kSomeSurface) set_rings_aside();

  std::vector<double> widths;
  std::vector<double> roughnesses;
  for (const Surfel& surfel : surfels_) {
    widths.push_back(surfel.shape == Shape::kLine || surfel.axis.is_zero() ? surfel.width / 3 : surfel.width);
    if (surfel.shape != Shape::kClutter) roughnesses.push_back(surfel.roughness);
  }
  spacing_ = static_cast<float>(std::max({side, quantile(widths, 0.5), 1e-9}));
  roughness_ = static_cast<float>(quantile(roughnesses, 0.5));
  draw_probes();
}

double Surfels::share_of(Shape shape) const {
  return static_cast<double>(std::ranges::count(surfels_, shape, &Surfel::shape)) / size();
}

void Surfels::set_aside(std::span<const int> spurious) {
  for (const int i : spurious) surfels_[i] = as_shapeless(surfels_[i]);
  if (!spurious.empty()) draw_probes();
}

// Far from a scanner each beam draws a line of its own, which moves with the scanner and would hold two sweeps at the
// identity. Such a line lies in a floor or a wall, where a pole stands out. A wider patch may find its surface.
void Surfels::set_rings_aside() {
  constexpr float kUpright = 0.8F;
  constexpr int kPlanesAsked = 200;
  std::vector<Surfel> planes;
  for (const int i : spread_rows(size(), kPlanesAsked)) {
    if (surfels_[i].shape == Shape::kPlane) planes.push_back(surfels_[i]);
  }
  const double thinnest_pole = 2 * median_of(planes, &Surfel::roughness);
  const Vector3 up = strongest_direction(mean_resistance(planes, 0));
  const auto lies_in = [](const Surfel& line, const Surfel& plane) {
    const Vector3 offset = line.point - plane.point;
    return std::abs(plane.axis.dot(offset)) < 0.02F * offset.norm();
  };

  std::vector<int> rings;
  for (int i = 0; i < size(); ++i) {
    const Surfel& line = surfels_[i];
    if (line.shape != Shape::kLine) continue;
    const auto holds_it = [&](const Surfel& plane) {
      return std::abs(plane.axis.dot(line.axis)) < 0.15F && lies_in(line, plane);
    };
    const bool upright = std::abs(line.axis.dot(up)) > kUpright;
    if (!(upright && line.roughness > thinnest_pole && std::ranges::count_if(planes, holds_it) < 3)) rings.push_back(i);
  }
  if (rings.empty()) return;
  const std::vector<Surfel> wider = index_->surfels(rings, kWidestPatch, false);
  for (std::size_t k = 0; k < rings.size(); ++k) {
    // The lines on a tunnel's floor and roof make a plane too, but it continues no other.
    const auto is_continued = [&](const Surfel& plane) {
      return std::abs(plane.axis.dot(wider[k].axis)) > 0.95F && lies_in(wider[k], plane);
    };
    const bool is_surface = wider[k].shape == Shape::kPlane && std::ranges::any_of(planes, is_continued);
    surfels_[rings[k]] = is_surface ? wider[k] : as_shapeless(wider[k]);
  }
}

void Surfels::draw_probes() {
  constexpr int kMostProbes = 3000;
  constexpr float kRarest = 0.02F;  // a direction that fewer have than this is no more telling, and may be noise
  constexpr float kLeastChance = 0.5F;
  const Symmetric mean = mean_resistance(surfels_, kRarest);
  const Symmetric adjugate = mean.adjugate();
  const Symmetric rarity = adjugate.times(1 / (mean.xx * adjugate.xx + mean.xy * adjugate.xy + mean.xz * adjugate.xz));
  std::vector<float> chances;  // each one's leverage on a shift
  double total = 0;
  for (const Surfel& surfel : surfels_) {
    float chance = kLeastChance;
    for_each_resistance(surfel, [&](Vector3 n) { chance += n.dot(rarity * n); });
    total += chances.emplace_back(chance);
  }
  const int count = std::min(kMostProbes, 4 * size());
  probes_.clear();
  double due = 0.5;
  for (int i = 0; i < size(); ++i) {
    due += chances[i] * count / total;
    probes_.resize(static_cast<std::size_t>(due), {i, static_cast<float>(total / size() / chances[i])});
  }
  Random random(0);  // shuffled, so that the first few are a fair sample too
  for (int i = 1; i < std::ssize(probes_); ++i) std::swap(probes_[i], probes_[random.below(i + 1)]);
}

double voxel_leaving(int wanted, Points points) {
  constexpr int kTries = 8;
  constexpr double kCloseEnough = 0.1;
  std::vector<double> radii;
  for (const int i : spread_rows(points.count, 1024)) radii.push_back(point_at(points, i).norm());
  const double radius = quantile(radii, 0.5);
  double side = 3 * (radius > 0 ? radius : 1) / std::sqrt(wanted);
  for (int attempt = 0; attempt < kTries; ++attempt) {
    const double excess = static_cast<double>(voxel_downsample(points, side).size()) / wanted;
    side *= std::pow(excess, 0.6);  // a half on a dense surface, and 1 on a curve
    if (std::abs(excess - 1) < kCloseEnough) break;
  }
  return side;
}

}  // namespace apod
