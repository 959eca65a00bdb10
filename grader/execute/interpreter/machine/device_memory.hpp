/// @file
/// The interpreted card's memory: one reserved stretch of this process, whose pages cost nothing until touched.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace apod::interpreter {

struct Allocation {
  std::byte* start = nullptr;
  std::size_t bytes = 0;
  bool is_pinned = false;  ///< The host may use it too.
  /// The small parts of it that were cleared, from where to where. Their zeros are counters and flags, not gaps.
  std::map<std::size_t, std::size_t> cleared{};
};

class DeviceMemory {
 public:
  /// The widest access of a lane.
  static constexpr std::size_t kSlack = 256;

  /// @throws std::runtime_error
  DeviceMemory();

  /// Zeros, aligned as by cudaMalloc. Null if the card is full. No address is given twice.
  std::byte* allocate(std::size_t bytes, bool is_pinned = false);
  /// As cudaMemset.
  void fill(void* start, int value, std::size_t bytes);
  /// Returns its size.
  std::size_t release(const void* start);

  /// The index of the allocation that holds the address, or -1.
  int find(const void* address) const;
  const std::vector<Allocation>& allocations() const { return allocations_; }

  std::byte* start() const { return start_; }
  std::size_t size() const { return used_; }

 private:
  std::byte* start_ = nullptr;
  std::size_t used_ = kSlack;
  std::vector<Allocation> allocations_;  // by address
};

}  // namespace apod::interpreter
