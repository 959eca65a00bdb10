#include <cstdint>

#include "common/cuda/resources.hpp"
#include "stages/library/filters/tuned/convolve.hpp"
#include "stages/library/filters/tuned/strips.cuh"

namespace apod::tuned {
namespace {

constexpr int kSmoothThreads = 256;
constexpr int kSmoothBlocks = 4;  // a multiprocessor: this caps the registers, and so how many loads are hoisted
constexpr int kQuad = 4;          // a thread's outputs across: one 16-byte access

// Threads are numbered across a grid's quads, then down its bands, then through the batch, so no lane idles at an edge.
struct Layout {
  unsigned quads;
  unsigned bands;
  unsigned threads;
};

// Where a thread's block of outputs lies.
struct Patch {
  int offset;  // of its grid
  int top;
  int left;
};

__device__ Patch patch_of(unsigned thread, Layout layout, Grids grids, int band_rows) {
  const unsigned line = thread / layout.quads;
  const unsigned grid = line / layout.bands;
  return {static_cast<int>(grid) * grids.rows * grids.columns, static_cast<int>(line - grid * layout.bands) * band_rows,
          static_cast<int>(thread - line * layout.quads) * kQuad};
}

// The cells of one row that a thread needs, with zeros beyond the border. at(0) lies under its first output.
template <int kReach, bool kAligned>
struct Window {
  static constexpr int kMargin = kAligned ? (kReach + kQuad - 1) / kQuad * kQuad : kReach;
  float cells[kQuad + 2 * kMargin];

  __device__ Window(Grids grids, Patch patch, int row) {
    const bool row_inside = static_cast<unsigned>(row) < static_cast<unsigned>(grids.rows);
    const float* start = grids.cells + patch.offset + static_cast<std::ptrdiff_t>(row) * grids.columns + patch.left;
#pragma unroll
    for (int j = -kMargin; j < kQuad + kMargin; j += kAligned ? kQuad : 1) {
      const bool inside = row_inside && static_cast<unsigned>(patch.left + j) < static_cast<unsigned>(grids.columns);
      float* to = cells + kMargin + j;
      if constexpr (kAligned) {
        const float4 quad = inside ? __ldg(reinterpret_cast<const float4*>(start + j)) : float4{};
        to[0] = quad.x, to[1] = quad.y, to[2] = quad.z, to[3] = quad.w;
      } else {
        to[0] = inside ? __ldg(start + j) : 0.0f;
      }
    }
  }

  // Adds one row of weights, slid over the window, to four outputs.
  __device__ void add_to(float (&sums)[kQuad], const float* weights) const {
#pragma unroll
    for (int j = 0; j <= 2 * kReach; ++j) {
#pragma unroll
      for (int k = 0; k < kQuad; ++k) sums[k] = fmaf(weights[j], cells[kMargin - kReach + j + k], sums[k]);
    }
  }
};

template <bool kAligned, int kRows>
__device__ void store(const float (&sums)[kRows][kQuad], Grids grids, Patch patch, float* smoothed) {
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    if (patch.top + r >= grids.rows) return;
    float* start = smoothed + patch.offset + (patch.top + r) * grids.columns + patch.left;
    if constexpr (kAligned) {
      *reinterpret_cast<float4*>(start) = {sums[r][0], sums[r][1], sums[r][2], sums[r][3]};
    } else {
#pragma unroll
      for (int k = 0; k < kQuad; ++k) {
        if (patch.left + k < grids.columns) start[k] = sums[r][k];
      }
    }
  }
}

// Each input row is loaded once and added to every output row that it touches. With kHeight known, all loops unroll
// and each weight is an operand in constant memory. kHeight = 0 takes the filter's height at run time.
template <int kHeight, int kWidth, int kRows, bool kAligned>
__global__ void __launch_bounds__(kSmoothThreads, kSmoothBlocks)
    smooth(Grids grids, const __grid_constant__ Filter filter, float* smoothed, Layout layout) {
  const unsigned thread = blockIdx.x * kSmoothThreads + threadIdx.x;
  if (thread >= layout.threads) return;
  const Patch patch = patch_of(thread, layout, grids, kRows);
  const int height = kHeight > 0 ? kHeight : filter.rows;
  constexpr int kUnroll = kHeight > 0 ? kRows + kHeight - 1 : 1;

  float sums[kRows][kQuad] = {};
#pragma unroll kUnroll
  for (int line = 0; line < kRows + height - 1; ++line) {
    const Window<kWidth / 2, kAligned> window(grids, patch, patch.top + line - height / 2);
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      if (line >= r && line - r < height) window.add_to(sums[r], filter.weights + (line - r) * kWidth);
    }
  }
  store<kAligned>(sums, grids, patch, smoothed);
}

template <int kHeight, int kWidth, int kRows, bool kAligned>
void launch(Grids grids, const Filter& filter, float* smoothed, cudaStream_t stream) {
  Layout layout{(grids.columns - 1U) / kQuad + 1, (grids.rows - 1U) / kRows + 1, 0};
  layout.threads = layout.quads * layout.bands * grids.count;
  smooth<kHeight, kWidth, kRows, kAligned>
      <<<(layout.threads - 1) / kSmoothThreads + 1, kSmoothThreads, 0, stream>>>(grids, filter, smoothed, layout);
}

// Walks up the odd widths to the filter's.
template <int kWidth = 1>
void dispatch(Grids grids, const Filter& filter, float* smoothed, bool aligned, cudaStream_t stream) {
  if constexpr (kWidth < kMaxFilterSize) {
    if (filter.columns > kWidth) return dispatch<kWidth + 2>(grids, filter, smoothed, aligned, stream);
  }
  if constexpr (kWidth >= 7 && kWidth <= 11) {  // a larger filter's strips would not fit the registers
    if (aligned && filter.rows == kWidth) return strips::launch<kWidth>(grids, filter, smoothed, stream);
  } else if constexpr (kWidth >= 3) {
    constexpr int kRows = kWidth == 5 ? 8 : 4;
    if (aligned && filter.rows == kWidth) return launch<kWidth, kWidth, kRows, true>(grids, filter, smoothed, stream);
  }
  (aligned ? launch<0, kWidth, 4, true> : launch<0, kWidth, 4, false>)(grids, filter, smoothed, stream);
}

}  // namespace

void convolve(Grids grids, const Filter& filter, float* smoothed, Context& context) {
  const auto is_valid = [](int size) { return size % 2 == 1 && size <= kMaxFilterSize; };
  if (!is_valid(filter.rows) || !is_valid(filter.columns))
    throw std::invalid_argument("a filter's sides are odd, and at most 15");
  if (grids.count == 0) return;
  const auto addresses = reinterpret_cast<std::uintptr_t>(grids.cells) | reinterpret_cast<std::uintptr_t>(smoothed);
  dispatch(grids, filter, smoothed, grids.columns % kQuad == 0 && addresses % sizeof(float4) == 0, context.stream());
  cuda::check(cudaGetLastError(), "launching convolve");
}

}  // namespace apod::tuned
