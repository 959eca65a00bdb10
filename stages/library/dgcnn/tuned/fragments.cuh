/// @file
/// The layout of a PackedMatrix, and the one matrix product that every kernel of the network uses.
///
/// A band of 64 rows is cut into groups of 32 channels, and each group into 8 tiles of 8 rows. A tile is 32 words of 16
/// bytes, one for each lane: lane / 4 picks the row, and lane % 4 eight of its channels. That is how `mma` wants its
/// right-hand factor, so one coalesced load fills a fragment. For narrow matrices the L1 cache then does the job of a
/// shared-memory tile, and warps never wait for one another.
#pragma once

#include <cuda_fp16.h>

#include "stages/library/dgcnn/tuned/steps.hpp"
#include "stages/library/spatial/tuned/mma.cuh"
#include "stages/library/spatial/tuned/warp.cuh"

namespace apod::tuned::dgcnn {

constexpr int kQuadLanes = 4;
constexpr int kBandTiles = 8;
constexpr int kGroupChannels = 32;
constexpr int kGroupWords = kBandTiles * kWarpSize;

/// Which row of its band a tile holds in a slot. Rows are dealt out so that, of a product's columns, a lane gets runs
/// of eight: 8 * (lane % 4) onwards from tiles 0 to 3, and 32 further from tiles 4 to 7.
__device__ inline int row_in_band(int tile, int slot) { return tile / 4 * 32 + slot / 2 * 8 + tile % 4 * 2 + slot % 2; }

/// Where this lane's word of a tile lies, in the band's first group.
__device__ inline std::size_t word_of(const PackedMatrix& matrix, std::size_t band, int tile = 0) {
  return band * matrix.groups * kGroupWords + tile * kWarpSize + lane_number();
}

/// Combines a value over the four lanes that share a row.
template <class T, class Combine>
__device__ T across_quad(T value, Combine combine) {
  value = combine(value, __shfl_xor_sync(kAllLanes, value, 1));
  return combine(value, __shfl_xor_sync(kAllLanes, value, 2));
}

template <class T>
__device__ T quad_sum(T value) {
  return across_quad(value, [](T a, T b) { return a + b; });
}

__device__ inline float quad_max(float value) {
  return across_quad(value, [](float a, float b) { return fmaxf(a, b); });
}

__device__ inline float leaky(float value) { return fmaxf(value, kLeakySlope * value); }

/// A lane's share of the products of one tile's rows with a whole band: row lane / 4, and 16 of the 64 columns.
using RowProducts = float[16];

/// The row of the right-hand band that entry `i` of RowProducts belongs to.
__device__ inline int column_of(unsigned i) { return i / 8 * 32 + lane_number() % 4 * 8 + i % 8; }

/// Fetches this lane's words of some tiles that follow one another.
template <int kTiles>
__device__ __forceinline__ void load_tiles(const uint4* first, uint4 (&words)[kTiles]) {
#pragma unroll
  for (int i = 0; i < kTiles; ++i) words[i] = first[i * kWarpSize];
}

/// A left-hand factor has 16 rows. So an even tile's word takes the front halves of its own and the next tile's, and
/// that one takes their back halves.
template <int kTiles>
__device__ __forceinline__ void arrange_as_left(uint4 (&words)[kTiles]) {
#pragma unroll
  for (int i = 0; i < kTiles; i += 2) {
    const uint4 upper = words[i];
    const uint4 lower = words[i + 1];
    words[i] = make_uint4(upper.x, lower.x, upper.y, lower.y);
    words[i + 1] = make_uint4(upper.z, lower.z, upper.w, lower.w);
  }
}

/// Adds to `sums` the dot products, over one group of channels, of some tiles of one matrix with some of another.
template <int kRowTiles, int kColumnTiles>
__device__ __forceinline__ void multiply_group(const uint4 (&rows)[kRowTiles], const uint4 (&columns)[kColumnTiles],
                                               bool split, float (&sums)[kRowTiles][2 * kColumnTiles]) {
  constexpr int kFront = 0;
  constexpr int kBack = 1;
  const auto add = [&](int row_half, int column_half) {
#pragma unroll
    for (int j = 0; j < kColumnTiles; ++j) {
      const uint4 word = columns[j];
      const uint2 column = column_half == kFront ? make_uint2(word.x, word.y) : make_uint2(word.z, word.w);
#pragma unroll
      for (int i = 0; i < kRowTiles; i += 2) mma(sums[i] + 2 * j, sums[i + 1] + 2 * j, rows[i + row_half], column);
    }
  };
  add(kFront, kFront);
  if (split) {  // (a + a')(b + b'), less the negligible a'b'
    add(kFront, kBack);
    add(kBack, kFront);
  } else {
    add(kBack, kBack);
  }
}

/// The same for tiles that are still in memory.
template <int kRowTiles, int kLaneColumns>
__device__ __forceinline__ void load_and_multiply(const uint4* left, const uint4* right, bool split,
                                                  float (&sums)[kRowTiles][kLaneColumns]) {
  uint4 rows[kRowTiles];
  uint4 columns[kLaneColumns / 2];
  load_tiles(left, rows);
  load_tiles(right, columns);
  arrange_as_left(rows);
  multiply_group(rows, columns, split, sums);
}

/// Rounds eight values to a word of halves.
__device__ inline uint4 to_word(const float* values, float factor = 1) {
  const auto pair = [&](int i) {
    const __half2_raw halves = __floats2half2_rn(values[i] * factor, values[i + 1] * factor);
    return halves.x | unsigned{halves.y} << 16;
  };
  return make_uint4(pair(0), pair(2), pair(4), pair(6));
}

__device__ inline __half2 as_halves(unsigned bits) { return *reinterpret_cast<const __half2*>(&bits); }

/// Reads eight floats from an address that is a multiple of 16.
__device__ inline void load_eight(const float* from, float* to) {
#pragma unroll
  for (int i = 0; i < 8; i += 4) {
    const float4 four = *reinterpret_cast<const float4*>(from + i);
    to[i] = four.x, to[i + 1] = four.y, to[i + 2] = four.z, to[i + 3] = four.w;
  }
}

}  // namespace apod::tuned::dgcnn
