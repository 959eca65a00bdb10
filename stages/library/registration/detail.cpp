#include "stages/library/registration/detail.hpp"

namespace apod {
namespace {

constexpr double kSmallOverlap = 0.43;  // unrelated scans of one building share up to this much

// Of the source, in the order of its probes, which is random.
std::vector<Surfel> touching_probes(const Survey& survey, const Isometry& T_target_source) {
  std::vector<int> probed;
  for (const Probe& probe : survey.source.surfels.probes(kAllProbes)) probed.push_back(probe.surfel);
  std::vector<Surfel> touching;
  for (const Contact& contact : survey.poses->touches(to_motion(T_target_source), probed)) {
    if (contact.met) touching.push_back(contact.own);
  }
  return touching;
}

// One surfel's normal is too rough to reach across a wall, so it gives way to the mean of those that continue it.
Surfel face_around(Surfel face, std::span<const Surfel> surfels, float thickness) {
  constexpr float kLeastCosine = 0.9F;
  for (const float tilt : {0.05F, 0.0F}) {
    Vector3 points{0, 0, 0};
    Vector3 normals{0, 0, 0};
    float count = 0;
    for (const Surfel& next : surfels) {
      const Vector3 offset = next.point - face.point;
      const float cosine = face.axis.dot(next.axis);
      if (next.shape != Shape::kPlane || std::abs(cosine) < kLeastCosine) continue;
      if (std::abs(face.axis.dot(offset)) > thickness + tilt * offset.norm()) continue;
      points = points + next.point;
      normals = normals + next.axis * cosine;
      count += 1;
    }
    if (count == 0) break;
    face.point = points * (1 / count);
    face.axis = normals.normalized();
  }
  return face;
}

void remove_largest_face(std::vector<Surfel>& surfels, float thickness) {
  constexpr std::size_t kSeeds = 24;
  const auto lying_in = [&](const Surfel& face) {
    return [=](const Surfel& one) { return std::abs(face.axis.dot(one.point - face.point)) <= thickness; };
  };
  Surfel largest{};
  std::ptrdiff_t most = 0;
  for (const Surfel& seed : std::span(surfels).first(std::min(kSeeds, surfels.size()))) {
    if (seed.shape != Shape::kPlane) continue;
    const Surfel face = face_around(seed, surfels, thickness);
    const std::ptrdiff_t count = std::ranges::count_if(surfels, lying_in(face));
    if (count <= most) continue;
    largest = face;
    most = count;
  }
  if (most > 0) std::erase_if(surfels, lying_in(largest));
}

}  // namespace

Detail detail_of_overlap(const Survey& survey, const Isometry& T_target_source) {
  constexpr std::size_t kEnough = 1000;
  constexpr float kThick = 0.04F;  // three slabs of much more would hold any shape, so noise gets no margin there
  std::vector<Surfel> left = touching_probes(survey, T_target_source);
  left.resize(std::min(left.size(), kEnough));
  const auto all = static_cast<double>(std::max<std::size_t>(left.size(), 1));
  const float thickness = std::clamp(kThick, survey.touch, 2 * survey.touch);
  Detail found;
  for (int faces = 1; faces <= 4; ++faces) {
    remove_largest_face(left, thickness);
    found.beyond_four_faces = static_cast<double>(left.size()) / all;
    if (faces == (survey.planar ? 2 : 3)) found.beyond_a_corner = found.beyond_four_faces;
  }
  return found;
}

// Both clouds look as their scanners wrote them, and yet the pose has those see the same few walls from opposite sides.
// So may a scan that was moved, and only seems to have its scanner at the origin. But that fits widely, or in detail.
bool joins_opposite_sides(const Survey& survey, const Candidate& pose) {
  const Evidence& found = pose.evidence;
  return survey.source.sight && survey.source.sight->is_typical() && survey.target.sight->is_typical() &&
         !found.sighted && found.overlap < (found.back_to_back ? kAmpleOverlap : kSmallOverlap) &&
         detail_of_overlap(survey, pose.T_target_source).beyond_four_faces < (survey.planar ? 0.4 : 0.05);
}

// A corner fits any other, and by luck a piece of its furniture does too, though seldom all of it. In 2D there is one
// direction less to differ in, and a few more walls are no surer.
bool would_fit_elsewhere(const Survey& survey, const Evidence& found, const Detail& detail) {
  constexpr double kStrays = 0.02;
  if (detail.beyond_a_corner < kStrays) return true;
  if (survey.planar) return found.overlap < kSmallOverlap && detail.beyond_four_faces < 0.2;
  return detail.beyond_a_corner < 0.1 && found.overlap < kAmpleOverlap && !found.is_flawless();
}

bool would_fit_elsewhere(const Survey& survey, const Candidate& pose) {
  return would_fit_elsewhere(survey, pose.evidence, detail_of_overlap(survey, pose.T_target_source));
}

}  // namespace apod
