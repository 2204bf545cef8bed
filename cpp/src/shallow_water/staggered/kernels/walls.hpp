// Advection beside shut faces. On a raster a bank is a staircase, and plain upwinding would lose
// the river's momentum at every stair.
#pragma once

#include "shallow_water/staggered/kernels/stencil.hpp"

namespace thalweg::staggered {

/// Beside a wall, advection is this nearly centred, unless the flow is fast.
template <class V>
V wall_centring(V regime) {
    return clamp(constant<V>(1.5) * regime, constant<V>(0), constant<V>(0.9));
}

/// Water slips through the volume of a shut face, from the faces that feed it to those that it
/// feeds. Each such pair then shares one velocity, as across an edge, so no energy is made.
/// At a shore, the water that has no feeder comes with the velocity that it joins.
template <bool planar, class V, Axis axis>
void slip_past(const Stencil<V, axis>& at) {
    const V regime = at(Along::regime);
    if (!any(is_shut(regime))) {
        return;
    }
    const V one = constant<V>(1);
    V in = constant<V>(0);
    V out = in;
    V brought = in;
    V taken = in;
    V least = one;
    const auto add = [&](V low_mass, V high_mass, Index along, Index across) {
        const V low_regime = at(Along::regime, -along, -across);
        const V high_regime = at(Along::regime, along, across);
        const V low = where(~is_shut(low_regime), at(Along::u, -along, -across));
        const V high = where(~is_shut(high_regime), at(Along::u, along, across));
        in += positive_part(low_mass) - negative_part(high_mass);
        out += positive_part(high_mass) - negative_part(low_mass);
        brought += (positive_part(low_mass) * low) - (negative_part(high_mass) * high);
        taken += (positive_part(high_mass) * high) - (negative_part(low_mass) * low);
        least = min(least, min(select(is_shut(low_regime), one, low_regime),
                               select(is_shut(high_regime), one, high_regime)));
    };
    add(on_edge<true>(at, Along::old_mass, 0), on_edge<true>(at, Along::old_mass, 1), 1, 0);
    if constexpr (planar) {
        add(on_edge<false>(at, Along::old_mass, 0), on_edge<false>(at, Along::old_mass, 1), 0, 1);
    }
    const V per_mass = one / max(max(in, out), constant<V>(1e-30));
    const auto wall = is_wall(regime);
    at.set(Along::centring, where(wall, constant<V>(0.5) * wall_centring(least)));
    at.set(Along::taken, per_mass * taken);
    at.set(Along::brought, per_mass * (brought + where(~wall, (one - (in * per_mass)) * taken)));
}

/// Each stair of a bank jolts the flow sideways, which a real bank would not, and Manning's n
/// already stands for the bank's drag. So beside a wall the lesser component of the velocity loses
/// its advection, as far as friction can outweigh any energy that this makes.
template <class V, Axis axis>
V ease_stairs(const Stencil<V, axis>& at, const Constants<V>& k, V inertia) {
    const V one = constant<V>(1);
    const auto beside_wall =
        is_wall(min(at(Along::regime, -1), at(Along::regime, 1))) & (inertia > constant<V>(0));
    if (!any(beside_wall)) {
        return inertia;
    }
    const auto u = [&](Index along, Index across) { return abs(at(Along::u, along, across)); };
    const auto v = [&](Index along, Index across) {
        return abs(at.other(Along::u, along, across));
    };
    const V own = max(max(u(0, 0), max(u(-1, 0), u(1, 0))), max(u(0, -1), u(0, 1)));
    const V cross = max(max(v(-1, 0), v(0, 0)), max(v(-1, 1), v(0, 1)));
    const V lead = positive_part(cross - own) * rough_reciprocal(cross + constant<V>(1e-20));
    const V root = rough_inverse_cube_root(max(max(at(Cell::h, -1), at(Cell::h)), k.dry));
    // The cell's length over that in which friction stops the flow, h^(4/3) / (g n²).
    const V rough = constant<V>(0.5) * k.length * (at(Cell::drag, -1) + at(Cell::drag)) *
                    ((root * root) * (root * root));
    const V eased =
        min(constant<V>(60) * rough, one + min(constant<V>(1.5) * rough, constant<V>(0.1)));
    return inertia * (one - where(beside_wall, min(constant<V>(10) * lead, one) * eased));
}

}  // namespace thalweg::staggered
