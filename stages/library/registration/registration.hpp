/// @file
/// Registration as a user wants it: defaults from the data, a coarse search, a fine fit, and an honest verdict.
///
///     passes/    the heavy loops of the next three, for the CPU and the GPU alike
///     scans/     prepares two clouds
///     evidence/  what speaks for a pose and against it, and its covariance
///     global/    finds poses where there is no guess: a start, or the rivals of an answer
///     icp/       the loop, its steps and its stopping rule
///     batch/     registers many objects at once
///     tuned/     ICP, batches and the passes on the GPU
#pragma once

#include "stages/library/registration/icp/icp.hpp"
#include "stages/library/registration/verdict.hpp"

namespace apod {

/// @throws InputError naming the first option that is out of range.
void validate(const RegistrationOptions& options);

/// The options' initial pose, or else how the clouds lie, in the local frames. It has the nearest exact rotation, since
/// a pose that was typed in has few digits; in 2D, only its turn about z.
Isometry starting_pose(const ScanPair& pair, const RegistrationOptions& options);

/// An IcpFactory for the kit's CPU code.
std::unique_ptr<Icp> make_cpu_icp(Points source, Points target, const Metric& metric);

/// The answer in the clouds' own frames, from a run of ICP in the local ones whose distance limit was `gate`.
Registration to_registration(const ScanPair& pair, IcpResult end, PoseVerdict verdict, double gate);

/// Every run of ICP is on an Icp from `make_icp`. `pair` was prepared with the same, valid, options.
Registration register_pair(const ScanPair& pair, const RegistrationOptions& options,
                           const IcpFactory& make_icp = make_cpu_icp);

/// The same from the pose that the global search finds. @throws InputError if the options hold an initial pose.
Registration register_globally(const ScanPair& pair, const RegistrationOptions& options,
                               const IcpFactory& make_icp = make_cpu_icp);

/// prepare_pair, for options and clouds that may be unfit. The points must be finite.
/// @throws InputError for an empty cloud or an option out of range.
ScanPair check_and_prepare(const Cloud& source, const Cloud& target, const RegistrationOptions& options,
                           const std::shared_ptr<const Passes>& passes = cpu_passes());

/// check_and_prepare, and then register_pair.
Registration register_clouds(const Cloud& source, const Cloud& target, const RegistrationOptions& options = {},
                             const IcpFactory& make_icp = make_cpu_icp);

}  // namespace apod
