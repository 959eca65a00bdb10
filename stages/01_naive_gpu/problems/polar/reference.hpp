/// @file
/// The CPU reference of `polar`.
#pragma once

namespace apod::reference {

void polar(const float* ranges, int count, float first_angle, float step, float* x, float* y);

}  // namespace apod::reference
