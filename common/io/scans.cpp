#include "common/io/scans.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "common/base/text.hpp"
#include "common/io/detect.hpp"
#include "common/io/formats/carmen.hpp"
#include "common/io/text/rows.hpp"
#include "common/io/words.hpp"

namespace apod {
namespace {

// Whether a header's name is for something other than a beam.
bool is_scan_metadata(std::string_view name) {
  constexpr std::string_view kNames[] = {"id", "index", "scan", "sweep", "seq", "frame", "t", "x", "y", "theta", "yaw"};
  const std::string lower = lower_case(name);
  return std::ranges::count(kNames, lower) > 0 || lower.find("time") != std::string::npos ||
         lower.find("stamp") != std::string::npos || lower.ends_with("_id");
}

// What a name has in common with the rest of its series: "r" for r0, r1 and r-45.5.
std::string stem_of(std::string name) {
  std::erase_if(name,
                [](char letter) { return std::string_view("0123456789+-.").find(letter) != std::string_view::npos; });
  return name;
}

// The stem of the first long series of columns. ROS has one of ranges, between its settings and one of intensities.
std::optional<std::string> beam_stem(const io::Table& table) {
  constexpr int kShortestSeries = 8;
  std::map<std::string, int> lengths;
  for (const Attribute& column : table) {
    std::string stem = stem_of(column.name);
    if (!is_scan_metadata(column.name) && ++lengths[stem] == kShortestSeries) return stem;
  }
  return std::nullopt;
}

// A clock's seconds since 1970, in a table that has no header to say so.
bool starts_with_time(const io::Preamble& preamble) {
  constexpr double kLongestRange = 1e8;
  return preamble.header.empty() && io::parse_cell(preamble.first_rows[0][0], preamble.dialect) > kLongestRange;
}

std::vector<LaserScan> read_scan_rows(io::Input& input, const ReadOptions& options) {
  const io::Preamble preamble = io::read_preamble(input, options);
  io::Table table = io::columns_of(preamble);
  std::vector<int> beams;
  std::vector<std::string> others;
  const std::optional<std::string> stem = beam_stem(table);
  for (int column = 0; column < std::ssize(table); ++column) {
    const bool unnamed = !preamble.header.empty() && preamble.header[column].empty();  // pandas' index
    const bool outside_series = stem && stem_of(table[column].name) != stem;
    if (unnamed || outside_series || is_scan_metadata(table[column].name) ||
        (column == 0 && starts_with_time(preamble))) {
      others.push_back(table[column].name);
    } else {
      beams.push_back(column);
    }
  }
  if (beams.size() < 2) input.fail_at_line("expected a scan in each row, with a range for each of two or more beams");
  constexpr std::size_t kMostNamed = 12;
  if (others.size() > kMostNamed) {
    others[kMostNamed - 1] = fmt::format("and {} more", others.size() - kMostNamed + 1);
    others.resize(kMostNamed);
  }
  if (!others.empty()) input.warn(fmt::format("not taken for beams: {}", joined(others, ", ")));
  io::read_rows(input, preamble, beams, table);

  std::vector<LaserScan> scans(table[0].values.size());
  for (std::size_t row = 0; row < scans.size(); ++row) {
    for (const int column : beams) {
      const double range = table[column].values[row];
      scans[row].ranges.push_back(std::isfinite(range) && range > 0 ? range : NAN);
    }
  }
  return scans;
}

LoadedScans load_scans_from(io::Input& input, const ReadOptions& options) {
  const std::string_view format = io::detect_format(input, options).name;
  if (format != "carmen" && format != "text") {
    input.fail(fmt::format("holds a cloud ({}), not range scans: give a CARMEN log, or CSV with a scan a row", format));
  }
  input.commas().decimal = options.decimal;
  std::vector<LaserScan> scans = format == "carmen" ? io::read_carmen_scans(input) : read_scan_rows(input, options);
  io::check_decimal_commas(input);
  if (scans.empty()) input.warn("has a header, but no rows of ranges");
  return {std::move(scans), input.notices()};
}

}  // namespace

LoadedScans load_scans(const std::filesystem::path& file, const ReadOptions& options) {
  io::Input input(file);
  return load_scans_from(input, options);
}

LoadedScans load_scans_bytes(std::string_view bytes, const std::string& name, const ReadOptions& options) {
  io::Input input(bytes, name);
  return load_scans_from(input, options);
}

}  // namespace apod
