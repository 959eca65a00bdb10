/// @file
/// The centres of objects of any size, at the speed of memory.
///
/// A large input is one pass over the points, shared evenly among warps (segmented_reduce.cuh), which copy them to
/// shared memory as whole cache lines (staged_points.cuh). Its time is that of reading them. A small input is a single
/// launch, and its time is that launch and two trips to memory.
#pragma once

#include <apod/context.hpp>
#include <apod/points.hpp>
#include <apod/segments.hpp>

namespace apod::tuned {

/// As the contract <apod/centroids.hpp> says. It sums in double, in an order that only the offsets decide, and only
/// queues work on the context's stream. The arrays need no alignment, but it is up to a third slower where the three
/// axes lie differently within 16 bytes. Pass offsets from outside through check_offsets.
void centroids(Points points, Segments objects, MutablePoints centres, Context& context);

}  // namespace apod::tuned
