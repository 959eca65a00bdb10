#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/cuda/card.hpp"
#include "grader/assess/judging/variants.hpp"
#include "grader/assess/marks/feedback.hpp"
#include "grader/cli/selection.hpp"

namespace apod {
namespace {

struct Expectation {
  std::string what;
  std::string verdict;  // empty for a starter, which may fail in any way once it has compiled
  std::string says;
};

// Files to judge in one way, each with what must come of it.
struct Proofs {
  std::vector<Entry> entries;
  std::vector<Expectation> expectations;

  void add(const Exercise& exercise, std::optional<Sources> sources, Expectation expectation) {
    entries.push_back({exercise, std::move(sources)});
    expectations.push_back(std::move(expectation));
  }
};

// What was wanted instead, or nothing if the assessment is as expected.
std::optional<std::string> unmet(const Expectation& expected, const Assessment& found) {
  if (expected.verdict.empty()) {
    const bool ran = !found.ran_on.empty();
    const bool earned = std::ranges::any_of(found.groups, [](const auto& group) { return group.second; });
    return ran && !earned ? std::nullopt : std::optional("to compile and earn nothing");
  }
  if (found.verdict != expected.verdict) return "the verdict " + expected.verdict;
  if (found.message.find(expected.says) == std::string::npos) return fmt::format("a message with '{}'", expected.says);
  return std::nullopt;
}

class SelftestCommand final : public Command {
 public:
  std::vector<Option> options() override {
    return {{"ID", &ids_, "Stages or exercises; by default, all"},
            {"--verbose", &verbose_, "Show the message that each mistake gets"},
            course_option(course_file_),
            backend_option(backend_),
            seed_option(seed_)};
  }

  Exit run() override {
    const Course course = load_course_or_whole_kit(course_file_);
    Judging judging{.seed = seed_.value_or(secret_seed()),
                    .gpu = wants_gpu(backend_),
                    .for_marks = true,
                    .tries_starters = true,
                    .limits = course.limits};
    for (const Exercise& exercise : course.select(ids_)) collect(exercise, judging.gpu);
    prove(in_full_, judging);
    judging.for_marks = false;
    judging.nvcc_without_gpu = false;  // these are the solutions again, but for a few words
    prove(to_first_failure_, judging);
    fmt::print("seed {}, {}\n", judging.seed, describe_hardware(start_result(judging)));
    fmt::print("selftest: {} passed, {} failed, {} skipped\n", passed_, failed_, skipped_);
    return failed_ == 0 ? Exit::kDone : Exit::kNo;
  }

 private:
  void collect(const Exercise& exercise, bool gpu) {
    in_full_.add(exercise, kit_sources(exercise.starter()), {"starter"});
    const std::optional<Sources> solution = kit_sources(exercise.solution());
    if (!solution) return skip(exercise, "solution", "this kit has none");
    in_full_.add(exercise, solution, {"solution", verdict::kPass});
    if (const auto tuned = kit_sources(exercise.tuned_solution()); tuned && gpu) {
      in_full_.add(exercise, tuned, {"tuned solution", verdict::kPass});
    } else if (tuned) {
      skip(exercise, "tuned solution", "needs a GPU");
    }
    for (const Variant& style : load_styles(exercise)) {
      (gpu ? in_full_ : to_first_failure_)
          .add(exercise, style.sources, {"style " + style.name, style.verdict, style.says});
    }
    const std::vector<Variant> mistakes = load_mistakes(exercise);
    for (const Variant& mistake : mistakes) {
      to_first_failure_.add(exercise, mistake.sources, {"mistake " + mistake.name, mistake.verdict, mistake.says});
    }
    if (mistakes.empty()) {
      fmt::print("FAILED   {} has no mistake to prove its judge on\n", exercise.id);
      ++failed_;
    }
  }

  void skip(const Exercise& exercise, const char* what, const char* why) {
    fmt::print("skipped  {} {}: {}\n", exercise.id, what, why);
    ++skipped_;
  }

  void prove(const Proofs& proofs, const Judging& judging) {
    notice(fmt::format("judging {}", counted(std::ssize(proofs.entries), "file")));
    const std::vector<Assessment> assessments = judge_correctness(proofs.entries, judging);
    for (std::size_t i = 0; i < assessments.size(); ++i) {
      const Assessment& found = assessments[i];
      const std::optional<std::string> wanted = unmet(proofs.expectations[i], found);
      fmt::print("{:8} {} {}: {}{}\n", wanted ? "FAILED" : "ok", found.id, proofs.expectations[i].what, found.verdict,
                 wanted ? "; expected " + *wanted : "");
      if (wanted || verbose_) fmt::print("{}", indented(found.message, "           "));
      ++(wanted ? failed_ : passed_);
    }
  }

  std::vector<std::string> ids_;
  bool verbose_ = false;
  std::filesystem::path course_file_;
  std::string backend_ = "auto";
  std::optional<std::uint64_t> seed_;

  Proofs in_full_;
  Proofs to_first_failure_;
  int passed_ = 0;
  int failed_ = 0;
  int skipped_ = 0;
};

const bool kSelftestRegistered = register_command<SelftestCommand>(
    "selftest", "Instructor", "Prove that starters and mistakes fail, and solutions pass");

}  // namespace
}  // namespace apod
