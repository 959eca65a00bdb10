/// @file
/// Pairs of clouds for global registration, and a check that starts them from anywhere.
#pragma once

#include "common/io/read_cloud.hpp"
#include "common/tests/support/support.hpp"
#include "datasets/generators.hpp"
#include "stages/library/registration/benchmarks/known_poses.hpp"
#include "stages/library/registration/registration.hpp"

namespace apod::global {

struct KnownPair {
  PointSet source;
  PointSet target;
  Isometry T_target_source = Isometry::Identity();
};

/// Two samples of a pebble, cut so that 40% of each lies on the other.
inline KnownPair pebble_parts(Random& random, int count) {
  const PointSet whole = datasets::pebble(random, count);
  std::vector<float> xs = whole.x;
  std::sort(xs.begin(), xs.end());
  KnownPair pair;
  for (int i = 0; i < count; ++i) {
    if (i % 2 == 0 && whole.x[i] < xs[count * 5 / 8]) pair.source.push_back(whole.x[i], whole.y[i], whole.z[i]);
    if (i % 2 == 1 && whole.x[i] > xs[count * 3 / 8]) pair.target.push_back(whole.x[i], whole.y[i], whole.z[i]);
  }
  return pair;
}

/// The pairs of bunny scans in the public data's table of poses.
inline std::vector<KnownPair> bunny_pairs() {
  std::vector<KnownPair> pairs;
  for (const auto& [source, target] : {std::pair{"bunny/bun045.ply", "bunny/bun000.ply"},
                                       {"bunny/bun315.ply", "bunny/bun000.ply"},
                                       {"bunny/bun090.ply", "bunny/bun045.ply"},
                                       {"bunny/bun090.ply", "bunny/bun000.ply"}}) {
    const std::filesystem::path data = testing::data_folder();
    pairs.push_back({localised(read_cloud(data / source), {}), localised(read_cloud(data / target), {}),
                     known_pose(data, source, target)});
  }
  return pairs;
}

struct Miss {
  double degrees;
  double distance;
};

/// Throws the source somewhere at random, registers it, expects success, and says how far off the pose is.
inline Miss miss_from_anywhere(Random& random, const KnownPair& pair, const IcpFactory& make_icp = make_cpu_icp,
                               const std::shared_ptr<const Passes>& passes = cpu_passes()) {
  const Isometry thrown = random_motion(random, random.uniform(1, 3.14), 1);
  const ScanPair scans =
      prepare_pair(cloud_from(moved_by(thrown, pair.source.view())), cloud_from(pair.target), {}, passes);
  const Registration found = register_globally(scans, {}, make_icp);
  EXPECT_TRUE(found.converged()) << found.message;
  const Isometry error = pair.T_target_source.inverse() * Isometry(found.T_target_source) * thrown;
  return {rotation_angle(error) * 180 / std::numbers::pi, error.translation().norm()};
}

/// Expects every bunny pair within 1 degree and 2 mm from each start, and returns the worst of each.
inline Miss expect_bunnies_from_anywhere(int starts, const IcpFactory& make_icp = make_cpu_icp,
                                         const std::shared_ptr<const Passes>& passes = cpu_passes()) {
  Random random(1);
  Miss worst{};
  for (const KnownPair& pair : bunny_pairs()) {
    for (int start = 0; start < starts; ++start) {
      const Miss miss = miss_from_anywhere(random, pair, make_icp, passes);
      worst = {std::max(worst.degrees, miss.degrees), std::max(worst.distance, miss.distance)};
    }
  }
  EXPECT_LT(worst.degrees, 1);
  EXPECT_LT(worst.distance, 0.002);
  return worst;
}

}  // namespace apod::global
