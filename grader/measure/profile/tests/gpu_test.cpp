// Holds the verdicts, with counters and without, against Nsight Compute's own "Speed Of Light" rule.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "common/tests/support/support.hpp"
#include "grader/assess/judging/sanitizing.hpp"
#include "grader/assess/judging/workload.hpp"
#include "grader/assess/tests/submissions.hpp"
#include "grader/execute/session/session.hpp"
#include "grader/measure/history/recording.hpp"
#include "grader/measure/profile/profiler.hpp"

namespace apod::profiling {
namespace {

const Judging kOnTheCard{.seed = 1, .gpu = true, .limits = {.call_seconds = 120}};

history::Profile profiled(const Entry& entry, bool use_counters) {
  history::Run run = history::start_run("profile", "", kOnTheCard);
  profile_exercise(entry, kOnTheCard, use_counters, run);
  fmt::print("{}\n", describe_profile(run));
  return *run.profile;
}

// The section's text for the kernel, from a run of its own.
std::string speed_of_light(const Entry& entry, const std::string& kernel) {
  Random random(1);
  const std::unique_ptr<Trial> trial = make_workload(entry.exercise, random);
  Session session(build_module(*entry.exercise.problem, *entry.sources, Target::kGpu, kOnTheCard.limits),
                  kOnTheCard.limits,
                  {*find_toolkit_program("ncu"), "--section=SpeedOfLight", "--clock-control=none", "--csv",
                   "--kernel-name=" + kernel, "--launch-count=1"});
  session.run(trial->call());
  session.hang_up();
  const std::string output = session.take_output();
  return output.substr(std::min(output.find("SOLBottleneck"), output.size()));
}

void expect_verdict(const Entry& entry, const char* bound, const char* nsight_says) {
  EXPECT_EQ(profiled(entry, false).diagnosis.bound, bound);
  const history::Profile counted = profiled(entry, true);
  ASSERT_FALSE(counted.kernels.empty()) << counted.why_no_counters;
  EXPECT_GT(counted.kernels[0].occupancy, 0);
  if (!counted.counters) GTEST_SKIP() << counted.why_no_counters;
  EXPECT_EQ(counted.diagnosis.bound, bound);
  const std::string rule = speed_of_light(entry, counted.kernels[0].name);
  fmt::print("Nsight Compute: {}\n", rule);
  EXPECT_THAT(rule, ::testing::ContainsRegex(nsight_says));
}

TEST(GpuProfile, AgreesWithNsightComputeOnMemory) {
  APOD_SKIP_WITHOUT_GPU();
  Exercise exercise = *find_kit_exercise("01/transform");
  exercise.workload_share = 4;  // so that no card's cache holds much of it
  expect_verdict({exercise, kit_sources(exercise.solution())}, "memory",
                 "Memory is more heavily|in the Memory Workload");
}

TEST(GpuProfile, AgreesWithNsightComputeOnCompute) {
  APOD_SKIP_WITHOUT_GPU();
  expect_verdict(testing::entry_of("02/nearest", testing::solution_text("02/nearest")), "compute",
                 "Compute is more heavily|in the Compute Workload");
}

TEST(GpuProfile, AgreesWithNsightComputeOnLatency) {
  APOD_SKIP_WITHOUT_GPU();
  Entry entry = testing::entry_of("03/centroids_warp", testing::solution_text("03/centroids_warp"));
  entry.exercise.workload = "skewed_60";
  expect_verdict(entry, "latency", "latency issues|grid is too small");
}

TEST(GpuProfile, FindsTransfersWithinACall) {
  APOD_SKIP_WITHOUT_GPU();
  const std::string detour = R"(context.stream()>>>(points, pose, moved);
    static std::vector<float> host(points.count);
    cudaMemcpy(host.data(), moved.x, sizeof(float) * points.count, cudaMemcpyDeviceToHost);
    cudaMemcpy(moved.x, host.data(), sizeof(float) * points.count, cudaMemcpyHostToDevice);)";
  const std::string text =
      replace_once(testing::solution_text("01/transform"), "context.stream()>>>(points, pose, moved);", detour).value();
  EXPECT_EQ(profiled(testing::entry_of("01/transform", "#include <vector>\n" + text), false).diagnosis.bound,
            "transfer");
}

}  // namespace
}  // namespace apod::profiling
