// 01/polar: a laser scan becomes points. This once, you take all five steps of the primer's program yourself.
#include <apod/polar.hpp>

__global__ void place_beams(const float* ranges, int count, float first_angle, float step, float* x, float* y) {
  // TODO: find this thread's beam, and leave if there is none. Write its point, with cosf and sinf.
}

// These pointers are to host memory, so no kernel may be given them.
cudaError_t polar(const float* ranges, int count, float first_angle, float step, float* x, float* y, int threads) {
  // TODO: there may be no beams. Otherwise allocate, copy in, launch blocks of `threads` threads, copy out, and free.
  //       After an error, skip to the freeing, and return that error.
  return cudaSuccess;
}
