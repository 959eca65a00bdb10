#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/base/text.hpp"
#include "common/text/table.hpp"
#include "grader/cli/selection.hpp"
#include "grader/execute/plugins/plugins.hpp"

namespace apod {
namespace {

class StatusCommand final : public Command {
 public:
  std::vector<Option> options() override {
    return {dir_option(folder_), course_option(course_file_), json_option(json_)};
  }

  Exit run() override {
    const Workspace workspace = Workspace::open(folder_);
    const Course course = workspace.course(course_file_);
    const std::vector<Exercise> exercises = course.select();
    std::map<std::string, Progress> progress = workspace.progress();
    std::vector<std::vector<std::string>> rows{{"exercise", "state", "points"}};
    nlohmann::json states = nlohmann::json::array();
    const Exercise* next = nullptr;
    int passing = 0;
    for (const Exercise& exercise : exercises) {
      const std::string state = state_of(workspace.entry(exercise), progress[exercise.id]);
      rows.push_back(
          {exercise.id, verdict_in_words(state), fmt::format("{:g}", exercise.points + exercise.speed_points)});
      states.push_back({{"id", exercise.id}, {"state", state}});
      passing += state == verdict::kPass ? 1 : 0;
      if (next == nullptr && state != verdict::kPass) next = &exercise;
    }

    if (json_) {
      print_json({{"format", 1},
                  {"exercises", states},
                  {"next", next != nullptr ? nlohmann::json(next->id) : nlohmann::json()}});
      return Exit::kDone;
    }
    fmt::print("{}\n{} of {} pass\n", aligned_table(rows, 2), passing, exercises.size());
    if (!course.newer.empty()) {
      fmt::print("this kit has {} newer than your course: `edition: {:g}` in course.yaml, then `apod update`\n",
                 counted(std::ssize(course.newer), "exercise"),
                 std::ranges::max(course.newer, {}, &Exercise::edition).edition);
    }
    if (next != nullptr) {
      const auto lesson = std::filesystem::weakly_canonical(kit_path(next->kit_file("README.md")));
      fmt::print("next: read {}\n      edit {}\n      run `apod check {}`\n", lesson.string(), next->file().string(),
                 next->id);
    }
    return Exit::kDone;
  }

 private:
  std::filesystem::path folder_;
  std::filesystem::path course_file_;
  bool json_ = false;
};

const bool kStatusRegistered =
    register_command<StatusCommand>("status", "Student", "Show your progress, and what comes next");

}  // namespace
}  // namespace apod
