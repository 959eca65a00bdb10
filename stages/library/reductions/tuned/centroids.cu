#include "stages/library/reductions/tuned/centroids.hpp"
#include "stages/library/reductions/tuned/segmented_reduce.cuh"
#include "stages/library/reductions/tuned/staged_points.cuh"

namespace apod::tuned {
namespace {

template <bool kDropFirst>
struct PointTerms {
  using Sum = reduction::Sums<double, 3>;
  static constexpr int kTermsPerLane = reduction::StagedPoints::kPointsPerLane;
  static constexpr int kBlocks = 8;

  Points points;
  MutablePoints centres;

  __device__ Sum sum_round(reduction::Span round, reduction::Span piece, const reduction::Slot& slot) const {
    return reduction::sum_staged<reduction::kReduceThreads, kDropFirst>(points, round, piece, slot);
  }
  __device__ void finish(int object, const Sum& sum, int size) const {
    const double weight = 1.0 / max(size, 1);
    centres.x[object] = sum.value[0] * weight;
    centres.y[object] = sum.value[1] * weight;
    centres.z[object] = sum.value[2] * weight;
  }
};

struct AxisTerms {
  using Term = float;
  using Sum = reduction::Sums<double, 1>;
  static constexpr int kLoads = 8;

  const float* values;

  __device__ Term load(std::size_t i) const { return __ldg(values + i); }
  __device__ static void add(Sum& sum, Term value) { sum.value[0] += value; }
};

constexpr int kAxisThreads = 512;
constexpr int kSectorFloats = 8;

// A block for each axis of each object: no search and no second launch. While the offsets are on their way, the blocks
// bring all the points into the L2 cache, so that the two trips to memory overlap.
// Limit: it is unbalanced, so it serves only inputs so small that one block could soon read a whole axis.
__global__ void __launch_bounds__(kAxisThreads) centre_axis(Points points, const int* offsets, MutablePoints centres) {
  const unsigned begin = offsets[blockIdx.x];
  const unsigned end = offsets[blockIdx.x + 1];
  const AxisTerms terms{blockIdx.y == 0 ? points.x : blockIdx.y == 1 ? points.y : points.z};
  for (unsigned sector = blockIdx.x * kAxisThreads + threadIdx.x; sector * kSectorFloats < points.count;
       sector += gridDim.x * kAxisThreads) {
    tuned::prefetch(terms.values + sector * kSectorFloats);
  }
  const auto sum =
      reduction::sum_over_block<kAxisThreads>(reduction::sum_strided(terms, begin, end, threadIdx.x, kAxisThreads));
  float* axis = blockIdx.y == 0 ? centres.x : blockIdx.y == 1 ? centres.y : centres.z;
  if (threadIdx.x == 0) axis[blockIdx.x] = sum.value[0] / max(end - begin, 1u);
}

}  // namespace

void centroids(Points points, Segments objects, MutablePoints centres, Context& context) {
  constexpr int kFewObjects = 256;
  constexpr int kFewPoints = 1 << 17;
  if (objects.count == 0) return;
  if (objects.count <= kFewObjects && points.count <= kFewPoints) {
    centre_axis<<<dim3(objects.count, 3), kAxisThreads, 0, context.stream()>>>(points, objects.offsets, centres);
    cuda::check(cudaGetLastError(), "launching centroids");
  } else if (points.count / objects.count < PointTerms<false>::kTermsPerLane) {
    // With a lane for each object, a round writes a whole line of results, and the cache needs no advice.
    reduction::reduce(PointTerms<false>{points, centres}, points.count, objects, context);
  } else {
    reduction::reduce(PointTerms<true>{points, centres}, points.count, objects, context);
  }
}

}  // namespace apod::tuned
