// Each warp of a cooperative group fetches rows of the tiles with memcpy_async, and the edges are not padded.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

#include <apod/gemm.hpp>

namespace cg = cooperative_groups;

constexpr int kRows = 8, kSide = 32;

__global__ void multiply_tiles(apod::Matrix a, apod::Matrix b, float* product) {
  __shared__ float left[kRows][kSide], right[kSide][kSide];
  const cg::thread_block block = cg::this_thread_block();
  const auto warp = cg::tiled_partition<kSide>(block);
  const int y = warp.meta_group_rank(), x = warp.thread_rank();
  const int row = blockIdx.x * kRows + y, start = blockIdx.y * kSide, width = min(kSide, b.columns - start);
  float sum = 0;
  for (int first = 0; first < a.columns; first += kSide) {
    const int depth = min(kSide, a.columns - first);
    if (row < a.rows) cg::memcpy_async(warp, left[y], a.values + row * a.columns + first, depth * sizeof(float));
    for (int k = y; k < depth; k += kRows) {
      cg::memcpy_async(warp, right[k], b.values + (first + k) * b.columns + start, width * sizeof(float));
    }
    cg::wait(warp);
    block.sync();
    for (int k = 0; row < a.rows && x < width && k < depth; ++k) sum += left[y][k] * right[k][x];
    block.sync();
  }
  if (row < a.rows && x < width) product[row * b.columns + start + x] = sum;
}

void gemm(apod::Matrix features, apod::Matrix weights, float* product, apod::Context& context) {
  const dim3 blocks(features.rows / kRows + 1, (weights.columns - 1) / kSide + 1);
  multiply_tiles<<<blocks, kRows * kSide, 0, context.stream()>>>(features, weights, product);
}
