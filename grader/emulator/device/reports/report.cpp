#include "grader/emulator/device/reports/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "grader/emulator/device/helpers/helpers.hpp"
#include "grader/emulator/device/observers/observer.hpp"

namespace apod::emulator {
namespace {

// Past these, a fault is only an echo of the first ones, and each costs a look-up.
constexpr std::size_t kMostFindings = 8;
constexpr std::size_t kMostPlaces = 16;
constexpr std::size_t kMostLaunches = 10'000;

// The count that tells what a site is.
constexpr std::pair<const char*, const char*> kSiteKinds[] = {
    {"tensor_ops", "mma"},           {"shuffles", "shuffle"},         {"votes", "vote"},
    {"barriers", "barrier"},         {"global_atomics", "atomic"},    {"shared_atomics", "atomic"},
    {"global_store_bytes", "store"}, {"shared_store_bytes", "store"}, {"global_load_bytes", "load"},
    {"shared_load_bytes", "load"},   {"constant_load_bytes", "load"}};

// These are in the totals even when nothing was counted, so that a rule can tell zero from a misspelt name.
constexpr const char* kStandardCounts[] = {"launches",
                                           "blocks",
                                           "threads",
                                           "barriers",
                                           "shuffles",
                                           "votes",
                                           "tensor_ops",
                                           "tensor_flops",
                                           "global_load_bytes",
                                           "global_store_bytes",
                                           "global_atomics",
                                           "global_float_atomics",
                                           "global_requests",
                                           "global_sectors",
                                           "global_load_requests",
                                           "global_load_sectors",
                                           "global_store_requests",
                                           "global_store_sectors",
                                           "shared_load_bytes",
                                           "shared_store_bytes",
                                           "shared_atomics",
                                           "shared_requests",
                                           "bank_conflicts",
                                           "exchanged_bytes",
                                           "own_shuffles",
                                           "library_store_bytes",
                                           "constant_load_bytes",
                                           "max_thread_load_bytes",
                                           "max_warp_load_bytes",
                                           "max_block_load_bytes",
                                           "max_block_threads",
                                           "host_to_device_bytes",
                                           "device_to_host_bytes",
                                           "device_to_device_bytes",
                                           "overlapped_copy_bytes",
                                           "allocations",
                                           "synchronizations",
                                           "accesses",
                                           "host_accesses"};

}  // namespace

bool Report::is_news(const std::string& kind, CodeAddress place, CodeAddress other) {
  return seen_.size() < kMostPlaces && seen_.emplace(kind, std::min(place, other), std::max(place, other)).second;
}

void Report::add(const Fault& fault) {
  leave_if_helper();
  if (trace_.is_cut_short) return;
  lines_.note_callers(fault.place, true);
  const SourceLine where = lines_.find(fault.place);
  std::size_t of_kind = 0;
  for (const Finding& old : trace_.findings) {
    if (old.kind != fault.kind) continue;
    if (++of_kind == kMostFindings || (old.where.file == where.file && old.where.line == where.line)) return;
  }
  trace_.findings.push_back({fault.kind, where, fault.message});
  if (observer != nullptr) observer->note_finding(trace_.findings.back(), fault.spots);
}

std::string Report::line_name(CodeAddress place, CodeAddress home) {
  lines_.prefetch({place, home});
  const SourceLine where = lines_.find(place);
  if (where.line == 0) return "a line of a library";
  if (where.file == lines_.find(home).file) return fmt::format("line {}", where.line);
  return fmt::format("line {} of {}", where.line, where.file);
}

CodeAddress Report::own_caller(CodeAddress place) {
  lines_.note_callers(place, true);
  return place;
}

void Report::place_strays(CodeAddress launch) {
  for (Finding& finding : trace_.findings) {
    if (finding.where.line == 0) finding.where = lines_.find(own_caller(launch));
  }
}

void Report::count_share(CodeAddress place, const std::string& name, double amount) {
  if (tape != nullptr) tape->emplace_back([=, this] { count_share(place, name, amount); });
  trace_.totals[name] += amount;
  if (is_detailed) shares_[place][name] += amount;
}

void Report::add_launch(LaunchCounts launch, CodeAddress place) {
  if (trace_.launches.size() == kMostLaunches) return;
  lines_.note_callers(place);
  launch_places_.push_back(place);
  trace_.launches.push_back(std::move(launch));
}

void Report::add_sites() {
  for (const auto& [place, counts] : counts_) {
    const auto kind = std::ranges::find_if(kSiteKinds, [&](const auto& row) { return counts.contains(row.first); });
    if (kind == std::end(kSiteKinds)) continue;
    SiteCounts& site =
        trace_.sites.emplace_back(SiteCounts{place - module_base(place), kind->second, lines_.find(place), counts});
    site.counts.merge(shares_[place]);
  }
  for (std::size_t at = 0; at < launch_places_.size(); ++at)
    trace_.launches[at].where = lines_.find(launch_places_[at]);
}

void Report::count(CodeAddress place, const std::string& name, double amount) {
  if (tape != nullptr) tape->emplace_back([=, this] { count(place, name, amount); });
  trace_.totals[name] += amount;
  if (place != 0) counts_[place][name] += amount;
}

void Report::raise(const std::string& name, double value) {
  double& total = trace_.totals[name];
  total = std::max(total, value);
}

Trace Report::take() {
  if (observer != nullptr) observer->end_call();
  std::vector<CodeAddress> places;
  places.reserve(counts_.size());
  for (const auto& [place, counts] : counts_) places.push_back(place);
  lines_.prefetch(places);

  std::map<std::pair<std::string, int>, Counts> by_line;
  for (const auto& [place, counts] : counts_) {
    const SourceLine where = lines_.find(place);
    for (const auto& [name, amount] : counts) by_line[{where.file, where.line}][name] += amount;
  }
  for (auto& [where, counts] : by_line) trace_.lines.push_back({{where.first, where.second}, std::move(counts)});
  for (const char* name : kStandardCounts) trace_.totals.try_emplace(name, 0);
  if (is_detailed) add_sites();

  counts_.clear();
  shares_.clear();
  launch_places_.clear();
  lines_.forget_places();
  seen_.clear();
  return std::exchange(trace_, {});
}

}  // namespace apod::emulator
