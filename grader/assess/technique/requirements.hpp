/// @file
/// The two halves of check_technique().
#pragma once

#include "grader/assess/technique/technique.hpp"

namespace apod {

/// What is known of one submission.
struct TechniqueEvidence {
  const WatchedCase& counted;
  const std::vector<WatchedCase>& passed;
  bool has_every_case;  ///< Whether all the small ones passed.
  LiveWork& live;       ///< Of the counted case.
};

/// What holds for every GPU exercise: kernels do the work, and many threads share it.
Mismatch check_work_is_on_gpu(const TechniqueEvidence& evidence);

/// One of a stage's own rules. Dead work counts towards no lower bound, and against every upper one.
Mismatch check_rule(const TechniqueRule& rule, const TechniqueEvidence& evidence);

/// A further line for a message, which says where the most of that count was found dead. Empty if none was.
std::string dead_work_note(const TechniqueEvidence& evidence, const std::string& count);

/// "nearest.cu:12"
std::string place_of(const SourceLine& where);

}  // namespace apod
