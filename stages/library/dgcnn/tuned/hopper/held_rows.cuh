/// @file
/// A tile of points on its way from global memory, through registers, into shared memory.
#pragma once

#include "stages/library/dgcnn/tuned/hopper/embed_job.cuh"

namespace apod::tuned::hopper {

// Some points of a tile, of which the first `count` exist.
struct Stretch {
  const float* values;
  int count;
  int channels;

  __device__ Stretch(const Job& job, int tile, int first_row) : channels(job.features.channels) {
    const int point = tile % job.pools.parts * kTilePoints + first_row;
    values = job.features.values + (std::size_t(tile / job.pools.parts) * job.features.points + point) * channels;
    count = job.features.points - point;
  }

  template <int kRows>
  __device__ __forceinline__ void load(int first, FloatRow (&rows)[kRows]) const {
#pragma unroll
    for (int i = 0; i < kRows; ++i) rows[i].load(values + (first + i) * channels, first + i < count ? channels : 0);
  }
};

// The rows of a tile that one warp holds. Each is rounded to a scale of its own, until the whole tile's is known.
template <int kRows>
class HeldRows {
 public:
  template <int kAtOnce>
  __device__ __forceinline__ void load(const Job& job, int tile, int first_row, Shared& shared) {
    const Stretch stretch(job, tile, first_row);
#pragma unroll 1  // unrolled, nvcc would start more loads than there are registers for
    for (int first = 0; first < kRows; first += kAtOnce) {
      FloatRow floats[kAtOnce];
      stretch.load(first, floats);
#pragma unroll
      for (int i = kAtOnce; i < kRows; ++i) rows_[i - kAtOnce] = rows_[i];
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) {
        const Scale scale = rows_[kRows - kAtOnce + i].round(floats[i]);
        if (lane_id() == first + i) exponent_ = scale.exponent;
      }
    }
    const unsigned largest = __reduce_max_sync(dgcnn::kAllLanes, exponent_);
    if (lane_id() == 0) shared.exponents[first_row / kRows] = largest;
  }

  // A barrier must lie between this and every warp's load().
  __device__ __forceinline__ void store(int first_row, Shared& shared) {
    const Scale common{__reduce_max_sync(dgcnn::kAllLanes, shared.exponents[lane_id() % (kTilePoints / kRows)])};
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      rows_[i].rescale({__shfl_sync(dgcnn::kAllLanes, exponent_, i)}, common);
      rows_[i].template store<kTilePoints>(shared.tile, first_row + i);
    }
    if (first_row + lane_id() == 0) shared.tile_unit = common.unit();
    publish_stores();
  }

 private:
  RoundedRow rows_[kRows] = {};
  unsigned exponent_ = 0;  // of the row with this lane's number
};

}  // namespace apod::tuned::hopper
