#include "stages/01_naive_gpu/problems/polar/reference.hpp"

#include <cmath>

namespace apod::reference {

void polar(const float* ranges, int count, float first_angle, float step, float* x, float* y) {
  for (int i = 0; i < count; ++i) {
    const float angle = first_angle + static_cast<float>(i) * step;
    x[i] = ranges[i] * std::cos(angle);
    y[i] = ranges[i] * std::sin(angle);
  }
}

}  // namespace apod::reference
