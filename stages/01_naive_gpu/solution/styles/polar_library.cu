// Thrust's vectors allocate, copy and free, and throw where CUDA's calls fail.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/system_error.h>

#include <apod/polar.hpp>

__global__ void place_beams(const float* ranges, int count, float first_angle, float step, float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float sine, cosine;
  sincosf(fmaf(i, step, first_angle), &sine, &cosine);
  x[i] = ranges[i] * cosine;
  y[i] = ranges[i] * sine;
}

cudaError_t polar(const float* ranges, int count, float first_angle, float step, float* x, float* y, int threads) try {
  if (count == 0) return cudaSuccess;
  const thrust::device_vector<float> in(ranges, ranges + count);
  thrust::device_vector<float> xs(count), ys(count);
  place_beams<<<count / threads + 1, threads>>>(in.data().get(), count, first_angle, step, xs.data().get(),
                                                ys.data().get());
  if (const cudaError_t status = cudaGetLastError()) return status;
  thrust::copy(xs.begin(), xs.end(), x);
  thrust::copy(ys.begin(), ys.end(), y);
  return cudaSuccess;
} catch (const thrust::system_error& error) {
  return static_cast<cudaError_t>(error.code().value());
}
