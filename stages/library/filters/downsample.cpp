#include "stages/library/filters/downsample.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>

#include "common/base/random.hpp"
#include "stages/library/filters/sorted_points.hpp"

namespace apod {
namespace {

// Gives each voxel a word of its own.
class VoxelNames {
 public:
  explicit VoxelNames(double side) : side_(side) {}

  std::uint64_t at(double x, double y, double z) {
    // Counted from a far corner, places are positive, and a cast rounds them down. Plain x86-64 has no std::floor.
    x = x / side_ + kPlaces / 2, y = y / side_ + kPlaces / 2, z = z / side_ + kPlaces / 2;
    if (!(std::min({x, y, z}) >= 0 && std::max({x, y, z}) < kPlaces)) return far_out(x, y, z);
    const auto whole = [](double place) { return static_cast<std::uint64_t>(static_cast<std::int64_t>(place)); };
    return (whole(x) << kBits | whole(y)) << kBits | whole(z);
  }

 private:
  static constexpr int kBits = 21;
  static constexpr double kPlaces = 1 << kBits;

  // By whole numbers held as doubles, which no distant point can overflow.
  std::uint64_t far_out(double x, double y, double z) {
    const auto bits = [](double place) { return std::bit_cast<std::uint64_t>(std::floor(place)); };
    return far_.try_emplace({bits(x), bits(y), bits(z)}, std::uint64_t{1} << 63 | far_.size()).first->second;
  }

  double side_;
  std::map<std::array<std::uint64_t, 3>, std::uint64_t> far_;
};

// Numbers voxels as they first come. It is open addressing, since std::unordered_map takes several times as long.
class VoxelNumbers {
 public:
  explicit VoxelNumbers(int points) : slots_(std::bit_ceil(std::clamp(4U * points, 64U, 1U << 16)), -1) {}

  std::size_t size() const { return names_.size(); }

  int of(std::uint64_t name) {
    int& slot = slot_of(name);
    if (slot >= 0) return slot;
    const int number = slot = static_cast<int>(names_.size());
    names_.push_back(name);
    if (4 * names_.size() >= slots_.size()) grow();
    return number;
  }

 private:
  int& slot_of(std::uint64_t name) {
    std::size_t i = name * 0x9e3779b97f4a7c15 >> std::countl_zero(slots_.size() - 1);
    while (slots_[i] >= 0 && names_[slots_[i]] != name) i = (i + 1) & (slots_.size() - 1);
    return slots_[i];
  }

  void grow() {
    slots_.assign(4 * slots_.size(), -1);
    for (int i = 0; i < std::ssize(names_); ++i) slot_of(names_[i]) = i;
  }

  std::vector<std::uint64_t> names_;
  std::vector<int> slots_;
};

}  // namespace

PointSet voxel_downsample(Points points, double side) {
  struct Total {
    double x = 0, y = 0, z = 0, count = 0;
  };
  // Three short loops, so that a branch that surprises the second does not hold up the divisions of the first.
  constexpr int kRun = 1024;
  VoxelNames names(side);
  VoxelNumbers numbers(points.count);
  std::vector<Total> totals;
  std::array<std::uint64_t, kRun> voxels;
  for (int first = 0, count = 0; first < points.count; first += count) {
    count = std::min(kRun, points.count - first);
    const float *x = points.x + first, *y = points.y + first, *z = points.z + first;
    for (int i = 0; i < count; ++i) voxels[i] = names.at(x[i], y[i], z[i]);
    for (int i = 0; i < count; ++i) voxels[i] = numbers.of(voxels[i]);
    totals.resize(numbers.size());
    for (int i = 0; i < count; ++i) {
      Total& total = totals[voxels[i]];
      total = {total.x + x[i], total.y + y[i], total.z + z[i], total.count + 1};
    }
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
  for (std::int64_t i = 0, first = 0; i < stretches; ++i) {
    const std::int64_t end = (i + 1) * count / stretches;
    rows[i] = static_cast<int>(first + random.below(end - first));
    first = end;
  }
  return rows;
}

PointSet distinct_sample(Points points, int most) {
  const std::vector<int> rows = spread_rows(points.count, most);
  std::vector<std::array<float, 3>> chosen(rows.size());
  std::ranges::transform(rows, chosen.begin(),
                         [&](int i) { return std::array{points.x[i], points.y[i], points.z[i]}; });
  chosen = sorted_distinct(chosen);
  PointSet sample(chosen.size());
  for (int i = 0; i < sample.size(); ++i) sample.set(i, chosen[i][0], chosen[i][1], chosen[i][2]);
  return sample;
}

}  // namespace apod
