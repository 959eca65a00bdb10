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

std::mutex quiet_clock;  // threads may draw their inputs and compile side by side, but have quiet turns one at a time

Module module_of(const Exercise& exercise, const Sources& sources, const Judging& judging) {
  return build_module(*exercise.problem, sources, exercise.on_host ? Target::kHost : Target::kGpu, judging.limits);
}

// An exercise's workload, and the calls that time it.
class Series {
 public:
  Series(const Exercise& exercise, std::uint64_t seed)
      : exercise_(exercise), seed_(seed), random_(seed, exercise.workload), trial_(make_workload(exercise, random_)) {}

  Timing time(Session& session, Pace pace) {
    Timing timing{exercise_.workload, trial_->describe(), workload_scale(exercise_), trial_->cost()};
    const auto varied_call = [&](bool check_inputs) {
      trial_->vary(random_);
      return checked_call(session, check_inputs, pace == Pace::kLoop);
    };
    session.go_on_the_clock();
    std::vector<CallReport> calls;
    try {
      const CallReport warm_up = checked_call(session, false, false);
      calls = pace == Pace::kLoop ? calls_of_loop(varied_call(true))
                                  : calls_in_series(varied_call, warm_up.milliseconds, pace);
      timing.transfer_ms = exercise_.on_host ? 0 : warm_up.upload_ms + calls.back().download_ms;
    } catch (const Failure& failure) {
      throw Failure(failure.verdict(),
                    fmt::format("{} while timed on {} (seed {})\n{}{}\nrerun: apod bench {} --seed {}",
                                verdict_in_words(failure.verdict()), timing.description, seed_, failure.what(),
                                quoted_output(session.take_output()), exercise_.id, seed_));
    }
    summarise_calls(calls, timing);
    return timing;
  }

 private:
  CallReport checked_call(Session& session, bool check_inputs, bool looped) {
    CallReport report = session.run(trial_->call(), check_inputs, looped);
    Sample sample(random_, kTimedCheckBudget);
    if (const Mismatch mismatch = trial_->check(sample)) throw Failure(verdict::kWrongAnswer, *mismatch);
    return report;
  }

  const Exercise& exercise_;
  std::uint64_t seed_;
  Random random_;
  std::unique_ptr<Trial> trial_;
};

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
  Series series(exercise, judging.seed);
  const Module module = module_of(exercise, sources, judging);
  std::unique_lock turn(quiet_clock, std::defer_lock);
  std::optional<GpuSlot> slot;
  if (pace != Pace::kBrisk) {
    turn.lock();
  } else if (!exercise.on_host) {
    slot.emplace();
  }
  Session session(module, judging.limits);
  return series.time(session, pace);
}

Timing time_briskly(const Exercise& exercise, Session& session, std::uint64_t seed) {
  return Series(exercise, seed).time(session, Pace::kBrisk);
}

KitRunner::~KitRunner() {
  const std::scoped_lock turn(quiet_clock);  // a runner that ends disturbs the card
  session_.reset();
}

Timing KitRunner::time(const Exercise& exercise, const Sources& sources, const Judging& judging) {
  if (exercise.on_host || card_is_exclusive()) return time_exercise(exercise, sources, judging);
  Series series(exercise, judging.seed);
  const Module module = module_of(exercise, sources, judging);
  Limits limits = judging.limits;
  limits.sandbox.reset();  // which would show it only the first module
  const std::scoped_lock turn(quiet_clock);
  try {
    session_ ? session_->open(module) : static_cast<void>(session_.emplace(module, limits));
    return series.time(*session_, Pace::kQuiet);
  } catch (const std::runtime_error&) {
    session_.reset();
    throw;
  }
}

bool works_off_the_clock(const Timing& timing, const Timing& teaching) {
  constexpr double kSlackMs = 5;
  return timing.overhead_ms > 2 * teaching.overhead_ms + kSlackMs;
}

}  // namespace apod
