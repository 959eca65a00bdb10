#include <algorithm>
#include <cmath>
#include <cstdint>

#include "stages/library/spatial/kd_tree.hpp"

namespace apod {
namespace {

// A collector is offered each point that is strictly closer than its `bound`, and lowers the bound as it can. Being
// strict is what makes duplicates cheap: a box that is only as close as the best so far is never opened.

struct Closest {
  float bound;
  Neighbour best;

  void offer(Neighbour candidate) {
    best = candidate;
    bound = candidate.distance2;
  }
};

struct Heap {
  static constexpr auto kCloser = [](Neighbour a, Neighbour b) { return a.distance2 < b.distance2; };

  float bound;
  std::span<Neighbour> found;
  std::ptrdiff_t count = 0;

  void offer(Neighbour candidate) {
    if (count == std::ssize(found)) std::pop_heap(found.begin(), found.begin() + count--, kCloser);
    found[count++] = candidate;
    std::push_heap(found.begin(), found.begin() + count, kCloser);
    if (count == std::ssize(found)) bound = found.front().distance2;
  }
};

struct Everything {
  float bound;
  std::vector<Neighbour>& found;

  void offer(Neighbour candidate) { found.push_back(candidate); }
};

float just_above(float distance2) { return std::nextafter(distance2, kAnyDistance); }

template <class Body>
void in_batches(int count, int threads, Body body) {
  constexpr std::int64_t kBatch = 1024;
  const auto run_batch = [&](std::int64_t batch) {
    body(batch * kBatch, std::min<std::int64_t>(count, (batch + 1) * kBatch));
  };
  parallel_for((count + kBatch - 1) / kBatch, run_batch, threads);
}

}  // namespace

template <class Collector>
void KdTree::visit(int child, const std::array<float, 3>& query, Collector& collector) const {
  const auto squared_length = [](Lanes x, Lanes y, Lanes z) { return x * x + y * y + z * z; };
  if (child < 0) {
    int place = ~child * kLeafSize;
    for (const auto& [x, y, z] : leaves_[~child]) {
      const Lanes distance2 = squared_length(x - query[0], y - query[1], z - query[2]);
      for (int lane = 0; lane < kBranches; ++lane, ++place) {
        if (distance2[lane] < collector.bound) collector.offer({order_[place], distance2[lane]});
      }
    }
    return;
  }

  // Rounding keeps order, so the distance to a box never comes out above that to a point inside it.
  const Node& node = nodes_[child];
  const auto gap = [&](int axis) {
    const Lanes below = node.low[axis] - query[axis];
    const Lanes above = query[axis] - node.high[axis];
    const Lanes larger = below > above ? below : above;
    return 0 > larger ? 0 : larger;
  };
  Lanes distance2 = squared_length(gap(0), gap(1), gap(2));
  for (;;) {
    const int left = distance2[1] < distance2[0] ? 1 : 0;
    const int right = distance2[3] < distance2[2] ? 3 : 2;
    const int closest = distance2[right] < distance2[left] ? right : left;
    if (!(distance2[closest] < collector.bound)) return;  // so written that a NaN query finds nothing
    distance2[closest] = kAnyDistance;
    visit(node.child[closest], query, collector);
  }
}

Neighbour KdTree::nearest(float x, float y, float z, float max_distance2) const {
  Closest closest{just_above(max_distance2), {}};
  visit(0, {x, y, z}, closest);
  return closest.best;
}

int KdTree::k_nearest(float x, float y, float z, std::span<Neighbour> found, float max_distance2) const {
  std::ranges::fill(found, Neighbour{});
  if (found.empty()) return 0;
  if (found.size() == 1) {
    found[0] = nearest(x, y, z, max_distance2);
    return found[0].index < 0 ? 0 : 1;
  }
  if (constexpr std::size_t kLongestList = 96; found.size() <= kLongestList) {
    SortedNeighbours list{just_above(max_distance2), found.data(), static_cast<int>(found.size())};
    visit(0, {x, y, z}, list);
    return list.count;
  }
  Heap heap{just_above(max_distance2), found};
  visit(0, {x, y, z}, heap);
  std::sort_heap(found.begin(), found.begin() + heap.count, Heap::kCloser);
  return static_cast<int>(heap.count);
}

void KdTree::within(float x, float y, float z, float max_distance2, std::vector<Neighbour>& found) const {
  found.clear();
  Everything everything{just_above(max_distance2), found};
  visit(0, {x, y, z}, everything);
}

void KdTree::nearest(Points queries, int* index, float* distance2, float max_distance2, int threads) const {
  in_batches(queries.count, threads, [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t q = first; q < last; ++q) {
      const Neighbour found = nearest(queries.x[q], queries.y[q], queries.z[q], max_distance2);
      index[q] = found.index;
      distance2[q] = found.distance2;
    }
  });
}

void KdTree::k_nearest(Points queries, int k, int* index, float* distance2, float max_distance2, int threads) const {
  in_batches(queries.count, threads, [&](std::int64_t first, std::int64_t last) {
    std::vector<Neighbour> found(k);
    for (std::int64_t q = first; q < last; ++q) {
      k_nearest(queries.x[q], queries.y[q], queries.z[q], found, max_distance2);
      for (int rank = 0; rank < k; ++rank) {
        index[q * k + rank] = found[rank].index;
        distance2[q * k + rank] = found[rank].distance2;
      }
    }
  });
}

}  // namespace apod
