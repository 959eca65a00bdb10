/// @file
/// Measures this machine's card for the model that estimates use. Only a kit that was built with CUDA defines it.
#pragma once

#include "grader/execute/cards/card_model.hpp"

namespace apod::estimating {

/// It takes a few seconds, and needs the card to itself. @throws cuda::Error
CardModel measure_card();

}  // namespace apod::estimating
