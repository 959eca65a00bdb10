// `apod odometry SWEEPS...`: a path and a map from a sequence of scans.
#include "stages/library/registration/odometry.hpp"

#include <fmt/core.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "common/io/write_cloud.hpp"
#include "stages/apps/apps.hpp"
#include "stages/apps/icp/backends/steps.hpp"
#include "stages/apps/icp/endings.hpp"
#include "stages/apps/icp/input.hpp"
#include "stages/apps/icp/picture.hpp"
#include "stages/apps/icp/pose.hpp"

namespace apod {
namespace {

using Files = std::vector<std::filesystem::path>;

// After this many in a row, the scanner has left what the last placed sweep saw.
constexpr int kMostLost = 3;

// A folder's files of its commonest extension, which leaves out its notes and calibration. 9 comes before 10.
Files sweeps_in(const std::filesystem::path& folder) {
  std::map<std::string, Files> by_extension;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (!entry.is_regular_file() || entry.path().filename().string().starts_with('.')) continue;
    by_extension[lower_case(entry.path().extension().string())].push_back(entry.path());
  }
  Files files;
  for (const auto& [extension, alike] : by_extension) {
    if (alike.size() > files.size()) files = alike;
  }
  if (files.empty()) throw InputError(folder.string() + ": the folder has no files");
  // To strverscmp, digits after a zero are a fraction, which keeps padded numbers in order too.
  std::ranges::sort(files, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return files;
}

// KITTI's format: a line for each sweep, with the top three rows of its pose.
std::string as_kitti_poses(const std::vector<PlacedSweep>& sweeps) {
  std::string text;
  for (const PlacedSweep& sweep : sweeps) {
    for (int i = 0; i < 12; ++i)
      text += fmt::format("{:.12e}{}", sweep.T_first_sweep(i / 4, i % 4), i < 11 ? ' ' : '\n');
  }
  return text;
}

class OdometryCommand final : public Command {
 public:
  explicit OdometryCommand(StudentStepFinder find_step) : placement_(find_step) {}

  std::vector<Option> options() override {
    std::vector<Option> all{
        {"SWEEPS", &given_, "The scans in the order that they were taken, or a folder of them", true},
        {"--poses", &poses_file_, "Write each sweep's pose here, in KITTI's format"},
        {"--map", &map_file_, "Write the merged map here: .ply, .pcd, .las, .csv, .xyz or .npy"},
        {"--map-voxel", &map_voxel_, "The map keeps one point of each cube of this side; 0 chooses it from the data"},
        {"--picture", &picture_file_, "Draw the path over the map: .svg or .png"},
        {"--voxel", &options_.voxel, "Register one mean point of each cube of this side"},
        {"--planar", &options_.planar, "Register in 2D, on x and y only"},
        {"--json", &json_, "Print one JSON object"},
        keep_zeros_option(keep_zeros_)};
    for (Option& option : placement_.options()) all.push_back(std::move(option));
    for (Option& option : reading_options(reading_)) all.push_back(std::move(option));
    return all;
  }

  Exit run() override {
    validate(options_);
    if (!(map_voxel_ >= 0 && std::isfinite(map_voxel_))) throw InputError("--map-voxel must be 0 or more, and finite");
    if (!map_file_.empty()) check_cloud_extension(map_file_);
    if (!picture_file_.empty()) check_picture_extension(picture_file_);
    list_files();
    check_outputs();

    IcpChooser choose(placement_, options_);
    Odometry odometry(options_, map_voxel_, std::ref(choose), kit_passes(placement_));
    const int placed = follow(odometry);
    const Cloud map = odometry.map();
    if (!poses_file_.empty()) write_file(poses_file_, as_kitti_poses(sweeps_));
    if (!map_file_.empty()) write_cloud(map_file_, map);
    if (!picture_file_.empty()) draw_path(picture_file_, map, path());
    if (json_) {
      print_json(as_json(placed, map));
    } else {
      fmt::print("placed {} of {}, along a path of {:.4g}; the map has {}\n{}", placed,
                 counted(std::ssize(files_), "sweep"), path_length(), counted(map.size(), "point"),
                 placement_.describe());
    }
    return placed == std::ssize(files_) ? Exit::kDone : Exit::kNo;
  }

