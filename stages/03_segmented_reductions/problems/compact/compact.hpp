/// @file
/// The contract of `compact`.
#pragma once

#include <apod/context.hpp>
#include <apod/points.hpp>

/// Copies the points whose keep[i] is 1 to the start of `kept`, in their order, and sets *kept_count to their number.
/// Every other keep[i] is 0. `kept` has room for all the points, and the rest of it may be left unwritten.
/// points.count >= 0. The arrays and *kept_count are in device memory.
void compact(apod::Points points, const int* keep, apod::MutablePoints kept, int* kept_count, apod::Context& context);
