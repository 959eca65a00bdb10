// The caches, DRAM and global atomics. All kernels work on a table of zeros, whose size is a power of two.
#include <bit>
#include <cmath>

#include "grader/measure/calibrate/bench.cuh"

namespace apod::calibrating {
namespace {

constexpr unsigned kGolden = 0x9e3779b1;  // odd, so its multiples visit every line once
constexpr std::size_t kLineBytes = 128;
constexpr std::size_t kInL1 = 16 << 10;
constexpr std::size_t kInDram = 512 << 20;
constexpr unsigned kWordsOfAll = 1 << 18;
constexpr unsigned kReaders = 64;  // threads of a block that reads them
constexpr int kRequests = 128;     // of each warp

__device__ unsigned thread_rank() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ unsigned scrambled(unsigned number) {
  number *= kGolden;
  number = (number ^ number >> 15) * 0x85ebca6b;
  return number ^ number >> 13;
}

enum class Access { kCachedRead, kRead, kWrite, kAtomic };

// So many lanes together touch a line that is drawn at random. Each lane keeps to its own bank.
template <Access kAccess>
__global__ void touch_lines(unsigned* table, unsigned lines, unsigned together, unsigned* sink) {
  const unsigned first = thread_rank() / together * kRequests;
  unsigned sum = 0;
#pragma unroll 8
  for (unsigned i = 0; i < kRequests; ++i) {
    unsigned* word = &table[__umulhi(scrambled(first + i), lines) * kLanes + threadIdx.x % kLanes];
    if (kAccess == Access::kCachedRead) sum += __ldca(word);
    if (kAccess == Access::kRead) sum += __ldcg(word);
    if (kAccess == Access::kWrite) *word = 0;
    if (kAccess == Access::kAtomic) atomicAdd(word, lines >> 31);  // 0, which the compiler cannot know
  }
  if (sum != 0) *sink = sum;
}

// Whole lines in order, with next to no arithmetic between the loads.
template <class Word, Access kAccess>
__global__ void sweep(const Word* table, unsigned mask, int laps, unsigned* sink) {
  constexpr unsigned kStretch = 16 * kLanes;
  unsigned sum = 0;
  for (int lap = 0; lap < laps; ++lap) {
    const Word* first = &table[(thread_rank() / kLanes + lap * kGolden) * kStretch & mask] + threadIdx.x % kLanes;
#pragma unroll
    for (unsigned i = 0; i < kStretch; i += kLanes) {
      if constexpr (kAccess == Access::kCachedRead) {
        sum += __ldca(first + i);
      } else {
        const Word words = __ldcg(first + i);
        sum += (words.x | words.y) + (words.z | words.w);
      }
    }
  }
  if (sum != 0) *sink = sum;
}

// Every block reads all of a table that the L1 cache cannot hold.
__global__ void read_all(const unsigned* table, unsigned* sink) {
  unsigned sum = 0;
#pragma unroll 16
  for (unsigned first = 0; first < kWordsOfAll; first += kReaders) sum += __ldca(&table[first + threadIdx.x]);
  if (sum != 0) *sink = sum;
}

// Each warp asks for so many lines at once, and waits for them before it asks for more.
template <int kAtOnce>
__global__ void wander(const unsigned* table, unsigned mask, int rounds, unsigned* sink) {
  const unsigned step = (gridDim.x * blockDim.x + kLanes) * kGolden;
  unsigned at = thread_rank() / kLanes * kLanes * kGolden + threadIdx.x % kLanes;
  unsigned zero = 0;
#pragma unroll 8
  for (int round = 0; round < rounds; ++round) {
    const unsigned* from = table + zero;
    zero = 0;
    for (int i = 0; i < kAtOnce; ++i, at += step) {
      zero |= __ldcg(from + (at & mask));
    }
  }
  if (zero != 0) *sink = zero;
}

// Warps take `places` addresses in turn, `apart` values from each other.
template <class T>
__global__ void crowd(T* table, unsigned places, unsigned apart, T zero) {
  atomicAdd(&table[thread_rank() / kLanes % places * apart + threadIdx.x / kThreads], zero);  // so it is not merged
}

class MemoryBench {
 public:
  explicit MemoryBench(Bench& bench) : bench_(bench), card_(bench.card) {
    cuda::check(cudaMemset(table_.data(), 0, kInDram));
  }

