// A few flat blocks take the squares of 12 x 12 in turn, with both tiles in dynamic shared memory.
#include <apod/gemm.hpp>

constexpr int kSide = 12;

__global__ void multiply_squares(apod::Matrix a, apod::Matrix b, float* product, int across, int squares) {
  extern __shared__ float tiles[];
  float *left = tiles, *right = tiles + kSide * kSide;
  const int x = threadIdx.x % kSide, y = threadIdx.x / kSide;
  for (int square = blockIdx.x; square < squares; square += gridDim.x) {
    const int row = square / across * kSide + y, column = square % across * kSide + x;
    float sum = 0;
    for (int first = (a.columns - 1) / kSide * kSide; first >= 0; first -= kSide) {
      __syncthreads();
      left[threadIdx.x] = row < a.rows && first + x < a.columns ? a.values[row * a.columns + first + x] : 0;
      right[threadIdx.x] = first + y < b.rows && column < b.columns ? b.values[(first + y) * b.columns + column] : 0;
      __syncthreads();
      for (int k = 0; k < kSide; ++k) sum = fmaf(left[y * kSide + k], right[k * kSide + x], sum);
    }
    if (row < a.rows && column < b.columns) product[row * b.columns + column] = sum;
  }
}

void gemm(apod::Matrix features, apod::Matrix weights, float* product, apod::Context& context) {
  const int across = (weights.columns + kSide - 1) / kSide, squares = (features.rows + kSide - 1) / kSide * across;
  multiply_squares<<<squares / 64 + 7, kSide * kSide, 2 * kSide * kSide * sizeof(float), context.stream()>>>(
      features, weights, product, across, squares);
}
