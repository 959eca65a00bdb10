/// @file
/// Logs of the CARMEN robot toolkit: a message a line.
#pragma once

#include <vector>

#include "common/io/input.hpp"
#include "common/io/scans.hpp"

namespace apod::io {

/// The laser scans of a log. Where it records them in several kinds of message, the kind with the most to say is used.
std::vector<LaserScan> read_carmen_scans(Input& input);

}  // namespace apod::io
