/// @file
/// Calls to a module in a process of its own, with the checks that hold for every problem.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "common/problem/call.hpp"
#include "common/problem/recording.hpp"
#include "common/problem/trace.hpp"
#include "grader/execute/modules/failure.hpp"
#include "grader/execute/runner/memory.hpp"
#include "grader/execute/session/connection.hpp"

namespace apod {

/// What a call took and did.
struct CallReport {
  double milliseconds = 0;   ///< By the runner's clock.
  double witnessed_ms = 0;   ///< By the grader's, which includes the messages both ways.
  double round_trip_ms = 0;  ///< By the grader's too, from handing over the inputs to holding the outputs.
  double upload_ms = 0;      ///< Of the inputs that had changed.
  double download_ms = 0;
  std::size_t scratch_bytes = 0;
  Trace trace;
  std::vector<double> loop_ms;  ///< Of each call, if it was made in a loop.
};

/// The first finding's kind as the verdict, with the first few as the explanation. There must be at least one.
Failure failure_for(std::vector<Finding> findings);

/// Use it on the thread that made it. After it has thrown for anything but the contents of an array, only take_output()
/// and hang_up() may be called.
class Session {
 public:
  /// @throws Failure, MachineError as Connection does.
  Session(const Module& module, const Limits& limits, std::vector<std::string> launcher = {},
          Watching watching = Watching::kByLine);

  /// Fills the call's outputs. Running the same Call again sends only what was edited. Checking that the inputs are
  /// unchanged costs a copy of them all, so a series of calls may leave it to the last.
  /// `in_a_loop` has the runner repeat the call, from the same start each time; the outputs are the last one's.
  /// @throws Failure for any finding, a written guard, a changed input, or poison, NaN or infinity in an output.
  CallReport run(Call& call, bool check_inputs = true, bool in_a_loop = false);

  /// From now on, no other session's call is on the card during one of this one's. Their copies may be.
  void go_on_the_clock() { is_timed_ = true; }

  /// The bytes of each array that a call writes.
  using Outputs = std::map<const Buffer*, std::vector<std::byte>>;

  /// Runs the call on the emulator with some values changed, and leaves the Call as it is. Empty if the run went
  /// astray. A session that probes must keep to one Call, and do nothing else. @throws Failure
  std::optional<Outputs> run_probed(const Call& call, const KernelProbe& probe);

  struct Sampled {
    std::optional<Failure> failure;  ///< Only for a finding. A sample that crashes or hangs proves nothing.
    bool can_go_on = false;          ///< Whether the session can run another.
    Counts totals;                   ///< Of the call and of what prepares it. Only if it can go on.
  };

  /// Runs the call in a session that was made with Watching::kSampled.
  Sampled run_sampled(const Call& call);

  /// Has the emulator record all later calls.
  void record(const RecordingPlan& plan);
  /// What it has recorded. It may be asked after a finding, but not after a crash or a hang. @throws Failure
  Recording recorded();

  /// Saves the call in a folder instead of running it, and returns the command that makes it, for a debugger to start.
  /// The emulator then stops at the spot, as its stop_at() says.
  std::vector<std::string> save(const Module& module, const Call& call, const Spot& stop,
                                const std::filesystem::path& folder);

  /// Runs the call in the interpreter, and returns its recording as JSON. The outputs mean nothing. @throws Failure
  std::string run_interpreted(const Call& call);

  /// Goes on with another module for the same target. The two share a process, so this is only for the kit's own code.
  void open(const Module& module) { connection_.open(module); }

  std::string take_output() { return connection_.take_output(); }
  void hang_up() { connection_.hang_up(); }

 private:
  struct Slot {
    std::shared_ptr<void> owner;  // tells this buffer from a later one at the same address
    std::size_t offset = 0;
    std::optional<std::uint64_t> sent_version;
  };

  nlohmann::json bind(const Call& call);
  nlohmann::json stage_inputs(const Call& call);
  nlohmann::json make_call(bool in_a_loop, CallReport& report);
  CallReport exchange(Call& call, bool check_inputs, bool in_a_loop);
  Region region(const Call& call, std::size_t i) const;

  Descriptor shared_file_;
  Mapping shared_;
  Connection connection_;
  std::vector<Slot> slots_;
  bool uses_card_;
  bool is_timed_ = false;
};

}  // namespace apod
