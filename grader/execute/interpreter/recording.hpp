/// @file
/// What the interpreter saw of one call: all that an estimate is worked out from, but for the card and the cubin.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace apod::interpreter {

/// What ptxas made of the PTX, as far as the interpreter must know.
struct Assembly {
  std::map<std::string, int> registers;  ///< Of a thread, by the kernel's symbol.
  std::set<int> merged_atomics;  ///< Lines whose lanes make one atomic between them, where they share an address.
};

/// What the interpreter is told before it opens a module.
struct Briefing {
  std::string ptx;
  std::vector<std::string> own_files;  ///< The lines of these are named, and no others.
  Assembly assembly;
};

/// The kinds of PTX instruction that become one known machine instruction, or that need a rule of their own.
enum class Operation : std::uint8_t {
  kOther,
  kFloat,    ///< An add or a multiply in single precision, fused or not.
  kDouble,   ///< The same in double precision.
  kCompare,  ///< Of values of 32 bits.
  kLoad,
  kStore,
  kAtomic,
  kMatrixAccess,
  kMatrixProduct,
  kShuffle,
  kBarrier,
  kCall,
  kWideDivision,  ///< Of 64-bit integers.
};

enum class Space : std::uint8_t { kGeneric, kGlobal, kShared, kLocal, kConstant, kFrame };

/// What the accesses of one instruction came to. A request is one access by a warp.
struct Traffic {
  double requests = 0;
  double bytes = 0;          ///< As the lanes ask for them.
  double passes = 0;         ///< Through the L1 cache or shared memory. For a global atomic, through the L2 cache.
  double collisions = 0;     ///< For an atomic, the most lanes of each request that name one address.
  double sectors = 0;        ///< Of 32 bytes.
  double lines = 0;          ///< Of 128 bytes.
  double l2_sectors = 0;     ///< Those that the L1 cache did not serve.
  double l2_lines = 0;       ///< The lines that they lie in.
  double l2_requests = 0;    ///< Those that wait for the L2 cache, also for what another warp has just asked for.
  double dram_requests = 0;  ///< Those of them that go on to wait for DRAM.

  void add(const Traffic& other, double times) {
    for (const auto member :
         {&Traffic::requests, &Traffic::bytes, &Traffic::passes, &Traffic::collisions, &Traffic::sectors,
          &Traffic::lines, &Traffic::l2_sectors, &Traffic::l2_lines, &Traffic::l2_requests, &Traffic::dram_requests}) {
      this->*member += other.*member * times;
    }
  }
};

/// One PTX instruction, over all launches of a kernel, scaled up to whole grids.
struct Site {
  int ptx_line = 0;
  int file = -1;  ///< In Briefing::own_files. Code that a library inlined has the line that called it.
  int line = 0;
  Operation operation = Operation::kOther;
  Space space = Space::kGeneric;
  double executions = 0;  ///< By warps.
  double lanes = 0;       ///< That were active in them.
  double divergent = 0;   ///< Executions of a branch in which the lanes parted.
  double trips = 0;       ///< Of the innermost loop round it, each time that a warp enters that loop.
  double products = 0;    ///< Multiply-adds of one execution on Tensor Cores, weighed as those of halves.
  Traffic traffic;
};

struct KernelRecord {
  std::string symbol;
  int registers = 0;
  double work = 0;  ///< Of all its launches, in the units of Step::work.
  std::vector<Site> sites;
};

/// Streams above the default one wait for it, and it for them. Those below it do not.
constexpr int kDefaultStream = 0;
constexpr int kAllStreams = 1;

/// One thing that the host did or asked for, or several that were alike.
struct Step {
  enum class Kind : std::uint8_t {
    kLaunch,
    kSort,
    kScan,
    kFill,
    kDeviceCopy,
    kUpload,
    kDownload,
    kAllocation,  ///< With its release. What is never released is taken to be made once, before the timed calls.
    kWait,        ///< By the host: for its event, or if it has none, for its stream.
    kRecord,      ///< Of an event.
    kAwait,       ///< A stream waits for an event.
    kGraph,       ///< The host's part in the launch of a graph, whose steps follow.
    kHost,        ///< The module's own host code.
    kCallback,    ///< The same, when a stream runs it.
  };

  /// What an allocation makes, or the host's side of a copy.
  enum class Memory : std::uint8_t { kPlain, kPinned, kRegistered, kManaged, kPooled, kStream };

  Kind kind = Kind::kLaunch;
  Memory memory = Memory::kPlain;
  int stream = kDefaultStream;
  int event = 0;
  double times = 1;
  double bytes = 0;    ///< That it copies, fills or maps. For a sort, of its keys.
  double host_ms = 0;  ///< As this machine's CPU took it.
  double items = 0;    ///< Of a sort or a scan.
  int key_bits = 0;    ///< Of a sort.
  bool in_graph = false;

  // The rest is for a launch.
  int kernel = 0;  ///< In Recording::kernels.
  double blocks = 0;
  int threads = 0;
  int shared_bytes = 0;
  int resident = 0;         ///< Blocks that one SM holds at once.
  std::string limited_by;   ///< "warps", "registers", "shared memory" or "blocks"
  double work = 0;          ///< The instructions of all warps, with more weight on those that wait for memory.
  double largest_work = 0;  ///< Of one block.
  double path = 0;  ///< The work of a block's slowest warp from each barrier to the next. The mean of all blocks.
  double longest_path = 0;
  double dram_bytes = 0;
  double hottest_ns = 0;  ///< That the longest queue of atomics takes.
};

struct Recording {
  std::vector<KernelRecord> kernels;
  std::vector<Step> steps;
  std::vector<int> order;     ///< Of the steps. Of a very long call, only the start.
  bool guessed_data = false;  ///< Later work read made-up values, in place of what a sampled launch left out.
  bool cut_short = false;     ///< A block was stopped in a loop whose length could not be worked out.
  bool strayed = false;       ///< A kernel followed a pointer to memory that is not there.
};

}  // namespace apod::interpreter
