#include "stages/library/matching/affinity.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "stages/library/spatial/kd_tree.hpp"

namespace apod::matching {
namespace {

// Every triangle of a set, once, with its shape as a point for the kd-tree.
struct Catalogue {
  std::vector<Triangle> triangles;
  PointSet shapes;
};

Catalogue catalogue_of(Points points, Geometry geometry) {
  const int count = triangle_count(points.count);
  Catalogue all{std::vector<Triangle>(count), PointSet(count)};
  parallel_for(points.count, [&](std::int64_t top) {
    const int high = static_cast<int>(top);
    for (int middle = 0; middle < high; ++middle) {
      for (int low = 0; low < middle; ++low) {
        const auto [triangle, shape] = rising(points, {{low, middle, high}}, geometry);
        all.triangles[triangle_number(low, middle, high)] = triangle;
        all.shapes.set(triangle_number(low, middle, high), shape.at[0], shape.at[1], shape.at[2]);
      }
    }
  });
  return all;
}

struct Similar {
  float distance2;
  int triangle;
  int order;  // of the sample's corners
  auto operator<=>(const Similar&) const = default;
};

// The sample's own order comes first and finds nearly all. Most others are then too far from any rising shape.
std::vector<Similar> most_similar(const KdTree& tree, const Shape& sample, const Plan& plan) {
  std::vector<Similar> best;
  std::vector<Neighbour> found(plan.similar);
  float bound2 = kAnyDistance;
  for (int order = 0; order < kOrders; ++order) {
    const Shape query = reordered(sample, order, plan.geometry);
    if (distance2_to_rising(query) > bound2) continue;
    const int count = tree.k_nearest(query.at[0], query.at[1], query.at[2], found, bound2);
    for (int i = 0; i < count; ++i) best.push_back({found[i].distance2, found[i].index, order});
    std::ranges::sort(best);
    if (best.size() < found.size()) continue;
    best.resize(found.size());
    bound2 = best.back().distance2;
  }
  return best;
}

}  // namespace

HostTensor build_tensor(const Plan& plan) {
  const Catalogue all = catalogue_of(plan.second.view(), plan.geometry);
  const KdTree tree(all.shapes.view());
  HostTensor tensor(plan.entries(), plan.candidates());
  const std::vector<Triangle> samples = draw_samples(plan);
  parallel_for(plan.samples, [&](std::int64_t number) {
    const RisingTriangle sample = rising(plan.first.view(), samples[number], plan.geometry);
    std::int64_t entry = number * plan.similar;
    for (const Similar& other : most_similar(tree, sample.shape, plan)) {
      const auto candidate = [&](int place) {
        return sample.triangle.corner[corner_in(other.order, place)] * plan.columns() +
               all.triangles[other.triangle].corner[place];
      };
      tensor.a[entry] = candidate(0);
      tensor.b[entry] = candidate(1);
      tensor.c[entry] = candidate(2);
      tensor.weight[entry++] = std::sqrt(other.distance2);
    }
  });
  const double total = std::accumulate(tensor.weight.begin(), tensor.weight.end(), 0.0);
  const float mean = std::max(static_cast<float>(total / tensor.entries()), std::numeric_limits<float>::min());
  for (float& weight : tensor.weight) weight = std::exp(-weight / mean);
  return tensor;
}

void contract(Tensor tensor, const float* x, float* y) {
  std::vector<double> sums(tensor.candidates);
  for (int entry = 0; entry < tensor.entries; ++entry) {
    const int a = tensor.a[entry];
    const int b = tensor.b[entry];
    const int c = tensor.c[entry];
    const double weight = tensor.weight[entry];
    sums[a] += weight * x[b] * x[c];
    sums[b] += weight * x[c] * x[a];
    sums[c] += weight * x[a] * x[b];
  }
  std::ranges::transform(sums, y, [](double sum) { return static_cast<float>(sum); });
}

}  // namespace apod::matching
