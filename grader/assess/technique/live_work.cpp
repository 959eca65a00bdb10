#include "grader/assess/technique/live_work.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace apod {
namespace {

// Unrolled code has hundreds of sites, and each costs a run. Those after the busiest few are tried as one.
constexpr std::size_t kSitesTriedAlone = 8;
// One thread's sites would pass for spread if tried with any that are, and few answers come to this question.
constexpr std::size_t kSitesTriedForSpread = 32;
// Threads are disturbed by class, and a class stands in for one thread.
constexpr unsigned kClasses = 64;

// A dead value that is scaled to nothing and added in moves only the last digits.
template <class Real>
bool differ_beyond_rounding(const std::vector<std::byte>& first, const std::vector<std::byte>& second) {
  std::vector<Real> a(first.size() / sizeof(Real));
  std::vector<Real> b(a.size());
  std::memcpy(a.data(), first.data(), first.size());
  std::memcpy(b.data(), second.data(), first.size());
  double typical = 0;
  for (const Real value : a) typical += std::isfinite(value) ? std::abs(value) / static_cast<double>(a.size()) : 0;
  return !std::ranges::equal(a, b, [&](double x, double y) { return x == y || std::abs(x - y) <= 1e-6 * typical; });
}

bool differ(const Buffer& output, const std::vector<std::byte>& first, const std::vector<std::byte>& second) {
  if (first == second) return false;
  if (output.element == Buffer::Element::kFloat) return differ_beyond_rounding<float>(first, second);
  return output.element != Buffer::Element::kDouble || differ_beyond_rounding<double>(first, second);
}

}  // namespace

double count_of(const Counts& counts, const std::string& name) {
  if (name == "load_bytes") {
    return count_of(counts, "global_load_bytes") + count_of(counts, "shared_load_bytes") +
           count_of(counts, "constant_load_bytes");
  }
  const auto found = counts.find(name);
  return found == counts.end() ? 0 : found->second;
}

LiveWork::LiveWork(const Module& module, const Limits& limits, const Trace& trace,
                   std::function<std::unique_ptr<Trial>()> draw)
    : module_(module), limits_(limits), trace_(trace), draw_(std::move(draw)) {}

// A run that goes astray was led there by the changed values, so they matter. Any doubt goes to the submission.
bool LiveWork::changes_outputs(KernelProbe probe) {
  const auto total = [&](const char* name) { return count_of(trace_.totals, name); };
  const double waits = 32 * (total("shuffles") + total("votes") + total("tensor_ops")) +
                       total("barriers") * total("max_block_threads") + total("threads");
  probe.most_accesses = static_cast<std::uint64_t>(4 * (total("accesses") + waits) + 1e6);
  try {
    if (!session_) {
      trial_ = draw_();
      session_.emplace(module_, limits_);
      undisturbed_ = session_->run_probed(trial_->call(), {.most_accesses = probe.most_accesses});
    }
    const std::optional<Session::Outputs> disturbed =
        undisturbed_ ? session_->run_probed(trial_->call(), probe) : std::nullopt;
    if (!disturbed) return true;
    return std::ranges::any_of(*disturbed, [&](const auto& output) {
      return differ(*output.first, undisturbed_->at(output.first), output.second);
    });
  } catch (const Failure&) {
    session_.reset();
    return true;
  }
}

std::vector<const SiteCounts*> LiveWork::sites_by(const std::string& count) const {
  std::vector<const SiteCounts*> sites;
  for (const SiteCounts& site : trace_.sites) {
    if (site.kind != "barrier" && count_of(site.counts, count) > 0) sites.push_back(&site);
  }
  std::ranges::stable_sort(sites, std::greater(),
                           [&](const SiteCounts* site) { return count_of(site->counts, count); });
  return sites;
}

bool LiveWork::is_live(const SiteCounts& site) {
  if (!live_sites_.contains(site.id)) live_sites_[site.id] = changes_outputs({.sites = {site.id}});
  return live_sites_[site.id];
}

double LiveWork::amount(const std::string& count, double enough) {
  const std::vector<const SiteCounts*> sites = sites_by(count);
  if (sites.empty()) return count_of(trace_.totals, count);
  double live = 0;
  double untried = 0;
  KernelProbe rest;
  std::size_t tried = 0;
  for (const SiteCounts* site : sites) {
    const bool is_known = live_sites_.contains(site->id);
    if (is_known || (live < enough && tried++ < kSitesTriedAlone)) {
      if (is_live(*site)) live += count_of(site->counts, count);
    } else {
      rest.sites.push_back(site->id);
      untried += count_of(site->counts, count);
    }
  }
  return live < enough && untried > 0 && changes_outputs(rest) ? live + untried : live;
}

std::optional<SourceLine> LiveWork::dead_line(const std::string& count) const {
  for (const SiteCounts* site : sites_by(count)) {
    const auto known = live_sites_.find(site->id);
    if (known != live_sites_.end() && !known->second) return site->where;
  }
  return std::nullopt;
}

bool LiveWork::depends_on_loads_from(std::vector<std::string> arrays) {
  return changes_outputs({.arrays = std::move(arrays)});
}

// Halves the threads for as long as just one half matters.
std::uint64_t LiveWork::only_class_that_matters(const std::vector<std::uint64_t>& sites) {
  const auto matter = [&](unsigned first, unsigned count) {
    const std::uint64_t mask = ((std::uint64_t{1} << count) - 1) << first;
    return changes_outputs({.sites = sites, .classes = kClasses, .class_mask = mask});
  };
  unsigned first = 0;
  for (unsigned half = kClasses / 2; half > 0; half /= 2) {
    const bool lower = matter(first, half);
    if (lower == matter(first + half, half)) return 0;
    if (!lower) first += half;
  }
  return std::uint64_t{1} << first;
}

double LiveWork::spread_accesses(std::uint64_t lone_classes, double enough) {
  const std::vector<const SiteCounts*> sites = sites_by("accesses");
  double spread = 0;
  for (std::size_t next = 0; next < sites.size() && spread < enough;) {
    const std::size_t end = next < kSitesTriedForSpread ? next + 1 : sites.size();
    KernelProbe others{.classes = kClasses, .class_mask = ~lone_classes};
    double accesses = 0;
    for (; next < end; ++next) {
      others.sites.push_back(sites[next]->id);
      accesses += count_of(sites[next]->counts, "accesses");
    }
    if (!changes_outputs(others)) continue;
    const std::uint64_t lone = only_class_that_matters(others.sites);
    lone_classes |= lone;
    if (lone == 0) spread += accesses;
  }
  return spread;
}

// That load alone proves nothing: a bound that is off by one also matters only to the thread at the edge.
std::optional<SourceLine> LiveWork::load_that_matters_in_one_thread(double fewest_accesses, double enough_spread) {
  const std::vector<const SiteCounts*> sites = sites_by("accesses");
  std::size_t tried = 0;
  const auto busiest = std::ranges::find_if(sites, [&](const SiteCounts* site) {
    return site->kind == "load" && count_of(site->counts, "accesses") >= fewest_accesses &&
           (live_sites_.contains(site->id) || tried++ < kSitesTriedAlone) && is_live(*site);
  });
  if (busiest == sites.end()) return std::nullopt;
  const std::uint64_t lone = only_class_that_matters({(*busiest)->id});
  if (lone == 0 || spread_accesses(lone, enough_spread) >= enough_spread) return std::nullopt;
  return (*busiest)->where;
}

}  // namespace apod
