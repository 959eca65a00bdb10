#include "common/io/formats/carmen.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "common/base/text.hpp"
#include "common/io/formats/readers.hpp"
#include "common/io/table.hpp"
#include "common/io/words.hpp"

namespace apod::io {
namespace {

// Best first. One sweep is often logged as ROBOTLASER1, FLASER and RAWLASER1 alike.
constexpr std::array<std::string_view, 6> kLaserMessages = {"ROBOTLASER1", "FLASER", "RAWLASER1",
                                                            "ROBOTLASER2", "RLASER", "RAWLASER2"};

// SICK scanners report a little over 80 m for no return, and the older messages state no limit.
constexpr double kUsualReach = 80;

std::vector<double> take_ranges(Input& input, std::string_view& line, double reach) {
  const std::uint64_t count = take_count(input, line, "the number of beams");
  std::vector<double> ranges;
  while (ranges.size() < count) {
    const double range = take_number(input, line, "a range");
    ranges.push_back(range > 0 && range < reach ? range : NAN);
  }
  return ranges;
}

void take_sensor_pose(Input& input, std::string_view& line, LaserScan& scan) {
  scan.x = take_number(input, line, "the laser's x");
  scan.y = take_number(input, line, "the laser's y");
  scan.first_angle += take_number(input, line, "the laser's heading");
}

// count, ranges, x y theta, ...: half a turn, from right to left.
LaserScan parse_old_laser(Input& input, std::string_view line, double reach) {
  LaserScan scan{.ranges = take_ranges(input, line, reach), .first_angle = -std::numbers::pi / 2};
  // 181 beams span the half turn; 180 lack the last of them.
  scan.angle_step = std::numbers::pi / static_cast<double>(std::max<std::size_t>(scan.ranges.size() / 2 * 2, 1));
  if (!trimmed(line).empty()) take_sensor_pose(input, line, scan);
  return scan;
}

// type, start, field of view, step, reach, accuracy, mode, count, ranges, count, remissions, then any pose.
LaserScan parse_new_laser(Input& input, std::string_view line, bool has_pose) {
  std::array<double, 7> settings;
  for (double& setting : settings) setting = take_number(input, line, "the laser's settings");
  const double reach = settings[4] > kUsualReach && settings[4] < kUsualReach + 2 ? kUsualReach : settings[4];
  LaserScan scan{.ranges = take_ranges(input, line, reach), .first_angle = settings[1], .angle_step = settings[3]};
  for (std::uint64_t left = take_count(input, line, "the number of remissions"); left > 0; --left) {
    take_number(input, line, "a remission");
  }
  if (has_pose) take_sensor_pose(input, line, scan);
  return scan;
}

}  // namespace

std::vector<LaserScan> read_carmen_scans(Input& input) {
  std::array<std::vector<LaserScan>, kLaserMessages.size()> by_message;
  double reach = kUsualReach;
  for (std::string_view line; next_content_line(input, line);) {
    const std::string_view message = take_word(line);
    if (message == "PARAM" && take_word(line) == "robot_front_laser_max") reach = take_number(input, line, "the reach");
    const std::size_t kind = std::ranges::find(kLaserMessages, message) - kLaserMessages.begin();
    if (kind == kLaserMessages.size()) continue;
    by_message[kind].push_back(message.ends_with("LASER") ? parse_old_laser(input, line, reach)
                                                          : parse_new_laser(input, line, message.starts_with("ROBOT")));
  }
  std::vector<LaserScan> scans;
  for (std::size_t kind = 0; kind < by_message.size(); ++kind) {
    if (scans.empty()) {
      scans = std::move(by_message[kind]);
    } else if (!by_message[kind].empty()) {
      input.warn(fmt::format("left out {} of the kind {}", counted(std::ssize(by_message[kind]), "further scan"),
                             kLaserMessages[kind]));
    }
  }
  if (scans.empty()) input.fail_at_line("the log ends with no laser scan (FLASER, RLASER, ROBOTLASER or RAWLASER)");
  return scans;
}

Cloud read_carmen(Input& input, const ReadOptions&) {
  const std::vector<LaserScan> scans = read_carmen_scans(input);
  Cloud cloud{.attributes = {{"scan"}}, .is_2d = true};
  std::int64_t no_return = 0;
  for (std::size_t number = 0; number < scans.size(); ++number) {
    const LaserScan& scan = scans[number];
    for (std::size_t beam = 0; beam < scan.ranges.size(); ++beam) {
      const double range = scan.ranges[beam];
      if (std::isnan(range)) {
        ++no_return;
        continue;
      }
      const double angle = scan.first_angle + static_cast<double>(beam) * scan.angle_step;
      cloud.push_back({scan.x + range * std::cos(angle), scan.y + range * std::sin(angle), 0});
      cloud.attributes[0].values.push_back(static_cast<double>(number));
    }
  }
  check_point_count(input, cloud.x.size());
  if (no_return > 0) input.warn(fmt::format("left out {} with no return", counted(no_return, "beam")));
  return cloud;
}

}  // namespace apod::io
