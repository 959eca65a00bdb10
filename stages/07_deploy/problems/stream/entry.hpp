#pragma once

#include <apod/entry.hpp>
#include <apod/stream.hpp>

APOD_CALL {
  const apod::Grids sweeps{arguments.array<float>("grids.cells"), arguments.integer("count"), arguments.integer("rows"),
                           arguments.integer("columns")};
  ::smooth_stream(sweeps, arguments.value<apod::Filter>("filter"), arguments.integer("batch"),
                  arguments.array<float>("smoothed"));
}
