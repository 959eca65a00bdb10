/// @file
/// A loop over many small items, on the machine's cores.
#pragma once

#include <algorithm>

#include "common/base/parallel.hpp"

namespace apod {

/// Calls `body(i)` for each i below `count`. A thread takes `run` of them at a time.
template <class Body>
void for_each_in_runs(int count, int run, Body body, int threads = core_count()) {
  const auto do_run = [&](std::int64_t number) {
    const int first = static_cast<int>(number) * run;
    for (int i = first; i < std::min(count, first + run); ++i) body(i);
  };
  parallel_for((count + run - 1) / run, do_run, threads);
}

}  // namespace apod
