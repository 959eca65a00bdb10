// What the host and the driver add: launches, waits, copies and allocations. Also the context's sort and scan.
#include <algorithm>
#include <chrono>
#include <random>
#include <thread>

#include "grader/measure/calibrate/bench.cuh"

namespace apod::calibrating {
namespace {

constexpr std::size_t kSmall = 4096;
constexpr std::size_t kMedium = 4 << 20;
constexpr std::size_t kLarge = 32 << 20;

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

__global__ void touch_pages(float* memory) { memory[blockIdx.x * blockDim.x + threadIdx.x] = 0; }

void launch_nothing(const Bench& bench) { spin<<<1, 1, 0, bench.stream>>>(0); }

// Microseconds of one, in a series that follows `first`.
double each_of_many(Bench& bench, const std::function<void()>& work, const std::function<void()>& first = [] {}) {
  constexpr int kMany = 50;
  const double series = bench.microseconds([&] {
    first();
    for (int i = 0; i < kMany; ++i) work();
  });
  return (series - bench.microseconds(first)) / kMany;
}

// As `bench` makes a call: after a sleep, while the grader draws the next inputs.
double after_sleep(Bench& bench, const std::function<void()>& work) {
  std::vector<double> times(11);
  for (double& microseconds : times) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    bench.timer.chill();
    microseconds = 1e3 * bench.timer.time(work);
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

double added_by_waking(Bench& bench, const std::function<void()>& work) {
  constexpr double kLeast = 0.1;  // a card's file holds no zeros
  const double awake = bench.microseconds(work);
  return std::max(after_sleep(bench, work) - awake, kLeast);
}

// A time as a straight line in the bytes.
struct Line {
  Line(Bench& bench, std::size_t few, std::size_t many, const std::function<void(std::size_t)>& work)
      : of_few(bench.microseconds([&] { work(few); })),
        gb_per_s(static_cast<double>(many - few) / std::max(bench.microseconds([&] { work(many); }) - of_few, 1.0) /
                 1e3) {}

  double of_few;
  double gb_per_s;
};

void measure_copies(Bench& bench) {
  CardModel& card = bench.card;
  const cuda::DeviceArray<std::byte> device(kLarge);
  std::vector<std::byte> host(kLarge);
  const auto there_and_back = [&](std::size_t bytes) {
    cuda::check(cudaMemcpy(device.data(), host.data(), bytes, cudaMemcpyHostToDevice));
    cuda::check(cudaMemcpy(host.data(), device.data(), bytes, cudaMemcpyDeviceToHost));
  };
  card.pageable_gb_per_s = 2 * Line(bench, kSmall, kLarge / 2, there_and_back).gb_per_s;
  card.waking_call_us = added_by_waking(bench,
                                        [&] {
                                          cuda::check(cudaMemsetAsync(device.data(), 0, kSmall, bench.stream));
                                          there_and_back(kSmall);
                                        }) /
                        3;
  card.registering_gb_per_s = Line(bench, kSmall, kLarge, [&](std::size_t bytes) {
                                cuda::check(cudaHostRegister(host.data(), bytes, cudaHostRegisterDefault));
                                cuda::check(cudaHostUnregister(host.data()));
                              }).gb_per_s;
  cuda::check(cudaHostRegister(host.data(), kLarge, cudaHostRegisterDefault));
  const std::unique_ptr<void, cuda::Releaser<cudaHostUnregister>> pinned(host.data());
  card.pcie_gb_per_s = 2 * Line(bench, kSmall, kLarge, there_and_back).gb_per_s;
}

void measure_allocations(Bench& bench) {
  CardModel& card = bench.card;
  const auto allocate = [](std::size_t bytes) { const cuda::DeviceArray<std::byte> array(bytes); };
  card.small_allocation_us = each_of_many(bench, [&] { allocate(kSmall); });
  card.allocation_gb_per_s = Line(bench, kMedium, 8 * kLarge, allocate).gb_per_s;
  card.allocation_us = after_sleep(bench, [&] {
    const cuda::DeviceArray<float> array(kMedium / sizeof(float));
    touch_pages<<<array.size() / kThreads, kThreads, 0, bench.stream>>>(array.data());
  });
  const Line pinned(bench, kSmall, kLarge / 2, [](std::size_t bytes) {
    void* memory = nullptr;
    cuda::check(cudaMallocHost(&memory, bytes));
    cuda::check(cudaFreeHost(memory));
  });
  card.pinning_us = pinned.of_few;
  card.pinning_gb_per_s = pinned.gb_per_s;
  card.managed_gb_per_s = Line(bench, kSmall, kLarge / 2, [&](std::size_t bytes) {
                            float* memory = nullptr;
                            cuda::check(cudaMallocManaged(&memory, bytes));
                            touch_pages<<<bytes / sizeof(float) / kThreads, kThreads, 0, bench.stream>>>(memory);
                            cuda::check(cudaFree(memory));
                          }).gb_per_s;
  card.stream_us = each_of_many(bench, [] { cuda::make_stream(); });
}

// A pass sorts by 8 bits.
void measure_sorts(Bench& bench) {
  CardModel& card = bench.card;
  constexpr int kInOneBlock = 2048;
  constexpr int kFew = 1 << 15;
  constexpr int kMany = 1 << 22;
  std::vector<std::uint32_t> drawn(kMany);
  std::generate(drawn.begin(), drawn.end(), std::mt19937());
  const cuda::DeviceArray<std::uint32_t> keys{std::span<const std::uint32_t>(drawn)};
  const cuda::DeviceArray<std::uint32_t> sorted(kMany);
  const cuda::DeviceArray<int> results(kMany);
  const auto* values = reinterpret_cast<const int*>(keys.data());
  const auto pass = [&](int count) {
    const auto sort = [&](int bits) {
      return bench.microseconds([&] {
        bench.context.release_scratch();
        bench.context.sort_pairs(keys.data(), values, sorted.data(), results.data(), count, bits);
      });
    };
    return (sort(32) - sort(8)) / 3;
  };
  card.block_sort_pass_us = pass(kInOneBlock);
  card.sort_pass_us = pass(kFew);
  card.sort_share = 16.0 * (kMany - kFew) / (pass(kMany) - card.sort_pass_us) / 1e3 / card.dram_gb_per_s;
  const Line scan(bench, kSmall, kMany * sizeof(int), [&](std::size_t bytes) {
    bench.context.release_scratch();
    bench.context.exclusive_scan(values, results.data(), static_cast<int>(bytes / sizeof(int)));
  });
  card.scan_us = scan.of_few - card.launch_us;
  card.scan_share = 2 * scan.gb_per_s / card.dram_gb_per_s;
}

}  // namespace

void measure_clock_and_launches(Bench& bench) {
  CardModel& card = bench.card;
  constexpr long long kLong = 2'000'000;
  constexpr long long kBrief = 4000;
  constexpr int kWaves = 50;
  constexpr int kManyBlocks = 1 << 18;
  card.launch_us = 1e3 * cuda::time_launch(bench.timer, bench.stream);
  card.clock_mhz = 1e3 * kLong / bench.nanoseconds(spin, card.sms, kThreads, kLong);
  card.block_ns = bench.nanoseconds(spin, kManyBlocks, kLanes, 0LL) / kManyBlocks;
  card.block_cycles = bench.cycles(spin, kWaves * bench.wave(), kThreads, kBrief) / kWaves - kBrief;

  const auto launch = [&] { launch_nothing(bench); };
  card.call_us = each_of_many(bench, launch);
  card.queued_us = each_of_many(bench, launch, [&] { spin<<<1, 1, 0, bench.stream>>>(kLong); });
  card.wait_us = each_of_many(bench, [&] { launch(), bench.context.synchronize(); }) - card.launch_us;
  card.waking_us = added_by_waking(bench, launch);
}

void measure_runtime(Bench& bench) {
  measure_copies(bench);
  measure_allocations(bench);
  measure_sorts(bench);
}

}  // namespace apod::calibrating
