// Layers on one vector a cloud: too little work for Tensor Cores to matter. The time is the latency of the weights.
#include <algorithm>

#include "stages/library/dgcnn/tuned/fragments.cuh"
#include "stages/library/spatial/tuned/chain.cuh"

namespace apod::tuned::dgcnn {
namespace {

constexpr int kPatch = 4;
constexpr int kMostDenseWarps = 8;

// A block takes four vectors and four outputs, and its threads share out the columns.
__global__ void __launch_bounds__(kMostDenseWarps* kWarpSize)
    dense_patches(const float* vectors, int count, int width, Layer layer, Activation activation, float* outputs) {
  __shared__ float warp_sums[kMostDenseWarps][kPatch * kPatch];
  follow_chain();
  const int patches_down = (count + kPatch - 1) / kPatch;
  const int first_vector = blockIdx.x % patches_down * kPatch;
  const int first_output = blockIdx.x / patches_down * kPatch;
  const float* weights = layer.weights + (layer.inputs - width);

  float sums[kPatch * kPatch] = {};
#pragma unroll 4
  for (int c = threadIdx.x; c < width; c += blockDim.x) {
    float values[kPatch];
    float factors[kPatch];
    for (int i = 0; i < kPatch; ++i) {
      values[i] = vectors[std::size_t(min(first_vector + i, count - 1)) * width + c];
      factors[i] = weights[std::size_t(min(first_output + i, layer.outputs - 1)) * layer.inputs + c];
    }
    for (int i = 0; i < kPatch * kPatch; ++i) sums[i] += values[i / kPatch] * factors[i % kPatch];
  }
#pragma unroll
  for (int i = 0; i < kPatch * kPatch; ++i) {
    sums[i] = over_warp(sums[i]);
    if (lane_number() == 0) warp_sums[threadIdx.x / kWarpSize][i] = sums[i];
  }
  __syncthreads();  // every warp's sums are in

  const int vector = first_vector + threadIdx.x / kPatch;
  const int output = first_output + threadIdx.x % kPatch;
  if (threadIdx.x >= kPatch * kPatch || vector >= count || output >= layer.outputs) return;
  float sum = 0;
  for (int warp = 0; warp < blockDim.x / kWarpSize; ++warp) sum += warp_sums[warp][threadIdx.x];
  sum = sum * layer.scale[output] + layer.shift[output];
  outputs[std::size_t(vector) * layer.outputs + output] = activation == Activation::kLeaky ? leaky(sum) : sum;
}

}  // namespace

void apply_dense(const float* vectors, int count, int width, Layer layer, Activation activation, float* outputs,
                 Context& context) {
  constexpr int kColumnsPerWarp = 8 * kWarpSize;
  const int warps = std::min(kMostDenseWarps, (width + kColumnsPerWarp - 1) / kColumnsPerWarp);
  const std::size_t patches = std::size_t((count + kPatch - 1) / kPatch) * ((layer.outputs + kPatch - 1) / kPatch);
  launch_chained<dense_patches>({patches, warps * kWarpSize}, context.stream(), vectors, count, width, layer,
                                activation, outputs);
}

}  // namespace apod::tuned::dgcnn
