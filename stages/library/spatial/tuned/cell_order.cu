#include <cuda_runtime.h>

#include "common/cuda/resources.hpp"
#include "stages/library/spatial/tuned/cell_order.hpp"
#include "stages/library/spatial/tuned/warp.cuh"

namespace apod::tuned {
namespace {

constexpr int kCellThreads = 256;
constexpr int kCellBits = 32;
constexpr int kMostAxisBits = 24;  // a float has no more

// One from each even share of the cloud, at an irregular place so that a scan's rows cannot fall in step with it.
__device__ int sampled_index(int sample, int count) {
  const unsigned scrambled = (sample * 0x9e3779b9u ^ sample * sample * 0x85ebca6bu) % count;
  return static_cast<int>((static_cast<long long>(sample) * count + scrambled) / kGridSamples);
}

// A bitonic sort of each axis, a thread per sample. Partners in one warp meet by shuffle, the others in `sorted`.
__device__ void sort_samples(float (&mine)[3], float (&sorted)[3][kGridSamples]) {
  const int me = threadIdx.x;
  const auto publish = [&] {
    __syncthreads();  // the last round's values have been read
    for (int axis = 0; axis < 3; ++axis) sorted[axis][me] = mine[axis];
    __syncthreads();  // this round's are written
  };
#pragma unroll
  for (int run = 2; run <= kGridSamples; run *= 2) {
#pragma unroll
    for (int stride = run / 2; stride > 0; stride /= 2) {
      if (stride >= kWarpSize) publish();
      const bool keeps_lesser = ((me & run) == 0) == ((me & stride) == 0);
      for (int axis = 0; axis < 3; ++axis) {
        const float other =
            stride >= kWarpSize ? sorted[axis][me ^ stride] : __shfl_xor_sync(kAllLanes, mine[axis], stride);
        mine[axis] = keeps_lesser ? fminf(mine[axis], other) : fmaxf(mine[axis], other);
      }
    }
  }
  publish();
}

// The median length that a thirty-second of the points takes up, leaving out heaps of duplicates. For a whole warp.
__device__ float typical_length(const float* sorted, int lane) {
  constexpr int kShare = kGridSamples / kWarpSize;
  const float length = sorted[min((lane + 1) * kShare, kGridSamples - 1)] - sorted[lane * kShare];
  int longer = 0;
  for (int other = 0; other < kWarpSize; ++other) {
    const float theirs = __shfl_sync(kAllLanes, length, other);
    longer += theirs > length || (theirs == length && other < lane);
  }
  // Never the longest two: on a flat axis, they would be the distances to outliers.
  const int median_rank = max(__popc(__ballot_sync(kAllLanes, length > 0)) / 2, 2);
  return __shfl_sync(kAllLanes, length, __ffs(__ballot_sync(kAllLanes, longer == median_rank)) - 1);
}

// Breaks an axis wherever two samples are more than `widest_gap` apart, and returns the length that is left. Each
// stretch gets margins for the points that were not sampled. For a whole warp; `starts` is its own.
__device__ float find_stretches(const float* sorted, float widest_gap, float end_margin, int* starts, GridAxis& axis,
                                int lane) {
  int count = 0;
  for (int i = lane; i < kGridSamples; i += kWarpSize) {
    const bool starts_here = i == 0 || sorted[i] - sorted[i - 1] > widest_gap;
    const unsigned starters = __ballot_sync(kAllLanes, starts_here);
    if (starts_here) starts[count + __popc(starters & ((1u << lane) - 1))] = i;
    count += __popc(starters);
  }
  __syncwarp();  // `starts` is complete
  float total = 0;
  for (int s = 0; s < count; ++s) {
    const float low = sorted[starts[s]] - (s > 0 ? widest_gap / 2 : end_margin);
    const float high =
        s + 1 < count ? sorted[starts[s + 1] - 1] + widest_gap / 2 : sorted[kGridSamples - 1] + end_margin;
    if (lane == 0) axis.stretches[s] = {low, high - low, total};
    total += high - low;
  }
  if (lane == 0) axis.stretch_count = count;
  return total;
}

// The bits that go to `axis` when each in turn halves the longest side.
__device__ std::uint32_t share_of_bits(const float* lengths, int axis) {
  float side[3] = {lengths[0], lengths[1], lengths[2]};
  std::uint32_t bits = 0;
  for (int bit = 0; bit < kCellBits; ++bit) {
    const int longest = side[0] >= fmaxf(side[1], side[2]) ? 0 : side[1] >= side[2] ? 1 : 2;
    for (int a = 0; a < 3; ++a) side[a] *= a == longest ? 0.5f : 1.0f;
    bits = bits * 2 + (longest == axis && __popc(bits) < kMostAxisBits);
  }
  return bits;
}

// One block sorts the sample, and then a warp fits each axis.
__global__ void __launch_bounds__(kGridSamples) fit_to_sample(Points points, CellGrid* grid) {
  __shared__ float sorted[3][kGridSamples];
  __shared__ int starts[3][kGridSamples];
  __shared__ float typical[3];
  __shared__ float lengths[3];
  const int i = sampled_index(threadIdx.x, points.count);
  float mine[3] = {points.x[i], points.y[i], points.z[i]};
  for (float& value : mine) value = isfinite(value) ? value : 0.0f;
  sort_samples(mine, sorted);

  const int axis = threadIdx.x / kWarpSize;
  const int lane = lane_number();
  if (axis < 3) {
    const float length = typical_length(sorted[axis], lane);
    if (lane == 0) typical[axis] = length;
  }
  __syncthreads();  // all axes share one scale, or cells would be far from cubes
  if (axis < 3) {
    const float scale = fmaxf(typical[0], fmaxf(typical[1], typical[2]));
    const float length =
        find_stretches(sorted[axis], scale > 0 ? scale : 1.0f, typical[axis] / 2, starts[axis], grid->axes[axis], lane);
    if (lane == 0) lengths[axis] = length;
  }
  __syncthreads();  // the bits are shared out by all three lengths
  if (axis < 3 && lane == 0) {
    GridAxis& fitted = grid->axes[axis];
    fitted.bits = share_of_bits(lengths, axis);
    fitted.last_cell = (1u << __popc(fitted.bits)) - 1;
    fitted.cells_per_length = static_cast<float>(fitted.last_cell + 1) / lengths[axis];
  }
}

// This axis's bits of the name of the cell at a coordinate. What lies outside every stretch goes to the end of one.
__device__ std::uint32_t cell_bits(const GridAxis& axis, float at) {
  int first = 0;
  for (int left = axis.stretch_count; left > 1; left -= left / 2) {
    if (axis.stretches[first + left / 2].low <= at) first += left / 2;
  }
  const GridAxis::Stretch stretch = axis.stretches[first];
  const float along = stretch.before + fminf(fmaxf(at - stretch.low, 0.0f), stretch.length);
  std::uint32_t cell = min(__float2uint_rz(along * axis.cells_per_length), axis.last_cell);
  std::uint32_t spread = 0;
  for (std::uint32_t bits = axis.bits; bits != 0; bits &= bits - 1, cell /= 2) spread += (cell % 2) * (bits & -bits);
  return spread;
}

__global__ void name_cells(Points points, const CellGrid* __restrict__ grid, int bits, IndexedPoint* packed,
                           std::uint32_t* cells, int* indices) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= points.count) return;
  const IndexedPoint point{points.x[i], points.y[i], points.z[i], i};
  const std::uint32_t cell =
      cell_bits(grid->axes[0], point.x) | cell_bits(grid->axes[1], point.y) | cell_bits(grid->axes[2], point.z);
  packed[i] = point;
  cells[i] = __funnelshift_r(cell, cell, kCellBits - bits);  // the sort looks at the low bits
  indices[i] = i;
}

