/// @file
/// The kernel of `convolve` for large square filters, whose time is that of the multiply-adds.
///
/// A thread walks down a strip four cells wide. It reads each line of cells once, and adds it to the sums of all the
/// rows that the line touches. The loop holds little but multiply-adds, and is short enough for the instruction cache.
#pragma once

#include <algorithm>
#include <apod/grids.hpp>
#include <cstddef>

#include "common/cuda/resources.hpp"
#include "stages/library/spatial/tuned/prefetch.cuh"

namespace apod::tuned::strips {

constexpr int kThreads = 128;
constexpr int kQuad = 4;
constexpr int kLines = 2;  // in each turn of the loop: a weight is fetched once for both
constexpr int kAhead = 4;  // lines between a prefetch and its use

/// How a grid's rows are divided into bands.
struct Cut {
  unsigned bands;
  int band_rows;

  static Cut of(int rows, int band_rows) { return {(rows - 1U) / band_rows + 1, band_rows}; }
};

/// Strips are numbered across a grid and then through the batch, so no lane idles at an edge. A block takes one band of
/// a group of kThreads strips. The last groups' bands are half as tall, so that the card empties evenly.
struct Layout {
  unsigned quads;
  unsigned strips;
  unsigned early_groups;
  Cut early;
  Cut late;
};

/// The cells of kLines lines that a strip needs. Those beyond the border are never loaded, and so stay 0.
template <int kReach>
struct Lines {
  static constexpr int kMargin = (kReach + kQuad - 1) / kQuad * kQuad;
  float cells[kLines][kQuad + 2 * kMargin] = {};

  __device__ __forceinline__ void load(int line, const float* start, int left, int columns) {
#pragma unroll
    for (int j = -kMargin; j <= kMargin; j += kQuad) {
      if (j != 0 && static_cast<unsigned>(left + j) >= static_cast<unsigned>(columns)) continue;
      const float4 quad = __ldg(reinterpret_cast<const float4*>(start + j));
      float* to = cells[line] + kMargin + j;
      to[0] = quad.x, to[1] = quad.y, to[2] = quad.z, to[3] = quad.w;
    }
  }

