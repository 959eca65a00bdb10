#include "stages/library/matching/overall_fit.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "stages/library/matching/assignment.hpp"
#include "stages/library/matching/points_by_x.hpp"
#include "stages/library/spatial/rigid_fit.hpp"

namespace apod::matching {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

// Seen from another side, points at different depths shift by different amounts, all along one direction. So an
// affine map's errors fill a thin ellipse, and a wrong pair is seldom in it. The other maps' errors are round.
enum class Map { kRigid, kSimilar, kAffine };

constexpr double kFinestError = 1e-5;  // the sets are about 1 across, and rounded to floats

// How many pairs some map of the kind always fits. The affine map's fourth goes to the direction of the ellipse, and
// the rigid one's half to a third pair, which it can always turn into the right plane.
double free_pairs(Map map) { return map == Map::kAffine ? 4 : map == Map::kRigid ? 2.5 : 2; }
int dimensions(Map map) { return map == Map::kRigid ? 3 : 2; }

[[gnu::noinline]] Matrix3d linear_part(Map map, const Matrix3d& spread, const Matrix3d& cross) {
  Matrix3d linear = Matrix3d::Zero();
  if (map == Map::kRigid) {
    Moments sums{.count = 1};
    Matrix3d::Map(sums.products[0]) = cross;
    linear = reference::rigid_fit(sums).linear();
  } else if (map == Map::kSimilar) {
    linear(0, 0) = linear(1, 1) = cross.trace() / spread.trace();
    linear(1, 0) = (cross(1, 0) - cross(0, 1)) / spread.trace();
    linear(0, 1) = -linear(1, 0);
  } else {
    linear = cross * (spread + kFinestError * kFinestError * Matrix3d::Identity()).inverse();
  }
  return linear;
}

// sum += left * right.transpose(), written so that the sum stays in registers.
void add_product(Matrix3d& sum, const Vector3d& left, const Vector3d& right) {
  sum.col(0) += left * right.x();
  sum.col(1) += left * right.y();
  sum.col(2) += left * right.z();
}

// A map and the covariance of its errors, by least squares that are reweighted until wrong pairs count for nothing.
class Fit {
 public:
  Fit(const Plan& plan, const std::vector<int>& columns, Map map) : plan_(&plan), map_(map) {
    constexpr int kMostReweightings = 20;
    constexpr double kSettledWeight = 1e-3;
    constexpr double kHalfWeightError2 = 6;
    std::vector<Pair> pairs(plan.rows());
    for (int row = 0; row < plan.rows(); ++row) {
      pairs[row] = {point_at(plan.first.view(), row), point_at(plan.second.view(), columns[row])};
    }
    images_.resize(pairs.size());
    double moved = 1;
    for (int pass = 0; pass < kMostReweightings && moved >= kSettledWeight; ++pass) {
      solve(pairs);
      moved = 0;
      for (int row = 0; row < plan.rows(); ++row) {
        const double excess = error2(row, pairs[row].to) * (1 / kHalfWeightError2);
        const double weight = 1 / (1 + excess * excess);
        moved = std::max(moved, std::abs(weight - std::exchange(pairs[row].weight, weight)));
      }
    }
  }

  // Over every count k, the chance that the k closest pairs are so close, times the ways to choose them and the map.
  // `density` is how many of the second set's points a ball of radius 1 would hold.
  double log_chance(const std::vector<int>& columns, double density) const {
    const int rows = plan_->rows();
    std::vector<double> errors2(rows);
    for (int row = 0; row < rows; ++row) errors2[row] = error2(row, point_at(plan_->second.view(), columns[row]));
    std::ranges::sort(errors2);
    const double log_maps = 3 * std::log(plan_->columns()) + std::log(rows);
    double log_subsets = 0;
    double least = log_maps;
    for (int k = 1; k <= rows; ++k) {
      log_subsets += std::log(static_cast<double>(rows - k + 1) / k);
      if (k <= free_pairs(map_)) continue;
      const double strangers = density * volume_ * std::pow(std::max(errors2[k - 1], 1.0), dimensions(map_) / 2.0);
      least = std::min(least, log_maps + log_subsets + (k - free_pairs(map_)) * std::log(-std::expm1(-strangers)));
    }
    return least;
  }

