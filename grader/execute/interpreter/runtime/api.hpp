/// @file
/// What the files of the CUDA runtime's API share. They hold what nvcc's host code and most answers call. A module that
/// needs more does not load.
#pragma once

#include <cuda_runtime_api.h>

#include "grader/execute/interpreter/runtime/recorder.hpp"

namespace apod::interpreter {

inline Recorder& recorder() { return Recorder::instance(); }

/// The symbols of kernels and variables, by their addresses in the host code.
inline std::map<const void*, std::string> registered;

inline cudaError_t serve(const Recorder::Work& work) {
  recorder().serve(work);
  return cudaSuccess;
}

inline cudaError_t submit(cudaStream_t stream, Recorder::Work work) {
  recorder().submit(stream, std::move(work));
  return cudaSuccess;
}

/// What cudaFreeAsync has given back since the host last waited, which is when the pool returns it to the card.
inline std::size_t pooled_bytes = 0;

}  // namespace apod::interpreter
