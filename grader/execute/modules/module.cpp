#include "grader/execute/modules/module.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <set>

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "common/base/process.hpp"
#include "common/base/sha256.hpp"
#include "common/base/text.hpp"
#include "common/cuda/card.hpp"
#include "grader/emulator/compiler.hpp"
#include "grader/execute/kit.hpp"
#include "grader/execute/modules/confinement.hpp"
#include "grader/execute/modules/failure.hpp"
#include "grader/execute/modules/nvcc_halves.hpp"
#include "grader/execute/modules/recipe.hpp"
#include "grader/execute/words.hpp"

namespace apod {
namespace fs = std::filesystem;

namespace {

constexpr auto kKeepUnused = std::chrono::days(14);
constexpr std::size_t kCompilerLinesShown = 24;

// Of every header that the kit shows to a module.
std::string hash_kit_headers() {
  std::set<std::string> hashes;
  for (const char* folder : {"include", "emulator"}) {
    for (const auto& entry : fs::recursive_directory_iterator(kit::share_folder() / folder)) {
      if (entry.is_regular_file() && entry.path().extension() != ".gch") hashes.insert(sha256_of_file(entry.path()));
    }
  }
  return sha256(joined({hashes.begin(), hashes.end()}, ""));
}

// Outside a sandbox, the same sources can include more.
std::string cache_key(const Recipe& recipe, const Limits& limits) {
  static const std::string kit_headers = hash_kit_headers();
  std::string all = kit_headers + Sources{.files = recipe.files}.hash();
  if (limits.sandbox) all += name_of(limits.sandbox->isolation);
  for (const auto& command : recipe.commands) {
    all += fmt::format("{} {}", joined(command, "\n"), fs::last_write_time(command[0]).time_since_epoch().count());
  }
  return sha256(all);
}

// The cache, cleared of what has lain unused. It holds people's compiled answers, so only its owner may enter.
fs::path open_module_cache() {
  fs::path folder = cache_folder() / "modules";
  std::error_code ignored;  // another apod may be doing the same
  fs::create_directories(folder, ignored);
  fs::permissions(folder, fs::perms::owner_all, ignored);
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.last_write_time(ignored) < fs::file_time_type::clock::now() - kKeepUnused) fs::remove(entry, ignored);
  }
  return folder;
}

// The compiler's words, without its mentions of the unit that wraps the student's file.
std::string compiler_complaint(const ProcessResult& result) {
  const std::string output = printable(result.err + result.out);
  std::vector<std::string> shown;
  for (const std::string_view line : lines_of(output)) {
    if (line.empty() || line.find("apod_module") != std::string_view::npos) continue;
    if (shown.size() == kCompilerLinesShown) break;
    shown.emplace_back(line.substr(0, 300));
  }
  return printable(shown.empty() ? output.substr(0, 1000) : joined(shown, "\n"));
}

// Returns its messages.
std::string run_compiler(const std::vector<std::string>& command, const Recipe& recipe, const fs::path& folder,
                         const Limits& limits) {
  const ProcessSpec spec{
      .arguments = command, .folder = folder, .environment = {"LC_ALL=C", "TMPDIR=" + folder.string()}};
  const ProcessResult result =
      run_process(confine_compiler(spec, recipe.readable, limits), Seconds(under_load(limits.compile_seconds)));
  if (result.succeeded()) return result.err;
  throw_if_stopped_by_sandbox(result, limits, "the compiler");
  if (result.timed_out) {
    throw Failure(verdict::kCompileError, fmt::format("the compiler was stopped after {} s", limits.compile_seconds));
  }
  constexpr std::uintmax_t kRoomToCompile = 16 << 20;
  if ((result.signal != 0 && !result.flooded) || fs::space(folder).available < kRoomToCompile) {
    throw MachineError("the compiler was killed, or the disk is full");
  }
  if (const auto missing = recipe.target == Target::kEmulator ? emulator::find_missing(result.err) : std::nullopt) {
    throw Failure(verdict::kNeedsGpu, printable(missing->message()));
  }
  throw Failure(verdict::kCompileError, compiler_complaint(result));
}

