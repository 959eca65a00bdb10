/// @file
/// A hint to the L2 cache.
#pragma once

namespace apod::tuned {

/// Starts to bring an address into the L2 cache. It costs no register, and nothing waits for it.
__device__ inline void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

}  // namespace apod::tuned
