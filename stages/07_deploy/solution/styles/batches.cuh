// Where each batch of a recording lies, and the launch that smooths one.
#pragma once

#include "stages/01_naive_gpu/solution/styles/one_item.cuh"

__global__ void smooth_batch(apod::Grids grids, apod::Filter filter, float* smoothed, int cells) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < cells; i += gridDim.x * blockDim.x) {
    smoothed[i] = smooth_cell(grids, filter, i);
  }
}

struct Batches {
  int count() const { return (sweeps.count + batch - 1) / batch; }
  int size(int b) const { return b + 1 < count() ? batch : sweeps.count - b * batch; }
  int start(int b) const { return b * batch * sweeps.rows * sweeps.columns; }
  size_t bytes(int b) const { return sizeof(float) * size(b) * sweeps.rows * sweeps.columns; }
  size_t most_bytes() const { return sizeof(float) * start(1); }

  void launch(int b, const float* in, const apod::Filter& filter, float* out, cudaStream_t stream) const {
    const int cells = bytes(b) / sizeof(float);
    smooth_batch<<<cells / 128 + 1, 128, 0, stream>>>({in, size(b), sweeps.rows, sweeps.columns}, filter, out, cells);
  }

  apod::Grids sweeps;
  int batch;
};
