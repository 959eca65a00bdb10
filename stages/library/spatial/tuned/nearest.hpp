/// @file
/// The tuned brute-force `nearest`: every pair is compared, and the answer is exact.
///
/// Most of its time goes on a screening pass (screening.cuh), in which the Tensor Cores give 128 scores an instruction
/// and the integer units take their minimum. Scores cancel badly, so they only narrow the search. A second pass
/// measures exactly every stretch of targets that their error bound cannot rule out, which is usually one run of 64.
/// Where a group of 1,024 queries is some thousand times wider than the targets' spacing, little is ruled out, and the
/// second pass takes over the time.
#pragma once

#include <apod/context.hpp>
#include <apod/points.hpp>

namespace apod::tuned {

/// As <apod/nearest.hpp>. Takes 300 bytes of scratch memory a query, or up to 4 MB for a small cloud.
void nearest(Points queries, Points targets, int* index, float* distance2, Context& context);

}  // namespace apod::tuned
