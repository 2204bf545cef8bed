// The limited slopes of MUSCL-Hancock.
#pragma once

#include "shallow_water/kernels/limiters.hpp"

namespace thalweg::muscl {

using namespace simd;  // NOLINT(google-build-using-namespace)

/// Changes from a cell's centre to its high face.
template <class V>
struct Slopes {
    V h;
    V level;
    V u;
    V v;
};

template <class V>
struct Surroundings {
    Jumps<V> bed;
    Jumps<V> h;
    Jumps<V> level;
    Jumps<V> u;
    Jumps<V> v;

    /// Under water, the two waves c Δu ± g Δη are limited apart, which keeps bores sharp.
    [[nodiscard]] Slopes<V> submerged_slopes(V c, V g, V half_per_g, V half_per_c) const {
        const Jumps<V> flow{c * u.low, c * u.high};
        const Jumps<V> head{g * level.low, g * level.high};
        const V forward = Jumps<V>{flow.low + head.low, flow.high + head.high}.half_central();
        const V backward = Jumps<V>{flow.low - head.low, flow.high - head.high}.half_central();
        const V surface = half_per_g * (forward - backward);
        return {surface - bed.half_central(), surface, half_per_c * (forward + backward),
                v.half_central()};
    }

    /// Minmod slopes never cross, so a film on rough ground meets no false steps uphill. The shore
    /// of a lake whose bed hardly bends takes the sharper ones, which keep it in place as it moves.
    /// `water` is the depth of the cell and its neighbours together.
    [[nodiscard]] Slopes<V> shallow_slopes(V water) const {
        Slopes<V> slopes{h.half_minmod(), level.half_minmod(), u.half_minmod(), v.half_minmod()};
        const auto smooth = (constant<V>(16) * abs(bed.high - bed.low) <= abs(bed.high + bed.low)) &
                            (abs(bed.high) + abs(bed.low) < constant<V>(4) * water);
        if (any(smooth)) {
            slopes.h = select(smooth, h.half_central(), slopes.h);
            slopes.level = select(smooth, level.half_central(), slopes.level);
        }
        return slopes;
    }

    /// A wall is a mirror. Past an open face, the same flow goes on over the same slope.
    void close(V own_u, const Jumps<V>& open, Mask<V> wet_low, Mask<V> wet_high) {
        const auto has_low = is_number(bed.low);
        const auto has_high = is_number(bed.high);
        const auto open_low = open.low > constant<V>(0);
        const auto open_high = open.high > constant<V>(0);
        h.keep(has_low, has_high);
        v.keep(has_low, has_high);
        bed.keep(has_low, has_high);
        level = {select(has_low, level.low, where(open_low & wet_high, bed.high)),
                 select(has_high, level.high, where(open_high & wet_low, bed.low))};
        u = {select(has_low, u.low, where(~open_low, own_u + own_u)),
             select(has_high, u.high, where(~open_high, -own_u - own_u))};
    }
};

/// Water with a nearly level surface over a sloping bed, as against a film that follows the bed.
template <class V>
Mask<V> is_pooled(V h, V dlevel, V relief) {
    return (relief > constant<V>(0)) & (h > constant<V>(16) * abs(dlevel));
}

/// Half the change in h u across a pooled cell, for the predictor. `steepness` is relief / depth.
///
/// In a steady eddy, each sweep heaps up water that the other takes away. That costs no energy only
/// if the predictor foresees the heap, and over a sloping bed the limited slopes fall short of it:
/// still water would begin to swirl. There it takes the depth and velocity midway to each neighbour
/// instead. Nearly flat beds, where bores must stay sharp, keep the estimate `by_slopes`.
template <class V>
V pooled_outflow(V by_slopes, V h, V u, V dlevel, const Jumps<V>& bed, const Jumps<V>& du,
                 V steepness, bool all_submerged) {
    const V half = constant<V>(0.5);
    const auto midway = [&](V level, V rise, V speed) {
        const V depth = level - (half * rise);
        return all_submerged ? depth * speed
                             : where(h > rise, clamp(depth, constant<V>(0), h + h) * speed);
    };
    const V by_faces = half * (midway(h + dlevel, bed.high, u + (half * du.high)) -
                               midway(h - dlevel, -bed.low, u - (half * du.low)));
    const V share = min(constant<V>(16) * steepness, constant<V>(1));
    return by_slopes + (share * (by_faces - by_slopes));
}

}  // namespace thalweg::muscl