__global__ void gather_in_order(CellOrder sorted, int count, IndexedPoint* ordered) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) ordered[i] = sorted.points[sorted.order[i]];
}

int cell_blocks_for(int count) { return (count - 1) / kCellThreads + 1; }

}  // namespace

void fit_grid(Points points, CellGrid* grid, Context& context) {
  fit_to_sample<<<1, kGridSamples, 0, context.stream()>>>(points, grid);
}

CellOrder sort_by_cell(Points points, const CellGrid* grid, int bits, std::uint32_t* spare, Context& context) {
  auto* packed = context.scratch<IndexedPoint>(points.count);
  auto* order = context.scratch<int>(points.count);
  auto* cells = context.scratch<std::uint32_t>(points.count);
  auto* indices = reinterpret_cast<int*>(spare + points.count);
  name_cells<<<cell_blocks_for(points.count), kCellThreads, 0, context.stream()>>>(points, grid, bits, packed, spare,
                                                                                   indices);
  context.sort_pairs(spare, indices, cells, order, points.count, bits);
  return {packed, order, cells, kCellBits - bits};
}

CellOrder order_queries(const Tree& tree, Points queries, Context& context) {
  constexpr int kFewestWorthSorting = 200'000;
  constexpr int kMostForThreePasses = 2'000'000;  // the sort takes 8 bits a pass, and a warp's queries may share a cell
  if (queries.count < kFewestWorthSorting || tree.count == 0) return {};
  auto* spare = context.scratch<std::uint32_t>(std::size_t{2} * queries.count);
  return sort_by_cell(queries, tree.grid, queries.count <= kMostForThreePasses ? 24 : kCellBits, spare, context);
}

void order_spatially(Points points, IndexedPoint* ordered, Context& context) {
  if (points.count == 0) return;
  auto* grid = context.scratch<CellGrid>(1);
  fit_grid(points, grid, context);
  const CellOrder sorted = sort_by_cell(points, grid, kCellBits, reinterpret_cast<std::uint32_t*>(ordered), context);
  gather_in_order<<<cell_blocks_for(points.count), kCellThreads, 0, context.stream()>>>(sorted, points.count, ordered);
  cuda::check(cudaGetLastError(), "ordering a cloud");
}

}  // namespace apod::tuned
