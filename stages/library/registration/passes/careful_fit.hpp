/// @file
/// A short ICP on surfels that stays where it is put. It leaves out pairs that lie past a rim or slope differently,
/// which are what drags ICP away where the overlap is small, and it takes no step along a motion that is free.
#pragma once

#include "stages/library/registration/passes/contact.hpp"

namespace apod {

struct FitEffort {
  int probes;
  int iterations;
  /// Of the robust weight, in spacings: about how far off the start may be. It shrinks to the noise.
  float first_scale;
};

/// What the fit finds if it may also scale the source.
struct ScaleFit {
  static constexpr int kProbes = 1000;

  double scale = 1;     ///< The factor on the source.
  double gain = 0;      ///< The share of the rigid fit's robust error that this removes.
  double firmness = 0;  ///< The RMS gap that a scaling by 2 would open, less all that a motion could close again.
};

/// Normal equations, with a seventh unknown beside them: a scaling about the pivot.
struct ScaledSystem {
  double matrix[6][6];  ///< Only its upper triangle.
  Twist vector;
  Twist coupling;
  double scale_diagonal;
  double scale_vector;
  double error;  ///< Geman and McClure's, of the probes that met the other cloud.
  double count;

  APOD_HOST_DEVICE void add(const Contact& contact, Vector3 pivot, float robust_scale) {
    const double closeness = 1 / (1 + contact.gap * contact.gap / (robust_scale * robust_scale));
    const double weight = closeness * closeness * (contact.has_clutter() ? 0.3 : 1);
    const Vector3 arm = contact.own.point - pivot;
    error += 1 - closeness;
    count += 1;
    for (int i = 0; i < contact.other.normals(); ++i) {
      const Vector3 normal = contact.other.normal(i);
      const Twist jacobian = jacobian_of(arm, normal);
      const double residual = contact.offset.dot(normal);
      const double growth = arm.dot(normal);
      for (int a = 0; a < 6; ++a) {
        const double weighted = weight * jacobian.values[a];
        for (int b = a; b < 6; ++b) matrix[a][b] += weighted * jacobian.values[b];
        vector.values[a] += weighted * residual;
        coupling.values[a] += weighted * growth;
      }
      scale_diagonal += weight * growth * growth;
      scale_vector += weight * growth * residual;
    }
  }

  /// Levenberg's damping keeps a free motion still.
  APOD_HOST_DEVICE Twist solve_for(const Twist& right_side, bool planar) const {
    constexpr double kDamping = 3e-4;
    PlaneSystem system{};
    for (int a = 0; a < 6; ++a) {
      for (int b = a; b < 6; ++b) system.matrix[a][b] = matrix[a][b];
      system.matrix[a][a] += kDamping * (matrix[3][3] + matrix[4][4] + matrix[5][5]);
      system.vector[a] = right_side.values[a];
    }
    Twist step;
    return solve(system, step, planar) ? step : Twist{};
  }
};

APOD_HOST_DEVICE inline double dot(const Twist& a, const Twist& b) {
  double sum = 0;
  for (int i = 0; i < 6; ++i) sum += a.values[i] * b.values[i];
  return sum;
}

/// Moves the smaller cloud. Each member of the team takes some probes, and all then solve for the same step.
template <class Team, class Tree>
class CarefulFit {
 public:
  /// `room` is the team's own, for as many surfels as it will have probes.
  APOD_DEVICE CarefulFit(const Team& team, const SurveyView<Tree>& survey, const Motion& T_target_source, int* room)
      : team_(team),
        survey_(survey),
        backwards_(survey.target_is_smaller()),
        motion_(backwards_ ? inverse_of(T_target_source) : T_target_source),
        touch_(std::max(survey.touch, 1e-9F)),
        chosen_(room) {}

