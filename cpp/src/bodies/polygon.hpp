#pragma once

#include "bodies/hull.hpp"

namespace thalweg {

/// A convex polygon: a box's face, cut by up to four planes.
struct Polygon {
    std::array<Vec3, 10> points;
    std::size_t count = 0;

    /// A face of a box, anticlockwise from outside. `side` is 1 or −1.
    static Polygon face(const Hull& box, std::size_t axis, double side) {
        const auto arm = [&](std::size_t k) { return box.solid.half[k % 3] * box.axes[k % 3]; };
        const Vec3 middle = side * arm(axis);
        const Vec3 a = side * arm(axis + 1);
        const Vec3 b = arm(axis + 2);
        return {{middle - a - b, middle + a - b, middle + a + b, middle - a + b}, 4};
    }

    /// The part where normal · point ≤ limit.
    [[nodiscard]] Polygon clipped(Vec3 normal, double limit) const {
        Polygon kept;
        for (std::size_t k = 0; k < count && kept.count + 2 <= points.size(); ++k) {
            const Vec3 from = points[k];
            const Vec3 to = points[k + 1 < count ? k + 1 : 0];
            const double from_beyond = dot(normal, from) - limit;
            const double to_beyond = dot(normal, to) - limit;
            if (from_beyond <= 0) {
                kept.points[kept.count++] = from;
            }
            if ((from_beyond <= 0) != (to_beyond <= 0)) {
                kept.points[kept.count++] =
                    from + ((from_beyond / (from_beyond - to_beyond)) * (to - from));
            }
        }
        return kept;
    }
};

}  // namespace thalweg
