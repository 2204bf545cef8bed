// The kernels treat every boundary as a wall, and this corrects the open faces.
#pragma once

#include "shallow_water/split/kernels.hpp"
#include "shallow_water/step_context.hpp"

namespace thalweg {

template <class Number = double, class Real>
BasicSweepStep<Number> sweep_step(const StepContext<Real>& step, Axis axis) {
    return {.dt = step.dt,
            .dt_over_dx = step.dt / step.water.strip.grid.spacing(axis),
            .gravity = step.gravity,
            .dry_depth = dry_depth,
            .dither = step.dither};
}

/// The parts of a `Reconstruction` that an open face reads, in its cell.
template <class X>
struct EdgeProfile {
    X h, u, v, dh, du, dv, dlevel;
};

template <class X>
struct EdgeFlux {
    X mass, momentum, v;
};

/// state_for(inside, bed_rise) gives the face's. `out` is 1 for a high face, and −1 for a low one.
template <class X>
EdgeFlux<X> boundary_flux(const EdgeProfile<X>& cell, Wide<X> out, Wide<X> g, Wide<X> ratio,
                          bool cir, auto state_for) {
    using W = Wide<X>;
    BasicFaceState<W> inside{.h = cell.h, .u = out * cell.u, .v = cell.v};
    W bed_rise = 0;
    if (!cir) {
        inside = {inside.h + (out * cell.dh), inside.u + cell.du, inside.v + (out * cell.dv)};
        bed_rise = out * (cell.dlevel - cell.dh);
    }
    const BasicFaceState<W> state = state_for(inside, bed_rise);
    const W head = g * (state.h - inside.h);
    const W momentum = cir ? ((state.u - inside.u) * (state.u + inside.u) / 2) + head
                           : (state.h * state.u * state.u) + (head * (state.h + inside.h) / 2);
    return {static_cast<X>(out * ratio * state.h * state.u), static_cast<X>(ratio * momentum),
            static_cast<X>(state.v)};
}

template <class Real>
bool is_second_sweep(const StepContext<Real>& step, Axis axis) {
    return (axis == Axis::y) == (step.number % 2 == 0);
}

/// Replaces the wall's flux at `open`, whose cell and face are both entry `i` of their views.
template <class Real>
void apply_boundary_flux(const StepContext<Real>& step, const OpenFace& open,
                         const Reconstruction<Real>& cell, const Fluxes<Real>& face, Index i) {
    const Axis axis = open.face.axis;
    const EdgeFlux<Real> flux = boundary_flux<Real>(
        {cell.h[i], cell.u[i], cell.v[i], cell.dh[i], cell.du[i], cell.dv[i], cell.dlevel[i]},
        open.face.outward, step.gravity, sweep_step(step, axis).dt_over_dx,
        !step.scheme.traits().conserves, [&](const FaceState& inside, double bed_rise) {
            return step.boundaries.state(open, inside, bed_rise,
                                         is_second_sweep(step, axis) ? open.passing : 0);
        });
    face.low_momentum[i] = face.high_momentum[i] = flux.momentum;
    face.mass[i] = flux.mass;
    face.v[i] = flux.v;
}

}  // namespace thalweg
