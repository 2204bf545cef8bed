// A plane wave of height η that leaves at θ from a side's normal has u = √(g/h) η cos θ there.
// Flather's condition, u = √(g/h) (η − s), passes it whole if the sea has a swell s = (1 − cos θ)
// η. The flow along the side brings sin²θ ∂η/∂t, so s gains that over 1 + cos θ: half of it at a
// steep angle, as in Engquist and Majda's (1977) second-order condition, and all of it at a graze.
#pragma once

#include "boundaries/characteristics.hpp"

namespace thalweg::boundaries {

/// Below this, cos θ is eased to its square, or a leak from a wave along the side would grow.
inline constexpr double grazing_cos = 0.3;

/// The edge cell, as it departs from the sea outside.
template <class W>
struct Disturbance {
    /// The `kind` has a BoundaryCondition's flags.
    Disturbance(const auto& kind, const Site<W>& site, const Water<W>& edge)
        : u(edge.u - site.far_field.u),
          v(edge.v - site.far_field.v),
          height_per_speed(sqrt(edge.h / site.gravity)) {
        const W sea = select(kind.holds_level, site.value - site.bed, site.far_field.h);
        height = edge.h - sea;
        has_swell = kind.keeps_far_field && edge.h > 0 && sea > 0;
    }

    /// From the velocity; or from the height, where waves cross and their velocities cancel.
    [[nodiscard]] W cos_squared() const {
        const W across = u * u;
        const W of_height = height / height_per_speed;
        return select(across > 0, across / max(across + (v * v), of_height * of_height), 0);
    }

    W height = 0;
    W u;
    W v;
    /// √(h/g), which turns a long wave's velocity into its height.
    W height_per_speed;
    decltype(u > 0) has_swell = false;
};

/// What a step did along an open side.
template <class W>
struct SideStep {
    W dt;
    /// The depth that the flow along the side brought.
    W passing;
    /// How far the velocities are behind the levels, in steps.
    W lag;
    /// The lengths of the cell, across the side, and of the side.
    W cell;
    W side;
};

/// How far the flow along a side has raised the sea beyond it, after the step.
template <class W>
inline W next_swell(const auto& kind, const Site<W>& site, const Water<W>& water,
                    const SideStep<W>& step) {
    if (!any(kind.keeps_far_field && water.h > 0)) {
        return 0;
    }
    const Disturbance<W> edge(kind, site, water);
    constexpr double easing = grazing_cos * grazing_cos;
    const W cos_squared = edge.cos_squared();
    const W cos = cos_squared * sqrt((1 + easing) / (cos_squared + easing));
    const W swell = between(site.swell + (step.passing / (1 + cos)), min(edge.height, 0.0),
                            max(edge.height, 0.0));
    // What no wave along the side accounts for dies away, so the sea returns to its level.
    const W running = (abs(edge.v) * edge.height_per_speed) + (step.lag * abs(step.passing));
    const W excess = max(abs(swell) - running, 0.0);
    const W run = step.dt * sqrt(site.gravity * water.h);
    const W decay = min((run / step.side) + (cos_squared * (run / step.cell)), 1.0);
    return select(edge.has_swell, swell - copysign(excess * decay, swell), 0);
}

}  // namespace thalweg::boundaries
