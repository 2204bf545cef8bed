#pragma once

#include "core/simd.hpp"
#include "shallow_water/kernels/kernels.hpp"

namespace thalweg::simd {

/// Manning friction on the velocity along a sweep: du/dt = −g n² |U| u / h^(4/3).
///
/// With K = g n² dt / h^(4/3), and `free` where u would end without friction, it solves
///
///     u (1 + K (|U_old| + θ (|u| − |u_old|))) = free.
///
/// θ = 0 is second order but rings when friction is stiff, and θ = 1 is fully implicit, so θ
/// rises with the stiffness. For any θ, a steady flow balances exactly and u keeps its sign.
/// The methods are stages for `in_stages`, to be called in order.
template <class V>
struct Friction {
    V u;  ///< `free` at first, and the answer at last
    V depth;
    V root;
    V half_b;
    V radicand;

    void estimate_root() { root = rough_inverse_cube_root(depth); }

    void set_up(V old_u, V old_v, V drag_dt) {
        const V one = constant<V>(1);
        const V square = root * root;
        // A Newton step on root⁴, which is h^(-4/3).
        const V k = drag_dt * (square * square) *
                    (constant<V>(7.0 / 3) - (constant<V>(4.0 / 3) * depth * root * square));
        const V stiffness = k * abs(u);
        const V theta = min(stiffness, one);
        const V speed = sqrt((old_u * old_u) + (old_v * old_v));
        half_b = constant<V>(0.5) * (one + (k * (speed - (theta * abs(old_u)))));
        radicand = (half_b * half_b) + (theta * stiffness);
    }

    void solve() { u = u / (half_b + sqrt(radicand)); }
};

/// Runs the stages `before`, which fill in `work.friction`, then any friction over a time `dt`,
/// then `after`. Until that, `cells` must hold the old velocities.
template <class V, class Work, class After, class... Before>
void with_friction(const Cells<Scalar<V>>& cells, double dt, Span span, After after,
                   Before... before) {
    if (cells.drag == nullptr) {
        in_stages<V, Work>(span, before..., after);
        return;
    }
    const V time = constant<V>(dt);
    in_stages<V, Work>(
        span, before..., [](Index, Work& work) { work.friction.estimate_root(); },
        [&](Index i, Work& work) {
            work.friction.set_up(load<V>(cells.u + i), load<V>(cells.v + i),
                                 time * load<V>(cells.drag + i));
        },
        [](Index, Work& work) { work.friction.solve(); }, after);
}

}  // namespace thalweg::simd
