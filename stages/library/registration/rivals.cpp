#include "stages/library/registration/rivals.hpp"

#include <fmt/core.h>

#include <numbers>

#include "stages/library/registration/detail.hpp"

namespace apod {
namespace {

constexpr double kRadiansInADegree = std::numbers::pi / 180;

bool has_more_in_the_way(const Evidence& first, const Evidence& second) {
  return first.in_the_way > 2 * second.in_the_way + 0.08;
}

// Things move between scans and scans bend, so the pose itself shows how much may be amiss at a right one.
bool is_refuted(const Survey& survey, const Evidence& rival, const Evidence& pose) {
  const double noise = std::hypot(survey.source.surfels.roughness(), survey.target.surfels.roughness());
  if (rival.misfit > std::max(2.5 * std::max(pose.misfit, noise), 0.2 * survey.touch)) return true;
  if (pose.sighted && (rival.back_to_back || has_more_in_the_way(rival, pose))) return true;
  // Where nothing holds a motion, a few stray surfels make a large share of it. Free space is then the surer test.
  if (pose.sighted && rival.sighted && rival.leaves_a_motion_free() && rival.in_the_way < pose.in_the_way) return false;
  const double allowance = pose.sighted && rival.sighted ? 0.3 : 0.12;  // it has passed the sharper test
  return rival.passing > std::min(2 * pose.passing + allowance, 0.65);
}

// One period on, a scene that repeats overlaps less, and is no less likely for that. But nearly every road and room is
// roughly the same after a half turn, so such a rival must do all that a flawless pose does.
bool fits_as_well(const Survey& survey, const Candidate& rival, const Candidate& pose) {
  constexpr double kSlightTurn = 30 * kRadiansInADegree;
  constexpr double kHalfTurn = 135 * kRadiansInADegree;
  const Evidence& ours = pose.evidence;
  const Evidence& theirs = rival.evidence;
  const double turn = turn_between(rival.T_target_source, pose.T_target_source);
  // If the scanner seems not to have moved, its own pattern may be all that holds the pose, and all that passes at a
  // rival. Real surfaces that pass each other are in a scanner's way.
  if (ours.from_one_place && theirs.sighted && turn < kSlightTurn && theirs.in_the_way < 2 * ours.in_the_way + 0.05 &&
      theirs.overlap > 0.75 * ours.overlap) {
    return true;
  }
  if (is_refuted(survey, theirs, ours)) return false;
  if (distance_between(survey, rival.T_target_source, pose.T_target_source) < kNearby) {
    return theirs.merit() > 0.88 * ours.merit();  // or it is a fit that stopped short
  }
  // Any wall fits any other. But if that clears the rays that the pose blocks, what holds the pose is in doubt.
  const bool clears_the_way = ours.sighted && theirs.sighted && has_more_in_the_way(ours, theirs);
  if (turn > kSlightTurn && theirs.leaves_a_motion_free() && !clears_the_way) return false;
  if (theirs.is_flawless() && !theirs.leaves_a_motion_free()) {
    // A wrong pose wins by overlapping more. The true one then shows by lying closer, or by being one period away.
    const bool closer = theirs.misfit < 0.95 * ours.misfit;
    if (closer && theirs.support > 0.5 * ours.support && theirs.overlap > 0.45 * ours.overlap) return true;
    if (turn < kSlightTurn && theirs.support > 0.62 * ours.support && theirs.overlap > 0.55 * ours.overlap) return true;
  }
  if (ours.is_flawless() && turn > kHalfTurn) {
    return theirs.support > 0.93 * ours.support && theirs.overlap > 0.95 * ours.overlap;
  }
  return theirs.support > 0.72 * ours.support && theirs.overlap > 0.55 * ours.overlap;
}

// A symmetric part fits as well when it is turned over.
bool start_rules_out(const std::optional<Start>& start, const Candidate& pose, const Candidate& rival) {
  return start_points_to(start, pose) &&
         turn_between(rival.T_target_source, start->T_target_source) >
             turn_between(pose.T_target_source, start->T_target_source) + (start->given ? 20 : 45) * kRadiansInADegree;
}

// Whether it explains what stands before the walls too, and nothing speaks against it.
bool fits_in_detail(const Survey& survey, const Candidate& pose) {
  constexpr double kSomeDetail = 0.05;
  if (!pose.evidence.is_flawless()) return false;
  const Detail detail = detail_of_overlap(survey, pose.T_target_source);
  return detail.beyond_a_corner > kSomeDetail && !would_fit_elsewhere(survey, pose.evidence, detail);
}

}  // namespace

bool start_points_to(const std::optional<Start>& start, const Candidate& pose) {
  return start && (start->given || pose.evidence.is_flawless()) &&
         turn_between(pose.T_target_source, start->T_target_source) < (start->given ? 45 : 25) * kRadiansInADegree;
}

PoseVerdict against_rivals(const ScanPair& pair, const Candidate& pose, const std::optional<Start>& start,
                           GlobalSearch& search) {
  search.slide_from(pose);
  const Survey& survey = pair.survey;
  std::optional<bool> in_detail;
  for (const Candidate& rival : search.candidates()) {
    if (are_one_pose(survey, rival.T_target_source, pose.T_target_source)) continue;
    if (judge_evidence(pair, rival.evidence).ending == Ending::kDoubtful &&
        is_refuted(survey, rival.evidence, pose.evidence) && !fits_as_well(survey, rival, pose)) {
      continue;  // however much it overlaps
    }
    const bool better =
        rival.evidence.merit() > 1.15 * pose.evidence.merit() ||
        (rival.evidence.merit() > pose.evidence.merit() && is_refuted(survey, pose.evidence, rival.evidence));
    if (!better && (start_rules_out(start, pose, rival) || !fits_as_well(survey, rival, pose))) continue;
    if (distance_between(survey, rival.T_target_source, pose.T_target_source) > kNearby) {
      if (!in_detail) in_detail = fits_in_detail(survey, pose);
      if (*in_detail && would_fit_elsewhere(survey, rival)) continue;  // as bare walls fit anywhere
    }
    const std::string where = fmt::format(
        "after a turn of {:.0f} degrees and a shift of {:.3g}",
        turn_between(rival.T_target_source, pose.T_target_source) / kRadiansInADegree,
        pair.frames.unit() * (rival.T_target_source.translation() - pose.T_target_source.translation()).norm());
    if (better && !fits_as_well(survey, pose, rival)) {
      return {Ending::kDoubtful, "the pose is probably wrong: the clouds fit better " + where, pose.evidence.overlap};
    }
    return {Ending::kUndetermined, "the pose is not determined: the scene repeats, and the clouds fit as well " + where,
            pose.evidence.overlap};
  }
  return {Ending::kConverged, "", pose.evidence.overlap};
}

}  // namespace apod
