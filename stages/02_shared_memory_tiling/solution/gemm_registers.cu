// The next rung: a thread keeps 4 x 4 outputs in registers, so 8 reads of shared memory serve 16 multiply-adds.
// Limit: the block still waits for each pair of tiles before it starts on them.
#include <apod/gemm.hpp>

constexpr int kSide = 16;  // threads along each side of a block, and the tiles' depth
constexpr int kEach = 4;   // outputs of a thread along each side, kSide apart
constexpr int kTile = kSide * kEach;

__device__ float element_or_zero(apod::Matrix matrix, int row, int column) {
  return row < matrix.rows && column < matrix.columns ? matrix.values[row * matrix.columns + column] : 0.0f;
}

__global__ void multiply_blocks(apod::Matrix features, apod::Matrix weights, float* product) {
  __shared__ float left[kTile][kSide];
  __shared__ float right[kSide][kTile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.x * kTile + y;
  const int column = blockIdx.y * kTile + x;

  float sums[kEach][kEach] = {};
  for (int first = 0; first < features.columns; first += kSide) {
    for (int i = 0; i < kTile; i += kSide) {
      left[y + i][x] = element_or_zero(features, row + i, first + x);
      right[y][x + i] = element_or_zero(weights, first + y, column + i);
    }
    __syncthreads();  // both tiles are whole before anyone reads them
    for (int k = 0; k < kSide; ++k) {
      float across[kEach];
      for (int j = 0; j < kEach; ++j) across[j] = right[k][x + j * kSide];
      for (int i = 0; i < kEach; ++i) {
        const float down = left[y + i * kSide][k];
        for (int j = 0; j < kEach; ++j) sums[i][j] += down * across[j];
      }
    }
    __syncthreads();  // everyone is done with them before they are refilled
  }
  for (int i = 0; i < kEach; ++i) {
    for (int j = 0; j < kEach; ++j) {
      const int r = row + i * kSide;
      const int c = column + j * kSide;
      if (r < features.rows && c < weights.columns) product[r * weights.columns + c] = sums[i][j];
    }
  }
}

void gemm(apod::Matrix features, apod::Matrix weights, float* product, apod::Context& context) {
  if (features.rows == 0) return;
  const dim3 blocks((features.rows + kTile - 1) / kTile, (weights.columns + kTile - 1) / kTile);
  multiply_blocks<<<blocks, dim3(kSide, kSide), 0, context.stream()>>>(features, weights, product);
}
