/// @file
/// Tells the work that a call's outputs depend on, which is *live*, from work that only looks busy. The call is run
/// again with other values coming from some of its instructions: if the outputs stay as they were, those are dead.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "common/problem/problem.hpp"
#include "grader/execute/session/session.hpp"

namespace apod {

/// A count's value, or 0 if nothing of that kind happened. `load_bytes` is those of all kinds of memory together.
double count_of(const Counts& counts, const std::string& name);

class LiveWork {
 public:
  /// `trace` is of the same case, by site. `draw` makes that case afresh. Nothing runs until a question needs it.
  LiveWork(const Module& module, const Limits& limits, const Trace& trace,
           std::function<std::unique_ptr<Trial>()> draw);

  /// How much of a count is live, as far as it takes to reach `enough`. Counts that belong to no load, store, atomic,
  /// shuffle, vote or matrix product are live as a whole.
  double amount(const std::string& count, double enough);

  /// Where the most of that count was found dead, if any was.
  std::optional<SourceLine> dead_line(const std::string& count) const;

  /// Whether the outputs depend on what kernels load from these arrays.
  bool depends_on_loads_from(std::vector<std::string> arrays);

  /// The busiest live load, if it is made that often, and the outputs depend on only one of the threads that make it.
  /// Nothing if `enough_spread` other accesses matter in many threads.
  std::optional<SourceLine> load_that_matters_in_one_thread(double fewest_accesses, double enough_spread);

 private:
  std::vector<const SiteCounts*> sites_by(const std::string& count) const;
  bool is_live(const SiteCounts& site);
  bool changes_outputs(KernelProbe probe);
  /// The mask of the one class of threads in which these live sites matter, or 0 if it takes several.
  std::uint64_t only_class_that_matters(const std::vector<std::uint64_t>& sites);
  /// The accesses of the sites that matter in several classes, and not only in those of the mask, up to `enough`.
  double spread_accesses(std::uint64_t lone_classes, double enough);

  const Module& module_;
  const Limits& limits_;
  const Trace& trace_;
  std::function<std::unique_ptr<Trial>()> draw_;
  std::unique_ptr<Trial> trial_;
  std::optional<Session> session_;
  std::optional<Session::Outputs> undisturbed_;
  std::map<std::uint64_t, bool> live_sites_;
};

}  // namespace apod
