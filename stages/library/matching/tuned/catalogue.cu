// A counting sort of the triangles by cell. Its time goes to an atomic and a scattered store for each.
#include <algorithm>

#include "stages/library/matching/tuned/catalogue.cuh"
#include "stages/library/matching/tuned/grid.cuh"

namespace apod::tuned {
namespace {

// The inverse of matching::triangle_number. The roots are close, and the loops make them exact.
__device__ matching::Triangle triangle_numbered(int number) {
  int high = static_cast<int>(cbrtf(6.0F * number));
  while (matching::triangle_count(high + 1) <= number) ++high;
  number -= matching::triangle_count(high);
  int middle = static_cast<int>(sqrtf(2.0F * number));
  while ((middle + 1) * middle / 2 <= number) ++middle;
  return {{number - middle * (middle - 1) / 2, middle, high}};
}

__global__ void describe_triangles(Points points, matching::Geometry geometry, Catalogue all, Catalogued* described,
                                   int* arrivals, int* counts) {
  const int number = thread_number();
  if (number >= all.count) return;
  const auto [triangle, shape] = matching::rising(points, triangle_numbered(number), geometry);
  described[number] = {shape, Corners::of(triangle)};
  arrivals[number] = atomicAdd(counts + all.cell_of(shape), 1);
}

__global__ void file_triangles(const Catalogued* described, const int* arrivals, Catalogue all, Catalogued* filed) {
  const int number = thread_number();
  if (number >= all.count) return;
  const Catalogued triangle = described[number];
  filed[all.starts[all.cell_of(triangle.shape)] + arrivals[number]] = triangle;
}

float diagonal_of(const PointSet& set) {
  const auto width = [](const std::vector<float>& axis) { return std::ranges::max(axis) - std::ranges::min(axis); };
  return std::hypot(width(set.x), width(set.y), width(set.z));
}

}  // namespace

Catalogue catalogue_of(const PointSet& set, Points points, matching::Geometry geometry, Context& context) {
  // Strips are four times as wide as cells, which makes a search's runs long, and there are two triangles to a cell.
  const int count = matching::triangle_count(set.size());
  const int strips = static_cast<int>(std::sqrt(count / 8)) + 1;
  const int cells = 4 * strips;
  const float extent = geometry == matching::Geometry::kSimilar2d ? 1 : diagonal_of(set);
  auto* filed = context.scratch<Catalogued>(count);
  int* starts = context.scratch<int>(strips * cells + 1);
  const Catalogue all{filed, starts, count, strips, cells, extent};

  auto* described = context.scratch<Catalogued>(count);
  int* arrivals = context.scratch<int>(count);
  cuda::check(cudaMemsetAsync(starts, 0, (strips * cells + 1) * sizeof(int), context.stream()));
  launch_for_each(count, context, describe_triangles, points, geometry, all, described, arrivals, starts);
  context.exclusive_scan(starts, starts, strips * cells + 1);
  launch_for_each(count, context, file_triangles, described, arrivals, all, filed);
  return all;
}

}  // namespace apod::tuned
