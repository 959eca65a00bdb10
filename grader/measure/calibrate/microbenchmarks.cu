#include <mma.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <thread>

#include "common/cuda/limits.hpp"
#include "grader/measure/calibrate/microbenchmarks.hpp"

namespace apod::estimating {
namespace {

constexpr int kThreads = 256;
constexpr int kBlocksOfSm = 16;
constexpr int kChains = 8;  // independent, so that a pipeline stays full
constexpr int kRounds = 1024;
constexpr int kWordsOfLine = 32;

__global__ void do_nothing() {}

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

// Each step is one instruction of the kind that is measured.
template <class T, class Step>
__global__ void repeat_step(T seed, Step step, T* sink) {
  T chains[kChains];
  for (int i = 0; i < kChains; ++i) chains[i] = seed + static_cast<T>(threadIdx.x + i);
#pragma unroll 16
  for (int round = 0; round < kRounds; ++round) {
    for (T& chain : chains) chain = step(chain, seed);
  }
  T sum = 0;
  for (const T chain : chains) sum += chain;
  if (sum == seed) *sink = sum;  // it keeps the arithmetic alive
}

struct MultiplyAdd {
  template <class T>
  __device__ T operator()(T value, T seed) const {
    return value * seed + seed;
  }
};

struct Rotate {
  __device__ unsigned operator()(unsigned value, unsigned seed) const { return __funnelshift_l(value, seed, value); }
};

struct Sine {
  __device__ float operator()(float value, float /*seed*/) const { return __sinf(value); }
};

struct Widen {
  __device__ float operator()(float value, float /*seed*/) const { return __int_as_float(__double2hiint(value)); }
};

__global__ void multiply_matrices(float seed, float* sink) {
  namespace wmma = nvcuda::wmma;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[kChains];
  wmma::fill_fragment(a, __float2half(seed));
  wmma::fill_fragment(b, __float2half(seed));
  for (int i = 0; i < kChains; ++i) wmma::fill_fragment(sums[i], static_cast<float>(i));
  for (int round = 0; round < kRounds; ++round) {
    for (auto& sum : sums) wmma::mma_sync(sum, a, b, sum);
  }
  float total = 0;
  for (const auto& sum : sums) {
    for (const float element : sum.x) total += element;
  }
  if (total < 0) *sink = total;
}

__global__ void read_shared(float* sink) {
  __shared__ volatile float words[kChains][kThreads];
  for (int i = 0; i < kChains; ++i) words[i][threadIdx.x] = 1;  // each thread reads only its own
  float sum = 0;
  for (int round = 0; round < kRounds; ++round) {
    for (int i = 0; i < kChains; ++i) sum += words[i][threadIdx.x];
  }
  if (sum < 0) *sink = sum;
}

__global__ void read_l2(const float4* values, unsigned mask, float* sink) {
  const unsigned first = blockIdx.x * kThreads + threadIdx.x;
  float sum = 0;
#pragma unroll 8
  for (unsigned round = 0; round < kRounds; ++round) {
    const float4 value = __ldcg(&values[(first + round * 37 * kThreads) & mask]);
    sum += value.x + value.y + value.z + value.w;
  }
  if (sum < 0) *sink = sum;
}

enum class Level { kShared, kL1, kL2, kDram };

// One thread follows a ring, each of whose lines names the next. All but DRAM are timed on a second lap.
template <Level kLevel>
__global__ void chase(const unsigned* ring, int lines, long long* cycles) {
  extern __shared__ unsigned copy[];
  for (int i = 0; kLevel == Level::kShared && i < lines; ++i) copy[i * kWordsOfLine] = ring[i * kWordsOfLine];
  unsigned at = 0;
  for (int lap = 0; lap < (kLevel == Level::kDram ? 1 : 2); ++lap) {
    const long long start = clock64();
    for (int i = 0; i < lines; ++i) {
      at = kLevel == Level::kShared ? copy[at] : kLevel == Level::kL1 ? __ldca(&ring[at]) : __ldcg(&ring[at]);
    }
    cycles[1] = at;  // the clock is read after the last load has arrived
    cycles[0] = clock64() - start;
  }
}

__global__ void add_to_one_address(double* total) { atomicAdd(total, 1.0); }

class Bench {
 public:
  template <class... Parameters, class... Arguments>
  double nanoseconds(void (*kernel)(Parameters...), int blocks, int threads, Arguments... arguments) {
    return 1e6 * timer_.median([&] { kernel<<<blocks, threads, 0, stream_.get()>>>(arguments...); }, 5) - launch_ns_;
  }

  // Of a kernel whose threads take kRounds * kChains steps: steps of an SM in a cycle.
  template <class Kernel, class... Arguments>
  double rate(const CardModel& card, Kernel kernel, Arguments... arguments) {
    const double cycles = nanoseconds(kernel, kBlocksOfSm * card.sms, kThreads, arguments...) * card.clock_mhz / 1e3;
    return 1.0 * kBlocksOfSm * kThreads * kRounds * kChains / cycles;
  }

