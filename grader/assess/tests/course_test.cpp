#include "grader/assess/course/course.hpp"

#include <gmock/gmock.h>

#include "common/base/error.hpp"
#include "common/base/files.hpp"

namespace apod {
namespace {

Course course_from(const std::string& text) {
  const TemporaryFolder folder;
  write_file(folder / "course.yaml", text);
  return load_course(folder / "course.yaml");
}

std::vector<std::string> selected(const Course& course, const std::vector<std::string>& ids) {
  std::vector<std::string> found;
  for (const Exercise& exercise : course.select(ids)) found.push_back(exercise.id);
  return found;
}

TEST(Course, TakesAnyChoiceOfStagesInTheKitsOrder) {
  const Course course = course_from("stages: [2, 00_cpu_reference]\nexercises: {00/icp: {skip: true}}");
  EXPECT_THAT(selected(course, {}), ::testing::ElementsAre("00/nearest", "00/rigid_fit", "02/nearest", "02/convolve"));
}

TEST(Course, KeepsTheExercisesAndTotalOfItsEdition) {
  for (const Course& course : {load_course(), course_from("name: from 1.0.0"), course_from("edition: 1")}) {
    double total = 0;
    for (const Exercise& exercise : course.select()) total += exercise.points + exercise.speed_points;
    EXPECT_EQ(course.select().size(), 23U);
    EXPECT_EQ(total, 170);
    EXPECT_THAT([&] { course.select({"02/gemm"}); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("`edition: 2`")));
  }
}

TEST(Course, TakesNewerExercisesByEditionOrByName) {
  using ::testing::ElementsAre;
  EXPECT_EQ(selected(course_from("edition: 2"), {}), selected(load_course_or_whole_kit(), {}));
  EXPECT_THAT(selected(course_from("edition: 2\nexercises: {02/gemm: {skip: true}}"), {"02"}),
              ElementsAre("02/nearest", "02/convolve"));
  const Course named = course_from("exercises: {02/gemm: {}}");
  EXPECT_THAT(selected(named, {"02"}), ElementsAre("02/nearest", "02/convolve", "02/gemm"));
  EXPECT_EQ(named.select().size(), 24U);
}

TEST(Course, KnowsAnExerciseByItsIdOrItsFile) {
  for (const char* id : {"02/nearest", "2/nearest", "./02_shared_memory_tiling/nearest.cu"}) {
    EXPECT_THAT(selected(load_course(), {id}), ::testing::ElementsAre("02/nearest"));
  }
  EXPECT_THROW(load_course().select({"02/farthest"}), InputError);
}

TEST(Course, OpensAsWindowsSavesIt) {
  const std::string text = "name: Caf\xc3\xa9\r\nstages:\r\n  - 01\r\n";
  EXPECT_EQ(course_from("\xef\xbb\xbf" + text).name, "Caf\xc3\xa9");
  EXPECT_EQ(course_from(text).stages.at(0).number, "01");
}

TEST(Course, AMistakeNamesItsLine) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"name: a\nstage: [00]", ":2: unknown key 'stage'"},
      {"stages:\n  - 00\n  - 99", ":3: this kit has no stage '99'"},
      {"exercises:\n  02/nearest:\n    points: 2,5", ":3: expected a number"},
      {"exercises:\n  02/nearest: {points: -1}", ":2: expected a number"},
      {"exercises:\n  02/nearst: {points: 1}", ":2: this kit has no exercise"},
      {"exercises:\n  02/nearest: {workload: huge}", ":2: 02/nearest has no workload 'huge'"},
      {"exercises:\n  00/icp: {speed_points: 1}", ":2: 00/icp is not timed"},
      {"name: a\nedition: 3", ":2: this kit has the editions 1 to 2"},
      {"card: a\ncard: b", ":2: 'card' is given twice"},
      {"limits:\n  call_seconds: 0", ":2: a limit must be above 0"},
      {"\nformat: 2", ":2: this file was written for a newer apod"},
      {"", ":1: this file is empty"},
      {"name: a\n  b: [", ":2: this is not YAML"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { course_from(mistake.first); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(mistake.second)));
  }
}

}  // namespace
}  // namespace apod
