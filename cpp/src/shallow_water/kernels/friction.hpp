#pragma once

#include "core/simd.hpp"

namespace thalweg::simd {

/// Manning friction on the velocity along a sweep: du/dt = −g n² |U| u / h^(4/3).
///
/// `free` is where u would end without it, and `drag` is g n² dt. With K = drag / h^(4/3), solves
///
///     u (1 + K (|U_old| + θ (|u| − |u_old|))) = free.
///
/// θ = 0 is second order but rings when friction is stiff, and θ = 1 is fully implicit, so θ
/// rises with the stiffness. For any θ, a steady flow balances exactly and u keeps its sign.
template <class V>
V with_friction(V free, V old_u, V old_v, V depth, V drag) {
    const V one = constant<V>(1);
    const V root = inverse_cube_root(depth);
    const V k = drag * ((root * root) * (root * root));
    const V stiffness = k * xsimd::abs(free);
    const V theta = xsimd::min(stiffness, one);
    const V speed = xsimd::sqrt((old_u * old_u) + (old_v * old_v));
    const V half_b = constant<V>(0.5) * (one + (k * (speed - (theta * xsimd::abs(old_u)))));
    return free / (half_b + xsimd::sqrt((half_b * half_b) + (theta * stiffness)));
}

}  // namespace thalweg::simd
