#include <limits>

#include "bodies/contact_points.hpp"
#include "bodies/polygon.hpp"

namespace thalweg {

namespace {

/// A sphere of this radius at `centre` against a solid at the origin, which is the one pushed.
ContactPoint touch_sphere(const Hull& hull, Vec3 centre, double radius) {
    const Vec3 half = hull.solid.half;
    if (!hull.solid.is_box()) {
        const Vec3 outward = length(centre) > 0 ? unit(centre) : upward;
        return {half.x * outward, -outward, length(centre) - half.x - radius};
    }
    const Vec3 own = along(hull.axes, centre);
    const Vec3 nearest{std::clamp(own.x, -half.x, half.x), std::clamp(own.y, -half.y, half.y),
                       std::clamp(own.z, -half.z, half.z)};
    if (const double apart = length(own - nearest); apart > 0) {
        return {hull.axes * nearest, hull.axes * unit(nearest - own), apart - radius};
    }
    const Vec3 beyond = abs(own) - half;
    std::size_t k = beyond.x > beyond.y ? 0 : 1;
    k = beyond.z > beyond[k] ? 2 : k;
    return {centre, (own[k] > 0 ? -1 : 1) * hull.axes[k], beyond[k] - radius};
}

/// The direction, from the first box to the second, along which they are furthest apart. It is
/// normal to an axis of each or, where one is `none`, it is the other's own.
struct Parting {
    static constexpr std::size_t none = 3;

    Vec3 direction;
    double gap = -std::numeric_limits<double>::infinity();
    std::size_t first = none;
    std::size_t second = none;
};

Parting part(const Hull& a, const Hull& b, Vec3 offset) {
    // A face is steadier to rest on, so a pair of edges must do clearly better.
    const double edge_handicap = 0.01 * std::min(a.solid.thickness(), b.solid.thickness());
    Parting best;
    const auto offer = [&](Vec3 direction, std::size_t first, std::size_t second, double handicap) {
        const double apart = dot(direction, offset);
        const double gap = std::abs(apart) - a.reach(direction) - b.reach(direction);
        if (gap > best.gap + handicap) {
            best = {apart < 0 ? -direction : direction, gap, first, second};
        }
    };
    for (std::size_t k = 0; k < 3; ++k) {
        offer(a.axes[k], k, Parting::none, 0);
        offer(b.axes[k], Parting::none, k, 0);
    }
    for (std::size_t k = 0; k < 9; ++k) {
        if (const Vec3 normal = cross(a.axes[k / 3], b.axes[k % 3]); length(normal) > 1e-3) {
            offer(unit(normal), k / 3, k % 3, edge_handicap);
        }
    }
    return best;
}

/// The corners of what `visitor`, at `offset`, lays on the face of `host` that looks `outward`.
/// They are measured from the centre of `visitor`, which is the one pushed.
void touch_face(const Hull& host, std::size_t axis, Vec3 outward, const Hull& visitor, Vec3 offset,
                double margin, std::vector<ContactPoint>& touches) {
    const Vec3 facing = along(visitor.axes, outward);
    std::size_t k = std::abs(facing.x) > std::abs(facing.y) ? 0 : 1;
    k = std::abs(facing.z) > std::abs(facing[k]) ? 2 : k;
    Polygon face = Polygon::face(visitor, k, facing[k] > 0 ? -1 : 1);
    for (const std::size_t side : {(axis + 1) % 3, (axis + 2) % 3}) {
        for (const Vec3 normal : {host.axes[side], -host.axes[side]}) {
            face = face.clipped(normal, host.solid.half[side] - dot(normal, offset));
        }
    }
    for (std::size_t n = 0; n < face.count; ++n) {
        const double gap = dot(outward, face.points[n] + offset) - host.solid.half[axis];
        if (gap < margin) {
            touches.push_back({face.points[n], outward, gap});
        }
    }
}

/// The middle of the edge along `axis` that reaches furthest in `direction`.
Vec3 outer_edge(const Hull& box, std::size_t axis, Vec3 direction) {
    Vec3 middle;
    for (const std::size_t k : {(axis + 1) % 3, (axis + 2) % 3}) {
        middle += std::copysign(box.solid.half[k], dot(box.axes[k], direction)) * box.axes[k];
    }
    return middle;
}

ContactPoint touch_edges(const Hull& a, const Hull& b, Vec3 offset, const Parting& parting) {
    const Vec3 middle = outer_edge(a, parting.first, parting.direction);
    const Vec3 between = offset + outer_edge(b, parting.second, -parting.direction) - middle;
    const Vec3 own = a.axes[parting.first];
    const Vec3 across = cross(b.axes[parting.second], parting.direction);
    const double half = a.solid.half[parting.first];
    const double shift = std::clamp(dot(between, across) / dot(own, across), -half, half);
    return {middle + (shift * own), -parting.direction, parting.gap};
}

}  // namespace

void touch_other(const Hull& hull, const Hull& other, Vec3 offset, double margin,
                 std::vector<ContactPoint>& touches) {
    const auto mirrored = [&](const ContactPoint& touch) {
        return ContactPoint{touch.point + offset, -touch.normal, touch.gap};
    };
    if (!hull.solid.is_box() || !other.solid.is_box()) {
        const ContactPoint touch = other.solid.is_box()
                                       ? mirrored(touch_sphere(other, -offset, hull.solid.half.x))
                                       : touch_sphere(hull, offset, other.solid.half.x);
        if (touch.gap < margin) {
            touches.push_back(touch);
        }
        return;
    }
    const Parting parting = part(hull, other, offset);
    if (parting.gap >= margin) {
        return;
    }
    if (parting.first == Parting::none) {
        touch_face(other, parting.second, -parting.direction, hull, -offset, margin, touches);
    } else if (parting.second == Parting::none) {
        const std::size_t first = touches.size();
        touch_face(hull, parting.first, parting.direction, other, offset, margin, touches);
        for (std::size_t k = first; k < touches.size(); ++k) {
            touches[k] = mirrored(touches[k]);
        }
    } else {
        touches.push_back(touch_edges(hull, other, offset, parting));
    }
}

}  // namespace thalweg
