#include "stages/apps/icp/backends/steps.hpp"

#include <algorithm>
#include <map>

#include "common/base/error.hpp"
#include "stages/library/reductions/moments.hpp"
#include "stages/library/reductions/object_moments.hpp"
#include "stages/library/registration/icp/cpu_icp.hpp"
#include "stages/library/registration/icp/point_to_plane.hpp"
#include "stages/library/registration/icp/reject_outliers.hpp"
#include "stages/library/spatial/kd_tree_call.hpp"
#include "stages/library/spatial/nearest.hpp"
#include "stages/library/spatial/rigid_fit.hpp"
#include "stages/library/spatial/transform.hpp"
#if APOD_HAVE_TUNED
#include "stages/library/registration/tuned/gpu_icp.hpp"
#include "stages/library/registration/tuned/gpu_passes.hpp"
#endif

namespace apod {
namespace {

using Step = std::shared_ptr<StudentStep>;

template <class T>
void put(Array<T>& array, const T* values) {
  std::copy_n(values, array.size(), array.edit().data());
}

template <class T>
void get(const Array<T>& array, T* values) {
  std::copy_n(array.data(), array.size(), values);
}

// Each function below wraps an exercise as a step on host memory, for clouds of these sizes and this one target.

auto transform_by(const Step& step, Points source) {
  const auto io = std::make_shared<TransformCall>(PointSet(source), Pose{});
  return [=](Points /*source*/, const Pose& pose, MutablePoints moved) {
    put(io->pose, &pose);
    step->run(io->call);
    get(io->moved.x, moved.x);
    get(io->moved.y, moved.y);
    get(io->moved.z, moved.z);
  };
}

template <class SearchCall>
auto search_by(const Step& step, std::shared_ptr<SearchCall> io) {
  return [=](Points queries, Points /*target*/, [[maybe_unused]] float max_distance2, int* index, float* distance2) {
    if constexpr (std::is_same_v<SearchCall, KdTreeCall>) io->set_max_distance2(max_distance2);
    io->queries.assign(queries);
    step->run(io->call);
    if (std::ranges::any_of(io->index.view(), [&](int found) { return found < -1 || found >= io->targets.size(); })) {
      throw InputError("your " + step->id() +
                       " passes its checks, but on these clouds it chose a target that does not exist");
    }
    get(io->index, index);
    get(io->distance2, distance2);
  };
}

auto rejection_by(const Step& step, Points source) {
  const auto io = std::make_shared<RejectOutliersCall>(source.count);
  return [=](const float* distance2, const float* error2, int /*count*/, Rejection rules, float* weight) {
    put(io->distance2, distance2);
    put(io->error2, error2);
    put(io->rules, &rules);
    step->run(io->call);
    get(io->weight, weight);
  };
}

template <class SumsCall>
auto moments_by(const Step& step, const std::shared_ptr<SumsCall>& io) {
  return [=](Points moved, Points /*target*/, Matches matches) {
    io->source.assign(moved);
    put(io->index, matches.index);
    put(io->distance2, matches.distance2);
    put(io->max_distance2, &matches.max_distance2);
    step->run(io->call);
    return io->sums[0];
  };
}

auto rigid_fit_by(const Step& step) {
  const auto io = std::make_shared<RigidFitCall>();
  return [=](const Moments& sums) {
    put(io->sums, &sums);
    step->run(io->call);
    Isometry fitted = to_isometry(io->pose[0]);
    if (!fitted.matrix().allFinite()) {
      throw InputError("your " + step->id() + " passes its checks, but on these clouds its pose is not finite");
    }
    return fitted;
  };
}

auto plane_system_by(const Step& step, Points source, Points target) {
  const auto io = std::make_shared<PointToPlaneCall>(source.count, target.count);
  io->target.assign(target);
  return [=](const PlanePairs& pairs) {
    io->source.assign(pairs.source);
    io->normals.assign(pairs.normals);
    put(io->index, pairs.index);
    put(io->weight, pairs.weight);
    put(io->pivot, pairs.pivot);
    step->run(io->call);
    return io->system[0];
  };
}

// The exercises that were asked for, by problem. Each is looked for once.
class Exercises {
 public:
  bool find(Placement& placement, const std::string& step, const std::string& problem) {
    if (!found_.contains(problem)) found_[problem] = placement.student_step(step, problem);
    return found_[problem] != nullptr;
  }
  bool any() const {
    return std::ranges::any_of(found_, [](const auto& entry) { return entry.second != nullptr; });
  }

