/// @file
/// The CPU reference of `compact`.
#pragma once

#include <apod/points.hpp>

namespace apod::reference {

/// On host memory. Returns how many points were kept.
int compact(Points points, const int* keep, MutablePoints kept);

}  // namespace apod::reference
