#include "grader/execute/interpreter/runtime/launch.hpp"

#include <cmath>
#include <numeric>

#include "grader/execute/interpreter/machine/guessing.hpp"

namespace apod::interpreter {
namespace {

// Shares of the budget that is left.
constexpr double kShareToWatch = 0.008;
constexpr double kShareToSample = 0.05;
constexpr double kShareIfUneven = 0.1;
constexpr double kShareOfExactBlock = 0.006;
constexpr double kShareOfHurriedBlock = 0.0002;
constexpr double kShareOfExactGrid = 0.1;
constexpr double kShareToComplete = 0.6;
constexpr double kMostForBlock = 1.2e8;
constexpr double kSector = 32;  // bytes
constexpr double kLine = 128;
constexpr int kMostBlocksWatched = 256;
constexpr int kFewestBlocksSampled = 3;
constexpr int kReservedShared = 1024;  // of each block, from compute capability 8.0 on

Step outline(const Kernel& kernel, const Shape& shape, int registers, const CardModel& card) {
  const std::size_t shared_bytes = kernel.shared_bytes + shape.dynamic_bytes;
  const auto [resident, limit] = residency(card, shape.threads(), registers, shared_bytes);
  return {.blocks = static_cast<double>(shape.blocks()),
          .threads = shape.threads(),
          .shared_bytes = static_cast<int>(shared_bytes),
          .resident = resident,
          .limited_by = limit};
}

double blocks_of_sm(const Step& step, const CardModel& card) { return std::ceil(step.blocks / card.sms); }

double wave_of(const Step& step, const CardModel& card) {
  return std::min(step.blocks, 1.0 * step.resident * card.sms);
}

double cache_lines(const Step& step, const CardModel& card) {
  const double shared = std::min(step.resident * (step.shared_bytes + kReservedShared), card.shared_kb * 1024);
  return (card.l1_and_shared_kb * 1024 - shared) / kLine;
}

// Steps of this length visit every block once, and any first few are spread evenly.
std::uint64_t golden_stride(std::uint64_t blocks) {
  auto stride = static_cast<std::uint64_t>(0.618 * static_cast<double>(blocks));
  while (std::gcd(stride, blocks) != 1) ++stride;
  return stride;
}

}  // namespace

std::pair<int, const char*> residency(const CardModel& card, int threads, int registers, std::size_t shared_bytes) {
  constexpr int kSchedulers = 4;
  constexpr int kRegistersOfScheduler = 16384;
  const int warps = (std::max(threads, 1) + kLanes - 1) / kLanes;
  const int warp_registers = (std::max(registers, 1) + 7) / 8 * 8 * kLanes;
  const std::size_t shared = (shared_bytes + 127) / 128 * 128 + (card.capability >= 80 ? kReservedShared : 0);
  return std::ranges::min(
      {std::pair{card.threads / kLanes / warps, "warps"},
       {card.blocks, "blocks"},
       {kRegistersOfScheduler / warp_registers * kSchedulers / warps, "registers"},
       {static_cast<int>(card.shared_kb * 1024 / std::max<std::size_t>(shared, 1)), "shared memory"}},
      {}, &std::pair<int, const char*>::first);
}

Launch::Launch(const Kernel& kernel, const Shape& shape, int registers, const CardModel& card,
               const DeviceMemory& memory)
    : kernel_(kernel),
      shape_(shape),
      card_(card),
      memory_(memory),
      step_(outline(kernel, shape, registers, card)),
      watch_(card, memory, kernel.sites.size(), cache_lines(step_, card),
             std::min<double>(step_.resident, blocks_of_sm(step_, card))),
      runner_(kernel, shape, memory) {}

Rereads::Reader Launch::reader(std::uint64_t rank) const {
  constexpr double kUsualArrays = 4;  // that a kernel reads side by side
  const double wave = wave_of(step_, card_);
  return {.rank = rank,
          .long_ago = card_.l2_kept_bytes() / wave,
          .least_array = card_.l2_kept_bytes() / kUsualArrays * step_.blocks / wave,
          .near = static_cast<std::uint64_t>(std::max(2 * wave, step_.blocks / 8))};
}

double Launch::cost_of_rest() const { return tally().cost / tally().blocks * (step_.blocks - tally().blocks); }

// The sample is spread over the grid. Most of those that are watched follow each other as one SM's blocks do.
std::uint64_t Launch::next_to_sample(std::uint64_t rank) const {
  constexpr int kBlocksInRow = 32;
  const bool is_in_row = watched_blocks_ == tally().blocks && watch_.blocks() >= kFewestBlocksSampled &&
                         watch_.blocks() % kBlocksInRow != 0;
  rank += kernel_.waits_for_blocks ? 1 : is_in_row ? card_.sms : golden_stride(shape_.blocks());
  while (tally().blocks < step_.blocks && sampled_.contains(rank % shape_.blocks())) ++rank;
  return rank % shape_.blocks();
}

void Launch::sample(bool is_cooperative, double budget, int earlier) {
  if (is_cooperative) {
    watch_.start_block(reader(0), true);
    watched_blocks_ = std::min<double>(step_.blocks, BlockRunner::kMostWatchedTogether);
    return runner_.run(0, shape_.blocks(), &watch_, {.exact = kShareToComplete * budget / 2, .most = 0});
  }
  allowance_ = {budget * std::max(kShareOfExactBlock, kShareOfExactGrid / step_.blocks), kMostForBlock};
  for (std::uint64_t rank = 0; tally().blocks < step_.blocks; rank = next_to_sample(rank)) {
    const bool is_among_first = tally().blocks < kFewestBlocksSampled && tally().cost < kShareToSample * budget;
    const bool is_watched = is_among_first || (tally().cost < kShareToWatch * budget / (1 + earlier) &&
                                               watch_.blocks() < kMostBlocksWatched);
    if (!is_watched && cost_of_rest() < kShareToSample * budget) return run_rest();
    // A few blocks say little of a grid whose blocks differ, so more are run, and with shorter loops if any were cut.
    const bool is_uneven = tally().largest_work > 2 * tally().least_work;
    if (!is_watched && tally().cost > (is_uneven ? kShareIfUneven : kShareToSample / 2) * budget) return;
    if (is_uneven && tally().shortened) allowance_.exact = budget * kShareOfHurriedBlock;
    if (is_watched) watch_.start_block(reader(rank), std::fmod(watched_blocks_, blocks_of_sm(step_, card_)) == 0);
    watched_blocks_ = watch_.blocks();
    runner_.run(rank, 1, is_watched ? &watch_ : nullptr, allowance_);
    sampled_.insert(rank);
    if (tally().cut_short) return;
  }
}

void Launch::run_rest() {
  const double most = tally().cost + 3 * cost_of_rest() + kMostForBlock;  // in case the sample missed the heavy blocks
  auto next_sampled = sampled_.begin();
  for (std::uint64_t rank = 0; rank < shape_.blocks() && !tally().cut_short && tally().cost < most; ++rank) {
    if (next_sampled != sampled_.end() && *next_sampled == rank) {
      ++next_sampled;
    } else {
      runner_.run(rank, 1, nullptr, allowance_);
    }
  }
  sampled_.clear();
}

bool Launch::complete(double budget, bool is_of_library) {
  if (!sampled_.empty() && cost_of_rest() < kShareToComplete * budget) run_rest();
  if (tally().blocks < step_.blocks || tally().shortened) guess_rest(is_of_library);
  return tally().blocks == step_.blocks && !tally().shortened;
}

// Only where the launch writes much of an allocation: a sparse one is better left as it is. So is a library's
// small workspace, since the host may size its next launch by a count that it reads there.
void Launch::guess_rest(bool is_of_library) const {
  constexpr std::size_t kLargestWorkspace = 1 << 20;
  for (const auto& [index, use] : watch_.allocations) {
    const Allocation& allocation = memory_.allocations()[index];
    if (is_of_library && allocation.bytes <= kLargestWorkspace) continue;
    const double stored = use.stored_bytes * step_.blocks / watched_blocks_;
    if (4 * stored >= static_cast<double>(allocation.bytes)) fill_gaps(allocation, use.words);
  }
}

// For each site, how many executions in the whole grid one that was watched stands for.
std::vector<double> Launch::scales_of_watched() const {
  std::vector<double> scales(kernel_.sites.size());
  for (const Function& function : kernel_.functions) {
    for (const BasicBlock& block : function.blocks) {
      const Tally::Visits& visits = tally().visits[block.first_site];
      if (visits.watched == 0) continue;
      std::fill(&scales[block.first_site], &scales[block.end_site - 1] + 1,
                visits.executions / visits.watched * step_.blocks / tally().blocks);
    }
  }
  return scales;
}

// Of the bytes that the launch reads from an array, those that a cache far smaller than the array would have lost.
// Blocks that read whole lines keep in step, so a wave fetches them once. Lone sectors are each fetched for themselves.
double Launch::fetched_again(const MemoryWatch::AllocationUse& use, double read, double size) const {
  if (read <= size) return 0;
  const double waves = step_.blocks / wave_of(step_, card_);
  const double sweeps = waves / std::max(1 - use.rereads.returning(), size / read);
  const double by_others = (use.is_scattered() ? read : std::min(read, sweeps * size)) - size;
  const double by_itself = std::min(read - size, use.rereads.returning() * read);
  return std::lerp(by_itself, by_others, use.rereads.spread());
}

std::map<int, Launch::Supply> Launch::account_for_dram(const std::vector<double>& scales, L2Cache& cache,
                                                       Step& step) const {
  double watched = 0;
  double all = 0;
  for (std::size_t i = 0; i < scales.size(); ++i) {
    watched += watch_.sites[i].traffic.l2_sectors;
    all += watch_.sites[i].traffic.l2_sectors * scales[i];
  }
  const auto size_of = [&](int index) { return static_cast<double>(memory_.allocations()[index].bytes); };
  double competing = 0;  // for the L2 cache
  for (const auto& [index, use] : watch_.allocations) {
    if (fetched_again(use, use.read_bytes * all / watched, size_of(index)) > size_of(index) / 2)
      competing += size_of(index);
  }
  std::map<int, Supply> supplies;
  double written = 0;
  for (const auto& [index, use] : watch_.allocations) {
    const double size = size_of(index);
    const double read = use.read_bytes * all / watched;
    const double again = cache.share_lost(competing) * fetched_again(use, read, size);
    const double fetched = cache.touch(index, read) + again;
    step.dram_bytes += fetched + (use.is_scattered() ? again * (card_.dram_lone_bytes / kSector - 1) : 0);
    written += std::min(size, use.written_bytes * all / watched);
    cache.touch(index, use.written_bytes * all / watched);
    // Where every block reads a whole array, the first wave's keep in step, since whichever leads must wait. About half
    // of them are close enough behind to wait with it.
    const bool all_read_all = 2 * read / step.blocks > size && !use.is_scattered();
    const double in_step = all_read_all ? std::max(1.0, wave_of(step, card_) / 2) : 1;
    const double side_by_side = std::min<double>(step.resident, blocks_of_sm(step, card_));
    const bool outgrows_l1 = size > kLine * cache_lines(step, card_);
    if (read > 0) {
      supplies[index] = {.dram_chance = std::min(1.0, fetched * in_step / read),
                         .sharing = all_read_all && outgrows_l1 ? std::min(side_by_side, card_.l1_sharing) : 1};
    }
  }
  step.dram_bytes += cache.written_back(written, step.dram_bytes);
  return supplies;
}

Step Launch::account(KernelRecord& record, L2Cache& cache) const {
  const double scale = step_.blocks / tally().blocks;
  Step step = step_;
  step.work = tally().work * scale;
  step.largest_work = tally().largest_work;
  step.path = tally().path / tally().blocks;
  step.longest_path = tally().longest_path;
  for (const auto& [place, queue] : watch_.atomic_queues) {
    const bool is_shared = queue.is_shared || watch_.blocks() == 1;
    step.hottest_ns = std::max(step.hottest_ns, queue.nanoseconds * (is_shared ? step.blocks / watched_blocks_ : 1));
  }
  const std::vector<double> scales = scales_of_watched();
  std::map<int, Supply> supplies = account_for_dram(scales, cache, step);

  record.work += step.work;
  for (const Function& function : kernel_.functions) {
    for (const BasicBlock& block : function.blocks) {
      const Tally::Visits& visits = tally().visits[block.first_site];
      if (visits.executions == 0) continue;
      const Tally::Visits& header =
          block.loop < 0 ? visits : tally().visits[function.blocks[function.loops[block.loop].header].first_site];
      const double trips = header.executions / std::max(header.executions - header.repeats, 1.0);
      for (int i = block.first_site; i < block.end_site; ++i) {
        Site& site = record.sites[i];
        site.executions += visits.executions * scale;
        site.lanes += visits.lanes * scale;
        site.trips += (trips - site.trips) * visits.executions * scale / site.executions;
        if (i + 1 == block.end_site) site.divergent += visits.divergent * scale;
        Traffic traffic = watch_.sites[i].traffic;
        if (traffic.requests == 0) continue;
        // DRAM delivers two sectors at once, so of sectors that are asked for singly, every other is there already.
        const double fetches = traffic.l2_lines / std::max(traffic.l2_requests, 1.0);
        const Supply& supply = supplies[watch_.sites[i].allocation];
        const double chance = supply.dram_chance * (traffic.l2_sectors < 1.5 * traffic.l2_lines ? 0.5 : 1);
        traffic.dram_requests = traffic.l2_requests * (1 - std::pow(1 - chance, std::max(fetches, 1.0)));
        traffic.l2_sectors /= supply.sharing;
        traffic.l2_lines /= supply.sharing;
        site.space = watch_.sites[i].space;
        site.traffic.add(traffic, scales[i]);
      }
    }
  }
  return step;
}

}  // namespace apod::interpreter
