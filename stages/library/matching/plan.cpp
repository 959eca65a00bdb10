#include "stages/library/matching/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/random.hpp"
#include "common/base/text.hpp"
#include "stages/library/spatial/pose_algebra.hpp"

namespace apod::matching {
namespace {

constexpr int kTrianglesPerPoint = 50;
constexpr int kFewestTriangles = 2500;
constexpr int kSimilarOneIn = 20;   // if a small set's triangles were all called similar, the tensor would say nothing
constexpr double kThinnest = 1e-5;  // a set whose width is under this share of its length is a line, but for rounding

Eigen::Vector3d longest_offset(Points points) {
  Eigen::Vector3d longest = Eigen::Vector3d::Zero();
  for (int i = 1; i < points.count; ++i) {
    const Eigen::Vector3d offset = point_at(points, i) - point_at(points, 0);
    if (offset.squaredNorm() > longest.squaredNorm()) longest = offset;
  }
  return longest;
}

bool lies_on_a_line(Points points) {
  const Eigen::Vector3d along = longest_offset(points);
  for (int i = 1; i < points.count; ++i) {
    const Eigen::Vector3d offset = point_at(points, i) - point_at(points, 0);
    if (along.cross(offset).norm() > kThinnest * along.squaredNorm()) return false;
  }
  return true;
}

// A power of two rounds nothing, and keeps the squares of lengths within a float's range.
PointSet scaled_by_two_to(int exponent, Points points) {
  PointSet scaled(points);
  for (std::vector<float>* axis : {&scaled.x, &scaled.y, &scaled.z}) {
    for (float& value : *axis) value = std::ldexp(value, exponent);
  }
  return scaled;
}

}  // namespace

std::optional<std::string> why_not_matchable(Points points) {
  if (points.count < 3) {
    return fmt::format("has {}, and matching compares triangles, so it needs at least 3",
                       counted(points.count, "point"));
  }
  if (points.count > kMostPoints) {
    return fmt::format("has {}, and matching takes at most {}; to align whole scans, use `apod icp --global`",
                       counted(points.count, "point"), kMostPoints);
  }
  for (int i = 0; i < points.count; ++i) {
    if (!point_at(points, i).allFinite()) return fmt::format("point {} is beyond the range of a float", i);
    if (std::count(points.x, points.x + i, points.x[i]) == 0) continue;
    for (int earlier = 0; earlier < i; ++earlier) {
      if (point_at(points, i) != point_at(points, earlier)) continue;
      return fmt::format(
          "points {} and {} (counted from 0) are the same, so no match can tell them apart; remove the "
          "repeated point",
          earlier, i);
    }
  }
  if (lies_on_a_line(points)) return "the points are collinear (all on one line), so they make no triangles";
  return std::nullopt;
}

void check_matchable(Points points, const std::string& name) {
  if (const auto why_not = why_not_matchable(points)) throw InputError(name + ": " + *why_not);
}

Plan plan_match(Points a, Points b, const Options& options) {
  check_matchable(a, "the first set");
  check_matchable(b, "the second set");
  if (options.triangles < 0) throw InputError("the number of triangles cannot be negative");
  if (options.similar < 1 || options.similar > kMostSimilar) {
    throw InputError(fmt::format("the number of similar triangles must be from 1 to {}", kMostSimilar));
  }
  const bool swapped = a.count > b.count;
  const int exponent = -std::ilogb(std::max(longest_offset(a).norm(), longest_offset(b).norm()));
  Plan plan{.first = scaled_by_two_to(exponent, swapped ? b : a),
            .second = scaled_by_two_to(exponent, swapped ? a : b),
            .swapped = swapped,
            .geometry = options.geometry,
            .method = options.method,
            .seed = options.seed};

  const int usual = std::max(kFewestTriangles, kTrianglesPerPoint * plan.rows());
  plan.samples = std::min(options.triangles > 0 ? options.triangles : usual, triangle_count(plan.rows()));
  plan.similar = std::clamp(kOrders * triangle_count(plan.columns()) / kSimilarOneIn, 1, options.similar);
  if (std::int64_t{plan.samples} * plan.similar > kMostEntries) {
    throw InputError(fmt::format("{} with {} similar ones each make a tensor of over {} entries; ask for fewer",
                                 counted(plan.samples, "triangle"), with_commas(plan.similar),
                                 with_commas(kMostEntries)));
  }
  return plan;
}

std::vector<Triangle> draw_samples(const Plan& plan) {
  const int points = plan.rows();
  Random random(plan.seed);
  std::vector<Triangle> drawn(plan.samples);
  std::vector<bool> taken(triangle_count(points));
  for (auto next = drawn.begin(); next != drawn.end();) {
    const auto draw = [&] { return static_cast<int>(random.below(points)); };
    const int a = draw();
    const int b = draw();
    const int c = draw();
    const int low = std::min(std::min(a, b), c);
    const int high = std::max(std::max(a, b), c);
    const int middle = a + b + c - low - high;
    if (low == middle || middle == high || taken[triangle_number(low, middle, high)]) continue;
    taken[triangle_number(low, middle, high)] = true;
    *next++ = {{low, middle, high}};
  }
  return drawn;
}

}  // namespace apod::matching
