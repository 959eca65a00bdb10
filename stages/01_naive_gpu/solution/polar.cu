#include <apod/polar.hpp>
#include <initializer_list>

// One thread per beam.
// Limit: the allocation and the copies, which take far longer than the kernel.
__global__ void place_beams(const float* ranges, int count, float first_angle, float step, float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float angle = first_angle + i * step;
  x[i] = ranges[i] * cosf(angle);
  y[i] = ranges[i] * sinf(angle);
}

cudaError_t polar(const float* ranges, int count, float first_angle, float step, float* x, float* y, int threads) {
  if (count == 0) return cudaSuccess;  // a launch of no blocks is an error
  const size_t bytes = count * sizeof(float);
  float* device_ranges = nullptr;
  float* device_x = nullptr;
  float* device_y = nullptr;

  // Each step runs only if all before it have succeeded.
  cudaError_t status = cudaMalloc(&device_ranges, bytes);
  if (status == cudaSuccess) status = cudaMalloc(&device_x, bytes);
  if (status == cudaSuccess) status = cudaMalloc(&device_y, bytes);
  if (status == cudaSuccess) status = cudaMemcpy(device_ranges, ranges, bytes, cudaMemcpyHostToDevice);
  if (status == cudaSuccess) {
    place_beams<<<(count + threads - 1) / threads, threads>>>(device_ranges, count, first_angle, step, device_x,
                                                              device_y);
    status = cudaGetLastError();
  }
  if (status == cudaSuccess) status = cudaMemcpy(x, device_x, bytes, cudaMemcpyDeviceToHost);
  if (status == cudaSuccess) status = cudaMemcpy(y, device_y, bytes, cudaMemcpyDeviceToHost);

  for (float* array : {device_ranges, device_x, device_y}) {
    const cudaError_t freed = cudaFree(array);  // a null pointer is fine
    if (status == cudaSuccess) status = freed;
  }
  return status;
}
