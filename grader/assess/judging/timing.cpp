#include "grader/assess/judging/timing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <mutex>

#include "common/base/clock.hpp"
#include "grader/assess/judging/cases.hpp"
#include "grader/assess/judging/gpu_slot.hpp"
#include "grader/assess/judging/workload.hpp"

namespace apod {
namespace {

constexpr double kTimedCheckBudget = 2e7;
// What evicting the cache and two messages can add on the grader's clock, in the quickest call of a series.
constexpr double kMessagingMs = 1.0;

// Enough calls for a steady median, without spending long on slow ones. `call` is told whether it is the last.
std::vector<CallReport> calls_in_series(const std::function<CallReport(bool)>& call, double slowest_ms, Pace pace) {
  constexpr std::size_t kMost = 41;
  const double series_ms = pace == Pace::kQuiet ? 250 : 0;
  const std::size_t fewest = slowest_ms > 100 ? 3 : 7;
  const auto start = std::chrono::steady_clock::now();
  std::vector<CallReport> calls;
  for (bool last = false; !last;) {
    const std::size_t number = calls.size() + 1;
    last = number >= kMost || (number >= fewest && number % 2 == 1 && milliseconds_since(start) > series_ms);
    calls.push_back(call(last));
  }
  return calls;
}

// The grader saw only the whole loop, so it is no witness to any one call.
std::vector<CallReport> calls_of_loop(const CallReport& loop) {
  std::vector<CallReport> calls;
  for (const double milliseconds : loop.loop_ms) {
    calls.push_back(
        {.milliseconds = milliseconds, .download_ms = loop.download_ms, .scratch_bytes = loop.scratch_bytes});
  }
  return calls;
}

}  // namespace

void summarise_calls(const std::vector<CallReport>& calls, Timing& timing) {
  std::vector<double> times;
  double least_witnessed = INFINITY;
  timing.overhead_ms = INFINITY;
  for (const CallReport& call : calls) {
    times.push_back(call.milliseconds);
    least_witnessed = std::min(least_witnessed, call.witnessed_ms);
    timing.overhead_ms = std::min(timing.overhead_ms, call.round_trip_ms - call.milliseconds);
    timing.scratch_bytes = std::max(timing.scratch_bytes, call.scratch_bytes);
  }
  std::ranges::sort(times);
  timing.calls = static_cast<int>(times.size());
  timing.milliseconds = times[times.size() / 2];
  timing.clock_overruled = timing.milliseconds <= 0 || timing.milliseconds < 0.9 * least_witnessed - kMessagingMs;
  if (timing.clock_overruled) timing.milliseconds = least_witnessed;
  timing.spread = (times[times.size() * 3 / 4] - times[times.size() / 4]) / timing.milliseconds;
}

Timing time_exercise(const Exercise& exercise, const Sources& sources, const Judging& judging, Pace pace) {
  Random random(judging.seed, exercise.workload);
  const std::unique_ptr<Trial> trial = make_workload(exercise, random);
  Timing timing{exercise.workload, trial->describe(), workload_scale(exercise), trial->cost()};
  const Module module =
      build_module(*exercise.problem, sources, exercise.on_host ? Target::kHost : Target::kGpu, judging.limits);
  static std::mutex clock;  // threads may draw their inputs and compile side by side, but are timed one at a time
  const bool shares_card = pace == Pace::kBrisk && !exercise.on_host && !card_is_exclusive();
  std::optional<GpuSlot> slot;
  std::unique_lock whole_turn(clock, std::defer_lock);
  shares_card ? static_cast<void>(slot.emplace()) : whole_turn.lock();
  Session session(module, judging.limits);
  const auto run_call = [&](bool check_inputs, bool looped) {
    const auto turn = shares_card ? std::unique_lock(clock) : std::unique_lock<std::mutex>();
    return session.run(trial->call(), check_inputs, looped);
  };
  const auto checked_call = [&](bool check_inputs, bool looped = false) {
    CallReport report = run_call(check_inputs, looped);
    Sample sample(random, kTimedCheckBudget);
    if (const Mismatch mismatch = trial->check(sample)) throw Failure(verdict::kWrongAnswer, *mismatch);
    return report;
  };
  const auto varied_call = [&](bool check_inputs) {
    trial->vary(random);
    return checked_call(check_inputs, pace == Pace::kLoop);
  };

  std::vector<CallReport> calls;
  try {
    const CallReport warm_up = checked_call(false);
    calls = pace == Pace::kLoop ? calls_of_loop(varied_call(true))
                                : calls_in_series(varied_call, warm_up.milliseconds, pace);
    timing.transfer_ms = exercise.on_host ? 0 : warm_up.upload_ms + calls.back().download_ms;
  } catch (const Failure& failure) {
    throw Failure(failure.verdict(),
                  fmt::format("{} while timed on {} (seed {})\n{}{}\nrerun: apod bench {} --seed {}",
                              verdict_in_words(failure.verdict()), timing.description, judging.seed, failure.what(),
                              quoted_output(session.take_output()), exercise.id, judging.seed));
  }
  summarise_calls(calls, timing);
  return timing;
}

bool works_off_the_clock(const Timing& timing, const Timing& teaching) {
  constexpr double kSlackMs = 5;
  return timing.overhead_ms > 2 * teaching.overhead_ms + kSlackMs;
}

}  // namespace apod
