#pragma once

#include <apod/compact.hpp>
#include <apod/entry.hpp>

APOD_CALL {
  ::compact(arguments.points("points"), arguments.array<int>("keep"), arguments.mutable_points("kept"),
            arguments.array<int>("kept_count"), context);
}
