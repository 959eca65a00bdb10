/// @file
/// What the neighbours of one point say of the surface there.
#pragma once

#include <cstdint>

#include "stages/library/registration/passes/vector3.hpp"
#include "stages/library/spatial/neighbour.hpp"

namespace apod {

/// The most neighbours that a patch or a surfel may be fitted to.
constexpr int kWidestPatch = 40;

/// The plane that fits around one point.
struct Patch {
  double roughness;  ///< The neighbours' RMS distance from the plane: noise and curvature together.
  double width;      ///< Their RMS spread along it.
  double spacing;    ///< The distance to the next point, or 0 if there is none.

  /// Among points that fill space, the roughness is half of the width or more.
  double thickness() const { return width > 0 ? roughness / width : 1; }
};

/// What the neighbours of a point look like.
enum class Shape : std::uint8_t {
  kPlane,    ///< A surface; in 2D, a curve.
  kLine,     ///< A pole or a wire.
  kClutter,  ///< Leaves, a corner, or one far ring of a scanner: nothing that another scan must meet exactly.
  kPoint,    ///< Part of a cloud that has no surfaces, and so is compared point by point.
};

struct Surfel {
  Vector3 point;
  Vector3 axis;     ///< The direction of a line, and otherwise the normal, with either sign. It may be zero.
  float roughness;  ///< The neighbours' RMS distance from the plane or line: noise and curvature together.
  float width;      ///< Their RMS spread along it.
  Shape shape;

  /// The part of a displacement that takes it off itself.
  APOD_HOST_DEVICE Vector3 across(Vector3 shift) const {
    if (shape == Shape::kPoint) return shift;
    const Vector3 along_axis = axis * axis.dot(shift);
    return shape == Shape::kLine ? shift - along_axis : along_axis;
  }

  /// How many perpendicular directions span across(),
  APOD_HOST_DEVICE int normals() const { return shape == Shape::kPoint ? 3 : shape == Shape::kLine ? 2 : 1; }
  /// and one of them.
  APOD_HOST_DEVICE Vector3 normal(int i) const {
    if (shape == Shape::kPoint) return {i == 0 ? 1.0F : 0, i == 1 ? 1.0F : 0, i == 2 ? 1.0F : 0};
    if (shape != Shape::kLine) return axis;
    return i == 0 ? axis.perpendicular() : axis.cross(axis.perpendicular());
  }
};

/// A surfel that stands in for others.
struct Probe {
  int surfel;
  float area;  ///< How much of the cloud it stands for. The mean is 1.
};

/// One point of a tree's cloud, and those nearest to it, itself among them.
class Surroundings {
 public:
  /// The team shares the search, and each member gets all of it.
  template <class Team, class Tree>
  APOD_DEVICE Surroundings(const Team& team, const Tree& tree, int i, int neighbours, bool planar)
      : points_(tree.points), point_(Vector3::at(points_, i)), planar_(planar) {
    count_ = tree.k_nearest(team, point_, nearest_, neighbours);
    Neighbourhood around;
    for (int k = 0; k < count_; ++k) {
      const Vector3 offset = offset_of(k);
      around.add(offset.x, offset.y, offset.z);
    }
    spread_ = around.covariance();
    const Direction direction = around.normal(planar);
    normal_ = {direction.x, direction.y, direction.z};
  }

  APOD_HOST_DEVICE Patch patch() const {
    const float across = normal_.dot(spread_ * normal_);
    const float along = (spread_.trace() - across) / (planar_ ? 1.0F : 2.0F);
    return {sqrtf(std::max(across, 0.0F)), sqrtf(std::max(along, 0.0F)), count_ < 2 ? 0 : sqrtf(nearest_[1].distance2)};
  }

  APOD_HOST_DEVICE Surfel surfel() const {
    constexpr float kThinLine = 0.06F;  // ratios of variances
    constexpr float kThinPlane = 0.2F;
    const Vector3 tangent = strongest_direction(spread_);
    const float least = std::max(normal_.dot(spread_ * normal_), 0.0F);
    const float most = tangent.dot(spread_ * tangent);
    const float middle = planar_ ? most : std::max(spread_.trace() - least - most, 0.0F);
    if (middle < kThinLine * most) return {point_, tangent, sqrtf(least + middle), sqrtf(most), Shape::kLine};
    if (!planar_ && is_bent_line()) return {point_, {}, sqrtf(least), sqrtf(most), Shape::kClutter};
    const bool flat = least < (planar_ ? kThinLine : kThinPlane) * middle && !normal_.is_zero();
    return {point_, normal_, sqrtf(least), sqrtf((most + middle) / 2), flat ? Shape::kPlane : Shape::kClutter};
  }

 private:
  APOD_HOST_DEVICE Vector3 offset_of(int k) const { return Vector3::at(points_, nearest_[k].index) - point_; }

  // Whether the nearest few lie along one scan line, which then turns a corner. The plane through such a bend runs
  // across the scene, and moves with the scanner. A true surface shows as another line, well apart.
  APOD_HOST_DEVICE bool is_bent_line() const {
    constexpr int kInLine = 5;
    if (count_ <= kInLine) return false;
    const Vector3 furthest = offset_of(kInLine - 1);
    for (int k = 0; k < count_; ++k) {
      const float steps_off = 2 * offset_of(k).cross(furthest).norm() / furthest.norm2();
      if (k < kInLine && !(steps_off < 0.4F)) return false;
      if (fabsf(steps_off - 1.2F) < 0.6F) return true;
    }
    return false;
  }

  Points points_;
  Vector3 point_;
  bool planar_;
  Neighbour nearest_[kWidestPatch];
  int count_;
  Symmetric spread_;
  Vector3 normal_;
};

}  // namespace apod
