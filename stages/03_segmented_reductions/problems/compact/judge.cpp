#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/base/text.hpp"
#include "common/problem/problem.hpp"
#include "datasets/generators.hpp"
#include "stages/03_segmented_reductions/problems/compact/reference.hpp"

namespace apod {
namespace {

class CompactTrial final : public Trial {
 public:
  // Points are kept or dropped in runs of that length.
  CompactTrial(Random& random, PointSet points, double share, int run)
      : points_(call_.input("points", std::move(points))),
        keep_(call_.input("keep", std::vector<int>(points_.size()))),
        kept_(call_.output_points("kept", points_.size())) {
    for (Array<float>* axis : {&kept_.x, &kept_.y, &kept_.z}) axis->may_be_partial();
    const std::span<int> keep = keep_.edit();
    for (int i = 0; i < points_.size(); ++i) keep[i] = i % run == 0 ? int{random.uniform() < share} : keep[i - 1];
  }

  Call& call() override { return call_; }
  std::string describe() const override {
    return fmt::format("{}, with {} to keep", counted(points_.size(), "point"), with_commas(wanted_count()));
  }
  Cost cost() const override {
    return {.bytes = 4.0 * points_.size() + 24.0 * wanted_count() + 4, .operations = 1.0 * points_.size()};
  }

  // One pass costs no more than a sample would, since a sample needs the same prefix sum.
  Mismatch check(Sample&) const override {
    int place = 0;
    for (int i = 0; i < points_.size(); ++i) {
      if (keep_[i] == 0) continue;
      if (!holds(place, i))
        return fmt::format("place {} of `kept` should hold point {}\n{}", place, i, advice(place, i));
      ++place;
    }
    if (kept_count_[0] == place) return std::nullopt;
    return fmt::format(
        "*kept_count is {}; it should be {}\nan exclusive prefix sum leaves out the last point's own flag",
        kept_count_[0], place);
  }

  void vary(Random& random) override {
    const std::span<int> keep = keep_.edit();
    if (!keep.empty()) keep[0] ^= 1;  // which moves every other point by one place
    const std::span<float> x = points_.x.edit();
    const auto shift = static_cast<float>(random.uniform(0.01, 0.02));
    for (float& value : x) value += shift;
  }
  void run_reference() override {
    kept_count_.edit()[0] = reference::compact(points_.view(), keep_.data(), kept_.edit());
  }

 private:
  int wanted_count() const { return static_cast<int>(std::ranges::count(keep_.view(), 1)); }
  bool holds(int place, int i) const {
    return kept_.x[place] == points_.x[i] && kept_.y[place] == points_.y[i] && kept_.z[place] == points_.z[i];
  }

  std::string advice(int place, int i) const {
    if (place + 1 < points_.size() && holds(place + 1, i))
      return "it is one place further on: a point's place counts only the flags before it, an exclusive prefix sum";
    if (std::isnan(kept_.x[place]))
      return "nothing was written there: does each block start after all blocks before it?";
    for (int other = 0; other < points_.size(); ++other) {
      if (holds(place, other))
        return fmt::format(
            "it holds point {}, which is {}", other,
            keep_[other] == 0 ? "to be dropped" : "out of order: places that an atomic deals out come in any order");
    }
    return "it holds none of the points: are x, y and z all copied?";
  }

  Call call_;
  PointArrays points_;
  Array<int> keep_;
  PointArrays kept_;
  Array<int> kept_count_ = call_.output<int>("kept_count", 1);
};

auto flagged(int count, double share, int run = 1) {
  return [=](Random& random) -> std::unique_ptr<Trial> {
    return std::make_unique<CompactTrial>(random, datasets::uniform_cube(random, count), share, run);
  };
}

const bool kCompactRegistered = register_problem({
    .name = "compact",
    .cases = {{"round", "basic", flagged(4096, 0.5)},
              {"one_block", "basic", flagged(128, 0.5)},
              {"no_points", "sizes", flagged(0, 0.5)},
              {"single", "sizes", flagged(1, 1)},
              {"under_a_warp", "sizes", flagged(31, 0.5)},
              {"over_a_warp", "sizes", flagged(33, 0.9)},
              {"prime", "sizes", flagged(1031, 0.5)},
              {"past_65535", "sizes", flagged(66001, 0.3)},
              {"millions", "sizes", flagged(3000017, 0.5), true},
              {"all_stay", "shares", flagged(700, 1)},
              {"none_stay", "shares", flagged(700, 0)},
              {"long_runs", "shares", flagged(3001, 0.5, 300)}},
    .workloads = {{"half_4m", 28.0 * (1 << 22),
                   [](Random& random, double scale) {
                     return flagged(static_cast<int>((1 << 22) * scale), 0.5)(random);
                   }}},
    .from_cloud = [](Random& random, const PointSet& cloud) -> std::unique_ptr<Trial> {
      return std::make_unique<CompactTrial>(random, cloud, 0.5, 1);
    },
});

}  // namespace
}  // namespace apod
