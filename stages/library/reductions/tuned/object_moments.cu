#include "stages/library/reductions/tuned/object_moments.hpp"
#include "stages/library/reductions/tuned/pair_terms.cuh"
#include "stages/library/reductions/tuned/segmented_reduce.cuh"

namespace apod::tuned {
namespace {

// Its time goes to waiting: a target can be asked for only once its index has come. With 34 registers taken by the
// sums, more warps hide that better than more loads in each.
struct ObjectPairTerms : reduction::PairTerms {
  static constexpr int kLoads = 1;
  static constexpr int kTermsPerLane = 8;
  static constexpr int kBlocks = 8;

  __device__ void prefetch(std::size_t i) const {
    tuned::prefetch(matches.index + i);
    tuned::prefetch(matches.distance2 + i);
    tuned::prefetch(source.x + i);
    tuned::prefetch(source.y + i);
    tuned::prefetch(source.z + i);
  }
};

}  // namespace

void object_moments(Points source, Points target, Matches matches, Segments objects, Moments* sums, Context& context) {
  reduction::reduce(ObjectPairTerms{{source, target, matches, sums}}, source.count, objects, context);
}

}  // namespace apod::tuned
