/// @file
/// Medians and their kin.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace apod {

/// The value that `rank` of the others lie below. It reorders them.
template <class T>
T value_of_rank(std::vector<T>& values, std::ptrdiff_t rank) {
  const auto place = values.begin() + rank;
  // Quickselect with no branch on the values, which is twice as fast. It hands over once it makes little headway.
  constexpr int kFew = 64;
  auto first = values.begin(), end = values.end();
  for (int setbacks = 0; end - first > kFew && setbacks < 4;) {
    const auto count = end - first;
    const T a = first[count / 4], b = first[count / 2], c = first[count - count / 4];
    const T pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    auto middle = first;
    for (auto next = first; next != end; ++next) {
      const T value = *next;
      *next = *middle;
      *middle = value;
      middle += value < pivot ? 1 : 0;
    }
    (place < middle ? end : first) = middle;
    if (end - first > count - count / 8) ++setbacks;
  }
  std::nth_element(first, place, end);
  return *place;
}

/// The value that `share` of the others lie below, or 0 if there are none. It reorders them.
inline double quantile(std::vector<double>& values, double share) {
  return values.empty() ? 0 : value_of_rank(values, std::lround(share * static_cast<double>(values.size() - 1)));
}

/// The median of one property of some items.
template <class Items, class Property>
double median_of(const Items& items, Property property) {
  std::vector<double> values;
  for (const auto& item : items) values.push_back(std::invoke(property, item));
  return quantile(values, 0.5);
}

}  // namespace apod