// A student waits for each estimate, and with CUB or Thrust most of that wait is nvcc's. False if it must run whole.
bool compile_in_halves(const Recipe& recipe, const fs::path& folder, const Limits& limits) {
  if (recipe.target != Target::kInterpreter) return false;
  const std::string dry_run = run_compiler(recipe.commands.at(0) + Words{"--dryrun"}, recipe, folder, limits);
  const std::optional<NvccHalves> halves = split_nvcc_steps(dry_run, fs::path(kModuleName).stem());
  if (!halves) return false;
  for (const auto& [name, text] : halves->files) write_file(folder / name, text);
  run_compiler({"/bin/sh", "-c", halves->script}, recipe, folder, limits);
  return true;
}

// Returns its place in the cache.
fs::path follow_recipe(const Recipe& recipe, const Limits& limits, bool for_sandbox) {
  static const fs::path cache = open_module_cache();
  fs::path file = cache / (cache_key(recipe, limits) + ".so");
  std::error_code absent;
  fs::last_write_time(file, fs::file_time_type::clock::now(), absent);
  const auto by_product = [&](const fs::path& extension) { return Module{file}.by_product(extension); };
  for (const char* extension : recipe.by_products) {
    if (!absent) fs::last_write_time(by_product(extension), fs::file_time_type::clock::now(), absent);
  }
  if (!absent) return file;

  try {
    const TemporaryFolder folder;
    for (const auto& [name, text] : recipe.files) write_file(folder / name, text);
    std::string messages;
    if (!compile_in_halves(recipe, folder.path(), limits)) {
      for (const auto& command : recipe.commands) messages += run_compiler(command, recipe, folder.path(), limits);
    }
    for (const fs::path& made : fs::directory_iterator(folder.path())) {
      if (std::ranges::count(recipe.by_products, made.extension()) > 0)
        write_file(by_product(made.extension()), read_file(made));
    }
    write_file(file, recipe.target == Target::kGpu && !find_card().card ? messages : read_file(folder / kModuleName));
    if (for_sandbox && getuid() == 0) fs::permissions(file, fs::perms::others_read, fs::perm_options::add);
  } catch (const InputError& error) {
    throw MachineError(error.what());  // the grader's own folders, not anything that the user gave
  }
  return file;
}

}  // namespace

double under_load(double seconds) {
  constexpr double kMostStretch = 6;
  double load = 0;
  getloadavg(&load, 1);
  return seconds * std::clamp(load / core_count(), 1.0, kMostStretch);
}

Module build_module(const Problem& problem, const Sources& sources, Target target, const Limits& limits) {
  const Recipe recipe = make_recipe(problem, sources, target, limits.capability);
  Limits compiling = limits;
  if (sources.calls_tuned_code) compiling.sandbox.reset();  // the kit's own, which needs what a sandbox hides
  try {
    return {follow_recipe(recipe, compiling, limits.sandbox.has_value()), target, sources.calls_tuned_code};
  } catch (const Failure&) {
    prove_compiler(target, compiling);
    throw;
  }
}

void prove_compiler(Target target, const Limits& limits, Proof proof) {
  Recipe recipe = make_known_good_recipe(target, limits.capability);
  if (proof == Proof::kAfresh) recipe.files["unused"] = std::to_string(std::random_device()());
  try {
    const fs::path file = follow_recipe(recipe, {.sandbox = limits.sandbox}, false);
    if (proof == Proof::kAfresh) fs::remove(file);
  } catch (const Failure& failure) {
    throw MachineError(fmt::format("{} refuses code that is known to be right{}:\n{}",
                                   fs::path(recipe.commands.at(0).at(0)).filename().string(),
                                   limits.sandbox ? ", inside the sandbox" : "", failure.what()));
  }
}

}  // namespace apod
