// One stream copies and one computes. The next batch is fetched while this one is smoothed, and then the host waits.
#include <apod/stream.hpp>
#include <cstring>
#include <initializer_list>

#include "batches.cuh"

void smooth_stream(apod::Grids sweeps, apod::Filter filter, int batch, float* smoothed) {
  const Batches batches{sweeps, batch};
  cudaStream_t copying, computing;
  cudaStreamCreate(&copying);
  cudaStreamCreate(&computing);
  float *staged, *result, *in[2], *out;
  cudaHostAlloc(&staged, batches.most_bytes(), cudaHostAllocDefault);
  cudaHostAlloc(&result, batches.most_bytes(), cudaHostAllocDefault);
  for (float** array : {&in[0], &in[1], &out}) cudaMalloc(array, batches.most_bytes());
  for (int b = -1; b < batches.count(); ++b) {
    if (const int next = b + 1; next < batches.count()) {
      for (size_t i = 0; i < batches.bytes(next) / sizeof(float); ++i)
        staged[i] = sweeps.cells[batches.start(next) + i];
      cudaMemcpyAsync(in[next % 2], staged, batches.bytes(next), cudaMemcpyDefault, copying);
    }
    if (b >= 0) {
      batches.launch(b, in[b % 2], filter, out, computing);
      cudaMemcpyAsync(result, out, batches.bytes(b), cudaMemcpyDefault, computing);
    }
    cudaDeviceSynchronize();
    if (b >= 0) std::memcpy(smoothed + batches.start(b), result, batches.bytes(b));
  }
  cudaFree(in[0]), cudaFree(in[1]), cudaFree(out), cudaFreeHost(staged), cudaFreeHost(result);
  cudaStreamDestroy(copying), cudaStreamDestroy(computing);
}
