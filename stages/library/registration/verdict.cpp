#include "stages/library/registration/verdict.hpp"

#include <fmt/core.h>

#include "common/base/step_range.hpp"
#include "stages/library/filters/downsample.hpp"
#include "stages/library/registration/detail.hpp"
#include "stages/library/registration/rivals.hpp"

namespace apod {
namespace {

std::string in_words(const Vector6& motion) {
  const bool turns = motion.head<3>().norm() > motion.tail<3>().norm();
  const Eigen::Vector3d axis = (turns ? motion.head<3>() : motion.tail<3>()).normalized();
  const auto shown = [&](int i) { return std::round(100 * axis[i]) / 100 + 0.0; };  // never -0.00
  return fmt::format("{} ({:.2f}, {:.2f}, {:.2f})", turns ? "turn about" : "shift along", shown(0), shown(1), shown(2));
}

// Nearly every point has a twin in the other cloud, as in a moved copy.
bool has_twins(const ScanPair& pair, const Isometry& T_target_source) {
  constexpr double kNearlyAll = 0.98;
  const Points source = pair.source_sample.points();
  const PointSet few = moved_by(T_target_source, distinct_sample(source, 500).view());
  const auto reach2 = static_cast<float>(std::pow(0.1 * pair.target_sample.spacing(), 2));
  const auto twins = std::ranges::count_if(pair.target_sample.index()->nearest(few.view(), reach2),
                                           [](Neighbour twin) { return twin.index >= 0; });
  return static_cast<double>(twins) >= kNearlyAll * few.size();
}

// Twins fix a pose even on a plane, or among too few points to show a surface. A fit to planes makes no use of them.
bool twins_decide(const ScanPair& pair, const Isometry& T_target_source) {
  constexpr float kBlurred = 0.05F;
  return !pair.survey.as_points && (!pair.to_plane || pair.survey.touch > kBlurred) && has_twins(pair, T_target_source);
}

// Scans that bend fit a little better at another scale too, where little of their shape fixes it.
std::optional<double> wrong_scale(const Survey& survey, const Candidate& pose) {
  const ScaleFit fit = survey.poses->fit_scale(to_motion(pose.T_target_source));
  const double off = std::abs(fit.scale - 1);
  constexpr int kFew = 400;  // so few surfels are helped by any further freedom
  if (std::min(survey.source.surfels.size(), survey.target.surfels.size()) < kFew && fit.gain < 0.8) {
    return std::nullopt;
  }
  const bool plainly = off > 0.008 && fit.gain > 0.4;
  const bool firmly = off > 0.018 && fit.gain > 0.03 && fit.firmness > 0.1 && pose.evidence.signal_to_noise > 5;
  return plainly || firmly ? std::optional(fit.scale) : std::nullopt;
}

// Each is nearly all of the other, so their outlines match too.
bool coincide(const Survey& survey, const Evidence& found) {
  const auto [smaller, larger] = std::minmax({survey.source.surfels.area(), survey.target.surfels.area()});
  return found.overlap > 0.95 && smaller > 0.85 * larger;
}

}  // namespace

PoseVerdict judge_evidence(const ScanPair& pair, const Evidence& found) {
  const auto verdict = [&](Ending ending, std::string message) {
    return PoseVerdict{ending, std::move(message), found.overlap};
  };
  const auto wrong = [&](const std::string& why) {
    return verdict(Ending::kDoubtful, "the pose is probably wrong: " + why);
  };
  if (found.overlap < pair.min_overlap || found.overlap == 0) {
    return verdict(Ending::kTooLittleOverlap,
                   fmt::format("too little overlap: {:.0f}% of the points lie on the other cloud, and {:.0f}% must",
                               100 * found.overlap, 100 * pair.min_overlap));
  }
  // The less that two clouds share, the more easily chance finds it, and the less may speak against it.
  const double most_in_the_way = std::min(0.08 + 0.25 * found.overlap, 0.22);
  // A scanner's own pattern can hold a motion this faintly, so there the two objections add up.
  const bool faint = found.stiffness < 1e-3;
  const double most_if_sighted = std::min({0.1 + found.overlap, 0.55, faint ? 0.65 - 2 * found.in_the_way : 1});
  const double most_passing = found.sighted                ? most_if_sighted
                              : found.signal_to_noise >= 2 ? std::min(0.2 + 0.65 * found.overlap, 0.5)
                                                           : std::min(0.1 + 0.6 * found.overlap, 0.45);
  if (found.sighted && found.in_the_way > most_in_the_way) {
    return wrong(fmt::format("in one direction, {:.0f}% of the surfaces stand where the other scan saw empty space",
                             100 * found.in_the_way));
  }
  if (found.passing > most_passing) {
    return wrong(
        fmt::format("the clouds cross or pass each other, and in one direction only {:.0f}% of the close "
                    "points touch",
                    100 * (1 - found.passing)));
  }
  if (found.leaves_a_motion_free()) {
    return verdict(Ending::kUndetermined,
                   "the pose is not determined: the clouds fit as well after a " + in_words(found.motions.col(0)));
  }
  return verdict(Ending::kConverged, "");
}

PoseVerdict judge_pose(const ScanPair& pair, const Isometry& T_target_source, const std::optional<Start>& start,
                       GlobalSearch& search) {
  constexpr double kMostDrift = 0.1;
  const StepRange step("judge the pose");
  // ICP that was asked for a loose fit stops near the right pose, not at it. The fit is judged from where it leads.
  const Candidate pose = weigh_closely(pair.survey, T_target_source);
  PoseVerdict verdict = judge_evidence(pair, pose.evidence);
  if (verdict.ending == Ending::kTooLittleOverlap) return verdict;
  if (twins_decide(pair, T_target_source)) return {Ending::kConverged, "", verdict.overlap};
  if (verdict.ending == Ending::kUndetermined) return verdict;
  if (verdict.ending == Ending::kConverged || verdict.overlap > 0.5) {
    if (const std::optional<double> scale = wrong_scale(pair.survey, pose)) {
      return {Ending::kDoubtful,
              fmt::format("the clouds differ in scale: they fit better with the source {:.3f} times as large", *scale),
              verdict.overlap};
    }
  }
  if (verdict.ending != Ending::kConverged) return verdict;
  const double drift = turn_between(pose.T_target_source, T_target_source) +
                       2 * (pose.T_target_source.translation() - T_target_source.translation()).norm();
  if (drift > kMostDrift) {
    return {Ending::kDoubtful, "the pose is probably wrong: the clouds fit better well away from it", verdict.overlap};
  }
  if (joins_opposite_sides(pair.survey, pose)) {
    return {Ending::kDoubtful, "the pose is probably wrong: the scanners would see opposite sides of what touches",
            verdict.overlap};
  }
  constexpr double kSameCorner = 0.5;
  const bool meant = start_points_to(start, pose) &&
                     distance_between(pair.survey, pose.T_target_source, start->T_target_source) < kSameCorner;
  if (!meant && !coincide(pair.survey, pose.evidence) && would_fit_elsewhere(pair.survey, pose)) {
    return {Ending::kUndetermined,
            "the pose is not determined: the clouds share only a few flat faces, which would fit other corners as well",
            verdict.overlap};
  }
  return against_rivals(pair, pose, start, search);
}

}  // namespace apod
