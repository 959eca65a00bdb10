// What registers and shared memory allow. The emulator asks nvcc for both.
#include "harness.cuh"

__global__ void use_little(float* values) { values[threadIdx.x] = 1; }

__global__ void fill_shared_memory(float* values) {
  __shared__ float tile[12000];
  tile[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = tile[threadIdx.x / 2];
}

__global__ void fill_registers(double* totals, int steps) {
  double sums[70] = {};
  while (steps-- > 0) {
    for (int at = 0; at < 70; ++at) sums[at] = sums[at] * steps + at;
  }
  for (int at = 0; at < 70; ++at) atomicAdd(totals + at, sums[at]);
}

// Cards differ in shared memory and in threads, but all have the same registers.
CASE(occupancy) {
  int light = 0, tiled = 0, heavy = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&light, use_little, 256, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&tiled, fill_shared_memory, 256, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&heavy, fill_registers, 256, 0);
  put(out, {light >= 4, tiled > 0 && tiled < light, heavy});
}

CASE(too_many_registers) {
  double* totals = nullptr;
  cudaMalloc(&totals, 70 * sizeof(double));
  cudaMemset(totals, 0, 70 * sizeof(double));
  fill_registers<<<1, 1024>>>(totals, 1);
  const cudaError_t of_many = cudaGetLastError();
  fill_registers<<<1, 256>>>(totals, 1);
  put(out, {of_many, cudaGetLastError(), 1});
  cudaFree(totals);
}
