/// @file
/// The first steps of a match: the two sets are checked, and triangles are drawn from the smaller.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/problem/point_set.hpp"
#include "stages/library/matching/triangle.hpp"

namespace apod::matching {

/// The largest set. Its triangles number 2.6 million, and its candidates just fit in 16 bits.
constexpr int kMostPoints = 250;

/// The largest tensor. Sorting it for a student's gather takes about 1 GB.
constexpr int kMostEntries = 10'000'000;

/// The most triangles that one sample can be paired with.
constexpr int kMostSimilar = 512;

enum class Method {
  kRrwhm,  ///< Reweighted random walks (Lee, Cho and Lee), which steer towards a one-to-one answer as they go.
  kPower,  ///< Power iteration (Duchenne et al.).
};

struct Options {
  Geometry geometry = Geometry::kSimilar2d;
  Method method = Method::kRrwhm;
  int triangles = 0;  ///< How many to draw. 0 means 50 for each point of the smaller set, and at least 2,500.
  int similar = 300;  ///< How many of the other set's triangles each is paired with. Small sets get fewer.
  std::uint64_t seed = 1;
};

/// All that the later steps need, wherever they run. Candidate i * columns() + j pairs first[i] with second[j].
struct Plan {
  PointSet first;        ///< The smaller set. Both are scaled by one power of two, to a size of about 1.
  PointSet second;       ///< The larger.
  bool swapped = false;  ///< The caller's first set is the larger.
  Geometry geometry = Geometry::kSimilar2d;
  Method method = Method::kRrwhm;
  int samples = 0;  ///< How many triangles to draw from the first set.
  int similar = 0;
  std::uint64_t seed = 1;

  SetPair sets() const { return {first.view(), second.view(), geometry}; }
  int rows() const { return first.size(); }
  int columns() const { return second.size(); }
  int candidates() const { return rows() * columns(); }
  int entries() const { return samples * similar; }
};

/// The fault, if the set has under 3 or over kMostPoints points, one that is not finite, two that are the same, or all
/// on one line.
std::optional<std::string> why_not_matchable(Points points);

/// @throws InputError with the name and that fault.
void check_matchable(Points points, const std::string& name);

/// Both sets are in host memory. @throws InputError as check_matchable does, or if the options are out of range.
Plan plan_match(Points a, Points b, const Options& options = {});

/// Triangles of the first set, all different, and the same on every call. A GPU has other work to do meanwhile.
std::vector<Triangle> draw_samples(const Plan& plan);

}  // namespace apod::matching
