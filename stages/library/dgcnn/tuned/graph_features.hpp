/// @file
/// The tuned steps of a graph network. Each meets its contract, only queues work on the context's stream, and gives
/// the same bits on every run. Each throws InputError for sizes that its contract rules out.
///
/// Beyond the contracts: in graphs and convolutions, a few far points or a far origin cost no precision; up to 16
/// channels are multiplied in nearly single precision; and NaN or infinity spoils only its own cloud, whose outputs
/// become NaN and whose graph stays in range.
#pragma once

#include <apod/context.hpp>
#include <apod/features.hpp>

namespace apod::tuned {

/// Lists the nearest neighbour first.
void knn_graph(Features features, int k, int* neighbours, Context& context);

/// A point with a neighbour out of range gets NaN.
void edge_conv(Features features, Graph graph, Layer layer, float* convolved, Context& context);

void embed(Features features, Layer layer, float* pooled, Context& context);

}  // namespace apod::tuned
