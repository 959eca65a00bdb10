// Batches of queries. They are answered in the order of their cells, so that a warp's threads want the same nodes, and
// each answer is written back to its query's own place. A sorted query first tries the points of its own cell. Without
// that bound, the way down would push every far side on to the stack, and at ten million queries that traffic to local
// memory doubles the search's time.
#include <string>

#include "common/base/error.hpp"
#include "common/cuda/resources.hpp"
#include "stages/library/spatial/tuned/cell_order.hpp"
#include "stages/library/spatial/tuned/tree.cuh"
#include "stages/library/spatial/tuned/warp.cuh"
#include "stages/library/spatial/tuned/warp_search.cuh"

namespace apod::tuned {
namespace {

constexpr int kSearchThreads = 128;
constexpr int kWarpsPerBlock = kSearchThreads / kWarpSize;

struct Batch {
  Tree tree;
  Points queries;
  CellOrder sorted;
  int k;
  float max_distance2;
  int* index;
  float* distance2;

  __device__ IndexedPoint query(int turn) const {
    if (sorted.order != nullptr) return load(sorted.points[sorted.order[turn]]);
    return {queries.x[turn], queries.y[turn], queries.z[turn], turn};
  }

  // The first of kMeanLeafSize slots around the query's own cell. Only for sorted queries.
  __device__ int home_slot(int turn) const {
    const unsigned cell = __funnelshift_l(sorted.cells[turn], sorted.cells[turn], sorted.unsorted_bits);
    int home = 0;
    for (int left = (tree.count + kMeanLeafSize - 1) / kMeanLeafSize; left > 1; left -= left / 2) {
      if (__ldg(&tree.signposts[home + left / 2]) <= cell) home += left / 2;
    }
    return home * kMeanLeafSize;
  }

  __device__ void answer(int query_index, int rank, int slot, float found_distance2) const {
    const std::size_t place = static_cast<std::size_t>(query_index) * k + rank;
    index[place] = slot < 0 ? -1 : __ldg(&tree.points[slot].index);
    distance2[place] = slot < 0 ? INFINITY : found_distance2;
  }
};

// Limit: a warp takes as long as its slowest query, and every step waits for a load.
__global__ void __launch_bounds__(kSearchThreads) nearest_by_thread(Batch batch) {
  const int turn = blockIdx.x * kSearchThreads + threadIdx.x;
  if (turn >= batch.queries.count) return;
  const IndexedPoint query = batch.query(turn);
  const float3 at{query.x, query.y, query.z};
  Closest closest(batch.max_distance2);
  if (batch.sorted.order != nullptr) {
    const int home = batch.home_slot(turn);
#pragma unroll
    for (int i = 0; i < kMeanLeafSize; i += 2) closest.consider(batch.tree, at, min(home + i, batch.tree.count - 1));
  }
  walk(batch.tree, at, closest);
  batch.answer(query.index, 0, closest.slot, closest.least);
}

// Limit: whenever one thread inserts a point, its whole warp goes through the list.
template <int Capacity>
__global__ void __launch_bounds__(kSearchThreads) few_by_thread(Batch batch) {
  // A thread's answers are a row of the output. They pass through here so that a warp writes along the rows.
  __shared__ Candidate rows[kSearchThreads][Capacity + 1];
  __shared__ int owners[kSearchThreads];
  const int turn = blockIdx.x * kSearchThreads + threadIdx.x;
  if (turn < batch.queries.count) {
    const IndexedPoint query = batch.query(turn);
    const float3 at{query.x, query.y, query.z};
    float limit = batch.max_distance2;
    if (batch.sorted.order != nullptr) {
      limit = fminf(limit, distance2_holding(batch.k, batch.tree, at, batch.home_slot(turn) + kMeanLeafSize / 2));
    }
    ClosestFew<Capacity> few(limit, batch.k);
    walk(batch.tree, at, few);
    owners[threadIdx.x] = query.index;
#pragma unroll
    for (int i = 0; i < Capacity; ++i) rows[threadIdx.x][i] = {few.distance2[i], few.slot[i]};
  }
  __syncwarp();  // a warp writes out only its own rows
  const int lane = lane_number();
  const int row_count = min(kWarpSize, batch.queries.count - (turn - lane));
  for (int i = lane; i < row_count * batch.k; i += kWarpSize) {
    const int row = threadIdx.x - lane + i / batch.k;
    const Candidate found = rows[row][Capacity - batch.k + i % batch.k];
    batch.answer(owners[row], i % batch.k, found.slot, found.distance2);
  }
}

// Limit: selecting and sorting in shared memory, rather than the walk.
__global__ void __launch_bounds__(kSearchThreads) many_by_warp(Batch batch) {
  extern __shared__ Candidate pools[];
  __shared__ Subtree stacks[kWarpsPerBlock][kDeepestTree];
  const int warp = threadIdx.x / kWarpSize;
  const int turn = blockIdx.x * kWarpsPerBlock + warp;
  if (turn >= batch.queries.count) return;  // a whole warp leaves together
  const IndexedPoint query = batch.query(turn);
  ClosestMany many(batch.max_distance2, batch.k, pools + warp * ClosestMany::room_for(batch.k));
  walk_as_warp(batch.tree, {query.x, query.y, query.z}, stacks[warp], many);
  many.finish();
  for (int rank = threadIdx.x % kWarpSize; rank < batch.k; rank += kWarpSize) {
    batch.answer(query.index, rank, many[rank].slot, many[rank].distance2);
  }
}

}  // namespace

void find_nearest(const Tree& tree, Points queries, float max_distance2, int* index, float* distance2,
                  Context& context) {
  find_k_nearest(tree, queries, 1, max_distance2, index, distance2, context);
}

void find_k_nearest(const Tree& tree, Points queries, int k, float max_distance2, int* index, float* distance2,
                    Context& context) {
  if (k < 0 || k > kMostNeighbours) {
    throw InputError("k is " + std::to_string(k) + ", and must be from 0 to " + std::to_string(kMostNeighbours));
  }
  if (k == 0 || queries.count == 0) return;
  const Batch batch{tree, queries, order_queries(tree, queries, context), k, max_distance2, index, distance2};
  const int blocks = (queries.count - 1) / kSearchThreads + 1;
  const cudaStream_t stream = context.stream();
  if (k == 1) {
    nearest_by_thread<<<blocks, kSearchThreads, 0, stream>>>(batch);
  } else if (k <= 8) {
    few_by_thread<8><<<blocks, kSearchThreads, 0, stream>>>(batch);
  } else if (k <= 20) {
    few_by_thread<20><<<blocks, kSearchThreads, 0, stream>>>(batch);
  } else if (k <= 32) {
    few_by_thread<32><<<blocks, kSearchThreads, 0, stream>>>(batch);
  } else {
    const std::size_t pool_bytes = kWarpsPerBlock * ClosestMany::room_for(k) * sizeof(Candidate);
    many_by_warp<<<(queries.count - 1) / kWarpsPerBlock + 1, kSearchThreads, pool_bytes, stream>>>(batch);
  }
  cuda::check(cudaGetLastError(), "searching a tree");
}

}  // namespace apod::tuned
