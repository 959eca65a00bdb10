/// @file
/// How much an overlap holds beyond a few flat faces. A floor and two walls fix all six motions, but they fit every
/// other corner as exactly, so only the rest says that two scans show one place.
#pragma once

#include "stages/library/registration/evidence/evidence.hpp"

namespace apod {

/// Shares of the touching probes, which are drawn so that a small face that slopes its own way counts.
struct Detail {
  double beyond_a_corner = 1;    ///< Off the three largest planes; in 2D, off the two longest straight lines.
  double beyond_four_faces = 1;  ///< Off the four largest.
};

/// Poles, and clouds that are compared point by point, are all detail.
Detail detail_of_overlap(const Survey& survey, const Isometry& T_target_source);

/// Whether the scanners would see the same few walls from opposite sides.
bool joins_opposite_sides(const Survey& survey, const Candidate& pose);

/// Whether the overlap has so little detail that it would fit other places as well.
bool would_fit_elsewhere(const Survey& survey, const Candidate& pose);
/// The same, where the detail is known.
bool would_fit_elsewhere(const Survey& survey, const Evidence& found, const Detail& detail);

}  // namespace apod
