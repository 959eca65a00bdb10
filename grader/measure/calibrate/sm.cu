// The rates and latencies of one SM's parts.
#include <mma.h>

#include "grader/measure/calibrate/bench.cuh"

namespace apod::calibrating {
namespace {

constexpr int kChains = 8;  // independent, so that a pipeline stays full
constexpr int kRounds = 512;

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
  if (sum == seed) *sink = sum;
}

// Each step needs the last one's result.
template <int kUnrolled, class T, class Step>
__global__ void chain_steps(T seed, Step step, T* sink) {
  T value = seed + static_cast<T>(threadIdx.x);
#pragma unroll kUnrolled
  for (int round = 0; round < kRounds * kChains; ++round) value = step(value, seed);
  if (value == seed) *sink = value;
}

template <int kCount>
struct MultiplyAdds {
  template <class T>
  __device__ T operator()(T value, T seed) const {
#pragma unroll
    for (int i = 0; i < kCount; ++i) value = value * seed + seed;
    return value;
  }
};

// As long as it takes to count a loop's trip and test its end, so that only the branch is left over.
using ShortBody = MultiplyAdds<4>;

// Too long to be predicated. The lanes in `parting` go the other way.
struct Fork {
  static constexpr int kLength = 16;
  __device__ float operator()(float value, float seed) const {
    if ((threadIdx.x & parting) == 0) {
      value = MultiplyAdds<kLength>()(value, seed);
    } else {
#pragma unroll
      for (int i = 0; i < kLength; ++i) value = value * value + seed;
    }
    __syncwarp();
    return value;
  }
  unsigned parting;
};

struct Rotate {
  __device__ unsigned operator()(unsigned value, unsigned seed) const { return __funnelshift_l(value, seed, value); }
};

struct Truncate {
  __device__ float operator()(float value, float /*seed*/) const { return __int_as_float(__float2int_rz(value)); }
};

struct Sine {
  __device__ float operator()(float value, float /*seed*/) const { return __sinf(value); }
};

struct Widen {
  __device__ float operator()(float value, float /*seed*/) const { return __int_as_float(__double2hiint(value)); }
};

struct Shuffle {
  __device__ float operator()(float value, float /*seed*/) const { return __shfl_xor_sync(~0U, value, 1); }
};

struct Meet {
  __device__ float operator()(float value, float seed) const {
    __syncthreads();
    return value * seed + seed;
  }
};

struct Divide {
  __device__ std::uint64_t operator()(std::uint64_t value, std::uint64_t seed) const {
    return (value | std::uint64_t{1} << 60) / seed;
  }
};

__constant__ unsigned constant_zeros[kLanes];

struct ReadOwnConstant {
  __device__ unsigned operator()(unsigned value, unsigned /*seed*/) const {
    return constant_zeros[(value + threadIdx.x) % kLanes];
  }
};

// Shared memory has no atomic for floats, so this is a load and a compare-and-swap.
__global__ void add_to_shared(float* sink) {
  __shared__ float sums[kThreads];
  sums[threadIdx.x] = 0;
#pragma unroll 8
  for (int round = 0; round < kRounds * kChains; ++round) atomicAdd(&sums[threadIdx.x], 1.0F);
  if (sums[threadIdx.x] < 0) *sink = 0;
}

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

// One warp, each of whose lanes reads a word that holds its own address. No arithmetic lies between the loads.
__global__ void chase_shared(unsigned stride, unsigned* sink) {
  __shared__ unsigned words[kLanes * kLanes];
  for (unsigned i = threadIdx.x; i < kLanes * kLanes; i += kLanes) words[i] = __cvta_generic_to_shared(&words[i]);
  __syncwarp();  // the words are written
  unsigned at = words[threadIdx.x * stride];
#pragma unroll 32
  for (int round = 0; round < kRounds * kChains; ++round) at = *static_cast<unsigned*>(__cvta_shared_to_generic(at));
  *sink = at;
}

__global__ void chase_l1(unsigned long long* word) {
  auto at = *word = reinterpret_cast<unsigned long long>(word);
#pragma unroll 32
  for (int round = 0; round < kRounds * kChains; ++round) at = __ldca(reinterpret_cast<unsigned long long*>(at));
  *word = at;
}

// Steps of an SM in a cycle, for a kernel whose threads take kRounds * kChains.
template <class Kernel, class... Arguments>
double rate(Bench& bench, Kernel kernel, Arguments... arguments) {
  const int blocks = 4 * bench.wave();
  return 1.0 * blocks / bench.card.sms * kThreads * kRounds * kChains /
         bench.cycles(kernel, blocks, kThreads, arguments...);
}

template <class T, class Step>
double lanes_of(Bench& bench, T seed, Step step) {
  return nearest_power_of_two(rate(bench, repeat_step<T, Step>, seed, step, bench.sink<T>()));
}

template <int kUnrolled, class T, class Step>
double latency_of(Bench& bench, T seed, Step step, int threads = kLanes) {
  return bench.cycles(chain_steps<kUnrolled, T, Step>, 1, threads, seed, step, bench.sink<T>()) / (kRounds * kChains);
}

}  // namespace

void measure_sm(Bench& bench) {
  CardModel& card = bench.card;
  card.fp32_lanes = lanes_of(bench, 0.5F, MultiplyAdds<1>{});
  card.fp64_lanes = lanes_of(bench, 0.5, MultiplyAdds<1>{});
  card.int_lanes = lanes_of(bench, 77U, Rotate{});
  card.special_lanes = lanes_of(bench, 0.5F, Sine{});
  card.conversion_lanes = lanes_of(bench, 0.5F, Widen{});
  card.shuffle_lanes = lanes_of(bench, 0.5F, Shuffle{});
  card.tensor_lanes = rate(bench, multiply_matrices, 0.01F, bench.sink<float>()) * 16 * 16 * 16 / kLanes;
  card.l1_bytes = nearest_power_of_two(rate(bench, read_shared, bench.sink<float>())) * sizeof(float);
  card.shared_swap_passes = card.l1_bytes / sizeof(float) / rate(bench, add_to_shared, bench.sink<float>()) - 1;
  card.constant_lanes = kMostThreads / latency_of<8>(bench, 0U, ReadOwnConstant{}, kMostThreads);
  card.division_lanes = kMostThreads / latency_of<1>(bench, std::uint64_t{12345}, Divide{}, kMostThreads);

  const double short_body = latency_of<32>(bench, 0.5F, ShortBody{});
  card.branch_cycles = latency_of<1>(bench, 0.5F, ShortBody{}) - short_body;
  card.parting_cycles =
      latency_of<4>(bench, 0.5F, Fork{1}) - latency_of<4>(bench, 0.5F, Fork{0}) - short_body * Fork::kLength / 4;
  card.barrier_cycles = latency_of<32>(bench, 0.5F, Meet{}, kThreads);
  card.special_cycles = latency_of<32>(bench, 0.5F, Truncate{});
  card.division_cycles = latency_of<1>(bench, std::uint64_t{12345}, Divide{}) - card.branch_cycles;
  const auto shared_latency = [&](unsigned stride) {
    return bench.cycles(chase_shared, 1, kLanes, stride, bench.sink<unsigned>()) / (kRounds * kChains);
  };
  card.l1_cycles = bench.cycles(chase_l1, 1, 1, bench.sink<unsigned long long>()) / (kRounds * kChains);
  card.shared_cycles = shared_latency(1);
  card.pass_cycles = (shared_latency(kLanes) - card.shared_cycles) / (kLanes - 1);
}

}  // namespace apod::calibrating
