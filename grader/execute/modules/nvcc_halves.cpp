#include "grader/execute/modules/nvcc_halves.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "grader/execute/cluster/slurm.hpp"

namespace apod {
namespace {

constexpr const char* kEmptyFatBinary =
    "#include \"fatbinary_section.h\"\nstatic const __fatBinC_Wrapper_t __fatDeviceText = {};\n";

bool sets_variable(std::string_view step) {
  const std::size_t end = step.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
  return end != std::string_view::npos && step[end] == '=';
}

// Both front ends put one id into the names of what is private to the file. The first to run would have made it up.
std::string reading_module_id(std::string step) {
  constexpr std::string_view kFlag = " --gen_module_id_file";
  if (const std::size_t at = step.find(kFlag); at != std::string::npos) step.erase(at, kFlag.size());
  return step;
}

// A mistake in the source is met by both, so the device's words are shown only if the host's half succeeds.
std::string side_by_side(const std::string& host, const std::string& device) {
  return fmt::format(
      "({}) 2>apod_device.log &\n"
      "({}) || {{ status=$?; wait; exit $status; }}\n"
      "wait $! || {{ status=$?; cat apod_device.log >&2; exit $status; }}\n",
      device, host);
}

}  // namespace

std::optional<NvccHalves> split_nvcc_steps(const std::string& dry_run, const std::string& stem) {
  constexpr std::string_view kMark = "#$ ";
  std::string variables;
  std::vector<std::string> steps;
  for (std::string_view line : lines_of(dry_run)) {
    if (!line.starts_with(kMark)) continue;
    line.remove_prefix(kMark.size());
    if (sets_variable(line)) {
      variables += fmt::format("export {}\n", shell_quoted(std::string(line)));
    } else if (line.find("--embedded-fatbin") == std::string_view::npos) {
      steps.push_back(reading_module_id(std::string(line)));
    }
  }

  bool has_all = true;
  const auto script = [&](std::initializer_list<std::string> outputs) {
    std::vector<std::string> chosen;
    for (const std::string& output : outputs) {
      const auto step =
          std::ranges::find_if(steps, [&](const std::string& one) { return one.find(output) != std::string::npos; });
      has_all = has_all && step != steps.end();
      if (step == steps.end()) continue;
      chosen.push_back(*step);
      steps.erase(step);
    }
    return joined(chosen, " && ");
  };
  const auto makes = [&](const char* extension) { return fmt::format("-o \"{}.{}\"", stem, extension); };
  const std::string to_cpp = script({makes("cpp4.ii"), fmt::format("--gen_c_file_name \"{}.cudafe1.cpp", stem)});
  const std::string to_ptx = script({makes("cpp1.ii"), makes("ptx")});
  const std::string to_module = script({makes("o"), makes("so")});
  const std::string to_cubin = script({".cubin\""});
  if (!has_all || !steps.empty()) return std::nullopt;
  // The host's compiler needs the stubs that come with the PTX, so the halves meet once.
  return NvccHalves{{{stem + ".module_id", "_00000000_" + stem}, {stem + ".fatbin.c", kEmptyFatBinary}},
                    variables + side_by_side(to_cpp, to_ptx) + side_by_side(to_module, to_cubin)};
}

}  // namespace apod
