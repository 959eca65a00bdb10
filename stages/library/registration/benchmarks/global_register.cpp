// register/*/bunny: bun045 onto bun000 from host arrays, each run from a new random pose, and checked to 1 degree.
// `command` is all that `apod icp --global` does between reading and printing, and `tuned` leaves out the verdict.
// It needs APOD_DATA_DIR.
#include <algorithm>
#include <cstdlib>

#include "common/cuda/device_context.hpp"
#include "common/cuda/timer.hpp"
#include "common/io/read_cloud.hpp"
#include "stages/library/benchmarks/add_benchmark.hpp"
#include "stages/library/registration/registration.hpp"
#include "stages/library/registration/tuned/gpu_icp.hpp"
#include "stages/library/registration/tuned/gpu_passes.hpp"

namespace apod::global {
namespace {

constexpr double kOneDegree = std::numbers::pi / 180;

// From the Stanford bunny's own registration file.
Isometry true_turn() { return Isometry(Eigen::Quaterniond(0.955586, -0.00548449, 0.294635, 0.0038555).normalized()); }

Isometry search_and_refine(const ScanPair& pair, const IcpFactory& make_icp) {
  const Isometry start = GlobalSearch(pair).candidates().front().T_target_source;
  const float voxel = pair.survey.key_side;
  const IcpOptions options{{voxel * voxel, pair.source.size(), INFINITY}, {50, 1e-4, 1e-3 * voxel}};
  return pair.frames.to_world(
      make_icp(pair.source.view(), pair.target.view(), {})->run(start, options).T_target_source);
}

double time_bunny(benchmark::State& state, bool as_the_command) {
  constexpr int kRuns = 15;
  const char* const data = std::getenv("APOD_DATA_DIR");
  const std::filesystem::path folder = std::filesystem::path(data != nullptr ? data : "") / "bunny";
  if (!std::filesystem::exists(folder / "bun045.ply")) {
    throw std::runtime_error("needs the bunny scans: set APOD_DATA_DIR");
  }
  const PointSet scan = localised(read_cloud(folder / "bun045.ply"), {});
  const Cloud target_cloud = read_cloud(folder / "bun000.ply");
  cuda::DeviceContext context;
  cuda::Timer timer(context.stream());
  const IcpFactory make_icp = tuned::gpu_icp_factory();
  const std::shared_ptr<const Passes> passes = tuned::gpu_passes();

  Random random(1);
  std::vector<double> times(kRuns);
  double worst = 0;
  for (double& milliseconds : times) {
    const Isometry displacement = random_motion(random, random.uniform(0, std::numbers::pi), 0.3);
    const PointSet source = moved_by(displacement, scan.view());
    const Cloud source_cloud = cloud_from(source);
    Isometry found;
    timer.chill();
    milliseconds = timer.time([&] {
      const ScanPair pair = prepare_pair(source_cloud, target_cloud, {}, passes);
      found =
          as_the_command ? register_globally(pair, {}, make_icp).T_target_source : search_and_refine(pair, make_icp);
    });
    worst = std::max(worst, rotation_angle(found * displacement * true_turn().inverse()));
  }
  std::ranges::sort(times);
  state.counters["worst_degrees"] = worst / kOneDegree;
  if (!(worst <= kOneDegree)) throw std::runtime_error("a pose was over 1 degree off");
  return times[kRuns / 2];
}

const bool kBunnyRegistered =
    add_benchmark("register/tuned/bunny", [](benchmark::State& state) { return time_bunny(state, false); }) &&
    add_benchmark("register/command/bunny", [](benchmark::State& state) { return time_bunny(state, true); });

}  // namespace
}  // namespace apod::global
