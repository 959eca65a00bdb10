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
  float share;  ///< Of the smaller cloud's area.
  float closeness;
  float gap;
  int seen_through_by;  ///< 0 for the source's scanner, 1 for the target's, or -1.
  float credit;         ///< Of its objection, where there are viewpoints.
};

/// Information matrices: sums of Jacobian * Jacobian over correspondences, as in PlaneSystem.
struct Information {
  using Sums = double[6][6];

  Sums touching;
  Sums noise;          ///< The same sums for the difference between the two clouds' Jacobians.
  Sums off;            ///< Passing or behind.
  Sums passing;        ///< And not in the way.
  Sums in_the_way[2];  ///< Of each scanner.

  /// One Jacobian has the source's normal and one the target's. Noise tilts them independently, so it cancels in the
  /// sum, where one times itself would make a rough plane seem to resist sliding.
  APOD_HOST_DEVICE void add(const Witness& witness, Vector3 pivot) {
    constexpr double kBehindWeight = 0.6;  // a step in a wall, or the back of a cupboard, is off too
    if (witness.meeting == Meeting::kUnseen && witness.seen_through_by < 0) return;
    if (witness.own.shape == Shape::kClutter || witness.other.shape == Shape::kClutter) return;
    const Vector3 arm = witness.own.point - pivot;
    const float leverage = std::max(1.0F, arm.norm2() / 2);  // or a few far ones would rule every turn
    const double weight = witness.share * witness.closeness / leverage;
    for (int i = 0; i < witness.other.normals(); ++i) {
      const Vector3 normal = witness.other.normal(i);
      const Twist first = jacobian_of(arm, normal);
      const Twist second = jacobian_of(arm, witness.own.across(normal));
      if (witness.meeting == Meeting::kTouching) {
        const Twist difference = jacobian_of(arm, normal - witness.own.across(normal));
        add_product(touching, weight, first, second);
        add_product(noise, 0.5 * weight, difference, difference);
        continue;
      }
      if (witness.meeting != Meeting::kUnseen) {
        add_product(off, (witness.meeting == Meeting::kBehind ? kBehindWeight : 1) * weight, first, second);
      }
      if (witness.seen_through_by >= 0) {
        add_product(in_the_way[witness.seen_through_by], witness.credit * weight, first, second);
      } else if (witness.meeting == Meeting::kPassing) {
        add_product(passing, witness.credit * weight, first, second);
      }
    }
  }

 private:
  static APOD_HOST_DEVICE void add_product(Sums& sums, double weight, Twist first, Twist second) {
    for (int a = 0; a < 6; ++a) {
      for (int b = 0; b < 6; ++b) sums[a][b] += weight * first.values[a] * second.values[b];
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
  Information information;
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

template <class Team, class Tree>
class Hearing {
 public:
  /// `room` is the team's own, for both clouds' witnesses.
  APOD_DEVICE Hearing(const Team& team, const SurveyView<Tree>& survey, Witness* room)
      : team_(team), survey_(survey), witnesses_(room) {}

  APOD_DEVICE Testimony run(const Motion& T_target_source, int probes) {
    for (int side = 0; side < 2; ++side) hear(T_target_source, side == 1, probes);
    const Touches touches = team_.sum(touches_);  // after which all may read each other's witnesses
    if (touches.share == 0) return {};
    const Vector3 pivot = Vector3::from(touches.moment) * static_cast<float>(1 / touches.share);
    Information information{};
    for (int i = team_.rank(); i < count_; i += Team::kSize) information.add(witnesses_[i], pivot);
    return {touches, pivot, median_gap(touches.count), team_.sum(information)};
  }

 private:
  APOD_DEVICE void hear(const Motion& T_target_source, bool backwards, int probes) {
    const Overlay<Tree> overlay(survey_, T_target_source, backwards);
    const Pose to_target = backwards ? T_target_source.rounded() : Pose{};
    const auto in_target = [&](const Surfel& one) {
      return Surfel{moved(to_target, one.point), turned(to_target, one.axis), one.roughness, one.width, one.shape};
    };
    const int drawn = witness_count(survey_, backwards, probes);
    double area = 0;
    for (int i = team_.rank(); i < drawn; i += Team::kSize) area += overlay.probe(i).area;
    area = team_.sum(area);
    const double share_of_area = 0.5 * times_larger(survey_, backwards) / area;

    for (int i = team_.rank(); i < drawn; i += Team::kSize) {
      const Probe probe = overlay.probe(i);
      const Contact contact = overlay.contact(probe.surfel);
      const Meeting meeting = overlay.meeting(contact);
      const Surfel own = in_target(contact.own);
      const auto share = static_cast<float>(share_of_area * probe.area);
      if (meeting != Meeting::kTouching) {
        const bool in_the_way = overlay.is_in_the_way(contact);
        // A wide surfel may span a gap between beams. One that crosses, in no ray's way, may be a face that one scan
        // missed.
        const float credit = in_the_way           ? (own.width > 1.5F * survey_.spacing ? 0.3F : 1)
                             : contact.parallel() ? 1
                                                  : 0.5F;
        witnesses_[count_ + i] = {own, own, meeting, share, 1, INFINITY, !in_the_way ? -1 : backwards ? 0 : 1, credit};
        continue;
      }
      const float miss = contact.gap / overlay.touch_at(contact);
      witnesses_[count_ + i] = {own, in_target(contact.other), meeting, share, 1 / (1 + miss * miss), contact.gap, -1,
                                1};
      touches_.count += 1;
      touches_.share += share;
      touches_.lying_on[backwards ? 1 : 0] += probe.area / area;
      for (int axis = 0; axis < 3; ++axis) touches_.moment[axis] += double{share} * own.point[axis];
      if (overlay.back_to_back(contact)) touches_.back_to_back += share;
    }
    count_ += drawn;
  }

  // By bisection, which needs only sums. No gap that touches is as wide as it starts from.
  APOD_DEVICE float median_gap(double touching) const {
    float median = 0;
    for (int bit = 3; bit >= -8; --bit) {
      const float tried = median + ldexpf(survey_.touch, bit);
      int below = 0;
      for (int i = team_.rank(); i < count_; i += Team::kSize) below += witnesses_[i].gap < tried ? 1 : 0;
      if (2 * team_.sum(static_cast<double>(below)) <= touching) median = tried;
    }
    return median;
  }

  const Team& team_;
  const SurveyView<Tree>& survey_;
  Witness* witnesses_;
  int count_ = 0;
  Touches touches_{};
};

}  // namespace apod
