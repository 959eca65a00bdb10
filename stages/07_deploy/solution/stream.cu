// A ring of slots, each with a stream, so that one batch is copied in while a second is smoothed and a third copied
// out. Limit: the host, which copies every byte into pinned memory on one thread, and out again on the driver's.
#include <algorithm>
#include <apod/stream.hpp>
#include <cstring>
#include <stdexcept>

#include "stages/01_naive_gpu/solution/styles/one_item.cuh"

constexpr int kThreads = 256;
constexpr int kSlots = 3;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

__global__ void smooth_cells(apod::Grids grids, apod::Filter filter, float* smoothed) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell < grids.count * grids.rows * grids.columns) smoothed[cell] = smooth_cell(grids, filter, cell);
}

class Slot {
 public:
  Slot() = default;
  Slot(const Slot&) = delete;
  ~Slot() {
    cudaFreeHost(pinned_);
    cudaFree(raw_);
    cudaFree(smoothed_);
    if (stream_ != nullptr) cudaStreamDestroy(stream_);
  }

  void open(size_t bytes) {
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    check(cudaMallocHost(&pinned_, bytes));
    check(cudaMalloc(&raw_, bytes));
    check(cudaMalloc(&smoothed_, bytes));
  }

  // Returns at once. The result replaces the input in pinned memory, which the stream's order makes safe.
  void start(apod::Grids batch, const apod::Filter& filter, float* destination) {
    const int cells = batch.count * batch.rows * batch.columns;
    bytes_ = cells * sizeof(float);
    destination_ = destination;
    std::memcpy(pinned_, batch.cells, bytes_);
    batch.cells = raw_;
    check(cudaMemcpyAsync(raw_, pinned_, bytes_, cudaMemcpyHostToDevice, stream_));
    smooth_cells<<<(cells - 1) / kThreads + 1, kThreads, 0, stream_>>>(batch, filter, smoothed_);
    check(cudaGetLastError());
    check(cudaMemcpyAsync(pinned_, smoothed_, bytes_, cudaMemcpyDeviceToHost, stream_));
    check(cudaLaunchHostFunc(stream_, deliver, this));
  }

  // Waits for this slot's batch alone, if it has one.
  void finish() { check(cudaStreamSynchronize(stream_)); }

 private:
  // The stream calls this in its turn, on another thread. So the caller's thread can be filling the next slot.
  static void CUDART_CB deliver(void* self) {
    const Slot& slot = *static_cast<const Slot*>(self);
    std::memcpy(slot.destination_, slot.pinned_, slot.bytes_);
  }

  cudaStream_t stream_ = nullptr;
  float* pinned_ = nullptr;
  float* raw_ = nullptr;
  float* smoothed_ = nullptr;
  float* destination_ = nullptr;
  size_t bytes_ = 0;
};

void smooth_stream(apod::Grids sweeps, apod::Filter filter, int batch, float* smoothed) {
  const int cells = sweeps.rows * sweeps.columns;
  Slot slots[kSlots];
  for (Slot& slot : slots) slot.open(sizeof(float) * cells * batch);
  for (int first = 0; first < sweeps.count; first += batch) {
    Slot& slot = slots[first / batch % kSlots];
    slot.finish();
    const int count = std::min(batch, sweeps.count - first);
    slot.start({sweeps.cells + first * cells, count, sweeps.rows, sweeps.columns}, filter, smoothed + first * cells);
  }
  for (Slot& slot : slots) slot.finish();
}
