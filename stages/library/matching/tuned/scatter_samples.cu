// A warp scatters a sample's entries into a copy of its three rows in shared memory, and then adds those to y. Its time
// goes to the atomics on the copy, each of which is a loop that repeats until no other lane has got in its way.
// Atomics straight to y take twice as long at 250 points, and three times at 50.
#include "stages/library/matching/tuned/grid.cuh"
#include "stages/library/matching/tuned/sampled_tensor.hpp"
#include "stages/library/spatial/tuned/warp.cuh"

namespace apod::tuned {
namespace {

constexpr int kScatterWarps = 4;
constexpr int kEntriesInFlight = 5;  // for each lane

__global__ void __launch_bounds__(kScatterWarps* kWarpSize)
    scatter_sample(SampledTensor tensor, const float* x, float* y) {
  __shared__ float copies[kScatterWarps][3][kMostLines];
  const int sample = thread_number() / kWarpSize;
  if (sample >= tensor.samples) return;  // a whole warp leaves together
  const Corners rows = tensor.rows_of_sample[sample];
  auto& copy = copies[threadIdx.x / kWarpSize];
  for (int column = lane_number(); column < tensor.columns; column += kWarpSize) {
    for (auto& row : copy) row[column] = 0;
  }
  __syncwarp();  // the copy is cleared before anything is added to it

  for (int first = lane_number(); first < tensor.similar; first += kEntriesInFlight * kWarpSize) {
    SampledTensor::Entry entries[kEntriesInFlight];
    float at[kEntriesInFlight][3];
#pragma unroll
    for (int i = 0; i < kEntriesInFlight; ++i) {
      entries[i] = tensor.entries[sample * tensor.similar + min(first + i * kWarpSize, tensor.similar - 1)];
      for (int place = 0; place < 3; ++place) {
        at[i][place] = __ldg(x + static_cast<unsigned>(rows.at(place) * tensor.columns + entries[i].columns.at(place)));
      }
    }
#pragma unroll
    for (int i = 0; i < kEntriesInFlight; ++i) {
      if (first + i * kWarpSize >= tensor.similar) break;
      const auto [columns, weight] = entries[i];
      for (int place = 0; place < 3; ++place) {
        atomicAdd(&copy[place][columns.at(place)], weight * at[i][(place + 1) % 3] * at[i][(place + 2) % 3]);
      }
    }
  }
  __syncwarp();  // the copy is complete before it is passed on

  for (int column = lane_number(); column < tensor.columns; column += kWarpSize) {
    for (int place = 0; place < 3; ++place)
      atomicAdd(y + rows.at(place) * tensor.columns + column, copy[place][column]);
  }
}

}  // namespace

void scatter_samples(const SampledTensor& tensor, const float* x, float* y, Context& context) {
  scatter_sample<<<tensor.samples / kScatterWarps + 1, kScatterWarps * kWarpSize, 0, context.stream()>>>(tensor, x, y);
  cuda::check(cudaGetLastError(), "launching the scatter");
}

}  // namespace apod::tuned
