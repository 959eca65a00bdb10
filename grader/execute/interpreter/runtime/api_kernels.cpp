// Launches, graphs, and what can be asked about a kernel.
#include <climits>

#include "grader/execute/interpreter/runtime/api.hpp"

namespace apod::interpreter {
namespace {

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};
std::vector<Configuration> configurations;

const Kernel& kernel_at(const void* function) { return recorder().program().kernel(registered.at(function)); }

int resident_blocks(const void* function, int threads, std::size_t dynamic_bytes) {
  return residency(recorder().card(), threads, recorder().registers_of(registered.at(function)),
                   kernel_at(function).shared_bytes + dynamic_bytes)
      .first;
}

cudaError_t launch_kernel(const void* function, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                          cudaStream_t stream, bool is_cooperative) {
  const Shape shape{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes};
  std::vector<std::vector<std::byte>> copies;
  const bool has_grid = shape.blocks() > 0 && grid.x <= INT_MAX && grid.y <= 65535 && grid.z <= 65535;
  if (!has_grid && recorder().has_guessed()) return cudaSuccess;  // a made-up count may have sized it
  serve([&] {
    if (!has_grid || shape.threads() <= 0 || shape.threads() > 1024 ||
        resident_blocks(function, shape.threads(), shared_bytes) == 0) {
      throw Unsupported("a launch that this card would refuse");
    }
    for (const std::span<std::byte> parameter : kernel_at(function).parameters) {
      const auto* argument = static_cast<const std::byte*>(arguments[copies.size()]);
      copies.emplace_back(argument, argument + parameter.size());
    }
  });
  return submit(stream, [=] { recorder().launch(registered.at(function), shape, copies, is_cooperative); });
}

}  // namespace
}  // namespace apod::interpreter

using namespace apod::interpreter;

extern "C" {

void** __cudaRegisterFatBinary(void* binary) { return static_cast<void**>(binary); }
void __cudaRegisterFunction(void**, const char* function, char*, const char* symbol) { registered[function] = symbol; }
void __cudaRegisterVar(void**, char* variable, char*, const char* symbol) { registered[variable] = symbol; }

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  configurations.push_back({grid, block, shared_bytes, stream});
  return 0;
}
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, cudaStream_t* stream) {
  const Configuration& last = configurations.back();
  std::tie(*grid, *block, *shared_bytes, *stream) = std::tie(last.grid, last.block, last.shared_bytes, last.stream);
  configurations.pop_back();
  return cudaSuccess;
}
cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
  *kernel = function;
  return cudaSuccess;
}
cudaError_t __cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared,
                               cudaStream_t stream) {
  return launch_kernel(function, grid, block, arguments, shared, stream, false);
}
cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared,
                             cudaStream_t stream) {
  return launch_kernel(function, grid, block, arguments, shared, stream, false);
}
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* how, const void* function, void** arguments) {
  return launch_kernel(function, how->gridDim, how->blockDim, arguments, how->dynamicSmemBytes, how->stream, false);
}
cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared,
                                        cudaStream_t stream) {
  return launch_kernel(function, grid, block, arguments, shared, stream, true);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t, cudaStreamCaptureMode) {
  return serve([] { recorder().begin_capture(); });
}
cudaError_t cudaStreamEndCapture(cudaStream_t, cudaGraph_t* graph) {
  static std::deque<Recorder::Graph> graphs;
  return serve([=] { *graph = reinterpret_cast<cudaGraph_t>(&graphs.emplace_back(recorder().end_capture())); });
}
cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus* status) {
  *status = recorder().is_capturing() ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return cudaSuccess;
}
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* ready, cudaGraph_t graph, unsigned long long) {
  *ready = reinterpret_cast<cudaGraphExec_t>(graph);
  return cudaSuccess;
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream) {
  return submit(stream, [=] { recorder().replay(*reinterpret_cast<const Recorder::Graph*>(graph)); });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return serve([=] {
    *attributes = {};
    attributes->ptxVersion = attributes->binaryVersion = recorder().card().capability;
    attributes->numRegs = recorder().registers_of(registered.at(function));
    attributes->sharedSizeBytes = kernel_at(function).shared_bytes;
    attributes->maxThreadsPerBlock = 1024;
    while (attributes->maxThreadsPerBlock > kLanes && resident_blocks(function, attributes->maxThreadsPerBlock, 0) == 0)
      attributes->maxThreadsPerBlock -= kLanes;
  });
}
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t shared) {
  return serve([=] { *blocks = resident_blocks(function, threads, shared); });
}
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   size_t shared, unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared);
}

}  // extern "C"
