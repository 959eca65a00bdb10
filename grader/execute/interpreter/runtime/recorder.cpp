#include "grader/execute/interpreter/runtime/recorder.hpp"

#include <driver_types.h>

#include <ctime>

namespace apod::interpreter {
namespace {

// In simple instructions, so that what is sampled does not depend on this machine. The budget takes a few seconds.
constexpr double kBudget = 1e9;
constexpr double kBudgetAfterLibraries = 2e8;  // which have taken nvcc most of the time that a student will wait
constexpr double kLeastBudget = 1e8;
constexpr double kCostOfLaunch = 1.5e5;
constexpr double kCostOfWatching = 2;
constexpr double kShortestHostMs = 0.2;  // less is lost among the faults of a first call
constexpr std::size_t kDriverBlock = 2 << 20;
constexpr int kMostStepsAlike = 40;
constexpr std::size_t kMostSteps = 4000;
constexpr std::size_t kMostStepsInOrder = 20'000;

Recorder* the_recorder = nullptr;

// The PTX names the files that its code came from.
double budget_for(const std::string& ptx) {
  const bool has_libraries = ptx.find("/thrust/") != std::string::npos || ptx.find("/cub/device/") != std::string::npos;
  return has_libraries ? kBudgetAfterLibraries : kBudget;
}

double cpu_milliseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
}

}  // namespace

Recorder::Recorder(CardModel card, Briefing briefing, std::function<void(const std::string&)> give_up)
    : card_(std::move(card)),
      registers_(briefing.assembly.registers),
      give_up_(std::move(give_up)),
      cache_(card_, memory_),
      whole_budget_(budget_for(briefing.ptx)) {
  the_recorder = this;
  serve([&] { program_.emplace(std::move(briefing), memory_); });
}

Recorder& Recorder::instance() { return *the_recorder; }

int Recorder::registers_of(const std::string& symbol) const {
  return registers_.contains(symbol) ? registers_.at(symbol) : 0;
}

std::byte* Recorder::allocate(std::size_t bytes) {
  if (bytes <= kDriverBlock / 2) small_bytes_ += bytes;
  return memory_.allocate(bytes);
}

std::size_t Recorder::release(const void* start) {
  const std::size_t bytes = memory_.release(start);
  if (bytes > kDriverBlock / 2) return bytes;
  const auto blocks = [&] { return (small_bytes_ + kDriverBlock - 1) / kDriverBlock; };
  const std::size_t before = blocks();
  small_bytes_ -= bytes;
  return (before - blocks()) * kDriverBlock;
}

double Recorder::budget() const { return std::max(whole_budget_ - spent_, kLeastBudget); }

bool Recorder::afford(double cost) {
  spent_ += cost;
  recording_.guessed_data = recording_.guessed_data || spent_ > whole_budget_;
  return spent_ <= whole_budget_;
}

void Recorder::note_host_time() {
  const double taken = cpu_milliseconds() - host_since_ms_;
  if (taken >= kShortestHostMs) note({.kind = Step::Kind::kHost, .host_ms = taken});
}

void Recorder::serve(const Work& work) {
  note_host_time();
  try {
    work();
  } catch (const Unsupported& obstacle) {
    give_up_(obstacle.what());
  } catch (const std::out_of_range&) {
    give_up_("PTX of this form");
  }
  host_since_ms_ = cpu_milliseconds();
}

void Recorder::submit(const void* stream, Work work) {
  if (capture_) return capture_->push_back(std::move(work));
  serve([&] {
    stream_ = stream == cudaStreamLegacy ? kDefaultStream : number_of(stream);
    work();
  });
}

void Recorder::call_back(const Work& work) {
  settle();
  const double start = cpu_milliseconds();
  work();
  note({.kind = Step::Kind::kCallback, .host_ms = cpu_milliseconds() - start});
}

Recording Recorder::record(const Work& step) {
  serve([&] {
    settle();
    recording_ = {.guessed_data = recording_.guessed_data};
    alike_.clear();
    launches_.clear();
    cache_.empty();
  });
  step();
  serve([&] { account(); });
  return recording_;
}

void Recorder::replay(const Graph& graph) {
  note({.kind = Step::Kind::kGraph});
  is_replaying_ = true;
  for (const Work& work : graph) work();
  is_replaying_ = false;
}

