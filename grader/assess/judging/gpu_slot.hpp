/// @file
/// How many runners may hold memory on the card at once.
#pragma once

#include <algorithm>
#include <semaphore>

#include "common/cuda/card.hpp"

namespace apod {

/// Waits until the card has room for one more runner's arrays, and holds that room.
class GpuSlot {
 public:
  GpuSlot() { free_slots().acquire(); }
  GpuSlot(const GpuSlot&) = delete;
  GpuSlot& operator=(const GpuSlot&) = delete;
  ~GpuSlot() { free_slots().release(); }

 private:
  static std::counting_semaphore<>& free_slots() {
    constexpr std::size_t kMemoryEach = std::size_t{6} << 30;
    static std::counting_semaphore<> free(std::clamp<std::ptrdiff_t>(find_card().card->memory / kMemoryEach, 1, 8));
    return free;
  }
};

}  // namespace apod
