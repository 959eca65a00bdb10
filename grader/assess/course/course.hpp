/// @file
/// An instructor's choices, from `course.yaml`.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "grader/assess/course/assignment.hpp"
#include "grader/assess/course/stage.hpp"
#include "grader/execute/cluster/slurm.hpp"
#include "grader/execute/limits.hpp"

namespace apod {

struct Course {
  std::filesystem::path file;  ///< Empty for the default: every stage, in its first edition.
  std::string name = "apod";
  std::string card;  ///< Speed is marked only on a card whose name holds this.
  Limits limits;
  std::vector<Stage> stages;
  std::vector<Exercise> newer;  ///< The exercises of its stages that only a later edition has.
  SlurmRequest slurm;
  std::optional<double>
      exercises_weight;  ///< What full marks in the exercises add to the total; by default, their sum.
  std::vector<MarkColumn> columns;
  std::vector<Assignment> assignments;

  /// The exercises that the ids name, in the course's order; all of them for no ids.
  /// An id is `02`, `02/nearest`, a stage's folder or an exercise's file. @throws InputError
  std::vector<Exercise> select(const std::vector<std::string>& ids = {}) const;
};

/// Whether a file may have code run. A workspace's may not, since it can be someone else's.
enum class Trust { kCode, kData };

/// Reads that file, and loads its private stages. With an empty path, reads the kit's own `course.yaml` or gives the
/// default. @throws InputError
Course load_course(std::filesystem::path file = {}, Trust trust = Trust::kCode);

/// As load_course(), but the default has the exercises of every edition. For work on the kit's own solutions.
Course load_course_or_whole_kit(const std::filesystem::path& file = {});

}  // namespace apod
