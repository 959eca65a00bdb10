// The runtime API, and the launches that a card refuses.
#pragma once

#include "harness.cuh"

__global__ void double_all(int* values) { values[global_rank()] *= 2; }
__global__ void __launch_bounds__(64) bounded() {}
__global__ void nothing() {}

CASE(streams_and_events) {
  cudaStream_t first, second;
  cudaEvent_t start, copied;
  cudaStreamCreate(&first);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreate(&start);
  cudaEventCreate(&copied);
  int* between = nullptr;
  cudaMallocAsync(&between, 256, first);
  cudaEventRecord(start, first);
  cudaMemcpyAsync(between, in, 256, cudaMemcpyDeviceToDevice, first);
  cudaMemsetAsync(between + 60, 1, 8, first);
  cudaEventRecord(copied, first);
  cudaStreamWaitEvent(second, copied);
  double_all<<<2, 32, 0, second>>>(between);
  cudaMemcpyAsync(out, between, 256, cudaMemcpyDefault, second);
  cudaFreeAsync(between, second);
  cudaStreamSynchronize(second);
  float milliseconds = -1;
  put(out + 64,
      {cudaEventElapsedTime(&milliseconds, start, copied), milliseconds >= 0, cudaEventQuery(copied),
       cudaEventDestroy(start), cudaEventDestroy(copied), cudaStreamDestroy(first), cudaStreamDestroy(second)});
}

CASE(host_visible_memory) {
  int *pinned, *mapped, *managed;
  cudaHostAlloc(&pinned, 128, cudaHostAllocMapped);
  cudaHostGetDevicePointer(&mapped, pinned, 0);
  cudaMallocManaged(&managed, 128);
  for (int at = 0; at < 32; ++at) pinned[at] = managed[at] = at;
  double_all<<<1, 32>>>(mapped);
  double_all<<<1, 16>>>(managed);
  cudaDeviceSynchronize();
  cudaPointerAttributes kinds[3];
  cudaPointerGetAttributes(&kinds[0], pinned);
  cudaPointerGetAttributes(&kinds[1], managed);
  cudaPointerGetAttributes(&kinds[2], in);
  put(out, {pinned[31], managed[15], managed[16], kinds[0].type, kinds[1].type, kinds[2].type});
  cudaFreeHost(pinned);
  cudaFree(managed);
}

CASE(pitched_copies) {
  int* rows = nullptr;
  size_t pitch = 0;
  cudaMallocPitch(&rows, &pitch, 40, 6);
  cudaMemset2D(rows, pitch, 1, 40, 6);
  cudaMemcpy2D(rows, pitch, in, 100, 28, 5, cudaMemcpyDeviceToDevice);
  cudaMemcpy2D(out, 40, rows, pitch, 40, 6, cudaMemcpyDeviceToDevice);
  cudaFree(rows);
}

CASE(device_properties) {
  cudaDeviceProp card;
  int device = -1, warp = 0, blocks = 0;
  cudaGetDevice(&device);
  cudaGetDeviceProperties(&card, device);
  cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, device);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, double_all, 256, 0);
  put(out, {warp, card.maxThreadsPerBlock, card.maxThreadsDim[2], card.maxGridSize[1], card.multiProcessorCount > 0,
            blocks > 0, static_cast<int>(card.sharedMemPerBlock), static_cast<int>(card.totalConstMem)});
}

// Which error it is changed with CUDA 13, so only the refusal counts.
CASE(refused_launches) {
  std::vector<int> refused;
  const auto attempt = [&](void (*kernel)(), dim3 grid, dim3 block, size_t shared_bytes = 0) {
    kernel<<<grid, block, shared_bytes>>>();
    refused.push_back(cudaPeekAtLastError() != cudaSuccess && cudaGetLastError() != cudaSuccess);
  };
  attempt(nothing, 0, 32);
  attempt(nothing, 1, 0);
  attempt(nothing, 1, 1024);
  attempt(nothing, 1, 1025);
  attempt(nothing, 1, dim3(32, 33));
  attempt(nothing, 1, dim3(1, 1, 65));
  attempt(nothing, 65536, 1);
  attempt(nothing, dim3(1, 65536), 1);
  attempt(nothing, 1, 1, 48 << 10);
  attempt(nothing, 1, 1, (48 << 10) + 1);
  attempt(bounded, 1, 64);
  attempt(bounded, 1, 65);
  put(out, refused);
}

CASE(refused_calls) {
  int on_host[4] = {};
  void* huge = nullptr;
  put(out, {cudaMemcpy(out, in, kWords * sizeof(int) + 4, cudaMemcpyDeviceToDevice),
            cudaMemcpy(on_host, in, sizeof(on_host), cudaMemcpyHostToDevice), cudaMemset(on_host, 0, sizeof(on_host)),
            cudaFree(out + 1), cudaFree(nullptr), cudaMalloc(&huge, size_t{1} << 46), cudaSetDevice(99),
            cudaMemcpyToSymbol(on_host, on_host, 4), cudaGetLastError(), cudaGetLastError(),
            static_cast<int>(strlen(cudaGetErrorString(cudaErrorMemoryAllocation)))});
}

__device__ int table[32];
__device__ int unlocated[32];

CASE(names_of_device_variables) {
  int* address = nullptr;
  size_t bytes = 0;
  cudaGetSymbolAddress(reinterpret_cast<void**>(&address), table);
  cudaGetSymbolSize(&bytes, table);
  cudaMemcpy(address, in, bytes, cudaMemcpyDeviceToDevice);
  double_all<<<1, 32>>>(address);
  cudaMemcpyFromSymbol(out, table, bytes, 0, cudaMemcpyDeviceToDevice);
  const int one = 1;
  put(out + 32, {cudaMemcpy(unlocated, &one, sizeof(one), cudaMemcpyHostToDevice), cudaMemset(unlocated, 0, bytes),
                 cudaMemcpyToSymbol(address, &one, sizeof(one)), cudaGetLastError()});
}
