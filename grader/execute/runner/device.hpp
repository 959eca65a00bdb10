/// @file
/// What differs between the runners for the host, the emulator and the GPU.
#pragma once

#include <apod/context.hpp>
#include <functional>
#include <memory>
#include <string>

#include "common/problem/recording.hpp"
#include "common/problem/trace.hpp"
#include "grader/execute/runner/memory.hpp"
#include "grader/execute/runner/probe.hpp"

namespace apod::runner {

/// The exercise's copy of one array.
class Block {
 public:
  virtual ~Block() = default;
  virtual void* data() const = 0;
  virtual void upload(Region from) = 0;
  /// Brings back the array, and whichever guards this kind of block keeps.
  virtual void download(Region to) const = 0;
  virtual void poison() = 0;
};

/// What one step of the exercise came to.
struct Execution {
  double milliseconds = 0;
  std::size_t scratch_bytes = 0;
  Trace trace;
  std::string interpreted;  ///< The interpreter's recording, as JSON.
};

/// How many launches have begun on the emulator, and how many blocks have ended.
struct Progress {
  std::uint64_t launch = 0;
  std::uint64_t blocks = 0;
};

class Device {
 public:
  virtual ~Device() = default;
  /// Tells of the memory that copies will come from and go to, or with an empty span, that it is about to go.
  virtual void share(std::span<std::byte> /*memory*/) {}
  virtual std::unique_ptr<Block> allocate(const std::string& name, std::size_t bytes) = 0;
  virtual Context& context() = 0;
  /// Takes back the context's memory, so that the next call finds poison in it.
  virtual void reset() = 0;
  /// These mean something only to the emulator. Each holds for all later steps.
  virtual void watch(Watching /*watching*/, const std::string& /*ptxas_report*/) {}
  virtual void disturb(const KernelProbe& /*probe*/) {}
  virtual void record(const RecordingPlan& /*plan*/) {}
  virtual void stop_at(const Spot& /*spot*/) {}
  virtual Recording recorded() const { return {}; }
  /// Only the interpreter needs this, before a module is opened.
  virtual void brief(const std::string& /*briefing*/) {}
  /// Safe in a signal's handler.
  virtual Progress progress() const { return {}; }
  /// Runs a step to its very end, on the clock.
  virtual Execution execute(const std::function<void()>& step) = 0;
};

/// Each runner defines this. It throws if the device cannot start.
std::unique_ptr<Device> make_device();

}  // namespace apod::runner
