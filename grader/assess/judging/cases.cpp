#include "grader/assess/judging/cases.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "grader/execute/session/session.hpp"

namespace apod {
namespace {

constexpr double kCheckBudget = 5e8;  // every small case is checked in full

// Once a call has hung, the later ones are unlikely to be merely slow, and are not waited for as long.
constexpr double kPatienceAfterHang = 0.1;
constexpr int kMostTimeouts = 3;  // after which the groups that are left fail unseen

}  // namespace

std::string explain_failure(const Exercise& exercise, const DrawnCase& drawn, const Failure& failure, Target target,
                            std::uint64_t seed, const std::string& output) {
  return fmt::format("{} on {}{} (seed {})\n{}{}\nrerun: apod check {} --case {} --seed {}",
                     verdict_in_words(failure.verdict()), drawn.trial->describe(),
                     target == Target::kGpu ? ", on the GPU" : "", seed, failure.what(), quoted_output(output),
                     exercise.id, drawn.definition.name, seed);
}

std::vector<Case> cases_of(const Exercise& exercise) {
  std::vector<Case> cases = exercise.problem->cases;
  const auto workload = std::ranges::find(exercise.problem->workloads, exercise.workload, &Workload::name);
  if (workload != exercise.problem->workloads.end() && !exercise.on_host) {
    cases.push_back({workload->name, cases.front().group,
                     [&make = workload->make](Random& random) { return make(random, 1); }, true});
  }
  return cases;
}

DrawnCase draw_case(const Case& definition, std::uint64_t seed) {
  DrawnCase drawn{definition, Random(seed, definition.name)};
  drawn.trial = definition.make(drawn.random);
  return drawn;
}

std::vector<DrawnCase> draw_cases(const Exercise& exercise, Target target, const Judging& judging) {
  std::vector<DrawnCase> cases;
  for (const Case& definition : exercise.problem->cases) {
    const bool asked_for = definition.name == judging.only_case;
    if (!judging.only_case.empty() && !asked_for) continue;
    if (definition.large && (target != Target::kGpu || !(judging.for_marks || asked_for))) continue;
    cases.push_back(draw_case(definition, judging.seed));
  }
  std::ranges::stable_sort(cases, {}, [](const DrawnCase& drawn) {
    const Cost cost = drawn.trial->cost();
    return cost.bytes + cost.operations;
  });
  return cases;
}

Trace run_case(Session& session, DrawnCase& drawn) {
  Trace trace = session.run(drawn.trial->call()).trace;
  Sample sample(drawn.random, kCheckBudget);
  if (const Mismatch mismatch = drawn.trial->check(sample)) throw Failure(verdict::kWrongAnswer, *mismatch);
  return trace;
}

std::string quoted_output(const std::string& output) {
  constexpr std::size_t kLinesShown = 12;
  constexpr std::size_t kLineLength = 200;
  const std::vector<std::string_view> lines = lines_of(output);
  if (lines.empty()) return "";
  std::string text =
      lines.size() > kLinesShown ? fmt::format("\nit printed {} lines, ending:", lines.size()) : "\nit printed:";
  for (std::size_t i = lines.size() - std::min(lines.size(), kLinesShown); i < lines.size(); ++i) {
    text += "\n| " + printable(lines[i].substr(0, kLineLength));
  }
  return text;
}

std::vector<WatchedCase> run_cases(const Exercise& exercise, const Module& module, const Judging& judging,
                                   Assessment& assessment) {
  std::vector<WatchedCase> passed;
  std::optional<Session> session;
  Limits limits = judging.limits;
  int timeouts = 0;
  for (DrawnCase& drawn : draw_cases(exercise, module.target, judging)) {
    bool& group_passes = assessment.groups.try_emplace(drawn.definition.group, true).first->second;
    if (timeouts == kMostTimeouts) group_passes = false;
    const bool is_counted = module.target == Target::kEmulator && counts_for_technique(exercise, drawn.definition.name);
    if ((!group_passes && (!is_counted || timeouts > 0)) || (!assessment.passed() && !judging.for_marks)) continue;
    if (!session) session.emplace(module, limits, std::vector<std::string>{}, Watching::kBySite);
    try {
      Trace trace = run_case(*session, drawn);
      const std::string output = session->take_output();
      if (!judging.only_case.empty() && assessment.message.empty()) assessment.message = trimmed(quoted_output(output));
      passed.emplace_back(drawn.definition, *drawn.trial, std::move(trace));
    } catch (const Failure& failure) {
      if (failure.verdict() == verdict::kNeedsGpu) throw;
      if (failure.verdict() == verdict::kTimeout && timeouts++ == 0) {
        limits.call_seconds = std::min(limits.call_seconds, std::max(1.0, kPatienceAfterHang * limits.call_seconds));
      }
      group_passes = false;
      assessment.fail(failure.verdict(),
                      explain_failure(exercise, drawn, failure, module.target, judging.seed, session->take_output()));
      session.reset();  // whatever went wrong must not spill into the next group
    }
  }
  if (judging.after_passing && module.target == Target::kGpu && session && assessment.passed())
    judging.after_passing(*session);
  return passed;
}

}  // namespace apod
