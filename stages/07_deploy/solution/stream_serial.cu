// The baseline: copy in, smooth and copy out, one batch after another, from ordinary memory.
// Limit: only one of the three is ever at work.
#include <apod/stream.hpp>

#include "styles/batches.cuh"

void smooth_stream(apod::Grids sweeps, apod::Filter filter, int batch, float* smoothed) {
  const Batches batches{sweeps, batch};
  float *in, *out;
  cudaMalloc(&in, batches.most_bytes());
  cudaMalloc(&out, batches.most_bytes());
  for (int b = 0; b < batches.count(); ++b) {
    cudaMemcpy(in, sweeps.cells + batches.start(b), batches.bytes(b), cudaMemcpyHostToDevice);
    batches.launch(b, in, filter, out, nullptr);
    cudaMemcpy(smoothed + batches.start(b), out, batches.bytes(b), cudaMemcpyDeviceToHost);
  }
  cudaFree(in);
  cudaFree(out);
}
