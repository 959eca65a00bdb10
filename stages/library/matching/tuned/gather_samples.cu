// A gather that needs no sort. A block owns a row of y, and visits the samples that have a corner in that row. Their
// entries name its columns in any order, so each lane adds to a copy of the row in shared memory, in a bank of its own:
// no two lanes ever add to one address, or wait for one bank. There is room for only a few warps' copies, so the warps
// take turns with them. The copies are summed at the end.
//
// Its time goes to the L1 cache, where each entry looks up two values of x at random places in two other rows.
#include <algorithm>

#include "common/cuda/resources.hpp"
#include "stages/library/matching/tuned/sampled_tensor.hpp"
#include "stages/library/reductions/tuned/lane_sums.cuh"
#include "stages/library/spatial/tuned/warp.cuh"

namespace apod::tuned {

struct alignas(8) SamplesByRow::Visit {
  int sample;
  Corners partners;  // the rows of the next two corners, and then the place of the visitor's own
};

namespace {

using Visit = SamplesByRow::Visit;

constexpr int kListThreads = kWarpSize * kWarpSize;
constexpr int kMostGatherThreads = 1024;
constexpr int kMostParts = 4;
constexpr int kMostCopies = 16;
constexpr int kMostTurns = 4;
constexpr int kBatch = 10;  // entries for each lane, so that one batch covers a sample of the usual size

// A block for each row, whose warps take a run of the samples each. They count, and then they write.
__global__ void __launch_bounds__(kListThreads) list_visits(SampledTensor tensor, Visit* visits, int* starts) {
  __shared__ int in_earlier_rows[kWarpSize];
  __shared__ int in_this_row[kWarpSize];
  const int row = blockIdx.x;
  const int warp = threadIdx.x / kWarpSize;
  const int run = (tensor.samples + kListThreads - 1) / kListThreads * kWarpSize;
  const int end = min((warp + 1) * run, tensor.samples);
  int earlier = 0;
  int own = 0;
  for (int sample = warp * run + lane_number(); sample < end; sample += kWarpSize) {
    for (int place = 0; place < 3; ++place) {
      earlier += tensor.rows_of_sample[sample].at(place) < row ? 1 : 0;
      own += tensor.rows_of_sample[sample].at(place) == row ? 1 : 0;
    }
  }
  earlier = over_warp(earlier);
  own = over_warp(own);
  if (lane_number() == 0) in_earlier_rows[warp] = earlier, in_this_row[warp] = own;
  __syncthreads();  // every warp's counts are written

  int next = over_warp(in_earlier_rows[lane_number()] + (lane_number() < warp ? in_this_row[lane_number()] : 0));
  if (threadIdx.x == 0) starts[row] = next;
  if (threadIdx.x == 0 && row == 0) starts[tensor.rows] = 3 * tensor.samples;
  for (int first = warp * run; first < end; first += kWarpSize) {
    const int sample = first + lane_number();
    const Corners rows = tensor.rows_of_sample[min(sample, end - 1)];
    const int place = rows.at(0) == row ? 0 : rows.at(1) == row ? 1 : 2;
    const bool visited = sample < end && rows.at(place) == row;
    const unsigned lanes = __ballot_sync(kAllLanes, visited);
    if (visited) {
      visits[next + count_before(lanes)] = {sample,
                                            Corners::of(rows.at((place + 1) % 3), rows.at((place + 2) % 3), place)};
    }
    next += __popc(lanes);
  }
}

// A lane's share of a visit, from entry `first` on. What is beyond the sample's end, or the row's, has no weight.
struct Batch {
  __device__ Batch(const SampledTensor& tensor, Visit visit, int first) : partners(visit.partners) {
    const auto* from =
        reinterpret_cast<const uint2*>(tensor.entries) + (visit.sample * tensor.similar + first + lane_number());
    const int left = visit.sample < 0 ? 0 : tensor.similar - first - lane_number();
#pragma unroll
    for (int i = 0; i < kBatch; ++i) entries[i] = i * kWarpSize < left ? __ldcg(from + i * kWarpSize) : uint2{};
  }

  Corners partners;
  uint2 entries[kBatch];
};

// What a lane has to add to its copy.
struct Terms {
  __device__ Terms(const Batch& batch, const float* x, unsigned columns) {
    // Selectors for __byte_perm, which pick a corner's byte and fill the rest with zeros.
    const unsigned own = 0x4440 + batch.partners.at(2);
    const unsigned next = own == 0x4442 ? 0x4440 : own + 1;
    const unsigned last = own == 0x4440 ? 0x4442 : own - 1;
    const unsigned next_row = batch.partners.at(0) * columns;
    const unsigned last_row = batch.partners.at(1) * columns;
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      const auto [named, weight] = batch.entries[i];
      column[i] = __byte_perm(named, 0, own);
      value[i] = __uint_as_float(weight) * __ldg(x + (next_row + __byte_perm(named, 0, next))) *
                 __ldg(x + (last_row + __byte_perm(named, 0, last)));
    }
  }

