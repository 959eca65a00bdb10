/// @file
/// The wide layer for cards of compute capability 9.0, whose instructions no other card has.
#pragma once

#include "stages/library/dgcnn/tuned/steps.hpp"

namespace apod::tuned::hopper {

/// Whether rows are wide enough to gain, narrow enough for shared memory, and aligned.
bool can_embed(Features features, Layer layer);

dgcnn::PartialPools embed(Features features, Layer layer, Context& context);

}  // namespace apod::tuned::hopper
