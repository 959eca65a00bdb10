// 02/gemm: a matrix product. A block takes a square of outputs, and walks along both matrices a tile at a time.
#include <apod/gemm.hpp>

constexpr int kTile = 16;

__global__ void multiply_tiles(apod::Matrix features, apod::Matrix weights, float* product) {
  // TODO: declare a kTile x kTile tile of each matrix in shared memory. For each step of kTile along the shared side:
  //         1. every thread copies one element into each tile, or 0 if it lies outside its matrix;
  //         2. a barrier;
  //         3. every thread adds its row of one tile times its column of the other to its sum;
  //         4. a barrier.
  //       Then write the sum, if this thread has an output.
}

void gemm(apod::Matrix features, apod::Matrix weights, float* product, apod::Context& context) {
  // TODO: launch a block of dim3(kTile, kTile) for each square of outputs. There may be no rows, or millions.
}
