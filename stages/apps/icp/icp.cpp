// `apod icp SOURCE TARGET`: the course's application.
#include <fmt/core.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <numbers>

#include "common/base/error.hpp"
#include "common/base/step_range.hpp"
#include "common/io/write_cloud.hpp"
#include "stages/apps/apps.hpp"
#include "stages/apps/icp/backends/steps.hpp"
#include "stages/apps/icp/endings.hpp"
#include "stages/apps/icp/input.hpp"
#include "stages/apps/icp/objects.hpp"
#include "stages/apps/icp/picture.hpp"
#include "stages/apps/icp/pose.hpp"
#include "stages/library/registration/evidence/covariance.hpp"

namespace apod {
namespace {

class IcpCommand final : public Command {
 public:
  explicit IcpCommand(StudentStepFinder find_step) : placement_(find_step) {}

  std::vector<Option> options() override {
    std::vector<Option> all{
        {"SOURCE", &source_file_, "The cloud to move", true},
        {"TARGET", &target_file_, "The cloud to lay it on", true},
        {"--method",
         &method_,
         "Shrink distances to points or to tangent planes; auto takes planes for surfaces",
         false,
         {"auto", "point", "plane"}},
        {"--initial", &initial_,
         "A first guess: 12 or 16 numbers row by row, or a file of them or of this command's JSON"},
        {"--global", &global_, "Find the pose from any start, by matching the clouds' shapes first"},
        {"--max-distance", &options_.max_distance,
         "Plain ICP from one start: pairs further apart than this do not count"},
        {"--keep", &options_.keep, "Trimming: the share of source points, the closest first, that may count"},
        {"--robust-scale", &options_.robust_scale, "The error at which a pair has a quarter of the weight; 0 for none"},
        {"--voxel", &options_.voxel, "First keep one mean point of each cube of this side"},
        {"--max-iterations", &options_.max_iterations, "Give up after this many"},
        {"--min-overlap", &options_.min_overlap, "The share of one cloud that must lie on the other"},
        {"--planar", &options_.planar, "Register in 2D, on x and y only"},
        {"--out", &out_file_, "Write the aligned source here: .ply, .pcd, .csv, .xyz or .npy"},
        {"--picture", &picture_file_, "Draw the clouds before and after, and the error by iteration: .svg or .png"},
        {"--json", &json_, "Print one JSON object"},
        keep_zeros_option(keep_zeros_)};
    label_.add_to(all, "Register each labelled object of the source onto the target's with the same label", false);
    for (Option& option : placement_.options()) all.push_back(std::move(option));
    for (Option& option : reading_options(reading_)) all.push_back(std::move(option));
    return all;
  }

  Exit run() override {
    options_.method = method_ == "point" ? Method::kPoint : method_ == "plane" ? Method::kPlane : Method::kAuto;
    if (global_ && !initial_.empty()) throw InputError("--global finds its own start, so it takes no --initial");
    if (global_ && !label_.name.empty()) throw InputError("--global registers whole clouds, so it takes no --label");
    if (!initial_.empty()) options_.initial = read_pose(initial_);
    validate(options_);
    if (!out_file_.empty()) check_cloud_extension(out_file_);
    if (!picture_file_.empty()) check_picture_extension(picture_file_);
    if (!picture_file_.empty() && !label_.name.empty()) throw InputError("--picture draws one pose: leave out --label");
    if (!label_.name.empty() && reading_.surface_samples == kSurfaceSamples)
      reading_.surface_samples = 0;  // vertices have the labels
    auto [source, is_sampled] = read(source_file_);
    const Cloud target = read(target_file_).cloud;
    if (!label_.name.empty()) return run_by_object(source, target);

    const Registration found = find_pose(source, target);
    if (!picture_file_.empty()) draw_registration(picture_file_, source, target, found);
    if (found.converged() && !out_file_.empty()) {
      if (is_sampled && reading_.surface_samples == kSurfaceSamples) source = read_vertices(source_file_, reading_);
      move_cloud(source, found.T_target_source);
      write_cloud(out_file_, source);
    }
    json_ ? print_json(as_json(found)) : print(found);
    if (found.converged()) return Exit::kDone;
    explain(found);
    return Exit::kNo;
  }

 private:
  CloudToRegister read(const std::filesystem::path& file) const {
    const StepRange step("read files");
    return read_to_register(file, reading_, keep_zeros_);
  }