  void measure_rates() {
    const double sm_cycles_a_ns = card_.sms * card_.clock_mhz / 1e3;
    const int wave = bench_.wave();
    card_.l1_requests = swept<unsigned, Access::kCachedRead>(wave, kInL1, 256) / kLineBytes / sm_cycles_a_ns;
    card_.l1_lines = lines_a_ns<Access::kCachedRead>(kInL1, 1) / sm_cycles_a_ns;
    card_.link_bytes = swept<uint4, Access::kRead>(1, in_l2_ / 8, 1024) / (card_.clock_mhz / 1e3);
    card_.l2_gb_per_s = swept<uint4, Access::kRead>(wave, in_l2_, 64);
    card_.link_lines =
        1.0 * kMostThreads * kRequests /
        bench_.cycles(touch_lines<Access::kRead>, 1, kMostThreads, table_.data(), 1024U, 1U, bench_.sink<unsigned>());
    const int readers = 8 * card_.sms * card_.blocks;
    const double all_ns = bench_.nanoseconds(read_all, readers, kReaders, table_.data(), bench_.sink<unsigned>());
    card_.l1_sharing = std::max(1.0, 1.0 * readers * kWordsOfAll * sizeof(unsigned) / all_ns / card_.l2_gb_per_s);
    card_.dram_gb_per_s =
        kInDram / (1e3 * cuda::time_copy(bench_.timer, bench_.stream, kInDram) - card_.launch_us) / 1e3;
    card_.l2_store_cost = card_.l2_gb_per_s / kLineBytes / lines_a_ns<Access::kWrite>(in_l2_, kLanes);
    card_.l2_lone_bytes = card_.l2_gb_per_s / lines_a_ns<Access::kRead>(in_l2_, 1);
    card_.l2_atomic_bytes = card_.l2_gb_per_s / lines_a_ns<Access::kAtomic>(in_l2_, 1);

    // DRAM bounds random reads of both these tables, so their rates differ as their chances to miss do.
    const double l2_bytes = card_.l2_mb * (1 << 20);
    const double near = 2 * l2_bytes;
    const double far_rate = lines_a_ns<Access::kRead>(kInDram, 1);
    const double ratio = far_rate / lines_a_ns<Access::kRead>(static_cast<std::size_t>(near), 1);
    const double kept = (1 - ratio) / (1 / near - ratio / kInDram);
    card_.l2_kept_share = std::clamp(kept / l2_bytes, 0.25, 1.0);
    card_.dram_lone_bytes = card_.dram_gb_per_s / (far_rate * (1 - card_.l2_kept_share * l2_bytes / kInDram));
  }

  void measure_latencies() {
    constexpr int kSeveral = 4;
    card_.l2_cycles = latency<1>(1, in_l2_ / 8, 8192);
    card_.dram_cycles = latency<1>(1, kInDram, 1024);
    const double several_from_dram = latency<kSeveral>(1, kInDram, 1024);
    card_.l2_spread_cycles = (latency<kSeveral>(1, in_l2_ / 8, 8192) - card_.l2_cycles) / std::log(kSeveral);
    card_.dram_spread_cycles = (several_from_dram - card_.dram_cycles) / std::log(kSeveral);

    // As many warps as would keep DRAM three quarters busy, if their wait did not grow.
    const double asked = kSeveral * kLineBytes * card_.sms * card_.clock_mhz / 1e3 / card_.dram_gb_per_s;
    const int warps = std::clamp(static_cast<int>(0.75 * several_from_dram / asked), 2, kLanes);
    const double loaded = latency<kSeveral>(warps, kInDram, 256);
    const double load = warps * asked / loaded;
    card_.dram_queueing = (loaded / several_from_dram - 1) * (1 - load) / load;
  }

  void measure_crowds() {
    card_.atomic_ns = between_atomics<unsigned>(1, 0);
    card_.float_atomic_ns = between_atomics<float>(1, 0);
    card_.wide_atomic_ns = between_atomics<double>(4, 4);  // in several sectors, or the adder's latency would bound it
    const double slices = card_.atomic_ns / between_atomics<unsigned>(kLanes, kLanes);  // that 32 lines in a row lie in
    card_.slice_bytes = static_cast<int>(nearest_power_of_two(kLanes * kLineBytes / slices));
  }

 private:
  template <Access kAccess>
  double lines_a_ns(std::size_t bytes, unsigned together) {
    const int blocks = 2 * bench_.wave();
    return 1.0 * blocks * kThreads / together * kRequests /
           bench_.nanoseconds(touch_lines<kAccess>, blocks, kThreads, table_.data(),
                              static_cast<unsigned>(bytes / kLineBytes), together, bench_.sink<unsigned>());
  }

  // Bytes in a nanosecond.
  template <class Word, Access kAccess>
  double swept(int blocks, std::size_t bytes, int laps) {
    const int threads = blocks == 1 ? kMostThreads : kThreads;
    return 16.0 * sizeof(Word) * blocks * threads * laps /
           bench_.nanoseconds(sweep<Word, kAccess>, blocks, threads, reinterpret_cast<const Word*>(table_.data()),
                              static_cast<unsigned>(bytes / sizeof(Word) - 1), laps, bench_.sink<unsigned>());
  }

  // With so many warps on each SM. A small table is soon in its cache.
  template <int kAtOnce>
  double latency(int warps, std::size_t bytes, int rounds) {
    return bench_.cycles(wander<kAtOnce>, card_.sms, warps * kLanes, table_.data(),
                         static_cast<unsigned>(bytes / sizeof(unsigned) - 1), rounds, bench_.sink<unsigned>()) /
           rounds;
  }

  template <class T>
  double between_atomics(unsigned places, unsigned apart) {
    constexpr int kBlocks = 1024;
    return bench_.nanoseconds(crowd<T>, kBlocks, kThreads, reinterpret_cast<T*>(table_.data()), places, apart, T{}) /
           (kBlocks * kThreads);
  }

  Bench& bench_;
  CardModel& card_;
  cuda::DeviceArray<unsigned> table_{kInDram / sizeof(unsigned)};
  std::size_t in_l2_ = std::bit_floor(static_cast<std::size_t>(card_.l2_mb * (1 << 20) / 3));
};

}  // namespace

void measure_memory(Bench& bench) {
  MemoryBench memory(bench);
  memory.measure_rates();
  memory.measure_latencies();
  memory.measure_crowds();
}

}  // namespace apod::calibrating
