// The gather is a segmented reduction, split by element as in stage 03: listed_tensor.cuh has the layout.
//
// Its time goes to reading the listings, 8 bytes each, once and in 16-byte loads. A thread sums a run of them alone, so
// nothing interrupts that stream until the rows that span threads are joined, at the end. Each listing also asks for
// two values of x from anywhere, which would hold the L1 cache up for longer, so x is staged in shared memory,
// tile by tile if it does not fit.
#include <cuda_pipeline.h>

#include <algorithm>

#include "common/cuda/resources.hpp"
#include "stages/library/matching/tuned/listed_tensor.cuh"
#include "stages/library/reductions/tuned/lane_sums.cuh"
#include "stages/library/spatial/tuned/warp.cuh"

namespace apod::tuned {
namespace {

constexpr int kPairsInFlight = 4;

// The calling thread's pairs, the next few of which are always on their way.
class Run {
 public:
  __device__ Run(const ListedTensor::Pair* pairs, const ListedTensor::Partition& partition)
      : pairs_(pairs + partition.first_turn * kGatherThreads + threadIdx.x), length_(partition.run_length()) {
#pragma unroll
    for (int turn = 0; turn < kPairsInFlight; ++turn) coming_[turn] = load(turn);
  }

  // Calls `visit(sum of a pair's terms, its second listing)` for each in order, and for some padding.
  template <class Visit>
  __device__ void each(const float* staged, Visit visit) {
    for (int turn = 0; turn < length_; turn += kPairsInFlight) {
      // Each loop is whole before the next begins, so that no load has to wait for a branch.
      ListedTensor::Pair pairs[kPairsInFlight];
      float terms[kPairsInFlight];
#pragma unroll
      for (int i = 0; i < kPairsInFlight; ++i) {
        pairs[i] = coming_[i];
        coming_[i] = load(turn + kPairsInFlight + i);
      }
#pragma unroll
      for (int i = 0; i < kPairsInFlight; ++i) {
        const auto [first, second] = pairs[i];
        terms[i] = term(first.partners, first.weight, staged) +
                   term(second.weight == Listing::kEndOfRow ? 0 : second.partners, second.weight, staged);
      }
#pragma unroll
      for (int i = 0; i < kPairsInFlight; ++i) visit(terms[i], pairs[i].second);
    }
  }

 private:
  __device__ static float term(unsigned partners, unsigned weight, const float* staged) {
    return __uint_as_float(weight) * staged[partners & 0xffff] * staged[partners >> 16];
  }

  // Each pair is read once, so it should be the first to leave the caches.
  __device__ ListedTensor::Pair load(int turn) const {
    if (turn >= length_) return {};
    const uint4 words = __ldcs(reinterpret_cast<const uint4*>(pairs_ + turn * kGatherThreads));
    return {{words.x, words.y}, {words.z, words.w}};
  }

