#include "grader/emulator/device/reports/source_lines.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "common/base/error.hpp"
#include "common/base/process.hpp"
#include "common/base/text.hpp"

namespace apod::emulator {
namespace {

bool is_in_library(std::string_view file) {
  constexpr std::array kFolders = {"share/apod/", "kit/apod/", "/include/c++/", "usr/include/", "/emulated-libraries/"};
  return std::ranges::any_of(kFolders, [&](const char* folder) { return file.find(folder) != std::string_view::npos; });
}

// "/@/nearest.cu:12 (discriminator 3)" gives nearest.cu and 12. A library's header gives nothing.
SourceLine parse_frame(std::string_view frame) {
  constexpr std::string_view kMappedPrefix = "/@/";
  const std::size_t colon = frame.rfind(':');
  const std::size_t prefix = frame.rfind(kMappedPrefix, colon);
  if (colon == std::string_view::npos) return {};
  const std::size_t start = prefix == std::string_view::npos ? 0 : prefix + kMappedPrefix.size();
  SourceLine where{.file = std::string(frame.substr(start, colon - start))};
  std::from_chars(frame.data() + colon + 1, frame.data() + frame.size(), where.line);
  return where.line > 0 && !is_in_library(where.file) ? where : SourceLine{};
}

// For each offset: its address on a line, then its frames, innermost first.
std::string run_addr2line(const std::string& module, const std::vector<std::uintptr_t>& offsets) {
  ProcessSpec spec{.arguments = {find_program("addr2line") ? "addr2line" : APOD_ADDR2LINE, "-a", "-i", "-e", module}};
  for (const std::uintptr_t offset : offsets) spec.arguments.push_back(fmt::format("{:#x}", offset));
  try {
    return run_process(spec, Seconds(20)).out;
  } catch (const MachineError&) {
    return {};  // a finding without its line is still a finding
  }
}

}  // namespace

std::uintptr_t module_base(CodeAddress place) {
  Dl_info module;
  return dladdr(reinterpret_cast<void*>(place), &module) == 0 ? 0 : reinterpret_cast<std::uintptr_t>(module.dli_fbase);
}

const SourceLines::Key& SourceLines::key_of(CodeAddress place) {
  const auto [known, is_new] = keys_.try_emplace(place);
  Dl_info module;
  // The emulator's own frames and the C library's have no lines worth the asking.
  static const std::uintptr_t own_base = module_base(reinterpret_cast<CodeAddress>(&module_base));
  static const std::uintptr_t library_base = module_base(reinterpret_cast<CodeAddress>(&backtrace));
  if (is_new && place != 0 && dladdr(reinterpret_cast<void*>(place), &module) != 0) {
    const auto base = reinterpret_cast<std::uintptr_t>(module.dli_fbase);
    if (base != own_base && base != library_base) known->second = {module.dli_fname, place - 1 - base};
  }
  return known->second;
}

void SourceLines::note_callers(CodeAddress place, bool afresh) {
  if (!afresh && callers_.contains(place)) return;
  std::array<void*, 48> frames;
  const auto end = frames.begin() + backtrace(frames.data(), frames.size());
  // A signal's place is one past its instruction, as if that were a call.
  auto frame =
      std::find_if(frames.begin(), end, [&](void* at) { return place - reinterpret_cast<CodeAddress>(at) <= 1; });
  std::vector<CodeAddress>& callers = callers_[place];
  if (frame == end) return;
  callers.clear();
  while (++frame != end) callers.push_back(reinterpret_cast<CodeAddress>(*frame));
}

void SourceLines::forget_places() {
  keys_.clear();
  callers_.clear();
}

void SourceLines::prefetch(const std::vector<CodeAddress>& places) {
  look_up(places);
  std::vector<CodeAddress> callers;
  for (const CodeAddress place : places) {
    const auto noted = callers_.find(place);
    if (noted == callers_.end() || known_[key_of(place)].line > 0) continue;
    callers.insert(callers.end(), noted->second.begin(), noted->second.end());
  }
  look_up(callers);
}

void SourceLines::look_up(const std::vector<CodeAddress>& places) {
  std::map<std::string, std::vector<std::uintptr_t>> missing;
  for (const CodeAddress place : places) {
    const Key& key = key_of(place);
    if (known_.try_emplace(key).second && !key.first.empty()) missing[key.first].push_back(key.second);
  }
  for (const auto& [module, offsets] : missing) {
    const std::string output = run_addr2line(module, offsets);
    SourceLine* answer = nullptr;
    std::size_t next = 0;
    for (const std::string_view line : lines_of(output)) {
      if (line.starts_with("0x") && line.find(':') == std::string_view::npos && next < offsets.size()) {
        answer = &known_[{module, offsets[next++]}];
      } else if (answer != nullptr && answer->line == 0) {
        *answer = parse_frame(line);
        if (is_in_library(line)) with_library_frame_.insert({module, offsets[next - 1]});
      }
    }
  }
}

bool SourceLines::is_library_function(const void* function) {
  if (function == nullptr) return false;
  const CodeAddress place = reinterpret_cast<CodeAddress>(function) + 1;  // a place is one past its instruction
  look_up({place});
  return known_[key_of(place)].line == 0 && with_library_frame_.contains(key_of(place));
}

SourceLine SourceLines::find(CodeAddress place) {
  prefetch({place});
  SourceLine where = known_[key_of(place)];
  if (const auto noted = callers_.find(place); noted != callers_.end()) {
    for (auto caller = noted->second.begin(); where.line == 0 && caller != noted->second.end(); ++caller) {
      where = known_[key_of(*caller)];
    }
  }
  return where;
}

}  // namespace apod::emulator