  Exit run_by_object(Cloud& source, const Cloud& target) {
    const LabelGroups objects = label_.group(source, source_file_);
    const ObjectRegistration found(source, objects, target, label_.group(target, target_file_), options_, placement_);
    if (found.converged() && !out_file_.empty()) {
      found.move_objects(source);
      write_cloud(out_file_, source);
    }
    json_ ? print_json(found.as_json([this](const Registration& one) { return as_json(one); })) : found.print();
    if (found.converged()) return Exit::kDone;
    found.explain();
    if (!out_file_.empty()) notice(fmt::format("{} was not written", out_file_.string()));
    return Exit::kNo;
  }

  Registration find_pose(const Cloud& source, const Cloud& target) {
    const std::shared_ptr<const Passes> passes = as_step("start up", [&] { return kit_passes(placement_); });
    ScanPair pair = as_step("sample the clouds", [&] {
      if (!placement_.has_workspace()) return prepare_pair(source, target, options_, passes);
      const Cloud fewer = placement_.thinned_for_icp(source, source_file_.string());
      return prepare_pair(fewer, placement_.thinned_for_icp(target, target_file_.string()), options_, passes);
    });
    const IcpFactory make_icp = as_step("start up", [&] { return choose_icp(placement_, pair, options_); });
    if (global_) placement_.kit_step("global search", placement_.kit_on_gpu());
    const StepRange step("register");
    const auto start = std::chrono::steady_clock::now();
    Registration found =
        global_ ? register_globally(pair, options_, make_icp) : register_pair(pair, options_, make_icp);
    seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (json_ && found.converged()) covariance_ = covariance_of(pair, found.T_target_source);
    return found;
  }

  void print(const Registration& found) const {
    const RigidTransform& pose = found.T_target_source;
    fmt::print("{}\n", found.message);
    fmt::print("{}:\n{}", found.converged() ? "source into target" : "the last pose, which is not to be used",
               pose_as_text(pose));
    fmt::print("a turn of {:.4f} degrees, by point-to-{}{}, in {:.3f} s\n",
               rotation_angle(Isometry(pose.matrix())) * 180 / std::numbers::pi,
               found.method == Method::kPlane ? "plane" : "point", found.planar ? " in 2D" : "", seconds_);
    fmt::print("rmse {:.4g} over the {:.1f}% of points matched within {:.4g}; overlap {:.0f}%\n", found.rmse,
               100 * found.fitness, found.max_distance, 100 * found.overlap);
    fmt::print("{}", placement_.describe());
  }

  nlohmann::json as_json(const Registration& found) const {
    nlohmann::json object{{"format", 1},
                          {"transform", rows_of_matrix<4>(found.T_target_source)},
                          {"converged", found.converged()},
                          {"ending", words_for(found.ending).key},
                          {"message", found.message},
                          {"iterations", found.iterations},
                          {"rmse", found.rmse},
                          {"fitness", found.fitness},
                          {"overlap", found.overlap},
                          {"max_distance", found.max_distance},
                          {"method", found.method == Method::kPlane ? "plane" : "point"},
                          {"planar", found.planar},
                          {"rmse_by_iteration", found.rmse_by_iteration},
                          {"seconds", seconds_}};
    if (covariance_) object["covariance"] = rows_of_matrix<6>(*covariance_);
    placement_.add_to(object);
    return object;
  }

  void explain(const Registration& found) const {
    notice(fmt::format("no pose for {} onto {}: {}\n  {}", source_file_.string(), target_file_.string(), found.message,
                       words_for(found.ending).advice));
    if (options_.max_distance && found.ending != Ending::kUndetermined) {
      notice("  without --max-distance, several starts and distances are tried");
    }
    if (!global_ && found.ending != Ending::kUndetermined) notice("  --global finds a pose from any start");
    if (!out_file_.empty()) notice(fmt::format("  {} was not written", out_file_.string()));
  }

  std::filesystem::path source_file_;
  std::filesystem::path target_file_;
  std::filesystem::path out_file_;
  std::filesystem::path picture_file_;
  std::string method_ = "auto";
  std::string initial_;
  RegistrationOptions options_;
  LabelOptions label_;
  ReadOptions reading_{.surface_samples = kSurfaceSamples};
  Placement placement_;
  bool keep_zeros_ = false;
  bool global_ = false;
  bool json_ = false;
  double seconds_ = 0;
  std::optional<PoseCovariance> covariance_;
};

}  // namespace

CommandInfo icp_command(StudentStepFinder find_step) {
  return {"icp", "Applications", "Register two point clouds", [=] { return std::make_unique<IcpCommand>(find_step); }};
}

}  // namespace apod
