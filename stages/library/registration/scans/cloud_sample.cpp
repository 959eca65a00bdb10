#include "stages/library/registration/scans/cloud_sample.hpp"

#include "stages/library/filters/downsample.hpp"
#include "stages/library/registration/icp/rules.hpp"
#include "stages/library/spatial/quantile.hpp"

namespace apod {

int normal_neighbours(int count, bool planar) {
  return std::clamp(count / (planar ? 100 : 200), planar ? 6 : 8, kMostNormalNeighbours);
}

CloudSample::CloudSample(Points points, int most, bool planar, const Passes& passes)
    : points_(distinct_sample(points, most)), index_(passes.index(points_.view())), planar_(planar) {
  constexpr int kProbes = 500;
  probes_ = patches(kProbes);
  spacing_ = median_of(probes_, &Patch::spacing);
  roughness_ = median_of(probes_, &Patch::roughness);
  thickness_ = median_of(probes_, &Patch::thickness);
}

bool CloudSample::is_thin() const {
  constexpr int kFewestForASurface = 50;
  constexpr double kThin = 0.4;
  return points_.size() >= kFewestForASurface && thickness_ < kThin;
}

std::vector<Patch> CloudSample::patches(int most) const {
  return index_->patches(spread_rows(points_.size(), most), normal_neighbours(points_.size(), planar_), planar_);
}

}  // namespace apod
