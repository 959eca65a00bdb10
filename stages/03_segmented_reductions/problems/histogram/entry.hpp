#pragma once

#include <apod/entry.hpp>
#include <apod/histogram.hpp>

APOD_CALL {
  ::histogram(arguments.points("points"), arguments.value<apod::VoxelGrid>("grid"), arguments.array<int>("counts"),
              context);
}
