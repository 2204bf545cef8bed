// Vectors, matrices and rotations in three dimensions.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include "thalweg/portable/elementary.hpp"

namespace thalweg {

struct Vec3 {
    double x = 0;
    double y = 0;
    double z = 0;

    [[nodiscard]] double operator[](std::size_t k) const { return std::array{x, y, z}[k]; }
    Vec3& operator+=(Vec3 b) { return *this = {x + b.x, y + b.y, z + b.z}; }
    Vec3& operator-=(Vec3 b) { return *this = {x - b.x, y - b.y, z - b.z}; }
};

inline Vec3 operator+(Vec3 a, Vec3 b) {
    return a += b;
}
inline Vec3 operator-(Vec3 a, Vec3 b) {
    return a -= b;
}
inline Vec3 operator*(double s, Vec3 a) {
    return {s * a.x, s * a.y, s * a.z};
}
inline Vec3 operator-(Vec3 a) {
    return -1 * a;
}
/// Part by part.
inline Vec3 operator*(Vec3 a, Vec3 b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}
inline Vec3 abs(Vec3 a) {
    return {std::abs(a.x), std::abs(a.y), std::abs(a.z)};
}
inline double dot(Vec3 a, Vec3 b) {
    return (a.x * b.x) + (a.y * b.y) + (a.z * b.z);
}
inline Vec3 cross(Vec3 a, Vec3 b) {
    return {(a.y * b.z) - (a.z * b.y), (a.z * b.x) - (a.x * b.z), (a.x * b.y) - (a.y * b.x)};
}
inline double length(Vec3 a) {
    return std::sqrt(dot(a, a));
}
inline Vec3 unit(Vec3 a) {
    return (1 / length(a)) * a;
}

inline constexpr Vec3 upward{0, 0, 1};

/// Three columns. Those of a rotation are a body's own axes.
struct Mat3 {
    std::array<Vec3, 3> columns;

    [[nodiscard]] const Vec3& operator[](std::size_t k) const { return columns[k]; }
};

inline Mat3 diagonal(Vec3 d) {
    return {{Vec3{d.x, 0, 0}, Vec3{0, d.y, 0}, Vec3{0, 0, d.z}}};
}
inline Vec3 operator*(const Mat3& m, Vec3 a) {
    return (a.x * m[0]) + (a.y * m[1]) + (a.z * m[2]);
}
inline Mat3 operator+(const Mat3& a, const Mat3& b) {
    return {{a[0] + b[0], a[1] + b[1], a[2] + b[2]}};
}
/// `a` along each of the `axes`.
inline Vec3 along(const Mat3& axes, Vec3 a) {
    return {dot(axes[0], a), dot(axes[1], a), dot(axes[2], a)};
}
/// The symmetric matrix that has these values along the `axes`.
inline Mat3 principal(const Mat3& axes, Vec3 values) {
    const auto column = [&](Vec3 e) { return axes * (values * along(axes, e)); };
    return {{column({1, 0, 0}), column({0, 1, 0}), column(upward)}};
}
inline Mat3 symmetric_inverse(const Mat3& m) {
    const double scale = 1 / dot(m[0], cross(m[1], m[2]));
    return {{scale * cross(m[1], m[2]), scale * cross(m[2], m[0]), scale * cross(m[0], m[1])}};
}

/// A unit quaternion.
struct Rotation {
    double w = 1;
    Vec3 v;

    [[nodiscard]] Mat3 axes() const {
        const auto turn = [&](Vec3 e) { return e + (2 * cross(v, cross(v, e) + (w * e))); };
        return {{turn({1, 0, 0}), turn({0, 1, 0}), turn(upward)}};
    }

    /// Turned further about `angle`, by its length in radians.
    [[nodiscard]] Rotation turned(Vec3 angle) const {
        const double size = length(angle);
        if (size == 0) {
            return *this;
        }
        const double cosine = portable::cos(size / 2);
        const Vec3 sine = (portable::sin(size / 2) / size) * angle;
        const Rotation next{(cosine * w) - dot(sine, v),
                            (cosine * v) + (w * sine) + cross(sine, v)};
        const double scale = 1 / std::sqrt((next.w * next.w) + dot(next.v, next.v));
        return {scale * next.w, scale * next.v};
    }
};

}  // namespace thalweg
