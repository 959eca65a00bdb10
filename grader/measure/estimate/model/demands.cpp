#include "grader/measure/estimate/model/demands.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace apod::estimating {
namespace {

using interpreter::Space;
using interpreter::Traffic;

constexpr double kLanesIssued = 4 * 32;  // by an SM's schedulers, in a cycle
constexpr double kSectorBytes = 32;
constexpr double kLanes = 32;
constexpr int kPasses = 8;

Place place_of(const Executed& one) { return {one.site->file, one.site->line}; }

double passes_of(const Executed& one) {
  const Traffic& traffic = one.site->traffic;
  return std::max(one.instruction->unit == Unit::kLoad && one.site->operation != interpreter::Operation::kMatrixAccess
                      ? one.instruction->bytes / 8.0
                      : 0,
                  one.share > 0 ? traffic.passes / traffic.requests : 1);
}

void add_access(const Executed& one, const CardModel& card, Demand& demand) {
  const Traffic& traffic = one.site->traffic;
  const Space space = one.share > 0 ? one.site->space : one.instruction->is_local ? Space::kLocal : Space::kShared;
  const double requests = one.share > 0 ? one.share * traffic.requests : one.times;
  const double cycles_a_pass = 128 / card.l1_bytes;
  const bool is_atomic = one.instruction->unit == Unit::kAtomic;
  const double passes = requests * passes_of(one);
  if (space == Space::kShared) {
    const double swaps = std::max(passes, one.times * one.instruction->bytes / 4);  // a try with a double takes two
    demand[kSharedMemory] += (one.instruction->is_swap ? swaps * card.shared_swap_passes : passes) * cycles_a_pass;
    return;
  }
  const double cycles_a_byte = card.clock_mhz / 1e3 / card.l2_gb_per_s;
  const bool is_spill = one.share == 0 && one.instruction->unit == Unit::kStore;  // which the PTX does not show
  const double lines = is_spill ? requests * one.instruction->bytes / 4 : one.share * traffic.l2_lines;
  const double sectors = is_spill ? 4 * lines : one.share * traffic.l2_sectors;
  const double dearness = one.instruction->unit == Unit::kStore ? card.l2_store_cost : 1;
  demand[kL1Cache] += std::max({passes * cycles_a_pass, one.share * traffic.lines / card.l1_lines,
                                space == Space::kGlobal ? requests / card.l1_requests : 0});
  demand[kLinkToL2] += dearness * std::max(sectors * kSectorBytes / card.link_bytes, lines / card.link_lines);
  demand[kL2Cache] += dearness * std::max(sectors * kSectorBytes, lines * card.l2_lone_bytes) * cycles_a_byte;
  if (is_atomic) demand[kAtomicUnits] += one.share * traffic.passes * card.l2_atomic_bytes * cycles_a_byte;
}

void add_throughput(const Executed& one, const CardModel& card, Demand& demand) {
  const auto occupy = [&](Resource resource, double lanes) { demand[resource] += one.times * kLanesIssued / lanes; };
  const double stall = std::max(one.instruction->stall, 1);
  const auto take = [&](double cycles) { demand[kNearLatency] += one.times * std::max(0.0, cycles - stall); };
  demand[kIssue] += one.times;
  demand[kNearLatency] += one.times * stall;
  switch (one.instruction->unit) {
    case Unit::kInteger:
      return occupy(kIntegerUnits, card.int_lanes);
    case Unit::kFloat:
      return occupy(kFloatUnits, card.fp32_lanes);
    case Unit::kMultiply:
      return occupy(kFloatUnits, card.int_lanes);
    case Unit::kDouble:
      return occupy(kDoubleUnits, card.fp64_lanes);
    case Unit::kSpecial:
      return occupy(kSpecialUnits, card.special_lanes);
    case Unit::kConversion:
      return occupy(kSpecialUnits, card.conversion_lanes);
    case Unit::kShuffle:
      demand[kSharedMemory] += one.times * kLanes / card.shuffle_lanes;
      return;
    case Unit::kConstant:
      demand[kSpecialUnits] += one.share * one.site->traffic.passes * 4 / card.constant_lanes;
      return;
    case Unit::kLoad:
    case Unit::kStore:
    case Unit::kAtomic:
      return add_access(one, card, demand);
    case Unit::kBranch:
      return take(card.branch_cycles + card.parting_cycles * one.site->divergent / std::max(one.site->executions, 1.0));
    case Unit::kJoin:
    case Unit::kExit:
      return take(card.branch_cycles);
    case Unit::kBarrier:
      return take(card.barrier_cycles);
    case Unit::kFence:
      demand[kFarLatency] += one.times * card.l2_cycles;
      return;
    case Unit::kCall:
      if (one.site->operation != interpreter::Operation::kWideDivision) return take(card.branch_cycles);
      occupy(kIssue, card.division_lanes);
      return take(card.division_cycles);
    default:
      return;
  }
}

// Follows one warp down the code, with the six scoreboards by which it waits for results. `luck`, from 0 to 1, decides
// which loads miss: those that often do will miss together, as they do in a loop over several arrays.
class ScoreboardWalk {
 public:
  ScoreboardWalk(const std::vector<Executed>& code, const CardModel& card, double luck, std::map<Place, Demand>& lines)
      : code_(code), card_(card), luck_(luck), lines_(lines) {}

