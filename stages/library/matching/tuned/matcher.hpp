/// @file
/// Third-order matching on the GPU: the same steps as the CPU reference in library/, from the same Plan.
#pragma once

#include <apod/context.hpp>

#include "stages/library/matching/match.hpp"
#include "stages/library/matching/tuned/sampled_tensor.hpp"

namespace apod::tuned {

enum class ContractionForm { kGather, kAtomic };

/// What matching::walk gives. It waits for the stream.
matching::Scores walk(const SampledTensor& tensor, matching::Method method, ContractionForm form, Context& context);

/// A whole match. It takes scratch memory, which the caller may release afterwards.
matching::Match match(const matching::Plan& plan, Context& context, ContractionForm form = ContractionForm::kGather);

}  // namespace apod::tuned
