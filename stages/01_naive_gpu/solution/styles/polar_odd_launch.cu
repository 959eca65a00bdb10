// One allocation, a fixed grid with a grid-stride loop, x in the place of the ranges, and one look at the errors.
#include <apod/polar.hpp>

__global__ void place_beams(float* xy, int count, double first_angle, double step) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    xy[count + i] = xy[i] * sin(first_angle + i * step);
    xy[i] *= cos(first_angle + i * step);
  }
}

cudaError_t polar(const float* ranges, int count, float first_angle, float step, float* x, float* y, int threads) {
  const size_t bytes = count * sizeof(float);
  float* xy = nullptr;
  if (const cudaError_t status = cudaMalloc(&xy, 2 * bytes + 4)) return status;
  cudaMemcpyAsync(xy, ranges, bytes, cudaMemcpyDefault);
  place_beams<<<13, threads>>>(xy, count, first_angle, step);
  if (cudaPeekAtLastError() == cudaSuccess) {
    cudaMemcpy(x, xy, bytes, cudaMemcpyDefault);
    cudaMemcpy(y, xy + count, bytes, cudaMemcpyDefault);
  }
  cudaFree(xy);
  return cudaGetLastError();
}
