#include "grader/measure/estimate/model/call_time.hpp"

#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"
#include "grader/measure/estimate/model/clocks.hpp"

namespace apod::estimating {
namespace {

using interpreter::Step;

double microseconds(double bytes, double gb_per_s) { return bytes / gb_per_s / 1e3; }

double streaming(double bytes, double dram_bytes, const CardModel& card) {
  return std::max(microseconds(bytes, card.l2_gb_per_s), microseconds(dram_bytes, card.dram_gb_per_s));
}

// CUB's radix sort: one block for a few keys, or else a histogram, a scan, and a fill and a pass for each 8 bits.
Duration sort_duration(const Step& sort, const CardModel& card) {
  constexpr double kBytesSortedByBlock = 256 * 19 * 4;  // as CUB's policy has it
  const double passes = std::ceil(sort.key_bits / 8.0);
  if (sort.bytes <= kBytesSortedByBlock) return {.card = card.queued_us + passes * card.block_sort_pass_us, .calls = 2};
  const double rate = card.sort_share * card.dram_gb_per_s;
  const double histogram = 4 * card.queued_us + microseconds(sort.bytes, rate);
  const double pass = card.sort_pass_us + microseconds(2 * (sort.bytes + sizeof(int) * sort.items), rate);
  return {.card = histogram + passes * pass, .calls = 4 + passes};
}

double allocation_microseconds(const Step& step, const CardModel& card) {
  const double of_block = card.allocation_us + microseconds(step.bytes, card.allocation_gb_per_s);
  switch (step.memory) {
    using enum Step::Memory;
    case kPlain:
      return step.bytes > 0 ? of_block : card.small_allocation_us;
    case kPinned:
      return card.pinning_us + microseconds(step.bytes, card.pinning_gb_per_s);
    case kRegistered:
      return of_block + microseconds(step.bytes, card.registering_gb_per_s);
    case kManaged:
      return 2 * of_block + microseconds(step.bytes, card.managed_gb_per_s);
    case kStream:
      return card.stream_us;
    default:
      return of_block;
  }
}

Duration duration_of(const Step& step, const CardModel& card) {
  switch (step.kind) {
    using enum Step::Kind;
    case kSort:
      return sort_duration(step, card);
    case kScan:
      return {card.queued_us + card.scan_us + microseconds(2 * step.bytes, card.scan_share * card.dram_gb_per_s)};
    case kFill:
      return {card.queued_us + streaming(card.l2_store_cost * step.bytes, step.dram_bytes, card)};
    case kDeviceCopy:
      return {card.queued_us + streaming((1 + card.l2_store_cost) * step.bytes, step.dram_bytes, card)};
    case kUpload:
    case kDownload:
      return {card.queued_us + microseconds(step.bytes, step.memory == Step::Memory::kPinned ? card.pcie_gb_per_s
                                                                                             : card.pageable_gb_per_s)};
    case kAllocation:
      return {.host = allocation_microseconds(step, card), .calls = 0};
    case kHost:
      return {.host = 1e3 * step.host_ms, .calls = 0};
    case kCallback:
      return {2 * card.wait_us + 1e3 * step.host_ms};
    case kGraph:
      return {.calls = 2};
    default:
      return {.calls = 0};
  }
}

// Another stream's kernel can have the places and the parts of the card that this launch leaves idle.
double share_of_card(const Step& launch, const LaunchTime& time, const CardModel& card) {
  const double sms_used = std::min(1.0, launch.blocks / card.sms);
  double share = launch.blocks / launch.resident / card.sms;
  for (std::size_t resource = 0; resource < kNearLatency; ++resource) {
    share = std::max(share, time.busy[resource] / time.cycles * (resource < kL2Cache ? sms_used : 1));
  }
  return std::min(share, 1.0);
}

}  // namespace

CallTime time_call(const interpreter::Recording& recording, const MachineCode& code, const CardModel& card) {
  CallTime call;
  std::vector<Demand> totals;
  for (const interpreter::KernelRecord& record : recording.kernels) {
    if (!code.contains(record.symbol)) throw MachineError("nvcc's cubin has no code for " + record.symbol);
    call.kernels.push_back({.lines = demands_of(count_executions(code.at(record.symbol), record), card)});
    totals.emplace_back();
    for (const auto& [place, demand] : call.kernels.back().lines) totals.back().add(demand, 1 / record.work);
  }

  std::vector<Duration> durations;
  std::vector<double> longest(call.kernels.size());
  double step_count = 0;
  for (const Step& step : recording.steps) {
    Duration duration = duration_of(step, card);
    if (step.kind == Step::Kind::kLaunch) {
      Demand demand;
      demand.add(totals.at(step.kernel), step.work);
      const LaunchTime time = time_launch(step, demand, card);
      duration = {.card = card.queued_us + time.cycles / card.clock_mhz, .share = share_of_card(step, time, card)};
      KernelTime& kernel = call.kernels[step.kernel];
      kernel.launches += step.times;
      kernel.milliseconds += step.times * duration.card / 1e3;
      kernel.all.cycles += step.times * time.cycles;
      kernel.all.slowest_block += step.times * time.slowest_block;
      kernel.all.busy.add(time.busy, step.times);
      if (time.cycles > longest[step.kernel])
        std::tie(kernel.longest, longest[step.kernel]) = std::pair(&step, time.cycles);
    }
    call.kinds[step.kind].count += step.times;
    call.kinds[step.kind].milliseconds += step.times * (duration.card + duration.host) / 1e3;
    durations.push_back(duration);
    step_count += step.times;
  }
  Clocks clocks(card);
  for (const int i : recording.order) clocks.advance(recording.steps.at(i), durations[i]);
  call.milliseconds = clocks.end() / 1e3 * std::max(1.0, step_count / std::max<double>(1, recording.order.size()));
  return call;
}

double transfer_milliseconds(double bytes, const CardModel& card) {
  constexpr double kUsualArrays = 4;
  return (microseconds(bytes, card.pcie_gb_per_s) + kUsualArrays * card.launch_us) / 1e3;
}

}  // namespace apod::estimating
