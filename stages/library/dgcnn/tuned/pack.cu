// From floats of any size and offset to halves in fragment order. The time is the latency of reading features, so they
// are read once, with a scale that is guessed from a sample. A second kernel does again the clouds that it did not fit.
#include <math_constants.h>

#include <cstdint>

#include "stages/library/dgcnn/tuned/fragments.cuh"
#include "stages/library/dgcnn/tuned/scale.cuh"
#include "stages/library/spatial/tuned/chain.cuh"
#include "stages/library/spatial/tuned/prefetch.cuh"

namespace apod::tuned::dgcnn {
namespace {

constexpr int kSplitChannels = 16;

__device__ unsigned block_max(unsigned value) {
  __shared__ unsigned of_warps[kBandTiles];
  value = over_warp(value, Larger{});
  __syncthreads();  // any earlier call has been read
  if (lane_number() == 0) of_warps[threadIdx.x / kWarpSize] = value;
  __syncthreads();  // every warp has had its say
  return over_warp(of_warps[lane_number() % kBandTiles], Larger{});
}

__device__ float median_of(float a, float b, float c) { return fmaxf(fminf(a, b), fminf(fmaxf(a, b), c)); }

struct Source {
  const float* values;
  int stride;
  bool aligned;
};

// How far values lie from their cloud's centre, as magnitude_bits().
struct Reaches {
  unsigned* of_samples;  // for each cloud
  unsigned* of_bands;
};

// Finds the centre of a cloud, and returns how far its sample reaches. Each of the cloud's blocks writes the same one.
// It is a median of medians: a mean would follow one far point away from all others, and take their precision with it.
__device__ unsigned centre_cloud(Source source, int cloud, const PackedFeatures& out) {
  unsigned reach = 0;
  for (int channel = threadIdx.x; channel < out.channels; channel += blockDim.x) {
    float sample[9];
#pragma unroll
    for (int i = 0; i < 9; ++i) {
      sample[i] =
          source.values[(std::size_t(cloud) * out.points + std::size_t(i) * out.points / 9) * source.stride + channel];
    }
    const auto of_third = [&](int i) { return median_of(sample[i], sample[i + 3], sample[i + 6]); };
    const float centre = median_of(of_third(0), of_third(1), of_third(2));
    for (const float value : sample) reach = max(reach, magnitude_bits(value - centre));
    out.centres[std::size_t(cloud) * out.channels + channel] = centre;
  }
  return block_max(reach);
}

// Four lanes pack a row. `read(first, values)` gives eight channels from `first` on, with 0 past the last.
// Returns the squared length of the row as it was rounded, which keeps the distance between equal points at 0.
template <class Read>
__device__ float pack_row(const PackedMatrix& matrix, std::size_t place, Read read) {
  const auto rounded = [](float value) { return __half2float(__float2half_rn(value)); };
  float values[8];
  float length2 = 0;
  if (matrix.split) {
    read(lane_number() % 4 * 4, values);
    for (int i = 0; i < 4; ++i) {
      values[i + 4] = values[i] - rounded(values[i]);
      length2 += values[i] * values[i];
    }
    matrix.words[place] = to_word(values);
    return quad_sum(length2);
  }
#pragma unroll 2
  for (int group = 0; group < matrix.groups; ++group) {
    read(group * kGroupChannels + lane_number() % 4 * 8, values);
    for (const float value : values) length2 += rounded(value) * rounded(value);
    matrix.words[place + group * kGroupWords] = to_word(values);
  }
  return quad_sum(length2);
}

// A block packs a band, and each of its warps a tile, from the first `channels`. Returns how far a lane's values reach.
__device__ __forceinline__ unsigned pack_band(Source source, int channels, float factor, const PackedFeatures& out) {
  const int cloud = blockIdx.x / out.bands;
  const int tile = threadIdx.x / kWarpSize;
  const int row = row_in_band(tile, lane_number() / 4);
  const int point = blockIdx.x % out.bands * kBandRows + row;
  if (point >= out.points) channels = 0;
  const float* values = source.values + (std::size_t(cloud) * out.points + point) * source.stride;
  const float* centre = out.centres + std::size_t(cloud) * out.channels;
  unsigned reach = 0;
  const float length2 = pack_row(out.matrix, word_of(out.matrix, blockIdx.x, tile), [&](int first, float* eight) {
    if (source.aligned && first + 8 <= channels) {
      float middle[8];
      load_eight(values + first, eight);
      load_eight(centre + first, middle);
      for (int i = 0; i < 8; ++i) eight[i] -= middle[i];
    } else {
      for (int i = 0; i < 8; ++i) eight[i] = first + i < channels ? values[first + i] - centre[first + i] : 0;
    }
    for (int i = 0; i < 8; ++i) reach = max(reach, magnitude_bits(eight[i])), eight[i] *= factor;
  });

  float* pair = reinterpret_cast<float*>(out.handicaps + (std::size_t(blockIdx.x) * kBandRows + row) / 2);
  if (lane_number() % 4 < 2) pair[lane_number() % 4 * 2 + row % 2] = point < out.points ? -length2 / 2 : -CUDART_INF_F;
  return reach;
}

// Starts a band's values on their way to the L2 cache.
__device__ void expect_band(Source source, const PackedFeatures& out) {
  constexpr int kLineFloats = 32;
  const int point = blockIdx.x % out.bands * kBandRows + threadIdx.x / kQuadLanes;
  const float* values = source.values + (std::size_t(blockIdx.x / out.bands) * out.points + point) * source.stride;
  for (int c = threadIdx.x % kQuadLanes * kLineFloats; c < out.channels && point < out.points;
       c += kQuadLanes * kLineFloats) {
    prefetch(values + c);
  }
}

__global__ void __launch_bounds__(kGroupWords, 4) pack_on_a_guess(Source source, Reaches reaches, PackedFeatures out) {
  expect_band(source, out);
  follow_chain();
  const int cloud = blockIdx.x / out.bands;
  const unsigned of_sample = centre_cloud(source, cloud, out);
  const unsigned of_band = block_max(pack_band(source, out.channels, Scale::guessed(of_sample).factor(), out));
  if (threadIdx.x == 0) reaches.of_bands[blockIdx.x] = of_band;
  if (threadIdx.x == 0 && blockIdx.x % out.bands == 0) reaches.of_samples[cloud] = of_sample;
}

__global__ void __launch_bounds__(kGroupWords, 4) repack_misfits(Source source, Reaches reaches, PackedFeatures out) {
  follow_chain();
  const int cloud = blockIdx.x / out.bands;
  const Scale guess = Scale::guessed(reaches.of_samples[cloud]);
  unsigned reach = 0;
  for (int band = threadIdx.x; band < out.bands; band += blockDim.x) {
    reach = max(reach, reaches.of_bands[std::size_t(cloud) * out.bands + band]);
  }
  reach = block_max(reach);
  const Scale scale = guess.holds(reach) ? guess : Scale::fitting(reach);
  if (!guess.holds(reach)) pack_band(source, scale.is_finite() ? out.channels : 0, scale.factor(), out);
  if (threadIdx.x == 0 && blockIdx.x % out.bands == 0) out.units[cloud] = scale.unit();
}

// A warp packs a tile. Only the sign of a scale goes into the halves: the maximum over neighbours needs no more.
__global__ void __launch_bounds__(kWarpSize) pack_weights(PackedLayer out, int channels, int bands) {
  follow_chain();
  const int band = blockIdx.x / kBandTiles;
  const int tile = blockIdx.x % kBandTiles;
  const int row = row_in_band(tile, lane_number() / 4);
  const int output = band % bands * kBandRows + row;
  const bool exists = output < out.layer.outputs;
  const float* weights = out.layer.weights + std::size_t(output) * out.layer.inputs;
  const auto weight = [&](int c) {
    if (!exists || c >= channels) return 0.0f;
    return band < bands ? weights[c] : weights[channels + c] - weights[c];
  };

  float total = 0;
#pragma unroll 8
  for (int c = lane_number() % 4; c < channels; c += 4) total += fabsf(weight(c));
  const float scale = exists ? out.layer.scale[output] : 0;
  const float factor = copysignf(Scale::fitting(magnitude_bits(quad_sum(total))).factor(), scale);
  pack_row(out.matrix, word_of(out.matrix, band, tile), [&](int first, float* eight) {
    for (int i = 0; i < 8; ++i) eight[i] = weight(first + i) * factor;
  });
  if (lane_number() % 4 == 0) out.units[band * kBandRows + row] = scale / factor;
}

template <class T>
T* allocate(std::size_t count, Lifetime lifetime, Context& context) {
  return lifetime == Lifetime::kScratch ? context.scratch<T>(count) : context.storage<T>(count);
}

PackedMatrix allocate_matrix(std::size_t bands, int channels, Lifetime lifetime, Context& context) {
  const int groups = (channels + kGroupChannels - 1) / kGroupChannels;
  return {allocate<uint4>(bands * groups * kGroupWords, lifetime, context), groups, channels <= kSplitChannels};
}

}  // namespace

PackedFeatures pack_features(Features features, int stride, Context& context) {
  const std::size_t clouds = features.clouds;
  const int bands = bands_for(features.points);
  const PackedFeatures packed{allocate_matrix(clouds * bands, features.channels, Lifetime::kScratch, context),
                              context.scratch<float>(clouds * features.channels),
                              context.scratch<float>(clouds),
                              context.scratch<float4>(clouds * bands * kBandRows / 2),
                              features.clouds,
                              features.points,
                              features.channels,
                              bands};
  const Reaches reaches{context.scratch<unsigned>(clouds), context.scratch<unsigned>(clouds * bands)};
  const bool aligned =
      reinterpret_cast<std::uintptr_t>(features.values) % 16 == 0 && stride % 4 == 0 && features.channels % 4 == 0;

  const Source source{features.values, stride, aligned};
  launch_chained<pack_on_a_guess>({clouds * bands, kGroupWords}, context.stream(), source, reaches, packed);
  launch_chained<repack_misfits>({clouds * bands, kGroupWords}, context.stream(), source, reaches, packed);
  return packed;
}

PackedLayer pack_layer(Layer layer, Acts acts, Lifetime lifetime, Context& context) {
  const int parts = acts == Acts::kOnEdges ? 2 : 1;
  const int channels = layer.inputs / parts;
  const int bands = bands_for(layer.outputs);
  const PackedLayer packed{allocate_matrix(parts * bands, channels, lifetime, context),
                           allocate<float>(parts * bands * kBandRows, lifetime, context), layer};
  launch_chained<pack_weights>({std::size_t(parts) * bands * kBandTiles, kWarpSize}, context.stream(), packed, channels,
                               bands);
  return packed;
}

}  // namespace apod::tuned::dgcnn