  std::unique_ptr<Icp> operator()(Points source, Points target, const Metric& metric) const {
    IcpSteps steps;
    if (const Step step = of("transform")) steps.transform = transform_by(step, source);
    if (const Step step = of("nearest")) {
      steps.search = search_by(step, std::make_shared<NearestCall>(PointSet(source), PointSet(target)));
    }
    if (const Step step = of("kd_tree")) {
      steps.search = search_by(step, std::make_shared<KdTreeCall>(PointSet(source), PointSet(target)));
    }
    if (const Step step = of("reject_outliers")) steps.reject_outliers = rejection_by(step, source);
    if (const Step step = of("moments")) {
      steps.moments = moments_by(step, std::make_shared<MomentsCall>(PointSet(source), PointSet(target)));
    }
    if (const Step step = of("object_moments")) {  // the whole source is one object
      steps.moments = moments_by(
          step, std::make_shared<ObjectMomentsCall>(PointSet(source), PointSet(target), std::vector{0, source.count}));
    }
    if (const Step step = of("rigid_fit")) steps.rigid_fit = rigid_fit_by(step);
    if (const Step step = of("point_to_plane")) steps.point_to_plane = plane_system_by(step, source, target);
    return std::make_unique<CpuIcp>(source, target, metric, std::move(steps));
  }

 private:
  Step of(const std::string& problem) const { return found_.contains(problem) ? found_.at(problem) : nullptr; }

  std::map<std::string, Step> found_;
};

IcpFactory kit_icp(Placement& placement) {
  const bool on_gpu = placement.kit_on_gpu();
  placement.kit_step("icp", on_gpu);
#if APOD_HAVE_TUNED
  if (on_gpu) return tuned::gpu_icp_factory();
#endif
  return make_cpu_icp;
}

}  // namespace

std::shared_ptr<const Passes> kit_passes([[maybe_unused]] const Placement& placement) {
#if APOD_HAVE_TUNED
  if (placement.kit_on_gpu()) return tuned::gpu_passes();
#endif
  return cpu_passes();
}

IcpFactory choose_icp(Placement& placement, ScanPair& pair, const RegistrationOptions& options) {
  Exercises exercises;
  std::vector<std::string> left_to_the_kit;
  const auto has = [&](const std::string& step) { return exercises.find(placement, step, step); };
  const auto has_moments = [&] { return exercises.find(placement, "moments", "object_moments") || has("moments"); };
  const auto assign = [&](const std::string& step) {
    if (!has(step)) left_to_the_kit.push_back(step);
  };

  assign("transform");
  if (!exercises.find(placement, "nearest", "kd_tree")) assign("nearest");
  assign("reject_outliers");
  const bool could_be_closed_form = fits_in_closed_form({false, pair.planar}, options.robust_scale.value_or(0) > 0);
  if (options.method == Method::kAuto && pair.to_plane && could_be_closed_form && !has("point_to_plane") &&
      (has_moments() || has("rigid_fit"))) {
    pair.to_plane = false;
  }
  if (!pair.to_plane && could_be_closed_form) {
    if (!has_moments()) left_to_the_kit.emplace_back("moments");
    assign("rigid_fit");
  } else {
    assign("point_to_plane");
  }
  if (pair.to_plane) left_to_the_kit.emplace_back("normals");

  if (!exercises.any()) {
    if (placement.has_workspace()) notice("no exercise of the workspace passes and can run a step here");
    return kit_icp(placement);
  }
  for (const std::string& step : left_to_the_kit) placement.kit_step(step, false);
  return exercises;
}

const IcpFactory& IcpChooser::operator()(ScanPair& pair) {
  Choice& choice = choices_[{pair.planar, placement_.has_workspace() && pair.to_plane}];
  if (!choice.make_icp) {
    const bool wanted_planes = pair.to_plane;
    choice.make_icp = choose_icp(placement_, pair, options_);
    choice.lacks_planes = wanted_planes && !pair.to_plane;
  }
  if (choice.lacks_planes) pair.to_plane = false;
  return choice.make_icp;
}

}  // namespace apod
