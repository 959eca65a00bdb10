/// @file
/// The sums over both clouds' probes from which the evidence at a pose is drawn.
#pragma once

#include "stages/library/registration/passes/contact.hpp"

namespace apod {

/// A contact, in the target's frame.
struct Witness {
  Surfel own;
  Surfel other;  ///< The same, unless they touch.
  Meeting meeting;
  bool back_to_back;  ///< If they touch.
  float share;        ///< Of the smaller cloud's area. It is known only once all have been heard.
  float closeness;
  int seen_through_by;  ///< 0 for the source's scanner, 1 for the target's, or -1.
  float credit;         ///< Of its objection, where there are viewpoints.
};

/// What an information matrix is summed over.
enum Tally : std::uint8_t {
  kTouchingTally,
  kNoiseTally,    ///< The same witnesses, but the difference between the two clouds' Jacobians.
  kOffTally,      ///< Passing or behind.
  kPassingTally,  ///< And not in the way.
  kInSourcesWayTally,
  kInTargetsWayTally,
  kTallies,
};

/// An information matrix: sums of Jacobian * Jacobian over correspondences, as in PlaneSystem.
struct Information {
  double sums[6][6];

  /// One Jacobian has the source's normal and one the target's. Noise tilts them independently, so it cancels in the
  /// sum, where one times itself would make a rough plane seem to resist sliding.
  APOD_HOST_DEVICE void add(const Witness& witness, Vector3 pivot, Tally tally) {
    const double part = part_in(tally, witness);
    if (part == 0 || witness.own.shape == Shape::kClutter || witness.other.shape == Shape::kClutter) return;
    const Vector3 arm = witness.own.point - pivot;
    const float leverage = std::max(1.0F, arm.norm2() / 2);  // or a few far ones would rule every turn
    const double weight = part * (witness.share * witness.closeness / leverage);
    for (int i = 0; i < witness.other.normals(); ++i) {
      const Vector3 normal = witness.other.normal(i);
      const Vector3 own = witness.own.across(normal);
      const Twist first = jacobian_of(arm, tally == kNoiseTally ? normal - own : normal);
      const Twist second = jacobian_of(arm, tally == kNoiseTally ? normal - own : own);
      for (int a = 0; a < 6; ++a) {
        for (int b = 0; b < 6; ++b) sums[a][b] += weight * first.values[a] * second.values[b];
      }
    }
  }

 private:
  static APOD_HOST_DEVICE double part_in(Tally tally, const Witness& witness) {
    constexpr double kBehindWeight = 0.6;  // a step in a wall, or the back of a cupboard, is off too
    const Meeting meeting = witness.meeting;
    switch (tally) {
      case kTouchingTally:
        return meeting == Meeting::kTouching ? 1 : 0;
      case kNoiseTally:
        return meeting == Meeting::kTouching ? 0.5 : 0;
      case kOffTally:
        return meeting == Meeting::kPassing ? 1 : meeting == Meeting::kBehind ? kBehindWeight : 0;
      case kPassingTally:
        return meeting == Meeting::kPassing && witness.seen_through_by < 0 ? witness.credit : 0;
      default:
        return witness.seen_through_by == tally - kInSourcesWayTally ? witness.credit : 0;
    }
  }
};

/// Sums over the witnesses that touch.
struct Touches {
  double count;
  double share;
  double back_to_back;  ///< The part of that share.
  double moment[3];
  double lying_on[2];  ///< The share of the source that lies on the target, and the reverse.
};

struct Testimony {
  Touches touches;
  Vector3 pivot;  ///< Their middle.
  float misfit;   ///< Their median gap.
  Information information[kTallies];
};

/// How many times the smaller cloud's area one cloud has: the source or, if `backwards`, the target.
template <class Tree>
APOD_HOST_DEVICE double times_larger(const SurveyView<Tree>& survey, bool backwards) {
  const double ratio = survey.target.area / survey.source.area;
  return std::max(1.0, backwards ? ratio : 1 / ratio);
}

/// How many of that cloud's probes are heard, where the smaller has `probes`.
template <class Tree>
APOD_HOST_DEVICE int witness_count(const SurveyView<Tree>& survey, bool backwards, int probes) {
  const int wanted = static_cast<int>(probes * std::min(times_larger(survey, backwards), 8.0));
  return std::min(wanted, (backwards ? survey.target : survey.source).probe_count);
}

/// The witnesses of one pose: the source's, and then the target's. Each of the three steps must end before the next.
template <class Tree>
class Hearing {
 public:
  /// `witnesses` and `gaps` are room for all poses' witnesses, of which each has about `probes` from each cloud.
  APOD_DEVICE Hearing(const SurveyView<Tree>& survey, int probes, int pose, Witness* witnesses, float* gaps)
      : survey_(survey),
        of_source_(witness_count(survey, false, probes)),
        count_(of_source_ + witness_count(survey, true, probes)),
        witnesses_(witnesses + pose * count_),
        gaps_(gaps + pose * count_) {}

