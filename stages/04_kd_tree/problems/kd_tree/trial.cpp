#include "stages/04_kd_tree/problems/kd_tree/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/base/text.hpp"
#include "stages/04_kd_tree/problems/kd_tree/check.hpp"

namespace apod::tree_judge {
namespace {

void rotate_points(PointArrays& points, int first) {
  for (Array<float>* axis : {&points.x, &points.y, &points.z}) {
    const std::span<float> values = axis->edit();
    std::rotate(values.begin(), values.begin() + first, values.end());
  }
}

class TreeTrial final : public Trial {
 public:
  TreeTrial(Clouds clouds, const SearchSettings& settings)
      : io_(std::move(clouds.queries), std::move(clouds.targets), settings), witness_(io_.targets.view()) {
    if (settings.prebuilt) prebuilt_.emplace(io_.targets.view());
  }

  Call& call() override { return io_.call; }

  std::string describe() const override {
    const SearchSettings& settings = io_.settings;
    std::string text = counted(io_.queries.size(), "query", "queries") + " x " + counted(io_.targets.size(), "target");
    if (settings.k != 1) text += fmt::format(", k = {}", settings.k);
    if (settings.max_distance2 != kAnyDistance) text += fmt::format(", max_distance2 = {:.4g}", settings.max_distance2);
    if (settings.searches != 1) text += fmt::format(", in {} searches of one tree", settings.searches);
    return text;
  }

  Cost cost() const override {
    const auto answers = static_cast<double>(io_.index.size());
    return {.bytes = 12.0 * io_.queries.size() + 12.0 * io_.targets.size() + 8 * answers, .operations = 8 * answers};
  }

  Mismatch check(Sample& sample) const override { return check_neighbours(io_, witness_, sample); }

  // Renumbering spoils every remembered index, and so any tree that is kept from an earlier call. A nudge spoils every
  // remembered distance.
  void vary(Random& random) override {
    const auto somewhere_in = [&](int count) { return count < 2 ? 0 : 1 + static_cast<int>(random.below(count - 1)); };
    rotate_points(io_.queries, somewhere_in(io_.queries.size()));
    const auto nudge = static_cast<float>(random.uniform(1e-6, 1e-5) * (random.below(2) == 0 ? 1 : -1));
    for (float& x : io_.queries.x.edit()) x += nudge;
    if (prebuilt_) return;
    const int first = somewhere_in(io_.targets.size());
    rotate_points(io_.targets, first);
    witness_.rotate(first);
  }

  void run_reference() override {
    if (prebuilt_) {
      search(*prebuilt_);
    } else {
      search(KdTree(io_.targets.view()));
    }
  }

 private:
  void search(const KdTree& tree) {
    int* index = io_.index.edit().data();
    float* distance2 = io_.distance2.edit().data();
    tree.k_nearest(io_.queries.view(), io_.settings.k, index, distance2, io_.settings.max_distance2, 1);
  }

  KdTreeCall io_;
  NeighbourWitness witness_;
  std::optional<KdTree> prebuilt_;  // the reference's build stays off the clock whenever the exercise's does
};

}  // namespace

std::unique_ptr<Trial> make_trial(Clouds clouds, const SearchSettings& settings) {
  return std::make_unique<TreeTrial>(std::move(clouds), settings);
}

std::function<std::unique_ptr<Trial>(Random&)> drawn(Scene scene, int queries, int targets, SearchSettings settings) {
  return [=](Random& random) { return make_trial(scene(random, queries, targets), settings); };
}

Workload workload(std::string name, Scene scene, int queries, int targets, SearchSettings settings) {
  constexpr double kWorkingBytes = 64;  // for a tree or a sort, a point
  const double bytes = (12 + kWorkingBytes) * (queries + targets) + 8.0 * queries * settings.k;
  return {std::move(name), bytes, [=](Random& random, double scale) {
            const auto scaled = [&](int count) { return std::max(1, static_cast<int>(count * scale)); };
            return make_trial(scene(random, scaled(queries), scaled(targets)), settings);
          }};
}

}  // namespace apod::tree_judge
