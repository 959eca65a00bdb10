/// @file
/// A kernel as the interpreter runs it: basic blocks of instructions that act on all 32 lanes of a warp at once.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "grader/execute/interpreter/ptx/text.hpp"

namespace apod::interpreter {

constexpr int kLanes = 32;
using Mask = std::uint32_t;  ///< A bit for each lane.

/// Where a value of each lane lies in a warp's register file. Literals and special registers have one too. A predicate
/// is 32 bits, all set or all clear.
struct Slot {
  std::uint32_t offset = 0;
  bool is_wide = false;  ///< 64 bits a lane. All else takes 32, and only the low bits of a narrower type count.

  unsigned bytes() const { return kLanes * (is_wide ? 8 : 4); }
  bool operator==(const Slot&) const = default;
};

struct Warp;
struct Instruction;

/// It may fill all lanes of `result`: only the active ones are kept.
using Handler = void (*)(const Instruction&, Warp&, void* result);
/// One lane's result, from the bits of its inputs.
using Scalar = std::uint64_t (*)(const Instruction&, const std::uint64_t* in);

struct Instruction {
  Handler run = nullptr;
  Slot result;
  std::array<Slot, 4> in;
  Slot guard;
  bool has_result = false;    ///< If not, the handler writes the active lanes of `results` itself.
  bool merges_lanes = false;  ///< Of an atomic.
  bool is_guarded = false;
  bool guard_is_negated = false;
  Space space = Space::kGeneric;
  Type type;                ///< Of the result.
  Type source_type;         ///< Of the inputs.
  unsigned mode = 0;        ///< The handler's own.
  int site = 0;             ///< In Kernel::sites.
  int cost = 1;             ///< To interpret, in simple instructions.
  std::int64_t offset = 0;  ///< Added to the address in `in[0]`.
  Scalar scalar = nullptr;
  std::vector<Slot> results;
  std::vector<Slot> values;
  const Statement* statement = nullptr;
};

/// Lanes that have parted run lowest rank first, so they meet again as soon as they can. The rank of an edge that
/// closes a loop comes after all of that loop's blocks.
struct Edge {
  int block = -1;  ///< Or -1, to leave the function.
  int rank = 0;
  int loop = -1;  ///< The one that it closes.
};

struct Function;

/// Bytes of one frame that a call copies to or from another.
struct Passing {
  std::uint32_t caller = 0;
  std::uint32_t callee = 0;
  std::uint32_t bytes = 0;
};

struct BasicBlock {
  enum class End : std::uint8_t { kJump, kBranch, kExit, kBarrier, kCall };

  std::vector<Instruction> instructions;
  End end = End::kJump;
  Instruction last;  ///< What ends it, unless that is a jump. Only the lanes that pass its guard take part.
  Edge next;
  Edge taken;
  int first_site = 0;
  int end_site = 0;
  int loop = -1;  ///< The innermost.
  int cost = 0;
  int work = 0;             ///< As Step::work counts.
  bool polls = false;       ///< It may be waiting for another warp to write.
  bool polls_grid = false;  ///< For another block.
  bool reads_global = false;
  const Function* callee = nullptr;
  std::vector<Passing> arguments;
  std::vector<Passing> returned;
};

struct Loop {
  int header = 0;
  int closing_rank = 0;
  std::vector<Slot> integers;                   ///< The registers that it writes, any of which may be counting.
  std::vector<std::array<Slot, 2>> exit_tests;  ///< Pairs of integers whose comparison can end it.
};

/// A slot that is filled when its function is entered.
struct Preset {
  enum class Source : std::uint8_t {
    kLiteral,
    kFrame,
    kThread,
    kBlock,
    kBlockSize,
    kGridSize,
    kLane,
    kLanesBelow,
    kLanesUpTo,
    kLanesAbove,
    kLanesFrom,
    kWarp,
    kDynamicBytes,
    kDynamicShared
  };

  Slot slot;
  Source source = Source::kLiteral;
  std::uint64_t value = 0;  ///< The literal, the offset or the axis.
};

struct Function {
  std::vector<BasicBlock> blocks;  ///< It starts with the first.
  std::vector<Loop> loops;
  std::vector<Preset> presets;
  std::uint32_t file_bytes = 0;
  std::uint32_t frame_bytes = 0;  ///< Of a lane's local variables and parameters.
};

struct Kernel {
  std::deque<Function> functions;  ///< Itself, and then all that it calls.
  std::vector<Site> sites;
  std::vector<std::span<std::byte>> parameters;  ///< In device memory.
  std::uint32_t shared_bytes = 0;                ///< Static.
  bool waits_for_blocks = false;                 ///< It polls memory, so its blocks must run in order.
};

}  // namespace apod::interpreter
