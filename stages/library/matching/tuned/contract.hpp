/// @file
/// The contraction of any sparse tensor on the GPU, in both forms; the matcher's own is in sampled_tensor.hpp. All
/// pointers are to device memory, and every function only queues work on the context's stream.
#pragma once

#include <apod/context.hpp>
#include <apod/tensor.hpp>

namespace apod::tuned {

/// Each entry adds to its three outputs with atomics. The order of the additions, and so the rounding, varies.
void scatter(Tensor tensor, const float* x, float* y, Context& context);

/// A tensor listed by output, in the context's storage. It takes 24 bytes an entry, and needs the Tensor no longer.
struct ListedTensor {
  struct Pair;
  struct Partition;

  /// x is cut into tiles, of which shared memory holds two. A step makes a pass for every two tiles: (0, 1), (0, 2) and
  /// so on, then (1, 2). On an H100 there is one pass up to 58,000 candidates, and beyond that there are three.
  struct Tiling {
    int tiles;
    int size;
    int passes;
  };

  Tiling tiling;
  const Pair* pairs;
  const Partition* partitions;  ///< What each block sums in each pass.
  float* pass_sums;             ///< Written by each step that has several passes, so steps must not overlap.
  int blocks;
  int candidates;
};

/// Sorts the tensor for gather(). Scratch memory: about 72 bytes an entry.
ListedTensor list_by_output(Tensor tensor, Context& context);

/// Each output is summed by the block that owns it, with no atomics. On one card, every run gives the same bits.
/// x must be finite.
void gather(const ListedTensor& tensor, const float* x, float* y, Context& context);

}  // namespace apod::tuned
