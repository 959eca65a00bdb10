#include "stages/library/registration/scans/scan_pair.hpp"

#include <algorithm>

#include "common/base/parallel.hpp"
#include "stages/library/filters/downsample.hpp"

namespace apod {
namespace {

PointSet local_points(const LocalFrames& frames, const Cloud& cloud, const Extent& extent, double voxel) {
  PointSet points = frames.to_local(cloud, extent);
  if (voxel > 0) points = voxel_downsample(points.view(), voxel / frames.unit());
  return points;
}

// A map that is larger than the scan to be placed in it needs more points for the same spacing.
int sample_size(const LocalFrames& frames, const Extent& extent) {
  constexpr double kOfTheSmaller = 16384;
  return static_cast<int>(kOfTheSmaller * std::clamp(std::pow(extent.radius / frames.unit(), 2), 1.0, 64.0));
}

bool lies_at_height(const Cloud& cloud, double z) {
  return std::ranges::all_of(cloud.z, [&](double other) { return other == z; });
}

// Most scanners write points in their own frame, so without a word from the file the origin is worth a try.
Vector3 viewpoint_of(const Cloud& cloud, const LocalFrames& frames, const Extent& extent, bool planar) {
  Eigen::Vector3d place(cloud.viewpoint.value_or(Viewpoint{}).position.data());
  if (planar) place.z() = 0;
  place = (place - extent.centre) / frames.unit();
  return Vector3::from(place.data());
}

struct LocalScan {
  PointSet points;
  CloudSample sample;
  Vector3 viewpoint;

  Scan scan() const { return {points.view(), sample, viewpoint}; }
};

ScanPair pair_of(const Cloud& source, const Cloud& target, const RegistrationOptions& options, bool planar,
                 const std::shared_ptr<const Passes>& passes) {
  const LocalFrames frames(source, target, planar);
  auto [from, onto] = make_both([&](int i) {
    const Cloud& cloud = i == 0 ? source : target;
    const Extent& extent = i == 0 ? frames.source() : frames.target();
    PointSet points = local_points(frames, cloud, extent, options.voxel);
    CloudSample sample(points.view(), sample_size(frames, extent), planar, *passes);
    return LocalScan{std::move(points), std::move(sample), viewpoint_of(cloud, frames, extent, planar)};
  });
  Survey survey = survey_scans(from.scan(), onto.scan(), planar, passes);
  const bool surfaces =
      from.sample.is_thin() && onto.sample.is_thin() && survey.target.surfels.share_of(Shape::kLine) < 0.5;
  return {.planar = planar,
          .min_overlap = options.min_overlap,
          .frames = frames,
          .source = std::move(from.points),
          .target = std::move(onto.points),
          .source_sample = std::move(from.sample),
          .target_sample = std::move(onto.sample),
          .survey = std::move(survey),
          .surfaces = surfaces,
          .to_plane = options.method == Method::kAuto ? surfaces : options.method == Method::kPlane};
}

}  // namespace

ScanPair prepare_pair(const Cloud& source, const Cloud& target, const RegistrationOptions& options,
                      const std::shared_ptr<const Passes>& passes) {
  if (options.planar || (source.is_2d && target.is_2d)) return pair_of(source, target, options, true, passes);
  if (lies_at_height(source, source.z[0]) && lies_at_height(target, source.z[0])) {
    ScanPair curves = pair_of(source, target, options, true, passes);
    if (curves.surfaces) return curves;
  }
  return pair_of(source, target, options, false, passes);
}

}  // namespace apod
