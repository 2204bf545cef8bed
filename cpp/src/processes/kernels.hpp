// Kernels for the forcings that push the water. They change just the columns that they are given.
#pragma once

#include "core/numbers.hpp"
#include "core/views.hpp"

namespace thalweg {

/// The stress fades on water shallower than this, in metres.
inline constexpr double wind_depth = 0.01;
/// Garratt's (1977) drag coefficient is capped for hurricanes.
inline constexpr double largest_wind_drag = 3.5e-3;

template <class Real>
struct WindRow {
    const Real* along;
    const Real* across;
    /// The drag coefficient, or 0 for Garratt's.
    const Real* drag;
    /// dt ρ_air / ρ_water
    Given<Real> scale;
};

template <class Real>
struct PushKernels {
    void (*wind_stress)(const WindRow<Real>&, const Cells<Real>&, Span, Real* gain);
    /// gain += a × b
    void (*add_product)(const Real* a, const Real* b, Span, Real* gain);
};

}  // namespace thalweg
