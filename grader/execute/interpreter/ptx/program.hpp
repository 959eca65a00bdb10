/// @file
/// A module's device code: its variables, and its kernels in the form that the interpreter runs.
#pragma once

#include "grader/execute/interpreter/machine/code.hpp"
#include "grader/execute/interpreter/machine/device_memory.hpp"

namespace apod::interpreter {

class Program {
 public:
  /// Puts the module's variables into the memory. @throws Unsupported
  Program(Briefing briefing, DeviceMemory& memory);

  /// Null if there is no such variable in global or constant memory.
  std::byte* variable(const std::string& symbol) const;

  /// An instruction that the interpreter lacks throws only if it is run. @throws Unsupported
  const Kernel& kernel(const std::string& symbol);

 private:
  friend class Decoder;

  std::set<int> merged_atomics_;
  PtxText text_;
  DeviceMemory& memory_;
  std::map<std::string, std::byte*> variables_;
  std::byte* grid_barrier_;  // the workspace of cooperative groups
  std::map<std::string, Kernel> kernels_;
  std::deque<Statement> rewritten_;  // which instructions point to
};

}  // namespace apod::interpreter
