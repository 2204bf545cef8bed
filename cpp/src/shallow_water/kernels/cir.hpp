// The scheme of Courant, Isaacson and Rees (1952). With c = √(g h), the equations along a line are
//
//     (∂/∂t + (u ± c) ∂/∂x)(u ± 2c) = −g ∂z/∂x,      (∂/∂t + u ∂/∂x) v = 0,
//
// and each is differenced on its own upwind side. It is first order, needs water everywhere, and
// is not conservative.
//
// It borrows the default scheme's buffers: `Profiles::dh` holds c, and at a boundary face the two
// momentum fluxes hold the c and u beyond it.
#pragma once

#include "core/simd.hpp"
#include "shallow_water/kernels/friction.hpp"
#include "shallow_water/kernels/kernels.hpp"

namespace thalweg::cir {

using namespace simd;  // NOLINT(google-build-using-namespace)

template <class V>
[[gnu::flatten]] void predict(const SweepStep& step, const Neighbours<Cells<Scalar<V>>>& cells,
                              OpenFlags<Scalar<V>> /*open*/, const Profiles<Scalar<V>>& profiles,
                              Span span) {
    const auto here = cells.here;
    const auto out = profiles;
    const V g = constant<V>(step.gravity);
    for (Index i = vector_start<V>(span.begin); i < span.end; i += lanes<V>) {
        const V h = load<V>(here.h + i);
        store(out.h + i, h);
        store(out.dh + i, sqrt(g * h));
        store(out.u + i, load<V>(here.u + i));
        store(out.v + i, load<V>(here.v + i));
    }
}

/// Mirrors the state at walls, and estimates the mass flux for gauges.
template <class V>
[[gnu::flatten]] void cross(const SweepStep& step, const Profiles<Scalar<V>>& low_cells,
                            const Profiles<Scalar<V>>& high_cells, const Fluxes<Scalar<V>>& fluxes,
                            Span span) {
    const auto low = low_cells;
    const auto high = high_cells;
    const auto out = fluxes;
    const V half_ratio = constant<V>(step.dt_over_dx / 2);
    for (Index i = vector_start<V>(span.begin); i < span.end; i += lanes<V>) {
        const auto inner = is_number(load<V>(high.bed + i) - load<V>(low.bed + i));
        const V u_left = load<V>(low.u + i);
        const V u_right = load<V>(high.u + i);
        const V flow = (load<V>(low.h + i) * u_left) + (load<V>(high.h + i) * u_right);
        store(out.mass + i, where(inner, half_ratio * flow));
        if (!all(inner)) {
            // The side that is outside holds zeros, so a sum picks the other.
            store(out.low_momentum + i, load<V>(low.dh + i) + load<V>(high.dh + i));
            store(out.high_momentum + i, -(u_left + u_right));
            store(out.v + i, load<V>(low.v + i) + load<V>(high.v + i));
        }
    }
}

/// A neighbour's state less the cell's own.
template <class V>
struct Difference {
    V u;
    V v;
    V two_c;
    V bed_term;  ///< g Δz c / c̄, which cancels c × 2Δc exactly in a lake at rest

    /// speed × Δ(u + sign × 2c) + g Δz
    [[nodiscard]] V brought(V speed, V sign) const {
        return (speed * (u + (sign * two_c))) + bed_term;
    }
};

template <class V>
Difference<V> difference(const Profiles<Scalar<V>>& here, const Profiles<Scalar<V>>& there,
                         const Fluxes<Scalar<V>>& face, V g, Index i) {
    V rise = load<V>(there.bed + i) - load<V>(here.bed + i);
    V c_there = load<V>(there.dh + i);
    V u_there = load<V>(there.u + i);
    V v_there = load<V>(there.v + i);
    const auto inner = is_number(rise);
    if (!all(inner)) {
        rise = where(inner, rise);
        c_there = select(inner, c_there, load<V>(face.low_momentum + i));
        u_there = select(inner, u_there, load<V>(face.high_momentum + i));
        v_there = select(inner, v_there, load<V>(face.v + i));
    }
    const V c = load<V>(here.dh + i);
    const V two = constant<V>(2);
    return {u_there - load<V>(here.u + i), v_there - load<V>(here.v + i), two * (c_there - c),
            two * g * rise * c / (c + c_there + constant<V>(1e-18))};
}

template <class V>
[[gnu::flatten]] void update(const SweepStep& step, const Cells<Scalar<V>>& cells,
                             const Neighbours<Profiles<Scalar<V>>>& neighbours,
                             const Fluxes<Scalar<V>>& low_faces,
                             const Fluxes<Scalar<V>>& high_faces, Span span) {
    const auto here = cells;
    const auto profiles = neighbours;
    const V zero = constant<V>(0);
    const V one = constant<V>(1);
    const V g = constant<V>(step.gravity);
    const V per_g = constant<V>(1 / step.gravity);
    const V ratio = constant<V>(step.dt_over_dx);
    const V dry = constant<V>(step.dry_depth);
    struct Work {
        Friction<V> friction;
        V h;
        V v;
    };
    const auto advect = [&](Index i, Work& work) {
        const V h = load<V>(here.h + i);
        const V u = load<V>(here.u + i);
        const V v = load<V>(here.v + i);
        const V c = load<V>(profiles.here.dh + i);
        const auto low = difference(profiles.here, profiles.low, low_faces, g, i);
        const auto high = difference(profiles.here, profiles.high, high_faces, g, i);
        const auto upwind = [&](V speed, V sign) {
            return ratio *
                   select(speed > zero, low.brought(speed, sign), -high.brought(speed, sign));
        };
        const V forward = upwind(u + c, one);
        const V backward = upwind(u - c, -one);
        const V dc = constant<V>(0.25) * (forward - backward);
        const auto wet = is_number(load<V>(here.bed + i)) & (c + dc > zero);
        work.h = where(wet, positive_part(h + (dc * (c + c + dc) * per_g)));
        work.v = v + (ratio * abs(u) * select(u > zero, low.v, high.v));
        work.friction.u = u + (constant<V>(0.5) * (forward + backward));
        if (here.push != nullptr) {
            work.friction.u += load<V>(here.push + i);
        }
        work.friction.depth = max(work.h, dry);
    };
    const auto keep = [&](Index i, const Work& work) {
        store(here.h + i, work.h);
        store(here.u + i, where(work.h > zero, work.friction.u));
        store(here.v + i, where(work.h > zero, work.v));
    };
    with_friction<V, Work>(here, step.dt, span, keep, advect);
}

}  // namespace thalweg::cir
