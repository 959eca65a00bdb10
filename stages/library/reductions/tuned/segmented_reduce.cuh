/// @file
/// A segmented sum that runs at the speed of memory for segments of any size, with no atomics and no preparation.
///
/// `reduce` is told what to add by a small struct, which is passed to its kernels by value:
///
///     struct Terms {
///       using Term = float;                       // what one load gives; adding Term{} must change nothing
///       using Sum = Sums<double, 1>;
///       static constexpr int kLoads = 8;          // how many terms a thread loads before it adds any
///       static constexpr int kTermsPerLane = 16;  // a longer segment is shared among several lanes
///       static constexpr int kBlocks = 8;         // of 128 threads, that a multiprocessor must have registers for
///       __device__ Term load(unsigned i) const;
///       __device__ static void add(Sum& sum, const Term& term);
///       __device__ void finish(int segment, const Sum& sum, int size) const;  // called once for each segment
///     };
///
/// In place of `Term`, `kLoads`, `load` and `add`, it may read the terms in its own way, as staged_points.cuh does:
///
///       __device__ Sum sum_round(Span round, Span piece, const Slot& slot) const;  // called by the whole warp
///
/// The order of the additions depends only on the offsets, so results are the same bit for bit on every run.
#pragma once

#include <algorithm>
#include <apod/context.hpp>
#include <apod/segments.hpp>

#include "common/cuda/resources.hpp"
#include "stages/library/reductions/tuned/merge_path.cuh"

namespace apod::tuned::reduction {

constexpr int kReduceThreads = 128;
constexpr int kFixUpThreads = 512;
constexpr int kFixUpLanes = 8;

/// How the path is cut: into long partitions, and then short ones.
struct Cut {
  unsigned steps;
  unsigned long_steps;
  unsigned short_steps;
  unsigned long_partitions;
  unsigned partitions;

  __device__ unsigned first_step(unsigned partition) const {
    const unsigned long_ones = min(partition, long_partitions);
    return long_ones * long_steps + (partition - long_ones) * short_steps;
  }
  __device__ unsigned length(unsigned partition) const {
    return min(partition < long_partitions ? long_steps : short_steps, steps - first_step(partition));
  }
  __device__ unsigned partition_of(unsigned step) const {
    const unsigned long_ones = min(step / long_steps, long_partitions);
    return long_ones + (long_ones < long_partitions ? 0 : (step - long_ones * long_steps) / short_steps);
  }
};

/// Long partitions spend less of their time finding where they start. Short ones spread a small input over the card,
/// which runs a `wave` of them at once, and keep it busy to the end of a large one.
inline Cut cut_path(unsigned steps, unsigned wave) {
  constexpr unsigned kShortest = 256;
  constexpr unsigned kLongest = 3072;
  constexpr unsigned kClosing = 1024;
  const unsigned even_share = std::max((steps / wave / kWarpSize + 1) * kWarpSize, kShortest);
  const bool one_wave = even_share <= kLongest;
  const unsigned long_partitions = one_wave ? 0 : (steps - wave * kClosing) / kLongest;
  const unsigned short_steps = one_wave ? even_share : kClosing;
  const unsigned short_partitions = (steps - long_partitions * kLongest - 1) / short_steps + 1;
  return {steps, kLongest, short_steps, long_partitions, long_partitions + short_partitions};
}

template <class Terms>
__global__ void __launch_bounds__(kReduceThreads, Terms::kBlocks)
    reduce_partitions(Terms terms, const int* offsets, unsigned segments, Cut cut,
                      Carries<typename Terms::Sum> carries) {
  const unsigned index = (blockIdx.x * kReduceThreads + threadIdx.x) / kWarpSize;
  if (index >= cut.partitions) return;  // a whole warp leaves together
  const unsigned first = cut.first_step(index);
  const Partition partition{offsets, segments, first, first + cut.length(index)};
  reduce_partition(terms, partition, index, carries);
}

// A few lanes per partition finish the segment that ends there. One that spans very many partitions gets the whole
// block.
template <class Terms>
__global__ void __launch_bounds__(kFixUpThreads)
    fix_up_carries(Terms terms, Cut cut, Carries<typename Terms::Sum> carries) {
  using Sum = typename Terms::Sum;
  constexpr unsigned kLongChain = kFixUpThreads / kFixUpLanes;  // a block's partitions, so it meets at most one longer
  __shared__ unsigned long_partition;
  const PartialSums<Sum> pieces{carries.open};
  const auto finish = [&](unsigned partition, Crossing crossing, Sum sum) {
    sum += carries.closing[partition];
    terms.finish(crossing.segment, sum, crossing.size);
  };

  const unsigned rank = threadIdx.x % kFixUpLanes;
  const unsigned partition = (blockIdx.x * kFixUpThreads + threadIdx.x) / kFixUpLanes;
  const Crossing mine = partition < cut.partitions ? carries.closed[partition] : Crossing{-1};
  const unsigned first = mine.segment >= 0 ? cut.partition_of(mine.first_step) : partition;
  const bool is_long = partition - first > kLongChain;
  const Sum sum =
      sum_over_lanes(sum_strided(pieces, is_long ? partition : first, partition, rank, kFixUpLanes), kFixUpLanes);
  if (rank == 0 && is_long) long_partition = partition;
  if (rank == 0 && !is_long && mine.segment >= 0) finish(partition, mine, sum);

  if (!__syncthreads_or(is_long)) return;  // the barrier also publishes long_partition
  const Crossing chain = carries.closed[long_partition];
  const Sum total = sum_over_block<kFixUpThreads>(
      sum_strided(pieces, cut.partition_of(chain.first_step), long_partition, threadIdx.x, kFixUpThreads));
  if (threadIdx.x == 0) finish(long_partition, chain, total);
}

/// Queues the sums of `count` terms, one for each of the `objects`.
template <class Terms>
void reduce(const Terms& terms, int count, Segments objects, Context& context) {
  // As many as a card of 128 multiprocessors runs at once: a few more would leave it nearly idle for a second wave.
  constexpr unsigned kWave = 128 * Terms::kBlocks * kReduceThreads / kWarpSize;
  if (objects.count == 0) return;
  const Cut cut = cut_path(static_cast<unsigned>(count) + objects.count, kWave);
  const unsigned partitions = cut.partitions;

  using Sum = typename Terms::Sum;
  const Carries<Sum> carries{context.scratch<Sum>(partitions), context.scratch<Sum>(partitions),
                             context.scratch<Crossing>(partitions)};
  const auto blocks = [&](unsigned partitions_each) { return (partitions - 1) / partitions_each + 1; };
  const cudaStream_t stream = context.stream();
  reduce_partitions<<<blocks(kReduceThreads / kWarpSize), kReduceThreads, 0, stream>>>(terms, objects.offsets,
                                                                                       objects.count, cut, carries);
  if (partitions > 1) {
    fix_up_carries<<<blocks(kFixUpThreads / kFixUpLanes), kFixUpThreads, 0, stream>>>(terms, cut, carries);
  }
  cuda::check(cudaGetLastError(), "launching a segmented sum");
}

}  // namespace apod::tuned::reduction
