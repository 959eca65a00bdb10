/// @file
/// What was found out about one exercise. Marks are worked out from this, and can be worked out again.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/problem/problem.hpp"
#include "common/problem/trace.hpp"
#include "grader/assess/course/course.hpp"
#include "grader/execute/modules/failure.hpp"

namespace apod {

/// A series of timed calls, each on different inputs and each checked.
struct Timing {
  std::string workload;
  std::string description;  ///< Its size in words.
  double scale = 1;         ///< Under 1 if the workload was shrunk to fit the card.
  Cost cost;
  int calls = 0;
  double milliseconds = 0;       ///< The median.
  double spread = 0;             ///< The distance between the quartiles, as a share of the median.
  double transfer_ms = 0;        ///< All inputs to the device, and all outputs back.
  double overhead_ms = 0;        ///< The least that the grader's clock saw beyond the call, with the transfers.
  bool clock_overruled = false;  ///< The runner's times were too short to be true, so the grader's were used.
  std::size_t scratch_bytes = 0;
};

/// A submission's time, beside the baselines of the same run.
struct Speed {
  std::optional<Timing> timing;  ///< Empty if it was stopped for being too slow.
  double teaching_ms = 0;
  std::optional<double> previous_ms;
  bool estimated = false;  ///< The baselines are not of this run, but came with the handout.
};

struct Assessment {
  std::string id;
  std::string verdict = verdict::kPass;
  std::string message;
  std::string source_hash;
  std::map<std::string, bool> groups;  ///< Whether each group of cases passed.
  std::vector<std::string> ran_on;     ///< "host", "emulator", "sanitizer", "gpu"
  std::vector<std::string> review;     ///< What a person should look at.
  std::optional<Speed> speed;
  std::string speed_note;  ///< Why a passing exercise's speed was not measured.

  bool passed() const { return verdict == verdict::kPass; }
  /// False where the machine, not the work, kept it from being judged.
  bool judged() const { return verdict != verdict::kNeedsGpu && verdict != verdict::kMachineFault; }

  /// Keeps the first failure only.
  void fail(const std::string& kind, const std::string& explanation) {
    if (!passed()) return;
    verdict = kind;
    message = explanation;
  }
};

class Session;

/// How thoroughly to judge.
struct Judging {
  std::uint64_t seed = 0;
  bool gpu = false;
  /// Large cases too, and every group even after a failure. Otherwise small cases, up to the first failure.
  bool for_marks = false;
  bool tries_starters = false;   ///< Otherwise, for marks, an untouched starter is `not_started` without being run.
  bool nvcc_without_gpu = true;  ///< g++ accepts code that nvcc does not, so nvcc has its say wherever it is.
  bool sanitize = false;         ///< Use compute-sanitizer even on code that the emulator can run.
  std::string only_case;
  Limits limits;
  /// Is lent the runner of an answer that has passed on the card. The driver starts and ends runners one at a time, at
  /// about four a second, so one that can do more before it ends saves a class much time.
  std::function<void(Session&)> after_passing;
};

/// "wrong answer" for `wrong_answer`, and so on.
std::string verdict_in_words(const std::string& verdict);

/// A seed that no submission can know. It is small enough for any JSON reader to keep whole.
std::uint64_t secret_seed();

}  // namespace apod
