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

/// Replaces the wall's flux at `open`, whose cell and face are both entry `i` of their views.
template <class Real>
void apply_boundary_flux(const StepContext<Real>& step, const OpenFace& open,
                         const Reconstruction<Real>& cell, const Fluxes<Real>& face, Index i) {
    const double out = open.face.outward;
    const double g = step.gravity;
    const double ratio = sweep_step(step, open.face.axis).dt_over_dx;
    const bool cir = !step.scheme.traits().conserves;
    FaceState inside{.h = cell.h[i], .u = out * cell.u[i], .v = cell.v[i]};
    double bed_rise = 0;
    if (!cir) {
        inside = {inside.h + (out * cell.dh[i]), inside.u + cell.du[i],
                  inside.v + (out * cell.dv[i])};
        bed_rise = out * (cell.dlevel[i] - cell.dh[i]);
    }
    const bool is_second_sweep = (open.face.axis == Axis::y) == (step.number % 2 == 0);
    const FaceState state =
        step.boundaries.state(open, inside, bed_rise, is_second_sweep ? open.passing : 0);
    const double head = g * (state.h - inside.h);
    const double momentum = cir ? ((state.u - inside.u) * (state.u + inside.u) / 2) + head
                                : (state.h * state.u * state.u) + (head * (state.h + inside.h) / 2);
    face.low_momentum[i] = face.high_momentum[i] = static_cast<Real>(ratio * momentum);
    face.mass[i] = static_cast<Real>(out * ratio * state.h * state.u);
    face.v[i] = static_cast<Real>(state.v);
}

}  // namespace thalweg
