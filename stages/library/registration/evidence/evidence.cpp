#include "stages/library/registration/evidence/evidence.hpp"

namespace apod {
namespace {

Matrix6 symmetric_part(const Information& information) {
  const Eigen::Map<const Matrix6> matrix(&information.sums[0][0]);
  return (matrix + matrix.transpose()) / 2;
}

// What the information matrices come to for one motion.
struct Resistance {
  Resistance(const Testimony& heard, const Vector6& motion) : faint(kFaint * heard.touches.share) {
    const auto along = [&](Tally tally) {
      return std::max(motion.dot(Eigen::Map<const Matrix6>(&heard.information[tally].sums[0][0]) * motion), 1e-30);
    };
    held = along(kTouchingTally);
    noise = along(kNoiseTally);
    off = along(kOffTally);
    passing = along(kPassingTally);
    const double first = along(kInSourcesWayTally);
    const double second = along(kInTargetsWayTally);
    in_the_way = first + second;
    objector = first > second ? 0 : 1;
    one_sided = std::min(first, second) < kLopsided * in_the_way;
  }

  double share_of(double amiss) const { return amiss / (faint + held + amiss); }

  static constexpr double kFaint = 3e-4;  // a resistance this small is a few stray normals
  static constexpr double kLopsided = 0.1;
  double faint, held, noise, off, passing, in_the_way;
  int objector;  // the scanner that sees through more
  bool one_sided;
};

// An objection stands if the scanner's place is believable. A wrong pose mostly puts each cloud in the other's way, so
// a mild one from one side alone is as likely something that has moved, and counts half.
void weigh_viewpoints(const Survey& survey, const std::vector<Resistance>& motions, Evidence& found) {
  constexpr double kNoObjection = 0.08;
  constexpr double kMild = 0.25;
  const Resistance& worst =
      *std::ranges::max_element(motions, {}, [](const Resistance& one) { return one.share_of(one.in_the_way); });
  found.in_the_way = worst.share_of(worst.in_the_way);
  const std::array typical{survey.source.sight->is_typical(), survey.target.sight->is_typical()};
  const bool stands = worst.one_sided ? typical[worst.objector] : typical[0] || typical[1];
  found.sighted = found.in_the_way < kNoObjection || stands;
  if (worst.one_sided && found.in_the_way < kMild) found.in_the_way /= 2;
}

Evidence examine(const Survey& survey, const Motion& T_target_source, const Testimony& heard) {
  constexpr double kFewBackToBack = 0.15;
  constexpr double kPassingCost = 0.7;
  constexpr double kInTheWayCost = 3;
  const Touches& touches = heard.touches;
  if (touches.share == 0) return {};
  Evidence found{.overlap = std::max(touches.lying_on[0], touches.lying_on[1]),
                 .support = 0,
                 .misfit = heard.misfit,
                 .stiffness = INFINITY,
                 .signal_to_noise = INFINITY,
                 .passing = 0,
                 .back_to_back = 2 * touches.back_to_back > touches.share,
                 .pivot = {heard.pivot.x, heard.pivot.y, heard.pivot.z}};
  if (survey.source.sight) {
    const Vector3 scanner = moved(T_target_source.rounded(), survey.source.sight->rays().viewpoint);
    found.from_one_place = (scanner - survey.target.sight->rays().viewpoint).norm() < survey.spacing();
  }
  Matrix6 touching = symmetric_part(heard.information[kTouchingTally]);
  if (survey.planar) {
    for (const int held : {0, 1, 5}) touching(held, held) = 1000;  // so they come last
  }
  found.motions = eigenvectors(touching);
  std::vector<Resistance> motions;
  for (int i = 0; i < (survey.planar ? 3 : 6); ++i) motions.emplace_back(heard, found.motions.col(i));
  if (survey.source.sight && touches.back_to_back < kFewBackToBack * touches.share)
    weigh_viewpoints(survey, motions, found);

  for (const Resistance& motion : motions) {
    const double passing = found.sighted ? motion.passing : motion.off;
    const double in_the_way = found.sighted ? motion.in_the_way : 0;
    found.stiffness = std::min(found.stiffness, motion.held / touches.share);
    found.signal_to_noise = std::min(found.signal_to_noise, motion.held / motion.noise);
    found.passing = std::max(found.passing, motion.share_of(passing));
    found.support += (motion.held - kPassingCost * passing - kInTheWayCost * in_the_way) /
                     std::sqrt(motion.faint + motion.held + passing + in_the_way);
  }
  return found;
}

}  // namespace

// Rolling ground resists a shift only gently, but both clouds agree on its slopes far better than noise would.
// So they do on the pattern of a scanner that seems not to have moved, whatever the scene.
bool Evidence::leaves_a_motion_free() const {
  constexpr double kFirm = 2e-3;
  if (stiffness >= kFirm) return false;
  return from_one_place || signal_to_noise < 0.2 || stiffness < (signal_to_noise >= 4 ? 7e-5 : 5e-4);
}

double Evidence::merit() const {
  const double flaw = std::max({passing, std::min((sighted ? 1.5 : 0.6) * in_the_way, 1.0), back_to_back ? 0.6 : 0.0});
  return support <= 0 ? support : support * (1 - 0.5 * flaw) * (leaves_a_motion_free() ? 0.8 : 1);
}

std::vector<Candidate> fit_and_weigh(const Survey& survey, std::span<const Isometry> starts, FitEffort effort,
                                     int probes) {
  std::vector<Motion> poses(starts.size());
  std::ranges::transform(starts, poses.begin(), to_motion);
  poses = survey.poses->fit_carefully(poses, effort);
  const std::vector<Testimony> heard = survey.poses->hear(poses, probes);
  std::vector<Candidate> weighed;
  for (std::size_t i = 0; i < poses.size(); ++i)
    weighed.push_back({to_isometry(poses[i]), examine(survey, poses[i], heard[i])});
  return weighed;
}

}  // namespace apod
