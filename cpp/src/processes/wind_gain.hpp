#pragma once

#include "core/simd.hpp"
#include "processes/kernels.hpp"

namespace thalweg::simd {

/// τ = ρ_air C |W| W, but the water never outruns the wind. The arguments are a `WindRow`'s.
template <class V>
V wind_gain(V wind, V across, V given, V h, V u, V scale) {
    const V speed = sqrt((wind * wind) + (across * across));
    const V garratt = (constant<V>(0.75) + (constant<V>(0.067) * speed)) * constant<V>(1e-3);
    const V drag =
        select(given > constant<V>(0), given, min(garratt, constant<V>(largest_wind_drag)));
    const V depth = max(h, constant<V>(wind_depth));
    const V lead = wind - u;
    return clamp(scale * drag * speed * wind * h / (depth * depth), negative_part(lead),
                 positive_part(lead));
}

}  // namespace thalweg::simd
