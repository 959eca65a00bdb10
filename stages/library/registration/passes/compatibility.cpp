#include "stages/library/registration/passes/compatibility.hpp"

#include <bit>

namespace apod::global {
namespace {

// Plain x86-64 has no instruction for this, so the loader picks a version that has where it can.
#ifdef __x86_64__
[[gnu::target_clones("popcnt", "default")]]
#endif
int count_common(const std::uint64_t* a, const std::uint64_t* b, int words) {
  int count = 0;
  for (int word = 0; word < words; ++word) count += std::popcount(a[word] & b[word]);
  return count;
}

}  // namespace

std::vector<KeypointBlock> to_blocks(std::span<const Correspondence> pairs, float side) {
  std::vector<KeypointBlock> blocks((pairs.size() + kWordBits - 1) / kWordBits * 2);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    KeypointBlock& block = blocks[i / KeypointBlock::kLanes];
    const std::size_t lane = i % KeypointBlock::kLanes;
    for (int axis = 0; axis < 3; ++axis) {
      block.from[axis][lane] = pairs[i].from[axis] / side;
      block.to[axis][lane] = pairs[i].to[axis] / side;
    }
    block.bit[lane] = 1U << lane;
  }
  return blocks;
}

int common_bits(const std::uint64_t* a, const std::uint64_t* b, int words) { return count_common(a, b, words); }

}  // namespace apod::global
