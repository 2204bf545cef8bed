#pragma once

#include <cmath>

#include "processes/process.hpp"

namespace thalweg::processes {

inline constexpr double air_density = 1.225;
/// The stress fades on water shallower than this, in metres.
inline constexpr double wind_depth = 0.01;
/// Garratt's (1977) drag coefficient is capped for hurricanes.
inline constexpr double largest_wind_drag = 3.5e-3;

/// τ = ρ_air C |W| W, but the water never outruns the wind.
template <class Real>
void wind_stress(const ProcessRow<Real>& row, Axis axis, Real* out) {
    const Real* along = row.sample(axis == Axis::x ? 0 : 1, 1, row.scratch[0]);
    const Real* across = row.sample(axis == Axis::x ? 1 : 0, 1, row.scratch[1]);
    const Real* given_drag = row.sample(2, 1, row.scratch[2]);
    const Cells<Real> cells = row.cells;
    const double scale = row.dt * (air_density / water_density);
    for (Index i = row.columns.begin; i < row.columns.end; ++i) {
        const double wind = along[i];
        const double speed = std::sqrt((wind * wind) + (across[i] * across[i]));
        const double drag = given_drag[i] > 0
                                ? given_drag[i]
                                : std::min((0.75 + (0.067 * speed)) * 1e-3, largest_wind_drag);
        const double depth = std::max<double>(cells.h[i], wind_depth);
        const double gain = scale * drag * speed * wind * cells.h[i] / (depth * depth);
        const double lead = wind - cells.u[i];
        out[i] += static_cast<Real>(std::clamp(gain, std::min(lead, 0.0), std::max(lead, 0.0)));
    }
}

/// Its x and y 10 m up, in m/s; and the drag coefficient, or 0 for Garratt's.
template <class Real>
constexpr Process<Real> wind{
    .name = "wind",
    .components = 3,
    .bound = [](const Sampler& velocity, const Outlook& ahead) -> ForcingBounds {
        const double speed = velocity.magnitude(ahead.from, ahead.to);
        return {.acceleration = air_density * largest_wind_drag * speed * speed /
                                (water_density * std::max(ahead.depth, wind_depth))};
    },
    .momentum = wind_stress};

}  // namespace thalweg::processes
