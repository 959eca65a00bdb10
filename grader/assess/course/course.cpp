#include "grader/assess/course/course.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/text/unicode.hpp"
#include "datasets/catalogue/catalogue.hpp"
#include "grader/execute/cards/card_model.hpp"
#include "grader/execute/kit.hpp"
#include "grader/execute/plugins/plugins.hpp"
#include "grader/execute/remote/errand.hpp"

namespace apod {
namespace fs = std::filesystem;

namespace {

constexpr int kCourseFormat = 1;
constexpr int kLatestEdition = 2;  // a handout may lack the stages that would show it

bool names_stage(const std::string& id, const Stage& stage) {
  return id == stage.number || "0" + id == stage.number || id == stage.folder;
}

bool names_exercise(const std::string& id, const Stage& stage, const Exercise& exercise) {
  const std::string tidy = fs::path(id).lexically_normal().string();
  const std::size_t slash = std::min(tidy.find('/'), tidy.size());
  const std::string name = tidy.substr(std::min(slash + 1, tidy.size()));
  return names_stage(tidy.substr(0, slash), stage) &&
         (name.empty() || name == exercise.name || name == exercise.file_name());
}

std::vector<Stage> read_stages(const Yaml& list) {
  const std::vector<Yaml> wanted = list.items();
  if (wanted.empty()) list.fail("a course needs at least one stage");
  for (const Yaml& id : wanted) {
    if (std::ranges::none_of(kit_stages(), [&](const Stage& stage) { return names_stage(id.text(), stage); })) {
      id.fail(fmt::format("this kit has no stage '{}'. A private one needs --stages DIR", id.text()));
    }
  }
  std::vector<Stage> stages = kit_stages();
  std::erase_if(stages, [&](const Stage& stage) {
    return std::ranges::none_of(wanted, [&](const Yaml& id) { return names_stage(id.text(), stage); });
  });
  return stages;
}

Limits read_limits(const Yaml& entry) {
  entry.allow_only(
      {"compile_seconds", "call_seconds", "output_kb", "memory_mb", "disk_mb", "processes", "submission_mb"});
  for (const auto& [key, value] : entry.entries()) {
    if (value.number() == 0 || value.number() > 1e9) value.fail("a limit must be above 0, and at most 1e9");
  }
  Limits limits;
  limits.compile_seconds = entry.number("compile_seconds", limits.compile_seconds);
  limits.call_seconds = entry.number("call_seconds", limits.call_seconds);
  if (const auto size = entry.find("output_kb")) limits.output_bytes = static_cast<std::size_t>(size->number() * 1024);
  const auto whole = [&](const char* key, std::int64_t usual) {
    return std::llround(std::ceil(entry.number(key, usual)));
  };
  limits.room = {whole("memory_mb", limits.room.memory_mb), whole("disk_mb", limits.room.disk_mb),
                 whole("processes", limits.room.processes)};
  limits.submission_bytes = whole("submission_mb", limits.submission_bytes >> 20) << 20;
  return limits;
}

std::optional<int> read_capability(const Yaml& settings, const std::string& card) {
  if (const auto given = settings.find("compute_capability")) {
    if (given->number() < 7.5 || given->number() >= 50)
      given->fail("write it as nvidia-smi does, such as 8.9, from 7.5 up");
    return static_cast<int>(std::lround(10 * given->number()));
  }
  const std::optional<CardModel> model = card.empty() ? std::nullopt : find_card_model(card);
  return model ? std::optional(model->capability) : std::nullopt;
}

SlurmRequest read_slurm_request(const Yaml& entry) {
  entry.allow_only({"partition", "gres", "options"});
  SlurmRequest request{entry.text("partition", ""), entry.text("gres", "")};
  for (const Yaml& option : entry.items("options")) request.options.push_back(option.text());
  return request;
}

void adjust(Exercise& exercise, const Yaml& entry, const fs::path& course_folder) {
  exercise.points = entry.number("points", exercise.points);
  exercise.speed_points = entry.number("speed_points", exercise.speed_points);
  if (const auto name = entry.find("workload")) exercise.workload = read_workload_name(*name, exercise);
  if (const auto file = entry.find("workload_file")) {
    if (!exercise.problem->from_cloud) file->fail(fmt::format("{} cannot be timed on a cloud", exercise.id));
    const auto found = datasets::locate_data_file(file->text(), course_folder);
    if (!found) file->fail(fmt::format("there is no file '{}', here or in `apod data list`", file->text()));
    exercise.workload_file = *found;
    exercise.workload = exercise.workload_file.filename().string();
  }
  if (exercise.speed_points > 0 && (exercise.workload.empty() || exercise.on_host)) {
    entry.fail(fmt::format("{} is not timed on the GPU, so it can have no speed points", exercise.id));
  }
}

void read_exercises(const Yaml& mapping, Course& course) {
  for (const auto& [key, entry] : mapping.entries()) {
    const std::string id = key.text();
    if (find_kit_exercise(id) == nullptr) key.fail(fmt::format("this kit has no exercise '{}'", id));
    entry.allow_only({"points", "speed_points", "workload", "workload_file", "skip"});
    for (Stage& stage : course.stages) {  // settings for a stage that is not released yet wait for it
      const auto found = std::ranges::find(stage.exercises, id, &Exercise::id);
      if (found == stage.exercises.end()) continue;
      adjust(*found, entry, fs::absolute(course.file).parent_path());
      if (const auto skip = entry.find("skip"); skip && skip->flag()) stage.exercises.erase(found);
    }
  }
}

// So that a new release changes no course's totals. To name an exercise under `exercises` is to ask for it.
void set_newer_aside(Course& course, double edition, const std::set<std::string>& named) {
  for (Stage& stage : course.stages) {
    const auto is_newer = [&](const Exercise& one) { return one.edition > edition && !named.contains(one.id); };
    std::ranges::copy_if(stage.exercises, std::back_inserter(course.newer), is_newer);
    std::erase_if(stage.exercises, is_newer);
  }
}

void read_edition(const Yaml& settings, Course& course) {
  std::set<std::string> named;
  if (const auto exercises = settings.find("exercises")) {
    for (const auto& [key, entry] : exercises->entries()) named.insert(key.text());
  }
  const double edition = settings.number("edition", 1);
  double latest = kLatestEdition;
  for (const Exercise& exercise : Course{.stages = kit_stages()}.select()) latest = std::max(latest, exercise.edition);
  if (edition < 1 || edition > latest || edition != std::floor(edition))
    settings.at("edition").fail(fmt::format("this kit has the editions 1 to {:g}", latest));
  set_newer_aside(course, edition, named);
}

// An assignment may name exercises of a stage that is not released yet.
std::vector<std::string> read_exercise_ids(const Yaml& list) {
  const Course whole_kit{.stages = kit_stages()};
  std::vector<std::string> ids;
  for (const Yaml& id : list.is_text() ? std::vector{list} : list.items()) {
    try {
      whole_kit.select({ids.emplace_back(id.text())});
    } catch (const InputError&) {
      id.fail(fmt::format("this kit has no stage or exercise '{}'", id.text()));
    }
  }
  return ids;
}

void read_assignments(const Yaml& settings, Course& course) {
  std::set<std::string> used_columns;
  for (const Yaml& entry : settings.items("assignments")) {
    Assignment assignment = read_assignment(entry, course.columns);
    if (const auto ids = entry.find("exercises")) assignment.exercises = read_exercise_ids(*ids);
    if (assignment.exercises.empty() && assignment.columns.empty())
      entry.fail("an assignment needs exercises or columns");
    for (const Assignment& other : course.assignments) {
      if (is_same_name(other.name, assignment.name))
        entry.fail(fmt::format("there is an assignment '{}' already", other.name));
    }
    for (const MarkColumn& column : assignment.columns) used_columns.insert(column.name);
    course.assignments.push_back(assignment);
  }
  if (course.assignments.empty()) return;
  if (course.exercises_weight)
    settings.at("exercises_weight").fail("with assignments, give each its own weight in place of this");
  for (const MarkColumn& column : course.columns) {
    if (!used_columns.contains(column.name))
      settings.at("columns").fail(
          fmt::format("no assignment has '{}' among its columns, so it would count nowhere", column.name));
  }
}

void drop_speed_points(Course& course) {
  for (Stage& stage : course.stages) {
    for (Exercise& exercise : stage.exercises) exercise.speed_points = 0;
  }
}

}  // namespace

std::vector<Exercise> Course::select(const std::vector<std::string>& ids) const {
  std::vector<Exercise> chosen;
  std::vector<std::string> known;
  std::vector<std::string> unmatched = ids;
  for (const Stage& stage : stages) {
    for (const Exercise& exercise : stage.exercises) {
      const auto names_it = [&](const std::string& id) { return names_exercise(id, stage, exercise); };
      if (ids.empty() || std::ranges::any_of(ids, names_it)) chosen.push_back(exercise);
      std::erase_if(unmatched, names_it);
      known.push_back(exercise.id);
    }
  }
  for (const Exercise& exercise : newer) {
    if (std::ranges::count(unmatched, exercise.id) == 0) continue;
    throw InputError(
        fmt::format("{0} is newer than this course. Its owner adds it in course.yaml, with `edition: {1:g}` "
                    "or `exercises: {{{0}: {{}}}}`, and `apod update` then brings its starter",
                    exercise.id, exercise.edition));
  }
  if (!unmatched.empty()) {
    throw InputError(
        fmt::format("this course has no stage or exercise '{}'. It has: {}", unmatched[0], joined(known, " ")));
  }
  return chosen;
}

Course load_course(fs::path file, Trust trust) {
  if (file.empty() && fs::exists(kit::share_folder() / "course.yaml")) file = kit::share_folder() / "course.yaml";
  Course course{.file = file, .stages = kit_stages()};
  if (file.empty()) {
    set_newer_aside(course, 1, {});
    return course;
  }

  const Yaml settings = Yaml::load(file);
  settings.require_format(kCourseFormat);
  settings.allow_only({"format", "name", "edition", "stages", "private_stages", "card", "compute_capability", "limits",
                       "exercises", "slurm", "exercises_weight", "columns", "assignments", "mark_speed"});
  for (const Yaml& folder : settings.items("private_stages")) {
    if (trust == Trust::kCode && std::getenv(remote::kOnErrand) == nullptr)
      load_plugins(fs::absolute(file).parent_path() / folder.text());
  }
  course.stages = kit_stages();
  course.name = settings.text("name", course.name);
  course.card = settings.text("card", "");
  if (const auto stages = settings.find("stages")) course.stages = read_stages(*stages);
  if (const auto limits = settings.find("limits")) course.limits = read_limits(*limits);
  course.limits.capability = read_capability(settings, course.card).value_or(course.limits.capability);
  if (const auto exercises = settings.find("exercises")) read_exercises(*exercises, course);
  read_edition(settings, course);
  if (const auto slurm = settings.find("slurm")) course.slurm = read_slurm_request(*slurm);
  if (const auto weight = settings.find("exercises_weight")) course.exercises_weight = weight->number();
  course.columns = read_columns(settings.items("columns"));
  if (const auto speed = settings.find("mark_speed"); speed && !speed->flag()) drop_speed_points(course);
  read_assignments(settings, course);
  return course;
}

Course load_course_or_whole_kit(const fs::path& file) {
  const Course course = load_course(file);
  return course.file.empty() ? Course{.stages = kit_stages()} : course;
}

}  // namespace apod
