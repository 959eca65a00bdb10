/// @file
/// Medians and their kin.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace apod {

/// The value that `share` of the others lie below, or 0 if there are none. It reorders them.
inline double quantile(std::vector<double>& values, double share) {
  if (values.empty()) return 0;
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

/// The median of one property of some items.
template <class Items, class Property>
double median_of(const Items& items, Property property) {
  std::vector<double> values;
  for (const auto& item : items) values.push_back(std::invoke(property, item));
  return quantile(values, 0.5);
}

}  // namespace apod
