#include "grader/emulator/runtime/host_access.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "grader/emulator/device/card.hpp"
#include "grader/emulator/device/contents.hpp"
#include "grader/emulator/runtime/hazards.hpp"

namespace apod::emulator {
namespace {

// What a host function has done so far.
struct HostFunctionRun {
  Footprint footprint;
  std::unordered_map<CodeAddress, int> single_stores;  // how often each instruction stored one value
  bool has_signalled = false;

  void note(Access access, std::size_t size, CodeAddress place) {
    has_signalled |= is_volatile(access) || is_atomic(access);
    if (!is_load(access) && size <= sizeof(void*)) ++single_stores[place];
  }

  // The host may be waiting for a flag or a counter, but not for a copy or a loop that moves data.
  bool may_have_woken_the_host() const {
    return has_signalled || std::ranges::any_of(single_stores, [](const auto& store) { return store.second == 1; });
  }
};

thread_local HostFunctionRun* host_function = nullptr;

void add_access(Footprint& footprint, const Region& region, const StrayAccess& access) {
  auto entry = std::ranges::find(footprint, region.base, &RegionFootprint::base);
  if (entry == footprint.end()) entry = footprint.insert(entry, {.base = region.base});
  const bool is_plain = !is_volatile(access.access) && !is_atomic(access.access);
  const Use use = !is_plain ? Use::atomic : is_load(access.access) ? Use::read : Use::write;
  (*entry)[use].bytes.add(access.address - region.base, access.size);
}

}  // namespace

void run_host_function(const Work& work, Position& position) {
  HostFunctionRun run;
  host_function = &run;
  work.parameters.host.fn(work.parameters.host.userData);
  host_function = nullptr;
  hazards().record(position, work.origin, touches_of(std::move(run.footprint)));
  if (run.may_have_woken_the_host()) hazards().reveal(position.clock);
}

void note_host_signal() {
  if (host_function != nullptr) host_function->has_signalled = true;
}

void note_host_swap(const void* address) {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  if (!card().memory.may_hold(at)) return;
  const std::lock_guard lock(runtime_lock());
  hazards().note_host_swap(at);
}

void check_host_access(Access access, std::uintptr_t address, std::size_t size, CodeAddress place) {
  Card& state = card();
  if (state.fetched_garbage.may_lie_in(address, size)) [[unlikely]]
    state.fetched_garbage.check({access, address, size, place});
  if (host_function != nullptr) host_function->note(access, size, place);
  if (!state.memory.may_hold(address)) return;
  const std::lock_guard lock(runtime_lock());
  Region* region = state.memory.find(address);
  if (region == nullptr && !state.memory.is_in_arena(address)) return;
  if (region != nullptr && region->is_host_accessible() && region->holds(address, size)) {
    note_host_access(*region, address, size, is_load(access));
    if (host_function != nullptr) return add_access(host_function->footprint, *region, {access, address, size, place});
    return hazards().check_host(*region, {access, address, size, place});
  }
  if (region == nullptr || !region->holds(address, size)) state.memory.make_harmless(address, size);

  const bool is_overrun = region != nullptr && region->is_host_accessible();
  const char* kind = is_overrun ? "out_of_bounds" : "device_pointer";
  if (!state.report.is_news(kind, place)) return;
  state.report.own_caller(place);
  const std::string what = region == nullptr ? "device memory" : element_name(*region, address, size, place);
  state.report.add({kind, place,
                    fmt::format("host code {} {}, {}", verb_for(access), what,
                                is_overrun ? "which is outside it, or freed"
                                           : "which is on the GPU\nthe host cannot follow a device pointer: copy the "
                                             "values with cudaMemcpy, or use them in a kernel")});
}

}  // namespace apod::emulator