  __device__ void add_to(float* copy) const {
#pragma unroll
    for (int i = 0; i < kBatch; ++i) copy[column[i] * kWarpSize] += value[i];
  }

  unsigned column[kBatch];
  float value[kBatch];
};

// Adds a batch of each of the block's visits to the copies. The whole block must call it.
__device__ void add_visits(const SampledTensor& tensor, const SamplesByRow& lists, int first, const float* x,
                           float* copies) {
  const int warp = threadIdx.x / kWarpSize;
  float* copy = copies + warp % lists.copies * tensor.columns * kWarpSize + lane_number();
  const int own_turn = warp / lists.copies;
  const int warps = lists.copies * lists.turns;
  const int start = lists.starts[blockIdx.x];
  const int count = lists.starts[blockIdx.x + 1] - start;
  const int begin = start + count * blockIdx.y / gridDim.y;
  const int end = start + count * (blockIdx.y + 1) / gridDim.y;
  const auto visit_at = [&](int number) { return number + warp < end ? lists.visits[number + warp] : Visit{-1}; };
  Batch batch(tensor, visit_at(begin), first);
  Visit coming = visit_at(begin + warps);
  for (int number = begin; number < end; number += warps) {
    const Terms terms(batch, x, tensor.columns);
    batch = Batch(tensor, coming, first);  // it arrives during the turns
    coming = visit_at(number + 2 * warps);
#pragma unroll 1
    for (int turn = 0; turn < lists.turns; ++turn) {
      __syncthreads();  // the copies are cleared, or the last turn is over
      if (turn == own_turn) terms.add_to(copy);
    }
  }
}

// The grid is rows by parts.
__global__ void __launch_bounds__(kMostGatherThreads)
    gather_row(SampledTensor tensor, SamplesByRow lists, const float* x, float* y) {
  extern __shared__ __align__(16) float copies[];  // [copy][column][lane]
  constexpr int kFours = kWarpSize / 4;
  auto* fours = reinterpret_cast<float4*>(copies);
#pragma unroll 1
  for (int i = threadIdx.x; i < lists.copies * tensor.columns * kFours; i += blockDim.x) fours[i] = {};
  for (int first = 0; first < tensor.similar; first += kBatch * kWarpSize) add_visits(tensor, lists, first, x, copies);
  __syncthreads();  // all the copies are complete

  // Eight lanes to a column.
  for (int first = 0; first < tensor.columns * kFours; first += blockDim.x) {
    const int i = first + threadIdx.x;
    const bool inside = i < tensor.columns * kFours;
    reduction::Sums<float, 1> sum{};
#pragma unroll 1
    for (int copy = 0; inside && copy < lists.copies; ++copy) {
      const float4 four = fours[copy * tensor.columns * kFours + i];
      sum.value[0] += (four.x + four.y) + (four.z + four.w);
    }
    sum = reduction::sum_over_lanes(sum, kFours);
    if (inside && i % kFours == 0)
      y[(blockIdx.y * tensor.rows + blockIdx.x) * tensor.columns + i / kFours] = sum.value[0];
  }
}

int bytes_of_copy(const SampledTensor& tensor) { return tensor.columns * kWarpSize * static_cast<int>(sizeof(float)); }

}  // namespace

SamplesByRow list_by_row(const SampledTensor& tensor, Context& context) {
  auto* visits = context.scratch<Visit>(3 * tensor.samples);
  int* starts = context.scratch<int>(tensor.rows + 1);
  list_visits<<<tensor.rows, kListThreads, 0, context.stream()>>>(tensor, visits, starts);
  cuda::check(cudaGetLastError(), "launching the listing of the samples");

  // If there are more rows than multiprocessors, two blocks share one.
  const int room = cuda::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  const int multiprocessors = cuda::attribute(cudaDevAttrMultiProcessorCount);
  const int sharing = tensor.rows > multiprocessors ? 2 : 1;
  cuda::check(cudaFuncSetAttribute(gather_row, cudaFuncAttributeMaxDynamicSharedMemorySize, room));
  const int copies = std::clamp(room / sharing / bytes_of_copy(tensor), 1, kMostCopies / sharing);
  return {.visits = visits,
          .starts = starts,
          .parts = std::clamp(multiprocessors / tensor.rows, 1, kMostParts),
          .copies = copies,
          .turns = std::min(kMostGatherThreads / kWarpSize / sharing / copies, kMostTurns)};
}

void gather_samples(const SampledTensor& tensor, const SamplesByRow& lists, const float* x, float* y,
                    Context& context) {
  gather_row<<<dim3(tensor.rows, lists.parts), lists.copies * lists.turns * kWarpSize,
               lists.copies * bytes_of_copy(tensor), context.stream()>>>(tensor, lists, x, y);
  cuda::check(cudaGetLastError(), "launching the gather");
}

}  // namespace apod::tuned
