#include "stages/library/registration/registration.hpp"

#include <fmt/core.h>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "stages/library/registration/coarse_search.hpp"
#include "stages/library/registration/icp/cpu_icp.hpp"

namespace apod {
namespace {

// Lengths are in radii of the smaller cloud.
constexpr double kFineGate = 0.05;
constexpr double kLeastRobustScale = 0.005;

// Point-to-point steps shrink by a few percent each, so a small one is still far from the end.
constexpr double kPlaneTolerance = 5e-5;
constexpr double kPointTolerance = 2e-6;

IcpOptions fine_options(const ScanPair& pair, const RegistrationOptions& options) {
  double gate = std::max({kFineGate, 3 * pair.spacing(), 4 * pair.noise()});
  double robust_scale = pair.to_plane ? std::max(kLeastRobustScale, 3 * pair.noise()) : 0;
  if (options.max_distance) {
    gate = *options.max_distance / pair.frames.unit();
    robust_scale = 0;
  }
  if (options.robust_scale) robust_scale = *options.robust_scale / pair.frames.unit();
  const double tolerance = pair.to_plane ? kPlaneTolerance : kPointTolerance;
  return {rejection_for(gate, options.keep, pair.source.size(), robust_scale),
          {options.max_iterations, tolerance, tolerance}};
}

void add_how_icp_ended(PoseVerdict& verdict, const IcpResult& end, int max_iterations) {
  const auto overrule = [&](Ending ending, std::string message) {
    verdict = {ending, std::move(message), verdict.overlap};
  };
  if (end.end == IcpEnd::kTooFewInliers) {
    overrule(Ending::kTooLittleOverlap,
             "too little overlap: fewer than three points have a partner within the distance limit");
  } else if (verdict.ending == Ending::kUndetermined) {
    return;  // it names the motion, and explains why ICP may not have settled
  } else if (end.end == IcpEnd::kUndetermined) {
    overrule(Ending::kUndetermined, "the pose is not determined: the matched points leave a motion free");
  } else if (!end.converged() && (end.iterations >= max_iterations || verdict.ending == Ending::kConverged)) {
    overrule(Ending::kIterationLimit,
             "did not converge: the pose was still moving after " + counted(end.iterations, "iteration"));
  }
}

// ICP on every point, and the verdict on where it ends.
class FineFit {
 public:
  FineFit(const ScanPair& pair, const RegistrationOptions& options, const IcpFactory& make_icp)
      : pair_(pair),
        options_(options),
        fine_(fine_options(pair, options)),
        icp_(make_icp(pair.source.view(), pair.target.view(), pair.metric(pair.target.view()))) {}

  // Plain ICP is left to run its course.
  IcpResult plain(const Isometry& start) {
    IcpResult end{.T_target_source = start};
    icp_->resume(end, fine_, options_.max_iterations);
    return end;
  }

  IcpResult after(const CoarseFit& coarse) {
    constexpr int kPatience = 40;  // a pose that is still moving after this long, and wrong, is only wandering
    const bool believed = judge_evidence(pair_, coarse.careful.evidence).ending == Ending::kConverged;
    IcpResult start = coarse.end;
    if (believed) start.T_target_source = coarse.careful.T_target_source;
    IcpResult end = start;
    icp_->resume(end, fine_, std::min(end.iterations + kPatience, options_.max_iterations));
    if (!believed) return end;
    if (options_.method != Method::kPoint && end.iterations < options_.max_iterations &&
        has_wandered(end, coarse.careful)) {
      // The careful fit stands. One iteration gives the figures there, and its step is not taken.
      const Isometry pose = start.T_target_source;
      icp_->resume(start, fine_, start.iterations + 1);
      start.T_target_source = pose;
      start.end = IcpEnd::kConverged;
      return start;
    }
    if (end.end == IcpEnd::kIterationLimit) icp_->resume(end, fine_, options_.max_iterations);
    return end;
  }