  const ListedTensor::Pair* pairs_;
  int length_;
  ListedTensor::Pair coming_[kPairsInFlight];
};

// The sum of the values from the last lane that `restarts`, up to this one. The whole warp must call it.
__device__ float sum_since_restart(float value, unsigned restarts) {
  const int lane = lane_number();
  const int first = kWarpSize - 1 - __clz((restarts | 1) & kAllLanes >> (kWarpSize - 1 - lane));
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const float earlier = __shfl_up_sync(kAllLanes, value, distance);
    if (lane - distance >= first) value += earlier;
  }
  return value;
}

// What earlier threads summed of the row in which this thread's run starts. A `tail` is what follows a run's last mark.
__device__ float carried_in(float tail, bool has_mark) {
  __shared__ float warp_tails[kWarpSize];
  __shared__ bool warp_has_mark[kWarpSize];
  static_assert(kGatherThreads == kWarpSize * kWarpSize);
  const int lane = lane_number();
  const int warp = threadIdx.x / kWarpSize;
  const unsigned marks = __ballot_sync(kAllLanes, has_mark);
  const float in_warp = sum_since_restart(tail, marks);
  if (lane == kWarpSize - 1) {
    warp_tails[warp] = in_warp;
    warp_has_mark[warp] = marks != 0;
  }
  __syncthreads();  // every warp's tail is written before the later ones read it

  const float in_block = sum_since_restart(warp_tails[lane], __ballot_sync(kAllLanes, warp_has_mark[lane]));
  const float from_lanes = __shfl_up_sync(kAllLanes, in_warp, 1);
  const float from_warps = __shfl_sync(kAllLanes, in_block, max(warp - 1, 0));
  const bool starts_in_warp = (marks & ((1U << lane) - 1)) != 0;
  return (lane > 0 ? from_lanes : 0) + (warp > 0 && !starts_in_warp ? from_warps : 0);
}

// The copies are asynchronous, so that all are in flight at once.
__device__ void start_staging(const ListedTensor& tensor, const float* x, int tile, float* staged) {
  const float* from = x + tile * tensor.tiling.size;
  const int count = max(0, min(tensor.tiling.size, tensor.candidates - tile * tensor.tiling.size));
  const int fours = reinterpret_cast<std::uintptr_t>(x) % sizeof(float4) == 0 ? count / 4 : 0;
  for (int i = threadIdx.x; i < fours; i += kGatherThreads) {
    __pipeline_memcpy_async(staged + 4 * i, from + 4 * i, sizeof(float4));
  }
  for (int i = 4 * fours + threadIdx.x; i < count; i += kGatherThreads) {
    __pipeline_memcpy_async(staged + i, from + i, sizeof(float));
  }
  __pipeline_commit();
}

// Writes the sum of each of the block's rows. The whole block must call it. No thread reads `staged` after any returns.
__device__ void sum_rows(Run& run, const float* staged, float* sums) {
  int first_row = -1;  // which may have begun in an earlier thread's run
  float head = 0;
  float sum = 0;
  run.each(staged, [&](float terms, const Listing& last) {
    sum += terms;
    if (last.weight != Listing::kEndOfRow) return;
    if (first_row < 0) {
      first_row = static_cast<int>(last.partners);
      head = sum;
    } else {
      sums[last.partners] = sum;
    }
    sum = 0;
  });
  const float carried = carried_in(sum, first_row >= 0);
  if (first_row >= 0) sums[first_row] = carried + head;
}

__global__ void __launch_bounds__(kGatherThreads, 1) gather_rows(ListedTensor tensor, const float* x, float* y) {
  extern __shared__ __align__(16) float staged_x[];
  const ListedTensor::Tiling tiling = tensor.tiling;
  const ListedTensor::Partition* partitions = tensor.partitions + blockIdx.x * tiling.passes;
  int pass = 0;
  for (int low = 0; low + 1 < tiling.tiles; ++low) {
    for (int high = low + 1; high < tiling.tiles; ++high, ++pass) {
      const ListedTensor::Partition partition = partitions[pass];
      if (high == low + 1) start_staging(tensor, x, low, staged_x);
      if (pass == 0 || low + 2 < tiling.tiles)
        start_staging(tensor, x, high, staged_x + tiling.size);  // or it is there
      Run run(tensor.pairs, partition);
      __pipeline_wait_prior(0);
      __syncthreads();  // both tiles are staged before any of them is read
      sum_rows(run, staged_x, tiling.passes == 1 ? y : tensor.pass_sums + pass * tensor.candidates);
    }
  }
  if (tiling.passes == 1) return;
  __syncthreads();  // the last pass's sums are written before they are read

  for (int row = partitions->first_row + threadIdx.x; row < partitions->end_row; row += kGatherThreads) {
    float sum = 0;
#pragma unroll 3
    for (pass = 0; pass < tiling.passes; ++pass) sum += tensor.pass_sums[pass * tensor.candidates + row];
    y[row] = sum;
  }
}

}  // namespace

ListedTensor::Tiling tile_for_gather(int candidates) {
  constexpr int kOwnSharedBytes = 256;
  const int room = cuda::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - kOwnSharedBytes;
  cuda::check(cudaFuncSetAttribute(gather_rows, cudaFuncAttributeMaxDynamicSharedMemorySize, room));
  const int fours = (candidates + 3) / 4;  // a tile is copied 16 bytes at a time
  const int most_fours = room / 2 / static_cast<int>(sizeof(float4));
  const int tiles = std::max(2, (fours + most_fours - 1) / most_fours);
  return {tiles, 4 * ((fours + tiles - 1) / tiles), tiles * (tiles - 1) / 2};
}

void gather(const ListedTensor& tensor, const float* x, float* y, Context& context) {
  gather_rows<<<tensor.blocks, kGatherThreads, 2 * tensor.tiling.size * sizeof(float), context.stream()>>>(tensor, x,
                                                                                                           y);
  cuda::check(cudaGetLastError(), "launching the gather");
}

}  // namespace apod::tuned
