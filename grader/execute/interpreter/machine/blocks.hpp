/// @file
/// Runs the blocks of one launch, a warp at a time, and counts what they execute.
#pragma once

#include <cmath>
#include <memory>

#include "grader/execute/interpreter/machine/memory_watch.hpp"
#include "grader/execute/interpreter/machine/short_loops.hpp"

namespace apod::interpreter {

struct Shape {
  std::array<unsigned, 3> grid{1, 1, 1};
  std::array<unsigned, 3> block{1, 1, 1};
  std::size_t dynamic_bytes = 0;

  std::uint64_t blocks() const { return std::uint64_t{grid[0]} * grid[1] * grid[2]; }
  int threads() const { return static_cast<int>(block[0] * block[1] * block[2]); }
  int warps() const { return (threads() + kLanes - 1) / kLanes; }
  bool operator==(const Shape&) const = default;
};

/// Of the blocks that have run. Costs are the interpreter's own, in simple instructions.
struct Tally {
  struct Visits {
    double executions = 0;
    double lanes = 0;
    double divergent = 0;
    double repeats = 0;  ///< Arrivals by an edge that closes a loop.
    double watched = 0;  ///< Executions whose accesses were followed.
  };

  std::vector<Visits> visits;  ///< Of each basic block, by its first site.
  double blocks = 0;
  double cost = 0;
  double watched_cost = 0;  ///< The part of it whose accesses were followed, which takes several times as long.
  double work = 0;
  double largest_work = 0;
  double least_work = INFINITY;
  double path = 0;
  double longest_path = 0;
  bool shortened = false;  ///< A loop skipped some of its trips, so the results are not the true ones.
  bool cut_short = false;
  bool strayed = false;
};

/// What one call of BlockRunner::run() may cost.
struct Allowance {
  double exact = 0;  ///< After this, long loops are shortened.
  double most = 0;   ///< After this, the blocks are stopped.
};

class BlockRunner {
 public:
  /// The kernel's parameters must be in place whenever blocks run.
  BlockRunner(const Kernel& kernel, const Shape& shape, const DeviceMemory& memory);
  ~BlockRunner();

  static constexpr std::uint64_t kMostWatchedTogether = 2;

  /// Runs so many blocks side by side. `watch`, which may be null, sees the first few. @throws Unsupported
  void run(std::uint64_t first, std::uint64_t count, MemoryWatch* watch, Allowance allowance);

  const Tally& tally() const { return tally_; }

 private:
  struct Frame;
  struct Runner;
  struct Block;

  void start(Block& block, std::uint64_t rank, MemoryWatch* watch);
  void enter(const Function& function, const Block& block, Runner& runner, Mask mask);
  void take_turn(Block& block, Runner& runner);
  bool take_round(Block& block);

  const Kernel& kernel_;
  Shape shape_;
  const DeviceMemory& memory_;
  std::vector<Block> blocks_;
  Tally tally_;
  double hurry_from_ = 0;  // the cost at which loops start to be shortened
  Allowance allowance_;
};

}  // namespace apod::interpreter