  Registration conclude(IcpResult end, const std::optional<Start>& start, GlobalSearch& search) const {
    PoseVerdict verdict = judge_pose(pair_, end.T_target_source, start, search);
    add_how_icp_ended(verdict, end, options_.max_iterations);
    Registration found =
        to_registration(pair_, std::move(end), std::move(verdict), std::sqrt(fine_.rejection.max_distance2));
    if (options_.max_distance) found.max_distance = *options_.max_distance;
    return found;
  }

 private:
  // ICP pairs points across rims and round thin parts, which drags it along a weak motion if the overlap is small.
  bool has_wandered(const IcpResult& end, const Candidate& careful) const {
    const Survey& survey = pair_.survey;
    const double moved = distance_between(survey, end.T_target_source, careful.T_target_source);
    if (moved < std::min(survey.touch, 0.02F)) return false;
    const Candidate again = weigh_closely(survey, end.T_target_source);
    return 2 * distance_between(survey, again.T_target_source, careful.T_target_source) < moved ||
           again.evidence.merit() < careful.evidence.merit();
  }

  const ScanPair& pair_;
  const RegistrationOptions& options_;
  IcpOptions fine_;
  std::unique_ptr<Icp> icp_;
};

// A fit can stop a little short of the pose, caught on a thin part or a rim. The search comes at it from elsewhere.
void settle_nearby(const ScanPair& pair, GlobalSearch& search, Candidate& pose) {
  constexpr double kBetter = 1.05;
  if (judge_evidence(pair, pose.evidence).ending != Ending::kConverged) return;
  const Candidate& best = search.candidates().front();
  if (best.evidence.merit() > kBetter * pose.evidence.merit() &&
      distance_between(pair.survey, best.T_target_source, pose.T_target_source) < kNearby) {
    pose = best;
  }
}

// Wide floors can give the most merit to a pose that the rest of the scene contradicts.
Candidate most_believable(const ScanPair& pair, const std::vector<Candidate>& candidates) {
  constexpr double kContradicted = 0.6;
  return *std::ranges::max_element(candidates, {}, [&](const Candidate& one) {
    const Ending ending = judge_evidence(pair, one.evidence).ending;
    const bool stands = ending == Ending::kConverged || ending == Ending::kUndetermined;
    return one.evidence.merit() * (stands || one.evidence.merit() < 0 ? 1 : kContradicted);
  });
}

bool is_rigid(const RigidTransform& pose) {
  constexpr double kTypedDigits = 0.02;
  const Eigen::Matrix3d turn = pose.linear();
  return pose.matrix().allFinite() && (turn * turn.transpose()).isIdentity(kTypedDigits) && turn.determinant() > 0 &&
         pose.matrix().row(3) == Eigen::RowVector4d(0, 0, 0, 1);
}

}  // namespace

void validate(const RegistrationOptions& options) {
  const auto require = [](bool holds, const char* message) {
    if (!holds) throw InputError(message);
  };
  require(options.max_distance.value_or(1) > 0, "the maximum distance must be above 0");
  require(options.keep > 0 && options.keep <= 1, "the share to keep must be above 0 and at most 1");
  require(options.robust_scale.value_or(0) >= 0, "the robust scale must be 0 or more");
  require(options.voxel >= 0 && std::isfinite(options.voxel), "the voxel size must be 0 or more, and finite");
  require(options.max_iterations >= 1, "the number of iterations must be at least 1");
  require(options.min_overlap >= 0 && options.min_overlap <= 1, "the least overlap must be from 0 to 1");
  require(!options.initial || is_rigid(*options.initial),
          "the initial pose must be a rotation and a translation, row by row, with no scaling or reflection");
}

// It is rounded in the local frames: about the origin of a map, the sixth digit would move the source by metres.
Isometry starting_pose(const ScanPair& pair, const RegistrationOptions& options) {
  Isometry pose = pair.frames.to_local(options.initial.value_or(Isometry::Identity()));
  if (pair.planar) {
    pose.linear() = Eigen::AngleAxisd(std::atan2(pose(1, 0), pose(0, 0)), Eigen::Vector3d::UnitZ()).toRotationMatrix();
    pose(2, 3) = 0;
  }
  return orthonormalised(pose);
}

std::unique_ptr<Icp> make_cpu_icp(Points source, Points target, const Metric& metric) {
  return std::make_unique<CpuIcp>(source, target, metric);
}

Registration to_registration(const ScanPair& pair, IcpResult end, PoseVerdict verdict, double gate) {
  if (verdict.ending == Ending::kConverged) verdict.message = "converged in " + counted(end.iterations, "iteration");
  const double unit = pair.frames.unit();
  for (double& rmse : end.rmse_by_iteration) rmse *= unit;
  return {.T_target_source = pair.frames.to_world(end.T_target_source),
          .ending = verdict.ending,
          .message = std::move(verdict.message),
          .iterations = end.iterations,
          .rmse = unit * end.rmse,
          .fitness = end.fitness,
          .max_distance = unit * gate,
          .overlap = verdict.overlap,
          .method = pair.to_plane ? Method::kPlane : Method::kPoint,
          .planar = pair.planar,
          .rmse_by_iteration = std::move(end.rmse_by_iteration)};
}

Registration register_pair(const ScanPair& pair, const RegistrationOptions& options, const IcpFactory& make_icp) {
  const Start start{starting_pose(pair, options), options.initial.has_value()};
  GlobalSearch search(pair);
  std::optional<CoarseFit> coarse;
  if (!options.max_distance) {
    coarse = coarse_search(pair, options, make_icp, start.T_target_source);
    settle_nearby(pair, search, coarse->careful);
  }
  FineFit fit(pair, options, make_icp);
  return fit.conclude(coarse ? fit.after(*coarse) : fit.plain(start.T_target_source), start, search);
}

Registration register_globally(const ScanPair& pair, const RegistrationOptions& options, const IcpFactory& make_icp) {
  constexpr int kSlides = 2;
  if (options.initial) throw InputError("the global search finds its own start, so it takes no initial pose");
  GlobalSearch search(pair);
  // On a laser scan the matcher takes fifty times as long as all the rest, so it is kept for where descriptors fail.
  if (pair.survey.as_points ||
      judge_evidence(pair, search.candidates().front().evidence).ending != Ending::kConverged) {
    search.match_small_clouds();
  }
  for (int slide = 0; slide < kSlides; ++slide) search.slide_from(search.candidates().front());
  const Candidate best = most_believable(pair, search.candidates());
  FineFit fit(pair, options, make_icp);
  Registration found = fit.conclude(options.max_distance ? fit.plain(best.T_target_source)
                                                         : fit.after({{.T_target_source = best.T_target_source}, best}),
                                    std::nullopt, search);
  const Ending at_best = judge_evidence(pair, best.evidence).ending;
  if (!found.converged() && found.overlap < kAmpleOverlap && at_best != Ending::kConverged &&
      (at_best != Ending::kUndetermined || found.overlap < 0.5)) {
    found.ending = Ending::kTooLittleOverlap;
    found.message = "the clouds do not match: no pose lays a part of one on the other better than chance would";
  }
  return found;
}

ScanPair check_and_prepare(const Cloud& source, const Cloud& target, const RegistrationOptions& options,
                           const std::shared_ptr<const Passes>& passes) {
  validate(options);
  if (source.empty() || target.empty()) {
    throw InputError(fmt::format("the {} cloud has no points", source.empty() ? "source" : "target"));
  }
  return prepare_pair(source, target, options, passes);
}

Registration register_clouds(const Cloud& source, const Cloud& target, const RegistrationOptions& options,
                             const IcpFactory& make_icp) {
  return register_pair(check_and_prepare(source, target, options), options, make_icp);
}

}  // namespace apod