  /// Adds them to the sums of the rows that they touch. sums[0] is the row kReach above the first line.
  __device__ __forceinline__ void add_to(float (&sums)[2 * kReach + kLines][kQuad], const float* weights) const {
    constexpr int kSize = 2 * kReach + 1;
#pragma unroll
    for (int row = 0; row < kSize; ++row) {
#pragma unroll
      for (int j = 0; j < kSize; ++j) {
        const float weight = weights[(kSize - 1 - row) * kSize + j];
#pragma unroll
        for (int line = 0; line < kLines; ++line) {
#pragma unroll
          for (int k = 0; k < kQuad; ++k)
            sums[row + line][k] = fmaf(weight, cells[line][kMargin - kReach + j + k], sums[row + line][k]);
        }
      }
    }
  }
};

/// Drops the finished rows. It costs nothing: each sum's next multiply-add just writes to another register.
template <int kRows>
__device__ __forceinline__ void move_up(float (&sums)[kRows][kQuad]) {
#pragma unroll
  for (int row = 0; row < kRows; ++row) {
#pragma unroll
    for (int k = 0; k < kQuad; ++k) sums[row][k] = row + kLines < kRows ? sums[row + kLines][k] : 0.0f;
  }
}

/// The blocks that a multiprocessor must have registers for.
constexpr int resident_blocks(int size) { return size <= 9 ? 4 : 3; }

template <int kSize>
__global__ void __launch_bounds__(kThreads, resident_blocks(kSize))
    sweep(Grids grids, const __grid_constant__ Filter filter, float* smoothed, Layout layout) {
  constexpr int kReach = kSize / 2;
  const unsigned early_blocks = layout.early_groups * layout.early.bands;
  const bool is_early = blockIdx.x < early_blocks;
  const Cut cut = is_early ? layout.early : layout.late;
  const unsigned block = is_early ? blockIdx.x : blockIdx.x - early_blocks;
  const unsigned strip = ((is_early ? 0 : layout.early_groups) + block / cut.bands) * kThreads + threadIdx.x;
  if (strip >= layout.strips) return;
  const unsigned grid = strip / layout.quads;
  const int left = (strip - grid * layout.quads) * kQuad;
  const int top = block % cut.bands * cut.band_rows;
  const int bottom = top + min(cut.band_rows, grids.rows - top);
  const int last = min(bottom + kReach, grids.rows);
  // An odd number of lines starts with one more. If that lies above the grid, the cells' first zeros stand for it.
  const int first = last - (last - max(top - kReach, 0) + 1) / kLines * kLines;
  const std::ptrdiff_t offset = (static_cast<int>(grid) * grids.rows + first) * grids.columns + left;
  const float* in = grids.cells + offset;
  float* out = smoothed + offset - std::ptrdiff_t{kReach} * grids.columns;
  const auto store = [&](const float* row, bool wanted) {
    if (wanted) *reinterpret_cast<float4*>(out) = {row[0], row[1], row[2], row[3]};
    out += grids.columns;
  };

  Lines<kReach> lines;
  const auto load = [&](int line, bool starts_inside) {
#pragma unroll
    for (int i = 0; i < kLines; ++i, in += grids.columns) {
      if (i > 0 || starts_inside) lines.load(i, in, left, grids.columns);
      if (line < last - kAhead) prefetch(in + kAhead * grids.columns);
    }
  };
  float sums[2 * kReach + kLines][kQuad] = {};
  load(first, first >= 0);
#pragma unroll 1
  for (int line = first;;) {
    lines.add_to(sums, filter.weights);
#pragma unroll
    for (int i = 0; i < kLines; ++i) store(sums[i], line + i - kReach >= top);
    move_up(sums);
    line += kLines;
    if (line >= last) break;
    load(line, true);
  }
#pragma unroll
  for (int i = 0; i < kReach; ++i) store(sums[i], last - kReach + i >= top && last - kReach + i < bottom);
}

/// A band repeats the work on the lines that it shares with its neighbours. So grids are cut only for as long as that
/// costs less than the card's idling does, while it waits for the last warps.
inline int rows_in_a_band(int rows, unsigned strips, int size) {
  constexpr double kIdleThreads = 128 * 128;  // a warp for each scheduler of 128 multiprocessors
  const auto cost = [&](int band_rows) {
    const int bands = (rows - 1) / band_rows + 1;
    return std::min<double>(band_rows + (size - 1.0), rows) * (1.0 * bands * strips + kIdleThreads);
  };
  int best = rows;
  for (int band_rows = rows; band_rows > kLines;) {
    band_rows -= band_rows / 2;
    if (cost(band_rows) < cost(best)) best = band_rows;
  }
  return best;
}

/// Both arrays are 16-byte aligned, and the columns are a multiple of 4.
template <int kSize>
void launch(Grids grids, const Filter& filter, float* smoothed, cudaStream_t stream) {
  const unsigned quads = grids.columns / kQuad;
  const unsigned strips = quads * grids.count;
  const unsigned groups = (strips - 1) / kThreads + 1;
  const Cut early = Cut::of(grids.rows, rows_in_a_band(grids.rows, strips, kSize));
  const Cut late = Cut::of(grids.rows, early.band_rows - early.band_rows / 2);
  const unsigned last_blocks = cuda::attribute(cudaDevAttrMultiProcessorCount) * 5 / 2;
  const unsigned late_groups = std::min(last_blocks / early.bands, groups / 8);
  const Layout layout{quads, strips, groups - late_groups, early, late};
  const unsigned blocks = layout.early_groups * early.bands + late_groups * late.bands;
  sweep<kSize><<<blocks, kThreads, 0, stream>>>(grids, filter, smoothed, layout);
}

}  // namespace apod::tuned::strips
