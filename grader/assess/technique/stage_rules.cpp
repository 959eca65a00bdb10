#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/text/table.hpp"
#include "grader/assess/technique/requirements.hpp"

namespace apod {
namespace {

std::string broken_bound(const TechniqueRule& rule, const std::string& what, double figure) {
  const bool too_low = rule.at_least && !(figure >= *rule.at_least);
  if (!too_low && !(rule.at_most && !(figure <= *rule.at_most))) return {};
  return fmt::format("{}\n{} is {}, and must be at {} {:g}", rule.otherwise, what, three_digits(figure),
                     too_low ? "least" : "most", too_low ? *rule.at_least : *rule.at_most);
}

double ratio(double amount, double per) { return amount == 0 ? 0 : amount / per; }

std::string name_of(const TechniqueRule& rule) { return rule.per.empty() ? rule.count : rule.count + " / " + rule.per; }

// What a launch costs whatever its data, as a grid of a fixed size does, drops out of a comparison of two cases.
std::string compare_cases(const TechniqueRule& rule, const TechniqueEvidence& evidence) {
  const std::string& name = rule.beyond.empty() ? rule.grows_from : rule.beyond;
  const auto smaller = std::ranges::find_if(evidence.passed, [&](const WatchedCase& watched) {
    return watched.definition.name == name && &watched != &evidence.counted;
  });
  const WatchedCase& larger = evidence.counted;
  const auto figure_on = [&](const WatchedCase& watched) {
    return ratio(watched.count(rule.count), rule.per.empty() ? 1 : watched.count(rule.per));
  };
  if (smaller == evidence.passed.end()) {
    if (!rule.beyond.empty()) return broken_bound(rule, name_of(rule), figure_on(larger));
    return fmt::format("How the work grows cannot be seen until cases {} and {} are both right.", name,
                       larger.definition.name);
  }
  const std::string span = fmt::format("from {} to {}, ", smaller->description, larger.description);
  if (rule.beyond.empty()) {
    return broken_bound(rule, span + "the growth of " + name_of(rule), ratio(figure_on(larger), figure_on(*smaller)));
  }
  const auto gain = [&](const std::string& count) { return larger.count(count) - smaller->count(count); };
  return broken_bound(rule, span + "the added " + name_of(rule),
                      ratio(gain(rule.count), rule.per.empty() ? 1 : gain(rule.per)));
}

// Only asks what is live once the totals would pass.
std::string bound_live_work(const TechniqueRule& rule, const TechniqueEvidence& evidence) {
  const double amount = evidence.counted.count(rule.count);
  const double per = rule.per.empty() ? 1 : evidence.counted.count(rule.per);
  if (std::string broken = broken_bound(rule, name_of(rule), ratio(amount, per)); !broken.empty()) return broken;

  const auto without_dead = [&](const std::string& count, double figure) {
    const std::string broken = broken_bound(rule, "of the work that the outputs depend on, " + name_of(rule), figure);
    return broken.empty() ? std::string() : broken + dead_work_note(evidence, count);
  };
  const auto live = [&](const std::string& count, double enough) {
    return count.starts_with("problem_") ? evidence.counted.count(count) : evidence.live.amount(count, enough);
  };
  std::string broken;
  if (rule.at_least) broken = without_dead(rule.count, ratio(live(rule.count, *rule.at_least * per), per));
  if (broken.empty() && rule.at_most && !rule.per.empty() && amount > 0) {
    broken = without_dead(rule.per, amount / live(rule.per, amount / *rule.at_most));
  }
  return broken;
}

}  // namespace

Mismatch check_rule(const TechniqueRule& rule, const TechniqueEvidence& evidence) {
  const bool compares = !rule.beyond.empty() || !rule.grows_from.empty();
  const std::string broken = compares ? compare_cases(rule, evidence) : bound_live_work(rule, evidence);
  return broken.empty() ? Mismatch() : broken;
}

}  // namespace apod
