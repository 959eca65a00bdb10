// Runs `.cu` exercises on the card.
#include <cstdlib>

#include "common/cuda/device_context.hpp"
#include "common/cuda/timer.hpp"
#include "common/problem/call.hpp"
#include "grader/execute/runner/devices/exact_gpu.hpp"

namespace apod::runner {
namespace {

__global__ void fill_halves(std::uint16_t* halves, std::size_t count) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) halves[i] = kPoison & 0xffff;
}

void poison_memory(const cuda::DeviceArray<std::byte>& memory) {
  fill_halves<<<1024, 256>>>(reinterpret_cast<std::uint16_t*>(memory.data()), memory.size() / 2);
  cuda::check(cudaDeviceSynchronize(), "poisoning memory");
}

class GpuBlock final : public Block {
 public:
  explicit GpuBlock(std::size_t bytes) : memory_(bytes + 2 * kGuardBytes) {}

  void* data() const override { return memory_.data() + kGuardBytes; }
  void upload(Region from) override {
    memory_.upload(from.whole);
    cuda::check(cudaDeviceSynchronize());
  }
  void download(Region to) const override {
    cuda::check(cudaMemcpy(to.whole.data(), memory_.data(), memory_.size(), cudaMemcpyDeviceToHost));
  }
  void poison() override { poison_memory(memory_); }

 private:
  cuda::DeviceArray<std::byte> memory_;
};

bool is_fault_of_machine(cudaError_t status) {
  return status == cudaErrorECCUncorrectable || status == cudaErrorDevicesUnavailable || status == cudaErrorNoDevice ||
         status == cudaErrorNvlinkUncorrectable;
}

Finding explain(const cuda::Error& error) {
  const std::string said = error.what();
  const char* locate = "\n`apod check --sanitize` finds the line";
  if (error.status() == cudaErrorIllegalAddress) return {"out_of_bounds", {}, said + locate};
  if (error.status() == cudaErrorMisalignedAddress) return {"misaligned", {}, said + locate};
  return {
      "cuda_error",
      {},
      said +
          "\na launch needs at least one block, at most 1,024 threads a block, and at most 65,535 blocks in y and z"};
}

class GpuDevice final : public Device {
 public:
  // Pinned memory copies several times faster. Where pinning is refused, copies still work.
  void share(std::span<std::byte> memory) override {
    constexpr std::size_t kWorthPinning = 8 << 20;
    pinned_.reset();
    if (memory.size() < kWorthPinning) return;
    if (cudaHostRegister(memory.data(), memory.size(), cudaHostRegisterDefault) == cudaSuccess)
      pinned_.reset(memory.data());
    static_cast<void>(cudaGetLastError());
  }

  std::unique_ptr<Block> allocate(const std::string& /*name*/, std::size_t bytes) override {
    return std::make_unique<GpuBlock>(bytes);
  }

  Context& context() override { return context_; }

  void reset() override {
    context_.release_scratch();
    context_.release_storage();
    context_.forget_peaks();
    for (const cuda::Arena* arena : {&context_.scratch_arena(), &context_.storage_arena()}) {
      for (const auto& block : arena->blocks()) poison_memory(block);
    }
  }

  Execution execute(const std::function<void()>& step) override {
    Execution execution;
    timer_.chill();
    try {
      execution.milliseconds = timer_.time(step);
    } catch (const cuda::Error& error) {
      if (is_fault_of_machine(error.status())) throw;
      execution.trace.findings.push_back(explain(error));
    }
    execution.scratch_bytes = context_.scratch_arena().peak() + context_.storage_arena().peak();
    return execution;
  }

 private:
  cuda::DeviceContext context_;
  cuda::Timer timer_{context_.stream()};
  std::unique_ptr<void, cuda::Releaser<cudaHostUnregister>> pinned_;
};

}  // namespace

std::unique_ptr<Device> make_device() {
  if (std::getenv("APOD_EXACT_MEMORY") != nullptr) return make_exact_gpu();
  return std::make_unique<GpuDevice>();
}

}  // namespace apod::runner
