#include "grader/assess/course/stage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "common/base/error.hpp"
#include "common/base/sha256.hpp"
#include "common/base/text.hpp"
#include "grader/execute/kit.hpp"
#include "grader/execute/plugins/plugins.hpp"

namespace apod {
namespace fs = std::filesystem;

namespace {

constexpr int kStageFormat = 1;

std::string read_small_case(const Yaml& name, const Exercise& exercise) {
  const auto is_it = [&](const Case& known) { return known.name == name.text() && !known.large; };
  if (std::ranges::none_of(exercise.problem->cases, is_it)) name.fail("the problem has no such small case");
  return name.text();
}

TechniqueRule read_rule(const Yaml& entry, const Exercise& exercise) {
  entry.allow_only({"count", "per", "grows_from", "beyond", "at_least", "at_most", "otherwise"});
  TechniqueRule rule{.count = entry.at("count").text(), .per = entry.text("per", "")};
  rule.otherwise = entry.at("otherwise").text();
  if (const auto name = entry.find("grows_from")) rule.grows_from = read_small_case(*name, exercise);
  if (const auto name = entry.find("beyond")) rule.beyond = read_small_case(*name, exercise);
  if (!rule.grows_from.empty() && !rule.beyond.empty()) entry.fail("a rule takes grows_from or beyond, not both");
  if (const auto bound = entry.find("at_least")) rule.at_least = bound->number();
  if (const auto bound = entry.find("at_most")) rule.at_most = bound->number();
  if (!rule.at_least && !rule.at_most) entry.fail("a rule needs at_least or at_most");
  return rule;
}

void read_technique(const Yaml& entry, Exercise& exercise) {
  entry.allow_only({"case", "rules"});
  exercise.technique_case = read_small_case(entry.at("case"), exercise);
  for (const Yaml& rule : entry.items("rules")) exercise.technique.push_back(read_rule(rule, exercise));
}

Exercise read_exercise(const Yaml& entry, const Stage& stage) {
  entry.allow_only({"name", "problem", "edition", "language", "points", "workload", "speed_points", "previous",
                    "technique", "hints"});
  Exercise exercise{.stage = stage.folder, .name = entry.at("name").text()};
  exercise.id = stage.number + "/" + exercise.name;
  const std::string problem = entry.text("problem", exercise.name);
  exercise.problem = find_problem(problem);
  if (exercise.problem == nullptr) entry.fail(fmt::format("no stage has a problem named '{}'", problem));
  const std::string language = entry.text("language", "cuda");
  if (language != "cuda" && language != "cpp") entry.at("language").fail("the language is cuda or cpp");
  exercise.on_host = language == "cpp";
  exercise.edition = entry.number("edition", exercise.edition);
  exercise.points = entry.at("points").number();
  exercise.speed_points = entry.number("speed_points", 0);
  if (exercise.speed_points > 0 || entry.find("workload")) {
    exercise.workload = read_workload_name(entry.at("workload"), exercise);
  }
  exercise.previous = entry.text("previous", "");
  if (const auto technique = entry.find("technique")) read_technique(*technique, exercise);
  for (const Yaml& hint : entry.items("hints")) exercise.hints.push_back(hint.text());
  return exercise;
}

Exercise timed_exercise(const Stage& stage, const Yaml& name, const Yaml& workload) {
  const auto found = std::ranges::find(stage.exercises, name.text(), &Exercise::name);
  if (found == stage.exercises.end()) name.fail("this stage has no such exercise");
  Exercise exercise = *found;
  exercise.workload = read_workload_name(workload, exercise);
  return exercise;
}

void read_benchmarks(const Yaml& manifest, Stage& stage) {
  for (const Yaml& entry : manifest.items("benchmarks")) {
    entry.allow_only({"name", "exercise", "file", "workloads"});
    for (const Yaml& workload : entry.items("workloads")) {
      const Exercise exercise = timed_exercise(stage, entry.at("exercise"), workload);
      stage.benchmarks.push_back(
          {entry.at("name").text() + "/" + exercise.workload, exercise, exercise.kit_file(entry.at("file").text())});
    }
  }
  for (const Yaml& entry : manifest.items("copy_limits")) {
    entry.allow_only({"name", "exercise", "workload"});
    stage.benchmarks.push_back({"limit/copy/" + entry.at("name").text(),
                                timed_exercise(stage, entry.at("exercise"), entry.at("workload")),
                                {}});
  }
}

std::vector<Stage> load_kit_stages() {
  const fs::path folder = kit::share_folder() / "stages";
  if (!fs::is_directory(folder)) throw MachineError(fmt::format("the kit's stages are not at {}", folder.string()));
  std::map<fs::path, fs::path> by_name;
  for (const fs::path& entry : fs::directory_iterator(folder)) by_name[entry.filename()] = entry;
  for (const Plugin& plugin : plugins()) by_name[plugin.folder.filename()] = plugin.folder;
  std::vector<Stage> stages;
  for (const auto& [name, stage] : by_name) {
    if (fs::exists(stage / "stage.yaml")) stages.push_back(load_stage(stage));
  }
  return stages;
}

}  // namespace

std::string read_workload_name(const Yaml& name, const Exercise& exercise) {
  std::vector<std::string> known;
  for (const Workload& workload : exercise.problem->workloads) {
    if (workload.name == name.text()) return workload.name;
    known.push_back(workload.name);
  }
  name.fail(fmt::format("{} has no workload '{}'; it has: {}", exercise.id, name.text(), joined(known, ", ")));
}

Stage load_stage(const fs::path& folder) {
  const Yaml manifest = Yaml::load(folder / "stage.yaml");
  manifest.require_format(kStageFormat);
  manifest.allow_only({"format", "title", "exercises", "benchmarks", "copy_limits"});
  const std::string name = folder.filename().string();
  Stage stage{.number = name.substr(0, name.find('_')), .folder = name, .title = manifest.at("title").text()};
  for (const Yaml& entry : manifest.items("exercises")) stage.exercises.push_back(read_exercise(entry, stage));
  read_benchmarks(manifest, stage);
  return stage;
}

const std::vector<Stage>& kit_stages() {
  static std::mutex reading;
  static std::map<std::size_t, std::vector<Stage>> by_plugin_count;
  const std::scoped_lock lock(reading);
  std::vector<Stage>& stages = by_plugin_count[plugins().size()];
  if (stages.empty()) stages = load_kit_stages();
  return stages;
}

std::string judge_hash(const Exercise& exercise) {
  const fs::path problem = fs::path("problems") / exercise.problem->name;
  std::vector<fs::path> stages(fs::directory_iterator(kit::share_folder() / "stages"), {});
  for (const Plugin& plugin : plugins()) stages.push_back(plugin.folder);
  std::set<std::string> hashes = {sha256_of_file(kit_path(exercise.kit_file("stage.yaml")))};
  for (const fs::path& stage : stages) {
    if (!fs::exists(stage / problem)) continue;
    for (const char* part : {"problems", "library"}) {
      std::error_code absent;
      for (const fs::directory_entry& file : fs::recursive_directory_iterator(stage / part, absent)) {
        if (file.is_regular_file()) hashes.insert(sha256_of_file(file));
      }
    }
  }
  return sha256(joined({hashes.begin(), hashes.end()}, ""));
}

const Exercise* find_kit_exercise(const std::string& id) {
  for (const Stage& stage : kit_stages()) {
    const auto found = std::ranges::find(stage.exercises, id, &Exercise::id);
    if (found != stage.exercises.end()) return &*found;
  }
  return nullptr;
}

}  // namespace apod
