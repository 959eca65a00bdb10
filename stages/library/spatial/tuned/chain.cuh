/// @file
/// Chains of short kernels. From Hopper on, the next kernel's blocks can take their places while the last one still
/// runs, which saves about 2 µs a launch. NVIDIA calls this programmatic dependent launch.
#pragma once

#include <cuda_runtime.h>

#include "common/cuda/resources.hpp"

namespace apod::tuned {

/// Waits for the kernel before, and lets the next one start. Some thread of each block of a chained kernel must call
/// it. Until then, a thread may read only what was finished two kernels ago. No load after it may be an `__ldg`, which
/// the compiler is free to move ahead.
__device__ inline void follow_chain() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

/// What is known of a kernel on the current card. It is kept, since each question would delay a short chain.
template <auto Kernel>
cudaFuncAttributes& attributes_of() {
  thread_local int known_device = -1;
  thread_local cudaFuncAttributes attributes;
  int device = 0;
  cuda::check(cudaGetDevice(&device));
  if (device != known_device) cuda::check(cudaFuncGetAttributes(&attributes, Kernel));
  known_device = device;
  return attributes;
}

/// The architecture, such as 90, whose code the current card runs for this kernel.
template <auto Kernel>
int architecture_of() {
  return attributes_of<Kernel>().ptxVersion;
}

enum class Start {
  kEarly,        ///< While the kernel before still runs.
  kAllTogether,  ///< After it, as a cooperative launch, so that its blocks may wait for one another.
};

struct LaunchShape {
  std::size_t blocks;
  int threads;
  int shared_bytes = 0;
  Start start = Start::kEarly;
};

/// Launches a kernel that calls follow_chain().
template <auto Kernel, class... Arguments>
void launch_chained(LaunchShape shape, cudaStream_t stream, const Arguments&... arguments) {
  cudaFuncAttributes& known = attributes_of<Kernel>();
  if (shape.shared_bytes > known.maxDynamicSharedSizeBytes) {
    cuda::check(cudaFuncSetAttribute(Kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shape.shared_bytes));
    known.maxDynamicSharedSizeBytes = shape.shared_bytes;
  }
  cudaLaunchAttribute start{};
  if (shape.start == Start::kEarly) {
    start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    start.val.programmaticStreamSerializationAllowed = 1;
  } else {
    start.id = cudaLaunchAttributeCooperative;
    start.val.cooperative = 1;
  }
  cudaLaunchConfig_t launch{};
  launch.gridDim = shape.blocks;
  launch.blockDim = shape.threads;
  launch.dynamicSmemBytes = shape.shared_bytes;
  launch.stream = stream;
  launch.attrs = &start;
  launch.numAttrs = shape.start == Start::kAllTogether || known.ptxVersion >= 90 ? 1 : 0;
  cuda::check(cudaLaunchKernelEx(&launch, Kernel, arguments...), "launching a kernel");
}

}  // namespace apod::tuned
