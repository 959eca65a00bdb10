#include "stages/library/dgcnn/tuned/trunk.hpp"

#include <algorithm>

#include "stages/library/dgcnn/shape_checks.hpp"

namespace apod::tuned::dgcnn {

int chunk_clouds(int points) {
  constexpr int kChunkPoints = 32768;
  return std::max(1, kChunkPoints / kBandRows / bands_for(points));
}

Features chunk_of(Features clouds, int first) {
  return {clouds.values + std::size_t{1} * first * clouds.points * clouds.channels,
          std::min(chunk_clouds(clouds.points), clouds.clouds - first), clouds.points, clouds.channels};
}

Trunk::Trunk(int k, std::span<const Layer> edge_convs, Layer wide, Context& context) : k_(k), wide_(wide) {
  apod::dgcnn::check_k(k);
  if (edge_convs.empty()) throw InputError("a network needs at least one EdgeConv");
  int width = std::max(1, edge_convs.front().inputs / 2);
  int joined_width = 0;
  for (const Layer& layer : edge_convs) {
    apod::dgcnn::check_layer(layer, 2 * width);
    edge_convs_.push_back(pack_layer(layer, Acts::kOnEdges, Lifetime::kStorage, context));
    width = layer.outputs;
    joined_width += width;
  }
  apod::dgcnn::check_layer(wide, joined_width);
}

void Trunk::check(Features clouds) const {
  apod::dgcnn::check_features(clouds);
  apod::dgcnn::check_enough_points(clouds.points, k_);
  apod::dgcnn::check_layer(edge_convs_.front().layer, 2 * clouds.channels);
}

std::size_t Trunk::joined_size(Features chunk) const {
  return std::size_t{1} * chunk.clouds * chunk.points * wide_.inputs;
}

// Each EdgeConv writes its own columns of `joined`, and the next one reads them there.
void Trunk::pool(Features chunk, float* joined, float* pooled, Context& context) const {
  const int width = wide_.inputs;
  Features features = chunk;
  float* columns = joined;
  int stride = chunk.channels;
  for (const PackedLayer& layer : edge_convs_) {
    const PackedFeatures packed = pack_features(features, stride, context);
    int* neighbours = context.scratch<int>(std::size_t{1} * chunk.clouds * chunk.points * k_);
    find_neighbours(packed, k_, neighbours, context);
    convolve_edges(packed, {neighbours, k_}, layer, columns, width, context);
    context.release_scratch();
    features = {columns, chunk.clouds, chunk.points, layer.layer.outputs};
    columns += layer.layer.outputs;
    stride = width;
  }
  embed_and_pool({joined, chunk.clouds, chunk.points, width}, wide_, pooled, context);
  context.release_scratch();
}

}  // namespace apod::tuned::dgcnn
