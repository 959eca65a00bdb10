#include "stages/library/registration/global/search.hpp"

#include <numbers>

#include "common/base/step_range.hpp"
#include "stages/library/filters/downsample.hpp"
#include "stages/library/matching/match.hpp"
#include "stages/library/reductions/moments.hpp"
#include "stages/library/registration/global/keypoints.hpp"
#include "stages/library/spatial/rigid_fit.hpp"

namespace apod {
namespace {

// Each round of trials looks more closely at fewer poses.
struct Round {
  std::size_t poses;
  FitEffort effort;
  int probes;
};
constexpr std::array kRounds{Round{150, {70, 4, 2}, 100}, Round{20, {250, 7, 1.5F}, 400}};
constexpr Round kLastRound{6, {1000, 8, 0.7F}, kAllProbes};

double one_pose_distance(const Survey& survey) { return std::min(1.5 * survey.spacing(), 0.2); }

void sort_by_merit(std::vector<Candidate>& candidates) {
  std::ranges::stable_sort(candidates, std::greater{}, [](const Candidate& one) { return one.evidence.merit(); });
}

// The first `most` that differ from each other and from those that are `known`.
std::vector<Candidate> first_distinct(const Survey& survey, const std::vector<Candidate>& all, std::size_t most,
                                      const std::vector<Candidate>& known = {}) {
  std::vector<Footprint> taken;
  for (const Candidate& one : known) taken.emplace_back(survey, one.T_target_source);
  std::vector<Candidate> kept;
  for (const Candidate& next : all) {
    if (kept.size() == most) break;
    const Footprint footprint(survey, next.T_target_source);
    if (footprint.is_near_any(taken, one_pose_distance(survey))) continue;
    taken.push_back(footprint);
    kept.push_back(next);
  }
  return kept;
}

// Clouds this small have too few points for descriptors. The samples hold each point once, which the matcher needs.
std::optional<Isometry> match_points(const ScanPair& pair) {
  const Points source = pair.source_sample.points();
  const Points target = pair.target_sample.points();
  if (matching::why_not_matchable(source) || matching::why_not_matchable(target)) return std::nullopt;
  const auto geometry = pair.planar ? matching::Geometry::kSimilar2d : matching::Geometry::kRigid3d;
  const matching::Match match = match_on_cpu(matching::plan_match(source, target, {.geometry = geometry}));
  const std::vector<float> zeros(source.count);
  const Moments sums = reference::moments(source, target, {match.assignment.data(), zeros.data(), 0});
  return sums.count > 0 ? std::optional(reference::rigid_fit(sums)) : std::nullopt;
}

// The screw motion that goes `amount` along a twist about a pivot.
Isometry along(const Vector6& twist, const Eigen::Vector3d& pivot, double amount) {
  const Eigen::Vector3d turn = twist.head<3>();
  const Eigen::Vector3d shift = twist.tail<3>();
  constexpr double kHardlyATurn = 0.05;
  if (turn.norm() < kHardlyATurn) return Isometry(Eigen::Translation3d(amount * shift));
  const Eigen::Vector3d axis = turn.normalized();
  const Eigen::Vector3d centre = pivot + turn.cross(shift) / turn.squaredNorm();
  Isometry motion(Eigen::AngleAxisd(amount * turn.norm(), axis));
  motion.translation() = centre - motion.linear() * centre + amount * shift.dot(axis) * axis;
  return motion;
}

}  // namespace

bool are_one_pose(const Survey& survey, const Isometry& first, const Isometry& second) {
  return distance_between(survey, first, second) < one_pose_distance(survey);
}

Candidate weigh_closely(const Survey& survey, const Isometry& T_target_source) {
  return weigh_closely(survey, std::span(&T_target_source, 1))[0];
}

std::vector<Candidate> weigh_closely(const Survey& survey, std::span<const Isometry> poses) {
  return fit_and_weigh(survey, poses, kLastRound.effort, kLastRound.probes);
}

const std::vector<Candidate>& GlobalSearch::candidates() {
  if (!candidates_.empty()) return candidates_;
  const StepRange step("global search");
  std::vector<Isometry> starts = global::match_keypoints(survey_, kRounds[1].poses, kRounds[0].poses);
  if (starts.empty()) starts.push_back(Isometry::Identity());
  try_out(starts);
  return candidates_;
}

void GlobalSearch::match_small_clouds() {
  candidates();
  if (const std::optional<Isometry> matched = match_points(pair_)) try_out({*matched});
}

void GlobalSearch::try_out(const std::vector<Isometry>& starts) {
  std::vector<Candidate> left;
  for (const Isometry& start : starts) left.push_back({start, {}});
  for (const Round& round : {kRounds[0], kRounds[1], kLastRound}) {
    std::vector<Isometry> poses;
    for (const Candidate& one : first_distinct(survey_, left, round.poses, candidates_))
      poses.push_back(one.T_target_source);
    left = fit_and_weigh(survey_, poses, round.effort, round.probes);
    sort_by_merit(left);
  }
  left.insert(left.end(), candidates_.begin(), candidates_.end());
  sort_by_merit(left);
  candidates_ = first_distinct(survey_, left, left.size());
}

void GlobalSearch::slide_from(Candidate start) {
  constexpr int kMotions = 2;
  constexpr int kSteps = 50;  // each way
  constexpr std::size_t kPeaks = 5;
  const auto is_start = [&](const Isometry& earlier) { return are_one_pose(survey_, earlier, start.T_target_source); };
  if (std::ranges::any_of(slid_from_, is_start)) return;
  slid_from_.push_back(start.T_target_source);
  candidates();
  const StepRange step("slide");
  const Evidence& held = start.evidence;
  const double stride = std::clamp<double>(1.5 * survey_.spacing(), 0.03, 0.1);
  std::vector<Isometry> starts;
  for (int motion = 0; motion < kMotions; ++motion) {
    const auto pose_at = [&](int i) {
      return along(held.motions.col(motion), held.pivot, (i - kSteps) * stride) * start.T_target_source;
    };
    std::vector<Motion> places;
    for (int i = 0; i <= 2 * kSteps; ++i) places.push_back(to_motion(pose_at(i)));
    const std::vector<int> scores = survey_.poses->count_close(places);
    std::vector<int> peaks;
    for (int i = 1; i < 2 * kSteps; ++i) {
      const bool is_peak = scores[i] >= std::max(scores[i - 1], scores[i + 1]);
      if (is_peak && 2 * scores[i] > scores[kSteps]) peaks.push_back(i);
    }
    std::ranges::stable_sort(peaks, std::greater{}, [&](int i) { return scores[i]; });
    std::vector<int> taken{kSteps};  // apart, since on a plateau the nearest ones would only slip back
    for (const int i : peaks) {
      const auto is_beside = [&](int other) { return std::abs(i - other) < (other == kSteps ? 2 : 4); };
      if (taken.size() > kPeaks || std::ranges::any_of(taken, is_beside)) continue;
      taken.push_back(i);
      starts.push_back(pose_at(i));
    }
  }
  try_out(starts);
}

}  // namespace apod
