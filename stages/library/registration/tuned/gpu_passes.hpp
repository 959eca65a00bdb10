/// @file
/// The survey, the global search and the verdict on the GPU.
#pragma once

#include "stages/library/registration/passes/passes.hpp"

namespace apod::tuned {

/// It keeps its device memory from one pair of clouds to the next. @throws cuda::Error, as may all that it gives.
std::shared_ptr<const Passes> gpu_passes();

}  // namespace apod::tuned
