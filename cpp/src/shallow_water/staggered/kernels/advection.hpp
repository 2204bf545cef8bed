// The velocity that water carries across each edge of a face's own volume.
#pragma once

#include "shallow_water/staggered/kernels/mass.hpp"
#include "shallow_water/staggered/kernels/walls.hpp"

namespace thalweg::staggered {

/// Friction stops a flow within about h^(4/3) / (g n²). Where a cell is over eight times as long,
/// the water is a sheet: it carries no momentum on to the next, and the kernels skip all that.
template <bool planar, class V, Axis axis>
void weigh_inertia(const Stencil<V, axis>& at, const Constants<V>& k) {
    const auto deepest = [&](Index side) {
        const V rise = positive_part(at(Cell::rise, side));
        return at(Cell::h, side) + (rise + rise);
    };
    const V h = max(deepest(-1), deepest(0));
    const V stopping = constant<V>(0.5 / 8) * k.length * (at(Cell::drag, -1) + at(Cell::drag));
    const V cubed = (stopping * stopping * stopping) / (((h * h) * (h * h)) + constant<V>(1e-30));
    const V fading = positive_part(constant<V>(1) - cubed);
    const V inertia = fading * fading;
    at.set(Along::inertia, planar ? ease_stairs(at, k, inertia) : inertia);
}

/// It lies between the upwind face's and the mean of the two, so no edge makes energy: the mean
/// where that is monotone, and elsewhere partly so, in slow flow and beside walls.
template <bool along, class V, Axis axis>
void advected_velocity(const Stencil<V, axis>& at, bool friction) {
    const V zero = constant<V>(0);
    const V one = constant<V>(1);
    const auto face = [&](Along what, Index k) { return along ? at(what, k) : at(what, 0, k); };
    if (friction && all((face(Along::inertia, -1) == zero) & (face(Along::inertia, 0) == zero))) {
        return;
    }
    const V mass = on_edge<along>(at, Along::old_mass, 0);
    const auto forward = mass > zero;
    const auto backward = mass < zero;
    // Faces are counted downwind, from the one just upwind of the edge.
    const auto pick = [&](Along what, Index k) {
        return select(forward, face(what, k - 1), face(what, -k));
    };
    const V up = pick(Along::u, 0);
    const V down = pick(Along::u, 1);
    const V up_regime = pick(Along::regime, 0);
    const V least = min(face(Along::regime, -1), face(Along::regime, 0));
    const V behind =
        where(~is_shut(pick(Along::regime, -1)) & (up_regime >= zero), up - pick(Along::u, -1));
    const V ahead = down - up;
    const V midway = constant<V>(0.5) * ahead;
    const V around = along ? min(at(Along::regime, -2), at(Along::regime, 1))
                           : min(min(at(Along::regime, -1, -1), at(Along::regime, 1, -1)),
                                 min(at(Along::regime, -1, 0), at(Along::regime, 1, 0)));
    // An open face's velocity is only near the truth, so the flow to it keeps its own slope.
    const V trusted =
        along ? select(around == constant<V>(Regime::outside), constant<V>(0.5) * behind, behind)
              : behind;
    const V limited = clamp(trusted, negative_part(midway), positive_part(midway));
    // 0.8 (1 − Fr²)
    const V slow = constant<V>(0.8) + (constant<V>(0.8 * fast_froude_squared) * (least - one));
    const V weight =
        select(is_wall(around), wall_centring(least), clamp(slow, zero, constant<V>(0.35)));
    V for_up = limited + (weight * (midway - limited));
    V for_down = for_up - ahead;
    if (any(is_shut(least))) {
        const auto from_shut = is_shut(up_regime);
        const auto to_shut = is_shut(pick(Along::regime, 1));
        // Beyond an open boundary, the flow along it goes on unchanged.
        const auto inside = (face(Along::regime, -1) != constant<V>(Regime::outside)) &
                            (face(Along::regime, 0) != constant<V>(Regime::outside));
        const V fed = (one - pick(Along::centring, 0)) * (pick(Along::brought, 0) - down);
        const V feeding = pick(Along::centring, 1) * (pick(Along::taken, 1) - up);
        for_down = where(inside, select(from_shut, fed, select(to_shut, -ahead, for_down)));
        for_up = where(inside & ~from_shut, select(to_shut, feeding, for_up));
    }
    at.set(along ? Along::edge_for_low : Along::side_for_low,
           select(forward, for_up, where(backward, for_down)));
    at.set(along ? Along::edge_for_high : Along::side_for_high,
           select(forward, for_down, where(backward, for_up)));
}

/// The flow through two opposite edges of a face's volume.
template <class V>
struct Transport {
    V low;  ///< the velocity at the low edge, less the face's old one
    V high;
    V carried;  ///< twice Σ outflow × those differences
    V inflow;   ///< twice the mass that enters
};

/// At the old time or, `midway` through the step, with each edge moved on as its upwind face is.
template <bool along, bool midway, class V, Axis axis>
Transport<V> transport(const Stencil<V, axis>& at) {
    const Along mass = midway ? Along::mass : Along::old_mass;
    const V in = on_edge<along>(at, mass, 0);
    const V out = on_edge<along>(at, mass, 1);
    V low = at(along ? Along::edge_for_high : Along::side_for_high);
    V high = along ? at(Along::edge_for_low, 1) : at(Along::side_for_low, 0, 1);
    if constexpr (midway) {
        const auto change = [&](Index k) {
            return along ? at(Along::half_u, k) - at(Along::u, k)
                         : at(Along::half_u, 0, k) - at(Along::u, 0, k);
        };
        low += select(in > constant<V>(0), change(-1), change(0));
        high += select(out < constant<V>(0), change(1), change(0));
    }
    return {low, high, (out * high) - (in * low), positive_part(in) - negative_part(out)};
}

template <class V>
struct Advected {
    V gain;      ///< the step's change in u
    V per_mass;  ///< the inverse of the mass that it was shared among
};

/// A strong hydraulic jump would break into stripes, so it mixes the flow along itself.
template <class V, Axis axis>
V mix_along_jump(const Stencil<V, axis>& at, const Constants<V>& k, V depths) {
    const V u = at(Along::u);
    const V c = rough_sqrt(constant<V>(0.5) * k.g * max(depths, k.dry));
    const V closing = (at(Along::u, -1) - at(Along::u, 1)) - c;
    if (!any(closing > constant<V>(0))) {
        return constant<V>(0);
    }
    const auto open = [&](Index along, Index across) {
        return at(Along::regime, along, across) >= constant<V>(0);
    };
    const auto beside = [&](Index side) { return where(open(0, side), at(Along::u, 0, side) - u); };
    const V share = min(constant<V>(0.5) * k.ratio * closing, constant<V>(0.25));
    return where((closing > constant<V>(0)) & open(-1, 0) & open(0, 0) & open(1, 0),
                 share * (beside(-1) + beside(1)));
}

/// The two cells of a face, as sums.
template <class V>
struct Volume {
    V mass;   ///< that which shares the momentum
    V depth;  ///< the same, before any bound
    V fresh;
    V fall;  ///< of the surface, from the low cell to the high
};

/// Advection, the pressure of a bore, and rain, which comes with no momentum.
template <bool planar, bool midway, class V, Axis axis>
Advected<V> advect(const Stencil<V, axis>& at, const Constants<V>& k, const Volume<V>& volume,
                   bool friction) {
    const V u = at(Along::u);
    const Transport<V> along = transport<true, midway>(at);
    const Transport<V> across = planar ? transport<false, midway>(at) : Transport<V>{};
    const V inflow = planar ? along.inflow + across.inflow : along.inflow;
    const V per_mass =
        constant<V>(1) / max(max(volume.mass, k.dry), midway ? inflow : constant<V>(0.5) * inflow);
    // At a step or a film, Bernoulli's Δ(u²/2) serves if it slows the water more.
    const V by_momentum = along.carried * per_mass;
    const V by_energy =
        k.ratio * (along.high - along.low) * (u + (constant<V>(0.5) * (along.high + along.low)));
    const auto bernoulli =
        (at(Along::regime) < constant<V>(0)) & ((by_energy - by_momentum) * u > constant<V>(0));
    V loss = select(bernoulli, by_energy, by_momentum);
    if constexpr (planar) {
        loss += (across.carried * per_mass) - mix_along_jump(at, k, volume.depth);
    }
    // A fast film that meets a bore must not be thrown on faster than all around it.
    if (const auto fast = at(Along::regime) == constant<V>(0); midway && any(fast)) {
        constexpr Index across_rows = planar ? 1 : 0;
        const V most = max(max(at(Along::u, -1), at(Along::u, 1)),
                           max(at(Along::u, 0, -across_rows), at(Along::u, 0, across_rows)));
        const V least = min(min(at(Along::u, -1), at(Along::u, 1)),
                            min(at(Along::u, 0, -across_rows), at(Along::u, 0, across_rows)));
        const V slack = constant<V>(0.25) * abs(u);
        const V bounded =
            clamp(loss, negative_part(u - most) - slack, positive_part(u - least) + slack);
        loss = select(fast, bounded, loss);
    }
    // On a level bed this is −Δ(h p). Elsewhere the bed bears its part, so it stirs no eddies.
    const V low = at(Cell::pressure, -1);
    const V high = at(Cell::pressure);
    const V bore = (volume.depth * (low - high)) +
                   ((low + high) * clamp(volume.fall, -volume.depth, volume.depth));
    const V gain = ((bore - ((volume.fresh + volume.fresh) * u)) * per_mass) - loss;
    if (!friction) {
        return {gain, per_mass};
    }
    const V inertia = at(Along::inertia);
    return {where(inertia != constant<V>(0), inertia * gain), per_mass};
}

}  // namespace thalweg::staggered
