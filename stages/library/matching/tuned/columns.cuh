/// @file
/// A table that lies in the registers of a cooperative grid, a few whole rows to a warp, and the sums of its columns.
#pragma once

#include <cuda/atomic>

#include "stages/library/matching/tuned/sampled_tensor.hpp"
#include "stages/library/spatial/tuned/warp.cuh"

namespace apod::tuned {

constexpr int kWalkWarps = 16;
constexpr int kRowsOfWarp = 4;
constexpr int kRowsOfBlock = kWalkWarps * kRowsOfWarp;
constexpr int kMostWalkBlocks = kMostLines / kRowsOfBlock;

/// A block's part of a column's result. Both halves travel together, so whoever sees the turn has the value.
struct alignas(8) ColumnPart {
  float value;
  unsigned turn;  ///< From 1.
};

constexpr int kExchangeParts = 2 * kMostWalkBlocks * kMostLines;

/// A thread's part of a row, or of a value for each column: columns lane, lane + 32 and so on.
template <int kWidth>
struct Line {
  float at[kWidth];

  template <class Combine = Add>
  __device__ float over_columns(Combine combine = {}) const {
    float result = at[0];
#pragma unroll
    for (int i = 1; i < kWidth; ++i) result = combine(result, at[i]);
    return over_warp(result, combine);
  }
};

/// Combines a line from each warp of the grid, column by column and in a fixed order. No value may be negative.
template <int kWidth>
class Columns {
 public:
  /// In shared memory.
  struct Room {
    float by_warp[kWalkWarps][kWidth * kWarpSize];
    float results[kWidth * kWarpSize];
  };

  /// The exchange starts as kExchangeParts zeros. Each combination takes a turn, and no two on one exchange may take
  /// the same, so a later launch says how many may have gone before.
  __device__ Columns(int count, Room& room, ColumnPart* exchange, unsigned turns_before)
      : room_(&room), exchange_(exchange), count_(count), turn_(turns_before) {}

  /// Gives every warp `finish` of each column's result, and 0 beyond the last column. The whole grid must call it.
  template <class Combine, class Finish>
  __device__ Line<kWidth> over_rows(Line<kWidth> line, Combine combine, Finish finish) {
    auto& [by_warp, results] = *room_;
#pragma unroll
    for (int i = 0; i < kWidth; ++i) by_warp[threadIdx.x / kWarpSize][i * kWarpSize + lane_number()] = line.at[i];
    __syncthreads();  // every warp's line is written, and the last results have been read

    const int column = threadIdx.x;
    float result = 0;
    if (column < count_) {
#pragma unroll
      for (const auto& parts : by_warp) result = combine(result, parts[column]);
      if (gridDim.x > 1) result = over_blocks(result, combine);
    }
    if (column < kWidth * kWarpSize) results[column] = column < count_ ? finish(result) : 0;
    __syncthreads();  // the results are written, and the lines have been read
#pragma unroll
    for (int i = 0; i < kWidth; ++i) line.at[i] = results[i * kWarpSize + lane_number()];
    return line;
  }

  template <class Combine = Add>
  __device__ float over_table(const Line<kWidth>& line, Combine combine = {}) {
    return over_rows(line, combine, [](float result) { return result; }).over_columns(combine);
  }

 private:
  // Waiting for the parts themselves takes one trip to the L2 cache, where a barrier for the grid would add two. The
  // halves of the exchange take turns, so that a block may write the next while a slower one still reads this.
  template <class Combine>
  __device__ float over_blocks(float own, Combine combine) {
    ++turn_;
    const auto part_of = [&](int block) {
      return ::cuda::atomic_ref<ColumnPart, ::cuda::thread_scope_device>(
          exchange_[(turn_ % 2 * kMostWalkBlocks + block) * kMostLines + threadIdx.x]);
    };
    part_of(blockIdx.x).store({own, turn_}, ::cuda::memory_order_relaxed);
    for (;;) {
      ColumnPart parts[kMostWalkBlocks];
#pragma unroll
      for (int block = 0; block < kMostWalkBlocks; ++block) {
        parts[block] = block < gridDim.x ? part_of(block).load(::cuda::memory_order_relaxed) : ColumnPart{0, turn_};
      }
      float result = 0;
      bool all_are_in = true;
#pragma unroll
      for (const ColumnPart part : parts) result = combine(result, part.value), all_are_in &= part.turn == turn_;
      if (all_are_in) return result;
    }
  }

  Room* room_;
  ColumnPart* exchange_;
  int count_;
  unsigned turn_;
};

}  // namespace apod::tuned
