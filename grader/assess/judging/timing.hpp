/// @file
/// Times a module on its exercise's workload. Submissions, baselines and benchmarks all go through here.
#pragma once

#include "grader/assess/judging/assessment.hpp"
#include "grader/execute/modules/sources.hpp"
#include "grader/execute/session/session.hpp"

namespace apod {

enum class Pace {
  kQuiet,
  /// Makes the fewest calls, and waits for other threads only during each. It may come out slow.
  kBrisk,
  /// One call repeated back to back, as the card's limits are timed. That spares a short kernel the microseconds of a
  /// process that has just woken. Its inputs do not change, so it is never for marks.
  kLoop,
};

/// One call to warm up, then a series: each with new inputs, a cold cache, and a secret sample of its outputs checked.
/// @throws Failure if any call fails. @throws MachineError
Timing time_exercise(const Exercise& exercise, const Sources& sources, const Judging& judging,
                     Pace pace = Pace::kQuiet);

/// The same at Pace::kBrisk, in a runner that holds the module already.
Timing time_briskly(const Exercise& exercise, Session& session, std::uint64_t seed);

/// Times the kit's own files one after another in one runner, with no sandbox. Use it on one thread.
class KitRunner {
 public:
  KitRunner() = default;
  KitRunner(const KitRunner&) = delete;
  KitRunner& operator=(const KitRunner&) = delete;
  ~KitRunner();

  /// As time_exercise() at Pace::kQuiet.
  Timing time(const Exercise& exercise, const Sources& sources, const Judging& judging);

 private:
  std::optional<Session> session_;
};

/// Whether it took much longer between its timed calls than the teaching solution, which moves the same arrays.
bool works_off_the_clock(const Timing& timing, const Timing& teaching);

/// Fills in a Timing's figures from its calls, holding the runner's clock against the grader's.
void summarise_calls(const std::vector<CallReport>& calls, Timing& timing);

}  // namespace apod
