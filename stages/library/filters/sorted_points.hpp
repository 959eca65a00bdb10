/// @file
/// Puts points in order, to be rid of their repeats.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

namespace apod {

/// The points, which must be finite, by x, then y, then z, and each only once. A radix sort by x leaves little to
/// compare: std::sort alone takes several times as long, since it cannot foresee its branches.
template <class T>
std::vector<std::array<T, 3>> sorted_distinct(const std::vector<std::array<T, 3>>& points) {
  constexpr int kDigitBits = 11;
  constexpr std::uint32_t kDigits = 1U << kDigitBits;
  constexpr double kLargest = std::numeric_limits<float>::max();
  struct Keyed {
    std::uint32_t key;  // never falls as x rises
    std::uint32_t row;
  };
  std::vector<Keyed> order(points.size());
  for (std::uint32_t row = 0; row < points.size(); ++row) {
    const double offset = std::clamp(double{points[row][0]} - points[0][0], -kLargest, kLargest);
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(offset) + 0.0F);  // never -0
    order[row] = {bits ^ ((0U - (bits >> 31)) | 1U << 31), row};
  }
  std::vector<Keyed> next(points.size());
  for (int shift = 0; shift < 32; shift += kDigitBits) {
    std::array<std::uint32_t, kDigits> places{};
    for (const Keyed one : order) ++places[(one.key >> shift) % kDigits];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const Keyed one : order) next[places[(one.key >> shift) % kDigits]++] = one;
    order.swap(next);
  }

  std::vector<std::array<T, 3>> sorted(points.size());
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    for (; end < order.size() && order[end].key == order[first].key; ++end) sorted[end] = points[order[end].row];
    const auto from = sorted.begin() + first, to = sorted.begin() + end;
    if (!std::is_sorted(from, to)) std::sort(from, to);
  }
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  return sorted;
}

}  // namespace apod
