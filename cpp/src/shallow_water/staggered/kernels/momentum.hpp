// The momentum of a face: a predictor for half of the step, and a corrector for all of it. Both
// rest on one reconstruction and have the same steady states, so those do not depend on the step.
#pragma once

#include "shallow_water/kernels/friction.hpp"
#include "shallow_water/staggered/kernels/advection.hpp"
#include "shallow_water/staggered/kernels/steps.hpp"

namespace thalweg::staggered {

/// For a flow of the sign of `u`. The change from the upwind centre to the face gains `tilt`.
template <class V, Axis axis>
Crossing<V> look_upwind(const Stencil<V, axis>& at, V u, const Jumps<V>& h, V tilt, V fall, V dry) {
    const auto forward = u > constant<V>(0);
    const V sill = at(Along::sill);
    const V climb = select(forward, sill, -sill);
    const V to_face = select(forward, at(Along::to_high, -1) + tilt, at(Along::to_low) - tilt);
    const V depth = face_depth(select(forward, h.low, h.high), to_face, climb, dry);
    return {where(abs(u) > constant<V>(0), depth), climb, fall};
}

/// The speed at a face, with the mean of the four cross velocities around it.
template <bool planar, class V, Axis axis>
V speed_at(const Stencil<V, axis>& at, Along velocity) {
    if constexpr (planar) {
        const V cross = on_edge<false>(at, velocity, 0) + on_edge<false>(at, velocity, 1);
        return speed_of(at(velocity), constant<V>(0.25) * cross);
    } else {
        return abs(at(velocity));
    }
}

/// Twice g n² / depth^(4/3).
template <class V, Axis axis>
V friction_at(const Stencil<V, axis>& at, V depth) {
    return (at(Cell::drag, -1) + at(Cell::drag)) *
           friction_factor(depth, rough_inverse_cube_root(depth));
}

/// The velocity and the mass flux half a step on. The surface is that of a quarter step, which
/// damps the shortest waves. Friction is implicit: u (1 + k (|U_old| + |u| − |u_old|)) = free.
template <class V, Axis axis, bool planar>
void predict(const StepFor<V>& step, const RowArrays<Scalar<V>>* row, Span span) {
    using At = Stencil<V, axis>;
    struct Work {
        Crossing<V> crossing;
        V u, k, cross_speed;
    };
    const Constants<V> k(step, axis);
    const V half = constant<V>(0.5);
    const V one = constant<V>(1);
    const bool pushed = step.pushed;
    const bool friction = step.friction;
    const auto accelerate = [&](Index i, Work& work) {
        const At at{row, i};
        const Jumps<V> h{at(Cell::h, -1) + at(Cell::rise, -1), at(Cell::h) + at(Cell::rise)};
        const V tilt = at(Cell::rise) - at(Cell::rise, -1);
        const V drop = at(Cell::bed, -1) - at(Cell::bed);
        const V fall = (drop + (at(Cell::h, -1) - at(Cell::h))) - (half * tilt);
        const V mass = h.low + h.high;
        V gain = k.g * k.ratio * fall;
        if (!friction || any(at(Along::inertia) != constant<V>(0))) {
            const V fresh = at(Cell::fresh, -1) + at(Cell::fresh);
            gain += advect<planar, false>(at, k, {mass, mass, fresh, fall}, friction).gain;
        }
        if (pushed) {
            gain += ((h.low * at(Along::push, -1)) + (h.high * at(Along::push))) / max(mass, k.dry);
        }
        work.u = at(Along::u) + (half * gain);
        // The face rises a little as the downwind cell does, but not at a shore.
        const auto deep = abs(drop) <= constant<V>(step_share) * min(h.low, h.high);
        work.crossing =
            look_upwind(at, work.u, h, where(deep, constant<V>(0.25) * tilt), fall, k.dry);
    };
    const auto keep = [&](Index i, const Work& work) {
        const At at{row, i};
        const auto open = work.crossing.depth > constant<V>(0);
        const V u = within_step_limits<planar>(at, k, where(open, work.u), Along::u, work.crossing);
        at.set(Along::half_u, select(open, u, at(Along::u)));
        at.set(Along::mass, k.ratio * work.crossing.depth * u);
    };
    if (!friction) {
        in_stages<V, Work>(span, accelerate, keep);
        return;
    }
    const V quarter_dt = constant<V>(step.dt / 4);
    const auto weigh = [&](Index i, Work& work) {
        const At at{row, i};
        work.k = quarter_dt * friction_at(at, max(work.crossing.depth, k.dry));
        work.cross_speed = speed_at<planar>(at, Along::u) - abs(at(Along::u));
    };
    const auto resist = [&](Index i, Work& work) {
        const V half_b = half * (one + (work.k * work.cross_speed));
        const V divisor = half_b + sqrt((half_b * half_b) + (work.k * abs(work.u)));
        work.u /= divisor;
        At{row, i}.set(Along::lag,
                       clamp(constant<V>(3) - (divisor + divisor), constant<V>(0), half));
    };
    in_stages<V, Work>(span, accelerate, weigh, resist, keep);
}

/// The whole step, with the fluxes of the half step. H is the mean of the two depths:
///
///     H' (u' − u) = −dt/dx [g (H Δη + H' Δη') / 2 + Σ q_out (û − u) + ΔP]
///
/// Weak friction acts on the mean of u and u', which is second order, and stiff friction on u'.
template <class V, Axis axis, bool planar>
void correct(const StepFor<V>& step, const RowArrays<Scalar<V>>* row, Span span) {
    using At = Stencil<V, axis>;
    struct Work {
        Crossing<V> crossing;
        V gain, k, speed;
    };
    const Constants<V> k(step, axis);
    const V zero = constant<V>(0);
    const V half = constant<V>(0.5);
    const V one = constant<V>(1);
    const bool pushed = step.pushed;
    const bool friction = step.friction;
    const Given<V> dither = step.dither;
    const auto accelerate = [&](Index i, Work& work) {
        const At at{row, i};
        const Jumps<V> old_h{at(Cell::h, -1), at(Cell::h)};
        const Jumps<V> h{at(Cell::new_h, -1), at(Cell::new_h)};
        const V drop = at(Cell::bed, -1) - at(Cell::bed);
        const V fresh = at(Cell::fresh, -1) + at(Cell::fresh);
        const V was = positive_part((old_h.low + old_h.high) - fresh);
        const V now = h.low + h.high;
        const V fall = drop + (h.low - h.high);
        const auto [advected, per_mass] =
            advect<planar, true>(at, k, {max(now + fresh, half * was), now, fresh, fall}, friction);
        const V kept = was * per_mass;
        const V old_fall = drop + (old_h.low - old_h.high);
        work.k = one + kept;  // twice the mean mass in the step, over the last
        work.gain = advected + (half * k.g * k.ratio * ((kept * old_fall) + fall));
        if (pushed) {
            work.gain += half * per_mass *
                         (((old_h.low + h.low) * at(Along::half_push, -1)) +
                          ((old_h.high + h.high) * at(Along::half_push)));
        }
        work.crossing = look_upwind(at, at(Along::u) + work.gain, h, zero, fall, k.dry);
    };
    const auto limited = [&](const At& at, const Work& work) {
        const V old_u = at(Along::u);
        // A face that closed in the step loses its velocity, or a film could speed up for ever.
        const auto open =
            (work.crossing.depth > zero) & ((at(Along::mass) != zero) | (old_u == zero));
        return within_step_limits<planar>(at, k,
                                          where(open, add_dithered(old_u, work.gain, dither)),
                                          Along::half_u, work.crossing);
    };
    if (!friction) {
        in_stages<V, Work>(span, accelerate, [&](Index i, Work& work) {
            const At at{row, i};
            const V u = limited(at, work);
            at.set(Along::new_u, u);
            at.set(Along::new_discharge, work.crossing.depth * u);
        });
        return;
    }
    const V quarter_dt = constant<V>(step.dt / 4);
    const auto weigh = [&](Index i, Work& work) {
        const At at{row, i};
        // The depth goes back towards the old one as far as the velocity does.
        const V gained =
            select(at(Along::u) + work.gain > zero, at(Cell::new_h, -1) - at(Cell::h, -1),
                   at(Cell::new_h) - at(Cell::h));
        // With no lag it is the depth once the rest of the rain has come.
        const V rain =
            select(at(Along::u) + work.gain > zero, at(Cell::fresh, -1), at(Cell::fresh));
        const V depth = work.crossing.depth + ((one - (at(Along::lag) + at(Along::lag))) * rain);
        work.k *= quarter_dt *
                  friction_at(at, max(depth - (at(Along::lag) * gained), max(half * depth, k.dry)));
        work.speed = speed_at<planar>(at, Along::half_u);
    };
    // In float32 a weak friction is lost beside 1, so it is the change in u that is found.
    const auto resist = [&](Index i, Work& work) {
        const At at{row, i};
        const V u = at(Along::u);
        const V lag = at(Along::lag);
        const V stiff = one - (lag + lag);
        const V implicit = (one - lag) * work.k;
        const V gain = work.gain - (min(lag * work.k * work.speed, one) * u);
        const V linear = implicit * (work.speed - (stiff * abs(at(Along::half_u))));
        const V half_b = half * (one + linear);
        const V resistance =
            linear + (sqrt((half_b * half_b) + (stiff * implicit * abs(u + gain))) - half_b);
        work.gain = (gain - (resistance * u)) / (one + resistance);
    };
    // A sheet under stiff friction is already in balance, and keeps the flow that it had midway.
    const V per_ratio = one / k.ratio;
    const auto balanced = [&](const At& at) {
        return (at(Along::inertia) == zero) & (at(Along::lag) == zero);
    };
    const auto midway_u = [&](const At& at) {
        return where(at(Along::mass) != zero, at(Along::half_u));
    };
    const auto unsettled = [&](Index i) {
        const At at{row, i};
        if (!all(balanced(at))) {
            return true;
        }
        at.set(Along::new_u, midway_u(at));
        at.set(Along::new_discharge, per_ratio * at(Along::mass));
        return false;
    };
    in_stages_where<V, Work>(span, unsettled, accelerate, weigh, resist, [&](Index i, Work& work) {
        const At at{row, i};
        const V u = limited(at, work);
        at.set(Along::new_u, select(balanced(at), midway_u(at), u));
        at.set(Along::new_discharge,
               select(balanced(at), per_ratio * at(Along::mass), work.crossing.depth * u));
    });
}

}  // namespace thalweg::staggered