  /// @return T_target_source.
  APOD_DEVICE Motion run(const FitEffort& effort) {
    const float first = std::max(effort.first_scale * survey_.spacing, touch_);
    choose_probes(effort.probes, 2 * std::max(first, survey_.spacing));
    for (int i = 0; i < effort.iterations; ++i) {
      const float progress = std::min(1.0F, 1.3F * static_cast<float>(i) / static_cast<float>(effort.iterations));
      const float robust_scale = first * powf(touch_ / first, progress);
      const ScaledSystem system = sum_system(robust_scale);
      const Twist step = system.solve_for(system.vector, survey_.planar);
      motion_.advance(step);
      if (robust_scale <= 1.01F * touch_ && sqrt(dot(step, step)) < 0.02 * touch_) break;
    }
    return T_target_source();
  }

  /// From the end of a run().
  APOD_DEVICE ScaleFit run_with_scale() {
    constexpr double kLargestStep = 0.03;
    const float widenings[] = {4, 3, 2, 1.5F, 1, 1};
    choose_probes(ScaleFit::kProbes, 3 * survey_.spacing);
    const double rigid_error = mean_error();
    double firmness = 0;
    for (const float widening : widenings) {
      const ScaledSystem system = sum_system(widening * touch_);
      // The Schur complement: what is left of the scaling once the pose has taken up all that it can.
      Twist step = system.solve_for(system.vector, survey_.planar);
      const Twist taken_up = system.solve_for(system.coupling, survey_.planar);
      const double stiffness = system.scale_diagonal - dot(system.coupling, taken_up) + 1e-3 * system.count;
      if (!(stiffness > 0)) return {};
      firmness = sqrt(stiffness / system.count);
      const double growth =
          clamped((system.scale_vector - dot(system.coupling, step)) / stiffness, -kLargestStep, kLargestStep);
      for (int i = 0; i < 6; ++i) step.values[i] -= growth * taken_up.values[i];
      motion_.advance(step);
      scale_ *= 1 + growth;
    }
    const double scaled_error = mean_error();
    if (!(rigid_error > 0 && scaled_error >= 0)) return {};
    return {backwards_ ? 1 / scale_ : scale_, 1 - scaled_error / rigid_error, firmness};
  }

 private:
  APOD_DEVICE Motion T_target_source() const { return backwards_ ? inverse_of(motion_) : motion_; }
  APOD_DEVICE Overlay<Tree> overlay() const { return {survey_, T_target_source(), backwards_, scale_}; }

  // The first `most` probes that come near the other cloud, of which a small overlap has few.
  APOD_DEVICE void choose_probes(int most, float reach) {
    const Overlay<Tree> laid = overlay();
    const int tried = laid.probes(4 * most);
    for (int first = 0; first < tried && count_ < most; first += Team::kSize) {
      const int i = first + team_.rank();
      const bool near = i < tried && laid.contact(laid.probe(i).surfel, reach).met;
      const int place = team_.place_after(count_, near);
      if (near && place < most) chosen_[place] = laid.probe(i).surfel;
    }
    count_ = std::min(count_, most);
    team_.wait();  // each reads what others chose
  }

  APOD_DEVICE ScaledSystem sum_system(float robust_scale) const {
    const Overlay<Tree> laid = overlay();
    ScaledSystem system{};
    for (int i = team_.rank(); i < count_; i += Team::kSize) {
      const Contact contact = laid.contact(chosen_[i], 2 * std::max(robust_scale, survey_.spacing));
      if (contact.over && contact.parallel()) system.add(contact, Vector3::from(motion_.translation), robust_scale);
    }
    return team_.sum(system);
  }

  // NaN if no probe meets the other cloud.
  APOD_DEVICE double mean_error() const {
    const ScaledSystem system = sum_system(2 * touch_);
    return system.error / system.count;
  }

  const Team& team_;
  const SurveyView<Tree>& survey_;
  bool backwards_;
  Motion motion_;
  float touch_;
  int* chosen_;
  int count_ = 0;
  double scale_ = 1;
};

}  // namespace apod
