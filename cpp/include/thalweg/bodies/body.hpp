// Rigid bodies in the water. docs/bodies.md gives the forces and their limits.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numbers>
#include <vector>

#include "thalweg/bodies/algebra.hpp"

namespace thalweg {

enum class Shape : std::uint8_t { box, sphere };

/// A uniform solid about its centre.
struct Solid {
    Shape shape = Shape::box;
    /// Half of each side, or the radius three times, in metres.
    Vec3 half;
    double density = 0;  ///< kg/m³
    /// Coulomb's coefficient. A pair takes the lesser.
    double friction = 0.5;

    [[nodiscard]] bool is_box() const { return shape == Shape::box; }
    [[nodiscard]] double volume() const {
        return (is_box() ? 8 : 4 * std::numbers::pi / 3) * half.x * half.y * half.z;
    }
    [[nodiscard]] double thickness() const { return 2 * std::min({half.x, half.y, half.z}); }
    /// Of the least sphere that holds it.
    [[nodiscard]] double radius() const { return is_box() ? length(half) : half.x; }
    /// About its own axes, for each kilogram.
    [[nodiscard]] Vec3 gyration() const {
        const Vec3 s = half * half;
        return (is_box() ? 1.0 / 3 : 1.0 / 5) * Vec3{s.y + s.z, s.x + s.z, s.x + s.y};
    }
};

struct Motion {
    Vec3 position;
    Rotation rotation;
    Vec3 velocity;
    Vec3 spin;  ///< rad/s
};

/// Straight legs between points; the first and last hold beyond their times.
struct Path {
    std::vector<double> times;
    std::vector<Vec3> points;
};

struct Body {
    Solid solid;
    Motion start;
    /// Unless it is empty, the body follows it, turns as it turns, and does not tip.
    Path path;
    /// Without heights, the body starts afloat or on the ground, and a path leaves it free to rise.
    bool has_heights = true;
};

struct BodyState {
    Motion motion;
    /// The water that it displaces, in m³.
    double displacement = 0;
    /// It has drifted out through an open boundary, and stays as it was then.
    bool has_left = false;
};

/// A row of a track: the body's number, the step, the time, the position and the velocity.
inline constexpr std::size_t track_width = 9;

}  // namespace thalweg
