#include "grader/emulator/device/counts/cooperation.hpp"

#include <map>
#include <string_view>

#include "grader/emulator/device/grid.hpp"

namespace apod::emulator {
namespace {

using BytesByPlace = std::map<CodeAddress, double>;

double bytes_of(const Site& site) { return static_cast<double>(site.tally.accesses * site.width); }

BytesByPlace shared_loads_in(Grid& grid) {
  BytesByPlace bytes;
  for (const Site& site : grid.sites().all()) {
    if (site.is_shared && is_load(site.access) && site.tally.accesses > 0) bytes[site.place] += bytes_of(site);
  }
  return bytes;
}

BytesByPlace warp_calls_in(Grid& grid) {
  BytesByPlace bytes;
  for (const auto& [event, calls] : grid.counter().events) {
    const std::string_view name = event.second;
    if (name == "shuffles" || name == "votes") bytes[event.first] += calls * kLanes * sizeof(int);
  }
  return bytes;
}

}  // namespace

void publish_cooperation(Grid& grid, Report& report) {
  BytesByPlace exchanges = shared_loads_in(grid);
  const BytesByPlace warp_calls = warp_calls_in(grid);
  // Shuffles and votes span a block only if it is one warp.
  if (grid.block_threads() <= kLanes) exchanges.insert(warp_calls.begin(), warp_calls.end());
  if (exchanges.empty() && warp_calls.empty()) return;

  if (!report.lines().is_library_function(grid.kernel().address)) {
    for (const auto& [place, bytes] : exchanges) report.count_share(place, "exchanged_bytes", bytes);
    for (const auto& [event, calls] : grid.counter().events) {
      if (std::string_view(event.second) == "shuffles") report.count_share(event.first, "own_shuffles", calls);
    }
    return;
  }
  // Shared memory alone may only stage the elements of a transform.
  if (exchanges.empty() || warp_calls.empty()) return;
  for (const Site& site : grid.sites().all()) {
    if (!site.is_shared && is_store(site.access)) report.count_share(site.place, "library_store_bytes", bytes_of(site));
  }
}

}  // namespace apod::emulator
