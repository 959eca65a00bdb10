/// @file
/// The network from its input to its pooling, which is nearly all of its work.
#pragma once

#include <span>
#include <vector>

#include "stages/library/dgcnn/tuned/steps.hpp"

namespace apod::tuned::dgcnn {

/// How many clouds go through the network together: about 32,768 points, or one cloud if that is more.
int chunk_clouds(int points);

/// The chunk that starts at cloud `first`.
Features chunk_of(Features clouds, int first);

/// The EdgeConvs, packed into a context's storage, and the wide layer. The layers' own arrays must outlive it.
class Trunk {
 public:
  /// @throws InputError if k is out of range, or the layers do not fit one another.
  Trunk(int k, std::span<const Layer> edge_convs, Layer wide, Context& context);

  /// @throws InputError if the clouds have the wrong number of channels, or fewer points than k.
  void check(Features clouds) const;

  /// How many floats pool() needs in `joined`.
  std::size_t joined_size(Features chunk) const;

  /// Queues the work for one chunk, and leaves in `pooled` what `embed` would. It releases all scratch memory.
  void pool(Features chunk, float* joined, float* pooled, Context& context) const;

 private:
  int k_;
  std::vector<PackedLayer> edge_convs_;
  Layer wide_;
};

}  // namespace apod::tuned::dgcnn
