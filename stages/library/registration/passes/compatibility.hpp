/// @file
/// Which correspondences one rigid motion could explain together.
///
/// Three correspondences support each other if their triangle has the same sides in both clouds. That is stage 06's
/// tensor, and here it has millions of entries. But it factors: entry (a, b, c) is there exactly if each of its three
/// pairs agrees. So only the pairs are kept, a bit each, and a row of the contraction is gathered by counting the bits
/// that two rows have in common. That count is the second-order spatial compatibility of SC2-PCR (Chen et al., 2022).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "stages/library/registration/passes/vector3.hpp"

namespace apod::global {

/// A keypoint of one cloud, and a keypoint of the other that looks like it. Most of these are wrong.
struct Correspondence {
  Vector3 from;
  Vector3 from_normal;
  Vector3 to;
  Vector3 to_normal;
};

constexpr int kWordBits = 64;

/// The keypoints of half a word of correspondences, in voxels, laid out for vector instructions.
struct KeypointBlock {
  static constexpr int kLanes = kWordBits / 2;

  float from[3][kLanes];
  float to[3][kLanes];
  std::uint32_t bit[kLanes];  ///< Each lane's own, or 0 past the last correspondence.
};

/// Enough blocks for whole words.
std::vector<KeypointBlock> to_blocks(std::span<const Correspondence> pairs, float side);

/// How many bits two rows have in common, with the CPU's instruction for it if it has one.
int common_bits(const std::uint64_t* a, const std::uint64_t* b, int words);

APOD_HOST_DEVICE inline int lowest_bit(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(word)) - 1;
#else
  return __builtin_ctzll(word);
#endif
}

/// Bit b of row a says whether the correspondences a and b agree. It is made by compare() and then mirror().
struct CompatibilityGraph {
  const Correspondence* pairs;
  const KeypointBlock* blocks;
  int count;
  int words;            ///< In a row. There are kWordBits times as many rows.
  std::uint64_t* bits;  ///< Word by word, row after row.

  APOD_HOST_DEVICE std::uint64_t* row(int a) const { return bits + std::ptrdiff_t{a} * words; }
  APOD_HOST_DEVICE bool agree(int a, int b) const { return (row(a)[b / kWordBits] >> b % kWordBits & 1) != 0; }

  template <class Team>
  APOD_HOST_DEVICE int triangles([[maybe_unused]] const Team& team, int a, int b) const {
#ifdef __CUDA_ARCH__
    int common = 0;
    for (int word = team.rank(); word < words; word += Team::kSize) common += __popcll(row(a)[word] & row(b)[word]);
    return team.sum(common);
#else
    return common_bits(row(a), row(b), words);
#endif
  }

  /// Those in every `stride`-th word from `first`.
  template <class Visit>
  APOD_DEVICE void for_each_neighbour(int a, int first, int stride, Visit visit) const {
    for (int word = first; word < words; word += stride) {
      for (std::uint64_t left = row(a)[word]; left != 0; left &= left - 1) visit(word * kWordBits + lowest_bit(left));
    }
  }

  /// Writes one word of a row, for the correspondences before a.
  APOD_HOST_DEVICE void compare(int a, int word) const {
    if (word > a / kWordBits) return;
    std::uint64_t found = a < count ? alike_in_length(a, 2 * word) | alike_in_length(a, 2 * word + 1) << 32 : 0;
    for (std::uint64_t left = found; left != 0; left &= left - 1) {
      const int b = word * kWordBits + lowest_bit(left);
      if (b >= a || !slopes_agree(pairs[a], pairs[b])) found ^= left & -left;
    }
    row(a)[word] = found;
  }

  /// Copies a square of bits across the diagonal. A transposition swaps its quarters, then theirs, and so on.
  APOD_HOST_DEVICE void mirror(int down, int across) const {
    if (across > down) return;
    std::uint64_t square[kWordBits];
    for (int i = 0; i < kWordBits; ++i) square[i] = row(down * kWordBits + i)[across];
    std::uint64_t mask = 0xffffffff;
    for (int half = kWordBits / 2; half > 0; half /= 2, mask ^= mask << half) {
      for (int i = 0; i < kWordBits; i = (i + half + 1) & ~half) {
        const std::uint64_t change = (square[i] >> half ^ square[i + half]) & mask;
        square[i] ^= change << half;
        square[i + half] ^= change;
      }
    }
    for (int i = 0; i < kWordBits; ++i) {
      std::uint64_t& word = row(across * kWordBits + i)[down];
      word = across == down ? word | square[i] : square[i];
    }
  }

 private:
  APOD_HOST_DEVICE std::uint64_t alike_in_length(int a, int block) const {
    constexpr float kShortestSide = 3;  // close keypoints look alike, so they make their mistakes together
    constexpr float kSideTolerance = 1;
    const KeypointBlock& own = blocks[a / KeypointBlock::kLanes];
    const KeypointBlock& others = blocks[block];
    const auto at = [](const auto& axes, int lane) { return Vector3{axes[0][lane], axes[1][lane], axes[2][lane]}; };
    const Vector3 from = at(own.from, a % KeypointBlock::kLanes), to = at(own.to, a % KeypointBlock::kLanes);
    std::uint32_t found = 0;
    for (int lane = 0; lane < KeypointBlock::kLanes; ++lane) {
      const float from2 = (at(others.from, lane) - from).norm2(), to2 = (at(others.to, lane) - to).norm2();
      // Two lengths differ by (from2 - to2) / their sum, and the square of the sum is about 2 (from2 + to2).
      const bool alike = (from2 - to2) * (from2 - to2) <= 2 * kSideTolerance * kSideTolerance * (from2 + to2);
      const bool apart = from2 >= kShortestSide * kShortestSide;
      found |= others.bit[lane] & (alike ? ~0U : 0U) & (apart ? ~0U : 0U);
    }
    return found;
  }

  static APOD_HOST_DEVICE bool slopes_agree(const Correspondence& a, const Correspondence& b) {
    const auto alike = [](float first, float second, float scale) {
      constexpr float kCosineTolerance = 0.25F;
      return fabsf(fabsf(first) - fabsf(second)) <= kCosineTolerance * scale;
    };
    if (!alike(a.from_normal.dot(b.from_normal), a.to_normal.dot(b.to_normal), 1)) return false;
    const Vector3 from = b.from - a.from;
    const Vector3 to = b.to - a.to;
    const float length = from.norm();
    return alike(a.from_normal.dot(from), a.to_normal.dot(to), length) &&
           alike(b.from_normal.dot(from), b.to_normal.dot(to), length);
  }
};

}  // namespace apod::global
