/// @file
/// The tuned brute-force `nearest`: every pair is compared, and the answer is exact.
///
/// Four fifths of a large search is a screening pass (screening.cuh), in which the Tensor Cores give 128 scores an
/// instruction, and its time is theirs. Scores cancel badly, so they only narrow the search. A second pass measures
/// exactly every run of 64 targets that their error bound cannot rule out, which is usually one.
///
/// A query with too many such rivals is measured against all targets (measuring.cuh), at a third of screening's speed.
/// That happens among duplicates, and where a group of 1,024 queries is some hundred times wider than the targets'
/// spacing. A search of few targets goes straight there.
#pragma once

#include <apod/context.hpp>
#include <apod/points.hpp>

namespace apod::tuned {

/// As <apod/nearest.hpp>. Takes at most 250 bytes of scratch memory a query, and 12 MB more.
void nearest(Points queries, Points targets, int* index, float* distance2, Context& context);

}  // namespace apod::tuned
