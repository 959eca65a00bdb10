/// @file
/// The little geometry that the passes need. Eigen would take nvcc longer than all the rest of them.
#pragma once

#include <algorithm>
#include <apod/icp_algebra.cuh>
#include <apod/points.hpp>

#include "stages/library/spatial/host_device.hpp"

namespace apod {

template <class T>
APOD_HOST_DEVICE T clamped(T value, T least, T most) {
  return std::min(std::max(value, least), most);
}

struct Vector3 {
  float x = 0, y = 0, z = 0;

  template <class T>
  static APOD_HOST_DEVICE Vector3 from(const T* values) {
    return {static_cast<float>(values[0]), static_cast<float>(values[1]), static_cast<float>(values[2])};
  }
  static APOD_HOST_DEVICE Vector3 at(Points points, int i) { return {points.x[i], points.y[i], points.z[i]}; }

  APOD_HOST_DEVICE float operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  APOD_HOST_DEVICE Vector3 operator+(Vector3 b) const { return {x + b.x, y + b.y, z + b.z}; }
  APOD_HOST_DEVICE Vector3 operator-(Vector3 b) const { return {x - b.x, y - b.y, z - b.z}; }
  APOD_HOST_DEVICE Vector3 operator-() const { return {-x, -y, -z}; }
  APOD_HOST_DEVICE Vector3 operator*(float k) const { return {k * x, k * y, k * z}; }

  APOD_HOST_DEVICE float dot(Vector3 b) const { return x * b.x + y * b.y + z * b.z; }
  APOD_HOST_DEVICE Vector3 cross(Vector3 b) const { return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x}; }
  APOD_HOST_DEVICE float norm2() const { return dot(*this); }
  APOD_HOST_DEVICE float norm() const { return sqrtf(norm2()); }
  APOD_HOST_DEVICE bool is_zero() const { return x == 0 && y == 0 && z == 0; }
  /// Zero stays zero.
  APOD_HOST_DEVICE Vector3 normalized() const { return norm2() > 0 ? *this * (1 / norm()) : *this; }
  /// Some direction at right angles to this one.
  APOD_HOST_DEVICE Vector3 perpendicular() const {
    return (fabsf(z) < 0.9F ? Vector3{-y, x, 0} : Vector3{0, -z, y}).normalized();
  }
};

APOD_HOST_DEVICE inline Vector3 operator*(const Symmetric& m, Vector3 v) {
  return {v.dot({m.xx, m.xy, m.xz}), v.dot({m.xy, m.yy, m.yz}), v.dot({m.xz, m.yz, m.zz})};
}

/// The eigenvector of the largest eigenvalue. Each squaring leaves less of the others.
APOD_HOST_DEVICE inline Vector3 strongest_direction(Symmetric m) {
  if (!(m.trace() > 1e-30F)) return {};
  for (int squaring = 0; squaring < 5; ++squaring) m = m.times(1 / m.trace()).squared();
  const bool along_z = m.zz > m.xx && m.zz > m.yy;
  return (m * (along_z ? Vector3{0, 0, 1} : m.yy > m.xx ? Vector3{0, 1, 0} : Vector3{1, 0, 0})).normalized();
}

APOD_HOST_DEVICE inline Vector3 turned(const Pose& pose, Vector3 v) {
  const auto& rows = pose.rotation;
  return {v.dot(Vector3::from(rows[0])), v.dot(Vector3::from(rows[1])), v.dot(Vector3::from(rows[2]))};
}

APOD_HOST_DEVICE inline Vector3 moved(const Pose& pose, Vector3 point) {
  return turned(pose, point) + Vector3::from(pose.translation);
}

APOD_HOST_DEVICE inline Motion inverse_of(const Motion& motion) {
  Motion inverse;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      inverse.rotation[row][column] = motion.rotation[column][row];
      inverse.translation[row] -= motion.rotation[column][row] * motion.translation[column];
    }
  }
  return inverse;
}

/// How a point's distance along `normal` changes with a turn about the pivot and a shift, as in PlaneSystem.
APOD_HOST_DEVICE inline Twist jacobian_of(Vector3 from_pivot, Vector3 normal) {
  const Vector3 moment = from_pivot.cross(normal);
  return {{moment.x, moment.y, moment.z, normal.x, normal.y, normal.z}};
}

}  // namespace apod
