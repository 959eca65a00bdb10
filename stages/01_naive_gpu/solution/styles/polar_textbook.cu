// A macro returns at the first error, a class frees, and all three arrays are copied in.
#include <apod/polar.hpp>

#define CHECK(call) \
  if (const cudaError_t status = (call); status != cudaSuccess) return status

struct DeviceArray {
  ~DeviceArray() { cudaFree(data); }
  float* data = nullptr;
};

__global__ void place_beams(const float* ranges, int count, float first_angle, float step, float* x, float* y) {
  const int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i < count) {
    x[i] = ranges[i] * __cosf(first_angle + i * step);
    y[i] = ranges[i] * __sinf(first_angle + i * step);
  }
}

cudaError_t polar(const float* ranges, int count, float first_angle, float step, float* x, float* y, int threads) {
  if (count == 0) return cudaSuccess;
  const size_t size = count * sizeof(float);
  DeviceArray d_ranges, d_x, d_y;
  CHECK(cudaMalloc((void**)&d_ranges.data, size));
  CHECK(cudaMalloc((void**)&d_x.data, size));
  CHECK(cudaMalloc((void**)&d_y.data, size));
  CHECK(cudaMemcpy(d_ranges.data, ranges, size, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(d_x.data, x, size, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(d_y.data, y, size, cudaMemcpyHostToDevice));
  place_beams<<<ceil(count / double(threads)), threads>>>(d_ranges.data, count, first_angle, step, d_x.data, d_y.data);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaMemcpy(x, d_x.data, size, cudaMemcpyDeviceToHost));
  CHECK(cudaMemcpy(y, d_y.data, size, cudaMemcpyDeviceToHost));
  return cudaSuccess;
}