// After the first few of a size, a step only moves the mean of the last one.
void Recorder::add_step(const Step& step) {
  const bool is_full = recording_.steps.size() >= kMostSteps;
  auto& [count, last] = alike_[{step.kind, step.memory, step.stream, step.event, step.kernel, is_full ? 0 : step.blocks,
                                is_full ? 0 : step.bytes, step.in_graph}];
  if (++count <= kMostStepsAlike) {
    last = static_cast<int>(recording_.steps.size());
    recording_.steps.push_back(step);
  } else {
    Step& mean = recording_.steps[last];
    mean.times += 1;
    for (const auto member : {&Step::bytes, &Step::host_ms, &Step::blocks, &Step::work, &Step::largest_work,
                              &Step::path, &Step::longest_path, &Step::dram_bytes, &Step::hottest_ns}) {
      mean.*member += (step.*member - mean.*member) / mean.times;
    }
  }
  if (recording_.order.size() < kMostStepsInOrder) recording_.order.push_back(last);
}

void Recorder::note(Step step, const void* read, const void* written) {
  if (step.stream != kAllStreams) step.stream = stream_;
  step.in_graph = is_replaying_;
  step.dram_bytes += cache_.touch(memory_.find(read), step.bytes);
  if (memory_.find(written) >= 0) step.dram_bytes += cache_.written_back(step.bytes, step.dram_bytes);
  cache_.touch(memory_.find(written), step.bytes);
  pending_.kernel >= 0 ? pending_.later.push_back(step) : add_step(step);
}

void Recorder::account() {
  if (pending_.kernel < 0) return;
  Step step = pending_.launch->account(recording_.kernels[pending_.kernel], cache_);
  step.kernel = std::exchange(pending_.kernel, -1);
  step.stream = pending_.stream;
  step.in_graph = pending_.in_graph;
  add_step(step);
  for (const Step& later : std::exchange(pending_.later, {})) add_step(later);
  recording_.cut_short = recording_.cut_short || pending_.launch->tally().cut_short;
  recording_.strayed = recording_.strayed || pending_.launch->tally().strayed;
}

void Recorder::settle() {
  if (!pending_.launch) return;
  const double sampled = pending_.launch->tally().cost;
  if (!pending_.launch->complete(whole_budget_ - spent_, pending_.is_of_library)) recording_.guessed_data = true;
  spent_ += pending_.launch->tally().cost - sampled;
  account();
  pending_.launch.reset();
}

void Recorder::launch(const std::string& symbol, const Shape& shape,
                      const std::vector<std::vector<std::byte>>& arguments, bool is_cooperative) {
  settle();
  const Kernel& kernel = program_->kernel(symbol);
  const auto known = std::ranges::find(recording_.kernels, symbol, &KernelRecord::symbol);
  const auto index = static_cast<int>(known - recording_.kernels.begin());
  if (known == recording_.kernels.end()) {
    recording_.kernels.push_back({symbol, registers_of(symbol), 0, kernel.sites});
  } else if (spent_ > whole_budget_) {  // it is taken to do what it did last time
    const auto is_launch_of_it = [&](const Step& step) {
      return step.kind == Step::Kind::kLaunch && step.kernel == index;
    };
    auto last = std::find_if(recording_.steps.rbegin(), recording_.steps.rend(), [&](const Step& step) {
      return is_launch_of_it(step) && step.blocks == static_cast<double>(shape.blocks());
    });
    if (last == recording_.steps.rend() && spent_ > 1.2 * whole_budget_)
      last = std::find_if(recording_.steps.rbegin(), recording_.steps.rend(), is_launch_of_it);
    if (last != recording_.steps.rend()) {
      Step again = *last;
      again.times = 1;
      again.stream = stream_;
      again.in_graph = is_replaying_;
      recording_.guessed_data = true;
      return add_step(again);
    }
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) std::ranges::copy(arguments[i], kernel.parameters[i].begin());
  pending_ = {std::make_unique<Launch>(kernel, shape, registers_of(symbol), card_, memory_), index, stream_,
              is_replaying_, symbol.starts_with("_ZN3cub") || symbol.starts_with("_ZN6thrust")};
  pending_.launch->sample(is_cooperative, budget(), launches_[symbol]++);
  spent_ += kCostOfLaunch + pending_.launch->tally().cost + kCostOfWatching * pending_.launch->tally().watched_cost;
}

}  // namespace apod::interpreter
