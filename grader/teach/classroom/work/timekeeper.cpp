#include "grader/teach/classroom/work/timekeeper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <mutex>

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "common/base/text.hpp"
#include "common/command/command.hpp"
#include "grader/assess/judging/speed.hpp"
#include "grader/assess/judging/timing.hpp"
#include "grader/teach/classroom/work/card_watch.hpp"

namespace apod {
namespace {

// Timings are believed only once the card is seen to have stayed quiet, so this many can be lost to an interruption.
constexpr std::size_t kTimingsBetweenLooks = 12;
constexpr int kTimingTries = 3;
constexpr Seconds kPatienceWithCard{120};

// time_exercise lets one thread onto the clock at a time. The others draw their inputs meanwhile.
int quiet_threads() { return std::clamp(core_count() / 4, 1, 2); }

void warn_on_failure(const std::string& what, const std::function<void()>& measure) {
  try {
    measure();
  } catch (const std::runtime_error& error) {  // no mark depends on it
    notice(fmt::format("warning: {} could not be measured: {}", what, error.what()));
  }
}

}  // namespace

Entry Task::entry() const {
  Entry entry{*exercise, gather_sources(job->sources, exercise->file())};
  if (!entry.sources) throw MachineError(job->sources.string() + " has gone");
  return entry;
}

Judging Task::judging(Judging usual) const {
  usual.seed = job->seed;
  return usual;
}

bool was_killed(const Assessment& assessment) {
  constexpr std::array kWords = {"signal 9 ", "signal 15 ", "signal terminated program"};
  return std::ranges::any_of(kWords,
                             [&](const char* words) { return assessment.message.find(words) != std::string::npos; });
}

bool Timekeeper::run_undisturbed(const std::function<void()>& timings) {
  const CardTurn turn(CardTurn::Purpose::kTiming);
  for (int tried = 1; !obstacle_; ++tried) {
    const CardWatch watch(kPatienceWithCard);
    if ((obstacle_ = watch.obstacle())) break;
    if (watch.shared()) notice("timing beside an idle program on the card");
    timings();
    if (!watch.disturbed()) return true;
    notice("another program used the card meanwhile: those timings are dropped");
    if (tried == kTimingTries) obstacle_ = "other programs keep using the card";
  }
  return false;
}

void Timekeeper::measure_baselines(std::span<const Task> tasks) {
  std::vector<Exercise> timed;
  for (const Task& task : tasks) {
    if (task.exercise->speed_points == 0 || std::ranges::count(exercises_, task.exercise) > 0) continue;
    exercises_.push_back(task.exercise);
    timed.push_back(*task.exercise);
  }
  if (timed.empty()) return;
  notice("timing the baselines of " + counted(std::ssize(timed), "exercise"));

  // The CPU references take a core or two, so they are timed meanwhile, and their exercises come last.
  const auto follows_cpu = [](const Exercise* exercise) { return exercise->previous == "reference"; };
  std::vector<Exercise> on_card_alone = timed;
  for (Exercise& exercise : on_card_alone) {
    if (follows_cpu(&exercise)) exercise.previous.clear();
  }
  Baselines(judging_).prepare(on_card_alone);
  const std::shared_future references =
      std::async(std::launch::async, [&] { Baselines(judging_).prepare(timed); }).share();
  std::ranges::stable_sort(exercises_, {}, follows_cpu);

  std::mutex saving;
  const auto measure = [&](const Exercise& exercise, KitRunner& runner) {
    Baselines own(judging_);
    const auto fault = retry_machine_faults([&] {
      own.kit_timing(exercise, exercise.solution(), &runner);
      if (follows_cpu(&exercise)) references.wait();
      own.previous_milliseconds(exercise, &runner);
    });
    const std::scoped_lock lock(saving);
    if (!fault) baselines_.emplace(exercise.id, own);
  };
  run_undisturbed([&] {
    baselines_.clear();
    std::atomic<std::size_t> next = 0;
    parallel_for(quiet_threads(), [&](std::int64_t /*thread*/) {
      KitRunner runner;
      for (std::size_t i = next++; i < exercises_.size(); i = next++) measure(*exercises_[i], runner);
    });
  });
}

std::vector<Task> Timekeeper::untimed(std::span<const Task> tasks) const {
  std::vector<Task> due;
  std::ranges::copy_if(tasks, std::back_inserter(due), [&](const Task& task) {
    const std::optional<Result> known = records_.find(task.job->key);
    return known && known->assessments[0].passed() && !is_settled(known, *task.exercise, course_);
  });
  return due;
}

std::optional<Speed> Timekeeper::screen(const Task& task, Session& session) const {
  const Exercise& exercise = *task.exercise;
  if (obstacle_ || !baselines_.contains(exercise.id)) return std::nullopt;
  Baselines known = baselines_.at(exercise.id);
  const std::optional<Timing> teaching = known.kit_timing(exercise, exercise.solution());
  if (!teaching) return std::nullopt;
  Speed speed{.teaching_ms = teaching->milliseconds, .previous_ms = known.previous_milliseconds(exercise)};
  try {
    speed.timing = time_briskly(exercise, session, task.job->seed);
  } catch (const std::runtime_error&) {
    return std::nullopt;  // its quiet turn shows whose fault that was
  }
  const bool doubtful = speed.timing->clock_overruled || works_off_the_clock(*speed.timing, *teaching);
  if (doubtful || speed_share(speed.timing->milliseconds, speed.teaching_ms, speed.previous_ms) < 1)
    return std::nullopt;
  return speed;
}

Result Timekeeper::time_in_full(const Task& task) const {
  const auto known = baselines_.find(task.exercise->id);
  Baselines own = known != baselines_.end() ? known->second : Baselines(judging_);
  Result outcome = records_.find(task.job->key).value();
  judge_speed(course_, {task.entry()}, task.judging(judging_), own, outcome.assessments);
  return outcome;
}

void Timekeeper::time_the_rest(std::span<const Task> tasks) {
  const std::vector<Task> due = untimed(tasks);
  for (std::size_t first = 0; first < due.size(); first += kTimingsBetweenLooks) {
    const std::span<const Task> some =
        std::span(due).subspan(first, std::min(kTimingsBetweenLooks, due.size() - first));
    std::vector<Result> outcomes(some.size());
    const auto time_one = [&](std::int64_t i) {
      outcomes[i] = time_in_full(some[i]);
      if (was_killed(outcomes[i].assessments[0])) outcomes[i] = time_in_full(some[i]);
    };
    const bool believed = run_undisturbed([&] { parallel_for(std::ssize(some), time_one, quiet_threads()); });
    for (std::size_t i = 0; i < some.size(); ++i) {
      if (!believed) {
        outcomes[i] = records_.find(some[i].job->key).value();
        outcomes[i].assessments[0].speed_note = *obstacle_;
      }
      records_.save(some[i].job->key, outcomes[i]);
    }
    if (believed) notice(fmt::format("timed in quiet: {} of {}", first + some.size(), due.size()));
  }
  if (obstacle_ && !due.empty()) notice("warning: speed was not measured in full: " + *obstacle_);
}

std::vector<const Exercise*> Timekeeper::with_untimed_tuned_code() const {
  const std::string card = start_result(judging_).card;
  std::vector<const Exercise*> due;
  std::ranges::copy_if(exercises_, std::back_inserter(due), [&](const Exercise* exercise) {
    return !obstacle_ && kit_sources(exercise->tuned_solution()) && !records_.tuned_milliseconds(card, *exercise);
  });
  return due;
}

void Timekeeper::time_tuned_code(const Exercise& exercise) const {
  warn_on_failure("the tuned " + exercise.id, [&] {
    const Timing timing =
        time_exercise(exercise, kit_sources(exercise.tuned_solution()).value(), judging_, Pace::kBrisk);
    records_.save_tuned_milliseconds(start_result(judging_).card, exercise, timing.milliseconds);
  });
}

void Timekeeper::measure_limits() const {
  const std::string card = start_result(judging_).card;
  if (obstacle_ || exercises_.empty() || records_.card_limits(card)) return;
  const CardTurn turn(CardTurn::Purpose::kTiming);
  warn_on_failure("the card's limits", [&] { records_.save(card, measure_card_limits()); });
}

}  // namespace apod
