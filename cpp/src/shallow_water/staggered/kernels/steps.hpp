// How fast water can cross a step in the bed, which no grid resolves.
#pragma once

#include "shallow_water/staggered/kernels/mass.hpp"

namespace thalweg::staggered {

/// The water at a face, as the flow meets it.
template <class V>
struct Crossing {
    V depth;
    V climb;  ///< to the sill; negative at a drop
    V fall;   ///< of the surface, from the low cell to the high
};

/// The square of the share of a face that counts as crest. A levee at an angle is a staircase,
/// longer than itself: where a cell spills over two faces, they stand for its diagonal.
template <class V, Axis axis>
V crest_share(const Stencil<V, axis>& at, Mask<V> forward, V h, V dry) {
    const auto upwind = [&](Index across) {
        return select(forward, at(Cell::bed, -1, across), at(Cell::bed, 0, across));
    };
    const V bed = upwind(0);
    const V rise = select(forward, at(Cell::bed), at(Cell::bed, -1)) - bed;
    const V per_rise = rough_reciprocal(max(rise, dry));
    const V per_head = rough_reciprocal(max(h - rise, dry));
    // 1 for a neighbour as high as the crest, and 0 for one that is level or dry.
    const auto likeness = [&](Index across) {
        const V other = upwind(across) - bed;
        return where(is_number(other), min(other * per_rise, (h - other) * per_head));
    };
    const V like = clamp(max(likeness(-1), likeness(1)), constant<V>(0), constant<V>(1));
    return constant<V>(1) - (constant<V>(0.5) * like * like);
}

/// No more than critical flow, q² = g (2E/3)³, goes up a step, and no more than free fall down one.
template <bool planar, class V, Axis axis>
V within_step_limits(const Stencil<V, axis>& at, const Constants<V>& k, V u, Along approaching,
                     const Crossing<V>& crossing) {
    const V h_low = at(Cell::h, -1);
    const V h_high = at(Cell::h);
    const V two_g = k.g + k.g;
    const auto up = crossing.climb > constant<V>(0);
    const V fallen = two_g * (crossing.depth + abs(crossing.fall));
    const V least = select(up, constant<V>(4.0 / 27) * k.g * crossing.depth, fallen);
    const auto suspect =
        (abs(crossing.climb) > constant<V>(step_share) * max(h_low, h_high)) & (u * u > least);
    if (!any(suspect)) {
        return u;
    }
    const auto forward = u > constant<V>(0);
    const auto behind = [&](Along what) { return select(forward, at(what, -1), at(what, 1)); };
    const V approach = where(~is_shut(behind(Along::regime)), behind(approaching));
    const V still = two_g * max(crossing.depth, k.dry);
    const V head = still + (approach * approach);  // 2 g E
    const V ratio = head / still;
    V critical = constant<V>(4.0 / 27) * head * (ratio * ratio);
    if constexpr (planar) {
        critical *= crest_share(at, forward, select(forward, h_low, h_high), k.dry);
    }
    const V limit = sqrt(select(up, critical, fallen + (approach * approach)));
    return select(suspect, clamp(u, -limit, limit), u);
}

}  // namespace thalweg::staggered
