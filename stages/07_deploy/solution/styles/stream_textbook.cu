// The caller's arrays are pinned where they lie, and two streams take the batches in turn.
#include <apod/stream.hpp>

#include "batches.cuh"

void smooth_stream(apod::Grids sweeps, apod::Filter filter, int batch, float* smoothed) {
  if (sweeps.count == 0) return;
  const Batches batches{sweeps, batch};
  const size_t size = sizeof(float) * sweeps.count * sweeps.rows * sweeps.columns;
  cudaHostRegister(const_cast<float*>(sweeps.cells), size, cudaHostRegisterDefault);
  cudaHostRegister(smoothed, size, cudaHostRegisterDefault);
  cudaStream_t streams[2];
  float *in[2], *out[2];
  for (int s = 0; s < 2; ++s) {
    cudaStreamCreate(&streams[s]);
    cudaMalloc(&in[s], batches.most_bytes());
    cudaMalloc(&out[s], batches.most_bytes());
  }
  for (int b = 0; b < batches.count(); ++b) {
    const int s = b % 2;
    cudaMemcpyAsync(in[s], sweeps.cells + batches.start(b), batches.bytes(b), cudaMemcpyHostToDevice, streams[s]);
    batches.launch(b, in[s], filter, out[s], streams[s]);
    cudaMemcpyAsync(smoothed + batches.start(b), out[s], batches.bytes(b), cudaMemcpyDeviceToHost, streams[s]);
  }
  cudaDeviceSynchronize();
  for (int s = 0; s < 2; ++s) cudaFree(in[s]), cudaFree(out[s]), cudaStreamDestroy(streams[s]);
  cudaHostUnregister(const_cast<float*>(sweeps.cells));
  cudaHostUnregister(smoothed);
}
