/// @file
/// The CPU reference of `gemm`.
#pragma once

#include <apod/matrix.hpp>

namespace apod::reference {

/// On host memory.
void gemm(Matrix features, Matrix weights, float* product);

}  // namespace apod::reference