  template <Level kLevel>
  double latency(int lines) {
    std::vector<unsigned> words(lines * kWordsOfLine);
    for (int i = 0; i < lines; ++i) words[i * kWordsOfLine] = (i + 1) % lines * kWordsOfLine;
    const cuda::DeviceArray<unsigned> ring{std::span<const unsigned>(words)};
    const cuda::DeviceArray<long long> cycles(2);
    const std::size_t shared_bytes = kLevel == Level::kShared ? words.size() * sizeof(unsigned) : 0;
    timer_.median([&] { chase<kLevel><<<1, 1, shared_bytes, stream_.get()>>>(ring.data(), lines, cycles.data()); }, 1);
    return static_cast<double>(cycles.download()[0]) / lines;
  }

  double copy_gb_per_s(std::size_t bytes) {
    return static_cast<double>(bytes) / cuda::time_copy(timer_, stream_.get(), bytes) / 1e6;
  }

  double upload_gb_per_s() {
    const cuda::DeviceArray<std::byte> to(64 << 20);
    void* memory = nullptr;
    cuda::check(cudaMallocHost(&memory, to.size()));
    const std::unique_ptr<void, cuda::Releaser<cudaFreeHost>> from(memory);
    const auto copy = [&] {
      cuda::check(cudaMemcpyAsync(to.data(), memory, to.size(), cudaMemcpyHostToDevice, stream_.get()));
    };
    return static_cast<double>(to.size()) / timer_.median(copy, 5) / 1e6;
  }

  double launch_us() const { return launch_ns_ / 1e3; }

  // As `bench` makes a call: after a sleep, while the grader draws the next inputs.
  double waking_us() {
    std::vector<double> times(21);
    for (double& microseconds : times) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      timer_.chill();
      microseconds = 1e3 * timer_.time([&] { do_nothing<<<1, 1, 0, stream_.get()>>>(); });
    }
    std::sort(times.begin(), times.end());
    return std::max(0.1, times[times.size() / 2] - launch_us());
  }

 private:
  cuda::Stream stream_ = cuda::make_stream();
  cuda::Timer timer_{stream_.get()};
  double launch_ns_ = 1e6 * cuda::time_launch(timer_, stream_.get());
};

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
  CardModel card = ask_driver();
  Bench bench;
  const cuda::DeviceArray<double> sink(1);
  auto* const float_sink = reinterpret_cast<float*>(sink.data());
  constexpr long long kSpinCycles = 20'000'000;
  card.clock_mhz = 1e3 * kSpinCycles / bench.nanoseconds(spin, card.sms, kThreads, kSpinCycles);

  card.fp32_lanes = bench.rate(card, repeat_step<float, MultiplyAdd>, 0.5F, MultiplyAdd{}, float_sink);
  card.fp64_lanes = bench.rate(card, repeat_step<double, MultiplyAdd>, 0.5, MultiplyAdd{}, sink.data());
  card.int_lanes =
      bench.rate(card, repeat_step<unsigned, Rotate>, 77U, Rotate{}, reinterpret_cast<unsigned*>(sink.data()));
  card.special_lanes = bench.rate(card, repeat_step<float, Sine>, 0.5F, Sine{}, float_sink);
  card.conversion_lanes = bench.rate(card, repeat_step<float, Widen>, 0.5F, Widen{}, float_sink);
  card.tensor_lanes = bench.rate(card, multiply_matrices, 0.01F, float_sink) * 16 * 16 * 16 / 32;
  card.l1_bytes = bench.rate(card, read_shared, float_sink) * sizeof(float);

  const cuda::DeviceArray<float4> held(std::bit_floor(static_cast<std::size_t>(card.l2_mb * (1 << 20) / 4)) /
                                       sizeof(float4));
  cuda::check(cudaMemset(held.data(), 0, held.size() * sizeof(float4)));
  const int blocks = kBlocksOfSm * card.sms;
  card.l2_gb_per_s = 1.0 * blocks * kThreads * kRounds * sizeof(float4) /
                     bench.nanoseconds(read_l2, blocks, kThreads, static_cast<const float4*>(held.data()),
                                       static_cast<unsigned>(held.size() - 1), float_sink);
  card.dram_gb_per_s = bench.copy_gb_per_s(std::size_t{1} << 30);
  card.pcie_gb_per_s = bench.upload_gb_per_s();

  card.shared_cycles = bench.latency<Level::kShared>(128);
  card.l1_cycles = bench.latency<Level::kL1>(128);
  card.l2_cycles = bench.latency<Level::kL2>(4096);
  card.dram_cycles = bench.latency<Level::kDram>(4096);

  constexpr int kMany = 1 << 20;
  card.atomic_ns = bench.nanoseconds(add_to_one_address, kMany / kThreads, kThreads, sink.data()) / kMany;
  card.block_ns = bench.nanoseconds(do_nothing, kMany, 32) / kMany;
  card.launch_us = bench.launch_us();
  card.waking_us = bench.waking_us();
  return card;
}

}  // namespace apod::estimating
