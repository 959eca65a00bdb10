/// @file
/// What the microbenchmarks share. Each group of them fills in some of a card's model, and may use what the earlier
/// ones found.
#pragma once

#include <cmath>

#include "common/cuda/device_context.hpp"
#include "common/cuda/limits.hpp"
#include "grader/execute/cards/card_model.hpp"

namespace apod::calibrating {

constexpr int kThreads = 256;
constexpr int kMostThreads = 1024;
constexpr int kLanes = 32;

/// For what hardware has a power of two of, and a loop's own instructions make seem a little less.
inline double nearest_power_of_two(double value) { return std::exp2(std::round(std::log2(value))); }

struct Bench {
  /// Of cold runs.
  double microseconds(const std::function<void()>& work) { return 1e3 * timer.median(work, 7); }

  /// Beyond those of an empty launch.
  template <class... Parameters, class... Arguments>
  double nanoseconds(void (*kernel)(Parameters...), int blocks, int threads, Arguments... arguments) {
    return 1e3 * (microseconds([&] { kernel<<<blocks, threads, 0, stream>>>(arguments...); }) - card.launch_us);
  }

  template <class Kernel, class... Arguments>
  double cycles(Kernel kernel, int blocks, int threads, Arguments... arguments) {
    return nanoseconds(kernel, blocks, threads, arguments...) * card.clock_mhz / 1e3;
  }

  /// The blocks of kThreads that the card holds at once.
  int wave() const { return card.sms * (card.threads / kThreads); }

  /// Where a kernel may store, to keep its work alive.
  template <class T>
  T* sink() const {
    return reinterpret_cast<T*>(sink_words.data());
  }

  CardModel card;
  cuda::DeviceContext context{};
  cudaStream_t stream = context.stream();
  cuda::Timer timer{stream};
  cuda::DeviceArray<double> sink_words{1};
};

void measure_clock_and_launches(Bench& bench);
void measure_sm(Bench& bench);
void measure_memory(Bench& bench);
void measure_runtime(Bench& bench);

}  // namespace apod::calibrating
