#include "grader/execute/interpreter/machine/blocks.hpp"

#include <algorithm>
#include <utility>

#include "grader/execute/interpreter/machine/lanes.hpp"

namespace apod::interpreter {
namespace {

constexpr std::size_t kStackForCalls = 8192;
constexpr double kLongestTurn = 20'000;
constexpr int kLongestSpin = 64;
constexpr double kLoopQuota = 300'000;  // for all warps of a block

}  // namespace

struct BlockRunner::Frame {
  const Function* function = nullptr;
  std::vector<std::uint64_t> file;
  std::uint32_t base = 0;  // in each lane's stack
  Mask mask = 0;           // the lanes that were called
  Paths paths;
  std::vector<LoopStay> stays;
  const BasicBlock* call = nullptr;  // that it is waiting in
};

struct BlockRunner::Runner {
  Warp warp;
  std::vector<Frame> frames;  // those past `depth` are kept for their memory
  std::size_t depth = 0;
  std::vector<std::byte> stacks;
  const Instruction* barrier = nullptr;  // that it is waiting at
  double cost = 0;
  double work = 0;                     // since the last barrier
  const BasicBlock* polled = nullptr;  // last
  int polls = 0;                       // of it in a row
};

struct BlockRunner::Block {
  std::array<unsigned, 3> index{};
  std::vector<Runner> runners;
  std::vector<std::byte> shared;
  double work = 0;
  double path = 0;
};

BlockRunner::BlockRunner(const Kernel& kernel, const Shape& shape, const DeviceMemory& memory)
    : kernel_(kernel),
      shape_(shape),
      memory_(memory),
      tally_{.visits = std::vector<Tally::Visits>(kernel.sites.size() + 1)} {}

BlockRunner::~BlockRunner() = default;

void BlockRunner::enter(const Function& function, const Block& block, Runner& runner, Mask mask) {
  const std::uint32_t base =
      runner.depth == 0 ? 0
                        : runner.frames[runner.depth - 1].base + runner.frames[runner.depth - 1].function->frame_bytes;
  if (base + function.frame_bytes > runner.warp.stack_bytes) throw Unsupported("a recursion this deep");
  if (runner.depth == runner.frames.size()) runner.frames.emplace_back();
  Frame& frame = runner.frames[runner.depth++];
  const bool is_new = frame.function != &function || frame.base != base;
  frame.function = &function;
  frame.base = base;
  frame.mask = mask;
  frame.paths.start(mask);
  frame.stays.clear();
  if (is_new) frame.file.assign(function.file_bytes / 8, 0);
  runner.warp.file = reinterpret_cast<std::byte*>(frame.file.data());
  const Position position{shape_, block.index, base, kernel_.shared_bytes};
  for (const Preset& preset : function.presets) {
    if (is_new || preset.source == Preset::Source::kBlock) fill_preset(preset, position, runner.warp);
  }
}

void BlockRunner::start(Block& block, std::uint64_t rank, MemoryWatch* watch) {
  block.index = place_in(shape_.grid, rank);
  block.work = block.path = 0;
  const std::size_t shared_bytes = kernel_.shared_bytes + shape_.dynamic_bytes;
  block.shared.resize(shared_bytes + DeviceMemory::kSlack);
  block.runners.resize(shape_.warps());
  const std::size_t stack_bytes =
      kernel_.functions[0].frame_bytes + (kernel_.functions.size() > 1 ? kStackForCalls : 0);
  for (int number = 0; number < shape_.warps(); ++number) {
    Runner& runner = block.runners[number];
    runner.stacks.resize(kLanes * stack_bytes + DeviceMemory::kSlack);
    runner.warp = {.number = number,
                   .global = {memory_.start(), memory_.size()},
                   .shared = {block.shared.data(), shared_bytes},
                   .stacks = runner.stacks.data(),
                   .stack_bytes = stack_bytes,
                   .watch = watch};
    runner.depth = 0;
    runner.barrier = nullptr;
    runner.polls = 0;
    runner.cost = runner.work = 0;
    enter(kernel_.functions[0], block, runner, ~Mask{0} >> std::max(0, (number + 1) * kLanes - shape_.threads()));
  }
}

// Until the warp ends, waits, or has asked for memory that the others may want too.
void BlockRunner::take_turn(Block& block, Runner& runner) {
  Warp& warp = runner.warp;
  for (const double until = runner.cost + kLongestTurn; runner.cost < until;) {
    Frame& frame = runner.frames[runner.depth - 1];
    if (frame.paths.empty()) {
      if (!frame.stays.empty()) warp.weight = frame.stays.front().outer_weight();
      if (--runner.depth == 0) return;
      Frame& caller = runner.frames[runner.depth - 1];
      pass_bytes(caller.call->returned, warp, frame.mask, caller.base, frame.base, false);
      warp.file = reinterpret_cast<std::byte*>(caller.file.data());
      continue;
    }
    const auto [edge, mask] = frame.paths.take();
    const BasicBlock& code = frame.function->blocks[edge.block];
    for (; !frame.stays.empty() && edge.rank > frame.stays.back().loop().closing_rank; frame.stays.pop_back()) {
      warp.weight = frame.stays.back().outer_weight();
    }
    if (edge.loop >= 0 && tally_.cost > hurry_from_) {
      const Loop& loop = frame.function->loops[edge.loop];
      if (frame.stays.empty() || &frame.stays.back().loop() != &loop) frame.stays.emplace_back(loop, warp, runner.cost);
      const double quota =
          kLoopQuota / shape_.warps() * allowance_.exact / (tally_.cost - hurry_from_ + allowance_.exact);
      warp.mask = mask;
      if (frame.stays.back().shorten(warp, runner.cost, quota)) {
        tally_.shortened = true;
        if (warp.watch != nullptr && warp.number == 0) warp.watch->empty_cache();  // as the skipped trips would have
      }
    }

    Tally::Visits& visits = tally_.visits[code.first_site];
    visits.executions += warp.weight;
    visits.lanes += warp.weight * (mask == ~Mask{0} ? kLanes : std::popcount(mask));
    if (edge.loop >= 0) visits.repeats += warp.weight;
    if (warp.watch != nullptr) visits.watched += warp.weight;
    runner.work += warp.weight * code.work;
    const int cost = frame.paths.empty() ? code.cost : 2 * code.cost;  // the other lanes' registers must be spared
    runner.cost += cost;
    tally_.cost += cost;
    if (warp.watch != nullptr) tally_.watched_cost += cost;
    execute(code, warp, mask, frame.paths.empty());

    const Mask taking = code.end == BasicBlock::End::kJump ? 0 : passing_guard(code.last, warp, mask);
    const bool leaves = code.end == BasicBlock::End::kBranch || code.end == BasicBlock::End::kExit;
    frame.paths.add(code.next, leaves ? mask & ~taking : mask);
    if (taking != 0 && leaves) {
      frame.paths.add(code.taken, taking);
      if (taking != mask) visits.divergent += warp.weight;
    } else if (taking != 0 && code.end == BasicBlock::End::kCall) {
      frame.call = &code;
      const std::uint32_t base = frame.base;
      enter(*code.callee, block, runner, taking);
      pass_bytes(code.arguments, warp, taking, base, runner.frames[runner.depth - 1].base, true);
    } else if (taking != 0) {
      warp.mask = taking;
      runner.barrier = &code.last;
      return;
    }
    if (code.polls) runner.polls = std::exchange(runner.polled, &code) == &code ? runner.polls + 1 : 0;
    // Warps keep different numbers of a shortened loop's trips, so at a home-made barrier some wait for one that left.
    if (runner.polls > kLongestSpin && warp.weight > 1 && std::ranges::count(block.runners, 0U, &Runner::depth) > 0) {
      runner.depth = 0;
      return;
    }
    if (code.polls || (code.reads_global && warp.watch != nullptr)) return;
  }
}

// Gives each warp a turn, and opens the barrier once all that are left have come to one. False when none is left.
bool BlockRunner::take_round(Block& block) {
  bool any_runs = false;
  for (Runner& runner : block.runners) {
    if (runner.depth > 0 && runner.barrier == nullptr) take_turn(block, runner);
    any_runs = any_runs || (runner.depth > 0 && runner.barrier == nullptr);
  }
  if (any_runs && tally_.cost < hurry_from_ + allowance_.most) return true;

  double slowest = 0;
  BarrierVote vote;
  for (Runner& runner : block.runners) {
    block.work += runner.work;
    slowest = std::max(slowest, std::exchange(runner.work, 0));
    if (runner.barrier != nullptr) vote.count(*runner.barrier, runner.warp);
    tally_.strayed = tally_.strayed || runner.warp.has_strayed;
  }
  block.path += slowest;
  for (Runner& runner : block.runners) {
    if (runner.barrier != nullptr) vote.tell(*std::exchange(runner.barrier, nullptr), runner.warp);
  }
  return any_runs || vote.threads > 0;
}

void BlockRunner::run(std::uint64_t first, std::uint64_t count, MemoryWatch* watch, Allowance allowance) {
  allowance_ = allowance;
  hurry_from_ = tally_.cost + allowance.exact;
  blocks_.resize(count);
  for (std::uint64_t i = 0; i < count; ++i) start(blocks_[i], first + i, i < kMostWatchedTogether ? watch : nullptr);
  for (bool any_runs = true; any_runs;) {
    const bool is_last_round = tally_.cost >= hurry_from_ + allowance.most;
    any_runs = false;
    for (Block& block : blocks_) any_runs = take_round(block) || any_runs;
    if (watch != nullptr) watch->end_round();
    if (any_runs && is_last_round) {
      tally_.cut_short = true;
      break;
    }
  }
  for (const Block& block : blocks_) {
    tally_.blocks += 1;
    tally_.work += block.work;
    tally_.path += block.path;
    tally_.largest_work = std::max(tally_.largest_work, block.work);
    tally_.least_work = std::min(tally_.least_work, block.work);
    tally_.longest_path = std::max(tally_.longest_path, block.path);
  }
}

}  // namespace apod::interpreter
