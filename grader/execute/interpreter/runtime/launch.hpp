/// @file
/// One launch: a sample of its blocks is run at once, and the rest only if something needs their results.
#pragma once

#include <set>

#include "grader/execute/interpreter/machine/blocks.hpp"
#include "grader/execute/interpreter/runtime/l2_cache.hpp"

namespace apod::interpreter {

/// How many blocks an SM holds at once, which may be none, and what stops it from holding more.
std::pair<int, const char*> residency(const CardModel& card, int threads, int registers, std::size_t shared_bytes);

class Launch {
 public:
  /// The kernel's parameters must stay in place while this lasts. @throws Unsupported
  Launch(const Kernel& kernel, const Shape& shape, int registers, const CardModel& card, const DeviceMemory& memory);

  /// A cooperative launch's blocks wait for each other, so they all run, side by side.
  /// `budget` is what the rest of the call may cost, in simple instructions. The more `earlier` launches of the kernel
  /// there were, the fewer blocks are watched. @throws Unsupported
  void sample(bool is_cooperative, double budget, int earlier);

  /// Runs the other blocks if the budget allows. If not, it fills what they would have written with values that the
  /// sample wrote. Returns whether the results are the true ones. @throws Unsupported
  bool complete(double budget, bool is_of_library);

  /// Adds what has run, scaled up to the whole grid, to the kernel's record.
  Step account(KernelRecord& record, L2Cache& cache) const;

  const Tally& tally() const { return runner_.tally(); }

 private:
  // Where the sectors of one allocation come from, that the L1 cache misses in a block that is watched by itself.
  struct Supply {
    double dram_chance = 0;
    double sharing = 1;  // the blocks of an SM that one fetch serves
  };

  std::uint64_t next_to_sample(std::uint64_t rank) const;
  Rereads::Reader reader(std::uint64_t rank) const;
  double cost_of_rest() const;
  void run_rest();
  void guess_rest(bool is_of_library) const;
  std::vector<double> scales_of_watched() const;
  double fetched_again(const MemoryWatch::AllocationUse& use, double read, double size) const;
  std::map<int, Supply> account_for_dram(const std::vector<double>& scales, L2Cache& cache, Step& step) const;

  const Kernel& kernel_;
  Shape shape_;
  const CardModel& card_;
  const DeviceMemory& memory_;
  Step step_;
  MemoryWatch watch_;
  BlockRunner runner_;
  Allowance allowance_;
  double watched_blocks_ = 0;
  std::set<std::uint64_t> sampled_;
};

}  // namespace apod::interpreter
