#include "grader/emulator/runtime/overlap.hpp"

#include <algorithm>

#include "grader/emulator/device/card.hpp"

namespace apod::emulator {
namespace {

constexpr std::size_t kMostLoneCopies = 512;  // to keep each call quick

}  // namespace

void Overlap::count(const Copy& copy) {
  card().report.count(copy.place, "overlapped_copy_bytes", static_cast<double>(copy.bytes));
}

void Overlap::note_copy(const Position& position, CodeAddress place, std::size_t bytes) {
  const Copy copy{position.last(), place, bytes};
  const auto has_ended = [&](const auto& kernel) { return position.clock.covers({kernel.first, kernel.second}); };
  if (!std::ranges::all_of(kernels_.ticks, has_ended)) return count(copy);
  if (lone_copies_.size() == kMostLoneCopies) lone_copies_.pop_front();
  lone_copies_.push_back(copy);
}

void Overlap::note_kernel(const Position& position) {
  kernels_.ticks[position.queue] = position.last().tick;
  std::erase_if(lone_copies_, [&](const Copy& copy) {
    const bool overlaps = !position.clock.covers(copy.moment);
    if (overlaps) count(copy);
    return overlaps;
  });
}

void Overlap::retire(const Clock& clock) {
  std::erase_if(lone_copies_, [&](const Copy& copy) { return clock.covers(copy.moment); });
  std::erase_if(kernels_.ticks, [&](const auto& kernel) { return clock.covers({kernel.first, kernel.second}); });
}

}  // namespace apod::emulator
