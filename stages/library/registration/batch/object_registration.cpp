#include "stages/library/registration/batch/object_registration.hpp"

#include <utility>

#include "common/base/parallel.hpp"
#include "stages/library/registration/registration.hpp"

namespace apod {
namespace {

// Lengths are in radii of the smaller cloud. A wide gate draws the clouds together, and a narrow one leaves out what
// only one of them has.
constexpr std::array kGates{0.5, 0.2, 0.05};
constexpr IcpLimits kEarlyLimits{60, 2.5e-4, 2.5e-4};
constexpr double kLastTolerance = 2e-6;

struct Member {
  std::size_t number;
  ScanPair* pair;
  IcpResult so_far;
  double gate = 0;
};

Isometry start_of(const ScanPair& pair, const RegistrationOptions& options) {
  if (!options.initial && !options.max_distance) return Isometry::Identity();  // in the local frames, centre on centre
  return starting_pose(pair, options);
}

void run_members(std::vector<Member>& members, double gate, IcpLimits limits, const RegistrationOptions& options,
                 const BatchRunner& run_batch) {
  IcpBatch batch;
  for (Member& member : members) {
    const ScanPair& pair = *member.pair;
    member.gate = options.max_distance ? *options.max_distance / pair.frames.unit()
                                       : std::max({gate, 3 * pair.spacing(), 4 * pair.noise()});
    IcpLimits left = limits;
    left.max_iterations = std::min(limits.max_iterations, options.max_iterations - member.so_far.iterations);
    batch.add(pair.source.view(), pair.target.view(), {member.so_far.T_target_source, member.gate, left});
  }
  std::vector<IcpResult> results = run_batch(batch);
  for (std::size_t k = 0; k < members.size(); ++k) members[k].so_far.append(std::move(results[k]));
}

std::optional<Registration> if_believed(const Member& member, const RegistrationOptions& options) {
  if (!member.so_far.converged()) return std::nullopt;
  ScanPair& pair = *member.pair;
  const bool to_plane = std::exchange(pair.to_plane, false);  // the verdict depends on how the pose was found
  GlobalSearch search(pair);
  // An object is expected near its partner, so it may be symmetric.
  const PoseVerdict verdict =
      judge_pose(pair, member.so_far.T_target_source, Start{start_of(pair, options), true}, search);
  Registration found = to_registration(pair, member.so_far, verdict, member.gate);
  pair.to_plane = to_plane;
  return found.converged() ? std::optional(std::move(found)) : std::nullopt;
}

}  // namespace

std::vector<std::optional<Registration>> register_together(std::span<ScanPair* const> pairs,
                                                           const RegistrationOptions& options,
                                                           const BatchRunner& run_batch) {
  std::vector<std::optional<Registration>> found(pairs.size());
  if (options.method == Method::kPlane || options.keep < 1 || options.robust_scale.value_or(0) > 0) return found;
  std::vector<Member> members;
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    if (!pairs[k]->planar) members.push_back({k, pairs[k], {.T_target_source = start_of(*pairs[k], options)}});
  }
  if (members.empty()) return found;

  if (!options.max_distance) {
    for (const double gate : std::span(kGates).first(2)) run_members(members, gate, kEarlyLimits, options, run_batch);
  }
  run_members(members, kGates.back(), {options.max_iterations, kLastTolerance, kLastTolerance}, options, run_batch);
  parallel_for(std::ssize(members),
               [&](std::int64_t k) { found[members[k].number] = if_believed(members[k], options); });
  return found;
}

}  // namespace apod
