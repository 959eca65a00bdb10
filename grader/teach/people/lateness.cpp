#include "grader/teach/people/lateness.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "common/text/replace.hpp"
#include "common/text/unicode.hpp"

namespace apod {
namespace {

constexpr double kDayMinutes = 24 * 60;

// By the start of each unit's name. 0 for a word that is none.
double minutes_in_unit(std::string_view word) {
  const auto is = [&](std::initializer_list<const char*> starts) {
    return std::ranges::any_of(starts, [&](const char* start) { return word.starts_with(start); });
  };
  if (is({"year", "an", "jahr"})) return 365 * kDayMinutes;
  if (is({"day", "jour", "tag", "dia"})) return kDayMinutes;
  if (is({"hour", "heure", "stunde", "hora"})) return 60;
  if (is({"min"})) return 1;
  return is({"sec", "sek", "seg", "s "}) ? 1.0 / 60 : 0;
}

bool names_a_date(const std::string& part) {
  const auto is_digit_at = [&](std::size_t i) { return i < part.size() && part[i] >= '0' && part[i] <= '9'; };
  for (std::size_t i = 0; i < part.size(); ++i) {
    const bool is_year = is_digit_at(i + 1) && is_digit_at(i + 2) && is_digit_at(i + 3);
    if (is_digit_at(i) && (is_year || (part[i + 1] == ':' && is_digit_at(i + 2)))) return true;
  }
  return false;
}

}  // namespace

// Of a submitted work, the only length of time that Moodle gives is its lateness.
Lateness lateness_in_status(const std::string& status) {
  for (const std::string& part : split_at(replaced(lower_case(status), " - ", "\n"), '\n')) {
    const auto says = [&](const char* word) { return part.find(word) != std::string::npos; };
    if (names_a_date(part) || says("overdue") || says("early")) continue;
    if (part.find_first_of("0123456789") == std::string::npos) {
      if (part == "late" || part.ends_with(" late")) return {true};
      continue;
    }
    Lateness lateness{true};
    const std::string plain = folded(part) + " ";
    for (std::size_t at = 0; (at = plain.find_first_of("0123456789", at)) != std::string::npos;) {
      const double count = std::strtod(&plain[at], nullptr);
      at = std::min(plain.find_first_not_of("0123456789 ", at), plain.size());
      const double unit = minutes_in_unit(std::string_view(plain).substr(at));
      if (unit == 0) return {true};
      lateness.minutes += count * unit;
    }
    return lateness;
  }
  return {};
}

bool status_has_extension(const std::string& status) { return names_a_date(status); }

Lateness lateness_between(std::int64_t deadline, std::int64_t submitted) {
  return submitted > deadline ? Lateness{true, static_cast<double>(submitted - deadline) / 60} : Lateness{};
}

}  // namespace apod
