// The sort and the scan that an exercise is lent, as work on its stream.
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "grader/emulator/device.hpp"
#include "grader/emulator/device/card.hpp"
#include "grader/emulator/device/trials/coverage.hpp"
#include "grader/emulator/runtime/hazards.hpp"
#include "grader/emulator/runtime/transfers.hpp"

namespace apod::emulator {
namespace {

const void* file_holding(CodeAddress place) {
  Dl_info found{};
  dladdr(reinterpret_cast<void*>(place), &found);
  return found.dli_fbase;
}

// The call comes through the program that loaded the module, whose lines are of no interest.
Origin origin_in_module(const char* what) {
  Origin origin = this_call(what);
  std::erase_if(origin.callers,
                [host = file_holding(call_place())](CodeAddress place) { return file_holding(place) == host; });
  return origin;
}

std::optional<Fault> fault_in_array(const Origin& origin, const LentArray& array) {
  const auto address = reinterpret_cast<std::uintptr_t>(array.start);
  const Region* region = region_at(array.start);
  if (region != nullptr && region->holds(address, array.bytes)) return {};
  const CodeAddress home = origin.place();
  const std::string use = fmt::format("{} {} {} as its `{}`", origin.what, array.is_output ? "writes" : "reads",
                                      counted(static_cast<std::int64_t>(array.bytes), "byte"), array.name);
  if (address == 0) return Fault{"out_of_bounds", home, use + ", which is a null pointer"};
  if (region == nullptr)
    return Fault{"host_pointer", home,
                 use + ", which is host memory\nit runs on the GPU: take the array from context.scratch"};
  const std::string name = card().name_of(*region, home);
  if (region->released) return Fault{"out_of_bounds", home, fmt::format("{}, in {} after it was freed", use, name)};
  return Fault{
      "out_of_bounds", home,
      fmt::format("{}, from byte {} of {}, which has {}\ndoes each array hold `count` elements of the right type?", use,
                  with_commas(static_cast<std::int64_t>(address - region->base)), name,
                  counted(static_cast<std::int64_t>(region->bytes), "byte"))};
}

void run_lent_work(const Origin& origin, const std::vector<LentArray>& arrays, const std::function<void()>& compute,
                   Position& position) {
  Card& state = card();
  if (state.has_faulted) return;
  std::vector<Touch> touches;
  for (const LentArray& array : arrays) {
    if (const std::optional<Fault> fault = fault_in_array(origin, array)) {
      state.report.add(*fault);
      state.has_faulted = true;
      return;
    }
    note_coverage(region_at(array.start), static_cast<double>(array.bytes));
    const std::uintptr_t base = region_at(array.start)->base;
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(array.start) - base;
    touches.push_back({base, array.is_output ? Use::write : Use::read, offset, offset + array.bytes});
    if (array.is_output) state.report.count(0, "library_store_bytes", static_cast<double>(array.bytes));
  }
  compute();
  hazards().record(position, origin, std::move(touches));
}

}  // namespace

void queue_lent_work(const char* what, std::vector<LentArray> arrays, std::function<void()> compute) {
  api([&] {
    const Origin origin = origin_in_module(what);
    submit(default_stream(), {.origin = origin,
                              .lent = [origin, arrays = std::move(arrays), compute = std::move(compute)](
                                          Position& position) { run_lent_work(origin, arrays, compute, position); }});
  });
}

}  // namespace apod::emulator