  // Beyond a few deviations all errors cost the same, and the pairs that the triangles chose win a near tie.
  std::vector<int> paired_afresh(const std::vector<int>& columns, const PointsByX& second) const {
    constexpr double kNear2 = 4;
    constexpr double kFar2 = 100;
    constexpr double kLoyalty = 0.3;
    const double far_cost = std::log1p(kFar2 / kNear2);
    const auto value_of = [&](int row, int column) {
      const double off2 = error2(row, point_at(plan_->second.view(), column));
      const double cost = off2 < kFar2 ? std::log1p(off2 / kNear2) : far_cost;
      return static_cast<float>((column == columns[row] ? kLoyalty : 0) - cost);
    };
    // Most points are far by their x alone, and all of those have one value.
    const auto near = [&](int row) { return second.around(images_[row].x(), std::sqrt(kFar2 * variance_of_x_)); };
    const auto is_content = [&](int row) {
      const float own = value_of(row, columns[row]);
      return std::ranges::none_of(near(row), [&](const auto& other) { return value_of(row, other.number) > own; });
    };
    if (std::ranges::all_of(std::views::iota(0, plan_->rows()), is_content)) return columns;

    std::vector<float> table(plan_->candidates(), static_cast<float>(-far_cost));
    for (int row = 0; row < plan_->rows(); ++row) {
      const auto set = [&](int column) { table[row * plan_->columns() + column] = value_of(row, column); };
      for (const auto& other : near(row)) set(other.number);
      set(columns[row]);
    }
    return best_assignment(table, plan_->rows(), plan_->columns());
  }

 private:
  struct Pair {
    Vector3d from;
    Vector3d to;
    double weight = 1;
  };

  // In deviations, squared.
  double error2(int row, const Vector3d& partner) const {
    const Vector3d error = partner - images_[row];
    return error.dot(precision_ * error);
  }

  [[gnu::flatten]] void solve(const std::vector<Pair>& pairs) {
    double total = 0;
    Vector3d from_mean = Vector3d::Zero();
    Vector3d to_mean = Vector3d::Zero();
    for (const auto& [from, to, weight] : pairs) {
      total += weight;
      from_mean += weight * from;
      to_mean += weight * to;
    }
    from_mean /= total;
    to_mean /= total;

    Matrix3d spread = Matrix3d::Zero();
    Matrix3d cross = Matrix3d::Zero();
    for (const auto& [from, to, weight] : pairs) {
      const Vector3d centred = from - from_mean;
      add_product(spread, centred, weight * centred);
      add_product(cross, to, weight * centred);
    }
    const Matrix3d linear = linear_part(map_, spread / total, cross / total);

    Matrix3d covariance = Matrix3d::Zero();
    for (std::size_t row = 0; row < pairs.size(); ++row) {
      images_[row] = linear * (pairs[row].from - from_mean) + to_mean;
      const Vector3d error = pairs[row].to - images_[row];
      add_product(covariance, error, pairs[row].weight * error);
    }
    covariance /= std::max(total - 0.75 * free_pairs(map_), 1.0);  // the other pairs are fitted, not measured
    if (map_ != Map::kAffine) covariance = covariance.trace() / dimensions(map_) * Matrix3d::Identity();
    covariance += kFinestError * kFinestError * Matrix3d::Identity();
    if (dimensions(map_) == 2) covariance(2, 2) = 1;
    variance_of_x_ = covariance(0, 0);
    precision_ = covariance.inverse();
    volume_ = std::sqrt(covariance.determinant());
  }

  const Plan* plan_;
  Map map_;
  std::vector<Vector3d> images_;  // of the first set
  Matrix3d precision_;
  double variance_of_x_ = 0;
  double volume_ = 0;  // of the errors within one deviation, over that of a ball of radius 1
};

// The assignment as it is, and the most surprising one that refitting and pairing afresh lead to.
std::pair<FittedAssignment, FittedAssignment> follow(const Plan& plan, std::vector<int> columns, Map map,
                                                     const PointsByX& second, double density) {
  constexpr int kMostRefits = 8;
  Fit fit(plan, columns, map);
  const FittedAssignment given{columns, fit.log_chance(columns, density)};
  FittedAssignment best = given;
  for (int refit = 0; refit < kMostRefits; ++refit) {
    std::vector<int> next = fit.paired_afresh(columns, second);
    if (next == columns) break;
    columns = std::move(next);
    fit = Fit(plan, columns, map);
    const double log_chance = fit.log_chance(columns, density);
    if (log_chance < best.log_chance) best = {columns, log_chance};
  }
  return {given, best};
}

}  // namespace

FittedAssignment fit_overall(const Plan& plan, std::vector<int> columns) {
  using enum Map;
  const auto maps = plan.geometry == Geometry::kRigid3d ? std::vector{kRigid} : std::vector{kSimilar, kAffine};
  const PointsByX second(plan.second.view());
  const double density = second.density(dimensions(maps[0]));
  FittedAssignment kept{std::move(columns), INFINITY};
  FittedAssignment mended = kept;
  for (const Map map : maps) {
    const auto [given, best] = follow(plan, kept.columns, map, second, density);
    kept.log_chance = std::min(kept.log_chance, given.log_chance);
    if (best.log_chance < mended.log_chance) mended = best;
  }
  // Sets that bend follow none of these maps, so pairs are changed only for a fit that is better and not mere chance.
  constexpr double kClearlyBetter = 2;
  constexpr double kPlausible = 3;
  return mended.log_chance < std::min(kept.log_chance - kClearlyBetter, kPlausible) ? mended : kept;
}

}  // namespace apod::matching
