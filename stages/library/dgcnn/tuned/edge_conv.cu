// EdgeConv with no edge tensor. With weights [W1 W2], scale s, shift t, and x measured from its cloud's centre c:
//     output i = leaky(max over j of (s W1 xj)  +  s (W2 - W1) xi  +  (s W2 c + t)).
// One matrix product gives the first two terms for every point, as halves. The time goes to gathering them.
#include <math_constants.h>

#include <cstdint>

#include "stages/library/dgcnn/tuned/fragments.cuh"
#include "stages/library/dgcnn/tuned/scale.cuh"
#include "stages/library/spatial/tuned/chain.cuh"

namespace apod::tuned::dgcnn {
namespace {

constexpr int kProjectTiles = 4;
constexpr int kProjectWarps = 4;
constexpr int kRowWords = kBandRows / 8;  // a point's 64 outputs fill one cache line
constexpr int kGatherThreads = 512;
constexpr int kGatherPoints = kGatherThreads / kRowWords;

// Brings a product of packed rows back into half precision's range.
constexpr float kShrink = 1.0f / (1 << (2 * kPackedExponent - 15));

// For each cloud, and each band of the packed layer, a line for each point.
struct Projections {
  uint4* words;
  int layer_bands;
  int rows;

  __device__ uint4* of(int cloud, int layer_band) const {
    return words + (std::size_t(cloud) * layer_bands + layer_band) * rows * kRowWords;
  }
};

// A block multiplies a band of points by two bands of weights.
__global__ void __launch_bounds__(kProjectWarps* kWarpSize)
    project(PackedFeatures features, PackedMatrix weights, Projections projections) {
  follow_chain();
  const int warp = threadIdx.x / kWarpSize;
  const int pairs = projections.layer_bands / 2;
  const int band = blockIdx.x / pairs;
  const int layer_band = blockIdx.x % pairs * 2 + warp / 2;
  const int first_tile = warp % 2 * kProjectTiles;

  RowProducts sums[kProjectTiles] = {};
  const uint4* left = features.matrix.words + word_of(features.matrix, band, first_tile);
  const uint4* right = weights.words + word_of(weights, layer_band);
  load_and_multiply(left, right, weights.split, sums);  // apart from the loop, so that the sums need not be copied
#pragma unroll 1
  for (int group = 1; group < weights.groups; ++group) {
    load_and_multiply(left + group * kGroupWords, right + group * kGroupWords, false, sums);
  }

  uint4* lines = projections.of(band / features.bands, layer_band);
#pragma unroll
  for (int tile = 0; tile < kProjectTiles; ++tile) {
    const std::size_t point = band % features.bands * kBandRows + row_in_band(first_tile + tile, lane_number() / 4);
#pragma unroll
    for (int i = 0; i < 16; i += 8) lines[point * kRowWords + column_of(i) / 8] = to_word(sums[tile] + i, kShrink);
  }
}

__device__ __half2 larger(__half2 a, __half2 b) {
#if __CUDA_ARCH__ >= 800
  return __hmax2(a, b);
#else
  return __floats2half2_rn(fmaxf(__low2float(a), __low2float(b)), fmaxf(__high2float(a), __high2float(b)));
#endif
}

// Eight lanes fetch a neighbour's line together, four neighbours at a time. Says whether all were in range.
__device__ bool gather_maxima(const uint4* lines, const int* neighbours, int k, unsigned points, __half2 (&maxima)[4]) {
  lines += threadIdx.x % kRowWords;
  bool in_range = true;
  for (__half2& maximum : maxima) maximum = __float2half2_rn(-CUDART_INF_F);
  const auto neighbour_at = [&](int first) { return neighbours[min(first + lane_number() % kQuadLanes, k - 1)]; };
  unsigned next = neighbour_at(0);  // a repeat does a maximum no harm
  for (int first = 0; first < k; first += kQuadLanes) {
    in_range &= next < points;
    const unsigned fetched = min(next, points - 1);
    next = neighbour_at(first + kQuadLanes);
#pragma unroll
    for (int i = 0; i < kQuadLanes; ++i) {
      const uint4 theirs = lines[std::size_t{__shfl_sync(kAllLanes, fetched, i, kQuadLanes)} * kRowWords];
      maxima[0] = larger(maxima[0], as_halves(theirs.x));
      maxima[1] = larger(maxima[1], as_halves(theirs.y));
      maxima[2] = larger(maxima[2], as_halves(theirs.z));
      maxima[3] = larger(maxima[3], as_halves(theirs.w));
    }
  }
  return across_quad(int{in_range}, [](int a, int b) { return a & b; });
}

// s W2 c + t for one output of a cloud, by eight lanes.
__device__ float offset_of(const PackedFeatures& features, int cloud, const Layer& layer, int output) {
  const float* centre = features.centres + std::size_t(cloud) * features.channels;
  const float* weights = layer.weights + std::size_t(output) * layer.inputs + features.channels;
  float sum = 0;
#pragma unroll 8
  for (int c = threadIdx.x % kRowWords; c < features.channels; c += kRowWords) sum += weights[c] * centre[c];
  sum = quad_sum(sum + __shfl_xor_sync(kAllLanes, sum, kQuadLanes));
  return sum * layer.scale[output] + layer.shift[output];
}

struct Destination {
  float* values;
  int stride;
  bool aligned;
};

// A block takes 64 outputs for a stretch of one cloud, so the lines that it gathers soon lie in its L1 cache.
__global__ void __launch_bounds__(kGatherThreads, 2) gather(PackedFeatures features, Graph graph, PackedLayer layer,
                                                            Projections projections, int stretches, Destination out) {
  __shared__ __align__(16) float terms[3][kBandRows];  // for each output: both units, and the offset
  const int bands = projections.layer_bands / 2;
  const int band = blockIdx.x / stretches % bands;
  const int cloud = blockIdx.x / stretches / bands;
  const int outputs = layer.layer.outputs;
  static_assert(kGatherPoints == kBandRows);
  const int row_in_layer = threadIdx.x / kRowWords;
  const int output = band * kBandRows + row_in_layer;
  const float offset = offset_of(features, cloud, layer.layer, min(output, outputs - 1));
  if (threadIdx.x % kRowWords == 0) {
    terms[0][row_in_layer] = layer.units[output] / kShrink * features.units[cloud];
    terms[1][row_in_layer] = layer.units[bands * kBandRows + output] / kShrink * features.units[cloud];
    terms[2][row_in_layer] = offset;
  }
  follow_chain();   // only what follows needs the projections
  __syncthreads();  // the terms are in

  const int word = threadIdx.x % kRowWords;
  const int first_output = band * kBandRows + 8 * word;
  for (int first = blockIdx.x % stretches * kGatherPoints; first < features.points;
       first += stretches * kGatherPoints) {
    const int wanted = first + threadIdx.x / kRowWords;
    const int point = min(wanted, features.points - 1);  // idle lanes stay for the shuffles
    const std::size_t row = std::size_t(cloud) * features.points + point;
    const uint4 own_word = __ldcs(projections.of(cloud, bands + band) + std::size_t(point) * kRowWords + word);
    const unsigned own[] = {own_word.x, own_word.y, own_word.z, own_word.w};
    __half2 maxima[4];
    const bool in_range =
        gather_maxima(projections.of(cloud, band), graph.neighbours + row * graph.k, graph.k, features.points, maxima);
    if (wanted != point) continue;

    float results[8];
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const auto part = [i](__half2 pair) { return i % 2 == 0 ? __low2float(pair) : __high2float(pair); };
      const int o = 8 * word + i;
      const float sum = terms[0][o] * part(maxima[i / 2]) + terms[1][o] * part(as_halves(own[i / 2])) + terms[2][o];
      results[i] = in_range ? leaky(sum) : CUDART_NAN_F;
    }
    float* target = out.values + row * out.stride + first_output;
    if (out.aligned && first_output + 8 <= outputs) {
      reinterpret_cast<float4*>(target)[0] = make_float4(results[0], results[1], results[2], results[3]);
      reinterpret_cast<float4*>(target)[1] = make_float4(results[4], results[5], results[6], results[7]);
    } else {
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        if (first_output + i < outputs) target[i] = results[i];
      }
    }
  }
}

}  // namespace

void convolve_edges(const PackedFeatures& features, Graph graph, const PackedLayer& layer, float* convolved, int stride,
                    Context& context) {
  const std::size_t clouds = features.clouds;
  const int bands = bands_for(layer.layer.outputs);
  const int rows = features.bands * kBandRows;
  const Projections projections{context.scratch<uint4>(clouds * 2 * bands * rows * kRowWords), 2 * bands, rows};
  launch_chained<project>({clouds * features.bands * bands, kProjectWarps * kWarpSize}, context.stream(), features,
                          layer.matrix, projections);

  // The fewer stretches a cloud is cut into, the more each reuses. Cut it only until the card is full.
  const std::size_t processors = cuda::attribute(cudaDevAttrMultiProcessorCount);
  int stretches = 1;
  while (stretches * kGatherPoints < features.points && clouds * bands * stretches <= processors) stretches *= 2;
  const bool aligned = reinterpret_cast<std::uintptr_t>(convolved) % 16 == 0 && stride % 4 == 0;
  launch_chained<gather>({clouds * bands * stretches, kGatherThreads}, context.stream(), features, graph, layer,
                         projections, stretches, Destination{convolved, stride, aligned});
}

}  // namespace apod::tuned::dgcnn
