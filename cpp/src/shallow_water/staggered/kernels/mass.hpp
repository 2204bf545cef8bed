// The water's part of a staggered step: the depth at each face, and what crosses it.
#pragma once

#include <limits>

#include "shallow_water/kernels/limiters.hpp"
#include "shallow_water/staggered/kernels/stencil.hpp"

namespace thalweg::staggered {

/// A sill above this share of the depth is a step.
inline constexpr double step_share = 0.2;
/// At a step or on steep ground, a face with less than this share of the depth has only a film.
inline constexpr double film_share = 0.1;
/// The regime of a face falls from 1 to 0 as the square of its Froude number rises to this.
inline constexpr double fast_froude_squared = 8;

/// Limited slopes of the bed and the depth. The depth's is that of the surface over the bed's own
/// slope, so that a step is no part of it. It is nearly third order where that is monotone.
template <class V, Axis axis>
void limit_slopes(const Stencil<V, axis>& at) {
    const auto across_faces = [&](Cell what) {
        return Jumps<V>{at(what) - at(what, -1), at(what, 1) - at(what)};
    };
    Jumps<V> bed = across_faces(Cell::bed);
    Jumps<V> h = across_faces(Cell::h);
    V slope = bed.half_central();
    at.set(Along::bed_slope, slope);
    if (const auto inner = is_number(bed.low + bed.high); !all(inner)) {
        at.set(Along::bed_slope, select(inner, slope, bed.low + bed.high));
        slope = where(inner, slope);
        bed.keep(inner, inner);
        h.keep(inner, inner);
    }
    const V low = h.low + (bed.low - (slope + slope));
    const V high = h.high + (bed.high - (slope + slope));
    const V bound = constant<V>(0.77);
    const V least = bound * negative_part(max(max(low, high), max(h.low, h.high)));
    const V most = bound * positive_part(min(min(low, high), min(h.low, h.high)));
    // Nothing runs up a film on a slope, so it looks only behind.
    const auto film = constant<V>(6) * at(Cell::h) < abs(slope);
    const V back = select(film, constant<V>(0.5), constant<V>(1.0 / 7));
    const V front = constant<V>(0.5) - back;
    const auto change = [&](V behind, V ahead) {
        return clamp((back * behind) + (front * ahead), least, most);
    };
    at.set(Along::to_low, -change(high, low));
    at.set(Along::to_high, change(low, high));
}

/// The depth at a face, from the upwind cell's `h`, its change `to_face`, and the `climb` to the
/// sill. The change never takes it all, or a front would lose its momentum.
template <class V>
V face_depth(V h, V to_face, V climb, V dry) {
    const V over = h - positive_part(climb);
    return where(over > dry, over + clamp(to_face, constant<V>(-0.9) * over, over));
}

/// A smooth slope has no sill, and a wall or a levee keeps its whole height.
template <class V, Axis axis>
void old_flux(const Stencil<V, axis>& at, const Constants<V>& k) {
    const V zero = constant<V>(0);
    const V u = at(Along::u);
    const V h_low = at(Cell::h, -1);
    const V h_high = at(Cell::h);
    const V deeper = max(h_low, h_high);
    const V jump = at(Cell::bed) - at(Cell::bed, -1);
    const Jumps<V> slopes{at(Along::bed_slope, -1), at(Along::bed_slope)};
    V sloped = abs(slopes.low + slopes.high);
    const bool at_perimeter = !all(is_number(sloped));
    if (at_perimeter) {
        // A cell on the perimeter takes the slope of the one inside it.
        const V known =
            where(is_number(slopes.low), slopes.low) + where(is_number(slopes.high), slopes.high);
        sloped = select(is_number(sloped), sloped, abs(known + known));
    }
    V sill = jump - clamp(jump, -sloped, sloped);
    const V forward = face_depth(h_low, at(Along::to_high, -1), sill, k.dry);
    const V backward = face_depth(h_high, at(Along::to_low), -sill, k.dry);
    V depth = select(u > zero, forward, select(u < zero, backward, min(forward, backward)));
    const V high_enough = constant<V>(step_share) * deeper;
    auto step = abs(sill) > high_enough;
    V shut = select(step, constant<V>(Regime::wall), constant<V>(Regime::shallow));
    if (at_perimeter) {
        const auto inner = is_number(jump);
        // On the perimeter, only an open boundary has a velocity.
        const auto perimeter = is_number(at(Cell::bed)) | is_number(at(Cell::bed, -1));
        sill = where(inner, sill);
        step = step | ~inner;
        depth = select(inner, depth, where(u != zero, deeper));
        shut = select(inner, shut,
                      select(perimeter, constant<V>(Regime::wall), constant<V>(Regime::outside)));
    }
    const V film = where(abs(jump) > high_enough, constant<V>(film_share) * deeper);
    const V fast = constant<V>(fast_froude_squared) * k.g * max(depth, k.dry);
    const V calm = positive_part(constant<V>(1) - (u * u * rough_reciprocal(fast)));
    at.set(Along::sill, sill);
    at.set(Along::regime,
           select(depth > film, select(step, constant<V>(Regime::step), calm), shut));
    at.set(Along::old_mass, k.ratio * depth * u);
}

/// What a cell gains through its faces.
template <bool planar, class V>
V net_inflow(const Stencil<V, Axis::x>& at, Along mass) {
    const V along = at(mass) - at(mass, 1);
    return planar ? along + (at.other(mass, 0, 0) - at.other(mass, 0, 1)) : along;
}

/// Half a step takes at most half of the water.
template <bool planar, class V>
void foretell_rise(const Stencil<V, Axis::x>& at) {
    const V rise = constant<V>(0.5) * max(net_inflow<planar>(at, Along::old_mass), -at(Cell::h));
    at.set(Cell::rise, where(is_number(at(Cell::bed)), rise));
}

/// A cell that fills faster than its neighbours pushes back, which keeps a bore from ringing:
///
///     P = max(c − |u|, 0.42 c) dx / 6 × the excess of ∂h/∂t over its neighbours' limited mean.
///
/// Steady flow never feels it. It is kept as P dt / (h dx), by the deepest h around.
template <bool planar, class V>
void bore_pressure(const Stencil<V, Axis::x>& at, const Constants<V>& k) {
    const V rise = at(Cell::rise);
    V deepest = k.dry;
    const auto smooth = [&](Index east, Index north) {
        deepest = max(deepest, max(at(Cell::h, -east, -north), at(Cell::h, east, north)));
        const auto beside = [&](Index side) {
            return select(at(Cell::h, side * east, side * north) > k.dry,
                          at(Cell::rise, side * east, side * north), rise);
        };
        const V low = beside(-1);
        const V high = beside(1);
        return min(constant<V>(2) * min(low, high), constant<V>(0.5) * (low + high));
    };
    V expected = smooth(1, 0);
    V flow = max(abs(at(Along::u)), abs(at(Along::u, 1)));
    if constexpr (planar) {
        expected = min(expected, smooth(0, 1));
        flow = max(flow, max(abs(at.other(Along::u, 0, 0)), abs(at.other(Along::u, 0, 1))));
    }
    const V h = max(at(Cell::h) + rise, k.dry);
    const V c = rough_sqrt(k.g * h);
    const V excess = positive_part(rise - positive_part(expected)) / max(h, deepest);
    at.set(Cell::pressure, constant<V>(1.0 / 3) * max(c - flow, constant<V>(0.42) * c) * excess);
}

/// Scales a cell's outgoing fluxes down to what it holds. Both sides of a face see the same flux,
/// so no depth goes negative and no volume is made.
template <bool planar, class V>
void limit_outflow(const Stencil<V, Axis::x>& x) {
    const Stencil<V, Axis::y> y{x.row, x.i};
    const auto leaving = [](const auto& at) {
        return positive_part(at(Along::mass, 1)) - negative_part(at(Along::mass));
    };
    const V h = x(Cell::h);
    const V outgoing = planar ? leaving(x) + leaving(y) : leaving(x);
    if (!any(outgoing > h)) {
        return;
    }
    // Rounding in the scaled fluxes must not add up to more than the depth.
    const V nearly_one = constant<V>(1 - (4 * std::numeric_limits<Scalar<V>>::epsilon()));
    const auto overdrawn = (outgoing > h) & is_number(x(Cell::bed));
    const V share = nearly_one * h / outgoing;
    const auto scale = [&](const auto& at) {
        const V low = at(Along::mass);
        at.set(Along::mass, select(overdrawn & (low < constant<V>(0)), share * low, low));
        const V high = at(Along::mass, 1);
        at.set(Along::mass, select(overdrawn & (high > constant<V>(0)), share * high, high), 1);
    };
    scale(x);
    if constexpr (planar) {
        scale(y);
    }
}

template <bool planar, class V>
void move_water(const Stencil<V, Axis::x>& at, Given<V> dither) {
    const V h = add_dithered(at(Cell::h), net_inflow<planar>(at, Along::mass), dither);
    at.set(Cell::new_h, where(is_number(at(Cell::bed)), positive_part(h)));
}

/// A cell's velocity is its mean discharge over its depth, but no more than a face's own: a pond
/// that a fast film feeds is slow.
template <bool planar, class V>
void centre(const Stencil<V, Axis::x>& x, const Constants<V>& k) {
    const auto wet = x(Cell::final_h) > k.dry;
    const V per_depth = constant<V>(0.5) / max(x(Cell::new_h), k.dry);
    const auto along = [&](const auto& at) {
        const V low = at(Along::new_u);
        const V high = at(Along::new_u, 1);
        const V mean = (at(Along::new_discharge) + at(Along::new_discharge, 1)) * per_depth;
        const V u = clamp(mean, negative_part(min(low, high)), positive_part(max(low, high)));
        at.set(Along::centred_u, where(wet & (u != constant<V>(0)), u));
    };
    along(x);
    if constexpr (planar) {
        along(Stencil<V, Axis::y>{x.row, x.i});
    }
}

}  // namespace thalweg::staggered
