/// @file
/// How a briefing and a recording travel between the grader and the runner.
#pragma once

#include <nlohmann/json.hpp>

#include "grader/execute/interpreter/recording.hpp"

namespace apod::interpreter {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Assembly, registers, merged_atomics)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Briefing, ptx, own_files, assembly)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Traffic, requests, bytes, passes, collisions, sectors, lines, l2_sectors, l2_lines,
                                   l2_requests, dram_requests)

// A list, since a library's kernels have tens of thousands.
inline void to_json(nlohmann::json& list, const Site& site) {
  list = {site.ptx_line, site.file,      site.line,  site.operation, site.space, site.executions,
          site.lanes,    site.divergent, site.trips, site.products,  nullptr};
  if (site.traffic.requests > 0) list.back() = site.traffic;
}

inline void from_json(const nlohmann::json& list, Site& site) {
  site = {list.at(0), list.at(1), list.at(2), list.at(3), list.at(4),
          list.at(5), list.at(6), list.at(7), list.at(8), list.at(9)};
  if (!list.back().is_null()) site.traffic = list.back();
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelRecord, symbol, registers, work, sites)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Step, kind, memory, stream, event, times, bytes, host_ms, items, key_bits, in_graph,
                                   kernel, blocks, threads, shared_bytes, resident, limited_by, work, largest_work,
                                   path, longest_path, dram_bytes, hottest_ns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recording, kernels, steps, order, guessed_data, cut_short, strayed)

}  // namespace apod::interpreter
