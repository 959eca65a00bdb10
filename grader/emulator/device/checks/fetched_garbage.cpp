#include "grader/emulator/device/checks/fetched_garbage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "grader/emulator/device/card.hpp"
#include "grader/emulator/runtime/call.hpp"
#include "grader/emulator/runtime/session.hpp"

namespace apod::emulator {
namespace {

constexpr std::size_t kMostGarbageRuns = 1024;
constexpr std::size_t kWordBytes = sizeof(std::uint32_t);

bool is_poison_word(std::uintptr_t address) {
  std::uint32_t word = 0;
  std::memcpy(&word, reinterpret_cast<const void*>(address), sizeof(word));
  return word == ~0U;
}

}  // namespace

void FetchedGarbage::note_copy(const void* to, const Region* source, const void* from, std::size_t bytes) {
  const auto start = reinterpret_cast<std::uintptr_t>(to);
  forget(start, start + bytes);
  if (source == nullptr || source->is_all_written || source->is_host_accessible() || fault_ || !is_whole_program())
    return;
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(from) - source->base;
  const auto is_garbage = [&](std::size_t at) {
    return at + kWordBytes <= bytes && is_poison_word(start + at) && !source->written.first_in(offset + at, kWordBytes);
  };
  for (std::size_t at = 0; at < bytes && runs_.size() < kMostGarbageRuns; at += kWordBytes) {
    const std::size_t first = at;
    while (is_garbage(at)) at += kWordBytes;
    if (at == first) continue;
    runs_[start + first] = {start + at, offset + first, source->made_at};
    low_ = std::min(low_.load(), start + first);
    high_ = std::max(high_.load(), start + at);
  }
}

// A run that is written anywhere is forgotten whole: the host is putting the array to another use.
void FetchedGarbage::forget(std::uintptr_t start, std::uintptr_t end) {
  auto first = runs_.lower_bound(start);
  if (first != runs_.begin() && std::prev(first)->second.end > start) --first;
  runs_.erase(first, runs_.lower_bound(end));
  if (!runs_.empty()) return;
  low_ = UINTPTR_MAX;
  high_ = 0;
}

void FetchedGarbage::check(const StrayAccess& access) {
  // A longer load is the copy of a struct or an array. The value is looked at too, since libraries write unseen.
  const bool is_number = access.size == kWordBytes || access.size == 2 * kWordBytes;
  if (is_load(access.access) && !(is_number && is_poison_word(access.address))) return;
  const std::lock_guard lock(runtime_lock());
  if (!is_load(access.access)) return forget(access.address, access.address + access.size);
  const auto next = runs_.upper_bound(access.address);
  if (next == runs_.begin() || std::prev(next)->second.end < access.address + access.size) return;
  const auto& [start, run] = *std::prev(next);
  const CodeAddress place = card().report.own_caller(access.place);
  fault_ = {
      "uninitialised_read", place,
      fmt::format("host code reads a copy of {}, which nothing on the GPU has written\ndoes the launch cover every "
                  "element, with the number of blocks rounded up, and is this the array that it writes?",
                  element_name({.made_at = run.made_at}, run.offset + access.address - start, access.size, place))};
  forget(0, UINTPTR_MAX);
}

void FetchedGarbage::end_call(Report& report) {
  if (fault_ && !report.has_findings()) report.add(*fault_);
  fault_.reset();
  forget(0, UINTPTR_MAX);
}

}  // namespace apod::emulator
