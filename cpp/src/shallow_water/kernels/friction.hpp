// Manning friction on the velocity along a sweep: du/dt = −g n² |U| u / h^(4/3).
//
// With K = g n² dt / h^(4/3), and `free` where u would end without friction, it solves
//
//     u (1 + K (|U_old| + θ (|u| − |u_old|))) = free.
//
// θ = 0 is second order but rings when friction is stiff, and θ = 1 is fully implicit, so θ rises
// with the stiffness. For any θ, a steady flow balances exactly and u keeps its sign.
#pragma once

#include "core/simd.hpp"

namespace thalweg::simd {

/// h^(-4/3), by a Newton step from `root`, which is `rough_inverse_cube_root(h)`.
template <class V>
V friction_factor(V h, V root) {
    const V square = root * root;
    return (square * square) * (constant<V>(7.0 / 3) - (constant<V>(4.0 / 3) * h * root * square));
}

template <class V>
V speed_of(V u, V v) {
    return sqrt((u * u) + (v * v));
}

/// What to divide `free` by. The division is left to a later stage.
template <class V>
V friction_divisor(V free, V k, V old_u, V old_speed) {
    const V one = constant<V>(1);
    const V stiffness = k * abs(free);
    const V excess = stiffness - constant<V>(1.0 / 16);
    if (!any(excess > constant<V>(0))) {
        return one + (k * old_speed);
    }
    const V theta = clamp(excess, constant<V>(0), one);
    const V half_b = constant<V>(0.5) * (one + (k * (old_speed - (theta * abs(old_u)))));
    return half_b + sqrt((half_b * half_b) + (theta * stiffness));
}

/// The velocity that `old_u` ends with, once it has gained `gain` and friction has acted.
template <class V>
struct Acceleration {
    V old_u;
    V gain;
    V free;  ///< old_u + gain, to the nearest
    V divisor;
    Mask<V> weak;

    void resist(V k, V old_speed) {
        divisor = friction_divisor(free, k, old_u, old_speed);
        // In float32 the divisor of a weak friction rounds to 1, so it acts on the gain instead.
        if constexpr (is_single<V>) {
            weak = k * max(abs(free), old_speed) < constant<V>(1.0 / 16);
            free = select(weak, gain - (k * old_speed * old_u), free);
        }
    }
    [[nodiscard]] V resisted(Given<V> dither) const {
        const V u = free / divisor;
        return is_single<V> ? select(weak, add_dithered(old_u, u, dither), u) : u;
    }
    [[nodiscard]] V unresisted(Given<V> dither) const {
        return is_single<V> ? add_dithered(old_u, gain, dither) : free;
    }
};

}  // namespace thalweg::simd
