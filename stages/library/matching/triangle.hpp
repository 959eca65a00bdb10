/// @file
/// Triangles, and the three numbers by which they are compared. The CPU and the GPU share this code.
#pragma once

#include <apod/points.hpp>
#include <cmath>

#include "stages/library/spatial/host_device.hpp"

namespace apod::matching {

/// What may differ between the two sets.
enum class Geometry {
  kSimilar2d,  ///< Rotation, translation and scale in the plane z = 0. A shape is the signed sines of the angles.
  kRigid3d,    ///< Rotation and translation. A shape is the lengths of the sides.
};

/// The two sets of a match, both in host memory or both in device memory.
struct SetPair {
  Points first;
  Points second;
  Geometry geometry;
};

/// Three different points of one set, in order.
struct Triangle {
  int corner[3];
};

/// A number for each corner: the sine of its angle, or the length of the side that it faces.
struct Shape {
  float at[3];
};

/// How many orders a triangle's corners have. The first three keep its sense of turning.
constexpr int kOrders = 6;

/// The corner that an order puts in a place.
APOD_HOST_DEVICE inline int corner_in(int order, int place) { return (order < 3 ? order + place : order - place) % 3; }

/// From one point of a set to another.
struct Side {
  APOD_HOST_DEVICE Side(Points points, int from, int to)
      : dx(double{points.x[to]} - points.x[from]), dy(double{points.y[to]} - points.y[from]) {
    const double dz = double{points.z[to]} - points.z[from];
    length = std::sqrt(dx * dx + dy * dy + dz * dz);
  }

  double dx;
  double dy;
  double length;
};

/// Computed in double precision, so that fused multiply-adds all but never change the floats that come out.
APOD_HOST_DEVICE inline Shape shape_of(Points points, const Triangle& triangle, Geometry geometry) {
  const Side a(points, triangle.corner[1], triangle.corner[2]);
  const Side b(points, triangle.corner[2], triangle.corner[0]);
  const Side c(points, triangle.corner[0], triangle.corner[1]);
  // By the law of sines, each sine is the facing side times one factor.
  const double factor =
      geometry == Geometry::kRigid3d ? 1 : (a.dx * b.dy - a.dy * b.dx) / (a.length * b.length * c.length);
  return {{static_cast<float>(factor * a.length), static_cast<float>(factor * b.length),
           static_cast<float>(factor * c.length)}};
}

/// The shape of the same triangle with its corners in another order.
APOD_HOST_DEVICE inline Shape reordered(const Shape& shape, int order, Geometry geometry) {
  const float sense = geometry == Geometry::kSimilar2d && order >= 3 ? -1.0F : 1.0F;
  return {{sense * shape.at[corner_in(order, 0)], sense * shape.at[corner_in(order, 1)],
           sense * shape.at[corner_in(order, 2)]}};
}

/// A search holds each triangle once, in the order whose numbers rise in size, and asks in all six orders instead.
/// This is a bound, from below, on the squared distance from a shape to any that rises. It is 0 if the shape does.
APOD_HOST_DEVICE inline float distance2_to_rising(const Shape& shape) {
  const float first = std::fabs(shape.at[0]);
  const float second = std::fabs(shape.at[1]);
  const float third = std::fabs(shape.at[2]);
  const float fall = std::fmax(std::fmax(first - second, first - third), std::fmax(second - third, 0.0F));
  return 0.49F * fall * fall;  // a half, less a margin for rounding
}

/// A triangle and its shape, with the corners in rising order.
struct RisingTriangle {
  Triangle triangle;
  Shape shape;
};

APOD_HOST_DEVICE inline RisingTriangle rising(Points points, const Triangle& triangle, Geometry geometry) {
  const Shape shape = shape_of(points, triangle, geometry);
  // No branch depends on the shape, since a processor would guess half of them wrongly.
  const auto falls = [&](int from, int to) { return std::fabs(shape.at[from]) > std::fabs(shape.at[to]) ? 1 : 0; };
  const int least = (falls(0, 1) & ~falls(1, 2)) + 2 * (falls(0, 2) & falls(1, 2));
  const int most = (~falls(0, 1) & falls(1, 2)) + 2 * (1 - (falls(0, 2) | falls(1, 2)));
  const int middle = 3 - least - most;
  const int mirrored = (falls(0, 1) ^ falls(0, 2) ^ falls(1, 2)) & static_cast<int>(geometry == Geometry::kSimilar2d);
  const auto sense = static_cast<float>(1 - 2 * mirrored);
  return {{{triangle.corner[least], triangle.corner[middle], triangle.corner[most]}},
          {{sense * shape.at[least], sense * shape.at[middle], sense * shape.at[most]}}};
}

/// How many sets of three there are among `points`.
APOD_HOST_DEVICE inline int triangle_count(int points) { return points * (points - 1) * (points - 2) / 6; }

/// Where the triangle with corners low < middle < high stands in the list of them all.
APOD_HOST_DEVICE inline int triangle_number(int low, int middle, int high) {
  return triangle_count(high) + middle * (middle - 1) / 2 + low;
}

}  // namespace apod::matching
