// Class grading with a card.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "common/cuda/card.hpp"
#include "grader/assess/course/course.hpp"
#include "grader/execute/kit.hpp"
#include "grader/execute/modules/sources.hpp"
#include "grader/teach/classroom/tests/generated_class.hpp"
#include "grader/teach/classroom/work/card_watch.hpp"

namespace apod::testing {
namespace {

class GpuClass : public GeneratedClass {
 protected:
  void SetUp() override {
    APOD_SKIP_WITHOUT_GPU();
    GeneratedClass::SetUp();
  }

  std::string grade_on_card(const std::vector<std::string>& more) const {
    std::vector<std::string> arguments = {"grade",     "--class", write_download(), "--out", "out",
                                          "--backend", "gpu",     "--questions",    "0"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    const ProcessResult run = run_apod(arguments, folder_.path());
    EXPECT_TRUE(run.succeeded()) << run.err;
    return run.err;
  }
};

TEST_F(GpuClass, MarksSpeedInTheSandboxAndRecordsTheCard) {
  for (const KnownAnswer& answer : kernel_answers()) enrol({{"01/transform", answer}});
  write_file(folder_ / "course.yaml", "exercises: {01/transform: {points: 6, speed_points: 2}}");
  grade_on_card({"--course", "course.yaml", "--only", "01/transform"});
  Gradebook book = gradebook("out");
  for (const auto& [name, answers] : expected_) {
    const KnownAnswer& answer = answers.at("01/transform");
    EXPECT_EQ(std::stod(book[name]["correctness"]), answer.marks) << read_file(folder_ / "out" / name / "feedback.txt");
    ASSERT_NE(book[name]["speed"], "not measured") << read_file(folder_ / "out" / name / "feedback.txt");
    EXPECT_EQ(std::stod(book[name]["speed"]) > 0, answer.verdict == "pass");
    EXPECT_EQ(book[name]["card"], find_card().card->name);
  }
}

TEST_F(GpuClass, GivesASlowAnswerAQuietTurn) {
  KnownAnswer slow = kernel_answers()[0];
  slow.text = "#include <unistd.h>\n" + slow.text.insert(slow.text.find("if (points.count"), "usleep(2000);\n");
  const std::string name = enrol({{"01/transform", slow}});
  write_file(folder_ / "course.yaml", "exercises: {01/transform: {points: 6, speed_points: 2}}");
  EXPECT_THAT(grade_on_card({"--course", "course.yaml", "--only", "01/transform"}),
              ::testing::HasSubstr("timed in quiet: 1 of 1"));
  EXPECT_LT(std::stod(gradebook("out")[name]["speed"]), 1.5);
}

TEST_F(GpuClass, TimesAStepBeforeThatAnswersAnotherContract) {
  const std::string text = read_file(kit::share_folder() / find_kit_exercise("06/contract_gather")->solution());
  const std::string name = enrol({{"06/contract_gather", {"right", text, "pass"}}});
  grade_on_card({"--only", "06/contract_gather"});
  EXPECT_EQ(gradebook("out")[name]["provisional"], "no") << read_file(folder_ / "out" / name / "feedback.txt");
}

TEST_F(GpuClass, RunsTheSanitizerInTheSandbox) {
  if (isolation_here() != "bubblewrap") GTEST_SKIP() << "needs bubblewrap";
  KnownAnswer answer = kernel_answers()[0];
  answer.text.insert(answer.text.find("if (i >="), "asm volatile(\"pmevent 1;\");\n");  // beyond the emulator
  const std::string name = enrol({{"01/transform", answer}});
  grade_on_card({"--course", "course.yaml", "--only", "01/transform"});
  expect_known_marks("out");
  EXPECT_THAT(read_file(folder_ / "out" / name / "result.json"), ::testing::HasSubstr("\"sanitizer\""));
}

TEST_F(GpuClass, LargeOneTakesAtMostTenSecondsACompleteSubmission) {
  const char* size = std::getenv("APOD_TIMED_CLASS");
  if (size == nullptr) GTEST_SKIP() << "needs the card to itself for minutes: set APOD_TIMED_CLASS to 10 or more";
  const int students = std::stoi(size);
  const unsigned run = std::random_device()();  // so that no module is in the cache
  const std::vector<Exercise> exercises = load_course().select();
  for (int student = 0; student < students; ++student) {
    std::map<std::string, std::string> texts;
    for (const Exercise& exercise : exercises) {
      const Sources sources = kit_sources(exercise.solution()).value();
      for (const auto& [name, text] : sources.files) {
        const auto place =
            exercise.stage / std::filesystem::path(name).lexically_relative(exercise.solution().parent_path());
        texts[place] = fmt::format("{}// student {} of run {}\n", text, student, run);
      }
    }
    for (const auto& [path, text] : texts)
      download_.push_back({fmt::format("Student {0}_{0}_assignsubmission_file_/{1}", student, path), text});
  }
  const auto start = std::chrono::steady_clock::now();
  grade_on_card({});
  const double each = Seconds(std::chrono::steady_clock::now() - start).count() / students;
  fmt::print("{:.1f} s a submission: {} of {} exercises each, on the {}\n", each, students, exercises.size(),
             find_card().card->name);
  EXPECT_LE(each, 10);
  for (auto& [name, cells] : gradebook("out")) {
    fmt::print("{}: {} of {}\n", name, cells["total"], cells["maximum"]);
    EXPECT_GE(std::stod(cells["total"]), 0.99 * std::stod(cells["maximum"]))
        << read_file(folder_ / "out" / name / "feedback.txt");
  }
}

// Puts a script in the place of the driver's tool, which answers from files.
class WatchedCard : public ::testing::Test {
 protected:
  WatchedCard() {
    write_file(folder_ / "nvidia-smi", R"(#!/bin/sh
case $1 in
  --query-compute-apps=*) cat "${0%/*}/programs" ;;
  --query-gpu=memory.used) cat "${0%/*}/memory" ;;
  --query-gpu=utilization.gpu) cat "${0%/*}/load" ;;
esac
)");
    std::filesystem::permissions(folder_ / "nvidia-smi", std::filesystem::perms::owner_all);
    setenv("PATH", (folder_.path().string() + ":" + path_).c_str(), 1);
  }
  ~WatchedCard() override { setenv("PATH", path_.c_str(), 1); }

  void show(const std::string& programs, const std::string& load) const {
    write_file(folder_ / "programs", programs);
    write_file(folder_ / "load", load);
  }

  TemporaryFolder folder_;
  std::string path_ = std::getenv("PATH");
};

TEST_F(WatchedCard, NoticesAProgramThatArrives) {
  show("", "0");
  const CardWatch watch(Seconds(0));
  EXPECT_FALSE(watch.obstacle() || watch.shared() || watch.disturbed());
  show("4242\n", "90");
  EXPECT_TRUE(watch.disturbed());
  show("", "90");  // as in a container
  write_file(folder_ / "memory", "520");
  EXPECT_TRUE(watch.disturbed());
}

TEST_F(WatchedCard, TellsABusyProgramFromAnIdleOne) {
  show("4242\n", "90");
  EXPECT_THAT(CardWatch(Seconds(0)).obstacle().value_or(""), ::testing::HasSubstr("process 4242"));
  show("4242\n", "0");
  const CardWatch watch(Seconds(0));
  EXPECT_TRUE(watch.shared() && !watch.obstacle());
  show("4242\n", "60");
  EXPECT_TRUE(watch.disturbed());
}

}  // namespace
}  // namespace apod::testing
