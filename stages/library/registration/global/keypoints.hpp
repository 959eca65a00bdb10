/// @file
/// Where the global search starts from: the motions that sets of look-alike keypoints agree on.
#pragma once

#include "stages/library/registration/scans/survey.hpp"

namespace apod::global {

/// Up to `most` poses that differ from each other, the best supported first. After the first `ample`, any that has far
/// less support than the best is left out.
std::vector<Isometry> match_keypoints(const Survey& survey, std::size_t ample, std::size_t most);

}  // namespace apod::global
