#include "bodies/hull.hpp"

#include <limits>

#include "bodies/polygon.hpp"

namespace thalweg {

namespace {

/// Adds a triangle's shadow: positive if it faces down.
void add_shadow(AreaMoments& sum, Vec3 a, Vec3 b, Vec3 c) {
    const double area = -cross(b - a, c - a).z / 2;
    const Vec3 s = a + b + c;
    const Vec3 squares = (a * a) + (b * b) + (c * c) + (s * s);
    sum.area += area;
    sum.x += area * s.x / 3;
    sum.y += area * s.y / 3;
    sum.xx += area * squares.x / 12;
    sum.yy += area * squares.y / 12;
    sum.xy += area * ((a.x * a.y) + (b.x * b.y) + (c.x * c.y) + (s.x * s.y)) / 12;
}

/// Each wetted triangle makes a tetrahedron with a point of the surface, so the lid adds nothing.
/// The wetted faces and the lid close the volume, so their shadows are equal.
Immersion box_under(const Hull& box, Vec3 normal, double height) {
    const Vec3 apex = height * normal;
    Immersion wet;
    Vec3 moment;
    for (std::size_t face = 0; face < 6; ++face) {
        const auto [points, count] =
            Polygon::face(box, face / 2, face % 2 == 0 ? 1 : -1).clipped(normal, height);
        for (std::size_t k = 2; k < count; ++k) {
            const Vec3 a = points[0];
            const Vec3 b = points[k - 1];
            const Vec3 c = points[k];
            const double volume = dot(a - apex, cross(b - apex, c - apex)) / 6;
            wet.volume += volume;
            moment += (volume / 4) * (a + b + c + apex);
            add_shadow(wet.waterplane, a, b, c);
        }
    }
    if (wet.volume <= 0 || wet.waterplane.area <= 0) {
        return {.volume = std::max(wet.volume, 0.0)};
    }
    wet.centroid = (1 / wet.volume) * moment;
    return wet;
}

Immersion sphere_under(double radius, Vec3 normal, double height) {
    const double depth = radius + height;
    const double rim_squared = depth * (radius - height);
    const double area = std::numbers::pi * rim_squared;
    const double below = 0.75 * (radius - height) * (radius - height) / ((3 * radius) - depth);
    return {
        .volume = std::numbers::pi * depth * depth * (radius - (depth / 3)),
        .centroid = -below * normal,
        .waterplane = {.area = area, .xx = area * rim_squared / 4, .yy = area * rim_squared / 4}};
}

}  // namespace

Immersion Hull::under(const Waterline& surface) const {
    const Vec3 normal = unit({-surface.slope_x, -surface.slope_y, 1});
    const double height = surface.height * normal.z;
    if (std::abs(height) >= reach(normal)) {
        return {.volume = height > 0 ? solid.volume() : 0};
    }
    return solid.is_box() ? box_under(*this, normal, height)
                          : sphere_under(solid.half.x, normal, height);
}

std::optional<Column> Hull::column(double x, double y) const {
    if (!solid.is_box()) {
        const double squared = (solid.half.x * solid.half.x) - (x * x) - (y * y);
        if (squared <= 0) {
            return std::nullopt;
        }
        const double top = std::sqrt(squared);
        return Column{-top, top, (1 / solid.half.x) * Vec3{-x, -y, top}};
    }
    constexpr double endless = std::numeric_limits<double>::infinity();
    Column inside{-endless, endless, upward};
    for (std::size_t k = 0; k < 3; ++k) {
        const Vec3 axis = axes[k].z < 0 ? -axes[k] : axes[k];
        const double offset = (axis.x * x) + (axis.y * y);
        const double per_rise = 1 / std::max(axis.z, 1e-12);
        if (const double enters = (-solid.half[k] - offset) * per_rise; enters > inside.bottom) {
            inside.bottom = enters;
            inside.normal = axis;
        }
        inside.top = std::min(inside.top, (solid.half[k] - offset) * per_rise);
    }
    return inside.bottom < inside.top ? std::optional(inside) : std::nullopt;
}

Footprint Hull::footprint() const {
    Vec3 longest;
    for (std::size_t k = 0; k < 3 && solid.is_box(); ++k) {
        const Vec3 shadow = solid.half[k] * Vec3{axes[k].x, axes[k].y, 0};
        // Between equal sides, rounding must not choose.
        longest = dot(shadow, shadow) > 1.01 * dot(longest, longest) ? shadow : longest;
    }
    const Vec3 lengthwise = solid.is_box() ? unit(longest) : Vec3{1, 0, 0};
    const Vec3 crosswise = cross(upward, lengthwise);
    return {lengthwise, crosswise, reach(lengthwise), reach(crosswise)};
}

}  // namespace thalweg