  /// The first step, for each witness.
  APOD_DEVICE void hear(const Motion& T_target_source, int i) const {
    const bool backwards = i >= of_source_;
    const Overlay<Tree> overlay(survey_, T_target_source, backwards);
    const Pose to_target = backwards ? T_target_source.rounded() : Pose{};
    const auto in_target = [&](const Surfel& one) {
      return Surfel{moved(to_target, one.point), turned(to_target, one.axis), one.roughness, one.width, one.shape};
    };
    const Contact contact = overlay.contact(overlay.probe(backwards ? i - of_source_ : i).surfel);
    const Meeting meeting = overlay.meeting(contact);
    const Surfel own = in_target(contact.own);
    gaps_[i] = meeting == Meeting::kTouching ? contact.gap : INFINITY;
    if (meeting == Meeting::kTouching) {
      const float miss = contact.gap / overlay.touch_at(contact);
      witnesses_[i] = {own, in_target(contact.other), meeting, overlay.back_to_back(contact),
                       0,   1 / (1 + miss * miss),    -1,      1};
      return;
    }
    const bool in_the_way = overlay.is_in_the_way(contact);
    // A wide surfel may span a gap between beams. One that crosses, in no ray's way, may be a face that one scan
    // missed.
    const float credit = in_the_way ? (own.width > 1.5F * survey_.spacing ? 0.3F : 1) : contact.parallel() ? 1 : 0.5F;
    witnesses_[i] = {own, own, meeting, false, 0, 1, !in_the_way ? -1 : backwards ? 0 : 1, credit};
  }

  /// The second: all of the testimony but its information.
  template <class Team>
  APOD_DEVICE void sum_touches(const Team& team, Testimony& testimony) const {
    Touches own{};
    add_touches(team, false, own);
    add_touches(team, true, own);
    const Touches touches = team.sum(own);
    const float misfit = median_gap(team, touches.count);
    if (team.rank() != 0) return;
    testimony.touches = touches;
    testimony.pivot = Vector3::from(touches.moment) * static_cast<float>(touches.share > 0 ? 1 / touches.share : 0);
    testimony.misfit = misfit;
  }

  /// The third, for each tally.
  template <class Team>
  APOD_DEVICE void sum_information(const Team& team, Tally tally, Testimony& testimony) const {
    const Vector3 pivot = testimony.pivot;
    Information own{};
    for (int i = team.rank(); i < count_; i += Team::kSize) own.add(witnesses_[i], pivot, tally);
    const Information information = team.sum(own);
    if (team.rank() == 0) testimony.information[tally] = information;
  }

 private:
  // It also gives that cloud's witnesses their shares.
  template <class Team>
  APOD_DEVICE void add_touches(const Team& team, bool backwards, Touches& touches) const {
    const Probe* probes = (backwards ? survey_.target : survey_.source).probes;
    Witness* witnesses = witnesses_ + (backwards ? of_source_ : 0);
    const int drawn = backwards ? count_ - of_source_ : of_source_;
    double area = 0;
    for (int i = team.rank(); i < drawn; i += Team::kSize) area += probes[i].area;
    area = team.sum(area);
    const double share_of_area = 0.5 * times_larger(survey_, backwards) / area;

    for (int i = team.rank(); i < drawn; i += Team::kSize) {
      Witness& witness = witnesses[i];
      const auto share = static_cast<float>(share_of_area * probes[i].area);
      witness.share = share;
      if (witness.meeting != Meeting::kTouching) continue;
      touches.count += 1;
      touches.share += share;
      touches.lying_on[backwards ? 1 : 0] += probes[i].area / area;
      for (int axis = 0; axis < 3; ++axis) touches.moment[axis] += double{share} * witness.own.point[axis];
      if (witness.back_to_back) touches.back_to_back += share;
    }
  }

  // By bisection, which needs only sums. No gap that touches is as wide as it starts from.
  template <class Team>
  APOD_DEVICE float median_gap(const Team& team, double touching) const {
    float median = 0;
    for (int bit = 3; bit >= -8; --bit) {
      const float tried = median + ldexpf(survey_.touch, bit);
      int below = 0;
      for (int i = team.rank(); i < count_; i += Team::kSize) below += gaps_[i] < tried ? 1 : 0;
      if (2 * team.sum(static_cast<double>(below)) <= touching) median = tried;
    }
    return median;
  }

  const SurveyView<Tree>& survey_;
  int of_source_;
  int count_;
  Witness* witnesses_;
  float* gaps_;  // of those that touch, and otherwise infinity: apart, since the median reads them many times
};

}  // namespace apod