 private:
  void list_files() {
    for (const std::filesystem::path& path : given_) {
      std::error_code ignored;
      if (!exists(path, ignored)) throw InputError(path.string() + ": there is no such file or folder");
      const Files listed = is_directory(path, ignored) ? sweeps_in(path) : Files{path};
      files_.insert(files_.end(), listed.begin(), listed.end());
    }
    if (files_.size() < 2) throw InputError("a path needs two sweeps at least");
  }

  // A long run must not end at a folder that is missing, nor write over what it has read.
  void check_outputs() const {
    std::error_code ignored;
    for (const std::filesystem::path& output : {poses_file_, map_file_, picture_file_}) {
      if (output.has_parent_path() && !is_directory(output.parent_path(), ignored)) {
        throw InputError(output.string() + ": its folder does not exist");
      }
      if (std::ranges::any_of(files_, [&](const auto& file) { return equivalent(file, output, ignored); })) {
        throw InputError(output.string() + ": this is also one of the sweeps; write it to another folder");
      }
    }
  }

  // Returns how many were placed.
  int follow(Odometry& odometry) {
    int placed = 0;
    int lost = 0;
    for (const std::filesystem::path& file : files_) {
      Cloud cloud = read_to_register(file, reading_, keep_zeros_).cloud;
      if (placement_.has_workspace()) cloud = placement_.thinned_for_icp(cloud, file.string());
      const PlacedSweep& sweep = sweeps_.emplace_back(odometry.add(std::move(cloud)));
      if (sweep.step.converged()) {
        ++placed;
        lost = 0;
        const RigidTransform& pose = sweep.T_first_sweep;
        if (!json_) fmt::print("{}: at ({:.4f}, {:.4f}, {:.4f})\n", file.string(), pose(0, 3), pose(1, 3), pose(2, 3));
        continue;
      }
      notice(fmt::format("{}: {}\n  it is left out of the map, and its pose is only predicted", file.string(),
                         sweep.step.message));
      if (++lost == kMostLost && sweeps_.size() < files_.size()) {
        notice(fmt::format("stopped after {} sweeps in a row without a pose", kMostLost));
        break;
      }
    }
    return placed;
  }

  std::vector<Position> path() const {
    std::vector<Position> places;
    for (const auto& [pose, step] : sweeps_) {
      if (step.converged()) places.push_back({pose(0, 3), pose(1, 3), pose(2, 3)});
    }
    return places;
  }

  double path_length() const {
    const std::vector<Position> places = path();
    double length = 0;
    for (std::size_t i = 1; i < places.size(); ++i) {
      length +=
          std::hypot(places[i][0] - places[i - 1][0], places[i][1] - places[i - 1][1], places[i][2] - places[i - 1][2]);
    }
    return length;
  }

  nlohmann::json as_json(int placed, const Cloud& map) const {
    nlohmann::json object{{"format", 1},
                          {"converged", placed == std::ssize(files_)},
                          {"placed", placed},
                          {"path_length", path_length()},
                          {"map_points", map.size()}};
    for (std::size_t i = 0; i < sweeps_.size(); ++i) {
      const Registration& step = sweeps_[i].step;
      object["sweeps"].push_back({{"file", files_[i].string()},
                                  {"transform", rows_of_matrix<4>(sweeps_[i].T_first_sweep)},
                                  {"converged", step.converged()},
                                  {"ending", words_for(step.ending).key},
                                  {"message", step.message}});
    }
    placement_.add_to(object);
    return object;
  }

  Files given_;
  std::filesystem::path poses_file_;
  std::filesystem::path map_file_;
  std::filesystem::path picture_file_;
  double map_voxel_ = 0;
  RegistrationOptions options_;
  ReadOptions reading_{.surface_samples = kSurfaceSamples};
  Placement placement_;
  bool keep_zeros_ = false;
  bool json_ = false;
  Files files_;
  std::vector<PlacedSweep> sweeps_;
};

}  // namespace

CommandInfo odometry_command(StudentStepFinder find_step) {
  return {"odometry", "Applications", "Chain a sequence of scans into a path and a map",
          [=] { return std::make_unique<OdometryCommand>(find_step); }};
}

}  // namespace apod
