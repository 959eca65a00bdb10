/// @file
/// The times that a submission is held against.
#pragma once

#include <map>

#include "grader/assess/course/release.hpp"
#include "grader/assess/judging/assessment.hpp"
#include "grader/assess/judging/timing.hpp"

namespace apod {

/// The milliseconds of the CPU reference on an exercise's workload. It is timed once a machine, and kept in the cache.
double reference_milliseconds(const Exercise& exercise);

/// Fills that cache for several. They can take seconds each, so a few run side by side: call it before kernels are
/// timed.
void time_references(const std::vector<const Exercise*>& exercises);

/// The baseline that a handout carries for the exercise on this machine's card, or null.
const CarriedBaseline* carried_baseline(const Exercise& exercise);

/// Times the kit's solutions when first asked, so that one run measures each once.
class Baselines {
 public:
  /// What stands in for the card's clock.
  using Timer = std::function<Timing(const Exercise&, const Sources&)>;

  explicit Baselines(Judging judging, Timer timer = {}) : judging_(std::move(judging)), timer_(std::move(timer)) {}

  /// A file of the kit on the exercise's workload. Empty in a kit that leaves it out. With no `runner`, one is started
  /// for it.
  /// @throws MachineError if it fails, since the kit's solutions do not.
  std::optional<Timing> kit_timing(const Exercise& exercise, const std::filesystem::path& file,
                                   KitRunner* runner = nullptr);

  /// The solution of the step before, on this exercise's workload.
  std::optional<double> previous_milliseconds(const Exercise& exercise, KitRunner* runner = nullptr);

  /// Builds and measures what the exercises will need and the GPU is not needed for, side by side.
  void prepare(const std::vector<Exercise>& exercises) const;

 private:
  Judging judging_;
  Timer timer_;
  std::map<std::string, Timing> timings_;
};

}  // namespace apod
