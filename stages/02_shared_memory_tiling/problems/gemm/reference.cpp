#include "stages/02_shared_memory_tiling/problems/gemm/reference.hpp"

#include <Eigen/Core>

namespace apod::reference {

void gemm(Matrix features, Matrix weights, float* product) {
  using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  Eigen::Map<RowMajor>(product, features.rows, weights.columns).noalias() =
      Eigen::Map<const RowMajor>(features.values, features.rows, features.columns) *
      Eigen::Map<const RowMajor>(weights.values, weights.rows, weights.columns);
}

}  // namespace apod::reference
