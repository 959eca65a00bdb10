/// @file
/// How the grader and a runner talk: JSON messages on a socket, and arrays in shared memory.
///
/// | The grader sends | The runner does | And replies |
/// |---|---|---|
/// | nothing | starts its device | `{}`, or `fault` |
/// | `open` with `watching`, `ptxas`, `briefing` | loads the module | `{}`, or `undefined` with a symbol |
/// | `bind` with `arrays` | allocates | `{}`, or `fault` |
/// | `load` with `numbers`, `changed` | uploads those, poisons outputs, runs the untimed step | `transfer_ms` |
/// | `run` | calls the exercise | `ms`, `scratch_bytes`, `trace`, `interpreted` |
/// | `loop` | repeats `load` and `run` | as to the last `run`, and `loop_ms` |
/// | `probe`, after `load` | calls and fetches in a copy of itself, and stays as it was | `finished` |
/// | `record` with `plan`; `stop` with `spot` | has the emulator follow all later steps | `{}` |
/// | `recorded` | | `recording` |
/// | `fetch` with `inputs` | downloads the outputs, and perhaps the inputs | `transfer_ms` |
///
/// A request's `seconds` bound the CPU time that it may take, after which the runner ends by SIGXCPU.
///
/// Once a module is loaded the runner may say anything, so the grader believes only what it can check or bound.
#pragma once

#include <cstddef>
#include <nlohmann/json.hpp>
#include <optional>

#include "common/base/process.hpp"
#include "common/problem/trace.hpp"
#include "grader/execute/runner/probe.hpp"

namespace apod {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLine, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, kind, where, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LineCounts, where, counts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SiteCounts, id, kind, where, counts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchCounts, kernel, where, grid, block, accesses, max_thread_accesses)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trace, findings, totals, lines, sites, launches, is_cut_short)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelProbe, sites, arrays, classes, class_mask, most_accesses)

namespace protocol {

constexpr int kSocket = 3;
constexpr int kSharedMemory = 4;

/// The files of a saved call. A runner that is given their folder serves those requests, and ends.
constexpr const char* kSavedRequests = "requests.json";
constexpr const char* kSavedArrays = "arrays";

/// A slow call gets this share of its limit more, so many times at most.
constexpr double kExtension = 0.1;
constexpr int kMostExtensions = 50;

/// Sends `{"extended": true}` ahead of the reply. Safe in a signal's handler.
void announce_extension();

/// False if the other side has gone.
bool send(int socket, const nlohmann::json& message);

/// The next message. Empty if the other side has gone or sends nonsense, or if `wait`, called before each read, says
/// no.
std::optional<nlohmann::json> receive(int socket, const std::function<bool()>& wait = {});

}  // namespace protocol
}  // namespace apod
