/// @file
/// How one surfel meets the other cloud under a pose. Fits and evidence are sums of that over probes.
#pragma once

#include "stages/library/registration/passes/rays.hpp"

namespace apod {

/// A cloud's surfels, with a tree over their points.
template <class Tree>
struct SurfelView {
  Tree tree;
  const Surfel* surfels;
  int count;
};

/// A SurveyedScan, as the passes see it.
template <class Tree>
struct ScanView : SurfelView<Tree> {
  const Probe* probes;
  int probe_count;
  double area;
  Rays<Tree> rays;  ///< Only if the survey is `sighted`.
};

/// A Survey's numbers.
struct SurveyTraits {
  bool planar;
  bool as_points;
  bool sighted;
  float spacing;
  float touch;
};

template <class Tree>
struct SurveyView : SurveyTraits {
  ScanView<Tree> source;
  ScanView<Tree> target;

  /// The smaller cloud's probes are the likelier to meet the other.
  APOD_DEVICE bool target_is_smaller() const { return target.area < source.area; }
};

/// A moved surfel, and the nearest of the other cloud.
struct Contact {
  Surfel own;
  Surfel other;
  bool met;        ///< Whether there is another in reach. If not, all but `own` is zero.
  bool over;       ///< It lies over the other's surface, and not past its rim.
  Vector3 offset;  ///< From the one to the other.
  float gap;       ///< Its distance from that surface.

  /// Whether the two slope alike, or one has no slope to compare.
  APOD_HOST_DEVICE bool parallel() const {
    constexpr float kLeastCosine = 0.75F;
    return own.shape != other.shape || own.shape == Shape::kClutter || own.shape == Shape::kPoint ||
           fabsf(own.axis.dot(other.axis)) >= kLeastCosine;
  }
  APOD_HOST_DEVICE bool has_clutter() const { return own.shape == Shape::kClutter || other.shape == Shape::kClutter; }
};

enum class Meeting : std::uint8_t {
  kUnseen,    ///< The other cloud says nothing of this place.
  kTouching,  ///< It lies on the other surface, within the noise.
  kPassing,   ///< It is close to the other surface, but clearly off it.
  kBehind,    ///< The same, but viewpoints could explain it: as the far side of a thin part, or as hidden.
};

/// One cloud laid on the other.
template <class Tree>
class Overlay {
 public:
  /// The source on the target or, if `backwards`, the target on the source.
  APOD_DEVICE Overlay(const SurveyView<Tree>& survey, const Motion& T_target_source, bool backwards, double scale = 1)
      : survey_(survey),
        from_(backwards ? survey.target : survey.source),
        onto_(backwards ? survey.source : survey.target),
        scale_(static_cast<float>(scale)),
        pose_((backwards ? inverse_of(T_target_source) : T_target_source).rounded()) {}

  /// How many probes there are to be had, of `most`.
  APOD_DEVICE int probes(int most) const { return std::min(most, from_.probe_count); }
  APOD_DEVICE Probe probe(int i) const { return from_.probes[i]; }

  APOD_DEVICE Contact contact(int surfel, float reach) const {
    constexpr float kRim = 1.2F;  // widths
    Surfel own = from_.surfels[surfel];
    own.point = moved(pose_, own.point * scale_);
    own.axis = turned(pose_, own.axis);
    const int nearest = onto_.tree.nearest(own.point, reach * reach).index;
    if (nearest < 0) return {own};
    const Surfel other = onto_.surfels[nearest];
    const Vector3 offset = other.point - own.point;
    const Vector3 across = other.across(offset);
    const float rim = other.shape == Shape::kLine || other.axis.is_zero() ? survey_.spacing : kRim * other.width;
    return {own, other, true, (offset - across).norm2() <= rim * rim, offset, across.norm()};
  }

  /// The contact as far as meeting() looks.
  APOD_DEVICE Contact contact(int surfel) const {
    const float reach = 0.3F;  // a wall that misses its twin by up to this much counts against the pose
    return contact(surfel, survey_.as_points ? (survey_.planar ? 8.0F : 4.0F) * survey_.touch
                                             : std::max(reach, 3 * survey_.spacing));
  }

  APOD_DEVICE Meeting meeting(const Contact& contact) const {
    if (!contact.over) return Meeting::kUnseen;
    const float touch = touch_at(contact);
    if (survey_.as_points) return contact.gap <= touch ? Meeting::kTouching : Meeting::kPassing;
    if (contact.gap <= 1.5F * touch && contact.parallel()) return Meeting::kTouching;
    if (contact.gap <= kClearlyOff * touch || contact.has_clutter()) return Meeting::kUnseen;
    if (contact.gap < std::max(3 * survey_.spacing, 2 * kClearlyOff * touch)) {
      return back_to_back(contact) ? Meeting::kBehind : Meeting::kPassing;
    }
    return contact.own.shape == contact.other.shape && contact.parallel() ? Meeting::kBehind : Meeting::kUnseen;
  }

  /// Whether all the other scanner's rays that meet it went through. False if there are no viewpoints.
  APOD_DEVICE bool is_in_the_way(const Contact& contact) const {
    if (!survey_.sighted || contact.own.shape == Shape::kClutter) return false;
    const float clearly_off = kClearlyOff * touch_at(contact);
    if (contact.over && contact.gap <= clearly_off) return false;
    const RayCounts rays = onto_.rays.at(contact.own, std::max(clearly_off, contact.own.width));
    return rays.through > 0 && rays.stopped == 0;
  }

  /// How far from the other surface it may be, for noise, curvature and the bend of a scan, which shows far out.
  APOD_DEVICE float touch_at(const Contact& contact) const {
    if (survey_.as_points) return survey_.touch;
    const float range = (contact.own.point - Vector3::from(pose_.translation)).norm();
    const float touch = survey_.touch * clamped(range, 1.0F, 2.0F);
    return clamped(1.5F * contact.other.roughness, touch, 3 * touch);
  }

  /// Whether the two scanners saw opposite sides of these surfels. False if there are no viewpoints.
  APOD_DEVICE bool back_to_back(const Contact& contact) const {
    const Surfel& own = contact.own;
    const Surfel& other = contact.other;
    if (!survey_.sighted || own.shape != Shape::kPlane || other.shape != Shape::kPlane) return false;
    const float own_side = own.axis.dot(moved(pose_, from_.rays.viewpoint) - own.point);
    return own_side * other.axis.dot(onto_.rays.viewpoint - other.point) * own.axis.dot(other.axis) < 0;
  }

 private:
  static constexpr float kClearlyOff = 2.5F;  // times what touches. Between the two, a surfel says nothing

  const SurveyView<Tree>& survey_;
  const ScanView<Tree>& from_;
  const ScanView<Tree>& onto_;
  float scale_;
  Pose pose_;
};

/// How many of a few probes come close to a surface that slopes as they do.
template <class Team, class Tree>
APOD_DEVICE int count_close(const Team& team, const SurveyView<Tree>& survey, const Motion& T_target_source) {
  const Overlay<Tree> overlay(survey, T_target_source, survey.target_is_smaller());
  double close = 0;
  for (int i = team.rank(); i < overlay.probes(150); i += Team::kSize) {
    const Contact contact = overlay.contact(overlay.probe(i).surfel, 2 * survey.spacing);
    if (contact.met && contact.gap < survey.spacing && contact.parallel()) close += 1;
  }
  return static_cast<int>(team.sum(close));
}

}  // namespace apod