  void walk() {
    for (std::size_t i = 0; i < code_.size(); ++i) {
      if (code_[i].times <= 0) continue;
      wait_before(code_[i]);
      start(code_[i]);
      // What a trip of a loop leaves pending is awaited in the next.
      const MachineInstruction& instruction = *code_[i].instruction;
      if (instruction.unit != Unit::kBranch || instruction.target < 0) continue;
      for (std::size_t next = instruction.target; next < i && is_any_pending(); ++next) wait_before(code_[next]);
    }
  }

 private:
  struct Pending {
    double cycles = 0;
    double times = 0;
    const Executed* source = nullptr;
    double lines = 0;  // that it waits for from beyond the L1 cache

    bool is_far() const { return lines > 0; }
    double lines_under_way() const { return cycles > 0 ? lines : 0; }
  };

  bool is_any_pending() const {
    return std::ranges::any_of(flags_, [](const Pending& pending) { return pending.cycles > 0; });
  }

  // Code that runs less often than a load delays only some of that load's executions.
  void pass(double cycles, double times, const Pending* except) {
    for (Pending& pending : flags_) {
      if (&pending != except && pending.cycles > 0) pending.cycles -= cycles * std::min(1.0, times / pending.times);
    }
  }

  void wait_before(const Executed& one) {
    for (std::size_t flag = 0; flag < flags_.size() && one.times > 0; ++flag) {
      Pending& pending = flags_[flag];
      if ((one.instruction->awaited >> flag & 1) == 0 || pending.cycles <= 0) continue;
      const double times = std::min(one.times, pending.times);
      lines_[place_of(*pending.source)][pending.is_far() ? kFarLatency : kNearLatency] +=
          pending.cycles * times / kPasses;
      pass(pending.cycles, times, &pending);
      if ((pending.times -= times) <= 0) pending = {};
    }
    pass(std::max(one.instruction->stall, 1), one.times, nullptr);
  }

  Pending result_of(const Executed& one) const {
    const Unit unit = one.instruction->unit;
    if (unit == Unit::kDouble) return {card_.special_cycles + kLanesIssued / card_.fp64_lanes, one.times, &one};
    if (unit == Unit::kShuffle) return {card_.shared_cycles, one.times, &one};
    if (unit != Unit::kLoad && unit != Unit::kAtomic && unit != Unit::kConstant)
      return {card_.special_cycles, one.times, &one};
    const double queued = card_.pass_cycles * (passes_of(one) - 1);
    if (one.share == 0) return {card_.shared_cycles + queued, one.times, &one};
    const Traffic& traffic = one.site->traffic;
    const double times = std::min(one.times, one.share * traffic.requests);
    if (one.site->space == Space::kShared || unit == Unit::kConstant)
      return {card_.shared_cycles + queued, times, &one};
    const double looking_up = (traffic.lines / traffic.requests - 1) / card_.l1_lines;
    const double rank = std::fmod(luck_ + one.phase, 1.0) * traffic.requests;
    const auto chance = [&](double requests) {
      return std::clamp((requests - rank) * kPasses / traffic.requests + 0.5, 0.0, 1.0);
    };
    // The L1 cache answers in order, so this waits for the slowest of all lines that are under way.
    double lines = std::max(1.0, traffic.l2_lines / std::max(traffic.l2_requests, 1.0));
    lines += std::ranges::max(flags_, {}, &Pending::lines_under_way).lines_under_way();
    const double from_l2 = card_.l2_cycles + card_.l2_spread_cycles * std::log(lines);
    const double from_dram =
        card_.dram_cycles + card_.dram_spread_cycles * std::log(std::max(1.0, lines * traffic.dram_requests /
                                                                                  std::max(traffic.l2_requests, 1.0)));
    const double beyond_l1 = chance(traffic.l2_requests) * (from_l2 - card_.l1_cycles) +
                             chance(traffic.dram_requests) * (from_dram - from_l2);
    return {card_.l1_cycles + std::max(queued, looking_up) + beyond_l1, times, &one,
            beyond_l1 > card_.l1_cycles ? lines : 0};
  }

  void start(const Executed& one) {
    if (one.instruction->result_flag < 0 || one.instruction->result_flag >= std::ssize(flags_)) return;
    Pending result = result_of(one);
    result.cycles -= std::max(one.instruction->stall, 1);
    for (const Pending& earlier : flags_) {  // the L1 cache answers in order
      if (earlier.is_far() && one.site->space == Space::kGlobal && earlier.cycles > result.cycles &&
          earlier.times >= result.times) {
        result = {earlier.cycles, result.times, earlier.source, std::max(earlier.lines, result.lines)};
      }
    }
    Pending& pending = flags_[one.instruction->result_flag];
    if (result.cycles * result.times > pending.cycles * pending.times) pending = result;
  }

  const std::vector<Executed>& code_;
  const CardModel& card_;
  double luck_;
  std::map<Place, Demand>& lines_;
  std::array<Pending, 6> flags_;
};

}  // namespace

std::map<Place, Demand> demands_of(const std::vector<Executed>& code, const CardModel& card) {
  std::map<Place, Demand> lines;
  std::set<const interpreter::Site*> products;
  for (const Executed& one : code) {
    if (one.times <= 0) continue;
    add_throughput(one, card, lines[place_of(one)]);
    if (one.instruction->unit == Unit::kTensor && products.insert(one.site).second) {
      lines[place_of(one)][kTensorCores] += one.site->executions * one.site->products * 4 / card.tensor_lanes;
    }
  }
  for (int pass = 0; pass < kPasses; ++pass) ScoreboardWalk(code, card, (pass + 0.5) / kPasses, lines).walk();
  return lines;
}

}  // namespace apod::estimating
