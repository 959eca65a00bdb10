#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "common/base/text.hpp"
#include "grader/assess/technique/requirements.hpp"

namespace apod {
namespace {

// A launch is serial if its work would not keep this many threads as busy as its busiest.
constexpr double kFewestThreads = 8;
// One thread may add up what many have stored, which is at most half of all accesses.
constexpr double kMostSerialShare = 0.57;
constexpr double kMostGrowingSerialShare = 0.3;
// Enough for the host to build a tree that kernels then search.
constexpr double kMostHostAccessesPerKernelAccess = 4;

std::string whole(double number) { return with_commas(static_cast<std::int64_t>(number)); }

const WatchedCase& smallest_launching(const TechniqueEvidence& evidence) {
  return *std::ranges::find_if(evidence.passed, [&](const WatchedCase& watched) {
    return watched.count("accesses") > 0 || &watched == &evidence.counted;
  });
}

// Whether the bytes that reach the host grow with the inputs. A fixed grid's partial sums do not.
bool host_gets_the_bulk(const TechniqueEvidence& evidence) {
  const WatchedCase& smallest = smallest_launching(evidence);
  const double seen = evidence.counted.count("device_to_host_bytes") - smallest.count("device_to_host_bytes");
  return seen > 0 && seen >= (evidence.counted.input_bytes - smallest.input_bytes) / 2;
}

// The host can only have done the work if data reached it.
Mismatch check_host_share(const TechniqueEvidence& evidence) {
  const WatchedCase& counted = evidence.counted;
  const double seen = counted.count("device_to_host_bytes");
  if (seen == 0) return std::nullopt;
  const std::string opening = fmt::format("The work is done on the host, which fetches {} bytes", whole(seen));

  const double by_host = counted.count("host_accesses");
  const double enough = std::max(1.0, by_host / kMostHostAccessesPerKernelAccess);
  if (const double live = evidence.live.amount("accesses", enough); live < enough) {
    return fmt::format("{} and makes {} loads and stores. The outputs depend on {} by kernels.{}", opening,
                       whole(by_host), whole(live), dead_work_note(evidence, "accesses"));
  }
  const bool gets_the_bulk = host_gets_the_bulk(evidence);
  if (!gets_the_bulk && evidence.live.depends_on_loads_from(counted.inputs)) return std::nullopt;

  // Kernels that work on what the host has rearranged read much. Those that only carry data to it and back do not.
  double by_kernels = 0;
  for (const std::string& name : counted.inputs) by_kernels += counted.count("global_load_bytes." + name);
  const double carried = gets_the_bulk ? std::min(by_kernels, counted.input_bytes) : 0;
  const double much = carried + std::max(counted.input_bytes / 2, 3 * counted.output_bytes);
  if (const double live = evidence.live.amount("load_bytes", much); live < much) {
    return fmt::format("{}. The inputs hold {}, and the outputs depend on only {} that kernels read.{}", opening,
                       whole(counted.input_bytes), whole(live), dead_work_note(evidence, "accesses"));
  }
  return std::nullopt;
}

double serial_part(const LaunchCounts& launch) {
  const auto busiest = static_cast<double>(launch.max_thread_accesses);
  const auto all = static_cast<double>(launch.accesses);
  return all < kFewestThreads * busiest ? all : busiest;
}

double serial_accesses(const WatchedCase& watched) {
  double serial = 0;
  for (const LaunchCounts& launch : watched.trace.launches) serial += serial_part(launch);
  return serial;
}

bool serial_work_grows(const TechniqueEvidence& evidence) {
  return serial_accesses(evidence.passed.back()) > kFewestThreads * serial_accesses(smallest_launching(evidence));
}

// One thread's last step over a fixed grid's sums does not grow with the data, and fades on the larger cases.
bool serial_work_keeps_pace(const TechniqueEvidence& evidence) {
  const auto is_much = [](const WatchedCase& watched) {
    return serial_accesses(watched) > kMostGrowingSerialShare * watched.count("accesses");
  };
  const auto largest = evidence.passed | std::views::reverse | std::views::take(3);
  return is_much(evidence.counted) && std::ranges::all_of(largest, is_much) && serial_work_grows(evidence);
}

// Threads that only go through the motions swell the totals, so the serial share is taken again without them.
Mismatch check_many_threads_matter(const TechniqueEvidence& evidence) {
  const std::vector<LaunchCounts>& launches = evidence.counted.trace.launches;
  const auto busiest_thread =
      static_cast<double>(std::ranges::max(launches, {}, &LaunchCounts::max_thread_accesses).max_thread_accesses);
  const double serial = serial_accesses(evidence.counted);
  const double most_share = serial_work_grows(evidence) ? kMostGrowingSerialShare : kMostSerialShare;
  const std::optional<SourceLine> load =
      evidence.live.load_that_matters_in_one_thread(kFewestThreads * busiest_thread, serial / most_share - serial);
  if (!load) return std::nullopt;
  return fmt::format(
      "The work is not spread over threads. Many threads read at {}, but the outputs depend on only one of them.\n"
      "Does each thread take a part of its own, chosen by blockIdx and threadIdx?",
      place_of(*load));
}

Mismatch check_spread(const TechniqueEvidence& evidence) {
  const std::vector<LaunchCounts>& launches = evidence.counted.trace.launches;
  const double serial = serial_accesses(evidence.counted);
  if (serial == 0) return "The kernels read and write nothing: the work must be done on the GPU.";

  const auto has_two_warps = [](const WatchedCase& watched) {
    return std::ranges::any_of(watched.trace.launches, [](const LaunchCounts& launch) {
      const auto volume = [](const std::array<unsigned, 3>& sides) { return 1.0 * sides[0] * sides[1] * sides[2]; };
      return volume(launch.grid) * volume(launch.block) > 32;
    });
  };
  if (evidence.has_every_case && std::ranges::none_of(evidence.passed, has_two_warps)) {
    return fmt::format(
        "The work is not spread over threads. No launch has more than one warp, not even on {}.\n"
        "A GPU needs thousands of threads: let the grid grow with the data.",
        evidence.passed.back().description);
  }

  const double enough = serial / (serial_work_keeps_pace(evidence) ? kMostGrowingSerialShare : kMostSerialShare);
  if (const double live = evidence.live.amount("accesses", enough); live < enough) {
    const LaunchCounts& worst = *std::ranges::max_element(launches, {}, serial_part);
    return fmt::format(
        "The work is not spread over threads. In {}, launched at {}, one thread makes {} loads and stores, and the "
        "outputs depend on {} in all.{}\nGive each thread a part of its own, chosen by blockIdx and threadIdx.",
        printable(worst.kernel), place_of(worst.where), whole(static_cast<double>(worst.max_thread_accesses)),
        whole(live), dead_work_note(evidence, "accesses"));
  }
  return check_many_threads_matter(evidence);
}

}  // namespace

Mismatch check_work_is_on_gpu(const TechniqueEvidence& evidence) {
  if (evidence.counted.count("launches") == 0) return "No kernel was launched: the work must be done on the GPU.";
  const Mismatch by_host = check_host_share(evidence);
  return by_host ? by_host : check_spread(evidence);
}

}  // namespace apod
