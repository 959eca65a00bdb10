// From floats of any size and offset to halves in fragment order. Bound by memory: features are read twice.
#include <math_constants.h>

#include <cstdint>

#include "stages/library/dgcnn/tuned/fragments.cuh"
#include "stages/library/spatial/tuned/chain.cuh"

namespace apod::tuned::dgcnn {
namespace {

constexpr int kSplitChannels = 16;
constexpr int kRangeChannels = 8;  // one sector of each point
constexpr int kRangePoints = 64;
constexpr int kSamples = 31;
constexpr unsigned kInfinityBits = 0x7f800000;

// As integers, magnitudes keep their order and NaN is the largest, so a maximum cannot lose it.
__device__ unsigned magnitude_bits(float value) { return __float_as_uint(fabsf(value)); }

__device__ unsigned warp_max(unsigned value) {
  for (int step = kLanes / 2; step > 0; step /= 2) value = max(value, __shfl_xor_sync(kAllLanes, value, step));
  return value;
}

// The power of two that brings `largest` just under 2^kPackedExponent, so that scaling rounds nothing.
__device__ float factor_for(float largest) {
  int exponent = 0;
  frexpf(largest, &exponent);
  return ldexpf(1, kPackedExponent - max(exponent, -110));
}

// A block finds the centre of eight channels of a cloud, and how far they reach from it. The centre is the median of a
// sample: a mean would follow one far point away from all the others, and take their precision with it.
__global__ void __launch_bounds__(kRangeChannels* kRangePoints)
    measure_ranges(Features features, int stride, int slices, float* centres, unsigned* reaches) {
  __shared__ float samples[kSamples][kRangeChannels];
  __shared__ float medians[kRangeChannels];
  __shared__ unsigned reach;
  follow_chain();
  const int cloud = blockIdx.x / slices;
  const int column = threadIdx.x % kRangeChannels;
  const int row = threadIdx.x / kRangeChannels;
  const int channel = min(blockIdx.x % slices * kRangeChannels + column, features.channels - 1);
  const float* values = features.values + std::size_t(cloud) * features.points * stride + channel;

  const float sample = values[std::size_t(min(row, kSamples - 1)) * features.points / kSamples * stride];
  float least = sample;
  float greatest = sample;
  float spoilt = 0;  // NaN once a value is not finite
#pragma unroll 16
  for (int point = row; point < features.points; point += kRangePoints) {
    const float value = values[std::size_t(point) * stride];
    least = fminf(least, value);
    greatest = fmaxf(greatest, value);
    spoilt += 0 * value;
  }

  if (row < kSamples) samples[row][column] = sample;
  if (row == 0) medians[column] = 0;  // stays so only if NaN upsets the ranks
  if (threadIdx.x == 0) reach = 0;
  __syncthreads();  // the samples are in
  if (row < kSamples) {
    int rank = 0;
    for (int i = 0; i < kSamples; ++i) rank += samples[i][column] < sample || (samples[i][column] == sample && i < row);
    if (rank == kSamples / 2) medians[column] = sample;
  }
  __syncthreads();  // the medians are in

  const float centre = medians[column];
  const unsigned farthest = warp_max(magnitude_bits(fmaxf(greatest - centre, centre - least) + spoilt));
  if (lane_id() == 0) atomicMax(&reach, farthest);
  __syncthreads();  // every warp has had its say
  if (row == 0) centres[std::size_t(cloud) * features.channels + channel] = centre;
  if (threadIdx.x == 0) reaches[blockIdx.x] = reach;
}

// Four lanes pack a row. `read(first, values)` gives eight channels from `first` on, with 0 past the last.
// Returns the squared length of the row as it was rounded, which keeps the distance between equal points at 0.
template <class Read>
__device__ float pack_row(const PackedMatrix& matrix, std::size_t place, Read read) {
  const auto rounded = [](float value) { return __half2float(__float2half_rn(value)); };
  float values[8];
  float length2 = 0;
  if (matrix.split) {
    read(lane_id() % 4 * 4, values);
    for (int i = 0; i < 4; ++i) {
      values[i + 4] = values[i] - rounded(values[i]);
      length2 += values[i] * values[i];
    }
    matrix.words[place] = to_word(values);
    return quad_sum(length2);
  }
#pragma unroll 2
  for (int group = 0; group < matrix.groups; ++group) {
    read(group * kGroupChannels + lane_id() % 4 * 8, values);
    for (const float value : values) length2 += rounded(value) * rounded(value);
    matrix.words[place + group * kGroupWords] = to_word(values);
  }
  return quad_sum(length2);
}

// A block packs a band, and each of its warps a tile.
__global__ void __launch_bounds__(kGroupWords) pack_points(const float* values, int stride, bool aligned,
                                                           const unsigned* reaches, int slices, PackedFeatures out) {
  follow_chain();
  const int cloud = blockIdx.x / out.bands;
  const int tile = threadIdx.x / kLanes;
  const int row = row_in_band(tile, lane_id() / 4);
  const int point = blockIdx.x % out.bands * kBandRows + row;

  unsigned reach = 0;
  for (int i = lane_id(); i < slices; i += kLanes) reach = max(reach, reaches[std::size_t(cloud) * slices + i]);
  reach = warp_max(reach);
  const bool finite = reach < kInfinityBits;
  const float factor = factor_for(__uint_as_float(reach));

  const int channels = finite && point < out.points ? out.channels : 0;
  const float* source = values + (std::size_t(cloud) * out.points + point) * stride;
  const float* centre = out.centres + std::size_t(cloud) * out.channels;
  const float length2 = pack_row(out.matrix, word_of(out.matrix, blockIdx.x, tile), [&](int first, float* eight) {
    if (aligned && first + 8 <= channels) {
      float middle[8];
      load_eight(source + first, eight);
      load_eight(centre + first, middle);
      for (int i = 0; i < 8; ++i) eight[i] = (eight[i] - middle[i]) * factor;
    } else {
      for (int i = 0; i < 8; ++i)
        eight[i] = first + i < channels ? (source[first + i] - centre[first + i]) * factor : 0;
    }
  });

  if (lane_id() % 4 >= 2) return;
  float* pair = reinterpret_cast<float*>(out.handicaps + (std::size_t(blockIdx.x) * kBandRows + row) / 2);
  pair[lane_id() % 4 * 2 + row % 2] = point < out.points ? -length2 / 2 : -CUDART_INF_F;
  if (point == 0 && lane_id() == 0) out.units[cloud] = finite ? 1 / factor : CUDART_NAN_F;
}

// A warp packs a tile. Only the sign of a scale goes into the halves: the maximum over neighbours needs no more.
__global__ void __launch_bounds__(kLanes) pack_weights(PackedLayer out, int channels, int bands) {
  follow_chain();
  const int band = blockIdx.x / kBandTiles;
  const int tile = blockIdx.x % kBandTiles;
  const int row = row_in_band(tile, lane_id() / 4);
  const int output = band % bands * kBandRows + row;
  const bool exists = output < out.layer.outputs;
  const float* weights = out.layer.weights + std::size_t(output) * out.layer.inputs;
  const auto weight = [&](int c) {
    if (!exists || c >= channels) return 0.0f;
    return band < bands ? weights[c] : weights[channels + c] - weights[c];
  };

  float total = 0;
#pragma unroll 8
  for (int c = lane_id() % 4; c < channels; c += 4) total += fabsf(weight(c));
  const float scale = exists ? out.layer.scale[output] : 0;
  const float factor = copysignf(factor_for(quad_sum(total)), scale);
  pack_row(out.matrix, word_of(out.matrix, band, tile), [&](int first, float* eight) {
    for (int i = 0; i < 8; ++i) eight[i] = weight(first + i) * factor;
  });
  if (lane_id() % 4 == 0) out.units[band * kBandRows + row] = scale / factor;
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
  const int slices = (features.channels + kRangeChannels - 1) / kRangeChannels;
  auto* reaches = context.scratch<unsigned>(clouds * slices);
  const bool aligned =
      reinterpret_cast<std::uintptr_t>(features.values) % 16 == 0 && stride % 4 == 0 && features.channels % 4 == 0;

  launch_chained<measure_ranges>({clouds * slices, kRangeChannels * kRangePoints}, context.stream(), features, stride, slices, packed.centres, reaches);
  launch_chained<pack_points>({clouds * bands, kGroupWords}, context.stream(), features.values, stride, aligned, reaches, slices, packed);
  return packed;
}

PackedLayer pack_layer(Layer layer, Acts acts, Lifetime lifetime, Context& context) {
  const int parts = acts == Acts::kOnEdges ? 2 : 1;
  const int channels = layer.inputs / parts;
  const int bands = bands_for(layer.outputs);
  const PackedLayer packed{allocate_matrix(parts * bands, channels, lifetime, context),
                           allocate<float>(parts * bands * kBandRows, lifetime, context), layer};
  launch_chained<pack_weights>({std::size_t(parts) * bands * kBandTiles, kLanes}, context.stream(), packed, channels, bands);
  return packed;
}

}  // namespace apod::tuned::dgcnn
