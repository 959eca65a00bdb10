#include "grader/cli/selection.hpp"

#include <fmt/core.h>

#include "common/base/error.hpp"
#include "common/cuda/card.hpp"
#include "grader/execute/modules/confinement.hpp"

namespace apod {
namespace {

// A workspace may be someone else's, so its own course can only narrow the room that the kit's gives.
std::optional<Sandbox> sandbox_for_workspace(SandboxLimits room, bool course_was_named) {
  const SandboxLimits most = course_was_named ? room : load_course().limits.room;
  for (const auto limit : {&SandboxLimits::memory_mb, &SandboxLimits::disk_mb, &SandboxLimits::processes})
    room.*limit = std::min(room.*limit, most.*limit);
  const Sandbox sandbox = make_sandbox(room, {});
  return sandbox.isolation == Isolation::kNone ? std::nullopt : std::optional(sandbox);
}

}  // namespace

Option course_option(std::filesystem::path& file) { return {"--course", &file, "The course.yaml to follow"}; }
Option dir_option(std::filesystem::path& folder) {
  return {"--dir", &folder, "The workspace; by default, the one you are in"};
}
Option json_option(bool& json) { return {"--json", &json, "Print one JSON object"}; }
Option seed_option(std::optional<std::uint64_t>& seed) {
  return {"--seed", &seed, "Draw the same inputs as an earlier run"};
}

std::vector<Entry> solution_entries(const std::vector<Exercise>& exercises) {
  std::vector<Entry> entries;
  for (const Exercise& exercise : exercises) {
    entries.push_back({exercise, kit_sources(exercise.solution())});
    if (!entries.back().sources) throw InputError(fmt::format("this kit holds no solution of {}", exercise.id));
  }
  return entries;
}

std::vector<Option> Selection::options() {
  std::vector<Option> all = {{"ID", &ids_, "Stages or exercises, such as 02 or 02/nearest; by default, all"},
                             dir_option(folder_),
                             {"--solutions", &solutions_, "Take the kit's teaching solutions instead of a workspace"},
                             course_option(course_file_),
                             backend_option(backend_),
                             seed_option(seed_),
                             json_option(json_)};
  for (const Option& option : slurm_.options()) all.push_back(option);
  all.insert(all.end(), {remote_.host_option(), remote_.local_option()});
  return all;
}

void Selection::open(bool watches) {
  if (solutions_ && !folder_.empty()) throw InputError("give --dir or --solutions, not both");
  if (!solutions_) workspace_ = Workspace::open(folder_);
  const Course& course = course_ =
      workspace_ ? workspace_->course(course_file_) : load_course_or_whole_kit(course_file_);
  exercises_ = course.select(ids_);
  if (workspace_) remote_.follow(*workspace_);
  if (is_remote() && watches) return;
  if (is_remote()) std::exit(static_cast<int>(remote_.run(workspace_, course)));
  slurm_.move_to_node(course.slurm);
  constexpr std::uint64_t kEasyToType = 100000;
  judging_ = {.seed = seed_.value_or(secret_seed() % kEasyToType), .gpu = wants_gpu(backend_), .limits = course.limits};
  if (workspace_) judging_.limits.sandbox = sandbox_for_workspace(course.limits.room, !course_file_.empty());
}

void Selection::run_remotely(const std::vector<Entry>& entries) const {
  std::vector<std::string> ids;
  for (const Entry& entry : entries) ids.push_back(entry.exercise.id);
  try {
    remote_.run(workspace_, course_, ids);
  } catch (const InputError& error) {  // the next save tries again
    notice(error.what());
  }
}

std::vector<Entry> Selection::entries() const {
  if (!workspace_) return solution_entries(exercises_);
  std::vector<Entry> entries;
  for (const Exercise& exercise : exercises_) entries.push_back(workspace_->entry(exercise));
  return entries;
}

}  // namespace apod
