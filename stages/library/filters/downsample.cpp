#include "stages/library/filters/downsample.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "common/base/random.hpp"

namespace apod {
namespace {

// Whole numbers held as doubles, which no distant point can overflow.
using Voxel = std::array<double, 3>;

// Plain x86-64 has no instruction for std::floor. It never gives -0, whose bits would hash otherwise than 0's.
double rounded_down(double value) {
  if (!(std::abs(value) < 0x1p52)) return value;
  const auto whole = static_cast<std::int64_t>(value);
  return static_cast<double>(whole - (static_cast<double>(whole) > value ? 1 : 0));
}

// Numbers voxels as they first come. It is open addressing, since std::unordered_map takes several times as long.
class VoxelNumbers {
 public:
  explicit VoxelNumbers(int points) : slots_(std::bit_ceil(std::clamp(4U * points, 64U, 1U << 16)), -1) {}

  int of(const Voxel& voxel) {
    if (4 * voxels_.size() >= slots_.size()) grow();
    int& slot = slot_of(voxel);
    if (slot < 0) {
      slot = static_cast<int>(voxels_.size());
      voxels_.push_back(voxel);
    }
    return slot;
  }

 private:
  int& slot_of(const Voxel& voxel) {
    std::uint64_t hash = 0;
    for (const double place : voxel) {
      hash = (std::rotl(hash, 32) ^ std::rotl(std::bit_cast<std::uint64_t>(place), 24)) * 0x9e3779b97f4a7c15;
    }
    std::size_t i = hash >> std::countl_zero(slots_.size() - 1);
    while (slots_[i] >= 0 && voxels_[slots_[i]] != voxel) i = (i + 1) & (slots_.size() - 1);
    return slots_[i];
  }

  void grow() {
    slots_.assign(4 * slots_.size(), -1);
    for (int i = 0; i < std::ssize(voxels_); ++i) slot_of(voxels_[i]) = i;
  }

  std::vector<Voxel> voxels_;
  std::vector<int> slots_;
};

}  // namespace

PointSet voxel_downsample(Points points, double side) {
  struct Total {
    double x = 0, y = 0, z = 0, count = 0;
  };
  VoxelNumbers numbers(points.count);
  std::vector<Total> totals;
  for (int i = 0; i < points.count; ++i) {
    const double x = points.x[i], y = points.y[i], z = points.z[i];
    const Voxel voxel{rounded_down(x / side), rounded_down(y / side), rounded_down(z / side)};
    const int number = numbers.of(voxel);
    Total& total = number == std::ssize(totals) ? totals.emplace_back() : totals[number];
    total = {total.x + x, total.y + y, total.z + z, total.count + 1};
  }
  PointSet means(static_cast<int>(totals.size()));
  for (int i = 0; i < means.size(); ++i) {
    const Total& total = totals[i];
    means.set(i, total.x / total.count, total.y / total.count, total.z / total.count);
  }
  return means;
}

std::vector<int> spread_rows(int count, int most) {
  Random random(0);
  std::vector<int> rows(std::min(count, most));
  const std::int64_t stretches = std::ssize(rows);
  for (std::int64_t i = 0; i < stretches; ++i) {
    const std::int64_t first = i * count / stretches;
    rows[i] = static_cast<int>(first + random.below((i + 1) * count / stretches - first));
  }
  return rows;
}

PointSet distinct_sample(Points points, int most) {
  std::vector<std::array<float, 3>> chosen;
  for (const int i : spread_rows(points.count, most)) chosen.push_back({points.x[i], points.y[i], points.z[i]});
  std::sort(chosen.begin(), chosen.end());
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  PointSet sample;
  for (const auto& [x, y, z] : chosen) sample.push_back(x, y, z);
  return sample;
}

}  // namespace apod
