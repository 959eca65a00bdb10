#include "grader/measure/estimate/model/launch_time.hpp"

#include <algorithm>
#include <cmath>

namespace apod::estimating {
namespace {

constexpr double kSchedulers = 4;

// Blocks that are on the card together, and all alike.
struct Wave {
  Demand block;
  double warps = 0;    // of a block
  double working = 0;  // how many of them work at a time, given that the others wait at a barrier or have left
  double on_sm = 0;    // blocks on the fullest
  double on_card = 0;

  // How many warps share one of that resource.
  double customers(std::size_t resource) const {
    if (resource >= kL2Cache) return on_card * working;
    if (resource >= kSharedMemory) return on_sm * working;
    return std::max(1.0, std::ceil(on_sm * warps / kSchedulers) * working / warps);
  }

  double service(std::size_t resource) const {
    return (resource == kL1Cache ? block[kL1Cache] + block[kSharedMemory] : block[resource]) / working;
  }
};

// The cycles for which a warp stays, if the wave takes that many.
double stay_of_warp(const Wave& wave, double cycles, const CardModel& card) {
  const auto queue_at = [&](std::size_t resource) {
    const double others = (wave.customers(resource) - 1) * wave.service(resource) / cycles;
    return others / (1 - others);
  };
  // Far memory is many servers, so a warp's queues there show as a longer latency.
  const double slowing = 1 + card.dram_queueing * std::max(queue_at(kDram), queue_at(kL2Cache));
  double stay = card.block_cycles + wave.service(kNearLatency) + wave.service(kFarLatency) * slowing;
  for (std::size_t resource = 0; resource < kNearLatency; ++resource) {
    if (resource != kSharedMemory) stay += wave.service(resource) * queue_at(resource);
  }
  return stay;
}

double cycles_of(const Wave& wave, const CardModel& card) {
  double low = 1;
  for (std::size_t resource = 0; resource < kNearLatency; ++resource) {
    low = std::max(low, wave.customers(resource) * wave.service(resource));
  }
  double high = std::max(low, stay_of_warp(wave, low, card));
  while (high > 1.001 * low) {
    const double middle = std::sqrt(low * high);
    (stay_of_warp(wave, middle, card) > middle ? low : high) = middle;
  }
  return high;
}

}  // namespace

LaunchTime time_launch(const interpreter::Step& launch, Demand demand, const CardModel& card) {
  const double cycles_a_nanosecond = card.clock_mhz / 1e3;
  demand[kDram] = launch.dram_bytes / card.dram_gb_per_s * cycles_a_nanosecond;
  // The slice with the longest queue also gets its share of all other atomics.
  demand[kHottestLine] = launch.hottest_ns * cycles_a_nanosecond + demand[kAtomicUnits];
  demand[kBlockScheduler] = launch.blocks * card.block_ns * cycles_a_nanosecond;
  const double warps = std::ceil(launch.threads / 32.0);
  const auto wave_of = [&](double work, double path, double blocks) {
    Wave wave{.warps = warps,
              .working = std::clamp(work / path, 1.0, warps),
              .on_sm = std::ceil(blocks / card.sms),
              .on_card = blocks};
    wave.block.add(demand, work / launch.work);
    return wave;
  };

  LaunchTime time;
  const double room = launch.resident * card.sms;
  const double full_waves = std::floor(launch.blocks / room);
  for (const auto& [count, blocks] : {std::pair{full_waves, room}, {1.0, launch.blocks - full_waves * room}}) {
    if (count == 0 || blocks <= 0) continue;
    const Wave wave = wave_of(launch.work / launch.blocks, launch.path, blocks);
    time.cycles += count * cycles_of(wave, card);
    for (std::size_t resource = 0; resource < kResourceCount; ++resource) {
      time.busy[resource] +=
          count * wave.block[resource] / wave.working * (resource < kNearLatency ? wave.customers(resource) : 1);
    }
  }
  // The slowest block is slowed while the others last, and may be among the last to start.
  time.slowest_block = cycles_of(wave_of(launch.largest_work, launch.longest_path, 1), card);
  const double usual_block = cycles_of(wave_of(launch.work / launch.blocks, launch.path, 1), card);
  const double excess = std::max(0.0, time.slowest_block - usual_block);
  const double early = 0.5 * std::max(0.0, time.cycles - usual_block) * std::max(0.0, 1 - room / launch.blocks);
  time.cycles += excess * excess / (excess + early + 1);
  return time;
}

}  // namespace apod::estimating
