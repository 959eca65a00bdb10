#include <apod/gemm.hpp>

constexpr int kTile = 16;

// A block takes a square of outputs. Each element that it fetches serves a whole row or column of its threads.
// Limit: every multiply-add still needs two reads of shared memory.
__global__ void multiply_tiles(apod::Matrix features, apod::Matrix weights, float* product) {
  __shared__ float left[kTile][kTile];
  __shared__ float right[kTile][kTile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.x * kTile + y;  // rows go along the grid's x, the only dimension past 65,535
  const int column = blockIdx.y * kTile + x;
  const int inner = features.columns;

  float sum = 0;
  for (int first = 0; first < inner; first += kTile) {
    left[y][x] = row < features.rows && first + x < inner ? features.values[row * inner + first + x] : 0.0f;
    right[y][x] =
        first + y < inner && column < weights.columns ? weights.values[(first + y) * weights.columns + column] : 0.0f;
    __syncthreads();  // both tiles are whole before anyone reads them
    for (int k = 0; k < kTile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();  // everyone is done with them before they are refilled
  }
  if (row < features.rows && column < weights.columns) product[row * weights.columns + column] = sum;
}

void gemm(apod::Matrix features, apod::Matrix weights, float* product, apod::Context& context) {
  if (features.rows == 0) return;
  const dim3 blocks((features.rows + kTile - 1) / kTile, (weights.columns + kTile - 1) / kTile);
  multiply_tiles<<<blocks, dim3(kTile, kTile), 0, context.stream()>>>(features, weights, product);
}
