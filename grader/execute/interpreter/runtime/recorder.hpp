/// @file
/// The interpreted card, as the CUDA runtime and the runner see it. Work is done as soon as it is asked for, whatever
/// its stream, and noted in a Recording with that stream.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "grader/execute/cards/card_model.hpp"
#include "grader/execute/interpreter/ptx/program.hpp"
#include "grader/execute/interpreter/runtime/launch.hpp"

namespace apod::interpreter {

/// The handles of streams and events are the numbers that steps know them by.
inline int number_of(const void* handle) { return static_cast<int>(reinterpret_cast<std::intptr_t>(handle)); }

class Recorder {
 public:
  using Work = std::function<void()>;
  using Graph = std::vector<Work>;

  /// There is one, and it must be made before a module is opened. `give_up` is told what cannot be run, and does not
  /// return.
  Recorder(CardModel card, Briefing briefing, std::function<void(const std::string&)> give_up);
  static Recorder& instance();

  const CardModel& card() const { return card_; }
  DeviceMemory& memory() { return memory_; }
  /// Whether some results so far were made up.
  bool has_guessed() const { return recording_.guessed_data; }
  Program& program() { return *program_; }
  /// As cudaMalloc and cudaFree. The driver maps blocks of 2 MB, which small allocations share, so release() returns
  /// the bytes that it unmaps, or else 0.
  std::byte* allocate(std::size_t bytes);
  std::size_t release(const void* start);

  int registers_of(const std::string& symbol) const;

  /// Runs one step of an exercise, from an idle card with a cold cache.
  Recording record(const Work& step);

  /// Does something for the module, off the clock of its own host code.
  void serve(const Work& work);
  /// The same for work on a stream, unless a graph is being captured, which then gets it.
  void submit(const void* stream, Work work);

  void begin_capture() { capture_.emplace(); }
  Graph end_capture() { return std::exchange(capture_, std::nullopt).value_or(Graph{}); }
  bool is_capturing() const { return capture_.has_value(); }

  // The rest is for work that is being served.

  void replay(const Graph& graph);
  void launch(const std::string& symbol, const Shape& shape, const std::vector<std::vector<std::byte>>& arguments,
              bool is_cooperative);
  /// Brings memory up to date, for work that is about to use it.
  void settle();
  /// Notes work that reads and writes Step::bytes at each of these places, which may be null or the host's.
  void note(Step step, const void* read = nullptr, const void* written = nullptr);
  /// Runs the module's own code as a step of the stream.
  void call_back(const Work& work);
  /// Whether the budget allows work that is done on this machine in place of the card. If so, it is paid for.
  bool afford(double cost);

 private:
  struct Pending {
    std::unique_ptr<Launch> launch;
    int kernel = -1;  // in the recording, or -1 once it has been accounted for
    int stream = kDefaultStream;
    bool in_graph = false;
    bool is_of_library = false;
    std::vector<Step> later;  // which do not use its results
  };

  using Likeness = std::tuple<Step::Kind, Step::Memory, int, int, int, double, double, bool>;

  double budget() const;
  void note_host_time();
  void add_step(const Step& step);
  void account();

  CardModel card_;
  std::map<std::string, int> registers_;
  std::function<void(const std::string&)> give_up_;
  DeviceMemory memory_;
  L2Cache cache_;
  std::optional<Program> program_;
  Recording recording_;
  Pending pending_;
  std::map<std::string, int> launches_;
  std::map<Likeness, std::pair<int, int>> alike_;  // how many, and the last
  std::optional<Graph> capture_;
  int stream_ = kDefaultStream;  // of the work that is being served
  bool is_replaying_ = false;
  std::size_t small_bytes_ = 0;  // in the allocations that share blocks
  double whole_budget_;
  double spent_ = 0;
  double host_since_ms_ = 0;
};

}  // namespace apod::interpreter
