#include "stages/library/matching/match.hpp"

#include <algorithm>

#include "stages/library/matching/affinity.hpp"
#include "stages/library/matching/assignment.hpp"
#include "stages/library/matching/overall_fit.hpp"
#include "stages/library/spatial/quantile.hpp"

namespace apod::matching {
namespace {

// Even when half the pairs are wrong, a quarter of a right pair's triangles have three right corners.
constexpr double kCleanShare = 0.15;
constexpr double kTypicalPair = 1.0 / 3;
constexpr double kOutlierFactor = 4;
constexpr double kHarmless = 0.03;  // a distortion that makes no outlier, however well the other pairs fit
constexpr int kFewestPairs = 3;
static_assert(kMostPoints <= 256, "a Distortion names each row in a byte");

std::ptrdiff_t rank_of(double share, std::ptrdiff_t count) {
  return static_cast<std::ptrdiff_t>(share * static_cast<double>(count - 1));
}

// It reorders the values.
float quantile_of(std::vector<float>& values, double share) {
  return values.empty() ? 0 : value_of_rank(values, rank_of(share, std::ssize(values)));
}

// Measures the distances by the size of a typical shape.
std::vector<Distortion> relative(std::vector<Distortion> all) {
  double size2 = 0;
  for (const Distortion& one : all) size2 += one.size2;
  const auto size = static_cast<float>(std::sqrt(size2 / static_cast<double>(all.size())));
  for (Distortion& one : all) one.distance = size > 0 ? one.distance / size : 1;
  return all;
}

// Whether every row's misfit is harmless, which counting tells far sooner than finding the misfits does.
bool all_fit_well(int rows, const std::vector<Distortion>& triangles) {
  struct Tally {
    int all;
    int harmless;
  };
  std::vector<Tally> by_row(rows);
  for (const Distortion& triangle : triangles) {
    const int harmless = triangle.distance <= kHarmless ? 1 : 0;
    for (const int row : triangle.rows) by_row[row] = {by_row[row].all + 1, by_row[row].harmless + harmless};
  }
  return std::ranges::all_of(by_row,
                             [](Tally row) { return row.all == 0 || row.harmless > rank_of(kCleanShare, row.all); });
}

// Unpairs the rows that stand out, and forgets their triangles. Returns whether there were any.
bool unpair_outliers(std::vector<int>& columns, std::vector<Distortion>& triangles) {
  if (all_fit_well(static_cast<int>(columns.size()), triangles)) return false;
  std::vector<std::vector<float>> by_row(columns.size());
  for (const Distortion& triangle : triangles) {
    for (const int row : triangle.rows) by_row[row].push_back(triangle.distance);
  }
  std::vector<float> misfits;
  for (auto& values : by_row) {
    if (!values.empty()) misfits.push_back(quantile_of(values, kCleanShare));
  }
  const double limit = std::max(kOutlierFactor * quantile_of(misfits, kTypicalPair), kHarmless);
  if (std::ranges::count_if(misfits, [&](double misfit) { return misfit <= limit; }) < kFewestPairs) return false;
  for (std::size_t row = 0; row < columns.size(); ++row) {
    if (quantile_of(by_row[row], kCleanShare) > limit) columns[row] = -1;
  }
  return std::erase_if(triangles, [&](const Distortion& one) {
           return std::ranges::any_of(one.rows, [&](int row) { return columns[row] < 0; });
         }) > 0;
}

// Sets that bend follow no one map, but many of their triangles still keep their shapes. The limit lies just under
// the least distortion of random sets, which falls as each point has more partners to choose from.
bool bends_less_than_chance(const Plan& plan, const std::vector<int>& columns, double distortion) {
  constexpr double kLeastPairs = 15;
  constexpr double kLimitAt30 = 0.16;
  const auto pairs = static_cast<double>(std::ranges::count_if(columns, [](int column) { return column >= 0; }));
  const double limit =
      kLimitAt30 * std::sqrt(pairs / plan.columns()) * std::min(1.0, std::pow(30.0 / plan.columns(), 0.25));
  return plan.geometry == Geometry::kSimilar2d && pairs >= kLeastPairs && distortion <= limit;
}

std::vector<int> inverse_of(const std::vector<int>& columns, int column_count) {
  std::vector<int> rows(column_count, -1);
  for (int row = 0; row < std::ssize(columns); ++row) {
    if (columns[row] >= 0) rows[columns[row]] = row;
  }
  return rows;
}

}  // namespace

Match conclude(const Plan& plan, const Scores& scores, const Distortions& distortions) {
  auto [columns, log_chance] = fit_overall(plan, best_assignment(scores.of_candidate, plan.rows(), plan.columns()));
  std::vector<Distortion> triangles = relative(distortions(columns));
  while (unpair_outliers(columns, triangles)) continue;  // each pass sharpens the next one's idea of a good fit

  std::vector<float> left(triangles.size());
  std::ranges::transform(triangles, left.begin(), &Distortion::distance);
  const double distortion = left.empty() ? 1 : quantile_of(left, 0.5);
  return {.assignment = plan.swapped ? inverse_of(columns, plan.columns()) : columns,
          .distortion = distortion,
          .rounds = scores.rounds,
          .convincing = log_chance < 0 || bends_less_than_chance(plan, columns, distortion)};
}

Match conclude(const Plan& plan, const Scores& scores) {
  return conclude(plan, scores, [&](const std::vector<int>& columns) {
    std::vector<Distortion> all;
    for (const Triangle& sample : draw_samples(plan)) all.push_back(distortion_of(plan.sets(), sample, columns.data()));
    return all;
  });
}

Match match_on_cpu(const Plan& plan) {
  const HostTensor tensor = build_tensor(plan);
  return conclude(plan, walk(plan, [&](std::span<const float> x, std::span<float> y) {
                    contract(tensor.view(), x.data(), y.data());
                  }));
}

}  // namespace apod::matching
