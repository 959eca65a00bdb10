/// @file
/// What a search of a tree finds.
#pragma once

#include <limits>

#include "stages/library/spatial/host_device.hpp"

namespace apod {

/// As a largest squared distance, it lets every point through.
constexpr float kAnyDistance = std::numeric_limits<float>::infinity();

/// A point that a search found, or by default none.
struct Neighbour {
  int index = -1;  ///< In the order of the cloud that the tree was built from.
  float distance2 = kAnyDistance;
};

/// Collects the `room` closest points, nearest first. For a few, shifting a sorted list beats a heap.
struct SortedNeighbours {
  float bound;  ///< Only a point that is strictly closer may be offered.
  Neighbour* found;
  int room;
  int count = 0;

  APOD_HOST_DEVICE void offer(Neighbour candidate) {
    int place = count < room ? count++ : count - 1;
    for (; place > 0 && found[place - 1].distance2 > candidate.distance2; --place) found[place] = found[place - 1];
    found[place] = candidate;
    if (count == room) bound = found[room - 1].distance2;
  }
};

}  // namespace apod
