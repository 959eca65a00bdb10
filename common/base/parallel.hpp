/// @file
/// A loop over the machine's cores.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

namespace apod {

/// The number of cores that this process may use.
int core_count();

/// Calls `body(i)` for each i below `count`, on up to `threads` threads. Indices are handed out one at a time, so each
/// should be a worthwhile piece of work. The first exception stops the loop and is thrown again here.
void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& body, int threads = core_count());

/// Leaves this thread, and all that it starts, only the time that other work has no use for. That cannot be undone.
void give_way();

/// make(0) and make(1), side by side.
template <class Make>
auto make_both(Make make) {
  std::array<std::optional<decltype(make(0))>, 2> made;
  parallel_for(2, [&](std::int64_t i) { made[i].emplace(make(static_cast<int>(i))); });
  return std::array{std::move(*made[0]), std::move(*made[1])};
}

}  // namespace apod
