/// @file
/// Sweeps of a laser or sonar: a range for each of a fan of beams.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/io/read_options.hpp"

namespace apod {

/// One sweep. Angles are in radians, anticlockwise.
struct LaserScan {
  std::vector<double> ranges;  ///< NaN for a beam with no return.
  double x = 0;                ///< Where the sensor stood.
  double y = 0;
  double first_angle = 0;  ///< The first beam's direction in the world.
  double angle_step = 0;
};

/// Scans, and all that the user should be told about how they were read.
struct LoadedScans {
  std::vector<LaserScan> scans;
  std::vector<std::string> notices;
};

/// Reads a CARMEN log, or delimited text with a scan in each row, which gives ranges alone.
/// @throws InputError with the file, the place and the cause.
LoadedScans load_scans(const std::filesystem::path& file, const ReadOptions& options = {});

/// The same for a file's content in memory.
LoadedScans load_scans_bytes(std::string_view bytes, const std::string& name, const ReadOptions& options = {});

}  // namespace apod
