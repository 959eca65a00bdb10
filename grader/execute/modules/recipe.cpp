#include "grader/execute/modules/recipe.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/base/process.hpp"
#include "common/cuda/card.hpp"
#include "grader/emulator/compiler.hpp"
#include "grader/execute/kit.hpp"
#include "grader/execute/modules/failure.hpp"
#include "grader/execute/plugins/plugins.hpp"
#include "grader/execute/words.hpp"

namespace apod {
namespace {

using kit::required;

// The latest architecture that nvcc knows, up to that of the card.
int nearest_architecture(int capability) {
  static const std::string known =
      run_process({.arguments = {required(kit::cuda_compiler(), "nvcc"), "--list-gpu-code"}}, Seconds(120)).out;
  constexpr int kOldest = 75;
  for (int nearest = capability; nearest >= kOldest; --nearest) {
    if (known.find(fmt::format("sm_{}\n", nearest)) != std::string::npos) return nearest;
  }
  return capability;  // nvcc then says what is wrong
}

Words include_flags() { return {"-Ikit", "-I" + (kit::share_folder() / "include").string(), "-I."}; }

// The plug-ins' libraries of one kind. A module names them by their whole paths.
Words plugin_libraries(std::filesystem::path Plugin::* kind) {
  Words files;
  for (const Plugin& plugin : plugins()) {
    if (!(plugin.*kind).empty()) files.push_back((plugin.*kind).string());
  }
  return files;
}

std::vector<Words> host_commands(const std::string& unit) {
  const std::string lent = kit::libexec_folder().string();
  return {Words{required(kit::host_compiler(), "g++"), "-std=c++20", "-O2", "-g1", "-fPIC", "-fvisibility=hidden",
                "-Werror=return-type", "-fmax-errors=5", "-shared", unit, "-o", kModuleName, "-L" + lent,
                "-lapod_lent"} +
          plugin_libraries(&Plugin::lent) + include_flags()};
}

std::vector<Words> emulator_commands(const std::string& unit, const emulator::Libraries& libraries) {
  const std::string compiler = required(kit::host_compiler(), "g++");
  return {Words{compiler} + emulator::compile_flags(kit::share_folder(), libraries) + include_flags() +
              Words{"-fvisibility=hidden", "-fmax-errors=5", "-c", unit, "-o", "apod_module.o"},
          Words{compiler, "-shared", "apod_module.o", "-o", kModuleName} + emulator::link_flags()};
}

// The module takes the runner's CUDA runtime, so that both see the same errors.
Words nvcc_command(const std::string& unit, int architecture, bool as_ptx) {
  return Words{required(kit::cuda_compiler(), "nvcc"),
               "-ccbin",
               required(kit::nvcc_host_compiler(), "g++"),
               "-std=c++20",
               "-O2",
               "-lineinfo",
               "--extended-lambda",
               "--expt-relaxed-constexpr",
               fmt::format("-gencode=arch=compute_{0},code={1}_{0}", architecture, as_ptx ? "compute" : "sm"),
               "-Xcompiler=-fPIC,-fvisibility=hidden",
               "-cudart=none",
               "--no-device-link",
               "-shared",
               unit,
               "-o",
               kModuleName} +
         include_flags();
}

// CUB and Thrust bring in a profiler's marks, every narrow kind of float and all that cooperative groups can use,
// which is a third of nvcc's time on them.
Words lean_library_flags(const Sources& sources) {
  Words flags{"-DCCCL_DISABLE_NVTX", "-Xcompiler=--param=ggc-min-heapsize=1000000"};
  const auto unless_named = [&](const char* macro, std::initializer_list<const char*> words) {
    for (const auto& [name, text] : sources.files) {
      if (std::ranges::any_of(words, [&text](const char* word) { return text.find(word) != std::string::npos; }))
        return false;
    }
    flags.push_back(fmt::format("-D{}", macro));
    return true;
  };
  unless_named("_CG_LIMIT_INCLUDED_DEPENDENCIES", {"cooperative_groups", "cuda::atomic", "cuda::std", "chrono"});
  // Each kind rests on those after it.
  if (unless_named("CCCL_DISABLE_NVFP8_SUPPORT", {"_fp8", "_fp6", "_fp4"}) &&
      unless_named("CCCL_DISABLE_BF16_SUPPORT", {"bfloat", "bf16"})) {
    unless_named("CCCL_DISABLE_FP16_SUPPORT", {"fp16", "half", "halves", "mma"});
  }
  return flags;
}

std::vector<Words> gpu_commands(const std::string& unit, bool calls_tuned_code, int course_capability) {
  const int capability = find_card().card ? find_card().card->capability : course_capability;
  const char* const older = std::getenv("APOD_COMPILE_FOR");  // to try an older card's code on this one
  const int architecture = nearest_architecture(older != nullptr ? std::stoi(older) : capability);
  const bool as_ptx = find_card().card && architecture != capability;  // which the driver compiles for a later card
  Words command = nvcc_command(unit, architecture, as_ptx);
  if (!find_card().card) {  // nothing can load it, and the device's pass alone gives nvcc its say
    *std::ranges::find(command, "-shared") = "-cubin";
    command.emplace_back("-Xptxas=-v");
  } else if (calls_tuned_code) {
    const std::string folder = (kit::libexec_folder() / "tuned").string();
    command = command + plugin_libraries(&Plugin::tuned) +
              Words{"-L" + folder, "-Xlinker=--no-as-needed", "-lapod_tuned", "-Xlinker=-rpath=" + folder};
  }
  return {command};
}

// Headers that must be among the recipe's files, where they are found first: the plug-ins' contracts, which a sandbox
// hides, and for the emulator the kit's `.cuh` headers, whose kernels need translating.
std::map<std::string, std::string> headers_to_copy(Target target) {
  std::map<std::string, std::string> headers;
  for (const Plugin& plugin : plugins()) headers.insert(plugin.contracts.begin(), plugin.contracts.end());
  if (target != Target::kEmulator) return headers;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(kit::share_folder() / "include/apod")) {
    if (file.extension() == ".cuh") headers["apod/" + file.filename().string()] = read_file(file);
  }
  return headers;
}

void add_those_named(const std::map<std::string, std::string>& headers, std::map<std::string, std::string>& files) {
  for (const auto& [name, text] : headers) {
    const auto names_it = [&name](const auto& file) { return file.second.find(name) != std::string::npos; };
    if (files.contains("kit/" + name) || std::ranges::none_of(files, names_it)) continue;
    files["kit/" + name] = text;
    return add_those_named(headers, files);  // it may include another
  }
}

// Returns the libraries that the files include.
emulator::Libraries translate_for_emulator(std::map<std::string, std::string>& files) {
  std::vector<emulator::Include> includes;
  emulator::Names linked;
  for (const auto& [name, text] : files) {
    std::ranges::copy(emulator::includes_of(text), std::back_inserter(includes));
    linked.merge(emulator::linked_variables(text));
  }
  for (auto& [name, text] : files) text = emulator::translate(text, name, linked);
  try {
    return emulator::prepare_libraries(includes, required(kit::host_compiler(), "g++"), kit::share_folder());
  } catch (const emulator::UnknownLibraries& obstacle) {
    throw Failure(verdict::kNeedsGpu, obstacle.what());
  }
}

Recipe recipe_for(const std::string& unit_text, const Sources& sources, Target target, int capability) {
  Recipe recipe{.target = target, .files = sources.files};
  const std::string unit = target >= Target::kGpu ? "apod_module.cu" : "apod_module.cpp";
  recipe.files[unit] = unit_text;
  add_those_named(headers_to_copy(target), recipe.files);
  if (target == Target::kInterpreter) {
    if (sources.calls_tuned_code) throw Failure(verdict::kNeedsGpu, "the tuned library");
    recipe.commands = {nvcc_command(unit, nearest_architecture(capability), false) + Words{"--keep"} +
                       lean_library_flags(sources)};
    recipe.by_products = {".ptx", ".cubin"};
    return recipe;
  }
  emulator::Libraries libraries;
  if (target == Target::kEmulator) {
    if (sources.calls_tuned_code) throw Failure(verdict::kNeedsGpu, "the tuned library is built for the GPU alone");
    libraries = translate_for_emulator(recipe.files);
    if (!libraries.folder.empty()) recipe.readable.push_back(libraries.folder);
  }
  recipe.commands = target == Target::kHost       ? host_commands(unit)
                    : target == Target::kEmulator ? emulator_commands(unit, libraries)
                                                  : gpu_commands(unit, sources.calls_tuned_code, capability);
  if (sources.is_for_debugging) recipe.commands[0].insert(recipe.commands[0].end(), {"-O0", "-g2"});
  return recipe;
}

}  // namespace

Recipe make_recipe(const Problem& problem, const Sources& sources, Target target, int capability) {
  return recipe_for(fmt::format("#include <apod/entry.hpp>\n#include \"{}\"\n#include <apod/entries/{}.hpp>\n",
                                sources.main, problem.name),
                    sources, target, capability);
}

Recipe make_known_good_recipe(Target target, int capability) {
  const char* kernel = "__global__ void fill(int* out) { *out = 1; }\nvoid run(int* out) { fill<<<1, 1>>>(out); }\n";
  return recipe_for(fmt::format("#include <apod/entry.hpp>\n{}", target == Target::kHost ? "" : kernel), {}, target,
                    capability);
}

}  // namespace apod
