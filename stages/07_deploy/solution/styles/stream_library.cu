// Memory comes from the runtime's pool in stream order, and host functions fill and empty the pinned buffers.
#include <apod/stream.hpp>
#include <cstring>
#include <deque>

#include "batches.cuh"

struct HostCopy {
  void* to;
  const void* from;
  size_t bytes;
};

void CUDART_CB copy_on_host(void* job) {
  const HostCopy& copy = *static_cast<HostCopy*>(job);
  std::memcpy(copy.to, copy.from, copy.bytes);
}

void smooth_stream(apod::Grids sweeps, apod::Filter filter, int batch, float* smoothed) {
  constexpr int kStreams = 4;
  const Batches batches{sweeps, batch};
  cudaStream_t streams[kStreams];
  float* pinned[kStreams];
  for (int s = 0; s < kStreams; ++s) cudaStreamCreate(&streams[s]), cudaMallocHost(&pinned[s], batches.most_bytes());
  std::deque<HostCopy> jobs;
  for (int b = 0; b < batches.count(); ++b) {
    const cudaStream_t stream = streams[b % kStreams];
    float *buffer = pinned[b % kStreams], *in, *out;
    const size_t bytes = batches.bytes(b);
    cudaMallocAsync(&in, bytes, stream);
    cudaMallocAsync(&out, bytes, stream);
    cudaLaunchHostFunc(stream, copy_on_host,
                       &jobs.emplace_back(HostCopy{buffer, sweeps.cells + batches.start(b), bytes}));
    cudaMemcpyAsync(in, buffer, bytes, cudaMemcpyHostToDevice, stream);
    batches.launch(b, in, filter, out, stream);
    cudaMemcpyAsync(buffer, out, bytes, cudaMemcpyDeviceToHost, stream);
    cudaLaunchHostFunc(stream, copy_on_host, &jobs.emplace_back(HostCopy{smoothed + batches.start(b), buffer, bytes}));
    cudaFreeAsync(in, stream);
    cudaFreeAsync(out, stream);
  }
  cudaDeviceSynchronize();
  for (int s = 0; s < kStreams; ++s) cudaFreeHost(pinned[s]), cudaStreamDestroy(streams[s]);
}
