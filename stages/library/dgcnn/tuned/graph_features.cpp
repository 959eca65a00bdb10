#include "stages/library/dgcnn/tuned/graph_features.hpp"

#include "stages/library/dgcnn/shape_checks.hpp"
#include "stages/library/dgcnn/tuned/steps.hpp"

namespace apod::tuned {

void knn_graph(Features features, int k, int* neighbours, Context& context) {
  apod::dgcnn::check_features(features);
  apod::dgcnn::check_enough_points(features.points, k);
  if (features.clouds == 0) return;
  dgcnn::find_neighbours(dgcnn::pack_features(features, features.channels, context), k, neighbours, context);
}

void edge_conv(Features features, Graph graph, Layer layer, float* convolved, Context& context) {
  apod::dgcnn::check_features(features);
  apod::dgcnn::check_k(graph.k);
  apod::dgcnn::check_layer(layer, 2 * features.channels);
  if (features.clouds == 0) return;
  const auto points = dgcnn::pack_features(features, features.channels, context);
  const auto weights = dgcnn::pack_layer(layer, dgcnn::Acts::kOnEdges, dgcnn::Lifetime::kScratch, context);
  dgcnn::convolve_edges(points, graph, weights, convolved, layer.outputs, context);
}

void embed(Features features, Layer layer, float* pooled, Context& context) {
  apod::dgcnn::check_features(features);
  apod::dgcnn::check_layer(layer, features.channels);
  if (features.clouds == 0) return;
  dgcnn::embed_and_pool(features, layer, pooled, context);
}

}  // namespace apod::tuned
