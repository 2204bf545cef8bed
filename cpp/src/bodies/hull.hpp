// The geometry of a solid in the water. Points are measured from its centre, along the grid's axes.
#pragma once

#include <optional>

#include "thalweg/bodies/body.hpp"

namespace thalweg {

/// A plane water surface.
struct Waterline {
    double height = 0;
    double slope_x = 0;
    double slope_y = 0;

    [[nodiscard]] double at(double x, double y) const {
        return height + (slope_x * x) + (slope_y * y);
    }
};

/// The integrals of 1, x, y, x², x y and y² over an area.
struct AreaMoments {
    double area = 0;
    double x = 0;
    double y = 0;
    double xx = 0;
    double xy = 0;
    double yy = 0;
};

struct Immersion {
    double volume = 0;
    Vec3 centroid;
    /// The section at the surface, seen from above.
    AreaMoments waterplane;
};

/// Where a plumb line is inside a solid.
struct Column {
    double bottom = 0;
    double top = 0;
    /// Into the solid, at the bottom.
    Vec3 normal;
};

/// A level rectangle that covers a solid's shadow.
struct Footprint {
    Vec3 lengthwise;
    Vec3 crosswise;
    double half_length = 0;
    double half_width = 0;
};

/// A solid, turned to its `axes`.
struct Hull {
    Solid solid;
    Mat3 axes;

    /// How far it reaches along a unit `direction`.
    [[nodiscard]] double reach(Vec3 direction) const {
        return solid.is_box() ? dot(abs(along(axes, direction)), solid.half) : solid.half.x;
    }
    /// Exact, so a draught does not depend on the grid.
    [[nodiscard]] Immersion under(const Waterline& surface) const;
    [[nodiscard]] std::optional<Column> column(double x, double y) const;
    [[nodiscard]] Footprint footprint() const;
};

}  // namespace thalweg
