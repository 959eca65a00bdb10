// Runs nvcc's build of a `.cu` exercise with no card: the host code as it is, and a sample of each kernel from its PTX.
#include <driver_types.h>

#include "common/problem/inspection.hpp"
#include "grader/execute/interpreter/recording_json.hpp"
#include "grader/execute/interpreter/runtime/recorder.hpp"
#include "grader/execute/runner/last_words.hpp"
#include "grader/execute/runner/plain_device.hpp"

namespace apod::runner {
namespace {

using interpreter::Recorder;
using interpreter::Step;

class InterpretedBlock final : public Block {
 public:
  explicit InterpretedBlock(std::size_t bytes) : array_(Recorder::instance().allocate(bytes), bytes) {
    if (array_.data() == nullptr) throw std::bad_alloc();
  }

  void* data() const override { return array_.data(); }
  void upload(Region from) override { copy_bytes(from.array(), array_); }
  void download(Region to) const override {
    Recorder::instance().serve([] { Recorder::instance().settle(); });
    copy_bytes(array_, to.array());
  }
  // Zeros stay, since they are the safest index for a kernel that reads what a sample did not write.
  void poison() override {}

 private:
  std::span<std::byte> array_;
};

class InterpretedDevice final : public PlainDevice {
 public:
  void brief(const std::string& briefing) override {
    const nlohmann::json told = nlohmann::json::parse(briefing);
    recorder_.emplace(told.at("card"), told,
                      [](const std::string& what) { end_with({.findings = {{"needs_gpu", {}, what}}}); });
  }

  std::unique_ptr<Block> allocate(const std::string& /*name*/, std::size_t bytes) override {
    return std::make_unique<InterpretedBlock>(bytes);
  }

  Execution execute(const std::function<void()>& step) override {
    return {.interpreted = nlohmann::json(recorder_->record(step)).dump()};
  }

 private:
  void queue(const char* /*what*/, const std::vector<Operand>& operands, const std::function<void()>& compute,
             int key_bits) override {
    constexpr double kCostOfByte = 1.5;
    const Step step{.kind = key_bits > 0 ? Step::Kind::kSort : Step::Kind::kScan,
                    .bytes = static_cast<double>(operands.front().bytes),
                    .items = static_cast<double>(operands.back().bytes) / sizeof(int),
                    .key_bits = key_bits};
    recorder_->submit(stream(), [=, this] {
      recorder_->settle();
      if (recorder_->afford(kCostOfByte * step.bytes)) compute();
      recorder_->note(step, operands.front().start, operands.back().start);
    });
  }

  CUstream_st* stream() const override { return cudaStreamPerThread; }  // like a card's, it waits for the default one

  std::optional<Recorder> recorder_;
};

}  // namespace

std::unique_ptr<Device> make_device() { return std::make_unique<InterpretedDevice>(); }

}  // namespace apod::runner
