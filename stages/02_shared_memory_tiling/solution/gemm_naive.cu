// The baseline: a thread per output, with neighbouring threads on neighbouring columns.
// Limit: two loads from global memory for every multiply-add.
#include <apod/gemm.hpp>

constexpr int kThreads = 256;

__global__ void multiply(apod::Matrix features, apod::Matrix weights, float* product) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= features.rows * weights.columns) return;
  const float* row = features.values + at / weights.columns * features.columns;
  const float* column = weights.values + at % weights.columns;
  float sum = 0;
  for (int k = 0; k < features.columns; ++k) sum += row[k] * column[k * weights.columns];
  product[at] = sum;
}

void gemm(apod::Matrix features, apod::Matrix weights, float* product, apod::Context& context) {
  const int outputs = features.rows * weights.columns;
  if (outputs == 0) return;
  multiply<<<(outputs - 1) / kThreads + 1, kThreads, 0, context.stream()>>>(features, weights, product);
}
