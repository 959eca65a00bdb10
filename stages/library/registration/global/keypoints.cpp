#include "stages/library/registration/global/keypoints.hpp"

#include "common/base/parallel.hpp"
#include "stages/library/filters/downsample.hpp"
#include "stages/library/registration/global/footprint.hpp"

namespace apod::global {
namespace {

constexpr int kMostFromKeypoints = 4000;
constexpr int kMostToKeypoints = 30'000;
constexpr std::size_t kMostCorrespondences = 4000;

PointSet points_of(const Surfels& surfels) {
  PointSet points(surfels.size());
  for (int i = 0; i < surfels.size(); ++i) points.set(i, surfels[i].point.x, surfels[i].point.y, surfels[i].point.z);
  return points;
}

// From the keypoints that are least plain.
std::vector<Correspondence> propose(const Surfels& from, const Surfels& to, float side, const Passes& passes) {
  const std::vector<LookAlikes> alike = passes.look_alikes(from.view(), to.view(), side);
  std::vector<std::int64_t> ranked(from.size());  // the rarity, and below it the keypoint
  for (int i = 0; i < from.size(); ++i) ranked[i] = std::int64_t{alike[i].rarity} << 32 | i;
  std::ranges::sort(ranked, std::greater{});
  std::vector<Correspondence> found;
  found.reserve(kMostCorrespondences);
  for (const std::int64_t key : ranked) {
    const auto i = static_cast<int>(key);
    const std::span<const int> partners = alike[i].keypoints;
    for (std::size_t k = 0; k < partners.size() && found.size() < kMostCorrespondences; ++k) {
      const int j = partners[k];
      if (j < 0 || std::ranges::count(partners.first(k), j) > 0) continue;
      if (from[i].axis.is_zero() || to[j].axis.is_zero()) continue;
      found.push_back({from[i].point, from[i].axis, to[j].point, to[j].axis});
    }
  }
  return found;
}

std::vector<const Hypothesis*> best_first(const std::vector<Hypothesis>& all, bool planar) {
  std::vector<const Hypothesis*> ranked;
  for (const Hypothesis& one : all) {
    const bool mirrored = planar && one.motion.rotation[2][2] < 0;  // which fits by turning the plane over
    if (one.inliers >= 3 && !mirrored) ranked.push_back(&one);
  }
  std::ranges::stable_sort(ranked, std::greater{}, &Hypothesis::inliers);
  return ranked;
}

}  // namespace

std::vector<Isometry> match_keypoints(const Survey& survey, std::size_t ample, std::size_t most) {
  const std::array clouds{points_of(survey.source.surfels), points_of(survey.target.surfels)};
  std::array<PointSet, 2> means;
  float side = survey.key_side;
  bool backwards = false;  // the correspondences start from the cloud with fewer keypoints
  for (;; side *= 1.15F) {
    means = {voxel_downsample(clouds[0].view(), side), voxel_downsample(clouds[1].view(), side)};
    backwards = means[1].size() < means[0].size();
    if (backwards) std::swap(means[0], means[1]);
    if (means[0].size() <= kMostFromKeypoints && means[1].size() <= kMostToKeypoints) break;
  }
  const Passes& passes = *survey.passes;
  const auto [from, to] = make_both([&](int i) { return Surfels(means[i].view(), side, survey.planar, passes); });
  const std::vector<Hypothesis> grown = passes.grow(propose(from, to, side, passes), side);
  const std::vector<const Hypothesis*> ranked = best_first(grown, survey.planar);

  std::vector<Isometry> starts;
  std::vector<Footprint> taken;
  for (const Hypothesis* one : ranked) {
    constexpr int kOutclassed = 10;  // times fewer inliers than the best
    if (starts.size() == most || (starts.size() >= ample && kOutclassed * one->inliers < ranked[0]->inliers)) break;
    const Isometry start = to_isometry(backwards ? inverse_of(one->motion) : one->motion);
    const Footprint footprint(survey, start);
    if (footprint.is_near_any(taken, 3 * side)) continue;
    taken.push_back(footprint);
    starts.push_back(start);
  }
  return starts;
}

}  // namespace apod::global
