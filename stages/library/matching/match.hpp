/// @file
/// Third-order matching from end to end: which point of one set is which point of the other.
#pragma once

#include <vector>

#include "stages/library/matching/distortion.hpp"
#include "stages/library/matching/walk.hpp"

namespace apod::matching {

struct Match {
  std::vector<int> assignment;  ///< For each point of the caller's first set, its point of the second, or -1.
  double distortion = 0;  ///< The median distance between the shapes of matched triangles, over a typical shape's size.
  int rounds = 0;
  /// If not, the assignment is still the best that was found, but it is no better than chance would give.
  bool convincing = false;
};

/// Gives the distortion of each of the plan's samples under an assignment, wherever it computes.
using Distortions = std::function<std::vector<Distortion>(const std::vector<int>& columns)>;

/// The last step, on the host: makes the scores one-to-one, mends them by fit_overall, and unpairs the points whose
/// triangles fit far worse than the others' do. Those are outliers, which have no partner in the other set.
Match conclude(const Plan& plan, const Scores& scores, const Distortions& distortions);

/// The same, with the distortions found on the CPU.
Match conclude(const Plan& plan, const Scores& scores);

/// The reference: the tensor, the walk and the conclusion, on the CPU.
Match match_on_cpu(const Plan& plan);

}  // namespace apod::matching
