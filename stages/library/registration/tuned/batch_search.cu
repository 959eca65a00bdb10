// Exact nearest neighbours within each object, with an index that costs one sort for the whole batch: clouds are cut
// into leaves of 32 nearby points, and a warp of 32 nearby queries opens only the leaves whose boxes are close enough.
// Limit: every box of the object is tested, so an object of millions of points needs a kd-tree.
#include <algorithm>
#include <bit>
#include <cstdint>

#include "stages/library/reductions/tuned/segmented_reduce.cuh"
#include "stages/library/registration/tuned/batch_steps.hpp"
#include "stages/library/spatial/tuned/warp.cuh"

namespace apod::tuned::batch {
namespace {

constexpr int kLeavesPerBlock = 4;
constexpr int kLeafThreads = kLeavesPerBlock * kLeafSize;

// Gives each cloud a cube to lay the curve in: two root-mean-square radii about its centre, as x, y, z and half side.
struct CubeTerms {
  using Term = float3;
  using Sum = reduction::Sums<double, 4>;
  static constexpr int kLoads = 8;
  static constexpr int kTermsPerLane = 16;
  static constexpr int kBlocks = 4;

  Points points;
  float4* cubes;

  __device__ Term load(std::size_t i) const { return {points.x[i], points.y[i], points.z[i]}; }
  __device__ static void add(Sum& sum, const Term& point) {
    const double x = point.x, y = point.y, z = point.z;
    sum += {{x, y, z, x * x + y * y + z * z}};
  }
  __device__ void finish(int cloud, const Sum& sum, int size) const {
    const double weight = 1.0 / max(size, 1);
    const double x = sum.value[0] * weight, y = sum.value[1] * weight, z = sum.value[2] * weight;
    cubes[cloud] = make_float4(x, y, z, 2 * sqrt(fmax(sum.value[3] * weight - (x * x + y * y + z * z), 0.0)));
  }
};

__device__ int leaf_of_warp() { return blockIdx.x * kLeavesPerBlock + threadIdx.x / kLeafSize; }
__device__ int lane_of_thread() { return threadIdx.x % kLeafSize; }

// Lanes past the end of a short leaf repeat its last point, which changes neither its box nor what is nearest in it.
__device__ int point_of_lane(const Leaf& leaf) { return min(leaf.begin + lane_of_thread(), leaf.end - 1); }
__device__ float3 point_at(const Points& points, int i) { return {points.x[i], points.y[i], points.z[i]}; }

static_assert(kLeafSize == kWarpSize);
__device__ float highest_in_warp(float value) { return over_warp(value, Larger{}); }

__device__ Box box_of_warp(float3 point) {
  return {{-highest_in_warp(-point.x), -highest_in_warp(-point.y), -highest_in_warp(-point.z)},
          {highest_in_warp(point.x), highest_in_warp(point.y), highest_in_warp(point.z)}};
}

// One formula for points and boxes, so that rounding never puts a box further away than a point inside it.
__device__ float length2(float x, float y, float z) { return fmaf(z, z, fmaf(y, y, x * x)); }
__device__ float distance2_between(float3 a, float3 b) { return length2(a.x - b.x, a.y - b.y, a.z - b.z); }
__device__ float gap2_between(const Box& a, const Box& b) {
  return length2(fmaxf(0, fmaxf(a.low.x - b.high.x, b.low.x - a.high.x)),
                 fmaxf(0, fmaxf(a.low.y - b.high.y, b.low.y - a.high.y)),
                 fmaxf(0, fmaxf(a.low.z - b.high.z, b.low.z - a.high.z)));
}

__global__ void make_keys(Clouds clouds, const float4* cubes, int axis_bits, std::uint64_t* keys, int* rows) {
  if (leaf_of_warp() >= clouds.leaf_count) return;
  const Leaf leaf = clouds.leaves[leaf_of_warp()];
  const int i = leaf.begin + lane_of_thread();
  if (i >= leaf.end) return;
  const float4 cube = cubes[leaf.cloud];
  const float cells = 1 << axis_bits;
  const auto cell = [&](float offset) {  // fmaxf also takes care of a cube of no size
    return static_cast<unsigned>(fminf(fmaxf((offset / cube.w + 1) * cells / 2, 0), cells - 1));
  };
  const float3 point = point_at(clouds.points, i);
  const unsigned x = cell(point.x - cube.x), y = cell(point.y - cube.y), z = cell(point.z - cube.z);
  std::uint64_t key = leaf.cloud;
  for (int bit = axis_bits - 1; bit >= 0; --bit) {
    key = key << 3 | (x >> bit & 1) << 2 | (y >> bit & 1) << 1 | (z >> bit & 1);
  }
  keys[i] = key;
  rows[i] = i;
}

__global__ void fill_leaves(Clouds clouds, const int* order, MutablePoints sorted, Box* boxes) {
  if (leaf_of_warp() >= clouds.leaf_count) return;
  const Leaf leaf = clouds.leaves[leaf_of_warp()];
  const int i = point_of_lane(leaf);
  const float3 point = point_at(clouds.points, order[i]);
  const Box box = box_of_warp(point);
  if (lane_of_thread() == 0) boxes[leaf_of_warp()] = box;
  if (lane_of_thread() >= leaf.end - leaf.begin) return;
  sorted.x[i] = point.x;
  sorted.y[i] = point.y;
  sorted.z[i] = point.z;
}

__device__ float3 moved_by(const Pose& pose, float3 point) {
  const auto row = [&](int i) {
    return pose.rotation[i][0] * point.x + pose.rotation[i][1] * point.y + pose.rotation[i][2] * point.z +
           pose.translation[i];
  };
  return {row(0), row(1), row(2)};
}

struct Nearest {
  int index;
  float distance2;
};

// The whole warp compares its queries with the 32 points of one leaf, which pass through `room`.
__device__ void open_leaf(const Points& points, const Leaf& leaf, float3 query, float4* room, Nearest& nearest) {
  const float3 mine = point_at(points, point_of_lane(leaf));
  __syncwarp();  // the last leaf's points have been read
  room[lane_of_thread()] = {mine.x, mine.y, mine.z, 0};
  __syncwarp();  // this one's are written
#pragma unroll
  for (int slot = 0; slot < kLeafSize; ++slot) {
    const float4 point = room[slot];
    const float distance2 = distance2_between(query, {point.x, point.y, point.z});
    if (distance2 < nearest.distance2) nearest = {leaf.begin + slot, distance2};
  }
}

__global__ void __launch_bounds__(kLeafThreads)
    match_leaves(Clouds clouds, int source_leaves, const Object* objects, bool first, int* index, float* distance2) {
  __shared__ float4 rooms[kLeavesPerBlock][kLeafSize];
  __shared__ Box tested[kLeavesPerBlock][kLeafSize];
  if (leaf_of_warp() >= source_leaves) return;  // here and below, a whole warp leaves together
  const Leaf leaf = clouds.leaves[leaf_of_warp()];
  const Object& object = objects[leaf.cloud];
  if (!object.progress.running()) return;
  const int warp = threadIdx.x / kLeafSize;
  const int lane = lane_of_thread();
  const int* offsets = clouds.clouds.offsets;
  const int target = clouds.clouds.count / 2 + leaf.cloud;
  const int target_begin = offsets[target];
  const int target_end = offsets[target + 1];
  const int first_leaf = clouds.first_leaf[target];
  const int leaves = clouds.first_leaf[target + 1] - first_leaf;

  // Any target bounds the search. The last match is a close one; so, often, is the one as far along its own curve.
  const int i = point_of_lane(leaf);
  const int seed = !first ? index[i]
                          : target_begin + std::int64_t{i - offsets[leaf.cloud]} * (target_end - target_begin) /
                                               (offsets[leaf.cloud + 1] - offsets[leaf.cloud]);
  const float3 query = moved_by(object.progress.T_target_source.rounded(), point_at(clouds.points, i));
  const float limit = object.max_distance2;
  Nearest nearest{seed, distance2_between(query, point_at(clouds.points, seed))};
  const Box queries = box_of_warp(query);

  for (int base = 0; base < leaves; base += kLeafSize) {
    // Each lane tests one leaf against all the queries at once. What passes is tested against each query.
    const Box box = clouds.boxes[first_leaf + min(base + lane, leaves - 1)];
    const float reach2 = highest_in_warp(fminf(nearest.distance2, limit));
    __syncwarp();  // the last round's boxes have been read
    tested[warp][lane] = box;
    __syncwarp();  // this round's are written
    unsigned close = __ballot_sync(kAllLanes, base + lane < leaves && gap2_between(queries, box) <= reach2);
    for (; close != 0; close &= close - 1) {
      const int slot = __ffs(close) - 1;
      const float gap2 = gap2_between({query, query}, tested[warp][slot]);
      if (!__any_sync(kAllLanes, gap2 < nearest.distance2 && gap2 <= limit)) continue;
      const int begin = target_begin + (base + slot) * kLeafSize;
      open_leaf(clouds.points, {target, begin, min(begin + kLeafSize, target_end)}, query, rooms[warp], nearest);
    }
  }
  if (lane >= leaf.end - leaf.begin) return;
  index[i] = nearest.index;
  distance2[i] = nearest.distance2 <= limit ? nearest.distance2 : INFINITY;
}

int blocks_for(int leaves) { return leaves / kLeavesPerBlock + 1; }

}  // namespace

Clouds sort_into_leaves(const Clouds& clouds, int largest, Context& context) {
  const int count = clouds.points.count;
  auto* cubes = context.scratch<float4>(clouds.clouds.count);
  reduction::reduce(CubeTerms{clouds.points, cubes}, count, clouds.clouds, context);

  // Cells fine enough for about one point each on a surface. Fewer bits make a faster sort.
  const int axis_bits = std::min(10, static_cast<int>(std::bit_width(static_cast<unsigned>(largest)) + 1) / 2);
  const int key_bits = 3 * axis_bits + static_cast<int>(std::bit_width(clouds.clouds.count - 1u));
  auto* keys = context.scratch<std::uint64_t>(count);
  int* rows = context.scratch<int>(count);
  int* order = context.scratch<int>(count);
  const int blocks = blocks_for(clouds.leaf_count);
  make_keys<<<blocks, kLeafThreads, 0, context.stream()>>>(clouds, cubes, axis_bits, keys, rows);
  context.sort_pairs(keys, rows, context.scratch<std::uint64_t>(count), order, count, key_bits);

  const MutablePoints points{context.storage<float>(count), context.storage<float>(count),
                             context.storage<float>(count), count};
  Box* boxes = context.storage<Box>(clouds.leaf_count);
  fill_leaves<<<blocks, kLeafThreads, 0, context.stream()>>>(clouds, order, points, boxes);
  cuda::check(cudaGetLastError(), "sorting a batch's clouds");
  Clouds sorted = clouds;
  sorted.points = {points.x, points.y, points.z, count};
  sorted.boxes = boxes;
  return sorted;
}

void match(const Clouds& clouds, int source_leaves, const Object* objects, bool first, int* index, float* distance2,
           Context& context) {
  match_leaves<<<blocks_for(source_leaves), kLeafThreads, 0, context.stream()>>>(clouds, source_leaves, objects, first,
                                                                                 index, distance2);
  cuda::check(cudaGetLastError(), "matching a batch");
}

}  // namespace apod::tuned::batch
