#include "grader/teach/handout/kit_files.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/text.hpp"
#include "grader/execute/plugins/plugins.hpp"
#include "grader/teach/code/likeness.hpp"

namespace apod {
namespace fs = std::filesystem;
namespace {

// In these patterns a * stands for no slash.
using Patterns = std::initializer_list<const char*>;
using Wanted = std::function<bool(const fs::path& name)>;

constexpr const char* kCodeFolders[] = {"common",         "datasets",    "grader",
                                        "stages/library", "stages/apps", "scripts/cmake"};
const Patterns kCodeNames = {"*.cpp", "*.hpp", "*.cu", "*.cuh",   "*.h",
                             "*.inc", "*.inl", "*.in", "*.cmake", "CMakeLists.txt"};
const Patterns kPictureNames = {"*.svg", "*.png", "*.jpg", "*.jpeg", "*.gif"};

// All that is neither C++ nor a page of the manual. Any other CUDA file could be somebody's answer.
const Patterns kOtherFiles = {"CMakeLists.txt",
                              "CMakePresets.json",
                              "LICENSE",
                              ".clang-format",
                              ".gitignore",
                              "common/cuda/device_context.cu",
                              "common/cuda/limits.cu",
                              "common/cuda/timer.cu",
                              "grader/execute/runner/devices/gpu.cu",
                              "grader/measure/calibrate/*.cu",
                              "grader/measure/calibrate/bench.cuh",
                              "stages/CMakeLists.txt",
                              "datasets/catalogue/files.tsv",
                              "datasets/catalogue/sets.tsv",
                              "datasets/classifier/README.md",
                              "datasets/classifier/modelnet10.safetensors",
                              "docs/Doxyfile",
                              "docs/estimates/timings.tsv",
                              "docs/example_report/README.md",
                              "docs/example_report/runs/*.json",
                              "docs/example_report/report/report.*",
                              "docs/example_report/report/slides.*",
                              "docs/example_report/report/style.css",
                              "docs/example_report/report/plots/*.svg",
                              "grader/execute/cards/files/*.json",
                              "grader/execute/sandbox/bwrap.apparmor",
                              "grader/teach/classroom/outputs/overview.css",
                              "grader/teach/debug/stop.py",
                              "grader/teach/show/show.css",
                              "grader/teach/handout/templates/README.md",
                              "grader/teach/handout/templates/notebook.py",
                              "grader/teach/handout/templates/run_autograder",
                              "grader/teach/handout/templates/setup.sh",
                              "grader/teach/new_stage/stage_template/README.md",
                              "grader/teach/new_stage/stage_template/stage.yaml",
                              "report_template/report.md",
                              "report_template/slides.md",
                              "report_template/style.css",
                              "scripts/apod",
                              "scripts/pack",
                              "scripts/setup",
                              "scripts/packages.tsv",
                              "scripts/shell/*.sh",
                              "scripts/dgcnn/*.py",
                              "scripts/baselines/*.py"};

bool fits_any(const fs::path& name, Patterns patterns) {
  return std::ranges::any_of(
      patterns, [&](const char* pattern) { return fnmatch(pattern, name.c_str(), FNM_PATHNAME | FNM_PERIOD) == 0; });
}

bool is_code(const fs::path& name) {
  const bool is_standard_header = name.string().starts_with("grader/emulator/include/") && !name.has_extension();
  return is_standard_header || fits_any(name.filename(), kCodeNames);
}

bool is_kit_code(const fs::path& name) { return is_code(name) && name.extension() != ".cu"; }

// Solutions, tests, benchmarks and tuned code hold kernels. A workspace or a graded class has `.apod`. The kit builds
// nothing of a second-level folder that has no CMakeLists.txt.
bool stays_behind(const fs::path& folder, const fs::path& name) {
  const bool is_stray =
      (name.parent_path() == "grader" || name.parent_path() == "common" || name.parent_path() == "datasets") &&
      !fs::exists(folder / "CMakeLists.txt");
  return is_stray || fs::is_symlink(folder) || fs::exists(folder / ".apod") ||
         fits_any(name.filename(),
                  {"solution", "tests", "benchmarks", "tuned", "python", "build", "judged_sources", ".*"});
}

void take_folder(HandoutFiles& files, const fs::path& from, const fs::path& name, const Wanted& is_wanted) {
  std::error_code absent;
  for (const fs::path& entry : fs::directory_iterator(from, absent)) {
    const fs::path place = name / entry.filename();
    if (!fs::is_directory(entry)) {
      if (is_wanted(place)) take_file(files, entry, place);
    } else if (!stays_behind(entry, place)) {
      take_folder(files, entry, place, is_wanted);
    }
  }
}

// A private stage lies outside the checkout.
fs::path stage_source(const fs::path& checkout, const Stage& stage) {
  const fs::path inside = checkout / "stages" / stage.folder;
  return fs::exists(inside) ? inside : kit_path(fs::path("stages") / stage.folder);
}

void take_teaching(HandoutFiles& files, const fs::path& from, const fs::path& to, const Stage& stage) {
  for (const char* name : {"README.md", "stage.yaml"}) take_file(files, from / name, to / name);
  const std::string lesson = fs::exists(from / "README.md") ? read_file(from / "README.md") : "";
  take_folder(files, from / "figures", to / "figures", [&](const fs::path& name) {
    return (fits_any(name.filename(), kPictureNames)) && lesson.find(name.filename()) != std::string::npos;
  });
  take_folder(files, from / "starter", to / "starter", [&](const fs::path& name) {
    const bool is_starter = name.parent_path() == to / "starter" &&
                            std::ranges::count(stage.exercises, name.filename().string(), &Exercise::file_name) > 0;
    return is_starter || fits_any(name.filename(), {"*.cuh", "*.hpp", "*.h", "*.inc", "*.inl"});
  });
}

// The manual is what the README leads to, page by page.
void take_manual(HandoutFiles& files, const fs::path& checkout) {
  std::string linking = fs::exists(checkout / "README.md") ? read_file(checkout / "README.md") : "";
  for (std::size_t before = 0; before != files.size();) {
    before = files.size();
    take_folder(files, checkout / "docs", "docs", [&](const fs::path& name) {
      const bool is_page = name.extension() == ".md";
      if (files.contains(name) || !(is_page || fits_any(name.filename(), kPictureNames))) return false;
      const auto is_linked_as = [&](const fs::path& link) {
        return linking.find("](" + link.string()) != std::string::npos;
      };
      if (!is_linked_as(name) && !is_linked_as(name.lexically_relative("docs"))) return false;
      if (is_page) linking += read_file(checkout / name);
      return true;
    });
  }
}

// Whatever names it gives to things.
bool holds_all_of(const std::string& code, const std::string& answer) {
  LikenessIndex index;
  index.add(token_runs(code, Renaming::kIsIgnored));
  return index.percent_held(token_runs(answer, Renaming::kIsIgnored))[0] == 100;
}

}  // namespace

void take_file(HandoutFiles& files, const fs::path& from, const std::string& name) {
  if (!fs::is_regular_file(from)) return;
  const bool runs = (fs::status(from).permissions() & fs::perms::owner_exec) != fs::perms::none;
  files[name] = {name, read_file(from), runs ? 0100755U : 0100644U};
}

HandoutFiles take_kit_files(const fs::path& checkout, const std::vector<Exercise>& exercises) {
  HandoutFiles files;
  for (const char* folder : kCodeFolders) take_folder(files, checkout / folder, folder, is_kit_code);
  for (const fs::path pattern : kOtherFiles) {
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(checkout / pattern.parent_path(), absent)) {
      const fs::path name = pattern.parent_path() / file.filename();
      if (fits_any(name, {pattern.c_str()})) take_file(files, file, name);
    }
  }
  // A stage may use the problems of any earlier one, so those come along even if the course skips their stage.
  for (const Stage& stage : kit_stages()) {
    if (stage.folder > exercises.back().stage) break;
    const fs::path from = stage_source(checkout, stage);
    const fs::path to = fs::path("stages") / stage.folder;
    for (const char* part : {"problems", "library", "applications"})
      take_folder(files, from / part, to / part, is_kit_code);
    if (std::ranges::count(exercises, stage.folder, &Exercise::stage) > 0) take_teaching(files, from, to, stage);
  }
  take_manual(files, checkout);
  return files;
}

