/// @file
/// Times a class's passing answers on one card.
#pragma once

#include <span>

#include "grader/assess/judging/baselines.hpp"
#include "grader/teach/classroom/store/records.hpp"

namespace apod {

/// A job, with what it takes to run it.
struct Task {
  const Job* job = nullptr;
  const Exercise* exercise = nullptr;

  /// Reads its files. @throws MachineError if they have gone.
  Entry entry() const;
  /// `usual`, with the job's own seed.
  Judging judging(Judging usual) const;
};

/// Whether it failed by a signal that a machine short of memory, or a scheduler that is ending this task, also sends.
bool was_killed(const Assessment& assessment);

/// A busy machine can only make an answer look slower. So the baselines are timed in quiet, an answer that earns all
/// its speed points beside other work keeps them, and only the rest need a quiet turn of their own.
class Timekeeper {
 public:
  Timekeeper(const Records& records, const Course& course, Judging judging)
      : records_(records), course_(course), judging_(std::move(judging)) {}

  /// Comes first, while this process does nothing else.
  void measure_baselines(std::span<const Task> tasks);

  /// Times an answer briskly in the runner that has checked it. Empty unless nothing could improve on that time.
  std::optional<Speed> screen(const Task& task, Session& session) const;

  /// Times those that are left, while this process does nothing else, or saves why it could not.
  void time_the_rest(std::span<const Task> tasks);

  /// The exercises whose tuned code has yet to be timed on this card, for the overview.
  std::vector<const Exercise*> with_untimed_tuned_code() const;
  /// Beside other work, like screen().
  void time_tuned_code(const Exercise& exercise) const;

  /// For the overview too. Comes last, as it leaves this process on the card.
  void measure_limits() const;

 private:
  std::vector<Task> untimed(std::span<const Task> tasks) const;
  Result time_in_full(const Task& task) const;
  bool run_undisturbed(const std::function<void()>& timings);

  const Records& records_;
  const Course& course_;
  Judging judging_;
  std::vector<const Exercise*> exercises_;
  std::map<std::string, Baselines> baselines_;  // by exercise, of those that could be measured
  std::optional<std::string> obstacle_;         // why this card is of no use for timing
};

}  // namespace apod
