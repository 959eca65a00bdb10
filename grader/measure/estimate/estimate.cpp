#include "grader/measure/estimate/estimate.hpp"

#include <fmt/core.h>

#include <future>

#include "common/base/files.hpp"
#include "common/base/parallel.hpp"
#include "common/base/text.hpp"
#include "grader/assess/judging/interpreting.hpp"
#include "grader/assess/judging/workload.hpp"
#include "grader/execute/kit.hpp"
#include "grader/measure/estimate/explanation.hpp"
#include "grader/measure/estimate/gains.hpp"
#include "grader/measure/estimate/rough.hpp"

namespace apod::estimating {
namespace {

// nvcc's first steps fill two cores, and its last leave one idle.
std::unique_ptr<Trial> draw_workload(const Exercise& exercise) {
  return std::async(std::launch::async,
                    [&] {
                      give_way();
                      Random random(0, exercise.workload);
                      return make_workload(exercise, random);
                    })
      .get();
}

void estimate_closely(const Module& module, const Sources& sources, Trial& trial, const CardModel& card,
                      const Limits& limits, Estimate& estimate) {
  const MachineCode code = read_cubin(read_file(module.by_product(".cubin")), card.capability);
  const interpreter::Recording recording =
      interpret(briefed(module, sources, card, assembly_of(code)), trial.call(), limits);
  const CallTime time = time_call(recording, code, card);
  estimate.timing.milliseconds = time.milliseconds;
  explain(recording, time, sources, card, estimate);
  estimate.gains = find_gains(recording, code, card, time.milliseconds);
}

}  // namespace

Estimate estimate_exercise(const Exercise& exercise, const Sources& sources, const CardModel& card,
                           const Judging& judging) {
  std::future<Module> module;
  if (kit::cuda_compiler()) {
    module = std::async(std::launch::async,
                        [&] { return build_for_interpreter(*exercise.problem, sources, card, judging.limits); });
  }
  const std::unique_ptr<Trial> trial = draw_workload(exercise);
  Estimate estimate{.timing = {exercise.workload, trial->describe(), workload_scale(exercise), trial->cost()}};
  double bytes = 0;
  for (const auto& buffer : trial->call().buffers()) bytes += static_cast<double>(buffer->bytes.size());
  estimate.timing.transfer_ms = transfer_milliseconds(bytes, card);

  std::string why_rough = "nvcc is not installed";
  try {
    if (module.valid()) {
      estimate_closely(module.get(), sources, *trial, card, judging.limits, estimate);
      return estimate;
    }
  } catch (const Failure& failure) {
    if (failure.verdict() != verdict::kNeedsGpu) throw;
    why_rough = fmt::format("the interpreter cannot run {}", lines_of(failure.what()).at(0));
  }
  estimate_roughly({exercise, sources}, judging, card, estimate);
  estimate.doubts.insert(estimate.doubts.begin(), why_rough +
                                                      ", so this estimate is rougher: it scales up the emulator's "
                                                      "counts on a small case, and may be several times off");
  return estimate;
}

history::Machine estimated_machine(const CardModel& card, const std::string& cpu) {
  return {.card = card.name + (kit::cuda_compiler() ? " (estimated)" : " (roughly estimated)"),
          .cpu = cpu,
          .gb_per_s = card.dram_gb_per_s,
          .gflop_per_s = card.gflop_per_s(),
          .estimated = true};
}

}  // namespace apod::estimating
