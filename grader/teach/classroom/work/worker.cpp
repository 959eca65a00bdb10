#include "grader/teach/classroom/work/worker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "common/command/command.hpp"
#include "common/cuda/card.hpp"
#include "grader/execute/modules/confinement.hpp"
#include "grader/teach/classroom/work/card_watch.hpp"
#include "grader/teach/classroom/work/compiler_check.hpp"
#include "grader/teach/classroom/work/timekeeper.hpp"

namespace apod {
namespace {

class Worker {
 public:
  Worker(const Records& records, const Course& course, const WorkOrder& order, std::span<const Job> jobs)
      : records_(records),
        course_(course),
        judging_{.seed = secret_seed(),
                 .gpu = order.gpu,
                 .for_marks = !order.for_viva,
                 .nvcc_without_gpu = !order.for_viva,
                 .limits = course.limits},
        exercises_(course.select()),
        compiled_(jobs.size()) {
    for (const Job& job : jobs) {
      const auto exercise = std::ranges::find(exercises_, job.id, &Exercise::id);
      if (exercise == exercises_.end()) throw InputError(fmt::format("the course no longer has {}", job.id));
      tasks_.push_back({&job, &*exercise});
    }
  }

  void work() {
    if (!is_grading_card(course_, start_result(judging_).card)) {
      std::optional<CardTurn> turn;
      if (judging_.gpu) turn.emplace(CardTurn::Purpose::kChecking);
      return parallel_for(std::ssize(tasks_), [&](std::int64_t i) { judge_one(i, nullptr); });
    }
    Timekeeper timekeeper(records_, course_, judging_);
    timekeeper.measure_baselines(tasks_);
    judge_and_screen(timekeeper);
    timekeeper.time_the_rest(tasks_);
    timekeeper.measure_limits();
  }

 private:
  // Fills the cache of modules. Whatever goes wrong is met again, and reported, when the answer is judged.
  void compile(std::size_t i) {
    const Exercise& exercise = *tasks_[i].exercise;
    for (const Target target : {Target::kHost, Target::kEmulator, Target::kGpu}) {
      if ((target == Target::kHost) != exercise.on_host) continue;
      try {
        build_module(*exercise.problem, *tasks_[i].entry().sources, target, judging_.limits);
      } catch (const std::runtime_error&) {
        return;
      }
    }
  }

  void compile_ahead(const std::stop_token& stop) {
    constexpr int kCoresForTiming = 2;
    if (core_count() <= kCoresForTiming) return;
    give_way();
    const auto compile_one = [&](std::int64_t i) {
      if (!stop.stop_requested()) std::call_once(compiled_[i], [&] { compile(i); });
    };
    parallel_for(std::ssize(tasks_), compile_one, core_count() - kCoresForTiming);
  }

  void judge_one(std::size_t i, const Timekeeper* timekeeper) {
    const Task& task = tasks_[i];
    Judging judging = task.judging(judging_);
    std::optional<Speed> speed;
    if (timekeeper != nullptr)
      judging.after_passing = [&](Session& session) { speed = timekeeper->screen(task, session); };
    Result outcome = start_result(judging);
    const std::optional<Result> known = records_.find(task.job->key);
    if (known && known->assessments[0].verdict != verdict::kMachineFault && known->card == outcome.card) {
      ++judged_;
      return;
    }
    std::call_once(compiled_[i], [] {});  // waits for a compiler that has begun, or else claims the work
    outcome.assessments = judge_correctness({task.entry()}, judging);
    if (was_killed(outcome.assessments[0])) outcome.assessments = judge_correctness({task.entry()}, judging);
    excuse_broken_compiler(*task.exercise, judging, outcome.assessments[0]);
    if (outcome.assessments[0].passed()) outcome.assessments[0].speed = speed;
    records_.save(task.job->key, outcome);
    notice(fmt::format("{} {} of {}: {}, {}", judging.for_marks ? "judged" : "tried", ++judged_, tasks_.size(),
                       task.job->id, verdict_in_words(outcome.assessments[0].verdict)));
  }

  // Threads that judge often wait for the card, and spare cores meanwhile compile later answers.
  void judge_and_screen(const Timekeeper& timekeeper) {
    const std::vector<const Exercise*> tuned = timekeeper.with_untimed_tuned_code();
    const CardTurn turn(CardTurn::Purpose::kTiming);
    const std::jthread ahead([&](const std::stop_token& stop) { compile_ahead(stop); });
    parallel_for(std::ssize(tasks_) + std::ssize(tuned), [&](std::size_t i) {
      i < tuned.size() ? timekeeper.time_tuned_code(*tuned[i]) : judge_one(i - tuned.size(), &timekeeper);
    });
  }

  const Records& records_;
  const Course& course_;
  Judging judging_;
  std::vector<Exercise> exercises_;
  std::vector<Task> tasks_;
  std::vector<std::once_flag> compiled_;
  std::atomic<int> judged_ = 0;
};

}  // namespace

void work_share(const Records& records, const WorkOrder& order, int share, const Course& course) {
  Course isolated = course;
  isolate_or_explain(isolated.limits, {records.out(), order.download}, order.needs_isolation);
  if (order.gpu && !find_card().card) throw MachineError("this node has no GPU to use: " + find_card().why_not);
  const std::size_t first = order.jobs.size() * share / order.shares;
  const auto jobs = std::span(order.jobs).subspan(first, order.jobs.size() * (share + 1) / order.shares - first);
  std::vector<Exercise> exercises = course.select();
  std::erase_if(exercises, [&](const Exercise& one) { return std::ranges::count(jobs, one.id, &Job::id) == 0; });
  if (!order.for_viva) warn_of_broken_compilers(exercises, isolated.limits);
  Worker(records, isolated, order, jobs).work();
}

}  // namespace apod
