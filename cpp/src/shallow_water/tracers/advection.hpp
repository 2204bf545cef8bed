#pragma once

#include "shallow_water/step_context.hpp"

namespace thalweg {

/// Moves a tracer along one axis in a run of a row. What comes through an open face goes into the
/// slope beyond it; that inside is level. Only the row's `own` band books what crosses.
template <class Real>
void advect_tracer(const StepContext<Real>& step, std::size_t tracer, Axis axis, Index row,
                   const Cells<Real>& cells, Real* c, const Neighbours<TracerSlopes<Real>>& slopes,
                   const Real* low_mass, const Real* high_mass, Span run, bool own = true) {
    for (const OpenFace& open : step.boundaries.on_row(axis, row)) {
        const Index i = open.face.column;
        if (!open.is_open() || !run.contains(i)) {
            continue;
        }
        const bool high = open.face.outward > 0;
        const double leaving = high ? high_mass[i] : -low_mass[i];
        Real& beyond = high ? slopes.high.low[i] : slopes.low.high[i];
        if (leaving <= 0) {
            beyond =
                step.tracers.entering(tracer, static_cast<std::size_t>(open.rule),
                                      step.boundaries.kind_of(open).keeps_far_field, open.face);
        }
        if (own) {
            step.tracers.ledger(tracer).book(row, leaving > 0 ? Account::outflow : Account::inflow,
                                             leaving > 0 ? leaving * c[i] : -leaving * beyond);
        }
    }
    step.tracers.kernels().advect(cells, c, slopes, low_mass, high_mass, step.dither, run);
}

}  // namespace thalweg
