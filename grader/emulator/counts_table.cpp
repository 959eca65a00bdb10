#include "grader/emulator/counts_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"

namespace apod::emulator {
namespace {

struct Column {
  const char* title;
  const char* count;
  const char* per = nullptr;  // the count that it is divided by
};

constexpr Column kCountColumns[] = {
    {"global read B", "global_load_bytes"},
    {"global write B", "global_store_bytes"},
    {"sectors/request", "global_sectors", "global_requests"},
    {"shared read B", "shared_load_bytes"},
    {"shared write B", "shared_store_bytes"},
    {"conflicts/request", "bank_conflicts", "shared_requests"},
    {"constant B", "constant_load_bytes"},
    {"global atomics", "global_atomics"},
    {"shared atomics", "shared_atomics"},
    {"barriers", "barriers"},
    {"shuffles", "shuffles"},
    {"tensor ops", "tensor_ops"},
    {"idle lanes", "idle_lanes", "warp_instructions"},
    {"divergent branches", "divergent_branches"},
    {"local B", "local_bytes"},
    {"to device B", "host_to_device_bytes"},
    {"to host B", "device_to_host_bytes"},
    {"overlapped B", "overlapped_copy_bytes"},
};

std::string cell_text(const Column& column, const Counts& counts) {
  const auto found = counts.find(column.count);
  if (found == counts.end()) return {};
  if (column.per == nullptr) return with_commas(static_cast<std::int64_t>(found->second));
  const auto divisor = counts.find(column.per);
  return divisor == counts.end() || divisor->second == 0 ? "" : fmt::format("{:.1f}", found->second / divisor->second);
}

}  // namespace

std::string counts_table(const std::vector<LineCounts>& lines) {
  std::vector<const LineCounts*> shown;
  std::vector<std::string> rows = {"line"};
  for (const LineCounts& line : lines) {
    if (std::ranges::all_of(kCountColumns,
                            [&](const Column& column) { return cell_text(column, line.counts).empty(); }))
      continue;
    shown.push_back(&line);
    const std::string name = line.where.file.substr(line.where.file.rfind('/') + 1);
    rows.push_back(name.empty() ? "unknown" : fmt::format("{}:{}", name, line.where.line));
  }
  if (shown.empty()) return {};
  const std::size_t name_width = std::ranges::max(rows, {}, &std::string::size).size();
  for (std::string& row : rows) row.resize(name_width, ' ');

  for (const Column& column : kCountColumns) {
    std::vector<std::string> cells = {column.title};
    for (const LineCounts* line : shown) cells.push_back(cell_text(column, line->counts));
    if (std::all_of(cells.begin() + 1, cells.end(), [](const std::string& cell) { return cell.empty(); })) continue;
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row] += fmt::format("  {:>{}}", cells[row], width);
  }
  for (std::string& row : rows) row.erase(row.find_last_not_of(' ') + 1);
  return joined(rows, "\n") + "\n";
}

}  // namespace apod::emulator
