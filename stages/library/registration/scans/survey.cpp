#include "stages/library/registration/scans/survey.hpp"

#include "common/base/parallel.hpp"
#include "stages/library/filters/downsample.hpp"
#include "stages/library/registration/scans/strays.hpp"

namespace apod {
namespace {

constexpr int kKeypoints = 2200;  // of the smaller cloud; the search's work grows with their square
constexpr int kPlanarKeypoints = 400;
constexpr double kSurfelsToAKeypoint = 1.7;  // along a side
constexpr int kMostSurfels = 100'000;
constexpr int kFewestOnASurface = 50;

using Scans = std::array<const Scan*, 2>;

// The side of the voxel that one cloud would like for its keypoints.
struct WantedSide {
  double side = 0;
  bool is_sparse = false;  // it cannot fill a finer one
};

WantedSide wanted_side(Points points, bool planar) {
  const int wanted = planar ? kPlanarKeypoints : kKeypoints;
  const int affordable = std::max(1, points.count * 2 / 3);
  return {voxel_leaving(std::min(wanted, affordable), points), affordable < wanted};
}

// As fine as the smaller cloud wants, but no finer than a sparse one can fill.
double key_side_for(WantedSide first, WantedSide second) {
  return std::max(
      {std::min(first.side, second.side), first.is_sparse ? first.side : 0, second.is_sparse ? second.side : 0});
}

constexpr double kMostClutter = 0.6;

// Whether enough of them lie on surfaces or curves. Among points that fill space, a tenth seem to by chance. Among
// thousands a fifth is no chance, and a sparse sweep of a forest has little more.
bool show_a_shape(const Surfels& surfels) {
  return surfels.size() >= kFewestOnASurface &&
         surfels.share_of(Shape::kClutter) < (surfels.size() < 2000 ? kMostClutter : 0.8);
}

std::optional<Surfels> surface_of(Points points, double& side, bool planar, const Passes& passes) {
  constexpr int kFewestWhenThinned = 300;
  constexpr double kCoarser = 1.5;
  constexpr double kClear = 0.4;
  std::optional<Surfels> best;
  double least_clutter = 1;
  for (double tried = side;; tried *= kCoarser) {
    const PointSet means = voxel_downsample(points, tried);
    if (means.size() > kMostSurfels) continue;
    Surfels surfels(means.view(), tried, planar, passes);
    const double clutter = surfels.share_of(Shape::kClutter);
    if (least_clutter < kMostClutter && clutter > least_clutter / 2) break;  // it is the scene's own, and no noise
    if (show_a_shape(surfels) && (!best || clutter < kMostClutter)) {
      best = std::move(surfels);
      least_clutter = clutter;
      side = tried;
    }
    if (least_clutter < kClear || means.size() < kCoarser * kCoarser * kFewestWhenThinned) break;
  }
  return best;
}

Survey survey_of_points(const Scans& scans, bool planar, double key_side, const Passes& passes) {
  const auto points_of = [&](const Scan* scan) {
    return SurveyedScan{Surfels(scan->sample.points(), scan->sample.spacing(), planar, passes, true)};
  };
  const double spacing = std::max(scans[0]->sample.spacing(), scans[1]->sample.spacing());
  return {points_of(scans[0]),
          points_of(scans[1]),
          planar,
          true,
          static_cast<float>(key_side),
          static_cast<float>((planar ? 0.4 : 0.6) * spacing)};  // chance brings up to a seventh this close
}

Survey survey_of_surfaces(const Scans& scans, bool planar, double key_side, const Passes& passes) {
  constexpr float kLeastTouch = 0.01F;  // real scans bend by about this much: a moving vehicle, a scanner's bias
  std::array<double, 2> sides{key_side / kSurfelsToAKeypoint, key_side / kSurfelsToAKeypoint};
  std::array<std::optional<Surfels>, 2> surfels;
  std::array<std::optional<Sight>, 2> sights;
  parallel_for(2, [&](std::int64_t i) {
    surfels[i] = surface_of(scans[i]->points, sides[i], planar, passes);
    if (surfels[i]) sights[i] = Sight::from(scans[i]->viewpoint, scans[i]->sample, *surfels[i], passes);
  });
  if (!surfels[0] || !surfels[1]) return survey_of_points(scans, planar, key_side, passes);
  if (!sights[0] || !sights[1]) sights = {};
  for (const int i : {0, 1}) {
    if (sights[i]) surfels[i]->set_aside(sights[i]->figments(*surfels[i], passes));
  }
  const float touch = std::max(kLeastTouch, 2.5F * std::hypot(surfels[0]->roughness(), surfels[1]->roughness()));
  return {{std::move(*surfels[0]), std::move(sights[0])},
          {std::move(*surfels[1]), std::move(sights[1])},
          planar,
          false,
          static_cast<float>(std::max({key_side, sides[0], sides[1]})),
          touch};
}

ScanView<IndexHandle> view_of(const SurveyedScan& scan) {
  const std::span<const Probe> probes = scan.surfels.probes(INT_MAX);
  return {scan.surfels.view(), probes.data(), static_cast<int>(probes.size()), scan.surfels.area(),
          scan.sight ? scan.sight->rays() : Rays<IndexHandle>{}};
}

}  // namespace

Survey survey_scans(const Scan& source, const Scan& target, bool planar, std::shared_ptr<const Passes> passes) {
  Scans scans{&source, &target};
  std::array<std::optional<PointSet>, 2> points;
  std::array<std::optional<CloudSample>, 2> samples;
  std::array<std::optional<Scan>, 2> cleaned;
  const auto [first, second] = make_both([&](int i) {
    points[i] = without_strays(scans[i]->points, scans[i]->sample);
    if (points[i]) {
      samples[i].emplace(points[i]->view(), scans[i]->sample.points().count, planar, *passes);
      scans[i] = &cleaned[i].emplace(Scan{points[i]->view(), *samples[i], scans[i]->viewpoint});
    }
    return wanted_side(scans[i]->sample.points(), planar);
  });
  Survey survey = survey_of_surfaces(scans, planar, key_side_for(first, second), *passes);
  const SurveyTraits traits{planar, survey.as_points, survey.source.sight.has_value(), survey.spacing(), survey.touch};
  survey.poses = passes->for_poses({traits, view_of(survey.source), view_of(survey.target)});
  survey.passes = std::move(passes);
  return survey;
}

}  // namespace apod
