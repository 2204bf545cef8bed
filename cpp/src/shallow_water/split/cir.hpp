// The scheme of Courant, Isaacson and Rees (1952). With c = √(g h), the equations along a line are
//
//     (∂/∂t + (u ± c) ∂/∂x)(u ± 2c) = −g ∂z/∂x,      (∂/∂t + u ∂/∂x) v = 0,
//
// and each is differenced on its own upwind side. It is first order and needs water everywhere.
// It steps u and c, not h and h u, so it is not conservative.
//
// The speeds are frozen midway between two cells: a cell's own make a lake on a rough bed unstable.
// The momentum fluxes are fluxes of u, less each side's own.
#pragma once

#include "core/simd.hpp"
#include "shallow_water/kernels/friction.hpp"
#include "shallow_water/split/kernels.hpp"

namespace thalweg::cir {

using namespace simd;  // NOLINT(google-build-using-namespace)

/// Sends each characteristic's difference across a face to the cell downwind of it.
template <class V>
[[gnu::flatten]] void face_fluxes(const SweepStepFor<V>& step,
                                  const Reconstruction<Scalar<V>>& low_cells,
                                  const Reconstruction<Scalar<V>>& high_cells,
                                  const Fluxes<Scalar<V>>& fluxes, Span span,
                                  const Scalar<V>* const* upcoming, Index count) {
    const auto low = low_cells;
    const auto high = high_cells;
    const auto out = fluxes;
    const V zero = constant<V>(0);
    const V half = constant<V>(0.5);
    const V g = constant<V>(step.gravity);
    const V per_2g = constant<V>(0.5 / step.gravity);
    const V half_ratio = constant<V>(step.dt_over_dx / 2);
    const V quarter_ratio = half * half_ratio;
    struct Waves {
        V c;
        V g_over_c;
    };

    const auto freeze = [&](Index i, Waves& waves) {
        simd::prefetch<V>(upcoming, count, i);
        // A side that is outside holds zeros; its mirror image has the other's depth.
        const auto inner = is_number(load<V>(high.bed + i) - load<V>(low.bed + i));
        waves.c = sqrt(select(inner, half * g, g) * (load<V>(low.h + i) + load<V>(high.h + i)));
        waves.g_over_c = g / (waves.c + constant<V>(1e-18));
    };

    const auto split = [&](Index i, const Waves& waves) {
        const V h_left = load<V>(low.h + i);
        const V h_right = load<V>(high.h + i);
        V u_left = load<V>(low.u + i);
        V u_right = load<V>(high.u + i);
        V flow = (h_left * u_left) + (h_right * u_right);
        V dh = h_right - h_left;
        V dz = load<V>(high.bed + i) - load<V>(low.bed + i);
        const auto inner = is_number(dz);
        if (!all(inner)) {
            u_left = select(is_number(load<V>(low.bed + i)), u_left, -u_right);
            u_right = select(is_number(load<V>(high.bed + i)), u_right, -u_left);
            flow = where(inner, flow);
            dh = where(inner, dh);
            dz = where(inner, dz);
        }
        const V u = half * (u_left + u_right);
        const V du = u_right - u_left;
        const V head = waves.g_over_c * (dh + dz);
        const V over_bed = u * waves.g_over_c * dz;
        // For u ± 2c: speed × Δ(u ± 2c) + g Δz, and then the same signed by the way that it
        // travels.
        V forward = ((u + waves.c) * (du + head)) - over_bed;
        V backward = ((u - waves.c) * (du - head)) + over_bed;
        const V total = forward + backward;
        // Δc is under √2 c, so neither speed can change sign in such slow water.
        if (all(constant<V>(4) * (abs(u) + abs(du)) < waves.c)) {
            backward = -backward;
        } else {
            const V dc = where(inner, sqrt(g * h_right) - sqrt(g * h_left));
            const auto upwinded = [&](V difference, V speed, V spread, V jump) {
                // Where the speed changes sign across the face, the wave fans out both ways.
                const V fan = positive_part((half * spread) - abs(speed));
                return (where(speed > zero, difference) - where(speed < zero, difference)) +
                       (fan * jump);
            };
            forward = upwinded(forward, u + waves.c, du + dc, du + head);
            backward = upwinded(backward, u - waves.c, du - dc, du - head);
        }
        const V mass = half_ratio * (flow - (per_2g * waves.c * (forward - backward)));
        put(out.mass + i, mass);
        put(out.low_momentum + i, quarter_ratio * (total - (forward + backward)));
        put(out.high_momentum + i, -quarter_ratio * (total + (forward + backward)));
        put(out.v + i, select(mass > zero, load<V>(low.v + i), load<V>(high.v + i)));
    };
    in_stages<V, Waves>(span, freeze, split);
}

template <class V>
[[gnu::flatten]] void update(const SweepStepFor<V>& step, const Cells<Scalar<V>>& cells,
                             const Neighbours<Reconstruction<Scalar<V>>>& /*profiles*/,
                             const Fluxes<Scalar<V>>& low_faces,
                             const Fluxes<Scalar<V>>& high_faces, Span span) {
    const auto here = cells;
    const auto low = low_faces;
    const auto high = high_faces;
    const V zero = constant<V>(0);
    const V dry = constant<V>(step.dry_depth);
    const Given<V> dither = step.dither;
    struct Work {
        V h;
        V v;
        V depth, root, speed;
        Acceleration<V> along;
    };
    const auto advect = [&](Index i, Work& work) {
        const V h = load<V>(here.h + i);
        const V v = load<V>(here.v + i);
        const V low_mass = load<V>(low.mass + i);
        const V high_mass = load<V>(high.mass + i);
        const V per_depth = constant<V>(1) / max(h, dry);
        // c changes by the share δh / 2h, and the new depth is c² / g.
        const V gained = low_mass - high_mass;
        const auto wet = is_number(load<V>(here.bed + i)) & (h + gained > zero);
        work.h = where(
            wet,
            add_dithered(h, gained * (constant<V>(1) + (constant<V>(0.25) * gained * per_depth)),
                         dither));
        work.v = v + (per_depth * ((low_mass * (load<V>(low.v + i) - v)) -
                                   (high_mass * (load<V>(high.v + i) - v))));
        auto& along = work.along;
        along.old_u = load<V>(here.u + i);
        along.gain = load<V>(low.high_momentum + i) - load<V>(high.low_momentum + i);
        along.free = along.old_u + along.gain;
        if (here.push != nullptr) {
            along.gain += load<V>(here.push + i);
            along.free += load<V>(here.push + i);
        }
    };
    const auto keep = [&](Index i, const Work& work, V u) {
        put(here.h + i, work.h);
        put(here.u + i, where(work.h > zero, u));
        put(here.v + i, where(work.h > zero, work.v));
    };
    if (here.drag == nullptr) {
        in_stages<V, Work>(span, advect, [&](Index i, Work& work) {
            keep(i, work, work.along.unresisted(dither));
        });
        return;
    }
    const V dt = constant<V>(step.dt);
    in_stages<V, Work>(
        span, advect,
        [&](Index i, Work& work) {
            work.depth = max(work.h, dry);
            work.root = rough_inverse_cube_root(work.depth);
            work.speed = speed_of(load<V>(here.u + i), load<V>(here.v + i));
        },
        [&](Index i, Work& work) {
            const V k = dt * load<V>(here.drag + i) * friction_factor(work.depth, work.root);
            work.along.resist(k, work.speed);
        },
        [&](Index i, Work& work) { keep(i, work, work.along.resisted(dither)); });
}

}  // namespace thalweg::cir
