// What nvcc declares and Clang does not, for clang-tidy.
#pragma once

template <class T>
__device__ T __ldca(const T* address);