void refuse_copied_answers(const HandoutFiles& files, const fs::path& checkout) {
  constexpr int kCopiedPercent = 90;
  std::vector<const ZipEntry*> texts;
  LikenessIndex index;
  for (const auto& [name, file] : files) {
    if (!is_code(name) && !name.ends_with(".md")) continue;
    texts.push_back(&file);
    index.add(token_runs(file.content, Renaming::kCounts));
  }
  HandoutFiles answers;
  for (const Stage& stage : kit_stages()) {
    for (const char* part : {"solution", "tuned"})
      take_folder(answers, stage_source(checkout, stage) / part, fs::path(stage.folder) / part, is_code);
  }
  for (const auto& [name, answer] : answers) {
    const std::vector<int> percents = index.percent_held(token_runs(answer.content, Renaming::kCounts));
    const fs::path starter = "stages" / *fs::path(name).begin() / "starter" / fs::path(name).filename();
    const bool is_exercise = name.ends_with(".cu") || name.ends_with(".cpp");
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const bool is_its_starter = texts[i]->path == starter;  // which may give most of the answer, or a whole header
      if (is_its_starter ? !is_exercise || !holds_all_of(texts[i]->content, answer.content)
                         : percents[i] < kCopiedPercent)
        continue;
      throw InputError(fmt::format("{} is a copy of {}, which students must not get", texts[i]->path, name));
    }
  }
}

}  // namespace apod
