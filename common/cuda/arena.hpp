/// @file
/// Device memory that is handed out by moving a pointer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "common/cuda/resources.hpp"

namespace apod::cuda {

/// Keeps its blocks when cleared, so a call that repeats an earlier one's requests never reaches cudaMalloc.
class Arena {
 public:
  void* take(std::size_t bytes) {
    bytes = (bytes / kAlignment + 1) * kAlignment;
    while (current_ < blocks_.size() && used_ + bytes > blocks_[current_].size()) {
      ++current_;
      used_ = 0;
    }
    if (current_ == blocks_.size()) blocks_.emplace_back(std::max(bytes, kSmallestBlock));
    used_ += bytes;
    taken_ += bytes;
    peak_ = std::max(peak_, taken_);
    return blocks_[current_].data() + used_ - bytes;
  }

  void clear() { current_ = used_ = taken_ = 0; }
  const std::vector<DeviceArray<std::byte>>& blocks() const { return blocks_; }
  /// The most that has been out at once, since forget_peak().
  std::size_t peak() const { return peak_; }
  void forget_peak() { peak_ = taken_; }

 private:
  static constexpr std::size_t kAlignment = 256;
  static constexpr std::size_t kSmallestBlock = std::size_t{8} << 20;

  std::vector<DeviceArray<std::byte>> blocks_;
  std::size_t current_ = 0;
  std::size_t used_ = 0;
  std::size_t taken_ = 0;
  std::size_t peak_ = 0;
};

}  // namespace apod::cuda
