#include "grader/assess/judging/correctness.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <mutex>
#include <thread>

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "common/base/text.hpp"
#include "common/cuda/card.hpp"
#include "common/text/encoding.hpp"
#include "grader/assess/judging/cases.hpp"
#include "grader/assess/judging/gpu_slot.hpp"
#include "grader/assess/judging/large_sizes.hpp"
#include "grader/assess/judging/sanitizing.hpp"
#include "grader/emulator/compiler/tokens.hpp"
#include "grader/execute/kit.hpp"
#include "grader/execute/plugins/plugins.hpp"

namespace apod {
namespace {

void fail_every_group(Assessment& assessment, const Exercise& exercise) {
  for (const Case& definition : exercise.problem->cases) assessment.groups[definition.group] = false;
}

// A failure elsewhere keeps its verdict, but excuses nothing: the groups that passed must have used the technique.
void judge_technique(const Exercise& exercise, const std::vector<WatchedCase>& passed, const Module& module,
                     const Judging& judging, Assessment& assessment) {
  const bool earns = std::ranges::any_of(assessment.groups, [](const auto& group) { return group.second; });
  if (!judging.only_case.empty() || passed.empty() || !(judging.for_marks ? earns : assessment.passed())) return;
  if (const Mismatch broken = check_technique(exercise, passed, module, judging.limits, judging.seed)) {
    if (!assessment.passed()) assessment.message += "\nbesides, this stage's technique is not used: " + *broken;
    assessment.fail(verdict::kTechniqueNotUsed, "right answers, but without this stage's technique\n" + *broken);
    fail_every_group(assessment, exercise);
  }
}

// Only nvcc knows how many registers a kernel takes, and it is slow. So the cases do not wait for it, and run again if
// their blocks were large enough to be refused. With a GPU, the card says so itself.
bool count_registers(const std::vector<WatchedCase>& passed, const std::shared_future<Module>& by_nvcc,
                     Module& module) {
  constexpr double kThreadsThatAlwaysFit = 256;
  const auto is_at_risk = [](const WatchedCase& watched) {
    return watched.count("max_block_threads") > kThreadsThatAlwaysFit;
  };
  if (!by_nvcc.valid() || find_card().card || std::ranges::none_of(passed, is_at_risk)) return false;
  module.ptxas_report = read_file(by_nvcc.get().file);
  return true;
}

// Returns why the emulator cannot run the code, or nothing if it did.
std::optional<Failure> judge_on_emulator(const Entry& entry, const Judging& judging,
                                         const std::shared_future<Module>& by_nvcc, Assessment& assessment) {
  const Exercise& exercise = entry.exercise;
  try {
    Module module = build_module(*exercise.problem, *entry.sources, Target::kEmulator, judging.limits);
    const std::vector<WatchedCase> passed = run_cases(exercise, module, judging, assessment);
    if (count_registers(passed, by_nvcc, module)) run_cases(exercise, module, judging, assessment);
    judge_technique(exercise, passed, module, judging, assessment);
    sample_large_sizes(exercise, module, judging, assessment);
  } catch (const Failure& obstacle) {
    if (obstacle.verdict() != verdict::kNeedsGpu && obstacle.verdict() != verdict::kCompileError) throw;
    return obstacle;
  }
  assessment.ran_on.emplace_back("emulator");
  return std::nullopt;
}

void judge_cuda(const Entry& entry, const Judging& judging, Assessment& assessment) {
  std::shared_future<Module> by_nvcc;
  if (judging.gpu || (judging.nvcc_without_gpu && kit::cuda_compiler())) {
    by_nvcc = std::async(std::launch::async, [&] {
      return build_module(*entry.exercise.problem, *entry.sources, Target::kGpu, judging.limits);
    });
  }
  const std::optional<Failure> obstacle = judge_on_emulator(entry, judging, by_nvcc, assessment);
  const std::optional<Module> module = by_nvcc.valid() ? std::optional(by_nvcc.get()) : std::nullopt;

  if (obstacle && !judging.gpu) {
    const bool only_gxx_refused = obstacle->verdict() == verdict::kCompileError && module &&
                                  std::string_view(obstacle->what()).find("error") != std::string_view::npos;
    if (!only_gxx_refused) throw Failure(*obstacle);
    throw Failure(verdict::kNeedsGpu,
                  fmt::format("nvcc accepts this, but the emulator does not:\n{}", obstacle->what()));
  }
  if (!judging.gpu) return;
  const GpuSlot slot;
  const bool went_unwatched = obstacle && !entry.sources->calls_tuned_code;
  if (went_unwatched || judging.sanitize) sanitize(entry, *module, judging, assessment);
  run_cases(entry.exercise, *module, judging, assessment);
  assessment.ran_on.emplace_back("gpu");
  if (went_unwatched) {
    assessment.review.push_back(fmt::format("its technique was not checked: {}", obstacle->what()));
  }
}

Assessment judge_once(const Entry& entry, const Judging& judging) {
  const Exercise& exercise = entry.exercise;
  Assessment assessment{.id = exercise.id, .source_hash = entry.sources ? entry.sources->hash() : ""};
  try {
    if (!entry.sources || (judging.for_marks && !judging.tries_starters)) require_started(entry);
    if (exercise.on_host) {
      run_cases(exercise, build_module(*exercise.problem, *entry.sources, Target::kHost, judging.limits), judging,
                assessment);
      assessment.ran_on.emplace_back("host");
    } else {
      judge_cuda(entry, judging, assessment);
    }
  } catch (const Failure& failure) {  // before any case, so it outranks what the cases showed
    assessment.verdict = failure.verdict();
    assessment.message = fmt::format("{}\n{}", verdict_in_words(failure.verdict()), failure.what());
    fail_every_group(assessment, exercise);
  }
  return assessment;
}

}  // namespace

bool is_untouched(const Entry& entry) {
  if (!entry.sources) return false;
  const std::string starter = read_file(kit_path(entry.exercise.starter()));
  const emulator::Tokens given(starter);
  const emulator::Tokens answer(without_mark(entry.sources->files.at(entry.sources->main)));
  if (answer.size() != given.size()) return false;
  for (int at = 0; at < given.size(); ++at) {
    if (answer[at].text != given[at].text) return false;
  }
  return true;
}

void require_started(const Entry& entry) {
  const std::string file = entry.exercise.file().string();
  if (!entry.sources) throw Failure(verdict::kMissing, "there is no file " + file);
  if (is_untouched(entry)) throw Failure(verdict::kNotStarted, file + " is still the starter");
}

std::optional<std::string> retry_machine_faults(const std::function<void()>& attempt) {
  constexpr int kAttempts = 3;
  for (int tried = 1;; ++tried) {
    try {
      attempt();
      return std::nullopt;
    } catch (const MachineError& fault) {
      if (tried == kAttempts) return fault.what();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(200 * tried));
  }
}

std::vector<Assessment> judge_correctness(const std::vector<Entry>& entries, const Judging& judging,
                                          const std::function<void(const Assessment&)>& on_done) {
  std::vector<Assessment> assessments(entries.size());
  std::mutex telling;
  parallel_for(std::ssize(entries), [&](std::int64_t i) {
    if (const auto fault = retry_machine_faults([&] { assessments[i] = judge_once(entries[i], judging); })) {
      assessments[i] = {.id = entries[i].exercise.id};
      assessments[i].fail(verdict::kMachineFault, "not judged, through a fault of this machine\n" + *fault);
    }
    const std::scoped_lock lock(telling);
    if (on_done) on_done(assessments[i]);
  });
  return assessments;
}

}  // namespace apod
