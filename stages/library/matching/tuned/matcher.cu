// A whole match. The conclusion runs on the host, which asks the card for the samples' distortions.
#include "stages/library/matching/tuned/grid.cuh"
#include "stages/library/matching/tuned/matcher.hpp"
#include "stages/library/matching/tuned/transfer.hpp"

namespace apod::tuned {
namespace {

__global__ void measure_distortions(SampledTensor tensor, const int* columns, matching::Distortion* distortions) {
  const int sample = thread_number();
  if (sample >= tensor.samples) return;
  distortions[sample] = distortion_of(tensor.sets, tensor.rows_of_sample[sample].triangle(), columns);
}

}  // namespace

matching::Match match(const matching::Plan& plan, Context& context, ContractionForm form) {
  const SampledTensor tensor = build_tensor(plan, context);
  return conclude(plan, walk(tensor, plan.method, form, context), [&](const std::vector<int>& columns) {
    auto* distortions = context.scratch<matching::Distortion>(tensor.samples);
    launch_for_each(tensor.samples, context, measure_distortions, tensor, to_scratch(columns, context), distortions);
    return to_host(distortions, tensor.samples, context);
  });
}

}  // namespace apod::tuned
