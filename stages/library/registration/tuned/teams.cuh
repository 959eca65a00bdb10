/// @file
/// The threads that share one item of a pass: one, a warp or a block. All of them must make each call.
#pragma once

#include <cstring>
#include <type_traits>

#include "stages/library/registration/tuned/plane_sums.cuh"
#include "stages/library/spatial/tuned/warp.cuh"

namespace apod::tuned {

struct LoneThread {
  static constexpr int kSize = 1;
  static constexpr int kBlockThreads = 64;  ///< Small blocks spread the items over more multiprocessors.

  __device__ static int rank() { return 0; }
};

struct WarpTeam {
  static constexpr int kSize = kWarpSize;
  static constexpr int kWarpsInABlock = 4;
  static constexpr int kBlockThreads = kWarpsInABlock * kWarpSize;

  __device__ static int rank() { return static_cast<int>(threadIdx.x) % kWarpSize; }
  __device__ static int place_in_block() { return static_cast<int>(threadIdx.x) / kWarpSize; }

  /// The sum of the lanes' parts, each a number or made of doubles. All get the same bits, on every run.
  template <class Sums>
  __device__ static Sums sum(Sums part) {
    using Value = std::conditional_t<std::is_arithmetic_v<Sums>, Sums, double>;
    return each_word<Value>(part, [](Value value) { return over_warp(value); });
  }

  /// Every lane calls `visit` with the value of each lane that is `wanted`, in their order.
  template <class T, class Visit>
  __device__ static void in_turn(bool wanted, T value, Visit visit) {
    for (unsigned left = __ballot_sync(kAllLanes, wanted); left != 0; left &= left - 1) {
      const int lane = __ffs(static_cast<int>(left)) - 1;
      visit(each_word<int>(value, [&](int word) { return __shfl_sync(kAllLanes, word, lane); }));
    }
  }

 private:
  template <class Word, class T, class Change>
  __device__ static T each_word(T whole, Change change) {
    constexpr std::size_t kBytes = sizeof(T);
    Word words[kBytes / sizeof(Word)];
    memcpy(words, &whole, kBytes);
#pragma unroll
    for (Word& word : words) word = change(word);
    memcpy(&whole, words, kBytes);
    return whole;
  }
};

struct BlockTeam {
  static constexpr int kSize = 512;  ///< With more, a fit's sums would not stay in registers.
  static constexpr int kBlockThreads = kSize;
  static constexpr int kWarps = kSize / kWarpSize;

  __device__ static int rank() { return static_cast<int>(threadIdx.x); }
  __device__ static void wait() { __syncthreads(); }

  /// The sum of the threads' parts, which consist of doubles. All get the same bits, on every run. It also waits.
  template <class Sums>
  __device__ static Sums sum(Sums part) {
    constexpr std::size_t kBytes = sizeof(Sums);
    constexpr int kValues = kBytes / sizeof(double);
    constexpr int kFolds = (kValues - 1) / kSumCount + 1;
    __shared__ double of_warps[kWarps][kFolds * kSumCount];
    __shared__ double totals[kValues];
    double values[kFolds][kSumCount] = {};
    memcpy(values, &part, kBytes);
#pragma unroll
    for (int fold = 0; fold < kFolds; ++fold) {
      of_warps[rank() / kWarpSize][fold * kSumCount + WarpTeam::rank()] =
          kValues == 1 ? WarpTeam::sum(values[0][0]) : fold_warp(values[fold]);
    }
    __syncthreads();  // the warps' sums are there, and the last call's totals have been read
    if (rank() < kValues) {
      double total = 0;
      for (const auto& of_warp : of_warps) total += of_warp[rank()];
      totals[rank()] = total;
    }
    __syncthreads();  // the totals are there
    memcpy(&part, totals, kBytes);
    return part;
  }

  /// The threads that want one take places after `count`, in their order, and it grows by their number.
  __device__ static int place_after(int& count, bool wanted) {
    __shared__ int of_warps[kWarps];
    const unsigned wanting = __ballot_sync(kAllLanes, wanted);
    if (rank() % kWarpSize == 0) of_warps[rank() / kWarpSize] = __popc(wanting);
    __syncthreads();  // the warps' numbers are there
    int place = count_before(wanting);
    for (int warp = 0; warp < kWarps; ++warp) {
      if (warp == rank() / kWarpSize) place += count;
      count += of_warps[warp];
    }
    __syncthreads();  // and have been read, before the next call's
    return place;
  }
};

}  // namespace apod::tuned
