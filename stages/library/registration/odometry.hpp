/// @file
/// Chains a sequence of sweeps into a path and a map.
#pragma once

#include "stages/library/registration/registration.hpp"

namespace apod {

/// Where a sweep was taken.
struct PlacedSweep {
  /// Into the first sweep's frame. Unless `step` has converged, it is only what a steady motion predicts.
  Isometry T_first_sweep = Isometry::Identity();
  Registration step{.ending = Ending::kConverged,
                    .message = "the first sweep"};  ///< Onto the last one that was placed.
};

class Odometry {
 public:
  /// Gives the ICP for a pair, and may change its method.
  using Chooser = std::function<const IcpFactory&(ScanPair&)>;

  /// The map keeps one point of each cube of `map_voxel`. 0 takes a 200th of the first sweep's radius.
  Odometry(RegistrationOptions options, double map_voxel, Chooser choose_icp, std::shared_ptr<const Passes> passes)
      : options_(std::move(options)),
        map_voxel_(map_voxel),
        choose_icp_(std::move(choose_icp)),
        passes_(std::move(passes)) {}

  /// Registers the next sweep onto the last that was placed: from where a steady motion would have taken it, or else
  /// by the global search. One that has no pose is left out of the map. @throws InputError if it is empty.
  PlacedSweep add(Cloud sweep);

  /// In the first sweep's frame.
  Cloud map() const;

 private:
  Registration register_onto_last(const Cloud& sweep);
  void add_to_map(const Cloud& sweep, const Isometry& T_first_sweep);

  RegistrationOptions options_;
  double map_voxel_;
  Chooser choose_icp_;
  std::shared_ptr<const Passes> passes_;
  Cloud last_;
  Isometry T_first_last_ = Isometry::Identity();
  std::optional<Isometry> motion_;                 // between the latest two neighbours
  Isometry T_last_latest_ = Isometry::Identity();  // as predicted, over the sweeps that were lost since
  int lost_ = 0;
  Eigen::Vector3d origin_ = Eigen::Vector3d::Zero();  // of the map's floats
  PointSet map_;
  int thinned_size_ = 0;
};

}  // namespace apod
