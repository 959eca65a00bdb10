#include "stages/library/registration/coarse_search.hpp"

#include <numbers>

#include "stages/library/filters/downsample.hpp"
#include "stages/library/registration/verdict.hpp"

namespace apod {
namespace {

// Lengths are in radii of the smaller cloud.
constexpr double kCoarseVoxel = 0.05;
constexpr int kCoarsePoints = 1000;
constexpr std::array kCoarseGates{0.5, 0.2, 0.08};
constexpr double kCoarseTolerance = 1e-3;
constexpr double kStartShift = 0.4;

// How many times the merit a later start must end with.
constexpr double kClearlyBetter = 1.03;
constexpr double kFarBetter = 1.15;

// Tries several starts on thinned clouds, narrowing the gate as it goes. Voxels even out the density, or the crowded
// rings around a scanner would hold two sweeps at the identity.
class CoarseSearch {
 public:
  CoarseSearch(const ScanPair& pair, const RegistrationOptions& options, const IcpFactory& make_icp)
      : pair_(pair),
        options_(options),
        source_(distinct_sample(voxel_downsample(pair.source_sample.points(), kCoarseVoxel).view(), kCoarsePoints)),
        target_(voxel_downsample(pair.target_sample.points(), kCoarseVoxel)),
        icp_(make_icp(source_.view(), target_.view(), pair.metric(target_.view()))) {}

  CoarseFit best_from(const Isometry& given) {
    const std::span<const double> gates(kCoarseGates);
    try_start(given, gates);
    try_start(given, gates.last(1));  // where the overlap is small, a wide gate pulls a good start away
    if (options_.initial) return keep_near(given);
    try_start(Isometry::Identity(), gates);  // centre on centre
    choose(kClearlyBetter);
    const bool believed = is_believed(best_);
    if (!believed || weighed_[best_].evidence.overlap < kAmpleOverlap) {
      try_turned_starts();
      try_shifted_starts(given);
      choose(believed ? kFarBetter : kClearlyBetter);
    }
    return {ends_[best_], weighed_[best_]};
  }

 private:
  // Even a narrow gate pairs up what only one cloud has, so a careful fit from the user's start has the last word.
  CoarseFit keep_near(const Isometry& given) {
    choose(kClearlyBetter);
    const Motion fitted = pair_.survey.poses->fit_carefully(std::array{to_motion(given)}, {600, 12, 2})[0];
    const Candidate near = weigh_closely(pair_.survey, to_isometry(fitted));
    const Candidate& best = weighed_[best_];
    const bool near_believed = judge_evidence(pair_, near.evidence).ending == Ending::kConverged;
    const double allowance = near_believed == is_believed(best_) ? kFarBetter : near_believed ? 2 : 0;
    if (are_one_pose(pair_.survey, near.T_target_source, best.T_target_source) ||
        allowance * near.evidence.merit() <= best.evidence.merit()) {
      return {ends_[best_], best};
    }
    return {{.T_target_source = near.T_target_source}, near};
  }

  void try_turned_starts() {
    for (int axis = pair_.planar ? 2 : 0; axis < 3; ++axis) {
      for (const double angle : {-std::numbers::pi / 4, std::numbers::pi / 4}) {
        try_start(Isometry(Eigen::AngleAxisd(angle, Eigen::Vector3d::Unit(axis))), kCoarseGates);
      }
    }
  }

  void try_shifted_starts(const Isometry& given) {
    for (int axis = 0; axis < (pair_.planar ? 2 : 3); ++axis) {
      for (const double shift : {-kStartShift, kStartShift}) {
        try_start(Eigen::Translation3d(shift * Eigen::Vector3d::Unit(axis)) * given, std::span(kCoarseGates).last(2));
      }
    }
  }

  void try_start(const Isometry& start, std::span<const double> gates) {
    const double tolerance = pair_.to_plane ? kCoarseTolerance : kCoarseTolerance / 4;
    const IcpLimits limits{pair_.to_plane ? 20 : 60, tolerance, tolerance};
    IcpResult end{.T_target_source = start};
    for (const double gate : gates) {
      const Rejection rules = rejection_for(std::max(gate, 3 * pair_.spacing()), options_.keep, source_.size(), 0);
      icp_->resume(end, {rules, limits}, options_.max_iterations);
    }
    const auto is_same = [&](const IcpResult& other) {
      return (other.T_target_source.matrix() - end.T_target_source.matrix()).norm() < 10 * kCoarseTolerance;
    };
    if (std::ranges::none_of(ends_, is_same)) ends_.push_back(std::move(end));
  }

  // An end that can be believed beats any that cannot. A later one must be clearly better, so that a shape with a
  // symmetry keeps the pose that is nearest to how it was given.
  void choose(double margin) {
    const std::size_t known = weighed_.size();
    std::vector<Isometry> poses;
    for (const IcpResult& end : std::span(ends_).subspan(known)) poses.push_back(end.T_target_source);
    std::ranges::copy(weigh_closely(pair_.survey, poses), std::back_inserter(weighed_));
    for (std::size_t i = known; i < ends_.size(); ++i) {
      const bool better = weighed_[i].evidence.merit() > margin * weighed_[best_].evidence.merit();
      if (is_believed(i) == is_believed(best_) ? better : is_believed(i)) best_ = i;
    }
  }

  bool is_believed(std::size_t end) const {
    return judge_evidence(pair_, weighed_[end].evidence).ending == Ending::kConverged;
  }

  const ScanPair& pair_;
  const RegistrationOptions& options_;
  PointSet source_;
  PointSet target_;
  std::unique_ptr<Icp> icp_;
  std::vector<IcpResult> ends_;
  std::vector<Candidate> weighed_;
  std::size_t best_ = 0;
};

}  // namespace

CoarseFit coarse_search(const ScanPair& pair, const RegistrationOptions& options, const IcpFactory& make_icp,
                        const Isometry& given) {
  return CoarseSearch(pair, options, make_icp).best_from(given);
}

}  // namespace apod
