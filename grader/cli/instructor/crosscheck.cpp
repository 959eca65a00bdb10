// `apod crosscheck`: holds the emulator against a real card, on the kit's own solutions, styles and mistakes.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "common/base/text.hpp"
#include "common/cuda/card.hpp"
#include "grader/assess/crosscheck/observation.hpp"
#include "grader/assess/judging/cases.hpp"
#include "grader/assess/judging/counting.hpp"
#include "grader/assess/judging/sanitizing.hpp"
#include "grader/assess/judging/variants.hpp"
#include "grader/cli/selection.hpp"
#include "grader/emulator/nvidia/counters.hpp"
#include "grader/emulator/nvidia/sanitizer.hpp"
#include "grader/execute/session/session.hpp"

namespace apod {
namespace {

constexpr double kToolSlowdown = 6;

struct Specimen {
  std::string name;
  Entry entry;
  bool is_right = true;
  Observation emulated;
};

// Files that go through the card in one process, under each of some tools.
struct CardBatch {
  std::vector<const Specimen*> specimens;
  std::vector<const char*> tools;
};

std::vector<Specimen> collect_specimens(const std::vector<Exercise>& exercises, bool only_solutions) {
  std::vector<Specimen> specimens;
  for (const Entry& solution : solution_entries(exercises)) {
    const Exercise& exercise = solution.exercise;
    if (exercise.on_host) continue;
    specimens.push_back({"solution", solution});
    if (only_solutions) continue;
    for (const Variant& style : load_styles(exercise)) {
      specimens.push_back({"style " + style.name, {exercise, style.sources}});
    }
    for (const Variant& mistake : load_mistakes(exercise)) {
      specimens.push_back({"mistake " + mistake.name, {exercise, mistake.sources}, false});
    }
  }
  return specimens;
}

// Where the emulator found no fault, no tool may find one. A fault that it did find is shown to the tool for its kind.
std::vector<CardBatch> plan_batches(const std::vector<Specimen>& specimens) {
  const std::vector<const char*> every_tool(std::begin(emulator::kSanitizerTools), std::end(emulator::kSanitizerTools));
  std::vector<CardBatch> batches;
  std::vector<CardBatch> faulty;
  for (const Specimen& specimen : specimens) {
    const std::string kind = specimen.emulated.verdict();
    if (specimen.emulated.fault && kind != verdict::kNeedsGpu) {
      faulty.push_back({{&specimen}, {emulator::sanitizer_tool_for(kind)}});
      continue;
    }
    if (batches.empty() || batches.back().specimens[0]->entry.exercise.id != specimen.entry.exercise.id) {
      batches.push_back({{}, every_tool});
    }
    batches.back().specimens.push_back(&specimen);
  }
  batches.insert(batches.end(), faulty.begin(), faulty.end());
  return batches;
}

// A fault may leave any answer on a card, the right one included, and the sanitizer sees only some kinds.
bool observations_agree(const Specimen& specimen, const Observation& on_card) {
  const Observation& emulated = specimen.emulated;
  if (emulated.verdict() == verdict::kNeedsGpu) return !specimen.is_right || on_card.verdict() == verdict::kPass;
  if (specimen.is_right && emulated.verdict() != verdict::kPass) return false;
  return emulated.fault || emulated.verdict() == on_card.verdict();
}

class CrosscheckCommand final : public Command {
 public:
  std::vector<Option> options() override {
    return {{"ID", &ids_, "Stages or exercises; by default, all"},
            {"--counts", &counts_, "Compare the solutions' sectors and bank conflicts with Nsight Compute's instead"},
            seed_option(seed_)};
  }

  Exit run() override {
    const Course course = load_course_or_whole_kit();
    judging_ = {.seed = seed_.value_or(secret_seed()), .gpu = wants_gpu("gpu"), .limits = course.limits};
    const std::string tool_name = counts_ ? "ncu" : "compute-sanitizer";
    const auto tool = find_toolkit_program(tool_name);
    if (!tool) throw InputError(fmt::format("this needs {}, which comes with the CUDA toolkit", tool_name));
    tool_ = *tool;

    std::vector<Specimen> specimens = collect_specimens(course.select(ids_), counts_);
    notice(fmt::format("comparing {}{}", counted(std::ssize(specimens), "file"), counts_ ? ": emulator / card" : ""));
    if (counts_) {
      for (const Specimen& specimen : specimens) compare_counts(specimen);  // a card has one set of counters
    } else {
      compare_verdicts(specimens);
    }
    fmt::print("crosscheck: {} of {} agree on the {}, seed {}\n", agreeing_.load(), specimens.size(),
               find_card().card->name, judging_.seed);
    return agreeing_ == std::ssize(specimens) ? Exit::kDone : Exit::kNo;
  }

