/// @file
/// Hopper's own instructions: products by a warpgroup of four warps, bulk copies, and the barriers that order them.
#pragma once

#include <cstdint>

namespace apod::tuned::hopper {

constexpr int kWarpgroupThreads = 128;

/// A factor lies in shared memory as rows of 64 halves, from a multiple of 1,024 bytes on. To spread a column over all
/// banks, the eight 16-byte words of a row change places.
constexpr int kSliceWords = 8;
__device__ inline int swizzled(int row, int word) { return row * kSliceWords + (word ^ row % 8); }

__device__ inline unsigned shared_address(const void* place) { return __cvta_generic_to_shared(place); }

/// Where a factor lies, for start_products(). Adding 1 moves on by a word.
__device__ inline unsigned locate(const uint4* factor) { return shared_address(factor) / sizeof(uint4) % (1 << 14); }

/// The same with its layout, as `wgmma` wants it: the swizzle, and the distance from eight rows to the next eight.
__device__ inline std::uint64_t describe(unsigned place) {
  constexpr std::uint64_t kSwizzleOf128Bytes = 1;
  return kSwizzleOf128Bytes << 62 | std::uint64_t{8 * kSliceWords} << 32 | place;
}

/// A thread's share of 64 x 128 products: sums[4 * j + 2 * h + i] is of row 16 * warp + 8 * h + lane / 4, and of column
/// 8 * j + 2 * (lane % 4) + i.
using Sums = float[64];

/// Keeps the compiler from moving a use of the sums across this line, since the products write them behind its back.
__device__ __forceinline__ void pin(Sums& sums) {
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
}

#define APOD_EIGHT_SUMS(i)                                                                           \
  "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3]), "+f"(sums[(i) + 4]), \
      "+f"(sums[(i) + 5]), "+f"(sums[(i) + 6]), "+f"(sums[(i) + 7])

/// Starts the products of 64 rows with 128 others, over 64 channels. They replace the sums unless `add` is set.
__device__ __forceinline__ void start_products(Sums& sums, unsigned rows, unsigned columns, bool add) {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int word = 0; word < kSliceWords; word += 2) {
    asm volatile(
        "{ .reg .pred add; setp.ne.b32 add, %66, 0;"
        "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
        "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,"
        "%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,"
        "%57,%58,%59,%60,%61,%62,%63}, %64, %65, add, 1, 1, 0, 0; }"
        : APOD_EIGHT_SUMS(0), APOD_EIGHT_SUMS(8), APOD_EIGHT_SUMS(16), APOD_EIGHT_SUMS(24), APOD_EIGHT_SUMS(32),
          APOD_EIGHT_SUMS(40), APOD_EIGHT_SUMS(48), APOD_EIGHT_SUMS(56)
        : "l"(describe(rows + word)), "l"(describe(columns + word)), "r"(int{add || word > 0}));
  }
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

#undef APOD_EIGHT_SUMS

/// Waits for all but the last `kPending` calls of start_products().
template <int kPending>
__device__ __forceinline__ void await_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kPending) : "memory");
}

/// Lets products and bulk copies see stores to shared memory. It goes before or after the barrier between the two.
__device__ inline void publish_stores() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

/// Lets this thread's bulk copies see what was stored in global memory before a barrier that it has passed.
__device__ inline void publish_global_stores() { asm volatile("fence.proxy.async.global;" ::: "memory"); }

/// Says when a bulk copy into shared memory has landed. Its turns are counted from 0.
class Arrival {
 public:
  __device__ void prepare() { asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(address()) : "memory"); }

  /// A whole warp calls it, and one lane starts the copy. `place` is as locate() gives it.
  __device__ void copy(unsigned place, const void* from, int bytes) {
    asm volatile(
        "{ .reg .pred chosen; elect.sync _|chosen, 0xffffffff;"
        "@chosen mbarrier.arrive.expect_tx.shared::cta.b64 _, [%3], %2;"
        "@chosen cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3]; }" ::"r"(
            place * unsigned{sizeof(uint4)}),
        "l"(from), "r"(bytes), "r"(address())
        : "memory");
  }

  __device__ void await(unsigned turn) const {
    asm volatile(
        "{ .reg .pred landed; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 landed, [%0], %1;"
        "@!landed bra AGAIN; }" ::"r"(address()),
        "r"(turn % 2)
        : "memory");
  }

 private:
  __device__ unsigned address() const { return shared_address(&state_); }

  std::uint64_t state_;
};

/// A barrier among `kThreads` threads, some of which may only leave word and go on. `which` picks one of several.
template <int kName, int kThreads>
struct Barrier {
  __device__ static void arrive(int which = 0) {
    asm volatile("bar.arrive %0, %1;" ::"r"(kName + which), "n"(kThreads) : "memory");
  }
  __device__ static void wait(int which = 0) {
    asm volatile("bar.sync %0, %1;" ::"r"(kName + which), "n"(kThreads) : "memory");
  }
  /// Waits, and says whether it holds for any of the threads.
  __device__ static bool any(bool holds) {
    int result = holds ? 1 : 0;
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; bar.red.or.pred p, %1, %2, p; selp.b32 %0, 1, 0, p; }"
                 : "+r"(result)
                 : "n"(kName), "n"(kThreads)
                 : "memory");
    return result != 0;
  }
};

/// Warpgroups with different jobs trade registers.
template <int kRegisters>
__device__ __forceinline__ void shrink_to() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kRegisters));
}

template <int kRegisters>
__device__ __forceinline__ void grow_to() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kRegisters));
}

}  // namespace apod::tuned::hopper
