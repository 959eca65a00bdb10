/// @file
/// Ways of running a call that only the emulator has. grader/emulator/device.hpp says what each does.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace apod {

/// What the emulator does with every call of a session.
enum class Watching {
  kByLine,
  kBySite,         ///< Traces also have their sites and launches.
  kSampled,        ///< Only a few blocks of each launch run, and the outputs mean nothing.
  kSampledInFull,  ///< The same, with seconds for host code, enough to build a tree of a million points.
};

/// Values to change during one call. With no site and no array, the call runs in the same way, undisturbed.
struct KernelProbe {
  std::vector<std::uint64_t> sites;
  std::vector<std::string> arrays;  ///< Every load from these.
  unsigned classes = 1;             ///< Threads fall into this many classes, of which the mask picks some.
  std::uint64_t class_mask = 1;
  std::uint64_t most_accesses = 0;
};

}  // namespace apod
