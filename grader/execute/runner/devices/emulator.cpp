// Runs `.cu` exercises on the CPU. The emulator sees every access, so its blocks need no guards.
#include "common/problem/inspection.hpp"
#include "grader/emulator/device.hpp"
#include "grader/emulator/progress.hpp"
#include "grader/execute/runner/last_words.hpp"
#include "grader/execute/runner/plain_device.hpp"

namespace apod::runner {
namespace {

class EmulatedBlock final : public Block {
 public:
  EmulatedBlock(const std::string& name, std::size_t bytes) : memory_(emulator::allocate(bytes, name)), bytes_(bytes) {}

  void* data() const override { return memory_.get(); }
  void upload(Region from) override {
    copy_bytes(from.array(), array());
    emulator::mark_written(data());
  }
  void download(Region to) const override { copy_bytes(array(), to.array()); }
  void poison() override { emulator::mark_unwritten(data(), kPoison); }

 private:
  struct Release {
    void operator()(void* memory) const { emulator::release(memory); }
  };

  std::span<std::byte> array() const { return {static_cast<std::byte*>(data()), bytes_}; }

  std::unique_ptr<void, Release> memory_;
  std::size_t bytes_;
};

class EmulatedDevice final : public PlainDevice {
 public:
  // Other runners and nvcc have the other cores, and a call's CPU time must not depend on how many there are.
  EmulatedDevice() { emulator::limit_helpers(1, 0); }

  std::unique_ptr<Block> allocate(const std::string& name, std::size_t bytes) override {
    return std::make_unique<EmulatedBlock>(name, bytes);
  }

  Execution execute(const std::function<void()>& step) override {
    Execution execution = PlainDevice::execute(step);
    execution.trace = emulator::finish_call();
    return execution;
  }

  void watch(Watching watching, const std::string& ptxas_report) override {
    emulator::count_resources_with([ptxas_report] { return ptxas_report; });
    emulator::count_by_site(watching == Watching::kBySite);
    is_sampling_ = watching >= Watching::kSampled;
    if (!is_sampling_) return;
    emulator::Sampling sampling{.blocks = 8, .most_thread_accesses = 2000, .on_unknown_read = give_up};
    if (watching == Watching::kSampledInFull) sampling.most_host_accesses = 500'000'000;
    emulator::sample(sampling);
  }

  void record(const RecordingPlan& plan) override { emulator::record(plan); }
  void stop_at(const Spot& spot) override { emulator::stop_at(spot); }
  Recording recorded() const override { return emulator::recorded(); }

  Progress progress() const override { return {emulator::launches_begun, emulator::blocks_ended}; }

  void disturb(const KernelProbe& probe) override {
    emulator::disturb(emulator::Disturbance{.sites = probe.sites,
                                            .arrays = probe.arrays,
                                            .classes = probe.classes,
                                            .class_mask = probe.class_mask,
                                            .seed = 1,
                                            .most_accesses = probe.most_accesses});
  }

 private:
  // The module must not go on with made-up values, so this process ends with what has been found.
  [[noreturn]] static void give_up() {
    Trace trace = emulator::finish_call();
    trace.is_cut_short = true;
    end_with(trace);
  }

  void queue(const char* what, const std::vector<Operand>& operands, const std::function<void()>& compute,
             int /*key_bits*/) override {
    std::vector<emulator::LentArray> arrays;
    arrays.reserve(operands.size());
    for (const auto& [name, start, bytes, is_output] : operands) arrays.push_back({name, start, bytes, is_output});
    const std::function<void()> skip = [arrays] {
      for (const emulator::LentArray& array : arrays) {
        if (array.is_output) emulator::mark_unknown(const_cast<void*>(array.start));
      }
    };
    emulator::queue_lent_work(what, std::move(arrays), is_sampling_ ? skip : compute);
  }

  CUstream_st* stream() const override { return emulator::default_stream(); }

  bool is_sampling_ = false;
};

}  // namespace

std::unique_ptr<Device> make_device() { return std::make_unique<EmulatedDevice>(); }

}  // namespace apod::runner
