/// @file
/// The pieces that graph_features.hpp and the classifier are made of. A classifier packs its EdgeConvs' weights once,
/// and each layer's features once for both its graph and its convolution.
#pragma once

#include <vector_types.h>

#include <apod/context.hpp>
#include <apod/features.hpp>
#include <cstddef>

namespace apod::tuned::dgcnn {

/// Packed matrices have a whole number of bands of this many rows.
constexpr int kBandRows = 64;

constexpr int bands_for(int rows) { return (rows + kBandRows - 1) / kBandRows; }

/// Rows of halves, in the order that the lanes of a warp hand them to the Tensor Cores (fragments.cuh).
struct PackedMatrix {
  uint4* words;
  int groups;  ///< Of 32 channels.
  bool split;  ///< There are at most 16 channels, and the group's other half holds what rounding took from them.
};

/// Each cloud moved to a centre of its own, and scaled to fit half precision: x = centre + unit * packed.
struct PackedFeatures {
  PackedMatrix matrix;  ///< `bands` for each cloud. Rows past its last point are 0.
  float* centres;       ///< For each cloud and channel.
  float* units;         ///< For each cloud. NaN if any of its values is not finite.
  float4* handicaps;    ///< For each two packed rows, twice over: minus half their squared lengths, or minus infinity
                        ///< past the last point.
  int clouds;
  int points;
  int channels;
  int bands;
};

/// A layer's weights times its scales: row r is units[r] * packed, and no unit is negative.
struct PackedLayer {
  PackedMatrix matrix;
  float* units;
  Layer layer;
};

/// What a layer is applied to. For edges, with weights [W1 W2], the bands of W1 are followed by those of W2 - W1.
enum class Acts { kOnPoints, kOnEdges };

enum class Lifetime { kScratch, kStorage };

/// `stride` is the distance from one point's values to the next one's. The result lies in scratch memory.
PackedFeatures pack_features(Features features, int stride, Context& context);

PackedLayer pack_layer(Layer layer, Acts acts, Lifetime lifetime, Context& context);

void find_neighbours(const PackedFeatures& features, int k, int* neighbours, Context& context);

/// `stride` is the distance from one point's outputs to the next one's.
void convolve_edges(const PackedFeatures& features, Graph graph, const PackedLayer& layer, float* convolved, int stride,
                    Context& context);

/// The wide layer's maximum and sum, for each cloud, each of the parts that its points were cut into, and each output.
struct PartialPools {
  float2* values;
  int parts;
};

void embed_and_pool(Features features, Layer layer, float* pooled, Context& context);

enum class Activation { kNone, kLeaky };

/// A layer on one vector a cloud, in single precision. Vectors of `width` values meet the last `width` columns.
void apply_dense(const float* vectors, int count, int width, Layer layer, Activation activation, float* outputs,
                 Context& context);

}  // namespace apod::tuned::dgcnn
