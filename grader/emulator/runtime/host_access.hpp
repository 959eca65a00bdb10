/// @file
/// Host code that a stream calls. check_host_access() of device/addresses.hpp is defined with it.
#pragma once

#include "grader/emulator/runtime/work.hpp"

namespace apod::emulator {

/// What it does to pinned and managed memory counts as the stream's work.
void run_host_function(const Work& work, Position& position);

/// Host code does something that another thread may be waiting for.
void note_host_signal();

/// Host code is about to compare and swap at an address.
void note_host_swap(const void* address);

}  // namespace apod::emulator
