/// @file
/// Stages and their exercises, as each `stage.yaml` describes them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/problem/problem.hpp"
#include "grader/assess/course/yaml.hpp"

namespace apod {

/// A bound on one of the emulator's counts, or on the ratio of two.
struct TechniqueRule {
  std::string count;
  std::string per;         ///< Empty for no divisor.
  std::string grows_from;  ///< A smaller case. If given, the bound is on the figure as a multiple of that case's.
  std::string beyond;      ///< A smaller case. If given, its counts are first taken from the counted case's.
  std::optional<double> at_least;
  std::optional<double> at_most;
  std::string otherwise;  ///< What the student is told.
};

struct Exercise {
  std::string id;     ///< "02/nearest"
  std::string stage;  ///< "02_shared_memory_tiling"
  std::string name;
  const Problem* problem = nullptr;
  bool on_host = false;
  double edition = 1;  ///< A course of an earlier edition has this exercise only if it names it.
  double points = 0;
  double speed_points = 0;
  std::string workload;                 ///< Empty if it is never timed.
  std::filesystem::path workload_file;  ///< A real cloud that the course times instead.
  bool usual_workload = true;           ///< False once `--workload` has chosen another.
  double workload_share = 1;            ///< Under 1 to time a generated workload at a smaller size.
  std::string previous;                 ///< An exercise's id, a file of this stage, "reference", or empty.
  std::string technique_case;           ///< Empty to count on the largest small case.
  std::vector<TechniqueRule> technique;
  std::vector<std::string> hints;

  std::string file_name() const { return name + (on_host ? ".cpp" : ".cu"); }
  /// Its place in a workspace.
  std::filesystem::path file() const { return std::filesystem::path(stage) / file_name(); }
  /// A file of its stage, as kit_path() and kit_sources() take it.
  std::filesystem::path kit_file(const std::filesystem::path& within_stage) const {
    return (std::filesystem::path("stages") / stage / within_stage).lexically_normal();
  }
  std::filesystem::path starter() const { return kit_file("starter") / file_name(); }
  std::filesystem::path solution() const { return kit_file("solution") / file_name(); }
  std::filesystem::path tuned_solution() const { return kit_file("tuned/solution") / file_name(); }
};

/// An entry of the benchmark suite: a file timed on a workload, or with no file, a copy of the workload's bytes.
struct StageBenchmark {
  std::string name;
  Exercise exercise;  ///< Its `workload` is the one to time.
  std::filesystem::path file;
};

struct Stage {
  std::string number;  ///< "02"
  std::string folder;  ///< "02_shared_memory_tiling"
  std::string title;
  std::vector<Exercise> exercises;
  std::vector<StageBenchmark> benchmarks;
};

/// Reads one stage. @throws InputError
Stage load_stage(const std::filesystem::path& folder);

/// Every stage of the kit and every plug-in, in order, whatever a course chooses.
const std::vector<Stage>& kit_stages();

/// Changes with the exercise's stage.yaml, and with the code of the stage that holds its problem.
std::string judge_hash(const Exercise& exercise);

/// The kit's exercise with that id, or null.
const Exercise* find_kit_exercise(const std::string& id);

/// The text of `name`, if the exercise's problem has such a workload. @throws InputError
std::string read_workload_name(const Yaml& name, const Exercise& exercise);

}  // namespace apod