 private:
  Judging patient_judging() const {
    Judging patient = judging_;
    patient.limits.call_seconds *= kToolSlowdown;
    return patient;
  }

  void record(const Specimen& specimen, bool agrees, const std::string& text) {
    agreeing_ += agrees;
    fmt::print("{:8} {} {}: {}\n", agrees ? "ok" : "DIFFERS", specimen.entry.exercise.id, specimen.name, trimmed(text));
    std::fflush(stdout);
  }

  void compare_verdicts(std::vector<Specimen>& specimens) {
    parallel_for(std::ssize(specimens), [&](std::int64_t i) {
      const Entry& entry = specimens[i].entry;
      specimens[i].emulated = observe({entry}, Target::kEmulator, judging_)[0];
      try {
        build_module(*entry.exercise.problem, *entry.sources, Target::kGpu, judging_.limits);
      } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): met again, and reported, on the card
      }
    });
    const std::vector<CardBatch> batches = plan_batches(specimens);
    constexpr std::size_t kMemoryEach = std::size(emulator::kSanitizerTools) * (std::size_t{4} << 30);
    const int side_by_side = std::clamp(static_cast<int>(find_card().card->memory / kMemoryEach), 1, core_count());
    parallel_for(std::ssize(batches), [&](std::int64_t i) { compare_batch(batches[i]); }, side_by_side);
  }

  void compare_batch(const CardBatch& batch) {
    if (const Specimen& first = *batch.specimens[0]; first.emulated.verdict() == verdict::kTimeout) {
      return record(first, !first.is_right, "emulator timeout, so it is kept off the card");
    }
    std::vector<Entry> entries;
    for (const Specimen* specimen : batch.specimens) entries.push_back(specimen->entry);
    std::vector<std::vector<Observation>> by_tool(batch.tools.size());
    parallel_for(std::ssize(by_tool), [&](std::int64_t tool) {
      by_tool[tool] = observe(entries, Target::kGpu, patient_judging(),
                              with_exact_memory(emulator::quick_sanitizer_launcher(tool_, batch.tools[tool])));
    });
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const Specimen& specimen = *batch.specimens[i];
      std::string text = "emulator " + specimen.emulated.verdict();
      std::string differences;
      bool agrees = true;
      for (std::size_t tool = 0; tool < by_tool.size(); ++tool) {
        const Observation& on_card = by_tool[tool][i];
        text += fmt::format(", {} {}", batch.tools[tool], on_card.verdict());
        if (observations_agree(specimen, on_card) || !std::exchange(agrees, false)) continue;
        differences = indented(specimen.emulated.message() + "\n" + on_card.message(), "           ");
      }
      record(specimen, agrees, fmt::format("{}\n{}", text, differences));
    }
  }

  void compare_counts(const Specimen& specimen) {
    const Entry& entry = specimen.entry;
    const CountedCase emulated = count_on_emulator(entry, judging_);
    Judging judging = patient_judging();
    judging.only_case = emulated.name;
    Session session(build_module(*entry.exercise.problem, *entry.sources, Target::kGpu, judging.limits), judging.limits,
                    with_exact_memory(emulator::counters_launcher(tool_)));
    session.run(draw_cases(entry.exercise, Target::kGpu, judging).at(0).trial->call());
    session.hang_up();
    const std::string output = session.take_output();
    const Counts on_card = emulator::counters_in(output);
    if (on_card.empty()) throw MachineError("Nsight Compute counted nothing:" + quoted_output(output));

    std::string text = "case " + emulated.name;
    bool agrees = true;
    for (const auto& [name, count] : on_card) {
      agrees &= emulator::counts_agree(emulated.trace.totals.at(name), count);
      text += fmt::format(", {} {:.0f} / {:.0f}", name, emulated.trace.totals.at(name), count);
    }
    record(specimen, agrees, text);
  }

  std::vector<std::string> ids_;
  bool counts_ = false;
  std::optional<std::uint64_t> seed_;

  Judging judging_;
  std::filesystem::path tool_;
  std::atomic<int> agreeing_ = 0;
};

const bool kCrosscheckRegistered = register_command<CrosscheckCommand>(
    "crosscheck", "Instructor", "Hold the emulator against this GPU, on the kit's solutions and mistakes");

}  // namespace
}  // namespace apod
