/// @file
/// Counts the copies between pinned memory and the device that a card could make while a kernel runs: those that
/// neither a stream, an event nor a wait by the host puts before or after it.
#pragma once

#include <deque>

#include "grader/emulator/runtime/call.hpp"
#include "grader/emulator/runtime/timeline.hpp"

namespace apod::emulator {

class Overlap {
 public:
  /// The last work at `position` was such a copy, or a kernel.
  void note_copy(const Position& position, CodeAddress place, std::size_t bytes);
  void note_kernel(const Position& position);

  /// The host has waited for what the clock covers.
  void retire(const Clock& clock);

 private:
  struct Copy {
    Moment moment;
    CodeAddress place;
    std::size_t bytes;
  };

  static void count(const Copy& copy);

  std::deque<Copy> lone_copies_;  // not waited for, and beside no kernel so far
  Clock kernels_;                 // each queue's last kernel that was not waited for
};

inline Overlap& overlap() { return lasting<Overlap>(); }

}  // namespace apod::emulator
