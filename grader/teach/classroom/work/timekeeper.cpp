#include "grader/teach/classroom/work/timekeeper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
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
int brisk_threads() { return std::clamp(core_count() / 2, 1, 10); }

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
  const auto measure = [&](std::int64_t i) {
    const Exercise& exercise = *exercises_[i];
    Baselines own(judging_);
    const auto fault = retry_machine_faults([&] {
      own.kit_timing(exercise, exercise.solution());
      if (follows_cpu(&exercise)) references.wait();
      own.previous_milliseconds(exercise);
    });
    const std::scoped_lock lock(saving);
    if (!fault) baselines_.emplace(exercise.id, own);
  };
  run_undisturbed([&] {
    baselines_.clear();
    parallel_for(std::ssize(exercises_), measure, quiet_threads());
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

void Timekeeper::screen_one(const Task& task) const {
  const Exercise& exercise = *task.exercise;
  if (!baselines_.contains(exercise.id)) return;
  Baselines known = baselines_.at(exercise.id);
  const std::optional<Timing> teaching = known.kit_timing(exercise, exercise.solution());
  if (!teaching) return;
  Speed speed{.teaching_ms = teaching->milliseconds, .previous_ms = known.previous_milliseconds(exercise)};
  try {
    speed.timing = time_exercise(exercise, *task.entry().sources, task.judging(judging_), Pace::kBrisk);
  } catch (const std::runtime_error&) {
    return;  // its quiet turn shows whose fault that was
  }
  const bool doubtful = speed.timing->clock_overruled || works_off_the_clock(*speed.timing, *teaching);
  if (doubtful || speed_share(speed.timing->milliseconds, speed.teaching_ms, speed.previous_ms) < 1) return;
  Result outcome = records_.find(task.job->key).value();
  outcome.assessments[0].speed = speed;
  outcome.assessments[0].speed_note.clear();
  records_.save(task.job->key, outcome);
}

void Timekeeper::screen(std::span<const Task> tasks) const {
  const std::vector<Task> due = untimed(tasks);
  if (obstacle_ || due.empty()) return;
  const CardTurn turn(CardTurn::Purpose::kTiming);
  parallel_for(std::ssize(due), [&](std::int64_t i) { screen_one(due[i]); }, brisk_threads());
  notice(fmt::format("timed {}, of which {} will be timed again in quiet", due.size(), untimed(due).size()));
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

void Timekeeper::measure_for_overview() const {
  if (obstacle_ || exercises_.empty()) return;
  const std::string card = start_result(judging_).card;
  const CardTurn turn(CardTurn::Purpose::kTiming);
  const auto warn_on_failure = [](const std::string& what, const std::function<void()>& measure) {
    try {
      measure();
    } catch (const std::runtime_error& error) {  // no mark depends on it
      notice(fmt::format("warning: {} could not be measured: {}", what, error.what()));
    }
  };
  const auto time_tuned = [&](std::int64_t i) {
    const Exercise& exercise = *exercises_[i];
    const std::optional<Sources> tuned = kit_sources(exercise.tuned_solution());
    if (!tuned || records_.tuned_milliseconds(card, exercise)) return;
    warn_on_failure("the tuned " + exercise.id, [&] {
      records_.save_tuned_milliseconds(card, exercise,
                                       time_exercise(exercise, *tuned, judging_, Pace::kBrisk).milliseconds);
    });
  };
  parallel_for(std::ssize(exercises_), time_tuned, core_count());  // each has first to be compiled
  if (!records_.card_limits(card))
    warn_on_failure("the card's limits", [&] { records_.save(card, measure_card_limits()); });
}

}  // namespace apod
