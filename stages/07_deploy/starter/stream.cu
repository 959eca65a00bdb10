// 07/stream: smooth a long recording a batch at a time, with each batch's copies beside another batch's kernel.
#include <apod/stream.hpp>
#include <cstring>

__global__ void smooth_cells(apod::Grids grids, apod::Filter filter, float* smoothed) {
  // TODO: copy in the kernel of your 01/convolve or 02/convolve.
}

// All that one batch needs on its way. With several of these, several batches are under way at once.
struct Slot {
  cudaStream_t stream;
  float* pinned;  // from cudaMallocHost
  float* raw;     // from cudaMalloc, as is the next
  float* smoothed;
};

void smooth_stream(apod::Grids sweeps, apod::Filter filter, int batch, float* smoothed) {
  // TODO: make two or three slots. For each batch, take the next slot in turn:
  //         1. wait for its stream, and hand over the batch that it held before, if any;
  //         2. std::memcpy the new batch into its pinned memory;
  //         3. on its stream, queue the copy in, the kernel and the copy out.
  //       Then collect the batches that are still under way, and release the slots.
}
