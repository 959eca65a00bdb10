#include <algorithm>

#include "stages/00_cpu_reference/problems/convolve/trial.hpp"

namespace apod {
namespace {

// The answers are those of `convolve`. Only where the arrays lie differs.
auto recording(SweepSizes sizes, int batch) {
  return [=](Random& random) {
    std::unique_ptr<Trial> trial = make_convolve_trial(random, sizes);
    for (const auto& buffer : trial->call().buffers()) buffer->on_host = true;
    trial->call().number("batch", batch);
    return trial;
  };
}

constexpr int kRecordedSweeps = 2048;

const bool kStreamRegistered = register_problem({
    .name = "stream",
    .cases = {{"round", "basic", recording({24, 8, 32, 5, 5}, 2)},
              {"one_batch", "basic", recording({3, 7, 12, 3, 3}, 3)},
              {"no_sweeps", "sizes", recording({0, 4, 4, 3, 3}, 2)},
              {"single", "sizes", recording({1, 5, 7, 3, 5}, 1)},
              {"under_a_batch", "sizes", recording({2, 9, 11, 3, 3}, 5)},
              {"short_last_batch", "batches", recording({23, 6, 13, 5, 3}, 3)},
              {"many_batches", "batches", recording({37, 3, 5, 3, 3}, 1)},
              {"long_recording", "batches", recording({131, 80, 300, 5, 5}, 16), true}},
    .workloads = {{"sweeps_2k", 8.0 * kRecordedSweeps * 80 * 300,
                   [](Random& random, double scale) {
                     const int count = std::max(1, static_cast<int>(kRecordedSweeps * scale));
                     return recording({count, 80, 300, 9, 9}, 16)(random);
                   }}},
});

}  // namespace
}  // namespace apod
