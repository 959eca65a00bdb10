/// @file
/// How much of each allocation earlier work has left in the L2 cache. It starts empty, as it does in `bench`.
#pragma once

#include <algorithm>
#include <map>

#include "grader/execute/cards/card_model.hpp"
#include "grader/execute/interpreter/machine/device_memory.hpp"

namespace apod::interpreter {

class L2Cache {
 public:
  L2Cache(const CardModel& card, const DeviceMemory& memory) : bytes_(card.l2_kept_bytes()), memory_(memory) {}

  void empty() { held_.clear(); }

  /// Returns how many of the bytes were not there. None counts twice.
  double touch(int allocation, double bytes) {
    if (allocation < 0) return 0;
    const auto size = static_cast<double>(memory_.allocations()[allocation].bytes);
    Held& held = held_[allocation];
    if (clock_ - held.last_use + held.bytes > bytes_) held.bytes = 0;
    const double missing = std::min(bytes, size - held.bytes);
    held.bytes += missing;
    held.last_use = clock_ += missing;
    return missing;
  }

  /// The chance that a sector has gone when it is read again much later, among so many bytes that are.
  double share_lost(double competing) const { return competing > bytes_ ? 1 - bytes_ / competing : 0; }

  /// How much of what one piece of work writes must reach DRAM before that work ends. What it fetches takes room too.
  double written_back(double bytes, double fetched) const { return bytes * share_lost(bytes + fetched); }

 private:
  struct Held {
    double bytes = 0;
    double last_use = 0;
  };

  double bytes_;
  const DeviceMemory& memory_;
  std::map<int, Held> held_;
  double clock_ = 0;  // the bytes that have come in
};

}  // namespace apod::interpreter
