// The textbook covariance, noise over the normal equations, takes every residual to be independent, and so shrinks
// without end as points are added. Real errors come in patches. So this is the cluster-robust "sandwich" estimator:
// the pulls of whole blocks of the scene are the samples.
#include "stages/library/registration/evidence/covariance.hpp"

#include <map>

#include "stages/library/filters/downsample.hpp"
#include "stages/library/registration/evidence/eigenvectors.hpp"

namespace apod {
namespace {

// Of a turn about the source's centre and a shift, both along the target's axes.
Matrix6 local_covariance(const Survey& survey, const Isometry& T_target_source) {
  constexpr int kMostSurfels = 20'000;
  constexpr float kBlock = 0.4F;
  constexpr double kRounding = 1e-7;  // of floats
  const Motion pose = to_motion(T_target_source);
  Matrix6 information = Matrix6::Zero();
  Matrix6 independent = Matrix6::Zero();
  std::map<std::array<float, 3>, Vector6> pulls;
  for (const Contact& contact : survey.poses->touches(pose, spread_rows(survey.source.surfels.size(), kMostSurfels))) {
    if (!contact.met) continue;
    const Vector3 place = contact.own.point * (1 / kBlock);
    Vector6& pull = pulls.try_emplace({std::floor(place.x), std::floor(place.y), std::floor(place.z)}, Vector6::Zero())
                        .first->second;
    const Vector3 arm = contact.own.point - Vector3::from(pose.translation);
    for (int i = 0; i < contact.other.normals(); ++i) {
      const Vector3 normal = contact.other.normal(i);
      const Vector6 jacobian(jacobian_of(arm, normal).values);
      const double residual = contact.offset.dot(normal);
      // With a normal of each cloud, so that noise in them holds nothing.
      information += jacobian * Vector6(jacobian_of(arm, contact.own.across(normal)).values).transpose();
      independent += (residual * residual + kRounding * kRounding) * jacobian * jacobian.transpose();
      pull += residual * jacobian;
    }
  }
  information = (information + information.transpose()).eval() / 2;
  Matrix6 spread = independent;  // the fit has cancelled a part of the blocks' pulls, and all of them if they are few
  for (const auto& [block, pull] : pulls) spread += pull * pull.transpose();

  const double strongest = information.trace();
  if (survey.planar) {
    for (const int held : {0, 1, 5}) information(held, held) = 2 * strongest;  // so they come last
  }
  const Matrix6 motions = eigenvectors(information);
  Matrix6 inverse = Matrix6::Zero();
  Matrix6 free = Matrix6::Zero();
  for (int i = 0; i < (survey.planar ? 3 : 6); ++i) {
    const Vector6 motion = motions.col(i);
    const double held = motion.dot(information * motion);
    if (held > 2e-5 * strongest) {
      inverse += motion * motion.transpose() / held;
    } else {
      free += motion * motion.transpose();  // a radian, or the cloud's radius
    }
  }
  return inverse.lazyProduct(spread).eval().lazyProduct(inverse) + free;
}

}  // namespace

PoseCovariance covariance_of(const ScanPair& pair, const Isometry& T_target_source) {
  const Eigen::Matrix3d back = T_target_source.linear().transpose();
  Matrix6 to_source = Matrix6::Zero();
  to_source.topLeftCorner<3, 3>() = back;
  to_source.bottomRightCorner<3, 3>() = pair.frames.unit() * back;
  // A turn about the centre also shifts the origin.
  for (int axis = 0; axis < 3; ++axis)
    to_source.block<3, 1>(3, axis) = pair.frames.source().centre.cross(back.col(axis));
  const Matrix6 half = to_source.lazyProduct(local_covariance(pair.survey, pair.frames.to_local(T_target_source)));
  const Matrix6 covariance = half.lazyProduct(to_source.transpose());
  return (covariance + covariance.transpose()) / 2;
}

}  // namespace apod
