/// @file
/// The machine code in a cubin, as far as its timing goes. From Volta on, each instruction has 128 bits, which also say
/// how long its warp stalls after it and which results it waits for. `-lineinfo` ties it to a line of the PTX.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "grader/execute/interpreter/recording.hpp"

namespace apod::estimating {

/// What runs an instruction.
enum class Unit {
  kInteger,   ///< Also comparisons, choices and moves.
  kFloat,     ///< Adds and multiplies in single precision.
  kMultiply,  ///< Of integers or halves.
  kDouble,
  kSpecial,     ///< Reciprocals, roots, most conversions and the like.
  kConversion,  ///< To or from 64 bits.
  kTensor,
  kLoad,  ///< From any memory but constant.
  kStore,
  kAtomic,
  kConstant,
  kShuffle,
  kBarrier,
  kFence,
  kBranch,
  kJoin,  ///< Where lanes that may have parted wait for each other.
  kCall,
  kExit,
  kOther,  ///< It takes only its turn to issue.
};

struct MachineInstruction {
  Unit unit = Unit::kOther;
  int ptx_line = 0;
  bool is_comparison = false;
  bool is_guarded = false;
  bool is_local = false;       ///< An access to a thread's own memory, which may be a spilled register.
  bool is_swap = false;        ///< A compare-and-swap in shared memory.
  bool gathers_lanes = false;  ///< A vote or a reduction of a warp, or an atomic that counts its lanes.
  int bytes = 4;               ///< Of a lane's access.
  int target = -1;       ///< The instruction that a branch or a call goes to. None for one that is hardly ever taken.
  int stall = 0;         ///< Cycles before the warp's next instruction.
  int result_flag = -1;  ///< The one of a warp's six scoreboards that its result will clear.
  unsigned awaited = 0;  ///< A bit for each scoreboard that must be clear before it.
};

struct MachineKernel {
  int registers = 0;
  std::vector<MachineInstruction> instructions;
};

using MachineCode = std::map<std::string, MachineKernel>;

/// The kernels, by their symbols. @throws MachineError if the bytes are no cubin.
MachineCode read_cubin(const std::string& bytes, int capability);

interpreter::Assembly assembly_of(const MachineCode& code);

}  // namespace apod::estimating
