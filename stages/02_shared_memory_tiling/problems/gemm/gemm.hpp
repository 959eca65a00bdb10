/// @file
/// The contract of `gemm`, the general matrix product.
#pragma once

#include <apod/context.hpp>
#include <apod/matrix.hpp>

/// product(r, c) is the sum over k of features(r, k) * weights(k, c), in float and in any order. It is row-major, with
/// features.rows rows and weights.columns columns. features.rows >= 0, and may be in the millions.
/// features.columns == weights.rows >= 1, and weights.columns >= 1. All arrays are in device memory.
void gemm(apod::Matrix features, apod::Matrix weights, float* product, apod::Context& context);
