/// @file
/// Counts that tell a program's own cooperation within a block from a library's device-wide algorithm.
#pragma once

namespace apod::emulator {

class Grid;
class Report;

/// Adds a finished launch to `exchanged_bytes` and `own_shuffles` if the kernel is the program's own, whichever
/// block-level functions it calls. A library's kernel adds to `library_store_bytes` instead, if it combines elements as
/// a scan does.
void publish_cooperation(Grid& grid, Report& report);

}  // namespace apod::emulator
