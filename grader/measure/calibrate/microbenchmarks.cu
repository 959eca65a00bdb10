#include "grader/measure/calibrate/bench.cuh"
#include "grader/measure/calibrate/microbenchmarks.hpp"

namespace apod::estimating {
namespace {

CardModel ask_driver() {
  int device = 0;
  cudaDeviceProp all{};
  cuda::check(cudaGetDevice(&device));
  cuda::check(cudaGetDeviceProperties(&all, device));
  const int shared_kb = static_cast<int>(all.sharedMemPerMultiprocessor >> 10);
  return {.name = all.name,
          .source = "measured by apod calibrate",
          .capability = 10 * all.major + all.minor,
          .sms = all.multiProcessorCount,
          .memory_gb = static_cast<double>(all.totalGlobalMem >> 20) / 1024,
          .l2_mb = all.l2CacheSize / 1048576.0,
          .l1_and_shared_kb = (shared_kb / 32 + 1) * 32,  // the driver does not say, but the L1 cache keeps 28 or 32
          .shared_kb = shared_kb,
          .threads = all.maxThreadsPerMultiProcessor,
          .blocks = all.maxBlocksPerMultiProcessor};
}

}  // namespace

CardModel measure_card() {
  calibrating::Bench bench{ask_driver()};
  calibrating::measure_clock_and_launches(bench);
  calibrating::measure_sm(bench);
  calibrating::measure_memory(bench);
  calibrating::measure_runtime(bench);
  return bench.card;
}

}  // namespace apod::estimating
