/// @file
/// The global search's first steps: describe the surface around each keypoint, and find its look-alikes.
#pragma once

#include <climits>

#include "stages/library/registration/passes/contact.hpp"

namespace apod::global {

constexpr int kShells = 5;
constexpr int kInnerShells = 3;
constexpr int kRiseBins = 7;
constexpr int kLeanBins = 6;
constexpr int kTwistBins = 3;
constexpr int kShellBins = kRiseBins + kLeanBins + kTwistBins;

/// For each shell around a keypoint, three histograms: how far its neighbours rise from its plane, how their normals
/// lean towards or away from it, and how they twist. None changes when the cloud moves. The angles are akin to those of
/// FPFH (Rusu et al., 2009).
struct alignas(16) Descriptor {
  std::uint8_t bins[kShells][kShellBins];
};

/// The sum of absolute differences over one shell, for which CPUs and GPUs have an instruction.
APOD_HOST_DEVICE inline int shell_difference(const std::uint8_t* a, const std::uint8_t* b) {
#ifdef __CUDA_ARCH__
  const uint4 p = *reinterpret_cast<const uint4*>(a), q = *reinterpret_cast<const uint4*>(b);
  return static_cast<int>(__vsadu4(p.x, q.x) + __vsadu4(p.y, q.y) + __vsadu4(p.z, q.z) + __vsadu4(p.w, q.w));
#else
  int sum = 0;
  for (int i = 0; i < kShellBins; ++i) sum += std::abs(a[i] - b[i]);
  return sum;
#endif
}

template <int kFirst, int kEnd>
APOD_HOST_DEVICE int difference(const Descriptor& a, const Descriptor& b) {
  if constexpr (kFirst == kEnd) {
    return 0;
  } else {
    return shell_difference(a.bins[kFirst], b.bins[kFirst]) + difference<kFirst + 1, kEnd>(a, b);
  }
}

/// A vote, split between the two bins nearest to a place from 0 to 1, so that no small change makes it jump.
struct SoftBin {
  APOD_HOST_DEVICE SoftBin(float place, int bins) {
    const float scaled = clamped(place, 0.0F, 0.9999F) * static_cast<float>(bins - 1);
    lower = static_cast<int>(scaled);
    upper_share = scaled - static_cast<float>(lower);
  }

  int lower;
  float upper_share;
};

/// The keypoints are the means of voxels of `side`.
template <class Team, class Tree>
APOD_DEVICE Descriptor describe(const Team& team, const SurfelView<Tree>& keypoints, int i, float side) {
  const float radius = 9 * side;
  const Surfel own = keypoints.surfels[i];
  const auto for_each_neighbour = keypoints.tree.within(team, own.point, radius * radius);
  // A file need not say which side was scanned, so the normal is turned to where the surface curves.
  float rises = 0;
  for_each_neighbour([&](Neighbour next) {
    rises +=
        (keypoints.surfels[next.index].point - own.point).dot(own.axis) / (next.distance2 + 0.05F * radius * radius);
  });
  const Vector3 normal = team.sum(rises) < 0 ? -own.axis : own.axis;

  float counts[kShells][kShellBins] = {};
  for_each_neighbour([&](Neighbour next) {
    if (next.distance2 == 0) return;
    const Surfel& other = keypoints.surfels[next.index];
    const float distance = sqrtf(next.distance2);
    const Vector3 towards = (other.point - own.point) * (1 / distance);
    const SoftBin shell(distance / radius * 1.2F - 0.2F, kShells);
    const auto count = [&](int first, SoftBin bin) {
      for (int outer = 0; outer < 2; ++outer) {
        const float weight = outer != 0 ? shell.upper_share : 1 - shell.upper_share;
        counts[shell.lower + outer][first + bin.lower] += weight - weight * bin.upper_share;
        counts[shell.lower + outer][first + bin.lower + 1] += weight * bin.upper_share;
      }
    };
    // The normal points into the curve, so rises are mostly positive and leans negative: the ranges are off centre.
    count(0, {0.4F + 0.7F * towards.dot(normal), kRiseBins});
    count(kRiseBins, {0.6F + copysignf(0.6F, other.axis.dot(normal)) * towards.dot(other.axis), kLeanBins});
    count(kRiseBins + kLeanBins, {1.5F * fabsf(towards.cross(normal).dot(other.axis)), kTwistBins});
  });

  // Each shell counts alike, however much of it the rim of the scan cuts off. Roots keep full bins from ruling.
  Descriptor descriptor{};
  for (int shell = 0; shell < kShells; ++shell) {
    for (float& count : counts[shell]) count = team.sum(count);
    float total = 1e-6F;
    for (int bin = 0; bin < kRiseBins; ++bin) total += counts[shell][bin];
    for (int bin = 0; bin < kShellBins; ++bin) {
      descriptor.bins[shell][bin] = static_cast<std::uint8_t>(254 * sqrtf(std::max(counts[shell][bin], 0.0F) / total));
    }
  }
  return descriptor;
}

/// A keypoint's partners in the other cloud, or -1: the most alike by all shells; the most alike close by, which a
/// small overlap needs; and the next that lies somewhere else, which a scene that repeats needs.
struct LookAlikes {
  int keypoints[3];
  int rarity;  ///< How far the first stands out. A keypoint amid a plane is like a great many others.
};

/// The fifth least of the differences from a sample of the others.
template <class Team>
APOD_DEVICE int common_difference(const Team& team, const Descriptor& own, const Descriptor* others, int count) {
  constexpr int kSamples = 64;
  static_assert(kSamples % Team::kSize == 0);
  int least[] = {INT_MAX, INT_MAX, INT_MAX, INT_MAX, INT_MAX};
  for (int k = team.rank(); k < kSamples; k += Team::kSize) {
    const int sampled = difference<0, kShells>(own, others[k * count / kSamples]);
    team.in_turn(sampled < least[4], sampled, [&](int next) {
      for (int& kept : least) {
        const int larger = std::max(kept, next);
        kept = std::min(kept, next);
        next = larger;
      }
    });
  }
  return least[4];
}

/// `others` describe the `count` keypoints `at`. The members of the team compare one each, and the few that beat what
/// is known are then taken in their order, so the answer does not depend on the team's size.
template <class Team>
APOD_DEVICE LookAlikes look_alikes(const Team& team, Descriptor own, const Descriptor* others, const Surfel* at,
                                   int count, float side) {
  struct Alike {
    int keypoint = -1;
    int difference = INT_MAX;
  };
  const float apart = 3 * side;
  Alike inner, best, next;
  const auto consider_inner = [&](Alike one) {
    if (one.difference < inner.difference) inner = one;
  };
  const auto consider = [&](Alike one) {
    if (one.difference >= next.difference) return;
    const bool elsewhere =
        best.keypoint < 0 || (at[one.keypoint].point - at[best.keypoint].point).norm2() > apart * apart;
    if (one.difference < best.difference) {
      if (elsewhere) next = best;
      best = one;
    } else if (elsewhere) {
      next = one;
    }
  };
  for (int first = 0; first < count; first += Team::kSize) {
    Alike close, whole;
    if (const int j = first + team.rank(); j < count) {
      close = {j, difference<0, kInnerShells>(own, others[j])};
      whole = {j, close.difference + difference<kInnerShells, kShells>(own, others[j])};
    }
    team.in_turn(close.difference < inner.difference, close, consider_inner);
    team.in_turn(whole.difference < next.difference, whole, consider);
  }
  return {{best.keypoint, inner.keypoint, next.keypoint},
          1000 * common_difference(team, own, others, count) / (best.difference + 100)};
}

}  // namespace apod::global
