#include "grader/assess/judging/baselines.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cmath>

#include "common/base/clock.hpp"
#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "common/base/sha256.hpp"
#include "common/command/command.hpp"
#include "common/cuda/card.hpp"
#include "grader/assess/judging/workload.hpp"
#include "grader/execute/kit.hpp"

namespace apod {
namespace fs = std::filesystem;

namespace {

constexpr const char* kReference = "reference";

std::string workload_key(const Exercise& exercise) {
  return fmt::format("{} {} {} {}", exercise.problem->name, exercise.workload, workload_scale(exercise),
                     workload_file_hash(exercise));
}

// The best of a few runs, or the only one if it is slow.
double time_reference(const Exercise& exercise) {
  constexpr double kEnoughMs = 300;
  Random random(0, exercise.workload);
  const std::unique_ptr<Trial> trial = make_workload(exercise, random);
  double best = INFINITY;
  const auto series = std::chrono::steady_clock::now();
  for (int run = 0; run < 9 && milliseconds_since(series) < kEnoughMs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    trial->run_reference();
    best = std::min(best, milliseconds_since(start));
  }
  return best;
}

// The kit's file for the step before, and the exercise whose contract it answers, which may be another for the same
// task.
struct StepBefore {
  fs::path file;  // empty where that step is the CPU reference, or there is none
  const Exercise* exercise;
};

StepBefore step_before(const Exercise& exercise) {
  if (exercise.previous.empty() || exercise.previous == kReference) return {{}, &exercise};
  if (const Exercise* earlier = find_kit_exercise(exercise.previous)) return {earlier->solution(), earlier};
  return {exercise.kit_file(exercise.previous), &exercise};
}

bool has_workload(const Exercise& exercise) {
  if (!exercise.workload_file.empty()) return static_cast<bool>(exercise.problem->from_cloud);
  return std::ranges::count(exercise.problem->workloads, exercise.workload, &Workload::name) > 0;
}

}  // namespace

double reference_milliseconds(const Exercise& exercise) {
  utsname machine{};  // a cluster's nodes share one home folder
  uname(&machine);
  const fs::path file = cache_folder() / "references" /
                        sha256(fmt::format("{} {} {}", machine.nodename, kit::version(), workload_key(exercise)));
  if (const double kept = fs::exists(file) ? std::strtod(read_file(file).c_str(), nullptr) : 0; kept > 0) return kept;
  notice(fmt::format("timing the CPU reference of {} on {}, once for this machine", exercise.problem->name,
                     exercise.workload));
  const double milliseconds = time_reference(exercise);
  write_file(file, fmt::format("{}\n", milliseconds));
  return milliseconds;
}

void time_references(const std::vector<const Exercise*>& exercises) {
  std::map<std::string, const Exercise*> distinct;
  for (const Exercise* exercise : exercises) distinct[workload_key(*exercise)] = exercise;
  parallel_for(
      std::ssize(distinct), [&](std::int64_t i) { reference_milliseconds(*std::next(distinct.begin(), i)->second); },
      std::max(1, core_count() / 4));  // few enough not to slow each other down
}

const CarriedBaseline* carried_baseline(const Exercise& exercise) {
  if (!kit_release() || !find_card().card) return nullptr;
  return find_baseline(*kit_release(), find_card().card->name, exercise, workload_scale(exercise));
}

std::optional<Timing> Baselines::kit_timing(const Exercise& exercise, const fs::path& file, KitRunner* runner) {
  const std::string key = file.string() + " " + workload_key(exercise);
  if (const auto known = timings_.find(key); known != timings_.end()) return known->second;
  const std::optional<Sources> sources = kit_sources(file);
  if (!sources) return std::nullopt;
  try {
    return timings_[key] = timer_              ? timer_(exercise, *sources)
                           : runner != nullptr ? runner->time(exercise, *sources, judging_)
                                               : time_exercise(exercise, *sources, judging_);
  } catch (const Failure& failure) {
    throw MachineError(fmt::format("the kit's own {} failed here: {}", file.string(), failure.what()));
  }
}

std::optional<double> Baselines::previous_milliseconds(const Exercise& exercise, KitRunner* runner) {
  if (exercise.previous.empty()) return std::nullopt;
  if (exercise.previous == kReference) return reference_milliseconds(exercise);
  const auto [file, earlier] = step_before(exercise);
  Exercise before = exercise;
  before.problem = earlier->problem;
  const std::optional<Timing> timing =
      earlier == &exercise || has_workload(before) ? kit_timing(before, file, runner) : std::nullopt;
  if (timing) return timing->milliseconds;
  const CarriedBaseline* const carried = carried_baseline(exercise);
  return !timer_ && carried != nullptr && carried->previous_ms > 0 ? std::optional(carried->previous_ms) : std::nullopt;
}

void Baselines::prepare(const std::vector<Exercise>& exercises) const {
  std::map<fs::path, const Exercise*> files;
  std::vector<const Exercise*> references;
  for (const Exercise& exercise : exercises) {
    if (exercise.on_host) continue;
    files[exercise.solution()] = &exercise;
    const auto [file, earlier] = step_before(exercise);
    files[file] = earlier;
    if (exercise.previous == kReference) references.push_back(&exercise);
  }
  parallel_for(std::ssize(files), [&](std::int64_t i) {
    const auto& [file, exercise] = *std::next(files.begin(), i);
    try {
      if (const auto sources = kit_sources(file))
        build_module(*exercise->problem, *sources, Target::kGpu, judging_.limits);
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): met again, and reported, when it is timed
    }
  });
  time_references(references);
}

}  // namespace apod
