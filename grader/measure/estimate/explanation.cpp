#include "grader/measure/estimate/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "common/base/text.hpp"
#include "common/text/table.hpp"
#include "grader/assess/judging/interpreting.hpp"
#include "grader/measure/history/figures.hpp"
#include "grader/measure/profile/timeline.hpp"

namespace apod::estimating {
namespace {

using interpreter::Recording;
using interpreter::Step;

constexpr double kBusy = 0.6;  // as in a profile's verdict

constexpr Limit kLimits[kResourceCount] = {{"compute", "issuing instructions"},
                                           {"compute", "the integer units"},
                                           {"compute", "the single-precision units"},
                                           {"compute", "the double-precision units"},
                                           {"compute", "special functions and conversions"},
                                           {"compute", "the Tensor Cores"},
                                           {"memory", "shared memory"},
                                           {"memory", "the L1 cache"},
                                           {"memory", "the SM's link to the L2 cache"},
                                           {"memory", "the L2 cache's bandwidth"},
                                           {"memory", "the L2 cache's atomic units"},
                                           {"memory", "DRAM bandwidth"},
                                           {"memory", "atomics that queue for the same addresses"},
                                           {"latency", "starting blocks"},
                                           {"latency", "each warp's wait for its own results"},
                                           {"latency", "the latency of global memory"}};

std::string share_text(double share) { return history::percent(std::min(share, 1.0)).text; }

// How much of the kernel's time each resource is busy. The L1 cache and shared memory are one, named by the busier.
Demand shares_of(const KernelTime& kernel) {
  Demand shares;
  shares.add(kernel.all.busy, 1 / kernel.all.cycles);
  const bool is_shared = shares[kSharedMemory] > shares[kL1Cache];
  shares[is_shared ? kSharedMemory : kL1Cache] += std::exchange(shares[is_shared ? kL1Cache : kSharedMemory], 0);
  return shares;
}

std::size_t busiest(const Demand& shares) {
  return std::max_element(shares.begin(), shares.begin() + kNearLatency) - shares.begin();
}

std::size_t limiting(const Demand& shares) {
  if (shares[busiest(shares)] >= kBusy) return busiest(shares);
  return shares[kFarLatency] > shares[kNearLatency] ? kFarLatency : kNearLatency;
}

// A line's part in each resource counts by how near that is to being the limit.
void add_lines(const Recording& recording, const CallTime& time, const Sources& sources, Estimate& estimate) {
  std::map<Place, Demand> costs;
  for (std::size_t i = 0; i < recording.kernels.size(); ++i) {
    const KernelTime& kernel = time.kernels[i];
    const Demand shares = shares_of(kernel);
    const bool is_waiting = limiting(shares) >= kNearLatency;
    Demand weights;
    Demand all;
    for (const auto& [place, demand] : kernel.lines) all.add(demand);
    const auto shown_by = [](std::size_t resource) {
      return resource == kDram ? kL2Cache : resource == kHottestLine ? kAtomicUnits : resource;
    };
    for (std::size_t resource = 0; resource < kResourceCount; ++resource) {
      if ((resource >= kNearLatency) == is_waiting && all[shown_by(resource)] > 0)
        weights[resource] = std::pow(shares[resource], is_waiting ? 1 : 4);
    }
    const double whole = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (const auto& [place, demand] : kernel.lines) {
      for (std::size_t resource = 0; resource < kResourceCount; ++resource) {
        if (weights[resource] == 0) continue;
        costs[place][resource] +=
            kernel.milliseconds * weights[resource] / whole * demand[shown_by(resource)] / all[shown_by(resource)];
      }
    }
  }
  const std::vector<std::string> files = own_files(sources);
  for (const auto& [place, cost] : costs) {
    if (place.first < 0 || place.first >= std::ssize(files)) continue;
    add_line(sources,
             {files[place.first], place.second, "", std::accumulate(cost.begin(), cost.end(), 0.0) / time.milliseconds,
              kLimits[std::ranges::max_element(cost) - cost.begin()].name},
             estimate);
  }
}

history::KernelUse use_of(const interpreter::KernelRecord& record, const KernelTime& kernel, const CardModel& card) {
  const Step& launch = *kernel.longest;
  return {.name = printable(profiling::short_kernel_name(record.symbol)),
          .launches = static_cast<int>(kernel.launches),
          .milliseconds = kernel.milliseconds,
          .blocks = static_cast<std::int64_t>(launch.blocks),
          .threads = launch.threads,
          .registers = record.registers,
          .shared_bytes = launch.shared_bytes,
          .occupancy = launch.resident * std::ceil(launch.threads / 32.0) * 32 / card.threads,
          .limited_by = printable(launch.limited_by),
          .waves = launch.blocks / launch.resident / card.sms};
}

// What the counts show of one kernel, where it is out of the ordinary.
void add_counts(const interpreter::KernelRecord& record, std::vector<std::string>& evidence) {
  interpreter::Site all;
  std::map<interpreter::Space, interpreter::Traffic> traffic;
  for (const interpreter::Site& site : record.sites) {
    all.executions += site.executions;
    all.lanes += site.lanes;
    all.divergent += site.divergent;
    traffic[site.space].add(site.traffic, site.operation == interpreter::Operation::kAtomic ? 0 : 1);
  }
  if (const double lanes = all.lanes / all.executions; lanes < 28) {
    evidence.push_back(
        fmt::format("{:.0f} of a warp's 32 lanes are idle on average, and its warps meet {} divergent branches",
                    32 - lanes, three_digits(all.divergent)));
  }
  if (const auto& global = traffic[interpreter::Space::kGlobal]; global.bytes < 16 * global.sectors) {
    evidence.push_back(fmt::format("a request to global memory touches {:.1f} sectors, and uses {} of their bytes",
                                   global.sectors / global.requests, share_text(global.bytes / 32 / global.sectors)));
  }
  if (const auto& shared = traffic[interpreter::Space::kShared];
      shared.passes > 1.3 * std::max(shared.requests, shared.bytes / 128)) {
    evidence.push_back(fmt::format("bank conflicts make a request to shared memory take {:.1f} passes",
                                   shared.passes / shared.requests));
  }
  if (const auto& local = traffic[interpreter::Space::kLocal]; local.bytes > 0) {
    evidence.push_back(
        fmt::format("its threads move {} MB to and from arrays in local memory", three_digits(local.bytes / 1e6)));
  }
}

Limit explain_kernel(const interpreter::KernelRecord& record, const KernelTime& kernel, const CardModel& card,
                     Estimate& estimate) {
  const history::KernelUse use = use_of(record, kernel, card);
  const Demand shares = shares_of(kernel);
  estimate.evidence.push_back(fmt::format("{} takes {} of the time. Its busiest resource is {}, at {}", use.name,
                                          share_text(kernel.milliseconds / estimate.timing.milliseconds),
                                          kLimits[busiest(shares)].name, share_text(shares[busiest(shares)])));
  if (limiting(shares) >= kNearLatency) {
    estimate.evidence.push_back(fmt::format("its {} of {} fill {} of the card, too little to hide its latencies",
                                            counted(use.blocks, "block"), counted(use.threads, "thread"),
                                            share_text(use.reachable_occupancy())));
  }
  if (const double waves = use.waves; waves > 1 && waves / std::ceil(waves) < 0.75) {
    estimate.evidence.push_back(
        fmt::format("it runs in {:.2f} waves, so the last leaves much of the card idle", waves));
  }
  add_counts(record, estimate.evidence);
  const Step& launch = *kernel.longest;
  if (launch.longest_path > 3 * launch.path && kernel.all.slowest_block > kBusy * kernel.all.cycles) {
    estimate.evidence.push_back(fmt::format("its slowest block runs {} times as long as the mean one",
                                            three_digits(launch.longest_path / launch.path)));
    return {"latency", "its slowest block"};
  }
  return kLimits[limiting(shares)];
}

// Returns what bounds the call if the longest of these steps does.
std::pair<double, Limit> add_other_steps(const CallTime& time, Estimate& estimate) {
  using enum Step::Kind;
  struct Group {
    std::vector<Step::Kind> kinds;
    Limit limit;
  };
  static const Group kGroups[] = {{{kSort, kScan}, {"memory", "sorts and scans"}},
                                  {{kFill, kDeviceCopy}, {"memory", "device copies and fills"}},
                                  {{kUpload, kDownload}, {"transfer", "transfers"}},
                                  {{kAllocation}, {"latency", "allocating memory"}},
                                  {{kHost, kCallback}, {"latency", "host code"}}};
  std::pair<double, Limit> longest{0, {}};
  const auto add = [&](history::StepTime step, Limit limit) {
    if (step.milliseconds > longest.first) longest = {step.milliseconds, limit};
    if (step.milliseconds > 0) estimate.steps.push_back(std::move(step));
  };
  for (const auto& [kinds, limit] : kGroups) {
    history::StepTime step{limit.name};
    for (const auto& [kind, taken] : time.kinds) {
      if (std::ranges::count(kinds, kind) == 0) continue;
      step.calls += static_cast<int>(taken.count);
      step.milliseconds += taken.milliseconds;
    }
    if (kinds[0] <= kUpload) (kinds[0] == kUpload ? step.transfer_ms : step.kernel_ms) = step.milliseconds;
    add(step, limit);
  }
  add({"launching", 0, time.milliseconds - history::Profile{.steps = estimate.steps}.total_ms()},
      {"latency", "launching"});
  return longest;
}

}  // namespace

void add_line(const Sources& sources, CostlyLine line, Estimate& estimate) {
  constexpr std::size_t kLinesShown = 3;
  const auto file = sources.files.find(line.file);
  if (file == sources.files.end() || line.share <= 0) return;
  const std::vector<std::string_view> texts = lines_of(file->second);
  if (line.line < 1 || line.line > std::ssize(texts)) return;
  line.text = printable(trimmed(texts[line.line - 1]));
  line.file = printable(line.file);
  estimate.lines.insert(std::ranges::upper_bound(estimate.lines, line.share, std::greater(), &CostlyLine::share), line);
  if (estimate.lines.size() > kLinesShown) estimate.lines.pop_back();
}

void explain(const Recording& recording, const CallTime& time, const Sources& sources, const CardModel& card,
             Estimate& estimate) {
  double in_kernels = 0;
  for (std::size_t i = 0; i < time.kernels.size(); ++i) {
    estimate.kernels.push_back(use_of(recording.kernels[i], time.kernels[i], card));
    in_kernels += time.kernels[i].milliseconds;
  }
  std::ranges::stable_sort(estimate.kernels, std::greater(), &history::KernelUse::milliseconds);
  for (const history::KernelUse& kernel : estimate.kernels) {
    estimate.steps.push_back({kernel.name, kernel.launches, kernel.milliseconds, kernel.milliseconds});
  }
  auto [other_ms, limit] = add_other_steps(time, estimate);
  if (other_ms > in_kernels) {
    estimate.evidence.push_back(
        fmt::format("{} of the time goes to {}", share_text(other_ms / time.milliseconds), limit.name));
  }
  if (!time.kernels.empty()) {
    const auto longest = std::ranges::max_element(time.kernels, {}, &KernelTime::milliseconds);
    const Limit of_kernel = explain_kernel(recording.kernels[longest - time.kernels.begin()], *longest, card, estimate);
    if (other_ms <= in_kernels) limit = of_kernel;
  }
  estimate.bound = limit.bound;
  estimate.limit = limit.name;
  add_lines(recording, time, sources, estimate);

  const auto doubt = [&](bool holds, const char* words) {
    if (holds) estimate.doubts.emplace_back(words);
  };
  doubt(recording.cut_short,
        "a loop was stopped before its end, whose length could not be worked out, so the true time is longer");
  doubt(recording.guessed_data, "some work was too long to run whole, so what follows it ran on made-up values");
  doubt(recording.strayed && !recording.guessed_data,
        "a kernel follows a pointer to memory that is not there: run `apod check`");
  doubt(time.kinds.contains(Step::Kind::kHost) || time.kinds.contains(Step::Kind::kCallback),
        "its host code was timed on this machine's CPU");
}

}  // namespace apod::estimating
