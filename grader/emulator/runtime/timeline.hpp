/// @file
/// Vector clocks: which work is certain to have ended before other work begins.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

namespace apod::emulator {

/// Rises with every call.
inline std::uint64_t next_tick() {
  static std::uint64_t tick = 0;
  return ++tick;
}

/// When a piece of work ran. A queue is a stream, or a chain of a graph's nodes: its work is in order.
struct Moment {
  std::uint64_t queue = 0;
  std::uint64_t tick = 0;
};

/// The last work of each queue that is known to have ended.
struct Clock {
  std::map<std::uint64_t, std::uint64_t> ticks;

  bool covers(Moment moment) const {
    const auto known = ticks.find(moment.queue);
    return known != ticks.end() && known->second >= moment.tick;
  }
  void join(const Clock& other) {
    for (const auto& [queue, tick] : other.ticks) ticks[queue] = std::max(ticks[queue], tick);
  }
};

/// The end of a queue, where its next work goes.
struct Position {
  std::uint64_t queue = next_tick();
  Clock clock;

  Moment advance() { return {queue, clock.ticks[queue] = next_tick()}; }
  /// When its last work ran, or tick 0 if it has had none since the host waited.
  Moment last() const { return {queue, clock.ticks.contains(queue) ? clock.ticks.at(queue) : 0}; }
};

}  // namespace apod::emulator
