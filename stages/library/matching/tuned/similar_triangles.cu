// Builds the tensor. Its time goes to finding each sample's 300 most similar triangles.
//
// That is too many for a thread of a kd-tree search to hold, so a warp searches together. It guesses how far it must
// look from how full the catalogue's cells are there, reads those cells, and keeps the best. If it found enough within
// that distance they are the most similar of all; if not, it looks farther. It reads about four triangles for each that
// it keeps, and waits on those reads and on the shared memory in which it sorts.
#include <cfloat>

#include "stages/library/matching/tuned/catalogue.cuh"
#include "stages/library/matching/tuned/grid.cuh"
#include "stages/library/matching/tuned/least_keys.cuh"
#include "stages/library/matching/tuned/transfer.hpp"
#include "stages/library/reductions/tuned/lane_sums.cuh"

namespace apod::tuned {
namespace {

using matching::Geometry;
using matching::Shape;

constexpr int kTrianglesInFlight = 4;  // for each lane
static_assert(matching::kMostSimilar + kTrianglesInFlight * kWarpSize <= LeastKeys::kCapacity);
constexpr int kWeighThreads = 1024;

// Without fused multiply-adds, as on the CPU, so that both keep the same triangles.
__device__ float distance2_between(const Shape& first, const Shape& second) {
  float sum = 0;
  for (int place = 0; place < 3; ++place) {
    const float gap = first.at[place] - second.at[place];
    sum += __fmul_rn(gap, gap);
  }
  return sum;
}

// A squared distance whose window holds a few times as many triangles as are wanted. Any would give the same result.
__device__ float guess_distance2(const Catalogue& all, const Shape& query, int wanted) {
  constexpr float kReadForEachKept = 4;
  float distance2 = all.extent * all.extent * wanted / all.count;
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Window window(all, query, distance2);
    int held = 0;
    for (int number = lane_number(); number < window.strips(); number += kWarpSize) {
      const auto [begin, end] = window.strip(all, number);
      held += end - begin;
    }
    distance2 *= fminf(kReadForEachKept * wanted / (over_warp(held) + 1), 16);
  }
  return fmaxf(distance2, FLT_MIN);
}

// A key is a squared distance, the order of the query's corners, and the triangle's corners.
__device__ void offer_span(const Catalogued* triangles, Catalogue::Span span, const Shape& query, int order,
                           LeastKeys& best) {
  for (int first = span.begin; first < span.end; first += kTrianglesInFlight * kWarpSize) {
    Catalogued others[kTrianglesInFlight];
#pragma unroll
    for (int i = 0; i < kTrianglesInFlight; ++i) {
      const int place = first + i * kWarpSize + lane_number();
      others[i] = place < span.end ? triangles[place] : Catalogued{{{INFINITY}}};
    }
    if (best.count() + kTrianglesInFlight * kWarpSize > LeastKeys::kCapacity) best.cut();
#pragma unroll
    for (const Catalogued& other : others) {
      best.offer(LeastKeys::key_of(distance2_between(other.shape, query), order << 24 | other.corners.bytes));
    }
  }
}

// The lanes look up a strip each, and then all read them one after another.
__device__ void offer_window(const Catalogue& all, const Shape& query, int order, LeastKeys& best) {
  Window window(all, query, best.bound());
  for (int first = 0; first < window.strips(); first += kWarpSize) {
    const Catalogue::Span own = window.strip(all, first + lane_number());
    for (unsigned left = __ballot_sync(kAllLanes, own.begin < own.end); left != 0; left &= left - 1) {
      const int lane = __ffs(left) - 1;
      offer_span(all.triangles, {__shfl_sync(kAllLanes, own.begin, lane), __shfl_sync(kAllLanes, own.end, lane)}, query,
                 order, best);
    }
    if (first + kWarpSize < window.strips()) window = Window(all, query, best.bound());
  }
}

// Leaves the keys in the room. Only shapes that are not numbers can make it fail.
__device__ bool find_most_similar(const Catalogue& all, const Shape& shape, Geometry geometry, int similar,
                                  LeastKeys::Room& room) {
  for (float distance2 = guess_distance2(all, shape, similar); distance2 < FLT_MAX;) {
    LeastKeys best(room, similar, distance2);
#pragma unroll 1
    for (int order = 0; order < matching::kOrders; ++order) {
      const Shape query = matching::reordered(shape, order, geometry);
      if (matching::distance2_to_rising(query) > best.bound()) continue;
      offer_window(all, query, order, best);
      best.cut();
    }
    if (best.count() == similar) return true;
    distance2 *= fminf(1.5F * similar / (best.count() + 1), 4);
    __syncwarp();  // this attempt's keys are written before the next one's replace them
  }
  return false;
}

// The columns that a key pairs with the sample's corners.
__device__ Corners columns_in(LeastKeys::Key key) {
  const Corners found{static_cast<unsigned>(key)};
  unsigned columns = 0;
  for (int place = 0; place < 3; ++place) columns |= found.at(place) << 8 * matching::corner_in(found.at(3), place);
  return {columns};
}

// A block of one warp for each sample. Its rows are put in rising order. The weights are left as distances, and their
// sum goes to `totals`.
__global__ void __launch_bounds__(kWarpSize)
    find_similar(matching::SetPair sets, Catalogue all, int similar, Corners* rows, SampledTensor::Entry* entries,
                 double* totals) {
  __shared__ LeastKeys::Room room;
  const auto [triangle, shape] = matching::rising(sets.first, rows[blockIdx.x].triangle(), sets.geometry);
  const bool found = find_most_similar(all, shape, sets.geometry, similar, room);
  double total = 0;
  for (int i = lane_number(); i < similar; i += kWarpSize) {
    const LeastKeys::Key key = found ? room.keys[i] : 0;
    const float distance = sqrtf(LeastKeys::distance_in(key));
    entries[blockIdx.x * similar + i] = {columns_in(key), distance};
    total += distance;
  }
  total = over_warp(total);
  if (lane_number() > 0) return;
  totals[blockIdx.x] = total;
  rows[blockIdx.x] = Corners::of(triangle);
}

// Each block finds the mean for itself, which takes less time than another launch.
__global__ void __launch_bounds__(kWeighThreads)
    weigh_distances(const double* totals, int samples, SampledTensor::Entry* entries, int count) {
  __shared__ float mean;
  reduction::Sums<double, 1> total{};
  for (int i = threadIdx.x; i < samples; i += kWeighThreads) total.value[0] += totals[i];
  total = reduction::sum_over_block<kWeighThreads>(total);
  if (threadIdx.x == 0) mean = fmaxf(static_cast<float>(total.value[0] / count), FLT_MIN);
  __syncthreads();  // the mean is written
  for (int i = thread_number(); i < count; i += gridDim.x * kWeighThreads) {
    const SampledTensor::Entry entry = entries[i];
    entries[i] = {entry.columns, expf(-entry.weight / mean)};
  }
}

matching::SetPair upload_sets(const matching::Plan& plan, Context& context) {
  std::vector<float> axes;
  for (const PointSet* set : {&plan.first, &plan.second}) {
    for (const auto* axis : {&set->x, &set->y, &set->z}) axes.insert(axes.end(), axis->begin(), axis->end());
  }
  const auto points_at = [](const float* x, int count) { return Points{x, x + count, x + 2 * count, count}; };
  const float* first = to_scratch(axes, context);
  return {points_at(first, plan.rows()), points_at(first + 3 * plan.rows(), plan.columns()), plan.geometry};
}

Corners* upload_samples(const matching::Plan& plan, Context& context) {
  std::vector<Corners> rows;
  rows.reserve(plan.samples);
  for (const matching::Triangle& sample : draw_samples(plan)) rows.push_back(Corners::of(sample));
  return to_scratch(rows, context);
}

}  // namespace

SampledTensor build_tensor(const matching::Plan& plan, Context& context) {
  const matching::SetPair sets = upload_sets(plan, context);
  const Catalogue all = catalogue_of(plan.second, sets.second, plan.geometry, context);
  Corners* rows = upload_samples(plan, context);  // which the host draws while the card files the catalogue
  auto* entries = context.scratch<SampledTensor::Entry>(plan.entries());
  double* totals = context.scratch<double>(plan.samples);
  find_similar<<<plan.samples, kWarpSize, 0, context.stream()>>>(sets, all, plan.similar, rows, entries, totals);
  weigh_distances<<<2 * cuda::attribute(cudaDevAttrMultiProcessorCount), kWeighThreads, 0, context.stream()>>>(
      totals, plan.samples, entries, plan.entries());
  cuda::check(cudaGetLastError(), "launching the search for similar triangles");
  return {rows, entries, plan.samples, plan.similar, plan.rows(), plan.columns(), sets};
}

}  // namespace apod::tuned
