#include "grader/assess/technique/technique.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/base/text.hpp"
#include "grader/assess/technique/requirements.hpp"

namespace apod {
namespace {

// The rules' bounds suit the counted case, so the one that stands in for it is the closest in size and shape.
const WatchedCase& case_to_count(const Exercise& exercise, const std::vector<WatchedCase>& passed, std::uint64_t seed) {
  if (exercise.technique_case.empty()) return passed.back();
  for (const WatchedCase& watched : passed) {
    if (watched.definition.name == exercise.technique_case) return watched;
  }
  Random random(seed, exercise.technique_case);
  const Cost wanted =
      std::ranges::find(exercise.problem->cases, exercise.technique_case, &Case::name)->make(random)->cost();
  return *std::ranges::min_element(passed, {}, [&](const WatchedCase& watched) {
    const auto apart = [](double a, double b) { return std::abs(std::log1p(a) - std::log1p(b)); };
    return apart(watched.cost.bytes, wanted.bytes) + apart(watched.cost.operations, wanted.operations);
  });
}

}  // namespace

WatchedCase::WatchedCase(const Case& passed, Trial& trial, Trace by_site)
    : definition(passed), description(trial.describe()), cost(trial.cost()), trace(std::move(by_site)) {
  for (const auto& buffer : trial.call().buffers()) {
    const auto add = [&](std::vector<std::string>& names, double& bytes) {
      names.push_back(buffer->name);
      bytes += static_cast<double>(buffer->bytes.size());
    };
    if (!buffer->on_host && buffer->role != Buffer::Role::kOutput) add(inputs, input_bytes);
    if (!buffer->on_host && buffer->role != Buffer::Role::kInput) add(outputs, output_bytes);
  }
}

double WatchedCase::count(const std::string& name) const {
  if (name == "problem_bytes") return cost.bytes;
  return name == "problem_operations" ? cost.operations : count_of(trace.totals, name);
}

std::string place_of(const SourceLine& where) {
  return printable(fmt::format("{}:{}", std::filesystem::path(where.file).filename().string(), where.line));
}

std::string dead_work_note(const TechniqueEvidence& evidence, const std::string& count) {
  const std::optional<SourceLine> dead = evidence.live.dead_line(count);
  return dead ? fmt::format("\nwhen {} gives other values, the outputs stay the same", place_of(*dead)) : "";
}

bool counts_for_technique(const Exercise& exercise, const std::string& name) {
  const auto names_it = [&](const TechniqueRule& rule) { return rule.grows_from == name || rule.beyond == name; };
  return exercise.technique_case == name || std::ranges::any_of(exercise.technique, names_it);
}

Mismatch check_technique(const Exercise& exercise, const std::vector<WatchedCase>& passed, const Module& module,
                         const Limits& limits, std::uint64_t seed) {
  const WatchedCase& counted = case_to_count(exercise, passed, seed);
  LiveWork live(module, limits, counted.trace, [&] {
    Random random(seed, counted.definition.name);
    return counted.definition.make(random);
  });
  const TechniqueEvidence evidence{
      counted, passed, std::ssize(passed) == std::ranges::count(exercise.problem->cases, false, &Case::large), live};

  Mismatch lack = check_work_is_on_gpu(evidence);
  for (const TechniqueRule& rule : exercise.technique) {
    if (!lack) lack = check_rule(rule, evidence);
  }
  if (!lack) return std::nullopt;
  return fmt::format("{}\nseen on case {}, {}: apod check {} --case {} --counts", *lack, counted.definition.name,
                     counted.description, exercise.id, counted.definition.name);
}

}  // namespace apod
